"""Replays a record in a worker, so that a certificate which takes too long is stopped. No search is loaded."""

from collections.abc import Iterator
from pathlib import Path

from lemmacheck.reports.record import Record
from lemmacheck.verify.runtime.workers import workers
from lemmacheck.verify.trusted.replay import Replayed, SavedRecord


def replay(record: Record, folder: Path, seconds: float) -> Iterator[Replayed]:
    """`folder` holds the record, and each claim is given that many seconds."""
    saved = SavedRecord(record, folder)
    with workers(1, saved) as pool:

        def check(position: int) -> tuple[str, str]:
            try:
                return pool.submit(SavedRecord.check, position, seconds=seconds).result()
            except Exception as error:
                return f"the check did not finish: {error!r}", ""

        yield from saved.replay(check)
