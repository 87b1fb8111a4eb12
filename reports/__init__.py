"""The results record and the views drawn from it."""
