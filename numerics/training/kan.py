"""Kolmogorov-Arnold networks. `kan_splines` says what a layer computes."""

import math
from dataclasses import replace
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from lemmacheck.numerics.training import kan_grids, kan_passes, kan_slopes
from lemmacheck.numerics.training.architecture import DEGREES, LARGEST_GRID, Architecture, parse_architecture
from lemmacheck.numerics.training.ensemble import Ensemble, Slopes, as_columns
from lemmacheck.numerics.training.graph import ExportGraph
from lemmacheck.numerics.training.kan_export import export_layer
from lemmacheck.numerics.training.kan_splines import SplineLayer
from lemmacheck.numerics.training.mlp import drawn
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.numerics.training.randomness import Streams

DEFAULT_GRID = 5
MOST_WEIGHTS = 200_000_000  # of one run
_HIDDEN_REACH = 2.0  # hidden grids start on [-2, 2], which holds nearly all the first values
_MARGIN = 0.05  # of a moved grid's range, at each end
_FIRST_BEND = 0.3  # an edge's quadratic term at the start, against its linear term


def layers_of(architecture: Architecture, silu: bool) -> tuple[SplineLayer, ...]:
    intervals = DEFAULT_GRID if architecture.grid is None else architecture.grid
    if not isinstance(intervals, int) or not 1 <= intervals <= LARGEST_GRID:
        raise ValueError(f"the grid must have between 1 and {LARGEST_GRID:,} intervals")
    if architecture.degree not in DEGREES.values():
        raise ValueError("the degree of the splines must be 1, 2 or 3")
    layers, start, node = [], 0, 0
    for inputs, outputs in architecture.layers:
        layers.append(SplineLayer(inputs, outputs, intervals, architecture.degree, silu, start, node))
        start, node = layers[-1].end, node + inputs
    if start > MOST_WEIGHTS:
        raise ValueError(f"this KAN has {start:,} weights, and the limit is {MOST_WEIGHTS:,}; choose a smaller grid")
    return tuple(layers)


def _first_table(layer: SplineLayer, reach: float, initialiser: str, streams: Streams) -> Tensor:
    """Gentle parabolas, whatever the grid: noise on each coefficient would make fine grids rough."""
    shape = (len(streams), layer.inputs, 1, layer.outputs)
    slopes, bends = (
        drawn(initialiser, layer.inputs, layer.outputs, streams.branch(term)).reshape(shape)
        for term in ("slope", "bend")
    )
    centres = (2 * (np.arange(layer.bases)[:, None] - (layer.degree - 1) / 2) / layer.intervals) - 1
    splines = reach * (slopes * centres + _FIRST_BEND * bends * (2 * centres**2 - 1))
    return torch.from_numpy(np.concatenate([splines, np.zeros(shape)], axis=2)[:, :, : layer.rows])


class Kan(Ensemble):
    """Each run has its own grid for each node, in the buffer `grids`."""

    def __init__(self, architecture: Architecture, weights: Tensor, grids: Tensor, silu: bool = True) -> None:
        super().__init__(architecture, weights)
        self.layers = layers_of(architecture, silu)
        self.register_buffer("grids", grids)

    @classmethod
    def seeded(
        cls,
        architecture: Architecture | str,
        low: ArrayLike = -1.0,
        high: ArrayLike = 1.0,
        *,
        runs: int = 1,
        seed: int = 0,
        silu: bool = True,
    ) -> Self:
        """Untrained, for inputs between `low` and `high`, in PyTorch's default type."""
        shape = parse_architecture(architecture) if isinstance(architecture, str) else architecture
        if shape.family != "kan" or runs < 1:
            raise ValueError("give a KAN's architecture, as in kan:2-5-1, and at least one run")
        ends = [torch.as_tensor(end, dtype=torch.float64).cpu().flatten() for end in (low, high)]
        if any(len(end) not in (1, shape.inputs) for end in ends):
            raise ValueError(f"low and high must each be one number, or one for each of the {shape.inputs} inputs")
        if not ((ends[0] < ends[1]) & (ends[1] - ends[0] < math.inf)).all():
            raise ValueError("low must be less than high, and both must be finite")
        model = cls.on_box(shape, ends[0], ends[1], Protocol(), Streams.of(seed, range(runs)), silu)
        model.to(torch.get_default_dtype())
        return model

    @classmethod
    def on_box(
        cls, architecture: Architecture, low: Tensor, high: Tensor, protocol: Protocol, streams: Streams, silu: bool
    ) -> Self:
        """Untrained, with the type and on the device of the box's corners."""
        layers, tables = layers_of(architecture, silu), []
        for k, layer in enumerate(layers):
            own, deviation = streams.branch(f"layer {k}"), protocol.bias_deviation * (layer is not layers[-1])
            table = _first_table(layer, _HIDDEN_REACH if k else 1, protocol.initialiser, own)
            table[:, 0, : layer.bases] += deviation * torch.from_numpy(own.normal("biases", layer.outputs))[:, None]
            tables.append(table.flatten(1))
        reach, inputs = low.new_full((sum(architecture.widths[1:-1]),), _HIDDEN_REACH), architecture.inputs
        ends = torch.cat([low.expand(inputs), -reach]), torch.cat([high.expand(inputs), reach])
        grids = kan_grids.covering(*ends, layers[0].intervals).repeat(len(streams), 1, 1)
        return cls(architecture, torch.cat(tables, dim=1).to(low), grids, silu)

    @classmethod
    def initial(cls, architecture: Architecture, x: Tensor, y: Tensor, protocol: Protocol, streams: Streams) -> Self:
        return cls.on_box(architecture, *kan_grids.ranges(x), protocol, streams, silu=True)

    def _checked(self, weights: Tensor, x: Tensor) -> tuple[tuple[SplineLayer, ...], Tensor, Tensor, Tensor]:
        """The kernels read memory by these shapes, and test nothing themselves."""
        grids, inputs, last = self.grids, self.architecture.inputs, self.layers[-1]
        if weights.shape != (len(grids), last.end) or grids.shape[1:] != (last.node + last.inputs, 2):
            raise ValueError(f"the weights {list(weights.shape)} and grids {list(grids.shape)} do not suit this KAN")
        if x.ndim not in (2, 3) or x.shape[-1] != inputs or (x.ndim == 3 and len(x) not in (1, len(weights))):
            wanted = f"[points, {inputs}] or [{len(weights)}, points, {inputs}]"
            raise ValueError(f"x has the shape {list(x.shape)}, but the model needs {wanted}")
        if not (x.dtype == weights.dtype == grids.dtype and x.device == weights.device == grids.device):
            raise ValueError(f"x is {x.dtype} on {x.device}, but the model is {weights.dtype} on {weights.device}")
        return self.layers, weights, grids.contiguous(), x if x.ndim == 3 else x[None]

    def outputs(self, weights: Tensor, x: Tensor) -> Tensor:
        return kan_passes.outputs(*self._checked(weights, x))

    def jacobian(self, weights: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
        y, slopes = kan_slopes.linearised(*self._checked(weights, x), None)
        return y, slopes.dense().unflatten(1, y.shape[1:])

    def linearised(self, weights: Tensor, x: Tensor, emphasis: Tensor | None) -> tuple[Tensor, Slopes]:
        y, slopes = kan_slopes.linearised(*self._checked(weights, x), emphasis)
        return y, slopes.fastest()

    @torch.no_grad()
    def extended(self, intervals: int, x: ArrayLike | None = None, *, degree: int | None = None) -> "Kan":
        """A new model, whose splines are the nearest to these on grids of that many intervals.

        Given points x, each hidden grid moves to the values that its node takes there, plus a margin at both ends.
        """
        architecture = replace(self.architecture, grid=intervals, degree=degree or self.architecture.degree)
        silu = self.layers[0].silu
        if x is not None:
            values = kan_passes.node_values(*self._checked(self.weights, as_columns(x, self.weights)))
        tables, grids = [], []
        for k, (old, new) in enumerate(zip(self.layers, layers_of(architecture, silu), strict=True)):
            if k and x is not None:
                (low, high), room = kan_grids.ranges(values[k]), _MARGIN
            else:
                low, density = old.grid(self.grids).unbind(-1)
                high, room = low + old.intervals / density, 0.0
            tables.append(kan_grids.refitted(old, self.weights, self.grids, new, low, high, room).flatten(1))
            grids.append(kan_grids.covering(low, high, intervals, room))
        return Kan(architecture, torch.cat(tables, dim=1), torch.cat(grids, dim=1), silu)

    def export(self, run: int, graph: ExportGraph, x: str) -> str:
        weights, grids = self.weights.detach()[run, None].double().cpu(), self.grids[run, None].double().cpu()
        for layer in self.layers:
            x = export_layer(layer, layer.table(weights)[0].numpy(), layer.grid(grids)[0].numpy(), graph, x)
        return x
