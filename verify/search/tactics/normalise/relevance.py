"""A goal with many givens often needs only those that speak of its own variables."""

from functools import partial

from lemmacheck.verify.search.sampling.balls import YES
from lemmacheck.verify.search.shapes import is_wide
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.trusted.kernel.rules.logic import Forget


def with_nearby_givens(goal: Subgoal) -> Tactic | None:
    """The others are forgotten, if what is left is small and the samples show no point of it."""
    step = Forget(tuple(fact for fact in goal.case.facts if not fact.free <= goal.target.free))
    for _, rest in goal.subgoals(step, MAIN) if step.facts and goal.target.free else ():
        if not is_wide(rest.case) and YES not in rest.study.samples.truth(rest.target):
            return partial(Subgoal.by, step=step, keep=MAIN)
    return None
