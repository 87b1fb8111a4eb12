"""Numbers and names, which take several symbols each."""

import re
from collections.abc import Iterator
from unicodedata import category

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.cursor import Cursor, RewrittenError
from lemmacheck.verify.trusted.syntax.latex.guide import Guide
from lemmacheck.verify.trusted.syntax.latex.pieces import ANY, ValueShape, shape_of
from lemmacheck.verify.trusted.syntax.latex.tokens import THIN, Glyph
from lemmacheck.verify.trusted.syntax.latex.vocabulary import (
    ACCENTS,
    ALPHABETS,
    BOLD,
    LETTERS,
    SIGNS,
    STARS,
    UNESCAPED,
    UPRIGHT,
)
from lemmacheck.verify.trusted.syntax.names import canonical, stem_and_subscript
from lemmacheck.verify.trusted.syntax.scope import Definition, Entry, Scope, is_function, value_sort
from lemmacheck.verify.trusted.written.tree import Symbol

_RUN = re.compile(r"[A-Za-z]{2,}")


def is_digit(symbol: Glyph) -> bool:
    return len(symbol.text) == 1 and symbol.text in "0123456789"


def is_letter(symbol: Glyph) -> bool:
    return category(symbol.text) in ("Ll", "Lu") if len(symbol.text) == 1 else symbol.text in LETTERS


def is_d(symbol: Glyph) -> bool:
    return symbol.text == "d" or symbol.word == "d"


class NameReader(Cursor):
    def __init__(self, text: str, symbols: list[Glyph], scope: Scope, guide: Guide | None) -> None:
        super().__init__(text, symbols, guide)
        self.scope = scope
        self.bound: dict[str, ValueShape] = {}  # by the sums, quantifiers and the like that are open

    def entry(self, name: str) -> Entry | None:
        return None if name in self.bound else self.scope.get(name)

    def is_known(self, name: str) -> bool:
        return name in self.bound or name in self.scope

    def is_function(self, name: str) -> bool:
        return is_function(self.entry(name))

    def shape(self, name: str) -> ValueShape:
        """That of a variable, or of a function's values."""
        if name in self.bound:
            return self.bound[name]
        return ANY if isinstance(entry := self.scope.get(name), Definition) else shape_of(value_sort(entry))

    def inputs(self, name: str) -> list[ValueShape | None]:
        """Those of a declared function. None stands for an index."""
        sorts = entry.inputs if isinstance(entry := self.entry(name), Symbol) else ()
        return [None if sort.kind == "integer" else shape_of(sort) for sort in sorts]

    def is_random(self, name: str) -> bool:
        return bool(getattr(self.entry(name), "random", False) or (self.guide and self.guide.is_random(name)))

    def declared_shapes(self) -> Iterator[ValueShape]:
        for name in (*self.scope, *self.bound):
            yield from filter(None, (self.shape(name), *self.inputs(name)))
        yield from self.guide.shapes() if self.guide else ()

    @property
    def at_number(self) -> bool:
        return is_digit(self.next) or (self.next.text == "." and is_digit(self.ahead(1)))

    @property
    def at_name(self) -> bool:
        symbol = self.next
        is_word = symbol.text in (*UPRIGHT, *ALPHABETS) and symbol.word.isidentifier()
        is_defined = symbol.text.startswith("\\") and symbol.text[1:] in self.scope
        return is_letter(symbol) or is_word or is_defined or symbol.text in (*ACCENTS, BOLD)

    def number(self) -> str:
        first, before = self.index, self.ahead(-1)
        if self.next.text == "." and first and (is_digit(before) or is_letter(before) or before.text in (")", "}")):
            raise self.two_readings(first, "braces round the whole decimal", r"\cdot for a product")
        digits = self.take().text
        while is_digit(self.next) or (self.at_number and "." not in digits):
            if self.next.start != self.ahead(-1).end:
                is_group = all(is_digit(self.ahead(k)) for k in range(3)) and self.ahead(3).text != "^"
                if not (is_group and self.next.space == THIN):
                    self.choose("neighbours", self.index, rf"{digits} \cdot {self.next.text}", digits + self.next.text)
                    return digits
            digits += self.take().text
        if exponent := re.compile(r"[eE]([-+]?\d+)").match(self.text, self.ahead(-1).end):
            raise self.two_readings(first, rf"{digits} \cdot 10^{{{exponent[1]}}}", f"{digits} e {exponent[1]}")
        return digits

    def _accented(self, accent: Glyph) -> str:
        closer = self.index + self.argument_length() - 1
        if braced := self.accept("{"):
            self.unbrace_name()
        if not self.at_name:
            raise self.unexpected("a letter should come here")
        name = self.stem(alone=True)
        if braced and self.next.text == "_" and self.index + self.script_length("_") == closer:
            # \hat{x_k} is \hat{x}_k.
            self.symbols.insert(self.index, self.symbols.pop(closer))
        if braced:
            self.expect("}")
        return name + ACCENTS.get(accent.text, "")

    def stem(self, *, alone: bool = False) -> str:
        """A name without its scripts. `alone` is for a place where TeX takes one letter."""
        first, symbol = self.index, self.take()
        if symbol.text in (*ACCENTS, BOLD):
            return self._accented(symbol)
        if symbol.word:
            return canonical(symbol.word) + ALPHABETS.get(symbol.text, "")
        starts_run = not alone and not self.text[symbol.start - 1].isalpha()
        if starts_run and (run := _RUN.match(self.text, symbol.start)) and self._is_one_name(run[0], first):
            self.index += len(run[0]) - 1
            return run[0]
        return canonical(symbol.text)

    def _is_one_name(self, run: str, first: int) -> bool:
        if "".join(symbol.text for symbol in self.symbols[first : first + len(run)]) != run:
            return False
        if run in self.scope:
            return True
        if self.guide and self.choose("word", first, " ".join(run), rf"\mathit{{{run}}}", name=run):
            return True
        if (word := UNESCAPED.search(run)) and not self.choose(
            "command", first, "\\" + word[0], f"the product {' '.join(word[0])}", name=word[0], about=run
        ):
            start, end = self.symbols[first + word.start()], self.symbols[first + word.end() - 1]
            self.symbols[first + word.start() : first + word.end()] = [start._replace(text="\\" + word[0], end=end.end)]
            raise RewrittenError
        return False

    def unbrace_name(self) -> None:
        """{x}_k is x_k, and {\\hat x_k}^2 is \\hat x_k^2."""
        if self.next.text != "{":
            return
        length, inner = self.argument_length(), 1
        if (length == 3 and self.ahead(1).word) or (length == 4 and self.ahead(1).text == BOLD):
            del self.symbols[self.index + length - 1], self.symbols[self.index]
            return
        while self.ahead(inner).text in (*ACCENTS, BOLD):
            inner += 1
        is_name = is_letter(self.ahead(inner)) or self.ahead(inner).text in ALPHABETS or inner > 1
        inner += self.argument_length(inner)
        subscript = self.script_length("_", inner)
        follows = ("^", "'") if subscript else ("^", "'", "_", "}")
        if is_name and inner + subscript == length - 1 and self.ahead(length).text in follows:
            del self.symbols[self.index + length - 1], self.symbols[self.index]

    def starred(self, name: str) -> str:
        """The name with the star or the sign that stands over it, before or after its subscript."""
        offset = self.script_length("_")
        length = self.script_length("^", offset)
        parts = self.unbraced(offset + 1, length - 1)
        mark = parts[0].text if parts else ""
        if not (mark in STARS or (mark in SIGNS and len(parts) == 1 and (length > 2 or self._ends_sign(offset + 2)))):
            return name
        decorated = name + {**STARS, **SIGNS}[mark]
        # In x^{*2} the power stays.
        start = self.index + offset
        del self.symbols[slice(start + 2, start + 3) if parts[1:] else slice(start, start + length)]
        self.symbols[self.index - 1] = self.ahead(-1)._replace(suffix=self.ahead(-1).suffix + decorated[len(name) :])
        return decorated

    def _ends_sign(self, offset: int) -> bool:
        """Whether x^- is whole, and not the start of a power such as e^-x that lacks its braces."""
        return not (is_letter(self.ahead(offset)) or is_digit(self.ahead(offset)))

    def decorated_stem(self, *, declaring: bool = False) -> str:
        """A name with its accents and stars. Its subscript, if it has one, comes next."""
        start, stem = self.next.start, self.stem()
        self.put_subscript_first()
        name = self.starred(stem + self.ahead(-1).suffix)
        for sign, suffix in SIGNS.items():
            if self.ahead(-1).suffix.endswith(suffix) and not declaring and not self.is_known(name):
                advice = rf"write \max\{{{stem}, 0\}} for a positive part, or declare {stem}^{sign} as a name"
                self.allow("name", FormulaError("this can be read in two ways", start, advice), name)
        return name

    def primes(self) -> str:
        primes = ""
        while self.accept("'"):
            primes += "'"
        return primes

    def plain_name(self) -> str:
        """A whole name in a place where it is declared or bound, and so has no meaning yet."""
        self.unbrace_name()
        if not self.at_name:
            raise self.unexpected("a name should come here")
        name = self.decorated_stem(declaring=True)
        return (self.subscripted(name) if self.next.text == "_" else name) + self.primes()

    def as_label(self, stem: str) -> str:
        """The name that the stem would make with the subscript at the cursor."""
        parts = self.unbraced(1, self.script_length("_") - 1)
        return canonical(
            f"{stem}_{''.join(STARS.get(part.text) or canonical(part.word or part.text) for part in parts)}"
        )

    def subscripted(self, stem: str) -> str:
        """The name that the stem makes with the subscript at the cursor, which is a label and not a formula."""
        name, length = self.as_label(stem), self.script_length("_")
        start, symbols = self.next.start, self.unbraced(1, length - 1)
        self.index += length
        is_label = all(
            is_digit(part) or is_letter(part) or part.word or part.text in (r"\max", r"\min", r"\infty", *STARS)
            for part in symbols
        )
        if not (symbols and is_label and name.isidentifier()):
            raise self._no_sequence(stem, start)
        # Read as a variable, it would not follow its index.
        parts = [canonical(part.word or part.text) for part in symbols]
        siblings = (stem_and_subscript(other) for other in self.scope)
        is_member = any(other == stem and len(index) == 1 and index.isalpha() for other, index in siblings)
        is_multiple = parts[0].isdigit() and not parts[-1].isdigit()
        if name not in self.scope and (self.bound.keys() & parts or (not self.guide and (is_member or is_multiple))):
            raise self._no_sequence(stem, start)
        return name

    @staticmethod
    def _no_sequence(stem: str, position: int) -> FormulaError:
        advice = f"add the given '{stem}: Z -> R', or define {stem}(k)"
        return FormulaError(f"{stem} has an index, but is not a sequence", position, advice)
