"""What the commands print and write."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from lemmacheck.reports.record import Record
from lemmacheck.reports.storage import save, write_atomically
from lemmacheck.verify.trusted.claims.model import InputError


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def say(text: str) -> None:
    """A closed pipe or a full disk under the log must not cost the run its record."""
    try:
        print(text, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def check_targets(inputs: list[Path], *targets: Path | None) -> None:
    """Before any work is done, so that none is lost and nothing is overwritten by mistake."""
    taken = {path.resolve() for path in inputs}
    for target in filter(None, targets):
        if target.is_dir():
            raise InputError(f"{target} is a folder", suggestion="name a file to write")
        if target.resolve() in taken or target.suffix.lower() in (".toml", ".py", ".tex"):
            raise InputError(f"{target} would be overwritten", suggestion="give each output a file of its own")
        nearest = next(folder for folder in target.resolve().parents if folder.exists())
        if not target.exists() and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"{target} cannot be written")
        if target.is_file() or not target.exists():
            taken.add(target.resolve())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror}") from None


def write(path: Path, data: bytes | str) -> None:
    with _writing(path):
        write_atomically(path, data.encode(errors="replace") if isinstance(data, str) else data)


def write_views(record: Record, **targets: Path | None) -> None:
    """One that cannot be written does not keep the others from it."""
    failures = []
    for view, path in targets.items():
        try:
            if path and view == "json":
                with _writing(path):
                    save(record, path)
            elif path:
                write(path, getattr(import_module(f"lemmacheck.reports.{view}"), f"render_{view}")(record))
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError("; ".join(failures))
