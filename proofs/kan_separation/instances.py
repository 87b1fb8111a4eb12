"""The networks and integrals that the measured claims are about."""

from itertools import pairwise
from random import Random

from flint import arb, fmpq

from lemmacheck.numerics.bessel.law import BesselLaw
from lemmacheck.numerics.bessel.shells import Shells
from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.numerics.kan.largest_error import largest_error
from lemmacheck.numerics.kan.radial import RadialKan, tent
from lemmacheck.numerics.kan.translation import Kan, to_relu
from lemmacheck.numerics.piecewise import PiecewiseLinear

_DIGITS = 15
_TENT = tent(fmpq(1), fmpq(2), fmpq(1))


def tent_error(dimension: int, intervals: int, graded: bool = False) -> Interval:
    """Over all of R^d, of Lemma 2's network for r = 1, R = 2 and L = 1."""
    return largest_error(RadialKan(_TENT, dimension, intervals, graded))


def best_wide_error() -> Interval:
    """All that is known of the worst, over d, of the least error of a KAN with d hidden nodes: g = 1/4 achieves 1/4."""
    return Interval.between(0, max(_TENT.values) / 2)


def ramp_error(dimension: int, alpha: int, count: int) -> arb:
    return Shells(BesselLaw(dimension, _DIGITS), alpha, count).ramp_error()


def good_shells(dimension: int, alpha: int, count: int) -> int:
    return Shells(BesselLaw(dimension, _DIGITS), alpha, count).good_count


def good_mass(dimension: int, alpha: int, count: int) -> arb:
    return Shells(BesselLaw(dimension, _DIGITS), alpha, count).good_mass()


def random_kan(shape: tuple[int, ...], segments: int) -> Kan:
    random = Random(0)

    def draw(count: int) -> list[fmpq]:
        return [fmpq(k, 256) for k in random.sample(range(-512, 512), count)]

    def edge() -> PiecewiseLinear:
        return PiecewiseLinear(tuple(sorted(draw(segments - 1))), tuple(draw(segments - 1)), *draw(2))

    return Kan([[[edge() for _ in range(inputs)] for _ in range(outputs)] for inputs, outputs in pairwise(shape)])


def translated_width(width: int, segments: int) -> int:
    return to_relu(random_kan((width, width, 1), segments)).width
