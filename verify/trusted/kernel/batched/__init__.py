"""Enclosures on many boxes at once, in floating point with every rounding error bounded."""
