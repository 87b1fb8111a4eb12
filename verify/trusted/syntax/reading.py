"""The ways in: a condition, a term or a definition's heading, from plain text or LaTeX to the written tree."""

from functools import lru_cache

from lark import Token, Tree

from lemmacheck.verify.trusted.syntax.building.conditions import Builder
from lemmacheck.verify.trusted.syntax.grammar import CONSTANTS, FormulaError, syntax_tree
from lemmacheck.verify.trusted.syntax.in_words import formula_for
from lemmacheck.verify.trusted.syntax.names import canonical, is_built_in
from lemmacheck.verify.trusted.syntax.scope import Entries, Scope
from lemmacheck.verify.trusted.syntax.transcribing import in_plain_text
from lemmacheck.verify.trusted.written.tree import Term


def parse_condition(text: str, scope: Scope | None = None) -> Term:
    try:
        return _condition(text, tuple((scope or {}).items()))
    except FormulaError:
        if formula := formula_for(text):
            raise FormulaError("a condition is a formula, not a phrase", 0, f"write it in the form {formula}") from None
        raise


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


def parse_heading(text: str) -> tuple[str, tuple[str, ...] | None]:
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
    return names[0], tuple(names[1:])
