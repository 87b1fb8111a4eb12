"""Estimates of integrals and sums are close where there is one, and missing where they would mislead."""

import pytest
from flint import arb, ctx
from samples import term

from lemmacheck.verify.search.sampling import estimates
from lemmacheck.verify.search.sampling.balls import Columns
from lemmacheck.verify.trusted.terms.tree import variable


def estimate(method, body, lower, upper):
    def values(places):
        return Columns({variable("t"): places}, len(places)).values(term(body))

    with ctx.workprec(128):
        return method(values, *(None if end is None else arb(end) for end in (lower, upper)))


@pytest.mark.parametrize(
    ("method", "body", "lower", "upper", "value"),
    [
        (estimates.integral, "1/sqrt(t)", 0, 4, "4"),
        (estimates.integral, "t^2", 3, 0, "-9"),
        (estimates.integral, "t^3*exp(-t)", 0, None, "6"),
        (estimates.integral, "exp(t)", None, 1, "e"),
        (estimates.integral, "exp(-t^2)", None, None, "sqrt(pi)"),
        (estimates.series, "t^2", 1, 10, "385"),
        (estimates.series, "t", 3, 2, "0"),
        (estimates.series, "3^t/factorial(t)", 0, None, "exp(3)"),
    ],
)
def test_an_estimate_covers_the_value(method, body, lower, upper, value):
    found = estimate(method, body, lower, upper)
    assert found.overlaps(Columns({}, 1).values(term(value))[0])
    assert found.rad() < 1e-5


@pytest.mark.parametrize(
    ("method", "body", "lower", "upper"),
    [
        (estimates.integral, "1/t", 0, 1),
        (estimates.integral, "1/t", -1, 2),
        (estimates.integral, "sin(t)/t", 0, None),
        (estimates.integral, "exp(-(t - 500)^2)", None, None),
        (estimates.series, "1/t^2", 1, None),
        (estimates.series, "t", 0.5, 3),
    ],
)
def test_there_is_none_where_the_places_are_too_few(method, body, lower, upper):
    assert estimate(method, body, lower, upper) is None
