"""What the HTML and the PDF report of an audit show, with its formulas typeset."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from lemmacheck.reports import latex
from lemmacheck.reports.audit import wording
from lemmacheck.reports.audit.record import Audit, AuditStep, Spelt
from lemmacheck.reports.content import Formula
from lemmacheck.reports.text import abridged, one_line, printable

_LONGEST_TEXT = 2000
Typesetter = Callable[[str], str | None]


class Detail(Struct):
    label: str
    formulas: list[Formula]
    words: str


class AuditStepView(Struct):
    anchor: str
    place: str
    status: str
    tone: str
    section: str  # empty unless one starts here
    formula: Formula
    details: list[Detail]
    excerpt: list[tuple[int, str, bool]]  # with whether the sign stands on that line
    review: str
    is_known: bool


class StatusCount(Struct):
    status: str
    tone: str
    count: int
    meaning: str


class AuditView(Struct):
    title: str
    provenance: str
    overview: str
    gate: str
    passed: bool
    caution: str
    counts: list[StatusCount]
    problems: list[str]
    steps: list[AuditStepView]

    def formulas(self) -> Iterator[Formula]:
        for step in self.steps:
            yield from (step.formula, *(formula for detail in step.details for formula in detail.formulas))


def _formula(spelt: Spelt, typeset: Typesetter) -> Formula:
    pieces = [typeset(piece) or "" for piece in latex.pieces(spelt.latex)]
    return Formula(printable(abridged(spelt.text, _LONGEST_TEXT)), pieces if all(pieces) else [])


def _details(step: AuditStep, typeset: Typesetter) -> Iterator[Detail]:
    def detail(label: str, *formulas: Spelt, words: str = "") -> Detail:
        return Detail(label, [_formula(each, typeset) for each in formulas], one_line(words, _LONGEST_TEXT))

    is_suspect = step.status == "suspect"
    yield from (detail("Where", words=f"{name} is {meaning}") for name, meaning in step.names.items())
    yield from (detail("Premise", each, words=f"{each.file}:{each.line}") for each in step.premises)
    yield from [detail("Reduced to", step.core)] if step.core else []
    yield from [detail("Even if" if is_suspect else "If", *step.conditions)] if step.conditions else []
    yield from [detail("Witness", words=wording.witness(step))] if is_suspect else []
    yield from [detail("Why", words=step.reason)] if step.reason else []
    if step.compare:
        yield detail("Compare", step.compare, words=f"{step.compare.file}:{step.compare.line}")
    if step.repair and is_suspect:
        yield from (detail("Repair", words=wording.repair(step)), detail("Repaired", step.repair.step))


def view_of(audit: Audit, typeset: Typesetter) -> AuditView:
    steps = [
        AuditStepView(
            anchor=f"step-{k + 1}",
            place=one_line(wording.place(step)),
            status=step.status,
            tone=wording.TONES[step.status],
            section=one_line(step.section) * (k == 0 or step.section != audit.steps[k - 1].section),
            formula=_formula(step.understood or Spelt(text=step.source, latex=step.source), typeset),
            details=list(_details(step, typeset)),
            excerpt=[(number, one_line(line), number == step.line) for number, line in step.excerpt.items()],
            review=one_line(wording.for_a_review(step), _LONGEST_TEXT) if step.status == "suspect" else "",
            is_known=step.is_known,
        )
        for k, step in enumerate(audit.steps)
    ]
    return AuditView(
        title=one_line(audit.title or audit.document),
        provenance=one_line(f"{audit.document} · lemmacheck {audit.version}"),
        overview=wording.overview(audit),
        gate=one_line(wording.gate(audit)),
        passed=audit.passed,
        caution=wording.CAUTION,
        counts=[StatusCount(x, wording.TONES[x], count, wording.MEANINGS[x]) for x, count in audit.counts.items()],
        problems=list(map(one_line, audit.problems)),
        steps=steps,
    )
