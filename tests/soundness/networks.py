"""Random networks with a violation planted in a tiny region, each beside a true twin."""

from typing import NamedTuple

import numpy as np
from onnx_models import model_of, random_layers

ACTIVATIONS = ("Relu", "Tanh", "Sigmoid", "LeakyRelu", "Gelu", "Softplus", "Elu", "Sin")


class Planted(NamedTuple):
    model: bytes
    given: list[str]
    false: str
    true: str


def _spike(kind, inputs, steepness):
    """Nodes that give `spike`, which is 1 at the point `p`, and less than 1e-3 at 8/steepness from it."""
    nodes = [("Sub", "x,p", "d", {}), ("Gemm", "d,s", "e", {})]
    if kind == "pyramid":
        nodes += [("Abs", "e", "f", {}), ("Gemm", "f,minus,one", "h", {}), ("Relu", "h", "spike", {})]
    else:
        nodes += [("Mul", "e,e", "f", {}), ("Gemm", "f,minus", "h", {}), ("Exp", "h", "spike", {})]
    return nodes, {"s": steepness * np.eye(inputs), "minus": -np.ones((inputs, 1)), "one": [1.0]}


def planted(seed):
    """The rest of the network ends in tanh and so is at most 1 in size, while the spike is 4 high."""
    random = np.random.default_rng(seed)
    inputs, activation = int(random.choice([1, 2, 2, 3, 4, 6, 20])), random.choice(ACTIVATIONS)
    layers = random_layers([inputs, *random.integers(10, 20, random.integers(2, 4)), 1], seed)
    nodes, constants = _spike(random.choice(["pyramid", "bell"]), inputs, 2.0 ** random.integers(6, 30))
    last = "x"
    for k, (weights, biases) in enumerate(layers):
        constants |= {f"w{k}": weights, f"b{k}": biases}
        nodes += [("Gemm", f"{last},w{k},b{k}", f"z{k}", {"transB": 1})]
        nodes += [("Tanh" if k == len(layers) - 1 else str(activation), f"z{k}", last := f"a{k}", {})]
    # Now and then on a face or at a corner of the box.
    constants |= {
        "p": np.clip(random.uniform(-1.2, 1.2, inputs), -1, 1),
        "height": [4.0 * (sign := random.choice([-1, 1]))],
    }
    nodes += [("Mul", "spike,height", "t", {}), ("Add", f"{last},t", "y", {})]
    g, other = "g(x)", random.choice(["0", "sin(3*x[1])/2", f"x[1]*x[{inputs}]/2"])
    shape = random.choice(
        [f"abs({g} - {other}) <= #", f"{sign}*({g} + {other}) < #", f"{sign}*{g} <= # or {g}^2 <= #^2"]
    )
    model = model_of(nodes, constants, [1, inputs]).SerializeToString()
    return Planted(model, [f"x in [-1, 1]^{inputs}"], shape.replace("#", "2.4"), shape.replace("#", "6"))
