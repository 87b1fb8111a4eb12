"""Integrals of squared Bessel functions, and the probability law that they describe."""
