"""A piece of a transcription, with its shape. LaTeX needs shapes to be read: A^{-1} and x^{-1} are different terms."""

import re
from typing import Literal, NamedTuple

from lemmacheck.verify.trusted.written.tree import Sort

MARK = re.compile(r"\0(\d+);")  # in a transcription: where in the source the text after it comes from
DEFERRED = re.compile(r"\x01(\d+);")  # in a transcription: a text that only the whole formula settles
ROW = "\2"  # before the text of a vector that is transposed, until a product uses it up


class ValueShape(NamedTuple):
    # That of a definition is "any", since only the parser works it out.
    kind: Literal["number", "vector", "row", "matrix", "any"] = "number"
    sizes: tuple[str, ...] = ()  # as plain text; an empty one is not known yet

    @property
    def is_array(self) -> bool:
        return self.kind in ("vector", "row", "matrix")

    @property
    def space(self) -> str:
        """The set of all values of this shape, in plain text."""
        return f"R^({' x '.join(self.sizes)})" if self.sizes[1:] else f"R^{self.sizes[0]}" if self.sizes else "R"


NUMBER, ANY = ValueShape(), ValueShape("any")


def shape_of(sort: Sort) -> ValueShape:
    return shape_with(*(size.value.name if size.op == "var" else str(size.value) for size in sort.sizes))


def shape_with(*sizes: str) -> ValueShape:
    return ValueShape("matrix" if sizes[1:] else "vector", sizes) if sizes else NUMBER


class Phrase(NamedTuple):
    text: str
    # Or number, letter, lone (one of those in brackets), power, fraction, quotient, sum, function, open, condition,
    # declaration or opaque.
    kind: str = "compound"
    shape: ValueShape = NUMBER
    units: tuple[int, ...] = ()  # the deferred texts of the I that it is a multiple of

    @property
    def bare(self) -> str:
        return MARK.sub("", self.text)

    @property
    def column(self) -> str:
        """The text of a row's vector."""
        return self.text.removeprefix(ROW)

    def within(self, before: str, after: str, kind: str = "") -> "Phrase":
        """A linear function of it, which has its shape."""
        text = ROW * self.text.startswith(ROW) + before + self.column + after
        return self._replace(text=text, kind=kind or self.kind)


def marked(position: int, text: str) -> str:
    return f"\0{position};{text}"
