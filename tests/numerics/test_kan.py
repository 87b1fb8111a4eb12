"""Piecewise-linear functions, the translations between KANs and ReLU networks, and the radial KAN's largest error."""

from random import Random

import numpy as np
import pytest
from flint import arb, ctx, fmpq

from lemmacheck.numerics.kan.largest_error import largest_error
from lemmacheck.numerics.kan.radial import RadialKan, tent
from lemmacheck.numerics.kan.translation import Kan, to_kan, to_relu
from lemmacheck.numerics.piecewise import PiecewiseLinear, uniform_knots
from lemmacheck.proofs.kan_separation.instances import random_kan

TENT = tent(fmpq(1), fmpq(2), fmpq(1))


def test_the_interpolant_of_a_square():
    spline = PiecewiseLinear.interpolating(lambda x: x * x, uniform_knots(fmpq(2), 8))
    assert spline.segments == 10
    assert [spline(fmpq(k, 4)) - fmpq(k, 4) ** 2 for k in (2, 3)] == [0, fmpq(1, 16)]
    assert spline(fmpq(-100)) == spline(fmpq(2)) == 4
    assert spline.enclose(arb(1.9, 0.2)).contains(arb(spline(fmpq(17, 10) + fmpq(1, 1000))).union(arb(4)))


@pytest.mark.parametrize(("shape", "segments"), [((1, 1), 2), ((3, 3, 1), 4), ((2, 4, 3, 2), 3), ((5, 5, 5), 6)])
def test_translations_keep_the_function_within_the_promised_size(shape, segments):
    kan, random = random_kan(shape, segments), Random(0)
    network = to_relu(kan)
    back = to_kan(network)
    n = kan.width
    assert (len(network.layers), back.segments) == (len(shape), 2)
    assert network.width <= n * (n * (segments - 1) + 1) <= n * n * (segments + 1)
    for _ in range(20):
        point = [fmpq(random.randint(-300, 300), 97) for _ in range(shape[0])]
        assert kan(point) == network(point) == back(point)


def test_affine_edges_translate():
    kan = Kan([[[PiecewiseLinear.affine(fmpq(3), fmpq(1))]]])
    assert [to_relu(kan)([fmpq(x)]) for x in (-2, 5)] == [[-5], [16]]


@pytest.mark.parametrize(
    ("dimension", "profile", "intervals", "error"),
    [
        (1, (1, 2, 1), 80, "0.0166676956955887605545427995481"),
        (3, (1, 2, 1), 80, "0.0166676956955887605545427995481"),
        (100, (1, 2, 1), 80, "0.0305047684199029480335681814766"),
        (336, (1, 2, 1), 80, "0.0999181460192128021361505115981"),
        (337, (1, 2, 1), 80, "0.100197666788969669378364739157"),
        (10000, (1, 2, 1), 80, "0.5"),
        (4000, (4, 8, 1), 128, "1.62344554199399584279902354762"),
        (10, (1, 3, 5), 300, "0.0339975123157942080758762243460"),
    ],
)
def test_largest_error_to_thirty_digits(dimension, profile, intervals, error):
    found = largest_error(RadialKan(tent(*map(fmpq, profile)), dimension, intervals))
    with ctx.workprec(128):
        assert abs(found.ball() - arb(error)) < 1e-29


def test_the_first_failure_is_at_337():
    errors = [largest_error(RadialKan(TENT, dimension, 80)) for dimension in (336, 337)]
    assert errors[0].hi < fmpq(1, 10) < errors[1].lo


def test_the_network_is_wrong_at_a_rational_point():
    (value,) = RadialKan(TENT, 1600, 80).as_kan()([fmpq(1, 40)] * 1600)
    assert abs(float(value) - (2**0.5 - 1)) < 1e-15


def evaluated(function, x):
    return np.interp(x, list(map(float, function.knots)), list(map(float, function.values)))


@pytest.mark.parametrize("seed", range(30))
def test_a_grid_in_low_dimension_comes_close_to_the_enclosure_and_never_passes_it(seed):
    random = Random(seed)
    knots = [fmpq(k, 8) for k in sorted(random.sample(range(4, 20), 4))]
    profile = PiecewiseLinear(tuple(knots), (fmpq(0), *(fmpq(random.randint(-4, 4), 8) for _ in "ab"), fmpq(0)))
    dimension, graded = random.choice([1, 2, 2, 3]), seed % 3 == 0
    network = RadialKan(profile, dimension, random.randint(1, 6) * 2 if graded else random.randint(1, 13), graded)
    count = (20001, 900, 120)[dimension - 1]
    points = np.array(np.meshgrid(*[np.linspace(0, 2.5, count)] * dimension))
    values = evaluated(network.outer, evaluated(network.inner, points).sum(axis=0))
    sampled = np.abs(values - evaluated(profile, np.sqrt((points**2).sum(axis=0)))).max()
    found = largest_error(network)
    slope = float(profile.lipschitz + 5 * network.outer.lipschitz)
    assert float(found.lo) - slope * dimension * 1.25 / (count - 1) <= sampled <= float(found.hi) + 1e-12


def test_graded_knots_serve_in_huge_dimension():
    found = largest_error(RadialKan(TENT, 7 * 10**8, 80, graded=True))
    assert 0.04538 < found.lo <= found.hi < 0.04539


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: PiecewiseLinear((fmpq(1), fmpq(1)), (fmpq(0), fmpq(0))),
        lambda: RadialKan(PiecewiseLinear((fmpq(1), fmpq(2)), (fmpq(0), fmpq(1))), 2, 4),
        lambda: RadialKan(TENT, 2, 10**7),
        lambda: RadialKan(TENT, 2, 3, graded=True).inner,
        lambda: Kan([[[TENT]], [[TENT, TENT]]]),
    ],
)
def test_bad_input_is_refused(attempt):
    with pytest.raises(ValueError):
        attempt()
