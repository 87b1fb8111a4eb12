"""Tactics for goals that hold a network."""
