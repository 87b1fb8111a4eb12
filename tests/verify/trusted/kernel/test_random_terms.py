"""Each way of computing with terms, against the oracle, on random terms."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import oracle
import samples
from flint import arb, ctx, fmpq
from mpmath import mp
from oracle import Unclear
from trials import on_seeds

from lemmacheck.numerics.certified import series
from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose import taylor
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, NoExpansion
from lemmacheck.verify.trusted.kernel.enclose.limits import Limits
from lemmacheck.verify.trusted.kernel.enclose.narrowing import narrow
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative, is_continuous, rough, undefined
from lemmacheck.verify.trusted.terms.logic import negate
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, OO, node, number, substitute, variable

X = variable("x")


def random_point(rng):
    return {name: samples.random_number(rng) for name in "xy"}


def box_round(rng, point, **options):
    return {variable(name): samples.interval_round(rng, value, **options) for name, value in point.items()}


def random_term(rng, **options):
    text = samples.random_term(rng, rng.randint(1, 4), **options)
    return text, samples.term(text)


def enclosures_hold_the_value(rng):
    (text, term), point = random_term(rng, binders=True), random_point(rng)
    box, value = Evaluator(box_round(rng, point)), oracle.value(term, point)
    with ctx.workprec(rng.choice([8, 30, 64])):
        if value is None:
            assert not box.is_defined(term), (text, point, box.known)
        else:
            assert oracle.lies_in(value, box.enclose(term)), (text, point, box.known)
            assert oracle.agree(value, oracle.value(box.resolve(term), point)), (text, point, box.known)
    return True


def the_formula_for_gaps_covers_them(rng):
    text, point = samples.random_condition(rng, 3, binders=True), random_point(rng)
    formula = samples.formula(text)
    if oracle.truth(formula, point) is not None:
        return False
    assert oracle.truth(undefined(formula).cover, point), (text, point)
    return True


def narrowing_keeps_the_point(rng):
    point, facts = random_point(rng), []
    for _ in range(rng.randint(1, 3)):
        fact = samples.formula(samples.random_condition(rng, rng.randint(1, 3)))
        if (holds := oracle.truth(fact, point)) is not None:
            facts.append(fact if holds else negate(fact))
    box = box_round(rng, point)
    with ctx.workprec(rng.choice([12, 64])):
        known = narrow(facts, box, rounds=3)
    for term, span in known.items():
        value = oracle.value(term, point)
        assert value is not None and oracle.lies_in(value, span), (facts, point, box, term)
    return bool(facts)


def normal_forms_keep_value_and_domain(rng):
    (text, term), point = random_term(rng, binders=True), random_point(rng)
    facts = [fact for name, value in point.items() for fact in samples.bounds_round(rng, name, value)]
    value = oracle.value(term, point)
    if value is None:
        return False
    with ctx.workprec(64):
        normal = simplify(term, samples.case(*facts))
    other = oracle.value(normal, point)
    assert other is not None and oracle.agree(value, other), (text, facts, point, normal)
    return True


def exact_values_are_the_oracles(rng):
    (text, term), point = random_term(rng, binders=True), random_point(rng)
    value = oracle.value(term, point)
    closed = substitute(term, {variable(name): number(samples.rational(at)) for name, at in point.items()})
    with ctx.workprec(64):
        try:
            settled = Point().value(closed)
        except Undefined:
            assert value is None, (text, point)
        except Undecided:
            return False
        else:
            assert value is not None and oracle.lies_in(value, Evaluator({}).enclose(settled)), (text, point)
    return True


def derivatives_are_right_where_smooth(rng):
    (text, term), point = random_term(rng, binders=True), random_point(rng)
    if X not in term.free or oracle.truth(rough(term, X.free).cover, point):
        return False
    slope = oracle.value(node("diff", term, X, X), point)
    assert slope is not None, (text, point)
    with suppress(NoDerivative):
        written = oracle.value(derivative(term, X), point)
        assert written is None or oracle.agree(slope, written, 1e-18), (text, point)
    return True


def taylor_models_hold_the_value(rng):
    (text, term), point = random_term(rng, binders=True), random_point(rng)
    box, value = Evaluator(box_round(rng, point, bounded=True)), oracle.value(term, point)
    if value is None:
        return False
    with ctx.workprec(rng.choice([30, 64])):
        try:
            terms, offsets = taylor.model(term, X, box, rng.randint(1, 7))
        except series.NoSeries:
            return False
        offset = samples.exact(point["x"]) - box.known[X].middle
        height = arb(0)
        for coefficient in reversed(terms):
            height = height * offset + coefficient
        assert oracle.lies_in(value, Interval.of(height)), (text, point, box.known)
        assert oracle.lies_in(value, series.polynomial_range(terms, offsets)), (text, point, box.known)
    return True


def _scale_at(scale, t, point):
    growth = sum(oracle.real(_size(weight, point)) * _scale_at(inner, t, point) for inner, weight in scale.growth)
    if abs(growth) > 1e9:
        raise Unclear
    return t ** oracle.real(Fraction(scale.power)) * mp.log(t) ** oracle.real(Fraction(scale.log)) * mp.exp(growth)


def _size(coefficient, point):
    value = oracle.value(coefficient, point)
    assert value is not None, coefficient
    return value


def expansions_hold_the_value(rng):
    (text, term), point = random_term(rng), random_point(rng)
    start = rng.choice([3, 4, 16, 256])
    t = start * rng.choice([Fraction(1), Fraction(9, 8), Fraction(3), Fraction(37)])
    centre, side = rng.choice([0, 0, 1, -1, None, None]), rng.choice([1, -1])
    point["x"] = -side * t if centre is None else centre + side / t
    place = number(centre) if centre is not None else OO if side < 0 else MINUS_OO
    parameters = samples.case(*samples.bounds_round(rng, "y", point["y"]))
    fixed = [part for part in _all_parts(term) if X not in part.free and part.op not in oracle.NOT_TERMS]
    if X not in term.free or any(oracle.value(part, point) is None for part in fixed):
        return False
    with ctx.workprec(64):
        try:
            expander = Expander(X, place, side, arb(start), rng.randint(1, 4), parameters)
            expansion = expander.expand(term)
        except NoExpansion:
            return False
        whole = expander.range(expansion)
    value, about = oracle.value(term, point), (text, point, place, start, parameters.facts)
    assert value is not None and oracle.lies_in(value, whole), about
    with mp.workprec(340):
        t = oracle.real(t)
        parts = [
            oracle.real(_size(weight, point)) * _scale_at(scale, t, point) for scale, weight in expansion.terms.items()
        ]
        left_over, slack = oracle.real(value) - sum(parts), oracle.TOLERANCE * (1 + sum(map(abs, [*parts, value])))
        lo = hi = 0
        if expansion.rest:
            scale, size = expansion.rest
            lo, hi = (oracle.from_end(end) * _scale_at(scale, t, point) for end in (size.lo, size.hi))
        assert lo - slack <= left_over <= hi + slack, about
    return True


def limits_are_approached(rng):
    (text, term), point = random_term(rng), random_point(rng)
    centre, side = rng.choice([0, 0, 1, None, None]), rng.choice([1, -1])
    place = number(centre) if centre is not None else OO if side < 0 else MINUS_OO
    near = (Fraction(-side * t) if centre is None else centre + Fraction(side, t) for t in (10**3, 10**6, 10**12))
    values = [oracle.value(term, {**point, "x": at}) for at in near]
    if X not in term.free or not is_continuous(term, X) or None in values:
        return False
    with ctx.workprec(64):
        parameters = samples.case(*samples.bounds_round(rng, "y", point["y"]))
        limits = Limits(Expander(X, place, side, arb((1, 40)), 3, parameters))
        try:
            found = limits.of(term)
        except NoExpansion:
            return False
    if any(oracle.value(part, point) is None for part in limits.needed):
        return False
    first, middle, last = map(oracle.real, values)
    if found in (OO, MINUS_OO):
        assert (last > middle) == (found is OO), (text, point, place, side)
    else:
        end = oracle.real(oracle.value(found, point))
        assert abs(last - end) <= 0.9 * max(abs(first - end), abs(middle - end)) + 1e-12, (text, point, place, side)
    return True


def _all_parts(term):
    return [term, *(part for arg in term.args for part in _all_parts(arg))]


test_on_random_terms = on_seeds(
    {
        enclosures_hold_the_value: 1200,
        the_formula_for_gaps_covers_them: 600,
        narrowing_keeps_the_point: 600,
        normal_forms_keep_value_and_domain: 1000,
        exact_values_are_the_oracles: 600,
        derivatives_are_right_where_smooth: 500,
        taylor_models_hold_the_value: 700,
        expansions_hold_the_value: 600,
        limits_are_approached: 400,
    }
)


def test_the_normal_form_of_an_arctangent_keeps_its_value():
    rng, constants = Random(0), Evaluator({})
    for size in (5, 30, 300, 60_000) * 100:
        angle = node("atan", number(fmpq(rng.randint(-size, size), rng.randint(1, size))))
        assert constants.enclose(simplify(angle, constants)).ball().overlaps(constants.enclose(angle).ball())
