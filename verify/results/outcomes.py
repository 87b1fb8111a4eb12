"""What the record says beside a verdict, for each link and for a whole chain: the reason, and the two sides."""

from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import msgspec
from flint import ctx

from lemmacheck.reports.record import ClaimResult, Comparison, Outcome, Plot
from lemmacheck.verify.results import margins, phrases, reduction_wording, step_wording
from lemmacheck.verify.runtime import cache
from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at
from lemmacheck.verify.search.proposals import Proposal
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.trusted.claims.problem import Posed, printed_values
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.figures import Sides, compare, concrete_sides
from lemmacheck.verify.trusted.kernel.case import PRECISION, Case
from lemmacheck.verify.trusted.kernel.core import Decision, Statement
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.verdict import Certified, witness_of
from lemmacheck.verify.trusted.written.notation import links
from lemmacheck.verify.trusted.written.tree import Term

MEASURING_SECONDS = 0.7


class Subject(NamedTuple):
    """What to measure. No constant or arbitrary function is left in it, so that the sides have values."""

    sides: Sides
    statement: Statement
    witness: dict[Expr, Expr] | None


def _subject(posed: Posed, link: Term, position: int, problem: Problem, found: Conclusion | None) -> Subject | None:
    """`link` is as written, and stands at that position among the problem's links."""
    witness = found and witness_of(found, posed.task.variables)
    if found and (found.chosen or isinstance(found.ground, Exhibit)):
        problem, witness = found.parts[-1].problem, found.parts[-1].witness
    if not problem.is_ordinary or not (sides := concrete_sides(link, printed_values(posed.task), found)):
        return None
    return Subject(sides, problem.statement._replace(links=(problem.statement.links[position],)), witness)


def _tell(outcome: Outcome, problem: Problem, found: Conclusion | None, progress: Proposal, seconds: float) -> None:
    if found is None:
        outcome.reason = reduction_wording.why_unknown(problem, progress, seconds)
        return
    reason = reduction_wording.reason(found)
    if found.status == "undefined" and "true" in progress.shown and problem.variables:
        reason += " It holds wherever it is defined."
    with ctx.workprec(PRECISION):
        phrases.tell(outcome, reason, reduction_wording.lines(found))


def explain(
    posed: Posed, certified: Certified, proposals: list[Proposal], seconds: float
) -> list[tuple[Outcome, Subject | None]]:
    """Gives the claim and its links their reasons and arguments, and says what to measure for each."""
    (task, problem, _), entry = posed, certified.entry
    whole, *each_link = (x if isinstance(x, Conclusion) else None for x in (certified.whole, *certified.links))
    written, progress = links(task.show) if task.show else [], dict(enumerate(proposals))
    if not entry.links or not (whole and isinstance(whole.ground, Decision)):
        _tell(entry, problem, whole, proposals[0], seconds)
    elif whole.status == "proved":
        each_link = list(reduction_wording.per_link(whole))
    if not each_link:
        told: list[Outcome] = entry.links or [entry] * (len(written) == 1)
        return [(outcome, _subject(posed, written[k], k, problem, whole)) for k, outcome in enumerate(told)]
    subjects = []
    for k, (outcome, alone, found) in enumerate(zip(entry.links, problem.links_alone(), each_link, strict=True)):
        _tell(outcome, alone, found, progress.get(k + 1, Proposal()), seconds)
        subjects.append((outcome, _subject(posed, written[k], 0, alone, found)))
    return subjects


def subjects_of_a_truth(posed: Posed, entry: ClaimResult) -> list[tuple[Outcome, Subject | None]]:
    """For a scalar claim that was proved in its reading with sorts."""
    written = links(posed.task.show) if posed.task.show else []
    told: list[Outcome] = entry.links or [entry] * (len(written) == 1)
    return [(outcome, _subject(posed, written[k], k, posed.problem, None)) for k, outcome in enumerate(told)]


def measuring_time(wall: float) -> Deadline:
    """`wall` is the claim's time-out. Past it, the worker has only a moment left."""
    return Deadline(max(wall, perf_counter() + MEASURING_SECONDS)).within(MEASURING_SECONDS)


def measure(subjects: list[tuple[Outcome, Subject | None]], seed: int, folder: Path | None, wall: float = 0) -> None:
    with suppress(OutOfTime), interrupted_at(measuring_time(wall)), ctx.workprec(SEARCH_BITS):
        for outcome, subject in subjects:
            if subject and outcome.verdict != "ill-posed":
                _recall_or_measure(outcome, subject, seed, folder)


def _recall_or_measure(outcome: Outcome, subject: Subject, seed: int, folder: Path | None) -> None:
    """Only sampled figures are kept, since nothing checks them again."""
    sides, statement, witness = subject
    about = Problem(statement._replace(links=(sides.measured, sides.claimed)))
    entry = cache.entry(folder if witness is None else None, about, "figures", sides.bound, sides.is_strict, seed)
    recalled = entry.recall(lambda stored: msgspec.convert(stored, tuple[Comparison, Plot | None]))
    if recalled and recalled[0].basis == "sampled":
        outcome.comparison, outcome.plot = recalled
        return
    _measure(outcome, subject, seed)
    if outcome.comparison and outcome.comparison.basis == "sampled":
        entry.keep(lambda: (outcome.comparison, outcome.plot))


def _is_pinned(x: Expr, region: Case) -> bool:
    """To one value, which need not be rational."""
    lower, upper = region.bounds(x, -1), region.bounds(x, 1)
    return region.enclose(x).is_point or any(not b.strict and not b.value.free and b in upper for b in lower)


def _measure(outcome: Outcome, subject: Subject, seed: int) -> None:
    sides, statement, witness = subject
    point = witness if witness is not None or not statement.variables else margins.tightest(statement, sides, seed)
    if point is not None or not statement.variables:
        fixed = all(_is_pinned(x, statement.region()) for x in statement.variables)
        outcome.comparison = compare(sides, point or {}, certified=witness is not None or fixed)
        is_identity = sides.bound == "exact" and outcome.verdict == "proved"
        outcome.plot = margins.plot(statement, sides, point) if point and not is_identity else None


def _closeness(outcome: Outcome) -> float:
    ratio = outcome.comparison.ratio if outcome.comparison else None
    return abs(float(ratio.upper) - 1) if ratio else float("inf")


def summarise(certified: Certified) -> None:
    """A chain that no reduction explains as a whole speaks through its first wrong link, or else its tightest."""
    entry, whole, *_ = certified
    if not entry.links or (isinstance(whole, Conclusion) and not isinstance(whole.ground, Decision)):
        return
    if whole and whole.status == "proved":
        if isinstance(whole, Conclusion):
            entry.reason = f"Each link is proved, by {step_wording.methods(whole.steps)}."
        entry.comparison = min(entry.links, key=_closeness).comparison
        return
    alike = [link for link in entry.links if link.verdict == entry.verdict]
    if first := next(iter(alike or [link for link in entry.links if link.verdict != "proved"]), None):
        entry.reason = f"Link {entry.links.index(first) + 1} of {len(entry.links)}: {first.reason}"
        entry.reason_latex = ""
        entry.comparison = first.comparison
