"""The values of an example's symbols and coins, on which the writing out of a claim's terms is built.

What cannot be written out, such as a condition on all reals, is left as a duty: an ordinary statement that has to be
proved. Where the duties hold, each term has the value of the term that it came from, and is undefined where that is.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from math import prod
from typing import Any, Self

from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.reductions.problem import conjuncts, defined
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.logic import FALSE, TRUE, all_of, equal, is_integer, less
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, linear_parts, number, variable
from lemmacheck.verify.trusted.theories.instances.data import Coin, Concrete, Entries, Peak
from lemmacheck.verify.trusted.theories.instances.interpolation import Interpolated
from lemmacheck.verify.trusted.theories.instances.laws import LawOfCoin
from lemmacheck.verify.trusted.theories.instances.matrices import Array, array
from lemmacheck.verify.trusted.theories.instances.values import (
    FRACTIONAL,
    cases,
    collected,
    filled,
    keeping,
    only_if,
    settled,
    variables_in,
    whole,
)
from lemmacheck.verify.trusted.written.tree import INTEGER, Sort, Symbol, Term

_LARGEST_SIZE, _MOST_OUTCOMES, _DEEPEST_DEFINITION = 1000, 1 << 14, 150
Outcome = frozenset[tuple[Symbol, Expr]]  # the values of the finite coins that have been tossed
PeakFinder = Callable[[Array, Expr, Expr], Peak]  # from the variables, the guard and the body of a supremum


class Untossed(Exception):
    """The value depends on a coin that the outcome leaves open."""

    def __init__(self, coin: Symbol) -> None:
        self.coin = coin


@dataclass
class World:
    """An example, and all that writing it out has gathered so far."""

    objects: Mapping[Symbol, Concrete]
    coins: Mapping[Symbol, Coin]
    horizon: int  # every table ends before it, and every sequence has started by then
    find_peak: PeakFinder
    duties: dict[Statement, None] = field(default_factory=dict)
    interpolated: dict[Symbol, Interpolated] = field(default_factory=dict)
    quantified: set[Expr] = field(default_factory=set)  # variables for all values of which a duty is to hold
    laws: dict[Expr, LawOfCoin] = field(default_factory=dict)  # by the variables of the coins with named laws
    integers: set[Expr] = field(default_factory=set)  # variables that are known to be whole
    least: dict[Expr, int] = field(default_factory=dict)  # the first values of those that run to infinity
    inductive: set[Expr] = field(default_factory=set)  # those of them by which a recurrence may be indexed
    invariants: dict[Expr, Expr] = field(default_factory=dict)  # of the variables for values that are not known
    peaks: dict[tuple[object, ...], Expr] = field(default_factory=dict)
    homes: dict[Outcome, Any] = field(default_factory=dict)
    names: Iterator[int] = field(default_factory=count)
    depth: int = 0

    @cached_property
    def tables(self) -> dict[Symbol, dict[tuple[int, ...], Entries]]:
        return {symbol: dict(concrete.table) for symbol, concrete in self.objects.items()}

    def fresh(self, shape: tuple[int, ...] = ()) -> Array:
        return array([variable(f"#{next(self.names)}") for _ in range(prod(shape))]).reshape(shape)

    def index_from(self, first: int | None) -> Expr:
        """A new variable, about which nothing is claimed unless it is an integer of at least `first`."""
        k: Expr = self.fresh().item()
        self.integers.add(k)
        if first is not None:
            self.least[k] = first
        return k

    def is_whole(self, term: Expr) -> Expr:
        parts = linear_parts(term).items()
        is_plain = all(weight.q == 1 and (part is ONE or part in self.integers) for part, weight in parts)
        return TRUE if is_plain else is_integer(term)

    def lowest(self, index: Expr) -> int | None:
        """A bound below the index, if it only rises with variables that have a first value."""
        parts = linear_parts(index).items()
        rises = all(weight.q == 1 and (part is ONE or (part in self.least and weight > 0)) for part, weight in parts)
        return sum(int(weight.p) * self.least.get(part, 1) for part, weight in parts) if rises else None

    def may_equal(self, index: Expr, k: int) -> Expr:
        lowest, opposite = self.lowest(index), self.lowest(-index)
        is_apart = (lowest is not None and k < lowest) or (opposite is not None and k > -opposite)
        return FALSE if is_apart else equal(index, k)


@dataclass
class SymbolScope(ABC):
    """An outcome, and the values of the variables that are bound at some place in a term."""

    world: World
    outcome: Outcome = frozenset()
    bound: tuple[Array, ...] = ()  # the innermost first
    arguments: Mapping[Symbol, Array] = field(default_factory=dict)
    context: tuple[Expr, ...] = ()  # what duties may assume of the bound variables
    known: dict[object, Array] = field(default_factory=dict)

    @abstractmethod
    def value(self, term: Term) -> Array: ...

    @abstractmethod
    def holds(self, condition: Term, aim: bool | None = None) -> Expr: ...

    def home(self, outcome: Outcome = frozenset()) -> Self:
        """The scope that is under no binder."""
        homes: dict[Outcome, Self] = self.world.homes
        if outcome not in homes:
            require(len(homes) < _MOST_OUTCOMES, "there are too many outcomes")
            homes[outcome] = type(self)(self.world, outcome)
        return homes[outcome]

    def inside(self, value: Array | Expr, *context: Expr) -> Self:
        bound = (array(value), *self.bound)
        return type(self)(self.world, self.outcome, bound, self.arguments, (*self.context, *context))

    def demand(self, formula: Expr, *context: Expr) -> None:
        if formula is not TRUE:
            self.world.duties[Statement(conjuncts(*self.context, *context), (formula,))] = None

    def number(self, term: Term) -> Expr:
        found: Expr = self.value(term).item()
        return found

    def entries(self, entries: Entries, shape: tuple[int, ...] = (-1,)) -> Array:
        return array([entry for term in entries for entry in self.value(term).flat]).reshape(shape)

    def shape(self, sort: Sort) -> tuple[int, ...]:
        sizes = tuple(whole(self.home().number(size)) or 0 for size in sort.sizes)
        require(all(0 < size <= _LARGEST_SIZE for size in sizes), "a size is not a positive numeral")
        return sizes

    def outcomes(self, coin: Symbol) -> list[tuple[Expr, Expr]]:
        home = self.home()
        return [(home.number(value), home.number(chance)) for value, chance in self.world.coins[coin].outcomes]

    def coin(self, symbol: Symbol) -> Expr:
        coin = self.world.coins[symbol]
        if coin.law:
            x = variable(f"#coin {symbol.name}")
            self.world.laws[x] = LawOfCoin(coin.law, tuple(map(self.home().number, coin.parameters)))
            return x
        if (value := dict(self.outcome).get(symbol)) is None:
            raise Untossed(symbol)
        return value

    def symbol(self, symbol: Symbol, places: Sequence[Array] = ()) -> Array:
        world = self.world
        if symbol in world.coins:
            return array(self.coin(symbol))
        if symbol in world.interpolated:
            return self.jet(world.interpolated[symbol], *places)[0]
        if symbol not in world.objects:
            require(symbol == Symbol(symbol.name), f"{symbol.name} has no value")
            return array(variable(symbol.name))
        pairs = list(zip(places, symbol.inputs, strict=True))
        tidy = [array(collected(x.item())) if sort == INTEGER else x for x, sort in pairs]
        fits = all_of(
            *(world.is_whole(x.item()) for x, sort in zip(tidy, symbol.inputs, strict=True) if sort == INTEGER)
        )
        if fits is FALSE:
            return filled(self.shape(symbol.sort), FRACTIONAL)
        home, key = self.home(self.outcome if symbol.random else frozenset()), (symbol, *(tuple(x.flat) for x in tidy))
        if key not in home.known:
            world.depth += 1
            try:
                require(world.depth < _DEEPEST_DEFINITION, "a definition goes round in a circle")
                home.known[key] = home._concrete(world.objects[symbol], tidy)
            finally:
                world.depth -= 1
        return keeping(home.known[key] if fits is TRUE else only_if(fits, home.known[key], FRACTIONAL), *places)

    def jet(self, function: Interpolated, place: Array) -> tuple[Array, Array]:
        """The value and the gradient. Away from its points they are new variables, which only a duty may use."""
        world, key = self.world, tuple(map(settled, place))
        if key not in function.known and key not in function.elsewhere:
            require(variables_in(place) <= {*world.quantified, *world.invariants}, "it is not known under a binder")
            value, slope = function.elsewhere[key] = world.fresh().item(), world.fresh(place.shape)
            # At a place that may be undefined, what is known would be so too, and would excuse the duty there.
            known = TRUE if any(entry.args for entry in place) else function.below(value, place)
            world.invariants |= {value: known} | dict.fromkeys(slope, TRUE)
        value, slope = function.known.get(key) or function.elsewhere[key]
        return keeping(array(value), place), keeping(slope, place)

    def _concrete(self, concrete: Concrete, places: Sequence[Array]) -> Array:
        parameters, shape = (x.value for x in concrete.head.args), self.shape(concrete.symbol.sort)
        scope = replace(self, arguments=dict(zip(parameters, places, strict=True)), known={})
        if not concrete.table and concrete.start is None:
            return scope.entries(concrete.body, shape)
        world, indices = self.world, [place.item() for place in places]
        if all(index.op == "num" for index in indices):
            listed = world.tables[concrete.symbol].get(tuple(int(index.value.p) for index in indices))
            is_early = listed is None and concrete.start is not None and indices[0].value < concrete.start
            return filled(shape, ZERO) if is_early else scope.entries(listed or concrete.body, shape)
        first = world.lowest(indices[0])
        has_started = concrete.start is None or (first is not None and first >= world.horizon)
        if concrete.invariant is not None and not has_started:
            return self._earlier_term(concrete, concrete.invariant, indices[0])
        tests = ((value, all_of(*map(world.may_equal, indices, key))) for key, value in concrete.table)
        pairs = [(scope.entries(value, shape), test) for value, test in tests if test is not FALSE]
        pairs += [] if has_started else [(filled(shape, ZERO), less(indices[0], concrete.start or 0))]
        return cases(pairs, scope.entries(concrete.body, shape))

    def _earlier_term(self, concrete: Concrete, invariant: Term, index: Expr) -> Array:
        """Any value that meets the invariant. Those before the horizon are checked here, and the rest by induction."""
        world, first = self.world, self.world.lowest(index)
        moving = {x: weight for x, weight in linear_parts(index).items() if x is not ONE}
        is_shift = moving.keys() <= world.inductive and sum(moving.values()) == len(moving) == 1
        require(first is not None and is_shift, "a recurrence is needed at an index that is not known")
        for coin in world.coins if concrete.symbol.random else ():
            require(not self.coin(coin).free, "a random recurrence needs finitely many outcomes")
        for k in range(first or 0, world.horizon):
            self.demand(self.meets(concrete, [array(number(k))]))
        value = world.fresh(self.shape(concrete.symbol.sort))
        world.invariants.update(dict.fromkeys(value.flat, self.inside(value).holds(invariant.args[0])))
        return value

    def meets(self, concrete: Concrete, places: Sequence[Array]) -> Expr:
        """That the object is defined there, and that its invariant holds."""
        value = self.symbol(concrete.symbol, places)
        kept = self.inside(value).holds(concrete.invariant.args[0]) if concrete.invariant else TRUE
        return all_of(defined(*value.flat), kept)
