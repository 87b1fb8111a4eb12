"""The KAN article's steps, as printed and repaired."""

from dataclasses import replace
from pathlib import Path

import pytest

from lemmacheck.proofs.kan_separation import paper
from lemmacheck.verify import check
from lemmacheck.verify.replay import replay


@pytest.fixture(scope="module")
def record():
    return check(paper(), jobs=1, timeout=60)


@pytest.fixture(scope="module")
def results(record):
    return {result.id: result for result in record.claims}


def test_every_claim_gets_the_expected_verdict_and_replays(record):
    assert [result.id for result in record.claims if not result.passed] == []
    assert [(result.id, problem) for result, problem in replay(record, Path(), 60) if problem] == []


@pytest.mark.parametrize("name", ["ell-lipschitz", "ell-constant", "inner-k", "final-k-substitution"])
def test_each_false_step_has_a_witness_and_a_proved_repair(results, name):
    assert results[name].verdict == "refuted"
    assert results[name].witness
    assert {result.verdict for result in results.values() if result.repairs == name} == {"proved"}


@pytest.mark.parametrize("name", ["spline-error", "s-lipschitz", "outer-k"])
def test_statements_about_every_lipschitz_function_take_nothing_on_faith(results, name):
    result = results[name]
    assert (result.verdict, result.reduction, result.gaps) == ("proved", "", [])
    assert (result.properties[0].own, result.properties[0].parameters) == (["u", "v"], ["L"])


def test_the_interpolation_rule_is_loose_by_exactly_two(results):
    best = results["spline-error"].best
    assert (best.printed, best.closed_form, best.exact) == ("1", "1/2", True)


def test_the_outer_function_is_not_lipschitz_with_half_the_sharp_constant():
    article = paper()
    (sharp,) = (claim for claim in article.claims if claim.id == "s-lipschitz-sharp")
    halved = replace(sharp, show=sharp.show.replace("(2*r)", "(4*r)"), uses=())
    assert check(replace(article, claims=[halved]), timeout=60).claims[0].verdict == "refuted"
