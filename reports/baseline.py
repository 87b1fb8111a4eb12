"""A record cut down to what the gate compares, so that it is small and changes only when a claim does."""

from typing import TypeVar

from msgspec.structs import replace

from lemmacheck.reports.record import ClaimResult, Outcome, Record
from lemmacheck.reports.storage import to_json

T = TypeVar("T", bound=Outcome)


def _bare(outcome: T) -> T:
    wordless = replace(outcome, reason="", reason_latex="", argument=[], argument_latex=[])
    return replace(wordless, show_latex="", witness_latex="", plot=None, line=0)


def _bare_claim(claim: ClaimResult) -> ClaimResult:
    return replace(
        _bare(claim),
        seconds=0,
        links=list(map(_bare, claim.links)),
        plots=[],
        given_latex=[],
        definitions_latex=[],
        properties=[],
        note="",
        trusted=[],
        reproduce="",
        certificate=None,
        certificate_file="",
    )


def render_baseline(record: Record) -> bytes:
    return to_json(replace(record, claims=list(map(_bare_claim, record.claims)), baseline=None))
