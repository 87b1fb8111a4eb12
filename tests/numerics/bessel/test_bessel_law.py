"""The Bessel law against mpmath, and against values that were computed by other methods."""

from fractions import Fraction
from itertools import pairwise
from random import Random

import mpmath
import pytest
from flint import arb, ctx, fmpq

from lemmacheck.numerics.bessel.law import BesselLaw
from lemmacheck.numerics.bessel.local import LocalBessel
from lemmacheck.numerics.bessel.shells import Shells
from lemmacheck.numerics.certified.bessel_squares import BesselSquare


def agrees(ball, value, digits=29):
    """Containment alone would pass any wide ball."""
    with ctx.workprec(400), mpmath.workdps(100):
        return abs(ball / arb(str(value)) - 1) < arb(10) ** -digits


def real(value):
    return mpmath.mpf(int(value.p)) / int(value.q)


def quadrature(order, power, start, stop):
    with mpmath.workdps(28):
        nu, m = real(order), real(power)
        cuts = mpmath.linspace(start, stop, 2 + int(stop - start) // 4)
        scale = mpmath.besselj(nu, min(stop, nu + 1)) ** 2 * mpmath.mpf(stop) ** m
        return scale * mpmath.quad(lambda u: u**m * mpmath.besselj(nu, u) ** 2 / scale, cuts, method="gauss-legendre")


@pytest.mark.parametrize("seed", range(24))
def test_integrals_agree_with_quadrature_on_both_sides_of_the_crossover(seed):
    random = Random(seed)
    order = random.choice([fmpq(0), fmpq(1, 3), fmpq(1, 2), fmpq(5), fmpq(41, 2)])
    power = random.choice([fmpq(-7, 2), fmpq(-1), fmpq(-1, 3), fmpq(0), fmpq(1), fmpq(2), fmpq(5, 2)])
    start = random.choice([3, 60, 85, 100, 400])
    with ctx.workprec(80):
        value = BesselSquare(order, power).integral(arb(start), arb(start + 24))
    if order == 0 and power == -1 and not value.is_finite():
        return  # the series has a logarithm, and quadrature takes over
    assert agrees(value, quadrature(order, power, start, start + 24), 18)


def test_a_limit_that_is_a_ball_is_covered():
    square = BesselSquare(fmpq(20), fmpq(-1))
    for middle in (3, 19.995, 300):
        wide = square.integral(arb(0), arb(middle, 0.01))
        assert all(wide.contains(square.integral(arb(0), arb(middle + shift))) for shift in (-0.0099, 0.0099))


@pytest.mark.parametrize(
    ("order", "power", "start", "stop"), [(1, 0, 1, None), (1, -3, 0, 1), (-1, -1, 1, 2), (1, 1, -1, 2)]
)
def test_divergent_or_unsupported_integrals_are_not_bounded(order, power, start, stop):
    assert not BesselSquare(fmpq(order), fmpq(power)).integral(arb(start), stop and arb(stop)).is_finite()


@pytest.mark.parametrize(
    ("dimension", "multiple", "cdf", "tail"),
    [
        (1, "1/3", "0.592177751409873634192076778591", "0.407822248590126365807923221409"),
        (3, "10", "0.985859577090247575161742563875", "0.0141404229097524248382574361248"),
        (101, "1", "0.793370766868940598759446056240", "0.206629233131059401240553943760"),
        (1000, "1/10", "1.94742586370653894159627771663e-396", "1"),
        (10000, "1/10", "2.99250642548615266154398987516e-3942", "1"),
        (10000, "1/3", "0.108488368371458171950906971996", "0.891511631628541828049093028004"),
        (10000, "1", "0.786770644405822550884996513998", "0.213229355594177449115003486002"),
    ],
)
def test_distribution(dimension, multiple, cdf, tail):
    law = BesselLaw(dimension)
    radius = law.scaled(Fraction(multiple))
    assert agrees(law.cdf(radius), cdf)
    assert agrees(law.tail(radius), tail)
    assert agrees(law.mass(0, None), 1)


def test_band_radius_and_density():
    assert agrees(BesselLaw(1000).band_mass(1), "0.107725204032227251605716208847")
    assert agrees(BesselLaw(10000).ball_radius(), "24.2096038553260226693944079336")
    with mpmath.workdps(50):
        radius = mpmath.gamma(51) ** (mpmath.mpf(1) / 100) / mpmath.sqrt(mpmath.pi)
        for r in (1, 12):
            assert agrees(BesselLaw(100).density(r), 100 * mpmath.besselj(50, 2 * mpmath.pi * radius * r) ** 2 / r)
    assert [BesselLaw(dimension).density(0) for dimension in (1, 2)] == [2, 0]


def test_any_number_of_digits():
    with mpmath.workdps(330), ctx.workprec(1200):
        t = 10 * 2 * mpmath.sqrt(mpmath.pi)  # for d = 2 the tail is J_0^2 + J_1^2
        tail = arb(str(mpmath.besselj(0, t) ** 2 + mpmath.besselj(1, t) ** 2))
        assert abs(BesselLaw(2, digits=300).tail(10) / tail - 1) < arb(10) ** -300


@pytest.mark.parametrize(
    ("dimension", "count", "index", "good", "mass"),
    [
        (1, 100, 100, False, "1.67891037067363773543806086881e-7"),
        (3, 900, 1, True, "2.12934747399601050257447378359e-4"),
        (10000, 10**10, 5 * 10**9, True, "7.81165925923539927448325789024e-12"),
    ],
)
def test_one_shell(dimension, count, index, good, mass):
    shells = Shells(BesselLaw(dimension), 1, count)
    assert shells.is_good(index) == good
    assert agrees(shells.mass(index), mass)


def test_a_moment_over_a_shell_lies_between_its_radii():
    shells = Shells(BesselLaw(4), 1, 10)  # the third runs from 2.4 to 2.6
    for power in (-2, 1, 2, 3):
        assert 2.4 < (shells.moment(power, 3) / shells.mass(3)) ** (arb(1) / power) < 2.6


@pytest.mark.parametrize(
    ("dimension", "alpha", "count", "good", "left", "mass"),
    [
        (2, 1, 4, 2, "0.0269340629623714012014682788314", "0.0618320086584030874365152744207"),
        (3, 1, 9, 7, "0.0239259005626783346687006892628", "0.0626611961383347332364429617042"),
        (10, 10, 3163, 2709, "1.85389070666926587925326664275e-4", "8.79508373260567264343843354472e-3"),
        (40, 1, 1600, 1380, "0.0105067582655446682407281227488", "0.0996808662622046988595341715452"),
    ],
)
def test_lemma_1(dimension, alpha, count, good, left, mass):
    shells = Shells(BesselLaw(dimension), alpha, count)
    assert shells.good_count == good
    assert agrees(shells.ramp_error(), left)
    assert agrees(shells.good_mass(), mass)


@pytest.mark.parametrize(("dimension", "alpha", "count"), [(1, 1, 50), (1, 7, 9), (10, 1, 3), (7, 2, 8), (7, 2, 301)])
def test_good_shells_agree_with_dense_sampling(dimension, alpha, count):
    from scipy.special import jv

    shells = Shells(BesselLaw(dimension), alpha, count)
    start = float(shells.law.frequency()) * alpha * dimension**0.5
    places = ([start * (1 + (i + k / 200) / count) for k in range(201)] for i in range(count))
    sampled = [i + 1 for i, ts in enumerate(places) if (jv(dimension / 2, ts) ** 2 * ts).min() >= 1 / 40]
    assert [i for run in shells.good for i in run] == sampled
    assert [i for i in range(1, count + 1) if shells.is_good(i)] == sampled
    assert shells.ramp_error().is_zero() == (not sampled)


def test_local_polynomials_contain_the_function_at_low_precision():
    for order, centre in ((fmpq(1, 2), 4), (fmpq(50), 170)):
        with ctx.workprec(20):
            local = LocalBessel(order, arb(centre), arb(1.5))
            value = local.value(arb(centre + 1.5))
        assert value.contains(arb(str(mpmath.besselj(real(order), centre + 1.5))))
        assert value.rad() < 1e-3


def test_the_hard_function_and_its_ramps():
    shells = Shells(BesselLaw(16), 1, 100)  # shell i ends at 4 + i/25
    good, bad = shells.good[1][0], shells.good[1][0] - 1
    middle, near_end = (4 + Fraction(good, 25) - offset for offset in (Fraction(1, 50), Fraction(1, 400)))
    assert shells.hard_function(middle**2, lambda index: -1) == -1
    assert shells.ramp(middle**2) == 1
    assert agrees(shells.ramp(near_end**2), "0.25")
    assert shells.ramp((4 + Fraction(good, 25)) ** 2).is_zero()
    assert [shells.hard_function(r**2) for r in (3, 9, 4 + Fraction(2 * bad - 1, 50))] == [0, 0, 0]


@pytest.mark.parametrize("dimension", [1, 2, 30, 1000])
def test_samples_follow_the_law(dimension):
    law = BesselLaw(dimension, digits=5)
    radii = (law.sample(3000, seed=1) ** 2).sum(axis=1) ** 0.5 / dimension**0.5
    for low, high in pairwise(map(Fraction, ("0", "0.34", "0.5", "1", "10"))):
        share = ((float(low) < radii) & (radii <= float(high))).mean()
        assert abs(share - float(law.mass(law.scaled(low), law.scaled(high)))) < 0.03


@pytest.mark.parametrize(
    ("attempt", "complaint"),
    [
        (lambda: BesselLaw(0), "dimension"),
        (lambda: BesselLaw(2).cdf(-1), "radius"),
        (lambda: BesselLaw(2).cdf(0.1), "not exact"),
        (lambda: BesselLaw(2).moment(1, 0, None), "infinite"),
        (lambda: Shells(BesselLaw(2), 1, 4).mass(5), "numbered"),
        (lambda: Shells(BesselLaw(2), 10**6, 10**10).good, "zeros"),
    ],
)
def test_bad_input_is_refused(attempt, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        attempt()
