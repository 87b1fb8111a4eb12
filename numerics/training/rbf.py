"""Gaussian RBF networks, as `lemmacheck.numerics.neurons.rbf` defines them. Training starts from the three stages.

A run's weights are its centres, the free entries of its factors, its output weights and its bias. The first two are
measured in each unit's starting width, so that one rate or damping suits them whatever the scale of the inputs.
"""

from typing import Self

import numpy as np
import torch
from torch import Tensor

from lemmacheck.numerics.neurons.rbf import RbfNetwork, free_entries, hidden_layer, times_factors
from lemmacheck.numerics.neurons.three_stages import fit_rbf
from lemmacheck.numerics.training.architecture import Architecture
from lemmacheck.numerics.training.ensemble import Ensemble
from lemmacheck.numerics.training.graph import ExportGraph
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.numerics.training.randomness import Streams

# Wider units and a finer cut-off fit better at first, but with large weights that cancel, and these stall an optimiser.
_KAPPA, _RCOND = 1.0, 1e-3


class Rbf(Ensemble):
    widths: Tensor  # [runs, units, 1]

    def __init__(self, architecture: Architecture, weights: Tensor, widths: Tensor) -> None:
        super().__init__(architecture, weights)
        self.register_buffer("widths", widths)
        self._free = free_entries(architecture.shape, architecture.inputs)

    @classmethod
    def initial(cls, architecture: Architecture, x: Tensor, y: Tensor, protocol: Protocol, streams: Streams) -> Self:
        points, values, free = x.cpu().numpy(), y.cpu().numpy(), free_entries(architecture.shape, architecture.inputs)
        rows, widths = [], []
        for seed in streams.branch("centres").keys.tolist():
            start = fit_rbf(
                points, values, architecture.widths[1], shape=architecture.shape, kappa=_KAPPA, rcond=_RCOND, seed=seed
            )
            widths.append(1 / np.abs(start.factors).max(axis=(1, 2))[:, None])
            parts = start.centres / widths[-1], start.factors[:, free] * widths[-1], start.weights, start.bias
            rows.append(np.concatenate([part.ravel() for part in parts]))
        return cls(architecture, torch.from_numpy(np.array(rows)).to(x), torch.from_numpy(np.array(widths)).to(x))

    def _layers(self, weights: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The fields of an `RbfNetwork`, each with the runs as its first axis."""
        inputs, units, outputs = self.architecture.widths
        *of_units, bias = weights.split([units * inputs, units * int(self._free.sum()), units * outputs, outputs], 1)
        centres, entries, heights = (part.unflatten(1, (units, -1)) for part in of_units)
        factors = weights.new_zeros(len(weights), units, *self._free.shape)
        factors[..., *self._free.nonzero()] = entries / self.widths
        return centres * self.widths, factors, heights, bias

    def outputs(self, weights: Tensor, x: Tensor) -> Tensor:
        centres, factors, heights, bias = self._layers(weights)
        return torch.baddbmm(bias[:, None], hidden_layer(x, centres, factors, torch.exp)[2], heights)

    def jacobian(self, weights: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
        centres, factors, heights, bias = self._layers(weights)
        offsets, scaled, hidden = hidden_layer(x, centres, factors, torch.exp)
        # The slopes of each unit's logarithm: [runs, units, points, its parameters].
        by_centre = times_factors(scaled, factors.mT if len(self._free) > 1 else factors) * self.widths[..., None]
        if len(self._free) > 1:
            rows, columns = self._free.nonzero()
            by_entry = offsets[..., rows] * scaled[..., columns]
        else:
            by_entry = (offsets * scaled).sum_to_size(*offsets.shape[:-1], self._free.size)
        terms = (hidden[:, :, None, :] * heights.mT[:, None])[..., None]
        same_output = torch.eye(bias.shape[1]).to(bias).expand(*hidden.shape[:2], -1, -1)
        blocks = [
            terms * by_centre.transpose(1, 2)[:, :, None],
            terms * (by_entry / -self.widths[..., None]).transpose(1, 2)[:, :, None],
            hidden[:, :, None, :, None] * same_output[..., None, :],
        ]
        slopes = torch.cat([*(block.flatten(3) for block in blocks), same_output], dim=3)
        return torch.baddbmm(bias[:, None], hidden, heights), slopes

    def network(self, run: int = 0) -> RbfNetwork:
        return RbfNetwork(*(part[run].cpu().numpy().copy() for part in self._layers(self.weights.detach())))

    def export(self, run: int, graph: ExportGraph, x: str) -> str:
        return self.network(run).export(graph, x)
