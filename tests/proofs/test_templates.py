from fractions import Fraction

import pytest

from lemmacheck.proofs.templates import counts, paper
from lemmacheck.verify import check


@pytest.fixture(scope="module")
def results():
    return {result.id: result for result in check(paper(), timeout=60).claims}


def test_every_claim_gets_its_expected_verdict_without_a_gap(results):
    assert [name for name, result in results.items() if not result.passed or result.gaps] == []


def test_the_paper_has_one_finding_and_it_is_of_wording(results):
    assert {name: result.weight for name, result in results.items() if result.weight} == {
        "theorem-2": "wording",
        "corollary-4-chosen": "ours",
    }
    assert [name for name, result in results.items() if result.verdict == "refuted"] == ["corollary-4-chosen"]


def test_the_counterexamples_rest_on_exact_probabilities(results):
    assert counts.fixed_fit_probability(4, 12) == Fraction(1, 16)
    assert results["corollary-4-chosen"].witness["P8"] == "39203/65536"


def test_capacity_is_plotted_against_the_exact_dimension(results):
    plot = results["corollary-2-n3-r2"].plot
    assert (plot.variable, plot.measured[:3], plot.claimed[:3]) == ("k", [3, 4, 6], [5, 7, 7])
