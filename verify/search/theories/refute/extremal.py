"""Vectors and values, in few dimensions, at which forms in their inner products are positive with most to spare."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lemmacheck.verify.runtime.deadline import Deadline, off_the_clock
from lemmacheck.verify.search.central_path import GramForms, PathPoint, central_path
from lemmacheck.verify.search.theories.refute.arrays import Numbers

_LARGEST_TRACE = 4  # for each vector of a counterexample, in units of the claim's largest constant
_SHARP_TRACE, _MOST_WIDENINGS = 1e3, 4  # for a worst case, in units that grow for as long as this holds it back
_NEGLIGIBLE = 1e-3  # as a share of the duality gap
_ROUGH, _CLOSE = 1e-2, 5e-8  # shares of the optimum by which a counterexample, and a worst case, may fall short
_FEW_DIMENSIONS, _MOST_MOVES = 3, 8
_AIM, _ENOUGH = 8, 2  # the room that polishing aims at, and that it settles for, in units of floating point's noise
_HOPELESS = 1e-12  # the residual at which linear inequalities are taken to have no solution


class Configuration(NamedTuple):
    """Rounding may take the forms down to their floors."""

    vectors: Numbers  # as rows
    values: Numbers
    floors: Numbers

    def room(self, forms: GramForms, noise: float = 1) -> Numbers:
        """What each form has above its floor, less that multiple of floating point's error."""
        gram = self.vectors @ self.vectors.T
        return np.asarray(forms.at(gram, self.values) - self.floors - noise * forms.noise(gram, self.values))


def _feasible_points(
    forms: GramForms, shares: Numbers, reach: float, precision: float, deadline: Deadline
) -> list[PathPoint]:
    """Those, best first, on the way to the largest t for which each form is at least its share of t. That is their last
    value. Neither t nor the matrix's trace exceeds the reach."""
    size, weights = forms.grams.shape[1], np.column_stack([forms.weights, -shares])
    t = np.eye(weights.shape[1])[-1]
    program = GramForms(
        np.concatenate([np.zeros((1, size, size)), forms.grams, [np.zeros((size, size)), -np.eye(size)]]),
        np.vstack([t, weights, -t, 0 * t]),
        np.concatenate([[0], forms.constants, [reach, reach]]),
    )
    found = []
    for point in central_path(program, deadline):
        if point.excess < point.gap * _NEGLIGIBLE:
            found.append(point)
            if point.gap < precision * abs(point.objective):
                break
    return found[::-1]


def _flattened(point: PathPoint, size: int, floors: Numbers) -> Configuration:
    """In that many of its most important directions."""
    return Configuration(point.root @ np.linalg.svd(point.root).Vh[:size].T, point.values[:-1], floors)


def _shortest_move(slopes: Numbers, wanted: Numbers) -> Numbers | None:
    """With slopes @ move >= wanted, by Lawson and Hanson's reduction to least squares."""
    with off_the_clock():
        from scipy.optimize import nnls
    lengths = np.linalg.norm(slopes, axis=1)
    lengths = np.where(lengths > 0, lengths, 1)
    scale = (wanted / lengths).max()
    matrix = np.vstack([slopes.T, wanted / scale]) / lengths
    last = np.eye(len(matrix))[-1]
    with suppress(RuntimeError, ValueError):
        left = last - matrix @ nnls(matrix, last)[0]
        return np.asarray(-scale * left[:-1] / left[-1]) if left[-1] > _HOPELESS else None
    return None


def _polished(forms: GramForms, start: Configuration) -> Configuration | None:
    """By Newton's method, one nearby in as many dimensions at which each form is above its floor."""
    found, (lengths, heights) = start, forms.units()
    count, scales = start.vectors.size, np.concatenate([lengths.repeat(start.vectors.shape[1]), heights])
    for _ in range(_MOST_MOVES):
        if found.room(forms, _ENOUGH).min() > 0:
            return found
        slopes = ((forms.grams + forms.grams.mT) @ found.vectors).reshape(-1, count)
        if (move := _shortest_move(np.hstack([slopes, forms.weights]) * scales, -found.room(forms, _AIM))) is None:
            break
        move *= scales
        vectors = found.vectors + move[:count].reshape(found.vectors.shape)
        found = found._replace(vectors=vectors, values=found.values + move[count:])
    return None


def with_room(forms: GramForms, deadline: Deadline) -> Iterator[Configuration]:
    """Candidates for making all the forms positive, in ever more dimensions."""
    ones, size = np.ones(len(forms.constants)), len(forms.grams[0])
    reach = _LARGEST_TRACE * size * max(1, np.abs(forms.constants).max())
    for point in _feasible_points(forms, ones, reach, _ROUGH, deadline)[:1]:
        if point.objective > 0:
            yield from (_flattened(point, k + 1, ones * point.objective / 8) for k in range(size))


def _towards_the_top(forms: GramForms, shares: Numbers, deadline: Deadline) -> list[PathPoint]:
    """As `_feasible_points`, with t in the unit of the first form."""
    lengths, heights = forms.units()
    best: list[PathPoint] = []
    for _ in range(_MOST_WIDENINGS):
        scaled = forms.in_units(lengths, heights)
        unit = scaled.lengths()[0]
        if not (points := _feasible_points(scaled, shares * unit, _SHARP_TRACE, _CLOSE, deadline)):
            break
        if best and points[0].objective * unit <= best[0].objective + best[0].gap:
            break
        best = [
            x._replace(
                root=x.root * lengths[:, None],
                values=x.values * [*heights, unit],
                gap=x.gap * unit,
                objective=x.objective * unit,
            )
            for x in points
        ]
        if points[0].multipliers[-2:].sum() * _SHARP_TRACE < points[0].gap:
            break
        lengths = lengths * np.sqrt(np.maximum(points[0].gram.diagonal(), 1))
        heights = heights * np.maximum(np.abs(points[0].values[:-1]), 1)
    return best


def at_their_highest(forms: GramForms, targets: int, is_likely: Numbers, deadline: Deadline) -> Iterator[Configuration]:
    """Candidates, best first, for raising the least of the first few forms while the others stay positive.

    Those forms that are likely to matter are solved for alone at first, which is much quicker."""
    shares, size = 1.0 * (np.arange(len(is_likely)) < targets), len(forms.grams[0])
    points: list[PathPoint] = []
    for rows in (is_likely, slice(None))[int(is_likely.all()) :]:
        points = _towards_the_top(GramForms(*(part[rows] for part in forms)), shares[rows], deadline)
        for point in points[:1]:
            floors = shares * (point.objective - 2 * _CLOSE * abs(point.objective))
            starts = (_flattened(point, k + 1, floors) for k in range(min(size, _FEW_DIMENSIONS)))
            yield from filter(None, (_polished(forms, start) for start in starts))
    yield from (_flattened(point, size, shares * (point.objective - point.gap / 4)) for point in points)
