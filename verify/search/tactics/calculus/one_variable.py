"""Goals in one variable: expansions where the two sides touch or an end is singular, and a paving of the rest."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from flint import arb, ctx, fmpq

from lemmacheck.numerics.certified.interval import INFINITY, Interval
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.sampling.balls import NO, YES, Columns, constant_value
from lemmacheck.verify.search.sampling.simple_numbers import closed_forms
from lemmacheck.verify.search.shapes import is_slow, parts
from lemmacheck.verify.search.subgoal import BOTH, EVERY, Subgoal, Tactic
from lemmacheck.verify.search.tactics.boxes.paving import pave, pavement
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.search.tactics.normalise.restatements import by_factors, is_product
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.rules.logic import Cut
from lemmacheck.verify.trusted.kernel.rules.neighbourhood import Neighbourhood, signs_near
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative
from lemmacheck.verify.trusted.terms.logic import SIGNS, all_of, at_most, is_integer
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, ONE, OO, ZERO, Expr, is_infinite

_ORDERS = (1, 3, 6, 10, 16)
_NEARLY_ZERO = 1e-30
_STOPS = (2, 16)
_REACHES = (3, 5, 8, 16, 48, 400)


def end_of(goal: Subgoal, x: Expr, side: int) -> Expr:
    """The tightest upper (side 1) or lower bound."""
    bounds = [bound.value for bound in goal.case.without(goal.target).bounds(x, side)]
    return min(bounds, key=lambda bound: (constant_value(bound) * side).mid(), default=OO if side > 0 else MINUS_OO)


def _is_delicate(goal: Subgoal, x: Expr, place: Expr) -> bool:
    """Whether no box around the place can be closed, as the term is zero or singular there."""
    if is_infinite(place):
        far = Interval(arb(16), INFINITY)
        return Evaluator({x: far if place is OO else -far}).may_hold(goal.target)
    with ctx.workprec(256):
        height = Columns.at({x: constant_value(place)}).values(goal.term)[0]
    return not (height > 0 or height < 0)


def _neighbourhood(goal: Subgoal, x: Expr, centre: Expr, side: int) -> Neighbourhood | None:
    orders, reaches = list(_ORDERS), list(_REACHES)
    had_terms = False
    while orders and reaches:
        goal.search.check_time()
        step = Neighbourhood(goal.target, x, centre, side, reaches[0], orders[0])
        try:
            signs, has_terms = signs_near(goal.case, step)
        except Rejected:
            # A divisor whose leading terms cancel needs more of them; a pole close by needs a smaller range.
            (orders if len(orders) >= len(reaches) - 1 else reaches).pop(0)
            continue
        if signs.isdisjoint(SIGNS[goal.target.op]):
            return step
        if signs <= SIGNS[goal.target.op]:
            with ctx.workprec(1024):
                far = arb((-side, reaches[0]))
                goal.offer({x: far if is_infinite(centre) else constant_value(centre) - 1 / far})
            return None
        # A remainder far below the leading term allows a wide neighbourhood, which leaves less to pave.
        (reaches if had_terms or len(orders) == 1 else orders).pop(0)
        had_terms = has_terms
    return None


def _polished(goal: Subgoal, x: Expr, near: arb) -> arb:
    """The nearby critical point. Newton's method on f'/f'' copes with flat ones."""
    with suppress(NoDerivative):
        first = derivative(goal.term, x)
        second = derivative(first, x)
        for _ in range(12):
            a, b, c = (Columns.at({x: near}).values(term)[0] for term in (first, second, derivative(second, x)))
            step = (a * b / (b * b - a * c)).mid()
            if not abs(step) < 1 + abs(near) or not a != 0:
                break
            near = (near - step).mid()
    return near


def _contact(goal: Subgoal, x: Expr, near: arb, lower: Expr, upper: Expr) -> Expr | None:
    """An exact interior point close by where the term is zero or singular."""
    with ctx.workprec(384):
        guesses = chain(closed_forms(near, 36), closed_forms(_polished(goal, x, near), 100))
        return next((guess for guess in guesses if _is_interior_contact(goal, x, guess, lower, upper)), None)


def _is_interior_contact(goal: Subgoal, x: Expr, place: Expr, lower: Expr, upper: Expr) -> bool:
    at = constant_value(place)
    inside = (is_infinite(lower) or constant_value(lower) < at) and (is_infinite(upper) or at < constant_value(upper))
    if not (inside and _is_delicate(goal, x, place)):
        return False
    # A given such as x != 0 leaves out the place, but not the points next to it.
    givens = (fact for fact in goal.case.facts if fact is not goal.target and fact.op != "ne0")
    return Columns.at({x: at}).truth(all_of(*givens))[0] != NO


def _pave_cleared(goal: Subgoal) -> Proof | None:
    return by_factors(goal) if is_product(goal) else pave(goal, effort.BOXES_AFTER_CLEARING.whole(goal.effort))


def _in_parts(goal: Subgoal, step: Cut | Neighbourhood) -> Proof | None:
    goal.search.followed.add(goal.target)
    return goal.by(step, keep=BOTH if isinstance(step, Cut) else EVERY)


def _at_a_contact(goal: Subgoal, x: Expr, contact: Expr) -> Proof | None:
    if goal.target.op != "lt0":
        with ctx.workprec(256):
            goal.offer({x: constant_value(contact)})
    return _in_parts(goal, Cut(at_most(x, contact)))


def _trough(goal: Subgoal, x: Expr, near: arb) -> arb | None:
    """The critical point close by, if the term is not positive there, so that boxes would close in on it in vain."""
    here = Columns.at({x: (place := _polished(goal, x, near))})
    height = here.values(goal.term)[0]
    return place if height < _NEARLY_ZERO and goal.study.region.truth(here)[0] == YES else None


def along_the_line(goal: Subgoal) -> Proof | None:
    (x,) = goal.case.variables
    whole = is_integer(x) in goal.case.facts
    lower, upper = end_of(goal, x, -1), end_of(goal, x, 1)
    for place in () if whole else (ZERO, ONE):
        if _is_interior_contact(goal, x, place, lower, upper):
            if _is_delicate(goal, x, place + fmpq(1, 7)):
                return None
            return _in_parts(goal, Cut(at_most(x, place)))
    blocked = False
    for end, side in ((lower, 1), (upper, -1)):
        if (is_infinite(end) or not whole) and _is_delicate(goal, x, end):
            if step := _neighbourhood(goal, x, end, side):
                return _in_parts(goal, step)
            blocked = True
    paving = pavement(goal)
    proof = paving.advance(effort.BOXES_BEFORE_CLEARING.whole(goal.effort), goal.search.check_time, goal.offer)
    centre = None if proof or whole or blocked or paving.stuck_at or is_slow(goal.target) else paving.centre()
    if centre and goal.is_inequality and (trough := _trough(goal, x, centre[x])) is not None:
        if Columns.at({x: trough}).values(goal.term)[0] < 0:
            goal.offer({x: trough})
        elif contact := _contact(goal, x, trough, lower, upper):
            return _at_a_contact(goal, x, contact)
    if not (proof or paving.stuck_at or blocked) and any(
        part.op == "div" and part.args[1].free for part in parts(goal.term)
    ):
        # Taylor models of quotients are poor where the divisor is small.
        proof = simplified(goal, _pave_cleared)
    boxes = effort.BOXES_BESIDE_A_DELICATE_END if blocked else effort.BOXES_ALONG_A_LINE
    proof = proof or paving.advance(boxes.whole(goal.effort), goal.search.check_time, goal.offer)
    if proof or paving.stuck_at is None or whole:
        return proof
    contact = _contact(goal, x, paving.stuck_at[x], lower, upper)
    return _at_a_contact(goal, x, contact) if contact else None


def away_from_infinity(goal: Subgoal) -> Iterator[Tactic]:
    """A wave has no expansion far out. There, algebra may do with its range alone, which it cannot near a contact."""
    (x,) = goal.case.variables
    span, has_waves = goal.case.enclose(x), any(part.op in ("sin", "cos") and part.free for part in parts(goal.term))
    for side in (1, -1) if has_waves else ():
        near, far = (span.lo, span.hi) if side > 0 else (-span.hi, -span.lo)
        stop = next((stop for stop in _STOPS if near < stop), None)
        if stop and not far.is_finite():
            yield partial(Subgoal.by, step=Cut(at_most(stop, x) if side > 0 else at_most(x, -stop)), keep=BOTH)
