"""The outline of a document. All LaTeX in it has the author's commands expanded, and no dollars round it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError


@dataclass(eq=False)
class Environment:
    """One use of an environment, such as a theorem or a proof. All the blocks inside it share the object."""

    name: str  # as in \begin{name}, without a star
    kind: str  # the heading that \newtheorem gives it, in lower case, or else its name
    file: str
    line: int
    title: str = ""  # what stands in square brackets after \begin, such as "Proof of Lemma~\ref{a}"
    label: str = ""


class Link(NamedTuple):
    """One relation of a chain, with the terms on its two sides."""

    left: str  # empty if the chain starts with its relation and no display before it supplies a side
    # One of = < <= > >= != := =: in, or else a command in its usual spelling: \approx \lesssim \gtrsim \sim \simeq
    # \asymp \equiv \ll \gg \propto \preceq \succeq \prec \succ \notin \subset \subseteq \supset \supseteq \to \gets.
    relation: str
    right: str
    line: int  # of the relation's sign
    reasons: tuple[str, ...] = ()  # what stands over the sign, beside its row, or in the \intertext before it
    references: tuple[str, ...] = ()  # the labels that those cite
    labels: tuple[str, ...] = ()  # of the rows that its sign and its right side are on


class Chain(NamedTuple):
    """One formula of a display, which may run over several rows."""

    links: tuple[Link, ...]  # none if it is only a term
    latex: str  # the whole of it
    line: int
    ranges: tuple[str, ...] = ()  # conditions beside it, without the words before them: "x > 0", "i = 1, \dots, n"
    follows: Literal["", "implies", "iff", "where"] = ""  # how it is joined to the chain before it
    continues: bool = False  # whether its first left side was taken from the chain or display before it


class DisplayRow(NamedTuple):
    latex: str
    line: int
    labels: tuple[str, ...]


class Brace(NamedTuple):
    """A term under or over a brace, and what the brace says of it, such as "=: A" or "(I)"."""

    term: str
    note: str


class Remark(NamedTuple):
    """What follows `% lemmacheck:` in a comment."""

    text: str
    line: int


@dataclass(frozen=True, eq=False)
class DisplayBlock:
    file: str
    line: int
    last_line: int
    within: tuple[Environment, ...]  # outermost first
    environment: str
    latex: str  # the whole body
    labels: tuple[str, ...] = ()
    rows: tuple[DisplayRow, ...] = ()
    chains: tuple[Chain, ...] = ()
    braces: tuple[Brace, ...] = ()
    directives: tuple[Remark, ...] = ()  # in the display, or above it in the same paragraph
    problem: str = ""  # why it has no chains


class Inline(NamedTuple):
    """Mathematics in prose. `start` and `end` are its place in the paragraph's text, with its dollars."""

    latex: str
    line: int
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class ProseBlock:
    """Prose up to the next display, empty line or boundary of an environment."""

    file: str
    line: int
    within: tuple[Environment, ...]
    text: str  # without comments, with its line ends, and with all mathematics between single dollars
    formulas: tuple[Inline, ...]
    references: tuple[str, ...]
    ends_paragraph: bool
    section: str = ""  # the command, such as "subsection", if it starts one

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)


@dataclass
class Outline:
    title: str = ""
    blocks: list[DisplayBlock | ProseBlock] = field(default_factory=list)  # in reading order
    files: list[Path] = field(default_factory=list)
    loose_directives: list[tuple[str, Remark]] = field(default_factory=list)  # that no display follows, by file
    problems: list[InputError] = field(default_factory=list)  # includes that were not followed, and the like

    @property
    def displays(self) -> list[DisplayBlock]:
        return [block for block in self.blocks if isinstance(block, DisplayBlock)]
