"""A function on a box, from code or from samples, and its projections on lines."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import LinearNDInterpolator, NearestNDInterpolator, make_interp_spline
from scipy.ndimage import map_coordinates
from scipy.spatial import QhullError

from lemmacheck.numerics.ridgelet.kernels import gauss_rule
from lemmacheck.numerics.ridgelet.slices import TERMS, LegendreSeries
from lemmacheck.numerics.samples import Floats, as_rows, as_samples

Function = Callable[..., Any]  # of an array or a number for each input; several outputs come as a list
_GRID = 257  # a side of the table through which scattered samples are read
_SHARES, _WEIGHTS = gauss_rule([0, 1], 48)  # along a line


def _as_box(domain: ArrayLike) -> Floats:
    box = as_rows(domain, "the domain", 2)
    if len(box) > max(TERMS):
        raise ValueError(f"the transform is computed for up to {max(TERMS)} inputs, and not for {len(box)}")
    if (flat := box[:, 0] >= box[:, 1]).any():
        raise ValueError(f"input {flat.argmax() + 1} must range from a lower end to a higher one")
    return box


class Target:
    """The transform takes it to be 0 outside the domain, which is (low, high) or a list of such pairs."""

    def __init__(self, function: Function, domain: ArrayLike = (0, 1)) -> None:
        box = _as_box(domain)
        self._function, self.inputs, self.low, self.sides = function, len(box), box[:, 0], box[:, 1] - box[:, 0]
        middles = np.full((3, self.inputs), 0.5)
        try:
            function(*(self.low + self.sides * middles).T)
        except (TypeError, ValueError):  # as math.sin and `if x < 0` raise for an array
            self._function = lambda *x: list(np.reshape(list(map(function, *x)), (len(x[0]), -1)).T)
        self.outputs = self.on_unit_box(middles).shape[1]

    @staticmethod
    def of_samples(x: ArrayLike, y: ArrayLike) -> "Target":
        """Linear between the samples, on the least box that holds them. Values at one point are averaged."""
        points, values = as_samples(x, y)
        if points.shape[1] > 2:
            raise ValueError(f"samples may have one or two inputs, and not {points.shape[1]}; give a function instead")
        box = _as_box(np.column_stack([points.min(axis=0), points.max(axis=0)]))
        distinct, places, counts = np.unique(points, axis=0, return_inverse=True, return_counts=True)
        means = np.column_stack([np.bincount(places.ravel(), column) / counts for column in values.T])
        if len(box) == 1:
            line = make_interp_spline(distinct[:, 0], means, k=1)
            return Target(lambda t: list(line(t).T), box)
        low, sides = box[:, 0], box[:, 1] - box[:, 0]
        tables = _tabulated((distinct - low) / sides, means)

        def read(*at: Floats) -> list[Floats]:
            cells = ((np.column_stack(at) - low) / sides).T * (_GRID - 1)
            return [map_coordinates(table, cells, order=1, mode="nearest") for table in tables]

        return Target(read, box)

    def on_unit_box(self, u: Floats) -> Floats:
        """[points, outputs], at the points that these become when the unit box is stretched over the domain."""
        x = self.low + self.sides * u
        given = self._function(*x.T.copy())
        if isinstance(given, np.ndarray) and given.ndim == 2:
            given = list(given.T if len(given) == len(x) else given)
        parts = given if isinstance(given, list | tuple) else [given]
        if not parts or any(np.shape(part) not in ((), (len(x),)) or np.iscomplexobj(part) for part in parts):
            raise ValueError("the function must give a real value for each point, or a list of those for each output")
        values: Floats = np.column_stack([np.broadcast_to(part, len(x)) for part in parts]).astype(np.float64)
        if not np.isfinite(values).all():
            raise ValueError(f"the function is not finite at {x[np.argwhere(~np.isfinite(values))[0, 0]].tolist()}")
        return values

    @cached_property
    def _series(self) -> LegendreSeries:
        return LegendreSeries(self.on_unit_box, self.inputs)

    def projection(self, direction: Floats, offsets: Floats) -> Floats:
        """The density of direction . u under the measure f du, at those values: [offsets, outputs]."""
        if self.inputs == 1:
            return self.on_unit_box(offsets[:, None] / direction) / abs(float(direction[0]))
        if self.inputs > 2:
            return self._series.projection(direction, offsets)
        steep = int(np.abs(direction).argmax())
        across, along = direction[steep], direction[1 - steep]
        # Each line is followed by the other coordinate, over the range where this one is in [0, 1].
        ends = (offsets[:, None] - [0, across]) / along if abs(along) > 1e-9 else np.tile([0, 1], (len(offsets), 1))
        first, last = np.sort(np.clip(ends, 0, 1)).T
        u = np.empty((len(offsets), len(_SHARES), 2))
        u[..., 1 - steep] = first[:, None] + (last - first)[:, None] * _SHARES
        u[..., steep] = np.clip((offsets[:, None] - along * u[..., 1 - steep]) / across, 0, 1)
        values = self.on_unit_box(u.reshape(-1, 2)).reshape(len(offsets), len(_SHARES), -1)
        return np.asarray(_WEIGHTS @ values * ((last - first) / abs(across))[:, None])


def _tabulated(u: Floats, values: Floats) -> Floats:
    """[outputs, grid, grid]. Outside the samples' convex hull, the nearest one gives the value."""
    grid = np.moveaxis(np.indices((_GRID, _GRID)), 0, -1) / (_GRID - 1)
    try:
        table = LinearNDInterpolator(u, values)(grid)
    except QhullError:
        raise ValueError("the samples lie on one line; give the position along it as the one input") from None
    outside = np.isnan(table[..., 0])
    table[outside] = NearestNDInterpolator(u, values)(grid[outside])
    return np.ascontiguousarray(np.moveaxis(table, -1, 0))
