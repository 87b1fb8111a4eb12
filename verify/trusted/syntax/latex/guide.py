"""How a caller makes the reader go on where it would refuse. All guessing is the caller's, and `check` has no guide."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.pieces import Phrase, ValueShape
from lemmacheck.verify.trusted.syntax.latex.tokens import Glyph

# Each kind of doubt, with its readings in order. Those that say `?` arise only with a guide.
AmbiguityKind = Literal[
    "quotient",  # a/bc: a/(bc), (a/b)c
    "argument",  # \log n/n, \sin x\,y: the argument ends early, it goes on
    "power",  # \log(1+x)^2, \mathbb{E}(X-1)^2: of the value, of the argument
    "braces",  # 2{a+b}: as brackets, as nothing
    "brackets",  # [x]: as round ones
    "neighbours",  # 2\frac12, x2: a product
    "extent",  # \prod_k k \cdot x, \sum_k k + k^2: the operator ends early, it goes on
    "command",  # log(x): as \log, as a product
    "word",  # ? abc: a product, one name
    "application",  # ? f(x) for an undeclared f: a product, a function's value
    "subscript",  # ? x_t for an undeclared x: part of the name, an index
    "superscript",  # ? x^k or x^{(k)} for an undeclared x: a power, an index
    "component",  # ? x_t for a vector x: a component, a member of a sequence of that name
    "name",  # \mathbf{x} for no vector, x^+, \mathrm{Var}: a name like any other
    "transpose",  # A' or A^T for a matrix: the transpose, another matrix or a power
    "norm",  # \|A\|: the operator norm, Frobenius's
    "mean",  # \mathbb{E}_t[X]: the mean over everything
    "half-line",  # \mathbb{N}, \mathbb{R}_+: with 0, without
    "domain",  # \max_{1 \le t \le T}: over the integers, over the reals
    "range",  # ? \sum_{j \ne i}: only j runs, both do
    "order",  # \prod_k A_k for matrices: later factors on the left
    "gap",  # a \quad b: one formula
]


class Ambiguity(NamedTuple):
    kind: AmbiguityKind
    position: int  # in the source
    readings: tuple[str, ...]  # as LaTeX, or in words
    name: str = ""  # that it is about, if any
    about: str = ""  # the script or the bracket after that name, as LaTeX


class Unread(NamedTuple):
    """A term that starts at `symbols[start]` and could not be read."""

    level: Literal["factor", "product", "sum"]
    source: str
    symbols: Sequence[Glyph]
    start: int
    closing_bar: str  # the bar that would end it, if it stands between bars
    in_integral: bool
    bound: Mapping[str, ValueShape]  # the variables of the sums and the like that enclose it
    error: FormulaError


class Application(NamedTuple):
    """An undeclared name, with any indices and arguments."""

    name: str
    position: int  # in the source
    indices: tuple[Phrase, ...]
    arguments: tuple[Phrase, ...]
    gradient: str | None  # if its gradient is taken, the subscript of the \nabla or ""


class Guide(Protocol):
    def choose(self, ambiguity: Ambiguity) -> int | None:
        """The number of the reading to take, or None to leave the term unread."""

    def opaque(self, unread: Unread) -> tuple[int, Phrase] | None:
        """The index of the symbol after the term and what stands for it, or None to give up the term round it too."""

    def refusal(self, position: int) -> str:
        """Why the factor that starts there is to be left unread, or "" if it is to be read."""

    def applied(self, application: Application) -> Phrase: ...

    def shape(self, name: str) -> ValueShape:
        """That of a variable which is bound without a set."""

    def shapes(self) -> Iterable[ValueShape]:
        """Those of the formula's undeclared names."""

    def is_random(self, name: str) -> bool: ...

    def range_of(self, index: str) -> tuple[str, str] | None:
        """The ends, in plain text, for an operator such as \\sum_i that gives none."""
