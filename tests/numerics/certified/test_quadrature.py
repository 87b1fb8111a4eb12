"""The error bounds of the rules, tried where they are the main part of the result's width."""

from fractions import Fraction

import pytest
from flint import arb, ctx
from oracle import lies_in

from lemmacheck.numerics.certified import quadrature, series
from lemmacheck.numerics.certified.interval import Interval


class Power:
    """z^n, whose integrals and sums are rational."""

    def __init__(self, exponent):
        self.exponent = exponent

    def values(self, points):
        return [point**self.exponent for point in points]

    def bound(self, box):
        size = box.abs_upper() if self.exponent > 0 else box.abs_lower()
        return size**self.exponent if size > 0 else None

    def expand(self, centre, length):
        with series.truncated_to(length):
            return series.coefficients(series.integer_power(series.variable(centre), self.exponent))


@pytest.mark.parametrize("exponent", [-9, -2, 9, 30, 101])
@pytest.mark.parametrize("bits", [0, 10, 40, 200])
def test_gauss_holds_the_integral_within_the_allowed_error(exponent, bits):
    true = (Fraction(2) ** (exponent + 1) - 1) / (exponent + 1)
    with ctx.workprec(500):
        allowed = arb(float(true)) * arb((1, -bits))
        found = quadrature.gauss(Power(exponent), Interval.between(1, 2), allowed, 200)
        assert lies_in(true, found) and found.width <= 2.1 * allowed


def test_gauss_declines_next_to_a_pole_or_when_the_rule_is_too_long():
    assert quadrature.gauss(Power(-2), Interval.between(-1, 1), arb(1), 100) is None
    assert quadrature.gauss(Power(-2), Interval.between(1, 2), arb(1e-12), 3) is None


@pytest.mark.parametrize("exponent", [-3, -1, 7, 40])
@pytest.mark.parametrize("bits", [5, 30, 100])
def test_euler_maclaurin_holds_the_sum_within_the_allowed_error(exponent, bits):
    true, function = sum(Fraction(k) ** exponent for k in range(100, 200)), Power(exponent)
    with ctx.workprec(500):
        allowed = arb(float(true)) * arb((1, -bits))
        found = quadrature.euler_maclaurin(function, function.expand, 100, 200, allowed, 200)
        assert lies_in(true, found) and found.width <= 4.2 * allowed


def test_a_remainder_that_changes_sign_does_not_cancel():
    # |h| = c*h with c in [-1, 1].
    assert lies_in(Fraction(1), quadrature.integrate_model([arb(0), arb(0, 1)], Interval.between(-1, 1)))


def test_cuts_fall_on_simple_points():
    assert [float(quadrature.simple_cut(Interval.between(*ends))) for ends in [(0, 10), (-3, 4), (5, 7)]] == [4, 0, 6]
