"""The reduction that refutes a claim with sorts, or shows that its givens can be met, by one concrete example."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.enclose.expansion import NoExpansion
from lemmacheck.verify.trusted.kernel.enclose.point import Undecided, Undefined
from lemmacheck.verify.trusted.kernel.reductions.problem import (
    FAILS,
    HOLDS,
    REFUTED,
    Goal,
    Problem,
    Unknown,
    Witness,
    conjuncts,
    defined,
)
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.terms.calculus import NoDerivative
from lemmacheck.verify.trusted.terms.logic import all_of, at_most, equal, is_integer, less
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, number, total, variable
from lemmacheck.verify.trusted.terms.well_formed import sort_of
from lemmacheck.verify.trusted.theories.instances.conditions import ExampleScope
from lemmacheck.verify.trusted.theories.instances.data import Coin, Concrete, Interpolant, Peak
from lemmacheck.verify.trusted.theories.instances.interpolation import THEOREM, Interpolated
from lemmacheck.verify.trusted.theories.instances.matrices import Array, array
from lemmacheck.verify.trusted.theories.instances.values import variables_in
from lemmacheck.verify.trusted.theories.instances.witness import Description
from lemmacheck.verify.trusted.theories.instances.world import PeakFinder, Untossed, World
from lemmacheck.verify.trusted.theories.problem import Shown, SortedProblem, SortedReduction
from lemmacheck.verify.trusted.written import operations
from lemmacheck.verify.trusted.written.laws import LAWS
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import INTEGER, OPENED, REAL, Symbol, Term, symbols_of

OUT_OF_REACH = (
    NoExpansion,
    NoDerivative,
    Undecided,
    Undefined,
    Untossed,
    RecursionError,
    LookupError,
    TypeError,
    ValueError,
)
_FARTHEST_HORIZON = 5000


class Example(SortedReduction, frozen=True):
    """Objects that meet the givens, and for which the link at that position fails.

    A real variable that is given no value stays a variable, so that a family of examples can defeat an unknown."""

    objects: tuple[Concrete, ...]
    coins: tuple[Coin, ...] = ()
    peaks: tuple[Peak, ...] = ()  # for the suprema and infima, in the order in which they are met
    link: int = 0
    horizon: int = 0  # a condition on all integers from some point on is checked one by one up to here
    interpolants: tuple[Interpolant, ...] = ()

    def goals(self, problem: SortedProblem) -> list[Goal]:
        try:
            return self.goals_in(self.scope(problem), problem)
        except OUT_OF_REACH as error:
            raise Rejected(f"the example could not be written out: {error!r}") from error

    def witness(self, problem: SortedProblem, last: Witness | None) -> list[Shown]:
        return Description(self.inspected(problem), problem, last or {}).lines()

    def trusted(self, problem: SortedProblem) -> list[str]:
        return [THEOREM] if self.interpolants else []

    def inspected(self, problem: SortedProblem) -> ExampleScope:
        """Where the terms of a problem that has accepted this example can be evaluated, its suprema included."""
        home = self.scope(problem)
        self.claim_in(home, problem)
        return home

    def claim_in(self, home: ExampleScope, problem: SortedProblem) -> tuple[list[Expr], Expr]:
        """The givens and the link."""
        require(0 <= self.link < len(problem.links), "not a link")
        stated = operations.conjuncts(*problem.givens, *problem.cautions)
        givens = [*self._is_a_space(home), *(home.surely(x, True) for x in stated)]
        return givens, home.surely(problem.links[self.link], False)

    def scope(self, problem: SortedProblem, find_peak: PeakFinder | None = None) -> ExampleScope:
        """Where terms can be evaluated. A search passes `find_peak` to choose the peaks as they are met."""
        self._check_form({unknown.name for unknown in problem.unknowns})
        objects, coins = {each.symbol: each for each in self.objects}, {coin.head.value: coin for coin in self.coins}
        peaks = iter(self.peaks)
        world = World(objects, coins, self.horizon, find_peak or (lambda *_: next(peaks, Peak(()))))
        stated = (given.args[0] for given in operations.conjuncts(*problem.givens) if given.op == "integer")
        free = (x.value for x in stated if x.op == "var" and not x.random and x.value not in objects)
        world.integers.update(variable(x.name) for x in free)
        home = ExampleScope(world).home()
        for data in self.interpolants:
            ((size,),) = map(home.shape, data.head.value.inputs)
            require(data.head.sort == REAL and not data.head.random, "not a real function")
            world.interpolated[data.head.value] = Interpolated(data, size)
        return home

    def _check_form(self, unknowns: set[Symbol]) -> None:
        heads = [each.head for part in (self.objects, self.coins, self.interpolants) for each in part]
        require(all(head.op in ("var", "apply") for head in heads), "not a symbol")
        names = [symbol.name for symbol in (*(head.value for head in heads), *unknowns)]
        require(len(set(names)) == len(names), "a name is given twice")
        require(0 <= self.horizon <= _FARTHEST_HORIZON, "not a horizon")
        fixed = [term for coin in self.coins for terms in (*coin.outcomes, coin.parameters) for term in terms]
        random, invariants = list[Term](), list[Term]()
        for coin in self.coins:
            require(coin.head.value == Symbol(coin.head.value.name, random=True), "a coin is not a random number")
        for head, body, table, start, invariant in self.objects:
            inputs, is_plain = head.value.inputs, all(x.op == "var" and not x.random for x in head.args)
            require(is_plain and len(set(head.args)) == len(head.args), "the parameters are not distinct variables")
            require(all((INTEGER,) * len(key) == inputs != () for key, _ in table), "not the table of a sequence")
            require(len(dict(table)) == len(table) and all(entries for _, entries in table), "not a table")
            require(all(abs(k) < self.horizon for key, _ in table for k in key), "a table passes the horizon")
            require(start is None or (inputs == (INTEGER,) and abs(start) <= self.horizon), "not a start")
            if invariant is not None:
                require(
                    start is not None and invariant.op == "lambda" and invariant.value.sort == head.sort,
                    "not an invariant",
                )
                invariants.append(invariant)
            (random if head.random else fixed).extend([*body, *(term for _, entries in table for term in entries)])
        used = symbols_of(*heads, *fixed, *random, *invariants)
        require(not any(symbol.name.startswith(OPENED) for symbol in used), "a name is reserved")
        fixed += [term for peak in self.peaks for term in (*peak.place, peak.bound) if term]
        require(all(term.sort == REAL or term.sort.sizes for term in (*fixed, *random)), "not a value")
        fixed += invariants
        require(not any(term.random for term in fixed), "a value that is not random depends on a coin")
        require(not any(term.loose for term in (*fixed, *random)), "a variable is not bound")
        require(unknowns.isdisjoint(used | symbols_of(*fixed)), "the example uses an unknown")

    def _is_a_space(self, home: ExampleScope) -> Iterator[Expr]:
        for coin in self.coins:
            if coin.law:
                yield from (home.holds(plain(condition)) for condition in LAWS[coin.law].conditions(*coin.parameters))
                continue
            outcomes = home.outcomes(coin.head.value)
            yield from (all_of(defined(value), less(0, chance)) for value, chance in outcomes)
            yield equal(total([chance for _, chance in outcomes]), 1)

    def _demand_values(self, home: ExampleScope, concrete: Concrete) -> None:
        """That the object has a value everywhere, and that a recurrence keeps its invariant."""
        world, start, inputs = home.world, concrete.start, concrete.symbol.inputs

        def demand(places: list[Array], *context: Expr) -> None:
            home.demand(home.almost_surely(partial(ExampleScope.meets, concrete=concrete, places=places)), *context)

        listed = [(k,) for k in range(start, self.horizon)] if start is not None else []
        for key in [*dict(concrete.table), *listed]:
            demand([array(number(k)) for k in key])
        if start is not None:
            world.inductive.add(k := world.index_from(self.horizon))
            demand([array(k)], is_integer(k), at_most(self.horizon, k))
            return
        places = [
            array(world.index_from(None)) if sort == INTEGER else world.fresh(home.shape(sort)) for sort in inputs
        ]
        demand(places, *(is_integer(x.item()) for x, sort in zip(places, inputs, strict=True) if sort == INTEGER))

    def goals_in(self, home: ExampleScope, problem: SortedProblem) -> list[Goal]:
        world, names = home.world, {variable(unknown.name.name) for unknown in problem.unknowns}
        (givens, link), requirements = self.claim_in(home, problem), tuple(map(home.holds, problem.requirements))
        for concrete in self.objects:
            self._demand_values(home, concrete)

        if names:
            # A family can be shown to fail in the end, but not to meet an equation, so those are proved apart.
            givens = list(conjuncts(*givens))
            for equation in [x for x in givens if x.op == "eq0" and x.free and names.isdisjoint(x.free)]:
                givens.remove(equation)
                home.demand(equation)

        assumed = [given for given in conjuncts(*givens) if given.free and names.isdisjoint(given.free)]
        goals = []
        for duty in world.duties:
            require(names.isdisjoint(duty.variables), "a property depends on an unknown")
            if duty.givens or duty.variables:
                invariants = [world.invariants[x] for x in duty.variables if x in world.invariants]
                goals.append(Goal(Problem(duty._replace(givens=conjuncts(*assumed, *duty.givens, *invariants))), HOLDS))
            else:
                givens += duty.links
        statement = Statement(conjuncts(*givens), (link,))
        require({*world.laws, *world.invariants}.isdisjoint(statement.variables), "a bound variable has got loose")

        def reach(symbol: Symbol) -> frozenset[Expr]:
            """The variables on which the symbol's value may depend."""
            is_constant = not symbol.inputs and not symbol.random
            return (variables_in(home.symbol(symbol)) if is_constant else frozenset(statement.variables)) - names

        unknowns = tuple(
            Unknown(variable(name.name), tuple(by_name(frozenset[Expr]().union(*map(reach, depends)))))
            for name, depends in problem.unknowns
        )
        # Under a named law, a term may be undefined on a set that has no chance.
        accepted = REFUTED if unknowns or world.laws else FAILS
        goals.append(Goal(Problem(statement, unknowns, (), requirements), accepted))
        formulas = (formula for goal in goals for part in goal.problem.statement[:2] for formula in part)
        require(all(sort_of(formula) == "formula" for formula in formulas), "the example is malformed")
        return goals
