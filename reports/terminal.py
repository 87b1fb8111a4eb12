"""The terminal view: a line for each claim and one for the run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lemmacheck.reports import wording
from lemmacheck.reports.text import one_line

if TYPE_CHECKING:
    from lemmacheck.reports.record import Change, ClaimResult, Record

_ANSI = {"good": "32", "bad": "31", "open": "33", "neutral": "36", "faint": "2"}
_INDENT = " " * 7


def claim_lines(result: ClaimResult, *, colour: bool, detail: bool = False) -> str:
    """The claim's line, and under it the evidence for anything but a plain pass. There is no final newline."""
    remarks = []
    if comparison := wording.leading_comparison(result):
        name, value = wording.closeness(comparison)
        remarks.append(f"{name} {one_line(value, 60)} ({comparison.basis})")
    if expectation := wording.expectation(result):
        remarks.append(expectation)
    if result.weight:
        remarks.append(f"weight {result.weight}")
    is_apt = result.passed or wording.is_trouble(result.verdict)
    columns = [
        paint("ok  ", "good", colour) if result.passed else paint("FAIL", "bad", colour),
        paint(f"{result.verdict:<12}", wording.TONES[result.verdict] if is_apt else "bad", colour),
        f"{one_line(result.id):<28}",
        paint(f"{wording.duration(result.seconds):>7}", "faint", colour),
    ]
    below = (
        wording.evidence(result) if detail or not wording.is_plain_pass(result) else wording.experiment_summary(result)
    )
    if result.values and not below and not result.best:
        below.append(one_line(f"with {wording.assignments(result.values)}"))
    if constant := wording.about_the_constant(result):
        below.append(one_line(constant))
    if detail:
        below += wording.grounds(result)
    head = f"{' '.join(columns)}  {', '.join(remarks)}".rstrip()
    return "\n".join([head, *(_INDENT + line for line in below)])


def summary_line(record: Record, *, colour: bool) -> str:
    """After a line for each change against the baseline, if there is one."""
    tone = "good" if record.passed else "bad"
    changes = "".join(_change_line(change, colour) for change in record.baseline.changes) if record.baseline else ""
    return f"{changes}{wording.overview(record)} {paint(wording.gate(record), tone, colour)}"


def _change_line(change: Change, colour: bool) -> str:
    kind = paint(f"{change.kind:<17}", wording.change_tone(change), colour)
    return f"{kind} {one_line(change.id)}: {one_line(change.detail)}\n"


def paint(text: str, tone: str, colour: bool) -> str:
    return f"\x1b[{_ANSI[tone]}m{text}\x1b[0m" if colour else text
