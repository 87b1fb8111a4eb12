"""Concrete functions with given properties for which a statement fails.

A template's coefficients are found as an ordinary counterexample that obeys a few instances of the properties. If the
function breaks a property elsewhere, the place becomes another instance.
"""

from collections.abc import Iterator
from itertools import islice, permutations, product

from flint import fmpq

from lemmacheck.verify.search.quantified.property_instances import matches, opaque_terms, thresholds
from lemmacheck.verify.search.quantified.screening import neat, sampled
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.quantified.unknown_values import by_rank
from lemmacheck.verify.search.sampling.balls import NO, YES, Columns
from lemmacheck.verify.search.sampling.exact_points import ExactValues, exact_point
from lemmacheck.verify.search.shapes import is_slow
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, goals_of
from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.core import Argument, Counterexample, Statement
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit, Instance, instance_of
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem, conjuncts
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.applications import Bodies, applications, with_bodies
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.functions import sin, sqrt
from lemmacheck.verify.trusted.terms.logic import FALSE, TRUE, all_of, any_of, at_most, equal, less, literals, negate
from lemmacheck.verify.trusted.terms.tree import (
    ONE,
    ZERO,
    Expr,
    fresh,
    linear_parts,
    node,
    number,
    substitute,
    subterms,
    total,
    variable,
)
from lemmacheck.verify.trusted.terms.well_formed import sort_of

_PLACE, _SHIFT = variable("#place"), variable("#shift")
_STEP = fmpq(1, 4096)
# Values for a property's own variables, in turn, so that neighbours here are also tried together.
_TRIED_FIRST = [number(value) for value in (0, 1, -1, 2, fmpq(1, 2), 3, 3 + _STEP, 3, -4, 40, -40, _STEP, 0, -_STEP)]


def _shapes(problem: Problem) -> Iterator[list[Expr]]:
    """Each is the terms, in one argument, of which a template is a combination with 1."""
    u, c = _PLACE, _SHIFT
    yield from ([], [u], [u, u**2], [node("abs", u - c)])
    yield from ([shape] for shape in _borrowed(problem))
    yield from ([node("max", u - c, ZERO)], [node("exp", c * u)], [number(2) ** u], [number(2) ** -u])
    yield from ([u, node("abs", u - c)], [node("max", 1 - node("abs", u - c), ZERO)], [sin(u)], [u, u**2, u**3])
    yield from ([node("piecewise", ONE, test, ZERO)] for test in (equal(u, c), at_most(c, u)))


def _borrowed(problem: Problem) -> list[Expr]:
    """The statement's and the properties' own terms in a function's argument, such as a closed form to be proved."""
    formulas = [*problem.statement.links, *(known.formula for known in problem.properties)]
    found = []
    for test in (test for formula in formulas for test in literals(formula)):
        places = {x for term in applications(test) for x in term.free} - problem.parameters
        plain = [part for part in linear_parts(test.args[0]) if not applications(part)]
        for part in [*plain, *(term for term in subterms(test) if term.op == "pow" and not applications(term))]:
            if len(moving := part.free - problem.parameters) == 1 and moving <= places and part.op != "var":
                found.append(substitute(part, dict.fromkeys(moving, _PLACE)))
    return [
        node("piecewise", shape, less(0, _PLACE), ZERO) if _is_partial(problem, shape) else shape
        for shape in list(dict.fromkeys(found))[:3]
        if sort_of(shape) == "term"
    ]


def _is_partial(problem: Problem, shape: Expr) -> bool:
    plain = [given for given in problem.statement.givens if not applications(given)]
    return problem.stating(plain, []).statement.region().may_hold(undefined(shape))


def _signatures(problem: Problem) -> dict[str, tuple[Expr, ...]]:
    """Names for each function's arguments, which a parameter in a borrowed shape cannot be taken for."""
    stated = (*problem.statement.givens, *problem.statement.links, *(known.formula for known in problem.properties))
    return {
        term.value: tuple(fresh("uvw"[k] if k < 3 else f"u{k}", problem.parameters) for k in range(len(term.args)))
        for term in applications(*stated)
    }


def _supported(problem: Problem, u: Expr) -> list[Expr]:
    """Tents and ramps that vanish beyond the places where the properties' guards change."""
    guards = (
        place for known in problem.properties if not known.lemma for x in known.own for place in thresholds(known, x)
    )
    places = [place for place in dict.fromkeys(guards) if place.free <= problem.parameters][:3]
    heights = [*(node("min", u - a, b - u) for a, b in permutations(places, 2)), *(u - a for a in places)]
    return [node("max", height, ZERO) for height in heights]


def _familiar(problem: Problem, names: tuple[Expr, ...]) -> list[Expr]:
    u = total(list(names))
    size = node("abs", u)
    powers = [ZERO, u, ONE, u**2 / 2, size, -u, u / 2, u**2, 2 * u, -ONE, -(u**2) / 2, number(2) ** -u, number(2) ** u]
    return [
        *powers,
        *_supported(problem, u),
        node("max", u, ZERO),
        node("max", 1 - size, ZERO),
        sqrt(size),
        2 * sqrt(size),
        -size,
        sin(u),
        node("min", u, ONE),
    ]


def _plain_functions(
    solver: Solver, problem: Problem, instances: list[Instance], count: int
) -> Iterator[tuple[Bodies, ExactValues]]:
    """Familiar functions, each with a point at which they seem to break the statement and to obey the instances."""
    signatures, givens = _signatures(problem), conjuncts(*problem.statement.givens)
    plain = problem.stating([given for given in givens if not applications(given)], []).statement.region()
    if plain.is_evidently_empty:
        return
    region, points = sampled(plain, frozenset(problem.variables), solver.seed, 48)
    # A huge parameter lets any function pass a few instances.
    samples = Columns.at(*([point for point in points if all(abs(v) < 20 for v in point.values())] or points))
    facts = [*filter(applications, givens), *(instance_of(problem, instance) for instance in instances)]
    breaches = sorted(map(negate, facts), key=lambda formula: formula.size)
    failure = negate(all_of(*problem.statement.links))
    for values in islice(by_rank([_familiar(problem, names) for names in signatures.values()]), count):
        solver.check_time()
        bodies = {name: (names, value) for (name, names), value in zip(signatures.items(), values, strict=True)}
        left = samples
        for formula in (*breaches, failure):
            truths = left.truth(with_bodies(formula, bodies))
            left = left.rows(
                [row for row, truth in enumerate(truths) if (truth == YES) == (formula is failure)][
                    : 12 if is_slow(failure) else None
                ]
            )
            if not left.count:
                break
        else:
            goals = tuple(with_bodies(formula, bodies) for formula in (failure, *facts))
            goals = tuple(goal for goal in goals if left.truth(goal)[0] != NO)
            yield bodies, exact_point(region, goals, left.point(0), ties=True) or {}


def _templates(problem: Problem) -> Iterator[Bodies]:
    for shape in _shapes(problem):
        bodies = {}
        for name, names in _signatures(problem).items():
            parts = [
                substitute(part, {_PLACE: x, _SHIFT: variable(f"#{name} {x.value}")}) for x in names for part in shape
            ]
            parts += [names[0] * names[1]] if len(names) > 1 and len(shape) > 1 else []
            bodies[name] = names, total([variable(f"#{name} {k}") * part for k, part in enumerate([*parts, ONE])])
        yield bodies


def _first_instances(problem: Problem, count: int) -> list[Instance]:
    terms = opaque_terms(*problem.statement.givens, *problem.statement.links)
    found: list[Instance] = []
    for kind, known in enumerate(problem.properties):
        if not known.lemma:
            own = [[value for value in matches(known, x, terms) if not applications(value)] for x in known.own]
            found += [(kind, setting) for setting in islice(product(*own), 4) if len(set(setting)) == len(setting)]
            found += [
                (kind, tuple(_TRIED_FIRST[(k + j) % len(_TRIED_FIRST)] for j in range(len(known.own))))
                for k in range(count)
            ]
    return list(dict.fromkeys(found))


def _fit(
    solver: Solver, problem: Problem, bodies: Bodies, instances: list[Instance], pinned: ExactValues, effort: int
) -> Exhibit | None:
    """With the pinned variables held, the conditions on the coefficients are mostly linear."""
    facts = [with_bodies(instance_of(problem, instance), bodies) for instance in instances]
    givens, links = ([with_bodies(formula, bodies) for formula in part] for part in problem.statement[:2])
    # An instance that is undefined whatever the coefficients are asks nothing of them.
    facts = [fact for fact in facts if case_of([]).may_hold(any_of(fact, negate(fact)))]
    wants_example = links == [FALSE]
    statement = problem.stating([*givens, *facts], [TRUE] if wants_example else links, pinned).statement
    found = solver.ordinary(statement._replace(lemmas=()), effort, share=0.25)
    evidence = found.evidence if found else None
    if isinstance(evidence, Counterexample):
        point = pinned | dict(evidence.point)
    elif isinstance(evidence, Argument) and wants_example:
        point = pinned | dict(evidence.example)
    else:
        return None
    functions = tuple(
        (name, names, neat(substitute(body, {x: point.get(x, ZERO) for x in body.free.difference(names)})))
        for name, (names, body) in bodies.items()
    )
    exhibit = Exhibit(functions, tuple((x, point.get(x, ONE)) for x in problem.variables if x in problem.parameters))
    try:
        concrete = goals_of(problem, exhibit)[-1].problem.statement
    except Rejected:
        return None
    solver.hints[concrete] = tuple((x, point.get(x, ONE)) for x in concrete.variables)
    return exhibit


def _breach(solver: Solver, problem: Problem, exhibit: Exhibit, effort: int) -> Instance | None:
    """A place where the functions lack a property."""
    kinds = [kind for kind, known in enumerate(problem.properties) if not known.lemma]
    checks = goals_of(problem, exhibit)[-1 - len(kinds) : -1]
    for kind, check in zip(kinds, checks, strict=True):
        found = solver.ordinary(check.problem.statement, effort)
        if found and isinstance(found.evidence, Argument):
            place = dict(found.evidence.example)
            return kind, tuple(place.get(x, ZERO) for x in problem.properties[kind].own)
    return None


def _refined(solver: Solver, problem: Problem, bodies: Bodies, pinned: ExactValues, effort: int) -> Iterator[Exhibit]:
    instances = _first_instances(problem, 2)
    for _ in range(3 + 3 * effort):
        if (exhibit := _fit(solver, problem, bodies, instances, pinned, effort)) is None:
            return
        breach = _breach(solver, problem, exhibit, effort)
        if breach is None:
            yield exhibit
        if breach is None or breach in instances:
            return
        instances.append(breach)


def _suspect(solver: Solver, problem: Problem) -> ExactValues:
    """A point at which instances did not suffice, or else any that meets the givens."""
    point = solver.suspects.get(problem)
    if point is None:
        plain = [given for given in conjuncts(*problem.statement.givens) if not applications(given)]
        found = solver.ordinary(Statement(tuple(plain), (TRUE,)), 0)
        point = found.evidence.example if found and isinstance(found.evidence, Argument) else ()
    return {x: value for x, value in point if x in problem.variables}


def _exhibits(solver: Solver, problem: Problem, effort: int, thorough: bool) -> Iterator[Exhibit]:
    """Candidates that seem to have the properties."""
    plain = _plain_functions(
        solver, problem, _first_instances(problem, len(_TRIED_FIRST)), (100 + 300 * thorough) * 3**effort
    )
    for bodies, point in islice(plain, 4 + 4 * effort):
        yield from _refined(solver, problem, bodies, point, effort) if point else ()
        yield from _refined(solver, problem, bodies, {}, effort)
    # Few samples fall inside a support, but the ordinary search finds its way there.
    signatures = _signatures(problem)
    for name, names in signatures.items() if len(signatures) == 1 else ():
        for tent in _supported(problem, total(list(names)))[: 2 + 4 * thorough]:
            ends = {x: value for x, value in _suspect(solver, problem).items() if x in tent.free}
            yield from _refined(solver, problem, {name: (names, tent)}, ends, effort)
    for pinned in (_suspect(solver, problem), {}) if thorough else ():
        for bodies in islice(_templates(problem), (7 if pinned else 4) + 10 * effort):
            yield from _refined(solver, problem, bodies, pinned, effort)


def by_exhibit(solver: Solver, problem: Problem, effort: int, *, thorough: bool = True) -> Conclusion | None:
    """Unless `thorough`, only familiar functions are tried. With unknowns, the functions are those that refute a large
    or a small value of each."""
    for value in (number(10), number(fmpq(1, 10)))[: 1 + bool(problem.unknowns)]:
        fixed = problem._replace(unknowns=()).stating(
            *problem.statement[:2], dict.fromkeys(problem.unknown_names, value)
        )
        for exhibit in _exhibits(solver, fixed, effort, thorough):
            if found := solver.by(problem, exhibit, effort):
                return found
    return None
