"""A place among a formula's symbols, and the ways to look ahead of it."""

import re
from collections.abc import Iterator
from typing import NoReturn

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.guide import Ambiguity, AmbiguityKind, Guide
from lemmacheck.verify.trusted.syntax.latex.tokens import END, Glyph
from lemmacheck.verify.trusted.syntax.latex.vocabulary import CLOSERS, OPENERS


class RewrittenError(Exception):
    """The symbols were changed to spell the reading that the guide chose, and must be read again."""


class Cursor:
    def __init__(self, text: str, symbols: list[Glyph], guide: Guide | None) -> None:
        self.text, self.symbols, self.guide, self.index = text, symbols, guide, 0

    @property
    def next(self) -> Glyph:
        return self.symbols[self.index]

    def ahead(self, count: int) -> Glyph:
        return self.symbols[min(self.index + count, len(self.symbols) - 1)]

    def take(self) -> Glyph:
        symbol = self.symbols[self.index]
        if symbol.text == END:
            raise self.unexpected()
        self.index += 1
        return symbol

    def accept(self, *texts: str) -> Glyph | None:
        return self.take() if self.symbols[self.index].text in texts else None

    def expect(self, *texts: str) -> Glyph:
        if self.next.text not in texts:
            raise self.unexpected(f"{' or '.join(texts)} should come here")
        return self.take()

    def source(self, first: int, last: int | None = None) -> str:
        """What was typed from the symbol `first` to just before the symbol `last`, or the next."""
        typed = self.text[self.symbols[first].start : self.symbols[(last or self.index) - 1].end]
        return " ".join(re.sub(r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])", "", typed).split())

    def script_length(self, mark: str, offset: int = 0) -> int:
        """In symbols, of the script that starts so far ahead; 0 if none does."""
        return 1 + self.argument_length(offset + 1) if self.ahead(offset).text == mark else 0

    def argument_length(self, offset: int = 0) -> int:
        """In symbols, of the group or lone symbol that starts so far ahead."""
        length = depth = 0
        while (not length or depth > 0) and (symbol := self.ahead(offset + length).text) != END:
            depth += (symbol == "{") - (symbol == "}")
            length += 1
        return length

    def unbraced(self, offset: int, length: int) -> list[Glyph]:
        start = self.index + offset
        return [symbol for symbol in self.symbols[start : start + length] if symbol.text not in ("{", "}")]

    def script_spelling(self, mark: str) -> str:
        """The script at the cursor without its braces, with each word in place of its font."""
        return " ".join(part.word or part.text for part in self.unbraced(1, self.script_length(mark) - 1))

    def outermost(self, start: int) -> Iterator[int]:
        """The places from `start` on that no bracket encloses, and last that of the closer which ends them."""
        depth = 0
        for place in range(start, len(self.symbols)):
            text = self.symbols[place].text
            if depth == 0 or text == END:
                yield place
            depth += (text in OPENERS) - (text in CLOSERS)
            if depth < 0:
                return

    def put_subscript_first(self) -> None:
        """TeX sets x^2_1 as it does x_1^2."""
        power = self.script_length("^")
        if subscript := power and self.script_length("_", power):
            start, middle, end = self.index, self.index + power, self.index + power + subscript
            self.symbols[start:end] = self.symbols[middle:end] + self.symbols[start:middle]

    def unexpected(self, advice: str = "") -> FormulaError:
        symbol = self.next
        if symbol.text == END:
            return FormulaError("the formula ends too early", symbol.start, advice)
        return FormulaError(f"unexpected {self.text[symbol.start : symbol.end]}", symbol.start, advice)

    def two_readings(self, at: int, one: str, other: str) -> FormulaError:
        return FormulaError("this can be read in two ways", self.symbols[at].start, f"write {one} or {other}")

    def choose(self, kind: AmbiguityKind, at: int, one: str, other: str, *, name: str = "", about: str = "") -> int:
        """Which of two readings the guide takes. Without a guide the formula is refused."""
        doubt = Ambiguity(kind, self.symbols[at].start, (one, other), name, about)
        if (choice := self.guide.choose(doubt) if self.guide else None) is None:
            raise self.two_readings(at, one, other)
        return choice

    def allow(self, kind: AmbiguityKind, refusal: FormulaError, name: str = "") -> None:
        """Goes on with the one reading that there is for what is refused, if the guide takes it."""
        if not self.guide or self.guide.choose(Ambiguity(kind, refusal.position, (refusal.message,), name)) != 0:
            raise refusal

    def reread(self, first: int, last: int, before: str, after: str, *, replacing: bool = False) -> NoReturn:
        """Starts again with two symbols round those from `first` up to `last`, or in place of the outermost two."""
        start, end = self.symbols[first].start, self.symbols[last - 1].end
        inner = self.symbols[first + replacing : last - replacing]
        added = [Glyph(before, start, start)] * bool(before), [Glyph(after, end, end)] * bool(after)
        self.symbols[first:last] = [*added[0], *inner, *added[1]]
        raise RewrittenError
