"""Finds the steps of an untouched paper that look wrong. It guesses, and so lies outside the trusted base."""
