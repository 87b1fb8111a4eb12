"""Looks for small concrete examples of a claim with sorts: in floating point first, and then exactly."""
