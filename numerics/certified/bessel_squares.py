"""The integral of u^m J_nu(u)^2 over any range of u >= 0, for nu >= 0.

Near the origin it is a 2F3 series. Further out that cancels ruinously, and a reduction formula trades u^m for u^(m - 2)
until what is left of the integral is negligible:

    m * int u^m J^2 = (m - 1) (nu^2 - k^2) * int u^(m-2) J^2 + u^(m-1) ((u J' - k J)^2 + (u^2 - nu^2 + k^2) J^2) / 2,

where k = (m - 1)/2. Every result encloses the integral; one that cannot be bounded is nan.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

from flint import arb, ctx, fmpq

from lemmacheck.numerics.certified.precision import refined

LARGEST_ORDER = 100_000
_LARGEST_POWER = 10_000
_LARGEST_SERIES_ARGUMENT = 200_000


def _cancellation(order: float, u: float) -> float:
    """Roughly, the bits that Arb loses on J in the better of its power series and its expansion at infinity."""
    if u > order:
        return 1.45 * min(u, order * math.asinh(order / (2 * u)) * 1.1)
    return 1.45 * u * u / (1.5 * order + 1)


@lru_cache(maxsize=256)
def _bessel_j(order: fmpq, mantissa: int, exponent: int, bits: int) -> arb:
    u = arb((mantissa, exponent))
    return refined(lambda: u.bessel_j(arb(order)), bits, _cancellation(float(order), float(u)))


def bessel_j(order: fmpq, u: arb) -> arb:
    """At an exact u, to the working precision."""
    return _bessel_j(order, *map(int, u.man_exp()), ctx.prec) if u.is_exact() else arb.nan()


def value_and_slope(order: fmpq, u: arb) -> tuple[arb, arb]:
    value = bessel_j(order, u)
    return value, value * order / u - bessel_j(order + 1, u)


def whole_range(order: arb, power: arb) -> arb:
    """The integral from 0 to infinity, for -2 nu - 1 < m < 0 (Weber and Schafheitlin; DLMF 10.22.57)."""
    half = (1 - power) / 2
    logarithm = (-power).lgamma() + (order + 1 - half).lgamma() - 2 * half.lgamma() - (order + half).lgamma()
    return 2**power * logarithm.exp()


@dataclass(frozen=True)
class BesselSquare:
    """The function u^power * J_order(u)^2."""

    order: fmpq
    power: fmpq

    @property
    def is_in_range(self) -> bool:
        return 0 <= self.order <= LARGEST_ORDER and abs(self.power) <= _LARGEST_POWER

    @property
    def converges_at_zero(self) -> bool:
        return 2 * self.order + self.power > -1

    def integral(self, start: arb, stop: arb | None) -> arb:
        """To the working precision, as far as the limits' radii allow. A stop of None is infinity."""
        ends = [start] if stop is None else [start, stop]
        if not self.is_in_range or not all(end.is_zero() or 1e-300 < end < 1e300 for end in ends):
            return arb.nan()
        if (stop is None and self.power >= 0) or (any(end.is_zero() for end in ends) and not self.converges_at_zero):
            return arb.nan()
        bits, middles = ctx.prec, (start.mid(), None if stop is None else stop.mid())
        return refined(lambda: self._between(*middles), bits) + sum(map(self._sliver, ends))

    def _sliver(self, end: arb) -> arb:
        """Bounds the integral between a ball's middle and any of its points."""
        if end.is_exact():
            return arb(0)
        top = end.upper()
        with ctx.workprec(32):
            # J rises from 0 as far as u = nu, and never exceeds 1.
            height = abs(bessel_j(self.order, top)).min(arb(1)) if top < self.order else arb(1)
            return arb(0, 1) * end.rad() * end ** arb(self.power) * height * height

    def _between(self, start: arb, stop: arb | None) -> arb:
        if stop is not None and stop <= start:
            return arb(0) if stop == start else -self._between(stop, start)
        # Past this point the reduction's terms become small enough before they grow again.
        far = arb(math.ceil(float(self.order + abs(self.power))) + ctx.prec // 2 + 16)
        if start >= far:
            return self._reduced(start, stop)
        if stop is not None and stop <= far:
            return self._series(stop) - self._series(start)
        if self.converges_at_zero and self.power < 0:
            beyond = arb(0) if stop is None else self._reduced(stop, None)
            return whole_range(arb(self.order), arb(self.power)) - self._series(start) - beyond
        return self._series(far) - self._series(start) + self._reduced(far, stop)

    def _series(self, u: arb) -> arb:
        """An antiderivative, which vanishes at 0 if the integral converges there."""
        shift = self.order + (self.power + 1) / 2
        if u.is_zero() or u > _LARGEST_SERIES_ARGUMENT or (shift <= 0 and shift.q == 1):
            return arb(0) if u.is_zero() else arb.nan()

        def compute() -> arb:
            nu, s = arb(self.order), arb(shift)
            factor = u ** (2 * s) / (2 * s * 4**nu) * (nu + 1).rgamma() ** 2
            return factor * (-u * u).hypgeom([s, nu + 0.5], [s + 1, nu + 1, 2 * nu + 1])

        return refined(compute, ctx.prec, 2.9 * min(float(u), float(u) ** 2 / (1.5 * float(self.order) + 1)))

    def _reduced(self, start: arb, stop: arb | None) -> arb:
        if self.power >= 0 and (self.power / 2).q == 1 and stop is not None:
            # The formula would divide by 0 on the way down, so the power is moved a little, and u^nudge bounded.
            nudge = fmpq(1, 2**ctx.prec)
            with ctx.workprec(2 * ctx.prec):
                moved = BesselSquare(self.order, self.power + nudge)._reduced(start, stop)
                return moved / (start ** arb(nudge)).union(stop ** arb(nudge))
        steps = self._steps(start)
        return (0 if stop is None else self._boundary_terms(stop, steps)) - self._boundary_terms(start, steps)

    def _steps(self, u: arb) -> int:
        """How often to reduce. Any count is sound that leaves a power below -1."""
        nu, power, x = float(self.order), float(self.power), float(u)
        steps, size = 0, math.log2(x) + 8
        while power >= -1 or (size > -ctx.prec and abs(power) < 2 * math.hypot(x, nu)):
            ratio = abs(nu * nu - (power - 1) ** 2 / 4) / x / x
            steps, power, size = steps + 1, power - 2, size + math.log2(ratio + 1e-300) * (power < -1)
        return steps + 1

    def _boundary_terms(self, u: arb, steps: int) -> arb:
        """The antiderivative that the reductions give, if the last integral is taken from infinity."""
        value, slope = value_and_slope(self.order, u)
        square, nu_square, u_square = value * value, arb(self.order**2), u * u
        fixed, mixed = u_square * slope * slope + (u_square - nu_square) * square, 2 * u * slope * value
        power = arb(self.power)
        total, weight = arb(0), u ** (power + 1)
        for _ in range(steps):
            k = (power - 1) / 2
            weight /= power * u_square
            total += weight * (fixed + k * (2 * k * square - mixed))
            weight *= 2 * k * (nu_square - k * k)
            power -= 2
        # |J| <= 1 bounds the integral that is left.
        return total / 2 + arb(0, 1) * weight / (power + 1) if power < -1 else arb.nan()
