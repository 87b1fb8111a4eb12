"""The inner loops of stochastic gradient descent on an MLP, compiled for the CPU.

A lane is one run. Every innermost loop goes over lanes, so that the processor does several at once.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
import torch
from numba.extending import overload, register_jitable
from torch import Tensor

from lemmacheck.numerics.training.architecture import Architecture
from lemmacheck.numerics.training.randomness import random_bits

ACTIVATIONS = ("linear", "tanh", "relu", "sigmoid")
_TANH, _RELU, _SIGMOID = 1, 2, 3
_LANES = 256

_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}}
_inner = register_jitable(_nrt=False, forceinline=True, **_OPTIONS)
_compiled = numba.njit(cache=True, nogil=True, **_OPTIONS)
_inner(random_bits)


@_compiled
def _shuffle(keys: Any, orders: Any) -> None:
    for run, key in enumerate(keys):
        for n in range(orders.shape[1]):
            other = (random_bits(key, np.uint64(n)) >> np.uint64(32)) * np.uint64(n + 1) >> np.uint64(32)
            orders[run, n] = orders[run, other]
            orders[run, other] = n


def tanh(z: Any) -> Any:
    return np.tanh(z)


@overload(tanh, jit_options=_OPTIONS)
def _arithmetic_tanh(z: Any) -> Any:
    """Right to a few units in the last place. A call into the C library would keep the loop from being vectorised."""
    real: Any = np.float32 if z.bitwidth == 32 else np.float64
    reach, doublings = (9, 1) if z.bitwidth == 32 else (20, 3)
    end, scale = real(reach), real(0.5**doublings)
    p0, p1, p2, p3, q1, q2, q3 = map(real, (2027025, 270270, 6930, 36, 945945, 51975, 630))

    def by_fraction(z: Any) -> Any:
        # Lambert's continued fraction at a smaller argument, and then the doubling formula. NaN passes through.
        u = scale * (-end if z < -end else end if z > end else z)
        s = u * u
        p, q = u * (p0 + s * (p1 + s * (p2 + s * p3))), p0 + s * (q1 + s * (q2 + s * (q3 + s)))
        for _ in range(doublings):
            p, q = (p + p) * q, p * p + q * q
        return p / q

    return by_fraction


@_inner
def _numbers(like: Any) -> Any:
    """0, 1/2 and 1 in the array's precision, since a literal would raise the arithmetic to double."""
    real = type(like[0, 0])
    return real(0), real(0.5), real(1)


@_inner
def _forward(widths: Any, kinds: Any, weights: Any, units: Any) -> None:
    lanes, first, row = weights.shape[1], 0, 0
    zero, half, _ = _numbers(weights)
    for layer in range(len(kinds)):
        fan_in, fan_out, kind = widths[layer], widths[layer + 1], kinds[layer]
        for j in range(fan_out):
            unit, bias = first + fan_in + j, row + fan_in * fan_out + j
            for lane in range(lanes):
                units[unit, lane] = weights[bias, lane] + weights[row + j, lane] * units[first, lane]
            for i in range(1, fan_in):
                for lane in range(lanes):
                    units[unit, lane] += weights[row + i * fan_out + j, lane] * units[first + i, lane]
            if kind == _TANH:
                for lane in range(lanes):
                    units[unit, lane] = tanh(units[unit, lane])
            elif kind == _RELU:
                for lane in range(lanes):
                    units[unit, lane] = zero if units[unit, lane] < zero else units[unit, lane]
            elif kind == _SIGMOID:
                for lane in range(lanes):
                    units[unit, lane] = half + half * tanh(half * units[unit, lane])
        first, row = first + fan_in, row + (fan_in + 1) * fan_out


@_inner
def _backward(widths: Any, kinds: Any, weights: Any, units: Any, pulls: Any, moved: Any) -> None:
    """From the outputs' pulls, which hold the rate, adds each weight's move to `moved`. That may be `weights`."""
    lanes, first, row = weights.shape[1], len(units) - widths[len(kinds)], len(weights)
    zero, _, one = _numbers(weights)
    for layer in range(len(kinds) - 1, -1, -1):
        fan_in, fan_out = widths[layer], widths[layer + 1]
        above, first, row = first, first - fan_in, row - (fan_in + 1) * fan_out
        for i in range(fan_in):
            unit, edge = first + i, row + i * fan_out
            if layer:
                kind = kinds[layer - 1]
                for lane in range(lanes):
                    pulls[unit, lane] = weights[edge, lane] * pulls[above, lane]
                for j in range(1, fan_out):
                    for lane in range(lanes):
                        pulls[unit, lane] += weights[edge + j, lane] * pulls[above + j, lane]
                if kind == _TANH:
                    for lane in range(lanes):
                        pulls[unit, lane] *= one - units[unit, lane] * units[unit, lane]
                elif kind == _RELU:
                    for lane in range(lanes):
                        pulls[unit, lane] *= one if units[unit, lane] > zero else zero
                elif kind == _SIGMOID:
                    for lane in range(lanes):
                        pulls[unit, lane] *= units[unit, lane] * (one - units[unit, lane])
            for j in range(fan_out):
                for lane in range(lanes):
                    moved[edge + j, lane] += units[unit, lane] * pulls[above + j, lane]
        for j in range(fan_out):
            for lane in range(lanes):
                moved[row + fan_in * fan_out + j, lane] += pulls[above + j, lane]


@_compiled
def _epoch(problem: Any, weights: Any, orders: Any, rates: Any, loss: Any) -> None:
    """One pass over the points, and the loss during it or after it. `weights` is [parameters, lanes]."""
    widths, kinds, x, y, batch, is_absolute, running = problem
    lanes, (points, outputs), (zero, _, one) = weights.shape[1], y.shape, _numbers(weights)
    units, moves = np.empty((widths.sum(), lanes), weights.dtype), np.zeros(weights.shape, weights.dtype)
    pulls, last = np.empty_like(units), len(units) - outputs
    for start in range(0, orders.shape[1], batch):
        stop = min(start + batch, points)
        share = type(one)((1 if is_absolute else 2) / ((stop - start) * outputs))
        for n in range(start, stop):
            for i in range(widths[0]):
                for lane in range(lanes):
                    units[i, lane] = x[np.uint32(orders[lane, n]), i]
            _forward(widths, kinds, weights, units)
            for j in range(outputs):
                for lane in range(lanes):
                    pulls[last + j, lane] = y[np.uint32(orders[lane, n]), j]
                for lane in range(lanes):
                    miss = pulls[last + j, lane] - units[last + j, lane]
                    sign = one if miss > zero else -one if miss < zero else zero
                    if running:
                        loss[lane] += abs(miss) if is_absolute else miss * miss
                    pulls[last + j, lane] = share * rates[lane] * (sign if is_absolute else miss)
            _backward(widths, kinds, weights, units, pulls, weights if batch == 1 else moves)
        for row in range(len(weights) if batch > 1 else 0):
            for lane in range(lanes):
                weights[row, lane] += moves[row, lane]
                moves[row, lane] = zero
    for n in range(0 if running else points):
        for i in range(widths[0]):
            for lane in range(lanes):
                units[i, lane] = x[n, i]
        _forward(widths, kinds, weights, units)
        for j in range(outputs):
            wanted = y[n, j]
            for lane in range(lanes):
                miss = units[last + j, lane] - wanted
                loss[lane] += abs(miss) if is_absolute else miss * miss


def shuffled(keys: Tensor, points: int) -> Tensor:
    orders = np.empty((len(keys), points), np.int32)
    _shuffle(keys.numpy().view(np.uint64), orders)
    return torch.from_numpy(orders)


def epoch(
    shape: Architecture,
    rows: Tensor,
    x: Tensor,
    y: Tensor,
    orders: Tensor,
    rates: Tensor,
    batch: int,
    loss: str,
    running: bool,
) -> Tensor:
    """Trains the rows of weights in place, and returns the sum of each one's losses."""
    kinds = np.array([ACTIVATIONS.index(name) for name in (*shape.activations, "linear")])
    problem = np.array(shape.widths), kinds, x.numpy(), y.numpy(), batch, loss == "mae", running
    totals = torch.zeros(len(rows), dtype=torch.float64)

    def train(block: Tensor, *others: Tensor) -> None:
        weights = block.T.contiguous()
        _epoch(problem, weights.numpy(), *(tensor.numpy() for tensor in others))
        block.copy_(weights.T)

    blocks = [tensor.split(_LANES) for tensor in (rows, orders, rates, totals)]
    with ThreadPoolExecutor(torch.get_num_threads()) as threads:
        list((threads.map if len(rows) > _LANES and torch.get_num_threads() > 1 else map)(train, *blocks))
    return totals
