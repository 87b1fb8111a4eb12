"""Second-order Taylor models on many boxes at once, in floating point with every rounding error accounted for.

On each box the variables are centre + radius*t with t in [-1, 1]^n, and a function lies within `error` of
constant + sum(linear[i]*t[i]) + sum(square[i, j]*t[i]*t[j] for i <= j). Only + - * / are used, whose IEEE 754 results
are within one rounding; other functions come as certified polynomials. An infinite or nan entry means "unknown", so
every test must be one that nan fails.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Number = float | Floats
# Each coefficient takes a few roundings of 2^-53, and each sum over the coefficients at most a hundred.
_ROUNDING = 2.0**-49
_INFLATION = 1 + 2.0**-42
_UNDERFLOW = 1e-290
MOST_VARIABLES = 12
# For a centre and a radius: the coefficients in (x - centre)/radius of a polynomial near a function, then its error.
Approximation = Callable[[float, float], Sequence[float]]


@cache
def layout(count: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """The two variables of each row of `square`, and the rows of the pure squares."""
    first, second = np.triu_indices(count)
    squares = np.flatnonzero(first == second)
    for rows in (first, second, squares):
        rows.flags.writeable = False  # they are kept in a cache
    return first, second, squares


class Model:
    def __init__(self, constant: Floats, linear: Floats, square: Floats, error: Floats, size: Floats) -> None:
        self.constant, self.linear, self.square = constant, linear, square
        self.size = size * _INFLATION  # at least the sum of the sizes of all that was added to make the coefficients
        self.error = error * _INFLATION + (_ROUNDING * size + _UNDERFLOW)

    @staticmethod
    def between(lower: Floats, upper: Floats, count: int, along: int | None = None) -> Model:
        """Some value between the ends, or else the variable that runs between them."""
        centre = (lower + upper) / 2
        radius = np.maximum(upper - centre, centre - lower) * _INFLATION + _UNDERFLOW
        linear, square = np.zeros((count, len(centre))), np.zeros((len(layout(count)[0]), len(centre)))
        if along is None:
            return Model(centre, linear, square, radius, np.abs(centre))
        linear[along] = radius
        return Model(centre, linear, square, 0 * radius, np.abs(centre) + radius)

    @cached_property
    def _sizes(self) -> tuple[Floats, Floats, Floats]:
        return np.abs(self.constant), np.abs(self.linear).sum(axis=0), np.abs(self.square).sum(axis=0)

    def __add__(self, other: Model) -> Model:
        parts = self.constant + other.constant, self.linear + other.linear, self.square + other.square
        return Model(*parts, self.error + other.error, self.size + other.size)

    def __sub__(self, other: Model) -> Model:
        parts = self.constant - other.constant, self.linear - other.linear, self.square - other.square
        return Model(*parts, self.error + other.error, self.size + other.size)

    def plus(self, value: Number, doubt: Number = 0.0) -> Model:
        return Model(self.constant + value, self.linear, self.square, self.error + doubt, self.size + np.abs(value))

    def times(self, value: Number, doubt: Number = 0.0) -> Model:
        error = self.error * np.abs(value) + (self.size + self.error) * doubt
        return Model(self.constant * value, self.linear * value, self.square * value, error, self.size * np.abs(value))

    def __mul__(self, other: Model) -> Model:
        square = self.square * other.constant
        square += other.square * self.constant
        for i, row in enumerate(layout(len(self.linear))[2]):
            rows = square[row : row + len(self.linear) - i]
            rows += self.linear[i] * other.linear[i:]
            rows[1:] += other.linear[i] * self.linear[i + 1 :]
        (a0, a1, a2), (b0, b1, b2) = self._sizes, other._sizes
        a, b = a0 + a1 + a2, b0 + b1 + b2
        error = a1 * b2 + a2 * (b1 + b2) + self.error * (b + other.error) + other.error * a
        linear = self.linear * other.constant + other.linear * self.constant
        return Model(self.constant * other.constant, linear, square, error, a * b)

    def where(self, chosen: NDArray[np.bool_], other: Model) -> Model:
        names = ("constant", "linear", "square", "error", "size")
        return Model(*(np.where(chosen, getattr(self, name), getattr(other, name)) for name in names))

    def lowest(self, sign: int = 1) -> Floats:
        """A lower bound on sign times the function."""
        bends, slopes = sign * self.square[layout(len(self.linear))[2]], np.abs(self.linear)
        least = np.where(slopes < 2 * bends, -slopes * (slopes / (4 * bends)), bends - slopes).sum(axis=0)
        mixed = self._sizes[2] - np.abs(bends).sum(axis=0)
        bound: Floats = sign * self.constant + least - mixed - self.error * _INFLATION - 64 * _ROUNDING * self.size
        return np.where(np.isfinite(bound), bound, np.nan)

    def apply(self, approximation: Approximation, scaling: float | None = None) -> Model:
        """A function of this one. `scaling` is p if it is x^p and 2p is an integer, so that powers of 4 come out."""
        lower, upper = self.lowest(), -self.lowest(-1)
        if scaling is not None:
            shift = np.clip(np.frexp(np.nan_to_num(upper))[1] // 2, -30, 30)
            return (
                self.times(np.ldexp(1.0, -2 * shift))
                .apply(approximation)
                .times(np.ldexp(1.0, round(2 * scaling) * shift))
            )
        usable = (upper - lower < 1e100) & (np.abs(lower) < 1e100)
        lower, upper = np.where(usable, lower, 0), np.where(usable, upper, 1)
        centre = (lower + upper) / 2
        radius = np.maximum(np.maximum(upper - centre, centre - lower) * _INFLATION, 2.0**-30 * np.abs(centre) + 1e-100)
        # Ranges are widened to a grid, on which few differ; all of this is exact.
        unit = np.ldexp(1.0, np.frexp(radius)[1] - 1)
        first, last = np.floor((centre - radius * 1.001) / unit), np.ceil((centre + radius * 1.001) / unit)
        cells, index = np.unique((first + last) / 2 * unit + 1j * ((last - first) / 2 * unit), return_inverse=True)
        *terms, doubt = np.array([approximation(cell.real, cell.imag) for cell in cells]).T[:, index]
        doubt = np.where(usable, doubt + 2.0**-40 * np.abs(terms).sum(axis=0), np.nan)
        offset, width = (centre - cells.real[index]) / cells.imag[index], radius / cells.imag[index]
        return self.plus(-centre).times(1 / radius, _ROUNDING / radius)._polynomial(terms, offset, width, doubt)

    def _polynomial(self, terms: list[Floats], offset: Floats, width: Floats, doubt: Floats) -> Model:
        """sum(terms[k] * (offset + width*s)^k), for this model s, whose values lie in [-1, 1]."""
        for done in range(len(terms) - 1):
            for k in range(len(terms) - 2, done - 1, -1):
                terms[k] = terms[k] + offset * terms[k + 1]
        for done in range(1, len(terms)):
            terms[done:] = [term * width for term in terms[done:]]
        # s^3 is within 1/4 of 3s/4, and s^4 within 1/8 of s^2 - 1/8.
        doubt = doubt + np.abs(terms[3]) / 4 + np.abs(terms[4]) / 8 + np.abs(terms[5:]).sum(axis=0)
        curved = (self * self).times(terms[2] + terms[4])
        return (curved + self.times(terms[1] + 0.75 * terms[3])).plus(terms[0] - terms[4] / 8, doubt)

    def where_not_positive(self, sign: int = 1) -> tuple[Floats, Floats]:
        """For each variable, the range of t outside which sign times the function is positive."""
        steepness = np.abs(self.linear) - 2 * np.abs(self.square[layout(len(self.linear))[2]]) * _INFLATION
        steepness -= _ROUNDING * np.abs(self.linear)
        reach = -self.lowest(sign) / steepness * _INFLATION + 1e-9
        reach = np.where((steepness > 0) & (reach > 0) & (reach < 2), reach, 2.0)
        rising = sign * self.linear > 0
        return np.where(rising, -1.0, 1 - reach), np.where(rising, reach - 1, 1.0)
