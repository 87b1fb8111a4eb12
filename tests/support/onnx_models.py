"""Small ONNX models, built without torch."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def model_of(nodes, constants, shape, opset=20):
    """From (operator, inputs, output, attributes); the graph takes x and gives y."""
    arrays = {name: np.asarray(value) for name, value in constants.items()}
    graph = helper.make_graph(
        [helper.make_node(op, inputs.split(","), [output], **attributes) for op, inputs, output, attributes in nodes],
        "network",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(a.astype(np.float32) if a.dtype.kind == "f" else a, k) for k, a in arrays.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9)


def mlp_of(layers, activation):
    """From each layer's weights, by output and input, and biases."""
    nodes, constants, last = [], {}, "x"
    for k, (weights, biases) in enumerate(layers):
        constants |= {f"w{k}": np.array(weights, dtype=float), f"b{k}": np.array(biases, dtype=float)}
        nodes += [("Gemm", f"{last},w{k},b{k}", f"z{k}", {"transB": 1}), (activation, f"z{k}", f"a{k}", {})]
        last = f"a{k}"
    nodes[-1] = ("Identity", f"z{len(layers) - 1}", "y", {})
    return model_of(nodes, constants, ["batch", len(layers[0][0][0])])


def random_layers(sizes, seed=0):
    random = np.random.default_rng(seed)
    shapes = zip(sizes[1:], sizes, strict=False)
    return [(random.normal(size=(m, n)) / n**0.5, random.normal(size=m) / 2) for m, n in shapes]


def outputs_of(model, points):
    """By onnxruntime."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return session.run(None, {"x": np.asarray(points, dtype=np.float32)})[0]
