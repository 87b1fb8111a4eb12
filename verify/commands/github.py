"""What is printed only under GitHub Actions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from lemmacheck.reports.annotations import annotation, render_annotations
from lemmacheck.reports.record import Record
from lemmacheck.verify.claims import InputError


def _is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


@contextmanager
def commands_ignored() -> Iterator[None]:
    """The runner reads commands from the log, where a claim's text must stay text."""
    if not _is_running():
        yield
        return
    token = os.urandom(16).hex()
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"::{token}::", flush=True)


def annotate(record: Record) -> None:
    for line in render_annotations(record) if _is_running() else ():
        print(line)


def annotate_mistake(error: Exception) -> None:
    if _is_running() and isinstance(error, InputError) and error.at:
        print(annotation("error", "lemmacheck", str(error), error.at.file, error.at.line))
