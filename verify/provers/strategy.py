"""The order in which tactics are tried on a goal."""

from collections.abc import Iterator
from functools import partial
from time import perf_counter

from lemmacheck.verify.kernel.rules.logic import Evident
from lemmacheck.verify.kernel.rules.step import Proof
from lemmacheck.verify.language.functions import log
from lemmacheck.verify.language.logic import SIGNS
from lemmacheck.verify.language.printing import sides
from lemmacheck.verify.language.tree import BINDERS
from lemmacheck.verify.provers import monotony, positivity, recurrence, reshaping, tidying
from lemmacheck.verify.provers.algebraic import by_z3
from lemmacheck.verify.provers.boxes import pave
from lemmacheck.verify.provers.closed_forms import in_closed_form
from lemmacheck.verify.provers.columns import YES
from lemmacheck.verify.provers.goal import Goal
from lemmacheck.verify.provers.hunting import equation_solutions
from lemmacheck.verify.provers.lemmas import with_lemmas
from lemmacheck.verify.provers.line import along_the_line
from lemmacheck.verify.provers.monotony import Plan
from lemmacheck.verify.provers.radicals import by_rational_bounds
from lemmacheck.verify.provers.shapes import is_slow, parts, roots_in, transcendentals
from lemmacheck.verify.provers.space import around_contact, by_sieve
from lemmacheck.verify.provers.tidying import simplified

_NEVER = float("inf")


def solve(goal: Goal) -> Proof | None:
    case, search = goal.case, goal.search
    if case.is_evidently_empty:
        return Proof(Evident())
    if case in search.proofs:
        return search.proofs[case]
    if search.tried.get(case, -1) >= goal.effort or case in search.open or len(search.open) > 150 or not case.facts:
        return None
    search.check_time()
    search.open.add(case)
    interruptions = search.interruptions
    try:
        proof = _attack(goal)
    finally:
        search.open.discard(case)
    if proof:
        search.proofs[case] = proof
    elif search.interruptions == interruptions or not goal.depth:
        search.tried[case] = max(search.tried.get(case, -1), goal.effort)
    return proof


def _has_point(goal: Goal) -> bool:
    if not goal.search.is_new("samples", goal.case):
        return False
    samples = equation_solutions(goal) if goal.target.op == "eq0" else goal.study.samples
    truths = [YES] * samples.count if goal.target.op == "eq0" else samples.truth(goal.target)
    if YES in truths:
        goal.offer(samples.point(truths.index(YES)))
        goal.search.tried[goal.case] = _NEVER
    return YES in truths


def _attack(goal: Goal) -> Proof | None:
    if move := tidying.forced_move(goal):
        return move()
    if _has_point(goal):
        return None
    if goal.depth == 0 and (tactic := with_lemmas(goal, _from_lemmas)) and (proof := tactic(goal.deeper())):
        return proof
    if _is_algebraic(goal) and len(goal.case.variables) > 2 and not goal.trail:
        if len(roots_in(goal.term)) > 1 and goal.effort and goal.target.op == "lt0" and not goal.depth:
            if proof := goal.deeper().within(0.1 * 2.5**goal.effort, by_rational_bounds):
                return proof
        if proof := simplified(goal, _on_rays):
            return proof
    if move := tidying.substitute_equation(goal):
        return move()
    if move := tidying.split_given(goal):
        several = sum(fact.op == "or" for fact in goal.case.facts) > 1 and _is_algebraic(goal)
        return (by_z3(goal, _z3_seconds(goal)) if several else None) or move()
    if goal.target.op not in SIGNS:
        return simplified(goal, _give_up) or pave(goal, 50 * 3**goal.effort) or by_z3(goal, _z3_seconds(goal))
    if goal.target.size < 120 and (proof := simplified(goal, _give_up, (goal.target,))):
        return proof
    kinks = tidying.kinks(goal.target)
    if kinks and len(kinks) <= 6 + 2 * goal.effort and goal.target.size < 2000:
        if len(goal.case.variables) > 1 and _is_algebraic(goal) and (proof := _in_normal_form(goal)):
            return proof
        return pave(goal, 3) or tidying.split_kink(goal, kinks[-1]) or _directly(goal)
    if tactic := reshaping.positive_bases(goal):
        return pave(goal, 12) or tactic(goal)
    if proof := _directly(goal):
        return proof
    return _by_reshaping(goal) if goal.depth else goal.within(0.12 * 2.5**goal.effort, _by_reshaping)


def _normal_forms(goal: Goal) -> list[Goal]:
    """The goal in normal form, unless that closes it."""
    found: list[Goal] = []
    simplified(goal, found.append)
    return found


def _give_up(goal: Goal) -> None:
    """For steps that are worth taking only if they close the goal."""


def _from_lemmas(goal: Goal) -> Proof | None:
    if proof := by_z3(goal, _z3_seconds(goal)) or _in_normal_form(goal):
        return proof
    return goal.solve() if goal.effort > 1 else None


def _on_rays(goal: Goal) -> Proof | None:
    tactic = positivity.along_rays(goal) if goal.target.op in ("lt0", "le0") else None
    return tactic(goal) if tactic else None


def _z3_seconds(goal: Goal) -> float:
    return 0.03 * 2.5**goal.effort


def _is_algebraic(goal: Goal) -> bool:
    return goal.target.op in SIGNS and not transcendentals(goal.term)


def _directly(goal: Goal) -> Proof | None:
    """The methods that need no choice of argument."""
    case, effort = goal.case, goal.effort
    if is_slow(goal.target):
        # Each box would cost a quadrature or a long sum.
        return _in_normal_form(goal) or (pave(goal, 1 + 4**effort // 4) if len(case.variables) == 1 else None)
    if len(case.variables) == 1:
        if goal.target.size < 400 and all(map(_is_algebraic, _normal_forms(goal))):
            if proof := pave(goal, 4) or _in_normal_form(goal):
                return proof
        return (goal.target.op != "ne0" and along_the_line(goal)) or _in_normal_form(goal)
    if not all(case.enclose(x).is_bounded for x in case.variables) or _touches(goal):
        return _in_normal_form(goal) or pave(goal, 4 * 3**effort)
    small = goal.target.size < 60
    proof = pave(goal, 40 if small else 2) or (small and _is_algebraic(goal) and _in_normal_form(goal))
    return proof or by_sieve(goal, 0.1 * 3**effort) or _beyond_the_sieve(goal)


def _beyond_the_sieve(goal: Goal) -> Proof | None:
    proof = None if goal.search.sifters.get(goal.case) else pave(goal, 100 * 3**goal.effort)
    return proof or (_in_normal_form(goal) if goal.target.size < 300 else None)


def _touches(goal: Goal) -> bool:
    return any(value.is_finite() and not (value > 0 or value < 0) for value in goal.study.samples.values(goal.term))


def _in_normal_form(goal: Goal) -> Proof | None:
    return simplified(goal, _by_algebra)


def _by_algebra(goal: Goal) -> Proof | None:
    if goal.target.op not in SIGNS or tidying.forced_move(goal) or tidying.substitute_equation(goal):
        return goal.solve()
    if goal.target.op in ("lt0", "le0") and not reshaping.is_product(goal):
        if proof := positivity.by_cones(goal, 3000 * 4**goal.effort):
            return proof
    if not _is_algebraic(goal):
        return by_z3(goal, _z3_seconds(goal) / 4) if goal.target.size < 100 else None
    return by_z3(goal, _z3_seconds(goal))


def _by_reshaping(goal: Goal) -> Proof | None:
    if goal.depth > 5 + goal.effort:
        return None
    if tactic := monotony.exponential_form(goal):
        return tactic(goal)
    plans = sorted(_plans(goal), key=lambda plan: plan.difficulty) if goal.target.size < 2000 else []
    # The likeliest plan is followed with full effort; the more have failed, the less. Quick failures do not count.
    failures = 0
    for rank, plan in enumerate(plans):
        cost, started = failures.bit_length(), perf_counter()
        if cost > goal.effort + 1:
            break
        share = 1 if rank == len(plans) - 1 else 0.9 if goal.depth else 0.6
        if proof := goal.deeper(min(cost, goal.effort)).within(share * goal.search.time_left(), plan.tactic):
            return proof
        failures += perf_counter() - started > 0.01
    return None


def _plans(goal: Goal) -> Iterator[Plan]:
    for tidy in _normal_forms(goal):
        for plan in _plans_in_normal_form(tidy, is_new=tidy.case is not goal.case):
            yield Plan(plan.difficulty, partial(simplified, then=plan.tactic))
    for called_for, induction in recurrence.inductions(goal):
        yield Plan(5 if called_for else 100, induction)
    for difficulty, found in (
        (50, recurrence.against_the_series(goal)),
        (5, recurrence.from_infinity(goal)),
        (28 if goal.target.op == "ne0" else 95, reshaping.whole_angles(goal)),
    ):
        if found:
            yield Plan(difficulty, found)
    for term in parts(goal.term):
        if term.op == "integral" and term.free:
            yield Plan(10 if term.args[0].free - term.args[1].free else 120, partial(in_closed_form, term=term))
        elif term.op == "sum" and term.args[3].free and goal.target.op != "ne0":
            yield Plan(55, partial(in_closed_form, term=term))
    if goal.target.op == "ne0":
        yield Plan(30, tidying.split_inequation)
    if goal.target.op not in ("lt0", "le0") or goal.study.samples.count < 2:
        return
    if _is_algebraic(goal) and (tactic := reshaping.without_lone_root(goal)):
        yield Plan(5, tactic)
    elif _is_algebraic(goal) and len(goal.target.free) == 2 and len(roots_in(goal.term)) > 1:
        yield Plan(12, by_rational_bounds)
    if tactic := reshaping.through_inverse(goal):
        yield Plan(25, tactic)
    if (
        len(goal.target.free) > 1
        and goal.target.op == "lt0"
        and all(goal.case.enclose(x).is_bounded for x in goal.case.variables)
    ):
        yield Plan(105, partial(around_contact, seconds=0.1 * 3**goal.effort))
    if (
        is_slow(goal.target)
        and len(goal.case.variables) == 1
        and goal.effort > 1
        and not any(term.op != "integral" and term.op in BINDERS for term in parts(goal.term))
    ):
        yield Plan(130, along_the_line)
    yield from monotony.plans(goal, goal.term)
    if reshaping.suits_logarithms(goal):
        left, right = sides(goal.term)
        yield Plan(45, partial(reshaping.logarithms, then=Goal.solve))
        for plan in monotony.plans(goal, log(left) - log(right)):
            yield Plan(plan.difficulty + 1, partial(reshaping.logarithms, then=plan.tactic))


def _plans_in_normal_form(goal: Goal, is_new: bool) -> Iterator[Plan]:
    if goal.target.op not in SIGNS:
        return
    for tactic in reshaping.unwrapped(goal):
        yield Plan(40, tactic)
    if goal.target.op not in ("lt0", "le0"):
        return
    if reshaping.is_product(goal):
        yield Plan(0, reshaping.by_factors)
        return
    if is_new and len(goal.case.variables) == 1 and not is_slow(goal.target):
        yield Plan(20, along_the_line)
    if goal.study.samples.count < 2:
        return
    if symmetric := reshaping.without_symmetry(goal):
        yield Plan(35 if _is_algebraic(goal) else 75, symmetric)
    for tactic in reshaping.squared(goal):
        yield Plan(30 if _is_algebraic(goal) else 70, tactic)
    for difficulty, found in (
        (15, positivity.without_roots_of_variables(goal) if _is_algebraic(goal) else None),
        (32, positivity.to_orthant(goal) if _is_algebraic(goal) else None),
        (55, reshaping.exponentials(goal)),
    ):
        if found:
            yield Plan(difficulty, found)
    if is_new:
        yield from monotony.plans(goal, goal.term)
    for x, divisor in dict.fromkeys(monotony.isolating_divisors(goal.term)):
        signs = reshaping.sampled_signs(goal, divisor)
        if len(signs) == 1:
            for plan in monotony.plans(goal, goal.term / (divisor if 1 in signs else -divisor), only=x):
                yield Plan(plan.difficulty + 2, partial(reshaping.divided, divisor=divisor, then=plan.tactic))
        elif signs:
            yield Plan(90, partial(reshaping.with_sign, term=divisor, then=Goal.solve))
