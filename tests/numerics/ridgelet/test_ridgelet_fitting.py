import math

import numpy as np
import onnxruntime
import pytest
from numpy import cos, exp, pi, sin

from lemmacheck.numerics.ridgelet.fitting import average, fit_function, fit_samples
from lemmacheck.numerics.ridgelet.targets import Target
from lemmacheck.numerics.ridgelet.transform import Transform

POINTS = np.random.default_rng(0).random((600, 2))


def within_four_errors(network, x, expected):
    terms = network.pair(x @ network.a.T - network.b)[:, :, None] * network.weights * len(network.b)
    return (np.abs(network(x) - expected) <= 4 * terms.std(axis=1) / np.sqrt(len(network.b))).all()


def test_one_output_has_weights_of_one_size_and_no_bias():
    transform, x = Transform(Target(lambda x: sin(2 * pi * x))), np.linspace(0, 1, 9)[:, None]
    network = average(transform, 30_000)
    assert np.abs(network.weights) * 30_000 == pytest.approx(transform.mass[0])
    assert within_four_errors(network, x, sin(2 * pi * x))


@pytest.mark.parametrize(
    "target",
    [
        Target(lambda x: [sin(x), sin(x), 0, 5 * cos(3 * x)], (-2, 1)),
        Target(lambda x, y: [sin(2 * x + y), x * y], [(1, 3), (-1, 0)]),
    ],
)
def test_several_outputs_share_units_without_bias(target):
    transform, x = Transform(target, cutoff=16), target.low + target.sides * POINTS[:6, : target.inputs]
    network = average(transform, 10_000)
    assert (np.abs(network.weights) * 10_000 <= target.outputs * transform.mass * (1 + 1e-12)).all()
    assert within_four_errors(network, x, transform.reconstruct(x))


@pytest.mark.parametrize(
    ("function", "domain", "pairs", "error"),
    [
        (lambda x: sin(10 * pi * x), (0, 1), 60, 1e-4),
        (lambda x: cos(x / 1000), (5000, 9000), 20, 1e-6),
        (lambda x: 1 / (1 + 25 * x * x), (-1, 1), 40, 1e-2),
        (lambda x: 3, (0, 1), 2, 1e-10),
        (lambda x: 0, (0, 1), 2, 0),
    ],
)
def test_a_function_is_fitted_with_the_defaults(function, domain, pairs, error):
    x = np.linspace(*domain, 997)
    assert np.abs(fit_function(function, pairs, domain)(x)[:, 0] - function(x)).max() <= error


def test_a_function_of_single_numbers_is_fitted_too():
    network = fit_function(lambda x: math.sin(x) if x < 9 else 0, 12, (0, 3))
    assert network(1)[0, 0] == pytest.approx(math.sin(1), abs=1e-4)


def test_pairs_sigmoids_and_onnx_are_one_function():
    network = fit_function(lambda x, y: [exp(x) * y, sin(3 * x - y)], 60, [(0, 1), (0, 1)], h=0.5, rcond=1e-8)
    x, y = POINTS.T
    assert network(POINTS) == pytest.approx(np.column_stack([exp(x) * y, sin(3 * x - y)]), abs=2e-3)
    assert network.to_sigmoids().w1.shape == (2, 120)
    assert network.to_sigmoids()(POINTS) == pytest.approx(network(POINTS), abs=1e-8)
    exported = onnxruntime.InferenceSession(network.to_onnx()).run(None, {"x": POINTS})[0]
    assert exported == pytest.approx(network(POINTS), abs=1e-8)


def test_noisy_unordered_and_repeated_samples():
    x = np.round(10 * POINTS[:, 0], 1)
    network = fit_samples(x, sin(x) + 0.1 * np.random.default_rng(1).normal(size=len(x)), 15)
    assert np.std(network(x)[:, 0] - sin(x)) < 0.03


def test_a_function_of_three_inputs():
    x, y, z = np.random.default_rng(0).random((3, 200))
    network = fit_function(lambda x, y, z: sin(x + y) * z, 80, [(0, 1)] * 3)
    assert network(np.column_stack([x, y, z]))[:, 0] == pytest.approx(sin(x + y) * z, abs=5e-3)


def test_scattered_samples_of_two_inputs():
    x, values = POINTS * [100, 1], sin(3 * POINTS[:, 0]) * POINTS[:, 1]
    assert np.std(fit_samples(x[:500], values[:500], 40)(x[500:])[:, 0] - values[500:]) < 1e-3


def test_the_seed_decides_the_network():
    first, again, other = (fit_function(sin, 5, seed=seed).to_onnx() for seed in (1, 1, 2))
    assert first == again != other
