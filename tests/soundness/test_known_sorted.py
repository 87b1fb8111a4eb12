"""No counterexample is looked for here, so only the deductions stand between a twin and a wrong verdict."""

from random import Random

import pytest
from deductions import Stated, is_deduced, is_deduced_at_last

from .sorted_families import CHANCE, CONVEX, MATRICES, SUMS


@pytest.mark.parametrize("family", [*SUMS, *MATRICES, *CHANCE, *CONVEX])
def test_only_the_true_twin_is_deduced(family):
    true, twin = (Stated(*claim).problem for claim in family(Random(0)))
    assert is_deduced_at_last(true)
    assert not is_deduced(twin)
