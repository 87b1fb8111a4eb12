"""Bounding a sum or an integral by another, whose body is simpler."""

from functools import partial

from lemmacheck.verify.search import effort
from lemmacheck.verify.search.shapes import affine_in, is_slow
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.normalise.cancellation import cancelling
from lemmacheck.verify.search.tactics.normalise.restatements import sampled_signs
from lemmacheck.verify.search.tactics.sums.closed_forms import closed_form, in_closed_form
from lemmacheck.verify.search.tactics.sums.comparison_bodies import bounding_bodies, tidier_body
from lemmacheck.verify.trusted.kernel.rules.termwise import Termwise
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.tree import Expr, fresh, node, substitute


def side_to_bound(goal: Subgoal, term: Expr) -> int | None:
    """1 if the goal needs an upper bound on the term, and -1 if a lower one."""
    line = affine_in(goal.term, term)
    slopes = sampled_signs(goal, line[0]) if line else set()
    return -slopes.pop() if len(slopes) == 1 else None


def compare(goal: Subgoal, step: Termwise) -> Proof | None:
    def compared(later: Subgoal) -> Proof | None:
        fact = next((fact for fact in later.case.facts if fact not in goal.case.facts), None)
        tactic = cancelling(later, fact, step.term) if fact else None
        return tactic(later) if tactic else None

    def evaluated(later: Subgoal) -> Proof | None:
        return in_closed_form(later, step.compared, compared)

    return goal.by(step, MAIN, then=evaluated if closed_form(goal.case, step.compared) else compared)


def with_tidier_body(goal: Subgoal, term: Expr) -> Tactic | None:
    x = fresh(term.args[1].value, goal.case.variables)
    other = tidier_body(goal, term, x)
    side = other and side_to_bound(goal, term)
    return partial(compare, step=Termwise(term, other, x, side, False)) if other and side else None


def _total(goal: Subgoal, term: Expr, body: Expr, x: Expr) -> Expr:
    """Of that body over the term's range, in closed form if there is one."""
    whole = node(term.op, body, x, *term.args[2:])
    found = closed_form(goal.case, whole)
    return found[1] if found else whole


def by_comparison(goal: Subgoal, term: Expr) -> Proof | None:
    """Puts a sum or integral of a simpler body in the term's place."""
    side, x = side_to_bound(goal, term), fresh(term.args[1].value, goal.case.variables)
    if side is None:
        return None
    for other in bounding_bodies(goal, term, x, side):
        rest = substitute(goal.term, {term: _total(goal, term, other, x)})
        batches = [goal.study.samples] if is_slow(rest) else goal.study.all_samples()
        margins = [margin for samples in batches for margin in samples.values(rest)]
        if any(margin < 0 for margin in margins) or not any(margin.is_finite() for margin in margins):
            continue
        for strict in (True, False) if goal.target.op == "le0" else (False,):
            if proof := goal.in_share(
                effort.ONE_OF_MANY, partial(compare, step=Termwise(term, other, x, side, strict))
            ):
                return proof
    return None
