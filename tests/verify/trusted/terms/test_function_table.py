"""Every function of the table, and each fact that the table states about it, against mpmath."""

from contextlib import suppress
from fractions import Fraction
from itertools import islice, pairwise, product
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
from lemmacheck.verify.trusted.terms.orthogonal_polynomials import ORTHOGONAL_POLYNOMIALS
from lemmacheck.verify.trusted.terms.tree import node, number, substitute, total, variable

each_function = pytest.mark.parametrize("name", FUNCTIONS)
each_specified_function = pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "between"])
EDGES = [Fraction(k, 2) for k in (-6, -3, -2, -1, 0, 1, 2, 3, 4, 7)]
ORDINARY = [Fraction(k, 64) for k in (-171, -21, 13, 47, 83, 235, 1301)]
MOST_POINTS = 200


def applied(name):
    return node(name, *map(variable, "wxy"[-FUNCTIONS[name].arity :]))


def takes_a_degree(name):
    return name == "polygamma" or name in ORTHOGONAL_POLYNOMIALS


def values_at(name, numbers):
    """Each point with the function's value, which is None where it has none."""
    names = "wxy"[-FUNCTIONS[name].arity :]
    choices = [numbers] * len(names)
    if takes_a_degree(name):
        choices[0] = [Fraction(k) for k in (0, 1, 2, 5, -1, 0.5)]
    if name == "betainc":
        choices[-1] = [*(x for x in numbers if 0 <= x <= 1), Fraction(-1), Fraction(2)]
    grid = list(product(*choices))
    for chosen in grid if len(grid) <= MOST_POINTS else Random(name).sample(grid, MOST_POINTS):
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
    assert checked > 24


@each_specified_function
def test_width(name):
    term, checked = applied(name), 0
    for point, value in values_at(name, ORDINARY):
        moving = list(point)[takes_a_degree(name) :]
        if value is None or any(oracle.truth(rough(term, variable(x).free).cover, point) for x in moving):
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
            assert not box.is_defined(derivative(term, y)) or oracle.lies_in(
                expected[1], box.enclose(derivative(term, y))
            ), point
            numerals = {variable(x): number(samples.rational(at)) for x, at in point.items() if x != "y"}
            found = taylor.coefficients(box.resolve(substitute(term, numerals)), y, samples.exact(point["y"]), 4, box)
            assert all(oracle.lies_in(a, Interval.of(b)) for a, b in zip(expected, found, strict=True)), point
            checked += 1
    assert checked


def written_at(name, point):
    """The function at numerals, and at sums with a variable, since its entry goes by the shape of the arguments."""
    numerals = [number(samples.rational(at)) for at in point.values()]
    for moving in product((False, True), repeat=len(numerals)):
        yield [variable("zero") + x if moves else x for x, moves in zip(numerals, moving, strict=True)]


AT_ZERO = {"zero": Fraction(0)}
HINTS = {
    "gamma": (1,),
    "besseli": (0, Fraction(-3, 2)),
    "besselk": (3, Fraction(1, 4)),
    "pow": (2, -1, Fraction(1, 2)),
    "binomial": (Fraction(1, 3), 5, -1),
} | dict.fromkeys(("sin", "cos", "tan"), (1, -2, 3, Fraction(1, 2)))


@pytest.mark.parametrize(
    "name", [name for name, entry in FUNCTIONS.items() if entry.relations is not FUNCTIONS["exp"].relations]
)
def test_relations_and_explicit_forms(name):
    entry, checked = FUNCTIONS[name], 0
    hints = [(), *((number(samples.rational(Fraction(hint))),) for hint in HINTS.get(name, ()))]
    for point, value in islice(values_at(name, EDGES[1:] + ORDINARY[2:4]), 0, None, 1 + 2 * name.startswith("bessel")):
        for args in written_at(name, point) if value is not None else ():
            with suppress(Unclear):
                if entry.explicit and (simpler := entry.explicit(*args)) and simpler.op != "diff":
                    assert oracle.agree(value, oracle.value(simpler, AT_ZERO)), args
                for condition, other, relation in (known for hint in hints for known in entry.relations(*args, *hint)):
                    if oracle.truth(condition, AT_ZERO) and (found := oracle.value(other, AT_ZERO)) is not None:
                        is_equal = relation != "<" and oracle.agree(value, found)
                        assert is_equal or (relation != "==" and value < found), (args, other)
                        checked += 1
    assert checked > 5


@pytest.mark.parametrize(
    "name", [name for name, entry in FUNCTIONS.items() if entry.bounds is not FUNCTIONS["exp"].bounds]
)
def test_bounds_hold_wherever_their_conditions_do(name):
    places = [Fraction(k, 8) for k in (-12, -7, -5, -4, 0, 1, 8, 20, 50, 200)]
    checked = set()
    for point in product(places, repeat=FUNCTIONS[name].arity):
        args = [number(samples.rational(x)) for x in point]
        for choice, (condition, bound, relation) in enumerate(FUNCTIONS[name].bounds(*args)):
            if oracle.truth(condition, {}):
                value, other = (oracle.real(oracle.value(side, {})) for side in (node(name, *args), bound))
                assert value < other if "<" in relation else value > other, (point, choice)
                checked.add(choice)
    assert len(checked) == choice + 1


@pytest.mark.parametrize("name", [name for name, entry in FUNCTIONS.items() if entry.bounded])
def test_a_bounded_function_has_a_bounded_enclosure(name):
    assert samples.case().enclose(samples.term(f"{name}(x)")).is_bounded


@pytest.mark.parametrize("name", [name for name, entry in FUNCTIONS.items() if entry.envelopes])
def test_envelopes_hold_wherever_their_conditions_do(name):
    checked = dict.fromkeys(FUNCTIONS[name].envelopes, 0)
    for point, value in values_at(name, [*EDGES[2:8], *ORDINARY[1:4], ORDINARY[5]]):
        for (place, formula), count in product(FUNCTIONS[name].envelopes.items(), (1, 2)):
            condition, terms = formula(*next(written_at(name, point)), count)
            if oracle.truth(condition, {}):
                with suppress(Unclear):
                    ends = [oracle.value(total(some), {}) for some in (terms, terms[:-1])]
                    lower, upper = sorted(map(oracle.real, ends))
                    assert lower < value < upper or any(oracle.agree(value, end) for end in ends), (point, place)
                    checked[place] += 1
    assert all(checked.values())


@pytest.mark.parametrize("name", [name for name, entry in FUNCTIONS.items() if entry.reflection is not None])
def test_reflections(name):
    for x in ORDINARY[1:4]:
        there, back = (oracle.value(applied(name), {"y": at}) for at in (x, -x))
        assert abs(there + back - FUNCTIONS[name].reflection) < 1e-14
