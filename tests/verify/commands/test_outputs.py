"""No output replaces an input, another output, a read-only file, or a file that nobody named."""

import os
import shutil
import sys
from pathlib import Path

import onnx
import pytest
from onnx_models import mlp_of, random_layers
from typer.testing import CliRunner

from lemmacheck.reports import storage
from lemmacheck.reports.record import Plot
from lemmacheck.reports.sheet import render_sheet
from lemmacheck.verify import InputError
from lemmacheck.verify.commands import app
from lemmacheck.verify.commands.fit import _default_plot
from lemmacheck.verify.runtime.cache import read_entry, write_entry

FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "format-1"
SCRIPT = """from lemmacheck.verify import Claim, Paper
paper = Paper([Claim("a", show="n > 0", computed={"n": lambda: 1}, inputs="data.csv")], networks={"g": "g.onnx"})"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    model = mlp_of(random_layers([1, 3, 1]), "Tanh")
    onnx.save(model, "g.onnx", save_as_external_data=True, location="g.data", size_threshold=0)
    Path("net.toml").write_text('[networks]\ng = "g.onnx"\n[claims.a]\nshow = "g(0) < 100"')
    Path("c.toml").write_text('[claims.a]\nshow = "1 < 2"\n[claims.b]\nshow = "1 < 3"')
    Path("with_inputs.py").write_text(SCRIPT)
    Path("data.csv").write_text("1")
    Path("soft.json").symlink_to("g.onnx")
    Path("code.json").symlink_to("with_inputs.py")
    os.link("g.onnx", "hard.json")
    for name in ("record.json", "interrupted.json", "record.certificates-3a4b057f31be.json"):
        shutil.copyfile(FORMAT_1 / name, name)
    Path("kept.html").write_text("mine")
    Path("kept.html").chmod(0o444)
    Path("loop").symlink_to("loop")


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        *((f"check net.toml --json {name}", "overwritten") for name in ("g.onnx", "g.data", "soft.json", "hard.json")),
        ("check net.toml --save-baseline new/../g.onnx", "overwritten"),
        ("check with_inputs.py --junit data.csv", "overwritten"),
        ("check with_inputs.py --markdown g.data", "overwritten"),
        ("check c.toml --json code.json", "overwritten"),
        ("check c.toml --baseline record.json --html record.json", "overwritten"),
        ("check c.toml --json soft.json --html hard.json", "overwritten"),
        ("prove g(0)<9 --network g=g.onnx --json g.onnx", "overwritten"),
        ("sharpen g(0)<C --network g=g.onnx --pdf g.data", "overwritten"),
        ("eval g(0) --network g=g.onnx --json hard.json", "overwritten"),
        ("report record.json --html record.certificates-3a4b057f31be.json", "overwritten"),
        ("check c.toml --html kept.html", "kept.html is read-only"),
        ("check c.toml --html loop", "loop cannot be written"),
        ("check c.toml -k a --save-baseline record.json", "would lose the claims"),
        ("check c.toml --baseline interrupted.json", "interrupted run"),
    ],
)
def test_it_is_refused_and_nothing_changes(command, complaint):
    before = contents()
    with pytest.raises(InputError, match=complaint):
        run(command)
    assert contents() == before


def test_python_does_not_replace_a_read_only_file_either():
    with pytest.raises(PermissionError):
        storage.save(storage.load(Path("record.json")), Path("kept.html"))
    assert Path("kept.html").read_text() == "mine"


def test_the_job_summary_is_appended_to_and_other_markdown_is_replaced(monkeypatch):
    for name in ("summary", "other.md"):
        Path(name).write_text("earlier")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", os.path.abspath("summary"))
    for name in ("summary", "other.md"):
        run(f"check c.toml --markdown {name}")
    assert Path("summary").read_text().startswith("earlier\n\n## ")
    assert Path("other.md").read_text().startswith("## ")


def test_a_record_is_one_file_and_a_rerun_spares_the_certificates_of_an_older_one():
    before = contents()
    run("prove abs(g(x))<9 --given -9<x<9 --network g=g.onnx --json record.json")
    assert {path.name for path, data in contents().items() if before.get(path) != data} == {"record.json"}
    assert contents().keys() == before.keys()
    record = storage.load(Path("record.json"))
    record.claims[0].certificate["padding"] = [0] * 50_000
    storage.save(record, Path("mailed/record.json"))
    assert (os.listdir("mailed"), storage.load(Path("mailed/record.json"))) == (["record.json"], record)


def test_fit_replaces_only_a_plot_that_is_as_it_was_drawn():
    out, plot = Path("m.onnx"), Path("m.fit.svg")
    assert _default_plot(out) == plot
    plot.write_bytes(drawn := render_sheet([Plot(variable="x", x=[0, 1], measured=[0, 1], claimed=[1, 1])], plot))
    assert _default_plot(out) == plot
    for foreign in (b"<svg/>", drawn.replace(b"<svg", b"<svg id='edited'", 1)):
        plot.write_bytes(foreign)
        assert _default_plot(out) is None
    plot.unlink()
    plot.symlink_to("nowhere")
    assert _default_plot(out) is None


def test_the_cache_leaves_other_files_alone():
    for folder in ("results", "bare", "linked"):
        os.mkdir(folder)
    Path("results/.gitignore").write_text("mine")
    for name in (".gitignore", "a.entry"):
        Path("linked", name).symlink_to("../data.csv")
    for folder in ("results", "bare", "linked", "new"):
        write_entry(Path(folder, "a.entry"), b"data")
        assert read_entry(Path(folder, "a.entry")) == b"data"
    assert (Path("results/.gitignore").read_text(), Path("data.csv").read_text()) == ("mine", "1")
    assert (os.listdir("bare"), "*.entry" in Path("new/.gitignore").read_text()) == (["a.entry"], True)
