"""One claim for each method, from the benchmarks, and the argument that is printed."""

import tomllib
from pathlib import Path

import pytest
from deductions import Stated, is_deduced_at_last, is_deduced_only_if

from lemmacheck.verify import prove

STEPS = Path(__file__).parents[4] / "benchmarks/steps"
FILES = (tomllib.loads((STEPS / f"{name}.toml").read_text("utf-8")) for name in ("vectors", "convex"))
CLAIMS = {name: claim for file in FILES for name, claim in file["claims"].items()}
CHOSEN = """peter-paul reverse-triangle bounded-inner-product-by-squares projection-is-unique frobenius-triangle
    strict-convexity-of-the-ball strong-cocoercivity gradient-by-the-gap strong-midpoint polyak-step inexact-contraction
    accelerated-step-with-a-root proximal-gradient-step projection-on-a-ball constrained-minimum descent-on-the-line
    strongly-monotone-step sum-with-a-square-is-strongly-convex stochastic-gradient-step banach-iteration
    accelerated-rate-with-momentum six-gradient-steps ten-steps-with-any-constant three-point-jensen
    bessel-without-orthogonality polyak-lojasiewicz-with-a-quarter six-gradient-steps-too-fast
    gap-by-dual-norms gap-by-two-maximum-norms"""


@pytest.mark.parametrize("name", CHOSEN.split())
def test_it_is_deduced_exactly_if_it_is_true(name):
    claim = CLAIMS[name]
    problem, is_true = Stated(claim["show"], *claim["given"]).problem, claim["expect"] == "proved"
    assert is_deduced_only_if(is_true, problem)


def test_an_equation_that_holds_a_parameter_on_both_sides_is_not_solved_for_it():
    assert is_deduced_at_last(Stated("0 <= a*norm(x)^2", "x in R^d", "a == abs(a - 1) + 1").problem)


def test_the_record_has_the_weights_and_the_theorem():
    given = ["f: R^d -> R", "L > 0", "smooth(f, L)", "0 < eta <= 1/L", "x in R^d"]
    result = prove("f(x - eta*grad(f, x)) <= f(x) - eta/2*norm(grad(f, x))^2", given, timeout=120)
    assert "0 <= norm(grad(f, x))^2, times eta*(1 - L*eta)/2" in map(str.strip, result.argument)
    assert "the descent lemma for smooth functions" in result.trusted
