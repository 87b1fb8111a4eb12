"""The Markdown view: a summary for a CI job's page."""

import re

from lemmacheck.reports import wording
from lemmacheck.reports.record import Change, Record
from lemmacheck.reports.standing import Standing, findings, standings
from lemmacheck.reports.text import one_line

# GitHub drops a job summary larger than 1 MiB, so each list stops well short of a quarter of that.
_SECTION_BYTES = 240_000
# Markup, and the seeds of GitHub's automatic links, mentions, emoji and mathematics.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$@!]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)")


def render_markdown(record: Record) -> str:
    everyone = standings(record)
    qualify = len({claim.origin for claim in record.claims}) > 1
    blocks = [f"## {mark(record.passed)} lemmacheck", f"{wording.overview(record)} {wording.gate(record)}"]
    if record.baseline and record.baseline.changes:
        blocks += ["### Changes against the baseline", within_budget(list(map(_change, record.baseline.changes)))]
    if found := findings(everyone):
        blocks += ["### Findings", within_budget([_finding(standing, qualify) for standing in found])]
    if supported := [standing for standing in everyone if standing.claim.experiment and standing not in found]:
        listed = within_budget([_finding(standing, qualify) for standing in supported])
        blocks += ["<details><summary>Supported by experiment</summary>", listed, "</details>"]
    if everyone:
        header = "| | Claim | Verdict | Claimed | Measured | Ratio or margin | Time |\n|---|---|---|--:|--:|---|--:|\n"
        table = header + within_budget([_row(standing, qualify) for standing in everyone])
        blocks += ["<details><summary>All claims</summary>", table, "</details>"]
    return "\n\n".join(blocks) + "\n"


def _change(change: Change) -> str:
    return f"- {mark(not change.fails)} **{change.kind}**: {escaped(f'{change.id}: {change.detail}')}"


def _finding(standing: Standing, qualify: bool) -> str:
    claim = standing.claim
    facts = [
        claim.show or claim.statement,
        claim.given and wording.without_calls_of_between(f"given: {'; '.join(claim.given)}"),
    ]
    facts += wording.evidence(claim)
    if indirect := [gap.id for gap in standing.gaps if gap.id not in claim.gaps]:
        facts.append(f"gap: rests on {', '.join(indirect)}, neither proved nor assumed")
    if constant := wording.about_the_constant(claim):
        facts.append(constant)
    facts += [f"repaired by {repair.claim.id} ({repair.label})" for repair in standing.repaired_by]
    verdict = ", ".join(filter(None, (standing.label, standing.expectation, claim.weight and f"weight {claim.weight}")))
    head = f"- {mark(standing.passed)} **{verdict}**: {_name(standing, qualify)}"
    return "\n".join([head, *(f"  - {escaped(str(fact))}" for fact in facts if fact)])


def _row(standing: Standing, qualify: bool) -> str:
    figures = ["", "", ""]
    if comparison := wording.leading_comparison(standing.claim):
        name, value = wording.closeness(comparison)
        measured = comparison.measured.text + " (the formula's)" * bool(standing.claim.reduction)
        figures = [f"{wording.sign(comparison)} {comparison.claimed.text}", measured]
        figures.append(f"{name} {value} ({comparison.basis})")
    figures.append(wording.duration(standing.claim.seconds))
    cells = [mark(standing.passed), _name(standing, qualify), standing.label, *map(escaped, figures)]
    return f"| {' | '.join(cells)} |"


def _name(standing: Standing, qualify: bool) -> str:
    claim = standing.claim
    return escaped(f"{claim.id} ({claim.origin})" if qualify else claim.id)


def mark(passed: bool) -> str:
    return "✅" if passed else "❌"


def escaped(text: str, limit: int = 600) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text, limit).strip())


def within_budget(items: list[str]) -> str:
    size = 0
    for count, item in enumerate(items):
        size += len(item.encode())
        if size > _SECTION_BYTES:
            return "\n".join([*items[:count], "", f"… and {len(items) - count:,} more."])
    return "\n".join(items)
