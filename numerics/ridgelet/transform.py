"""T(a, b) = (1/K) integral of rho^(k)(a.x - b) f(x) dx, its mass Z, the way back to f, and draws from |T|/Z.

Everything is worked out on the unit box, since T da db does not change when the inputs are shifted or stretched. There
a = r u for a unit vector u, and T is a transform in one variable of f's projection on u. As T(-a, -b) = T(a, b), half
of the directions suffice.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from math import ceil, gamma, inf, log2, pi
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import CubicSpline

from lemmacheck.numerics.ridgelet.kernels import SigmoidPair, bump_area, constant, gauss_rule, least_order
from lemmacheck.numerics.ridgelet.profiles import Indices, Profiles, convolved
from lemmacheck.numerics.ridgelet.rejection import Sampler
from lemmacheck.numerics.ridgelet.targets import Target
from lemmacheck.numerics.samples import Floats, as_rows, require_count

# By the number of inputs, where 3 stands for any more than 2.
_INTERVALS = {1: 1 << 14, 2: 1 << 9, 3: 1 << 9}  # of a projection
_LARGEST_CUTOFF = {1: 1 << 14, 2: 1 << 8, 3: 1 << 5}
_SPATIAL_DIRECTIONS = 256
_FAR, _MASS_ERROR = 1024.0, 1e-3  # beyond this radius, the mass of most functions follows its asymptote that closely
_DIRECTIONS_AT_ONCE = 256


class Sample(NamedTuple):
    a: Floats  # [draws, inputs]
    b: Floats  # [draws]
    values: Floats  # T(a, b): [draws, outputs]


def _directions(inputs: int, cutoff: float) -> Floats:
    """Evenly spread unit vectors, each of which stands for its opposite too."""
    if inputs == 1:
        return np.ones((1, 1))
    if inputs == 2:
        count = 2 * max(16, ceil(cutoff))
        angles = (np.arange(count) + 0.5) * pi / count
        return np.column_stack([np.cos(angles), np.sin(angles)])
    from scipy.stats.qmc import MultivariateNormalQMC  # slow to load

    normal = MultivariateNormalQMC(np.zeros(inputs), seed=0).random(_SPATIAL_DIRECTIONS)
    return np.asarray(normal / np.linalg.norm(normal, axis=1, keepdims=True))


class Transform:
    """Integrals and draws keep to |a| <= cutoff, with each entry of a multiplied by that side of the domain.

    Several inputs need a cut-off. `order` is the derivative of the bump: by default the number of inputs, rounded up
    to an even one, and otherwise 2 more. Raises ValueError with the cause.
    """

    def __init__(self, target: Target, *, cutoff: float = inf, h: float = 1.0, order: int | None = None) -> None:
        largest, least = _LARGEST_CUTOFF[min(target.inputs, 3)], least_order(target.inputs)
        order = least if order is None else order
        if not (1 <= cutoff <= largest or (cutoff == inf and target.inputs == 1)):
            raise ValueError(f"the cut-off must lie between 1 and {largest} for this many inputs, and is {cutoff!r}")
        if order not in (least, least + 2):
            raise ValueError(f"the order must be {least} or {least + 2}, and is {order!r}")
        self.target, self.cutoff, self.order, self.pair = target, cutoff, order, SigmoidPair(h)
        self.constant = constant(target.inputs, h, order)
        self._directions, self._length = _directions(target.inputs, cutoff), target.inputs**0.5
        sphere = 2 * pi ** (target.inputs / 2) / gamma(target.inputs / 2)
        self._share = sphere / len(self._directions)
        # The profiles share one length, which holds the box's shadow in any direction.
        self._starts = (self._directions.sum(axis=1) - self._length) / 2

    def _projected(self, directions: Floats, starts: Floats, length: float) -> Profiles:
        """By direction, then by output."""
        intervals = _INTERVALS[min(self.target.inputs, 3)]
        s = np.linspace(0, length, intervals + 1)
        parts = [self.target.projection(u, start + s).T for u, start in zip(directions, starts, strict=True)]
        values = np.concatenate(parts) * length
        # The knots must be too close for the narrowest bump to tell them apart.
        if self.target.inputs > 1 and (needed := 1 << ceil(log2(8 ** (self.order // 2) * self.cutoff))) > intervals:
            values = CubicSpline(s, values, axis=1)(np.linspace(0, length, needed + 1))
        return Profiles(values, self.order)

    @cached_property
    def _profiles(self) -> Profiles:
        return self._projected(self._directions, self._starts, self._length)

    def _values(self, profiles: Profiles, directions: Indices, r: Floats, b: Floats) -> Floats:
        outputs = self.target.outputs
        columns = [profiles.at(directions * outputs + k, r, b) for k in range(outputs)]
        return np.asarray(np.column_stack(columns) * self.target.sides.prod() / self.constant)

    def __call__(self, a: ArrayLike, b: ArrayLike) -> Floats:
        """[points, outputs]. With several inputs, each direction takes a projection, made for |a| up to the cut-off."""
        weights, biases = as_rows(a, "a", self.target.inputs), as_rows(b, "b", 1)[:, 0]
        if len(weights) != len(biases) and 1 not in (len(weights), len(biases)):
            raise ValueError(f"a has {len(weights)} rows, but b has {len(biases)}")
        biases = biases - weights @ self.target.low
        weights = np.broadcast_to(weights * self.target.sides, (len(biases), self.target.inputs))
        # Now a.u - b = r s - offset, where s runs from 0 to 1 over the box.
        r, offsets = np.abs(weights).sum(axis=1), biases - np.minimum(weights, 0).sum(axis=1)
        if self.target.inputs == 1:
            offsets = np.where(weights[:, 0] < 0, r - offsets, offsets)
            return self._values(self._profiles, np.zeros(len(r), dtype=np.intp), r, offsets)
        scaled = np.where(r[:, None] > 0, weights / np.where(r > 0, r, 1)[:, None], np.eye(weights.shape[1])[0])
        directions, which = np.unique(scaled.round(14), axis=0, return_inverse=True)
        groups, places = np.divmod(which.ravel(), _DIRECTIONS_AT_ONCE)
        found = np.empty((len(r), self.target.outputs))
        for group, first in enumerate(range(0, len(directions), _DIRECTIONS_AT_ONCE)):
            some, own = directions[first : first + _DIRECTIONS_AT_ONCE], groups == group
            profiles = self._projected(some, np.minimum(some, 0).sum(axis=1), 1)
            found[own] = self._values(profiles, places[own], r[own], offsets[own])
        return found

    def _rows(self, cutoff: float, finely_to: float = 0) -> Iterator[tuple[float, Floats, Floats]]:
        """A quadrature rule: each radius, its offsets, and T times their weights as [profiles, offsets]."""
        octaves = pairwise([0, *cutoff / 2.0 ** np.arange(ceil(log2(cutoff)), -1, -1)])
        rules = [gauss_rule(ends, 32 if ends[1] <= finely_to else 8) for ends in octaves]
        for r, weight in np.hstack(rules).T:
            b, values = self._profiles.row(r * self._length)
            size = self._share * weight * r ** (self.target.inputs - 1) * (b[1] - b[0])
            yield r * self._length, b, values * (size / self.constant)

    def _by_output(self, values: Floats) -> Floats:
        return np.asarray(values.reshape(len(self._directions), self.target.outputs, *values.shape[1:]).sum(axis=0))

    @property
    def _diverges(self) -> NDArray[np.bool_]:
        """For each output."""
        return self._by_output(np.abs(self._profiles.jumps).sum(axis=1)) > (0 if self.cutoff == inf else inf)

    @property
    def is_zero(self) -> bool:
        return not self._profiles.values.any()

    def _mass_within(self, cutoff: float) -> Floats:
        # |T| has corners in r, unless they average out over many directions or lobes.
        rows = self._rows(cutoff, finely_to=128 if self.target.inputs == 1 else 0)
        return self._by_output(np.sum([np.abs(values).sum(axis=1) for _, _, values in rows], axis=0))

    @cached_property
    def mass(self) -> Floats:
        """Z, the integral of |T|, for each output. With no cut-off it is infinite unless f is 0 at both ends."""
        if self.cutoff < inf:
            return self._mass_within(self.cutoff)
        # r^2 times the integral over b rises to this limit, and is there once each kink has a bump to itself.
        limit = self._share * bump_area(self.order - 2) * np.abs(self._profiles.kinks / self.constant).sum(axis=1)
        b, values = self._profiles.row(_FAR)
        reached = self._share * _FAR**2 * np.abs(values / self.constant).sum(axis=1) * (b[1] - b[0])
        mass = self._mass_within(_FAR) + reached / _FAR
        if ((limit - reached) / _FAR > _MASS_ERROR * mass)[~self._diverges].any():
            mass = self._mass_within(far := 2 * self._profiles.intervals) + limit / far
        return np.where(self._diverges, inf, mass)

    def reconstruct(self, x: ArrayLike) -> Floats:
        """The integral of T(a, b) phi(a.x - b) over |a| <= cutoff: [points, outputs]."""
        if self.cutoff == inf:
            raise ValueError("reconstruction is a limit of integrals over |a| <= cutoff, so give a cut-off")
        u = (as_rows(x, "x", self.target.inputs) - self.target.low) / self.target.sides
        s = np.repeat((self._directions @ u.T - self._starts[:, None]) / self._length, self.target.outputs, axis=0)
        total = np.zeros_like(s)
        for r, b, values in self._rows(self.cutoff):
            step = b[1] - b[0]
            # phi is needed as far as a point is from an offset, and a little more for the spline.
            half = ceil(min(self.pair.reach, max(r * s.max() - b[0], b[-1] - r * s.min()) + 1) / step)
            smoothed = convolved(values, self.pair(step * np.arange(-half, half + 1)))
            total += _interpolated(smoothed, (r * s - b[0]) / step + half)
        return self._by_output(total).T

    @cached_property
    def _samplers(self) -> dict[int, Sampler]:
        if self._diverges.any():
            raise ValueError(
                f"output {self._diverges.argmax() + 1} is not 0 at both ends of the domain, so |T| has no finite mass; "
                "give a cut-off, or subtract a line from it"
            )
        chosen = np.arange(len(self._profiles.values)).reshape(-1, self.target.outputs).T
        return {
            output: Sampler(self._profiles, own, self.target.inputs, self.cutoff * self._length)
            for output, own in enumerate(chosen)
            if self._profiles.values[own].any()
        }

    def draw(self, count: int, seed: int = 0) -> Sample:
        """Independent draws from the mean of the outputs' densities |T|/Z. An output that is 0 has none.

        With two inputs, the direction of a is one of 4 * max(16, cutoff) equally spaced ones, and with more,
        one of 512.
        """
        require_count(count, "the number of draws")
        if self.is_zero:
            raise ValueError("the function is 0, so there is no density to draw from")
        random = np.random.default_rng(seed)
        source = random.choice(list(self._samplers), count)
        which, r, offsets = np.empty(count, dtype=np.intp), np.empty(count), np.empty(count)
        for output in np.unique(source).tolist():
            own = source == output
            which[own], r[own], offsets[own] = self._samplers[output].draw(int(own.sum()), random)
        radii = r / self._length
        a = radii[:, None] * self._directions[which] / self.target.sides
        b = offsets + radii * self._starts[which] + a @ self.target.low
        signs = random.choice([-1, 1], count)
        return Sample(signs[:, None] * a, signs * b, self._values(self._profiles, which, r, offsets))


def _interpolated(table: Floats, places: Floats) -> Floats:
    """Each row of the table, at that row of fractional indices, by cubics through four entries."""
    inside = np.clip(places, 1, table.shape[1] - 3)
    first = inside.astype(np.intp)
    t = inside - first
    p, q, r, s = (np.take_along_axis(table, first + k, axis=1) for k in (-1, 0, 1, 2))
    return np.asarray(q + t * (r - q) + t * (t - 1) / 6 * ((2 - t) * (p - 2 * q + r) + (1 + t) * (q - 2 * r + s)))
