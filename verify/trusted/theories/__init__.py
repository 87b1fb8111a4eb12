"""Sums, chance, suprema, vectors and matrices, reduced to ordinary statements for the kernel."""
