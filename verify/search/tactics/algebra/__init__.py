"""Tactics for polynomials and roots."""
