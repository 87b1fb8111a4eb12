"""Formulas as they are written, with sorts: numbers, vectors, matrices, functions and random quantities."""
