"""Files of format 1, with every key. Each release must open them whole: add fixtures, and never remake these."""

import json
from pathlib import Path

import msgspec
import pytest

from lemmacheck.reports import storage
from lemmacheck.reports.html import render_html
from lemmacheck.reports.junit import render_junit
from lemmacheck.reports.markdown import render_markdown
from lemmacheck.reports.pdf import render_pdf
from lemmacheck.reports.record import Figure
from lemmacheck.verify import Claim, check
from lemmacheck.verify.results.check import Options
from lemmacheck.verify.run import sources
from lemmacheck.verify.run.baseline import compare
from lemmacheck.verify.run.replaying import replay
from lemmacheck.verify.run.runner import Run
from lemmacheck.verify.trusted.verdict import CERTIFIED

FOLDER = Path(__file__).parents[1] / "fixtures" / "format-1"
RECORD, BASELINE = (storage.load(FOLDER / name) for name in ("record.json", "baseline.json"))


def lost(stored, opened, place=""):
    """Where the stored data have something that the opened record has not."""
    if isinstance(opened, msgspec.Struct):
        opened = msgspec.structs.asdict(opened)
    if isinstance(stored, list):
        stored, opened = dict(enumerate(stored)), dict(enumerate(opened or ()))
    if not isinstance(stored, dict):
        return [] if stored == opened else [place]
    return [at for key, value in stored.items() for at in lost(value, (opened or {}).get(key, ...), f"{place}/{key}")]


@pytest.mark.parametrize("name", ["record.json", "baseline.json", "interrupted.json"])
def test_a_record_opens_whole(name):
    assert lost(json.loads((FOLDER / name).read_bytes()), storage.load(FOLDER / name)) == []


def test_an_interrupted_record_does_not_pass():
    assert (RECORD.passed, storage.load(FOLDER / "interrupted.json").passed) == (True, False)


def test_every_view_draws_it():
    for render in (render_html, render_junit, render_markdown):
        view = render(RECORD)
        assert "as-printed" in (view.decode() if isinstance(view, bytes) else view)
    assert render_pdf(RECORD).startswith(b"%PDF")


def test_its_certificates_replay():
    problems = {result.id: problem for result, problem, _ in replay(RECORD, FOLDER, 120)}
    assert problems == {result.id: "" for result in RECORD.claims if result.verdict in CERTIFIED}


def test_the_baseline_finds_no_change_in_its_record():
    assert compare(BASELINE, RECORD, "", Options()).changes == []


def test_the_claims_files_mean_what_they_meant(monkeypatch):
    monkeypatch.chdir(FOLDER)
    found = [sources.from_file(Path(origin.name)) for origin in RECORD.origins]
    assert [task.claim.id for source in found for task in source.tasks] == [result.id for result in RECORD.claims]
    # Training is slow, and has tests of its own.
    trained = {"success-rate", "adam-wins"}
    quick = [source._replace(tasks=[task for task in source.tasks if task.claim.id not in trained]) for source in found]
    record = Run(quick, Options(100, RECORD.seed)).complete()
    changes = compare(BASELINE, record, "", Options(), lambda key: key not in trained).changes
    assert (record.passed, changes) == (True, [])


@pytest.mark.parametrize(("measured", "is_confirmed"), [("3.14159", True), ("3.14158", False)])
def test_figures_of_six_digits_replay(measured, is_confirmed, tmp_path):
    """As the first release wrote them, although the sides then read the same."""
    record = check(Claim("close", show="pi < 3.1415926"), jobs=1)
    stated = record.claims[0].comparison
    stated.strict, stated.claimed.text = False, "3.14159"
    stated.measured = Figure(lower="3.14159265358", upper="3.14159265359", text=measured)
    stated.ratio = Figure(lower="1.00000001705", upper="1.00000001706", text="1")
    assert [not problem for _, problem, _ in replay(record, tmp_path, 120)] == [is_confirmed]
