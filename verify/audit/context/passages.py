"""The sides of a paper's formulas as rows of signs, so spelt that two copies of a term agree however typed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lemmacheck.verify.audit.context.model import SourcePlace
from lemmacheck.verify.audit.context.prose import relations_of
from lemmacheck.verify.audit.outline.model import Chain

EDGE = "edge"  # stands at both ends of a passage
PLUS_MINUS = ("+", "-")
OPENERS, CLOSERS = ("(", "{", r"\langle", r"\lceil", r"\lfloor"), (")", "}", r"\rangle", r"\rceil", r"\rfloor")
_SIGN = re.compile(
    r"\\(?:text\w*|math[a-z]+|operatorname|mbox)\s*\{[^{}]*\}|\\[A-Za-z]+|\\."
    r"|(?<=[_^])\d|(?<=frac)\d|(?<=frac\d)\d|\d+(?:\.\d+)?|\S"
)
_LAYOUT = re.compile(r"\\(?:left|right|[bB]igg?[lrm]?|cdot|times|(?:no)?limits|\w+style|q?quad|[,;:!\s\\])|[&~]")
_SPELLINGS = {
    r"\frac": r"\dfrac \tfrac \nicefrac",
    r"\|": r"\lVert \rVert \Vert",
    "|": r"\lvert \rvert \vert \mid",
    "(": r"[ \{",
    ")": r"] \}",
    r"\log": r"\ln",
    r"\epsilon": r"\varepsilon",
}
_USUAL = {other: usual for usual, others in _SPELLINGS.items() for other in others.split()}
_OPERANDS = {"^": 1, "_": 1, r"\sqrt": 1, r"\frac": 2, r"\binom": 2}
_DEEPEST = 60  # groups


class TypedSign(NamedTuple):
    """One sign, with its place in the LaTeX."""

    text: str
    start: int
    end: int
    is_in_subscript: bool = False
    is_bare: bool = False  # whether it is an operand that was typed without braces


def _item(signs: Iterator[TypedSign], first: TypedSign, depth: int) -> list[TypedSign]:
    """A group without its braces, or a sign with its operands, each in braces. A numeral as a power is one sign."""
    if depth > _DEEPEST:
        return [first]
    found = [] if first.text == "{" else [first]
    while first.text == "{" and (inner := next(signs, None)) and inner.text != "}":
        found += _item(signs, inner, depth + 1)
    for head in (next(signs, first) for _ in range(_OPERANDS.get(first.text, 0))):
        operand = _item(signs, head._replace(is_bare=True), depth + 1) if head is not first else []
        if first.text == "^" and len(operand) == 1 and operand[0].text.isdigit():
            return [TypedSign(f"^{operand[0].text}", first.start, operand[0].end + (head.text == "{"))]
        end = operand[-1].end + (head.text == "{") if operand else head.end
        operand = [TypedSign("{", head.start, head.start), *operand, TypedSign("}", end, end)]
        found += [each._replace(is_in_subscript=True) for each in operand] if first.text == "_" else operand
    return found


def signs_of(latex: str) -> list[TypedSign]:
    matches = (each for each in _SIGN.finditer(latex) if not _LAYOUT.fullmatch(each[0]))
    signs = (TypedSign(_USUAL.get(each[0], "".join(each[0].split())), *each.span()) for each in matches)
    found = [each for first in signs for each in _item(signs, first, 0)]
    return [TypedSign(EDGE, 0, 0), *found, TypedSign(EDGE, len(latex), len(latex))]


@dataclass(frozen=True, eq=False)
class SpeltFormula:
    """A chain of a display, or a formula in the prose."""

    sides: Sequence[str]
    relations: Sequence[str]  # between those
    places: Sequence[SourcePlace]  # of the sides
    continues: bool = False  # whether its first side was taken from the formula before it

    @cached_property
    def passages(self) -> list["SpeltSide"]:
        return [SpeltSide(self, k) for k in range(len(self.sides))]


@dataclass(frozen=True, eq=False)
class SpeltSide:
    """One side of a formula."""

    formula: SpeltFormula
    position: int

    @property
    def latex(self) -> str:
        return self.formula.sides[self.position]

    @cached_property
    def signs(self) -> list[TypedSign]:
        return signs_of(self.latex)

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return tuple(sign.text for sign in self.signs)

    @property
    def others(self) -> list["SpeltSide"]:
        """The sides that it is compared with: its neighbours, and the ends of its chain."""
        passages, k = self.formula.passages, self.position
        return [each for each in (passages[0], *passages[max(k - 1, 0) : k + 2], passages[-1]) if each is not self]

    @property
    def height(self) -> int:
        """1 if it is written as a bound from above, -1 if as one from below, and otherwise 0."""
        rises = [
            (k < self.position, each[0] == "<") for k, each in enumerate(self.formula.relations) if each[0] in "<>"
        ]
        return next((1 if is_before == is_rising else -1 for is_before, is_rising in rises), 0)


def displayed(chain: Chain, file: str) -> SpeltFormula:
    sides = [chain.links[0].left, *(link.right for link in chain.links)] if chain.links else [chain.latex]
    places = [SourcePlace(file, line) for line in (chain.line, *(link.line for link in chain.links))]
    return SpeltFormula(sides, [link.relation for link in chain.links], places, chain.continues)


def inline(latex: str, place: SourcePlace) -> SpeltFormula:
    links = relations_of(latex)
    sides = [links[0].left, *(link.right for link in links)] if links else [latex]
    return SpeltFormula(sides, [link.sign for link in links], [place] * len(sides))


def _reach(texts: Sequence[str], k: int, step: int, stops: Sequence[str]) -> int:
    """The place of the first sign, from k on, that is one of the stops or closes the group."""
    depth, (entering, leaving) = 0, (OPENERS, CLOSERS)[::step]
    while texts[k] != EDGE and (depth or texts[k] not in (*stops, *leaving)):
        depth, k = depth + (texts[k] in entering) - (texts[k] in leaving), k + step
    return k


def group_round(texts: Sequence[str], start: int, end: int) -> range:
    """The innermost brackets that hold those signs, with all that is in them, or else the whole side."""
    return range(_reach(texts, start - 1, -1, ()), _reach(texts, end, 1, ()) + 1)


def summands_round(texts: Sequence[str], start: int, end: int) -> list[range]:
    """The ever larger summands that hold those signs. A plus or a minus belongs to the summand after it."""
    found = []
    while True:
        first = start if texts[start] in PLUS_MINUS and end > start else _reach(texts, start - 1, -1, PLUS_MINUS) + 1
        found.append(range(first, _reach(texts, end, 1, PLUS_MINUS)))
        group = group_round(texts, start, end)
        start, end = group.start, group.stop
        if EDGE in (texts[start], texts[end - 1]):
            return found
