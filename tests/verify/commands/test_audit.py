"""`lemmacheck audit`, as a referee runs it."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
from command_line import lemmacheck

from lemmacheck.reports.audit.html import render_html
from lemmacheck.reports.audit.markdown import render_markdown
from lemmacheck.reports.audit.pdf import render_pdf
from lemmacheck.reports.audit.record import Audit, AuditStep, Spelt
from lemmacheck.verify import check

EXAMPLE = Path(__file__).parents[3] / "examples" / "descent.tex"
VIEWS = ("--json", "a.json", "--html", "a.html", "--pdf", "a.pdf", "--markdown", "a.md", "--draft", "claims.toml")


def audit(folder, *arguments):
    return lemmacheck(folder, "audit", *arguments, "--jobs", "1")


def statuses(path):
    return {step["line"]: step["status"] for step in json.loads(path.read_text())["steps"]}


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    shutil.copy(EXAMPLE, folder / "paper.tex")
    return folder, audit(folder, "paper.tex", *VIEWS)


@pytest.fixture
def folder(audited, tmp_path):
    return Path(shutil.copytree(audited[0], tmp_path / "copy"))


def edit(folder, old, new):
    text = (folder / "paper.tex").read_text()
    assert old in text
    (folder / "paper.tex").write_text(text.replace(old, new))


def test_the_slip_is_found_and_every_view_leads_with_it(audited):
    folder, done = audited
    found = statuses(folder / "a.json")
    assert done.returncode == 1, done.stderr
    assert [line for line, status in found.items() if status == "suspect"] == [41]
    assert (found[15], found[26], found[27], found[28]) == ("definition", "proved", "proved", "proved")
    for text in (done.stdout, (folder / "a.html").read_text(), (folder / "a.md").read_text().replace("\\", "")):
        assert "D*G*sqrt(T)/4 should be D*G*sqrt(T)/2" in text
        assert text.index("paper.tex:41") < text.index("paper.tex:34")
    assert (folder / "a.pdf").read_bytes().startswith(b"%PDF")


def test_the_draft_is_a_claims_file_whose_slip_is_refuted(audited):
    verdicts = {claim.id: claim.verdict for claim in check(audited[0] / "claims.toml", jobs=1).claims}
    assert verdicts.pop("paper-41") == "refuted"
    assert set(verdicts.values()) == {"proved"}


def test_a_baseline_excuses_a_suspect_that_moved_and_nothing_is_redone(folder):
    entries = set((folder / ".lemmacheck_cache").iterdir())
    edit(folder, r"\maketitle", "\\maketitle\n\nA new sentence.\n")
    assert audit(folder, "paper.tex", "--baseline", "a.json", "--json", "b.json").returncode == 0
    assert statuses(folder / "b.json")[44] == "suspect"
    assert set((folder / ".lemmacheck_cache").iterdir()) == entries
    edit(folder, r"+ \eta^2 \norm{g_t}^2", r"- \eta^2 \norm{g_t}^2")
    done = audit(folder, "paper.tex", "--baseline", "a.json")
    assert done.returncode == 1 and "paper.tex:30" in done.stdout


def test_a_comment_dismisses_a_suspect(folder):
    edit(folder, r"\sqrt{T}}{4} \\", r"\sqrt{T}}{4} \\ % lemmacheck: dismiss it is only a bound")
    done = audit(folder, "paper.tex", "-v")
    assert done.returncode == 0 and "it is only a bound" in done.stdout


def test_the_paths_of_an_archives_steps_open_afterwards(folder):
    with tarfile.open(folder / "source.tar.gz", "w:gz") as archive:
        archive.add(folder / "paper.tex", "main.tex")
    assert audit(folder, "source.tar.gz", "--json", "b.json").returncode == 1
    (suspect,) = (step for step in json.loads((folder / "b.json").read_text())["steps"] if step["status"] == "suspect")
    assert "{4}" in (folder / suspect["file"]).read_text().split("\n")[suspect["line"] - 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.tex"], "missing.tex"),
        (["paper.tex", "--json", "paper.tex"], "would be overwritten"),
        (["paper.tex", "--draft", "paper.tex"], "would be overwritten"),
        (["paper.tex", "--draft", "claims.toml"], "is not an untouched draft"),
        (["paper.tex", "--baseline", "a.json", "--html", "a.json"], "would be overwritten"),
        (["paper.tex", "--baseline", "a.md"], "not valid JSON"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(folder, arguments, message):
    with (folder / "claims.toml").open("a") as draft:
        draft.write("# my own note\n")
    before = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    done = audit(folder, *arguments)
    assert done.returncode == 2 and message in done.stderr
    assert before == {path: path.read_bytes() for path in before}


def test_a_papers_text_stays_text_in_every_view():
    text = '<script>#panic("x")</script> [a](b) ```'
    step = AuditStep(file=text, line=1, status="suspect", section=text, source=text, reason=text, excerpt={1: text})
    step.understood, step.names, step.witness = Spelt(text=text, latex=text), {"atom1": text}, {"x": text}
    found = Audit(document=text, title=text, problems=[text], steps=[step])
    assert "<script>" not in render_html(found)
    assert all(line.startswith("    ") for line in render_markdown(found).split("\n") if "<script>" in line)
    assert render_pdf(found).startswith(b"%PDF")
