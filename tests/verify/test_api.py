"""The Python API, with strings and with SymPy."""

from fractions import Fraction

import mpmath
import pytest
import sympy

from lemmacheck.verify import Claim, InputError, NoValue, assert_proved, check, evaluate, prove

x, y = sympy.symbols("x y")
p, n = sympy.Symbol("p", positive=True), sympy.Symbol("n", integer=True, positive=True)
k = sympy.Symbol("k", integer=True)


@pytest.mark.parametrize(
    ("show", "given", "verdict"),
    [
        (sympy.sin(x) <= x, x >= 0, "proved"),
        (sympy.sin(x) <= x, (), "refuted"),
        (sympy.log(p) <= p - 1, (), "proved"),
        (n**2 >= n, (), "proved"),
        (p**2 >= p, (), "refuted"),
        (1 / x**2 > 0, (), "ill-posed"),
        (x / 10 <= 0.1 * sympy.Abs(x), "x in R", "proved"),
        (sympy.Max(x, y) >= (x + y) / 2, (), "proved"),
        (sympy.Eq(sympy.Sum(k, (k, 1, n)), n * (n + 1) / 2), (), "proved"),
        (sympy.Integral(sympy.exp(-(x**2)), (x, 0, sympy.oo)) < 0.8862, (), "refuted"),
        (sympy.Piecewise((x, x > 0), (0, True)) >= x, (), "proved"),
        ((-2) ** n < 0, sympy.Eq(n, 2), "refuted"),
        (sympy.Symbol("E") > 2, (), "refuted"),
    ],
    ids=str,
)
def test_sympy(show, given, verdict):
    assert prove(show, given).verdict == verdict


@pytest.mark.parametrize(
    ("show", "phrase"),
    [
        (x == y, "sympy.Eq"),
        (sympy.Eq(x, sympy.I), "no counterpart"),
        (sympy.Symbol("e") > 2, "cannot be called"),
        (sympy.Function("f")(x) > 0, "unknown function"),
    ],
    ids=str,
)
def test_what_is_not_a_real_formula(show, phrase):
    with pytest.raises(InputError, match=phrase):
        prove(show)


def test_lemmas_gaps_and_citations():
    record = check(
        [
            Claim("user", show="x^2 >= 0", uses=["cited", "false"]),
            Claim("cited", statement="Deep", cite="Someone"),
            Claim("false", show="x > 0", expect="refuted"),
            Claim("again", show="1 > 0", uses="false", tags="one"),
        ],
        jobs=2,
    )
    found = [(result.verdict, result.gaps) for result in record.claims]
    assert found == [("proved", ["false"]), ("assumed", []), ("refuted", []), ("proved", ["false"])]
    assert record.claims[-1].tags == ["one"]


def test_the_first_wrong_link_is_named():
    result = prove("0 <= x^2 <= x <= 1", "0 <= x <= 2")
    assert [link.verdict for link in result.links] == ["proved", "refuted", "refuted"]
    assert result.reason.startswith("Link 2 of 3")


def test_assert_proved():
    assert assert_proved("x^2 >= 0").passed
    with pytest.raises(AssertionError, match="witness: n = 1"):
        assert_proved("2^n > n + 1", ["n in Z", "n >= 1"])


@pytest.mark.parametrize(
    ("formula", "reference"),
    [
        ("integral(exp(-t^2), t, 0, oo)", lambda: mpmath.sqrt(mpmath.pi) / 2),
        ("-2/3", lambda: mpmath.mpf(-2) / 3),
        ("exp(pi*sqrt(163))", lambda: mpmath.exp(mpmath.pi * mpmath.sqrt(163))),
        ("log(1 + 1e-40)", lambda: mpmath.log1p(mpmath.mpf(10) ** -40)),
        ("sum(1/k^3, k, 1, oo)", lambda: mpmath.zeta(3)),
        ("besselj(0, 1e16)", lambda: mpmath.besselj(0, 10**16)),
    ],
)
def test_every_digit_is_right(formula, reference):
    value = evaluate(formula, digits=30)
    with mpmath.workdps(120):
        exact = Fraction(mpmath.nstr(reference(), 100))
    assert Fraction(value.lower) <= exact <= Fraction(value.upper)
    assert 0 <= 1 - Fraction(value.digits) / exact < Fraction(1, 10**29)


@pytest.mark.parametrize("formula", ["1/0", "sqrt(-1)", "integral(1/t, t, 0, 1)", "tan(pi/2)"])
def test_no_value(formula):
    with pytest.raises(NoValue):
        evaluate(formula, timeout=1)


def test_results_are_typeset_in_a_notebook():
    record = check([Claim(f"<b>{k}", show=f"x^2 >= {k - 5}") for k in range(7)], jobs=1)
    for shown in (record, record.claims[-1]):
        html = shown._repr_html_()
        assert "<mi>x</mi>" in html
        assert "&lt;b&gt;6" in html
        assert "<script" not in html
