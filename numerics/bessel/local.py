"""Taylor polynomials of J_nu and of J_nu^2/t on a short range, with their errors."""

from functools import cached_property

from flint import arb, arb_poly, arb_series, ctx, fmpq

from lemmacheck.numerics.certified import series
from lemmacheck.numerics.certified.bessel_squares import value_and_slope


class LocalBessel:
    """For offsets from an exact centre of at most `reach`, which must be under half the centre."""

    def __init__(self, order: fmpq, centre: arb, reach: arb) -> None:
        self.centre = centre
        # Schläfli's integral bounds J on a disc in the right half-plane, and Cauchy's estimate the rest.
        radius = (centre * fmpq(7, 8)).min(arb(ctx.prec // 6 + 8)).mid()
        height, ratio = radius.cosh() + 1 / (centre - radius), reach / radius
        if not ratio < 0.75:
            raise ValueError("the range is too long for one Taylor polynomial")
        self.length = 8 * int((ctx.prec + 2 * float(height.log_base(2))) / -float(ratio.log_base(2)) / 8 + 1)
        rest = arb(0, 1) * ratio**self.length / (1 - ratio)
        self._error, self.quotient_error = height * rest, height * height / (centre - radius) * rest
        self._terms = _taylor_terms(order, centre, self.length)

    @cached_property
    def _polynomial(self) -> arb_poly:
        return arb_poly(self._terms)

    def value(self, t: arb) -> arb:
        value: arb = self._polynomial(t - self.centre) + self._error
        return value

    def quotient_terms(self) -> list[arb]:
        """Of J^2/t, which lies within `quotient_error` of their polynomial."""
        with series.truncated_to(self.length):
            bessel = arb_series(self._terms)
            return series.coefficients(bessel * bessel / series.variable(self.centre))


def _taylor_terms(order: fmpq, centre: arb, length: int) -> list[arb]:
    """From Bessel's equation t^2 J'' + t J' + (t^2 - nu^2) J = 0."""
    terms = [arb(0), arb(0), *value_and_slope(order, centre)]
    square = centre * centre
    excess, twice = square - order**2, 2 * centre
    for k in range(length - 2):
        known = (k + 1) * (2 * k + 1) * centre * terms[-1] + (excess + k * k) * terms[-2] + twice * terms[-3]
        terms.append((known + terms[-4]) / (square * (-(k + 1) * (k + 2))))
    return terms[2:]
