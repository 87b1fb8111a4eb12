from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import stats

from lemmacheck.numerics.training import descent, devices, ensemble, launching
from lemmacheck.numerics.training.architecture import ACTIVATIONS, Architecture, parse_architecture
from lemmacheck.numerics.training.marquardt import marquardt
from lemmacheck.numerics.training.protocol import INITIALISERS, Protocol
from lemmacheck.numerics.training.randomness import Streams, random_bits
from lemmacheck.numerics.training.runs import as_data, train

LINE = np.linspace(-1, 1, 41)
UNTRAINED = Protocol(epochs=0, bias_deviation=0.5)
PAPER = Protocol(optimiser="sgd", epochs=6, batch=1, rate=1e-2, loss="mae", rollback=True)
PROTOCOLS = [
    PAPER,
    Protocol(optimiser="sgd", epochs=4, batch=8, rate=0.05),
    Protocol(optimiser="adam", epochs=4, batch=8, rate=0.01),
    Protocol(optimiser="lbfgs", epochs=8, bias_deviation=0.5),
    Protocol(optimiser="lm", epochs=8, bias_deviation=0.5),
]


def started(text, device="cpu", runs=5, precision="double", points=23):
    shape, random = parse_architecture(text), np.random.default_rng(0)
    x, y = random.uniform(-2, 2, (points, shape.inputs)), random.uniform(-1, 1, (points, shape.outputs))
    model = train(shape, x, y, replace(UNTRAINED, precision=precision), runs=runs, device=device)
    return model, *as_data(shape, x, y, device, precision)


def test_architectures_are_read_as_typed():
    assert parse_architecture(" MLP: 1-8-1") == Architecture("mlp", (1, 8, 1), ("tanh",))
    assert parse_architecture("mlp:1-2-3-1:linear,relu").activations == ("linear", "relu")
    assert parse_architecture("kan:2-5-1:grid=7:linear") == Architecture("kan", (2, 5, 1), degree=1, grid=7)
    assert parse_architecture("rbf:2-20-1:full").shape == "full"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cnn:1-2-1", "kind of model"),
        ("mlp", "widths"),
        ("mlp:1-0-1", "widths"),
        ("mlp:1-3-1:tahn", "activation"),
        ("mlp:1-3-3-3-1:relu,tanh", "one for each"),
        ("mlp:1-99999-99999-1", "at most"),
        ("kan:2-5-1:grid=0", "grid"),
        ("kan:2-5-1:tanh", "option of a KAN"),
        ("rbf:1-3-3-1", "one hidden layer"),
    ],
)
def test_a_bad_architecture_names_its_fault(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_architecture(text)


@pytest.mark.parametrize(
    "settings",
    [
        {"optimiser": "adam", "rollback": True},
        {"optimiser": "sgd", "monitor": "running"},
        {"optimiser": "lm", "loss": "mae"},
        {"optimiser": "lbfgs", "batch": 4},
        {"optimiser": "sgd", "rate": float("nan")},
        {"optimiser": "sgd", "batch": 0},
        {"epochs": 2.5},
    ],
)
def test_settings_that_would_be_ignored_or_are_impossible_are_refused(settings):
    with pytest.raises(ValueError, match=r"\w+ (needs|has|must)"):
        Protocol(**settings)


def test_data_that_do_not_suit_the_model_are_refused():
    with pytest.raises(ValueError, match=r"x has the shape \[41, 1\]"):
        train("mlp:2-3-1", LINE, LINE)
    with pytest.raises(ValueError, match="y is not finite in row 20"):
        train("mlp:1-3-1", LINE, np.where(abs(LINE) < 0.01, np.nan, LINE))


def test_a_missing_gpu_or_extra_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert devices.choose_device("auto").type == "cpu"
    for ask in (devices.choose_device, devices.check_device):
        with pytest.raises(devices.TrainingUnavailable, match="no CUDA GPU"):
            ask("cuda")
    monkeypatch.setattr(devices, "find_spec", lambda name: None)
    with pytest.raises(devices.TrainingUnavailable, match=r"torch and numba.*\[train\]"):
        devices.choose_device("cpu")


def test_the_generator_is_splitmix64():
    first = random_bits(np.array([1234567], np.uint64), np.arange(2, dtype=np.uint64))
    assert first.tolist() == [6457827717110365317, 3203168211198807973]


def test_every_order_is_equally_likely(device):
    orders = launching.shuffled(Streams.of(0, range(24_000)), 4, torch.device(device)).cpu()
    kinds, counts = np.unique(orders, axis=0, return_counts=True)
    assert len(kinds) == 24 and (np.sort(kinds) == np.arange(4)).all()
    assert stats.chisquare(counts).pvalue > 1e-3


@pytest.mark.parametrize("initialiser", INITIALISERS)
def test_initialisers_have_their_variance_and_reach(initialiser):
    model = train("mlp:6-2", np.ones((1, 6)), np.ones((1, 2)), Protocol(epochs=0, initialiser=initialiser), runs=5000)
    (matrix,) = model.matrices(model.weights.detach())
    deviation = (2 / 6 if initialiser.startswith("he") else 2 / 8) ** 0.5
    reach = 3**0.5 if initialiser.endswith("uniform") else 2 / 0.8796256610342398
    assert not matrix[:, -1].any()
    assert matrix[:, :-1].std().item() == pytest.approx(deviation, rel=0.01)
    assert 0.99 < matrix.abs().max() / (reach * deviation) <= 1


def test_an_mlp_is_the_network_that_torch_builds():
    model, x, _ = started("mlp:2-4-3-2:tanh,relu")
    layers = [torch.nn.Linear(*fans).double() for fans in model.architecture.layers]
    for layer, matrix in zip(layers, model.matrices(model.weights.detach()), strict=True):
        layer.weight.data, layer.bias.data = matrix[3, :-1].T, matrix[3, -1]
    torch.testing.assert_close(model(x)[3], layers[2](layers[1](layers[0](x).tanh()).relu()))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_jacobian_is_autograd_s(activation, device):
    model, x, _ = started(f"mlp:2-3-2-2:{activation}", device, runs=2, points=5)
    whole = torch.autograd.functional.jacobian(lambda weights: model.outputs(weights, x), model.weights.detach())
    torch.testing.assert_close(model.jacobian(model.weights, x)[1], whole.sum(dim=3))


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-12), ("single", 2e-5)])
@pytest.mark.parametrize(("batch", "loss"), [(1, "mae"), (1, "mse"), (5, "mae"), (23, "mse")])
@pytest.mark.parametrize("text", ["mlp:1-3-1:tanh", "mlp:2-2-3-3-2:linear,relu,sigmoid", "mlp:3-2"])
@pytest.mark.parametrize("running", [False, True])
def test_the_compiled_epoch_equals_the_pytorch_one(running, text, batch, loss, precision, tolerance, device):
    model, x, y = started(text, device, 7, precision)
    twin = model.select(torch.arange(7))
    orders, rates = launching.shuffled(Streams.of(1, range(7)), len(x), x.device), torch.linspace(0.01, 0.1, 7).to(x)
    assert launching.has_twin(model, batch)
    expected = descent.epoch(model, x, y, orders, rates, batch, loss, running)
    found = launching.compiled_epoch(twin, x, y, orders, rates, batch, loss, running)
    torch.testing.assert_close((twin.weights, found), (model.weights, expected), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 6e-16), ("single", 3e-7)])
def test_the_compiled_tanh_is_right_everywhere(precision, tolerance, device):
    sizes = torch.cat([torch.linspace(0, 25, 2000), torch.logspace(-30, 30, 200), torch.tensor([torch.inf, torch.nan])])
    model, x, y = started("mlp:1-1-1", device, len(sizes), precision, points=1)
    model.weights.data[:] = torch.tensor([0, 0, 1, 0])
    model.weights.data[:, 1] = -sizes
    nothing = torch.empty(len(sizes), 0, dtype=torch.int32, device=device)
    found = launching.compiled_epoch(model, x, 0 * y, nothing, torch.zeros(len(sizes)).to(x), 1, "mae")
    torch.testing.assert_close(found.cpu().double(), sizes.double().tanh(), rtol=tolerance, atol=0, equal_nan=True)


def test_rollback_follows_the_paper(monkeypatch):
    losses, rates_used = iter([9, 5, 6, 5, 4, 4, 4, 3, 8]), []

    def scripted(model, x, y, orders, rates, batch, loss, running=False):
        if orders.shape[1]:
            rates_used.append(rates.item())
            model.weights.data += 1
        return x.new_tensor([next(losses)])

    start = train("mlp:1-1", LINE, LINE, replace(PAPER, epochs=0), device="cpu").weights
    monkeypatch.setattr(descent, "compiled_epoch", scripted)
    end = train("mlp:1-1", LINE, LINE, replace(PAPER, epochs=25, rate=1e-7), device="cpu").weights
    # Kept, undone, undone, kept, undone, unchanged at the least rate and so kept, kept, and worse, which ends the run.
    assert rates_used == pytest.approx([1e-7, 1e-7, 1e-8, 1e-9, 1e-9, 1e-10, 1e-10, 1e-10], rel=1e-9, abs=0)
    torch.testing.assert_close(end, start + 4)


def test_the_running_loss_is_taken_before_each_step():
    model, x, y = started("mlp:1-1", "cpu", 1, points=2)
    model.weights.data[:], x[:], y[:] = 0, 0, 1
    # Only the bias moves, from 0 to 1/4 to 1/2, so the two points meet the errors 1 and 3/4.
    found = descent.epoch(model, x, y, torch.tensor([[0, 1]]), x.new_tensor([0.25]), 1, "mae", running=True)
    assert (found.item(), model.losses(x, y, "mae").item()) == (0.875, 0.5)


def test_rollback_survives_a_rate_that_diverges(device):
    wild = Protocol(optimiser="sgd", epochs=10, batch=1, rate=100.0)
    assert not np.isfinite(train("mlp:1-3-1", LINE, LINE, wild, runs=3, device=device).predict(LINE) ** 2).any()
    tamed = train("mlp:1-3-1", LINE, LINE, replace(wild, rollback=True), runs=3, device=device)
    assert abs(tamed.predict(LINE)[..., 0] - LINE).max() < 0.5


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_run_depends_on_its_number_and_the_seed_alone(protocol, device, monkeypatch):
    def weights(runs, seed=0, where=device):
        return train("mlp:1-3-1", LINE, LINE**2, protocol, runs=runs, seed=seed, device=where).weights.detach().cpu()

    together = weights(6)
    assert torch.equal(together, weights(6))
    assert not torch.allclose(together, weights(6, seed=1), atol=0.01)
    torch.testing.assert_close(weights([4, 1], where="cpu"), together[[4, 1]], rtol=1e-6, atol=1e-8)
    monkeypatch.setitem(ensemble.NUMBERS_AT_ONCE, device, 50)
    torch.testing.assert_close(weights(6), together, rtol=1e-6, atol=1e-8)


def test_blocks_of_runs_on_several_threads_agree(monkeypatch):
    alone = train("mlp:1-3-1", LINE, LINE**2, PAPER, runs=600, device="cpu").weights
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    assert torch.equal(alone, train("mlp:1-3-1", LINE, LINE**2, PAPER, runs=600, device="cpu").weights)


@pytest.mark.parametrize(
    ("protocol", "goal"),
    [
        (Protocol(optimiser="sgd", epochs=300, batch=4, rate=0.05, bias_deviation=0.5), 3e-2),
        (Protocol(optimiser="adam", epochs=400, rate=0.02, bias_deviation=0.5), 0.1),
        (Protocol(optimiser="lbfgs", epochs=150, bias_deviation=0.5), 1e-3),
        (Protocol(optimiser="lm", epochs=100, bias_deviation=0.5), 1e-4),
    ],
)
def test_each_optimiser_learns(protocol, goal, device):
    errors = train("mlp:1-5-1", LINE, np.exp(LINE), protocol, runs=5, device=device).predict(LINE)[..., 0] - np.exp(
        LINE
    )
    assert np.median(np.sqrt((errors**2).mean(axis=1))) < goal


def test_marquardt_solves_a_weighted_and_penalised_linear_problem(device):
    model, x, y = started("mlp:3-1", device, runs=2)
    emphasis = torch.linspace(0.5, 2, 2 * len(x)).to(x).reshape(2, -1, 1)
    penalty = torch.diag(x.new_tensor([0.1, 0.2, 0.3, 0.0]))
    marquardt(model, x, y, 30, emphasis=emphasis, penalty=penalty)
    design = emphasis * torch.cat([x, torch.ones_like(y)], dim=1)
    expected = torch.linalg.solve(design.mT @ design + len(x) * penalty, design.mT @ (emphasis * y))
    torch.testing.assert_close(model.weights, expected[..., 0], rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("text", ["mlp:2-3-1", "rbf:2-3-1", "kan:2-3-1"])
def test_one_run_is_selected_by_any_integer_and_refuses_points_of_the_wrong_shape(text):
    x = np.random.default_rng(0).random((20, 2))
    model = train(text, x, x[:, 0], Protocol(epochs=np.int64(1)), runs=np.int64(3), device="cpu")
    for index in (1, np.int64(1), torch.tensor(1)):
        assert model.select(index).predict(x) == pytest.approx(model.predict(x)[1:2])
    with pytest.raises(ValueError, match=r"needs \[points, 2\]"):
        model.predict(x[:, 0])
