"""Arbitrary functions: instances of what is known about them, induction, and concrete examples."""

from lemmacheck.verify.trusted.kernel.case import Case, case_of
from lemmacheck.verify.trusted.kernel.core import Statement, Values
from lemmacheck.verify.trusted.kernel.reductions.abstraction import Abstraction
from lemmacheck.verify.trusted.kernel.reductions.problem import (
    EMPTY,
    FAILS,
    HOLDS,
    PROVED,
    REFUTED,
    Goal,
    Problem,
    Property,
    Reduction,
    Status,
    Witness,
    conjuncts,
    defined,
    is_term,
)
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.applications import Bodies, applications, with_bodies
from lemmacheck.verify.trusted.terms.calculus import undefined, untrue
from lemmacheck.verify.trusted.terms.doubt import either
from lemmacheck.verify.trusted.terms.logic import (
    FALSE,
    TRUE,
    all_of,
    any_of,
    at_most,
    equal,
    is_integer,
    less,
    literals,
    negate,
    unequal,
)
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, linear_parts, node, substitute, subterms
from lemmacheck.verify.trusted.terms.well_formed import sort_of

# The kinds of instance other than a property, which is named by its position.
CONGRUENCE, LAST_TERM, NO_TERMS = -1, -2, -3
Instance = tuple[int, tuple[Expr, ...]]


def instance_of(problem: Problem, instance: Instance) -> Expr:
    """A formula that is never false of functions with the properties, where the terms are defined."""
    kind, terms = instance
    require(all(map(is_term, terms)), "an instance holds something other than terms")
    if kind >= 0:
        known = problem.properties[kind]
        return substitute(known.formula, dict(zip(known.own, terms, strict=True)))
    if kind == CONGRUENCE:
        a, b = terms
        require(a.op == b.op == "apply" and a.value == b.value, "not values of one function")
        return any_of(*(unequal(x, y) for x, y in zip(a.args, b.args, strict=True)), equal(a, b))
    (term,) = terms
    require(kind in (LAST_TERM, NO_TERMS) and term.op in ("sum", "product"), "not a sum or a product")
    body, bound, lower, upper = term.args
    require(is_term(lower) and is_term(upper), "the range is not finite")
    if kind == NO_TERMS:
        return any_of(at_most(lower, upper), equal(term, ZERO if term.op == "sum" else ONE))
    shorter, last = node(term.op, body, bound, lower, upper - 1), substitute(body, {bound: upper})
    return any_of(less(upper, lower), equal(term, node("add" if term.op == "sum" else "mul", shorter, last)))


def _possible(formula: Expr, region: Case) -> Expr:
    """Without the alternatives that are true nowhere in the region."""

    def may_hold(part: Expr) -> bool:
        cancels = part.op in ("lt0", "ne0") and not linear_parts(part.args[0])
        return not cancels and bool(applications(part) or region.may_hold(part))

    return any_of(*filter(may_hold, formula.args if formula.op == "or" else (formula,)))


class Instances(Reduction, frozen=True):
    """The statement follows from these instances, whatever the functions' values are."""

    instances: tuple[Instance, ...]

    def goals(self, problem: Problem) -> list[Goal]:
        require(not problem.unknowns, "there are unknowns")
        givens, links, lemmas = problem.statement[:3]
        formulas = [instance_of(problem, instance) for instance in self.instances]
        terms = [term for _, terms in self.instances for term in terms]
        ordinary = Abstraction(givens, [*links, *formulas, *terms]).ordinary
        stated = Statement(tuple(map(ordinary, givens)), tuple(map(ordinary, links)), lemmas)
        region = stated.region()
        facts = [
            _possible(either(region.undefined(fact, *map(ordinary, terms)), fact).cover, region)
            for fact, (_, terms) in zip(map(ordinary, formulas), self.instances, strict=True)
        ]
        return [Goal(Problem(stated._replace(givens=(*stated.givens, *facts))), HOLDS)]

    def status(self, last: Status) -> Status:
        return "empty" if last == "empty" else "holds"

    def trusted(self, problem: Problem) -> list[str]:
        names = (problem.properties[kind].lemma for kind, _ in self.instances if kind >= 0)
        return [f"the lemma {name}" for name in names if name]


class Induction(Reduction, frozen=True):
    """On an integer from `start` on, with the other variables fixed. The step leans on `depth` earlier cases."""

    n: Expr
    start: Expr
    depth: int = 1

    def goals(self, problem: Problem) -> list[Goal]:
        n, start, givens, links = self.n, self.start, problem.statement.givens, problem.statement.links
        require(not problem.unknowns and n in problem.variables and n not in problem.parameters, "not a free variable")
        require(sort_of(start) == "term" and n not in start.free and 0 < self.depth < 100, "not a start")
        ranged = [is_integer(n), is_integer(start), at_most(start, n)]
        plain = [given for given in conjuncts(*givens) if not applications(given)]
        claim = either(*(untrue(given) for given in conjuncts(*givens) if n in given.free), all_of(*links)).cover
        earlier = [_possible(substitute(claim, {n: n + k}), case_of(ranged)) for k in range(self.depth)]
        step = problem.stating(givens, links, {n: n + self.depth}).statement
        return [
            Goal(Problem(Statement(tuple(plain), (all_of(*ranged),))), HOLDS),
            *(Goal(problem.stating(givens, links, {n: start + k}), HOLDS) for k in range(self.depth)),
            Goal(problem.stating([*ranged, *step.givens, *earlier], step.links), HOLDS),
        ]

    def status(self, last: Status) -> Status:
        return "holds"


def has_only_own_gaps(known: Property) -> bool:
    """Whether only a property's own variables can leave it undefined. They excuse it; a function or a parameter does
    not."""
    gaps = undefined(known.formula).cover
    return gaps is not TRUE and not any(applications(gap) or gap.free.isdisjoint(known.own) for gap in literals(gaps))


def _breach(known: Property, bodies: Bodies) -> Expr:
    """True wherever the functions lack the property."""
    concrete = with_bodies(known.formula, bodies)
    # Whether a function has a derivative is up to the function, though no formula says where it has none.
    has_derivative = any(part.op == "diff" and applications(part) for part in subterms(known.formula))
    return negate(concrete) if has_only_own_gaps(known) and not has_derivative else untrue(concrete).cover


class Exhibit(Reduction, frozen=True):
    """Concrete functions that have the properties at these values of the parameters, and for which the statement
    fails."""

    functions: tuple[tuple[str, tuple[Expr, ...], Expr], ...]  # each one's name, parameters and body
    parameters: Values

    @property
    def bodies(self) -> Bodies:
        return {name: (names, body) for name, names, body in self.functions}

    @property
    def definitions(self) -> Values:
        """Each function, applied to its parameters, with its body."""
        return tuple((node("apply", *names, value=name), body) for name, (names, body) in self.bodies.items())

    def witness(self, last: Witness | None) -> Witness | None:
        return dict(self.definitions) | (last or {})

    def goals(self, problem: Problem) -> list[Goal]:
        values, bodies = dict(self.parameters), self.bodies
        require(values.keys() == problem.parameters and problem.unknown_names.isdisjoint(values), "not the parameters")
        require(all(sort_of(value) == "term" and not value.free for value in values.values()), "not constants")
        for names, body in bodies.values():
            distinct = len(set(names)) == len(names) and all(x.op == "var" for x in names)
            require(distinct and sort_of(body) == "term" and body.free <= set(names), "not a function")
        partial = [body for _, body in bodies.values() if not undefined(body).is_nowhere]
        breaches = [
            substitute(_breach(known, bodies), {x: values[x] for x in known.parameters})
            for known in problem.properties
            if not known.lemma
        ]
        givens, links = ([with_bodies(formula, bodies) for formula in part] for part in problem.statement[:2])
        concrete = problem._replace(properties=()).stating([*givens, *(equal(x, v) for x, v in values.items())], links)
        return [
            *(Goal(Problem(Statement((), (defined(body),))), PROVED) for body in partial),
            *(Goal(Problem(Statement((breach,), (TRUE,))), EMPTY) for breach in breaches),
            Goal(concrete, REFUTED if problem.unknowns else FAILS),
        ]


class Inhabited(Reduction, frozen=True):
    """The statement holds, and there are functions and a point for it to hold of."""

    def goals(self, problem: Problem) -> list[Goal]:
        require(not problem.unknowns, "there are unknowns")
        return [Goal(problem, HOLDS), Goal(problem.stating(problem.statement.givens, [FALSE]), REFUTED)]

    def status(self, last: Status) -> Status:
        return "proved"
