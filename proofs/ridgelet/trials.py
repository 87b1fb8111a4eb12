"""What the experiments run for each seed. All of it is in floats."""

from collections.abc import Callable
from functools import cache

import numpy as np

from lemmacheck.numerics.ridgelet.fitting import average, fit_function, regress
from lemmacheck.numerics.ridgelet.networks import PairNetwork
from lemmacheck.numerics.ridgelet.targets import Target
from lemmacheck.numerics.ridgelet.transform import Transform
from lemmacheck.numerics.samples import Floats

Measurements = dict[str, object]


def _sine(periods: int) -> Callable[[Floats], Floats]:
    return lambda x: np.sin(2 * np.pi * periods * x)


def _circle(x: Floats) -> list[Floats]:
    return [np.sin(2 * np.pi * x), np.cos(2 * np.pi * x)]


def _ripple(x: Floats, y: Floats, *others: Floats) -> Floats:
    return np.asarray(np.sin(2 * x + y) * np.exp(-np.square(others).mean(axis=0)))


@cache
def _transform(*periods: int, cutoff: float = np.inf) -> Transform:
    return Transform(Target(lambda x: [_sine(each)(x) for each in periods]), cutoff=cutoff)


def _uniform(seeds: range, low: float, high: float, size: int) -> Floats:
    """[size, seeds]"""
    return np.array([np.random.default_rng(seed).uniform(low, high, size) for seed in seeds]).T


def waves(seeds: range, device: str, cutoff: int) -> Measurements:
    """Each seed has a wave of its own: its sine has a kink at 0, and its cosine a jump there."""
    (periods,) = _uniform(seeds, 0.75, 1.5, 1)
    frequencies = 2 * np.pi * periods
    target = Target(lambda x: [wave(frequency * x) for wave in (np.sin, np.cos) for frequency in frequencies])
    (inside, _), (kink, jump) = Transform(target, cutoff=cutoff).reconstruct([0.25, 0]).reshape(2, 2, -1)
    return {"smooth_error": np.abs(inside - np.sin(frequencies / 4)), "kink_error": np.abs(kink), "at_jump": jump}


def gaussian(seeds: range, device: str, cutoff: int) -> Measurements:
    """Each seed has a point of its own."""
    points = _uniform(seeds, -0.5, 0.5, 2)
    target = Target(lambda x, y: np.exp(-(x * x + y * y) / 2), [(-4, 4), (-4, 4)])
    found = Transform(target, cutoff=cutoff).reconstruct(points.T)[:, 0]
    return {"error": np.abs(found - np.exp(-np.square(points).sum(axis=0) / 2))}


def masses(seeds: range, device: str) -> Measurements:
    """By how much Z grows between the cut-offs 256 and 1024, for a wave of random phase, over the sum of its jumps."""
    (phases,) = _uniform(seeds, -1, 1, 1)
    target = Target(lambda x: [np.cos(2 * np.pi * x + phase) for phase in phases])
    growth = Transform(target, cutoff=1024).mass - Transform(target, cutoff=256).mass
    return {"growth": growth / (2 * np.cos(phases))}


def averaging(seeds: range, device: str, pairs: int) -> Measurements:
    x = np.linspace(0, 1, 21)
    errors = np.array([average(_transform(1), pairs, seed)(x)[:, 0] - _sine(1)(x) for seed in seeds])
    return {"mse": np.square(errors).mean(axis=1), "error_at_peak": errors[:, 5]}


def two_outputs(seeds: range, device: str) -> Measurements:
    """Estimates of the first of (sin 2 pi x, sin 10 pi x) at x = 1/4, from 2,000 pairs."""
    transform, printed, repaired = _transform(1, 5, cutoff=256), [], []
    for seed in seeds:
        network = average(transform, 2000, seed)
        units, weights = network.pair(network.a[:, 0] / 4 - network.b), network.weights[:, 0]
        printed.append(2 * transform.mass[0] * np.mean(np.sign(weights) * units))
        repaired.append(weights @ units)
    return {"printed_estimate": printed, "repaired_estimate": repaired}


def sine_and_cosine(seeds: range, device: str, pairs: int) -> Measurements:
    """The sheet's vector example, sampled with shared units up to the cut-off 64, and fitted from the same draws."""
    transform, x = Transform(Target(_circle), cutoff=64), np.linspace(0, 1, 200)
    inside = np.linspace(0.1, 0.9, 17)
    wanted, sampled, fitted = np.column_stack(_circle(inside)), [], []
    for seed in seeds:
        network = average(transform, pairs, seed)
        sampled.append(np.mean(np.square(network(inside) - wanted)))
        refitted = regress(network.a[:32], network.b[:32], x, np.column_stack(_circle(x)))
        fitted.append(np.abs(refitted(inside) - wanted).max())
    return {"mse": sampled, "fitted_error": fitted}


def many_inputs(seeds: range, device: str, inputs: int) -> Measurements:
    """Each seed draws its own 120 pairs from |T|, and its own points to fit them at and to test them at."""
    transform, errors = Transform(Target(_ripple, [(0, 1)] * inputs), cutoff=6), []
    for seed in seeds:
        x, test = np.random.default_rng([seed, 1]).random((2, 1000, inputs))
        network, wanted = regress(*transform.draw(120, seed)[:2], x, _ripple(*x.T)), _ripple(*test.T)
        errors.append(np.sqrt(np.mean(np.square(network(test)[:, 0] - wanted))) / wanted.std())
    return {"relative_rmse": errors}


def _hidden_pairs(law: str, periods: int, pairs: int, seed: int) -> tuple[Floats, Floats]:
    if law == "oracle":
        return _transform(periods).draw(pairs, seed)[:2]
    first, second = np.random.default_rng(seed).random((2, pairs))
    return (2 * first - 1, 2 * second - 1) if law == "unit" else (30 * first, 30 * first * second)


def regression(seeds: range, device: str, law: str, periods: int, pairs: int) -> Measurements:
    target, x, test = _sine(periods), np.linspace(0, 1, 200), np.linspace(0, 1, 1001)
    networks = (regress(*_hidden_pairs(law, periods, pairs, seed), x, target(x)) for seed in seeds)
    return {"rmse": [np.sqrt(np.mean(np.square(network(test)[:, 0] - target(test)))) for network in networks]}


def fitted_sine() -> PairNetwork:
    return fit_function(_sine(1), 12)
