"""Points that meet a case's facts, built one variable at a time between the bounds that the earlier ones give."""

from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import NamedTuple

from flint import arb, ctx

from lemmacheck.verify.kernel.algebra import TooHard
from lemmacheck.verify.kernel.case import Bound, Case, affine
from lemmacheck.verify.kernel.evaluator import Evaluator
from lemmacheck.verify.kernel.identities import factorise
from lemmacheck.verify.language.calculus import NoDerivative, derivative
from lemmacheck.verify.language.logic import all_of, is_integer
from lemmacheck.verify.language.tree import Expr, by_name, product
from lemmacheck.verify.provers.columns import MAYBE, NAN, YES, Column, Columns, Point

_SIMPLE = [arb(value) for value in (1, 0, 2, 0.5, -1, 3, 0.25, -2, 10, 4, -0.5)]
Ends = tuple[arb | None, arb | None]


class Slot(NamedTuple):
    x: Expr
    lower: list[Bound]
    upper: list[Bound]
    whole: bool
    equation: Expr | None  # a term that this variable must make zero

    def is_strict(self, side: int) -> bool:
        return any(bound.strict for bound in (self.upper if side > 0 else self.lower))


def _placement_cost(case: Case, x: Expr) -> tuple[bool, bool, int, int]:
    """The variable to choose last is one that an equation gives, or whose couplings are plain bounds."""
    coupled = [fact for fact in case.facts if x in fact.free and (len(fact.free) > 1 or fact.op == "eq0")]
    tangled = sum(fact.op not in ("lt0", "le0", "eq0") or not affine(fact.args[0], x) for fact in coupled)
    solves = any(fact.op == "eq0" for fact in coupled)
    return not solves, solves and is_integer(x) in case.facts, tangled, len(coupled)


class Region:
    def __init__(self, case: Case, variables: frozenset[Expr]) -> None:
        self.case = case
        self.slots: list[Slot] = []
        left = by_name(variables | case.variables)[::-1]
        while left:
            coupled = any(len(fact.free) > 1 or fact.op == "eq0" for fact in case.facts)
            x = min(left, key=lambda name: _placement_cost(case, name)) if coupled else left[0]
            left.remove(x)
            lower, upper = case.bounds(x, -1), case.bounds(x, 1)
            pinned = any(not bound.strict and bound in upper for bound in lower)
            equations = [fact.args[0] for fact in case.facts if fact.op == "eq0" and x in fact.free and not pinned]
            self.slots.insert(0, Slot(x, lower, upper, is_integer(x) in case.facts, next(iter(equations), None)))
            if coupled:
                case = case.projected(x)
        self._solved = {slot.equation for slot in self.slots}
        self.slots = [
            slot._replace(equation=_without_repeats(slot.equation, slot.x)) if slot.equation else slot
            for slot in self.slots
        ]

    def build(self, count: int, choose: Callable[[Slot, int, Ends], arb]) -> Columns:
        """`choose` proposes a value for a variable in a row; it is then moved inside the bounds."""
        columns = Columns({}, count)
        for slot in self.slots:
            ends = list(
                zip(_extreme(columns, slot.lower, arb.max), _extreme(columns, slot.upper, arb.min), strict=True)
            )
            column = [_inside(choose(slot, row, pair), pair, slot) for row, pair in enumerate(ends)]
            if slot.equation is not None:
                column = _solve(slot, slot.equation, columns, column, ends)
            columns.assign(slot.x, column)
        return columns

    def completed(self, points: list[Point]) -> Columns:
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
            if fact.op in ("le0", "eq0"):
                truths = [YES if truth == MAYBE else truth for truth in truths]
            result = list(map(min, result, truths))
        for column in columns.variables.values():
            result = [truth * value.is_finite() for truth, value in zip(result, column, strict=True)]
        return result

    def feasible(self, columns: Columns) -> Columns:
        return columns.rows([row for row, truth in enumerate(self.truth(columns)) if truth == YES])


def _without_repeats(equation: Expr, x: Expr) -> Expr:
    """Newton's method crawls towards a repeated root."""
    with suppress(TooHard):
        factors = factorise(equation, Evaluator({}))[1] if equation.size < 300 else []
        if any(power > 1 and x in term.free for term, power, _ in factors):
            return product([term for term, power, _ in factors if power > 0 and x in term.free])
    return equation


def _extreme(columns: Columns, bounds: list[Bound], pick: Callable[[arb, arb], arb]) -> list[arb] | list[None]:
    if not bounds:
        return [None] * columns.count
    column = columns.values(bounds[0].value)
    for bound in bounds[1:]:
        column = list(map(pick, column, columns.values(bound.value)))
    return column


def _inside(value: arb, ends: Ends, slot: Slot) -> arb:
    lo, hi = ends
    if slot.whole:
        value = (value.mid() + 0.5).mid().floor()
        if lo is not None and not value > lo:
            value = (lo.mid().floor() + 1 if slot.is_strict(-1) else lo.mid().ceil()).mid()
        if hi is not None and not value < hi:
            value = (hi.mid().ceil() - 1 if slot.is_strict(1) else hi.mid().floor()).mid()
        return value
    for end, other, side in ((lo, hi, -1), (hi, lo, 1)):
        if end is not None and not (value < end if side > 0 else value > end):
            if not slot.is_strict(side) or (other is not None and not end != other):
                return end
            return ((end * 15 + other) / 16 if other is not None else end - side * abs(end).max(1) / 8).mid()
    return value


def _solve(slot: Slot, equation: Expr, columns: Columns, column: Column, ends: list[Ends]) -> Column:
    """Newton's method from the proposed values, kept inside the bounds. nan where it does not converge."""
    steps = [NAN] * columns.count
    with suppress(NoDerivative):
        for _ in range(24 + ctx.prec // 16):
            trial = Columns({**columns.variables, slot.x: column}, columns.count)
            heights, slopes = trial.values(equation), trial.values(derivative(equation, slot.x))
            steps = [
                arb(0) if h.is_finite() and not h != 0 else (h / s).mid() for h, s in zip(heights, slopes, strict=True)
            ]
            if all(step.is_zero() or not step.is_finite() for step in steps):
                break
            column = [_damped(value, step, pair) for value, step, pair in zip(column, steps, ends, strict=True)]
    tiny = arb((1, 12 - ctx.prec))
    solved = [value if abs(step) <= tiny * abs(value) else NAN for value, step in zip(column, steps, strict=True)]
    if not slot.whole:
        return solved
    nearest = [(value + 0.5).mid().floor() for value in solved]
    return [n if abs(n - value) <= tiny * (1 + abs(n)) else NAN for n, value in zip(nearest, solved, strict=True)]


def _damped(value: arb, step: arb, ends: Ends) -> arb:
    moved = (value - step).mid()
    for end, outside in zip(ends, (arb.__lt__, arb.__gt__), strict=True):
        if end is not None and outside(moved, end):
            return ((value + 7 * end) / 8).mid()
    return moved
