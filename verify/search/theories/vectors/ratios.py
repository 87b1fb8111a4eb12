"""Rational functions of the parameters. One that is constant is always a plain fraction."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

MOST_PARAMETERS = 24
RING = fmpq_mpoly_ctx.get(("p", MOST_PARAMETERS), "degrevlex")
_UNIT = RING.constant(1)

Key = TypeVar("Key")
Relations = list[fmpq_mpoly]  # polynomials that vanish. All the ratios of one problem share the list.


class Ratio:
    """In lowest terms, and never constant. `ratio` makes one."""

    __slots__ = ("above", "below", "relations")

    def __init__(self, above: fmpq_mpoly, below: fmpq_mpoly, relations: Relations) -> None:
        self.above, self.below, self.relations = above, below, relations

    def __add__(self, other: Coefficient | int) -> Coefficient:
        above, below = parts_of(other)
        if below == self.below:
            return ratio(self.above + above, below, self.relations)
        return ratio(self.above * below + above * self.below, self.below * below, self.relations)

    def __mul__(self, other: Coefficient | int) -> Coefficient:
        if isinstance(other, Ratio):
            return ratio(self.above * other.above, self.below * other.below, self.relations)
        return Ratio(self.above * other, self.below, self.relations) if other else fmpq(0)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Ratio:
        return Ratio(-self.above, self.below, self.relations)

    def __sub__(self, other: Coefficient | int) -> Coefficient:
        return self + -other

    def __rsub__(self, other: Coefficient | int) -> Coefficient:
        return -self + other

    def __truediv__(self, other: Coefficient) -> Coefficient:
        return self * (1 / other)

    def __rtruediv__(self, other: Coefficient | int) -> Coefficient:
        return ratio(self.below, self.above, self.relations) * other

    def __repr__(self) -> str:
        return f"({self.above})/({self.below})"


Coefficient = Ratio | fmpq


def parts_of(value: Coefficient | int) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    return (value.above, value.below) if isinstance(value, Ratio) else (RING.constant(value), _UNIT)


def ratio(above: fmpq_mpoly, below: fmpq_mpoly, relations: Relations) -> Coefficient:
    for relation in relations:
        if (above % relation).is_zero():
            return fmpq(0)
        above, below = (min(part, part % relation, key=len) for part in (above, below))
    if above.is_zero():
        return fmpq(0)
    if not below.is_one():
        common = above.gcd(below) * below.leading_coefficient()
        above, below = above / common, below / common
    return above.leading_coefficient() if above.is_constant() and below.is_one() else Ratio(above, below, relations)


def complexity(value: Coefficient) -> int:
    if not isinstance(value, Ratio):
        return 0
    return sum(2 * len(part) + int(part.total_degree()) for part in (value.above, value.below))


def factors_of(polynomial: fmpq_mpoly) -> list[fmpq_mpoly]:
    return [factor for factor, _ in polynomial.factor()[1]]


def accumulate(into: dict[Key, Coefficient], other: Mapping[Any, Coefficient], weight: Coefficient) -> None:
    """Adds a multiple of one sparse vector to another, which keeps no zeros."""
    for key, value in other.items():
        if entry := into[key] + value * weight if key in into else value * weight:
            into[key] = entry
        else:
            into.pop(key, None)
