"""Branch and bound: the variables' box is cut into smaller ones, on each of which some fact fails."""

from collections.abc import Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import NamedTuple

from flint import arb, arb_poly, ctx

from lemmacheck.numerics.certified import series
from lemmacheck.numerics.certified.interval import ORIGIN, REALS, Empty, Interval
from lemmacheck.verify.trusted.kernel import memo
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.enclose import taylor
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.narrowing import narrow, ranges_from
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.kernel.step import Step, require
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative, rough
from lemmacheck.verify.trusted.terms.logic import SIGNS, is_integer
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, number, substitute

# A move is one of these, then its numbers. Facts and variables are given by their positions.
SPLIT = 0  # variable, mantissa, exponent: cut the box there
PLAIN = 1  # some fact fails by interval arithmetic
TAYLOR = 2  # fact, variable, degree: the fact fails by a Taylor model
SLOPES = 3  # fact: it fails by the mean value form
FACE = 4  # fact: move to the face of the box where the fact's term is least, and keep that fact alone
NARROW = 5  # shrink the box to where the facts may hold
EXACT = 6  # the box is one point, where some fact is not true
MODEL = 7  # fact, variable, degree: the box and its parts keep a Taylor model of the fact's term
INHERITED = 8  # the fact fails by the model that the box keeps
Move = tuple[int, ...]


class KeptModel(NamedTuple):
    fact: Expr
    x: Expr
    centre: arb
    terms: tuple[arb, ...]


class Box(NamedTuple):
    ranges: MappingProxyType[Expr, Interval]  # read-only, since search is shown the box
    facts: tuple[Expr, ...]
    model: KeptModel | None = None


def _box(ranges: dict[Expr, Interval], facts: tuple[Expr, ...], model: KeptModel | None = None) -> Box:
    return Box(MappingProxyType(ranges), facts, model)


def _fails_by(model: KeptModel, span: Interval) -> bool:
    """On a part of the range that the model was made for."""
    *terms, remainder = model.terms
    middle, centre = (Interval(point, point) for point in (span.middle, model.centre))
    moved = arb_poly(terms)(arb_poly([middle.lo - centre.lo, 1])).coeffs() or [arb(0)]
    values = series.polynomial_range(moved, span - middle) + Interval.of(remainder) * (span - centre) ** len(terms)
    return values.signs.isdisjoint(SIGNS[model.fact.op])


class Paver:
    """Holds the boxes that are still open, and checks each move on the last of them."""

    __slots__ = ("_bits", "_case", "_evaluator", "_moves", "_open", "_slopes", "_variables")

    def __init__(self, case: Case, bits: int) -> None:
        require(8 <= bits <= 1 << 16, "not a precision")
        self._case, self._bits = case, bits
        self._variables = tuple(by_name(case.variables))
        self._moves: list[Move] = []
        self._open: list[Box] = []
        self._evaluator = Evaluator({})
        self._slopes: dict[Expr, Mapping[Expr, Interval] | None] = {}
        with ctx.workprec(bits), suppress(Empty):
            known = ranges_from(case.facts)
            self._open.append(_box({x: known.get(x, REALS) for x in self._variables}, case.facts))
        self._replace(None)

    @property
    def variables(self) -> tuple[Expr, ...]:
        return self._variables

    @property
    def box(self) -> Box | None:
        return self._open[-1] if self._open else None

    def _replace(self, boxes: list[Box] | None) -> None:
        # A time-out may strike between any two lines, and must not leave one box's bounds in force for the next.
        self._evaluator, self._slopes = Evaluator({}), {}
        if boxes is not None:
            self._open[-1:] = boxes
        if self._open:
            self._evaluator = Evaluator(self._open[-1].ranges.copy())

    def attempt(self, move: Move) -> bool:
        """Makes the move if it is valid."""
        require(self._open, "no box is left")
        previous, ctx.prec = ctx.prec, self._bits
        try:
            boxes = self._outcome(self._open[-1], *move)
        except (series.NoSeries, Empty):
            boxes = None
        finally:
            ctx.prec = previous
        if boxes is not None:
            self._moves.append(move)
            self._replace(boxes)
        return boxes is not None

    def step(self) -> "Paving":
        """The finished paving, which the kernel will not check again."""
        require(not self._open, "boxes are left")
        step = Paving(self._bits, tuple(self._moves))
        memo.vouch(self._case, step)
        return step

    def _outcome(self, box: Box, kind: int, *numbers: int) -> list[Box] | None:
        if kind == SPLIT:
            return self._split(box, self._variables[numbers[0]], arb((numbers[1], numbers[2])))
        if kind == NARROW:
            try:
                known = narrow(box.facts, box.ranges, rounds=1)
            except Empty:
                return []
            return [_box({x: known[x] for x in self._variables}, box.facts)]
        if kind == EXACT:
            return [] if self._fails_at_point(box) else None
        if kind == INHERITED:
            return [] if box.model and _fails_by(box.model, box.ranges[box.model.x]) else None
        if not all(map(self._evaluator.may_hold, box.facts)):
            return []
        if kind == PLAIN:
            return None
        fact = box.facts[numbers[0]]
        if kind == FACE:
            return self._face(box, fact)
        require(kind in (TAYLOR, MODEL, SLOPES) and fact.op in SIGNS, "not a move")
        if kind == SLOPES:
            return [] if self._mean_value_form(box, fact.args[0]).signs.isdisjoint(SIGNS[fact.op]) else None
        x, degree = self._variables[numbers[1]], numbers[2]
        require(0 < degree <= 1000, "not a degree")
        terms, offsets = taylor.model(fact.args[0], x, self._evaluator, degree)
        if series.polynomial_range(terms, offsets).signs.isdisjoint(SIGNS[fact.op]):
            return []
        return [box._replace(model=KeptModel(fact, x, box.ranges[x].middle, tuple(terms)))] if kind == MODEL else None

    def _split(self, box: Box, x: Expr, at: arb) -> list[Box] | None:
        span = box.ranges[x]
        if not (at.is_exact() and span.lo <= at <= span.hi):
            return None
        halves = []
        for half in (Interval(at, span.hi, True, span.hi_open), Interval(span.lo, at, span.lo_open)):
            with suppress(Empty):
                half &= span
                half = half.integers() if is_integer(x) in box.facts else half
                halves.append(_box(box.ranges | {x: half}, box.facts, box.model))
        return halves

    def _fails_at_point(self, box: Box) -> bool:
        values = {x: span.rational() for x, span in box.ranges.items()}
        point = {x: number(value) for x, value in values.items() if value is not None}
        try:
            return any(fact.free <= point.keys() and not Point().holds(substitute(fact, point)) for fact in box.facts)
        except Undefined:
            return True
        except Undecided:
            return False

    def slopes(self, term: Expr) -> Mapping[Expr, Interval] | None:
        """The ranges of the partial derivatives on the box, if the term is smooth on all of its closure."""
        if term not in self._slopes:
            self._slopes[term] = None
            ranges = self._open[-1].ranges
            moving = frozenset(x for x in term.free if not ranges[x].is_point)
            with ctx.workprec(self._bits), suppress(NoDerivative, Empty):
                closed = Evaluator({x: span.closure() for x, span in ranges.items()})
                if not closed.may_hold(rough(term, moving)):
                    found = {x: derivative(term, x) for x in self._variables if x in moving}
                    if all(closed.is_defined(slope) for slope in found.values()):
                        self._slopes[term] = MappingProxyType({x: closed.enclose(slope) for x, slope in found.items()})
        return self._slopes[term]

    def _mean_value_form(self, box: Box, term: Expr) -> Interval:
        slopes = self.slopes(term)
        if slopes is None or not all(box.ranges[x].is_bounded for x in slopes):
            return REALS
        centre = {x: Interval(box.ranges[x].middle, box.ranges[x].middle) for x in slopes}
        change = sum((slope * (box.ranges[x] - centre[x]) for x, slope in slopes.items()), ORIGIN)
        return Evaluator(box.ranges | centre).enclose(term) + change

    def _face(self, box: Box, fact: Expr) -> list[Box] | None:
        slopes = self.slopes(fact.args[0]) if fact.op in ("lt0", "le0") else None
        face = {}
        for x, slope in (slopes or {}).items():
            end = box.ranges[x].lo if slope.lo >= 0 else box.ranges[x].hi
            if (slope.lo >= 0 or slope.hi <= 0) and end.is_finite():
                face[x] = Interval(end, end)
        return [_box(box.ranges | face, (fact,))] if face else None


class Paving(Step, frozen=True):
    bits: int
    moves: tuple[Move, ...]

    def subcases(self, case: Case) -> list[Case]:
        paver = Paver(case, self.bits)
        for move in self.moves:
            require(paver.attempt(move), "a move of the paving is not valid")
        require(paver.box is None, "boxes are left")
        return []
