"""From one floating-point example to the exact data that the kernel checks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from math import comb

import numpy as np

from lemmacheck.verify.search.theories.refute.batches import FINITE_LAWS, Batch, Toss
from lemmacheck.verify.search.theories.refute.knobs import DOMAINS
from lemmacheck.verify.search.theories.refute.peaks import find_peak, rational
from lemmacheck.verify.search.theories.refute.plan import Recipe, applied, is_function, is_hidden
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.terms import logic
from lemmacheck.verify.trusted.terms import tree as kernel
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.theories.instances.conditions import ExampleScope
from lemmacheck.verify.trusted.theories.instances.data import Coin, Concrete, Entries
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.instances.matrices import array
from lemmacheck.verify.trusted.theories.instances.witness import as_sum
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.binding import at, bind, fresh, substitute
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.operations import FALSE, all_of, compare, make, minus, times, total, zero_of
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, ZERO, Symbol, Term, number, symbols_of, variable

_LONGEST_SIMPLIFIED, _CHECKED_PAST_TABLE = 400, 2
_POLYNOMIAL = frozenset({"num", "var", "add", "neg", "mul", "pow", "div"})


def numeral(value: float) -> Term:
    return number(rational(value))


def _by_cases(cases: Sequence[tuple[Term, Term]]) -> Term:
    """From pairs of a value and a condition, of which one always holds."""
    if len({value for value, _ in cases}) == 1:
        return cases[0][0]
    return make("piecewise", *(part for case in cases[:-1] for part in case), cases[-1][0])


def _tidied_formula(value: Expr) -> Expr:
    """Each part that is a polynomial is collected, and constants are worked out."""

    def is_polynomial(part: Expr) -> bool:
        return all(x.op in _POLYNOMIAL and not (x.op == "pow" and x.args[1].free) for x in kernel.subterms(part))

    if is_polynomial(value):
        return as_sum(simplify(value, Evaluator({})))
    args = list(map(_tidied, value.args))
    if value.op == "piecewise" and not args[1].free and len(args) == 3:
        return args[0 if Point().holds(args[1]) else 2]
    if value.op == "add":
        args = [*(x for x in args if not is_polynomial(x)), _tidied(kernel.total([*filter(is_polynomial, args)]))]
    return kernel.total(args) if value.op == "add" else kernel.folded(value.op, *args)


def _tidied(value: Expr) -> Expr:
    if not value.args or value.size > _LONGEST_SIMPLIFIED:
        return value
    if value.op in (*logic.CONNECTIVES, *logic.SIGNS, "integer"):
        return value
    parts = list(kernel.subterms(value))
    if any(part.op in kernel.BINDERS for part in parts):
        return value
    if value.free:
        return _tidied_formula(value)
    try:
        settled = Point().value(value)
    except Undefined:
        return kernel.ZERO  # an entry of a table that nothing needs
    except Undecided:
        return value
    return min(settled, simplify(settled, Evaluator({})), key=lambda form: form.size)


class ExactExample:
    """The plan's own symbols are given their knobs' values first. The claim's are then worked out from those."""

    def __init__(self, batch: Batch, symbols: Sequence[Symbol], exactly: Callable[[float], Term] = numeral) -> None:
        """`exactly` gives the term for the value of a knob."""
        self._exactly = exactly
        self.batch, self.layout, self.plan, self.symbols = batch, batch.layout, batch.layout.plan, symbols
        self._faces = self.layout.faces(1)
        self._coins = [self._coin(toss, faces) for toss, faces in zip(self.layout.tosses, self._faces, strict=True)]
        self._planned = {each.symbol: each for each in self._planned_objects()}
        extents = [extent for window in self.layout.windows.values() for extent in window]
        self.horizon = max((max(-extent.start + 1, extent.stop) for extent in extents), default=0)
        planned = Example(tuple(self._planned.values()), tuple(self._coins), horizon=self.horizon)
        self._home = planned.scope(SortedProblem((), ()), find_peak)
        self._coin_terms = {kernel.variable(f"#coin {coin.head.value.name}"): coin.head for coin in self._coins}

    def _coin(self, toss: Toss, faces: int) -> Coin:
        head, law = variable(toss.symbol), self.layout.law_of(toss)
        if law is None:
            rows = self.layout.dials.rows.get(toss.symbol)
            weights = [self._exactly(weight) for weight in (self.batch.columns[rows, 0] if rows else [1])]
            return Coin(head, tuple((number(k), make("div", each, total(weights))) for k, each in enumerate(weights)))
        place = {law.place: number(toss.place or 0)} if law.place else {}
        parameters = tuple(substitute(parameter, place) for parameter in law.parameters)
        if law.name not in FINITE_LAWS:
            return Coin(head, (), law.name, parameters)
        if law.name == "rademacher":
            return Coin(head, tuple((number(side), numeral(1 / 2)) for side in (-1, 1)))
        p, trials = parameters[-1], faces - 1
        chances = (times(comb(trials, k), *[p] * k, *[minus(1, p)] * (trials - k)) for k in range(faces))
        return Coin(head, tuple((number(k), chance) for k, chance in enumerate(chances)))

    def _keys(self, symbol: Symbol) -> list[tuple[int, ...]]:
        return list(product(*self.layout.windows[symbol])) if symbol in self.layout.windows else []

    def _tabled(self, symbol: Symbol, values: Sequence[Entries]) -> Concrete:
        head = applied(symbol, self._parameters(symbol))
        if not symbol.inputs:
            return Concrete(head, values[0])
        return Concrete(head, (zero_of(symbol.sort),), tuple(zip(self._keys(symbol), values, strict=True)))

    def _parameters(self, symbol: Symbol) -> list[Symbol]:
        found: list[Symbol] = []
        for sort in symbol.inputs:
            stem = "kjl"[len(found) % 3] if sort == INTEGER else "uvw"[len(found) % 3]
            found.append(fresh(stem, [*self.symbols, *found], REAL if sort == INTEGER else sort))
        return found

    def _knob(self, symbol: Symbol) -> Concrete:
        layout = self.layout
        if self.plan.knobs[symbol].kind not in DOMAINS:
            return Concrete(variable(symbol), tuple(map(numeral, self.batch.symbol(symbol, (), 0).flat)))
        if symbol not in layout.dials.blocks:
            return self._tabled(symbol, [])
        table, values = layout.dials.blocks[symbol].filled(self.batch.columns[layout.dials.rows[symbol]]), []
        for key, outcomes in zip(self._keys(symbol) or [()], table, strict=True):
            coins = [self._coins[k] for k in layout.tosses_of(symbol, key[0] if key else None)]
            sides = product(*([compare(coin.head, "==", value) for value, _ in coin.outcomes] for coin in coins))
            tests = [all_of(*side) for side in sides]
            columns = outcomes.reshape(len(outcomes), -1).T
            values.append(
                tuple(_by_cases(list(zip(map(self._exactly, column), tests, strict=True))) for column in columns)
            )
        return self._tabled(symbol, values)

    def _recipe(self, symbol: Symbol, recipe: Recipe) -> Concrete:
        if not recipe.by_entries:
            return Concrete(applied(symbol, recipe.parameters), (recipe.body,))
        places = product(*(map(number, range(1, self.batch.size(size) + 1)) for size in symbol.sort.sizes))
        return Concrete(
            variable(symbol),
            tuple(substitute(recipe.body, dict(zip(recipe.parameters, place, strict=True))) for place in places),
        )

    def _planned_objects(self) -> Iterator[Concrete]:
        yield from (Concrete(variable(symbol), (number(value),)) for symbol, value in self.layout.counts.items())
        yield from map(self._knob, self.plan.knobs)
        yield from (self._recipe(*item) for item in self.plan.recipes.items())
        for symbol in self.plan.laws:
            places = (self.layout.tosses_of(symbol, key[0] if key else None) for key in self._keys(symbol) or [()])
            values = [(self._coins[place[0]].head if place else ZERO,) for place in places]
            yield self._tabled(symbol, values if symbol in self.layout.windows or not symbol.inputs else [])

    def _worked_out(self, symbol: Symbol, places: Sequence[object], stand_ins: Mapping[Expr, Term]) -> Entries:
        def value_in(scope: ExampleScope) -> list[Expr]:
            return list(scope.symbol(symbol, [array(place) for place in places]).flat)

        special, cases = {**self._coin_terms, **stand_ins}.get, []
        for _, outcome, entries in self._home.branches(value_in):
            test = all_of(
                *(
                    compare(variable(coin), "==", lifted(side))
                    for coin, side in sorted(outcome, key=lambda pair: pair[0].name)
                )
            )
            cases.append([(lifted(_tidied(entry), special), test) for entry in entries])
        return tuple(map(_by_cases, zip(*cases, strict=True)))

    def _function(self, symbol: Symbol) -> Concrete:
        parameters, places, stand_ins = self._parameters(symbol), [], {}
        for parameter, sort in zip(map(variable, parameters), symbol.inputs, strict=True):
            shape = self._home.shape(parameter.sort)
            place = array(self._home.world.index_from(None)) if sort == INTEGER else self._home.world.fresh(shape)
            for position, x in np.ndenumerate(place):
                stand_ins[x] = make("index", parameter, *(number(k + 1) for k in position)) if shape else parameter
            places.append(place)
        return Concrete(applied(symbol, parameters), self._worked_out(symbol, places, stand_ins))

    def _object(self, symbol: Symbol) -> Concrete:
        recipe = self.plan.recipes.get(symbol)
        is_stated = recipe is not None and not any(map(is_hidden, self.plan.sources(symbol)))
        if recipe is None or (is_stated and symbol.random and not symbol.inputs):
            return self._planned[symbol]
        if is_function(symbol) and is_stated:
            names = self._parameters(symbol)
            body = substitute(recipe.body, dict(zip(recipe.parameters, map(variable, names), strict=True)))
            return Concrete(applied(symbol, names), (body,))
        is_closed = symbol.inputs and not self.plan.closed.isdisjoint(self.plan.reached_from([symbol]))
        if is_function(symbol) or (is_closed and symbol not in self.layout.recursive):
            return self._function(symbol)
        keys = self._keys(symbol) if symbol.inputs else [()]
        values = [self._worked_out(symbol, list(map(kernel.number, key)), {}) for key in keys]
        # An irrational value stays as its recipe made it, so that the given which it meets is an identity.
        is_plain = symbol.inputs or symbol.random or all(entry.op == "num" for entry in values[0])
        return self._tabled(symbol, values) if is_plain else self._planned[symbol]

    def _continued(self, concrete: Concrete) -> list[Concrete]:
        """Ways for a sequence to go on after its table, the likeliest to meet the givens first."""
        symbol, index = concrete.symbol, concrete.head.args[0] if concrete.head.args else ZERO
        known = self.plan.continuations.get(symbol)
        if not concrete.table or symbol.inputs != (INTEGER,) or symbol not in self.plan.endless:
            return [concrete]
        (end,), last = concrete.table[-1]
        constant = (
            []
            if any(entry.random for entry in last) and symbol in self.plan.termwise
            else [concrete._replace(body=last)]
        )
        if known is None:
            return [concrete, *constant]
        x, invariants = Symbol("~value", symbol.sort), list[Term | None]([None])
        if symbol in self.layout.recursive:
            stated = all_of(*(at(invariant, variable(x)) for invariant in known.invariants))
            invariants = [bind(x, stated)]
            if symbol.sort == REAL and not symbol.random:
                extra = (compare(variable(x), "<=", last[0]), compare(0, "<", variable(x)))
                invariants += (bind(x, all_of(stated, more)) for more in extra)
        rules: list[Concrete] = []
        for rule, guard in known.equals or [(bound, FALSE) for bound in known.bounds]:
            table = list(concrete.table)
            while table and self._home.holds(substitute(guard, {known.place: number(table[-1][0][0])})) is logic.TRUE:
                table.pop()
            start, body = concrete.table[0][0][0] + len(table), (substitute(rule, {known.place: index}),)
            rules += (Concrete(concrete.head, body, tuple(table), start, invariant) for invariant in invariants)
        is_still = len({entries for _, entries in concrete.table[-3:]}) == 1
        everywhere = [rule._replace(start=None) for rule in rules if rule.invariant is None]
        if known.equals:
            return [*constant * is_still, *rules, *everywhere]
        halving = make("pow", numeral(1 / 2), minus(index, end))
        fading = [
            each._replace(body=tuple(times(entry, halving) for entry in last), start=end + 1) for each in constant
        ]
        return [*constant * is_still, concrete, *rules[:2], *fading, *constant * (not is_still), *rules[2:]]

    def _needed(self, objects: list[Concrete]) -> list[Concrete]:
        """With the plan's symbols that those which kept their recipes still use."""
        found = {each.symbol: each for each in objects}
        for each in objects:
            for symbol in sorted(symbols_of(*each.body), key=lambda symbol: symbol.name):
                if symbol not in found and symbol in self._planned:
                    objects.append(found.setdefault(symbol, self._planned[symbol]))
        return objects

    def _exact_coin(self, coin: Coin) -> Coin:
        """With numerals for its chances, and without the faces that have none."""
        outcomes = self._home.outcomes(coin.head.value)
        return coin._replace(
            outcomes=tuple((lifted(value), lifted(_tidied(p))) for value, p in outcomes if p is not kernel.ZERO)
        )

    def examples(self, link: int) -> Iterator[Example]:
        """They differ in how their sequences go on for ever. None has its peaks yet."""
        options = [self._continued(self._object(symbol)) for symbol in self.symbols]
        coins = tuple(map(self._exact_coin, self._coins))
        horizon = self.horizon + _CHECKED_PAST_TABLE * any(
            len(each) > 1 or each[0].start is not None for each in options
        )
        for choice in sorted(product(*(range(len(each)) for each in options)), key=sum):
            objects = [each[k] for each, k in zip(options, choice, strict=True)]
            yield Example(tuple(self._needed(objects)), coins, (), link, horizon)
