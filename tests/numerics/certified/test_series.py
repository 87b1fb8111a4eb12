from fractions import Fraction
from random import Random

import pytest
from flint import arb, arb_series, ctx
from oracle import lies_in
from samples import exact, interval_round, random_number

from lemmacheck.numerics.certified import series
from lemmacheck.numerics.certified.interval import Interval


def test_long_series_are_not_cut_at_arbs_default_length():
    before = ctx.cap
    with series.truncated_to(30):
        found = series.coefficients(series.variable(arb(0)).exp())
    assert (found[15] * arb.fac_ui(15)).contains(1) and ctx.cap == before


def test_a_series_that_was_cut_short_is_refused():
    with series.truncated_to(12), pytest.raises(series.NoSeries):
        series.coefficients(arb_series([0, 1], prec=5).exp())


@pytest.mark.parametrize("centre", [arb(0), arb(0, 1)])
def test_a_common_zero_does_not_cancel(centre):
    with pytest.raises(series.NoSeries):
        series.reciprocal(series.variable(centre))


def test_powers_of_a_ball_round_zero_are_finite():
    with series.truncated_to(4):
        assert series.coefficients(series.integer_power(series.variable(arb(0, 1)), 3))[1].contains(3)


def test_the_range_of_a_polynomial_contains_its_values():
    rng = Random(0)
    for _ in range(1500):
        terms, h = [random_number(rng) for _ in range(rng.randint(1, 6))], random_number(rng)
        offsets = interval_round(rng, h, bounded=True)
        value = sum((term * h**k for k, term in enumerate(terms)), Fraction(0))
        with ctx.workprec(rng.choice([6, 53])):
            assert lies_in(value, series.polynomial_range(list(map(exact, terms)), offsets)), (terms, h, offsets)


def test_the_range_is_sharp_at_a_parabolas_vertex():
    assert series.polynomial_range([arb(1), arb(-2), arb(1)], Interval.between(-2, 2)).lo > -1e-12
