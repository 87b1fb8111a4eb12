"""Where the units of an MLP's first layer stand among the data, which is scaled to [-1, 1]."""

from typing import NamedTuple

import torch
from torch import Tensor

from lemmacheck.numerics.training.ensemble import Ensemble
from lemmacheck.numerics.training.mlp import Mlp
from lemmacheck.numerics.training.randomness import Streams

_PROBES = 1024


class Scaling(NamedTuple):
    centre: Tensor
    radius: Tensor

    @staticmethod
    def of(rows: Tensor) -> "Scaling":
        low, high = rows.aminmax(dim=0)
        return Scaling(low / 2 + high / 2, torch.where(high > low, high / 2 - low / 2, 1))

    def applied(self, rows: Tensor) -> Tensor:
        return (rows - self.centre) / self.radius

    def undone(self, rows: Tensor) -> Tensor:
        return rows * self.radius + self.centre


def _head(model: Ensemble) -> Tensor:
    """A view of the output layer of an MLP or an RBF network: [runs, units + 1, outputs]."""
    units, outputs = model.architecture.layers[-1]
    return model.weights.data[:, -(units + 1) * outputs :].unflatten(1, (units + 1, outputs))


def absorb(model: Ensemble, inputs: Scaling, outputs: Scaling) -> None:
    """Makes a model that was trained on scaled data into one of the data as they were."""
    if isinstance(model, Mlp):
        first = model.matrices(model.weights.data)[0]
        first[:, :-1] /= inputs.radius[:, None]
        first[:, -1] -= inputs.centre @ first[:, :-1]
    head = _head(model)
    head *= outputs.radius
    head[:, -1] += outputs.centre


def _uniform(streams: Streams, purpose: str, count: int, like: Tensor) -> Tensor:
    return torch.from_numpy(streams.uniform(purpose, count)).to(like)


def _units_at(centres: Tensor, steepness: Tensor, streams: Streams) -> Tensor:
    """Columns of a first layer whose units bend at the centres, [runs, units, inputs], and face any way."""
    directions = torch.from_numpy(streams.normal("directions", centres[0].numel())).to(centres).view_as(centres)
    slopes = directions * (steepness / directions.norm(dim=2))[..., None]
    return torch.cat([slopes, -(slopes * centres).sum(dim=2, keepdim=True)], dim=2).mT


def _solve_head(model: Mlp, x: Tensor, y: Tensor) -> None:
    hidden = model.layers(model.weights.data, x)[0][-1]
    design = torch.nn.functional.pad(hidden, (0, 1), value=1.0)
    normal = design.mT @ design
    normal.diagonal(dim1=1, dim2=2).add_(1e-5 * len(x))
    _head(model).copy_(torch.linalg.solve(normal, design.mT @ y))


def spread_units(model: Mlp, x: Tensor, y: Tensor, streams: Streams) -> None:
    """Each run gets a steepness of its own, since the target's finest detail is not known."""
    units, inputs = model.architecture.widths[1], model.architecture.inputs
    if model.architecture.activations:
        centres = x[(_uniform(streams, "centres", units, x) * len(x)).long()]
        steepness = 0.7 * (1.5 * units ** (1 / inputs)) ** _uniform(streams, "steepness", 1, x)
        model.matrices(model.weights.data)[0].copy_(_units_at(centres, steepness, streams))
    _solve_head(model, x, y)


def with_a_unit_moved(model: Mlp, x: Tensor, y: Tensor, streams: Streams) -> Mlp:
    """Copies of one run. In each, a unit is put at a point that is drawn by its squared error."""
    copies, units = model.select([0] * len(streams)), model.architecture.widths[1]
    chances = (model(x)[0] - y).square().sum(dim=1).cumsum(0)
    points = torch.searchsorted(chances, _uniform(streams, "centres", 1, x) * chances[-1]).clamp(max=len(x) - 1)
    steepness = (3.0 * units) ** _uniform(streams, "steepness", 1, x)
    moved = (_uniform(streams, "units", 1, x)[:, 0] * units).long()
    first = copies.matrices(copies.weights.data)[0]
    first[torch.arange(len(copies)), :, moved] = _units_at(x[points], steepness, streams)[..., 0]
    _solve_head(copies, x, y)
    return copies


def near_bends(model: Mlp, x: Tensor, streams: Streams) -> Tensor:
    """Points at and between the bends of two units, where an error can hide between any training points."""
    first = model.matrices(model.weights.data)[0][0]
    bases = x[(_uniform(streams, "bases", _PROBES, x)[0] * len(x)).long()]
    ends = []
    for purpose in ("from", "to"):
        unit = first.T[(_uniform(streams, purpose, _PROBES, x)[0] * first.shape[1]).long()]
        slopes = unit[:, :-1]
        distance = ((bases * slopes).sum(dim=1) + unit[:, -1]) / slopes.square().sum(dim=1)
        ends.append(bases - distance[:, None] * slopes)
    return torch.lerp(*ends, _uniform(streams, "shares", _PROBES, x).T)
