"""Lines and parabolas near a function, on many ranges at once, with certified errors.

No library function is trusted. Values come from a table of Taylor polynomials that Arb has worked out.
"""

import math
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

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
_TERMS, _SPARE_TERMS = 10, 16
_CELLS = 8  # in a unit of length; cell k is centred on k/8
_REACHES = (2, 4, 8, 16, 32, 64)
_NARROW, _NARROWEST = 0.25, 2.0**-16  # radii
_NODE = 7 / 8  # the parabola meets the function at the centre, and this share of the radius to either side
_NODE_ERROR = 0.0431  # the most that |s(s^2 - 49/64)|/6 is on [-1, 1]
_NODE_GROWTH = 2  # errors at the nodes move the parabola by less than so many times their size
_GRID, _SAMPLES = 512, 15  # points in a unit of length, and how many of them a wide range is fitted to
_MARGIN = 0.05  # by which those may reach beyond the range
_OFFSETS = np.arange(_SAMPLES) - float(_SAMPLES // 2)
# Least squares, with more weight at the ends, come close to the least largest error. Any fit would be sound.
_FITS = np.polynomial.polynomial.polyfit(
    _OFFSETS, np.eye(_SAMPLES), 2, w=(1.1 - (2 * _OFFSETS / (_SAMPLES - 1)) ** 2) ** -0.2
)[1:]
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
    with ctx.workprec(2 * PRECISION):
        centre, unknown = arb(index) / _CELLS, (math.nan,) * (_TERMS + 1)
        whole = centre + arb(0, 0.501 / _CELLS)
        box = Evaluator({ARGUMENT: Interval.of(whole)})
        try:
            if box.may_hold(rough(function, ARGUMENT.free)):
                return unknown
            series = taylor.coefficients(function, ARGUMENT, centre, _TERMS + _SPARE_TERMS, box)
            series.append(taylor.coefficients(function, ARGUMENT, whole, len(series) + 1, box)[-1])
        except (NoSeries, Empty):
            return unknown
        # Series on a whole cell are far too wide, so that one is pushed back behind more terms.
        balls, last = series[:_TERMS], arb(0)
        for k in range(len(series) - 1, _TERMS - 1, -1):
            last = last * (whole - centre) + series[k] * math.comb(k, _TERMS)
        # `_table` allows each coefficient an error of this size.
        return (*map(float, balls), float(abs(last).upper())) if all(b.rad() < 2.0**-70 for b in balls) else unknown


class _Table(NamedTuple):
    reach: int  # it serves from -reach to reach
    coefficients: Floats  # by power and cell
    # These bounds hold on runs of cells, and are by first and last cell.
    errors: Floats  # of a value that is computed, at a point that is rounded
    second: Floats  # the size of that derivative
    third: Floats
    grid: Floats  # the values at each multiple of 1/_GRID

    def cells(self, lower: Floats, upper: Floats) -> NDArray[np.intp]:
        first, last = (np.rint(end * _CELLS).astype(np.intp) + self.reach * _CELLS for end in (lower, upper))
        return first * len(self.errors) + last


def _values(coefficients: Floats, points: Floats) -> Floats:
    nearest = np.rint(points * _CELLS)
    offsets, cells = points - nearest / _CELLS, nearest.astype(np.intp) + coefficients.shape[1] // 2
    found: Floats = coefficients[-1].take(cells)
    for row in coefficients[-2::-1]:
        found *= offsets
        found += row.take(cells)
    return found


@lru_cache(maxsize=32)
def _table(function: Expr, reach: int) -> _Table:
    cells = np.array([_cell(function, k) for k in range(-reach * _CELLS, reach * _CELLS + 1)]).T.copy()
    sizes, half = (np.abs(cells) + 2.0**-70) * INFLATION, 0.501 / _CELLS
    powers = np.cumprod([1.0, *[half] * _TERMS])
    size, first, second, third = (
        np.prod([(_POWERS - k) / half for k in range(n)], axis=0) * powers @ sizes for n in range(4)
    )
    errors = sizes[-1] * powers[-1] + 2.0**-47 * size + 2.0**-51 * reach * first + 2.0**-68
    rows = np.where(errors < 1e-10 * (1 + size), errors, np.nan), second, third
    errors, second, third = (
        np.maximum.accumulate(np.triu(np.tile(row * INFLATION, (len(row), 1))), axis=1) for row in rows
    )
    grid = _values(cells[:-1], np.arange(-reach * _GRID, reach * _GRID + 1) / _GRID)
    return _Table(reach, cells[:-1], errors, second, third, grid)


def _table_for(function: Expr, centre: Floats, radius: Floats) -> _Table:
    farthest = float((np.abs(centre) + radius).max()) + _MARGIN
    return _table(function, next(reach for reach in _REACHES if reach > farthest))


def _flattened(parabolas: Parabolas, radius: Floats) -> Parabolas:
    height, slope, bend, error = parabolas
    half = bend * radius * radius / 2
    return Parabolas(height + half, slope, 0 * bend, (error + np.abs(half)) * INFLATION + ROUNDING * np.abs(height))


def _through_three_points(function: Expr, centre: Floats, radius: Floats) -> tuple[Parabolas, Parabolas]:
    wider = np.maximum(radius, _NARROWEST)
    table, step = _table_for(function, centre, wider), _NODE * wider
    left, middle, right = (_values(table.coefficients, points) for points in (centre - step, centre, centre + step))
    cells = table.cells(centre - wider, centre + wider)
    error = _NODE_GROWTH * table.errors.take(cells) + _NODE_ERROR * table.third.take(cells) * wider * wider * wider
    slope, bend = (right - left) / (2 * step), (right + left - 2 * middle) / (2 * step * step)
    found = Parabolas(middle, slope, bend, error * INFLATION)
    return found, _flattened(found, radius)


def _fitted(function: Expr, centre: Floats, radius: Floats) -> tuple[Parabolas, Parabolas]:
    """To values on the grid. Between two of them, a function is within width^2/8 times its second derivative of its
    chord."""
    table, half = _table_for(function, centre, radius), _SAMPLES // 2
    middle, stride = np.rint(centre * _GRID), np.ceil((radius * _GRID + 1) / half)
    values = table.grid.take((middle + table.reach * _GRID + stride * _OFFSETS[:, None]).astype(np.intp))
    step, shift = stride / _GRID, centre - middle / _GRID
    cells = table.cells(middle / _GRID - half * step, middle / _GRID + half * step)
    slope, bend = _FITS @ values
    doubt = table.errors.take(cells) + table.second.take(cells) * step * step / 8
    doubt += ROUNDING * (np.abs(values).max(axis=0) + half * (np.abs(slope) + half * np.abs(bend)))

    def near(slope: Floats, bend: Floats, misses: Floats) -> Parabolas:
        low, high, t = misses.min(axis=0), misses.max(axis=0), shift / step
        error = ((high - low) / 2 + doubt + np.abs(bend) / 4) * INFLATION
        return Parabolas(
            (low + high) / 2 + (slope + bend * t) * t, (slope + 2 * bend * t) / step, bend / (step * step), error
        )

    values -= slope * _OFFSETS[:, None]
    return near(slope, bend, values - bend * (_OFFSETS * _OFFSETS)[:, None]), near(slope, 0 * bend, values)


def _from_arb(function: Expr, centre: Floats, radius: Floats) -> tuple[Parabolas, Parabolas]:
    """Slower, but it serves on any range, and next to a singularity."""
    radius, zeros = np.maximum(radius, 1e-100), np.zeros_like(centre)
    line = Model(centre, radius[None], zeros[None], zeros, np.abs(centre) + radius)
    near = line.apply(partial(_approximation, function))
    slope, bend = near.linear[0] / radius, near.square[0] / (radius * radius)
    found = Parabolas(near.constant, slope, bend, (near.error + ROUNDING * near.size) * INFLATION)
    return found, _flattened(found, radius)


def approximations(function: Expr, centre: Floats, radius: Floats) -> tuple[Parabolas, Parabolas]:
    """Parabolas, and lines. They hold wherever the function is defined. Where there are none, the error is nan."""
    if function is SQUARE:
        exact = Parabolas(centre * centre, 2 * centre, np.ones_like(centre), ROUNDING * centre * centre)
        return exact, _flattened(exact, radius)
    is_tabled, is_narrow = np.abs(centre) + radius < _REACHES[-1] - 2 * _MARGIN, radius < _NARROW
    found = np.full((2, 4, *centre.shape), np.nan)
    for method, where in (
        (_through_three_points, is_tabled & is_narrow),
        (_fitted, is_tabled & ~is_narrow),
        (_from_arb, None),
    ):
        chosen = np.flatnonzero(np.isnan(found[0, 3]) if where is None else where)
        if len(chosen):
            found.reshape(2, 4, -1)[:, :, chosen] = method(function, centre.take(chosen), radius.take(chosen))
    return Parabolas(*found[0]), Parabolas(*found[1])
