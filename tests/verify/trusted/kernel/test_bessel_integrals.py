"""Integrals of squared Bessel functions, and computed enclosures, as claims."""

import pytest
from flint import arb

from lemmacheck.verify import Claim, NoValue, check, evaluate, prove

START = "2*sqrt(pi)*gamma(501)^(1/1000)*sqrt(1000)"


@pytest.mark.parametrize(
    ("formula", "digits"),
    [
        (f"integral(1000*besselj(500, t)^2/t, t, {START}, 2*{START})", "0.10772520403222725160571620"),
        ("integral(besselj(1, 3*t)^2/t^2, t, 0, oo)", "1.2732395447351626861510701"),  # 4/pi
        ("integral((besselj(1/2, t)/sqrt(t))^2, t, pi, oo)", "0.097176666419719373204299622"),
        ("-integral(besselj(1/2, t)*t*besselj(1/2, t), t, 1000*pi, 0)/3", "333.33333333333333333333333"),
    ],
)
def test_values(formula, digits):
    assert evaluate(formula, digits=26).digits == digits


@pytest.mark.parametrize(
    "formula",
    [
        "integral(besselj(1, t)^2, t, 0, oo)",
        "integral(besselj(0, t)^2/t, t, 0, 1)",
        "integral(besselj(1/2, -t)^2, t, 1, 2)",
        "integral(besselj(1, t)^2*(-t)^(1/2), t, 1, 2)",
        "integral(besselj(1, t)^2*t^(0*log(0)), t, 1, 2)",
        "integral(besselj(1, t)^2/(0*t), t, 1, 2)",
    ],
)
def test_what_has_no_value_gets_none(formula):
    with pytest.raises(NoValue):
        evaluate(formula, timeout=1)


@pytest.mark.parametrize(
    ("show", "given", "verdict"),
    [
        ("integral(2*nu*besselj(nu, a*t)^2/t, t, 0, oo) == 1", ["nu > 0", "a > 0"], "proved"),
        ("integral(2*nu*besselj(nu, t)^2/t, t, 0, oo) == 1 + 1e-20", ["nu >= 1"], "refuted"),
        ("integral(besselj(5, t)^2/t, t, x, oo) <= 0.4/x", ["20 <= x <= 200"], "proved"),
        ("integral(besselj(5, t)^2/t, t, x, oo) <= 0.32/x", ["20 <= x <= 200"], "refuted"),
    ],
)
def test_claims(show, given, verdict):
    assert prove(show, given).verdict == verdict


@pytest.mark.parametrize(
    ("show", "verdict"),
    [
        ("A < 1.2", "proved"),
        ("A < 1", "refuted"),
        ("A < 1.1", "unknown"),
        ("A == B", "unknown"),
        ("1/(A - 1.1) < 0", "unknown"),
    ],
)
def test_a_verdict_holds_over_the_whole_of_a_computed_enclosure(show, verdict):
    computed = {name: lambda: arb("1.1 +/- 1e-9") for name in "AB" if name in show}
    assert check(Claim("claim", show=show, computed=computed), timeout=0.5).claims[0].verdict == verdict
