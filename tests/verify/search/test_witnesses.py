"""The witnesses that are found are the simple ones."""

import pytest
from samples import decision

from lemmacheck.verify.trusted.written.printing import to_text


@pytest.mark.parametrize(
    ("verdict", "witness", "show", "givens"),
    [
        ("refuted", {"x": "1/2"}, "x*(1 - x) < 1/4", []),
        ("refuted", {"x": "0"}, "cosh(x) > 1", []),
        ("refuted", {"x": "sqrt(3)"}, "x^2 != 3", ["x > 0"]),
        ("refuted", {"x": "1/2*pi"}, "sin(x) < 1", ["0 <= x <= 3"]),
        ("refuted", {"k": "8"}, "k <= 7", ["k in Z", "k < 8.6"]),
        ("refuted", {"n": "3"}, "2^n >= n^2", ["n in Z", "n >= 1"]),
        ("refuted", {"n": "355"}, "abs(sin(n)) > 1e-4", ["n in Z", "1 <= n <= 600"]),
        ("refuted", {"x": "1", "y": "1"}, "x + y > 2", ["x > 0", "x*y == 1"]),
        ("ill-posed", {"x": "sqrt(5)"}, "1/(x^2 - 5)^2 > 0", ["x >= 0"]),
        ("ill-posed", {"x": "0"}, "x*log(x) >= -1", ["0 <= x <= 1"]),
    ],
)
def test_the_witness(verdict, witness, show, givens):
    found = decision(show, *givens, effort=5)
    assert found.verdict == verdict
    assert {x.value: to_text(value) for x, value in found.evidence.point} == witness


@pytest.mark.parametrize(
    ("show", "givens"),
    [
        ("exp(-1e16*(x - 0.3141)^2) < 1/2", ["0 <= x <= 1"]),
        ("log(x) <= 690", ["x >= 1"]),
        ("y <= 0", ["x, y in Z", "x >= 1", "x^2 - 46*y^2 == 1"]),
        ("y <= 1000", ["x, y in Z", "x^2 + x*y - 7*y^2 == -1"]),
        ("1e6*(y - x^3)^2 + (x - 0.77)^2 > 1e-12", []),
        ("x + 2*y <= 2.236", ["x^2 + y^2 == 1"]),
        ("sqrt(x) >= x^(1/2 + 1e-9) + 1e-12", ["0.5 <= x < 1"]),
    ],
)
def test_counterexamples_in_slivers_and_far_away(show, givens):
    assert decision(show, *givens, effort=6).verdict == "refuted"


def test_a_pole_with_no_closed_form_is_named_as_a_root():
    found = decision("abs(1/(x - cos(x))) >= 1", "0 <= x <= 1")
    assert found.verdict == "ill-posed"
    assert to_text(found.evidence.point[0][1]).startswith("rootof(")


def test_a_solved_equation_is_not_mistaken_for_a_counterexample():
    assert decision("x == y", "x^2 == y^2", "x*y > 0").verdict == "proved"


def test_an_irrational_equation_among_the_givens_can_be_met():
    assert decision("x^4 == 4", "x^2 == 2").verdict == "proved"
    assert decision("x^4 != 4", "x^2 == 2").verdict == "refuted"
