"""Points that meet a case's facts, built one variable at a time between the bounds that the earlier ones give."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import cycle, repeat
from random import Random
from typing import NamedTuple

from flint import arb, ctx

from lemmacheck.verify.search.sampling.balls import (
    MAYBE,
    NAN,
    YES,
    Column,
    Columns,
    SamplePoint,
    constant_value,
    where_finite,
)
from lemmacheck.verify.search.shapes import affine_in, in_exponents, parts, roundings
from lemmacheck.verify.trusted.kernel.algebra.identities import factorise
from lemmacheck.verify.trusted.kernel.algebra.normal_form import TooHard
from lemmacheck.verify.trusted.kernel.case import Bound, Case, affine, case_of
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative
from lemmacheck.verify.trusted.terms.functions import is_natural_power
from lemmacheck.verify.trusted.terms.logic import all_of, is_integer
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, product

_SIMPLE = [arb(value) for value in (1, 0, 2, 0.5, -1, 3, 0.25, -2, 10, 4, -0.5)]
_MOST_PAIRS = 16
_BLUR = 16  # times the rounding in an equation, for a root that is surely covered
_SHORT_STEP = 2.0**-10
Ends = tuple[arb | None, arb | None]


class Slot(NamedTuple):
    x: Expr
    lower: list[Bound]
    upper: list[Bound]
    whole: bool
    equation: Expr | None  # a term that this variable must make zero

    def is_strict(self, side: int) -> bool:
        return any(bound.strict for bound in (self.upper if side > 0 else self.lower))


@lru_cache(maxsize=4096)
def _is_tangled(fact: Expr, x: Expr) -> bool:
    return fact.op not in ("lt0", "le0", "eq0") or not affine(fact.args[0], x)


def _placement_cost(case: Case, x: Expr) -> tuple[bool, bool, bool, int, int]:
    """The variable to choose last is one that an equation gives, or whose couplings are plain bounds."""
    coupled = [fact for fact in case.facts if x in fact.free and (len(fact.free) > 1 or fact.op == "eq0")]
    tangled = sum(_is_tangled(fact, x) for fact in coupled)
    solves = any(fact.op == "eq0" for fact in coupled)
    # Between two bounds it passes a coupling on to the others; with one it does not.
    return (
        not solves,
        solves and is_integer(x) in case.facts,
        # Of two integers, the exponent has the fewer values worth trying.
        solves and is_integer(x) in case.facts and any(x in in_exponents(fact) for fact in coupled),
        tangled,
        sum(x in fact.free for fact in case.facts if fact.op != "integer"),
    )


class Region:
    def __init__(self, case: Case, variables: frozenset[Expr]) -> None:
        self.case = case
        self.slots: list[Slot] = []
        left = by_name(variables | case.variables)[::-1]
        most_facts = len(case.facts) + _MOST_PAIRS
        while left:
            coupled = any(len(fact.free) > 1 or fact.op == "eq0" for fact in case.facts)
            x = min(left, key=lambda name: _placement_cost(case, name)) if coupled else left[0]
            left.remove(x)
            lower, upper = list(case.bounds(x, -1)), list(case.bounds(x, 1))
            pinned = [bound for bound in lower if not bound.strict and bound in upper]
            if blurred := [bound for bound in pinned if bound.value.op == "between"]:
                lower = upper = blurred[:1]
            equations = [fact.args[0] for fact in case.facts if fact.op == "eq0" and x in fact.free and not pinned]
            self.slots.insert(0, Slot(x, lower, upper, is_integer(x) in case.facts, next(iter(equations), None)))
            if coupled:
                # Each pair of bounds leaves a fact, so that their number can square with each variable.
                is_affordable = len(lower) * len(upper) <= _MOST_PAIRS and len(case.facts) <= most_facts
                case = case.projected(x) if is_affordable else case_of(f for f in case.facts if x not in f.free)
        self._steps = roundings(*(fact for fact in self.case.facts if fact.op == "eq0"))
        self._solved = {slot.equation for slot in self.slots}
        self.slots = [
            slot._replace(equation=_without_repeats(slot.equation, slot.x)) if slot.equation else slot
            for slot in self.slots
        ]

    def build(self, count: int, choose: Callable[[Slot, int, Ends], arb]) -> Columns:
        """`choose` proposes a value for a variable in a row; it is then moved inside the bounds."""
        columns = Columns({}, count)
        for slot in self.slots:
            lower, upper = _tightest(columns, slot.lower, -1, slot.whole), _tightest(columns, slot.upper, 1, slot.whole)
            ends = list(zip(*(_values(edges, count) for edges in (lower, upper)), strict=True))
            column = list(map(choose, repeat(slot), range(count), ends))
            if slot.whole:
                column = [(value.mid() + 0.5).mid().floor() for value in column]
            if lower or upper:
                column = list(map(_inside, column, cycle(lower or [None]), cycle(upper or [None])))
            if slot.equation is not None:
                column = _solve(slot, slot.equation, columns, column, ends)
            columns.assign(slot.x, column)
        return columns

    def completed(self, points: list[SamplePoint]) -> Columns:
        return self.build(len(points), lambda slot, row, ends: points[row][slot.x])

    def sample(self, count: int, random: Random, spread: float) -> Columns:
        """Simple values, edges, and values whose logarithms spread that widely."""
        level = [random.choice(_SIMPLE[:4]) for _ in range(count)]

        def choose(slot: Slot, row: int, ends: Ends) -> arb:
            lo, hi = ends
            if row < 2:
                return _SIMPLE[row]
            kind = random.random()
            if row % 8 == 2 or kind < 0.1:
                return level[row] if kind < 0.6 else random.choice(_SIMPLE)
            if kind < 0.2 and (lo is not None or hi is not None):
                return random.choice([end for end in ends if end is not None])
            size = arb(random.gauss(0, spread * random.random())).exp().mid()
            if lo is not None and hi is not None:
                return (lo + (hi - lo) * (random.random() if kind < 0.6 else size / (1 + size))).mid()
            if lo is not None:
                return (lo + size * abs(lo).max(1)).mid()
            if hi is not None:
                return (hi - size * abs(hi).max(1)).mid()
            return size if kind < 0.6 else -size

        return self.build(count, choose)

    def truth(self, columns: Columns, *more: Expr) -> list[int]:
        """Of the facts and these. A tie counts as true where a bound or an equation was met on purpose."""
        facts = [fact for fact in self.case.facts if fact.op != "eq0" or fact.args[0] not in self._solved]
        result = columns.truth(all_of(*more))
        for fact in facts:
            truths = columns.truth(fact)
            if fact.op in ("le0", "eq0") and MAYBE in truths:
                truths = [YES if truth == MAYBE else truth for truth in truths]
            if truths.count(YES) < len(truths):
                result = list(map(min, result, truths))
        for term in self._steps:
            # At a jump the ball covers both possible values, and its middle is neither.
            pairs = zip(result, columns.values(term), strict=True)
            result = [truth * (value.rad() < 0.25 or abs(value) > 2**60) for truth, value in pairs]
        for column in columns.variables.values():
            result = where_finite(result, column)
        return result

    def feasible(self, columns: Columns) -> Columns:
        return columns.rows([row for row, truth in enumerate(self.truth(columns)) if truth == YES])


@lru_cache(maxsize=256)
def _without_repeats(equation: Expr, x: Expr) -> Expr:
    """Newton's method crawls towards a repeated root."""
    with suppress(TooHard):
        factors = factorise(equation, Evaluator({}))[1] if equation.size < 300 else []
        if any(power > 1 and x in term.free for term, power, _ in factors):
            return product([term for term, power, _ in factors if power > 0 and x in term.free])
    return equation


class _Edge(NamedTuple):
    value: arb
    strict: bool


def _edge(value: arb, strict: bool, side: int, whole: bool) -> _Edge:
    if not whole:
        return _Edge(value, strict)
    inward = (side * value).mid()
    return _Edge((side * (inward.ceil() - 1 if strict else inward.floor())).mid(), False)


def _tightest(columns: Columns, bounds: list[Bound], side: int, whole: bool) -> Sequence[_Edge | None]:
    """An edge for each row, or one for all rows, or none."""
    found: list[_Edge] = []
    is_moving = any(bound.value.free for bound in bounds)
    for bound in bounds:
        values = columns.values(bound.value) if bound.value.free else [constant_value(bound.value)]
        edges = [_edge(value, bound.strict, side, whole) for value in values]
        edges *= columns.count if is_moving and not bound.value.free else 1
        found = list(map(partial(_tighter, side), found, edges)) if found else edges
    return found


def _values(edges: Sequence[_Edge | None], count: int) -> list[arb | None]:
    values = [edge and edge.value for edge in edges or [None]]
    return values if len(values) == count else values * count


def _tighter(side: int, a: _Edge, b: _Edge) -> _Edge:
    gap = (b.value - a.value) * side
    return a if gap > 0 or (a.strict and not gap < 0) else b


def _inside(value: arb, lower: _Edge | None, upper: _Edge | None) -> arb:
    if lower and not value > lower.value:
        return _next_to(lower, upper, -1)
    return _next_to(upper, lower, 1) if upper and not value < upper.value else value


def _next_to(end: _Edge, other: _Edge | None, side: int) -> arb:
    if not end.strict or (other and not end.value != other.value):
        return end.value
    return ((end.value * 15 + other.value) / 16 if other else end.value - side * abs(end.value).max(1) / 8).mid()


@lru_cache(maxsize=256)
def _as_a_root(equation: Expr, x: Expr) -> tuple[Expr, int] | None:
    """The value and the order of the one power of x that the equation is a line in."""
    for power in (part for part in parts(equation) if is_natural_power(part) and part.args[0] is x):
        line, order = affine_in(equation, power), int(power.args[1].value.p)
        return (-line[1] / line[0], order) if line and order and x not in line[0].free | line[1].free else None
    return None


def _root_like(proposed: arb, power: arb, order: int) -> arb:
    """Of two roots, the one on the proposed side."""
    if not power.is_finite() or not power != 0:
        return proposed if power.is_nan() else arb(0)
    if power < 0 and order % 2 == 0:
        return NAN
    size = abs(power).root(order).mid()
    return -size if (power if order % 2 else proposed) < 0 else size


def _solve(slot: Slot, equation: Expr, columns: Columns, column: Column, ends: list[Ends]) -> Column:
    """Newton's method from the proposed values, kept inside the bounds. nan where it does not converge."""
    if root := _as_a_root(equation, slot.x):
        column = list(map(_root_like, column, columns.values(root[0]), repeat(root[1])))
    steps, column = [NAN] * columns.count, [value.mid() for value in column]
    heights, slopes, moving = steps.copy(), steps.copy(), list(range(columns.count))
    with suppress(NoDerivative):
        for _ in range(24 + ctx.prec // 16):
            trial = columns.rows(moving)
            trial.assign(slot.x, [column[row] for row in moving])
            found = zip(moving, trial.values(equation), trial.values(derivative(equation, slot.x)), strict=True)
            moving = []
            for row, height, slope in found:
                step = arb(0) if height.is_finite() and not height != 0 else (height / slope).mid()
                heights[row], slopes[row], steps[row] = height, slope, step
                if step.is_finite() and not step.is_zero():
                    column[row] = _damped(column[row], step, ends[row])
                    moving.append(row)
            if not moving:
                break
    tiny = arb((1, 12 - ctx.prec))
    # After a jump far up an exponential, steps of 1 are tiny beside the value and lead nowhere.
    solved = [
        value if abs(step) <= (tiny * abs(value)).min(_SHORT_STEP) else NAN
        for value, step in zip(column, steps, strict=True)
    ]
    if not slot.whole:
        # Next to zero, rounding in the equation blurs the root by far more than a share of its size.
        blurs = (
            _BLUR * height.rad() / abs(slope) if slope != 0 else arb(0)
            for height, slope in zip(heights, slopes, strict=True)
        )
        return [value + arb(0, 1) * (tiny * abs(value) + blur) for value, blur in zip(solved, blurs, strict=True)]
    nearest = [(value + 0.5).mid().floor() for value in solved]
    return [n if abs(n - value) <= tiny * (1 + abs(n)) else NAN for n, value in zip(nearest, solved, strict=True)]


def _damped(value: arb, step: arb, ends: Ends) -> arb:
    moved = (value - step).mid()
    lo, hi = ends
    passed = lo if lo is not None and moved < lo else hi if hi is not None and moved > hi else None
    return moved if passed is None else ((value + 7 * passed) / 8).mid()
