"""The loops of `lanes` for a GPU. A thread is one run, and keeps all its weights in registers.

Tuples and static ranges are unrolled as the kernel is compiled, once for each architecture.
"""

# In a kernel a tuple grows as its loop is unrolled.
# mypy: disable-error-code=assignment

from itertools import accumulate

import torch
import triton
import triton.language as tl
from torch import Tensor
from triton.language.extra import libdevice

from lemmacheck.numerics.training.architecture import Architecture

_THREADS = 64


@triton.jit(do_not_specialize=["runs", "points"])
def _shuffle(keys: tl.tensor, orders: tl.tensor, runs: tl.tensor, points: tl.tensor, THREADS: tl.constexpr) -> None:
    run = tl.program_id(0) * THREADS + tl.arange(0, THREADS)
    live = run < runs
    state = tl.load(keys + run, live).to(tl.uint64, bitcast=True)
    for n in range(points):
        state += 0x9E3779B97F4A7C15
        z = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB
        other = orders + ((((z ^ (z >> 31)) >> 32) * tl.cast(n + 1, tl.uint64)) >> 32).to(tl.int32) * runs + run
        tl.store(orders + n * runs + run, tl.load(other, live), live)
        tl.store(other, n, live)


@triton.jit
def _activated(z: tl.tensor, KIND: tl.constexpr) -> tl.tensor:
    if KIND == "tanh":
        z = libdevice.tanh(z)
    elif KIND == "relu":
        z = tl.where(z < 0, 0, z)
    elif KIND == "sigmoid":
        z = 0.5 + 0.5 * libdevice.tanh(0.5 * z)
    return z


@triton.jit
def _through(pull: tl.tensor, unit: tl.tensor, KIND: tl.constexpr) -> tl.tensor:
    if KIND == "tanh":
        pull *= 1 - unit * unit
    elif KIND == "relu":
        pull *= (unit > 0).to(unit.dtype)
    elif KIND == "sigmoid":
        pull *= unit * (1 - unit)
    return pull


@triton.jit
def _forward(
    weights: tl.tuple, x: tl.tensor, point: tl.tensor, WIDTHS: tl.constexpr, KINDS: tl.constexpr, ROWS: tl.constexpr
) -> tl.tuple:
    below = ()
    for i in tl.static_range(WIDTHS[0]):
        below += (tl.load(x + point * WIDTHS[0] + i),)
    units = (below,)
    for layer in tl.static_range(len(WIDTHS) - 1):
        above = ()
        for j in tl.static_range(WIDTHS[layer + 1]):
            z = weights[ROWS[layer] + WIDTHS[layer] * WIDTHS[layer + 1] + j]
            for i in tl.static_range(WIDTHS[layer]):
                z += weights[ROWS[layer] + i * WIDTHS[layer + 1] + j] * units[layer][i]
            above += (_activated(z, KINDS[layer + 1]),)
        units += (above,)
    return units


@triton.jit
def _backward(
    weights: tl.tuple, units: tl.tuple, pulls: tl.tuple, moved: tl.tuple,
    WIDTHS: tl.constexpr, KINDS: tl.constexpr, ROWS: tl.constexpr,
) -> tl.tuple:  # fmt: skip
    found = ()
    for layer in tl.static_range(len(WIDTHS) - 2, -1, -1):
        own, below = (), ()
        for i in tl.static_range(WIDTHS[layer]):
            pull = tl.zeros_like(pulls[0])
            for j in tl.static_range(WIDTHS[layer + 1]):
                pull += weights[ROWS[layer] + i * WIDTHS[layer + 1] + j] * pulls[j]
                own += (moved[ROWS[layer] + i * WIDTHS[layer + 1] + j] + units[layer][i] * pulls[j],)
            below += (_through(pull, units[layer][i], KINDS[layer]),)
        for j in tl.static_range(WIDTHS[layer + 1]):
            own += (moved[ROWS[layer] + WIDTHS[layer] * WIDTHS[layer + 1] + j] + pulls[j],)
        found, pulls = own + found, below
    return found


@triton.jit(do_not_specialize=["runs", "points", "steps", "batch", "judged"])
def _epoch(
    rows: tl.tensor, x: tl.tensor, y: tl.tensor, orders: tl.tensor, rates: tl.tensor, totals: tl.tensor,
    runs: tl.tensor, points: tl.tensor, steps: tl.tensor, batch: tl.tensor, judged: tl.tensor,
    WIDTHS: tl.constexpr, KINDS: tl.constexpr, ROWS: tl.constexpr, IS_ABSOLUTE: tl.constexpr,
    IS_RUNNING: tl.constexpr, THREADS: tl.constexpr,
) -> None:  # fmt: skip
    LAST: tl.constexpr = len(WIDTHS) - 1
    run = tl.program_id(0) * THREADS + tl.arange(0, THREADS)
    live = run < runs
    rate = tl.load(rates + run, live) * (1 if IS_ABSOLUTE else 2) / WIDTHS[LAST]
    weights = ()
    for k in tl.static_range(ROWS[LAST]):
        weights += (tl.load(rows + run * ROWS[LAST] + k, live),)
    total = tl.zeros([THREADS], tl.float64)
    for start in range(0, steps, batch):
        stop = tl.minimum(start + batch, steps)
        share, moved = rate / (stop - start), weights
        for n in range(start, stop):
            point = tl.load(orders + n * runs + run, live, other=0)
            units = _forward(weights, x, point, WIDTHS, KINDS, ROWS)
            pulls = ()
            for j in tl.static_range(WIDTHS[LAST]):
                miss = tl.load(y + point * WIDTHS[LAST] + j) - units[LAST][j]
                if IS_RUNNING:
                    total += tl.abs(miss) if IS_ABSOLUTE else miss * miss
                pulls += (tl.where(miss > 0, share, tl.where(miss < 0, -share, 0)) if IS_ABSOLUTE else share * miss,)
            moved = _backward(weights, units, pulls, moved, WIDTHS, KINDS, ROWS)
        weights = moved
    for n in range(judged):
        outputs = _forward(weights, x, n, WIDTHS, KINDS, ROWS)[LAST]
        for j in tl.static_range(WIDTHS[LAST]):
            error = tl.load(y + n * WIDTHS[LAST] + j) - outputs[j]
            total += tl.abs(error) if IS_ABSOLUTE else error * error
    tl.store(totals + run, total, live)
    for k in tl.static_range(ROWS[LAST]):
        tl.store(rows + run * ROWS[LAST] + k, weights[k], live)


def shuffled(keys: Tensor, points: int) -> Tensor:
    """Stored with the runs as the last axis, so that neighbouring threads read neighbouring numbers."""
    orders = torch.empty(points, len(keys), dtype=torch.int32, device=keys.device)
    _shuffle[(triton.cdiv(len(keys), _THREADS),)](keys, orders, len(keys), points, _THREADS, num_warps=_THREADS // 32)
    return orders.T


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
    totals = x.new_empty(len(rows), dtype=torch.float64)
    starts = (0, *accumulate((fan_in + 1) * fan_out for fan_in, fan_out in shape.layers))
    kinds = ("linear", *shape.activations, "linear")
    _epoch[(triton.cdiv(len(rows), _THREADS),)](
        rows, x, y, orders.T.contiguous(), rates, totals, len(rows), len(x), orders.shape[1], batch,
        0 if running else len(x),
        *(tuple(map(tl.constexpr, fixed)) for fixed in (shape.widths, kinds, starts)), loss == "mae", running, _THREADS,
        num_warps=_THREADS // 32,
    )  # fmt: skip
    return totals
