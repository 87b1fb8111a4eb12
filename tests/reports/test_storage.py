import json
import os
import stat
import subprocess
import sys

import pytest

from lemmacheck.reports.storage import RecordError, load, to_json, write_atomically


def test_a_record_survives_the_round_trip_into_a_new_folder(sample, tmp_path):
    path = tmp_path / "a" / "b" / "results.json"
    write_atomically(path, to_json(sample))
    assert load(path) == sample
    assert json.loads(path.read_bytes())["format"] == 1


def test_text_that_is_not_unicode_still_gives_a_record(hostile, tmp_path):
    write_atomically(tmp_path / "r.json", to_json(hostile))
    assert len(load(tmp_path / "r.json").claims) == len(hostile.claims)


def test_a_new_file_has_ordinary_permissions_and_an_old_one_keeps_its_own(tmp_path):
    ordinary, path = tmp_path / "ordinary", tmp_path / "report"
    ordinary.touch()
    write_atomically(path, b"one")
    assert path.stat().st_mode == ordinary.stat().st_mode
    path.chmod(0o640)
    write_atomically(path, b"two")
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    path = tmp_path / "report"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"report": b"old"}


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write_atomically(tmp_path / "link", b"data")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_bytes() == b"data"


def test_standard_output_keeps_its_order_when_piped_or_redirected(tmp_path):
    script = (
        "from pathlib import Path; from lemmacheck.reports.storage import write_atomically;"
        "print('a'); write_atomically(Path('/dev/stdout'), b'b'); print('c')"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b"a\nbc\n"
    with (tmp_path / "log").open("wb") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert (tmp_path / "log").read_bytes() == b"a\nbc\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read: No such file"),
        (b'{"format": 1, "claims": [', "not valid JSON.*truncated"),
        (b'{"format": 1, oops}', r"not valid JSON.*byte 14"),
        (b'{"format": 1, "version": "\xff", "claims": []}', "not valid JSON"),
        (b'{"format": 2, "claims": 7}', "format 2.*upgrade"),
        (b'{"lower": "1", "upper": "2"}', "not a results record.*`format`"),
        (b'{"format": 1, "claims": [{"id": "a", "verdict": "true", "seconds": 0}]}', r"claims\[0\]\.verdict"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, content, message):
    path = tmp_path / "results.json"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(RecordError, match=f"results.json: .*{message}"):
        load(path)
