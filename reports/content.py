"""What the HTML and PDF reports say, as plain data. Their templates only lay it out."""

from msgspec import Struct


class Formula(Struct):
    text: str
    pieces: list[str]  # the typesetter's markup, between which a line may break; none means show the text


class TraitView(Struct):
    """A property of an arbitrary function."""

    formula: Formula
    reading: str


class Reference(Struct):
    """A claim, as another part of the report names it."""

    id: str
    anchor: str  # empty when the claim is not in this report
    label: str
    tone: str


class RelationView(Struct):
    name: str
    claims: list[Reference]
    more: int


class Cell(Struct):
    name: str
    value: str
    detail: str


class Figures(Struct):
    claimed: Cell
    measured: Cell
    closeness: Cell
    basis: str
    where: str
    remark: str  # the basis, and what else a finding must say


class StepView(Struct):
    depth: int
    text: str


class Check(Struct):
    """One formula and what was found about it."""

    verdict: str
    tone: str
    show: Formula | None
    reason: str
    witness: Formula | None
    argument: list[StepView]
    figures: Figures | None
    plot: str


class EntryView(Struct, kw_only=True):
    ref: Reference
    title: str
    origin: str  # its file and line, or else its paper if the report has several
    passed: bool
    expectation: str
    time: str
    statement: str
    given: list[Formula]
    definitions: list[Formula]
    constants: str
    properties: list[TraitView]
    check: Check
    runs: list[Cell]  # an experiment's intervals, sample and protocol
    plots: list[str]
    links: list[Check]
    blame: str
    wrong_link: int  # its number from 1, or 0
    lead: Check  # the check that explains the verdict: the claim's own, completed from its first wrong link
    best: list[Cell]
    repair: str  # what is true instead of a refuted claim
    relations: list[RelationView]
    remedies: list[RelationView]  # the relations that a finding repeats
    faith: list[Cell]
    facts: list[Cell]
    reproduce: str
    lemmas: list[Reference]  # all that it uses directly


class Section(Struct):
    title: str
    name: str
    note: str
    entries: list[EntryView]


class SweepRow(Struct):
    values: list[str]
    ref: Reference
    figures: Figures | None


class Curve(Struct):
    label: str  # the values of the parameters that are held
    plot: str


class Sweep(Struct):
    id: str
    title: str
    show: Formula | None
    names: list[str]
    rows: list[SweepRow]
    curves: list[Curve]


class Difference(Struct):
    """A change against the baseline. The reference's label and tone are the change's."""

    ref: Reference
    detail: str


class CountView(Struct):
    verdict: str
    tone: str
    count: int


class Document(Struct, kw_only=True):
    title: str
    provenance: str
    passed: bool
    gate: str
    counts: list[CountView]
    changes: list[Difference] | None  # None if there is no baseline
    findings: list[EntryView]
    sweeps: list[Sweep]
    sections: list[Section]
    glossary: dict[str, str]
