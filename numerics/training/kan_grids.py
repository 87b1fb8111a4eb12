"""Where a KAN's grids lie, and its splines on other grids."""

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.linalg import splu
from torch import Tensor

from lemmacheck.numerics.training import kan_splines
from lemmacheck.numerics.training.kan_splines import SplineLayer

_SAMPLES = 4  # in each interval
_STIFFNESS = 1e-8  # enough to settle the coefficients that no sample reaches


def covering(low: Tensor, high: Tensor, intervals: int, margin: float = 0.0) -> Tensor:
    """Grids on those ranges, each widened at both ends by that share of its length."""
    return torch.stack([low - margin * (high - low), intervals / ((1 + 2 * margin) * (high - low))], dim=-1)


def ranges(values: Tensor) -> tuple[Tensor, Tensor]:
    """Of each column. One that is constant, or nearly so, gets some room."""
    low, high = values.amin(dim=-2), values.amax(dim=-2)
    room = (1 + low.abs()) * (high - low <= 64 * torch.finfo(values.dtype).eps * low.abs())
    return low - room, high + room


def differences(count: int, order: int) -> sparse.csr_array:
    """The matrix that takes that many coefficients to their differences of that order."""
    matrix = sparse.eye_array(count, format="csr")
    for _ in range(order):
        matrix = matrix[1:] - matrix[:-1]
    return matrix


def refitted(
    old: SplineLayer, weights: Tensor, grids: Tensor, new: SplineLayer, low: Tensor, high: Tensor, margin: float
) -> Tensor:
    """The table on the grids `covering(low, high, new.intervals, margin)` that is nearest the old one on those ranges.

    Within the margins the splines go on smoothly.
    """
    count = _SAMPLES * max(old.intervals, new.intervals)
    shares = torch.linspace(0, 1, count + 1, dtype=torch.float64)
    span, values = kan_splines.bases((shares + margin) / (1 + 2 * margin) * new.intervals, new.intervals, new.degree)
    columns = (span[:, None] + torch.arange(len(values))).flatten().numpy()
    rows = np.arange(count + 1).repeat(len(values))
    design = sparse.csr_array((torch.stack(values, 1).flatten().numpy(), (rows, columns)), (count + 1, new.bases))
    bends = differences(new.bases, min(3, new.degree + 1))

    points = torch.lerp(low[:, None], high[:, None], shares.to(low)[:, None])
    wanted = kan_splines.edges(old._replace(silu=False), old.table(weights), grids, points).transpose(0, 1)
    right = design.T @ wanted.flatten(1).double().cpu().numpy()
    solved = splu((design.T @ design + _STIFFNESS * bends.T @ bends).tocsc()).solve(right)
    splines = torch.from_numpy(solved).to(weights).unflatten(1, wanted.shape[1:]).permute(1, 2, 0, 3)
    return torch.cat([splines, old.table(weights)[:, :, old.bases :]], dim=2)
