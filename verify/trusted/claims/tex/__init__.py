"""Claims that stand in a LaTeX document: its displays, and the comments that opt them in."""
