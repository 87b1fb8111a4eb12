"""Sums of sigmoid pairs, and the ordinary networks that they are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from lemmacheck.numerics.ridgelet.kernels import SigmoidPair
from lemmacheck.numerics.samples import Floats, as_rows
from lemmacheck.numerics.training.graph import ExportGraph

_NUMBERS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class SigmoidNetwork:
    """y = sigmoid(x w1 + th1) w2 + th2"""

    w1: Floats  # [inputs, units]
    th1: Floats
    w2: Floats  # [units, outputs]
    th2: Floats

    def __call__(self, x: ArrayLike) -> Floats:
        return np.asarray(expit(as_rows(x, "x", len(self.w1)) @ self.w1 + self.th1) @ self.w2 + self.th2)

    def to_onnx(self) -> bytes:
        graph = ExportGraph()
        hidden = graph.op("Sigmoid", graph.op("Gemm", "x", self.w1, self.th1))
        return graph.to_onnx(graph.op("Gemm", hidden, self.w2, self.th2), len(self.w1), len(self.th2))


@dataclass(frozen=True, eq=False)
class PairNetwork:
    """y = bias + sum_j weights_j phi(a_j.x - b_j)"""

    a: Floats  # [pairs, inputs]
    b: Floats
    weights: Floats  # [pairs, outputs]
    bias: Floats
    pair: SigmoidPair

    def __call__(self, x: ArrayLike) -> Floats:
        """[points, outputs]"""
        points, step = as_rows(x, "x", self.a.shape[1]), max(1, _NUMBERS_AT_ONCE // len(self.b))
        parts = (points[k : k + step] for k in range(0, len(points), step))
        return np.concatenate([self.pair(part @ self.a.T - self.b) @ self.weights for part in parts]) + self.bias

    def to_sigmoids(self) -> SigmoidNetwork:
        """The same function. Each pair takes two units."""
        h, heights = self.pair.h, self.weights / self.pair.divisor
        thresholds = np.concatenate([h - self.b, -h - self.b])
        return SigmoidNetwork(np.tile(self.a.T, 2), thresholds, np.concatenate([heights, -heights]), self.bias)

    def to_onnx(self) -> bytes:
        return self.to_sigmoids().to_onnx()
