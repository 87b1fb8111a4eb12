"""Certificates kept between runs. The kernel checks each again, so a damaged cache costs only time."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

import msgspec

from lemmacheck.reports.storage import write_atomically
from lemmacheck.verify import certificate
from lemmacheck.verify.kernel.reductions.conclusion import Conclusion, conclude
from lemmacheck.verify.kernel.reductions.problem import Problem
from lemmacheck.verify.kernel.rules.step import Rejected
from lemmacheck.verify.version import VERSION

T = TypeVar("T")
DEFAULT_FOLDER = Path(".lemmacheck_cache")
_WORTH_CACHING = 0.05  # seconds


class Entry:
    """One file of the cache, or nothing if there is no folder."""

    def __init__(self, folder: Path | None, key: Callable[[], object]) -> None:
        self._path = folder and folder / f"{sha256(msgspec.json.encode([VERSION, key()])).hexdigest()}.json"
        self._opened = perf_counter()

    def recall(self, check: Callable[[Any], T]) -> T | None:
        """What `check` makes of the stored data, unless it finds them wrong."""
        with suppress(OSError, Rejected, LookupError, TypeError, ValueError, msgspec.DecodeError):
            return check(msgspec.json.decode(self._path.read_bytes())) if self._path else None
        return None

    def keep(self, data: Callable[[], object]) -> None:
        """Unless so little time has passed since the entry was opened that searching again is as quick."""
        if self._path and perf_counter() - self._opened > _WORTH_CACHING:
            with suppress(OSError):
                write_atomically(self._path, msgspec.json.encode(data()))
                self._path.with_name(".gitignore").write_text("*\n")


def entry(folder: Path | None, problem: Problem, *purpose: object) -> Entry:
    """The problem holds all that a verdict depends on: definitions expanded, lemmas, properties and weights."""
    return Entry(folder, lambda: [certificate.problem_digest(problem), *purpose])


def concluded(problem: Problem, stored: certificate.Certificate) -> Conclusion:
    return conclude(problem, certificate.decode_derivation(problem, stored))


class Verdicts(NamedTuple):
    """The entry for one problem's verdict."""

    problem: Problem
    entry: Entry

    def recall(self) -> Conclusion | None:
        return self.entry.recall(lambda stored: concluded(self.problem, stored))

    def keep(self, found: Conclusion | None) -> None:
        if found:
            self.entry.keep(lambda: certificate.encode_conclusion(found))


def verdicts(folder: Path | None, problem: Problem) -> Verdicts:
    return Verdicts(problem, entry(folder, problem))
