"""Intervals of real numbers with exact, possibly open or infinite, ends.

Every operation keeps one promise: its result contains the value at each point of its operands where the operation is
defined. If there is no such point it may raise `Empty`. Arb balls serve only to round the ends outward, since a ball
cannot hold [0, 1] or [1, oo) without spilling over.
"""

from __future__ import annotations

import msgspec
from flint import arb, fmpq

INFINITY = arb.pos_inf()
MINUS_INFINITY = arb.neg_inf()
_ZERO = arb(0)
_ONE = arb(1)
# Arb's exponents are unbounded, and turning a huge one into a rational crashes the process.
_HUGE = arb((1, 1 << 20))
_TINY = arb((1, -(1 << 20)))

Signs = frozenset[int]


class Empty(Exception):
    """No real number is left."""


def round_down(ball: arb) -> arb:
    end = ball.lower()
    return MINUS_INFINITY if end.is_nan() else end


def round_up(ball: arb) -> arb:
    end = ball.upper()
    return INFINITY if end.is_nan() else end


def to_rational(end: arb) -> fmpq | None:
    """The value of an exact ball, unless it is too large or too small to write out."""
    if end.is_zero():
        return fmpq(0)
    return end.fmpq() if end.is_exact() and _TINY < abs(end) < _HUGE else None


class Interval(msgspec.Struct, frozen=True, eq=False, gc=False):
    """Read-only, since caches share it. A finite end belongs to the interval unless it is marked open."""

    lo: arb
    hi: arb
    lo_open: bool = False
    hi_open: bool = False

    @staticmethod
    def of(value: arb | fmpq | int) -> Interval:
        ball = value if isinstance(value, arb) else arb(value)
        return Interval(ball.lower(), ball.upper()) if ball.is_finite() else REALS

    @staticmethod
    def between(lo: arb | fmpq | int, hi: arb | fmpq | int) -> Interval:
        return Interval(round_down(arb(lo)), round_up(arb(hi)))

    def __repr__(self) -> str:
        return f"{'(' if self.lo_open else '['}{self.lo}, {self.hi}{')' if self.hi_open else ']'}"

    @property
    def is_bounded(self) -> bool:
        return self.lo.is_finite() and self.hi.is_finite()

    @property
    def is_point(self) -> bool:
        return self.lo == self.hi

    @property
    def is_positive(self) -> bool:
        return self.lo > _ZERO or (self.lo_open and self.lo.is_zero())

    @property
    def is_negative(self) -> bool:
        return self.hi < _ZERO or (self.hi_open and self.hi.is_zero())

    @property
    def signs(self) -> Signs:
        if self.lo < _ZERO < self.hi:
            return ANY_SIGN
        if self.is_positive:
            return POSITIVE
        if self.is_negative:
            return NEGATIVE
        if self.lo.is_zero():
            return ZERO if self.hi.is_zero() else NONNEGATIVE
        return NONPOSITIVE if self.hi.is_zero() else ANY_SIGN

    @property
    def width(self) -> arb:
        return round_up(self.hi - self.lo)

    @property
    def magnitude(self) -> arb:
        return abs(self).hi

    @property
    def middle(self) -> arb:
        """An exact point of a bounded interval's closure."""
        point = ((self.lo + self.hi) / 2).mid()
        return point if self.lo <= point <= self.hi else self.lo

    def ball(self) -> arb:
        return self.lo.union(self.hi) if self.is_bounded else arb.nan()

    def closure(self) -> Interval:
        return Interval(self.lo, self.hi)

    def rational(self) -> fmpq | None:
        return to_rational(self.lo) if self.is_point else None

    def within(self, other: Interval) -> bool:
        return (self.lo > other.lo or (self.lo == other.lo and self.lo_open >= other.lo_open)) and (
            self.hi < other.hi or (self.hi == other.hi and self.hi_open >= other.hi_open)
        )

    def __and__(self, other: Interval) -> Interval:
        low = self if self.lo > other.lo or (self.lo_open and self.lo == other.lo) else other
        high = self if self.hi < other.hi or (self.hi_open and self.hi == other.hi) else other
        if low.lo > high.hi or ((low.lo_open or high.hi_open) and low.lo == high.hi):
            raise Empty
        return Interval(low.lo, high.hi, low.lo_open, high.hi_open)

    def __or__(self, other: Interval) -> Interval:
        low = self if self.lo < other.lo or (other.lo_open and self.lo == other.lo) else other
        high = self if self.hi > other.hi or (other.hi_open and self.hi == other.hi) else other
        return Interval(low.lo, high.hi, low.lo_open, high.hi_open)

    def without_zero(self) -> Interval:
        if self.lo.is_zero():
            return self & POSITIVES
        return self & NEGATIVES if self.hi.is_zero() else self

    def integers(self) -> Interval:
        """Narrowed to the integers that it contains."""
        lo, hi = self.lo, self.hi
        if lo.is_finite():
            lo = round_down(lo.floor() + 1 if self.lo_open else lo.ceil())
        if hi.is_finite():
            hi = round_up(hi.ceil() - 1 if self.hi_open else hi.floor())
        return Interval(lo, hi) & self

    def __neg__(self) -> Interval:
        return Interval(self.hi.neg(True), self.lo.neg(True), self.hi_open, self.lo_open)

    def __abs__(self) -> Interval:
        if self.lo >= _ZERO:
            return self
        if self.hi <= _ZERO:
            return -self
        return Interval(_ZERO, self.hi, False, self.hi_open) | Interval(_ZERO, (-self).hi, False, self.lo_open)

    def __add__(self, other: Interval) -> Interval:
        return Interval(
            round_down(self.lo + other.lo),
            round_up(self.hi + other.hi),
            self.lo_open or other.lo_open,
            self.hi_open or other.hi_open,
        )

    def __sub__(self, other: Interval) -> Interval:
        return Interval(
            round_down(self.lo - other.hi),
            round_up(self.hi - other.lo),
            self.lo_open or other.hi_open,
            self.hi_open or other.lo_open,
        )

    def __mul__(self, other: Interval) -> Interval:
        if self.lo >= _ZERO:
            if other.lo >= _ZERO:
                return _product_of_nonnegatives(self, other)
            if other.hi <= _ZERO:
                return -_product_of_nonnegatives(self, -other)
            if self.hi.is_zero():
                return self
            return Interval(round_down(self.hi * other.lo), round_up(self.hi * other.hi))
        if self.hi <= _ZERO:
            return -(-self * other)
        if other.lo >= _ZERO or other.hi <= _ZERO:
            return other * self
        return Interval(round_down(self.lo * other.hi), round_up(self.lo * other.lo)) | Interval(
            round_down(self.hi * other.lo), round_up(self.hi * other.hi)
        )

    def reciprocal(self) -> Interval:
        if self.lo >= _ZERO:
            part = self & POSITIVES
            hi = INFINITY if part.lo.is_zero() else round_up(_ONE / part.lo)
            return Interval(round_down(_ONE / part.hi), hi, part.hi_open, part.lo_open) & POSITIVES
        return -(-self).reciprocal() if self.hi <= _ZERO else REALS

    def __truediv__(self, other: Interval) -> Interval:
        if other.is_point and other.lo > _ZERO:
            # A reciprocal would blur 6/3, and floor would then make a whole unit of that.
            return Interval(round_down(self.lo / other.lo), round_up(self.hi / other.lo), self.lo_open, self.hi_open)
        return self * other.reciprocal()

    def __pow__(self, exponent: int) -> Interval:
        if exponent <= 0:
            return (self**-exponent).reciprocal() if exponent else UNIT
        base = self if exponent % 2 else abs(self)
        lo = round_down(base.lo**exponent) if base.lo.is_finite() else base.lo
        hi = round_up(base.hi**exponent) if base.hi.is_finite() else base.hi
        power = Interval(lo, hi, base.lo_open, base.hi_open)
        return power if exponent % 2 else power & NONNEGATIVES


def _product_of_nonnegatives(a: Interval, b: Interval) -> Interval:
    if a.hi.is_zero() or b.hi.is_zero():
        return ORIGIN
    lo = round_down(a.lo * b.lo)
    lo_open = (a.lo_open or b.lo_open) and a.is_positive and b.is_positive
    return Interval(lo, round_up(a.hi * b.hi), lo_open, a.hi_open or b.hi_open)


REALS = Interval(MINUS_INFINITY, INFINITY)
POSITIVES = Interval(_ZERO, INFINITY, lo_open=True)
NONNEGATIVES = Interval(_ZERO, INFINITY)
NEGATIVES = -POSITIVES
NONPOSITIVES = -NONNEGATIVES
ORIGIN = Interval(_ZERO, _ZERO)
UNIT = Interval(_ONE, _ONE)

POSITIVE: Signs = frozenset({1})
NEGATIVE: Signs = frozenset({-1})
ZERO: Signs = frozenset({0})
NONNEGATIVE = POSITIVE | ZERO
NONPOSITIVE = NEGATIVE | ZERO
NONZERO = POSITIVE | NEGATIVE
ANY_SIGN = NONZERO | ZERO
