"""Contradictions among polynomial facts: a sum of their products, with weights or squares, that is identically zero.

Z3's simplex method finds weights exactly. Squares come from a semidefinite program, which costs far more. Either way
the kernel only adds the facts up and brings the sum to its normal form.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial, reduce
from itertools import combinations_with_replacement
from operator import add

from flint import fmpq

from lemmacheck.verify.runtime.deadline import off_the_clock
from lemmacheck.verify.search.effort import Budget
from lemmacheck.verify.search.stages import give_up
from lemmacheck.verify.search.subgoal import Subgoal
from lemmacheck.verify.search.tactics.algebra.products import (
    Monomial,
    Multiple,
    PolynomialCase,
    Terms,
    TooLarge,
    has_divisors,
    over,
    terms_of,
    times,
)
from lemmacheck.verify.search.tactics.algebra.smt import nonnegative_solution
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.rules.rewriting import Combine
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import TRUE
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, node, number

Summands = list[tuple[Multiple, Expr]]  # each with a factor that is plainly not negative, unless the multiple is zero
_MULTIPLES = Budget(120, 3)
_GRAM_ENTRIES = Budget(500, 2)
_MOST_MONOMIALS_TO_AVERAGE = 150
_STRICT = "strict"  # the equation that gives the positive multiples a total weight of 1


def _column(problem: PolynomialCase, multiple: Multiple) -> dict[Hashable, fmpq]:
    column = dict[Hashable, fmpq](problem.expanded(multiple).items())
    return column | {_STRICT: fmpq(1)} if problem.is_strict(multiple) else column


def _added_up(goal: Subgoal, problem: PolynomialCase, summands: Summands) -> Proof | None:
    parts = []
    for multiple, factor in summands:
        facts = [problem.givens[k].fact for k in multiple.givens] or [TRUE]
        # The normal form knows a root's equation. A product of facts is left unflattened, so that their signs show.
        if facts[0]:
            monomial = problem.term({multiple.monomial: fmpq(problem.sign(multiple.monomial) or 1)})
            factors = [factor, monomial, *(-fact.args[0] for fact in facts[1:] if fact)]
            parts.append((node("mul", *factors), facts[0]))
    return goal.by(Combine(tuple(parts)), then=lambda summed: simplified(summed, give_up, (summed.target,)))


def _seeds(problem: PolynomialCase, degree: int) -> list[Multiple]:
    """The target times each positive monomial of that degree, for the proofs that have to divide by something."""
    places = combinations_with_replacement(range(len(problem.one)), degree)
    seeds = (Multiple(tuple(map(chosen.count, range(len(problem.one)))), (0,)) for chosen in places)
    return [seed for seed in seeds if degree and problem.sign(seed.monomial)]


def _with_weights(goal: Subgoal, problem: PolynomialCase) -> Iterator[Summands]:
    if len(problem.givens) == 1:
        return
    count = int(_MULTIPLES.at(goal.effort)) + 2 * len(problem.givens)
    multiples = problem.cancellable(problem.candidates(count, _seeds(problem, goal.effort > 1)))
    if any(map(problem.is_strict, multiples)):
        columns, free = [_column(problem, multiple) for multiple in multiples], list(map(problem.is_free, multiples))
        if weights := nonnegative_solution(columns, free, _STRICT, goal.search.deadline):
            yield [(multiple, number(weight)) for multiple, weight in zip(multiples, weights, strict=True) if weight]


def _completed_squares(problem: PolynomialCase, used: list[tuple[int, fmpq]]) -> Iterator[Summands]:
    rest, squares = -reduce(add, (weight * problem.givens[k].polynomial for k, weight in used)), Summands()
    for k in range(len(problem.atoms)) if rest.total_degree() == 2 else ():
        if (weight := rest.derivative(k).derivative(k)(*problem.one) / 2) > 0:
            root = rest.derivative(k) / (2 * weight)
            squares.append((Multiple(problem.one), number(weight) * problem.term(terms_of(root)) ** 2))
            rest -= weight * root**2
    if squares and rest.total_degree() < 1:
        yield [*((Multiple(problem.one, (k,)), number(weight)) for k, weight in used), *squares]


def _with_completed_squares(goal: Subgoal, problem: PolynomialCase) -> Iterator[Summands]:
    """For a quadratic target that needs no other fact, or one whose constant term cancels its own."""
    yield from _completed_squares(problem, [(0, fmpq(1))])
    own, *others = (given.polynomial(*problem.one) for given in problem.givens)
    for k, constant in enumerate(others, 1):
        if own * constant < 0:
            yield from _completed_squares(problem, [(0, fmpq(1)), (k, -own / constant)])


def _bases(problem: PolynomialCase, monomials: list[Monomial]) -> dict[Multiple, list[Monomial]]:
    """For each multiple that a square may stand in front of, the monomials that the squared polynomial may hold."""
    within, bases = set(monomials), dict[Multiple, dict[Monomial, None]]()
    if len(monomials) <= _MOST_MONOMIALS_TO_AVERAGE:
        # x^4 + y^4 needs xy among its squares' monomials.
        sums = (times(a, b) for a, b in combinations_with_replacement(monomials, 2))
        within |= {tuple(k // 2 for k in powers) for powers in sums if not any(k % 2 for k in powers)}
    for givens in [(), *((k,) for k in range(1, len(problem.givens)) if not problem.givens[k].is_equation)]:
        own = list(problem.expanded(Multiple(problem.one, givens)))
        for rest in filter(None, (over(monomial, own[0]) for monomial in sorted(within))):
            if problem.sign(rest) and all(times(rest, monomial) in within for monomial in own):
                odd = Multiple(tuple(k % 2 for k in rest), givens)
                bases.setdefault(odd, {})[tuple(k // 2 for k in rest)] = None
    return {multiple: list(basis) for multiple, basis in bases.items() if len(basis) > 1}


def _gram_entries(terms: Terms, basis: list[Monomial]) -> dict[tuple[int, int], dict[Hashable, fmpq]]:
    return {
        (i, j): {times(times(basis[i], basis[j]), monomial): value for monomial, value in terms.items()}
        for i, j in combinations_with_replacement(range(len(basis)), 2)
    }


def _with_squares(goal: Subgoal, problem: PolynomialCase) -> Iterator[Summands]:
    for degree, more in ((0, 0), (0, 1), (1, 0), (2, 0))[: 2 + goal.effort]:
        seeds = _seeds(problem, degree)
        count = len(problem.givens) + len(seeds) + more * int(_MULTIPLES.at(goal.effort) / 4)
        has_equations = any(given.is_equation for given in problem.givens)
        multiples = problem.candidates(count + has_equations * int(_MULTIPLES.at(goal.effort) / 4), seeds)
        bases = _bases(problem, list(dict.fromkeys(m for multiple in multiples for m in problem.expanded(multiple))))
        entries = sum(len(basis) * (len(basis) + 1) // 2 for basis in bases.values())
        name = f"squares {degree} {more}"
        if 0 < entries <= _GRAM_ENTRIES.at(goal.effort) and goal.search.is_new(name, goal.case, len(multiples)):
            yield from _solved(goal, problem, multiples, bases)


def _solved(
    goal: Subgoal, problem: PolynomialCase, multiples: list[Multiple], bases: dict[Multiple, list[Monomial]]
) -> Iterator[Summands]:
    with off_the_clock():
        from lemmacheck.verify.search.semidefinite import GramBlock, solve_exactly

    free = list(filter(problem.is_free, multiples))
    signed = [multiple for multiple in multiples if not problem.is_free(multiple)]
    blocks = [GramBlock(len(basis), _gram_entries(problem.expanded(front), basis)) for front, basis in bases.items()]
    blocks += [GramBlock(1, {(0, 0): _column(problem, multiple)}) for multiple in signed]
    columns = [_column(problem, multiple) for multiple in free]
    if solution := solve_exactly(blocks, columns, {_STRICT: fmpq(1)}, goal.search.deadline):
        fronts = [*bases.items(), *((multiple, [problem.one]) for multiple in signed)]
        summands = [(multiple, number(weight)) for multiple, weight in zip(free, solution.free, strict=True) if weight]
        for (front, basis), squares in zip(fronts, solution.blocks, strict=True):
            for weight, vector in squares:
                root = problem.term({basis[k]: value for k, value in vector.items()})
                summands.append((front, number(weight) * (root if root is ONE else root**2)))
        yield summands


def _by(find: Callable[[Subgoal, PolynomialCase], Iterator[Summands]], goal: Subgoal) -> Proof | None:
    def cleared(tidy: Subgoal) -> Proof | None:
        if tidy.is_inequality and tidy.search.is_new(find.__name__, tidy.case, tidy.effort):
            with suppress(TooLarge):
                problem = PolynomialCase(tidy.case, tidy.target)
                return next(filter(None, map(partial(_added_up, tidy, problem), find(tidy, problem))), None)
        return None

    return simplified(goal, cleared, tuple(filter(has_divisors, goal.case.facts)))


by_products = partial(_by, _with_weights)
by_completing_squares = partial(_by, _with_completed_squares)
by_squares = partial(_by, _with_squares)
