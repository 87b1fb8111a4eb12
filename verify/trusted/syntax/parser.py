"""The ways in: a condition, a term, the declarations in a given, or a definition's heading, from text to tree."""

from functools import lru_cache
from typing import Any

from lark import Token, Tree

from lemmacheck.verify.trusted.syntax.builder import Builder
from lemmacheck.verify.trusted.syntax.builder import is_built_in as is_built_in
from lemmacheck.verify.trusted.syntax.grammar import (
    CONSTANTS,
    FormulaError,
    Parsed,
    in_plain_text,
    shared_out,
    syntax_tree,
)
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import Entries, Law, Scope, Vector
from lemmacheck.verify.trusted.terms.tree import Expr, variable


def declarations(text: str, definitions: Scope) -> list[tuple[str, Vector | Law]]:
    """The vectors and random variables that a given declares."""

    def within(parsed: Parsed) -> list[tuple[str, Vector | Law]]:
        if not isinstance(parsed, Tree) or parsed.data not in ("space", "law", "listing", "conjunction"):
            return []
        children: list[Any] = parsed.children
        if parsed.data in ("space", "law"):
            return [Builder(plain, definitions).declared(parsed.data, *children)]
        return [
            found for item in (parsed.data == "listing" and shared_out(children)) or children for found in within(item)
        ]

    if not any(sign in text for sign in ("~", "∼", "R", "ℝ", r"\sim")):
        return []
    with in_plain_text(text, definitions) as plain:
        return within(syntax_tree(plain))


def parse_condition(text: str, definitions: Scope | None = None) -> Expr:
    return _condition(text, tuple((definitions or {}).items()))


@lru_cache(maxsize=64)
def _condition(text: str, entries: Entries) -> Expr:
    """The points of a sweep, and many claims of one file, repeat their formulas."""
    with in_plain_text(text, definitions := dict(entries)) as plain:
        return Builder(plain, definitions).condition(syntax_tree(plain))


def parse_term(text: str, definitions: Scope | None = None) -> Expr:
    with in_plain_text(text, definitions or {}) as plain:
        return Builder(plain, definitions or {}).term(syntax_tree(plain))


def parse_heading(text: str) -> tuple[str, tuple[Expr, ...] | None]:
    """The left side of a definition: a name, or a name with parameters."""
    with in_plain_text(text, {}, heading=True) as plain:
        parsed = syntax_tree(plain)
    tokens = (
        parsed.children[:1] + parsed.children[2:-1] if isinstance(parsed, Tree) and parsed.data == "call" else [parsed]
    )
    names = [canonical(token) for token in tokens if isinstance(token, Token) and token.type in ("NAME", "CALLED")]
    if len(names) < len(tokens) or len(set(names)) < len(names) or any(name in CONSTANTS for name in names):
        raise FormulaError("this cannot be defined", 0, "write a new name, or one with distinct parameters: f(x, y)")
    if isinstance(parsed, Token):
        return names[0], None
    if is_built_in(names[0]):
        raise FormulaError(f"{names[0]} is a built-in function", 0, "choose another name")
    return names[0], tuple(map(variable, names[1:]))
