"""A LaTeX formula as the symbols that TeX would set, with one spelling for each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.fonts import FONT, STYLE, lettering

END = "end of the formula"
THIN, WIDE = 1, 2  # the space that was asked for before a symbol
_WIDTHS = {
    ",": 3,
    ":": 4,
    ">": 4,
    ";": 5,
    "thinspace": 3,
    "enspace": 9,
    "enskip": 9,
    "quad": 18,
    "qquad": 36,
}  # in 18ths of an em
_WORD_SPACE, _LEAST_GAP = 6, 10

_SPELLINGS = {
    "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
    ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
    "!=": r"\ne \neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    "=": "==",
    ":=": r"\coloneqq \triangleq",
    "-": "− –",
    "*": r"\cdot \times \ast · × ⋅",
    "/": r"\div ÷",
    "and": r"\land \wedge",
    "or": r"\lor \vee",
    "not": r"\lnot \neg",
    "in": r"\in ∈",
    "implies": r"\implies \Rightarrow \Longrightarrow",
    "iff": r"\iff \Leftrightarrow \Longleftrightarrow",
    ":": r"\colon",
    r"\to": r"\rightarrow \longrightarrow →",
    r"\preceq": r"\preccurlyeq ⪯",
    r"\succeq": r"\succcurlyeq ⪰",
    r"\forall": "∀",
    r"\nabla": "∇",
    r"\top": r"\intercal ⊤",
    r"\downarrow": r"\searrow",
    r"\uparrow": r"\nearrow",
    r"\mathbf": r"\boldsymbol \bm \pmb \vec",
    r"\hat": r"\widehat \Hat",
    r"\bar": r"\overline \widebar \Bar",
    r"\tilde": r"\widetilde \Tilde",
    "|": r"\vert",
    r"\|": r"\Vert ‖",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\dots": r"\ldots \cdots \dotsc \dotsb \hdots ... …",
    r"\infty": "∞",
    r"\begin{cases}": r"\begin{dcases}",
    r"\end{cases}": r"\end{dcases}",
}
_SYMBOLS = {spelling: symbol for symbol, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_SIDED = {
    ("l", "|"): r"\lvert",
    ("r", "|"): r"\rvert",
    ("l", r"\|"): r"\lVert",
    ("r", r"\|"): r"\rVert",
    ("l", "<"): r"\langle",
    ("r", ">"): r"\rangle",
    ("m", "|"): r"\mid",
    ("l", "."): r"\left.",
}
_WORDS = ("and", "or", "not", "in", "implies")
_TOKEN = re.compile(
    rf"""(?P<blank>\s+|\\mathop\{{\}}|{STYLE}|(?<![_^}}])\{{\}}(?!\s*[_^]))
    | (?P<gap>\\[,;:>\s]|~|\\(?:thinspace|enspace|enskip|q?quad)(?![A-Za-z]))
    | (?P<middle>\\left\s*\.\s*\\right\s*\|)
    | \\(?:m?(?P<side>left|right|middle)|[bB]igg?(?P<end>[lrm]?))(?![A-Za-z])
    | (?P<font>{FONT}) | (?P<idle>\\(?:mathop|operatorname\*?)(?![A-Za-z]))
    | \\(?:overset|stackrel)\s*\{{(?:\\(?:text|mathrm)\{{\(\w+\)\}}|\(\w+\))\}}\s*\{{(?P<tagged>[<>=]|\\[lg]eq?)\}}
    | (?P<primes>\^\s*(?:\\prime|\{{(?:\s*\\prime)+\s*\}})) | (?P<denied>\\not\s*(?:=|\\in(?![A-Za-z])))
    | (?<=\s)(?:and|or|in|implies)(?=\s) | (?<=\s)!= | \.\.\.
    | \\(?:begin|end)\{{\w+\*?\}} | \\[A-Za-z]+ | \\. | := | <= | >= | == | .""",
    re.VERBOSE | re.DOTALL,
)
_MATHEMATICS = re.compile(r"(?<!\\)(\$\$?)([^\\$]*(?:\\.[^\\$]*)*)\1", re.DOTALL)


class Glyph(NamedTuple):
    text: str
    start: int
    end: int
    space: int = 0
    word: str = ""  # what an upright name or a \text holds
    suffix: str = ""  # what a star that was taken off its place adds to the name that ends here


def _words(text: str, start: int, end: int) -> Iterator[Glyph]:
    """What stands between formulas can only join them."""
    for found in re.compile(r"\w+|\S").finditer(text, start, end):
        if found[0] == "$":
            raise FormulaError("this dollar sign is not closed", found.start())
        if found[0] not in (*_WORDS, ","):
            raise FormulaError(f"{found[0]!r} stands outside the dollars", found.start(), "put it between them")
        yield Glyph(found[0], *found.span())


def _lettered(source: str) -> list[tuple[str, str]] | None:
    """The symbols that a word or a letter in a font amounts to, each with its word."""
    if not (found := lettering(source)):
        return None
    face, word = found
    if face == r"\mathbf":
        return [(face, ""), (word, "")]
    if word[:1] == "\\":
        return [(word, "")] if face in (r"\text", r"\operatorname") else None
    if face == r"\text" and (word in (*_WORDS, "e") or (word == "d" and source[0] == "{")):
        return [(word, word)]
    return [(face, word)]


def _spelled(found: re.Match[str]) -> list[tuple[str, str]]:
    if found["primes"]:
        return [("'", "")] * found[0].count("prime")
    if found["denied"]:
        return [("!=" if found[0][-1] == "=" else r"\notin", "")]
    return [(r"\mid" if found["middle"] else found["tagged"] or found[0], "")]


def _mathematics(text: str, position: int, end: int) -> Iterator[Glyph]:
    width, side = 0, ""
    while found := _TOKEN.match(text, position, end):
        start, position = found.span()
        if found["blank"] or found["gap"] or found["idle"]:
            width += _WIDTHS.get(found[0][1:], _WORD_SPACE) if found["gap"] else 0
            continue
        if found["side"] or found["end"] is not None:
            side = (found["side"] or found["end"])[:1]
            continue
        parts = _lettered(found[0]) if found["font"] else _spelled(found)
        if parts is None:
            # It holds a formula, which is read symbol by symbol.
            head = re.split(r"(?<=[A-Za-z])\b|(?<=\{)", found[0], maxsplit=1)[0]
            position = start + len(head) + text.startswith("*", start + len(head))
            parts = [(head, "")] * (head not in (r"\mathop", r"\operatorname"))
        for symbol, word in parts:
            if side == "r" and symbol == ".":
                raise FormulaError("an invisible bracket is not read", start, "write both brackets")
            symbol = _SYMBOLS.get(symbol, symbol)
            space = WIDE if width >= _LEAST_GAP else THIN * bool(width)
            yield Glyph(_SIDED.get((side, symbol), symbol), start, position, space, word)
            width, side = 0, ""


def symbols(text: str) -> list[Glyph]:
    found, position = list[Glyph](), 0
    for part in _MATHEMATICS.finditer(text):
        between, inside = list(_words(text, position, part.start())), list(_mathematics(text, *part.span(2)))
        if found and not between:
            raise FormulaError("nothing joins these two formulas", part.start(), "write `and` between them")
        found += between + inside
        position = part.end()
    found += _words(text, position, len(text))
    end = found[-1].end if found else 0
    return [*found, Glyph(END, end, end)]
