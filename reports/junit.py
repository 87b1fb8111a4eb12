"""The JUnit XML view: a suite for each file or paper, and a case for each claim."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lemmacheck.reports import wording
from lemmacheck.reports.record import Change, ClaimResult, Record
from lemmacheck.reports.text import one_line


def render_junit(record: Record) -> str:
    changes: dict[tuple[str, str], list[Change]] = {}
    for change in record.baseline.changes if record.baseline else ():
        changes.setdefault((change.origin, change.id), []).append(change)
    cases = [_case(claim, changes.pop((claim.origin, claim.id), [])) for claim in record.claims]
    cases += [_vanished(change) for change, *_ in changes.values()]
    by_origin: dict[str, list[Element]] = {}
    for case in cases:
        by_origin.setdefault(case.attrib["classname"], []).append(case)
    root = Element("testsuites", _counts(cases), name="lemmacheck")
    for origin, members in by_origin.items():
        SubElement(root, "testsuite", _counts(members), name=origin).extend(members)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _counts(cases: list[Element]) -> dict[str, str]:
    statuses = [case[0].tag for case in cases]
    return {
        "tests": str(len(cases)),
        "failures": str(statuses.count("failure")),
        "errors": str(statuses.count("error")),
        "skipped": str(statuses.count("skipped")),
        "time": f"{sum(float(case.attrib['time']) for case in cases):.3f}",
    }


def _named(subject: ClaimResult | Change, seconds: float) -> Element:
    origin = one_line(subject.origin) or "claims"
    return Element("testcase", classname=origin, name=one_line(subject.id), time=f"{seconds:.3f}")


def _vanished(change: Change) -> Element:
    case = _named(change, 0)
    SubElement(case, "failure", message=change.kind, type=change.kind).text = one_line(change.detail)
    return case


def _case(claim: ClaimResult, changes: Sequence[Change]) -> Element:
    case = _named(claim, claim.seconds)
    if claim.file:
        case.attrib |= {"file": one_line(claim.file), "line": str(wording.line_of(claim))}
    body = "\n".join([*(one_line(f"{change.kind}: {change.detail}") for change in changes), wording.account(claim)])
    verdict = ", ".join(filter(None, (claim.verdict, wording.expectation(claim))))
    if worse := next((change for change in changes if change.fails), None):
        SubElement(case, "failure", message=worse.kind, type=claim.verdict).text = body
    elif not claim.passed and changes:
        SubElement(case, "skipped", message=f"still failing: {verdict}").text = body
    elif not claim.passed:
        status = "error" if claim.verdict == "error" else "failure"
        SubElement(case, status, message=verdict, type=claim.verdict).text = body
    elif claim.verdict == "assumed":
        SubElement(case, "skipped", message=one_line(f"assumed: {claim.cite}"))
    else:
        SubElement(case, "system-out").text = body
    return case
