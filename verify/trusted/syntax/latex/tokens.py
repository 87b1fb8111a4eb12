"""A LaTeX formula as the symbols that TeX would set, with one spelling for each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lemmacheck.verify.trusted.syntax.grammar import FormulaError

END = "end of the formula"
THIN, WIDE = 1, 2  # the space that was asked for before a symbol
_WIDTHS = {",": 3, ":": 4, ">": 4, ";": 5, "thinspace": 3, "enspace": 9, "quad": 18, "qquad": 36}  # in 18ths of an em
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
    "|": r"\vert",
    r"\|": r"\Vert",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\dots": r"\ldots \cdots \dotsc \dotsb",
    r"\infty": "∞",
    r"\begin{cases}": r"\begin{dcases}",
    r"\end{cases}": r"\end{dcases}",
}
_SYMBOLS = {spelling: symbol for symbol, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_SIDED = {("l", "|"): r"\lvert", ("r", "|"): r"\rvert", ("l", r"\|"): r"\lVert", ("r", r"\|"): r"\rVert"}
_WORDS = ("and", "or", "not", "in", "implies")
_TOKEN = re.compile(
    r"""(?P<blank>\s+|\\mathop\{\}|\\(?:displaystyle|textstyle|limits|nolimits|!)(?![A-Za-z](?<!!.))|(?<![_^}])\{\}(?!\s*[_^]))
    | (?P<gap>\\[,;:>\s]|~|\\(?:thinspace|enspace|q?quad)(?![A-Za-z]))
    | \\(?:m?(?P<side>left|right)|[bB]igg?(?P<end>[lr]?))(?![A-Za-z])
    | \\(?P<font>text|textrm|textnormal|textit|mbox|mathrm|mathit|mathsf|operatorname\*?)\s*\{(?P<word>[\w\s,.]*)\}
    | \\(?P<face>mathrm|mathbb|mathcal)\s*(?:\{\s*(?P<braced>[A-Za-z])\s*\}|(?P<letter>[A-Za-z]))
    | \\(?:overset|stackrel)\s*\{(?:\\(?:text|mathrm)\{\(\w+\)\}|\(\w+\))\}\s*\{(?P<tagged>[<>=]|\\[lg]eq?)\}
    | \{\\rm\s+(?P<upright>[de])\} | (?P<prime>\^\s*(?:\\prime|\{\s*\\prime\s*\}))
    | (?<=\s)(?:and|or|in|implies)(?=\s) | \\not\s*= | (?<=\s)!=
    | \\(?:begin|end)\{\w+\*?\} | \\[A-Za-z]+ | \\. | := | <= | >= | == | .""",
    re.VERBOSE | re.DOTALL,
)
_MATHEMATICS = re.compile(r"(?<!\\)(\$\$?)((?:\\.|[^\\$])*+)\1", re.DOTALL)


class Symbol(NamedTuple):
    text: str
    start: int
    end: int
    space: int = 0
    word: str = ""  # what an upright name or a \text holds


def _words(text: str, start: int, end: int) -> Iterator[Symbol]:
    """What stands between formulas can only join them."""
    for found in re.compile(r"\w+|\S").finditer(text, start, end):
        if found[0] == "$":
            raise FormulaError("this dollar sign is not closed", found.start())
        if found[0] not in (*_WORDS, ","):
            raise FormulaError(f"{found[0]!r} stands outside the dollars", found.start(), "put it between them")
        yield Symbol(found[0], *found.span())


def _mathematics(text: str, start: int, end: int) -> Iterator[Symbol]:
    width, side = 0, ""
    for found in _TOKEN.finditer(text, start, end):
        space = WIDE if width >= _LEAST_GAP else THIN * bool(width)
        if not (found.lastgroup or side or found[0].startswith(r"\not")):
            yield Symbol(_SYMBOLS.get(found[0], found[0]), *found.span(), space)
            width = 0
            continue
        if found["blank"] or found["gap"]:
            width += _WIDTHS.get(found[0][1:], _WORD_SPACE) if found["gap"] else 0
            continue
        if found["side"] or found["end"] is not None:
            side = (found["side"] or found["end"])[:1]
            continue
        symbol, word = found["tagged"] or found["upright"] or ("'" if found["prime"] else found[0]), ""
        if found["upright"] == "d":
            word = "d"
        elif found["font"]:
            word = " ".join(found["word"].split())
            symbol = word if word in (*_WORDS, "e") else r"\operatorname" if "op" in found["font"] else r"\text"
        elif found["face"] == "mathrm":
            word = found["braced"] or found["letter"]
            symbol = word if word == "e" else r"\text"
        elif found["face"]:
            symbol, word = "\\" + found["face"], found["braced"] or found["letter"]
        elif symbol.startswith(r"\not") and symbol.endswith("="):
            symbol = "!="
        elif side and symbol == ".":
            raise FormulaError("an invisible bracket is not read", found.start(), "write both brackets")
        symbol = _SYMBOLS.get(symbol, symbol)
        yield Symbol(_SIDED.get((side, symbol), symbol), *found.span(), space, word)
        width, side = 0, ""


def symbols(text: str) -> list[Symbol]:
    found, position = list[Symbol](), 0
    for part in _MATHEMATICS.finditer(text):
        between, inside = list(_words(text, position, part.start())), list(_mathematics(text, *part.span(2)))
        if found and not between:
            raise FormulaError("nothing joins these two formulas", part.start(), "write `and` between them")
        found += between + inside
        position = part.end()
    found += _words(text, position, len(text))
    end = found[-1].end if found else 0
    return [*found, Symbol(END, end, end)]


class Cursor:
    """A place among a formula's symbols."""

    def __init__(self, text: str) -> None:
        self.text, self.symbols, self.index = text, symbols(text), 0

    @property
    def next(self) -> Symbol:
        return self.symbols[self.index]

    def ahead(self, count: int) -> Symbol:
        return self.symbols[min(self.index + count, len(self.symbols) - 1)]

    def take(self) -> Symbol:
        symbol = self.symbols[self.index]
        if symbol.text == END:
            raise self.unexpected()
        self.index += 1
        return symbol

    def accept(self, *texts: str) -> Symbol | None:
        return self.take() if self.symbols[self.index].text in texts else None

    def expect(self, *texts: str) -> Symbol:
        if self.next.text not in texts:
            raise self.unexpected(f"{' or '.join(texts)} should come here")
        return self.take()

    def source(self, first: int, last: int | None = None) -> str:
        """What was typed from the symbol `first` to just before the symbol `last`, or the next."""
        typed = self.text[self.symbols[first].start : self.symbols[(last or self.index) - 1].end]
        return " ".join(re.sub(r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])", "", typed).split())

    def unexpected(self, advice: str = "") -> FormulaError:
        symbol = self.next
        if symbol.text == END:
            return FormulaError("the formula ends too early", symbol.start, advice)
        return FormulaError(f"unexpected {self.text[symbol.start : symbol.end]}", symbol.start, advice)

    def two_readings(self, at: int, one: str, other: str) -> FormulaError:
        return FormulaError("this can be read in two ways", self.symbols[at].start, f"write {one} or {other}")
