"""Certificates kept between runs. The kernel checks each again, so a damaged cache costs only time."""

from contextlib import suppress
from pathlib import Path

import msgspec

from lemmacheck.reports.storage import write_atomically
from lemmacheck.verify import certificate
from lemmacheck.verify.kernel.core import Decision, Statement, decide
from lemmacheck.verify.kernel.rules.step import Rejected

DEFAULT_FOLDER = Path(".lemmacheck_cache")


def _path(folder: Path, statement: Statement) -> Path:
    return folder / f"{certificate.digest(statement)}.json"


def recall(folder: Path, statement: Statement) -> Decision | None:
    try:
        stored = msgspec.json.decode(_path(folder, statement).read_bytes())
        return decide(statement, certificate.decode(statement, stored))
    except (OSError, msgspec.DecodeError, Rejected):
        return None


def keep(folder: Path, statement: Statement, decision: Decision) -> None:
    with suppress(OSError):
        write_atomically(
            _path(folder, statement), msgspec.json.encode(certificate.encode(statement, decision.evidence))
        )
        (folder / ".gitignore").write_text("*\n")
