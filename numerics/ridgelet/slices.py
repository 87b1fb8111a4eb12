"""Projections of a function of three or four inputs, by the Fourier slice theorem.

The function is replaced by its Legendre series on the unit box. That series' Fourier transform is known exactly at
every frequency, and along a line through 0 it is the transform of the projection on that line.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import spherical_jn

from lemmacheck.numerics.ridgelet.kernels import gauss_rule
from lemmacheck.numerics.samples import Floats

TERMS = {3: 20, 4: 12}  # of the series in each input, by the number of inputs
_FREQUENCIES = 48


class LegendreSeries:
    """Of a function that maps [points, inputs] in the unit box to [points, outputs]."""

    def __init__(self, function: Callable[[Floats], Floats], inputs: int) -> None:
        self._degrees = np.arange(terms := TERMS[inputs])
        nodes, weights = gauss_rule([0, 1], terms)
        values = function(nodes[np.indices((terms,) * inputs).reshape(inputs, -1).T])
        # Each coefficient is stored times (-i)^k, the phase of its polynomial's transform.
        analysis = weights[:, None] * legvander(2 * nodes - 1, terms - 1) * (2 * self._degrees + 1)
        self._coefficients = values.reshape(*(terms,) * inputs, -1)
        for _ in range(inputs):
            self._coefficients = np.tensordot(self._coefficients, analysis * (-1j) ** self._degrees, (0, 0))

    def projection(self, direction: Floats, offsets: Floats) -> Floats:
        """The density of direction . u under the measure f du, at those values: [offsets, outputs]."""
        width, centred = np.abs(direction).sum(), offsets - direction.sum() / 2
        frequencies = 2 * np.pi * np.arange(_FREQUENCIES) / width
        *others, last = spherical_jn(self._degrees[:, None], direction[:, None, None] * frequencies / 2)
        spectrum = np.tensordot(self._coefficients, last, 1)
        for factors in reversed(others):
            spectrum = (spectrum * factors).sum(axis=-2)
        spectrum[:, 1:] *= 2  # for the negative frequencies
        series = (np.exp(1j * np.outer(centred, frequencies)) @ spectrum.T).real / width
        return np.asarray(series * (np.abs(centred) <= width / 2)[:, None])
