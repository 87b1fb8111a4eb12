"""Sums, products and maxima over a range of integers: their ranges, induction, and vectors by their components."""
