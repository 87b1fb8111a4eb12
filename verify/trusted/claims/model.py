"""Claims as their authors state them, in a file or in Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from lemmacheck.reports.record import DEFAULT_TOLERANCE, Plot, Verdict, Weight

if TYPE_CHECKING:
    from lemmacheck.verify.trusted.claims.computed import Computed


class SympyObject(Protocol):
    @property
    def free_symbols(self) -> set[Any]: ...


Formula = str | int | Fraction | SympyObject
Place = tuple[str | int, ...]  # the keys that lead to a value in a claims file


class Location(NamedTuple):
    file: str
    line: int
    links: tuple[int, ...] = ()  # the line of each link of a chain


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """What is run once for each seed: a model trained on a target, or else `trial`. The fields are a file's keys."""

    target: Formula | None = None
    domain: Formula | Sequence[Formula] = ()  # the claim's givens, if there is none
    inputs: Formula | Sequence[Formula] = ()  # what the model is fed, if not the domain's variables
    model: str = ""
    protocol: Mapping[str, object] = field(default_factory=dict)
    points: Formula | None = None  # on which it is trained
    # trial(seeds, device, **parameters) gives each measurement's values, one for each seed.
    trial: Callable[..., Mapping[str, Any]] | None = None
    seeds: int = 100
    error_rate: float = 0.001
    over: Mapping[str, Sequence[Formula | float] | str] = field(default_factory=dict)  # one parameter's values
    # Each method's changes to the set-up, or its keyword arguments for `trial`.
    methods: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    curves: bool = True  # whether the report draws the errors' quantiles and the fitted curves
    place: Place = field(default=(), repr=False, compare=False)  # of its table, if a file holds it


@dataclass(frozen=True)
class Claim:
    """For all values of its variables that meet every `given`, `show` holds. The fields are a claims file's keys."""

    id: str
    _: KW_ONLY
    show: Formula | None = None
    given: Formula | Sequence[Formula] = ()
    title: str = ""
    note: str = ""
    source: str = ""
    tags: Sequence[str] = ()
    statement: str = ""
    reduction: str = ""
    cite: str = ""
    uses: Sequence[str] = ()
    repairs: str = ""
    expect: Verdict | None = None
    weight: Weight | None = None  # how much it matters to the paper; reports order their findings by it
    witness: Mapping[str, Formula] = field(default_factory=dict)
    timeout: float | None = None
    # Printed values, which are checked; the best value of the first is reported. A name alone asks only for the best.
    constant: Mapping[str, Formula] | str = field(default_factory=dict)
    exists: str | Sequence[str] = ()  # "C", or "C(d)" if it may depend on d
    # Names whose exact values or enclosures this code works out. The record lists it as trusted.
    computed: Mapping[str, Callable[..., "Computed"]] = field(default_factory=dict)
    # The files that this code depends on, beside its own. Naming them, even as (), lets the cache keep its values.
    inputs: Sequence[str | Path] | None = None
    # One plot is drawn in place of the usual one, and several beside it. They decide nothing.
    plot: Callable[[], Plot | Sequence[Plot]] | None = None
    sweep: Mapping[str, Formula | Sequence[Formula]] = field(default_factory=dict)  # each parameter's values
    tolerance: float = DEFAULT_TOLERANCE  # by what share an error may grow against a baseline
    experiment: Experiment | None = None  # then `show` is about its measurements

    def __post_init__(self) -> None:
        for key in ("tags", "uses", "inputs"):
            if isinstance(value := getattr(self, key), str | Path):
                object.__setattr__(self, key, [value])


@dataclass(frozen=True)
class Paper:
    """Claims that share definitions and may use one another."""

    claims: Sequence[Claim]
    _: KW_ONLY
    title: str = ""
    note: str = ""  # the summary with which a report opens
    define: Mapping[str, Formula] = field(default_factory=dict)
    # Arbitrary functions and sequences, each with its properties.
    functions: Mapping[str, Formula | Sequence[Formula]] = field(default_factory=dict)
    # Each an ONNX file's path, a torch.nn.Module, or a module and its number of inputs.
    networks: Mapping[str, object] = field(default_factory=dict)


_KEPT = 480  # characters, at each end of a message that quotes a huge input


class InputError(Exception):
    """A mistake in what was given to check. `text` and `position` are set if it lies inside a formula."""

    def __init__(
        self, message: str, place: Place = (), *, suggestion: str = "", text: str | None = None, position: int = 0
    ) -> None:
        super().__init__(message)
        self.message, self.suggestion, self.text, self.position = message, suggestion, text, position
        self.move_to(place)
        self.at: Location | None = None

    def move_to(self, place: Place) -> None:
        self.place, self.location = place, ".".join(map(str, place))

    def point_at(self, file: str, source: str, position: int) -> "InputError":
        line, column = source.count("\n", 0, position) + 1, position - source.rfind("\n", 0, position)
        self.location, self.at = f"{file}:{line}:{column}", Location(file, line)
        self.text, self.position = source, position
        return self

    def __str__(self) -> str:
        said = f"{self.location}: {self.message}" if self.location else self.message
        lines = [said if len(said) <= 2 * _KEPT else f"{said[:_KEPT]} ... {said[-_KEPT:]}"]
        if self.text is not None:
            start = max(self.text.rfind("\n", 0, self.position) + 1, self.position - 70)
            excerpt = self.text[start : self.position + 40].partition("\n")[0].rstrip("\r")
            lines += [
                "    " + "".join(c if c.isprintable() else " " for c in excerpt),
                " " * (4 + self.position - start) + "^",
            ]
        return "\n".join([*lines, *([f"  {self.suggestion}"] if self.suggestion else [])])
