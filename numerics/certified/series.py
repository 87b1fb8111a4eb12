"""Truncated Taylor series with ball coefficients, and the range of a Taylor model.

A series expanded around a ball contains the Taylor coefficients at every point of that ball. The caller must know that
the function is smooth there: a finite result does not show it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import comb

from flint import arb, arb_series, ctx

from lemmacheck.numerics.certified.interval import ORIGIN, Interval


class NoSeries(Exception):
    """The function is not smooth on the ball, or Arb cannot tell."""


@contextmanager
def truncated_to(length: int) -> Iterator[None]:
    """Arb cuts every series at a global length, and reads later coefficients as exact zeros."""
    previous, ctx.cap = ctx.cap, length
    try:
        yield
    finally:
        ctx.cap = previous


def coefficients(series: arb_series) -> list[arb]:
    found = series.coeffs()[: ctx.cap]
    if series.prec < ctx.cap or not all(coefficient.is_finite() for coefficient in found):
        raise NoSeries
    return found + [arb(0)] * (ctx.cap - len(found))


def constant(value: arb) -> arb_series:
    return arb_series([value], prec=ctx.cap)


def variable(centre: arb) -> arb_series:
    return arb_series([centre, 1], prec=ctx.cap)


def reciprocal(series: arb_series) -> arb_series:
    # Arb's own division cancels a common zero.
    if not (series[0] > 0 or series[0] < 0):
        raise NoSeries
    return series.inv()


def integer_power(series: arb_series, exponent: int) -> arb_series:
    """By squaring, since Arb's power is nan on a ball that contains 0."""
    if exponent < 0:
        return reciprocal(integer_power(series, -exponent))
    if exponent <= 1:
        return series if exponent else constant(arb(1))
    half = integer_power(series, exponent // 2)
    return half * half * series if exponent % 2 else half * half


def _compose(outer: list[arb], inner: arb_series) -> arb_series:
    """f(inner), from the Taylor coefficients of f around inner's constant term."""
    step = arb_series([0, *inner.coeffs()[1:]], prec=ctx.cap)
    result = constant(arb(0))
    for coefficient in reversed(outer):
        result = result * step + coefficient
    return result


def differentiated(function: Callable[[arb_series], arb_series], series: arb_series) -> arb_series:
    """f'(series), from a way to expand f."""
    with truncated_to(ctx.cap + 1):
        primitive = coefficients(function(variable(series[0])))
    return _compose([k * coefficient for k, coefficient in enumerate(primitive)][1:], series)


def steady(parameter: arb_series) -> arb:
    """The value of an argument that a function has no derivative in."""
    if not all(coefficient.is_zero() for coefficient in parameter.coeffs()[1:]):
        raise NoSeries
    return parameter[0]


def from_derivatives(derivative: Callable[[int], arb], x: arb_series) -> arb_series:
    """f(x), from each derivative of f on x's constant term."""
    return _compose([derivative(k) / arb.fac_ui(k) for k in range(ctx.cap)], x)


def primitive(value: arb, slope: arb_series, x: arb_series) -> arb_series:
    """f(x), from f on x's constant term and the series of f'(x)."""
    return (slope * x.derivative()).integral() + value if ctx.cap > 1 else constant(value)


def bessel(
    enclose: Callable[[Interval, Interval], Interval], sign: int, falls: int, order: arb_series, x: arb_series
) -> arb_series:
    """J or Y (sign -1), I (sign 1) or K (falls -1 as well), by the derivative formulas DLMF 10.6.7 and 10.29.5."""
    nu, centre = steady(order), Interval.of(x[0])
    shifted = {j: enclose(Interval.of(nu + j), centre).ball() for j in range(1 - ctx.cap, ctx.cap)}

    def derivative(k: int) -> arb:
        weighted: arb = sum((sign**j * comb(k, j) * shifted[2 * j - k] for j in range(k + 1)), arb(0))
        return weighted / arb(2 * falls) ** k

    return from_derivatives(derivative, x)


def polynomial_range(terms: list[arb], offsets: Interval) -> Interval:
    """The values of sum(terms[k] * h^k) for h among the offsets."""
    radius = offsets.magnitude
    spread, tail = arb(0, 1) * radius, arb(0)
    for coefficient in reversed(terms[2:]):
        tail = tail * spread + coefficient
    slope, curvature = Interval.of(terms[1]) if len(terms) > 1 else ORIGIN, Interval.of(tail)
    rest = slope * offsets + curvature * offsets**2
    if curvature.is_positive or curvature.is_negative:
        # Completing the square is far tighter next to an extreme value.
        vertex = slope / (curvature + curvature)
        rest &= curvature * ((offsets + vertex) ** 2) - slope**2 / (Interval.of(4) * curvature)
    return Interval.of(terms[0]) + rest


Expander = Callable[[arb, int], list[arb]]


def taylor_model(expand: Expander, x: Interval, degree: int) -> tuple[list[arb], Interval]:
    """Coefficients and offsets h such that f(middle + h) lies in sum(c[k] * h^k), with Lagrange's remainder last."""
    remainder = expand(x.ball(), degree + 1)[degree]
    middle = x.middle
    return [*expand(middle, degree), remainder], x - Interval(middle, middle)
