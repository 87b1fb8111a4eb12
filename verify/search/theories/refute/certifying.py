"""Has the kernel check an example that floating point suggests."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.theories.refute.batches import Batch
from lemmacheck.verify.search.theories.refute.exact import ExactExample
from lemmacheck.verify.search.theories.refute.peaks import find_peak
from lemmacheck.verify.search.theories.refute.unknowns import families
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, decided
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.kernel.core import Counterexample, decide
from lemmacheck.verify.trusted.kernel.reductions.problem import Goal
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.theories.instances.data import Peak
from lemmacheck.verify.trusted.theories.instances.example import OUT_OF_REACH, Example
from lemmacheck.verify.trusted.theories.instances.matrices import Array
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.tree import Symbol

_MOST_CONTINUATIONS = 8


def _solved(solver: Solver, goal: Goal, effort: int) -> Conclusion | None:
    problem = goal.problem
    if problem.unknowns or problem.statement.variables or "holds" in goal.accepted:
        return solver.solve(goal, effort)
    found = decided(problem, decide(problem.statement, Counterexample(())))
    return found if found.status in goal.accepted else None


def concluded(solver: Solver, problem: SortedProblem, example: Example, effort: int) -> SortedConclusion | None:
    """What an example shows, once the peaks of its suprema are filled in, if the kernel can be brought to accept it."""
    for exactly in (True, False):
        peaks: list[Peak] = []

        def recorded(*supremum: Array | Expr) -> Peak:
            peaks.append(find_peak(*supremum, exactly=exactly))  # type: ignore[arg-type]  # noqa: B023
            return peaks[-1]  # noqa: B023

        with suppress(Rejected, *OUT_OF_REACH):
            *duties, final = example.goals_in(example.scope(problem, recorded), problem)
            if (last := _solved(solver, final, effort)) is None:
                return None
            parts = []
            for duty in duties:
                if (part := solver.solve(duty, effort)) is None:
                    break
                parts.append(part)
            else:
                ground = replace(example, peaks=tuple(peaks))
                return SortedConclusion(problem, last.status, ground, (*parts, last))
        if all(peak.bound for peak in peaks):
            break
    return None


def certified(
    solver: Solver, problem: SortedProblem, batch: Batch, symbols: Sequence[Symbol], link: int, effort: int
) -> SortedConclusion | None:
    """From a batch of one example."""
    with suppress(Rejected, *OUT_OF_REACH):
        options = (
            families(problem, batch, symbols, link) if problem.unknowns else ExactExample(batch, symbols).examples(link)
        )
        for example in islice(options, _MOST_CONTINUATIONS):
            if found := concluded(solver, problem, example, effort):
                return found
    return None
