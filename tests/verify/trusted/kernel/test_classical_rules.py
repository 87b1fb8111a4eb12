"""The rules that rest on classical results leave a point open wherever their side conditions fail."""

from fractions import Fraction
from itertools import product

import oracle
import pytest
from samples import case, formula, no_value, term, verdict

from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.rules.classical import (
    SERIES,
    BinomialTail,
    BinomialTheorem,
    Classical,
    KnownSeries,
)
from lemmacheck.verify.trusted.kernel.rules.ranges import limit_at
from lemmacheck.verify.trusted.kernel.rules.series_tails import RatioTest
from lemmacheck.verify.trusted.kernel.rules.termwise import Linearity
from lemmacheck.verify.trusted.kernel.rules.unfolding import Reversed
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.calculus import derivative, rough
from lemmacheck.verify.trusted.terms.tree import ONE, OO, ZERO, linear_parts, node, number, substitute, variable

J, X, N, Y = map(variable, "jxny")


def is_open(step, index, point):
    """Whether that side condition of the step has the point. The facts on the term itself are left aside."""
    start, values = case(node("le0", step.term)), {name: Fraction(value) for name, value in point.items()}
    return all(oracle.truth(fact, values) for fact in apply(start, step)[index].facts if fact not in start.facts)


def open_at(step, point):
    return [is_open(step, index, point) for index in range(len(apply(case(node("le0", step.term)), step)) - 1)]


@pytest.mark.parametrize(
    ("step", "good", "bad"),
    [
        (Classical(term("sin(x)"), 0, (N,)), {"n": -3}, {"n": "1/2"}),
        (Classical(term("tan(x)"), 0, (term("1/n"),)), {"n": 1, "x": 1}, {"n": 0, "x": 1}),
        (Classical(term("x^n"), 0, (Y,)), {"x": -2, "n": 1, "y": 3}, {"x": 0, "n": 1, "y": 3}),
        (Classical(term("x^n"), 0), {"x": -2, "n": 4}, {"x": -2, "n": 3}),
        (Classical(term("x^n"), 1), {"x": -2, "n": 3}, {"x": 2, "n": "1/2"}),
        (Classical(term("(x*y)^n"), 2), {"x": -2, "y": -1, "n": 3}, {"x": -2, "y": -1, "n": "1/2"}),
        (Classical(term("binomial(n, y)"), 0, (X,)), {"x": 2, "n": 3, "y": 1}, {"x": -2, "n": 3, "y": 1}),
        (Classical(term("binomial(n, y)"), 0), {"n": 3, "y": 7}, {"n": "-1/2", "y": 2}),
        (Classical(term("besseli(n, x)"), 0, (Y,)), {"x": 1, "n": 1, "y": 0}, {"x": 1, "n": 1, "y": -2}),
        (Classical(term("besseli(n, x)"), 0, (Y,)), {"x": 1, "n": 2, "y": 1}, {"x": 0, "n": 2, "y": 1}),
        (Classical(term("besselk(n, x)"), 0, (Y,)), {"x": 1, "n": 0, "y": 1}, {"x": 1, "n": -2, "y": 1}),
        (Classical(term("besselk(n, x)"), 0, (Y,)), {"x": 1, "n": 1, "y": 2}, {"x": 1, "n": 1, "y": 1}),
        (Classical(term("besselj(n, x)"), 0, is_bound=True), {"n": 2, "x": 2}, {"n": 2, "x": 6}),
        (Classical(term("besselj(n, x)"), 1, is_bound=True), {"n": "-1/2", "x": 2}, {"n": "-3/4", "x": 2}),
        (Classical(term("besseli(n, x)"), 0, is_bound=True), {"n": "-3/4", "x": 2}, {"n": "-3/2", "x": 2}),
        (Classical(term("besseli(n, x)"), 1, is_bound=True), {"n": 1, "x": 2}, {"n": 1, "x": 0}),
        (Classical(term("besselj(2, x)"), 0), {"x": -1}, {"x": 0}),
        (Classical(term("gammainc_upper(n - 1, x)"), 0), {"n": 2, "x": 1}, {"n": 1, "x": 1}),
        (Classical(term("legendre(n + 1, x)"), 0), {"n": 1, "x": 3}, {"n": 0, "x": 3}),
    ],
)
def test_a_relation_needs_its_condition(step, good, bad):
    assert (open_at(step, good), open_at(step, bad)) == ([False], [True])


@pytest.mark.parametrize(
    ("choice", "fact"), [(0, "0 < {J}"), (1, "{J} <= (x/2)^n/gamma(n + 1)"), (2, "-((x/2)^n/gamma(n + 1)) <= {J}")]
)
def test_a_bound_is_added_on_its_own_side(choice, fact):
    step = Classical(term("besselj(n, x)"), choice, is_bound=True)
    (added,) = apply(case("y < 0"), step)[-1].without(formula("y < 0")).facts
    expected = formula(fact.format(J="besselj(n, x)"))
    assert (added.op, linear_parts(added.args[0])) == (expected.op, linear_parts(expected.args[0]))


@pytest.mark.parametrize(
    ("name", "z", "holds"),
    [
        ("arctangent", -1, True),
        ("arctangent", "9/8", False),
        ("odd logarithmic", "-7/8", True),
        ("odd logarithmic", -1, False),
    ],
)
def test_the_odd_series_need_their_ranges(name, z, holds):
    assert oracle.truth(SERIES[name](term(str(z))).condition, {}) == holds


@pytest.mark.parametrize(
    ("change", "left_open"),
    [
        ({}, [False, False, False]),
        ({"l": "9/8"}, [True, False, False]),
        ({"n": 0}, [True, False, False]),  # the sum is empty, and no share from 1 to 2 makes it so
        ({"n": 0, "l": 0}, [False, False, False]),
        ({"y": "1/3"}, [False, True, False]),
        ({"u": "15/8"}, [False, False, True]),
        ({"x": "-1/2", "y": "-1/2"}, [False, False, True]),
        ({"x": "-1/2", "y": "-1/2", "l": 0}, [False, False, False]),
    ],
)
def test_the_ratio_test_needs_a_range_that_its_ratio_keeps(change, left_open):
    step = RatioTest(term("sum(x^k, k, 1, n)"), Y, term("l"), term("u"), J)
    point = {"x": "1/2", "y": "1/2", "l": 1, "u": 2, "n": 5, "j": 2} | change
    assert [is_open(step, index, point) for index in range(3)] == left_open


@pytest.mark.parametrize(
    ("text", "high", "fact", "complaint"),
    [
        ("sum(x^k, k, 0, oo)", ONE, "y < 0", "facts need"),
        ("sum(x^k, k, 0, n)", OO, "{} < 0", "real term"),
        ("sum(x^k, k, -oo, n)", ONE, "{} < 0", "first term"),
    ],
)
def test_the_ratio_test_needs_a_sum_with_a_value_and_a_start(text, high, fact, complaint):
    with pytest.raises(Rejected, match=complaint):
        apply(case(fact.format(text)), RatioTest(term(text), X, ZERO, high, J))


@pytest.mark.parametrize(
    ("text", "x", "n", "is_smooth"),
    [
        ("x^n", 0, 3, True),
        ("x^n", 0, "3/2", False),
        ("x^n", 0, -1, False),
        ("x^(n + x)", 0, 3, False),
        ("abs(x)^n", 0, 1, False),
        ("integral(t^n, t, 1, x)", 0, "1/2", False),
    ],
)
def test_only_a_steady_whole_power_is_smooth_at_zero(text, x, n, is_smooth):
    cover = rough(term(text), X.free, whole_powers=True).cover
    assert case(substitute(cover, {X: number(x), N: term(str(n))})).is_evidently_empty == is_smooth


def test_a_series_needs_its_range_its_ratio_and_a_whole_start():
    geometric = KnownSeries(term("sum(x^k, k, n, oo)"), "geometric", (X,), J)
    assert open_at(geometric, {"x": "-1/2", "n": 1, "j": 4}) == [False, False]
    assert open_at(geometric, {"x": -1, "n": 1, "j": 4})[0]
    assert open_at(geometric, {"x": "1/4", "n": "1/2", "j": 4})[0]
    assert open_at(geometric, {"x": 0, "n": -1, "j": -1}) == [True, True]
    late = term("sum(x^k/factorial(k), k, 1, oo)")
    assert open_at(KnownSeries(late, "exponential", (X,), J), {"x": 3, "j": 2}) == [False, True]
    assert open_at(KnownSeries(late, "exponential", (X,), J, 1), {"x": 3, "j": 0}) == [False, False]
    altered = term("sum(piecewise(5, k == 0, x^k), k, 1, oo)")
    assert open_at(KnownSeries(altered, "geometric", (X,), J, 1), {"x": "1/2", "j": 0}) == [False, True]


@pytest.mark.parametrize("name", SERIES)
@pytest.mark.parametrize("z", ["-1/2", "1/3"])
def test_each_series_adds_up_to_its_total(name, z):
    law = SERIES[name](term(z), *[term("-3/2")] * (name == "binomial"))
    size, partial_sum = Fraction(1), Fraction(0)
    for j in range(140):
        partial_sum, size = partial_sum + size, size * oracle.value(law.ratio(number(j)), {})
    assert abs(oracle.real(partial_sum) - oracle.real(oracle.value(law.total, {}))) < 1e-14


def test_the_binomial_theorem_needs_its_terms_and_a_range():
    step = BinomialTheorem(term("sum(binomial(n, k)*x^k, k, 0, n)"), ONE, X, ONE, J)
    assert open_at(step, {"x": -3, "n": 4, "j": 2}) == [False, False]
    assert open_at(step, {"x": -3, "n": -1, "j": 0})[0]
    short = BinomialTheorem(term("sum(binomial(n, k)*x^k, k, 0, n - 1)"), ONE, X, ONE, J)
    assert open_at(short, {"x": -3, "n": 4, "j": 2}) == [False, True]


def tail(side):
    return BinomialTail(term("sum(c*binomial(n, k)*x^k*y^(n - k), k, l, u)"), term("c"), N, X, Y, term("t"), side, J)


TAIL = {"c": 3, "n": 6, "x": 2, "y": "1/2", "l": 2, "u": 4, "t": 2, "j": 3}


@pytest.mark.parametrize(
    "change", [{"c": -1}, {"n": "13/2"}, {"x": -2}, {"y": -1}, {"l": -1}, {"u": 7}, {"t": "1/2"}, {"t": 0}]
)
def test_a_binomial_tail_needs_each_of_its_conditions(change):
    assert open_at(tail(1), TAIL) == [False, False]
    assert is_open(tail(1), 0, TAIL | change)


def test_a_binomial_tail_needs_its_terms_and_its_side():
    assert open_at(tail(-1), TAIL)[0]
    assert open_at(tail(-1), TAIL | {"t": -1})[0]
    swapped = BinomialTail(tail(1).term, term("c"), N, Y, X, term("t"), 1, J)
    assert open_at(swapped, TAIL | {"j": 2}) == [False, True]


@pytest.mark.parametrize(("side", "t"), [(1, 1), (1, 3), (-1, "1/4")])
def test_chernoffs_bound_holds_on_every_range(side, t):
    for first, last, x in product(range(5), range(-1, 5), ("0", "1/9", "9")):
        point = {
            name: Fraction(value) for name, value in (TAIL | {"n": 4, "l": first, "u": last, "x": x, "t": t}).items()
        }
        assert oracle.value(tail(side).term, point) <= oracle.value(tail(side).bound, point)


def test_linearity_needs_equal_bodies_between_the_limits_in_either_order():
    step = Linearity(term("integral(abs(t), t, x, y)"), ((term("1/n"), term("n*j")),), J)
    points = [{"x": x, "y": y, "n": 1, "j": j} for x, y, j in ((0, 2, 1), (-2, 2, -1), (2, -2, -1))]
    assert [[is_open(step, index, point) for point in points] for index in (1, 2)] == [
        [False, True, False],
        [False, False, True],
    ]
    assert is_open(step, 0, points[0] | {"n": 0})


def test_linearity_needs_each_part_to_have_a_value():
    diverging = Linearity(term("sum(1/(k*(k + 1)), k, 1, oo)"), ((ONE, 1 / J), (-ONE, 1 / (J + 1))), J)
    assert not apply(case(node("le0", -diverging.term)), diverging)[0].is_evidently_empty
    removable = Linearity(term("integral(t/t, t, x, y)"), ((ONE, ONE),), J)
    start = case(node("singular", removable.term))
    assert not apply(start, removable)[0].adding(formula("x == 0"), formula("y == 0")).is_evidently_empty
    assert not apply(start, removable)[1].adding(formula("j == 0")).is_evidently_empty


@pytest.mark.parametrize(
    ("text", "given", "limit"),
    [
        ("exp(a*log(x))*exp(-x)/(x^2 + a*x + 1)", "a > 0", "0"),
        ("a*x^2 - b*x", "a > 0", "oo"),
        ("a*x^2 - b*x", "a >= 0", None),
        ("exp(a*log(x)) - x", "a > 0", None),
        ("exp(-a*x)*x/(1 + b/x)", "a >= 0", None),
    ],
)
def test_a_limit_needs_no_bound_on_a_parameter_but_does_need_its_sign(text, given, limit):
    context = case(given)
    if limit is None:
        with pytest.raises(Rejected):
            limit_at(context, term(text), X, OO, -1, 3)
    else:
        found = limit_at(context, term(text), X, OO, -1, 3)[0]
        assert found is (OO if limit == "oo" else term(limit))


@pytest.mark.parametrize(
    "step",
    [
        Linearity(term("sum(k, k, 0, n)"), ((J, ONE),), J),
        Linearity(term("sum(k, k, 0, n)"), (), J),
        Linearity(term("sum(k, k, 0, n)"), ((ONE, N),), N),
        Linearity(term("product(k, k, 0, n)"), ((ONE, J),), J),
        BinomialTail(term("sum(k, k, 0, n)"), ONE, N, ONE, ONE, J, 1, J),
        BinomialTail(term("sum(k, k, 0, n)"), ONE, N, ONE, ONE, ONE, 0, J),
        BinomialTail(term("sum(x^k, k, 0, oo)"), ONE, N, ONE, ONE, ONE, 1, J),
        Classical(term("exp(x)"), 0),
        Classical(term("x + 1"), 0),
        Classical(term("sin(x)"), 0, (node("oo"),)),
        KnownSeries(term("sum(x^k, k, 0, n)"), "geometric", (X,), J),
        KnownSeries(term("product(x^k, k, 0, oo)"), "geometric", (X,), J),
        KnownSeries(term("sum(x^k, k, 0, oo)"), "geometric", (J,), J),
        KnownSeries(term("sum(x^k, k, 0, oo)"), "geometric", (ZERO,), X),
        KnownSeries(term("sum(x^k, k, 0, oo)"), "geometric", (X,), J, -1),
        KnownSeries(term("sum(x^k, k, 0, oo)"), "harmonic", (X,), J),
        BinomialTheorem(term("sum(k, k, 0, n)"), J, ONE, ONE, J),
        BinomialTheorem(term("sum(x^k, k, 0, oo)"), ONE, ONE, ONE, J),
        Reversed(term("sum(k, k, 0, n)")),
        RatioTest(term("integral(t, t, 0, n)"), ONE, ZERO, ONE, J),
        RatioTest(term("sum(k, k, 0, n)"), ONE, J, ONE, J),
        RatioTest(term("sum(k, k, 0, n)"), ONE, ZERO, J, J),
        RatioTest(term("sum(k, k, 0, n)"), ONE, ZERO, ONE, N),
    ],
)
def test_refusals(step):
    with pytest.raises(Rejected):
        apply(case(node("le0", step.term)), step)


def test_reversing_an_integral_keeps_what_is_said_of_its_value():
    step, mirror = Reversed(term("integral(1/t, t, x, y)")), "integral(1/t, t, y, x)"
    assert apply(case(no_value("integral(1/t, t, x, y)")), step) == (case(no_value(mirror)),)
    assert apply(case(node("lt0", step.term)), step) == (case(node("lt0", -term(mirror))),)


@pytest.mark.parametrize(
    ("text", "at", "is_smooth"),
    [
        ("sum(x^k, k, 0, 3)", 0, True),
        ("sum(x^k, k, 0, n)", -2, True),
        ("sum(abs(x - k), k, 0, 3)", 2, False),
        ("sum(abs(x - k), k, 0, n)", 2, False),
        ("sum(k*x, k, 0, x)", 2, False),
        ("sum(sin(k^2*x)/k^2, k, 1, oo)", 2, False),
        ("integral(exp(x*t), t, 0, x)", 2, True),
        ("integral(abs(x - t), t, 0, 1)", 1, False),
        ("integral(sin(x*t), t, 0, oo)", 2, False),
    ],
)
def test_only_finite_sums_and_proper_integrals_are_differentiated_inside(text, at, is_smooth):
    cover = rough(term(text), X.free).cover
    start = case(substitute(cover, {X: number(at), N: number(3)}))
    assert start.is_evidently_empty == is_smooth
    if is_smooth and text.startswith("sum"):
        point = {"x": Fraction(at), "n": Fraction(3)}
        assert oracle.value(derivative(term(text), X), point) == 1 + 2 * at + 3 * at**2


def test_leibniz_rule():
    assert verdict("diff(integral(x*t, t, 0, x), x) == 3*x^2/2") == "proved"
    assert verdict("diff(integral(x*t, t, 0, x), x) == x^2") == "refuted"
