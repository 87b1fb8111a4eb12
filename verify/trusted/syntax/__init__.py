"""What a formula means: from plain text, LaTeX or SymPy to a tree."""
