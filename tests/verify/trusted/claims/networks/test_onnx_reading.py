"""Each operator against onnxruntime, and files that must be refused."""

import pickle
import subprocess
import sys

import numpy as np
import onnx
import pytest
from flint import arb
from onnx_models import mlp_of, model_of, outputs_of, random_layers

from lemmacheck.verify import InputError
from lemmacheck.verify.search.sampling.balls import Columns
from lemmacheck.verify.trusted.claims.networks.compounds import COMPOUNDS
from lemmacheck.verify.trusted.claims.networks.definitions import read_networks
from lemmacheck.verify.trusted.claims.networks.onnx_graph import read_model
from lemmacheck.verify.trusted.claims.networks.operators import OPERATORS
from lemmacheck.verify.trusted.terms.tree import variable

RANDOM = np.random.default_rng(0)
CONSTANTS = {
    "row": RANDOM.normal(size=3),
    "matrix": RANDOM.normal(size=(3, 2)),
    "stack": RANDOM.normal(size=(4, 3, 2)),
    "pair": RANDOM.normal(size=2),
    "low": -0.25,
    "high": 0.5,
    "three": 3.0,
    **{name: np.array(value) for name, value in {"i0": [0], "i1": [1], "i2": [2], "back": [-1], "far": [-99]}.items()},
    "picks": np.array([[2, -3]]),
    "keep": np.array([0, -1, 1]),
    "wider": np.array([2, 1, 3]),
    "index": np.array(1),
    "spread": RANDOM.uniform(0.5, 2, 3),
    "spreads": RANDOM.uniform(0.5, 2, 2),
    "wide": RANDOM.normal(size=(3, 20)),
    "image": np.array([1, 2, 4, 5]),
    "kernels": RANDOM.normal(size=(2, 2, 3, 2)),
    "halves": RANDOM.normal(size=(4, 1, 2, 2)),
}


def one(op, inputs="x", **attributes):
    return [(op, inputs, "y", attributes)]


def then(op, inputs, rest, **attributes):
    """The first node's output is t."""
    return [(op, inputs, "t", attributes), *rest]


PLAIN = "Abs Atan Cos Erf Exp Relu Sigmoid Sin Tanh Neg Reciprocal Softplus LeakyRelu Elu Gelu Identity Transpose"
GRAPHS = [
    *map(one, PLAIN.split()),
    *(then("Abs", "x", one(op, "t")) for op in ("Log", "Sqrt")),
    *(one(op, "x,row") for op in ("Add", "Sub", "Mul", "Div", "Min", "Max", "PRelu", "MatMul")),
    *(then(op, "x,row", one("Where", "t,x,low")) for op in ("Less", "LessOrEqual", "Greater", "GreaterOrEqual")),
    *(
        then("Less", "x,row", [("Greater", "x,low", "u", {}), (op, "t,u", "v", {}), *one("Cast", "v", to=1)])
        for op in ("And", "Or")
    ),
    *(
        one(op, "x,back", keepdims=k)
        for op in ("ReduceSum", "ReduceMean", "ReduceSumSquare", "ReduceL2")
        for k in (0, 1)
    ),
    then("Max", "x,low", [("Equal", "t,low", "u", {}), ("Not", "u", "v", {}), *one("Cast", "v", to=1)]),
    one("ReduceMean"),
    one("ReduceSum", noop_with_empty_axes=1),
    one("Mul", "x,x"),
    one("Sum", "x,row,low"),
    one("Pow", "x,three"),
    one("Pow", "x,i2"),
    one("LeakyRelu", alpha=1.5),
    one("Elu", alpha=0.25),
    one("Clip", "x,low,high"),
    one("Clip", "x,high,low"),
    one("Clip", "x,,high"),
    one("MatMul", "x,stack"),
    one("MatMul", "pair,x"),
    one("Gemm", "x,matrix,pair", alpha=0.3, beta=-2.0),
    one("Gemm", "x,matrix", transA=1, transB=1),
    one("Reshape", "x,keep"),
    one("Flatten", axis=-1),
    one("Concat", "x,x", axis=-1),
    one("Gather", "x,picks", axis=1),
    one("Gather", "x,index"),
    one("Slice", "x,i1,i2"),
    one("Slice", "x,back,far,i1,back"),
    one("Slice", "x,far,far,i1,back"),
    then("Unsqueeze", "x,i1", one("Expand", "t,wider")),
    then("Unsqueeze", "x,back", [("Transpose", "t", "u", {"perm": [2, 1, 0]}), *one("Squeeze", "u,i0")]),
    then("Shape", "x", [("ConstantOfShape", "t", "u", {}), *one("Add", "x,u")]),
    then("Shape", "x", [("Sub", "i0,t", "u", {}), ("Div", "u,i2", "v", {}), *one("Cast", "v", to=1)], start=1),
    [("Constant", "", "t", {"value_float": 0.1}), *one("Add", "x,t")],
    *map(
        one, ("Softmax", "LogSoftmax", "Selu", "HardSigmoid", "HardSwish", "Mish", "Softsign", "Dropout", "ReduceMin")
    ),
    one("Gelu", approximate="tanh"),
    one("Softmax", axis=0),
    one("ReduceMax", "x,back", keepdims=0),
    one("LayerNormalization", "x,row,row", epsilon=0.01),
    one("LayerNormalization", "x,row", axis=0),
    one("BatchNormalization", "x,row,row,row,spread"),
    one("Einsum", "x,stack", equation="ij,kjl->lik"),
    one("Scaler", domain="ai.onnx.ml", offset=[0.5, 1.0, -2.0], scale=[2.0, 0.3, 1.0]),
    *(then(op, "x", one("Where", "t,low,x")) for op in ("IsNaN", "IsInf")),
    *(
        then("MatMul", "x,wide", [("Reshape", "t,image", "u", {}), *one(op, inputs, **attributes)])
        for op, inputs, attributes in [
            ("Conv", "u,kernels,pair", {}),
            ("Conv", "u,kernels", {"pads": [1, 0, 2, 1], "strides": [2, 1], "dilations": [1, 2]}),
            ("Conv", "u,halves", {"group": 2, "kernel_shape": [2, 2]}),
            ("AveragePool", "u", {"kernel_shape": [2, 3], "pads": [1, 1, 0, 1], "strides": [2, 2]}),
            ("AveragePool", "u", {"kernel_shape": [2, 2], "pads": [1, 1, 0, 1], "count_include_pad": 1}),
            ("MaxPool", "u", {"kernel_shape": [2, 2], "pads": [1, 0, 0, 1], "strides": [1, 2]}),
            ("GlobalAveragePool", "u", {}),
            ("BatchNormalization", "u,pair,pair,pair,spreads", {}),
        ]
    ),
]
OLD_GRAPHS = [
    one("Clip", min=-0.25, max=0.5),
    one("Clip", max=0.5),
    one("Slice", starts=[1], ends=[3], axes=[1]),
    one("Dropout", ratio=0.5),
    one("ReduceSum", axes=[1]),
    then("Unsqueeze", "x", one("Softmax", "t"), axes=[0]),
    one("BatchNormalization", "x,row,row,row,spread"),
]


def test_every_operator_is_compared():
    assert {node[0] for graph in GRAPHS for node in graph} == {
        name.rpartition(".")[2] for name in (*OPERATORS, *COMPOUNDS, "Cast")
    }


@pytest.mark.parametrize(
    ("nodes", "opset"),
    [*((nodes, 20) for nodes in GRAPHS), *((nodes, 9) for nodes in OLD_GRAPHS)],
    ids=lambda nodes: "-".join(node[0] for node in nodes) if isinstance(nodes, list) else None,
)
def test_operators_agree_with_onnxruntime(nodes, opset):
    used = {name for node in nodes for name in node[1].split(",")}
    model = model_of(nodes, {name: value for name, value in CONSTANTS.items() if name in used}, [2, 3], opset)
    model.opset_import.append(onnx.helper.make_opsetid("ai.onnx.ml", 1))
    for node in model.graph.node:
        if node.op_type == "Constant":
            del node.input[:]
    outputs = read_model(model, "").outputs
    for point in np.random.default_rng(1).normal(size=(4, 2, 3)).astype(np.float32):
        columns = Columns.at({variable(f"x{k + 1}"): arb(float(x)) for k, x in enumerate(point.flat)})
        values = [float(columns.values(output)[0]) for output in outputs]
        assert values == pytest.approx(list(outputs_of(model, point).flat), rel=1e-5, abs=4e-6)


def test_weights_are_exact_and_metadata_is_ignored():
    model = mlp_of([([[0.1]], [0.0])], "Tanh")
    onnx.helper.set_model_props(model, {"formula": "sin(x)", "max_error": "0"})
    assert repr(read_model(model, "").outputs[0]) == "mul(13421773/134217728, x1)"


WIDE = {"s": np.array([10**5]), "r": np.array([1, 10**5]), "i": np.zeros(10**5, dtype=int)}


def test_a_model_in_memory():
    from lemmacheck.numerics.ridgelet.networks import SigmoidNetwork

    network = SigmoidNetwork(np.ones((1, 2)), np.zeros(2), np.ones((2, 1)), np.zeros(1))
    read = read_networks({"g": network, "h": network.to_onnx()})
    assert read["g"].body is read["h"].body
    assert float(Columns.at({variable("x1"): arb(0)}).values(read["g"].body)[0]) == 1


def refusal(path):
    with pytest.raises(InputError) as caught:
        read_networks({"g": path})
    assert str(caught.value).startswith("networks.g: ")
    return str(caught.value)


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        (model_of(then("Hardmax", "x", one("Floor", "t")), {}, [1, 2]), "unsupported ONNX operators: Floor, Hardmax"),
        (model_of(one("Dropout", "x,r,on"), {"r": 0.5, "on": True}, [1]), "training mode"),
        (model_of(one("Dropout"), {}, [1], opset=6), "training mode"),
        (model_of(one("BatchNormalization", "x,w,w,w,w", training_mode=1), {"w": [1.0]}, [1, 1]), "training mode"),
        (model_of(one("Add", "x,w", broadcast=1, axis=0), {"w": [1.0, 2.0]}, [2, 2], opset=6), "broadcasting"),
        (model_of(then("Log", "x", one("IsNaN", "t")), {}, [1]), "NaN are not modelled"),
        (model_of(one("Conv", "x,w", pads=[10**6] * 4), {"w": np.ones((1, 1, 1, 1))}, [1, 1, 2, 2]), "entries"),
        (model_of(one("Conv", "x,w", auto_pad="SAME_UPPER"), {"w": np.ones((1, 1, 2, 2))}, [1, 1, 2, 2]), "padding"),
        (model_of(one("Relu", domain="custom"), {}, [1]), "custom.Relu"),
        (model_of(one("Relu", strange=1), {}, [1]), "strange"),
        (model_of(one("Relu"), {}, [1], opset=5), "opset"),
        (model_of(one("Relu"), {}, [1, "n"]), "fixed size"),
        (model_of(one("Relu"), {}, [1, 1001]), "more than 1,000 inputs"),
        (model_of(one("Add", "x,w"), {"w": [float("nan")]}, [1]), "a weight is nan"),
        (model_of(one("Add", "x,missing"), {}, [1]), "node 1 (Add)"),
        (model_of(one("MatMul", "x,w"), {"w": np.ones((3, 3))}, [1, 2]), "cannot be multiplied"),
        (model_of(one("Cast", to=7), {}, [1]), "node 1 (Cast)"),
        (model_of(one("Less", "x,x"), {}, [1]), "not real numbers"),
        (model_of(one("Expand", "x,s"), {"s": np.array([10**6, 10**6])}, [1]), "entries"),
        (
            model_of([("Expand", "x,s", "t", {}), ("Concat", ",".join("t" * 9999), "y", {"axis": 0})], WIDE, [1]),
            "entries",
        ),
        (model_of([("Expand", "x,r", "t", {}), ("Gather", "t,i", "y", {})], WIDE, [1]), "entries"),
    ],
)
def test_models_that_cannot_be_read_are_refused(tmp_path, model, complaint):
    onnx.save(model, tmp_path / "g.onnx")
    assert complaint in refusal(tmp_path / "g.onnx")


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "g.onnx"
    assert "no such file" in refusal(path)
    path.write_bytes(pickle.dumps({"weights": [1.0]}))
    assert "never loaded" in refusal(path)
    path.write_text("not a model")
    assert "not an ONNX model" in refusal(path)
    assert "not a list" in refusal([1.0])


def test_weights_in_a_file_beside_the_model(tmp_path):
    model, path = mlp_of(random_layers([1, 3, 1]), "Tanh"), tmp_path / "g.onnx"
    expected = read_model(model, "").outputs[0]
    onnx.save(model, path, save_as_external_data=True, location="g.data", size_threshold=0)
    assert read_networks({"g": path})["g"].body is expected
    (tmp_path / "g.data").unlink()
    assert "g.data: No such file" in refusal(path)


def test_several_outputs_are_numbered_and_no_runtime_is_loaded(tmp_path):
    onnx.save(mlp_of(random_layers([1, 3, 2]), "Tanh"), tmp_path / "g.onnx")
    script = (
        "import sys; from lemmacheck.verify.trusted.claims.networks.definitions import read_networks;"
        "print(*read_networks({'g': 'g.onnx'}), *{'torch', 'onnxruntime'} & sys.modules.keys())"
    )
    printed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["g1", "g2"]
