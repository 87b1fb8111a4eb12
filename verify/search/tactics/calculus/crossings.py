"""A function whose slope is a difference of two products has no dip if their ratio only ever falls through 1."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lemmacheck.verify.search.shapes import in_exponents, parts
from lemmacheck.verify.search.subgoal import MAIN, Approach, Subgoal
from lemmacheck.verify.search.tactics.calculus.monotonicity import Stretch, stretch_of
from lemmacheck.verify.search.tactics.normalise.restatements import sampled_signs
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.rules.logic import Forget
from lemmacheck.verify.trusted.kernel.rules.rewriting import Combine, Increasing, Replace
from lemmacheck.verify.trusted.kernel.rules.slopes import Minimum
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative, is_continuous
from lemmacheck.verify.trusted.terms.functions import log
from lemmacheck.verify.trusted.terms.logic import at_most, equal
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, by_name, is_infinite, linear_parts, total

_DIFFICULTY = 44  # on the scale of `approaches`


def _rise_and_fall(goal: Subgoal, x: Expr) -> tuple[Expr, Expr] | None:
    """Two positive terms whose difference is the slope."""
    slopes = [weight * derivative(part, x) for part, weight in linear_parts(goal.term).items() if x in part.free]
    signs = [sampled_signs(goal, slope) for slope in slopes]
    if len(slopes) != 2 or {1} not in signs or {-1} not in signs:
        return None
    rise, fall = (simplify(sign * slopes[signs.index({sign})], goal.study.region.case) for sign in (1, -1))
    return rise, fall


def _at_a_dip(goal: Subgoal, function: Expr, x: Expr, both: tuple[Expr, Expr], gap: Expr, weight: Expr) -> Proof | None:
    """There the gap between the logarithms is zero and does not fall, so `weight` times it is at most its slope."""
    (rise, fall), slope = both, derivative(function, x)
    level, convex = equal(slope, 0), at_most(0, derivative(slope, x))
    no_gap, margin = equal(log(rise), log(fall)), total([weight * gap, -derivative(gap, x)])

    def alone(summed: Subgoal) -> Proof | None:
        spent = tuple(fact for fact in summed.case.facts if fact in (level, convex, no_gap) or function in fact.args)
        tidy = partial(Subgoal.by, step=Replace(summed.term, margin), keep=MAIN, changes=[{summed.term: margin}])
        return summed.by(Forget(spent), MAIN, then=tidy)

    def with_logarithms(bent: Subgoal) -> Proof | None:
        rising = partial(Subgoal.by, step=Combine(((ONE, bent.target), (weight, no_gap))), then=dropped)
        return bent.by(Increasing(level, rise, fall, "log"), then=rising)

    def dropped(summed: Subgoal) -> Proof | None:
        earlier = (fact for fact in summed.case.facts if convex.args[0] in parts(fact) and fact is not summed.target)
        return summed.by(Forget(tuple(earlier)), MAIN, then=alone)

    step = Combine(((1 / rise, convex), (derivative(fall, x) / (rise * fall), level)))
    return goal.by(step, then=alone if weight is ZERO else with_logarithms)


def _with_one_crossing(goal: Subgoal, stretch: Stretch, x: Expr, both: tuple[Expr, Expr]) -> Iterator[Approach]:
    gap, start = simplify(log(both[0]) - log(both[1]), goal.study.region.case), stretch.ends[0]
    for weight in [ZERO] if is_infinite(start) else [ZERO, 1 / (x - start)]:
        if sampled_signs(goal, weight * gap - derivative(gap, x)) == {1}:
            then = partial(_at_a_dip, function=goal.term, x=x, both=both, gap=gap, weight=weight)
            step = Minimum(goal.target, x, *stretch, curvature=True)
            yield Approach(_DIFFICULTY, partial(Subgoal.by, step=step, keep=(-5, -4), then=then))
            return


def by_one_crossing(goal: Subgoal) -> Iterator[Approach]:
    """Logarithms make the slope simpler where it has powers with a free exponent."""
    for x in by_name(goal.target.free - exponents) if (exponents := in_exponents(goal.term)) else ():
        with suppress(NoDerivative):
            both = _rise_and_fall(goal, x) if is_continuous(goal.term, x) else None
            if both and len(sampled_signs(goal, both[0] - both[1])) == 2:
                if stretch := stretch_of(goal, goal.term, x):
                    yield from _with_one_crossing(goal, stretch, x, both)
