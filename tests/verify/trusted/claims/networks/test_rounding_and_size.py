"""Whatever rounds on purpose is carried out or refused, and a small graph cannot ask for unlimited work."""

from fractions import Fraction

import numpy as np
import pytest
from onnx import TensorProto
from onnx_models import model_of

from lemmacheck.verify import InputError
from lemmacheck.verify.trusted.claims.networks import definitions, onnx_graph, operators
from lemmacheck.verify.trusted.claims.networks.casts import FLOATS
from lemmacheck.verify.trusted.terms.tree import variable

HALF, BRAIN, SINGLE, DOUBLE = TensorProto.FLOAT16, TensorProto.BFLOAT16, TensorProto.FLOAT, TensorProto.DOUBLE


def body(model):
    return definitions.read_networks({"g": model.SerializeToString() if hasattr(model, "graph") else model})["g"].body


def casts(name, *kinds):
    """Nodes that take the tensor through these types, to one called `cast`."""
    names = [name, *(f"c{k}" for k in range(len(kinds) - 1)), "cast"]
    return [("Cast", names[k], names[k + 1], {"to": kind}) for k, kind in enumerate(kinds)]


def round_trip(start, *kinds):
    model = model_of([*casts("x", *kinds), ("Identity", "cast", "y", {})], {}, [1])
    model.graph.input[0].type.tensor_type.elem_type = start
    return model


@pytest.mark.parametrize(
    "kinds",
    [
        (SINGLE, HALF, SINGLE),
        (SINGLE, BRAIN, SINGLE),
        (DOUBLE, SINGLE, DOUBLE),
        (HALF, BRAIN),
        (BRAIN, HALF),
        (SINGLE, DOUBLE, SINGLE),
        (SINGLE, TensorProto.FLOAT8E4M3FN, SINGLE),
        (SINGLE, TensorProto.INT32, SINGLE),
        (SINGLE, TensorProto.BOOL, SINGLE),
    ],
)
def test_a_cast_that_rounds_the_input_is_refused(kinds):
    with pytest.raises(InputError, match="a cast from"):
        body(round_trip(*kinds))


@pytest.mark.parametrize("kinds", [(SINGLE, SINGLE), (HALF, SINGLE, DOUBLE), (BRAIN, SINGLE)])
def test_a_widening_cast_changes_nothing(kinds):
    assert body(round_trip(*kinds)) is variable("x1")


@pytest.mark.parametrize(("constant", "rounded"), [([0.1], "819/8192"), ([2049], "2048"), ([2051], "2052")])
def test_a_constant_is_rounded(constant, rounded):
    model = model_of([*casts("w", HALF, SINGLE), ("Mul", "cast,x", "y", {})], {"w": constant}, [1])
    assert repr(body(model)) == f"mul({rounded}, x1)"


@pytest.mark.parametrize(("kind", "dtype", "least"), [(HALF, np.float16, -30), (SINGLE, np.float32, -155)])
def test_rounding_agrees_with_numpy(kind, dtype, least):
    random = np.random.default_rng(0)
    for value in random.integers(-(2**26), 2**26, 2000) * 2.0 ** (random.integers(least, 15, 2000) - 26):
        assert FLOATS[kind].rounded(Fraction(value)) == Fraction(float(dtype(value)))


@pytest.mark.parametrize(
    ("nodes", "constant", "complaint"),
    [
        (casts("w", HALF, SINGLE), [65520.0], "overflows"),
        (casts("w", TensorProto.INT32, SINGLE), [2**31], "does not fit the type int32"),
        ([("Add", "w,w", "t", {}), *casts("t", SINGLE)], np.array([200], dtype=np.uint8), "does not fit"),
        (casts("w", SINGLE), np.array([2**63], dtype=np.uint64), "too large"),
        ([("Round", "w", "cast", {})], [0.5], "Round"),
        ([("CastLike", "x,w", "cast", {})], [0.5], "CastLike"),
        ([("Pow", "w,w", "cast", {})], [1001.0], "4,096 bits"),
    ],
)
def test_constants_that_wrap_or_overflow_are_refused(nodes, constant, complaint):
    with pytest.raises(InputError, match=complaint):
        body(model_of([*nodes, ("Mul", "cast,x", "y", {})], {"w": constant}, [1]))


def assigned_into_half(torch, x):
    held = torch.zeros(1, 1, dtype=torch.half)
    held[:] = x
    return held.float()


def copied_into_half(torch, x):
    return torch.zeros(1, 1, dtype=torch.half).copy_(x).float()


def under_autocast(torch, x):
    with torch.autocast("cpu", dtype=torch.bfloat16):
        return (x @ torch.ones(1, 1)).float()


@pytest.mark.parametrize(
    "forward",
    [
        lambda torch, x: x.half().float(),
        lambda torch, x: x.to(torch.bfloat16) + 0 * x,
        lambda torch, x: x.type_as(torch.ones(1).half()).float(),
        lambda torch, x: (x * 2**20).long() / 2**20,
        lambda torch, x: torch.round(x, decimals=6),
        lambda torch, x: torch.div(x, 1e-6, rounding_mode="trunc") * 1e-6,
        lambda torch, x: torch.fake_quantize_per_tensor_affine(x, 0.1, 0, -128, 127),
        lambda torch, x: torch.zeros(1, 1).half().add_(x).float(),
        lambda torch, x: torch.add(x, 0, out=torch.zeros(1, 1).half()).float(),
        lambda torch, x: (torch.ones(1).half() * x.sum()).float(),
        lambda torch, x: x.sum(dtype=torch.half).float(),
        lambda torch, x: x.mean(1, dtype=torch.half).float(),
        assigned_into_half,
        copied_into_half,
        under_autocast,
    ],
)
def test_a_module_that_rounds_is_refused(forward):
    torch = pytest.importorskip("torch")

    class Rounding(torch.nn.Module):
        def forward(self, x):
            return forward(torch, x)

    with pytest.raises(InputError, match=r"a cast from|unsupported ONNX operator|could not trace|rounds"):
        body((Rounding(), 1))


SQUARE = {"s": np.array([20, 20])}


@pytest.mark.parametrize(
    "nodes",
    [
        [("MatMul", "wide,wide", f"t{k}", {}) for k in range(2)],
        [("Gemm", "wide,wide", f"t{k}", {"transB": k}) for k in range(2)],
        [("ReduceSum", "wide", f"t{k}", {}) for k in range(30)],
        [("Max", ",".join(["wide"] * 30), "t", {})],
    ],
)
def test_work_that_leaves_small_results_is_counted(monkeypatch, nodes):
    monkeypatch.setattr(onnx_graph, "MOST_OPERATIONS", 10_000)
    with pytest.raises(InputError, match="products and sums"):
        body(model_of([("Expand", "x,s", "wide", {}), *nodes, ("Identity", "x", "y", {})], SQUARE, [1]))


def test_a_wide_graph_is_refused_before_any_product_is_formed(monkeypatch):
    monkeypatch.setattr(operators, "_times", lambda *factors: pytest.fail("a product was formed"))
    nodes = [
        ("Expand", "x,s", "row", {}),
        ("Add", "p,q", "w", {}),
        *(("MatMul", "row,w", f"m{k}", {}) for k in range(40)),
    ]
    constants = {"s": np.array([1, 500]), "p": np.ones((500, 1)), "q": np.ones((1, 500))}
    with pytest.raises(InputError, match="more than 500,000 products"):
        body(model_of([*nodes, ("Identity", "m0", "y", {})], constants, [1, 1]))


@pytest.mark.parametrize(("shape", "complaint"), [([10**9, 0], "entries"), ([10**5], "outputs")])
def test_vast_shapes(shape, complaint):
    with pytest.raises(InputError, match=complaint):
        body(model_of([("Expand", "x,s", "y", {})], {"s": np.array(shape)}, [1]))


def test_outputs_that_share_their_terms_are_counted_apart(monkeypatch):
    monkeypatch.setattr(definitions, "MOST_TERMS", 500)
    with pytest.raises(InputError, match="terms in all"):
        body(model_of([("Tanh", "x", "t", {}), ("Expand", "t,s", "y", {})], SQUARE, [1]))
