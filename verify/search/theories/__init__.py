"""The searches for claims with sorts: examples that refute them, and proofs by subject."""
