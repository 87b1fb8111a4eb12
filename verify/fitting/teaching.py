"""Trains a network on a target. This runs in a worker, so that the caller never loads torch."""

from time import perf_counter

import numpy as np
import torch

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.numerics.training.architecture import Architecture
from lemmacheck.numerics.training.devices import choose_device
from lemmacheck.numerics.training.fitting import Data, Teacher, fit
from lemmacheck.verify.experiments.targets import TrainingTarget

_MOST_CORNERS = 256


def training_points(target: TrainingTarget, count: int) -> Floats:
    """Denser towards the box's faces and on them, where a fit is otherwise worst."""
    even, inputs = target.spread(count, seed=count), len(target.variables)
    shares = (even - target.lower) / np.where(target.upper > target.lower, target.upper - target.lower, 1)
    shares = (shares + np.sin(shares * np.pi / 2) ** 2) / 2
    if inputs > 1:
        corners = np.arange(min(2**inputs, _MOST_CORNERS))[:, None] >> np.arange(inputs) & 1
        shares = np.concatenate([corners, 0.5 + 1.03 * (shares - 0.5)])
    moved = target.placed(shares)
    return moved if len(moved) >= count else np.concatenate([even, moved])


def teach(
    target: TrainingTarget, architecture: Architecture, seed: int, device: str, seconds: float
) -> tuple[bytes, str, bool]:
    """The ONNX model, the device that was used, and whether training was cut short."""
    end, place = perf_counter() + seconds, choose_device(device)
    # The number of threads would change the order of sums, and with it the network.
    torch.set_num_threads(1)

    def data(points: Floats) -> Data:
        return torch.from_numpy(points).to(place), torch.from_numpy(target.values(points)).to(place)

    def answer(asked: torch.Tensor) -> Data:
        points = asked.cpu().numpy()
        return data(points[np.isfinite(points).all(axis=1) & target.contains(points)])

    teacher = Teacher(lambda count: data(training_points(target, count)), answer, lambda: perf_counter() < end)
    return fit(architecture, teacher, seed).to_onnx(), place.type, not teacher.has_time()
