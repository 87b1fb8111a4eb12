"""Claims about networks, each beside a nearby false one."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx_models import mlp_of, model_of, outputs_of, random_layers

from lemmacheck.verify import check, prove, sharpen
from lemmacheck.verify.run.replaying import replay

LINE, SQUARE = ["-2 <= x <= 2"], ["-1 <= x <= 1", "-1 <= y <= 1"]


@pytest.fixture
def saved(tmp_path):
    def save(model, name="g"):
        onnx.save(model, tmp_path / f"{name}.onnx")
        return {name: tmp_path / f"{name}.onnx"}

    return save


def best(show, given, networks, digits):
    found = sharpen(show, "C", given, networks=networks, digits=digits, timeout=60).best
    assert float(found.upper) - float(found.lower) < 2.5 * 10 ** (1 - digits) * abs(float(found.upper))
    return float(found.lower), float(found.upper)


@pytest.mark.parametrize(
    ("sizes", "activation"), [([1, 3, 1], "Tanh"), ([1, 8, 8, 1], "Sigmoid"), ([1, 12, 12, 1], "Relu")]
)
def test_largest_error_and_lipschitz_constant_in_one_variable(saved, sizes, activation):
    model, grid = mlp_of(random_layers(sizes), activation), np.linspace(-2, 2, 4097)
    values = outputs_of(model, grid[:, None])[:, 0].astype(float)
    lower, upper = best("abs(g(x) - sin(x)) <= C", LINE, saved(model), 6)
    assert lower - 2e-3 < np.abs(values - np.sin(grid)).max() < upper + 1e-6
    lower, upper = best("abs(g(x) - g(y)) <= C*abs(x - y)", [*LINE, "-2 <= y <= 2"], saved(model), 6)
    assert lower * 0.99 < np.abs(np.diff(values[::8])).max() * 128 < upper + 1e-4


@pytest.mark.parametrize("activation", ["Tanh", "Relu", "LeakyRelu"])
def test_distance_between_two_networks_of_two_variables(saved, activation):
    first, second = (mlp_of(random_layers([2, 8, 8, 1], seed), activation) for seed in (1, 2))
    networks = saved(first) | saved(second, "h")
    grid = np.array(np.meshgrid(*[np.linspace(-1, 1, 401)] * 2)).reshape(2, -1).T
    sampled = np.abs(outputs_of(first, grid) - outputs_of(second, grid)).max()
    lower, upper = best("abs(g(x, y) - h(x, y)) <= C", SQUARE, networks, 4)
    assert lower - 0.01 < sampled < upper + 1e-6
    claims = (f"abs(g(x, y) - h(x, y)) <= {bound:.5f}" for bound in (1.001 * upper, 0.999 * lower))
    assert [prove(show, SQUARE, networks=networks).verdict for show in claims] == ["proved", "refuted"]


@pytest.mark.parametrize("given", [["-0.1 <= x <= 0.3", "-0.7 < y < 0.1"], ["x^2 + y^2 <= 0.1"]])
def test_a_largest_value_on_the_boundary(saved, given):
    lower, upper = best("g(x, y) + 9*x <= C", given, saved(mlp_of(random_layers([2, 8, 8, 1]), "Tanh")), 4)
    assert 1 < lower < upper < 5


def test_lipschitz_constant_in_two_variables(saved):
    model, axis = mlp_of(random_layers([2, 6, 6, 1]), "Tanh"), np.linspace(-1, 1, 201)
    values = outputs_of(model, np.array(np.meshgrid(axis, axis)).reshape(2, -1).T).reshape(201, 201).astype(float)
    show, given = "abs(g(x, y) - g(u, v)) <= C*sqrt((x - u)^2 + (y - v)^2)", [f"-1 <= {x} <= 1" for x in "xyuv"]
    lower, upper = best(show, given, saved(model), 4)
    assert lower * 0.99 < np.hypot(*np.gradient(values, axis, axis)).max() < upper * 1.001


def with_spike(activation):
    """Of height about 1, within 2^-30 of x = 5/16 + 2^-20."""
    (weights, biases), (last, _) = random_layers([1, 6, 1])
    offsets = [0.5, 0.0, -0.5] if activation == "Relu" else [8.0, 0.0, -8.0]
    steepness, heights = (2.0**30, [2, -4, 2]) if activation == "Relu" else (2.0**34, [0.5, 0, -0.5])
    constants = {"centre": 5 / 16 + 2.0**-20, "w": np.hstack([weights.T, [[steepness] * 3]])}
    constants |= {"b": np.hstack([biases, offsets]), "v": np.vstack([last.T / 64, np.array([heights]).T])}
    nodes = [("Sub", "x,centre", "s", {}), ("Gemm", "s,w,b", "z", {}), (activation, "z", "a", {})]
    return model_of([*nodes, ("MatMul", "a,v", "y", {})], constants, [1, 1])


@pytest.mark.parametrize("activation", ["Relu", "Tanh"])
def test_a_spike_a_billionth_wide_is_found(saved, activation):
    networks = saved(with_spike(activation))
    result = prove("abs(g(x)) <= 0.5", LINE, networks=networks)
    assert result.verdict == "refuted"
    assert abs(Fraction(result.witness["x"]) - Fraction(5, 16) - Fraction(1, 2**20)) < 1e-9
    assert 0.9 < best("abs(g(x)) <= C", LINE, networks, 4)[0] < 1.1


def test_relu_networks_are_compared_exactly_on_the_whole_line(saved):
    (weights, biases), (last, offset) = random_layers([1, 6, 1])
    networks = saved(mlp_of([(weights, biases), (last, offset)], "Relu"))
    networks |= saved(mlp_of([(2 * weights[::-1], 2 * biases[::-1]), (last[:, ::-1] / 2, offset)], "Relu"), "h")
    assert best("abs(g(x) - g(y)) <= C*abs(x - y)", [], networks, 8)[0] > 0
    assert prove("g(x) == h(x)", networks=networks).verdict == "proved"
    assert prove("g(x) == h(x + 1e-30)", networks=networks).verdict == "refuted"


def test_a_zero_weight_does_not_hide_a_pole(saved):
    model = model_of([("Reciprocal", "x", "t", {}), ("Mul", "t,w", "y", {})], {"w": [0.0]}, [1])
    assert prove("g(x) <= 1", LINE, networks=saved(model)).verdict == "ill-posed"


def test_a_claims_file_replays_without_the_model(saved, tmp_path):
    (model,) = saved(mlp_of(random_layers([2, 6, 6, 1]), "Tanh")).values()
    (tmp_path / "claims.toml").write_text(
        f'[networks]\ng = "g.onnx"\n[claims.bounded]\ngiven = {SQUARE}\nshow = "g(x, y) <= C"\nconstant = {{ C = 2 }}\n'
    )
    record = check(tmp_path / "claims.toml", jobs=1)
    (result,) = record.claims
    assert (result.verdict, bool(result.best)) == ("proved", True)
    assert any("g.onnx" in line for line in result.trusted)
    model.unlink()
    assert [problem for _, problem, _ in replay(record, Path(), 30)] == [""]
    next(row for row in record.origins[0].networks["g"]["terms"] if row[0] == "num")[1] = "100"
    assert [problem for _, problem, _ in replay(record, Path(), 30)] != [""]


@pytest.mark.parametrize("kind", ["mlp", "splines", "radial"])
def test_torch_modules(kind):
    torch = pytest.importorskip("torch")
    from torch_networks import Radial, SplineLayer, mlp

    torch.manual_seed(0)
    torch.set_num_threads(1)
    splines = torch.nn.Sequential(SplineLayer(1, 2), SplineLayer(2, 1))
    module, grid = (
        {"mlp": mlp([1, 4, 1]), "splines": splines, "radial": Radial(1, 5)}[kind],
        torch.linspace(-2, 2, 4001),
    )
    sampled = (module(grid[:, None])[:, 0] - torch.sin(3 * grid)).abs().max().item()
    lower, upper = best("abs(g(x) - sin(3*x)) <= C", LINE, {"g": module}, 4)
    assert lower - 1e-4 < sampled < upper + 1e-6


def doubled_through_a_view(x):
    y = x + 1
    y.view(-1).mul_(2)
    return y


def softplus_with_a_threshold(x):
    from torch.nn.functional import softplus

    return softplus(x, threshold=1)


@pytest.mark.parametrize(
    "forward",
    [
        lambda x: x if x.sum() > 0 else -x,
        lambda x: x * x.item(),
        lambda x: x * x.data,
        lambda x: x.floor(),
        doubled_through_a_view,
        softplus_with_a_threshold,
    ],
)
def test_a_module_that_a_trace_would_misread_is_refused(forward):
    torch = pytest.importorskip("torch")
    from lemmacheck.verify import InputError

    module = torch.nn.Module()
    module.forward = forward
    with pytest.raises(InputError, match=r"trace|Floor"):
        prove("g(x) <= 1", networks={"g": (module, 1)})
