"""The ways in: a condition, a term or a definition's heading, from plain text or LaTeX to the written tree."""

from functools import lru_cache

from lemmacheck.verify.trusted.syntax.building.conditions import Builder
from lemmacheck.verify.trusted.syntax.grammar import in_plain_text
from lemmacheck.verify.trusted.syntax.scope import Entries, Scope
from lemmacheck.verify.trusted.written.tree import Term


def parse_condition(text: str, scope: Scope | None = None) -> Term:
    return _condition(text, tuple((scope or {}).items()))


@lru_cache(maxsize=64)
def _condition(text: str, entries: Entries) -> Term:
    """The points of a sweep, and many claims of one file, repeat their formulas."""
    with in_plain_text(text, scope := dict(entries)) as plain:
        builder = Builder(plain, scope)
        return builder.whole(builder.condition)


def parse_term(text: str, scope: Scope | None = None) -> Term:
    """A number, a vector or a matrix."""
    with in_plain_text(text, scope or {}) as plain:
        builder = Builder(plain, scope or {})
        return builder.whole(builder.value)
