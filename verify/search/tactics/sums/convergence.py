"""That an integral, sum or product with parameters has a value."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from lemmacheck.numerics.certified.interval import to_rational
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.subgoal import BOTH, Subgoal
from lemmacheck.verify.search.tactics.boxes.paving import pave
from lemmacheck.verify.search.tactics.sums.closed_forms import closed_form, in_closed_form, known_closed_form
from lemmacheck.verify.search.tactics.sums.comparison_bodies import bounding_bodies
from lemmacheck.verify.search.tactics.sums.linearity import from_the_inside, without_polynomial_weight
from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.rules.logic import Cut
from lemmacheck.verify.trusted.kernel.rules.series_tails import EarlierStart
from lemmacheck.verify.trusted.kernel.rules.termwise import Dominated
from lemmacheck.verify.trusted.kernel.rules.unfolding import Singularity, SplitRange, WiderRange
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected, Step
from lemmacheck.verify.trusted.terms.logic import at_most
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, ONE, OO, Expr, fresh, node, number


def _outermost(goal: Subgoal, limit: Expr, side: int) -> Expr:
    if not limit.free:
        return limit
    span = goal.case.enclose(limit)
    end = to_rational(span.hi if side > 0 else span.lo)
    return number(end) if end is not None else OO if side > 0 else MINUS_OO


def _seems_to_converge(goal: Subgoal, term: Expr) -> bool:
    singular = node("singular", term)
    case = goal.case.without(goal.target).adding(singular)
    with suppress(Rejected):
        apply(case, Singularity(singular, fresh(term.args[1].value, case.variables)))
        return True
    if case.is_evidently_empty or not term.free:
        return True
    samples = goal.study.samples
    values = samples.rows(list(range(samples.count))[-2:]).values(term)
    return all(value.is_finite() for value in values) or closed_form(case, term) is not None


def _steps(goal: Subgoal) -> Iterator[Step]:
    term = goal.term
    body, bound, lower, upper = term.args
    if term.op == "sum" and lower.free and upper is OO:
        yield EarlierStart(goal.target, _outermost(goal, lower, -1))
    if term.op in ("sum", "integral") and body.free - bound.free:
        x = fresh(bound.value, goal.case.variables)
        bounds = (node(term.op, other, x, lower, upper) for other in bounding_bodies(goal, term, x, 0))
        for larger in islice(filter(partial(_seems_to_converge, goal), bounds), 2):
            yield Dominated(goal.target, larger.args[0], x)
    if term.op == "integral" and body.free <= bound.free:
        yield WiderRange(goal.target, _outermost(goal, lower, -1), _outermost(goal, upper, 1))
        moving = lower if lower.free else upper
        if len(goal.case.signs(moving - 1) - {0}) > 1:
            yield Cut(at_most(moving, 1))
        elif ONE not in (lower, upper):
            yield SplitRange(goal.target.args[0], ONE)


def has_a_value(goal: Subgoal) -> Proof | None:
    """For a target that says that it has none."""
    term = goal.term
    if proof := goal.by(Singularity(goal.target, fresh(term.args[1].value, goal.case.variables))):
        return proof
    if (tactic := known_closed_form(goal)) and (proof := tactic(goal)):
        return proof
    if term.op in ("sum", "integral") and (tactic := from_the_inside(goal, term)) and (proof := tactic(goal)):
        return proof
    is_series_with_parameter = term.op == "sum" and term.args[0].free - term.args[1].free
    if is_series_with_parameter and (
        proof := (without_polynomial_weight(goal, term) or partial(in_closed_form, term=term))(goal)
    ):
        return proof
    for step in _steps(goal):
        if proof := goal.by(step, BOTH if isinstance(step, Cut) else ()):
            return proof
    proof = in_closed_form(goal, term) if term.op in ("sum", "integral") else None
    return proof or pave(goal, effort.BOXES_FOR_A_VALUE.whole(goal.effort))
