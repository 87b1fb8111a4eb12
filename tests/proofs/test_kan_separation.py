"""The KAN article's steps, as printed and repaired."""

from dataclasses import replace
from pathlib import Path

import pytest

from lemmacheck.proofs.kan_separation import paper
from lemmacheck.verify import check
from lemmacheck.verify.run.replaying import replay


@pytest.fixture(scope="module")
def record():
    whole = paper()
    return check(replace(whole, claims=[claim for claim in whole.claims if not claim.experiment]), jobs=1, timeout=60)


@pytest.fixture(scope="module")
def results(record):
    return {result.id: result for result in record.claims}


def test_every_claim_gets_the_expected_verdict_and_replays(record):
    assert [result.id for result in record.claims if not result.passed] == []
    assert [(result.id, problem) for result, problem, _ in replay(record, Path(), 60) if problem] == []


def test_each_refuted_claim_has_a_proved_repair(results):
    refuted = {name for name, result in results.items() if result.verdict == "refuted"}
    assert refuted >= {"ell-lipschitz", "inner-k", "lemma-2-construction", "lemma-2-at-337", "final-k-substitution"}
    assert refuted == {result.repairs for result in results.values() if result.repairs and result.verdict == "proved"}


def test_only_lemma_2_is_weighed_as_a_false_result(results):
    weights = {name: result.weight for name, result in results.items() if result.weight in ("result", "proof")}
    assert weights == {"lemma-2-construction": "result", "inner-k": "proof", "final-k-substitution": "proof"}
    assert {results[name].verdict for name in ("conclusion-any-delta", "assumption-1-kan", "shells")} == {"proved"}


def test_the_inner_count_fails_by_the_factor_d(results):
    assert (results["inner-k"].witness["d"], results["inner-k"].comparison.ratio.text) == ("1600", "10")


def test_the_kernel_alone_refutes_the_construction(results):
    result = results["lemma-2-construction"]
    assert (result.witness, result.computed) == ({"d": "1600", "x": "1/40"}, [])
    assert result.comparison.measured.lower.startswith("0.41421356237")


def test_the_printed_route_is_broken_and_the_conclusion_survives(results):
    def gaps_under(name):
        return {*results[name].gaps, *(gap for used in results[name].uses for gap in gaps_under(used))}

    assert gaps_under("theorem-as-derived") == {"inner-k", "lemma-2-construction", "final-k-substitution"}
    assert (results["conclusion"].verdict, gaps_under("conclusion")) == ("proved", set())
    assert [results[name].verdict for name in ("es-theorem", "lemma-2-wide")] == ["assumed", "unknown"]


def test_the_error_passes_delta_at_337(results):
    plot = results["lemma-2-at-337"].plot
    assert min(d for d, error in zip(plot.x, plot.measured, strict=True) if error > 0.1) == plot.mark == 337


@pytest.mark.parametrize("name", ["lemma-2-repaired-measured", "lemma-1-measured-d40", "density-measured"])
def test_plotted_bounds_lie_above_what_is_measured(results, name):
    plot = results[name].plot
    pairs = [pair for pair in zip(plot.measured, plot.claimed, strict=True) if None not in pair]
    assert len(pairs) > 10
    assert all(measured <= claimed for measured, claimed in pairs)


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
    halved = replace(sharp, given=["r == 1", "R == 2", "L == 1"], show=sharp.show.replace("(2*r)", "(4*r)"), uses=())
    assert (
        check(replace(article, claims=[halved], define={"s(x)": article.define["s(x)"]}), timeout=60).claims[0].verdict
        == "refuted"
    )
