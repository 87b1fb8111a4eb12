"""A slice of the benchmark's steps about chance, with one for each method."""

import tomllib
from pathlib import Path

import pytest
from deductions import Stated, is_deduced, is_deduced_at_last

CLAIMS = tomllib.loads((Path(__file__).parents[4] / "benchmarks/steps/chance.toml").read_text("utf-8"))["claims"]
TRUE = """cantelli popoviciu total-variance conditional-jensen martingale-step subgaussian-tail centred-range-lemma
poisson-not-zero laplace-tail mini-batch sgd-descent-from-a-random-point covariance-trace some-term-is-large
all-terms-small maximum-of-normal-terms mean-by-its-tail symmetrisation orthogonal-residual least-of-two-waits"""
FALSE = (
    "variances-of-dependent-terms pairwise-is-not-mutual pulling-out-the-wrong-factor exponential-variance-as-a-rate"
)


def problem(name):
    return Stated(CLAIMS[name]["show"], *CLAIMS[name]["given"]).problem


@pytest.mark.parametrize("name", TRUE.split())
def test_a_true_step_is_deduced(name):
    assert is_deduced_at_last(problem(name))


@pytest.mark.parametrize("name", FALSE.split())
def test_a_false_step_is_not(name):
    assert not is_deduced(problem(name))


def test_no_argument_passes_through_a_mean_that_need_not_exist():
    assert is_deduced_at_last(Stated("E[X]^2 <= c", "random(X)", "E[X^2] <= c").problem)
    assert not is_deduced(Stated("E[X*Y] in R", "random(X, Y)", "E[X] == 0").problem._replace(givens=()))


def test_a_generating_function_of_a_conditional_mean_is_no_named_law():
    assert not is_deduced(Stated("P[E[Y given X] >= 1] <= exp(-1)", "random(X, Y)", "Y >= 0").problem)
