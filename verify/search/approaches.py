"""The arguments that might suit a goal, each with a guess at its difficulty, and the order in which they are tried."""

from collections.abc import Callable, Iterator
from functools import partial

from lemmacheck.verify.runtime.deadline import worked
from lemmacheck.verify.search.shapes import in_exponents, is_slow, parts, roots_in, transcendentals
from lemmacheck.verify.search.subgoal import Approach, Subgoal, Tactic
from lemmacheck.verify.search.tactics.algebra import cones
from lemmacheck.verify.search.tactics.algebra.radicals import by_rational_bounds
from lemmacheck.verify.search.tactics.boxes.sieve import around_contact
from lemmacheck.verify.search.tactics.calculus import monotonicity
from lemmacheck.verify.search.tactics.calculus.one_variable import along_the_line
from lemmacheck.verify.search.tactics.calculus.unit_differences import unit_steps
from lemmacheck.verify.search.tactics.normalise import fewer_variables, forced_steps, restatements
from lemmacheck.verify.search.tactics.normalise.cancellation import cancellations
from lemmacheck.verify.search.tactics.normalise.forced_steps import normal_forms, simplified
from lemmacheck.verify.search.tactics.normalise.opaque_subterms import generalisations
from lemmacheck.verify.search.tactics.relaxation import by_relaxing, relaxations
from lemmacheck.verify.search.tactics.sums import recurrences
from lemmacheck.verify.search.tactics.sums.closed_forms import in_closed_form, telescoped
from lemmacheck.verify.search.tactics.sums.split_integrals import at_a_crossing
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.functions import log
from lemmacheck.verify.trusted.terms.logic import SIGNS
from lemmacheck.verify.trusted.terms.printing import sides
from lemmacheck.verify.trusted.terms.tree import Expr

_LARGEST_TARGET = 2000
_EASY = 66  # plans up to this difficulty are tried before the costly ones are even drawn up
_QUICK_SECONDS = 0.01


def by_plans(goal: Subgoal) -> Proof | None:
    """The likeliest plan is followed with full effort; the more have failed, the less. Quick failures do not count."""
    if goal.depth > 5 + goal.effort or goal.target.size > _LARGEST_TARGET:
        return None
    if tactic := monotonicity.exponential_form(goal):
        return tactic(goal)
    failures = 0
    for plan in _in_order(goal):
        cost, started = failures.bit_length(), worked()
        share = 0.9 if goal.depth else 0.7
        if proof := goal.deeper(min(cost, goal.effort)).in_share(share, plan.tactic):
            return proof
        failures += worked() - started > _QUICK_SECONDS
        if failures.bit_length() > goal.effort + 1:
            break
    return None


def _in_order(goal: Subgoal) -> Iterator[Approach]:
    if goal.is_inequality and all(map(restatements.is_all_exponentials, both := sides(goal.term))):
        yield Approach(0, partial(restatements.logarithms, both=both, then=partial(simplified, then=Subgoal.solve)))
    if not goal.is_algebraic and (opening := forced_steps.open_given(goal)):
        yield Approach(0, opening)
    first = sorted(
        [*_for_binders(goal), *_as_written(goal), *_in_normal_form(goal, _reshapings)], key=lambda plan: plan[0]
    )
    yield from (plan for plan in first if plan.difficulty <= _EASY)
    later = [*(plan for plan in first if plan.difficulty > _EASY), *_in_normal_form(goal, _slopes_of_quotients)]
    later += relaxations(goal)
    yield from sorted(later, key=lambda plan: plan.difficulty)


def _found(*options: tuple[float, Tactic | None]) -> Iterator[Approach]:
    return (Approach(difficulty, tactic) for difficulty, tactic in options if tactic)


def _for_binders(goal: Subgoal) -> Iterator[Approach]:
    yield from recurrences.inductions(goal)
    yield from _found((50, recurrences.against_the_series(goal)), (5, recurrences.from_infinity(goal)))
    for term in parts(goal.term):
        if term.op == "integral" and term.free:
            yield Approach(10 if term.args[0].free - term.args[1].free else 120, partial(in_closed_form, term=term))
            if len(goal.case.variables) == 1 and goal.effort > 1:
                yield Approach(130, along_the_line)
        elif term.op == "sum" and term.free:
            difficulty = 10 if term.args[0].free - term.args[1].free else 55
            is_plain = telescoped(goal.case, *term.args[:2]) is not None
            yield Approach(1 if is_plain else difficulty, partial(in_closed_form, term=term))
        if term.op in ("sum", "integral") and term.free and goal.is_inequality:
            yield from _found((4, recurrences.with_tidier_body(goal, term)))
            if term.op == "integral":
                yield from _found((3, at_a_crossing(goal, term)))
            if goal.depth < 3:
                yield Approach(58 + 3 * goal.depth, partial(recurrences.by_comparison, term=term))


def _as_written(goal: Subgoal) -> Iterator[Approach]:
    if goal.target.op == "ne0":
        yield from _found((28, restatements.whole_angles(goal)), (30, forced_steps.split_inequation))
    if not goal.is_inequality or goal.study.samples.count < 2:
        return
    if goal.is_algebraic:
        two_roots = len(goal.target.free) == 2 and len(roots_in(goal.term)) > 1
        yield from _found((5, restatements.without_lone_root(goal)), (12, by_rational_bounds if two_roots else None))
    may_touch = len(goal.target.free) > 1 and goal.target.op == "lt0" and goal.is_bounded
    yield from _found(
        (25, restatements.through_inverse(goal)),
        (26, restatements.exponentials(goal)),
        (200, restatements.whole_angles(goal)),
        (105, around_contact if may_touch else None),
    )
    if not goal.is_algebraic:
        yield from generalisations(goal)
        yield from fewer_variables.renamings(goal)
        yield from unit_steps(goal)
        yield from _found(
            (18 if len(goal.target.free) < 4 else 120, fewer_variables.whole_exponents(goal)),
            (130, restatements.bases_about_one(goal)),
        )
        yield from _found((16, restatements.without_symmetry(goal) if in_exponents(goal.term) else None))
    if len(goal.target.free) <= 6 + 2 * goal.effort:
        yield from monotonicity.plans(goal, goal.term)
    if restatements.suits_logarithms(goal):
        yield from _with_logarithms(goal, *sides(goal.term))


def _with_logarithms(goal: Subgoal, left: Expr, right: Expr) -> Iterator[Approach]:
    if "add" not in (left.op, right.op):
        yield Approach(110, partial(restatements.logarithms, both=(left, right), then=Subgoal.solve))
        if len(goal.target.free) > 1 and any(part.op in ("gamma", "factorial") for part in parts(goal.term)):
            by_stirling = partial(simplified, then=by_relaxing)
            yield Approach(28, partial(restatements.logarithms, both=(left, right), then=by_stirling))
    # The slope of an integral is simpler than it, but the slope of its logarithm is not.
    for plan in () if is_slow(goal.target) else monotonicity.plans(goal, log(left) - log(right)):
        yield Approach(0.6 * plan.difficulty, partial(restatements.logarithms, both=(left, right), then=plan.tactic))


def _in_normal_form(goal: Subgoal, plans: Callable[[Subgoal, bool], Iterator[Approach]]) -> Iterator[Approach]:
    for tidy in normal_forms(goal):
        for plan in plans(tidy, tidy.case is not goal.case) if tidy.target.op in SIGNS else ():
            yield Approach(plan.difficulty, partial(simplified, then=plan.tactic))


def _reshapings(goal: Subgoal, is_new: bool) -> Iterator[Approach]:
    yield from (Approach(40, tactic) for tactic in restatements.unwrapped(goal))
    if restatements.is_product(goal):
        yield Approach(0, restatements.by_factors)
    elif goal.is_inequality:
        if is_new and len(goal.case.variables) == 1 and not is_slow(goal.target):
            yield Approach(20, along_the_line)
        if goal.study.samples.count < 2:
            return
        if not goal.is_algebraic:
            yield from cancellations(goal)
        if both := restatements.sides_about_an_exponential(goal):
            yield from _with_logarithms(goal, *both)
        algebraic = not any(transcendentals(fact.args[0]) for fact in goal.case.facts if fact.op in SIGNS)
        yield from (Approach(30 if algebraic else 70, tactic) for tactic in restatements.squared(goal))
        yield from _found(
            (10, cones.without_roots_of_variables(goal) if algebraic else None),
            (32, cones.to_orthant(goal) if algebraic else None),
            (35 if algebraic else 75, restatements.without_symmetry(goal)),
            (25, restatements.exponentials(goal)),
        )


def _slopes_of_quotients(goal: Subgoal, is_new: bool) -> Iterator[Approach]:
    if not goal.is_inequality or restatements.is_product(goal) or goal.study.samples.count < 2:
        return
    if is_new and goal.target.size < 400:
        yield from monotonicity.plans(goal, goal.term)
        yield from (Approach(plan.difficulty + 5, plan.tactic) for plan in relaxations(goal))
    for x, divisor in dict.fromkeys(monotonicity.isolating_divisors(goal.term)):
        signs = restatements.sampled_signs(goal, divisor)
        if len(signs) == 1:
            for plan in monotonicity.plans(goal, goal.term / (divisor if 1 in signs else -divisor), only=x):
                yield Approach(plan.difficulty + 2, partial(restatements.divided, divisor=divisor, then=plan.tactic))
        elif signs:
            yield Approach(140, partial(restatements.with_sign, term=divisor, then=Subgoal.solve))
