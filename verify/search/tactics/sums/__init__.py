"""Tactics for explicit sums, products and integrals."""
