"""Suprema, limits, and the integrals and derivatives of arbitrary functions."""
