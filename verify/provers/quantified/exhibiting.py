"""Concrete functions with given properties for which a statement fails.

A template's coefficients are found as an ordinary counterexample that obeys a few instances of the properties. If the
function breaks a property elsewhere, the place becomes another instance.
"""

from collections.abc import Iterator
from itertools import islice, product

from lemmacheck.verify.kernel.core import Argument, Counterexample, Statement
from lemmacheck.verify.kernel.reductions.arbitrary import Exhibit, Instance, instance_of
from lemmacheck.verify.kernel.reductions.conclusion import Conclusion, goals_of
from lemmacheck.verify.kernel.reductions.problem import Problem
from lemmacheck.verify.kernel.rules.step import Rejected
from lemmacheck.verify.kernel.sorts import sort_of
from lemmacheck.verify.language.applications import Bodies, applications, with_bodies
from lemmacheck.verify.language.calculus import undefined
from lemmacheck.verify.language.functions import sin
from lemmacheck.verify.language.logic import FALSE, TRUE, at_most, equal, less, literals
from lemmacheck.verify.language.tree import (
    ONE,
    ZERO,
    Expr,
    folded,
    linear_parts,
    node,
    number,
    substitute,
    subterms,
    total,
    variable,
)
from lemmacheck.verify.provers.quantified.instancing import matches, opaque_terms
from lemmacheck.verify.provers.quantified.solver import Solver

_ARGUMENTS = [variable(name) for name in "uvw"]
_PLACE, _SHIFT = variable("#place"), variable("#shift")
_TRIED_FIRST = [number(value) for value in (0, 1, -1, 2)]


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


def _templates(problem: Problem) -> Iterator[Bodies]:
    stated = (*problem.statement.givens, *problem.statement.links, *(known.formula for known in problem.properties))
    arities = {term.value: len(term.args) for term in applications(*stated)}
    for shape in _shapes(problem):
        bodies = {}
        for name, arity in arities.items():
            names = tuple((*_ARGUMENTS, *(variable(f"u{k}") for k in range(3, arity)))[:arity])
            # Primed, so that a parameter in a borrowed shape is not taken for an argument.
            names = tuple(variable(f"{x.value}'") if x in problem.parameters else x for x in names)
            parts = [
                substitute(part, {_PLACE: x, _SHIFT: variable(f"#{name} {x.value}")}) for x in names for part in shape
            ]
            parts += [names[0] * names[1]] if arity > 1 and len(shape) > 1 else []
            bodies[name] = names, total([variable(f"#{name} {k}") * part for k, part in enumerate([*parts, ONE])])
        yield bodies


def _neat(term: Expr) -> Expr:
    """Without the terms whose coefficient came out as zero."""
    args = list(map(_neat, term.args))
    if term.op == "add":
        return total(args)
    if term.op == "mul":
        return (
            -args[1]
            if len(args) == 2 and args[0] is -ONE
            else args[0] * (folded("mul", *args[1:]) if args[2:] else args[1])
        )
    return folded(term.op, *args, value=term.value) if args else term


def _first_instances(problem: Problem) -> list[Instance]:
    terms = opaque_terms(*problem.statement.givens, *problem.statement.links)
    found: list[Instance] = []
    for kind, known in enumerate(problem.properties):
        if not known.lemma:
            own = [[value for value in matches(known, x, terms) if not applications(value)] for x in known.own]
            found += [(kind, setting) for setting in islice(product(*own), 4) if len(set(setting)) == len(setting)]
            found += [(kind, tuple(_TRIED_FIRST[(k + j) % 4] for j in range(len(known.own)))) for k in range(2)]
    return list(dict.fromkeys(found))


def _fit(solver: Solver, problem: Problem, bodies: Bodies, instances: list[Instance], effort: int) -> Exhibit | None:
    facts = [with_bodies(instance_of(problem, instance), bodies) for instance in instances]
    givens, links = (tuple(with_bodies(formula, bodies) for formula in part) for part in problem.statement[:2])
    # An instance that is undefined whatever the coefficients are asks nothing of them.
    facts = [
        fact for fact in facts if not Statement((fact,), ()).region().is_evidently_empty or undefined(fact) is FALSE
    ]
    found = solver.ordinary(Statement((*givens, *facts), (TRUE,) if links == (FALSE,) else links), effort)
    evidence = found.evidence if found else None
    if isinstance(evidence, Counterexample):
        point = dict(evidence.point)
    elif isinstance(evidence, Argument) and links == (FALSE,):
        point = dict(evidence.example)
    else:
        return None
    functions = tuple(
        (name, names, _neat(substitute(body, {x: point.get(x, ZERO) for x in body.free.difference(names)})))
        for name, (names, body) in bodies.items()
    )
    return Exhibit(functions, tuple((x, point.get(x, ONE)) for x in problem.variables if x in problem.parameters))


def _breach(solver: Solver, problem: Problem, exhibit: Exhibit, effort: int) -> Instance | None:
    """A place where the functions lack a property."""
    kinds = [kind for kind, known in enumerate(problem.properties) if not known.lemma]
    try:
        checks = goals_of(problem, exhibit)[-1 - len(kinds) : -1]
    except Rejected:
        return None
    for kind, check in zip(kinds, checks, strict=True):
        found = solver.ordinary(check.problem.statement, effort)
        if found and isinstance(found.evidence, Argument):
            place = dict(found.evidence.example)
            return kind, tuple(place.get(x, ZERO) for x in problem.properties[kind].own)
    return None


def exhibits(solver: Solver, problem: Problem, effort: int) -> Iterator[Exhibit]:
    """Candidates that seem to have the properties."""
    for bodies in islice(_templates(problem), 7 + 10 * effort):
        instances = _first_instances(problem)
        for _ in range(4 + 3 * effort):
            if (exhibit := _fit(solver, problem, bodies, instances, effort)) is None:
                break
            breach = _breach(solver, problem, exhibit, effort)
            if breach is None:
                yield exhibit
            if breach is None or breach in instances:
                break
            instances.append(breach)


def by_exhibit(solver: Solver, problem: Problem, effort: int) -> Conclusion | None:
    """With unknowns, the functions are those that refute the value 2 of each."""
    values = dict.fromkeys(problem.unknown_names, number(2))
    fixed = problem._replace(unknowns=()).stating(*problem.statement[:2], values)
    return next(filter(None, (solver.by(problem, found, effort) for found in exhibits(solver, fixed, effort))), None)
