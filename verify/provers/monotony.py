"""Removing a variable, or a transcendental function, by following a derivative's sign to a simpler place."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from flint import arb

from lemmacheck.verify.kernel.algebra import TooHard
from lemmacheck.verify.kernel.core import apply
from lemmacheck.verify.kernel.identities import factorise, simplify
from lemmacheck.verify.kernel.rules.logic import Cut, Forget
from lemmacheck.verify.kernel.rules.rewriting import Replace
from lemmacheck.verify.kernel.rules.slopes import MeanValue, Minimum
from lemmacheck.verify.kernel.rules.step import Proof, Rejected
from lemmacheck.verify.language.calculus import NoDerivative, derivative, is_continuous
from lemmacheck.verify.language.functions import exp, log, sqrt
from lemmacheck.verify.language.logic import at_most
from lemmacheck.verify.language.tree import MINUS_OO, ONE, OO, ZERO, Expr, by_name, is_infinite, substitute
from lemmacheck.verify.provers.columns import Column
from lemmacheck.verify.provers.goal import BOTH, MAIN, Goal, Tactic
from lemmacheck.verify.provers.shapes import affine_in, atoms, parts, transcendentals

_LIMIT_ORDERS = (2, 5)


class Plan(NamedTuple):
    difficulty: float
    tactic: Tactic


def _hardness(term: Expr) -> float:
    return 30 * len(transcendentals(term)) + 10 * len(term.free) + math.sqrt(term.size)


def _open_factors(goal: Goal, term: Expr) -> list[Expr]:
    """The factors whose sign is not evident."""
    try:
        return [f for f, power, signs in factorise(term, goal.study.region.case)[1] if power.p % 2 and -1 in signs]
    except TooHard:
        return [term]


def _solutions(equation: Expr, x: Expr) -> Iterator[Expr]:
    moving = [atom for atom in atoms(equation) if x in atom.free]
    if len(moving) != 1:
        return
    atom = moving[0]
    if line := affine_in(equation, atom):
        level = -line[1] / line[0]
        if atom is x:
            yield level
        elif atom.op in ("exp", "log"):
            yield from _solutions(atom.args[0] - (log if atom.op == "exp" else exp)(level), x)
        elif atom.op == "pow" and atom.args[1].op == "num":
            yield from _solutions(atom.args[0] - level ** (1 / atom.args[1].value), x)
    elif line := affine_in(equation, atom**2):
        if x not in line[0].free | line[1].free:
            for root in (sqrt(-line[1] / line[0]), -sqrt(-line[1] / line[0])):
                yield from _solutions(atom - root, x)


def _ends(goal: Goal, x: Expr, side: int) -> list[Expr]:
    """Bounds below (side -1) or above, the tightest first."""
    bounds = [bound.value for bound in goal.study.region.case.bounds(x, side)]
    samples = goal.study.samples
    bounds.sort(key=lambda bound: sum(float(value * side) for value in samples.values(bound)))
    return bounds[:2] or [OO if side > 0 else MINUS_OO]


def _heights(goal: Goal, function: Expr, x: Expr, place: Expr) -> Column:
    return goal.study.samples.values(substitute(function, {x: place})) if not is_infinite(place) else [arb.nan()]


def _slides_to(goal: Goal, x: Expr, slope: Expr, anchor: Expr) -> set[int] | None:
    """The sides of the anchor that the samples lie on, if the function falls towards it from all of them."""
    samples = goal.study.samples
    far = [arb(-1 if anchor is OO else 1)] * samples.count
    offsets = far if is_infinite(anchor) else samples.values(x - anchor)
    products = [offset * rate for offset, rate in zip(offsets, samples.values(slope), strict=True)]
    if any(value < 0 for value in products) or 2 * sum(value.is_finite() for value in products) < len(products):
        return None
    return {(offset > 0) - (offset < 0) for offset in offsets} - {0} or None


def _slide(goal: Goal, x: Expr, anchor: Expr, side: int, by_value: bool, touches: bool) -> Proof | None:
    strict = goal.target.op == "le0" and touches
    for order in (0,) if by_value else _LIMIT_ORDERS:
        step = MeanValue(goal.target, x, anchor, side, strict, order)
        with suppress(Rejected):
            apply(goal.case, step)
            return goal.by(step, keep=(-4,))
    return None


def _slide_from_both(goal: Goal, x: Expr, anchor: Expr, by_value: bool, touches: bool) -> Proof | None:
    step = Cut(at_most(anchor, x))
    try:
        subgoals = goal.subgoals(step, BOTH)
    except Rejected:
        return None
    proofs = []
    for index, subgoal in subgoals:
        proof = (
            _slide(subgoal, x, anchor, 1 if index == -1 else -1, by_value, touches)
            if index in BOTH
            else subgoal.solve()
        )
        if proof is None:
            return None
        proofs.append(proof)
    return Proof(step, tuple(proofs))


def _to_the_ends(goal: Goal, x: Expr, ends: tuple[Expr, Expr], orders: tuple[int, int]) -> Proof | None:
    def bending(critical: Goal) -> Proof | None:
        convex = at_most(0, derivative(derivative(goal.term, x), x))
        others = tuple(fact for fact in critical.case.facts if fact is goal.target or fact.op == "eq0")
        focused = Goal(critical.search, critical.case, convex, critical.effort, critical.depth, critical.trail)
        return (
            focused.by(Forget(others), MAIN) or critical.solve() if convex in critical.case.facts else critical.solve()
        )

    return goal.by(Minimum(goal.target, x, ends, orders, curvature=True), keep=(-5,), then=bending)


def plans(goal: Goal, function: Expr, only: Expr | None = None) -> Iterator[Plan]:
    """Ways to argue from the derivative of a function that has the target's sign, for a goal whose target it is."""
    for x in [only] if only else by_name(function.free):
        goal.search.check_time()
        with suppress(NoDerivative):
            if is_continuous(function, x):
                yield from _plans_along(goal, function, x)


def _plans_along(goal: Goal, function: Expr, x: Expr) -> Iterator[Plan]:
    slope, samples = derivative(function, x), goal.study.samples
    lower, upper = _ends(goal, x, -1), _ends(goal, x, 1)
    signs = {(value > 0) - (value < 0) for value in samples.values(slope)} - {0}
    factors = _open_factors(goal, slope)
    slope_cost = sum(map(_hardness, factors))
    anchors = [*lower, *upper]
    if len(signs) != 1 or any(map(is_infinite, anchors)):
        roots = [simplify(root, goal.study.region.case) for factor in factors for root in _solutions(factor, x)]
        others = [y for y in by_name(function.free) if y is not x]
        anchors += [*roots, ZERO, ONE, *others, *(-y for y in others)]
    found = False
    for anchor in dict.fromkeys(anchors):
        where = _slides_to(goal, x, slope, anchor)
        heights = _heights(goal, function, x, anchor) if where else []
        if not where or any(height < 0 for height in heights):
            continue
        by_value = all(height.is_finite() for height in heights)
        touches = not all(height > 0 for height in heights)
        flat = by_value and not any(height > 0 for height in heights)
        rest = 0 if flat else _hardness(substitute(function, {x: anchor})) / 2 if by_value else 25
        if len(where) == 1 and anchor in (*lower, *upper):
            tactic = partial(_slide, x=x, anchor=anchor, side=where.pop(), by_value=by_value, touches=touches)
        else:
            tactic = partial(_slide_from_both, x=x, anchor=anchor, by_value=by_value, touches=touches)
        found = True
        yield Plan(slope_cost + rest, tactic)
    if not found and len(signs) == 2:
        bends = samples.values(derivative(slope, x))
        if not any(value > 0 for value in bends):
            ends = lower[0], upper[0]
            first, last = (0 if all(h.is_finite() for h in _heights(goal, function, x, end)) else 3 for end in ends)
            cost = sum(map(_hardness, _open_factors(goal, derivative(slope, x)))) + _hardness(function) / 2
            yield Plan(cost, partial(_to_the_ends, x=x, ends=ends, orders=(first, last)))


def isolating_divisors(function: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Variables, each with a divisor that leaves one transcendental part for its derivative to remove."""
    for x in by_name(function.free):
        moving = [atom for atom in atoms(function) if x in atom.free]
        if not any(transcendentals(atom) for atom in moving):
            continue
        for atom in moving:
            line = affine_in(function, atom)
            if line and x in line[0].free and atom.op not in ("pow", "sin", "cos"):
                yield x, line[0]
            if atom.op == "exp":
                yield x, atom
                if line and x in line[1].free and not transcendentals(line[1], x):
                    yield x, line[1]


def exponential_form(goal: Goal) -> Tactic | None:
    """Writes a power whose exponent varies through exp and log, which the rules on slopes need."""
    for term in parts(goal.term):
        if term.op == "pow" and term.args[1].free and term.args[0].free and -1 not in goal.case.signs(term.args[0]):
            if 0 not in goal.case.signs(term.args[0]):
                written = exp(term.args[1] * log(term.args[0]))
                return partial(Goal.by, step=Replace(term, written), keep=MAIN, changes=[{term: written}])
    return None
