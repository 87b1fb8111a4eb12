"""The JUnit XML view: a suite for each file or paper, and a case for each claim."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lemmacheck.reports import wording
from lemmacheck.reports.record import ClaimResult, Record
from lemmacheck.reports.text import one_line


def render_junit(record: Record) -> str:
    by_origin: dict[str, list[ClaimResult]] = {}
    for claim in record.claims:
        by_origin.setdefault(one_line(claim.origin) or "claims", []).append(claim)
    root = Element("testsuites", _counts(record.claims), name="lemmacheck")
    for origin, claims in by_origin.items():
        SubElement(root, "testsuite", _counts(claims), name=origin).extend(_case(claim, origin) for claim in claims)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _status(claim: ClaimResult) -> str | None:
    if claim.passed:
        return "skipped" if claim.verdict == "assumed" else None
    return "error" if claim.verdict == "error" else "failure"


def _counts(claims: list[ClaimResult]) -> dict[str, str]:
    statuses = [_status(claim) for claim in claims]
    return {
        "tests": str(len(claims)),
        "failures": str(statuses.count("failure")),
        "errors": str(statuses.count("error")),
        "skipped": str(statuses.count("skipped")),
        "time": f"{sum(claim.seconds for claim in claims):.3f}",
    }


def _case(claim: ClaimResult, origin: str) -> Element:
    case = Element("testcase", classname=origin, name=one_line(claim.id), time=f"{claim.seconds:.3f}")
    verdict = ", ".join(filter(None, (claim.verdict, wording.expectation(claim))))
    lines = [
        f"{verdict}: {claim.show or claim.statement}",
        *(f"given: {given}" for given in claim.given),
        *wording.evidence(claim),
        claim.best and wording.best_constant(claim.best),
        claim.reproduce and f"reproduce: {claim.reproduce}",
    ]
    body = "\n".join(one_line(line) for line in lines if line)
    status = _status(claim)
    if status is None:
        SubElement(case, "system-out").text = body
    elif status == "skipped":
        SubElement(case, status, message=one_line(f"assumed: {claim.cite}"))
    else:
        SubElement(case, status, message=verdict, type=claim.verdict).text = body
    return case
