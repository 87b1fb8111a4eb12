"""From the body of a display, with its commands expanded, to its rows and its chains of links."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lemmacheck.verify.audit.outline.marks import outermost_marks, relation_named
from lemmacheck.verify.audit.outline.model import Brace, Chain, DisplayRow, Link
from lemmacheck.verify.audit.outline.pieces import TokenSpan, as_ranges, pieces_of
from lemmacheck.verify.trusted.claims.tex.decorations import RELATION, Note, blank, undecorated
from lemmacheck.verify.trusted.claims.tex.rows import SPACE, trimmed

_REFERENCE = re.compile(r"\\(?:eq|[cC]|auto|v|page|name)?ref\*?\s*\{([^{}]*)\}")
_TABLE = re.compile(
    r"[\s{]*(\\begin\{(array|IEEEeqnarraybox)\}\s*(?:\[\w\])?\s*\{(?:[^{}]|\{[^{}]*\})*\}).*(\\end\{\2\})[\s.,}]*",
    re.DOTALL,
)
_GROUPED_RELATION = re.compile(rf"(?<![_^])\{{\s*({RELATION})\s*\}}")
_SCRIPT_OF_A_SIGN = re.compile(r"^\s*_\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|\w)")
_REMARK = re.compile(r"(?<=[\w)\]}])\s*[(\[]\s*\\text\w*\s*\{[^{} ]+ [^{} ]+ [^{}]*\}\s*[)\]]\s*$")  # that ends a side
_EDGE = re.compile(rf"{SPACE}*")


class ChainLayout(NamedTuple):
    labels: tuple[str, ...]
    rows: tuple[DisplayRow, ...]
    chains: tuple[Chain, ...]
    braces: tuple[Brace, ...]


def references_in(latex: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(label.strip() for cited in _REFERENCE.findall(latex) for label in cited.split(",")))


def _tidied(latex: str) -> str:
    return " ".join(trimmed(_EDGE.sub("", latex, count=1)).split())


def _unwrapped(text: str) -> str:
    """Without a table that holds the whole display, and without braces round a lone relation."""
    if (table := _TABLE.fullmatch(text)) and text.count(table[3]) == 1:
        text = blank(text[: table.end(1)]) + text[table.end(1) : table.start(3)] + blank(text[table.start(3) :])
    return _GROUPED_RELATION.sub(lambda found: f" {found[0][1:-1]} ", text)


@dataclass
class _Formula:
    follows: Literal["", "implies", "iff", "where"]
    parts: list[TokenSpan] = field(default_factory=list)
    ranges: list[TokenSpan] = field(default_factory=list)
    reasons: list[TokenSpan] = field(default_factory=list)


def _formulas(text: str) -> list[_Formula]:
    found, waiting = list[_Formula](), _Formula("")
    for piece in pieces_of(text):
        if piece.role in ("implies", "iff"):
            waiting.follows = "implies" if piece.role == "implies" else "iff"
        elif piece.role in ("range", "reason"):
            owner = found[-1] if found and not waiting.follows else waiting
            (owner.ranges if piece.role == "range" else owner.reasons).append(piece)
        elif piece.role == "more" and found and not waiting.follows:
            found[-1].parts.append(piece)
        else:
            waiting.follows = "where" if piece.role == "where" else waiting.follows
            waiting.parts.append(piece)
            found.append(waiting)
            waiting = _Formula("")
    return found


class _Display:
    def __init__(self, body: str, line: int) -> None:
        text, self.notes = undecorated(body)
        for note in (note for note in self.notes if note.kind == "intertext"):
            text = rf"{text[: note.position]}\\{text[note.position + 2 :]}"  # it ends a row
        self.text, self._first_line = _unwrapped(text), line
        self._line_ends = [found.start() for found in re.finditer("\n", self.text)]
        marks = outermost_marks(self.text)
        self._row_ends = [mark for mark in marks if mark.kind == "row"]
        self._row_starts = [0, *(mark.end for mark in self._row_ends)]
        characters = list(self.text)
        for mark in marks:
            if mark.kind in ("row", "column"):
                characters[mark.start : mark.end] = blank(self.text[mark.start : mark.end])
        self._plain = "".join(characters)  # without row ends and column marks

    def _line(self, position: int) -> int:
        return self._first_line + bisect_left(self._line_ends, position)

    def _row(self, position: int) -> int:
        return bisect_right(self._row_starts, position) - 1

    def _labels(self, first_row: int, last_row: int) -> tuple[str, ...]:
        notes = (note for note in self.notes if note.kind == "label")
        return tuple(note.text for note in notes if first_row <= self._row(note.position) <= last_row)

    def rows(self) -> tuple[DisplayRow, ...]:
        ends = [*(mark.start for mark in self._row_ends), len(self.text)]
        texts = [self._plain[start:end] for start, end in zip(self._row_starts, ends, strict=True)]
        return tuple(
            DisplayRow(_tidied(text), self._line(start + len(text) - len(text.lstrip())), self._labels(k, k))
            for k, (start, text) in enumerate(zip(self._row_starts, texts, strict=True))
            if text.strip()
        )

    def _is_about(self, note: Note, sign: int, previous: int, following: int) -> bool:
        """Whether a note gives the reason for the relation at `sign`, whose neighbours stand at the other two."""
        if note.kind == "mark":
            return sign <= note.position <= sign + 1
        if note.kind == "intertext":
            return previous < note.position < sign
        # A row's tag often holds its reason.
        is_beside = sign < note.position and self._row(note.position) <= max(self._row(following) - 1, self._row(sign))
        return note.kind == "tag" and is_beside and len(note.text) > len("(*)")

    def chain(self, formula: _Formula, end_of_last: str) -> Chain:
        start, end = formula.parts[0].start, formula.parts[-1].end
        text = ""
        for part in formula.parts:
            between = self._plain[start + len(text) : part.start]
            text += ("," if between.strip() == "," and "\n" not in between else "").ljust(len(between))
            kept = trimmed(self._plain[part.start : part.end])
            text += kept.ljust(part.end - part.start)
        signs = [mark for mark in outermost_marks(text) if mark.kind == "relation"]
        starts, ends = [0, *(sign.end for sign in signs)], [*(sign.start for sign in signs), len(text)]
        sides = [
            _tidied(_REMARK.sub("", _SCRIPT_OF_A_SIGN.sub("", text[a:b]))) for a, b in zip(starts, ends, strict=True)
        ]
        continues = bool(signs and not sides[0] and end_of_last)
        sides[0] = end_of_last if continues else sides[0]
        places = [-1, *(start + sign.start for sign in signs), max([end, *(each.end for each in formula.reasons)])]
        links = []
        for k, sign in enumerate(signs):
            previous, at, following = places[k : k + 3]
            last_row = self._row(start + starts[k + 1] + len(text[starts[k + 1] : ends[k + 1]].rstrip()))
            beside = [piece for piece in formula.reasons if self._row(at) <= self._row(piece.start) <= last_row]
            beside += [piece for piece in formula.reasons if at < piece.start < following and piece not in beside]
            reasons = [note.text for note in self.notes if self._is_about(note, at, previous, following)]
            reasons += [_tidied(self._plain[piece.start : piece.end]) for piece in beside]
            relation, labels = relation_named(text[sign.start : sign.end]), self._labels(self._row(at), last_row)
            cited = references_in(" ".join(reasons))
            links.append(Link(sides[k], relation, sides[k + 1], self._line(at), tuple(reasons), cited, labels))
        return Chain(tuple(links), _tidied(text), self._line(start), self._ranges(formula), formula.follows, continues)

    def _ranges(self, formula: _Formula) -> tuple[str, ...]:
        """The commas in `i = 1, \\dots, n` and in `x, y > 0` part nothing, so such pieces are joined again."""
        spans: list[tuple[int, int]] = []
        was_open = False
        for _, start, end in formula.ranges:
            own = self._plain[start:end]
            has_relation = re.search(rf"{RELATION}|\\forall|\\text", own) is not None
            if spans and (was_open or not has_relation) and not trimmed(self._plain[spans[-1][1] : start]):
                start = spans.pop()[0]
            spans.append((start, end))
            was_open = not re.search(rf"{RELATION}|\\text", self._plain[start:end])
        return tuple(condition for start, end in spans for condition in as_ranges(self._plain[start:end]))


def layout_of(body: str, line: int, end_of_last: str = "") -> ChainLayout:
    """`end_of_last` is the last side of the display before, from which one that starts with a relation goes on."""
    display, chains = _Display(body, line), list[Chain]()
    for formula in _formulas(display.text):
        chains.append(display.chain(formula, end_of_last))
        end_of_last = last_side(chains[-1])
    labels = tuple(note.text for note in display.notes if note.kind == "label")
    braces = tuple(Brace(_tidied(note.subject), _tidied(note.text)) for note in display.notes if note.kind == "brace")
    return ChainLayout(labels, display.rows(), tuple(chains), braces)


def last_side(chain: Chain) -> str:
    return chain.links[-1].right if chain.links else chain.latex


def chains_in(latex: str, line: int = 1) -> tuple[Chain, ...]:
    """The chains of any formula, such as one in the prose."""
    return layout_of(latex, line).chains
