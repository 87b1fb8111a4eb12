"""Tactics that restate a goal more simply."""
