import pytest

from lemmacheck.proofs.templates import paper
from lemmacheck.verify import check


@pytest.fixture(scope="module")
def results():
    return {result.id: result for result in check(paper(), timeout=60).claims}


def test_every_claim_gets_its_expected_verdict_without_a_gap(results):
    assert [name for name, result in results.items() if not result.passed or result.gaps] == []


def test_four_rows_of_the_table_are_refuted_and_repaired(results):
    refuted = {name for name, result in results.items() if name.startswith("table") and result.verdict == "refuted"}
    assert refuted == {"table-30", "table-60", "table-70", "table-1000"}
    assert refuted <= {result.repairs for result in results.values() if result.verdict == "proved"}


def test_the_counterexamples_rest_on_exact_probabilities(results):
    assert results["theorem-2"].witness["P"] == "1/16"
    assert results["corollary-4-chosen"].witness["P8"] == "39203/65536"


def test_capacity_is_plotted_against_the_exact_dimension(results):
    plot = results["corollary-2-n3-r2"].plot
    assert (plot.variable, plot.measured[:3], plot.claimed[:3]) == ("k", [3, 4, 6], [5, 7, 7])
