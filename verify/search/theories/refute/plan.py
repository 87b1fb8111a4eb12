"""A plan makes examples that meet many of a claim's givens by construction, out of freely chosen numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.tree import INTEGER, Sort, Symbol, Term, variable

# The values that a knob's entries may take, and for a matrix which of them are free.
Kind = Literal[
    "real", "nonnegative", "positive", "unit", "open", "signed", "sign", "whole", "natural", "ones", "first", "weight"
]
Form = Literal["full", "diagonal", "symmetric", "skew", "triangular"]
_HIDDEN = "~"  # starts the name of a symbol that the plan brings in


class Knob(NamedTuple):
    """A symbol whose entries the search chooses. A random one stands in for `owner`, and shares its coins."""

    kind: Kind = "real"
    form: Form = "full"
    owner: Symbol | None = None


class Recipe(NamedTuple):
    """A symbol's value in terms of others. With `by_entries` the parameters are the positions in a vector or matrix."""

    parameters: tuple[Symbol, ...]
    body: Term
    by_entries: bool = False
    derivatives: tuple[Term, ...] = ()  # in the last parameter: the gradient, or the first few


class LawUse(NamedTuple):
    """A random variable's named law, or that of a sequence's terms for the indices that meet the guard."""

    name: str
    parameters: tuple[Term, ...]
    place: Symbol | None
    guard: Term


class SequenceTail(NamedTuple):
    """What givens about all later indices say of a sequence: values that it equals or must not pass."""

    place: Symbol
    equals: list[tuple[Term, Term]]  # each with the condition on the index under which it does
    bounds: list[Term]
    invariants: list[Term]  # `lambda`s of its value


@dataclass
class Plan:
    counts: list[Symbol] = field(default_factory=list)  # sizes, and the integers that bound ranges
    sizes: frozenset[Symbol] = frozenset()
    knobs: dict[Symbol, Knob] = field(default_factory=dict)
    recipes: dict[Symbol, Recipe] = field(default_factory=dict)
    laws: dict[Symbol, LawUse] = field(default_factory=dict)
    coin_of: dict[Symbol, Symbol] = field(default_factory=dict)  # for an independent symbol, the first of its group
    termwise: set[Symbol] = field(default_factory=set)  # sequences with independent terms
    continuations: dict[Symbol, SequenceTail] = field(default_factory=dict)
    endless: set[Symbol] = field(default_factory=set)  # sequences of which some given speaks at all later indices
    closed: set[Symbol] = field(default_factory=set)  # knobs for sequences that were given a formula instead
    checks: list[Term] = field(default_factory=list)  # the givens that may fail
    hidden: int = 0

    def new_symbol(self, sort: Sort, inputs: tuple[Sort, ...] = (), *, random: bool = False) -> Symbol:
        self.hidden += 1
        return Symbol(f"{_HIDDEN}{self.hidden}", sort, inputs, random)

    def new_knob(self, knob: Knob, sort: Sort, indices: tuple[Symbol, ...] = ()) -> Term:
        symbol = self.new_symbol(sort, (INTEGER,) * len(indices), random=bool(knob.owner and knob.owner.random))
        self.knobs[symbol] = knob
        return applied(symbol, indices)

    def reached_from(self, symbols: Iterable[Symbol]) -> set[Symbol]:
        """Those symbols, and all from which their values are made."""
        found, pending = set[Symbol](), list(symbols)
        while pending:
            if (symbol := pending.pop()) not in found:
                found.add(symbol)
                pending += self.sources(symbol)
        return found

    def sources(self, symbol: Symbol) -> frozenset[Symbol]:
        if (law := self.laws.get(symbol)) is not None:
            return frozenset[Symbol]().union(*(term.free for term in law.parameters)) - {law.place}
        recipe = self.recipes.get(symbol)
        return recipe.body.free.difference(recipe.parameters) if recipe else frozenset()

    def is_recursive(self, symbol: Symbol) -> bool:
        return symbol.inputs == (INTEGER,) and symbol in self.reached_from(self.sources(symbol))


def is_hidden(symbol: Symbol) -> bool:
    return symbol.name.startswith(_HIDDEN)


def is_sequence(symbol: Symbol) -> bool:
    return bool(symbol.inputs) and all(sort == INTEGER for sort in symbol.inputs)


def is_function(symbol: Symbol) -> bool:
    return any(sort != INTEGER for sort in symbol.inputs)


def applied(symbol: Symbol, parameters: Iterable[Symbol]) -> Term:
    return make("apply", *map(variable, parameters), value=symbol) if symbol.inputs else variable(symbol)
