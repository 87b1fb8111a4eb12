"""A KAN's layer in ONNX.

Splines are written in truncated powers, which need no indexing and have no jumps, so that bounds on them are tight.
The powers run both ways from the middle knot, since the farther they run the more they cancel.
"""

from math import factorial

import numpy as np
import torch

from lemmacheck.numerics.samples import Floats
from lemmacheck.numerics.training.graph import ExportGraph
from lemmacheck.numerics.training.kan_splines import SplineLayer, bases


def _taylor_coefficient(splines: Floats, degree: int, knot: int, order: int) -> Floats:
    values = torch.stack(bases(torch.zeros((), dtype=torch.float64), 1, degree - order)[1]).numpy()
    differences = np.diff(splines, order, axis=1)[:, knot : knot + len(values)]
    return np.asarray(np.einsum("iko,k->io", differences, values) / factorial(order))


def export_layer(layer: SplineLayer, table: Floats, grid: Floats, graph: ExportGraph, x: str) -> str:
    """`table` and `grid` are one run's."""
    splines, degree, middle = table[:, : layer.bases], layer.degree, layer.intervals // 2
    position = graph.op(
        "Clip", graph.op("Mul", graph.op("Sub", x, grid[:, 0]), grid[:, 1]), 0.0, float(layer.intervals)
    )
    centred = graph.op("Sub", position, float(middle))

    leading = np.diff(splines, degree, axis=1) / factorial(degree)  # on each interval
    sides = leading[:, middle:], (-1) ** degree * np.flip(leading[:, :middle], axis=1)
    changes = np.concatenate([np.diff(side, axis=1, prepend=0) for side in sides], axis=1)
    signs = np.repeat([1.0, -1.0], [side.shape[1] for side in sides])
    distances = np.concatenate([np.arange(side.shape[1], dtype=float) for side in sides])
    beyond = graph.op("Sub", graph.op("Mul", graph.op("Unsqueeze", centred, [2]), signs), distances)

    def power(base: str, exponent: int) -> str:
        return base if exponent == 1 else graph.op("Pow", base, float(exponent))

    truncated = graph.op("Flatten", power(graph.op("Relu", beyond), degree))
    constant = _taylor_coefficient(splines, degree, middle, 0).sum(axis=0)
    total = graph.op("Gemm", truncated, changes.reshape(-1, layer.outputs), constant)
    for order in range(1, degree):
        total = graph.op("Gemm", power(centred, order), _taylor_coefficient(splines, degree, middle, order), total)
    if layer.silu and table[:, -1].any():
        total = graph.op("Gemm", graph.op("Mul", x, graph.op("Sigmoid", x)), table[:, -1], total)
    return total
