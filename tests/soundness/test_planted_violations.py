"""A network's bounds, with every witness ignored."""

import pytest

from .families import twins
from .judging import holds_without_looking


@pytest.mark.parametrize("seed", range(12))
def test_bounds_never_close_the_box_that_holds_a_spike(seed):
    assert not holds_without_looking(twins(seed, "network")[2], 0.25)


def test_they_close_the_box_of_a_true_twin():
    assert any(holds_without_looking(twins(seed, "network")[1], 3) for seed in range(12))
