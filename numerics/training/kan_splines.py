"""What a KAN's layer computes. This is the definition; `kan_numba` and `kan_triton` are its compiled twins.

Each edge is a B-spline on equal intervals, constant beyond its grid, plus a multiple of SiLU. A layer's `table` is
[runs, inputs, rows, outputs], with a row for each basis function and then one for SiLU. Its `grid` is
[runs, inputs, 2]: where each input's grid starts, and the intervals per unit length.
"""

from typing import NamedTuple

import torch
from torch import Tensor


class SplineLayer(NamedTuple):
    inputs: int
    outputs: int
    intervals: int
    degree: int  # 1 to 3
    silu: bool
    start: int  # of its table among a run's weights
    node: int  # of its first input among a run's grids

    @property
    def bases(self) -> int:
        return self.intervals + self.degree

    @property
    def rows(self) -> int:
        return self.bases + self.silu

    @property
    def end(self) -> int:
        return self.start + self.inputs * self.rows * self.outputs

    def table(self, weights: Tensor) -> Tensor:
        return weights[:, self.start : self.end].unflatten(1, (self.inputs, self.rows, self.outputs))

    def grid(self, grids: Tensor) -> Tensor:
        return grids[:, self.node : self.node + self.inputs]


def bases(position: Tensor, intervals: int, degree: int) -> tuple[Tensor, list[Tensor]]:
    """The first basis function that is active at each position, which is counted in intervals, and their values."""
    position = position.clamp(0, intervals)
    span = position.detach().nan_to_num().floor().clamp(max=intervals - 1)
    t = position - span
    values = [1 - t, t]
    for d in range(2, degree + 1):  # the Cox-de Boor recursion
        rising = [value * ((t + (d - 1 - j)) / d) for j, value in enumerate(values)]
        falling = [value - part for value, part in zip(values, rising, strict=True)]
        values = [falling[0], *map(torch.add, falling[1:], rising), rising[-1]]
    return span.long(), values


def active(layer: SplineLayer, grids: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
    """The rows that each entry of x [runs, points, inputs] uses, and their factors, along a new last axis."""
    first, density = layer.grid(grids)[:, None].unbind(-1)
    span, factors = bases((x - first) * density, layer.intervals, layer.degree)
    rows = span[..., None] + torch.arange(layer.degree + 1 + layer.silu, device=x.device)
    if layer.silu:
        factors.append(torch.nn.functional.silu(x).expand_as(span))
        rows[..., -1] = layer.bases
    return rows, torch.stack(factors, -1)


def edges(layer: SplineLayer, table: Tensor, grids: Tensor, x: Tensor) -> Tensor:
    """Each edge's function of its input: [runs, points, inputs, outputs]."""
    rows, factors = active(layer, grids, x)
    runs = torch.arange(len(table), device=x.device)[:, None, None, None]
    inputs = torch.arange(layer.inputs, device=x.device)[:, None]
    return (table[runs, inputs, rows] * factors[..., None]).sum(dim=3)


def forward(layer: SplineLayer, weights: Tensor, grids: Tensor, x: Tensor) -> Tensor:
    return edges(layer, layer.table(weights), grids, x).sum(dim=2)


@torch.enable_grad()
def to_inputs(layer: SplineLayer, weights: Tensor, grids: Tensor, x: Tensor, dy: Tensor) -> Tensor:
    """The gradient of the sum of dy * outputs by each run's inputs."""
    own = x.detach().expand(len(weights), -1, -1).requires_grad_()
    return torch.autograd.grad(forward(layer, weights, grids, own), own, dy)[0]
