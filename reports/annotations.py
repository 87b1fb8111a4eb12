"""GitHub Actions' workflow commands, which put each finding beside its line."""

from lemmacheck.reports import wording
from lemmacheck.reports.record import ClaimResult, Record
from lemmacheck.reports.text import printable

_IN_MESSAGES = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(level: str, title: str, message: str, file: str = "", line: int = 0) -> str:
    named = {"file": file, "line": str(line or ""), "title": title}
    properties = (f"{key}={printable(value).translate(_IN_PROPERTIES)}" for key, value in named.items() if value)
    return f"::{level} {','.join(properties)}::{printable(message).translate(_IN_MESSAGES)}"


def _about(level: str, label: str, claim: ClaimResult, opening: str) -> str:
    message = "\n".join([opening, *wording.evidence(claim)])
    return annotation(level, f"{claim.id}: {label}", message, claim.file, wording.line_of(claim))


def render_annotations(record: Record) -> list[str]:
    """Errors for what fails the gate, and warnings for the failures that a baseline excuses."""
    if record.baseline is None:
        failed = (claim for claim in record.claims if not claim.passed)
        return [
            _about("error", claim.verdict, claim, f"{wording.expectation(claim)}: {claim.show}") for claim in failed
        ]
    claims, lines = {(claim.origin, claim.id): claim for claim in record.claims}, []
    for change in record.baseline.changes:
        if change.kind == "vanished":
            lines.append(annotation("error", f"{change.id}: {change.kind}", change.detail))
        elif change.fails or change.kind == "still failing":
            level = "error" if change.fails else "warning"
            lines.append(_about(level, change.kind, claims[change.origin, change.id], change.detail))
    return lines
