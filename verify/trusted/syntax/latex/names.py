"""Numbers and names, which take several symbols each."""

import re
from unicodedata import category

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.tokens import END, THIN, Cursor, Symbol
from lemmacheck.verify.trusted.syntax.latex.vocabulary import ACCENTS, BOLD, LETTERS, UNESCAPED
from lemmacheck.verify.trusted.syntax.names import canonical, stem_and_subscript
from lemmacheck.verify.trusted.syntax.scope import Arbitrary, Definition, Scope, Vector

_RUN = re.compile(r"[A-Za-z]{2,}")


def is_digit(symbol: Symbol) -> bool:
    return len(symbol.text) == 1 and symbol.text in "0123456789"


def is_letter(symbol: Symbol) -> bool:
    return category(symbol.text) in ("Ll", "Lu") if len(symbol.text) == 1 else symbol.text in LETTERS


def is_d(symbol: Symbol) -> bool:
    return symbol.text == "d" or symbol.word == "d"


class NameReader(Cursor):
    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text)
        self.scope = scope
        self.bound: list[str] = []  # by the sums and products that are open

    def is_function(self, name: str) -> bool:
        entry = self.scope.get(name)
        return isinstance(entry, Arbitrary) or (isinstance(entry, Definition) and entry.parameters is not None)

    @property
    def at_number(self) -> bool:
        return is_digit(self.next) or (self.next.text == "." and is_digit(self.ahead(1)))

    @property
    def at_name(self) -> bool:
        symbol = self.next
        is_word = symbol.text in (r"\text", r"\operatorname", r"\mathcal") and symbol.word.isidentifier()
        is_defined = symbol.text.startswith("\\") and symbol.text[1:] in self.scope
        return is_letter(symbol) or is_word or is_defined or symbol.text in (*ACCENTS, *BOLD)

    def number(self) -> str:
        first, before = self.index, self.ahead(-1)
        if self.next.text == "." and first and (is_digit(before) or is_letter(before) or before.text in (")", "}")):
            raise self.two_readings(first, "braces round the whole decimal", r"\cdot for a product")
        digits = self.take().text
        while is_digit(self.next) or (self.at_number and "." not in digits):
            if self.next.start != self.ahead(-1).end:
                is_group = all(is_digit(self.ahead(k)) for k in range(3)) and self.ahead(3).text != "^"
                if not (is_group and self.next.space == THIN):
                    raise self.two_readings(self.index, digits + self.next.text, rf"{digits} \cdot {self.next.text}")
            digits += self.take().text
        if exponent := re.compile(r"[eE]([-+]?\d+)").match(self.text, self.ahead(-1).end):
            raise self.two_readings(first, rf"{digits} \cdot 10^{{{exponent[1]}}}", f"{digits} e {exponent[1]}")
        return digits

    def stem(self, *, alone: bool = False) -> str:
        """A name without its subscript. `alone` is for a place where TeX takes one letter."""
        first, symbol = self.index, self.take()
        if symbol.text in (*ACCENTS, *BOLD):
            braced = self.accept("{")
            if not is_letter(self.next):
                raise self.unexpected("a letter should come here")
            letter = self.stem(alone=True)
            if braced:
                self.expect("}")
            if symbol.text in BOLD and not isinstance(self.scope.get(letter), Vector) and self.next.text != "in":
                raise FormulaError(f"{letter} is not a vector", symbol.start, f"add the given '{letter} in R^3'")
            return letter + ACCENTS.get(symbol.text, "")
        if symbol.word:
            return canonical(symbol.word) + "cal" * (symbol.text == r"\mathcal")
        starts_run = not alone and not self.text[symbol.start - 1].isalpha()
        if starts_run and (run := _RUN.match(self.text, symbol.start)):
            if run[0] in self.scope:
                self.index += len(run[0]) - 1
                return run[0]
            if word := UNESCAPED.search(run[0]):
                raise self.two_readings(first, "\\" + word[0], f"the product {' '.join(word[0])}")
        return canonical(symbol.text)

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

    def unbraced(self, offset: int, length: int) -> list[Symbol]:
        start = self.index + offset
        return [symbol for symbol in self.symbols[start : start + length] if symbol.text not in ("{", "}")]

    def as_label(self, stem: str) -> str:
        """The name that the stem would make with the subscript at the cursor."""
        parts = self.unbraced(1, self.script_length("_") - 1)
        return canonical(f"{stem}_{''.join(canonical(part.word or part.text) for part in parts)}")

    def subscripted(self, stem: str) -> str:
        """The name that the stem makes with the subscript at the cursor, which is a label and not a formula."""
        name, start, parts = self.as_label(stem), self.expect("_").start, list[str]()
        braced = self.accept("{")
        while not parts or (braced and not self.accept("}")):
            symbol = self.next
            if not (is_digit(symbol) or is_letter(symbol) or symbol.word or symbol.text in (r"\max", r"\min")):
                raise self._no_sequence(stem, start)
            parts.append(canonical(self.take().word or symbol.text))
        if not name.isidentifier():
            raise self._no_sequence(stem, start)
        # Read as a variable, it would not follow its index.
        siblings = (stem_and_subscript(other) for other in self.scope)
        is_member = any(other == stem and len(index) == 1 and index.isalpha() for other, index in siblings)
        is_multiple = parts[0].isdigit() and not parts[-1].isdigit()
        if name not in self.scope and (is_member or is_multiple or set(parts) & set(self.bound)):
            raise self._no_sequence(stem, start)
        return name

    @staticmethod
    def _no_sequence(stem: str, position: int) -> FormulaError:
        advice = f"define {stem}(k), or declare {stem} among the functions"
        return FormulaError(f"{stem} has an index, but is not a sequence", position, advice)
