"""The rules that rest on classical results leave a point open wherever their side conditions fail."""

from fractions import Fraction

import oracle
import pytest
from samples import case, no_value, term, verdict

from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.rules.classical import SERIES, BinomialTheorem, Classical, KnownSeries
from lemmacheck.verify.trusted.kernel.rules.unfolding import Reversed
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.calculus import derivative, rough
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, node, number, substitute, variable

J, X, N, Y = map(variable, "jxny")


def open_at(step, point, *facts):
    """Which of the step's side conditions have the point. The facts on the term itself are left aside."""
    start = case(node("le0", step.term), *facts)
    values = {name: Fraction(value) for name, value in point.items()}
    return [
        all(oracle.truth(fact, values) for fact in side.facts if fact not in start.facts)
        for side in apply(start, step)[:-1]
    ]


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
        (Classical(term("besselj(2, x)"), 0), {"x": -1}, {"x": 0}),
        (Classical(term("gammainc_upper(n - 1, x)"), 0), {"n": 2, "x": 1}, {"n": 1, "x": 1}),
        (Classical(term("legendre(n + 1, x)"), 0), {"n": 1, "x": 3}, {"n": 0, "x": 3}),
    ],
)
def test_a_relation_needs_its_condition(step, good, bad):
    assert (open_at(step, good), open_at(step, bad)) == ([False], [True])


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


@pytest.mark.parametrize(
    "step",
    [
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
