"""What a stranger's files can make us read."""

import os
from pathlib import Path

import onnx
import pytest
from onnx_models import mlp_of, random_layers

from lemmacheck.reports.record import ClaimResult, Record
from lemmacheck.reports.storage import RecordError, load
from lemmacheck.verify import InputError, check
from lemmacheck.verify.run.replaying import replay
from lemmacheck.verify.run.sources import from_file
from lemmacheck.verify.trusted.claims.confinement import boundary, reading


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("repo/.git", "repo/paper", "elsewhere"):
        os.makedirs(folder)
    Path("repo/.git/config").write_text("private " * 10)
    Path("elsewhere/w.data").write_bytes(bytes(80))
    for file in ("repo/g.onnx", "elsewhere/g.onnx", "repo/g.model"):
        Path(file).write_bytes(mlp_of(random_layers([1, 2, 1]), "Tanh").SerializeToString())
    Path("repo/out.onnx").symlink_to("../elsewhere/g.onnx")
    Path("repo/door").symlink_to("../elsewhere")
    Path("repo/config.data").symlink_to(".git/config")
    for name in ("pipe.onnx", "pipe.data", "pipe.json"):
        os.mkfifo(f"repo/{name}")


def claims_with(network):
    (path := Path("repo/paper/c.toml")).write_text(f'[networks]\ng = "{network}"\n[claims.a]\nshow = "g(0) < 100"')
    return path


def claims_with_weights_in(location):
    model = mlp_of([([[1.0]], [0.0])], "Tanh")
    onnx.external_data_helper.set_external_data(weights := model.graph.initializer[0], "placeholder")
    weights.external_data[0].value = location
    weights.ClearField("raw_data")
    Path("repo/split.onnx").write_bytes(model.SerializeToString())
    return claims_with("../split.onnx")


def test_the_repository_may_be_read_and_without_one_only_the_folder():
    assert from_file(claims_with("../g.onnx")).tasks
    os.rename("repo/.git", "repo/old")
    with pytest.raises(InputError, match=r"(?s)c\.toml:2:1: .*lies outside.*--allow-read"):
        from_file(claims_with("../g.onnx"))


def test_a_repository_at_home_does_not_count(monkeypatch):
    monkeypatch.setenv("HOME", os.path.abspath("repo"))
    assert boundary(Path("repo/paper/c.toml")) == Path("repo/paper").resolve()


@pytest.mark.parametrize(
    ("claims", "name", "complaint"),
    [
        (claims_with, "../../elsewhere/g.onnx", "lies outside"),
        (claims_with, "../out.onnx", "lies outside"),
        (claims_with, "../door/g.onnx", "lies outside"),
        (claims_with, "../.git/config", "not a .onnx file"),
        (claims_with, "../pipe.onnx", "not a plain file"),
        (claims_with_weights_in, ".git/config", "not a .data"),
        (claims_with_weights_in, "config.data", "not a .data"),
        (claims_with_weights_in, "door/w.data", "lies outside"),
        (claims_with_weights_in, "pipe.data", "not a plain file"),
    ],
)
def test_other_files_are_not_read(claims, name, complaint):
    with pytest.raises(InputError, match=complaint):
        from_file(claims(name))


def test_the_user_widens_it():
    assert check(claims_with("../out.onnx"), allow_read="elsewhere").passed
    with reading(["elsewhere", "repo/g.model"]) as files_read:
        from_file(claims_with_weights_in("door/w.data"))
        from_file(claims_with("../g.model"))
    assert {path.name for path in files_read} == {"split.onnx", "w.data", "g.model"}


@pytest.mark.parametrize("name", ["pipe.json", ".git/config", "../elsewhere/c.json", "link.json"])
def test_certificates_come_only_from_a_plain_file_beside_the_record(name):
    Path("elsewhere/c.json").write_text('{"0": {}}')
    Path("repo/link.json").symlink_to("../elsewhere/c.json")
    record = Record(claims=[ClaimResult(id="a", verdict="proved", show="1 < 2", seconds=0, certificate_file=name)])
    (replayed,) = replay(record, Path("repo"), 60)
    assert "no plain JSON file" in replayed.problem


def test_a_link_to_a_device_is_no_input():
    for name in ("c.toml", "baseline.json"):
        Path(name).symlink_to(os.devnull)
    with pytest.raises(InputError, match="device"):
        from_file(Path("c.toml"))
    with pytest.raises(RecordError, match="device"):
        load(Path("baseline.json"))
