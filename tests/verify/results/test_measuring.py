"""Claimed against measured, and the words that go with a verdict."""

from fractions import Fraction

import pytest

from lemmacheck.verify import prove


def test_a_witness_gives_certified_figures():
    comparison = prove("x^2 <= 3", given="x == 2").comparison
    assert (comparison.basis, comparison.bound) == ("certified", "upper")
    assert (comparison.claimed.text, comparison.measured.text, comparison.margin.text) == ("3", "4", "-1")
    assert Fraction(comparison.ratio.lower) < Fraction(4, 3) < Fraction(comparison.ratio.upper)


def test_the_tightest_point_is_found_and_marked():
    result = prove("x*exp(-x) <= 1/2", given="0 <= x <= 5")
    assert result.comparison.basis == "sampled"
    assert float(result.comparison.ratio.upper) == pytest.approx(0.735759, abs=1e-3)
    assert result.plot.mark == pytest.approx(1, abs=0.05)
    assert max(result.plot.measured) == pytest.approx(0.367879, abs=1e-3)
    assert set(result.plot.claimed) == {0.5}


@pytest.mark.parametrize("show", ["cosh(x) >= 1/2", "1/2 <= cosh(x)"])
def test_a_lower_bound_is_the_claimed_side(show):
    comparison = prove(show).comparison
    assert (comparison.bound, comparison.claimed.text, comparison.measured.text) == ("lower", "0.5", "1")


def test_the_tightest_point_meets_the_givens():
    result = prove("L/sqrt(r)*R^2/K <= delta/2", given=["1 <= r < R", "L, delta > 0", "K >= 2*R^2*L/(sqrt(r)*delta)"])
    assert result.verdict == "proved"
    assert 0.99 < float(result.comparison.ratio.lower) <= 1


def test_z3_is_listed_only_where_it_was_trusted():
    by_z3, by_intervals = prove("x^2 + y^2 + 1 >= x*y + x + y"), prove("exp(x) <= 3", given="x <= 1")
    assert any("Z3" in entry for entry in by_z3.trusted)
    assert not any("Z3" in entry for entry in by_intervals.trusted)


def test_an_ill_posed_claim_names_the_term_and_what_still_holds():
    reason = prove("(x^2 - 1)/(x - 1) <= 3", given="0 <= x <= 2").reason
    assert reason.startswith("0/0 is undefined")
    assert reason.endswith("It holds wherever it is defined.")


def test_clashing_givens_are_named():
    reason = prove("x > y", given=["y > 5", "x > 1", "x < 0"]).reason
    assert "x > 1; x < 0" in reason
    assert "y > 5" not in reason


def test_unknown_says_what_is_missing():
    result = prove("sin(x) + sin(sqrt(2)*x) < 2", timeout=1)
    assert result.verdict == "unknown"
    assert "No counterexample was found" in result.reason


@pytest.mark.parametrize(
    ("show", "texts"),
    [
        ("pi <= 3.1415926", ("3.1415926", "3.14159265", "1.000000017")),
        ("exp(pi*sqrt(163)) >= 640320^3 + 744", ("262537412640768744", "262537412640768743.9999999999993", None)),
        ("sqrt(2) <= 1.5", ("1.5", "1.41421", "0.942809")),
        ("sqrt(2)^2 < 2", ("2", "2", "1")),
    ],
)
def test_sides_that_differ_get_the_digits_that_show_it(show, texts):
    found = prove(show).comparison
    assert (found.claimed.text, found.measured.text, texts[2] and found.ratio.text) == texts
    assert found.strict == ("=" not in show)


def test_an_identity_has_no_plot_but_a_false_one_has():
    assert prove("sin(2*x) == 2*sin(x)*cos(x)").plot is None
    assert prove("sin(2*x) == 2*sin(x)").plot is not None
