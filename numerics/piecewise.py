"""Continuous piecewise-linear functions on the real line, in exact rationals."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from flint import arb, fmpq

_ZERO = fmpq(0)


@dataclass(frozen=True)
class PiecewiseLinear:
    """Straight between the knots, and with the given slopes before the first and after the last."""

    knots: tuple[fmpq, ...]
    values: tuple[fmpq, ...]
    first_slope: fmpq = _ZERO
    last_slope: fmpq = _ZERO

    def __post_init__(self) -> None:
        if not self.knots or len(self.knots) != len(self.values) or any(a >= b for a, b in pairwise(self.knots)):
            raise ValueError("the knots must increase, and each needs one value")

    @staticmethod
    def interpolating(function: Callable[[fmpq], fmpq], knots: Sequence[fmpq]) -> PiecewiseLinear:
        """Constant outside the knots."""
        return PiecewiseLinear(tuple(knots), tuple(map(function, knots)))

    @staticmethod
    def affine(slope: fmpq, offset: fmpq) -> PiecewiseLinear:
        return PiecewiseLinear((_ZERO,), (offset,), slope, slope)

    @cached_property
    def slopes(self) -> tuple[fmpq, ...]:
        """One more than the knots: slopes[k] holds just before knots[k]."""
        inner = ((v - u) / (b - a) for (a, u), (b, v) in pairwise(zip(self.knots, self.values, strict=True)))
        return (self.first_slope, *inner, self.last_slope)

    @cached_property
    def kinks(self) -> list[tuple[fmpq, fmpq]]:
        """Each knot at which the slope changes, with the change."""
        return [(knot, b - a) for knot, (a, b) in zip(self.knots, pairwise(self.slopes), strict=True) if a != b]

    @property
    def segments(self) -> int:
        return len(self.kinks) + 1

    @cached_property
    def lipschitz(self) -> fmpq:
        return max(map(abs, self.slopes))

    def __call__(self, x: fmpq) -> fmpq:
        piece = bisect_right(self.knots, x)
        anchor = max(piece - 1, 0)
        return self.values[anchor] + self.slopes[piece] * (x - self.knots[anchor])

    def enclose(self, x: arb) -> arb:
        """The values on a finite ball."""
        return self(x.mid().fmpq()) + arb(0, 1) * x.rad() * self.lipschitz


def uniform_knots(reach: fmpq, intervals: int) -> list[fmpq]:
    """Of equal intervals of [-reach, reach]."""
    if intervals < 1 or reach <= 0:
        raise ValueError("there must be at least one interval, and a positive range")
    return [reach * fmpq(2 * k - intervals, intervals) for k in range(intervals + 1)]
