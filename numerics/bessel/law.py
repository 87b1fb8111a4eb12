"""Eldan and Shamir's measure on R^d, whose density is the squared Fourier transform of the ball of volume 1.

With t = 2 pi R_d |x|, it has the density d J_(d/2)(t)^2 / t in t.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from flint import arb, fmpq

from lemmacheck.numerics.certified.bessel_squares import LARGEST_ORDER, BesselSquare, bessel_j
from lemmacheck.numerics.certified.precision import bits_for, refined

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Rational = int | Fraction | fmpq
# A function is called at each working precision, so that a radius such as sqrt(d) has all the digits needed.
Radius = Rational | arb | Callable[[], arb]


def rational(value: Rational) -> fmpq:
    if not isinstance(value, int | Fraction | fmpq):
        raise TypeError(f"{value!r} is not exact; give an int or a Fraction")
    return fmpq(int(value.numerator), int(value.denominator))


@dataclass(frozen=True)
class BesselLaw:
    """Each ball contains the true value and has that many correct digits, if the radii given are exact enough."""

    dimension: int
    digits: int = 30

    def __post_init__(self) -> None:
        if not isinstance(self.dimension, int) or not 1 <= self.dimension <= 2 * LARGEST_ORDER:
            raise ValueError(f"the dimension must be an integer from 1 to {2 * LARGEST_ORDER:,}")
        bits_for(self.digits)

    @property
    def order(self) -> fmpq:
        return fmpq(self.dimension, 2)

    def refined(self, compute: Callable[[], arb]) -> arb:
        return refined(compute, bits_for(self.digits))

    def frequency(self) -> arb:
        """2 pi R_d, to the working precision."""
        return 2 * arb.pi().sqrt() * (arb(self.order + 1).lgamma() / self.dimension).exp()

    def _argument(self, radius: Radius) -> arb:
        value = radius() if callable(radius) else radius if isinstance(radius, arb) else arb(rational(radius))
        if not (value.is_finite() and value >= 0):
            raise ValueError(f"a radius must be finite and not negative, unlike {value}")
        return self.frequency() * value

    def ball_radius(self) -> arb:
        """R_d."""
        return self.refined(lambda: self.frequency() / (2 * arb.pi()))

    def density(self, radius: Radius) -> arb:
        """Of |x|."""

        def compute() -> arb:
            t = self._argument(radius)
            if t.is_zero():
                return arb(2 if self.dimension == 1 else 0)
            value = bessel_j(self.order, t.mid())
            if t < self.order:
                value = bessel_j(self.order, t.lower()).union(bessel_j(self.order, t.upper()))  # J rises up to nu
            else:
                value += arb(0, 2) * t.rad() * (1 + self.order / t)  # J' = nu J_nu/t - J_(nu+1), and |J| <= 1
            return self.dimension * self.frequency() * value * value / t

        return self.refined(compute)

    def moment(self, power: Rational, start: Radius, stop: Radius | None) -> arb:
        """The integral of |x|^power over start <= |x| <= stop. A stop of None is infinity."""
        exponent = rational(power)
        if stop is None and exponent >= 1:
            raise ValueError("the moments of order 1 and above are infinite")
        integrand = BesselSquare(self.order, exponent - 1)

        def compute() -> arb:
            value = integrand.integral(self._argument(start), None if stop is None else self._argument(stop))
            if not value.is_finite():
                raise ValueError("the moment diverges, or lies beyond what can be computed")
            return self.dimension * value / self.frequency() ** arb(exponent)

        return self.refined(compute)

    def mass(self, start: Radius, stop: Radius | None) -> arb:
        return self.moment(0, start, stop)

    def cdf(self, radius: Radius) -> arb:
        return self.mass(0, radius)

    def tail(self, radius: Radius) -> arb:
        return self.mass(radius, None)

    def scaled(self, multiple: Rational) -> Radius:
        """The radius multiple*sqrt(d)."""
        return lambda: rational(multiple) * arb(self.dimension).sqrt()

    def band_mass(self, alpha: Rational) -> arb:
        """Of alpha sqrt(d) <= |x| <= 2 alpha sqrt(d)."""
        return self.mass(self.scaled(alpha), self.scaled(2 * alpha))

    def sample_radii(self, count: int, seed: int = 0) -> "NDArray[np.float64]":
        """Draws of |x|, by rejection. Like all samples they are floats, and certify nothing."""
        import numpy as np
        from scipy.special import jv

        nu, random = self.dimension / 2, np.random.default_rng(seed)
        edge = 2 * nu + 2
        grid = np.linspace(0, edge, 20_001)[1:]
        # J^2/t lies under a level up to the edge, and under 2/(pi t sqrt(t^2 - nu^2)) <= reach/t^2 beyond it.
        level, reach = 1.05 * (jv(nu, grid) ** 2 / grid).max(), 4 / (np.pi * 3**0.5)
        inner_share = level * edge / (level * edge + reach / edge)
        found = np.empty(0)
        while len(found) < count:
            side, place, height = 1 - random.random((3, min(4 * count + 64, 1 << 20)))
            t = np.where(side < inner_share, edge * place, edge / place)
            envelope = np.where(side < inner_share, level, reach / t**2)
            found = np.concatenate([found, t[height * envelope < jv(nu, t) ** 2 / t]])
        return found[:count] / float(self.frequency())

    def sample(self, count: int, seed: int = 0) -> "NDArray[np.float64]":
        """Points of R^d, one a row."""
        import numpy as np

        directions = np.random.default_rng([seed, 1]).standard_normal((count, self.dimension))
        lengths = self.sample_radii(count, seed) / np.linalg.norm(directions, axis=1)
        points: NDArray[np.float64] = directions * lengths[:, None]
        return points
