"""Asks Clarabel how nearly some combination of forms is positive semidefinite, at several samples at once."""

from math import sqrt
from typing import NamedTuple

import clarabel
import numpy as np
from scipy import sparse

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.search.semidefinite import conic_solution

_OFF = 1e-6


class ConeSizes(NamedTuple):
    """How many rows must vanish, how many must not be negative, and the size of the matrix in the rest. It is stored as
    the coefficients of a quadratic form, column by column down to the diagonal."""

    zeros: int
    signs: int
    size: int

    @property
    def scales(self) -> Floats:
        triangle = [1 if i == j else 1 / sqrt(2) for j in range(self.size) for i in range(j + 1)]
        return np.concatenate([np.ones(self.zeros + self.signs), triangle])


class Nearest(NamedTuple):
    weights: Floats  # by sample and column
    shortfalls: Floats  # by sample: how much had to be added to the diagonal


def nearest(start: Floats, columns: Floats, cones: ConeSizes, costs: Floats, seconds: float) -> Nearest | None:
    """Makes start + columns @ weights lie in the cones once the least shortfall is added to the
    diagonal. The first index of `start` and `columns` is the sample's."""
    count, _, width = columns.shape
    scales = cones.scales
    lift = (scales == 1) * (np.arange(len(scales)) >= cones.zeros + cones.signs)
    blocks = np.zeros((count, len(scales) + 1, width + 1))
    blocks[:, :-1, :-1], blocks[:, :-1, -1], blocks[:, -1, -1] = -columns * scales[:, None], -1.0 * lift, -1
    right = np.concatenate([start * scales, np.zeros((count, 1))], axis=1)
    sample, column, row = np.nonzero(blocks.transpose(0, 2, 1))
    ends = np.searchsorted(sample * (width + 1) + column, np.arange(count * (width + 1) + 1))
    entries = blocks[sample, row, column], sample * right.shape[1] + row, ends
    matrix = sparse.csc_matrix(entries, shape=(right.size, count * (width + 1)))
    one = [clarabel.ZeroConeT(cones.zeros), clarabel.NonnegativeConeT(cones.signs)]
    one += [*[clarabel.PSDTriangleConeT(cones.size)] * bool(cones.size), clarabel.NonnegativeConeT(1)]
    found = conic_solution(np.tile([*costs, 1], count), matrix, right.ravel(), one * count, seconds)
    if found is None:
        return None
    values, rooms = found.reshape(count, -1), (right.ravel() - matrix @ found).reshape(count, -1)
    is_met = (
        np.abs(rooms[:, : cones.zeros]).max(initial=0) < _OFF
        and rooms[:, : cones.zeros + cones.signs].min(initial=0) > -_OFF
    )
    return Nearest(values[:, :-1], values[:, -1]) if is_met else None
