"""Estimates of integrals and sums from their bodies' values at fixed places. They take a hundredth of the time of an
enclosure, and guide the search alone. Where an estimate is in doubt there is none."""

from collections.abc import Callable
from functools import cache

from flint import arb, ctx

Body = Callable[[list[arb]], list[arb]]  # its values at some places
_STEPS_PER_UNIT, _REACH = 16, 4  # of the trapezoidal rule, after the double-exponential change of variable
_NODE_BITS = 192
_TOLERATED = 1e-6  # the estimated error, as a share of the integral of the body's size
_SERIES_TERMS, _LAST_TERMS, _NEGLIGIBLE = 128, 8, 1e-20
_MOST_TERMS = 2000


@cache
def _nodes() -> list[tuple[arb, arb]]:
    """Places from nearly 0 to nearly oo, with their weights."""
    with ctx.workprec(_NODE_BITS):
        steps = [arb(k) / _STEPS_PER_UNIT for k in range(-_REACH * _STEPS_PER_UNIT, _REACH * _STEPS_PER_UNIT + 1)]
        places = [(2 * step.sinh()).exp().mid() for step in steps]
        return [(u, (2 * u * step.cosh() / _STEPS_PER_UNIT).mid()) for u, step in zip(places, steps, strict=True)]


def _places(lower: arb | None, upper: arb | None) -> list[tuple[arb, arb]]:
    if lower is not None and upper is not None:
        length = upper - lower
        return [(lower + length * u / (1 + u), length * weight / (1 + u) ** 2) for u, weight in _nodes()]
    if lower is not None:
        return [(lower + u, weight) for u, weight in _nodes()]
    if upper is not None:
        return [(upper - u, weight) for u, weight in _nodes()]
    return [((u - 1 / u) / 2, weight * (1 + 1 / u**2) / 2) for u, weight in _nodes()]


def integral(body: Body, lower: arb | None, upper: arb | None) -> arb | None:
    """None stands for an infinite limit. The error is judged by the rule with half as many places."""
    places = _places(lower, upper)
    terms = [value * weight for value, (_, weight) in zip(body([x for x, _ in places]), places, strict=True)]
    fine, coarse, size = sum(terms, arb(0)), 2 * sum(terms[::2], arb(0)), sum(map(abs, terms), arb(0))
    error = abs(fine - coarse) + _STEPS_PER_UNIT * (abs(terms[0]) + abs(terms[-1]))
    return fine + arb(0, 1) * error if error < _TOLERATED * size else None


def series(body: Body, lower: arb | None, upper: arb | None) -> arb | None:
    if lower is None or not lower.is_integer() or not (upper is None or upper.is_integer()):
        return None
    if upper is not None and not upper - lower < _MOST_TERMS:
        return None
    terms = body([lower + k for k in range(_SERIES_TERMS if upper is None else int((upper - lower).fmpz()) + 1)])
    found = sum(terms, arb(0))
    if upper is not None:
        return found if found.is_finite() else None
    last = sum(map(abs, terms[-_LAST_TERMS:]), arb(0))
    is_over = 0 < last < _NEGLIGIBLE * sum(map(abs, terms), arb(0))
    return found + arb(0, 1) * _SERIES_TERMS * last if is_over else None
