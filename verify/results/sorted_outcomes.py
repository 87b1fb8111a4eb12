"""What the record says beside the verdict on a claim with sorts: the reason, the argument, and the two sides."""

from contextlib import suppress

from flint import ctx

from lemmacheck.reports.record import Outcome
from lemmacheck.verify.results import deduction_lines, deduction_wording, phrases
from lemmacheck.verify.results.outcomes import measuring_time
from lemmacheck.verify.results.sorted_figures import sorted_comparison
from lemmacheck.verify.runtime.deadline import OutOfTime, interrupted_at
from lemmacheck.verify.search.proposals import Proposal
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.trusted.claims.sorted_problem import SortedPosed
from lemmacheck.verify.trusted.derivation.sorted_conclusion import AnyConclusion, SortedConclusion, SortedDerivation
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.verdict import Certified, Sharpest
from lemmacheck.verify.trusted.written.notation import links


def _tell(
    outcome: Outcome, problem: SortedProblem, found: AnyConclusion | None, progress: Proposal, seconds: float
) -> None:
    if isinstance(found, SortedConclusion):
        phrases.tell(outcome, deduction_wording.reason(found), deduction_lines.argument(found))
    else:
        outcome.reason = deduction_wording.why_unknown(problem, progress, seconds)


def explain(posed: SortedPosed, certified: Certified, proposals: list[Proposal], seconds: float) -> None:
    (entry, whole, each_link, _), progress = certified, dict(enumerate(proposals))
    _tell(entry, posed.problem, whole, proposals[0], seconds)
    for k, (outcome, alone, found) in enumerate(zip(entry.links, posed.problem.links_alone(), each_link, strict=False)):
        _tell(outcome, alone, found, progress.get(k + 1, Proposal()), seconds)


def measure(posed: SortedPosed, certified: Certified, best: Sharpest | None, seed: int, wall: float) -> None:
    fails = best.bracket.fails if best and posed.problem == posed.about_constant else None
    worst = fails.reduction if isinstance(fails, SortedDerivation) and isinstance(fails.reduction, Example) else None
    (entry, whole, each_link, _), written = certified, links(posed.task.show) if posed.task.show else []
    with suppress(OutOfTime), interrupted_at(measuring_time(wall)), ctx.workprec(SEARCH_BITS):
        for k, outcome in enumerate(entry.links or [entry] * (len(written) == 1)):
            problem, position, found = (
                (posed.problem.links_alone()[k], 0, each_link[k]) if each_link else (posed.problem, k, whole)
            )
            if isinstance(found, SortedConclusion) and found.chosen and isinstance(found.parts[-1], SortedConclusion):
                problem = found.parts[-1].problem
            if outcome.verdict != "ill-posed" and (found is None or isinstance(found, SortedConclusion)):
                outcome.comparison = sorted_comparison(problem, position, written[k], found, seed, worst)
