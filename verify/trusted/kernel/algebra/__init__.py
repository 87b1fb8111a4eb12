"""Exact algebra: normal forms, identities and piecewise polynomials."""
