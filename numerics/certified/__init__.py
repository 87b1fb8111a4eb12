"""Arithmetic whose results contain the true value. It is part of the trusted base."""
