"""Findings kept between runs."""

from functools import cache, partial
from hashlib import sha256
from pathlib import Path

import msgspec

from lemmacheck.reports.audit.record import AuditStep
from lemmacheck.verify.runtime.cache import Entry


@cache
def _installation() -> str:
    """Findings are not checked again, so those that came with a stranger's paper, or from other code, must not fit."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"))
    return sha256(repr([(file, file.stat().st_mtime_ns) for file in files]).encode()).hexdigest()


class Memo:
    def __init__(self, folder: Path | None, *key: object) -> None:
        self._entry = Entry(folder, lambda: [_installation(), *key])

    def recall(self) -> AuditStep | None:
        return self._entry.recall(partial(msgspec.convert, type=AuditStep))

    def keep(self, step: AuditStep) -> AuditStep:
        self._entry.keep(lambda: step, however_quick=True)
        return step
