"""A slice of `networks.py`."""

import pytest

from .networks import is_proved_by_bounds_alone, planted


@pytest.mark.parametrize("seed", range(12))
def test_bounds_never_close_the_box_that_holds_a_spike(seed):
    assert not is_proved_by_bounds_alone(planted(seed), 0.25)
