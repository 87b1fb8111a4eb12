"""Putting standard bounds in the place of functions, where the samples say that there is room for it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, product

from lemmacheck.verify.search.sampling.balls import NO, Columns
from lemmacheck.verify.search.shapes import hardness, is_slow, parts
from lemmacheck.verify.search.subgoal import MAIN, Approach, Subgoal, Tactic
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.search.tactics.normalise.opaque_subterms import bounded_by
from lemmacheck.verify.search.tactics.standard_bounds import BoundUse, uses
from lemmacheck.verify.trusted.kernel.rules.classical import Classical
from lemmacheck.verify.trusted.kernel.rules.logic import Lemma
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.special_functions import SPECIAL_FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, substitute

_MOST_PLANS, _MOST_TERMS, _MOST_MIXTURES = 3, 8, 16
_EFFORT_FOR_A_STANDARD = 3
# Difficulties, on the scale of `approaches`: of a plan by its rank, and what divides the hardness that it leaves.
_FIRST, _EACH_LATER, _DISCOUNT = 25, 20, 3
_SPECIAL_FUNCTION = 60  # added to the hardness


def _relaxed(term: Expr, chosen: tuple[BoundUse, ...]) -> Expr:
    return substitute(term, {use.term: use.bound for use in chosen})


def _only_lowers(samples: Columns, term: Expr, use: BoundUse) -> bool:
    if NO in samples.truth(use.givens):
        return False
    pairs = list(zip(samples.values(_relaxed(term, (use,))), samples.values(term), strict=True))
    return any(new < old for new, old in pairs) and not any(new > old for new, old in pairs)


def _has_room(samples: Columns, term: Expr, chosen: tuple[BoundUse, ...]) -> bool:
    pairs = zip(samples.values(_relaxed(term, chosen)), samples.values(term), strict=True)
    return not any(new < 0 or (old.is_finite() and not new.is_finite()) for new, old in pairs)


def relaxations(goal: Subgoal) -> Iterator[Approach]:
    """Of one term, or of all that have the same function."""
    if not goal.is_inequality or goal.is_algebraic or is_slow(goal.target) or goal.study.samples.count < 8:
        return
    samples, options = goal.study.samples, {}
    for term in islice((term for term in parts(goal.term) if any(uses(term))), _MOST_TERMS):
        goal.search.check_time()
        options[term] = [
            use for use in uses(term) if _only_lowers(samples, goal.term, use) and _has_room(samples, goal.term, (use,))
        ]
    choices: list[tuple[BoundUse, ...]] = [(use,) for found in options.values() for use in found]
    for op in dict.fromkeys(term.op for term in options):
        alike = [found for term, found in options.items() if term.op == op and found]
        if len(alike) > 1 and not any(a is not b and a[0].term in parts(b[0].term) for a in alike for b in alike):
            choices += islice(product(*alike), _MOST_MIXTURES)

    def rest(chosen: tuple[BoundUse, ...]) -> float:
        """A special function is harder than the several elementary ones that bound it."""
        special = sum(use.term.op in ("loggamma", "digamma", *SPECIAL_FUNCTIONS) for use in chosen)
        return hardness(_relaxed(goal.term, chosen)) - _SPECIAL_FUNCTION * special

    ranked = sorted(choices, key=rest)
    vetted = (
        chosen for chosen in ranked if all(_has_room(rows, goal.term, chosen) for rows in goal.study.all_samples())
    )
    for place, chosen in enumerate(islice(vetted, _MOST_PLANS)):
        yield Approach(_FIRST + _EACH_LATER * place + max(rest(chosen), 0) / _DISCOUNT, partial(_relax, chosen=chosen))


def by_relaxing(goal: Subgoal) -> Proof | None:
    return next(filter(None, (plan.tactic(goal) for plan in relaxations(goal))), None)


def _relax(goal: Subgoal, chosen: tuple[BoundUse, ...]) -> Proof | None:
    if not chosen:
        return goal.solve()
    use, standard = chosen[0], chosen[0].standard

    def afresh(failure: Subgoal) -> Proof | None:
        return replace(failure, effort=max(failure.effort, _EFFORT_FOR_A_STANDARD), depth=0, trail=()).solve()

    def with_bound(informed: Subgoal) -> Proof | None:
        return bounded_by(informed, use.term, use.bound, standard.side, partial(_relax, chosen=chosen[1:]))

    step = Lemma(standard.givens, standard.conclusion, tuple(use.values.items()))
    return goal.by(step, MAIN, then={-3: afresh, -1: with_bound})


def _with_bound(goal: Subgoal, step: Classical) -> Tactic | None:
    """If the samples meet the bound's condition, and leave room for it."""
    (condition, bound, relation), samples = step.known, goal.study.samples
    margins = zip(*map(samples.values, (substitute(goal.term, {step.term: bound}), goal.term)), strict=True)
    if NO in samples.truth(condition) or any(new < 0 or new > old for new, old in margins):
        return None

    def informed(known: Subgoal) -> Proof | None:
        at_once = simplified(known, by_z3) if step.is_bound else None
        return at_once or bounded_by(known, step.term, bound, 1 if "<" in relation else -1, Subgoal.solve)

    return partial(Subgoal.by, step=step, keep=MAIN, then=informed)


def by_known_bounds(goal: Subgoal) -> Iterator[Tactic]:
    """Those in the table of functions, where a parameter moves."""
    for term in parts(goal.term):
        if term.op in FUNCTIONS and term.args[0].free:
            choices = range(len(FUNCTIONS[term.op].bounds(*term.args)))
            yield from filter(None, (_with_bound(goal, Classical(term, choice, is_bound=True)) for choice in choices))


def by_the_binomial_theorem(goal: Subgoal) -> Proof | None:
    """binomial(n, k) t^k is at most (1 + t)^n. The usual choices are t = 1, the best t, and one close to it."""
    for term in parts(goal.term) if goal.is_inequality else ():
        if term.op == "binomial" and term.free and all(map(goal.case.is_whole, term.args)):
            n, k = term.args
            for t in (ONE, k / n, k / (n - k)):
                if (tactic := _with_bound(goal, Classical(term, 0, (t,)))) and (proof := tactic(goal)):
                    return proof
    return None
