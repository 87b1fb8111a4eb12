"""Means, conditional means, independence and laws, on an example's probability space."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Self, TypeVar

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.logic import TRUE, all_of, equal, negate
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, number, product, total
from lemmacheck.verify.trusted.theories.instances import laws
from lemmacheck.verify.trusted.theories.instances.data import Entries
from lemmacheck.verify.trusted.theories.instances.matrices import Array, all_equal, array
from lemmacheck.verify.trusted.theories.instances.values import (
    cases,
    each,
    filled,
    keeping,
    operated,
    strictly,
    variables_in,
)
from lemmacheck.verify.trusted.theories.instances.world import Outcome, SymbolScope, Untossed
from lemmacheck.verify.trusted.written.tree import Term

Result = TypeVar("Result")


def _only_where(event: Expr, value: Array) -> Array:
    return cases([(value, event)], filled(value.shape, ZERO))


class MeanScope(SymbolScope):
    """A finite coin is tossed when a value asks for it. A coin with a named law is a variable, which a mean binds."""

    def branches(
        self, of: Callable[[Self], Result], outcome: Outcome = frozenset()
    ) -> Iterator[tuple[Expr, Outcome, Result]]:
        """The chance, the outcome and the result in each case. Only the coins that matter are tossed."""
        home, is_home = self.home(outcome), not (self.bound or self.arguments or self.context)
        try:
            result = of(home if is_home else replace(self, outcome=outcome, known={}))
        except Untossed as untossed:
            coin = untossed.coin
        else:
            yield ONE, outcome, result
            return
        for value, chance in self.outcomes(coin):
            for rest, longer, result in self.branches(of, outcome | {(coin, value)}):
                yield chance * rest, longer, result

    def mean(self, of: Callable[[Self], Array], held: frozenset[Expr] = frozenset()) -> Array:
        """The variables in `held` are not averaged over."""
        outside = variables_in(*self.arguments.values(), *self.bound)
        require(outside.isdisjoint(self.world.laws), "a mean would capture a random argument")
        found = [(chance, result) for chance, _, result in self.branches(of)]
        # Each case needs a mean of its own. Added up first, two that have none could cancel.
        average = partial(laws.average, laws={x: law for x, law in self.world.laws.items() if x not in held})
        return operated("add", [array(each(average, result) * chance) for chance, result in found])

    def conditional(self, body: Term, givens: Entries) -> Array:
        seen, every = self.entries(givens), [row for _, _, row in self.branches(lambda scope: scope.entries(givens))]
        held = frozenset(x for x in seen if x in self.world.laws)
        for entry, *others in zip(seen, *every, strict=True):
            is_finite = all(other.free.isdisjoint(self.world.laws) for other in others)
            require(is_finite or (entry in held and {*others} == {entry}), "a named law is only partly known")

        def where_seen(scope: Self, value: Array) -> Array:
            return keeping(_only_where(all_equal(scope.entries(givens), seen), value), value)

        parts = (
            self.mean(lambda scope: where_seen(scope, scope.value(body)), held),
            self.mean(lambda scope: where_seen(scope, array(ONE)), held),
        )
        whole_mean = [self.mean(lambda scope: scope.value(body))] if held else []
        return keeping(operated("div", list(parts)), *every, *whole_mean)

    def almost_surely(self, formula_in: Callable[[Self], Expr], aim: bool = True) -> Expr:
        """Under named laws, it is shown to hold on their whole support, or to fail with some chance."""
        formulas = []
        for _, _, formula in self.branches(formula_in):
            named = {x: law for x, law in self.world.laws.items() if x in formula.free}
            if named and aim:
                self.demand(formula, *(law.support(x) for x, law in named.items()))
            else:
                formulas.append(equal(laws.chance(negate(formula), named), 0) if named else formula)
        return all_of(*formulas)

    def _members(self, args: Entries) -> list[Callable[[Self], Array]]:
        """Of a sequence, the terms that may be random."""
        if args[0].op != "lambda":
            return [partial(type(self).value, term=arg) for arg in args]
        horizon = self.world.horizon

        def at(k: Expr) -> Callable[[Self], Array]:
            return lambda scope: scope.inside(k).value(args[0].args[0])

        for side in (1, -1):
            for _, outcome, value in self.branches(at(side * self.world.index_from(horizon))):
                require(not outcome and variables_in(value).isdisjoint(self.world.laws), "endless terms are random")
        return [at(number(k)) for k in range(1 - horizon, horizon)]

    def independent(self, args: Entries) -> Expr:
        """They depend on different coins, or else their joint law is the product of their own."""
        members = self._members(args)
        own_laws = [list(self.branches(member)) for member in members]
        values = [[value for _, _, value in law] for law in own_laws]
        named = [variables_in(*row).intersection(self.world.laws) for row in values]
        coins = [
            {coin for _, outcome, _ in law for coin, _ in outcome} | more
            for law, more in zip(own_laws, named, strict=True)
        ]
        tests = []
        if sum(map(len, coins)) > len(set().union(*coins)):
            require(not any(named), "they may share a coin with a named law")
            joint, places = (
                list(self.branches(lambda scope: [member(scope) for member in members])),
                range(len(members)),
            )

            def chance_of(wanted: list[Array], among: Sequence[int]) -> Expr:
                events = ((all_of(*(all_equal(row[k], wanted[k]) for k in among)), array(p)) for p, _, row in joint)
                return total([_only_where(*event).item() for event in events])

            tests = [
                equal(chance_of(row, places), product([chance_of(row, [k]) for k in places])) for _, _, row in joint
            ]
        return strictly(
            all_of(*tests),
            *(value for row in values for value in row if variables_in(value).isdisjoint(self.world.laws)),
        )

    def has_law(self, term: Term, law: laws.LawOfCoin) -> Expr:
        parameters = array(law.parameters)
        if (outcomes := law.finite_outcomes()) is not None:
            values, chances = map(array, zip(*outcomes, strict=True))
            found = self.mean(
                lambda scope: each(lambda v: _only_where(equal(scope.number(term), v), array(ONE)).item(), values)
            )
            return strictly(all_equal(found, chances), found, parameters)
        ((_, _, x),) = self.branches(lambda scope: scope.number(term))
        require(self.world.laws[x].name == law.name, "this is not a coin with that law")
        self.demand(strictly(all_equal(array(self.world.laws[x].parameters), parameters), parameters))
        return TRUE
