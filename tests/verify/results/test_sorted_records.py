"""What a record says of a claim with sorts: claimed against measured, the examples tried, and its constants."""

import re
from fractions import Fraction

import pytest
from instances import claim

from lemmacheck.verify import Paper, check

VARIANCE = "random(X); 0 <= X <= 1 |- Var[X] <= {}"
SUMS, SQUARES = "n in Z; n >= 1; a, b: Z -> R", "sum(a(i)^2 + b(i)^2, i, 1, n)"


def record_of(text, baseline=None, timeout=60, **fields):
    return check(Paper([claim(text, **fields)]), jobs=1, timeout=timeout, baseline=baseline)


def figures(result):
    found = result.comparison
    return found.basis, found.bound, found.measured.text, found.claimed.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (VARIANCE.format("1/5"), ("certified", "upper", "0.25", "0.2")),
        ("x in R^d; norm(x, oo) == 1 |- d*norm(x, oo) >= norm(x, 1) + 1", ("certified", "lower", "1", "2")),
        ("A in R^(d x d); orthogonal(A); symmetric(A) |- psd(A)", ("certified", "lower", "-1", "0")),
        ("x in R^d; dot(x, x) == 1 |- dot(x, 2*x) <= 4", ("sampled", "upper", "2", "4")),
    ],
)
def test_claimed_against_measured(text, expected):
    record = record_of(text)
    assert figures(record.claims[0]) == expected


def test_the_gate_sees_an_error_grow_at_the_witness():
    def computing(scale, baseline=None):
        text = "x in R^d; d == 1; norm(x) == 1 |- scale*norm(x) <= 1"
        return record_of(text, baseline, computed={"scale": lambda: Fraction(scale)}, expect="refuted")

    assert [change.kind for change in computing(3, computing(2)).baseline.changes] == ["error grew"]
    assert computing(2, computing(2)).baseline.changes == []


def test_an_unknown_says_how_many_examples_were_tried():
    (result,) = record_of("A, B in R^(d x d); psd(A); psd(B^2 - A^2); psd(B) |- psd(B - A)", timeout=3).claims
    assert result.verdict == "unknown" and re.search(r"\d small examples", result.reason)


def test_a_value_may_depend_on_the_dimension():
    (result,) = record_of("x in R^d |- dot(x, d*x) <= C*norm(x)^2", exists="C(d)").claims
    assert (result.verdict, result.values) == ("proved", {"C": "d"})


def test_a_constant_that_no_value_mends():
    (result,) = record_of("random(X) |- E[X^4] <= C*E[X^2]^2", constant={"C": 3}).claims
    assert result.verdict == "refuted" and result.hopeless.endswith("false for all large integers t.")


@pytest.mark.parametrize(
    ("text", "side", "value", "is_exact"),
    [
        (f"{SUMS} |- sum((a(i) + b(i))^2, i, 1, n) <= C*{SQUARES}", "least", 2, True),
        (f"{SUMS} |- sum(a(i)*b(i) + b(i)^2, i, 1, n) <= C*{SQUARES}", "least", (1 + 2**0.5) / 2, False),
        (f"{SUMS}; C > 0 |- sum(a(i)*b(i)/2, i, 1, n) <= C^2*{SQUARES}", "least", 1 / 2, True),
        (f"{SUMS}; 0 <= a(i) <= C for i in 1..n |- sum(a(i)^2 - 2*a(i), i, 1, n) <= 0", "greatest", 2, False),
    ],
)
def test_a_best_constant(text, side, value, is_exact):
    best = record_of(text, constant="C").claims[0].best
    assert (best.side, best.exact) == (side, is_exact)
    assert value * (1 - 1e-6) < float(best.lower) <= value <= float(best.upper) < value * (1 + 1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "x in R^d; norm(x) < 0 |- norm(x) <= 1",
        "x, y in R^d; norm(x) <= 1; norm(y) <= 1; dot(x, y) > 2 |- x == y",
        "random(X); 0 <= X <= 1; E[X] > 2 |- Var[X] <= 9",
        f"{SUMS}; a(i) >= 1 for i in 1..n; sum(a(i), i, 1, n) == 0 |- a(1) <= b(1)",
    ],
)
def test_givens_that_clash(text):
    assert record_of(text).claims[0].verdict == "ill-posed"


def test_the_worst_case_of_six_gradient_steps_is_enclosed():
    function = "f: R^d -> R; convex(f); smooth(f, 1); z in R^d; grad(f, z) == 0"
    steps = "x: Z -> R^d; x(k + 1) == x(k) - grad(f, x(k)) for k in 0..5; norm(x(0) - z) <= 1"
    best = record_of(f"{function}; {steps} |- f(x(6)) - f(z) <= C", constant="C").claims[0].best
    assert 0.0384615 < float(best.lower) <= 1 / 26 <= float(best.upper) < 0.0384616 and best.closed_form == "1/26"
