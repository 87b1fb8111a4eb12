"""Networks whose hidden units are drawn from |T|, with output weights from T itself or by regression."""

from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.numerics.ridgelet.kernels import SigmoidPair
from lemmacheck.numerics.ridgelet.networks import PairNetwork
from lemmacheck.numerics.ridgelet.targets import Function, Target
from lemmacheck.numerics.ridgelet.transform import Transform
from lemmacheck.numerics.samples import Floats, as_rows, as_samples, output_layer, require_count

_RCOND = 1e-12


def average(transform: Transform, pairs: int, seed: int = 0) -> PairNetwork:
    """The mean of c phi(a.x - b) over draws from p, with c = T/p. It is unbiased, and its error falls as 1/sqrt(pairs).

    With one output c = Z sign(T). Several outputs share all the units.
    """
    sample, present = transform.draw(pairs, seed), transform.mass > 0
    density = (np.abs(sample.values[:, present]) / transform.mass[present]).mean(axis=1, keepdims=True)
    return PairNetwork(sample.a, sample.b, sample.values / density / pairs, np.zeros(len(present)), transform.pair)


def regress(
    a: ArrayLike, b: ArrayLike, x: ArrayLike, y: ArrayLike, *, h: float = 1, rcond: float = _RCOND
) -> PairNetwork:
    """The least-squares network with these hidden pairs, from whatever law they were drawn."""
    points, values = as_samples(x, y)
    slopes, offsets, pair = as_rows(a, "a", points.shape[1]), as_rows(b, "b", 1)[:, 0], SigmoidPair(h)
    if len(slopes) != len(offsets):
        raise ValueError(f"a has {len(slopes)} rows, but b has {len(offsets)}")
    return PairNetwork(slopes, offsets, *output_layer(pair(points @ slopes.T - offsets), values, rcond), pair)


def _useful_cutoff(inputs: int, pairs: int) -> float:
    """Narrower units are wasted, since that many of them cannot cover the domain."""
    require_count(pairs, "the number of pairs")
    if inputs == 1:
        return min(max(16, 4 * pairs), 4096)
    return min(max(6, float(pairs ** (1 / inputs))), 128 if inputs == 2 else 32)


def _hidden_pairs(target: Target, pairs: int, cutoff: float, h: float, seed: int) -> tuple[Floats, Floats]:
    transform = Transform(target, cutoff=cutoff, h=h)
    # Any units fit the function 0, which has no density.
    return (np.zeros((pairs, target.inputs)), np.zeros(pairs)) if transform.is_zero else transform.draw(pairs, seed)[:2]


def fit_function(
    function: Function,
    pairs: int,
    domain: ArrayLike = (0, 1),
    *,
    cutoff: float | None = None,
    h: float = 1,
    rcond: float = _RCOND,
    seed: int = 0,
) -> PairNetwork:
    """Regression on a grid that is fine enough for the narrowest unit.

    Beyond two inputs such a grid is too large, so the points are random, and denser near the faces of the box.
    """
    target = Target(function, domain)
    useful = _useful_cutoff(target.inputs, pairs)
    a, b = _hidden_pairs(target, pairs, useful if cutoff is None else cutoff, h, seed)
    steepest = min(np.abs(a * target.sides).max(), 10_000)
    if target.inputs > 2:
        grid = np.random.default_rng([seed, 1]).beta(0.5, 0.5, (400 + 12 * pairs, target.inputs))
    else:
        side = ceil(max(2 * steepest, (400 + 6 * pairs) ** (1 / target.inputs)))
        grid = np.indices((side,) * target.inputs).reshape(target.inputs, -1).T / (side - 1)
    return regress(a, b, target.low + target.sides * grid, target.on_unit_box(grid), h=h, rcond=rcond)


def fit_samples(
    x: ArrayLike,
    y: ArrayLike,
    pairs: int,
    *,
    cutoff: float | None = None,
    h: float = 1,
    rcond: float = _RCOND,
    seed: int = 0,
) -> PairNetwork:
    """By default no unit is so narrow that it could slip between evenly spread samples."""
    points, values = as_samples(x, y)
    target = Target.of_samples(points, values)
    useful = min(_useful_cutoff(target.inputs, pairs), max(2, len(points) ** (1 / target.inputs) / 2))
    a, b = _hidden_pairs(target, pairs, useful if cutoff is None else cutoff, h, seed)
    return regress(a, b, points, values, h=h, rcond=rcond)
