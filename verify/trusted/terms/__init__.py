"""The kernel's real-valued terms and formulas, and the table of functions."""
