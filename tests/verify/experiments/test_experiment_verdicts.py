"""Experiments whose true statistics are known. Each true claim has a false neighbour."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from msgspec.json import decode

from lemmacheck.reports.baseline import render_baseline
from lemmacheck.reports.html import render_html
from lemmacheck.reports.junit import render_junit
from lemmacheck.reports.markdown import render_markdown
from lemmacheck.reports.pdf import render_pdf
from lemmacheck.reports.record import Record
from lemmacheck.reports.storage import to_json
from lemmacheck.reports.terminal import claim_lines
from lemmacheck.verify import Claim, Experiment, Paper, check
from lemmacheck.verify.run.replaying import replay


def uniform(seeds, device, n=1, scale=1, power=1):
    """`error` is uniform on [0, scale/n^power]. A third of the runs diverge in `lost` and in `large`."""
    draws = np.random.default_rng([seeds.start, n, round(100 * scale)]).random(len(seeds))
    error, diverged = draws * scale / n**power, np.array(seeds) % 3 == 0
    return {"error": error, "lost": np.where(diverged, np.nan, error), "large": np.where(diverged, np.inf, error)}


ONE = Experiment(trial=uniform, seeds=400, protocol={"law": "uniform <b>"})
TWO = Experiment(trial=uniform, seeds=400, methods={"good": {"scale": 0.2}, "bad": {}})
THREE = Experiment(trial=uniform, seeds=400, methods={"a": {"scale": 1}, "b": {"scale": 2}, "c": {"scale": 3}})
OVER = Experiment(trial=partial(uniform, power=2), seeds=200, over={"n": [2, 4, "8..9", 32]})
CASES = [
    (ONE, "P[error < 0.7] >= 0.55", "supported"),
    (ONE, "P[error < 0.7] >= 0.8", "contradicted"),
    (ONE, "P[error < 0.7] >= 0.7", "unknown"),
    (ONE, "rate(0.1 < error < 0.2 or error > 0.9) in [0.1, 0.3]", "supported"),
    (ONE, "P(error < limit) >= 0.55", "supported"),
    (ONE, "0.35 <= median(error) <= 0.65", "supported"),
    (ONE, "0.35 <= median(error) <= 0.36", "contradicted"),
    (ONE, "median(error) == 1/2", "unknown"),
    (ONE, "quantile(error, 0.9) <= 0.8", "contradicted"),
    (ONE, "quantile(error, 0.999) <= 2", "unknown"),
    (ONE, "E[error^2] in [0.25, 0.42]", "supported"),
    (ONE, "mean(error) < 0.4 or median(error) > 0.3", "supported"),
    (ONE, "mean(error) < 0.4 and median(error) < 0.5", "contradicted"),
    (ONE, "log(median(error) - 2) < 5", "unknown"),
    (ONE, "compatible(7, 10, error < 0.5)", "supported"),
    (ONE, "compatible(70, 100, P[error < 0.4])", "contradicted"),
    (ONE, "compatible(7, 10, error < 0.4, 0.5)", "contradicted"),
    (ONE, "not compatible(0, 10, error < 0.5)", "supported"),
    (ONE, "P[lost < 2] >= 0.9", "contradicted"),
    (ONE, "P[lost > 2] <= 0.1", "contradicted"),
    (ONE, "P[lost < 2] >= 0.5", "supported"),
    (ONE, "P[lost > -1] >= 0.9", "unknown"),
    (ONE, "mean(lost) <= 1e300", "contradicted"),
    (ONE, "quantile(lost, 0.9) <= 5", "contradicted"),
    (ONE, "P[error < large] >= 0.2", "supported"),
    (ONE, "quantile(large, 0.9) > 5", "supported"),
    (TWO, "P[error(good) < error(bad)] > 0.8", "supported"),
    (TWO, "median(error[bad]) < median(error[good])", "contradicted"),
    (TWO, "mean(error(good) - error(bad)) < 0", "supported"),
    (THREE, "median(error(a)) < 2 and median(error(b)) in [0, 2] and median(error(c)) < 2", "supported"),
    (OVER, "order(median(error)) in [1.7, 2.3]", "supported"),
    (OVER, "slope(mean(error), n) <= -2.5", "contradicted"),
    (OVER, "order(error) >= 2", "unknown"),
    (OVER, "order(quantile(large, 0.9)) >= 1", "unknown"),
    (OVER, "median(error) <= 0.7/n^2", "supported"),
    (OVER, "median(error*n^2) >= 0.3", "supported"),
    (OVER, "median(error) <= 0.05", "contradicted"),
    (ONE, "quantile(large - large/2, 0.9) > 5", "unknown"),
    (OVER, "median(error(32)) <= median(error(2))/100", "supported"),
]


@pytest.fixture(scope="module")
def record():
    claims = [Claim(show, show=show, experiment=each, expect=verdict) for each, show, verdict in CASES]
    claims.append(Claim("swept", show="median(error) <= 0.7/n", experiment=ONE, sweep={"n": [1, 2, 4]}))
    claims.append(Claim("lemma", show="x^2 >= 0", uses=CASES[0][1]))
    return check(Paper(claims, define={"limit": "0.7"}), jobs=1, timeout=60)


@pytest.fixture(scope="module")
def results(record):
    return {result.id: result for result in record.claims}


def test_the_verdicts(record):
    assert {result.id: result.verdict for result in record.claims if not result.passed} == {}


def test_the_record_has_the_sample_and_the_interval(results):
    runs = results["P[lost < 2] >= 0.9"].experiment
    assert (runs.seeds, runs.error_rate, runs.device, runs.diverged) == (400, 0.001, "cpu", 134)
    (statistic,) = runs.statistics
    assert (statistic.successes, statistic.value.lower, statistic.value.upper) == (266, "0.5834", "0.7402")


def test_a_count_is_not_called_false(results):
    assert "not reproduced under this protocol" in results["compatible(70, 100, P[error < 0.4])"].reason


def test_an_executor_runs_experiments():
    experiment = Experiment(trial=lambda seeds, device, n: {"error": [k / n for k in seeds]}, over={"n": [1, 2]})
    with ThreadPoolExecutor(1) as executor:
        assert check(Claim("c", show="median(error) <= 70/n", experiment=experiment), executor=executor).passed


def test_the_error_rate_is_shared_among_the_statistics(results):
    alone, shared = (results[show].experiment.statistics[-1].value for show in (CASES[5][1], CASES[11][1]))
    assert alone.text == shared.text
    assert float(shared.upper) - float(shared.lower) > float(alone.upper) - float(alone.lower)


def test_the_failing_place_is_named_and_plotted(results):
    result = results["median(error) <= 0.05"]
    assert (result.comparison.point, result.comparison.claimed.text) == ({"n": "2"}, "0.05")
    measured, claimed = result.plot.series
    assert (result.plot.x, claimed.y) == ([2, 4, 8, 9, 32], [0.05] * 5)
    assert all(
        low < 0.5 / n**2 < high for n, low, high in zip(result.plot.x, measured.lower, measured.upper, strict=True)
    )
    assert results[CASES[29][1]].plot.labels == ["a", "b", "c"]


def test_an_experiment_is_no_lemma_and_has_no_certificate(record, results, tmp_path):
    assert results["lemma"].gaps == [CASES[0][1]]
    assert [(result.id, problem) for result, problem, _ in replay(record, tmp_path, 60)] == [("lemma", "")]


def test_every_view_shows_the_interval_and_the_protocol(record):
    stored = decode(to_json(record), type=Record)
    assert stored == record
    terminal = "\n".join(claim_lines(result, colour=False) for result in stored.claims)
    html = render_html(stored)
    for view in (terminal, html, render_junit(stored), render_markdown(stored).replace("\\", "")):
        for phrase in ("in [0.5834, 0.7402] (266 of 400", "400 seeds from 0 on cpu", "1 in 1,000", "law: uniform"):
            assert phrase in view
    assert "uniform <b>" not in html
    assert '<code class="plain">' not in html
    assert render_pdf(Record(claims=stored.claims[-16:])).startswith(b"%PDF")


def counted(seeds, device, log):
    with log.open("a") as file:
        file.write(f"{seeds.start} {device}\n")
    return uniform(seeds, device)


def test_claims_share_their_runs_and_the_cache_keeps_them_only_if_asked(tmp_path):
    log = tmp_path / "log"

    def calls(inputs=None, **options):
        log.write_text("")
        experiment = Experiment(trial=partial(counted, log=log))
        claims = [Claim(f"c{k}", show=f"median(error) < {k}", experiment=experiment, inputs=inputs) for k in (1, 2, 3)]
        assert check(claims, jobs=2, **options).passed
        return log.read_text().splitlines()

    assert calls() == calls(cache=tmp_path) == calls((), cache=tmp_path) == ["0 auto"]
    assert calls((), cache=tmp_path) == []
    assert calls((), cache=tmp_path, seed=2, device="cpu") == ["2000000 cpu"]


def test_a_faulty_trial_costs_only_its_own_claim():
    trials = {
        "did you mean error?": lambda seeds, device: {"error": list(seeds)},
        "should give 100 values": lambda seeds, device: {"eror": [1.0]},
        "should return a dict": lambda seeds, device: list(seeds),
        "not a list of numbers": lambda seeds, device: {"eror": ["no"] * len(seeds)},
        "math domain error": lambda seeds, device: math.log(0),
        "did not finish within 0.2 s": lambda seeds, device: time.sleep(60),
    }
    claims = [
        Claim(
            phrase, show="median(eror) < 1", experiment=Experiment(trial=trial), timeout=0.2 if "0.2" in phrase else 60
        )
        for phrase, trial in trials.items()
    ]
    found = check([*claims, Claim("fine", show="median(error) < 1", experiment=ONE)], jobs=1).claims
    assert [result.verdict for result in found] == [*["error"] * 5, "unknown", "supported"]
    assert [result.reason for result in found[:-1] if result.id not in result.reason] == []


def fixed(seeds, device, successes):
    return {"error": [0.0 if k < successes * len(seeds) / 1000 else 1.0 for k in range(len(seeds))]}


def gated(successes=900, show="P[error < 0.5] >= 0.7", seeds=1000, **keys):
    return Claim("c", show=show, experiment=Experiment(trial=partial(fixed, successes=successes), seeds=seeds, **keys))


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        (gated(), gated(), []),
        (gated(), gated(880, "0.7 <= rate(error < 1/2)"), []),
        (gated(), gated(seeds=500, error_rate=1e-4), []),
        (gated(), gated(990), []),
        (gated(750), gated(745), ["still failing"]),
        (gated(), gated(show="P[error < 0.5] >= 0.8"), ["tightened"]),
        (gated(), gated(780), ["error grew"]),
        (gated(), gated(700), ["weaker", "error grew"]),
        (gated(), gated(seeds=10), ["weaker"]),
        (gated(), gated(show="P[error < 0.5] >= 0.6"), ["statement changed"]),
        (gated(), gated(show="P[error < 0.6] >= 0.7"), ["statement changed"]),
        (gated(), gated(error_rate=0.05), ["statement changed"]),
        (gated(), gated(protocol={"epochs": 5}), ["statement changed"]),
        (gated(), Claim("c", show="1 < 2"), ["statement changed", "improved"]),
    ],
)
def test_the_gate_minds_changes_and_not_noise(old, new, kinds):
    baseline = decode(render_baseline(check(old, jobs=1)), type=Record)
    assert [change.kind for change in check(new, jobs=1, baseline=baseline).baseline.changes] == kinds
