"""The [d, 1, 1] KAN for a radial function f(|x|): g(x) = outer(inner(x_1) + ... + inner(x_d)).

`inner` interpolates min(x^2, R^2), and `outer` interpolates f(sqrt(u)) on equal intervals of [-R^2, R^2].
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from flint import arb, ctx, fmpq

from lemmacheck.numerics.kan.translation import Kan
from lemmacheck.numerics.piecewise import PiecewiseLinear, uniform_knots

MOST_INTERVALS = 100_000
# The outer values, and graded knots, are irrational. The network holds rationals within 2^-128 or so of them.
_BITS = 160


def tent(inner: fmpq, outer: fmpq, slope: fmpq) -> PiecewiseLinear:
    """The highest function with that Lipschitz constant and support in [inner, outer]."""
    return PiecewiseLinear((inner, (inner + outer) / 2, outer), (fmpq(0), slope * (outer - inner) / 2, fmpq(0)))


def graded_knots(reach: fmpq, intervals: int, dimension: int) -> list[fmpq]:
    """reach*sinh(2kT/K)/sqrt(d) with T = asinh(sqrt(d)): dense near 0, where nearly all coordinates lie."""
    if intervals % 2:
        raise ValueError("graded knots need an even number of intervals")
    with ctx.workprec(_BITS):
        root = arb(dimension).sqrt()
        steps = (root.asinh() * 2 * k / intervals for k in range(1, intervals // 2))
        half = [*((reach * step.sinh() / root).mid().fmpq() for step in steps), reach]
    return [*(-knot for knot in reversed(half)), fmpq(0), *half]


@dataclass(frozen=True)
class RadialKan:
    """The profile f must vanish up to its first knot r > 0 and from its last knot R on."""

    profile: PiecewiseLinear
    dimension: int
    intervals: int
    graded: bool = False

    def __post_init__(self) -> None:
        f = self.profile
        if f.knots[0] <= 0 or any((f.values[0], f.values[-1], f.first_slope, f.last_slope)):
            raise ValueError("the profile must vanish outside its knots, and those must be positive")
        if self.dimension < 1 or not 1 <= self.intervals <= MOST_INTERVALS:
            raise ValueError(f"the dimension must be positive, and the intervals from 1 to {MOST_INTERVALS:,}")

    @property
    def reach(self) -> fmpq:
        """R."""
        return self.profile.knots[-1]

    @cached_property
    def inner(self) -> PiecewiseLinear:
        count = self.intervals
        knots = graded_knots(self.reach, count, self.dimension) if self.graded else uniform_knots(self.reach, count)
        return PiecewiseLinear.interpolating(lambda x: x * x, knots)

    @cached_property
    def _outer_values(self) -> dict[fmpq, arb]:
        with ctx.workprec(_BITS):
            knots = uniform_knots(self.reach**2, self.intervals)
            return {u: self.profile.enclose(arb(u).sqrt()) if 0 < u < knots[-1] else arb(0) for u in knots}

    @cached_property
    def outer(self) -> PiecewiseLinear:
        return PiecewiseLinear.interpolating(lambda u: self._outer_values[u].mid().fmpq(), list(self._outer_values))

    @cached_property
    def rounding(self) -> arb:
        """Contains the difference between `outer` and the exact interpolant."""
        return arb(0, max(value.rad() for value in self._outer_values.values()))

    def as_kan(self) -> Kan:
        return Kan([[[self.inner] * self.dimension], [[self.outer]]])

    def inner_sum(self, coordinates: Iterable[tuple[int, arb]]) -> arb:
        """At a point given as values, each after the number of coordinates that have it. The others are 0."""
        total, left = arb(0), self.dimension
        for count, x in coordinates:
            total, left = total + count * self.inner.enclose(x), left - count
        if left < 0:
            raise ValueError(f"the point has more than {self.dimension} coordinates")
        return total + left * self.inner(fmpq(0))

    def error(self, norm: arb, inner_sum: arb) -> arb:
        """|g(x) - f(|x|)|, which depends on x through these two numbers alone."""
        return abs(self.outer.enclose(inner_sum) + self.rounding - self.profile.enclose(norm))
