"""Examples that defeat every value of a claim's unknowns: one for all, or a family that runs to an extreme."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

import numpy as np
from flint import fmpq
from msgspec.structs import replace

from lemmacheck.verify.search.theories.refute.batches import Batch
from lemmacheck.verify.search.theories.refute.exact import ExactExample, numeral
from lemmacheck.verify.trusted.terms import logic
from lemmacheck.verify.trusted.terms import tree as kernel
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.instances.values import settled
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.binding import fresh, substitute
from lemmacheck.verify.trusted.written.operations import all_of, any_of, make, negate, times, total
from lemmacheck.verify.trusted.written.tree import INTEGER, ONE, Symbol, Term, number, variable

_MOST_TRIALS, _EXTREME, _JUST_INSIDE = 9, 16, fmpq(1, 10**9)


def _edges(problem: SortedProblem, unknown: Symbol, size: int) -> Iterator[Term]:
    """Values just beside the constants with which a requirement compares the unknown."""
    for requirement in (x for x in problem.requirements if x.op in ("<", "<=") and x.free == {unknown}):
        left, right = requirement.args
        home = Example(()).scope(SortedProblem((), ()))
        gap = [home.number(substitute(total([right, make("neg", left)]), {unknown: number(k)})) for k in (0, 1)]
        slope = settled(gap[1] - gap[0])
        if slope.op == "num" and slope.value != 0:
            root = make("div", substitute(total([left, make("neg", right)]), {unknown: number(0)}), number(slope.value))
            step = fmpq(1, size) if settled(gap[0]) is kernel.ZERO else _JUST_INSIDE
            yield total([root, number(step if slope.value > 0 else -step)])


def with_values(problem: SortedProblem, values: Mapping[Symbol, Term]) -> list[Term]:
    """Each link, with these values for the unknowns, as following from the givens that name one."""
    hypotheses = all_of(*(given for given in problem.givens if not given.free.isdisjoint(values)))
    return [substitute(any_of(negate(hypotheses), link), values) for link in problem.links]


def at_trial_values(problem: SortedProblem, size: int) -> tuple[list[Term], list[Term]]:
    """Givens and links without the unknowns. A link fails if it does so at each of some values that far apart."""
    if not problem.unknowns:
        return list(problem.givens), list(problem.links)
    names, home = [unknown.name for unknown in problem.unknowns], Example(()).scope(SortedProblem((), ()))
    own = [x for x in problem.requirements if x.free <= set(names)]
    menus = [[*_edges(problem, x, size), number(size), number(-size), number(fmpq(1, size))] for x in names]
    trials = (dict(zip(names, values, strict=True)) for values in product(*menus))
    allowed = [each for each in trials if all(home.holds(substitute(x, each)) is not logic.FALSE for x in own)]
    allowed = allowed[:: 1 + len(allowed) // _MOST_TRIALS] or [dict.fromkeys(names, ONE)]
    links = [any_of(*versions) for versions in zip(*(with_values(problem, each) for each in allowed), strict=True)]
    return [given for given in problem.givens if given.free.isdisjoint(names)], links


def _scaled(batch: Batch, symbols: Sequence[Symbol], link: int, far: Symbol) -> Iterator[Example]:
    """Its very large and very small numbers become powers of a variable."""
    sizes = np.abs(np.log(np.abs(batch.columns[batch.columns != 0])))
    if not (extremes := sizes[sizes >= math.log(_EXTREME)]).size:
        return
    for unit in dict.fromkeys((extremes.max(), extremes.min())):

        def in_far(value: float, unit: float = unit) -> Term:
            if value == 0 or abs(size := math.log(abs(value))) < math.log(_EXTREME):
                return numeral(value)
            steps = (
                variable(far) if (power := round(abs(size) / unit)) < 2 else make("pow", variable(far), number(power))
            )
            return times(int(math.copysign(1, value)), steps if size > 0 else make("div", ONE, steps))

        yield next(ExactExample(batch, symbols, in_far).examples(link))


def _lengthened(example: Example, batch: Batch) -> Iterator[Example]:
    """The counts are left free, and each sequence is constant."""
    plan = batch.layout.plan
    counts = {count for count in plan.counts if count not in plan.sizes}
    kept = [each for each in example.objects if each.symbol not in counts]
    for position in (0, -1) if counts else ():
        flat = (
            each._replace(body=each.table[position][1], table=(), start=None, invariant=None)
            if each.table and set(each.symbol.inputs) == {INTEGER}
            else each
            for each in kept
        )
        yield replace(example, objects=tuple(flat), horizon=0)


def families(problem: SortedProblem, batch: Batch, symbols: Sequence[Symbol], link: int) -> Iterator[Example]:
    """From one example in which the link fails at the trial values."""
    single = list(islice(ExactExample(batch, symbols).examples(link), 2))
    yield from single
    yield from _scaled(batch, symbols, link, fresh("t", problem.symbols))
    yield from _lengthened(single[0], batch)
