"""Multilayer perceptrons. A layer's weights are a matrix [fan-in + 1, fan-out], whose last row is the bias."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import torch
from scipy.special import ndtr
from torch import Tensor
from torch.nn import functional

from lemmacheck.numerics.samples import Floats
from lemmacheck.numerics.training.architecture import Architecture
from lemmacheck.numerics.training.ensemble import Ensemble
from lemmacheck.numerics.training.graph import ExportGraph
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.numerics.training.randomness import Streams


class Activation(NamedTuple):
    apply: Callable[[Tensor], Tensor]
    export: Callable[[ExportGraph, str], str]


def _operator(name: str) -> Callable[[ExportGraph, str], str]:
    return lambda graph, z: graph.op(name, z)


def _gelu(graph: ExportGraph, z: str) -> str:
    return graph.op("Mul", graph.op("Mul", z, 0.5), graph.op("Add", graph.op("Erf", graph.op("Mul", z, 0.5**0.5)), 1.0))


_ACTIVATIONS = {
    "linear": Activation(lambda z: z, lambda _, z: z),
    "tanh": Activation(torch.tanh, _operator("Tanh")),
    "relu": Activation(torch.relu, _operator("Relu")),
    "sigmoid": Activation(torch.sigmoid, _operator("Sigmoid")),
    "silu": Activation(functional.silu, lambda graph, z: graph.op("Mul", z, graph.op("Sigmoid", z))),
    "gelu": Activation(functional.gelu, _gelu),
    "softplus": Activation(lambda z: functional.softplus(z, threshold=40), _operator("Softplus")),
    "sin": Activation(torch.sin, _operator("Sin")),
}
# As in Keras, a normal draw is cut at two deviations and then widened to the stated variance.
_CUT = 2.0
_CUT_VARIANCE = 1 - 2 * _CUT * math.exp(-(_CUT**2) / 2) / math.sqrt(2 * math.pi) / (2 * ndtr(_CUT) - 1)


def drawn(initialiser: str, fan_in: int, fan_out: int, streams: Streams) -> Floats:
    variance = 2 / (fan_in if initialiser.startswith("he") else fan_in + fan_out)
    if initialiser.endswith("uniform"):
        return math.sqrt(3 * variance) * (2 * streams.uniform("weights", fan_in * fan_out) - 1)
    return math.sqrt(variance / _CUT_VARIANCE) * streams.normal("weights", fan_in * fan_out, _CUT)


class Mlp(Ensemble):
    @classmethod
    def initial(cls, architecture: Architecture, x: Tensor, y: Tensor, protocol: Protocol, streams: Streams) -> Self:
        parts = []
        for k, (fan_in, fan_out) in enumerate(architecture.layers):
            own, deviation = streams.branch(f"layer {k}"), protocol.bias_deviation * (k < len(architecture.activations))
            parts += [drawn(protocol.initialiser, fan_in, fan_out, own), deviation * own.normal("biases", fan_out)]
        return cls(architecture, torch.from_numpy(np.concatenate(parts, axis=1)).to(x))

    def matrices(self, weights: Tensor) -> list[Tensor]:
        """Views of each layer's weights: [runs, fan-in + 1, fan-out]."""
        shapes = [(fan_in + 1, fan_out) for fan_in, fan_out in self.architecture.layers]
        parts = weights.split([rows * columns for rows, columns in shapes], dim=1)
        return [part.unflatten(1, shape) for part, shape in zip(parts, shapes, strict=True)]

    def _activations(self) -> list[Activation]:
        return [_ACTIVATIONS[name] for name in (*self.architecture.activations, "linear")]

    def layers(self, weights: Tensor, x: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Each layer's inputs, and its sums before the activation."""
        inputs, sums = [x.expand(len(weights), -1, -1)], []
        for matrix, activation in zip(self.matrices(weights), self._activations(), strict=True):
            sums.append(torch.baddbmm(matrix[:, -1:], inputs[-1], matrix[:, :-1]))
            inputs.append(activation.apply(sums[-1]))
        return inputs[:-1], sums

    def outputs(self, weights: Tensor, x: Tensor) -> Tensor:
        return self.layers(weights, x)[1][-1]

    def jacobian(self, weights: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
        # Points do not interact, so one backward pass to the sums gives every point's own derivative.
        with torch.enable_grad():
            inputs, sums = self.layers(weights.detach().requires_grad_(), x)
            slopes = [torch.autograd.grad(output.sum(), sums, retain_graph=True) for output in sums[-1].unbind(-1)]
        found = weights.new_empty(*sums[-1].shape, weights.shape[1])
        for k, matrix in enumerate(self.matrices(found.flatten(0, 2))):
            block = matrix.unflatten(0, found.shape[:3])
            block[..., -1, :] = torch.stack([each[k] for each in slopes], dim=2)
            torch.mul(inputs[k].detach()[:, :, None, :, None], block[..., -1:, :].clone(), out=block[..., :-1, :])
        return sums[-1].detach(), found

    def export(self, run: int, graph: ExportGraph, x: str) -> str:
        for matrix, activation in zip(self.matrices(self.weights.detach().cpu()), self._activations(), strict=True):
            x = activation.export(graph, graph.op("Gemm", x, matrix[run, :-1].numpy(), matrix[run, -1].numpy()))
        return x
