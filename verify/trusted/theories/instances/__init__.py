"""Concrete examples of a claim with sorts, which turn it into ordinary statements for the scalar kernel."""
