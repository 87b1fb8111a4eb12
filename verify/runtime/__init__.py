"""Processes, deadlines, settings and the cache. Nothing here knows how a claim is decided."""
