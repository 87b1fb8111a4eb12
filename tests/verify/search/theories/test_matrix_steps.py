"""One claim for each method, from the benchmark."""

import tomllib
from pathlib import Path

import pytest
from deductions import Stated, is_deduced_at_last

CLAIMS = tomllib.loads((Path(__file__).parents[4] / "benchmarks/steps/matrices.toml").read_text("utf-8"))["claims"]
CHOSEN = """push-through inverse-of-a-multiple woodbury product-of-rotations design-is-definite weyl-perturbation
    dual-norms gradient-step-on-a-quadratic log-determinant-by-trace leverage-after-an-update power-bound
    product-perturbation order-is-transitive diagonal-entry-of-semidefinite determinant-of-a-conjugate
    entry-below-the-frobenius-norm operator-norm-by-the-largest-entry norm-of-an-outer-product trace-of-a-square
    perturbed-inverse weighted-triangle truncated-neumann-series value-function-bound potential-from-a-definite-start
    linear-rate-on-a-quadratic triangle-with-a-step-size"""


@pytest.mark.parametrize("name", CHOSEN.split())
def test_it_is_deduced(name):
    problem = Stated(CLAIMS[name]["show"], *CLAIMS[name]["given"]).problem
    assert is_deduced_at_last(problem)
