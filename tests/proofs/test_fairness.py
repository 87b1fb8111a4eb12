"""What holds for all five papers, and can be seen without checking a claim."""

import pytest

from lemmacheck.proofs import kan_separation, neuron_rbf, ridgelet, small_networks, templates


@pytest.fixture(scope="module")
def claims():
    papers = (kan_separation, neuron_rbf, ridgelet, small_networks, templates)
    return [claim for module in papers for claim in module.paper().claims]


def test_every_claim_that_is_expected_to_fail_is_weighed(claims):
    assert [claim.id for claim in claims if claim.expect not in (None, "supported") and not claim.weight] == []


def test_every_finding_against_an_author_gives_its_place(claims):
    assert [claim.id for claim in claims if claim.weight not in (None, "ours") and not claim.source] == []


def test_at_most_a_quarter_of_the_decided_claims_rest_on_a_reduction(claims):
    decided = [claim for claim in claims if not (claim.cite or claim.experiment or claim.expect == "unknown")]
    assert 4 * sum(bool(claim.reduction) for claim in decided) <= len(decided)
