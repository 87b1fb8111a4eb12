"""The results record: everything that a run found, as data. Every view is drawn from it alone."""

import math
from collections.abc import Iterable
from typing import Any, Literal, get_args

import msgspec

FORMAT = 1
DEFAULT_TOLERANCE = 0.01

Verdict = Literal["proved", "refuted", "ill-posed", "unknown", "supported", "contradicted", "assumed", "error"]
Weight = Literal["result", "proof", "misprint", "wording", "ours"]  # of a finding, heaviest first
Bound = Literal["upper", "lower", "exact", "range", "outside"]


class Part(msgspec.Struct, kw_only=True, omit_defaults=True):
    """Keys at their default are left out of the JSON."""


class Figure(Part, kw_only=True):
    """A number as decimal bounds, rounded outward."""

    lower: str
    upper: str
    text: str  # a short form for people, such as "2.47487" or "1/400"


class Comparison(Part, kw_only=True):
    """The two sides of an inequality or equation at the failing point, or else at the tightest point found."""

    bound: Bound = "upper"  # what `claimed` is said to be for `measured`
    strict: bool = False  # whether equal sides fail it
    claimed: Figure
    measured: Figure
    ratio: Figure | None = None  # measured/claimed, where claimed > 0
    margin: Figure  # the room to spare, which is negative where the claim fails
    point: dict[str, str] = {}
    quantity: str = ""  # what is measured, if an experiment's claim compares several
    # Certified: the values at a witness, or of a claim with no variables. Sampled: a tighter point may exist.
    # Estimated: by an experiment; a figure's text is the estimate, and its bounds are the confidence interval.
    basis: Literal["certified", "sampled", "estimated"]


def drawable(values: Iterable[float]) -> list[float | None]:
    """As a plot holds them: to six digits, and None for what is not finite."""
    return [float(f"{value:.6g}") if math.isfinite(value) else None for value in values]


class Series(Part, kw_only=True):
    """One more curve of a plot. Those with the same name share a colour and an entry in the legend."""

    name: str
    y: list[float | None] = []
    x: list[float] = []  # if it is not the plot's
    lower: list[float | None] = []  # with `upper`, a band; None where it is unbounded
    upper: list[float | None] = []
    claimed: bool = False  # drawn dashed, as a bound or a target is


class Plot(Part, kw_only=True):
    """Both sides along one variable, with the others held at the comparison's point; or any named series."""

    variable: str
    x: list[float]
    measured: list[float | None] = []  # None where a given fails or the side is undefined
    claimed: list[float | None] = []
    mark: float | None = None  # x at the comparison's point
    log_x: bool = False
    discrete: bool = False
    series: list[Series] = []
    log_y: bool | None = None  # None leaves it to the values
    title: str = ""
    quantity: str = ""  # the vertical axis's title
    held: dict[str, str] = {}  # the variables that keep one value along it
    labels: list[str] = []  # one for each x, which then names a case: points are not joined, and bands are bars


class Statistic(Part, kw_only=True):
    """One number that an experiment estimated."""

    name: str  # as in the claim
    point: dict[str, str] = {}  # of the experiment's axis
    value: Figure  # the estimate as its text, within its confidence interval
    method: str
    successes: int | None = None  # of a share
    bound: Bound | None = None  # what the claim sets on it, if that is one thing


class Runs(Part, kw_only=True):
    """What an experiment ran, and what it estimated."""

    seeds: int
    first_seed: int = 0  # the others follow it
    error_rate: float  # the chance that any of the intervals misses
    device: str = ""  # empty if the runs did not finish
    protocol: dict[str, str]  # the whole set-up, in words
    methods: list[str] = []
    over: dict[str, list[str]] = {}  # the axis's values
    diverged: int = 0  # seeds with a measurement that is not finite
    statistics: list[Statistic] = []


class Best(Part, kw_only=True):
    """A certified enclosure of the best value of a constant."""

    name: str
    lower: str
    upper: str
    printed: str = ""
    closed_form: str = ""
    exact: bool = False  # whether the closed form is proved, and not only guessed
    side: Literal["least", "greatest"] = "least"  # which of the values that serve is the best
    safe: str = ""  # the best value with which the claim was proved


class StatedProperty(Part, kw_only=True):
    """Of an arbitrary function, as one claim reads it."""

    text: str
    latex: str = ""
    own: list[str] = []  # it holds for all their values
    parameters: list[str] = []  # these are the claim's


class Outcome(Part, kw_only=True):
    """What was found about one formula: a whole claim, or one link of a chain."""

    verdict: Verdict
    show: str = ""
    show_latex: str = ""
    reason: str = ""  # one or two plain sentences
    argument: list[str] = []  # the proof in steps; two leading spaces a level
    # The same words with each formula as LaTeX between dollars; empty if they have no formula.
    reason_latex: str = ""
    argument_latex: list[str] = []
    witness: dict[str, str] | None = None  # exact formulas
    witness_latex: str = ""
    comparison: Comparison | None = None
    plot: Plot | None = None
    line: int = 0  # in the claim's file


class ClaimResult(Outcome, kw_only=True):
    id: str
    origin: str = ""  # the name of its Origin; ids are unique within one
    file: str = ""  # in which it stands, which may be one that its origin includes
    expect: Verdict = "proved"
    weight: Weight | None = None
    tolerance: float = DEFAULT_TOLERANCE
    sweep: str = ""  # the id of the claim of whose grid this is a point
    swept: dict[str, str] = {}  # the point
    seconds: float
    given: list[str] = []
    given_latex: list[str] = []
    definitions_latex: list[str] = []  # the `define` entries that the claim uses
    constant: dict[str, str] = {}  # the printed values; an empty one if only the best is asked for
    exists: list[str] = []
    computed: list[str] = []  # names whose values, among the givens, come from trusted code
    values: dict[str, str] = {}  # found for the unknowns
    properties: list[StatedProperty] = []
    title: str = ""
    note: str = ""
    source: str = ""
    tags: list[str] = []
    statement: str = ""  # the paper's assertion in words
    reduction: str = ""  # why the formula settles the statement; taken on faith
    cite: str = ""
    uses: list[str] = []
    gaps: list[str] = []  # those of `uses` that are neither proved nor assumed
    repairs: str = ""
    links: list[Outcome] = []
    experiment: Runs | None = None
    plots: list[Plot] = []  # beside `plot`, shown as a grid
    best: Best | None = None
    hopeless: str = ""  # why no value of the constant repairs a refuted claim
    holds_for: str = ""  # one more given, with which a refuted claim is proved
    trusted: list[str] = []
    reproduce: str = ""  # a shell command
    certificate: dict[str, Any] | None = None  # what `replay` hands to the kernel
    certificate_file: str = ""  # where version 0.1.0 put a large one instead; relative to the record

    @property
    def passed(self) -> bool:
        return self.verdict == self.expect

    def _repr_html_(self) -> str:
        return Record(claims=[self])._repr_html_()


class Origin(Part, kw_only=True):
    """A claims file or a paper."""

    name: str
    title: str = ""
    note: str = ""
    define: dict[str, str] = {}
    functions: dict[str, list[str]] = {}
    networks: dict[str, dict[str, Any]] = {}  # by name: "source", "inputs", and its formula or its layers
    unchecked_displays: int | None = None  # those of a LaTeX document that were not opted in


Regression = Literal["weaker", "vanished", "error grew", "not measured", "statement changed", "new and failing"]
ChangeKind = Literal[Regression, "still failing", "tightened", "improved", "new"]


class Change(Part, kw_only=True):
    id: str
    origin: str = ""
    kind: ChangeKind
    detail: str

    @property
    def fails(self) -> bool:
        return self.kind in get_args(Regression)


class Baseline(Part, kw_only=True):
    """How a run differs from an earlier one."""

    name: str = ""
    changes: list[Change] = []


class Record(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    version: str = ""
    seed: int = 0
    origins: list[Origin] = []
    baseline: Baseline | None = None
    unfinished: int = 0  # claims that an interrupted run did not reach
    claims: list[ClaimResult]

    @property
    def passed(self) -> bool:
        """Against a baseline only the changes count."""
        if self.unfinished:
            return False
        if self.baseline:
            return not any(change.fails for change in self.baseline.changes)
        return bool(self.claims) and all(claim.passed for claim in self.claims)

    def _repr_html_(self) -> str:
        from lemmacheck.reports.notebook import render_notebook

        return render_notebook(self)
