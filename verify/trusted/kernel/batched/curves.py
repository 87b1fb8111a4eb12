"""Lines and parabolas near a function, on many ranges at once, with certified errors.

No library function is trusted. Values come from a table of Taylor polynomials that Arb has worked out.
"""

import math
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from flint import arb, ctx

from lemmacheck.numerics.certified.interval import Empty, Interval
from lemmacheck.numerics.certified.quadratic_models import Floats, Model
from lemmacheck.numerics.certified.series import NoSeries
from lemmacheck.verify.trusted.kernel.batched.batches import _approximation
from lemmacheck.verify.trusted.kernel.case import PRECISION
from lemmacheck.verify.trusted.kernel.enclose import taylor
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.activations import ARGUMENT
from lemmacheck.verify.trusted.terms.calculus import rough
from lemmacheck.verify.trusted.terms.tree import Expr

SQUARE = ARGUMENT**2
_TERMS = 10
_CELLS = 8  # in a unit of length; cell k is centred on k/8
_FARTHEST, _WIDEST, _NARROWEST = 32, 2.0, 2.0**-16  # of the ranges that the table serves; the last two are radii
_NODE = 7 / 8  # the parabola meets the function at the centre, and this share of the radius to either side
_NODE_ERROR = 0.0431  # the most that |s(s^2 - 49/64)|/6 is on [-1, 1]
_NODE_GROWTH = 2  # errors at the nodes move the parabola by less than so many times their size
_PIECES = 4
_POWERS = np.arange(_TERMS + 1)
ROUNDING, INFLATION = 2.0**-46, 1 + 2.0**-42  # each covers a hundred roundings


class Parabolas(NamedTuple):
    """At a distance d from the centre, the function is within the error of height + slope*d + bend*d^2."""

    height: Floats
    slope: Floats
    bend: Floats
    error: Floats


@lru_cache(maxsize=1 << 15)
def _cell(function: Expr, index: int) -> tuple[float, ...]:
    """The Taylor coefficients at its centre, and then a bound on the next one throughout it."""
    with ctx.workprec(PRECISION + 32):
        centre, unknown = arb(index) / _CELLS, (math.nan,) * (_TERMS + 1)
        whole = centre + arb(0, 0.501 / _CELLS)
        box = Evaluator({ARGUMENT: Interval.of(whole)})
        try:
            if box.may_hold(rough(function, ARGUMENT.free)):
                return unknown
            balls = taylor.coefficients(function, ARGUMENT, centre, _TERMS, box)
            last = taylor.coefficients(function, ARGUMENT, whole, _TERMS + 1, box)[_TERMS]
        except (NoSeries, Empty):
            return unknown
        # `_table` allows each coefficient an error of this size.
        return (*map(float, balls), float(abs(last).upper())) if all(b.rad() < 2.0**-70 for b in balls) else unknown


class _Table(NamedTuple):
    coefficients: Floats  # by power and cell
    errors: Floats  # by first and last cell: of a value that is computed, at a point that is rounded
    wiggles: Floats  # likewise: the largest size of the third derivative


@lru_cache(maxsize=32)
def _table(function: Expr, reach: int) -> _Table:
    cells = np.array([_cell(function, k) for k in range(-reach * _CELLS, reach * _CELLS + 1)]).T
    sizes, half = (np.abs(cells) + 2.0**-70) * INFLATION, 0.501 / _CELLS
    powers = np.cumprod([1.0, *[half] * _TERMS])
    size, steepness = powers @ sizes, (_POWERS * powers / half) @ sizes
    errors = (sizes[-1] * powers[-1] + 2.0**-47 * size + 2.0**-51 * reach * steepness + 2.0**-68) * INFLATION
    errors = np.where(errors < 1e-10 * (1 + size), errors, np.nan)
    wiggles = (_POWERS * (_POWERS - 1) * (_POWERS - 2) * powers / (half * half * half)) @ sizes * INFLATION
    greatest = (np.maximum.accumulate(np.triu(np.tile(row, (len(row), 1))), axis=1) for row in (errors, wiggles))
    return _Table(cells[:-1].copy(), *greatest)


def _values(table: _Table, reach: int, points: Floats) -> Floats:
    nearest = np.rint(points * _CELLS)
    offsets, cells = points - nearest / _CELLS, nearest.astype(np.intp) + reach * _CELLS
    found: Floats = table.coefficients[-1].take(cells)
    for row in table.coefficients[-2::-1]:
        found *= offsets
        found += row.take(cells)
    return found


def _from_table(function: Expr, centre: Floats, radius: Floats) -> Parabolas:
    """The error is nan where the table does not serve."""
    radius = np.maximum(radius, _NARROWEST)
    served = (radius <= _WIDEST) & (np.abs(centre) + radius < _FARTHEST)
    centre, radius = np.where(served, centre, 0), np.where(served, radius, _NARROWEST)
    reach = 1 << max(math.frexp(float((np.abs(centre) + radius).max()))[1], 1)
    table, step = _table(function, reach), _NODE * radius
    left, middle, right = (_values(table, reach, points) for points in (centre - step, centre, centre + step))
    first, last = (np.rint(end * _CELLS).astype(np.intp) + reach * _CELLS for end in (centre - radius, centre + radius))
    cells = first * len(table.errors) + last
    error = _NODE_GROWTH * table.errors.take(cells) + _NODE_ERROR * table.wiggles.take(cells) * radius * radius * radius
    slope, bend = (right - left) / (2 * step), (right + left - 2 * middle) / (2 * step * step)
    return Parabolas(middle, slope, bend, np.where(served, error * INFLATION, np.nan))


def _from_arb(function: Expr, centre: Floats, radius: Floats) -> Parabolas:
    """Slower, but it serves on any range, and next to a singularity."""
    radius, zeros = np.maximum(radius, 1e-100), np.zeros_like(centre)
    line = Model(centre, radius[None], zeros[None], zeros, np.abs(centre) + radius)
    near = line.apply(partial(_approximation, function))
    slope, bend = near.linear[0] / radius, near.square[0] / (radius * radius)
    return Parabolas(near.constant, slope, bend, (near.error + ROUNDING * near.size) * INFLATION)


def parabolas(function: Expr, centre: Floats, radius: Floats) -> Parabolas:
    """They hold wherever the function is defined. An error that is nan means that none was found."""
    if function is SQUARE:
        return Parabolas(centre * centre, 2 * centre, np.ones_like(centre), ROUNDING * centre * centre)
    found = _from_table(function, centre, radius)
    if (missing := ~np.isfinite(found.error)).any():
        for whole, part in zip(found, _from_arb(function, centre[missing], radius[missing]), strict=True):
            whole[missing] = part
    return found


def parallel_lines(function: Expr, lower: Floats, upper: Floats) -> tuple[Floats, Floats, Floats]:
    """A slope, and the least and the most that the function can exceed slope*z by, for z between the ends."""
    shares = (np.arange(_PIECES) + 0.5) / _PIECES
    centre = lower + (upper - lower) * shares.reshape(-1, *[1] * lower.ndim)
    radius = (upper - lower) / (2 * _PIECES) + ROUNDING * (np.abs(lower) + np.abs(upper)) + 0 * centre
    height, slopes, bend, error = parabolas(function, centre, radius)
    slope = slopes.mean(axis=0)
    curved, level = bend * radius * radius, height - slope * centre
    size = np.abs(height) + np.abs(slope * centre) + (np.abs(slopes) + np.abs(slope)) * radius + np.abs(curved)
    spread = (np.abs(slopes - slope) * radius + error) * INFLATION + ROUNDING * size
    return (
        slope,
        (level + np.minimum(curved, 0) - spread).min(axis=0),
        (level + np.maximum(curved, 0) + spread).max(axis=0),
    )
