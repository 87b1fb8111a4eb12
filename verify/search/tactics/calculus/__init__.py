"""Tactics that follow derivatives and expansions."""
