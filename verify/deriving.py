"""Checks a claim that has unknowns or arbitrary functions."""

from contextlib import suppress
from pathlib import Path

from lemmacheck.reports.record import Outcome
from lemmacheck.verify import cache, narrating
from lemmacheck.verify.kernel.reductions.arbitrary import Exhibit
from lemmacheck.verify.kernel.reductions.conclusion import Conclusion, conclude
from lemmacheck.verify.kernel.reductions.problem import HOLDS, Goal, Problem
from lemmacheck.verify.kernel.rules.step import Rejected
from lemmacheck.verify.language.tree import Expr
from lemmacheck.verify.outcomes import Subject, outcome_of, subject_of
from lemmacheck.verify.provers.quantified.solver import Solver
from lemmacheck.verify.provers.quantified.strategy import search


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
    if not last.is_ordinary or not (narrating.chosen(conclusion) or isinstance(conclusion.ground, Exhibit)):
        return None
    statement = last.statement._replace(links=(last.statement.links[position],))
    bodies = conclusion.ground.bodies if isinstance(conclusion.ground, Exhibit) else {}
    return subject_of(
        link, statement, narrating.witness(conclusion.parts[-1]), printed | narrating.chosen(conclusion), bodies
    )


def whole_outcome(solver: Solver, problem: Problem, show: Expr, found: Conclusion | None, timeout: float) -> Outcome:
    if found:
        witness = narrating.witness(found)
        return outcome_of(show, found.verdict, narrating.reason(found), narrating.argument(found), witness)
    holds, seconds = solver.has_solved(Goal(problem, HOLDS)), timeout if solver.time_left < 0.05 else None
    return outcome_of(show, "unknown", narrating.why_unknown(problem, holds=holds, seconds=seconds), [], None)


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
