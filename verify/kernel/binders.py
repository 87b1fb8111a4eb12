"""Enclosures of integrals, sums, products, derivatives and roots.

Each function here returns an interval only if the binder has a value for all parameters in the box, raises Empty only
if it has a value for none, and otherwise raises Undecided.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from math import prod
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq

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
from lemmacheck.verify.kernel import taylor
from lemmacheck.verify.kernel.continuation import Continuation, NoContinuation
from lemmacheck.verify.kernel.evaluator import Evaluator
from lemmacheck.verify.kernel.expansion import Expander, NoExpansion, limit
from lemmacheck.verify.kernel.tails import Tail, require_fixed_parts
from lemmacheck.verify.language.calculus import (
    NoDerivative,
    derivative,
    is_opaque_derivative,
    rough,
    undefined,
    written_out,
)
from lemmacheck.verify.language.functions import branches, log
from lemmacheck.verify.language.logic import FALSE, literals
from lemmacheck.verify.language.tree import (
    BINDERS,
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Expr,
    integer_value,
    is_infinite,
    linear_parts,
    needed_arguments,
    node,
    number,
    substitute,
    subterms,
)

MOST_TERMS = 1_000_000  # that are evaluated one by one
_FEW_TERMS = 64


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


@lru_cache(maxsize=1024)
def _switches(term: Expr, x: Expr) -> list[Expr]:
    """The terms whose signs, or integer parts, choose the term's branches. The innermost come first."""
    found = []
    for part in subterms(term, into=needed_arguments):
        found += [test.args[0] for condition, _ in branches(part) or () for test in literals(condition)]
        found += part.args if part.op in ("floor", "ceil") else ()
    unsigned = (switch.args[0] if switch.op == "neg" else switch for switch in found)
    return [switch for switch in dict.fromkeys(unsigned) if x in switch.free]


def _known_bits(span: Interval) -> int:
    if span.is_point or not span.is_bounded:
        return ctx.prec if span.is_point else 0
    return int(min(ctx.prec, float((span.magnitude / span.width).log_base(2))))


class _Blurred(NamedTuple):
    """Takes its values from intervals, which hold wide parameters far better than balls do."""

    body: "Body"
    continuation: Continuation

    def values(self, points: list[arb]) -> list[arb]:
        return [self.body.on(Interval.of(point)).enclose(self.continuation.term).ball() for point in points]

    def bound(self, box: acb) -> arb | None:
        return self.continuation.bound(box)


class _End(NamedTuple):
    """The part of an integral that is left to a tail."""

    value: Interval
    depth: int
    start: Callable[[], Interval]  # of the rest, at the present precision


class Body:
    """What stands under a binder, as a function of the bound variable."""

    def __init__(self, term: Expr, x: Expr, box: Evaluator) -> None:
        self.term, self.x, self.box = term, x, box
        self.gaps = undefined(term)
        # Wide parameters blur the result more than any quadrature could sharpen it.
        self.bits = max(10, min([ctx.prec - 12, *(_known_bits(span) + 4 for span in box.known.values())]))
        self.most_terms = MOST_TERMS if self.bits > 16 else 4 * _FEW_TERMS
        self._continuations: dict[tuple[Expr, int], Continuation | None] = {}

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

    def continued(self, span: Interval) -> tuple[Expr, quadrature.Analytic | None]:
        """The body with its branches taken as on the span, and the continuation of that if it has one."""
        box = self.on(span)
        smooth = box.resolve(self.term)
        if switches := _switches(smooth, self.x):
            ranges = {
                signed: values
                for switch in switches
                if (found := self._monotone_range(switch, span))
                for signed, values in ((switch, found), (-switch, -found))
            }
            smooth = Evaluator({**box.known, **ranges}).resolve(smooth) if ranges else smooth
        function = self.continuation(smooth)
        return smooth, _Blurred(self, function) if function and self.bits < 16 else function

    def continuation(self, term: Expr) -> Continuation | None:
        key = term, ctx.prec
        if key not in self._continuations:
            try:
                self._continuations[key] = Continuation(term, self.x, self.on(REALS))
            except NoContinuation:
                self._continuations[key] = None
        return self._continuations[key]

    def _monotone_range(self, term: Expr, span: Interval) -> Interval | None:
        """From the values at the ends, which tell a sign even right beside a zero."""
        closed = self.on(span.closure())
        with suppress(NoDerivative):
            slope = derivative(term, self.x)
            if span.is_bounded and not closed.may_hold(rough(term, self.x.free)) and closed.is_defined(slope):
                if 0 not in closed.signs(slope):
                    left, right = (self.on(Interval(end, end)).enclose(term) for end in (span.lo, span.hi))
                    return left | right
        return None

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
            raise Undecided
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
        raise Undecided

    def _end(self, end: Expr, side: int, place: Interval, other: Interval) -> _End:
        if is_infinite(end):
            return self._tail(end, side, other.magnitude if other.is_bounded else arb(1))
        room = abs(other - place).lo / 2 if other.is_bounded else arb(1)
        plain = _End(ORIGIN, 0, lambda: Evaluator(self.box.known).enclose(end))
        near = place + Interval.between(0, room / 2**20) * Interval.of(side)
        with suppress(Undecided):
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
            raise Undecided
        return int(index.p)

    def items(self, first: int, stop: int) -> list[Interval]:
        items = []
        for k in range(first, stop):
            box = self.on(Interval.of(k))
            items.append(box.enclose(self.term))
            # With the index written out, the domain of a power such as x^k is plain.
            if box.may_hold(self.gaps) and not box.is_defined(substitute(self.term, {self.x: number(k)})):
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
        first, stop = self._index(lower), None if upper is OO else self._index(upper) + 1
        return self._sum(first, stop) if op == "sum" else self._product(first, stop)

    def _product(self, first: int, stop: int | None) -> Interval:
        """Of first <= k < stop. The early factors may have any sign."""
        middle = max(first, 0) + _FEW_TERMS
        if stop is None or stop > middle + _FEW_TERMS:
            # That the logarithm is undefined or diverges does not leave the product without a value.
            with suppress(Empty, Undecided, NoExpansion):
                late = enclosures.exp(Body(log(self.term), self.x, self.box)._sum(middle, stop))
                return self._product(first, middle) * late
        if stop is None or stop - first > self.most_terms:
            raise Undecided
        return prod(self.items(first, stop), start=UNIT)

    def _sum(self, first: int, stop: int | None) -> Interval:
        """Of first <= k < stop."""
        if stop is not None and stop - first <= _FEW_TERMS:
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
                return Summation(self).total((first, stop), self.bits, self.most_terms // _FEW_TERMS + 64) + tail
            except quadrature.Stuck:
                raise Undecided from None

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
                raise Empty if is_infinite(end) or 0 not in self.box.signs(end) else Undecided
        else:
            loose += self.items(stop - stop % 2, stop)
        pairs = Body(node("add", even, odd), self.x, self.box)
        return sum(loose, pairs._sum((first + 1) // 2, None if stop is None else stop // 2))

    def _alternates(self, term: Expr) -> bool:
        """Whether the term is -1 to an integer multiple of x plus an integer."""
        if term.op != "pow" or term.args[0] is not -ONE or term.free != self.x.free:
            return False
        parts = linear_parts(term.args[1])
        is_whole = all(part in (ONE, self.x) and weight.q == 1 for part, weight in parts.items())
        return is_whole and undefined(term.args[1]) is FALSE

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


class Integration(quadrature.Accumulation[Interval]):
    """Raises Empty if the body is undefined on a whole piece."""

    def __init__(self, body: Body, span: Interval) -> None:
        self.body = body
        self._stairs = {part.args[0] for part in subterms(body.term) if part.op in ("floor", "ceil")}
        self._finest = span.width.min(arb(1)) * arb((1, 4 - ctx.prec))

    def crude(self, piece: Interval) -> Interval:
        # Single points do not count for the value, though the body must be defined at them.
        values = self.body.on(_inside(piece)).enclose(self.body.term)
        return REALS if self.body.on(piece).may_hold(self.body.gaps) else values * Interval.of(piece.hi - piece.lo)

    def sharp(self, piece: Interval, crude: Interval, scale: arb) -> Interval | None:
        body = self.body
        if not crude.is_bounded and body.on(piece).may_hold(body.gaps):
            return None
        smooth, function = body.continued(_inside(piece))
        if function:
            allowed = quadrature.allowed_error(function, piece, scale, body.bits)
            return quadrature.gauss(function, piece, allowed, _longest_rule(body.bits))
        degree = max(6, body.bits // 3)
        with suppress(series.NoSeries, Empty):
            terms, offsets = taylor.model(smooth, body.x, body.on(piece), degree)
            value = quadrature.integrate_model(terms, piece)
            error = terms[-1].rad() * offsets.magnitude ** (degree + 1)
            if value.is_bounded and error <= scale.max(abs(terms[0].mid()) * piece.width) * arb((1, -body.bits)):
                return value
        return None

    def parts(self, piece: Interval) -> list[Interval]:
        if 0 in piece.signs and piece.width < self._finest:
            return []
        for cuts in (self._round_a_kink(piece), [quadrature.simple_cut(piece)]):
            neighbours = list(pairwise([piece.lo, *cuts, piece.hi]))
            if cuts and all(lo < hi for lo, hi in neighbours):
                return [Interval(lo, hi) for lo, hi in neighbours]
        return []

    def _round_a_kink(self, piece: Interval) -> list[arb]:
        """A guess at two points just either side of where the body changes branch."""
        body = self.body
        gap = piece.magnitude * arb((1, -body.bits - 4))
        for switch in _switches(body.term, body.x) if piece.width > 16 * gap else ():
            with suppress(Empty):
                function = body.continuation(body.on(_inside(piece)).resolve(switch))
                kink = quadrature.crossing(function, piece, switch in self._stairs, gap) if function else None
                if kink is not None:
                    return [(kink - gap).mid(), (kink + gap).mid()]
        return []

    def place(self, piece: Interval) -> arb:
        return piece.middle


def _inside(piece: Interval) -> Interval:
    return Interval(piece.lo, piece.hi, True, True)


def _longest_rule(bits: int) -> int:
    return bits // 2 + 40


Block = tuple[int, int]  # the first index, and the first that is left out


class Summation(quadrature.Accumulation[Block]):
    """Raises Empty if the body is undefined on a whole block."""

    def __init__(self, body: Body) -> None:
        self.body = body

    def crude(self, piece: Block) -> Interval:
        box = self.body.on(Interval.between(piece[0], piece[1] - 1))
        values = box.enclose(self.body.term)
        return REALS if box.may_hold(self.body.gaps) else values * Interval.of(piece[1] - piece[0])

    def sharp(self, piece: Block, crude: Interval, scale: arb) -> Interval | None:
        body, (first, stop) = self.body, piece
        span = Interval.between(first, stop - 1)
        smooth, function = (body.term, None) if body.on(span).may_hold(body.gaps) else body.continued(span)
        if stop - first <= max(2 * _FEW_TERMS, body.bits // 2):
            quick = Interval.of(sum(function.values(list(map(arb, range(first, stop)))), arb(0))) if function else REALS
            return quick if quick.is_bounded else sum(body.items(first, stop), ORIGIN)
        if function:
            allowed = quadrature.allowed_error(function, span, scale, body.bits)
            expand = partial(taylor.coefficients, smooth, body.x, parameters=body.on(REALS))
            with suppress(series.NoSeries, Empty):
                return quadrature.euler_maclaurin(function, expand, first, stop, allowed, _longest_rule(body.bits))
        return None

    def parts(self, piece: Block) -> list[Block]:
        middle = sum(piece) // 2
        return [(piece[0], middle), (middle, piece[1])]

    def place(self, piece: Block) -> arb:
        return arb(piece[0])
