"""Finds the main file of a paper that comes as a .tex file, a folder, or an archive such as arXiv gives out."""

import gzip
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import file_digest
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from lemmacheck.verify.trusted.claims.confinement import note_read
from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.document import Walk
from lemmacheck.verify.trusted.claims.tex.events import Display
from lemmacheck.verify.trusted.claims.tex.files import SUFFIXES, read_text

MOST_MEMBERS = 10_000
LARGEST_ARCHIVE = 1 << 30  # bytes once unpacked, figures included, since a .tar.gz must be read through
MOST_LATEX = 64 << 20  # bytes
_MOST_CANDIDATES = 20
_MAIN_SUFFIXES = (".tex", ".ltx", ".latex")
_CLASS = re.compile(
    r"^[^%\n]*?\\document(?:class|style)\s*(?:\[[^][]*\]\s*)?(?!\{(?:subfiles|standalone)\})[{%]", re.MULTILINE
)
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | gzip.GzipFile | None] | None  # None for a link, a folder or a device


def _members(archive: Path) -> Iterator[_Member]:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for each in tar:
                yield _Member(each.name, each.size, partial(tar.extractfile, each) if each.isfile() else None)
    elif zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as folder:
            for info in folder.infolist():
                yield _Member(info.filename, info.file_size, None if info.is_dir() else partial(folder.open, info))
    else:
        # arXiv gives out a paper of one file as that file, compressed.
        yield _Member("main.tex", 0, partial(gzip.open, archive))


def _unpack(archive: Path, folder: Path) -> None:
    """Only plain LaTeX files are written, and only inside the folder."""
    total, room = 0, MOST_LATEX
    for count, member in enumerate(_members(archive)):
        name, total = PurePosixPath(member.name.replace("\\", "/")), total + member.size
        if count >= MOST_MEMBERS or total > LARGEST_ARCHIVE:
            raise InputError(f"{archive} holds more than {MOST_MEMBERS:,} files, or {LARGEST_ARCHIVE >> 20} MB")
        is_inside = not name.is_absolute() and not {"..", ".git"} & {*name.parts}
        if is_inside and name.suffix.lower() in SUFFIXES and member.open and (stream := member.open()):
            with stream:
                content = stream.read(room + 1)
            if (room := room - len(content)) < 0:
                raise InputError(f"{archive} holds more than {MOST_LATEX >> 20} MB of LaTeX")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def _tex_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in _MAIN_SUFFIXES and not path.is_symlink())


def _has_class(path: Path) -> bool:
    try:
        return path.is_file() and _CLASS.search(read_text(path)) is not None
    except InputError:
        return False


def _main_in(folder: Path, named: Path) -> Path:
    """Of several documents, such as a paper and its cover letter, it is the one with the most displays."""
    paths = list(islice(_tex_files(folder), MOST_MEMBERS))
    candidates = [path for path in paths if _has_class(path)] or paths
    if not candidates:
        raise InputError(f"{named} holds no .tex file")
    if len(candidates) > _MOST_CANDIDATES:
        raise InputError(f"{named} holds {len(candidates)} documents", suggestion="name the main .tex file")
    if len(candidates) == 1:
        return candidates[0]
    return max(candidates, key=lambda path: sum(isinstance(event, Display) for event in Walk(path).events()))


def _is_archive(path: Path) -> bool:
    if not path.is_file() or path.suffix.lower() in _MAIN_SUFFIXES:
        return False
    with path.open("rb") as file:
        start = file.read(262)
    if start.startswith(b"%PDF"):
        raise InputError(f"{path} is a PDF", suggestion="give the paper's LaTeX source")
    return start.startswith((b"\x1f\x8b", b"PK\x03\x04", b"BZh", b"\xfd7zXZ")) or start[257:] == b"ustar"


@contextmanager
def main_file(path: Path, unpack_in: Path | None = None) -> Iterator[Path]:
    """An archive is unpacked under `unpack_in`, where its files stay, or else in a folder that lasts for the block."""
    if not _is_archive(path):
        yield _main_in(path, path) if path.is_dir() else path
        return
    note_read(path)
    with TemporaryDirectory(prefix="lemmacheck-") as scratch, path.open("rb") as file:
        folder = (unpack_in or Path(scratch)) / file_digest(file, "sha256").hexdigest()[:12]
        try:
            # As the root of a repository of its own, the folder bounds what the paper can include.
            (folder / ".git").mkdir(parents=True, exist_ok=True)
            _unpack(path, folder)
        except _DAMAGE as error:
            raise InputError(f"{path} could not be unpacked: {error}") from None
        yield _main_in(folder, path)
