"""Chooses among the compiled inner loops of stochastic gradient descent."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import numpy as np
import torch
from torch import Tensor

from lemmacheck.numerics.training import lanes
from lemmacheck.numerics.training.ensemble import Ensemble
from lemmacheck.numerics.training.mlp import Mlp
from lemmacheck.numerics.training.randomness import Streams

_MOST_REGISTERS, _MOST_CPU_WORK = 100, 8000


def _loops(device: torch.device) -> ModuleType | None:
    """Triton comes with PyTorch's CUDA builds on Linux alone."""
    if device.type == "cpu":
        return lanes
    return import_module(f"{__package__}.lanes_triton") if find_spec("triton") else None


def shuffled(streams: Streams, points: int, device: torch.device) -> Tensor:
    """An order of the points for each run."""
    keys, loops = torch.from_numpy(streams.keys.view(np.int64)), _loops(device)
    return loops.shuffled(keys.to(device), points) if loops else lanes.shuffled(keys, points).to(device)


def has_twin(model: Ensemble, batch: int) -> bool:
    """Whether a compiled epoch covers this model, and beats matrix products on it."""
    parameters, device = model.weights.shape[1], model.weights.device
    return (
        isinstance(model, Mlp)
        and set(model.architecture.activations) <= set(lanes.ACTIVATIONS)
        and (parameters * min(batch, 16) <= _MOST_CPU_WORK if device.type == "cpu" else parameters <= _MOST_REGISTERS)
        and _loops(device) is not None
    )


def compiled_epoch(
    model: Ensemble, x: Tensor, y: Tensor, orders: Tensor, rates: Tensor, batch: int, loss: str, running: bool = False
) -> Tensor:
    """The twin of `descent.epoch`."""
    loops = _loops(x.device) or lanes
    totals = loops.epoch(model.architecture, model.weights.data, x, y, orders, rates, batch, loss, running)
    return (totals / y.numel()).to(x)
