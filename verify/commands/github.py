"""What is printed only under GitHub Actions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from lemmacheck.reports.annotations import annotation, render_annotations
from lemmacheck.reports.record import Record
from lemmacheck.verify.commands.output import say
from lemmacheck.verify.trusted.claims.model import InputError


def _is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


@contextmanager
def commands_ignored() -> Iterator[None]:
    """The runner reads commands from the log, where a claim's text must stay text."""
    if not _is_running():
        yield
        return
    token = os.urandom(16).hex()
    say(f"::stop-commands::{token}")
    try:
        yield
    finally:
        say(f"::{token}::")


def annotate(record: Record) -> None:
    for line in render_annotations(record) if _is_running() else ():
        say(line)


def annotate_mistake(error: Exception) -> None:
    if _is_running() and isinstance(error, InputError) and error.at:
        say(annotation("error", "lemmacheck", str(error), error.at.file, error.at.line))
