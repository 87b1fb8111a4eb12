"""Enclosures of terms: at a point, on a box, under a binder, and towards a limit."""
