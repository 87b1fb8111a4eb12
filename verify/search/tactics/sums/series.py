"""Partial sums and tails, through the infinite series that they are part of."""

from functools import partial

from lemmacheck.verify.search import effort
from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.search.tactics.sums.comparison import compare, side_to_bound
from lemmacheck.verify.trusted.kernel.enclose.limits import is_tail
from lemmacheck.verify.trusted.kernel.rules.series_tails import Eventually, FirstTerm
from lemmacheck.verify.trusted.kernel.rules.termwise import Termwise
from lemmacheck.verify.trusted.kernel.rules.unfolding import SplitRange
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import is_integer
from lemmacheck.verify.trusted.terms.tree import OO, ZERO, Expr, by_name, fresh, is_infinite, node


def against_the_series(goal: Subgoal) -> Tactic | None:
    """A partial sum is the whole series less a tail, whose sign is plain."""
    for term in parts(goal.term):
        if term.op == "sum" and term.args[3].free and not is_infinite(term.args[2]):
            body, bound, lower, upper = term.args
            tail = node("sum", body, bound, upper + 1, OO)
            changes = [{term: node("sum", body, bound, lower, OO) - tail}]
            then = partial(_without_tail, tail=tail)
            return partial(Subgoal.by, step=SplitRange(term, OO), keep=MAIN, changes=changes, then=then)
    return None


def _without_tail(goal: Subgoal, tail: Expr) -> Proof | None:
    """Where the tail has parameters, its size is seldom needed, and hard to come by."""
    side, has_parameters = side_to_bound(goal, tail), tail.args[0].free - tail.args[1].free
    if side and has_parameters and goal.target.op == "lt0":
        step = Termwise(tail, ZERO, fresh(tail.args[1].value, goal.case.variables), side, False)
        if proof := goal.in_share(effort.THE_LIKELIER, partial(compare, step=step)):
            return proof
    return simplified(goal, Subgoal.solve)


def from_infinity(goal: Subgoal) -> Tactic | None:
    """A bound on the tail of a series holds in the limit, and only gains as terms are put back."""
    for n in by_name(goal.target.free):
        tails = [term for term in parts(goal.term) if is_tail(term, n)]
        if tails and is_integer(n) in goal.case.facts:
            return partial(Subgoal.by, step=Eventually(goal.target, n, 3), then=partial(_put_back, tails=tails))
    return None


def _put_back(goal: Subgoal, tails: list[Expr]) -> Proof | None:
    if not tails:
        return simplified(goal, Subgoal.solve)
    return goal.by(FirstTerm(tails[0]), then=partial(_put_back, tails=tails[1:]))
