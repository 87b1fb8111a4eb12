"""Untrusted search. Provers look for points and proofs, and hand them to the kernel as data."""
