"""`kan_splines.forward` and its derivatives, compiled for the CPU.

Tensors are contiguous, and x has either one run, which all share, or one for each. Indices are unsigned, because a
signed one might count from the end, and the test for that keeps a loop from being vectorised.
"""

from typing import Any

import numpy as np
import torch
from numba import njit, uintp
from numpy.typing import NDArray
from torch import Tensor

from lemmacheck.numerics.training.kan_splines import SplineLayer

Array = NDArray[Any]
# Sums may be reordered, but nan and infinity keep their meaning: a run that diverged must show it.
_compiled = njit(cache=True, nogil=True, fastmath={"contract", "reassoc"}, error_model="numpy")
_POINTS_IN_CACHE, _VECTOR = 256, 8


@_compiled
def _locate(x: Any, first: Any, density: Any, intervals: int) -> tuple[int, float, float]:
    """The interval, the fraction of it that lies before x, and that fraction's derivative."""
    position = (x - first) * density
    if position < 0:
        return 0, 0.0, 0.0
    if position < intervals:
        return int(position), position - int(position), density
    if position >= intervals:
        return intervals - 1, 1.0, density * (position == intervals)
    return 0, np.nan, 0.0


@_compiled
def _bases(t: float, degree: int) -> tuple[float, float, float, float]:
    s = 1 - t
    if degree == 3:
        return s * s * s * (1 / 6), 2 / 3 + t * t * (t / 2 - 1), 2 / 3 + s * s * (s / 2 - 1), t * t * t * (1 / 6)
    if degree == 2:
        return s * s / 2, 0.5 + s * t, t * t / 2, 0.0
    return (s, t, 0.0, 0.0) if degree == 1 else (1.0, 0.0, 0.0, 0.0)


@_compiled
def _rows(first: int, outputs: int, degree: int) -> tuple[Any, Any, Any, Any]:
    """Where the four rows start. Below degree 3 the last is repeated, and has the factor 0."""
    third, fourth = first + min(degree, 2) * outputs, first + degree * outputs
    return uintp(first), uintp(first + outputs), uintp(third), uintp(fourth)


@_compiled
def _forward(layer: tuple[int, ...], weights: Array, grids: Array, x: Array, gate: Array, y: Array) -> None:
    inputs, outputs, intervals, degree, silu, start, node = layer
    real, width, rows = x.dtype.type, uintp(outputs), intervals + degree + silu
    for run in range(len(weights)):
        w, own = weights[run], run % len(x)
        for begin in range(0, x.shape[1], _POINTS_IN_CACHE):
            for i in range(inputs):
                first, density, table = grids[run, node + i, 0], grids[run, node + i, 1], start + i * rows * outputs
                last = uintp(table + (rows - 1) * outputs)
                for p in range(uintp(begin), uintp(min(begin + _POINTS_IN_CACHE, x.shape[1]))):
                    span, t, _ = _locate(x[own, p, i], first, density, intervals)
                    e = x[own, p, i] * gate[own, p, i] if silu else real(0)
                    k0, k1, k2, k3 = _rows(table + span * outputs, outputs, degree)
                    bases = _bases(t, degree)
                    a, b, c, d = real(bases[0]), real(bases[1]), real(bases[2]), real(bases[3])
                    for o in range(width):
                        y[run, p, o] += a * w[k0 + o] + b * w[k1 + o] + c * w[k2 + o] + d * w[k3 + o] + e * w[last + o]


@_compiled
def _to_weights(layer: tuple[int, ...], grids: Array, x: Array, gate: Array, dy: Array, dweights: Array) -> None:
    inputs, outputs, intervals, degree, silu, start, node = layer
    real, width, rows = x.dtype.type, uintp(outputs), intervals + degree + silu
    for run in range(len(dweights)):
        dw, own = dweights[run], run % len(x)
        for i in range(inputs):
            first, density, table = grids[run, node + i, 0], grids[run, node + i, 1], start + i * rows * outputs
            last = uintp(table + (rows - 1) * outputs)
            dw[table : table + rows * outputs] = 0
            for p in range(uintp(x.shape[1])):
                span, t, _ = _locate(x[own, p, i], first, density, intervals)
                e = x[own, p, i] * gate[own, p, i] if silu else real(0)
                k0, k1, k2, k3 = _rows(table + span * outputs, outputs, degree)
                bases = _bases(t, degree)
                a, b, c, d = real(bases[0]), real(bases[1]), real(bases[2]), real(bases[3])
                if outputs < _VECTOR:
                    # The bound tells the compiler to unroll the loop, and not to prepare vectors that it cannot fill.
                    for o in range(min(width, uintp(_VECTOR - 1))):
                        slope = dy[run, p, o]
                        dw[k0 + o] += a * slope
                        dw[k1 + o] += b * slope
                        dw[k2 + o] += c * slope
                        dw[k3 + o] += d * slope
                        dw[last + o] += e * slope
                else:
                    for k, factor in ((k0, a), (k1, b), (k2, c), (k3, d), (last, e)):
                        if factor != 0:
                            for o in range(width):
                                dw[k + o] += factor * dy[run, p, o]


@_compiled
def _to_inputs(
    layer: tuple[int, ...], weights: Array, grids: Array, x: Array, gate: Array, dy: Array, dx: Array
) -> None:
    inputs, outputs, intervals, degree, silu, start, node = layer
    real, width, rows = x.dtype.type, uintp(outputs), intervals + degree + silu
    for run in range(len(weights)):
        w, own = weights[run], run % len(x)
        for p in range(uintp(x.shape[1])):
            for i in range(inputs):
                z, g, table = x[own, p, i], gate[own, p, i], start + i * rows * outputs
                span, t, rate = _locate(z, grids[run, node + i, 0], grids[run, node + i, 1], intervals)
                e = real(g * (1 + z * (1 - g)) if silu else 0)
                k0, k1, k2, k3 = _rows(table + span * outputs, outputs, degree)
                # A spline's slope is the spline of one degree less whose coefficients are the differences of its own.
                bases, last = _bases(t, degree - 1), uintp(table + (rows - 1) * outputs)
                a, b, c, total = real(rate * bases[0]), real(rate * bases[1]), real(rate * bases[2]), real(0)
                for o in range(width):
                    slope = a * (w[k1 + o] - w[k0 + o]) + b * (w[k2 + o] - w[k1 + o]) + c * (w[k3 + o] - w[k2 + o])
                    total += dy[run, p, o] * (slope + e * w[last + o])
                dx[run, p, i] = total


@_compiled
def _upper_normal(columns: Array, values: Array, upper: Array) -> None:
    for run in range(len(values)):
        for row in range(values.shape[1]):
            for a in range(values.shape[2]):
                column, value = uintp(columns[run, row, a]), values[run, row, a]
                for b in range(uintp(a), uintp(values.shape[2])):
                    upper[run, column, uintp(columns[run, row, b])] += value * values[run, row, b]


def _layer_inputs(layer: SplineLayer, grids: Tensor, x: Tensor) -> tuple[Array, Array, Array]:
    # PyTorch's exponential is vectorised, and numba's is not.
    return grids.numpy(), x.numpy(), (x.sigmoid() if layer.silu else x).numpy()


def forward(layer: SplineLayer, weights: Tensor, grids: Tensor, x: Tensor) -> Tensor:
    y = x.new_zeros(len(weights), x.shape[1], layer.outputs)
    _forward(tuple(layer), weights.numpy(), *_layer_inputs(layer, grids, x), y.numpy())
    return y


def to_weights(layer: SplineLayer, grids: Tensor, x: Tensor, dy: Tensor, dweights: Tensor) -> None:
    """Fills the layer's part of `dweights`."""
    _to_weights(tuple(layer), *_layer_inputs(layer, grids, x), dy.numpy(), dweights.numpy())


def to_inputs(layer: SplineLayer, weights: Tensor, grids: Tensor, x: Tensor, dy: Tensor) -> Tensor:
    dx = x.new_empty(len(weights), *x.shape[1:])
    _to_inputs(tuple(layer), weights.numpy(), *_layer_inputs(layer, grids, x), dy.numpy(), dx.numpy())
    return dx


def normal_matrix(columns: Tensor, values: Tensor, size: int) -> Tensor:
    """J'J, where each row of J has the given values in the given columns, which increase."""
    upper = values.new_zeros(len(values), size, size)
    _upper_normal(columns.contiguous().numpy(), values.numpy(), upper.numpy())
    return upper + torch.triu(upper, 1).mT
