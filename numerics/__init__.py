"""Certified arithmetic that knows nothing of claims."""
