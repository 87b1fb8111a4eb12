"""Whole derivations: how they are checked, and how they are stored as certificates."""
