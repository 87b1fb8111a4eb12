"""Claims about networks that are kept as layers, each beside a nearby false one."""

import pickle
from pathlib import Path

import msgspec
import numpy as np
import pytest
from onnx_models import mlp_of, model_of, outputs_of, random_layers

from lemmacheck.verify import Claim, InputError, Paper, check, evaluate
from lemmacheck.verify.results.check import Options, check_task
from lemmacheck.verify.run.replaying import replay
from lemmacheck.verify.run.sources import from_paper
from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.tactics.networks.propagation import BranchAndBound
from lemmacheck.verify.trusted.claims.networks.definitions import read_networks
from lemmacheck.verify.trusted.claims.networks.storage import restored, stored
from lemmacheck.verify.trusted.claims.problem import pose
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.syntax.declarations import scope_of
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.reading import parse_condition
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.printing import to_text

SQUARE, AXIS = "x in [-1, 1]^2", np.linspace(-1, 1, 201)


def network(sizes, activation, seed=0):
    return mlp_of(random_layers(sizes, seed), activation)


def task(model, show, given, **more):
    return from_paper(
        Paper([Claim("c", show=show, given=given, **more)], networks={"g": model.SerializeToString()})
    ).tasks[0]


def result(model, show, given, **more):
    return check_task(task(model, show, given, **more), {}, Options(60, digits=3))


def best(model, show, given):
    found = result(model, show, given, constant="C").best
    return float(found.lower), float(found.upper)


def on_the_grid(model):
    points = np.array(np.meshgrid(AXIS, AXIS, indexing="ij")).reshape(2, -1).T
    return outputs_of(model, points).reshape(len(AXIS), -1).astype(float)


@pytest.mark.parametrize("activation", ["Tanh", "Relu", "Gelu", "Selu"])
def test_the_largest_error_to_three_digits(activation):
    model = network([2, 16, 16, 1], activation)
    lower, upper = best(model, "abs(g(x) - sin(3*x[1])) <= C", SQUARE)
    assert lower - 0.01 < np.abs(on_the_grid(model) - np.sin(3 * AXIS)[:, None]).max() < upper < 1.011 * lower


def test_a_laplacian():
    model = network([2, 16, 16, 1], "Tanh")
    lower, upper = best(model, "abs(diff(g(a, b), a, 2) + diff(g(a, b), b, 2)) <= C", ["a, b in [-1, 1]"])
    values = on_the_grid(model)[::4, ::4]
    sampled = np.abs(np.diff(values, 2, 0)[:, 1:-1] + np.diff(values, 2, 1)[1:-1]).max() / 0.04**2
    assert 0.85 * lower < sampled < 1.01 * upper < 1.03 * lower


def test_a_derivative_at_a_kink_is_not_taken_for_granted():
    layers = random_layers([2, 16, 16, 1])
    layers[0][1][:] = 0
    assert result(mlp_of(layers, "Relu"), "diff(g(a, b), a) <= 100", ["a == 0", "b == 0"]).verdict != "proved"


def test_the_lipschitz_constant_of_a_relu_network():
    model, show = network([2, 12, 12, 1], "Relu"), "abs(g(x) - g(y)) <= C*norm(x - y)"
    lower, upper = best(model, show, "x, y in [-1, 1]^2")
    assert 0.9 * lower < np.hypot(*np.gradient(on_the_grid(model), AXIS, AXIS)).max() < 1.001 * upper < 1.1 * lower


def test_a_loose_bound_is_reported_when_the_tight_one_runs_out_of_time(monkeypatch):
    run = BranchAndBound.run

    def with_few_boxes(search, check_time, settles):
        def count():
            if search.boxes > 30:
                raise OutOfTime

        return run(search, count, settles)

    model, claim = network([4, 24, 24, 1], "Tanh"), ("abs(g(x) - sin(4*x[1]*x[2])) <= C", "x in [-1, 1]^4")
    tight = best(model, *claim)
    monkeypatch.setattr(BranchAndBound, "run", with_few_boxes)
    monkeypatch.setattr("lemmacheck.verify.search.settle._MOST_EFFORT", 0)
    lower, upper = best(model, *claim)
    assert lower == tight[0] and tight[1] < upper < 10 * lower


@pytest.mark.parametrize(
    ("show", "given", "verdict"),
    [
        ("abs(g(a, b)) <= 50", [], "proved"),
        ("g(a, b) <= -50", [], "refuted"),
        ("g(a, b) - g(a + 0, 2*b/2) == 0", ["a, b in [0, 1]"], "proved"),
        ("g(0.5, 0.25) <= 9", [], "proved"),
        ("g(a, log(b)) <= 50", ["a, b in [0, 1]"], "ill-posed"),
        ("g(a, b) <= 50", ["a, b in [0, 1]", "a + b > 3"], "ill-posed"),
        ("g(a, n) <= 50", ["a in [0, 1]", "n in Z", "0 <= n <= 3"], "proved"),
        ("integral(g(t, 0), t, 0, 1) <= 9", [], "proved"),
    ],
)
def test_claims_that_are_not_about_a_box(show, given, verdict):
    assert result(network([2, 10, 12, 1], "Tanh"), show, given).verdict == verdict


def test_cuts_on_relus_prove_what_one_pass_cannot_and_replay():
    model, given = network([40, 24, 24, 1], "Relu"), "x in [-0.1, 0.1]^40"
    lower, upper = best(model, "g(x) <= C", given)
    assert upper - lower < 0.011 * abs(upper)
    true, false = (pose(task(model, f"g(x) <= {bound}", given), {}).problem.statement for bound in (upper, lower))
    search = BranchAndBound(case := true.where_false(*true.links))
    step = search.run(lambda: None, lambda point: True).step
    assert search.boxes > 1 and len(step.advice) > 40 and step.subcases(case) == []
    with pytest.raises(Rejected):
        step.subcases(false.where_false(*false.links))


def test_the_record_is_about_as_large_as_the_model_and_cannot_be_altered():
    model = network([3, 64, 64, 3], "Relu")
    claim = Claim("c", show="g1(x) + g3(x) <= 9", given="x in [0, 1]^3")
    record = check(claim, networks={"g": model.SerializeToString()}, jobs=1, timeout=60)
    assert len(msgspec.json.encode(record.origins)) < 2 * model.ByteSize()
    assert [problem for _, problem, _ in replay(record, Path(), 60)] == [""]
    record.origins[0].networks["g3"]["output"] = record.origins[0].networks["g2"]["output"]
    assert [problem for _, problem, _ in replay(record, Path(), 60)] != [""]


@pytest.mark.parametrize(
    "damage", [{"columns": 5}, {"data": "AAAA"}, {"type": "<i4"}, {"data": "AACAfw==", "columns": 1}]
)
def test_damaged_weights_are_refused(damage):
    entries = stored(read_networks({"g": network([2, 16, 17, 1], "Elu", 41).SerializeToString()}))
    entries["g"]["matrices"][0] |= damage
    with pytest.raises(InputError, match="damaged"):
        restored(entries)


def test_an_image_classifier_stays_layers():
    random = np.random.default_rng(0)
    nodes = [("Conv", "x,k", "c", {"strides": [4, 4]}), ("Relu", "c", "r", {}), ("Flatten", "r", "f", {})]
    nodes += [("Gemm", "f,w", "z", {}), ("LayerNormalization", "z,s", "n", {}), ("Softmax", "n", "y", {})]
    constants = {"k": random.normal(size=(2, 1, 4, 4)), "w": random.normal(size=(98, 3)), "s": np.ones(3)}
    read = read_networks({"g": model_of(nodes, constants, [1, 1, 28, 28]).SerializeToString()})
    assert [entry.body.op for entry in read.values()] == ["network"] * 3
    assert restored(msgspec.json.decode(msgspec.json.encode(stored(read)))) == read


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("x in [0, 1)^2", "x[1] in [0, 1) and x[2] in [0, 1)"),
        ("x in (0, oo)²", "x[1] > 0 and x[2] > 0"),
        ("g(x, t) < 0", "g(x[1], x[2], t) < 0"),
        ("diff(sin(t), t, 3) < 0", "diff(diff(diff(sin(t), t), t), t) < 0"),
    ],
)
def test_shorthands(short, long):
    scope = scope_of([SQUARE], read_networks({"g": network([3, 2, 1], "Tanh").SerializeToString()}))
    written = parse_condition(short, scope)
    assert meaning(written) is meaning(parse_condition(to_text(written), scope))
    assert set(meaning(parse_condition(long, scope)).args) <= set(meaning(written).args)


@pytest.mark.parametrize(
    "text", ["y in [0, 1]^d", "y in [0, 1]^1001", "g(x) < 0", "g(x, x) < 0", "diff(t, t, n) < 0", "diff(t, t, 0) < 0"]
)
def test_shorthands_that_mean_nothing(text):
    outer = read_networks({"g": network([3, 2, 1], "Tanh").SerializeToString()})
    with pytest.raises(FormulaError):
        parse_condition(text, scope_of([SQUARE, text], outer))


def test_a_vector_as_long_as_an_image():
    model, given = network([200, 8, 1], "Relu"), "x in [0, 0.01]^200"
    assert [result(model, f"g(x) + x[200] <= {bound}", given).verdict for bound in (5, -5)] == ["proved", "refuted"]


def test_a_network_survives_the_way_to_another_process():
    (entry,) = read_networks({"g": network([2, 16, 16, 1], "Tanh").SerializeToString()}).values()
    slope = entry.body.args[0].value.slope(1)
    assert pickle.loads(pickle.dumps((entry, slope))) == (entry, slope)


def test_a_torch_module_is_read_in_evaluation_mode():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    parts = torch.nn.Linear(3, 40), torch.nn.BatchNorm1d(40), torch.nn.Dropout(), torch.nn.GELU("tanh")
    module = torch.nn.Sequential(*parts, torch.nn.LayerNorm(40), torch.nn.Linear(40, 1))
    module(torch.randn(8, 3))
    value = evaluate("g(0.5, -1, 0.25)", networks={"g": module}, digits=30)
    assert float(value.digits) == pytest.approx(module.eval()(torch.tensor([[0.5, -1, 0.25]])).item(), abs=1e-5)
