"""A paper as a folder or an archive."""

import gzip
import io
import tarfile
import zipfile

import pytest

from lemmacheck.verify import InputError
from lemmacheck.verify.audit.outline import sources
from lemmacheck.verify.audit.outline.reading import read_outline
from lemmacheck.verify.audit.outline.sources import main_file

FILES = {
    "letter.tex": rb"\documentclass{letter}",
    "paper.tex": rb"\documentclass[a4paper]{article} \input{parts/proof} \input{../../private}",
    "parts/proof.tex": rb"\[ a < b \]",
    "figure.png": b"\x89PNG",
}


def packed(folder, kind, files):
    path = folder / "2401.01234"
    if kind == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    elif kind == "folder":
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
    else:
        with tarfile.open(path, kind) as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                if isinstance(content, str):
                    member.type, member.linkname = tarfile.SYMTYPE, content
                    archive.addfile(member)
                else:
                    member.size = len(content)
                    archive.addfile(member, io.BytesIO(content))
    return path


@pytest.mark.parametrize("kind", ["folder", "zip", "w", "w:gz"])
def test_the_paper_is_found_and_reads_nothing_outside_itself(tmp_path, kind):
    (tmp_path / "private.tex").write_text(r"\[ c < d \]")
    (tmp_path / ".git").mkdir()
    with main_file(packed(tmp_path, kind, FILES), tmp_path / "cache") as main:
        assert (main.name, [each.latex.strip() for each in read_outline(main).displays]) == ("paper.tex", ["a < b"])


def test_one_compressed_file(tmp_path):
    (path := tmp_path / "2401.01234.gz").write_bytes(gzip.compress(rb"\[ a < b \]"))
    with main_file(path) as main:
        assert len(read_outline(main).displays) == 1
    assert not main.exists()


def test_only_plain_latex_files_inside_the_folder_are_written(tmp_path):
    files = {"a.tex": b"", "../up.tex": b"", f"{tmp_path}/cache/b.tex": b"", "link.tex": "a.tex", "run.sh": b""}
    with main_file(packed(tmp_path, "w:gz", files), tmp_path / "cache"):
        assert [path.name for path in (tmp_path / "cache").rglob("*") if path.is_file()] == ["a.tex"]


def test_what_is_no_paper_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MOST_LATEX", 1 << 20)
    whole = packed(tmp_path, "w:gz", FILES).read_bytes()
    cases = {"could not be unpacked": whole[:60], "is a PDF": b"%PDF-1.5", "MB of": gzip.compress(b"%" * (2 << 20))}
    for phrase, content in cases.items():
        (path := tmp_path / "source").write_bytes(content)
        with pytest.raises(InputError, match=phrase), main_file(path):
            pass
    with pytest.raises(InputError, match=r"holds no \.tex file"), main_file(tmp_path):
        pass
