"""What the HTML and PDF reports say, as plain data. Their templates only lay it out."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import astuple, replace

_LONG_STEP = 700  # characters


class Formula(Struct):
    text: str
    pieces: list[str]  # the typesetter's markup, between which a line may break; none means show the text


Prose = list[str | Formula]


class TraitView(Struct):
    """A property of an arbitrary function."""

    formula: Formula
    reading: str


class Reference(Struct):
    """A claim, as another part of the report names it."""

    id: str
    anchor: str  # empty when the claim is not set out in this report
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


class Passage(Struct):
    name: str
    words: Prose


class Figures(Struct):
    claimed: Cell
    measured: Cell
    closeness: Cell
    sign: str  # which way the claimed value bounds the other
    is_reduced: bool  # whether the value is that of a formula to which the paper's statement was reduced
    basis: str
    where: str


class ArgumentStep(Struct):
    words: Prose
    steps: list["ArgumentStep"]  # those that justify it, or that follow in its case
    is_open: bool  # whether a page that can fold them shows them at first

    @property
    def is_long(self) -> bool:
        return sum(len(part if isinstance(part, str) else part.text) for part in self.words) > _LONG_STEP

    @property
    def opening(self) -> Prose:
        """What stands for a long step until it is opened: its words up to the start of its first formula."""
        first, *rest = self.words[:2]
        start = [replace(part, pieces=part.pieces[:2]) for part in (first, *rest) if isinstance(part, Formula)]
        return [first[: _LONG_STEP // 6], *start] if isinstance(first, str) else [*start]


class Picture(Struct):
    svg: str
    caption: str


class Check(Struct):
    """One formula and what was found about it."""

    verdict: str
    tone: str
    show: Formula | None
    reason: Prose
    witness: Formula | None
    argument: list[ArgumentStep]
    figures: Figures | None
    plot: Picture | None


class Mention(Struct):
    """A claim in one line."""

    ref: Reference
    title: Prose
    says: Prose
    remark: str


class RepairView(Struct):
    """A claim that corrects another."""

    ref: Reference
    title: Prose
    show: Formula | None
    given: list[Formula]


class RowView(Struct):
    """A claim in a table."""

    ref: Reference
    title: Prose
    passed: bool
    expectation: str
    figures: Figures | None
    remarks: list[Passage]  # what must be said of a claim that is not set out


class EntryView(Struct, kw_only=True):
    """A claim, set out."""

    ref: Reference
    title: Prose
    passed: bool
    expectation: str
    weight: str
    time: str
    note: Prose
    statement: Prose
    given: list[Formula]
    definitions: list[Formula]
    constants: str
    properties: list[TraitView]
    check: Check
    runs: list[Cell]  # an experiment's intervals, sample and protocol
    plots: list[Picture]
    links: list[Check]
    wrong_link: int  # its number from 1, or 0
    best: list[Cell]
    repair: str  # what is true instead of a refuted claim
    repaired_by: list[RepairView]
    relations: list[RelationView]
    faith: list[Passage]
    facts: list[Cell]
    trusted: list[str]
    reproduce: str


class Group(Struct):
    """The findings of one weight."""

    name: str
    mentions: list[Mention]
    names: list[Reference]  # of findings too slight for a line each
    more: int


class Section(Struct):
    """One paper or file."""

    title: Prose
    name: str
    summary: Prose
    headline: str
    groups: list[Group]
    findings: list[EntryView]
    others: list[EntryView]
    rows: list[RowView]


class SweepRow(Struct):
    values: list[str]
    row: RowView


class Sweep(Struct):
    id: str
    title: Prose
    show: Formula | None
    names: list[str]
    rows: list[SweepRow]
    curves: list[Picture]


class Node(Struct):
    """A claim that uses another, or is used."""

    ref: Reference
    title: Prose
    uses: list[str]
    is_broken: bool  # whether a claim that uses it has a gap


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
    heading: Prose
    provenance: str
    headline: str
    gate: str
    gate_tone: str  # good only if there is no finding either
    counts: list[CountView]
    changes: list[Difference] | None  # None if there is no baseline
    sweeps: list[Sweep]
    sections: list[Section]
    dependencies: list[list[Node]]  # for each section
    left_out: int  # claims that are not set out
    glossary: dict[str, str]


def formulas_in(part: object) -> Iterator[Formula]:
    if isinstance(part, Formula):
        yield part
    elif isinstance(part, Struct | list):
        for inner in astuple(part) if isinstance(part, Struct) else part:
            yield from formulas_in(inner)
