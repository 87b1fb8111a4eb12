"""Relations between the totals that a goal and its facts hold, from which the scalar prover is to reach the goal."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice, permutations, product

import numpy as np
from flint import fmpq

from lemmacheck.verify.search.theories.functionals.functional import (
    PLACE,
    POINT,
    Functional,
    body_of,
    outermost,
    totals_in,
)
from lemmacheck.verify.search.theories.functionals.lifting import add_mass, add_sign, as_constants, lift, open_totals
from lemmacheck.verify.search.theories.functionals.majorants import bounds_at_a_point, specialise_at_the_start
from lemmacheck.verify.search.theories.functionals.samples import Samples, are_equal, is_below
from lemmacheck.verify.search.theories.functionals.tangents import over
from lemmacheck.verify.search.theories.general import by_facts
from lemmacheck.verify.search.theories.prover import Proved, Prover, Way, new_name
from lemmacheck.verify.search.theories.relevance import relevant_facts
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.logic import Either, Generic
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, for_all
from lemmacheck.verify.trusted.written.operations import TRUE, compare, conjuncts, make, minus, negate, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, ZERO, Term, number, symbols_of, variable

_MOST_TOTALS, _MOST_RELATIONS, _LARGEST_DENOMINATOR = 9, 6, 24
_THIRDS = ((3, 0), (0, 3), (3, 3), (2, 4), (4, 2), (6, 6))  # the weights of the means, the lightest first


def add_cauchy_schwarz(script: Script, functional: Functional, first: Term, mixed: Term, second: Term) -> bool:
    """For bodies with mixed^2 <= first*second, the same for their totals. A quadratic that is nowhere negative has no
    positive discriminant."""
    prover, (a, c, b) = script.prover, map(functional.of, (first, mixed, second))

    def quadratic(t: Term, *parts: Term) -> Term:
        return total([parts[0], times(-2, t, parts[1]), times(t, t, parts[2])])

    def from_the_quadratic(sequent: Sequent) -> Proved | None:
        inner, t = Script(prover, sequent), variable(name := new_name(sequent, "t"))

        def at_each_value(whole: Sequent) -> Proved | None:
            each = Script(prover, whole)
            is_shown = each.add(Generic(name)) and lift(each, functional, quadratic(t, first, mixed, second))
            return each.finish(prover.scalar) if is_shown else None

        claim = for_all(t.value, TRUE, compare(quadratic(t, a, c, b), ">=", 0))
        if not (inner.have(claim, at_each_value) and lift(inner, functional, second, way=prover.routinely)):
            return None
        places = (over(c, b), over(total([a, 1]), times(2, c)))
        if not all(inner.specialise(claim, place) for place in places):
            return None
        facts = [compare(b, ">=", 0), *(at(claim.args[1], place) for place in places)]
        at_vertex, far_out = facts[1:]
        flat, level = compare(b, "==", 0), compare(c, "==", 0)

        def given(*chosen: Term) -> Way:
            return lambda case: prover.scalar(case, chosen)

        def where_flat(case: Sequent) -> Proved | None:
            return prover.by(case, Either(level), given(flat, level), given(flat, negate(level), far_out))

        return inner.finish(
            lambda rest: prover.by(rest, Either(flat), where_flat, given(facts[0], negate(flat), at_vertex))
        )

    return script.have(compare(make("pow", c, TWO), "<=", times(a, b)), from_the_quadratic)


def _dependencies(samples: Samples, bodies: list[Term]) -> Iterator[Term]:
    """Rational combinations of the bodies that vanish at every sample."""
    table = np.array([samples.values(body) for body in bodies])
    table = table[:, np.isfinite(table).all(axis=0)]
    table = table / (1 + np.abs(table).max(axis=0))
    basis: list[int] = []
    for k, body in enumerate(bodies if table.shape[1] > 2 * len(bodies) else ()):
        found = np.linalg.lstsq(table[basis].T, table[k])[0]
        weights = [Fraction(weight).limit_denominator(_LARGEST_DENOMINATOR) for weight in found]
        if are_equal(100 * table[k], 100 * np.array(weights, dtype=float) @ table[basis]):
            parts = (
                times(fmpq(w.numerator, w.denominator), bodies[j]) for w, j in zip(weights, basis, strict=True) if w
            )
            yield minus(body, total(parts))
        else:
            basis.append(k)


def add_proportions(script: Script, functional: Functional, totals: list[Term]) -> None:
    """Where one body is a fixed multiple of another, as q^(n + 1 - i) is of q^(n - i)."""
    bodies = [body_of(each) for each in totals if each.sort == REAL]
    powers = [
        body
        for body in bodies
        if any(x.op in ("pow", "exp") and functional.varies(x.args[-1]) for x in outermost(body))
    ]
    samples = Samples(script.prover, script.sequent, functional) if powers[1:] else None
    for first, second in permutations(powers, 2):
        fixed = [x for x in outermost(first, second) if x.sort == REAL and x is not ONE and not functional.varies(x)]
        for ratio in (*fixed, *(make("exp", x) for x in fixed)):
            if samples and are_equal(samples.values(first), samples.values(times(ratio, second))):
                lift(script, functional, minus(first, times(ratio, second)), "==", script.prover.routinely)
                break


def _triples(samples: Samples, bodies: list[Term]) -> list[tuple[Term, Term, Term]]:
    """Those for Cauchy-Schwarz. Where one has equality at each point, the others for its middle body are left out."""
    positive, found = [body for body in bodies if samples.sign(body) in (">", ">=")], []
    for mixed in bodies:
        square, exact, loose = samples.values(mixed) ** 2, [], []
        for first, second in combinations([body for body in positive if body is not mixed], 2):
            both = samples.values(first) * samples.values(second)
            if are_equal(square, both):
                exact.append((first, mixed, second))
            elif is_below(square, both) and any(part.op == "dot" for part in outermost(mixed)):
                loose.append((first, mixed, second))
        found += exact or loose[:1]
    return found


def _divergence_triples(samples: Samples, bodies: list[Term]) -> Iterator[tuple[Term, Term, Term]]:
    """For Pinsker's inequality and its kin: |p - q|^2 is at most a divergence times a mean of p and q."""
    for mixed in (
        body for body in bodies if body.op == "abs" and body.args[0].op == "add" and len(body.args[0].args) == 2
    ):
        p, q = (
            x.args[-1] if x.op == "neg" or (x.op == "mul" and x.args[0] is number(-1)) else x
            for x in mixed.args[0].args
        )
        others = (body for body in bodies if body.size > mixed.size)
        firsts = (total([body, times(k, minus(p, q))]) if k else body for body in others for k in (0, 1, -1))
        for first in (first for first in firsts if samples.sign(first) in (">", ">=")):
            means = (total([times(fmpq(j, 3), p), times(fmpq(k, 3), q)]) for j, k in _THIRDS)
            fits = (mean for mean in means if samples.allows(times(mixed, mixed), times(first, mean)))
            yield from ((first, mixed, mean) for mean in islice(fits, 1))


def _bounded_triples(samples: Samples, sequent: Sequent, bodies: list[Term]) -> Iterator[tuple[Term, Term, Term]]:
    """Where one factor of a product has a fixed bound, and the square of the other is among the bodies."""
    bounds = {new: None for _, new in bounds_at_a_point(sequent) if PLACE not in new.free and new.op != "neg"}
    for bound, (first, mixed) in product(bounds, permutations(bodies, 2)):
        is_product = mixed.op in ("mul", "dot") and first is not ONE and samples.sign(first) in (">", ">=")
        if is_product and samples.allows(times(mixed, mixed), times(first, bound, bound)):
            yield first, mixed, times(bound, bound)


def _summed_givens(sequent: Sequent, functional: Functional, bodies: list[Term]) -> Iterator[tuple[Term, str]]:
    """The facts about every point that speak of one of these bodies, as a body and its relation to 0."""
    wanted = set(outermost(*map(sequent.normal, bodies)))
    for fact in sequent.facts:
        is_general = fact.op == "forall" and fact.args[0].value.sort == REAL and functional.op != "E"
        for part in conjuncts(at(fact.args[1], POINT) if is_general else fact):
            if part.op in ("<", "<=", "==") and part.args[0].sort == REAL and functional.varies(part):
                gap = minus(*part.args[::-1])
                atoms = totals_in(sequent.normal(functional.of(gap))).get(functional, [])
                if any(
                    functional.varies(body := body_of(atom)) and body in bodies and body in wanted for atom in atoms
                ):
                    yield gap, "==" if part.op == "==" else ">="


def add_relations(script: Script, functional: Functional, totals: list[Term]) -> None:
    prover, sequent = script.prover, script.sequent
    samples = Samples(prover, sequent, functional)
    bodies = list(dict.fromkeys([*[ONE] * bool(functional.mass), *map(body_of, totals)]))
    add_mass(script, functional)
    for each in totals:
        add_sign(script, each, samples)
    for gap in _dependencies(samples, bodies):
        if sequent.normal(gap) is not ZERO:
            lift(script, functional, gap, "==")
    add_proportions(script, functional, totals)
    for gap, relation in _summed_givens(sequent, functional, [*map(sequent.normal, bodies)]):
        lift(script, functional, gap, relation, prover.routinely)
    specialise_at_the_start(script, functional)
    if not samples.count:
        return
    orders = [
        (small, large)
        for small, large in permutations(map(body_of, totals), 2)
        if samples.sign(large) in (">", ">=") or samples.sign(small) not in ("<", "<=")
    ]
    gaps = [
        gap
        for small, large in orders
        for gap in (minus(large, small), *[total([large, small])] * (samples.sign(small) == ""))
        if samples.sign(gap) in (">", ">=")
    ]
    for gap in gaps[:_MOST_RELATIONS]:
        lift(script, functional, gap, way=prover.routinely)
    exact = _triples(samples, bodies)
    for triple in (exact or [*_divergence_triples(samples, bodies), *_bounded_triples(samples, sequent, bodies)])[
        :_MOST_RELATIONS
    ]:
        add_cauchy_schwarz(script, functional, *triple)


def by_comparison(prover: Prover, sequent: Sequent) -> Proved | None:
    script, goal = Script(prover, sequent), sequent.goal
    near = [x for x in sequent.facts if x.op in ("<", "<=", "==") and not symbols_of(x).isdisjoint(goal.free)]
    written = open_totals(prover, goal, *near)
    normal = open_totals(prover, sequent.normal(goal), *relevant_facts(sequent))
    with as_constants(prover, sequent, goal, *near):
        for functional in written | normal:
            totals = dict.fromkeys([*written.get(functional, ()), *normal.get(functional, ())])
            distinct: dict[Term, Term] = {}
            for each in (each for each in totals if each.sort == REAL):
                distinct.setdefault(sequent.normal(each), each)
            add_relations(script, functional, list(distinct.values())[:_MOST_TOTALS])
        return script.finish(lambda rest: by_facts(prover, rest)) if script.sequent is not sequent else None
