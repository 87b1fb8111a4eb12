"""`kan_splines.forward` and its derivatives, compiled for CUDA, with the interface of `kan_numba`.

Atomic additions would round differently from run to run. So for the weights' gradient each input's points are sorted,
and each row of the table sums the stretch of them on which its basis function is not zero.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from lemmacheck.numerics.training.kan_splines import SplineLayer


@triton.jit
def _locate(x: tl.tensor, first: tl.tensor, density: tl.tensor, intervals: tl.tensor) -> Any:
    """The interval, the fraction of it that lies before x, and that fraction's derivative."""
    position = (x - first) * density
    rate = tl.where((position >= 0) & (position <= intervals), density, 0)
    position = tl.where(position < 0, 0, tl.where(position > intervals, intervals, position))
    span = tl.where(position < intervals, position, intervals - 1).to(tl.int32)
    return span, position - span, rate


@triton.jit
def _factor(t: tl.tensor, j: tl.tensor, DEGREE: tl.constexpr) -> Any:
    """The value of the j-th basis function that is active."""
    s = 1 - t
    if DEGREE == 3:
        near = tl.where(j % 2 == 1, t, s)
        value = tl.where(j % 3 == 0, near * near * near, 4 + near * near * (3 * near - 6)) / 6
    elif DEGREE == 2:
        value = tl.where(j == 0, s * s, tl.where(j == 1, 1 + 2 * s * t, t * t)) / 2
    elif DEGREE == 1:
        value = tl.where(j == 0, s, t)
    else:
        value = s + t
    return value


@triton.jit
def _forward(
    weights: tl.tensor, grids: tl.tensor, x: tl.tensor, y: tl.tensor, points: tl.tensor, inputs: tl.tensor,
    outputs: tl.tensor, intervals: tl.tensor, weights_step: tl.tensor, grids_step: tl.tensor, x_step: tl.tensor,
    DEGREE: tl.constexpr, SILU: tl.constexpr, POINTS: tl.constexpr, OUTPUTS: tl.constexpr,
) -> None:  # fmt: skip
    blocks, rows = tl.cdiv(points, POINTS), intervals + DEGREE + SILU
    run = (tl.program_id(0) // blocks).to(tl.int64)
    p = (tl.program_id(0) % blocks * POINTS + tl.arange(0, POINTS)[:, None]).to(tl.int64)
    o = tl.program_id(1) * OUTPUTS + tl.arange(0, OUTPUTS)[None, :]
    total = tl.zeros((POINTS, OUTPUTS), y.dtype.element_ty)
    for i in range(inputs):
        grid, table = grids + run * grids_step + 2 * i, weights + run * weights_step + i * rows * outputs + o
        z = tl.load(x + run * x_step + p * inputs + i, p < points, 0)
        span, t, _ = _locate(z, tl.load(grid), tl.load(grid + 1), intervals)
        for j in tl.static_range(DEGREE + 1):
            total += _factor(t, j, DEGREE) * tl.load(table + (span + j) * outputs, o < outputs, 0)
        if SILU:
            total += z * tl.sigmoid(z) * tl.load(table + (rows - 1) * outputs, o < outputs, 0)
    tl.store(y + (run * points + p) * outputs + o, total, (p < points) & (o < outputs))


@triton.jit
def _to_inputs(
    weights: tl.tensor, grids: tl.tensor, x: tl.tensor, dy: tl.tensor, dx: tl.tensor, points: tl.tensor,
    inputs: tl.tensor, outputs: tl.tensor, intervals: tl.tensor, weights_step: tl.tensor, grids_step: tl.tensor,
    x_step: tl.tensor, DEGREE: tl.constexpr, SILU: tl.constexpr, POINTS: tl.constexpr, OUTPUTS: tl.constexpr,
) -> None:  # fmt: skip
    blocks, rows = tl.cdiv(points * inputs, POINTS), intervals + DEGREE + SILU
    run = (tl.program_id(0) // blocks).to(tl.int64)
    entry = (tl.program_id(0) % blocks * POINTS + tl.arange(0, POINTS)[:, None]).to(tl.int64)
    p, i = entry // inputs, entry % inputs
    grid, z = grids + run * grids_step + 2 * i, tl.load(x + run * x_step + entry, p < points, 0)
    span, t, rate = _locate(z, tl.load(grid), tl.load(grid + 1), intervals)
    total = tl.zeros((POINTS, OUTPUTS), dx.dtype.element_ty)
    for begin in range(0, outputs, OUTPUTS):
        o = begin + tl.arange(0, OUTPUTS)[None, :]
        table = weights + run * weights_step + i * rows * outputs + o
        slope = tl.zeros((POINTS, OUTPUTS), dx.dtype.element_ty)
        for j in tl.static_range(DEGREE):
            row = table + (span + j) * outputs
            rise = tl.load(row + outputs, o < outputs, 0) - tl.load(row, o < outputs, 0)
            slope += rate * _factor(t, j, DEGREE - 1) * rise
        if SILU:
            gate = tl.sigmoid(z)
            slope += gate * (1 + z * (1 - gate)) * tl.load(table + (rows - 1) * outputs, o < outputs, 0)
        total += slope * tl.load(dy + (run * points + p) * outputs + o, (p < points) & (o < outputs), 0)
    tl.store(dx + run * points * inputs + entry, tl.sum(total, 1)[:, None], p < points)


@triton.jit
def _count_before(
    ordered: tl.tensor, points: tl.tensor, first: tl.tensor, density: tl.tensor, intervals: tl.tensor, span: tl.tensor
) -> Any:
    """How many of the sorted points lie in earlier intervals."""
    low = tl.zeros((), tl.int32)
    high = low + points
    while low < high:
        middle = (low + high) // 2
        found, _, _ = _locate(tl.load(ordered + middle), first, density, intervals)
        low, high = tl.where(found < span, middle + 1, low), tl.where(found < span, high, middle)
    return low


@triton.jit
def _to_weights(
    dweights: tl.tensor, grids: tl.tensor, ordered: tl.tensor, order: tl.tensor, dy: tl.tensor, points: tl.tensor,
    inputs: tl.tensor, outputs: tl.tensor, intervals: tl.tensor, weights_step: tl.tensor, grids_step: tl.tensor,
    x_step: tl.tensor, DEGREE: tl.constexpr, SILU: tl.constexpr, POINTS: tl.constexpr, OUTPUTS: tl.constexpr,
) -> None:  # fmt: skip
    rows, nodes = intervals + DEGREE + SILU, tl.num_programs(0) // (intervals + DEGREE + SILU)
    # SiLU's row sums over all points, so it starts first.
    row, node = rows - 1 - tl.program_id(0) // nodes, (tl.program_id(0) % nodes).to(tl.int64)
    run, i = node // inputs, node % inputs
    o = tl.program_id(1) * OUTPUTS + tl.arange(0, OUTPUTS)
    grid, own, is_silu = grids + run * grids_step + 2 * i, run * x_step + i * points, row == intervals + DEGREE
    first, density = tl.load(grid), tl.load(grid + 1)
    begin = _count_before(ordered + own, points, first, density, intervals, tl.where(is_silu, 0, row - DEGREE))
    end = _count_before(ordered + own, points, first, density, intervals, row + 1)
    total = tl.zeros((POINTS, OUTPUTS), dy.dtype.element_ty)
    for block in range(begin, end, POINTS):
        k = block + tl.arange(0, POINTS)[:, None]
        z, p = tl.load(ordered + own + k, k < end, 0), tl.load(order + own + k, k < end, 0)
        span, t, _ = _locate(z, first, density, intervals)
        factor = tl.where(is_silu, z * tl.sigmoid(z), _factor(t, row - span, DEGREE))
        total += factor * tl.load(dy + (run * points + p) * outputs + o[None, :], (k < end) & (o[None, :] < outputs), 0)
    tl.store(dweights + run * weights_step + (i * rows + row) * outputs + o, tl.sum(total, 0), o < outputs)


def _launch(
    kernel: Any, programs: tuple[int, int], tile: tuple[int, int], layer: SplineLayer, *tensors: Tensor
) -> None:
    weights, grids, x = tensors[:3]
    points = tensors[-1].shape[1]
    sizes = points, layer.inputs, layer.outputs, layer.intervals
    steps = weights.stride(0), grids.stride(0), points * layer.inputs * (len(x) > 1)
    with torch.cuda.device_of(x):
        kernel[programs](
            weights[:, layer.start :],
            layer.grid(grids),
            *tensors[2:],
            *sizes,
            *steps,
            layer.degree,
            int(layer.silu),
            *tile,
        )


def _tile(layer: SplineLayer, entries: int, most_points: int) -> tuple[int, int]:
    outputs = min(triton.next_power_of_2(layer.outputs), 64)
    return min(entries // outputs, most_points), outputs


def forward(layer: SplineLayer, weights: Tensor, grids: Tensor, x: Tensor) -> Tensor:
    y = x.new_empty(len(weights), x.shape[1], layer.outputs)
    tile = _tile(layer, 512, 128)
    programs = len(weights) * triton.cdiv(x.shape[1], tile[0]), triton.cdiv(layer.outputs, tile[1])
    _launch(_forward, programs, tile, layer, weights, grids, x, y)
    return y


def to_weights(layer: SplineLayer, grids: Tensor, x: Tensor, dy: Tensor, dweights: Tensor) -> None:
    """Fills the layer's part of `dweights`."""
    ordered, order = x.mT.contiguous().sort(stable=True)
    tile = _tile(layer, 4096, 512)
    programs = len(dweights) * layer.inputs * layer.rows, triton.cdiv(layer.outputs, tile[1])
    _launch(_to_weights, programs, tile, layer, dweights, grids, ordered, order, dy)


def to_inputs(layer: SplineLayer, weights: Tensor, grids: Tensor, x: Tensor, dy: Tensor) -> Tensor:
    dx = x.new_empty(len(weights), *x.shape[1:])
    tile = _tile(layer, 1024, 256)
    _launch(_to_inputs, (len(weights) * triton.cdiv(x[0].numel(), tile[0]), 1), tile, layer, weights, grids, x, dy, dx)
    return dx
