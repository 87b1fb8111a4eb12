"""The kernel's bounds on the KANs that training exports."""

import numpy as np
import pytest
import torch

from lemmacheck.numerics.training.kan import Kan
from lemmacheck.verify import sharpen


@pytest.mark.parametrize("name", ["kan:2-2-1:grid=6", "kan:2-2-1:linear:grid=33"])
def test_the_largest_value_is_enclosed_also_beyond_the_grids(name):
    model = Kan.seeded(name).double()
    model.weights.data += torch.arange(model.weights.shape[1]).sin() / 50
    side = np.linspace(-1.5, 1.5, 301)
    sampled = abs(model.predict(np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2))).max()
    given = ["-1.5 <= x <= 1.5", "-1.5 <= y <= 1.5"]
    best = sharpen("abs(g(x, y)) <= C", "C", given, networks={"g": model}, digits=3, timeout=120).best
    assert 0.98 * float(best.lower) <= sampled <= float(best.upper) <= 1.02 * float(best.lower)
