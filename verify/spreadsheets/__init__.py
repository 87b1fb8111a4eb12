"""Samples for `lemmacheck template`, read from CSV text as spreadsheets save it."""
