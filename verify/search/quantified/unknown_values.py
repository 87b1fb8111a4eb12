"""Explicit values for unknowns: the simplest that survive sampling go to the provers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from flint import fmpq

from lemmacheck.verify.search.quantified.screening import computed, failures, neat
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, goals_of
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Instances
from lemmacheck.verify.trusted.kernel.reductions.existence import Choose, Regardless
from lemmacheck.verify.trusted.kernel.reductions.problem import Goal, Problem, Unknown, conjuncts
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.functions import exp, log, sqrt
from lemmacheck.verify.trusted.terms.logic import is_integer
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, needed_arguments, node, number, product, subterms
from lemmacheck.verify.trusted.terms.well_formed import sort_of

_SIZES = (2, 3, 5, 10, 100, 1000, 10**4, 10**6, 10**9, 10**15, 10**40, 10**100, 10**1000)
LADDER = [
    fmpq(1),
    *(value for size in _SIZES[:4] for value in (fmpq(size), fmpq(1, size))),
    *map(fmpq, (0, -1)),
    *(value for size in _SIZES[4:] for value in (fmpq(size), fmpq(1, size), fmpq(-size, 10))),
]


def by_rank(options: Sequence[Sequence[Expr]]) -> Iterator[tuple[Expr, ...]]:
    """One from each list, in order of the sum of their positions."""

    def with_rank(lists: Sequence[Sequence[Expr]], rank: int) -> Iterator[tuple[Expr, ...]]:
        if len(lists) == 1:
            yield from ((option,) for option in lists[0][rank : rank + 1])
            return
        for spent, option in enumerate(lists[0][: rank + 1]):
            yield from ((option, *rest) for rest in with_rank(lists[1:], rank - spent))

    for rank in range(sum(map(len, options))):
        yield from with_rank(options, rank)


def _growths(x: Expr) -> list[Expr]:
    size = 1 + node("abs", x)
    powers = [x, 1 / x, x**2, 1 / x**2, sqrt(x), size, 1 + log(size), 1 / size]
    return [ONE, *powers, exp(x), exp(-x), x**x, x**3, 1 / x**3, exp(1 / x), exp(x**2), size**size, 1 / (1 - x)]


def candidates(problem: Problem, unknown: Unknown) -> list[Expr]:
    values = list(map(number, LADDER))
    if problem.properties and not unknown.depends:
        # Sampling cannot screen values here, so few are tried. The claim's own numbers are the likeliest.
        stated = [number(abs(term.value)) for term in subterms(*problem.statement.links) if term.op == "num"]
        values = list(dict.fromkeys([*stated, *values]))
    if unknown.depends:
        terms = subterms(*problem.statement.links, *problem.statement.givens)
        own = [t for t in terms if t.args and t.free and t.free <= set(unknown.depends) and sort_of(t) == "term"]
        grown = [product(list(parts)) for parts in islice(by_rank(list(map(_growths, unknown.depends))), 80)]
        shapes = list(dict.fromkeys([*grown[:5], *own[:8], *(1 / term for term in own[:8]), *grown[5:]]))
        scaled = [
            value
            for shape, scale in by_rank([shapes, [values[k] for k in (0, 1, 2, 7, 8, 11, 12)]])
            for value in (neat(scale * shape), *([1 + neat(scale * shape)] if shape.free else []))
        ]
        values = list(dict.fromkeys([*values[:9], *scaled, *values]))
    if is_integer(unknown.name) in conjuncts(*problem.statement.givens):
        return [node("ceil", v) if v.free else v for v in values if v.free or v.value.q == 1]
    return values


def _with_free_values(goal: Goal) -> Goal:
    """Functions that have no properties may take any values, so sampling can treat those as variables."""
    with suppress(Rejected):
        if goal.problem.has_functions and not goal.problem.properties:
            return goals_of(goal.problem, Instances(()))[0]
    return goal


def _is_plausible(solver: Solver, problem: Problem, choice: Choose) -> bool:
    try:
        goals = goals_of(problem, choice)
    except Rejected:
        return False
    goals = list(map(_with_free_values, goals))
    known = [computed(point) for point in solver.counterexamples[-12:]]
    for statement in (goal.problem.statement for goal in goals if goal.problem.is_ordinary):
        if statement.region().is_evidently_empty or failures(statement, solver.seed, known)[0]:
            return False
    return True


def choose(solver: Solver, problem: Problem, effort: int) -> Conclusion | None:
    names = [unknown.name for unknown in problem.unknowns]
    undecided = 0.0
    for values in islice(by_rank([candidates(problem, unknown) for unknown in problem.unknowns]), 400 * 4**effort):
        solver.check_time()
        choice = Choose(tuple(zip(names, values, strict=True)))
        if _is_plausible(solver, problem, choice):
            refutations = len(solver.counterexamples)
            if found := solver.by(problem, choice, effort):
                return found
            # A refuted value teaches something; one that is not decided only costs time.
            undecided += 1 if len(solver.counterexamples) == refutations else 0.2
            if undecided >= 3 + effort:
                break
    return None


def ill_posed(solver: Solver, problem: Problem, effort: int) -> Conclusion | None:
    def parts(term: Expr) -> tuple[Expr, ...]:
        is_fixed = sort_of(term) == "term" and problem.unknown_names.isdisjoint(term.free)
        return () if is_fixed else needed_arguments(term)

    needed = subterms(*conjuncts(*problem.statement.links), into=parts)
    partial = [
        term for term in needed if sort_of(term) == "term" and not parts(term) and not undefined(term).is_nowhere
    ]
    attempts = (solver.by(problem, reduction, effort) for reduction in (Regardless(), *map(Regardless, partial)))
    return next(filter(None, attempts), None)
