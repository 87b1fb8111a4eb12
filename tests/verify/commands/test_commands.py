"""The commands, run as a user runs them."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from command_line import lemmacheck

NOTES = """
[claims.lemma]
given = "x >= 0"
show = "sin(x) <= x"
[claims.lemma-user]
show = "sin(1) <= 1"
uses = "lemma"
[claims."δ-false"]
show = "x^2 > 0"
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes.toml").write_text(NOTES)
    return tmp_path


def ids(path):
    return [claim["id"] for claim in json.loads(path.read_text())["claims"]]


@pytest.mark.parametrize(
    ("arguments", "code", "phrase"),
    [
        (["prove", "sin(x) <= x", "--given", "x >= 0", "--given", "x < 1"], 0, "proved"),
        (["prove", "-x^2 < 0"], 1, "witness: x = 0"),
        (["prove", "x/x == 1"], 1, "ill-posed"),
        (["prove", "x > 0", "--given", "x >"], 2, "--given: the formula ends too early"),
        (["prove", "x > 0", "--timeout", "nan"], 2, "positive number"),
        (["check", "notes.toml", "--device", "tpu"], 2, "cuda"),
        (["eval", "2/3", "--digits", "5"], 0, "0.66666\n"),
        (["eval", "log(0)"], 1, "undefined"),
        (["eval", "x + 1"], 2, "x has no value"),
        (["check"], 2, "nothing to check"),
        (["check", "notes.toml", "-k", "absent"], 2, "no claim's id matches"),
        (["check", "--paper", "kan"], 2, "kan-separation"),
        (["check", "notes.toml", "--json", "notes.toml"], 2, "overwritten"),
        (["check", "notes.toml", "--baseline", "absent.json"], 2, "cannot be read"),
        (["report", "notes.toml"], 2, "not a results record"),
        (["init", "notes.toml"], 2, "exists already"),
    ],
)
def test_exit_codes(folder, arguments, code, phrase):
    done = lemmacheck(folder, *arguments)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False)
    assert phrase in done.stdout + done.stderr


def test_check_then_report(folder):
    done = lemmacheck(folder, "check", "notes.toml", "--jobs", "2", "--json", "out/r.json", "--no-cache")
    assert (done.returncode, ids(folder / "out/r.json")) == (1, ["lemma", "lemma-user", "δ-false"])
    assert not (folder / ".lemmacheck_cache").exists()
    assert lemmacheck(folder, "report", "out/r.json", "--html", "r.html", "--pdf", "r.pdf").returncode == 0
    assert "δ-false" in (folder / "r.html").read_text()
    assert (folder / "r.pdf").read_bytes().startswith(b"%PDF")


def test_a_pattern_brings_its_lemmas_and_a_claim_reproduces(folder):
    done = lemmacheck(
        folder, "check", "notes.toml", "-k", "*user", "--seed", "12345678", "--device", "cpu", "--json", "r.json"
    )
    assert (done.returncode, ids(folder / "r.json")) == (0, ["lemma", "lemma-user"])
    command = json.loads((folder / "r.json").read_text())["claims"][0]["reproduce"].split()
    assert command[-4:] == ["--seed", "12345678", "--device", "cpu"]
    assert "1 claim: 1 proved" in lemmacheck(folder, *command[1:]).stdout


def test_a_terminal_that_is_not_utf_8(folder):
    done = lemmacheck(folder, "check", "notes.toml", "--json", "r.json", PYTHONIOENCODING="ascii")
    assert (done.returncode, ids(folder / "r.json")[-1]) == (1, "δ-false")
    assert r"\u03b4-false" in done.stdout


def test_cuda_that_is_not_there_stops_the_run(folder):
    done = lemmacheck(folder, "check", "notes.toml", "--device", "cuda", CUDA_VISIBLE_DEVICES="")
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (2, "", False)


def test_the_starter_file_passes(tmp_path):
    assert lemmacheck(tmp_path, "init").returncode == 0
    assert lemmacheck(tmp_path, "check", "claims.toml", "--jobs", "1").returncode == 0


def test_a_team_adopts_the_gate(folder):
    def check(*options):
        return lemmacheck(folder, "check", "notes.toml", "--baseline", "old.json", *options)

    assert lemmacheck(folder, "check", "notes.toml", "--save-baseline", "old.json").returncode == 1
    assert [check().returncode, check("-k", "user").returncode, check("--json", "old.json").returncode] == [0, 0, 2]
    (folder / "notes.toml").write_text(NOTES.replace("lemma-user", "other").replace("<= x", "<= 2*x"))
    done = check("--junit", "r.xml", "--markdown", "r.md")
    assert done.returncode == 1
    for view in (done.stdout, (folder / "r.md").read_text()):
        assert all(kind in view for kind in ("statement changed", "vanished", "still failing"))
    cases = {case.get("name"): case[0].tag for case in ElementTree.parse(folder / "r.xml").iter("testcase")}
    assert cases == {"lemma": "failure", "other": "system-out", "δ-false": "skipped", "lemma-user": "failure"}


def test_annotations_keep_text_as_text(tmp_path):
    (tmp_path / "a,b.toml").write_text('\n[claims."x::y\\n::error::100%"]\nshow = "x > 0"')
    first, *log, resume, note = lemmacheck(tmp_path, "check", "a,b.toml", GITHUB_ACTIONS="true").stdout.splitlines()
    assert (first, bool(log)) == (f"::stop-commands::{resume.strip(':')}", True)
    assert note.startswith("::error file=a%2Cb.toml,line=2,")
    assert "title=x%3A%3Ay%0A%3A%3Aerror%3A%3A100%25%3A refuted::" in note
    (tmp_path / "p.tex").write_text("\n% lemmacheck\n\\[ 1 < \\]")
    assert "::error file=p.tex,line=3," in lemmacheck(tmp_path, "check", "p.tex", GITHUB_ACTIONS="true").stdout


def test_proving_loads_nothing_heavy(tmp_path):
    heavy = ("sympy", "torch", "onnx", "jinja2", "typst", "pylatexenc", "cloudpickle", "distributed", "pytest", "scipy")
    script = "import sys; from lemmacheck.verify.commands import app; app(['prove', '1 < 2'], standalone_mode=False); "
    script += f"print([name for name in {heavy} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("\n[]\n")
