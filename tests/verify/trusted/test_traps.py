"""Claims on which SymPy, Arb, Z3, mpmath or SciPy, taken at their word, would give a wrong verdict."""

import pytest
from flint import ctx
from samples import decision, term, verdict

from lemmacheck.verify import NoValue
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.terms.tree import variable
from lemmacheck.verify.values import evaluate_term

PROVED, REFUTED, ILL_POSED = "proved", "refuted", "ill-posed"
# Each trap's claims: the verdict, what is shown, and the givens.
TRAPS = {
    "construction erases domains": [
        (ILL_POSED, "x/x == 1"),
        (PROVED, "x/x == 1", "x != 0"),
        (PROVED, "x^0 == 1"),
        (ILL_POSED, "log(x)^0 == 1"),
        (ILL_POSED, "sqrt(x)^2 == x"),
        (PROVED, "sqrt(x)^2 == x", "x >= 0"),
        (ILL_POSED, "exp(log(x)) == x", "x >= 0"),
        (ILL_POSED, "sin(asin(x)) == x"),
        (ILL_POSED, "1/(1/x) == x"),
        (ILL_POSED, "0*log(x) == 0"),
        (ILL_POSED, "log(x) - log(x) == 0"),
        (ILL_POSED, "(x^2 - 2)/(x - sqrt(2)) == x + sqrt(2)"),
    ],
    "complex detours": [
        (ILL_POSED, "sqrt(-1)*sqrt(-4) == -2"),
        (ILL_POSED, "abs(log(-1)) == pi"),
        (ILL_POSED, "abs(sqrt(x)) >= 0"),
        (ILL_POSED, "(-8)^(1/3) == -2"),
        (PROVED, "(-8)^(6/3) == 64"),
    ],
    "poles raise nothing": [
        (ILL_POSED, "1/(1/0) == 0"),
        (ILL_POSED, "1/log(0) == 0"),
        (ILL_POSED, "1/factorial(-1) == 0"),
        (ILL_POSED, "x/y == 0", "x == 0", "y == 0"),
        (ILL_POSED, "1/tan(pi/2) == 0"),
    ],
    "wrong numeric comparisons": [
        (PROVED, "log(1 + 1/10^10) > 0"),
        (REFUTED, "log(1 + 1/10^10) <= 0"),
        (PROVED, "log(1 + 1/10^20) > 0"),
        (REFUTED, "log(1 + 1/10^200) == 0"),
    ],
    "wrong solution sets": [(REFUTED, "sin(x) >= 0", "7 <= x <= 12"), (PROVED, "sin(x) >= 0", "7 <= x <= 9")],
    "wrong integrals": [
        (REFUTED, "integral(abs(sin(t)*cos(t)), t, 0, 2*pi) <= 3/2"),
        (PROVED, "integral(abs(sin(t)*cos(t)), t, 0, 2*pi) > 1.999"),
        (PROVED, "integral(1/((2 - t)*sqrt(1 - t)), t, 0, 1) > 1.57"),
        (REFUTED, "integral(sqrt(2 - t)*sqrt(1/(2 - t)), t, 0, 1) < 0"),
    ],
    "contradictory assumptions": [(ILL_POSED, "x in R", "x > 0", "x < -2"), (PROVED, "x > -1", "x > 0")],
    "conventions": [
        (PROVED, "sum(k, k, 5, 1) == 0"),
        (REFUTED, "sum(k, k, 5, 1) == -9"),
        (ILL_POSED, "diff(abs(x), x) == 0", "x == 0"),
        (ILL_POSED, "diff(max(x, 0), x) == 1/2", "x == 0"),
        (REFUTED, "diff(x*abs(x), x) != 0", "x == 0"),
        (ILL_POSED, "diff(sqrt(abs(x))^2*sign(x)^2, x) > -2", "x == 0"),
    ],
    "decimals": [(PROVED, "0.1 + 0.2 == 0.3"), (PROVED, "0.1 == 1/10"), (REFUTED, "1 + 1e-20 == 1")],
    "relations are not structural": [
        (PROVED, "(x + 1)**2 == x**2 + 2*x + 1"),
        (REFUTED, "x != y"),
        (PROVED, "0 < x^2 < 1", "0 < x < 1"),
    ],
    "names": [
        (REFUTED, "E > 2"),
        (PROVED, "I^2 >= 0"),
        (PROVED, "N + beta + lambda + gamma + zeta + Q + S > 6", "min(N, beta, lambda, gamma, zeta, Q, S) >= 1"),
        (PROVED, "2.718 < e < 2.719"),
        (PROVED, "ceil(log2(9)) == 4"),
    ],
    "enormous numbers": [
        (PROVED, "9^9^9 > 10^100"),
        (REFUTED, "factorial(10^9) < 10^(10^9)"),
        (PROVED, "(a + b + c + d + 1)^200 >= 0"),
        (PROVED, "10^5000 + 1 > 10^5000"),
        (PROVED, "9^(9^12) > 1"),
        (PROVED, "floor(2^(10^12)) > 0"),
    ],
    "comparisons of balls have three values": [
        (REFUTED, "max(1/2, x) <= 1/2", "-1 <= x <= 1"),
        (REFUTED, "sin(pi) != 0"),
        (REFUTED, "sin(pi) > 0 or sin(pi) < 0"),
        (PROVED, "not sin(pi) > 0"),
    ],
    "integrands with branch cuts": [
        (PROVED, "abs(integral(sqrt(t), t, 1, 4) - 14/3) < 1e-12"),
        (PROVED, "abs(integral(t^0.5, t, 1, 4) - 14/3) < 1e-12"),
        (REFUTED, "integral(abs(t), t, -1, 2) > 2.5001"),
    ],
    "nan balls": [
        (ILL_POSED, "log(-1)^0 == 1"),
        (ILL_POSED, "abs(sign(log(-1))) <= 1"),
        (ILL_POSED, "abs(sin(1/x)) <= 1"),
        (ILL_POSED, "sqrt(-1e-30) >= 0"),
    ],
    "powers at zero": [
        (PROVED, "x^2 >= 0", "-1 <= x <= 1"),
        (PROVED, "x^1 <= 1", "-1 <= x <= 1"),
        (PROVED, "0^(1/3) == 0"),
        (ILL_POSED, "loggamma(-1.5) < 1"),
    ],
    "balls are not intervals": [
        (PROVED, "sqrt(x) + asin(x) >= 0", "0 <= x <= 1"),
        (PROVED, "1/x > 0", "1 <= x <= 1e10"),
        (PROVED, "log(x) >= 0", "x >= 1"),
    ],
    "global precision": [(PROVED, "0.09636 < besselj(100, 100) < 0.09637"), (REFUTED, "abs(-(1 + 1e-30)) <= 1")],
    "series are cut short": [
        (REFUTED, "exp(x) <= sum(x^k/k!, k, 0, 14)", "0 <= x <= 1"),
        (ILL_POSED, "sin(x)/x <= 1", "-1 <= x <= 1"),
    ],
    "conversions": [
        (REFUTED, "x > 1/10", "x >= 0.1"),
        (REFUTED, "x < 0.30000000000000001", "x <= 0.30000000000000002"),
    ],
    "argument order": [(PROVED, "besselj(0, 1) > 0.76"), (PROVED, "besselj(1, 0) == 0"), (PROVED, "atan2(1, 0) > 1")],
    "division by zero is some number": [
        (ILL_POSED, "x/0 != 7"),
        (ILL_POSED, "0*(1/x) == 0"),
        (ILL_POSED, "(1/x)*(1/x) >= 0"),
    ],
    "powers and roots invent values": [
        (ILL_POSED, "0^(-2) == 0"),
        (ILL_POSED, "sqrt(-1) == 0"),
        (ILL_POSED, "sqrt(x) >= 0"),
        (PROVED, "0^0 == 1"),
        (PROVED, "2^x > 1", "x > 0"),
    ],
    "vacuous unsat": [
        (ILL_POSED, "x == 7", "x^2 + y^2 < 2*x*y"),
        (ILL_POSED, "x^(1/2)*x >= 0"),
        (REFUTED, "x >= 0", "x < 0 or sqrt(x) > 1"),
    ],
    "Python leaks in": [
        (REFUTED, "n/2 in Z", "n in Z"),
        (PROVED, "n^(-1) > 0", "n in Z", "n >= 2"),
        (REFUTED, "1/3 == 0.3333333333333333"),
        (REFUTED, "x == 1 and y == 2", "x == 1"),
    ],
    "algebraic models": [(REFUTED, "x < 1", "x^2 == 2"), (REFUTED, "x > -1.4142135623730", "x^2 == 2")],
    "estimates without warnings": [
        (ILL_POSED, "integral(1/t, t, 0, 1) < 50"),
        (ILL_POSED, "sum(2^n, n, 0, oo) == -1"),
        (PROVED, "sum(1/(n*log(n)^2), n, 2, oo) > 2.1"),
        (REFUTED, "integral(exp(-t^2), t, -oo, 38) < 1"),
        (PROVED, "besselj(0, 1e16) > 0"),
    ],
}


@pytest.mark.parametrize(
    "claim", [pytest.param(claim, id=f"{trap}: {claim[1]}") for trap, claims in TRAPS.items() for claim in claims]
)
def test_the_verdict_is_right(claim):
    assert verdict(*claim[1:]) == claim[0]


@pytest.mark.parametrize(
    "text", ["__import__('os').getpid() > 0", "x.real > 0", "S(x + 1) > 0", "N(x + 1) > 0", "1e999999999 > 0"]
)
def test_python_and_sympy_are_not_the_language(text):
    with pytest.raises(FormulaError):
        parse_condition(text)


def test_a_name_is_one_variable():
    assert term("x").free | term("sqrt(x)").free == {variable("x")}


def test_the_callers_precision_and_series_length_neither_matter_nor_change():
    cap = ctx.cap
    with ctx.workprec(10):
        assert verdict("x*exp(-x) <= 0.36787944118", "0 <= x <= 5") == PROVED
        assert (ctx.prec, ctx.cap) == (10, cap)


def test_a_polynomial_too_hard_for_z3_gets_no_wrong_verdict():
    found = decision("x < 1", "x > 0", "x^100000 + x == 3", seconds=0.5)
    assert found is None or found.verdict == REFUTED


@pytest.mark.parametrize(
    ("text", "digits"),
    [("log(1 + 1e-20)", "9.999e-21"), ("besselj(0, 1e16)", "8.661e-10"), ("10^5000/3", "3.333e+4999")],
)
def test_digits_are_right(text, digits):
    assert evaluate_term(parse_term(text), 4, 60).digits == digits


@pytest.mark.parametrize("text", ["integral(1/t, t, 0, 1)", "sum(2^n, n, 0, oo)", "sign(log(-1))", "(-8)^(1/3)"])
def test_no_digits_are_given_for_what_has_no_value(text):
    with pytest.raises(NoValue):
        evaluate_term(parse_term(text), 4, 60)
