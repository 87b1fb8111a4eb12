"""Claimed against measured for a claim with sorts: at its witness, or else in the tightest example that is found."""

from contextlib import suppress

from lemmacheck.reports.record import Comparison
from lemmacheck.verify.search.theories.refute.peaks import find_peak
from lemmacheck.verify.search.theories.refute.tightest import tightest
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.sorted_figures import compared_sides, figures_in, sides_at_witness
from lemmacheck.verify.trusted.theories.instances.example import OUT_OF_REACH
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.tree import Term


def sorted_comparison(
    problem: SortedProblem, position: int, written: Term, found: SortedConclusion | None, seed: int
) -> Comparison | None:
    """For the problem's link at that position, which was `written` so. `found` is the conclusion on the problem."""
    if found and found.status == "refuted":
        return sides_at_witness(found, written)
    if problem.unknowns or (compared := compared_sides(problem.links[position], written)) is None:
        return None
    with suppress(Rejected, *OUT_OF_REACH):
        if example := tightest(problem, position, compared[:2], seed):
            example.claim_in(home := example.scope(problem, find_peak), problem)
            return figures_in(home, problem, compared, certified=False)
    return None
