"""Whether a claim says what it said before, or bounds the same quantity more tightly."""

from pathlib import Path
from time import perf_counter

from lemmacheck.verify.search.proposals import propose
from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.problem import printed_values, problem_of
from lemmacheck.verify.trusted.derivation.conclusion import checked
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem, conjuncts
from lemmacheck.verify.trusted.terms.logic import at_most, less, links, meaning
from lemmacheck.verify.trusted.terms.printing import brief
from lemmacheck.verify.trusted.terms.tree import Expr, is_infinite, substitute


class NotTighter(Exception):
    """Says why."""


def _hypotheses(task: Task, computed: list[str]) -> frozenset[Expr]:
    """The givens, apart from those that report a computed value."""
    givens = zip(task.given_texts, problem_of(task, {}).statement.givens, strict=True)
    prefixes = tuple(f"{name} == " for name in computed)
    return frozenset(conjuncts(*(given for text, given in givens if not text.startswith(prefixes))))


def _bound(task: Task, link: Expr) -> tuple[Expr, Expr, bool]:
    """The smaller side, the larger, and whether strictly so."""
    if link.op != "chain" or link.value[0] in ("==", "!=") or any(map(is_infinite, link.args)):
        raise NotTighter("it is not a bound")
    left, right = (meaning(substitute(meaning(side), printed_values(task))) for side in link.args)
    is_strict = "=" not in link.value[0]
    return (left, right, is_strict) if "<" in link.value[0] else (right, left, is_strict)


def _within(old: tuple[Expr, Expr, bool], new: tuple[Expr, Expr, bool]) -> Expr:
    """That the new bound lies within the old."""
    compare = less if old[2] and not new[2] else at_most
    for shared, other in ((0, 1), (1, 0)):
        quantity, bound = old[:2][shared], old[:2][other]
        is_quantity = quantity.free or (quantity.op != "num" and not bound.free) or bound is new[other]
        if quantity is new[shared] and is_quantity:
            return compare(new[1], old[1]) if other else compare(old[0], new[0])
    raise NotTighter("another quantity is bounded")


def obligations(old: Task, new: Task, computed: list[str]) -> dict[str, Problem]:
    """What must be proved for the new claim to be a tightening, each under what it would mean if it were not.

    There are none if the two say the same.
    """
    before, after = problem_of(old, {}), problem_of(new, {})
    had, has = _hypotheses(old, computed), _hypotheses(new, computed)
    if set(before.properties) != set(after.properties):
        raise NotTighter("the properties of its functions differ")
    if set(before.unknowns) != set(after.unknowns) or (before.unknowns and had != has):
        raise NotTighter("what is asked of its unknowns differs")
    if len(before.statement.links) != len(after.statement.links):
        raise NotTighter("its number of links differs")
    wanted = {f"the old givens were not proved to imply {brief(given)}": given for given in has - had}
    steps = zip(*(links(task.show) if task.show else [] for task in (old, new)), strict=True)
    for (a, b), was, now in zip(steps, before.statement.links, after.statement.links, strict=True):
        if was is not now:
            wanted[f"{brief(b)} was not proved to lie within the old bound"] = _within(_bound(old, a), _bound(new, b))
    if not wanted and had != has:
        wanted["the old givens were not proved to be satisfiable"] = at_most(0, 0)
    givens = tuple(sorted(had, key=lambda given: given.order))
    return {why: Problem(Statement(givens, (goal,)), (), before.properties) for why, goal in sorted(wanted.items())}


def is_proved(_: None, problem: Problem, seed: int, seconds: float, cache: Path | None) -> bool:
    """Runs in a worker."""
    found = checked(problem, propose(new_solver(seed, perf_counter() + seconds), problem, cache)[0].evidence)
    return found is not None and found.status == "proved"
