"""Claimed against measured for a claim with sorts: at its witness, or else in the tightest example that is found."""

from contextlib import suppress
from typing import NamedTuple

from lemmacheck.reports.record import Comparison
from lemmacheck.verify.search.theories.refute.peaks import find_peak
from lemmacheck.verify.search.theories.refute.tightest import tightest
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.figures import Sides, compare
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.instances.conditions import ExampleScope
from lemmacheck.verify.trusted.theories.instances.example import OUT_OF_REACH, Example
from lemmacheck.verify.trusted.theories.instances.witness import Description
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.operations import make, minus
from lemmacheck.verify.trusted.written.tree import REAL, TWO, ZERO, Term


class _Compared(NamedTuple):
    measured: Term
    claimed: Term
    is_lower_bound: bool | None  # None for an equation


def _compared(link: Term, written: Term) -> _Compared | None:
    """The side that was written on the right is the claimed one, unless only the left is a constant. An equation of
    vectors or matrices is measured by the size of the difference, and definiteness by the least eigenvalue."""
    if link.random:
        return None
    if link.op in ("psd", "pd"):
        return _Compared(make("lambda_min", *link.args), ZERO, True)
    if link.op not in ("<", "<=", "==") or written.op != "chain":
        return None
    if (sort := link.args[0].sort) != REAL:
        gap = minus(*link.args)
        return _Compared(make("norm", gap, TWO) if sort.kind == "vector" else make("frobenius", gap), ZERO, None)
    is_lower_bound = ">" in written.value[0]
    left, right = link.args[:: -1 if is_lower_bound else 1]
    if right.free and not left.free:
        left, right, is_lower_bound = right, left, not is_lower_bound
    return _Compared(left, right, None if link.op == "==" else is_lower_bound)


def _figures(home: ExampleScope, problem: SortedProblem, compared: _Compared, *, certified: bool) -> Comparison | None:
    lines = Description(home, problem, {}).lines()
    measured, claimed = map(home.number, compared[:2])
    sides = Sides(measured, claimed, "lower" if compared.is_lower_bound else "upper")
    sides = sides._replace(bound="exact") if compared.is_lower_bound is None else sides
    if measured.free or claimed.free or (found := compare(sides, {}, certified=certified)) is None:
        return None
    found.point = {line.name: line.value for line in lines}
    return found


def sorted_comparison(
    problem: SortedProblem, position: int, written: Term, found: Conclusion | None, seed: int
) -> Comparison | None:
    """For the problem's link at that position, which was `written` so. `found` is the conclusion on the problem."""
    if problem.unknowns or (compared := _compared(problem.links[position], written)) is None:
        return None
    with suppress(Rejected, *OUT_OF_REACH):
        if found is not None and isinstance(found.ground, Example):
            return _figures(found.ground.inspected(problem), problem, compared, certified=True)
        if example := tightest(problem, position, compared[:2], seed):
            example.claim_in(home := example.scope(problem, find_peak), problem)
            return _figures(home, problem, compared, certified=False)
    return None
