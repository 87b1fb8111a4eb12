"""The phrases that the views share, so that they all say the same thing."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

from lemmacheck.reports.text import one_line

# The terminal view imports this module at start-up, and should not pay for msgspec.
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from lemmacheck.reports.record import (
        Best,
        Change,
        ClaimResult,
        Comparison,
        Outcome,
        Record,
        Runs,
        StatedProperty,
        Statistic,
        Weight,
    )

# Gravest first: the order of findings.
TONES = {
    "refuted": "bad",
    "contradicted": "bad",
    "ill-posed": "bad",
    "error": "bad",
    "unknown": "open",
    "proved": "good",
    "supported": "neutral",
    "assumed": "neutral",
}
WEIGHTS: dict[Weight | None, str] = {
    "result": "A stated result fails",
    "proof": "A step of a proof fails",
    "misprint": "Misprints",
    "wording": "Wording",
    None: "Other findings",
    "ours": "Our own readings and extensions",
}
_BOUNDS = {"upper": "at most", "lower": "at least", "exact": "exactly", "range": "within", "outside": "outside"}
_STRICT_BOUNDS = {"upper": "below", "lower": "above"}
_SIGNS = {"at most": "≤", "at least": "≥", "below": "<", "above": ">", "exactly": "=", "within": "∈", "outside": "∉"}
_BETWEEN = re.compile(r"\bbetween\(([-\w./+]+), ([-\w./+]+), -?\d+\)")
_MOST_STATISTICS = 12


def is_trouble(verdict: str) -> bool:
    return TONES[verdict] in ("bad", "open")


def is_plain_pass(result: ClaimResult) -> bool:
    return result.passed and not is_trouble(result.verdict) and not result.gaps


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return "<1 ms"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def tally(record: Record) -> dict[str, int]:
    """How many claims got each verdict that occurs, proofs first."""
    counts = Counter[str](claim.verdict for claim in record.claims)
    return {verdict: counts[verdict] for verdict in dict.fromkeys(("proved", *TONES)) if counts[verdict]}


def totals(record: Record) -> str:
    verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in tally(record).items())
    return counted(len(record.claims), "claim") + (f": {verdicts}" if verdicts else "")


def unchecked(record: Record) -> str:
    counts = [origin.unchecked_displays for origin in record.origins if origin.unchecked_displays is not None]
    return f"{counted(sum(counts), 'display')} not opted in." if counts else ""


def _against_baseline(changes: Sequence[Change]) -> str:
    worse = len({(change.origin, change.id) for change in changes if change.fails})
    excused = sum(change.kind == "still failing" for change in changes)
    outcome = f"{counted(worse, 'claim')} failed" if worse else "No claim got worse"
    return f"{outcome} against the baseline" + f"; {excused:,} still failing as before" * bool(excused) + "."


def gate(record: Record) -> str:
    if record.unfinished:
        return f"Interrupted, with {counted(record.unfinished, 'claim')} not checked."
    if record.baseline:
        return _against_baseline(record.baseline.changes)
    if not record.claims:
        return "Nothing was checked."
    failed = sum(not claim.passed for claim in record.claims)
    if failed:
        return f"{counted(failed, 'claim')} did not get the expected verdict."
    return "Every claim got the expected verdict."


def headline(verdicts: Sequence[str]) -> str:
    """What was found, gravest first."""
    counts, total = Counter(verdicts), counted(len(verdicts), "claim")
    if len(counts) == 1:
        return f"The claim is {verdicts[0]}." if len(verdicts) == 1 else f"All {total} are {verdicts[0]}."
    *first, last = [f"{counts[verdict]:,} {verdict}" for verdict in TONES if counts[verdict]] or [""]
    return f"Of {total}: {', '.join(first)} and {last}." if first else ""


def overview(record: Record) -> str:
    return " ".join(filter(None, (f"{totals(record)}.", unchecked(record))))


def change_tone(change: Change) -> str:
    return "bad" if change.fails else {"still failing": "open", "new": "neutral"}.get(change.kind, "good")


def expectation(result: ClaimResult) -> str:
    """How the verdict stands to the expected one, where that is worth saying."""
    if not result.passed:
        return f"expected {result.expect}"
    return "as expected" if is_trouble(result.verdict) else ""


def without_calls_of_between(text: str) -> str:
    """A computed value is known only by its bounds, which the record holds as between(lower, upper, number)."""
    return _BETWEEN.sub(r"a value in [\1, \2]", text)


def assignments(point: Mapping[str, str]) -> str:
    joint = "; " if any(", with " in value for value in point.values()) else ", "  # a law has a comma of its own
    return joint.join(f"{name} = {without_calls_of_between(value)}" for name, value in point.items())


def first_wrong_link(result: ClaimResult) -> tuple[int, Outcome] | None:
    """The first link that is false or ill-posed, else the first undecided one, with its number from 1."""
    numbered = list(enumerate(result.links, 1))
    return next((pair for tone in ("bad", "open") for pair in numbered if TONES[pair[1].verdict] == tone), None)


def line_of(result: ClaimResult) -> int:
    """That of its first wrong link, if that is known."""
    wrong = first_wrong_link(result)
    return (wrong and wrong[1].line) or result.line


def whereabouts(result: ClaimResult) -> str:
    return result.file and f"{result.file}:{line_of(result)}"


def link_blame(result: ClaimResult) -> str:
    if not (wrong := first_wrong_link(result)):
        return ""
    number, link = wrong
    return f"link {number} of {len(result.links)} is {link.verdict}"


def leading_comparison(result: ClaimResult) -> Comparison | None:
    """The figures that stand for the whole claim: its own, or those of its first wrong link."""
    wrong = first_wrong_link(result)
    return result.comparison or (wrong[1].comparison if wrong else None)


def closeness(comparison: Comparison) -> tuple[str, str]:
    """The ratio, or else the margin if there is none or it reads 1 for sides that differ: its name and its value."""
    ratio, margin = comparison.ratio, comparison.margin
    may_be_equal = margin.text in ("0", "about 0") or margin.lower.startswith("-") != margin.upper.startswith("-")
    return ("ratio", ratio.text) if ratio and (ratio.text != "1" or may_be_equal) else ("margin", margin.text)


def enclosure(lower: str, upper: str) -> str:
    return lower if lower == upper else f"[{lower}, {upper}]"


def closed_form(best: Best) -> str:
    return f"{best.closed_form} ({'proved' if best.exact else 'guessed'})" if best.closed_form else ""


def best_constant(best: Best) -> str:
    found = f"best {best.name} {'=' if best.lower == best.upper else 'in'} {enclosure(best.lower, best.upper)}"
    return ", ".join(filter(None, (found, closed_form(best), best.printed and f"printed {best.printed}")))


def about_the_constant(result: ClaimResult) -> str:
    """The best constant, or that it was looked for in vain. Empty if the claim has none to look for."""
    if result.best:
        return best_constant(result.best)
    is_sought = result.constant and not result.exists and not result.hopeless and not result.experiment
    if (
        is_sought
        and result.verdict in ("proved", "refuted")
        and (result.verdict == "proved" or all(result.constant.values()))
    ):
        return f"The best value of {next(iter(result.constant))} could not be enclosed."
    return ""


def remedies(result: ClaimResult) -> list[str]:
    """What was proved about a refuted claim, beyond its being false."""
    best = result.best if result.verdict == "refuted" and result.best and result.best.safe else None
    lines = [best and f"It is true with {best.name} = {best.safe}.", result.hopeless]
    opening = "As printed, it" if result.constant else "It"
    return [line for line in (*lines, result.holds_for and f"{opening} is true for {result.holds_for}.") if line]


def reading(known: StatedProperty) -> str:
    """Which of a property's names were read as which."""
    own = known.own and f"for all {', '.join(known.own)}"
    return "; ".join(
        filter(None, (own or "", ", ".join(known.parameters) + " as in the claim" * bool(known.parameters)))
    )


def unknowns(result: ClaimResult) -> str:
    """Each with its printed or found value, if it has one."""
    printed = [f"{name} = {value}" for name, value in result.constant.items() if value]
    sought = [name for name, value in result.constant.items() if not value] + result.exists
    found = f" (found: {assignments(result.values)})" * bool(result.values)
    return "; ".join(filter(None, (", ".join(printed), f"some {', '.join(sought)}{found}" * bool(sought))))


def _bound(comparison: Comparison) -> str:
    return (comparison.strict and _STRICT_BOUNDS.get(comparison.bound)) or _BOUNDS[comparison.bound]


def claimed_name(comparison: Comparison) -> str:
    return f"claimed {_bound(comparison)}"


def sign(comparison: Comparison) -> str:
    """What stands before the claimed value in a table."""
    return _SIGNS[_bound(comparison)]


def measured_name(result: ClaimResult) -> str:
    """Behind a reduction, the formula's side need not be the quantity that the paper bounds."""
    return "the formula gives" if result.reduction else "measured"


def _chance(rate: float) -> str:
    return f"1 in {1 / rate:,.0f}" if rate and abs(1 / rate - round(1 / rate)) < 1e-3 else f"{rate:g}"


def statistic_line(statistic: Statistic, seeds: int) -> str:
    value, at = statistic.value, f" at {assignments(statistic.point)}" * bool(statistic.point)
    count = "" if statistic.successes is None else f"{statistic.successes:,} of {seeds:,}; "
    return f"{statistic.name} = {value.text}{at}, in [{value.lower}, {value.upper}] ({count}{statistic.method})"


def sample_line(runs: Runs) -> str:
    seeds = counted(runs.seeds, "seed") + (f" from {runs.first_seed} on {runs.device}" if runs.device else " planned")
    return seeds + f", {runs.diverged:,} diverged" * bool(runs.diverged) + f", error rate {_chance(runs.error_rate)}"


def protocol_lines(runs: Runs) -> list[str]:
    """What all methods share, and then a line for each."""
    entries = [f"{key}: {value}" for key, value in runs.protocol.items()]
    entries += [f"{name} in {', '.join(values)}" for name, values in runs.over.items()]
    own = [entry for entry in entries if entry.startswith("method ")]
    return ["; ".join(entry for entry in entries if entry not in own), *own]


def experiment_summary(result: ClaimResult) -> list[str]:
    """Its intervals, its sample and its protocol; nothing if the claim is not an experiment."""
    if not (runs := result.experiment):
        return []
    lines = [statistic_line(each, runs.seeds) for each in runs.statistics[:_MOST_STATISTICS]]
    more = len(runs.statistics) - len(lines)
    return _tidy([*lines, f"and {more:,} more" * bool(more), sample_line(runs), *protocol_lines(runs)])


def evidence(result: ClaimResult) -> list[str]:
    """Why the claim got its verdict, a line for each fact."""
    lines = []
    witness = result.witness
    if wrong := first_wrong_link(result):
        lines.append(f"{link_blame(result)}: {wrong[1].show}")
        witness = witness or wrong[1].witness
    lines.append(result.reason or (wrong[1].reason if wrong else ""))
    if witness:
        lines.append(f"witness: {assignments(witness)}")
    if comparison := leading_comparison(result):
        sides = f"{claimed_name(comparison)} {comparison.claimed.text}"
        sides += f", {measured_name(result)} {comparison.measured.text}"
        sides += f" for {comparison.quantity}" * bool(comparison.quantity)
        elsewhere = comparison.point and comparison.point != witness
        lines.append(f"{sides} at {assignments(comparison.point)}" if elsewhere else sides)
    lines += remedies(result) + experiment_summary(result)
    if not is_plain_pass(result) or result.weight:
        lines += [result.note and f"note: {result.note}", result.reduction and f"taken on faith: {result.reduction}"]
    if result.file and not is_plain_pass(result):
        lines.append(f"at {whereabouts(result)}")
    if result.gaps:
        lines.append(f"gap: uses {', '.join(result.gaps)}, neither proved nor assumed")
    return _tidy(lines)


def account(result: ClaimResult) -> str:
    """All that the reader of a failed test needs."""
    lines = [
        f"{', '.join(filter(None, (result.verdict, expectation(result))))}: {result.show or result.statement}",
        *(f"given: {given}" for given in result.given),
        *evidence(result),
        about_the_constant(result),
        result.reproduce and f"reproduce: {result.reproduce}",
    ]
    return "\n".join(_tidy(lines))


def grounds(result: ClaimResult) -> list[str]:
    """The argument, and all that it takes on trust."""
    lines = [
        f"property {number}: {known.text}" + f" ({reading(known)})" * bool(reading(known))
        for number, known in enumerate(result.properties, 1)
    ]
    lines += result.argument
    for number, link in enumerate(result.links, 1):
        lines.append(f"link {number}, {link.verdict}: {link.show}")
        lines += [f"  {step}" for step in (link.reason, *link.argument) if step]
    reduction = "" if result.weight or not is_plain_pass(result) else result.reduction  # else `evidence` has it
    labelled = [("cited", result.cite), ("taken on faith", reduction), ("trusted", "; ".join(result.trusted))]
    return _tidy(lines + [f"{label}: {text}" for label, text in labelled if text])


def _tidy(lines: Sequence[str]) -> list[str]:
    return [one_line(without_calls_of_between(line)) for line in lines if line]
