"""The shells of Eldan and Shamir's hard function: which are good, their masses, and the error of their ramps.

Shell i of N holds the radii alpha sqrt(d) * [1 + (i - 1)/N, 1 + i/N]. It is good if t J(t)^2 >= 1/40 throughout. The
cost of what follows grows with the number of zeros of J in the band, and hardly with N.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import pairwise

from flint import arb, arb_series, ctx, fmpq

from lemmacheck.numerics.bessel.law import BesselLaw, Radius, Rational, rational
from lemmacheck.numerics.bessel.local import LocalBessel
from lemmacheck.numerics.certified import series

MOST_ZEROS = 200_000  # of J in the band, if all good shells are to be listed
_STEPS = 3  # samples to a Taylor polynomial


class _TooClose(Exception):
    """A shell's end cannot be told from a point where t J(t)^2 = 1/40 at this precision."""


@dataclass(frozen=True)
class Shells:
    law: BesselLaw
    alpha: Rational
    count: int

    def __post_init__(self) -> None:
        if rational(self.alpha) < 1 or not isinstance(self.count, int) or self.count < 1:
            raise ValueError("alpha must be at least 1, and the number of shells a positive integer")

    def radii(self, index: int) -> tuple[Radius, Radius]:
        if not 1 <= index <= self.count:
            raise ValueError(f"the shells are numbered from 1 to {self.count:,}")
        inner, outer = (self.law.scaled(rational(self.alpha) * (1 + fmpq(j, self.count))) for j in (index - 1, index))
        return inner, outer

    def mass(self, index: int) -> arb:
        return self.moment(0, index)

    def moment(self, power: Rational, index: int) -> arb:
        return self.law.moment(power, *self.radii(index))

    def _start(self) -> arb:
        """The band runs from this t to twice it. It exceeds both 3 nu and 3."""
        return self.law.frequency() * rational(self.alpha) * arb(self.law.dimension).sqrt()

    def is_good(self, index: int) -> bool:
        self.radii(index)
        # No arch of J in the band is as long as 4.
        return not self._start() / self.count > 4 and bool(self._good_among(index - 1, index))

    @cached_property
    def good(self) -> list[range]:
        """The good shells' numbers, in runs."""
        return [] if self._start() / self.count > 4 else self._good_among(0, self.count)

    @property
    def good_count(self) -> int:
        return sum(map(len, self.good))

    def _good_among(self, first: int, last: int) -> list[range]:
        """Of the shells between two ends, which are numbered from 0 to N."""
        if self._start() * (last - first) / self.count > 3 * MOST_ZEROS:
            raise ValueError(f"J has more than {MOST_ZEROS:,} zeros in the band")
        bits = 24 + self.count.bit_length() + int(float(self._start())).bit_length()
        for doubling in range(8):
            with ctx.workprec(bits << doubling):
                try:
                    return sorted(filter(None, self._runs(first, last)), key=lambda run: run.start)
                except _TooClose:
                    continue
        raise ArithmeticError("a shell's end lies too close to the threshold")

    def _runs(self, first: int, last: int) -> Iterator[range]:
        """u = sqrt(t) J solves u'' = -q u with 0 < q <= 1, and each arch of |u| peaks above sqrt(2/pi). So each arch
        is above the threshold on one stretch, longer than 2, and between two samples at most 1 apart u crosses
        each of the levels +-sqrt(1/40) once if it changes sides, and otherwise not at all."""
        start, level = self._start(), arb(fmpq(1, 40)).sqrt()
        unit = start / self.count
        cells = int(float(unit * (last - first) / (start / 2).min(arb(2.9)))) + 1
        step = fmpq(last - first, cells * _STEPS)

        def is_above(local: LocalBessel, sign: int, place: fmpq | int) -> bool:
            t = start + unit * place
            excess = sign * local.value(t) * t.sqrt() - level
            if not excess != 0:
                raise _TooClose
            return excess > 0

        entered = dict.fromkeys((1, -1), first)
        for cell in range(cells):
            places = [first + step * (cell * _STEPS + k) for k in range(_STEPS + 1)]
            local = self._local(start + unit * places[0], start + unit * places[-1])
            for sign in entered:
                test = partial(is_above, local, sign)
                sides = list(map(test, places))
                for (left, right), (was, now) in zip(pairwise(places), pairwise(sides), strict=True):
                    if was != now:
                        past = _first_with(test, now, range(int(left.floor()) + 1, int(right.ceil())))
                        if was:
                            yield range(entered[sign] + 1, past)
                        entered[sign] = past
                if cell == cells - 1 and sides[-1]:
                    yield range(entered[sign] + 1, last + 1)

    def _local(self, left: arb, right: arb) -> LocalBessel:
        centre = ((left + right) / 2).mid()
        return LocalBessel(self.law.order, centre, (right - centre).max(centre - left).max(arb(0.01)).upper())

    def good_mass(self) -> arb:
        masses = [self.law.mass(self.radii(run[0])[0], self.radii(run[-1])[1]) for run in self.good]
        return self.law.refined(lambda: sum(masses, arb(0)))

    def ramp_error(self) -> arb:
        """The left side of Lemma 1: the integral of (ramp - 1)^2 over the good shells, whatever their signs."""
        runs = self.good
        return self.law.refined(partial(self._ramp_error, runs))

    def _ramp_error(self, runs: list[range]) -> arb:
        start, total = self._start(), arb(0)
        width = start / self.count
        moments = cache(partial(_run_moments, width, self.law.frequency() / self.count))
        for run in runs:
            left, right = start + width * (run[0] - 1), start + width * run[-1]
            local = self._local(left, right)
            weights = moments(len(run), local.length)
            terms = local.quotient_terms()
            # The run's middle is a ball round the polynomial's centre. |(J^2/t)'| <= 2 in the band covers the shift.
            doubt = local.quotient_error + arb(0, 2) * ((left + right) / 2 - local.centre)
            total += sum((a * b for a, b in zip(terms[::2], weights[::2], strict=True)), doubt * weights[0])
        return self.law.dimension * total

    def hard_function(self, radius_squared: Rational, sign: Callable[[int], int] = lambda index: 1) -> int:
        """At a point with that squared norm. An end that two shells share counts for the outer one."""
        index = self._index(rational(radius_squared))
        return sign(index) if index and self.is_good(index) else 0

    def ramp(self, radius_squared: Rational, sign: Callable[[int], int] = lambda index: 1) -> arb:
        """The N-Lipschitz function that Lemma 1 puts in the hard function's place."""
        square = rational(radius_squared)
        index = self._index(square)

        def compute() -> arb:
            place = (arb(square / self.law.dimension).sqrt() / rational(self.alpha) - 1) * self.count
            distance = (place - (index - 1)).min(index - place) * rational(self.alpha) * arb(self.law.dimension).sqrt()
            return level * distance.min(arb(1))

        level = self.hard_function(square, sign)
        on_an_end = index and square in (self._squared_end(index - 1), self._squared_end(index))
        return self.law.refined(compute) if level and not on_an_end else arb(0)

    def _squared_end(self, end: int) -> fmpq:
        return self.law.dimension * (rational(self.alpha) * (1 + fmpq(end, self.count))) ** 2

    def _index(self, square: fmpq) -> int:
        """0 outside the band."""
        inside = self._squared_end(0) <= square <= self._squared_end(self.count)
        return bisect_right(range(self.count), square, key=self._squared_end) if inside else 0


def _first_with(test: Callable[[int], bool], outcome: bool, ends: range) -> int:
    return ends.start + bisect_left(ends, True, key=lambda end: test(end) == outcome)


def _run_moments(width: arb, ramp: arb, count: int, length: int) -> list[arb]:
    """The even moments of (1 - ramp)^2 about the middle of a run of shells; the odd entries mean nothing.

    Their generating function is that of one shell times sinh(count*width*z/2)/sinh(width*z/2).
    """
    rise = ramp.min(width / 2)
    share = rise / ramp
    with series.truncated_to(length):
        factorials = [arb.fac_ui(k) for k in range(length + 1)]

        def sinh_over_z(half: arb) -> arb_series:
            return arb_series([0 if k % 2 else half ** (k + 1) / factorials[k + 1] for k in range(length)])

        one_end = arb_series(
            [
                (-rise) ** k * rise / factorials[k] * (arb(1) / (k + 1) - 2 * share / (k + 2) + share * share / (k + 3))
                for k in range(length)
            ]
        )
        run = one_end * arb_series([0, width / 2]).exp() * sinh_over_z(count * width / 2) / sinh_over_z(width / 2)
        return [2 * term * factor for term, factor in zip(series.coefficients(run), factorials, strict=False)]
