"""Formulas: their tree, their functions, and how they are read and printed."""
