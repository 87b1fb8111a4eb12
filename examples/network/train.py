"""Trains a tanh network with four hidden units on sin(x) over [-3, 3], and writes it to sine.onnx beside this file."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from scipy.optimize import least_squares

WIDTH = 4
x = np.linspace(-3, 3, 200)[:, None]


def layers(weights):
    w1, b1, w2, b2 = np.split(weights, [WIDTH, 2 * WIDTH, 3 * WIDTH])
    return {"w1": w1[None, :], "b1": b1, "w2": w2[:, None], "b2": b2}


def residuals(weights):
    p = layers(weights)
    errors = np.tanh(x @ p["w1"] + p["b1"]) @ p["w2"] + p["b2"] - np.sin(x)
    # Weight decay keeps large weights from cancelling, which would make the proof slow.
    return np.concatenate([errors.ravel(), 0.02 * weights])


start = np.concatenate([np.full(WIDTH, 0.8), np.linspace(-2.5, 2.5, WIDTH), [-1, 0.5, 0.5, -1], [0]])
trained = layers(least_squares(residuals, start).x)
graph = helper.make_graph(
    [
        helper.make_node("Gemm", ["x", "w1", "b1"], ["sums"]),
        helper.make_node("Tanh", ["sums"], ["hidden"]),
        helper.make_node("Gemm", ["hidden", "w2", "b2"], ["y"]),
    ],
    "sine",
    *([helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", 1])] for name in "xy"),
    [numpy_helper.from_array(value.astype(np.float32), name) for name, value in trained.items()],
)
onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), Path(__file__).with_name("sine.onnx"))
