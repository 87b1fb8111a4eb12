"""An argument reads forwards, credits only what it needs, and is typeset."""

import re

import pytest

from lemmacheck.reports import latex
from lemmacheck.reports.mathml import to_mathml
from lemmacheck.reports.prose import Setter
from lemmacheck.verify import Claim, check, prove
from lemmacheck.verify.results.phrases import formula, plain
from lemmacheck.verify.trusted.syntax.reading import parse_term
from lemmacheck.verify.trusted.terms.logic import at_most
from lemmacheck.verify.trusted.terms.tree import ONE, substitute, variable
from lemmacheck.verify.trusted.written.lowering import meaning

VECTORS = ["d in Z", "d >= 1", "x, y, z in R^d"]
ROOTS = "a/sqrt(a^2 + 8*b*c) + b/sqrt(b^2 + 8*a*c) + c/sqrt(c^2 + 8*a*b) >= 1"
TOLD = [
    ("x^2 + y^2 >= 2*x*y", [], "The two sides differ by (x - y)^2, which is never negative."),
    ("log(1 + x) <= x", ["x > -1"], "This is the tangent bound, log(x) + 1 <= x with x = 1 + x."),
    ("max(x, 0) <= log(1 + exp(x))", [], "If x <= 0, the goal is evident from the ranges of its terms."),
    ("2*integral((1 - N*u)^2, u, 0, m) <= 2/(3*N)", ["N >= 1", "0 <= m <= 1/N"], "differ by 2*(1 - N*m)^3/(3*N)"),
    ("sum(k^2, k, 1, n) <= n^3", ["n in Z", "n >= 1"], "We may assume that sum(k^2, k, 1, n - 1) <= (n - 1)^3."),
    ("x > y", ["x^2 + y^2 < 1", "x*y > 1"], "We show that x^2 + y^2 >= 1, which contradicts x^2 + y^2 < 1."),
    ("a^2 + b^2 + c^2 >= a*b + b*c + c*a", [], "3*(b - c)^2/4 >= 0"),
    ("x*y <= 1/2", ["x^2 + y^2 <= 1"], "(x - y)^2/2 >= 0"),
    ("piecewise(a, n == 1, b, n == 2, 9) >= 2^n", ["n in Z", "1 <= n <= 3", "a == 2", "b == 4"], "Put a = 2, b = 4."),
    ("sum(a(i), i, 1, n) == n", ["a: Z -> R", "n in Z", "n >= 1", "a(i) == 1 for i in 1..n"], "Summing, "),
    ("P[X >= t] <= E[X]/t", ["random(X)", "X >= 0", "t > 0"], "Taking means"),
    ("E[exp(s*X)] <= exp(s^2/2)", ["random(X)", "-1 <= X <= 1", "E[X] == 0"], "By Hoeffding's lemma, "),
    ("a(n) <= 2^n", ["a: Z -> R", "n in Z", "n >= 0", "a(0) == 1", "a(k + 1) <= 2*a(k) for k in 0..n"], "Base case, "),
    ("3*x + y <= 5", ["x + y <= 2", "x - y <= 1"], "x + y <= 2, times 2"),
    (ROOTS, ["a, b, c > 0"], "By Hölder's inequality with the weights a, b and c"),
    ("limit((a^t - 1)/t, t, 0) == log(a)", ["a > 0"], "By a series expansion"),
    ("integral(g'(t), t, 0, 1) == g(1) - g(0)", ["g: R -> R", "differentiable(g)"], "By the fundamental theorem"),
    ("norm(x + y + z)^2 <= 3*(norm(x)^2 + norm(y)^2 + norm(z)^2)", VECTORS, "0 <= norm(y - z)^2, times 3/2"),
    ("sup(dot(u, y) for u in R^d if norm(u) <= 1) <= norm(y)", VECTORS, "By the Cauchy-Schwarz inequality"),
]


@pytest.mark.parametrize(("show", "given", "phrase"), TOLD)
def test_an_argument_shows_what_does_the_work(show, given, phrase):
    result = prove(show, given, timeout=60)
    assert phrase in "\n".join(result.argument)
    assert not re.search(r"Suppose that|long formula|\b[01]\*|\*\(-", "\n".join(result.argument))
    parts = [part for line in result.argument_latex for part in Setter(to_mathml).prose(line)]
    assert {bool(part.pieces) for part in parts if not isinstance(part, str)} == {True}


@pytest.mark.parametrize(
    ("written", "told"),
    [
        ("0*p + x", "x"),
        ("-t*(-1)", "t"),
        ("y + (-1)*x", "y - x"),
        ("1/3*(-N)*(-N)*u", "N^2*u/3"),
        ("-(x - 3)", "3 - x"),
        ("(-u)^2", "u^2"),
        ("1 - (1 - a)", "a"),
        ("-x + 2*y - y", "y - x"),
        ("a*p/(2*p)", "a/2"),
        ("2217/5000/q", "0.4434/q"),
        ("2*(1/n)^2*n^3*exp(0)", "2*n"),
        ("1/(x - x)", "1/0"),
        ("between(0, 1/4, 1)", "a value in [0, 1/4]"),
    ],
)
def test_formulas_are_tidied(written, told):
    assert plain(formula(parse_term(written))) == told


def test_a_huge_formula_keeps_its_outer_shape():
    huge = meaning(parse_term(" + ".join(f"tanh({k}*x + sin({k + 1}*y))" for k in range(2, 400))))
    text, source = re.fullmatch("\x02(.*)\x03(.*)\x04", formula(huge)).groups()
    assert text.startswith("tanh(2*x + sin(3*y)) + ") and text.endswith(" + …") and latex.pieces(source)
    assert plain(formula(at_most(huge, substitute(huge, {variable("y"): ONE})))).count(" + …") == 2


def test_only_a_lemma_that_plays_a_part_is_credited():
    lemmas = [
        Claim("idle", show="exp(x) >= x", cite="A"),
        Claim("needed", show="sin(s) + sin(sqrt(2)*s) < 2", cite="B"),
    ]
    claims = [
        Claim("algebra", show="(exp(x) - 1)^2 + 2*exp(x) >= exp(2*x)", uses=["idle"]),
        Claim("user", show="sin(s) + sin(sqrt(2)*s) < 2 + exp(s)^2 - exp(2*s)", uses=["idle", "needed"]),
    ]
    algebra, user = check(lemmas + claims, jobs=1).claims[2:]
    assert (algebra.verdict, algebra.reason) == ("proved", "Proved by exact algebra.")
    assert [item for item in user.trusted if item.startswith("the lemma ")] == ["the lemma needed"]
    assert "By the lemma needed, sin(s) + sin(sqrt(2)*s) < 2." in user.argument


def test_looking_for_multipliers_costs_no_verdict():
    polynomial = "(((((122/7397*x - 1733/13547)*x + 529/1274)*x - 767/999)*x + 407/334)*x + 227/925)"
    assert prove(f"abs(sqrt(x) - {polynomial}) <= 5/65536", ["1/2 <= x <= 2"], timeout=20).verdict == "proved"
