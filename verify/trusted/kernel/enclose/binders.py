"""Enclosures of integrals, sums, products, derivatives and roots.

Each function here returns an interval only if the binder has a value for all parameters in the box, raises Empty only
if it has a value for none, and otherwise raises NoEnclosure.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from math import prod
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq

from lemmacheck.numerics.certified import enclosures, quadrature, series
from lemmacheck.numerics.certified.interval import (
    INFINITY,
    MINUS_INFINITY,
    NONNEGATIVES,
    ORIGIN,
    REALS,
    UNIT,
    Empty,
    Interval,
    to_rational,
)
from lemmacheck.verify.trusted.kernel.algebra.bessel_integrals import enclose_integral
from lemmacheck.verify.trusted.kernel.enclose import taylor
from lemmacheck.verify.trusted.kernel.enclose.bodies import FEW_TERMS, BinderBody, Integration, NoEnclosure, Summation
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, NoExpansion, limit
from lemmacheck.verify.trusted.kernel.enclose.tails import Tail, require_fixed_parts
from lemmacheck.verify.trusted.terms.calculus import (
    NoDerivative,
    derivative,
    is_opaque_derivative,
    rough,
    undefined,
    written_out,
)
from lemmacheck.verify.trusted.terms.functions import log
from lemmacheck.verify.trusted.terms.tree import (
    BINDERS,
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Expr,
    integer_value,
    is_infinite,
    linear_parts,
    node,
    number,
    substitute,
    subterms,
)


def enclose_binder(term: Expr, outer: Evaluator) -> tuple[Interval, bool]:
    """The values where the term is defined, and whether it surely is wherever its limits are."""
    if not term.free:
        return _closed(term, ctx.prec)
    return _enclose(term, Evaluator({name: outer.enclose(name) for name in term.free}))


@lru_cache(maxsize=1024)
def _closed(term: Expr, precision: int) -> tuple[Interval, bool]:
    return _enclose(term, Evaluator({}))


def _enclose(term: Expr, box: Evaluator) -> tuple[Interval, bool]:
    body = BinderSolver(term.args[0], term.args[1], box)
    try:
        match term.op:
            case "diff":
                return _derivative(term, box), False
            case "integral":
                return enclose_integral(term, box) or body.integral(*term.args[2:]), True
            case "rootof":
                return body.root(*term.args[2:]), True
        return body.series(term.op, *term.args[2:]), True
    except (NoEnclosure, NoExpansion, NoDerivative, series.NoSeries):
        return (body.crude(term.op, *term.args[2:]) if term.op in ("sum", "integral") else REALS), False


def _derivative(term: Expr, box: Evaluator) -> Interval:
    body, x, place = term.args
    if is_opaque_derivative(term):
        return Interval.of(taylor.coefficients(body, x, box.enclose(place).ball(), 2, box)[1])
    if box.may_hold(undefined(term)) or not box.is_defined(written_out(term)):
        raise NoEnclosure
    return box.enclose(written_out(term))


class _End(NamedTuple):
    """The part of an integral that is left to a tail."""

    value: Interval
    depth: int
    start: Callable[[], Interval]  # of the rest, at the present precision


class BinderSolver(BinderBody):
    """Integrates, sums or solves its body."""

    def _place(self, end: Expr) -> Interval:
        if is_infinite(end):
            return Interval(INFINITY, INFINITY) if end is OO else Interval(MINUS_INFINITY, MINUS_INFINITY)
        return self.box.enclose(end)

    def crude(self, op: str, lower: Expr, upper: Expr) -> Interval:
        """The length of the range times the body's values on it."""
        a, b = self._place(lower), self._place(upper)
        length = Interval(arb(0), INFINITY) if a.hi <= b.lo else REALS
        if not (is_infinite(lower) or is_infinite(upper)):
            length = b - a
        if op == "sum":
            is_series = (lower is MINUS_OO or upper is OO) and lower is not OO and upper is not MINUS_OO
            length = NONNEGATIVES + UNIT if is_series else enclosures.maximum(length + UNIT, ORIGIN)
        try:
            return length * self.on(a | b).enclose(self.term)
        except Empty:
            return REALS

    def _proper(self, a: Interval, b: Interval) -> Interval:
        if not a.hi < b.lo:
            return (b - a) * self.values(a.closure() | b.closure())
        slivers = (Interval(arb(0), end.width) * self.values(end.closure()) for end in (a, b) if not end.is_point)
        span = Interval(a.hi, b.lo)
        return sum(slivers, ORIGIN) + Integration(self, span).total(span, self.bits, max(64, 2 * self.bits**2))

    def integral(self, lower: Expr, upper: Expr) -> Interval:
        a, b = self._place(lower), self._place(upper)
        if b.hi < a.lo:
            return -self.integral(upper, lower)
        if not all(is_infinite(end) or at.is_bounded for end, at in ((lower, a), (upper, b))):
            raise NoEnclosure
        if not a.hi < b.lo:
            return self._proper(a, b)
        left = self._end(lower, 1, a, b)
        right = self._end(upper, -1, b, left.start())
        # Next to a singular end, and far out, the body often is a difference of nearly equal numbers.
        with ctx.workprec(ctx.prec + 2 * max(left.depth, right.depth)):
            start, stop = left.start(), right.start()
            try:
                return left.value + self._proper(start, stop) + right.value
            except quadrature.Stuck as stuck:
                near = stuck.point
        self._find_divergence(near, start, stop)
        raise NoEnclosure

    def _end(self, end: Expr, side: int, place: Interval, other: Interval) -> _End:
        if is_infinite(end):
            return self._tail(end, side, other.magnitude if other.is_bounded else arb(1))
        room = abs(other - place).lo / 2 if other.is_bounded else arb(1)
        plain = _End(ORIGIN, 0, lambda: Evaluator(self.box.known).enclose(end))
        near = place + Interval.between(0, room / 2**20) * Interval.of(side)
        with suppress(NoEnclosure):
            self.values(near)
            # Cutting ever closer to a root's end gains a bit or two each time, which will do for a few dozen.
            if self.bits <= 64 or not self.on(near).may_hold(rough(self.term, self.x.free)):
                return plain
        try:
            return self._tail(end, side, room)
        except NoExpansion:
            if room > 0:
                self.on(near).enclose(self.term)  # raises Empty if the body is undefined on a whole stretch
            self.values(place)
            return plain

    def _tail(self, end: Expr, side: int, room: arb) -> _End:
        tail = Tail(self.term, self.x, end, side, self.bits, self.box)
        value, depth = tail.integral(room)
        return _End(value, depth, lambda: tail.start(depth))

    def _find_divergence(self, near: arb, start: Interval, stop: Interval) -> None:
        """Raises Empty if the integral diverges at a simple rational point close by."""
        guess = to_rational((near * 720720 + fmpq(1, 2)).floor().mid())
        if guess is None:
            return
        pole = number(guess / 720720)
        place = self.box.enclose(pole)
        if start.hi < place.lo and place.hi < stop.lo:
            self._end(pole, 1, place, stop)
            self._end(pole, -1, place, start)

    def _index(self, end: Expr) -> int:
        if (whole := integer_value(end)) is not None:
            return whole
        value = self.box.enclose(end)
        value.integers()  # raises Empty if there are none
        index = value.rational()
        if index is None:
            raise NoEnclosure
        return int(index.p)

    def series(self, op: str, lower: Expr, upper: Expr) -> Interval:
        if lower is OO or upper is MINUS_OO:
            raise NoEnclosure
        if lower is MINUS_OO:
            mirrored = BinderSolver(substitute(self.term, {self.x: -self.x}), self.x, self.box)
            if upper is not OO:
                return mirrored.series(op, -upper, OO)
            halves = mirrored.series(op, ONE, OO), self.series(op, ZERO, OO)
            return halves[0] + halves[1] if op == "sum" else halves[0] * halves[1]
        first, stop = self._index(lower), None if upper is OO else self._index(upper) + 1
        return self._sum(first, stop) if op == "sum" else self._product(first, stop)

    def _product(self, first: int, stop: int | None) -> Interval:
        """Of first <= k < stop. The early factors may have any sign."""
        middle = max(first, 0) + FEW_TERMS
        if stop is None or stop > middle + FEW_TERMS:
            # That the logarithm is undefined or diverges does not leave the product without a value.
            with suppress(Empty, NoEnclosure, NoExpansion):
                late = enclosures.exp(BinderSolver(log(self.term), self.x, self.box)._sum(middle, stop))
                return self._product(first, middle) * late
        if stop is None or stop - first > self.most_terms:
            raise NoEnclosure
        return prod(self.items(first, stop), start=UNIT)

    def _sum(self, first: int, stop: int | None) -> Interval:
        """Of first <= k < stop."""
        if stop is not None and stop - first <= FEW_TERMS:
            return sum(self.items(first, stop), ORIGIN)
        parts = subterms(self.term, into=lambda part: () if part.op in BINDERS else part.args)
        if signs := [part for part in parts if self._alternates(part)]:
            return self._in_pairs(signs, first, stop)
        tail = ORIGIN
        if stop is None:
            farthest = 2 * self.bits if self._is_tame_far_out() else min(8 + self.bits // 16, 17)
            tail, stop = Tail(self.term, self.x, OO, -1, self.bits, self.box).sum(first, farthest)
        with ctx.workprec(ctx.prec + 2 * max(abs(first), abs(stop)).bit_length()):
            try:
                return Summation(self).total((first, stop), self.bits, self.most_terms // FEW_TERMS + 64) + tail
            except quadrature.Stuck:
                raise NoEnclosure from None

    def _is_tame_far_out(self) -> bool:
        """A guess at whether the Euler-Maclaurin formula will bridge long ranges."""
        far = arb((1, 30))
        with suppress(Empty):
            function = self.continued(Interval(far, INFINITY))[1]
            if function and (bound := function.bound(acb(arb(far, far / 32), arb(0, far / 32)))) is not None:
                return bound < abs(function.values([far])[0]).upper() * far**2
        return False

    def _in_pairs(self, signs: list[Expr], first: int, stop: int | None) -> Interval:
        even, odd = (
            substitute(self.term, {**{s: substitute(s, {self.x: number(r)}) for s in signs}, self.x: 2 * self.x + r})
            for r in (0, 1)
        )
        loose = self.items(first, first + first % 2)
        if stop is None:
            # An infinite series may be summed in pairs only if its terms tend to zero.
            require_fixed_parts(even, self.x, self.box)
            end = limit(even, Expander(self.x, OO, -1, arb(1 << 20), 2, self.box))
            if end is not ZERO:
                raise Empty if is_infinite(end) or 0 not in self.box.signs(end) else NoEnclosure
        else:
            loose += self.items(stop - stop % 2, stop)
        pairs = BinderSolver(node("add", even, odd), self.x, self.box)
        return sum(loose, pairs._sum((first + 1) // 2, None if stop is None else stop // 2))

    def _alternates(self, term: Expr) -> bool:
        """Whether the term is -1 to an integer multiple of x plus an integer."""
        if term.op != "pow" or term.args[0] is not -ONE or term.free != self.x.free:
            return False
        parts = linear_parts(term.args[1])
        is_whole = all(part in (ONE, self.x) and weight.q == 1 for part, weight in parts.items())
        return is_whole and undefined(term.args[1]).is_nowhere

    def root(self, lower: Expr, upper: Expr) -> Interval:
        """The only zero between the limits, shown by a change of sign and a slope that keeps its sign."""
        a, b = self.box.enclose(lower), self.box.enclose(upper)
        span = (a | b).closure()
        slope = BinderBody(derivative(self.term, self.x), self.x, self.box)
        if not span.is_bounded or self.on(span).may_hold(rough(self.term, self.x.free)):
            raise NoEnclosure
        if 0 in slope.values(span).signs or not (self.values(a) * self.values(b)).is_negative:
            raise NoEnclosure
        for _ in range(ctx.prec):
            middle = Interval(span.middle, span.middle)
            narrower = span & (middle - self.values(middle) / slope.values(span))
            if span.within(narrower):
                break
            span = narrower
        return span
