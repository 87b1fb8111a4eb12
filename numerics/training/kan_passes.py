"""A whole KAN's forward and backward passes, through the kernels of the device that holds it."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from lemmacheck.numerics.training import kan_splines
from lemmacheck.numerics.training.kan_splines import SplineLayer


@cache
def _kernels(device: str, dtype: torch.dtype) -> ModuleType | None:
    compiler = {"cpu": "numba", "cuda": "triton"}.get(device)
    # PyTorch ships Triton on Linux only.
    if compiler is None or dtype not in (torch.float32, torch.float64) or find_spec(compiler) is None:
        return None
    return import_module(f"{__package__}.kan_{compiler}")


def defined_values(layers: Sequence[SplineLayer], weights: Tensor, grids: Tensor, x: Tensor) -> list[Tensor]:
    """The input and every layer's output, by the definition."""
    values = [x]
    for layer in layers:
        values.append(kan_splines.forward(layer, weights, grids, values[-1]))
    return values


def node_values(layers: Sequence[SplineLayer], weights: Tensor, grids: Tensor, x: Tensor) -> list[Tensor]:
    """The same by the fastest way, outside autograd."""
    kernels = _kernels(x.device.type, x.dtype) or kan_splines
    weights, values = weights.detach().contiguous(), [x.detach().contiguous()]
    for layer in layers:
        values.append(kernels.forward(layer, weights, grids, values[-1]))
    return values


def node_slopes(
    layers: Sequence[SplineLayer], weights: Tensor, grids: Tensor, inputs: Sequence[Tensor], dy: Tensor
) -> list[Tensor]:
    """The gradient of the sum of dy * outputs by each layer's output, given each layer's input."""
    kernels = _kernels(dy.device.type, dy.dtype) or kan_splines
    weights, slopes = weights.detach().contiguous(), [dy.detach().contiguous()]
    for layer, x in zip(layers[:0:-1], inputs[:0:-1], strict=True):
        slopes.insert(0, kernels.to_inputs(layer, weights, grids, x, slopes[0]))
    return slopes


class _Compiled(torch.autograd.Function):
    """All layers are one node of the graph, since for a small network the nodes cost more than the arithmetic."""

    @staticmethod
    def forward(context: Any, layers: Sequence[SplineLayer], weights: Tensor, grids: Tensor, x: Tensor) -> Tensor:
        *context.values, y = node_values(layers, weights, grids, x)
        context.layers = layers
        context.save_for_backward(weights, grids, x)
        return y

    @staticmethod
    def backward(context: Any, dy: Tensor) -> tuple[None, Tensor | None, None, Tensor | None]:
        (weights, grids, x), (_, for_weights, _, for_x) = context.saved_tensors, context.needs_input_grad
        kernels = _kernels(x.device.type, x.dtype)
        if kernels is None or torch.is_grad_enabled():  # the gradient is to be differentiated in turn
            y = defined_values(context.layers, weights, grids, x)[-1]
            found = list(torch.autograd.grad(y, [t for t in (weights, x) if t.requires_grad], dy, create_graph=True))
            return None, found[0] if for_weights else None, None, found[-1] if for_x else None
        weights, dweights, dx = weights.detach().contiguous(), None, None
        slopes = node_slopes(context.layers, weights, grids, context.values, dy)
        if for_weights:
            dweights = torch.empty_like(weights)
            for layer, inputs, slope in zip(context.layers, context.values, slopes, strict=True):
                kernels.to_weights(layer, grids, inputs, slope, dweights)
        if for_x:
            dx = kernels.to_inputs(context.layers[0], weights, grids, context.values[0], slopes[0]).sum_to_size(x.shape)
        return None, dweights, None, dx


def outputs(layers: Sequence[SplineLayer], weights: Tensor, grids: Tensor, x: Tensor) -> Tensor:
    """x is [runs or 1, points, inputs]."""
    # The transforms of torch.func cannot see into a kernel. Function.apply makes the same test.
    if _kernels(x.device.type, x.dtype) is None or torch._C._are_functorch_transforms_active():
        return defined_values(layers, weights, grids, x)[-1]
    return _Compiled.apply(layers, weights, grids, x)
