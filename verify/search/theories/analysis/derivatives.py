"""Derivatives by the rules, Taylor's theorem, and functions that are monotone."""

from collections.abc import Iterator
from itertools import islice, permutations
from math import factorial

from lemmacheck.verify.search.theories.analysis.integrals import add_primitive
from lemmacheck.verify.search.theories.functionals.functional import PLACE, POINT, Functional, outermost
from lemmacheck.verify.search.theories.functionals.lifting import lift
from lemmacheck.verify.search.theories.functionals.samples import holds_in_examples
from lemmacheck.verify.search.theories.functionals.tangents import over
from lemmacheck.verify.search.theories.general import by_facts
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.calculus import Regular, tower_of
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import as_lambda, at, bind, rewritten
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, conjuncts, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import REAL, Symbol, Term, number, variable

_HIGHEST_ORDER, _MOST_PAIRS = 3, 6


def _derivative(symbol: Symbol, order: int, place: Term) -> Term:
    if order == 0:
        return make("apply", place, value=symbol)
    return make("diff", bind(PLACE, _derivative(symbol, order - 1, POINT)), place)


def polynomial(symbol: Symbol, centre: Term, place: Term, terms: int) -> Term:
    """Taylor's, with that many terms."""
    step = minus(place, centre)
    return total(over(times(_derivative(symbol, k, centre), *[step] * k), number(factorial(k))) for k in range(terms))


def points_of(term: Term, symbol: Symbol) -> list[Term]:
    """Where it looks at the function or its derivatives, outside binders."""
    towers = (tower_of(part) for part in outermost(term) if part.op in ("apply", "diff"))
    return list(dict.fromkeys(tower[2] for tower in towers if tower and tower[0] == symbol))


def _general_facts(sequent: Sequent) -> Iterator[Term]:
    for fact in sequent.facts:
        if fact.op == "forall" and fact.args[0].value.sort == REAL:
            yield from (part for part in conjuncts(at(fact.args[1], POINT)) if part.op in RELATIONS)


def _orders(fact: Term, symbol: Symbol) -> list[int]:
    towers = (tower_of(part) for part in outermost(fact) if part.op == "diff" and PLACE in part.free)
    return [tower[1] for tower in towers if tower and tower[0] == symbol and tower[1] <= _HIGHEST_ORDER]


def bounded_derivatives(sequent: Sequent, symbol: Symbol) -> Iterator[tuple[int, Term]]:
    """The order of each derivative that the facts compare with a constant, and that constant."""
    for fact in _general_facts(sequent):
        yield from ((order, side) for order in _orders(fact, symbol) for side in fact.args if PLACE not in side.free)


def _formula_for(sequent: Sequent, function: Term) -> Term | None:
    """Where the facts define an arbitrary function on the whole line."""
    value = at(function, POINT)
    for fact in _general_facts(sequent) if value.op == "apply" and value.sort == REAL else ():
        for old, new in (fact.args, fact.args[::-1]) if fact.op == "==" else ():
            if old is value and value.value not in new.free and new.op != "apply":
                return bind(PLACE, new)
    return None


def _add_derivative(script: Script, term: Term) -> Term | None:
    """Adds that it exists, and its value, which is returned."""
    function, place = term.args
    if formula := _formula_for(script.sequent, function):
        value = _add_derivative(script, make("diff", formula, place))
        is_shown = value and script.apply("same-derivative", f=function, g=formula, y=place)
        return value if value and is_shown and script.have(compare(term, "==", value), script.prover.scalar) else None
    if term.op != "diff" or not script.add(Regular(function, place, place, is_smooth=True)):
        return None
    return next((x.args[1] for x in reversed(script.sequent.facts) if x.op == "==" and x.args[0] is term), term)


def is_existence(sequent: Sequent) -> bool:
    return sequent.goal.op == "finite" and sequent.goal.args[0].op == "diff"


def by_differentiability(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    return script.finish(prover.scalar) if _add_derivative(script, sequent.goal.args[0]) else None


def _compound(sequent: Sequent) -> list[Term]:
    parts = outermost(sequent.goal) if sequent.goal.op in RELATIONS else []
    arbitrary = [x for x in parts if x.op == "diff" and any(symbol.inputs for symbol in x.args[0].free)]
    return [x for x in arbitrary if not tower_of(x) or _formula_for(sequent, x.args[0])]


def has_compound_derivatives(sequent: Sequent) -> bool:
    return bool(_compound(sequent))


def by_the_rules(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    values = {term: value for term in _compound(sequent) if (value := _add_derivative(script, term))}
    return script.finish() if values and script.rewrite(values) else None


def _expansions(sequent: Sequent) -> Iterator[tuple[Term, int, Term, Term]]:
    """A function, an order, a centre and another point, for which the facts bound the remainder."""
    goal = sequent.goal
    towers = [tower for x in outermost(goal) if x.op in ("apply", "diff") and (tower := tower_of(x))]
    for symbol in dict.fromkeys(symbol for symbol, _, _ in towers if symbol.inputs == (REAL,)):
        seen = {(k, sequent.normal(place)) for each, k, place in towers if each == symbol}
        stated = (place for fact in sequent.facts if fact.op in RELATIONS for place in points_of(fact, symbol))
        points = list(dict.fromkeys(map(sequent.normal, (*points_of(goal, symbol), *stated))))
        for order in sorted({order for fact in _general_facts(sequent) for order in _orders(fact, symbol)}):
            pairs = [(a, b) for a, b in permutations(points, 2) if order > 1 or a.order <= b.order]
            centred = [(a, b) for a, b in pairs if (1, a) in seen and (0, b) in seen]
            yield from ((as_lambda(symbol), order, a, b) for a, b in (centred if order > 1 and centred else pairs))


def has_expansions(sequent: Sequent) -> bool:
    return (
        sequent.goal.op in RELATIONS
        and any(symbol.inputs for symbol in sequent.goal.free)
        and any(_expansions(sequent))
    )


def by_taylor(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    for function, order, a, b in islice(_expansions(sequent), _MOST_PAIRS):
        if script.apply(f"taylor-{order}", f=function, a=a, b=b):
            between = variable(script.witnesses[0])
            for fact in sequent.facts:
                if fact.op == "forall" and fact.args[0].value.sort == REAL and not fact.free.isdisjoint(function.free):
                    script.specialise(fact, between)
    return None if script.sequent is sequent else script.finish(lambda rest: by_facts(prover, rest))


def _differential_givens(sequent: Sequent) -> set[Symbol]:
    functions = {symbol for symbol in sequent.goal.free if symbol.inputs == (REAL,)}
    return {symbol for symbol in functions for fact in _general_facts(sequent) if _orders(fact, symbol)}


def has_differential_givens(sequent: Sequent) -> bool:
    return sequent.goal.op in ("<=", "==") and sequent.goal.args[0].sort == REAL and bool(_differential_givens(sequent))


def by_growth(prover: Prover, sequent: Sequent) -> Proved | None:
    """The gap, perhaps times an integrating factor, does not fall as one of its points moves away from another. This
    gives Gronwall's inequality."""
    gap, symbol = minus(*sequent.goal.args[::-1]), min(_differential_givens(sequent), key=str)
    stated = (place for fact in sequent.facts if fact.op in RELATIONS for place in points_of(fact, symbol))
    for start, end in permutations(dict.fromkeys([*points_of(gap, symbol), *stated]), 2):
        if (
            end.op != "var"
            or end.value in start.free
            or not holds_in_examples(prover, sequent, compare(start, "<=", end))
        ):
            continue
        moving, functional = rewritten(gap, {end: POINT}), Functional("integral", "integral", (start, end))
        factors = [x for x in outermost(moving) if x.op == "exp" and PLACE in x.free]
        for function in (*(times(moving, make("exp", make("neg", *x.args))) for x in factors[:1]), moving):
            script = Script(prover, sequent)
            slope = add_primitive(script, function, start, end)
            if slope and lift(script, functional, slope, ">=" if sequent.goal.op == "<=" else "=="):
                return script.finish(lambda rest: by_facts(prover, rest))
    return None


def order_of_values(prover: Prover, sequent: Sequent, term: Term) -> tuple[Proved, Sequent] | None:
    """For an increasing function, between this point and the others at which the goal and the facts look at it."""
    if term.value.inputs != (REAL,) or make("increasing", function := as_lambda(term.value)) not in sequent.facts:
        return None
    script, stated = Script(prover, sequent), (fact for fact in sequent.facts if fact.op in RELATIONS)
    points = dict.fromkeys(x for each in (sequent.goal, *stated) for x in points_of(sequent.normal(each), term.value))
    for other in islice((x for x in points if x is not term.args[0]), _MOST_PAIRS):
        for x, y in permutations((other, term.args[0])):
            script.apply("increasing", None, [1], f=function, x=x, y=y)
    return script.progress
