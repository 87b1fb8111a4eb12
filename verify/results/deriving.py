"""Checks a claim that has unknowns or arbitrary functions."""

from contextlib import suppress
from pathlib import Path

from lemmacheck.reports.record import Outcome
from lemmacheck.verify.results import reduction_wording
from lemmacheck.verify.results.outcomes import Subject, outcome_of, subject_of
from lemmacheck.verify.runtime import cache
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.quantified.strategy import search
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, conclude
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit
from lemmacheck.verify.trusted.kernel.reductions.problem import HOLDS, Goal, Problem
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.tree import Expr


def checked(problem: Problem, proposal: Conclusion | None) -> Conclusion | None:
    """The kernel's own conclusion from the proposal's evidence."""
    with suppress(Rejected):
        return proposal and conclude(problem, proposal.evidence)
    return None


def settled(solver: Solver, problem: Problem, share: float, folder: Path | None) -> Conclusion | None:
    """From the cache, or else by a search in that share of the time left."""
    stored = cache.verdicts(folder, problem)
    if recalled := stored.recall():
        return recalled
    stored.keep(found := checked(problem, search(solver, problem, share)))
    return found


def _subject(link: Expr, position: int, conclusion: Conclusion, printed: dict[Expr, Expr]) -> Subject | None:
    last = conclusion.parts[-1].problem
    if not last.is_ordinary or not (reduction_wording.chosen(conclusion) or isinstance(conclusion.ground, Exhibit)):
        return None
    statement = last.statement._replace(links=(last.statement.links[position],))
    bodies = conclusion.ground.bodies if isinstance(conclusion.ground, Exhibit) else {}
    return subject_of(
        link,
        statement,
        reduction_wording.witness(conclusion.parts[-1]),
        printed | reduction_wording.chosen(conclusion),
        bodies,
    )


def whole_outcome(solver: Solver, problem: Problem, show: Expr, found: Conclusion | None, timeout: float) -> Outcome:
    if found:
        witness = reduction_wording.witness(found)
        return outcome_of(
            show, found.verdict, reduction_wording.reason(found), reduction_wording.argument(found), witness
        )
    holds, seconds = solver.has_solved(Goal(problem, HOLDS)), timeout if solver.time_left < 0.05 else None
    return outcome_of(show, "unknown", reduction_wording.why_unknown(problem, holds=holds, seconds=seconds), [], None)


def link_outcomes(
    solver: Solver,
    problem: Problem,
    written: list[Expr],
    whole: Conclusion | None,
    printed: dict[Expr, Expr],
    folder: Path | None,
) -> list[tuple[Outcome, Subject | None]]:
    """Unless the chain is proved, each link is checked alone. Links that share an unknown cannot be."""
    if whole and (whole.status == "proved" or len(written) == 1):
        return [
            (outcome_of(link, whole.verdict, "", [], None), _subject(link, k, whole, printed))
            for k, link in enumerate(written)
        ]
    results = []
    for k, link in enumerate([] if problem.unknowns or len(written) == 1 else written):
        alone, share = problem.stating(problem.statement.givens, [problem.statement.links[k]]), 1 / (len(written) - k)
        seconds = max(solver.time_left, 0) * share
        found = settled(solver, alone, share, folder)
        subject = _subject(link, 0, found, printed) if found and found.parts else None
        results.append((whole_outcome(solver, alone, link, found, round(seconds, 1)), subject))
    return results
