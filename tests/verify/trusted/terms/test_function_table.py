"""Every function of the table, and each fact that the table states about it, against mpmath."""

from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, product
from random import Random

import oracle
import pytest
import samples
from flint import arb, ctx
from mpmath import mp
from oracle import Unclear

from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.numerics.certified.series import NoSeries
from lemmacheck.verify.trusted.kernel.enclose import taylor
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.calculus import derivative, rough
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, branches
from lemmacheck.verify.trusted.terms.tree import node, variable

each_function = pytest.mark.parametrize("name", FUNCTIONS)
each_specified_function = pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "between"])
EDGES = [Fraction(k, 2) for k in (-6, -3, -2, -1, 0, 1, 2, 3, 4, 7)]
ORDINARY = [Fraction(k, 64) for k in (-171, -21, 13, 47, 83, 235, 1301)]


def applied(name):
    return node(name, *map(variable, "wxy"[-FUNCTIONS[name].arity :]))


def values_at(name, numbers):
    """Each point with the function's value, which is None where it has none."""
    names = "wxy"[-FUNCTIONS[name].arity :]
    for chosen in product(numbers, repeat=len(names)):
        point = dict(zip(names, chosen, strict=True))
        with suppress(Unclear):
            yield point, oracle.value(applied(name), point)


def boxed(point, reach=0):
    ends = {name: (samples.exact(at - reach), samples.exact(at + reach)) for name, at in point.items()}
    return Evaluator({variable(name): Interval(*pair) for name, pair in ends.items()})


def test_the_oracle_knows_every_function():
    assert oracle.FUNCTIONS.keys() == FUNCTIONS.keys()


@each_function
def test_containment(name):
    rng, term, checked = Random(name), applied(name), 0
    count = 60 if FUNCTIONS[name].arity == 1 else 4
    for point, value in values_at(name, [*EDGES, *(samples.random_number(rng) for _ in range(count))]):
        for bits in (2, 12, 64):
            box = Evaluator({variable(x): samples.interval_round(rng, at) for x, at in point.items()})
            with ctx.workprec(bits):
                assert oracle.lies_in(value, box.enclose(term)) if value is not None else not box.is_defined(term), (
                    point,
                    box.known,
                    bits,
                )
            checked += value is not None
    assert checked > 30


@each_specified_function
def test_width(name):
    term, checked = applied(name), 0
    for point, value in values_at(name, ORDINARY):
        if value is None or any(oracle.truth(rough(term, variable(x).free).cover, point) for x in point):
            continue
        size = arb(float(abs(value))) + 1
        with ctx.workprec(200):
            at_point, nearby = (boxed(point, reach).enclose(term) for reach in (0, Fraction(1, 2**40)))
            assert oracle.lies_in(value, at_point) and at_point.width < size * 2.0**-150, point
            assert nearby.width < size * 2.0**-12 and boxed(point).is_defined(term), point
        checked += 1
    assert checked >= 2


def test_an_unspecified_number_is_as_wide_as_its_bounds():
    found = boxed({"w": Fraction(1), "x": Fraction(3), "y": Fraction(0)}).enclose(applied("between"))
    assert (found.lo, found.hi, found.lo_open, found.hi_open) == (1, 3, False, False)


@each_function
def test_the_domain_is_exact(name):
    domain = FUNCTIONS[name].domain(*applied(name).args)
    for point, value in values_at(name, EDGES + ORDINARY[:3]):
        assert oracle.truth(domain, point) is (value is not None), point


@each_function
def test_definitions_branches_and_inverses(name):
    entry, term = FUNCTIONS[name], applied(name)
    for point, value in values_at(name, EDGES + ORDINARY[:3]):
        with suppress(Unclear):
            if value is None:
                continue
            equals = [branch for test, branch in branches(term) or () if oracle.truth(test, point)]
            assert equals or not entry.branches, point
            equals += [entry.definition(*term.args)] if entry.definition else []
            equals += filter(None, [entry.exact(samples.rational(point["y"]))]) if entry.exact else []
            assert all(oracle.agree(value, oracle.value(other, point)) for other in equals), point
            assert not entry.inverse or oracle.agree(point["y"], oracle.value(entry.inverse(term), point)), point


@pytest.mark.parametrize("name", [name for name, entry in FUNCTIONS.items() if entry.rising])
def test_rising_functions_rise(name):
    values = [oracle.real(value) for _, value in values_at(name, sorted(EDGES + ORDINARY)) if value is not None]
    assert all(a < b for a, b in pairwise(values))


@each_specified_function
def test_derivatives_and_series(name):
    term, y, checked = applied(name), variable("y"), 0
    for point, value in values_at(name, ORDINARY[1:5]):
        if value is None or oracle.truth(rough(term, y.free).cover, point):
            continue
        with mp.workprec(100):
            expected = mp.taylor(
                lambda at, point=point: oracle.estimate(term, {**point, "y": at}), mp.mpf(float(point["y"])), 3
            )
        with ctx.workprec(64), suppress(NoSeries):
            box = boxed(point)
            assert oracle.lies_in(expected[1], box.enclose(derivative(term, y))), point
            found = taylor.coefficients(box.resolve(term), y, samples.exact(point["y"]), 4, box)
            assert all(oracle.lies_in(a, Interval.of(b)) for a, b in zip(expected, found, strict=True)), point
            checked += 1
    assert checked
