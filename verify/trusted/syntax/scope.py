"""What a name can stand for, other than a real variable."""

from collections.abc import Mapping
from typing import NamedTuple

from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, node


class Definition(NamedTuple):
    parameters: tuple[Expr, ...] | None  # None for a plain abbreviation
    body: Expr


class Arbitrary(NamedTuple):
    """A function known only by its properties."""

    own: tuple[Expr, ...] = ()  # the parameters in its heading, which no claim can take over


class Vector(NamedTuple):
    size: int


class Law(NamedTuple):
    name: str
    parameters: tuple[Expr, ...]  # as written


Entry = Definition | Arbitrary | Vector | Law
Scope = Mapping[str, Entry]
Entries = tuple[tuple[str, Entry], ...]  # a scope, as a cache's key


class NotationError(ValueError):
    """The parser adds the place."""

    def __init__(self, message: str, suggestion: str = "") -> None:
        super().__init__(message)
        self.message, self.suggestion = message, suggestion


def notation(kind: str, expansion: Expr, *shown: Expr) -> Expr:
    """It means the expansion. The rest is for the printer."""
    return node("call", expansion, *shown, value=f"#{kind}")


def label(name: str) -> Expr:
    """Prints as the name, and has no variable."""
    return node("call", ZERO, value=name)
