"""The Gaussian RBF network: y = bias + sum_i w_i exp(-|(x - c_i) L_i|^2 / 2), whose shape matrices are S = L L'.

The functions take NumPy arrays or torch tensors alike, with any leading axes. The factors L are [units, n, n] and lower
triangular if they are full, [units, 1, n] if diagonal and [units, 1, 1] if isotropic.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.numerics.samples import Floats, as_rows
from lemmacheck.numerics.training.architecture import SHAPES, one_of
from lemmacheck.numerics.training.graph import ExportGraph

_NUMBERS_AT_ONCE = 1 << 18


def free_entries(shape: str, inputs: int) -> NDArray[np.bool_]:
    """Which entries of one unit's factor are parameters."""
    if one_of(shape, SHAPES, "a shape") == "full":
        return np.tri(inputs, dtype=bool)
    return np.ones((1, inputs if shape == "diagonal" else 1), dtype=bool)


def times_factors(rows: Any, factors: Any) -> Any:
    return rows @ factors if factors.shape[-2] > 1 else rows * factors


def hidden_layer(x: Any, centres: Any, factors: Any, exp: Callable[[Any], Any]) -> tuple[Any, Any, Any]:
    """x - c and (x - c) L, which are [units, points, inputs], and the units' values, which are [points, units]."""
    offsets = x[..., None, :, :] - centres[..., :, None, :]
    scaled = times_factors(offsets, factors)
    return offsets, scaled, exp((scaled * scaled).sum(-1) / -2).mT


def unit_values(x: Floats, centres: Floats, factors: Floats) -> Floats:
    """[points, units]"""
    step = max(1, _NUMBERS_AT_ONCE // centres.size)
    return np.concatenate([hidden_layer(x[k : k + step], centres, factors, np.exp)[2] for k in range(0, len(x), step)])


@dataclass(frozen=True, eq=False)
class RbfNetwork:
    centres: Floats  # [units, inputs]
    factors: Floats
    weights: Floats  # [units, outputs]
    bias: Floats  # [outputs]

    def hidden(self, x: ArrayLike) -> Floats:
        return unit_values(as_rows(x, "x", self.centres.shape[1]), self.centres, self.factors)

    def __call__(self, x: ArrayLike) -> Floats:
        """[points, outputs]"""
        return self.hidden(x) @ self.weights + self.bias

    def export(self, graph: ExportGraph, x: str) -> str:
        offsets = graph.op("Sub", graph.op("Unsqueeze", x, [0]), self.centres[:, None, :])
        scaled = graph.op("MatMul" if self.factors.shape[1] > 1 else "Mul", offsets, self.factors)
        squares = graph.op("ReduceSum", graph.op("Mul", scaled, scaled), [2], keepdims=0)
        return graph.op("Gemm", graph.op("Exp", graph.op("Mul", squares, -0.5)), self.weights, self.bias, transA=1)

    def to_onnx(self) -> bytes:
        graph = ExportGraph()
        return graph.to_onnx(self.export(graph, "x"), self.centres.shape[1], len(self.bias))
