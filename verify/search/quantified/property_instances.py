"""Proofs about arbitrary functions: instances are added only when a counterexample to the rest breaks them."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, product

from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.quantified.screening import computed
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.sampling.balls import NO, Columns
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, goals_of
from lemmacheck.verify.trusted.kernel.case import affine
from lemmacheck.verify.trusted.kernel.core import Counterexample, Statement
from lemmacheck.verify.trusted.kernel.reductions.abstraction import identity, is_opaque
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import (
    CONGRUENCE,
    LAST_TERM,
    NO_TERMS,
    Induction,
    Instance,
    Instances,
    instance_of,
)
from lemmacheck.verify.trusted.kernel.reductions.problem import HOLDS, Problem, Property, conjuncts
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.applications import applications
from lemmacheck.verify.trusted.terms.arranging import collected
from lemmacheck.verify.trusted.terms.logic import SIGNS, is_integer, literals, negate
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, linear_parts, subterms

_MOST_PER_PROPERTY = 64


def opaque_terms(*formulas: Expr) -> list[Expr]:
    """Each once, and none that varies under a binder."""
    found = subterms(*formulas, into=lambda term: () if is_opaque(term) and term.op != "apply" else term.args)
    return list({identity(term): term for term in found if is_opaque(term)}.values())


def _aligned(pattern: Expr, term: Expr, x: Expr) -> list[Expr]:
    """What stands in the term where x stands in the pattern."""
    if pattern is x:
        return [term]
    if (pattern.op, len(pattern.args)) != (term.op, len(term.args)):
        return []
    return [found for part, other in zip(pattern.args, term.args, strict=True) for found in _aligned(part, other, x)]


def thresholds(known: Property, x: Expr) -> list[Expr]:
    """The values at which a guard such as x <= r changes."""
    guards = [test for test in literals(known.formula) if test.op in SIGNS and not applications(test)]
    lines = [affine(test.args[0], x) for test in guards if test.free.intersection(known.own) == {x}]
    return [collected(-offset / slope) for slope, offset in filter(None, lines)]


def matches(known: Property, x: Expr, terms: list[Expr]) -> list[Expr]:
    """The values of an own variable that make an application in the property one of the terms."""
    values = []
    for pattern, term in product(applications(known.formula), terms):
        for place, argument in zip(pattern.args, term.args, strict=True) if term.value == pattern.value else ():
            line = affine(place, x) if place.free.intersection(known.own) == {x} else None
            if line:
                values.append(collected((argument - line[1]) / line[0]))
            elif x in place.free:
                values += _aligned(place, argument, x)
    return list(dict.fromkeys(values))


def _settings(problem: Problem, known: Property, terms: list[Expr]) -> Iterator[tuple[Expr, ...]]:
    """A variable that no application determines, such as the weight in convexity, takes the statement's."""
    spare = [*problem.variables, ONE / 2, ONE, ZERO]
    spare += [term for term in subterms(*problem.statement.links) if term.op == "div" and not applications(term)]
    spare = list(dict.fromkeys(spare))
    options = [
        [*(matches(known, x, terms) or sorted(spare, key=lambda other: other is not x)), *thresholds(known, x)]
        for x in known.own
    ]
    return islice(product(*options), 40 * _MOST_PER_PROPERTY)


def _candidates(problem: Problem, terms: list[Expr]) -> list[tuple[int, Instance]]:
    """Each with the number of terms that it brings in."""
    seen = set(map(identity, terms))

    def rated(instance: Instance) -> tuple[int, Instance]:
        return sum(identity(term) not in seen for term in opaque_terms(instance_of(problem, instance))), instance

    found = []
    for kind, known in enumerate(problem.properties):
        options = [rated((kind, setting)) for setting in _settings(problem, known, terms)]
        found += sorted(options, key=lambda entry: (entry[0], -len(set(entry[1][1]))))[:_MOST_PER_PROPERTY]
    found += [rated((kind, (term,))) for term in terms if term.op != "apply" for kind in (NO_TERMS, LAST_TERM)]
    pairs = [(a, b) for a, b in combinations(terms, 2) if a.op == "apply" and a.value == b.value]
    return found + [
        (0, (CONGRUENCE, pair)) for pair in pairs if linear_parts(pair[0].args[0] - pair[1].args[0]).keys() != {ONE}
    ]


def _abstract(problem: Problem, instances: list[Instance]) -> Statement | None:
    try:
        return goals_of(problem, Instances(tuple(instances)))[0].problem.statement
    except Rejected:
        return None


def _broken(problem: Problem, used: list[Instance], others: list[Instance], refutation: Conclusion) -> list[Instance]:
    """Those of the others that the counterexample makes false."""
    whole = _abstract(problem, [*used, *others])
    if whole is None or not others or not isinstance(refutation.evidence, Counterexample):
        return []
    point = Columns.at(computed(refutation.evidence.point))
    facts = whole.givens[-len(others) :]
    return [other for other, fact in zip(others, facts, strict=True) if point.truth(fact) == [NO]]


def _pruned(solver: Solver, problem: Problem, used: list[Instance], proof: Conclusion) -> Conclusion:
    """The fewer instances, the easier the argument is to read."""
    with suppress(OutOfTime), solver.within(0.3, share=0.25):
        for instance in used[:-1]:
            fewer = [other for other in used if other != instance]
            if shorter := solver.by(problem, Instances(tuple(fewer)), 0):
                used, proof = fewer, shorter
    return proof


def by_instances(solver: Solver, problem: Problem, effort: int, *, widen: bool = True) -> Conclusion | None:
    """With `widen`, instances may bring in values of the functions that the statement does not name."""
    lemmas = {kind for kind, known in enumerate(problem.properties) if known.lemma}
    others = set(range(len(problem.properties))) - lemmas
    # The lemmas were stated to be used, and the properties behind them would only be in the way.
    proof = _refine(solver, problem, effort, widen, others if lemmas else set())
    return proof or (_refine(solver, problem, effort, widen, set()) if lemmas and widen else None)


def _refine(solver: Solver, problem: Problem, effort: int, widen: bool, ignored: set[int]) -> Conclusion | None:
    stated = [*problem.statement.givens, *problem.statement.links]
    ground = [
        term for known in problem.properties for term in opaque_terms(known.formula) if term.free <= known.parameters
    ]
    used: list[Instance] = [(kind, ()) for kind, known in enumerate(problem.properties) if not known.own]
    widenings = 0
    while len(used) < 8 * (1 + effort) + len(problem.properties) and (abstract := _abstract(problem, used)):
        # Once no counterexample turns up, a proof is likelier than a missing instance.
        found = solver.ordinary(abstract, effort) or solver.ordinary(abstract, effort + 1, share=0.7)
        if found and found.status in HOLDS:
            proof = solver.by(problem, Instances(tuple(used)), effort)
            return proof and _pruned(solver, problem, used, proof)
        if found and isinstance(found.evidence, Counterexample):
            solver.suspects[problem] = found.evidence.point
        terms = opaque_terms(*stated, *ground, *(instance_of(problem, instance) for instance in used))
        rated = [
            (new, instance)
            for new, instance in _candidates(problem, terms)
            if instance not in used and instance[0] not in ignored
        ]
        closed = [instance for new, instance in rated if not new]
        # With no counterexample to go by, every instance of a property about these terms may be needed.
        added = _broken(problem, used, closed, found)[:1] if found else [i for i in closed if i[0] != CONGRUENCE][:6]
        if not added and found and widenings < (3 + 4 * effort) * widen:
            widenings += 1
            distance = partial(_distance, problem, stated=opaque_terms(*stated))
            nearest = sorted((instance for new, instance in rated if new), key=distance)
            added = list(islice(filter(partial(_can_apply, problem), nearest), 1))
        if not added:
            return None
        used += added
    return None


def _can_apply(problem: Problem, instance: Instance) -> bool:
    """Not if the givens make it true whatever the functions are, as they do where its guard fails."""
    alone = _abstract(problem, [instance])
    if alone is None:
        return False
    region, fact = alone._replace(givens=alone.givens[:-1]).region(), alone.givens[-1]
    return all(region.may_hold(negate(part)) for part in (fact.args if fact.op == "or" else ()) if part.op in SIGNS)


def _place(term: Expr) -> tuple[Hashable, float]:
    """The term's line, as a(n + k) for all k, and its place k on that."""
    parts = linear_parts(term.args[-1])
    shift = parts.pop(ONE, 0)
    return (term.op, term.value, term.args[:-1], frozenset(parts.items())), float(shift)


def _distance(problem: Problem, instance: Instance, stated: list[Expr]) -> float:
    """How far the instance strays from the stated terms. What lies between two of them does not stray."""
    distance = 0.0
    for line, place in map(_place, opaque_terms(instance_of(problem, instance))):
        known = [shift for other, shift in map(_place, stated) if other == line]
        distance += max(0, 0.9 * (min(known) - place), place - max(known)) if known else 0.5 + abs(place) / 8
    return distance


def _inductions(problem: Problem) -> Iterator[Induction]:
    givens = conjuncts(*problem.statement.givens)
    region = problem.stating([given for given in givens if not applications(given)], []).statement.region()
    moving = {x for term in opaque_terms(*problem.statement.links) for x in term.free} - problem.parameters
    # A recurrence that reaches k places back needs k earlier cases.
    places = [list(map(_place, applications(known.formula))) for known in problem.properties if known.own]
    spans = [int(a[1] - b[1]) for named in places for a, b in product(named, named) if a[0] == b[0]]
    for depth in range(min(max([1, *spans]), 4), 0, -1):
        for n in problem.variables:
            for bound in region.bounds(n, -1)[:2] if n in moving and is_integer(n) in givens else ():
                start = collected(bound.value + int(bound.strict))
                if region.is_whole(start):
                    yield Induction(n, start, depth)


def by_induction(solver: Solver, problem: Problem, effort: int) -> Conclusion | None:
    """The cases are proved by instances alone, or each step would invite another induction."""
    for induction in _inductions(problem):
        try:
            first, *cases = goals_of(problem, induction)
        except Rejected:
            continue
        parts = [solver.solve(first, effort)]
        for case in cases:
            parts.append(parts[-1] and by_instances(solver, case.problem, effort))
        if parts[-1]:
            return Conclusion(problem, "holds", induction, tuple(filter(None, parts)))
    return None
