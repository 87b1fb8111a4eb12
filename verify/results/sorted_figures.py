"""Claimed against measured for a claim with sorts: at its witness, or else in the tightest example that is found."""

from contextlib import suppress

from lemmacheck.reports.record import Comparison
from lemmacheck.verify.search.theories.refute.peaks import find_peak
from lemmacheck.verify.search.theories.refute.tightest import tightest
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.sorted_figures import compared_sides, figures_in, sides_at_witness
from lemmacheck.verify.trusted.theories.instances.example import OUT_OF_REACH, Example
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.tree import Term


def sorted_comparison(
    problem: SortedProblem,
    position: int,
    written: Term,
    found: SortedConclusion | None,
    seed: int,
    worst: Example | None,
) -> Comparison | None:
    """For the problem's link at that position, which was `written` so. `found` is the conclusion on the problem,
    and `worst` is the example that bounds its best constant."""
    if found and found.status == "refuted":
        return sides_at_witness(found, written)
    if problem.unknowns or (compared := compared_sides(problem.links[position], written)) is None:
        return None
    with suppress(Rejected, *OUT_OF_REACH):
        is_known = worst is not None and worst.link == position and bool(worst.interpolants)
        if example := worst if is_known else tightest(problem, position, compared[:2], seed):
            example.claim_in(home := example.scope(problem, find_peak), problem)
            return figures_in(home, problem, compared, certified=False)
    return None
