"""F(x + 1) - F(x) + r is positive if F' + r is, all the way from x to x + 1. This is why the integral test works."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from lemmacheck.verify.search.shapes import is_slow, transcendentals
from lemmacheck.verify.search.subgoal import MAIN, Approach, Subgoal
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.rules.logic import Lemma
from lemmacheck.verify.trusted.kernel.rules.rewriting import Combine
from lemmacheck.verify.trusted.kernel.rules.slopes import MeanValue
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative
from lemmacheck.verify.trusted.terms.logic import all_of, at_most, negate
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, by_name, fresh, linear_parts, substitute, total

_DIFFICULTY = 24  # on the scale of `approaches`


def _function_and_rest(goal: Subgoal, x: Expr) -> tuple[Expr, Expr]:
    weights, function = linear_parts(goal.term), []
    for earlier, later in permutations([part for part in weights if transcendentals(part, x)], 2):
        if earlier in weights and weights.get(later) == -weights[earlier]:
            gaps = goal.study.samples.values(substitute(earlier, {x: x + 1}) - later)
            if any(gap.is_finite() for gap in gaps) and not any(gap != 0 for gap in gaps):
                function.append(weights.pop(later) * earlier)
                del weights[earlier]
    return total(function), total([weight * part for part, weight in weights.items()])


def unit_steps(goal: Subgoal) -> Iterator[Approach]:
    if goal.target.op != "lt0" or is_slow(goal.target) or len(linear_parts(goal.term)) > 8:
        return
    for x in by_name(goal.target.free):
        function, rest = _function_and_rest(goal, x)
        if function is ZERO or sum(bool(transcendentals(part, x)) for part in linear_parts(rest)) > 1:
            continue
        try:
            slope = derivative(function, x)
        except NoDerivative:
            continue
        rates = (rate for end in (x, x + 1) for rate in goal.study.samples.values(substitute(slope, {x: end}) + rest))
        if not any(rate < 0 for rate in rates):
            yield Approach(_DIFFICULTY, partial(_in_part, function=function, rest=rest, x=x))


def _in_part(goal: Subgoal, function: Expr, rest: Expr, x: Expr) -> Proof | None:
    """The same for each part u of the step, which is plain at u = 0."""
    u = fresh("u", goal.case.variables)
    conclusion = at_most(0, total([substitute(function, {x: x + u}), -function, rest * u]))
    givens = all_of(*goal.case.without(goal.target).facts, at_most(0, u), at_most(u, 1))
    fails = negate(conclusion)

    def lemma(general: Subgoal) -> Proof | None:
        return general.where_defined(fails, partial(Subgoal.by, step=MeanValue(fails, u, ZERO, 1)))

    def added(informed: Subgoal) -> Proof | None:
        givens = goal.case.without(goal.target).facts
        step = Combine(tuple((ONE, fact) for fact in informed.case.facts if fact not in givens))
        return informed.by(step, then=lambda both: simplified(both, lambda _: None, (both.target,)))

    return goal.by(Lemma(givens, conclusion, ((u, ONE),)), MAIN, then={-3: lemma, -1: added})
