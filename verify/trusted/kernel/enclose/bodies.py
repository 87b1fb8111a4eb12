"""What stands under a binder, and its integrals and sums over bounded ranges."""

from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from flint import acb, arb, ctx

from lemmacheck.numerics.certified import quadrature, series
from lemmacheck.numerics.certified.interval import ORIGIN, REALS, Empty, Interval
from lemmacheck.verify.trusted.kernel.enclose import taylor
from lemmacheck.verify.trusted.kernel.enclose.continuation import Continuation, NoContinuation
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative, rough, undefined
from lemmacheck.verify.trusted.terms.functions import branches
from lemmacheck.verify.trusted.terms.logic import literals
from lemmacheck.verify.trusted.terms.tree import Expr, needed_arguments, number, substitute, subterms

MOST_TERMS = 1_000_000  # that are evaluated one by one
FEW_TERMS = 64


class NoEnclosure(Exception):
    """These methods cannot bound the binder, or cannot show that it has a value."""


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

    body: "BinderBody"
    continuation: Continuation

    def values(self, points: list[arb]) -> list[arb]:
        return [self.body.on(Interval.of(point)).enclose(self.continuation.term).ball() for point in points]

    def bound(self, box: acb) -> arb | None:
        return self.continuation.bound(box)


class BinderBody:
    """What stands under a binder, as a function of the bound variable."""

    def __init__(self, term: Expr, x: Expr, box: Evaluator) -> None:
        self.term, self.x, self.box = term, x, box
        self.gaps = undefined(term)
        # Wide parameters blur the result more than any quadrature could sharpen it.
        self.bits = max(10, min([ctx.prec - 12, *(_known_bits(span) + 4 for span in box.known.values())]))
        self.most_terms = MOST_TERMS if self.bits > 16 else 4 * FEW_TERMS
        self._continuations: dict[tuple[Expr, int], Continuation | None] = {}

    def on(self, span: Interval) -> Evaluator:
        return Evaluator({**self.box.known, self.x: span})

    def values(self, span: Interval) -> Interval:
        """On a span where the body is surely defined and bounded."""
        box = self.on(span)
        with suppress(Empty):
            if not box.may_hold(self.gaps) and box.enclose(self.term).is_bounded:
                return box.enclose(self.term)
        raise NoEnclosure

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

    def items(self, first: int, stop: int) -> list[Interval]:
        items = []
        for k in range(first, stop):
            box = self.on(Interval.of(k))
            items.append(box.enclose(self.term))
            # With the index written out, the domain of a power such as x^k is plain.
            if box.may_hold(self.gaps) and not box.is_defined(substitute(self.term, {self.x: number(k)})):
                raise NoEnclosure
        return items


class Integration(quadrature.Accumulation[Interval]):
    """Raises Empty if the body is undefined on a whole piece."""

    def __init__(self, body: BinderBody, span: Interval) -> None:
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

    def __init__(self, body: BinderBody) -> None:
        self.body = body

    def crude(self, piece: Block) -> Interval:
        box = self.body.on(Interval.between(piece[0], piece[1] - 1))
        values = box.enclose(self.body.term)
        return REALS if box.may_hold(self.body.gaps) else values * Interval.of(piece[1] - piece[0])

    def sharp(self, piece: Block, crude: Interval, scale: arb) -> Interval | None:
        body, (first, stop) = self.body, piece
        span = Interval.between(first, stop - 1)
        smooth, function = (body.term, None) if body.on(span).may_hold(body.gaps) else body.continued(span)
        if stop - first <= max(2 * FEW_TERMS, body.bits // 2):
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
