"""O(.), "for n large enough", and constants that may depend on a variable."""

import pytest

from lemmacheck.verify import Claim, InputError, Paper, check, prove

LARGE_N = ["n in Z", "n >= n0"]


def outcome(show, given, exists, timeout=20):
    return check(Claim("c", show=show, given=given, exists=exists), timeout=timeout).claims[0]


@pytest.mark.parametrize(
    ("given", "exists", "true", "false"),
    [
        (LARGE_N, ["C", "n0"], "n*log(n) <= C*n^1.1", "n*log(n) <= C*n"),
        (LARGE_N, ["n0"], "n^10 <= 2^n", "2^n <= n^1000"),
        (["0 < x <= 1"], ["C"], "1 - cos(x) <= C*x^2", "1 - cos(x) <= C*x^3"),
        (["c > 0", "x >= 1"], ["c"], "x + log(x) >= c*x", "1 + log(x) >= c*x"),
        (["c > 0", "0 < x <= c"], ["c"], "10*x^2 <= x", "x <= 10*x^2"),
        (["0 <= y <= x"], ["C"], "x*y <= C*x^2", "x*y <= C*y^2"),
        (["x > 0"], ["C"], "log(x) <= C*(x - 1)", "log(x) + 1 <= C*(x - 1)"),
    ],
)
def test_a_true_claim_and_a_nearby_false_one(given, exists, true, false):
    proved = outcome(true, given, exists)
    assert (proved.verdict, list(proved.values)) == ("proved", exists)
    assert prove(true, [*given, *(f"{name} == {value}" for name, value in proved.values.items())]).verdict == "proved"
    assert outcome(false, given, exists).verdict == "refuted"


def test_the_family_is_reported():
    result = outcome("n*log(n) <= C*n", LARGE_N, ["C", "n0"])
    assert result.witness == {"n": "t"}
    assert "for all large integers t" in result.reason


@pytest.mark.parametrize(
    ("show", "given", "name"),
    [("log(x) <= C*x^eps", ["eps > 0", "x > 0"], "C"), ("1/n < eps", ["eps > 0", "n in Z", "n >= 1", "n >= N"], "N")],
)
def test_a_constant_depends_only_on_what_it_may(show, given, name):
    dependent = outcome(show, given, [f"{name}(eps)"])
    assert dependent.verdict == "proved"
    assert "eps" in dependent.values[name]
    assert outcome(show, given, [name]).verdict == "refuted"


@pytest.mark.parametrize(
    ("show", "given", "exists"),
    [
        pytest.param("n < 0", ["1 <= n <= 10", "n >= n0"], ["n0"], id="a threshold that leaves no point"),
        pytest.param("C*d > 0", ["C > 0"], ["C(d)"], id="a requirement that fails for some d"),
        pytest.param("d > 0", ["x >= N"], ["N(d)"], id="a threshold that is undefined for some d"),
    ],
)
def test_a_value_cannot_excuse_the_points_where_the_claim_fails(show, given, exists):
    assert outcome(show, given, exists, timeout=1).verdict in ("refuted", "unknown")


def test_clashing_givens_are_ill_posed():
    assert outcome("x <= C", ["x > 1", "x < 0"], ["C"]).verdict == "ill-posed"


def test_a_lemma_that_holds_for_some_constant_is_not_used_for_all():
    lemma = Claim("some", show="sin(x) <= C", exists="C")
    record = check(Paper([lemma, Claim("all", show="sin(x) <= C", uses=["some"])]))
    assert [result.verdict for result in record.claims] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("exists", "complaint"),
    [(["K"], "no variable K"), (["C(y)"], "depends on y"), (["C + 1"], "cannot be defined"), (["C", "C"], "twice")],
)
def test_mistakes(exists, complaint):
    with pytest.raises(InputError, match=complaint):
        outcome("x <= C", [], exists)
