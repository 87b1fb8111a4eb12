from dataclasses import replace

import pytest

from lemmacheck.proofs.ridgelet import paper
from lemmacheck.verify import check


@pytest.fixture(scope="module")
def results():
    # The tests of the numerics cover what the slower experiments run.
    whole = paper()
    quick = [claim for claim in whole.claims if not claim.experiment or claim.id in ("r5-measured", "r8")]
    return {result.id: result for result in check(replace(whole, claims=quick), timeout=120).claims}


def test_every_claim_gets_its_expected_verdict_without_a_gap(results):
    assert [name for name, result in results.items() if not result.passed or result.gaps] == []


def test_the_eight_statements(results):
    verdicts = ["refuted", "assumed", "proved", "proved", "proved", "proved", "refuted", "supported"]
    assert [results[f"r{k}"].verdict for k in range(1, 9)] == verdicts


def test_the_sheet_is_blamed_for_two_misprints_alone(results):
    weights = {name: result.weight for name, result in results.items() if result.weight not in (None, "ours")}
    assert weights == {"r1": "misprint", "r7": "misprint"}


def test_each_refuted_claim_has_a_repair(results):
    refuted = {name for name, result in results.items() if result.verdict == "refuted"}
    assert refuted <= {result.repairs for result in results.values()}


def test_sharing_every_draw_doubles_equal_outputs(results):
    assert results["r5-shared"].comparison.ratio.text == "2"
