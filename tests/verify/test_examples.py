"""The examples get the verdicts that they expect, replay, and say in each view what was found."""

import runpy
import shutil
from functools import cache
from pathlib import Path

import pytest

from lemmacheck.reports.html import render_html
from lemmacheck.reports.markdown import render_markdown
from lemmacheck.reports.pdf import render_pdf
from lemmacheck.reports.record import Record
from lemmacheck.reports.terminal import claim_lines
from lemmacheck.verify import check
from lemmacheck.verify.run.replaying import replay

EXAMPLES = Path(__file__).parents[2] / "examples"


@cache
def checked(name: str) -> Record:
    return check(EXAMPLES / name, jobs=1)


@pytest.mark.parametrize(
    "name", [*sorted(str(path.relative_to(EXAMPLES)) for path in EXAMPLES.rglob("*.toml")), "paper/paper.tex"]
)
def test_example(name):
    record = checked(name)
    assert [result.id for result in record.claims if not result.passed] == []
    assert [problem for _, problem, _ in replay(record, EXAMPLES, 60) if problem] == []
    assert render_pdf(record).startswith(b"%PDF")
    assert '<code class="plain">' not in render_html(record)


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        (
            "constants.toml",
            ["It is true with C = 2/pi.", "It is true for d", "2/e (proved)", "C = 1/eps", "claimed at least"],
        ),
        ("optimisation.toml", ["for all u, v; L as in the claim", "Base case, ", "There are such functions"]),
    ],
)
def test_the_views_show_what_was_found(name, phrases):
    record = checked(name)
    terminal = "\n".join(claim_lines(result, colour=False, detail=True) for result in record.claims)
    for view in (render_html(record), terminal):
        assert [phrase for phrase in phrases if phrase not in view] == []


def test_the_network_can_be_trained_again(tmp_path):
    copy = shutil.copytree(EXAMPLES / "network", tmp_path / "network", ignore=shutil.ignore_patterns("*.onnx"))
    runpy.run_path(str(copy / "train.py"), run_name="__main__")
    assert check(copy / "claims.toml", jobs=1, baseline=checked("network/claims.toml")).passed


def test_a_finding_in_markdown_has_its_repair():
    assert "It is true with C = 2/pi" in render_markdown(checked("constants.toml")).replace("\\", "")
