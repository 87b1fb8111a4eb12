"""The largest error of a radial KAN over all of R^d.

The error depends on x through p = |x| and u = sum inner(x_i) alone, and vanishes for p >= R. Since `inner` lies above
x^2, the pairs (p, u) lie between the parabola u = p^2 and a ceiling. The knots of f and of `outer` cut that region into
cells on which g - f is linear, so it is largest at a cell's corner or on the region's boundary. The upper bound is the
largest value at those points, and the lower bound the largest at those that some x is known to reach.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import pairwise

from flint import arb, ctx, fmpq

from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.numerics.kan.radial import RadialKan

MOST_EXACT_INTERVALS = 1000
_BITS = 128
Pair = tuple[arb, arb]  # p and u


class _Ceiling:
    """The largest u at each p <= R, for equal intervals of length h.

    `inner` is the largest of its chords h c |x| - h^2 (c^2 - 1)/4, for integers 0 <= c < K of the other parity than K.
    By Cauchy-Schwarz u is at most, and can be, the largest h p sqrt(T) - h^2 (T - d)/4, where T is a sum of d of the
    squares c^2.
    """

    def __init__(self, network: RadialKan) -> None:
        count, self._dimension = network.intervals, network.dimension
        self._step, self._least = 2 * network.reach / count, network.dimension * (1 - count % 2)
        # The best T is next to one of at most K^2, and neighbours are less than K^2 apart.
        gains, mask = [c * c - (1 - count % 2) for c in range(1 - count % 2, count, 2)], (4 << 2 * count**2) - 1
        sums = 1
        for _ in range(self._dimension):
            before, sums = sums, reduce(lambda found, gain: found | sums << gain, gains, 0) & mask
            if sums == before:
                break
        self._is_sum = bin(sums)[:1:-1]

    def _near(self, best: arb) -> list[int]:
        """The values of T on either side of a real one, with one to spare for rounding."""
        middle = max(0, math.floor(float(best)) - self._least)
        found = [self._is_sum.rfind("1", 0, max(0, middle - 1)), self._is_sum.find("1", middle + 3)]
        found += [k for k in range(max(0, middle - 1), middle + 3) if self._is_sum[k : k + 1] == "1"]
        return [self._least + k for k in found if k >= 0]

    def _line(self, total: int) -> tuple[arb, fmpq]:
        return self._step * arb(total).sqrt(), self._step**2 * (self._dimension - total) / 4

    def at(self, norm: arb) -> arb:
        lines = map(self._line, self._near(4 * norm * norm / self._step**2))
        return reduce(arb.max, (slope * norm + offset for slope, offset in lines))

    def reaching(self, level: fmpq) -> arb:
        """The least p >= 0 at which the ceiling is that high, if it is not level."""
        lines = map(self._line, self._near(arb(4 * level / self._step**2 - self._dimension)))
        norms = [(level - offset) / slope for slope, offset in lines if slope > 0]
        return reduce(arb.min, norms).max(arb(0)) if norms else arb(0)


class _Region:
    def __init__(self, network: RadialKan) -> None:
        self.network = network
        self.norms = [fmpq(0), *network.profile.knots]
        self.levels = [u for u in network.outer.knots if u >= 0]

    def largest(self, pairs: Iterable[Pair]) -> Interval:
        errors = [self.network.error(*pair) for pair in pairs]
        return Interval(max(error.lower() for error in errors), max(error.upper() for error in errors))

    def clipped(self, norm: arb) -> arb:
        return norm.max(arb(0)).min(arb(self.network.reach))

    def column(self, norm: fmpq, low: arb, high: arb, *, surely: bool) -> Iterator[Pair]:
        """The cells' corners at one p that lie between two heights: surely, or possibly."""
        first, last = (low.upper(), high.lower()) if surely else (low.lower(), high.upper())
        for level in self.levels[bisect_left(self.levels, first.fmpq()) : bisect_right(self.levels, last.fmpq())]:
            yield arb(norm), arb(level)

    def parabola(self, scale: fmpq, offset: fmpq) -> Iterator[Pair]:
        """Where the error can be largest along u = scale*p^2 + offset."""
        outer, profile = self.network.outer, self.network.profile
        norms = [*map(arb, self.norms), *(arb((u - offset) / scale).sqrt() for u in self.levels if u > offset)]
        for (left, right), slope in zip(pairwise(profile.knots), profile.slopes[1:], strict=False):
            first, last = (bisect_right(outer.knots, scale * p * p + offset) for p in (left, right))
            flat = (slope / (2 * scale * rise) for rise in outer.slopes[first : last + 1] if rise)
            norms += [arb(p) for p in flat if left < p < right]
        return ((p, scale * p * p + offset) for p in map(self.clipped, norms))

    def along_an_axis(self) -> Iterator[Pair]:
        """Where the error can be largest for x = (p, 0, ..., 0)."""
        inner = self.network.inner
        rest = (self.network.dimension - 1) * inner(fmpq(0))
        norms = {*self.norms, *(knot for knot in inner.knots if knot >= 0)}
        for a, b in pairwise(inner.knots):
            first, last = (bisect_right(self.levels, end * end + rest) for end in (a, b))
            norms.update((level - rest + a * b) / (a + b) for level in self.levels[first:last] if a >= 0)
        return ((arb(p), arb(inner(p) + rest)) for p in norms)


def _under_the_ceiling(region: _Region) -> tuple[list[Pair], list[Pair]]:
    """Points that are reached, and further ones that may be."""
    network, ceiling = region.network, _Ceiling(region.network)
    norms = [*map(arb, region.norms), *(region.clipped(ceiling.reaching(level)) for level in region.levels)]
    reached, possible = [(p, ceiling.at(p)) for p in norms], list[Pair]()
    for p in region.norms:
        # The sphere is connected, so every u between two that are reached is.
        reached += region.column(p, network.inner_sum([(1, arb(p))]), ceiling.at(arb(p)), surely=True)
        possible += region.column(p, arb(p * p), ceiling.at(arb(p)), surely=False)
    return reached, possible


def _under_a_parabola(region: _Region) -> tuple[list[Pair], list[Pair]]:
    """The same for any knots, from inner(x) <= scale*x^2 + gap, which holds with the gap below for any scale > 0."""
    network, dimension = region.network, region.network.dimension
    chords = [(a + b, a * b) for a, b in pairwise(network.inner.knots) if b > 0]
    scale = _best_scale(chords, float(region.norms[1]) ** 2 / dimension)
    offset = dimension * max(slope * slope / (4 * scale) - product for slope, product in chords)
    possible = list(region.parabola(scale, offset))
    for p in region.norms:
        possible += region.column(p, arb(p * p), arb(scale * p * p + offset), surely=False)
    reached: list[Pair] = []
    for norm, _ in sorted(possible, key=lambda pair: -float(network.error(*pair)))[:4]:
        # Some coordinates sit where a chord is farthest above the parabola, and the others share what is left.
        for place in (slope / (2 * scale) for slope, _ in chords if slope):
            spare = float(norm * norm) - dimension * float(chords[0][0] / (2 * scale)) ** 2
            for count in {0, 1, int(spare / float(place) ** 2)}:
                if 0 <= count < dimension and (left := norm * norm - count * place**2) >= 0:
                    point = [(count, arb(place)), (dimension - count, (left / (dimension - count)).sqrt())]
                    reached.append((norm, network.inner_sum(point)))
    return reached, possible


def _best_scale(chords: list[tuple[fmpq, fmpq]], square: float) -> fmpq:
    """Makes the bound on `inner` least where x^2 is that large."""
    import numpy as np
    from scipy.optimize import minimize_scalar

    slopes, products = np.array(chords, dtype=float).T

    def bound(logarithm: float) -> float:
        return float(np.exp(logarithm) * square + (slopes**2 / (4 * np.exp(logarithm)) - products).max())

    best = minimize_scalar(bound, bounds=(-1, 40), method="bounded", options={"xatol": 1e-12})
    return fmpq(*math.exp(best.x).as_integer_ratio())


def largest_error(network: RadialKan) -> Interval:
    """Encloses the supremum of |g(x) - f(|x|)| over R^d. Nothing is sampled."""
    with ctx.workprec(_BITS):
        region = _Region(network)
        axis = list(region.along_an_axis())
        if network.dimension == 1:
            return region.largest(axis)
        is_exact = not network.graded and network.intervals <= MOST_EXACT_INTERVALS
        reached, possible = (_under_the_ceiling if is_exact else _under_a_parabola)(region)
        lower = region.largest([*axis, *reached])
        upper = region.largest([*possible, *region.parabola(fmpq(1), fmpq(0))])
        return Interval(lower.lo, max(lower.hi, upper.hi))
