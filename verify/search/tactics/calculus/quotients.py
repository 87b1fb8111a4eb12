"""Taking logarithms of both sides, or dividing by a factor, so that the derivative becomes simpler than the term."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.verify.search.shapes import is_slow, parts, transcendentals
from lemmacheck.verify.search.subgoal import Approach, Subgoal, Tactic
from lemmacheck.verify.search.tactics.calculus import monotonicity
from lemmacheck.verify.search.tactics.normalise import restatements
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.search.tactics.relaxation import by_relaxing
from lemmacheck.verify.trusted.terms.arranging import sides
from lemmacheck.verify.trusted.terms.functions import log
from lemmacheck.verify.trusted.terms.tree import Expr

# Difficulties, on the scale of `approaches`.
_LOGARITHMS_ALONE, _BY_STIRLING, _BY_THE_DIVISORS_SIGN = 110, 28, 140
_DIVIDING, _OF_GAMMAS = 2, 20
_AFTER_LOGARITHMS = 0.6  # a factor, since `hardness` counts logarithms that the normal form will cancel


def without_exponentials(goal: Subgoal) -> Tactic | None:
    """Compares the exponents, where both sides are products of exponentials."""
    if not all(map(restatements.is_all_exponentials, both := sides(goal.term))):
        return None
    return partial(restatements.logarithms, both=both, then=partial(simplified, then=Subgoal.solve))


def _with_logarithms(goal: Subgoal, left: Expr, right: Expr) -> Iterator[Approach]:
    after = partial(partial, restatements.logarithms, both=(left, right))
    if "add" not in (left.op, right.op):
        if all(part.op == "gamma" for part in transcendentals(goal.term)):
            yield Approach(_OF_GAMMAS, after(then=partial(simplified, then=Subgoal.solve)))
        yield Approach(_LOGARITHMS_ALONE, after(then=Subgoal.solve))
        if len(goal.target.free) > 1 and any(part.op in ("gamma", "factorial") for part in parts(goal.term)):
            yield Approach(_BY_STIRLING, after(then=partial(simplified, then=by_relaxing)))
    # The slope of an integral is simpler than it, but the slope of its logarithm is not.
    for difficulty, tactic in () if is_slow(goal.target) else monotonicity.by_slopes(goal, log(left) - log(right)):
        yield Approach(_AFTER_LOGARITHMS * difficulty, after(then=tactic))


def logarithms_of_the_sides(goal: Subgoal) -> Iterator[Approach]:
    return _with_logarithms(goal, *sides(goal.term))


def logarithms_about_an_exponential(goal: Subgoal) -> Iterator[Approach]:
    if both := restatements.sides_about_an_exponential(goal):
        yield from _with_logarithms(goal, *both)


def slopes_after_dividing(goal: Subgoal) -> Iterator[Approach]:
    for x, divisor in dict.fromkeys(monotonicity.isolating_divisors(goal.term)):
        signs = restatements.sampled_signs(goal, divisor)
        if len(signs) == 1:
            quotient = goal.term / (divisor if 1 in signs else -divisor)
            for difficulty, tactic in monotonicity.by_slopes(goal, quotient, only=x):
                yield Approach(difficulty + _DIVIDING, partial(restatements.divided, divisor=divisor, then=tactic))
        elif signs:
            yield Approach(_BY_THE_DIVISORS_SIGN, partial(restatements.with_sign, term=divisor, then=Subgoal.solve))
