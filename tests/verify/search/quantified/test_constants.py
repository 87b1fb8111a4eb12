"""Best constants, and the range on which a refuted claim holds."""

import json
import subprocess
import sys
from pathlib import Path

import mpmath
import pytest

from lemmacheck.reports.record import Best
from lemmacheck.verify import Claim, InputError, Paper, check, prove, sharpen

GELU = "abs(x/2*(1 + erf(x/sqrt(2))) - y/2*(1 + erf(y/sqrt(2)))) <= C*abs(x - y)"
mp = mpmath.mp.clone()
mp.dps = 60


def assert_encloses(best: Best | None, value: object, digits: int = 10) -> None:
    assert best is not None
    lower, upper = mp.mpf(best.lower), mp.mpf(best.upper)
    assert lower <= value <= upper
    assert upper - lower <= 2 * abs(value) * mp.mpf(10) ** (1 - digits)


@pytest.mark.parametrize(
    ("show", "given", "value", "side", "form"),
    [
        pytest.param("log(x) <= C*sqrt(x)", ["x > 0"], 2 / mp.e, "least", "2/e", id="inside"),
        pytest.param("sin(x) >= C*x", ["0 <= x <= pi/2"], 2 / mp.pi, "greatest", "2/pi", id="at an end"),
        pytest.param("1 - cos(x) <= C*x^2", ["x > 0"], 0.5, "least", "1/2", id="in a limit"),
        pytest.param("atan(x) <= C", [], mp.pi / 2, "least", "pi/2", id="at infinity"),
        pytest.param("n^2 <= C*2^n", ["n in Z", "n >= 1"], 1.125, "least", "9/8", id="at an integer"),
        pytest.param("x^2 - x >= C", [], -0.25, "greatest", "-1/4", id="negative"),
        pytest.param("abs(x) + abs(y) <= C*sqrt(x^2 + y^2)", [], mp.sqrt(2), "least", "sqrt(2)", id="on a ray"),
        pytest.param("2*L/K <= 1", ["L > 0", "C > 0", "K >= C*L"], 2, "least", "2", id="in a given"),
    ],
)
def test_exact_best_constants(show, given, value, side, form):
    best = sharpen(show, "C", given).best
    assert_encloses(best, value)
    assert (best.side, best.closed_form, best.exact) == (side, form, True)


def test_gelu_lipschitz_constant():
    assert_encloses(sharpen(GELU, "C").best, (1 + mp.erf(1)) / 2 + 1 / (mp.e * mp.sqrt(mp.pi)))


def test_a_constant_with_no_closed_form_is_not_exact():
    best = sharpen("x*sin(x) <= C", "C", "0 <= x <= 3", digits=25).best
    peak = mp.findroot(lambda x: mp.sin(x) + x * mp.cos(x), 2)
    assert_encloses(best, peak * mp.sin(peak), 25)
    assert not best.exact


def test_a_strict_bound_that_is_attained_is_enclosed_but_not_exact():
    best = sharpen("x*(1 - x) < C", "C").best
    assert_encloses(best, 0.25)
    assert not best.exact
    assert mp.mpf(best.safe) > 0.25


def test_a_constant_that_bounds_the_range():
    best = sharpen("exp(x) <= 1 + 2*x", "c", ["c > 0", "0 <= x <= c"]).best
    assert_encloses(best, mp.findroot(lambda x: mp.exp(x) - 1 - 2 * x, 1))
    assert best.side == "greatest"


def test_a_narrow_spike_is_not_missed():
    best = sharpen("exp(-x^2) + 2*exp(-10^6*(x - 7.3)^2) <= C", "C", "-10 <= x <= 10").best
    assert mp.mpf(best.lower) <= 2 + mp.exp(-(mp.mpf("7.3") ** 2)) <= mp.mpf(best.upper)


def test_no_constant_serves():
    result = sharpen("x^2 <= C*x", "C", "x >= 1")
    assert (result.verdict, result.best, result.witness) == ("refuted", None, {"x": "t"})


def test_no_constant_mends_an_undefined_statement():
    result = sharpen("log(x) <= C*x", "C")
    assert (result.verdict, result.best) == ("ill-posed", None)


@pytest.mark.parametrize(("printed", "verdict"), [("0.7357588824", "proved"), ("0.7357588823", "refuted")])
def test_the_printed_value_is_what_is_checked(printed, verdict):
    (result,) = check(Claim("c", show="log(x) <= C*sqrt(x)", given="x > 0", constant={"C": printed})).claims
    assert (result.verdict, result.best.printed, result.best.safe) == (verdict, printed, "2/e")
    assert "C" not in (result.witness or {})


def test_a_refuted_claim_that_no_constant_repairs():
    (result,) = check(Claim("c", show="n*log(n) <= C*n", given=["n in Z", "n >= 1"], constant={"C": 10})).claims
    assert (result.verdict, result.best, result.holds_for) == ("refuted", None, f"n <= {int(mp.exp(10))}")
    assert "n = t" in result.hopeless


def test_a_lemma_with_a_constant_serves_only_at_its_printed_value():
    lemma = Claim("lemma", show="zeta(x) <= C", given="x >= 2", constant={"C": 2}, cite="folklore")
    record = check(Paper([lemma, Claim("false", show="zeta(x) <= 1", given="x >= 2", uses=["lemma"])]))
    assert record.claims[1].verdict == "refuted"


@pytest.mark.parametrize(
    ("show", "given", "holds_for"),
    [
        ("1/400 <= 1/(10*d)", ["d in Z", "d >= 1"], "d <= 40"),
        ("n^2 <= 2^n", ["n in Z", "n >= 3"], "n >= 4"),
        ("x^2 <= 3*x", ["x >= 0"], "x <= 3"),
        ("d*x <= 12", ["d in Z", "d >= 1", "0 <= x <= 1"], "d <= 12"),
        ("x + 1 <= x", [], ""),
    ],
)
def test_the_range_on_which_a_false_claim_holds(show, given, holds_for):
    result = prove(show, given)
    assert (result.verdict, result.holds_for) == ("refuted", holds_for)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"constant": "K"}, "no variable K"),
        ({"constant": {"C": "x"}}, "x has no value"),
        ({"constant": {"C": 1}, "exists": ["C"]}, "named twice"),
    ],
)
def test_mistakes(arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        check(Claim("c", show="x <= C", **arguments))


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["log(x) <= C*sqrt(x)", "--constant", "C", "--given", "x > 0"], 0),
        (["x^2 <= C*x", "--constant", "C", "--given", "x > 0"], 1),
        (["x^2 <= C*x", "--constant", "K"], 2),
        (["x^2 >= C", "--digits", "0"], 2),
    ],
)
def test_the_command(arguments, status, tmp_path):
    command = [Path(sys.executable).with_name("lemmacheck"), "sharpen", *arguments, "--json", tmp_path / "out.json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status
    if status == 0:
        assert "best C in [0.7357588823, 0.7357588824], 2/e (proved)" in done.stdout
        assert json.loads((tmp_path / "out.json").read_text())["claims"][0]["best"]["name"] == "C"
