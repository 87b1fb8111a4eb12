"""A KAN's Jacobian. Each row holds only the derivatives by the weights that are active at its point."""

from collections.abc import Sequence

import torch
from torch import Tensor

from lemmacheck.numerics.training import kan_passes, kan_splines
from lemmacheck.numerics.training.ensemble import Slopes
from lemmacheck.numerics.training.kan_splines import SplineLayer

_DENSEST = 0.4  # the share of active weights above which a matrix product is faster than the sparse loop


class SparseSlopes(Slopes):
    """`columns` and `values` are [runs, points * outputs, active weights], and the columns of a row increase."""

    def __init__(self, columns: Tensor, values: Tensor, parameters: int) -> None:
        self._columns, self._values, self._parameters = columns, values, parameters

    def dense(self) -> Tensor:
        return self._values.new_zeros(*self._values.shape[:2], self._parameters).scatter_(
            2, self._columns, self._values
        )

    def fastest(self) -> Slopes:
        # On a GPU, the sums of `transposed_times` would round differently from run to run.
        is_sparse = self._values.is_cpu and self._values.shape[2] < _DENSEST * self._parameters
        return self if is_sparse else Slopes(self.dense())

    def normal(self) -> Tensor:
        from lemmacheck.numerics.training.kan_numba import normal_matrix

        return normal_matrix(self._columns, self._values, self._parameters)

    def times(self, step: Tensor) -> Tensor:
        return torch.linalg.vecdot(step.gather(1, self._columns.flatten(1)).view_as(self._values), self._values)

    def transposed_times(self, errors: Tensor) -> Tensor:
        products = (self._values * errors[..., None]).flatten(1)
        return errors.new_zeros(len(errors), self._parameters).scatter_add_(1, self._columns.flatten(1), products)


def linearised(
    layers: Sequence[SplineLayer], weights: Tensor, grids: Tensor, x: Tensor, emphasis: Tensor | None
) -> tuple[Tensor, SparseSlopes]:
    """The outputs, and the slopes of emphasis * outputs."""
    *inputs, y = kan_passes.node_values(layers, weights, grids, x)
    ends = torch.diag_embed(torch.ones_like(y) if emphasis is None else emphasis.expand_as(y))
    # Points do not interact, so one backward pass for each output gives every point's own derivatives.
    pulls = [kan_passes.node_slopes(layers, weights, grids, inputs, end) for end in ends.unbind(2)]
    columns, values = [], []
    for layer, z, *pull in zip(layers, inputs, *pulls, strict=True):
        rows, factors = kan_splines.active(layer, grids, z)
        nodes, edges = (torch.arange(count, device=x.device) for count in (layer.inputs, layer.outputs))
        starts = layer.start + (rows + layer.rows * nodes[:, None]) * layer.outputs
        columns.append((starts[..., None] + edges).flatten(2))
        values.append((factors.flatten(2)[:, :, None, :, None] * torch.stack(pull, 2)[:, :, :, None]).flatten(3))
    every = torch.cat(columns, 2)[:, :, None].expand(*y.shape, -1)
    return y, SparseSlopes(every.flatten(1, 2), torch.cat(values, 3).flatten(1, 2), weights.shape[1])
