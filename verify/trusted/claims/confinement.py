"""Which files an input may make us read.

A referee checks strangers' files, and what is read reaches logs and reports. So a file that an input names must be a
plain file of the expected kind, in the repository that holds the input, or in its folder if no repository does.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os.path import expanduser, realpath
from pathlib import Path
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError

Paths = str | Path | Iterable[str | Path]
_WAYS_TO_ALLOW = "allow_read in Python, lemmacheck_allow_read in pytest"


class _Access(NamedTuple):
    allowed: tuple[Path, ...]
    files_read: list[Path]


_access: ContextVar[_Access | None] = ContextVar("access", default=None)


@contextmanager
def reading(allowed: Paths = ()) -> Iterator[list[Path]]:
    """Within it the allowed folders may be read too, and the allowed files whatever their kind.

    It yields a list that collects every file which is read, so that no output is written over one.
    """
    outer = _access.get() or _Access((), [])
    paths = [allowed] if isinstance(allowed, str | Path) else allowed
    access = _Access((*outer.allowed, *(Path(realpath(path)) for path in paths)), [])
    token = _access.set(access)
    try:
        yield access.files_read
    finally:
        _access.reset(token)
        outer.files_read.extend(access.files_read)


def note_read(path: Path) -> None:
    """For a file that the user named, which needs no permission."""
    if access := _access.get():
        access.files_read.append(path)


def boundary(named_in: Path) -> Path:
    """The root of the repository that holds an input, or else the input's folder."""
    folder = Path(realpath(named_in.parent))
    # People keep their settings in a repository at home, which does not make their downloads part of it.
    too_wide = Path(realpath(expanduser("~"))), Path(folder.anchor)
    roots = (each for each in (folder, *folder.parents) if each not in too_wide and (each / ".git").exists())
    return next(roots, folder)


def confined(path: Path, named_in: Path, suffixes: Collection[str]) -> Path:
    """The path, if the input that the user gave as `named_in` may make us read it. Otherwise it raises InputError.

    Symbolic links are followed first, so the place and the suffix are those of the file that would be read.
    """
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} is not a file's name")
    real, root, access = Path(realpath(path)), boundary(named_in), _access.get() or _Access((), [])
    if not any(real.is_relative_to(folder) for folder in (root, *access.allowed)):
        advice = f"if you trust it, add --allow-read {real.parent} ({_WAYS_TO_ALLOW})"
        raise InputError(f"{path} is not read, since it lies outside {root}", suggestion=advice)
    if real.suffix.lower() not in suffixes and real not in access.allowed:
        advice = f"if you trust it, add --allow-read {real} ({_WAYS_TO_ALLOW})"
        raise InputError(f"{path} is not read, since it is not a {' or '.join(suffixes)} file", suggestion=advice)
    try:
        real.stat()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not real.is_file():
        raise InputError(f"{path} is not a plain file")
    note_read(path)
    return path


def read_beside(folder: Path, name: str) -> bytes:
    """A file of certificates that a record names. No version has put one anywhere but in the record's own folder."""
    path = folder / name
    if path.name != name or path.suffix != ".json" or path.is_symlink() or not path.is_file():
        raise InputError(f"there is no plain JSON file {name!r} beside the record")
    return path.read_bytes()
