import json

import numpy as np
import onnxruntime
import pytest
from command_line import lemmacheck

from lemmacheck.numerics.training.architecture import ACTIVATIONS
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.numerics.training.runs import train
from lemmacheck.verify import InputError, evaluate, fit
from lemmacheck.verify.experiments.targets import read_target
from lemmacheck.verify.fitting.bounding import Bounding
from lemmacheck.verify.fitting.request import read_request


def run_onnx(model, points):
    return onnxruntime.InferenceSession(model).run(None, {"x": points})[0]


def test_the_command_writes_a_network_its_error_and_a_plot(tmp_path):
    out, summary = tmp_path / "wave.onnx", tmp_path / "wave.json"
    done = lemmacheck(tmp_path, "fit", "-cos(x)", "--given", "0 <= x <= 5", "--out", out, "--json", summary)
    assert done.returncode == 0, done.stderr
    found, x = json.loads(summary.read_text()), np.linspace(0, 5, 200_001)[:, None]
    sampled = abs(run_onnx(out.read_bytes(), x) + np.cos(x)).max()
    assert 0.99 * float(found["upper"]) < float(found["lower"]) <= sampled <= float(found["upper"]) < 1e-4
    assert found["upper"] in done.stdout and found["model"] == "mlp:1-8-1:tanh"
    assert (tmp_path / "wave.fit.svg").read_text().startswith("<svg")


def test_an_exact_model_of_two_outputs_with_a_variable_called_g():
    found = fit([r"$|g - x|$", "x"], ["0 <= g <= 1", "-g <= x <= g/2"], "mlp:2-4-2:relu")
    assert found.inputs == ["g", "x"] and float(found.upper) < 1e-6 and found.record.passed
    assert run_onnx(found.onnx, np.array([[0.5, -0.25]])) == pytest.approx(np.array([[0.75, -0.25]]), abs=1e-6)


def test_a_kan_meets_its_goal():
    found = fit("exp(x/2)*cos(y)", ["0 <= x <= 1", "-1 <= y <= 2"])
    points = np.random.default_rng(0).uniform([0, -1], [1, 2], (20_000, 2))
    sampled = abs(run_onnx(found.onnx, points)[:, 0] - np.exp(points[:, 0] / 2) * np.cos(points[:, 1])).max()
    assert found.model == "kan:2-5-1" and sampled <= float(found.upper) < 1e-3


@pytest.fixture(scope="module")
def line():
    x = np.linspace(0, 1, 9)
    return train("mlp:1-1", x, x, device="cpu").to_onnx()


def test_a_peak_that_sampling_misses_is_in_the_enclosure(line):
    request = read_request("x + max(0, 1 - 10^9*abs(x - 0.123456))", "0 <= x <= 1", "mlp:1-1")
    found = Bounding(request, line, 0).enclose(60)
    assert 0.9 < float(found.lower) < 1 < float(found.upper) < 1.6


def test_a_target_with_a_hole_gets_no_bound(line):
    found = Bounding(read_request("x*(x - 0.3)/(x - 0.3)", "0 <= x <= 1", "mlp:1-1"), line, 0).enclose(60)
    assert found.upper == "inf" and found.record.claims[0].verdict == "ill-posed"


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_exported_network_is_the_trained_one(activation):
    x = np.array([[0.5, -0.25]])
    model = train(f"mlp:2-3-2-1:{activation}", x, [0.0], Protocol(epochs=0, bias_deviation=1), runs=2, device="cpu")
    value = evaluate("g(1/2, -1/4)", networks={"g": model.to_onnx(1)})
    assert float(value.lower) == pytest.approx(model.predict(x)[1, 0, 0], rel=1e-12)


@pytest.mark.parametrize(
    ("target", "given", "model", "cause"),
    [
        ("sin(x)", [], "", "x has no bounded range"),
        ("x*y", "0 <= x <= 1", "", "y has no bounded range"),
        ("x", "1 < x < 0", "", "no point meets"),
        ("n", ["n in Z", "0 <= n <= 9"], "", "real numbers"),
        ("x", "0 <= x <= 1", "kan:2-5-1", r"2 inputs and 1 output, but the target has 1 variable \(x\)"),
        ("x", "0 <= x <= 1", "mlp:1-999-999-1", "cannot be certified"),
        ("x", "0 <= x <= 1", "mlp:1-8-1:tan", "not an activation"),
        ("log(x)", "0 <= x <= 1", "", "no finite value at x = 0"),
        ("x", ["0 <= x <= 1", "y == x"], "", "too little of the box"),
    ],
)
def test_mistakes_are_named(target, given, model, cause):
    with pytest.raises(InputError, match=cause):
        fit(target, given, model)


def test_points_keep_to_the_domain():
    target = read_target("1/x", "0 < x <= 1 or 2 <= x <= 3", {})
    x = target.spread(100)[:, 0]
    assert len(set(x)) == 100 and 0 < x.min() < 0.02 and x.max() == 3 and not ((x > 1) & (x < 2)).any()


def test_inputs_are_in_alphabetical_order():
    names = ["alpha", "B", "theta", "x2", "x10", "y"]
    assert read_target("1", [f"0 <= {name} <= 1" for name in reversed(names)], {}).names == names


def test_a_triangle_is_bounded():
    assert read_target("x*y", ["0 <= x <= 2", "0 <= y <= x"], {}).upper.tolist() == [2, 2]
