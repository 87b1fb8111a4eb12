"""Piecewise-linear Kolmogorov-Arnold networks: their translation to ReLU networks, and one for radial functions."""
