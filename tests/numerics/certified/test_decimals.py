from fractions import Fraction
from random import Random

import pytest
from flint import arb, ctx, fmpq

from lemmacheck.numerics.certified.decimals import outward
from lemmacheck.numerics.certified.interval import REALS, Interval


def test_bounds_are_outward_and_one_unit_apart():
    rng = Random(0)
    for _ in range(500):
        value = Fraction(rng.randint(-(10**9), 10**9), rng.randint(1, 10**4)) * Fraction(10) ** rng.randint(-30, 30)
        digits, exact = rng.randint(1, 20), fmpq(value.numerator, value.denominator)
        with ctx.workprec(200):
            for given in (exact, Interval.of(exact)):
                lower, upper = map(Fraction, outward(given, digits))
                assert lower <= value <= upper and upper - lower <= 2 * abs(value) * Fraction(10) ** (1 - digits)


@pytest.mark.parametrize(
    ("value", "digits", "expected"),
    [
        (fmpq(1, 3), 3, ("0.333", "0.334")),
        (fmpq(-1, 3), 3, ("-0.334", "-0.333")),
        (fmpq(1000), 6, ("1000", "1000")),
        (fmpq(12345), 3, ("1.23e+4", "1.24e+4")),
        (REALS, 3, ("-inf", "inf")),
    ],
)
def test_text(value, digits, expected):
    assert outward(value, digits) == expected


@pytest.mark.parametrize(
    ("exponent", "sign", "expected"),
    [
        (10**12, 1, ("9.576e301029995663", "9.577e301029995663")),
        (10**12, -1, ("-9.577e301029995663", "-9.576e301029995663")),
        (-(10**12), 1, ("1.044e-301029995664", "1.045e-301029995664")),
    ],
)
def test_exponents_too_large_to_write_out(exponent, sign, expected):
    assert outward(Interval.of(arb((sign, exponent))), 4) == expected
