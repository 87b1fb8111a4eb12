"""One claim for each method, from the benchmarks."""

import tomllib
from pathlib import Path

import pytest
from deductions import Stated, is_deduced_at_last

STEPS = Path(__file__).parents[4] / "benchmarks" / "steps"
CHOSEN = {
    "sums": """termwise telescoping reversal splitting leave-one-out off-diagonal exchange pairwise-differences
        cauchy-schwarz engel-form jensen-convex cross-entropy triangle maximum-of-a-sum maximum-below-sum contraction
        unrolled-recurrence best-iterate product-below-exp discounted-series l1-triangle interpolation-of-norms""",
    "analysis": """limit-sine limit-poisson chernoff-exponent supremum-of-a-sum conjugate-of-a-square integral-split
        square-substitution parts-with-a-weight taylor-bound gronwall product-rule increasing-mean
        mean-of-a-dual-norm linear-class-over-a-ball""",
}


@pytest.mark.parametrize(("table", "name"), [(table, name) for table in CHOSEN for name in CHOSEN[table].split()])
def test_it_is_deduced(table, name):
    claim = tomllib.loads((STEPS / f"{table}.toml").read_text("utf-8"))["claims"][name]
    problem = Stated(claim["show"], *claim["given"]).problem
    assert is_deduced_at_last(problem)
