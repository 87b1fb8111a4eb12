"""Enclosures of integrals, sums, products, derivatives and roots.

Each function here returns an interval only if the binder has a value for all parameters in the box, raises Empty only
if it has a value for none, and otherwise raises Undecided.
"""

from contextlib import suppress
from functools import lru_cache

from flint import arb, ctx, fmpq

from lemmacheck.numerics import enclosures, quadrature, series
from lemmacheck.numerics.interval import (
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
from lemmacheck.verify.kernel import tails, taylor
from lemmacheck.verify.kernel.evaluator import Evaluator
from lemmacheck.verify.kernel.expansion import Expander, NoExpansion, limit
from lemmacheck.verify.language.calculus import (
    NoDerivative,
    derivative,
    is_opaque_derivative,
    rough,
    undefined,
    written_out,
)
from lemmacheck.verify.language.functions import log
from lemmacheck.verify.language.tree import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Expr,
    is_infinite,
    linear_parts,
    node,
    number,
    substitute,
    subterms,
)

MOST_TERMS = 1_000_000


class Undecided(Exception):
    pass


def enclose_binder(term: Expr, outer: Evaluator) -> tuple[Interval, bool]:
    """The values where the term is defined, and whether it surely is wherever its limits are."""
    if not term.free:
        return _closed(term, ctx.prec)
    return _enclose(term, Evaluator({name: outer.enclose(name) for name in term.free}))


@lru_cache(maxsize=1024)
def _closed(term: Expr, precision: int) -> tuple[Interval, bool]:
    return _enclose(term, Evaluator({}))


def _enclose(term: Expr, box: Evaluator) -> tuple[Interval, bool]:
    body = Body(term.args[0], term.args[1], box)
    try:
        match term.op:
            case "diff":
                return _derivative(term, box), False
            case "integral":
                return body.integral(*term.args[2:]), True
            case "rootof":
                return body.root(*term.args[2:]), True
        return body.series(term.op, *term.args[2:]), True
    except (Undecided, NoExpansion, NoDerivative, series.NoSeries):
        return (body.crude(term.op, *term.args[2:]) if term.op in ("sum", "integral") else REALS), False


def _derivative(term: Expr, box: Evaluator) -> Interval:
    body, x, place = term.args
    if is_opaque_derivative(term):
        return Interval.of(taylor.coefficients(body, x, box.enclose(place).ball(), 2, box)[1])
    if box.may_hold(undefined(term)) or not box.is_defined(written_out(term)):
        raise Undecided
    return box.enclose(written_out(term))


class Body:
    """What stands under a binder, as a function of the bound variable."""

    def __init__(self, term: Expr, x: Expr, box: Evaluator) -> None:
        self.term, self.x, self.box = term, x, box
        self.gaps = undefined(term)
        sharp = all(span.width <= span.magnitude * arb((1, 8 - ctx.prec)) for span in box.known.values())
        # Wide parameters blur the result more than any quadrature could sharpen it.
        self.bits = max(ctx.prec - 12, 8) if sharp else 10

    def on(self, span: Interval) -> Evaluator:
        return Evaluator({**self.box.known, self.x: span})

    def values(self, span: Interval) -> Interval:
        """On a span where the body is surely defined and bounded."""
        box = self.on(span)
        with suppress(Empty):
            if not box.may_hold(self.gaps) and box.enclose(self.term).is_bounded:
                return box.enclose(self.term)
        raise Undecided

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
            length = enclosures.maximum(length + UNIT, ORIGIN) if length.is_bounded else NONNEGATIVES
        try:
            return length * self.on(a | b).enclose(self.term)
        except Empty:
            return REALS

    def _model(self, piece: Interval, degree: int) -> tuple[list[arb], Interval] | None:
        box = self.on(piece)
        plain = box.enclose(self.term)
        if box.may_hold(self.gaps):
            return None
        with suppress(series.NoSeries):
            terms, offsets = taylor.model(self.term, self.x, box, degree)
            if terms[-1].rad() * offsets.magnitude**degree < plain.width:
                return terms, offsets
        return ([plain.ball()], piece) if plain.is_bounded else None

    def _proper(self, a: Interval, b: Interval) -> Interval:
        if not a.hi < b.lo:
            return (b - a) * self.values(a.closure() | b.closure())
        slivers = (Interval(arb(0), end.width) * self.values(end.closure()) for end in (a, b) if not end.is_point)
        pieces = max(32, self.bits**2)
        return sum(slivers, ORIGIN) + quadrature.integrate(
            self._model, Interval(a.hi, b.lo), bits=self.bits, pieces=pieces
        )

    def _require_fixed_parts(self) -> None:
        """Expansions take it for granted that what is free of x is defined."""
        parts = subterms(self.term, into=lambda part: part.args if self.x in part.free else ())
        if not all(self.x in part.free or self.box.is_defined(part) for part in parts if not is_infinite(part)):
            raise Undecided

    def integral(self, lower: Expr, upper: Expr) -> Interval:
        a, b = self._place(lower), self._place(upper)
        if b.hi < a.lo:
            return -self.integral(upper, lower)
        if a.is_bounded and b.is_bounded:
            with suppress(Undecided, quadrature.Stuck):
                self.values(a), self.values(b)
                return self._proper(a, b)
        if not a.hi < b.lo or not all(is_infinite(end) or at.is_bounded for end, at in ((lower, a), (upper, b))):
            raise Undecided
        self._require_fixed_parts()
        left, start = self._end(lower, 1, a, b)
        right, stop = self._end(upper, -1, b, start)
        try:
            return left + self._proper(start, stop) + right
        except quadrature.Stuck as stuck:
            self._find_divergence(stuck.point, start, stop)
            raise Undecided from None

    def _end(self, end: Expr, side: int, place: Interval, other: Interval) -> tuple[Interval, Interval]:
        if is_infinite(end):
            room = other.magnitude if other.is_bounded else arb(1)
        else:
            room = abs(other - place).lo / 2 if other.is_bounded else arb(1)
            with suppress(Undecided):
                self.values(place + Interval.between(0, room / 1024) * Interval.of(side))
                return ORIGIN, place
        return tails.integral_tail(self.term, self.x, end, side, room, self.bits, self.box)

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
        value = self.box.enclose(end)
        value.integers()
        index = value.rational()
        if index is None:
            raise Undecided
        return int(index.p)

    def _items(self, first: int, last: int) -> list[Interval]:
        if last - first > (MOST_TERMS if self.bits > 10 else 200):
            raise Undecided
        items = []
        for k in range(first, last + 1):
            box = self.on(Interval.of(k))
            items.append(box.enclose(self.term))
            if box.may_hold(self.gaps):
                raise Undecided
        return items

    def series(self, op: str, lower: Expr, upper: Expr) -> Interval:
        if lower is OO or upper is MINUS_OO:
            raise Undecided
        if lower is MINUS_OO:
            mirrored = Body(substitute(self.term, {self.x: -self.x}), self.x, self.box)
            if upper is not OO:
                return mirrored.series(op, -upper, OO)
            halves = mirrored.series(op, ONE, OO), self.series(op, ZERO, OO)
            return halves[0] + halves[1] if op == "sum" else halves[0] * halves[1]
        first = self._index(lower)
        tail, stop = self._tail(op, first) if upper is OO else (None, self._index(upper) + 1)
        result = ORIGIN if op == "sum" else UNIT
        for item in [*self._items(first, stop - 1), *([tail] if tail else [])]:
            result = result + item if op == "sum" else result * item
        return result

    def _tail(self, op: str, first: int) -> tuple[Interval, int]:
        self._require_fixed_parts()
        if op == "product":
            try:
                logarithm, stop = tails.sum_tail(log(self.term), self.x, first, self.bits, self.box)
            except Empty:
                raise Undecided from None
            return enclosures.exp(logarithm), stop
        signs = [part for part in subterms(self.term) if self._alternates(part)]
        if not signs:
            return tails.sum_tail(self.term, self.x, first, self.bits, self.box)
        # Terms that tend to zero may be summed in pairs.
        even, odd = (
            substitute(self.term, {**{s: substitute(s, {self.x: number(r)}) for s in signs}, self.x: 2 * self.x + r})
            for r in (0, 1)
        )
        end = limit(even, Expander(self.x, OO, -1, arb(1 << 20), 2, self.box))
        if end is not ZERO:
            raise Empty if is_infinite(end) or 0 not in self.box.signs(end) else Undecided
        value, stop = tails.sum_tail(node("add", even, odd), self.x, first, self.bits, self.box)
        return value, 2 * stop

    def _alternates(self, term: Expr) -> bool:
        if term.op != "pow" or term.args[0] is not -ONE or self.x not in term.free:
            return False
        return all(part in (ONE, self.x) and weight.q == 1 for part, weight in linear_parts(term.args[1]).items())

    def root(self, lower: Expr, upper: Expr) -> Interval:
        """The only zero between the limits, shown by a change of sign and a slope that keeps its sign."""
        a, b = self.box.enclose(lower), self.box.enclose(upper)
        span = (a | b).closure()
        slope = Body(derivative(self.term, self.x), self.x, self.box)
        if not span.is_bounded or self.on(span).may_hold(rough(self.term, self.x.free)):
            raise Undecided
        if 0 in slope.values(span).signs or not (self.values(a) * self.values(b)).is_negative:
            raise Undecided
        for _ in range(ctx.prec):
            middle = Interval(span.middle, span.middle)
            narrower = span & (middle - self.values(middle) / slope.values(span))
            if span.within(narrower):
                break
            span = narrower
        return span
