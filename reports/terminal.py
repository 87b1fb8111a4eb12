"""The terminal view: a line for each claim and one for the run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lemmacheck.reports import wording
from lemmacheck.reports.text import one_line

if TYPE_CHECKING:
    from lemmacheck.reports.record import ClaimResult, Record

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
    columns = [
        _paint("ok  ", "good", colour) if result.passed else _paint("FAIL", "bad", colour),
        _paint(f"{result.verdict:<12}", wording.TONES[result.verdict], colour),
        f"{one_line(result.id):<28}",
        _paint(f"{wording.duration(result.seconds):>7}", "faint", colour),
    ]
    below = wording.evidence(result) if detail or not wording.is_plain_pass(result) else []
    if result.values and not below and not result.best:
        below.append(one_line(f"with {wording.assignments(result.values)}"))
    if result.best:
        below.append(one_line(wording.best_constant(result.best)))
    if detail:
        below += wording.grounds(result)
    head = f"{' '.join(columns)}  {', '.join(remarks)}".rstrip()
    return "\n".join([head, *(_INDENT + line for line in below)])


def summary_line(record: Record, *, colour: bool) -> str:
    tone = "good" if wording.all_passed(record) else "bad"
    return f"{wording.totals(record)}. {_paint(wording.gate(record), tone, colour)}"


def _paint(text: str, tone: str, colour: bool) -> str:
    return f"\x1b[{_ANSI[tone]}m{text}\x1b[0m" if colour else text
