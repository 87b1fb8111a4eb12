"""What the commands print and write."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path

from lemmacheck.reports.record import Record
from lemmacheck.reports.storage import is_read_only, is_stream, to_json, write_atomically
from lemmacheck.verify.trusted.claims.model import InputError

_SOURCE_SUFFIXES = (".toml", ".py", ".tex", ".sty", ".cls", ".bib")


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def say(text: str) -> None:
    """A closed pipe or a full disk under the log must not cost the run its record."""
    try:
        print(text, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _reached(path: Path) -> Path:
    """What writing to the path would write to. A name such as new/../file does not exist until then."""
    return path if path.exists() else Path(os.path.realpath(path))


def _identity(path: Path) -> object:
    """It is the same for all the names of one file, through symbolic links and hard links alike."""
    try:
        found = _reached(path).stat()
    except OSError:
        return os.path.realpath(path)
    return found.st_dev, found.st_ino


def _is_job_summary(path: Path) -> bool:
    """GitHub's page for a job, to which other commands have written too."""
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return bool(summary and _identity(Path(summary)) == _identity(path))


def _check_writable(target: Path) -> None:
    if _reached(target).is_dir():
        raise InputError(f"{target} is a folder", suggestion="name a file to write")
    if is_read_only(target) and not is_stream(target):
        raise InputError(f"{target} is read-only", suggestion="make it writable, or name another file")
    nearest = next(folder for folder in Path(os.path.realpath(target)).parents if folder.exists())
    needs_its_folder = not target.exists() or (
        target.is_file() and not is_stream(target) and not _is_job_summary(target)
    )
    is_a_loop = os.path.islink(os.path.realpath(target))
    if is_a_loop or (needs_its_folder and not (nearest.is_dir() and os.access(nearest, os.W_OK))):
        raise InputError(f"{target} cannot be written")


def check_targets(inputs: Iterable[Path], *targets: Path | None, draft: Path | None = None) -> None:
    """Refuses outputs that cannot be written, or would replace an input or one another, before any work is done.

    The `draft` is one more output, which may be named like a claims file."""
    read, written = set(map(_identity, inputs)), set[object]()
    for target in filter(None, (*targets, draft)):
        try:
            _check_writable(target)
        except OSError as error:
            raise InputError(f"{target} cannot be written: {error.strerror}") from None
        if target.exists() and not target.is_file():
            continue
        suffixes = {target.suffix.lower(), target.resolve().suffix.lower()} - {".toml" * (target is draft)}
        if _identity(target) in read or suffixes.intersection(_SOURCE_SUFFIXES):
            advice = "it is an input, or is named like one; give each output a file of its own"
            raise InputError(f"{target} would be overwritten", suggestion=advice)
        if _identity(target) in written:
            raise InputError(f"{target} would be overwritten", suggestion="give each output a file of its own")
        written.add(_identity(target))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror}") from None


def write(path: Path, data: bytes | str) -> None:
    encoded = data.encode(errors="replace") if isinstance(data, str) else data
    with _writing(path):
        if _is_job_summary(path):
            with path.open("ab") as summary:
                summary.write(b"\n\n" * bool(path.stat().st_size) + encoded)
        else:
            write_atomically(path, encoded)


def write_each(makers: Iterable[tuple[Path | None, Callable[[], bytes | str]]]) -> None:
    """One that cannot be written does not keep the others from it."""
    failures = []
    for path, make in makers:
        try:
            if path:
                write(path, make())
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError("; ".join(failures))


def write_views(record: Record, full: bool = False, /, **targets: Path | None) -> None:
    """`full` is for the PDF."""

    def render(view: str) -> bytes | str:
        renderer = to_json if view == "json" else getattr(import_module(f"lemmacheck.reports.{view}"), f"render_{view}")
        return renderer(record, **({"full": full} if view == "pdf" else {}))

    write_each((path, partial(render, view)) for view, path in targets.items())
