"""The scope that a claim's givens make: the sort of each declared name, and which names are random."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from lark import Tree

from lemmacheck.verify.trusted.syntax.building.conditions import Builder
from lemmacheck.verify.trusted.syntax.grammar import (
    FormulaError,
    Parsed,
    first_token,
    is_name,
    kind_of,
    parts_of,
    shared_out,
    start_of,
    syntax_tree,
)
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import FACTS, Entry, Facts, Scope, facts_of
from lemmacheck.verify.trusted.syntax.transcribing import in_plain_text
from lemmacheck.verify.trusted.written.operations import compare, make
from lemmacheck.verify.trusted.written.spelling import component_name, stem_and_subscript
from lemmacheck.verify.trusted.written.tree import INTEGER, ONE, REAL, Symbol, Term, subterms, symbols_of, variable

_SORT_SIGNS, _CHANCE_SIGNS = ("R", "ℝ", "Z", "ℤ", r"\in", r"\to", "]", ")^"), ("~", "∼", r"\sim", "random")


class GivenError(FormulaError):
    """A mistake in the given of this number."""

    def __init__(self, error: FormulaError, index: int) -> None:
        super().__init__(error.message, error.position, error.suggestion)
        self.index = index


def _conjuncts(parsed: Parsed, *, ranging: bool = False) -> Iterator[Tree[Any]]:
    """Under a `for`, only the laws of a sequence's terms declare anything."""
    kind, parts = kind_of(parsed), parts_of(parsed)
    if kind in ("listing", "conjunction", "quantified"):
        for item in (kind == "listing" and shared_out(parts)) or parts:
            yield from _conjuncts(item, ranging=ranging or kind == "quantified")
    elif kind == "group":
        yield from _conjuncts(parts[1], ranging=ranging)
    elif isinstance(parsed, Tree) and (not ranging or (kind == "law" and kind_of(parts[0]) == "call")):
        yield parsed


class _Declarations:
    def __init__(self, outer: Scope) -> None:
        self.scope: dict[str, Entry] = dict(outer)
        self.facts = facts_of(outer)

    def _taken(self, name: str, parsed: Parsed) -> FormulaError:
        return FormulaError(f"{name} has a meaning already", start_of(parsed))

    def sorts(self, builder: Builder, tree: Tree[Any]) -> None:
        parts: list[Any] = tree.children
        first, last = parts[0], parts[-1]
        if tree.data == "member" and is_name(first) and canonical(last) == "Z":
            self.facts = self.facts._replace(integers=self.facts.integers | {canonical(first)})
        if tree.data == "signature" or (tree.data in ("space", "cube") and is_name(first)):
            symbol = builder.declared(tree.data, *parts)
            if self.scope.setdefault(symbol.name, symbol) != symbol:
                raise self._taken(symbol.name, first)

    def chance(self, builder: Builder, tree: Tree[Any]) -> None:
        first, subjects = tree.children[0], []
        if tree.data == "call" and first == "random" and "random" not in self.scope:
            subjects = [(Symbol(builder.new_name(arg)), arg) for arg in tree.children[2:-1]]
        elif tree.data == "law" and is_name(first):
            subjects = [(Symbol(builder.new_name(first)), first)]
        elif tree.data == "law" and kind_of(first) == "call":
            name = canonical(first_token(first))
            entry = self.scope.get(name, Symbol(name, REAL, (INTEGER,) * (len(first.children) - 3)))
            is_new = name not in self.scope and len(name) == 1
            if is_new or (name in self.scope and isinstance(entry, Symbol) and {*entry.inputs} == {INTEGER}):
                subjects = [(entry, first)] if isinstance(entry, Symbol) else []
        for default, parsed in subjects:
            symbol, (stem, subscript) = self.scope.get(default.name, default), stem_and_subscript(default.name)
            whole = self.scope.get(stem)
            is_component = isinstance(whole, Symbol) and whole.sort.kind == "vector" and subscript.isdecimal()
            if not isinstance(symbol, Symbol) or (is_component and component_name(stem, int(subscript)) == symbol.name):
                raise self._taken(default.name, parsed)
            self.scope[symbol.name] = symbol._replace(random=True)

    def laws(self, builder: Builder, tree: Tree[Any]) -> None:
        parts: list[Any] = tree.children
        if tree.data == "law" and is_name(parts[0]):
            law = builder.law(*parts)
            if any(other.args[0] is law.args[0] and other is not law for other in self.facts.laws):
                raise self._taken(law.args[0].value.name, tree)
            self.facts = self.facts._replace(laws=tuple(dict.fromkeys([*self.facts.laws, law])))

    def read(self, texts: Sequence[str], signs: Sequence[str], step: Callable[[Builder, Tree[Any]], None]) -> None:
        """LaTeX may be unreadable until a later given is known. What stays so is reported when it is parsed."""
        waiting = [k for k, text in enumerate(texts) if any(sign in text for sign in signs)]
        while waiting:
            before = len(waiting)
            for k in list(waiting):
                with suppress(_Unread):
                    self._read(k, texts[k], step)
                    waiting.remove(k)
            if len(waiting) == before:
                return

    def _read(self, index: int, text: str, step: Callable[[Builder, Tree[Any]], None]) -> None:
        is_read = False
        try:
            with in_plain_text(text, scope := dict(self.scope)) as plain:
                is_read = True
                for tree in _conjuncts(syntax_tree(plain)):
                    step(Builder(plain, scope), tree)
        except FormulaError as error:
            raise GivenError(error, index) if is_read else _Unread from None


class _Unread(Exception):
    pass


def scope_of(givens: Sequence[str], outer: Scope | None = None) -> Scope:
    """The outer scope with a `Symbol` for each name that the givens declare, in any order. Raises GivenError."""
    found = _Declarations(outer or {})
    found.read(givens, _SORT_SIGNS, found.sorts)
    found.read(givens, _CHANCE_SIGNS, found.chance)
    found.read(givens, _CHANCE_SIGNS, found.laws)
    symbols = [entry for entry in found.scope.values() if isinstance(entry, Symbol)]
    sizes = {size.value.name for x in symbols for s in (x.sort, *x.inputs) for size in s.sizes if size.op == "var"}
    facts = found.facts._replace(integers=found.facts.integers | sizes)
    return found.scope if facts == Facts() else {**found.scope, FACTS: facts}


def implied_givens(scope: Scope, *written: Term) -> list[Term]:
    """What the declarations say beyond their own terms, as plain conditions: each size in the written formulas is a
    positive integer, and the names that have laws are independent."""
    sorts = [part.value.sort if part.op == "lambda" else part.sort for part in subterms(*written)]
    names = symbols_of(*(size for sort in sorts for size in sort.sizes))
    givens = [fact for x in map(variable, sorted(names)) for fact in (make("integer", x), compare(ONE, "<=", x))]
    subjects = [law.args[0] for law in facts_of(scope).laws]
    return givens + ([make("independent", *subjects)] if subjects[1:] else [])
