"""Tactics that cut the variables' box into smaller ones."""
