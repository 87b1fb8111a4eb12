"""Orders of growth in a variable t that tends to infinity, and their ranges on t >= start."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpq

from lemmacheck.numerics.certified import enclosures
from lemmacheck.numerics.certified.interval import INFINITY, POSITIVES, UNIT, Interval, round_up
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.algebra.normal_form import Context
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr

Exponent = int | Fraction


class Scale(NamedTuple):
    """t^power * log(t)^log * exp(the sum of growth). Growth has coefficients of plain scales, the fastest first."""

    power: Exponent = 0
    log: Exponent = 0
    growth: tuple[tuple[Scale, Expr], ...] = ()


CONSTANT, LINEAR, LOGARITHMIC = Scale(), Scale(1), Scale(0, 1)


def as_fmpq(exponent: Exponent) -> fmpq:
    return fmpq(exponent.numerator, exponent.denominator)


def as_exponent(value: fmpq) -> Exponent:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


class Scales:
    """Arithmetic on scales. The start is at least 3, so that log(t) > 1."""

    def __init__(self, start: arb, parameters: Context) -> None:
        self.start = start
        self.parameters = parameters
        self._spans: dict[Scale, Interval] = {CONSTANT: UNIT}

    def times(self, a: Scale, b: Scale) -> Scale:
        growth = a.growth or b.growth
        if a.growth and b.growth:
            merged = dict(a.growth)
            for scale, weight in b.growth:
                merged[scale] = simplify(merged[scale] + weight, self.parameters) if scale in merged else weight
            growth = tuple(
                (scale, merged[scale]) for scale in sorted(merged, reverse=True) if merged[scale] is not ZERO
            )
        return Scale(a.power + b.power, a.log + b.log, growth)

    def raised(self, scale: Scale, exponent: Exponent) -> Scale:
        growth = tuple((inner, simplify(as_fmpq(exponent) * w, self.parameters)) for inner, w in scale.growth)
        return Scale(scale.power * exponent, scale.log * exponent, growth)

    def over(self, a: Scale, b: Scale) -> Scale:
        return self.times(a, self.raised(b, -1)) if b.growth else Scale(a.power - b.power, a.log - b.log, a.growth)

    def trend(self, scale: Scale) -> int | None:
        """1 if it tends to infinity, -1 if it tends to zero, 0 if it is constant, None if that cannot be told."""
        if not scale.growth:
            return (scale > CONSTANT) - (scale < CONSTANT)
        fastest, weight = scale.growth[0]
        # A multiple of log(t) in the growth is a power of t.
        signs = self.parameters.signs(weight + as_fmpq(scale.power) if fastest == LOGARITHMIC else weight)
        return next(iter(signs)) if fastest >= LOGARITHMIC and len(signs) == 1 and 0 not in signs else None

    def compare(self, a: Scale, b: Scale) -> int:
        """Orders terms for display and truncation; no enclosure relies on it."""
        if a.growth == b.growth:
            return (a[:2] > b[:2]) - (a[:2] < b[:2])
        return self.trend(self.over(a, b)) or 0

    def span(self, scale: Scale) -> Interval:
        if scale not in self._spans:
            self._spans[scale] = (self._growing_span if scale.growth else self._plain_span)(scale) & POSITIVES
        return self._spans[scale]

    def _plain_span(self, scale: Scale) -> Interval:
        if scale < CONSTANT:
            # It falls once log(t) has passed -log/power.
            logarithm = self.start.log()
            if scale.log > 0:
                logarithm = logarithm.max(arb(as_fmpq(Fraction(-scale.log) / scale.power)))
            peak = (logarithm * as_fmpq(scale.power) + logarithm.log() * as_fmpq(scale.log)).exp()
            return Interval(arb(0), round_up(peak), lo_open=True)
        return self.span(self.raised(scale, -1)).reciprocal()

    def _growing_span(self, scale: Scale) -> Interval:
        """Its logarithm is bounded with the fastest term taken out."""
        fastest = scale.growth[0][0]
        relative = self.span(self.over(LOGARITHMIC, fastest))
        # log(log(t))/log(t) lies between 0 and 1/e.
        iterated = Interval(arb(0), round_up(arb(-1).exp())) * Interval.of(as_fmpq(scale.log))
        inner = (Interval.of(as_fmpq(scale.power)) + iterated) * relative
        for part, weight in scale.growth:
            inner += self.parameters.enclose(weight) * self.span(self.over(part, fastest))
        return enclosures.exp(inner * self.span(fastest)) & Interval(arb(0), INFINITY)
