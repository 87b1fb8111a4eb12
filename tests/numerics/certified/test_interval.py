"""Interval arithmetic against exact fractions."""

import operator
from fractions import Fraction
from random import Random

import pytest
from flint import arb, ctx, fmpq
from oracle import lies_in
from samples import interval_round, random_number

from lemmacheck.numerics.certified import interval
from lemmacheck.numerics.certified.interval import NONNEGATIVES, ORIGIN, POSITIVES, REALS, Empty, Interval, to_rational


def samples(count=1500):
    rng = Random(0)
    for _ in range(count):
        a, b = random_number(rng), random_number(rng)
        x, y = interval_round(rng, a), interval_round(rng, b)
        with ctx.workprec(rng.choice([2, 5, 30, 64])):
            yield a, b, x, y


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_contains_the_exact_result(operation):
    for a, b, x, y in samples():
        if b or operation is not operator.truediv:
            assert lies_in(operation(a, b), operation(x, y)), (a, b, x, y, ctx.prec)


@pytest.mark.parametrize("exponent", [-3, -2, -1, 0, 1, 2, 3, 8])
def test_powers_contain_the_exact_result(exponent):
    for a, _, x, _ in samples(400):
        if a or exponent >= 0:
            assert lies_in(a**exponent, x**exponent), (a, x, ctx.prec)


def test_set_operations_keep_their_members():
    for a, b, x, y in samples():
        assert lies_in(-a, -x) and lies_in(abs(a), abs(x)) and lies_in(a, x | y) and lies_in(b, x | y), (x, y)
        assert (a > 0) - (a < 0) in x.signs
        assert not a or lies_in(a, x.without_zero())
        assert a.denominator > 1 or lies_in(a, x.integers())
        assert not lies_in(a, y) or lies_in(a, x & y)
        assert not x.within(y) or lies_in(a, y)
        assert not x.is_bounded or x.lo <= x.middle <= x.hi


def test_arithmetic_on_small_integers_is_exact():
    x, y = Interval.between(-2, 3), Interval.between(4, 8)
    ends = [(float(part.lo), float(part.hi)) for part in (x + y, x - y, x * y, x / y, x**2, x * x, abs(x))]
    assert ends == [(2, 11), (-10, -1), (-16, 24), (-0.5, 0.75), (0, 9), (-6, 9), (0, 3)]


def test_open_ends_carry_strict_signs():
    assert all(part.is_positive for part in (POSITIVES * POSITIVES, POSITIVES + NONNEGATIVES, POSITIVES.reciprocal()))
    assert (POSITIVES * NONNEGATIVES).signs == interval.NONNEGATIVE
    assert (ORIGIN * REALS).signs == interval.ZERO


@pytest.mark.parametrize(
    "nothing",
    [
        lambda: POSITIVES & -NONNEGATIVES,
        ORIGIN.reciprocal,
        ORIGIN.without_zero,
        Interval(arb(0), arb(1), True, True).integers,
    ],
)
def test_empty_results(nothing):
    with pytest.raises(Empty):
        nothing()


def test_a_nan_ball_says_nothing():
    assert REALS.within(Interval.of(arb.nan()))


def test_a_third_is_not_a_point():
    third = Interval.of(fmpq(1, 3))
    assert lies_in(Fraction(1, 3), third) and third.rational() is None


def test_enormous_ends_are_not_written_out():
    assert to_rational(arb((1, 10**12))) is None and to_rational(arb((1, -(10**12)))) is None
    assert to_rational(arb((3, -2))) == fmpq(3, 4)
