"""Removing a variable, or a transcendental function, by following a derivative's sign to a simpler place."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

from flint import arb, fmpq

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search.sampling.balls import Column
from lemmacheck.verify.search.shapes import affine_in, atoms, hardness, is_exponential, is_slow, parts, transcendentals
from lemmacheck.verify.search.subgoal import BOTH, MAIN, Approach, Subgoal, Tactic
from lemmacheck.verify.search.tactics.calculus.zeros import open_factors, zeros
from lemmacheck.verify.trusted.kernel.algebra.identities import factorise, simplify
from lemmacheck.verify.trusted.kernel.algebra.normal_form import TooHard
from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.rules.logic import Cut, Forget, Lemma
from lemmacheck.verify.trusted.kernel.rules.rewriting import Replace
from lemmacheck.verify.trusted.kernel.rules.slopes import MeanValue, Minimum
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative, is_continuous
from lemmacheck.verify.trusted.terms.functions import exp, log
from lemmacheck.verify.trusted.terms.logic import at_most, equal, less
from lemmacheck.verify.trusted.terms.tree import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Expr,
    by_name,
    is_infinite,
    substitute,
    subterms,
    variable,
)

_B, _P = variable("b"), variable("p")
_POWER_BY_EXP = less(0, _B), equal(_B**_P, exp(_P * log(_B)))
_LIMIT_ORDERS = (2, 5)
_ALMOST_NOTHING = fmpq(1, 2**40)
# Added to a difficulty, on the scale of `approaches`.
_TO_A_BOUND, _BY_A_SIGN, _BY_A_LIMIT, _ONLY_AT_PEAKS, _IN_TWO_HALVES = 3, 20, 25, 40, 60
_SLOW_LIMIT = 1e-4  # how far a value that close may still be from its limit


def _ends(goal: Subgoal, x: Expr, side: int) -> list[Expr]:
    """Bounds below (side -1) or above, the tightest first."""
    bounds = [bound.value for bound in goal.study.region.case.bounds(x, side)]
    samples = goal.study.samples
    bounds.sort(key=lambda bound: sum(float(value * side) for value in samples.values(bound)))
    return bounds[:2] or [OO if side > 0 else MINUS_OO]


def _heights(goal: Subgoal, function: Expr, x: Expr, place: Expr) -> Column:
    return goal.study.samples.values(substitute(function, {x: place})) if not is_infinite(place) else [arb.nan()]


def _offsets(goal: Subgoal, x: Expr, anchor: Expr) -> Column:
    samples = goal.study.samples
    return [arb(-1 if anchor is OO else 1)] * samples.count if is_infinite(anchor) else samples.values(x - anchor)


def _on_the_way(x: Expr, anchor: Expr, share: fmpq) -> Expr:
    """The point with that share of the way from x to the anchor still to go."""
    return x + (1 if anchor is OO else -1) / share if is_infinite(anchor) else anchor + share * (x - anchor)


def _below_zero_at(goal: Subgoal, function: Expr, x: Expr, anchor: Expr) -> set[int]:
    heights = _heights(goal, function, x, anchor)
    if not all(height.is_finite() for height in heights):
        near = _heights(goal, function, x, _on_the_way(x, anchor, _ALMOST_NOTHING))
        heights = [height + _SLOW_LIMIT for height in near]
    return {row for row, height in enumerate(heights) if height < 0}


class Stretch(NamedTuple):
    ends: tuple[Expr, Expr]
    orders: tuple[int, int]  # of the limit at each, or 0 where the function has a value


def stretch_of(goal: Subgoal, function: Expr, x: Expr) -> Stretch | None:
    """The range of x, unless the function seems to be negative at an end."""
    ends = _ends(goal, x, -1)[0], _ends(goal, x, 1)[0]
    if any(_below_zero_at(goal, function, x, end) for end in ends):
        return None
    first, last = (0 if all(h.is_finite() for h in _heights(goal, function, x, end)) else 3 for end in ends)
    return Stretch(ends, (first, last))


def _objections(goal: Subgoal, function: Expr, x: Expr, anchor: Expr) -> set[int]:
    """The samples from which the function does not fall towards the anchor, or at whose anchor it is negative."""
    samples, slope, offsets = goal.study.samples, derivative(function, x), _offsets(goal, x, anchor)
    wrong: set[int] = set()
    for share in (None, fmpq(1, 16)):
        rates = samples.values(substitute(slope, {x: _on_the_way(x, anchor, share)}) if share else slope)
        falls = [offset * rate for offset, rate in zip(offsets, rates, strict=True)]
        if 2 * sum(value.is_finite() for value in falls) < len(falls):
            return set(range(len(falls)))
        wrong |= {row for row, value in enumerate(falls) if value < 0}
        if 4 * len(wrong) > 3 * len(falls):
            return wrong
    return wrong | _below_zero_at(goal, function, x, anchor)


def _dividing_line(goal: Subgoal, x: Expr, objections: dict[Expr, set[int]]) -> Expr | None:
    """A comparison on each side of which one of the anchors serves."""
    samples = goal.study.samples
    for left, right in combinations([*(anchor for anchor in objections if not is_infinite(anchor)), x], 2):
        below = {row for row, value in enumerate(samples.values(left - right)) if value < 0}
        halves = below, {row for row, value in enumerate(samples.values(left - right)) if value > 0}
        if all(len(part) > 1 and any(part.isdisjoint(rows) for rows in objections.values()) for part in halves):
            return at_most(left, right)
    return None


def _slide(goal: Subgoal, x: Expr, anchor: Expr, side: int, by_value: bool, touches: bool) -> Proof | None:
    strict = goal.target.op == "le0" and touches
    whole_powers = any(part.op == "pow" and part.args[1].free for part in subterms(goal.term))
    for order in (0,) if by_value else _LIMIT_ORDERS:
        step = MeanValue(goal.target, x, anchor, side, strict, order, whole_powers)
        with suppress(Rejected):
            apply(goal.case, step)
            return goal.by(step, keep=(-4,))
    return None


def slide_from_both(goal: Subgoal, x: Expr, anchor: Expr, by_value: bool, touches: bool) -> Proof | None:
    slide = partial(_slide, x=x, anchor=anchor, by_value=by_value, touches=touches)
    return goal.by(Cut(at_most(anchor, x)), BOTH, then={-1: partial(slide, side=1), -2: partial(slide, side=-1)})


def _to_the_ends(goal: Subgoal, x: Expr, ends: tuple[Expr, Expr], orders: tuple[int, int]) -> Proof | None:
    def bending(critical: Subgoal) -> Proof | None:
        convex = at_most(0, derivative(derivative(goal.term, x), x))
        others = tuple(fact for fact in critical.case.facts if fact is goal.target or fact.op == "eq0")
        proof = replace(critical, target=convex).by(Forget(others), MAIN) if convex in critical.case.facts else None
        return proof or critical.solve()

    # Where a parameter makes the function a line, it does not bend at all.
    with suppress(TooHard):
        for factor, _, signs in factorise(derivative(derivative(goal.term, x), x), goal.case)[1]:
            if x not in factor.free and signs == interval.NONNEGATIVE:
                again = partial(_to_the_ends, x=x, ends=ends, orders=orders)
                if less(0, factor) not in goal.case.facts:
                    return goal.by(Cut(less(0, factor)), BOTH, then=again)
    return goal.by(Minimum(goal.target, x, ends, orders, curvature=True), keep=(-5,), then=bending)


def by_slopes(goal: Subgoal, function: Expr | None = None, only: Expr | None = None) -> Iterator[Approach]:
    """Ways to argue from the derivative of a function that has the target's sign, for a goal whose target it is."""
    function = function or goal.term
    for x in [only] if only else by_name(function.free):
        goal.search.check_time()
        known = goal.study.approaches
        if (function, x) not in known:
            try:
                known[function, x] = list(_along(goal, function, x)) if is_continuous(function, x) else []
            except NoDerivative:
                known[function, x] = []
        yield from known[function, x]


def _along(goal: Subgoal, function: Expr, x: Expr) -> Iterator[Approach]:
    slope, samples = derivative(function, x), goal.study.samples
    lower, upper = _ends(goal, x, -1), _ends(goal, x, 1)
    signs = {(value > 0) - (value < 0) for value in samples.values(slope)} - {0}
    context = goal.study.region.case
    factors = [] if len(context.signs(slope) - {0}) == 1 else open_factors(slope, context)
    slope_cost = sum(map(hardness, factors))
    anchors, roots = [*lower, *upper], []
    if len(signs) != 1 or any(map(is_infinite, anchors)):
        roots = [simplify(root, context) for factor in factors for root in zeros(factor, x, context)]
        others = [y for y in by_name(function.free) if y is not x]
        anchors += [*roots, ZERO, ONE, *others, *(-y for y in others)]
    objections = {
        anchor: _objections(goal, function, x, anchor) for anchor in dict.fromkeys(anchors) if x not in anchor.free
    }
    found = False
    for anchor, against in objections.items():
        where = {(offset > 0) - (offset < 0) for offset in _offsets(goal, x, anchor)} - {0}
        if against or not where:
            continue
        heights = _heights(goal, function, x, anchor)
        by_value = all(height.is_finite() for height in heights)
        touches = not all(height > 0 for height in heights)
        flat = by_value and not any(height > 0 for height in heights)
        rest = 0 if flat else hardness(substitute(function, {x: anchor})) / 2 if by_value else _BY_A_LIMIT
        if len(where) == 1 and anchor in (*lower, *upper):
            tactic = partial(_slide, x=x, anchor=anchor, side=where.pop(), by_value=by_value, touches=touches)
            if by_value and (not factors or all(x not in factor.free for factor in factors)):
                # The sign of the slope does not depend on x, and nothing is lost by moving to a bound.
                yield Approach(
                    _TO_A_BOUND + (slope_cost + hardness(simplify(substitute(function, {x: anchor}), context))) / 10,
                    tactic,
                )
                return
        else:
            tactic = partial(slide_from_both, x=x, anchor=anchor, by_value=by_value, touches=touches)
        found = True
        yield Approach(
            slope_cost / (2 if anchor in roots else 1) + rest + (0 if flat else hardness(anchor) / 2), tactic
        )
    if not found and len(signs) == 2 and len(factors) == 1 and x not in factors[0].free:
        if goal.case.signs(factors[0]) >= {-1, 1}:
            yield Approach(
                _BY_A_SIGN + slope_cost / 4, partial(Subgoal.by, step=Cut(at_most(0, factors[0])), keep=BOTH)
            )
            return
    if not found and (len(function.free) > 1 or is_slow(function)) and (line := _dividing_line(goal, x, objections)):
        yield Approach(slope_cost + _IN_TWO_HALVES, partial(Subgoal.by, step=Cut(line), keep=BOTH))
    if not found and len(signs) == 2:
        bends = samples.values(derivative(slope, x))
        is_concave = not any(value > 0 for value in bends)
        # With an algebraic slope, it is easy to show that each point where it vanishes is a peak.
        may_peak = len(function.free) > 1 and transcendentals(function) and not any(map(transcendentals, factors))
        if (is_concave or may_peak) and (stretch := stretch_of(goal, function, x)):
            cost = sum(map(hardness, open_factors(derivative(slope, x), context))) + hardness(function) / 2
            yield Approach(
                cost if is_concave else cost + _ONLY_AT_PEAKS,
                partial(_to_the_ends, x=x, ends=stretch.ends, orders=stretch.orders),
            )


def isolating_divisors(function: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Variables, each with a divisor that leaves one transcendental part for its derivative to remove."""
    for x in by_name(function.free):
        moving = [atom for atom in atoms(function) if x in atom.free]
        if not any(transcendentals(atom) for atom in moving):
            continue
        # In A(x)*B(y) - A(y)*B(x), this finds A or B.
        alone = substitute(function, {atom: ZERO for atom in atoms(function) if atom not in moving})
        if x in alone.free and len(function.free) > 1 and (alone := simplify(alone, Evaluator({}))).free == {x}:
            yield x, alone
        for atom in moving:
            line = affine_in(function, atom)
            if line and x in line[0].free and (atom.op not in ("pow", "sin", "cos") or is_exponential(atom)):
                yield x, line[0]
            if is_exponential(atom):
                yield x, atom
                if line and x in line[1].free and not transcendentals(line[1], x):
                    yield x, line[1]


def exponential_form(goal: Subgoal) -> Tactic | None:
    """Writes a power whose exponent varies through exp and log, which the rules on slopes need."""
    for term in parts(goal.term):
        if term.op == "pow" and term.args[1].free and term.args[0].free and -1 not in goal.case.signs(term.args[0]):
            if 0 not in goal.case.signs(term.args[0]):
                written = exp(term.args[1] * log(term.args[0]))
                # The normal form may not see that the base is positive.
                same = Lemma(*_POWER_BY_EXP, tuple(zip((_B, _P), term.args, strict=True)))
                tactics: dict[int, Tactic] = {-2: partial(Subgoal.by, step=same), -1: _in_exponential_form}
                return partial(
                    Subgoal.by, step=Replace(term, written), keep=MAIN, changes=[{term: written}], then=tactics
                )
    return None


def _in_exponential_form(goal: Subgoal) -> Proof | None:
    tactic = exponential_form(goal) if goal.is_inequality else None
    return tactic(goal) if tactic else goal.solve()
