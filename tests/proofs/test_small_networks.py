"""The exact claims, and experiment 4. The gate on the bundled papers runs the other experiments."""

from dataclasses import replace

import pytest

from lemmacheck.proofs.small_networks import paper
from lemmacheck.proofs.small_networks.causes import one_start_twice
from lemmacheck.verify import check

SETUPS = ("1a", "1b", "2", "3", "4", "6a", "6b", "6c", "6d", "7", "8")


def results_of(is_chosen):
    whole = paper()
    record = check(replace(whole, claims=list(filter(is_chosen, whole.claims))), jobs=1, timeout=120)
    assert [result.id for result in record.claims if not result.passed or result.gaps] == []
    return {result.id: result for result in record.claims}


def test_each_setup_has_a_claim_and_only_our_own_readings_are_contradicted():
    claims = paper().claims
    assert set(SETUPS) <= {claim.id for claim in claims}
    assert {claim.weight for claim in claims if claim.expect == "contradicted"} == {"ours"}


def test_one_remark_and_two_of_our_extensions_are_refuted_and_repaired():
    results = results_of(lambda claim: not claim.experiment and claim.id != "f2-fit-1a")
    refuted = {name for name, result in results.items() if result.verdict == "refuted"}
    assert refuted == {result.repairs for result in results.values()} - {""} == {"theorem-3-tanh", "s1-relu", "s2"}
    assert [results[name].verdict for name in ("theorem-3", "s1")] == ["assumed", "assumed"]
    assert results["theorem-3-tanh"].holds_for == "k <= 8"
    assert 0.794006 <= float(results["f2-fit-1b"].best.lower) <= 0.794008


def test_experiment_4_agrees_with_a_trial_written_apart():
    pytest.importorskip("torch")
    results = results_of(lambda claim: claim.id in ("4", "s4", "s3-trained"))
    built_in = results["4"].experiment.statistics[0].successes
    assert 420 < built_in < 530
    assert abs(one_start_twice(range(1000), "auto")["first"].sum() - built_in) <= 5
    assert abs(results["s3-trained"].experiment.statistics[1].successes - built_in) <= 5
