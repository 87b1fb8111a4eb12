"""A formula in plain text, whether it was typed so or in LaTeX, and the names in it."""

from collections.abc import Iterator
from contextlib import contextmanager

from lark import Token, Tree

from lemmacheck.verify.trusted.syntax.grammar import (
    NAMES,
    FormulaError,
    is_latex,
    lowered,
    refuse_long,
    start_of,
    syntax_tree,
)
from lemmacheck.verify.trusted.syntax.names import canonical, clashing_spellings, may_clash
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.written.tree import allow_deep_trees


@contextmanager
def in_plain_text(text: str, scope: Scope, *, heading: bool = False) -> Iterator[str]:
    """The formula in plain text. A mistake that the block finds in it is moved back to its place in the LaTeX."""
    refuse_long(text)
    allow_deep_trees()
    if may_clash(text) and (clash := clashing_spellings([text])):
        raise FormulaError(f"{clash[0]} and {clash[1][0]} are one name", clash[1].start(), "rename one of them")
    if not is_latex(text):
        yield text
        return
    from lemmacheck.verify.trusted.syntax.latex.reader import transcribe

    plain = transcribe(text, scope, heading=heading)
    try:
        yield plain.text
    except FormulaError as error:
        raise FormulaError(error.message, plain.origin(error.position), error.suggestion) from None


def _tokens(text: str, *kinds: str) -> list[Token]:
    parts = (part for tree in Tree("", [syntax_tree(text)]).iter_subtrees() for part in tree.children)
    return [part for part in parts if isinstance(part, Token) and part.type in kinds]


def find_name(text: str, name: str, scope: Scope) -> int | None:
    """Where a variable first stands in a formula."""
    if is_latex(text):
        from lemmacheck.verify.trusted.syntax.latex.reader import transcribe

        return next((use.position for use in transcribe(text, scope).uses if use.name == name), None)
    return min((start_of(token) for token in _tokens(text, *NAMES) if canonical(token) == name), default=None)


def names_in(text: str, scope: Scope) -> set[str]:
    with in_plain_text(text, scope) as plain:
        raised = (names_in(lowered(token), scope) for token in _tokens(plain, "SUPERSCRIPT"))
        return set(map(canonical, _tokens(plain, *NAMES))).union(*raised)
