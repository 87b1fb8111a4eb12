"""The two sides of a comparison with sorts in a concrete example, as the figures of a record."""

from contextlib import suppress
from typing import NamedTuple

from lemmacheck.reports.record import Comparison
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.figures import Sides, compare
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.instances.conditions import ExampleScope
from lemmacheck.verify.trusted.theories.instances.example import OUT_OF_REACH, Example
from lemmacheck.verify.trusted.theories.instances.witness import Description
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.operations import make, minus
from lemmacheck.verify.trusted.written.tree import REAL, TWO, ZERO, Term


class ComparedSides(NamedTuple):
    measured: Term
    claimed: Term
    is_lower_bound: bool | None  # None for an equation
    is_strict: bool = False


def compared_sides(link: Term, written: Term) -> ComparedSides | None:
    """The side that was written on the right is the claimed one, unless only the left is a constant. An equation of
    vectors or matrices is measured by the size of the difference, and definiteness by the least eigenvalue."""
    if link.random:
        return None
    if link.op in ("psd", "pd"):
        return ComparedSides(make("lambda_min", *link.args), ZERO, True, link.op == "pd")
    if link.op not in ("<", "<=", "==") or written.op != "chain":
        return None
    if (sort := link.args[0].sort) != REAL:
        gap = minus(*link.args)
        return ComparedSides(make("norm", gap, TWO) if sort.kind == "vector" else make("frobenius", gap), ZERO, None)
    is_lower_bound = ">" in written.value[0]
    left, right = link.args[:: -1 if is_lower_bound else 1]
    if right.free and not left.free:
        left, right, is_lower_bound = right, left, not is_lower_bound
    return ComparedSides(left, right, None if link.op == "==" else is_lower_bound, link.op == "<")


def figures_in(
    home: ExampleScope, problem: SortedProblem, compared: ComparedSides, *, certified: bool
) -> Comparison | None:
    lines = Description(home, problem, {}).lines()
    measured, claimed = map(home.number, compared[:2])
    sides = Sides(measured, claimed, "lower" if compared.is_lower_bound else "upper", compared.is_strict)
    sides = sides._replace(bound="exact") if compared.is_lower_bound is None else sides
    if measured.free or claimed.free or (found := compare(sides, {}, certified=certified)) is None:
        return None
    found.point = {line.name: line.value for line in lines}
    return found


def sides_at_witness(found: SortedConclusion, written: Term) -> Comparison | None:
    """For a refuted problem whose one link was `written` so."""
    problem, example = found.problem, found.ground
    if isinstance(example, Example) and len(problem.links) == 1 and not problem.unknowns:
        with suppress(Rejected, *OUT_OF_REACH):
            compared = compared_sides(*problem.links, written)
            return compared and figures_in(example.inspected(problem), problem, compared, certified=True)
    return None
