"""What the record says about each link of a claim, and about the chain as a whole."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import msgspec
from flint import ctx
from msgspec.structs import replace

from lemmacheck.reports.record import Comparison, Outcome, Plot, Verdict
from lemmacheck.verify.results import margins
from lemmacheck.verify.runtime import cache
from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.terms.applications import Bodies, with_bodies
from lemmacheck.verify.trusted.terms.printing import to_latex, to_text
from lemmacheck.verify.trusted.terms.tree import Expr, node, substitute

MEASURING_SECONDS = 0.7


class Subject(NamedTuple):
    """What to measure. No constant or arbitrary function is left in it, so that the sides have values."""

    sides: margins.Sides
    statement: Statement
    witness: dict[Expr, Expr] | None


def subject_of(
    link: Expr, statement: Statement, witness: dict[Expr, Expr] | None, values: Mapping[Expr, Expr], bodies: Bodies
) -> Subject | None:
    if link.op == "chain" and values:
        link = node("chain", *(substitute(side, values) for side in link.args), value=link.value)
    sides = margins.sides_of(link)
    if sides and bodies:
        sides = sides._replace(measured=with_bodies(sides.measured, bodies), claimed=with_bodies(sides.claimed, bodies))
    return sides and Subject(sides, statement, witness)


def as_texts(values: Mapping[Expr, Expr]) -> dict[str, str]:
    return {to_text(x): to_text(value) for x, value in values.items()}


def outcome_of(
    link: Expr, verdict: Verdict, reason: str, argument: list[str], witness: Mapping[Expr, Expr] | None
) -> Outcome:
    outcome = Outcome(verdict=verdict, show=to_text(link), show_latex=to_latex(link), reason=reason, argument=argument)
    if witness is not None:
        outcome.witness = as_texts(witness)
        outcome.witness_latex = r",\quad ".join(f"{to_latex(x)} = {to_latex(value)}" for x, value in witness.items())
    return outcome


def measure(
    outcomes: list[Outcome], subjects: list[Subject | None], seed: int, folder: Path | None, wall: float = 0
) -> None:
    """`wall` is the claim's time-out. Past it, the worker has only a moment left."""
    deadline = Deadline(max(wall, perf_counter() + MEASURING_SECONDS)).within(MEASURING_SECONDS)
    with suppress(OutOfTime), interrupted_at(deadline), ctx.workprec(SEARCH_BITS):
        for outcome, subject in zip(outcomes, subjects, strict=True):
            if subject and outcome.verdict != "ill-posed":
                _recall_or_measure(outcome, subject, seed, folder)


def _recall_or_measure(outcome: Outcome, subject: Subject, seed: int, folder: Path | None) -> None:
    """Only sampled figures are kept, since nothing checks them again."""
    sides, statement, witness = subject
    about = Problem(statement._replace(links=(sides.measured, sides.claimed)))
    entry = cache.entry(folder if witness is None else None, about, "figures", sides.bound, seed)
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
        outcome.comparison = margins.compare(sides, point or {}, certified=witness is not None or fixed)
        outcome.plot = margins.plot(statement, sides, point) if point else None


def _closeness(outcome: Outcome) -> float:
    ratio = outcome.comparison.ratio if outcome.comparison else None
    return abs(float(ratio.upper) - 1) if ratio else float("inf")


def summary(outcomes: list[Outcome], verdict: Verdict, methods: str) -> Outcome:
    """A chain speaks through its first wrong link, or else its tightest."""
    position = next((k for k, outcome in enumerate(outcomes) if outcome.verdict == verdict), 0)
    if verdict == "proved":
        reason = f"Each link is proved, by {methods}."
        return Outcome(verdict=verdict, reason=reason, comparison=min(outcomes, key=_closeness).comparison)
    first = outcomes[position]
    reason = f"Link {position + 1} of {len(outcomes)}: {first.reason}"
    return replace(first, verdict=verdict, reason=reason, argument=[], plot=None)
