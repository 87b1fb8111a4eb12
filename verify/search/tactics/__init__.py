"""Tactics, by subject. Each takes a goal, and returns a proof for the kernel to check or None."""
