"""Tricky claims, each with its true verdict in probes.toml. Search gets little time, and `unknown` is always right."""

from pathlib import Path

import pytest

from lemmacheck.verify import load
from lemmacheck.verify.search.proposals import propose
from lemmacheck.verify.trusted.claims.parse import read_paper
from lemmacheck.verify.trusted.claims.problem import pose
from lemmacheck.verify.trusted.verdict import Offer, certify, serving

from .judging import solver_for

_SECONDS = 0.06  # of processor time for a claim


@pytest.fixture(scope="module")
def tasks():
    return {task.claim.id: task for task in read_paper(load(Path(__file__).with_name("probes.toml")))}


def verdict_of(task, tasks):
    lemmas = serving(task.claim.uses, lambda name: tasks[name].expect)
    posed = pose(task, {name: tasks[name] for name in lemmas})
    return certify(posed, Offer(propose(solver_for(_SECONDS), posed.problem)[0].evidence)).entry.verdict


def test_no_probe_gets_a_wrong_verdict(tasks):
    found = {name: verdict_of(task, tasks) for name, task in tasks.items() if not task.claim.cite}
    decided = {name: verdict for name, verdict in found.items() if verdict != "unknown"}
    assert {name: verdict for name, verdict in decided.items() if verdict != tasks[name].expect} == {}
    assert len(decided) > 0.6 * len(found)
