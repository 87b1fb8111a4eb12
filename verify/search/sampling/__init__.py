"""Numerical looks at a goal. They guide the search and decide nothing."""
