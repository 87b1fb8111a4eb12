"""Many networks of one architecture as one module."""

from collections.abc import Iterator, Sequence
from copy import copy
from numbers import Integral
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from lemmacheck.numerics.samples import Floats
from lemmacheck.numerics.training.architecture import Architecture
from lemmacheck.numerics.training.graph import ExportGraph
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.numerics.training.randomness import Streams

NUMBERS_AT_ONCE = {"cpu": 1 << 20, "cuda": 1 << 28}


def slices(runs: int, numbers_each: int, device: torch.device) -> Iterator[slice]:
    """Groups of runs whose intermediate values fit in memory, and on a CPU in its cache."""
    size = max(1, NUMBERS_AT_ONCE[device.type] // max(1, numbers_each))
    return (slice(start, start + size) for start in range(0, runs, size))


def as_columns(values: ArrayLike, like: Tensor) -> Tensor:
    """A flat list is one column."""
    tensor = (values if isinstance(values, Tensor) else torch.tensor(np.ascontiguousarray(values))).to(like)
    return tensor[:, None] if tensor.ndim == 1 else tensor


def losses(errors: Tensor, loss: str) -> Tensor:
    """One for each run."""
    return (errors.abs() if loss == "mae" else errors.square()).mean(dim=(1, 2))


class Slopes:
    """The Jacobian J of each run's weighted outputs, by its products. Vectors are rows: [runs, length]."""

    def __init__(self, matrices: Tensor) -> None:
        self._matrices = matrices

    def normal(self) -> Tensor:
        """J'J, which the caller may overwrite."""
        return self._matrices.mT @ self._matrices

    def times(self, step: Tensor) -> Tensor:
        return (step[:, None, :] @ self._matrices.mT)[:, 0]

    def transposed_times(self, errors: Tensor) -> Tensor:
        return (errors[:, None, :] @ self._matrices)[:, 0]


class Ensemble(nn.Module):
    """The one parameter, `weights`, has a row for each run, so that an optimiser need not know the model.

    Any buffer has the runs as its first axis too. Inputs are [points, inputs], or [runs, points, inputs].
    """

    def __init__(self, architecture: Architecture, weights: Tensor) -> None:
        super().__init__()
        self.architecture, self.weights = architecture, nn.Parameter(weights)

    @classmethod
    def initial(cls, architecture: Architecture, x: Tensor, y: Tensor, protocol: Protocol, streams: Streams) -> Self:
        """Untrained, with the type and on the device of the data."""
        raise NotImplementedError

    def outputs(self, weights: Tensor, x: Tensor) -> Tensor:
        """The model's definition: [runs, points, outputs]."""
        raise NotImplementedError

    def jacobian(self, weights: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
        """The outputs, and their derivatives by the weights: [runs, points, outputs, parameters]."""
        raise NotImplementedError

    def linearised(self, weights: Tensor, x: Tensor, emphasis: Tensor | None) -> tuple[Tensor, Slopes]:
        """The outputs, and the slopes of emphasis * outputs. A model whose Jacobian is sparse can do better."""
        outputs, slopes = self.jacobian(weights, x)
        return outputs, Slopes((slopes if emphasis is None else slopes * emphasis[..., None]).flatten(1, 2))

    def export(self, run: int, graph: ExportGraph, x: str) -> str:
        """Adds one run's network to the graph, and returns the name of its output."""
        raise NotImplementedError

    def forward(self, x: Tensor) -> Tensor:
        if x.ndim not in (2, 3) or x.shape[-1] != self.architecture.inputs:
            raise ValueError(
                f"x has the shape {list(x.shape)}, but the model needs [points, {self.architecture.inputs}]"
            )
        return self.outputs(self.weights, x)

    def __len__(self) -> int:
        return len(self.weights)

    def _with(self, tensors: dict[str, Tensor]) -> Self:
        other = copy(self)
        other._parameters = {"weights": nn.Parameter(tensors.pop("weights"))}
        other._buffers = tensors
        return other

    def select(self, runs: Any) -> Self:
        """By an index, several, a mask or a slice. A slice shares its weights, so it trains in place."""
        runs = [int(runs)] if isinstance(runs, Integral) or getattr(runs, "ndim", 1) == 0 else runs
        return self._with({name: tensor[runs] for name, tensor in self.state_dict().items()})

    def joined(self, others: Sequence[Self]) -> Self:
        states = [part.state_dict() for part in (self, *others)]
        return self._with({name: torch.cat([state[name] for state in states]) for name in states[0]})

    def parts(self, points: int) -> Iterator[Self]:
        """Slices that are small enough to evaluate at that many points."""
        return map(self.select, slices(len(self), points * sum(self.architecture.widths), self.weights.device))

    @torch.no_grad()
    def predict(self, x: ArrayLike) -> Floats:
        """[runs, points, outputs], at points that all runs share."""
        points = as_columns(x, self.weights)
        return np.concatenate([part(points).cpu().double().numpy() for part in self.parts(len(points))])

    @torch.no_grad()
    def losses(self, x: Tensor, y: Tensor, loss: str = "mse") -> Tensor:
        return torch.cat([losses(part(x) - y, loss) for part in self.parts(len(x))])

    def gradient(self, weights: Tensor, x: Tensor, y: Tensor, loss: str) -> tuple[Tensor, Tensor]:
        """Each run's loss at those weights, and its gradient."""
        with torch.enable_grad():
            leaf = weights.detach().requires_grad_()
            each = losses(self.outputs(leaf, x) - y, loss)
            return each.detach(), torch.autograd.grad(each.sum(), leaf)[0]

    def to_onnx(self, run: int = 0) -> bytes:
        graph = ExportGraph()
        return graph.to_onnx(self.export(run, graph, "x"), self.architecture.inputs, self.architecture.outputs)
