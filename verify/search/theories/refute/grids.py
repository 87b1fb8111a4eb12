"""The points at which integrals, suprema, limits and named laws are sampled in floating point."""

from functools import cache
from math import prod

import numpy as np

from lemmacheck.verify.search.theories.refute.arrays import Numbers, log_gamma

FEW_POINTS, MANY_POINTS, MOST_NAMED_POINTS = 9, 25, 3
ROOT_POINTS, ROOT_ROUNDS = 16, 8
FAR_OUT = 30  # beyond it, an integrand that overflows is taken to be negligible
TAIL = 300  # where the far part of an improper integral starts
OVERFLOWING = 6  # beyond it, a condition that has no value is taken to have overflowed
UNBOUNDED = 1e7  # a supremum above it is taken to be infinite
NEGLIGIBLE_CHANCE = 1e-12
APPROACH = 10.0 ** np.arange(1, 6.5, 0.5)
_GAUSS_POINTS, _PANELS, _NUDGE, _JUST_INSIDE = 12, 2, 1e-3, 1e-7


@cache
def unit_rule(fineness: int) -> tuple[Numbers, Numbers]:
    """Nodes and weights on [0, 1]. They crowd towards the ends, where an integrand may be singular."""
    nodes, weights = np.polynomial.legendre.leggauss(_GAUSS_POINTS)
    panels = _PANELS * fineness
    s = ((np.arange(panels)[:, None] + (nodes + 1) / 2) / panels).ravel()
    return s * s * (3 - 2 * s), 6 * s * (1 - s) * np.tile(weights, panels) / (2 * panels)


def quadrature(a: Numbers, b: Numbers, s: Numbers, weights: Numbers) -> tuple[Numbers, Numbers]:
    """The unit rule moved to a range, of which either end may be infinite."""
    if np.isinf(a).all() and np.isinf(b).all():
        return np.sign(b) * (1 / (1 - s) - 1 / s), np.sign(b) * weights * (1 / (1 - s) ** 2 + 1 / s**2)
    if np.isinf(a).all():
        x, moved = quadrature(b, a, s, weights)
        return x, -moved
    if np.isinf(b).all():
        return a + np.sign(b) * s / (1 - s), np.sign(b) * weights / (1 - s) ** 2
    return a + (b - a) * s, (b - a) * weights


@cache
def fractions(count: int) -> Numbers:
    """Evenly from 0 to 1, and just inside both, for an open interval."""
    return np.concatenate([np.linspace(0, 1, count), [_JUST_INSIDE, 1 - _JUST_INSIDE]])


def on_line(lower: Numbers, upper: Numbers, s: Numbers) -> Numbers:
    """Points of an interval, which are on every scale if it is unbounded."""
    far = (s / (1 - s + 1e-4)) ** 2
    if np.isinf(lower).all() and np.isinf(upper).all():
        return np.asarray((2 * s - 1) * 4 / (1 - (2 * s - 1) ** 2 + 1e-7))
    if np.isinf(lower).all() or np.isinf(upper).all():
        return np.asarray(upper - far if np.isinf(lower).all() else lower + far)
    return np.asarray(lower + (upper - lower) * s)


@cache
def cloud(shape: tuple[int, ...], count: int) -> Numbers:
    """The origin, and vectors or matrices of many lengths, among them some along the axes."""
    size, random = prod(shape), np.random.default_rng(0)
    directions = random.standard_normal((count, size))
    directions[1::3] = np.eye(size)[np.arange(len(directions[1::3])) % size]
    directions *= np.where(np.arange(count) % 2, 1, -1)[:, None] * np.sign(directions[:, :1] + 1e-9)
    lengths = np.resize([0, 1, 1, 1 / 2, 1 / 2, 3, 3, 1e4, 1e4, 2, 2, 1 / 8, 1 / 8, 8, 8, 1, 1], count)
    return np.asarray(directions * (lengths / np.linalg.norm(directions, axis=1))[:, None]).reshape(count, *shape)


@cache
def nudges(shape: tuple[int, ...]) -> Numbers:
    axes = np.eye(prod(shape))[:3]
    return (_NUDGE * np.concatenate([axes, -axes])).reshape(-1, *shape)


@cache
def pairs(shape: tuple[int, ...], count: int) -> tuple[Numbers, Numbers]:
    """Pairs of points, near each other and far apart. Of two numbers, the first is the smaller."""
    random = np.random.default_rng(0)
    scales = (2.0 ** random.integers(-2, 4, (2, count))).reshape(2, count, *(1 for _ in shape))
    first, step = random.standard_normal((2, count, *shape)) * scales
    return first, first + (step if shape else np.abs(step)) / 2


def zooms(shape: tuple[int, ...], fineness: int) -> int:
    return (3 if prod(shape) == 1 else 6) * (1 if fineness == 1 else 4)


def zoom_radius(shape: tuple[int, ...], zoom: int) -> float:
    return float((1 / 5 if prod(shape) == 1 else 3 / 5) ** zoom) * 3 / 4


@cache
def neighbours(shape: tuple[int, ...], zoom: int) -> Numbers:
    """The origin, and points within about 1 of it."""
    if prod(shape) == 1:
        return np.linspace(-1, 1, 11).reshape(-1, *shape)
    points = np.random.default_rng(zoom).standard_normal((16, *shape)) / np.sqrt(prod(shape))
    points[0] = 0
    return np.asarray(points)


def named_law(name: str, parameters: list[Numbers], count: int) -> tuple[Numbers, Numbers]:
    """Values and chances, a row for each of `count` outcomes, that stand for the law. A parameter has one row."""
    k = np.arange(count, dtype=float)[:, None]
    if name == "rademacher":
        return 2 * k - 1, np.full((2, 1), 1 / 2)
    first, last = parameters[0], parameters[-1]
    if name in ("bernoulli", "binomial"):
        ways = np.exp(log_gamma(np.array([[count]])) - log_gamma(k + 1) - log_gamma(count - k))
        return k, ways * last**k * (1 - last) ** (count - 1 - k)
    s = (k + 1 / 2) / count
    if name == "poisson":
        values, weights = k, np.exp(k * np.log(first) - first - log_gamma(k + 1))
        return values, np.where(weights.sum(axis=0) > 1 - 1e-6, weights, np.nan)
    if name == "uniform":
        values, weights = first + (last - first) * s, np.ones_like(s)
    elif name == "normal":
        z = (2 * s - 1) * min(9, np.sqrt(1.5 * count))
        values, weights = first + np.sqrt(last) * z, np.exp(-z * z / 2)
    else:
        # In the root of an exponential variable, the midpoint rule suits the density at 0 and reaches far.
        t = np.abs(2 * s - 1) if name == "laplace" else s
        r = t * t * min(9, np.sqrt(count)) * (1 + np.sqrt(first) / 6 if name == "chi2" else 1)
        if name == "chi2":
            values, weights = r * r, t * r ** (first - 1) * np.exp(-r * r / 2)
        else:
            weights = t * r * np.exp(-r * r)
            values = first + np.sign(2 * s - 1) * last * r * r if name == "laplace" else r * r / first
    return values, weights / weights.sum(axis=0)
