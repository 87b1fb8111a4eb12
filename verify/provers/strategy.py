"""The order in which tactics are tried on a goal."""

from collections.abc import Iterator
from functools import partial
from time import perf_counter

from lemmacheck.verify.kernel.rules.logic import Evident
from lemmacheck.verify.kernel.rules.step import Proof
from lemmacheck.verify.language.functions import log
from lemmacheck.verify.language.logic import SIGNS
from lemmacheck.verify.language.printing import sides
from lemmacheck.verify.provers import monotony, reshaping, tidying
from lemmacheck.verify.provers.algebraic import by_z3
from lemmacheck.verify.provers.boxes import pave
from lemmacheck.verify.provers.clock import OutOfTime
from lemmacheck.verify.provers.columns import YES
from lemmacheck.verify.provers.goal import Goal, Tactic
from lemmacheck.verify.provers.hunting import equation_solutions
from lemmacheck.verify.provers.line import along_the_line
from lemmacheck.verify.provers.monotony import Plan
from lemmacheck.verify.provers.shapes import transcendentals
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
    try:
        proof = _attack(goal)
    finally:
        search.open.discard(case)
    if proof:
        search.proofs[case] = proof
    else:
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
    if move := tidying.substitute_equation(goal) or tidying.split_given(goal):
        return move()
    if goal.target.op not in SIGNS:
        return pave(goal, 50 * 3**goal.effort) or by_z3(goal, _z3_seconds(goal))
    if goal.target.size < 120 and (proof := simplified(goal, lambda _: None, (goal.target,))):
        return proof
    kinks = tidying.kinks(goal.target)
    if kinks and len(kinks) <= 4 + 2 * goal.effort and (len(kinks) <= 2 or not _is_algebraic(goal)):
        return pave(goal, 6) or tidying.split_kink(goal, kinks[-1]) or _directly(goal)
    if tactic := reshaping.positive_bases(goal):
        return pave(goal, 12) or tactic(goal)
    return _directly(goal) or _within(goal, 0.06 * 3**goal.effort, _by_reshaping)


def _z3_seconds(goal: Goal) -> float:
    return 0.03 * 3.0**goal.effort


def _is_algebraic(goal: Goal) -> bool:
    return not transcendentals(goal.term) if goal.target.op in SIGNS else False


def _directly(goal: Goal) -> Proof | None:
    """The methods that need no choice of argument."""
    case, effort = goal.case, goal.effort
    if len(case.variables) == 1 and goal.target.op != "ne0" and (proof := along_the_line(goal)):
        return proof
    bounded = all(case.enclose(x).is_bounded for x in case.variables)
    promising = bounded and not _touches(goal)
    if len(case.variables) > 1 and (proof := pave(goal, (150 if promising else 4) * 3**effort)):
        return proof
    return simplified(goal, _normal_form_directly)


def _touches(goal: Goal) -> bool:
    return any(not (value > 0 or value < 0) for value in goal.study.samples.values(goal.term))


def _normal_form_directly(goal: Goal) -> Proof | None:
    if goal.target.op not in SIGNS or tidying.forced_move(goal) or tidying.substitute_equation(goal):
        return goal.solve()
    if not _is_algebraic(goal):
        return by_z3(goal, _z3_seconds(goal) / 4) if goal.target.size < 100 else None
    return by_z3(goal, _z3_seconds(goal))


def _within(goal: Goal, seconds: float, tactic: Tactic) -> Proof | None:
    """At the top, a share of the time, so that no tactic starves the others. What it proves on the way is kept."""
    search = goal.search
    if goal.depth:
        return tactic(goal)
    outer, search.deadline = search.deadline, min(search.deadline, perf_counter() + seconds)
    try:
        return tactic(goal)
    except OutOfTime:
        if perf_counter() > outer:
            raise
        return None
    finally:
        search.deadline = outer


def _by_reshaping(goal: Goal) -> Proof | None:
    if goal.depth > 5 + goal.effort:
        return None
    if goal.target.op == "ne0":
        return tidying.split_inequation(goal.deeper())
    if tactic := monotony.exponential_form(goal):
        return tactic(goal)
    plans = sorted(_plans(goal), key=lambda plan: plan.difficulty)
    # The likeliest plan is followed with full effort; the further down the list, the less.
    for rank, plan in enumerate(plans):
        cost = rank.bit_length()
        if cost <= goal.effort + 1 and (proof := plan.tactic(goal.deeper(min(cost, goal.effort)))):
            return proof
    return None


def _plans(goal: Goal) -> Iterator[Plan]:
    normal: list[Goal] = []
    simplified(goal, normal.append)
    for tidy in normal:
        for plan in _plans_in_normal_form(tidy, is_new=tidy.case is not goal.case):
            yield Plan(plan.difficulty, partial(simplified, then=plan.tactic))
    if goal.target.op not in ("lt0", "le0") or goal.study.samples.count < 2:
        return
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
    if is_new and len(goal.case.variables) == 1:
        yield Plan(20, along_the_line)
    if goal.study.samples.count < 2:
        return
    if symmetric := reshaping.without_symmetry(goal):
        yield Plan(35, symmetric)
    for tactic in reshaping.squared(goal):
        yield Plan(70, tactic)
    if is_new:
        yield from monotony.plans(goal, goal.term)
    for x, divisor in monotony.isolating_divisors(goal.term):
        signs = reshaping.sampled_signs(goal, divisor)
        if len(signs) == 1:
            for plan in monotony.plans(goal, goal.term / (divisor if 1 in signs else -divisor), only=x):
                yield Plan(plan.difficulty + 2, partial(reshaping.divided, divisor=divisor, then=plan.tactic))
        elif signs:
            yield Plan(90, partial(reshaping.with_sign, term=divisor, then=Goal.solve))
