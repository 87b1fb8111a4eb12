"""Results kept between runs. A damaged entry costs only time: each has a checksum, and the kernel checks certificates
again."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple, TypeVar, overload

import msgspec

from lemmacheck.reports.storage import replace_file
from lemmacheck.verify.runtime.version import VERSION
from lemmacheck.verify.trusted.derivation import certificate
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.derivation.sorted_conclusion import (
    AnyConclusion,
    AnyProblem,
    SortedConclusion,
    conclude_any,
)
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.problem import SortedProblem

T = TypeVar("T")
DEFAULT_FOLDER = Path(".lemmacheck_cache")
_WORTH_CACHING = 0.05  # seconds
_CHECKSUM_BYTES = sha256().digest_size
_IGNORED = b"/*.entry\n/*.msgpack\n/.gitignore\n"


def _checksum(path: Path, data: bytes) -> bytes:
    return sha256(path.name.encode() + data).digest()


def read_entry(path: Path) -> bytes:
    """Raises OSError unless the file is as `write_entry` left it."""
    if path.is_symlink() or not path.is_file():
        raise OSError(f"{path} is not a plain file")
    stored = path.read_bytes()
    if stored[:_CHECKSUM_BYTES] != _checksum(path, data := stored[_CHECKSUM_BYTES:]):
        raise OSError(f"{path} is damaged")
    return data


def write_entry(path: Path, data: bytes) -> None:
    """If it can be written. A folder that exists already may be the user's, so only a new one gets a .gitignore."""
    with suppress(OSError):
        path.parent.mkdir(parents=True)
        path.with_name(".gitignore").write_bytes(_IGNORED)
    with suppress(OSError):
        replace_file(path, _checksum(path, data) + data)


class Entry:
    """One file of the cache, or nothing if there is no folder."""

    def __init__(self, folder: Path | None, key: Callable[[], object]) -> None:
        self._path = folder and folder / f"{sha256(msgspec.json.encode([VERSION, key()])).hexdigest()}.entry"
        self._opened = perf_counter()

    def recall(self, check: Callable[[Any], T]) -> T | None:
        """What `check` makes of the stored data, unless it finds them wrong."""
        with suppress(OSError, Rejected, LookupError, TypeError, ValueError, msgspec.DecodeError):
            return check(msgspec.json.decode(read_entry(self._path))) if self._path else None
        return None

    def keep(self, data: Callable[[], object], *, however_quick: bool = False) -> None:
        """Unless so little time has passed since the entry was opened that searching again is as quick."""
        if self._path and (however_quick or perf_counter() - self._opened > _WORTH_CACHING):
            write_entry(self._path, msgspec.json.encode(data()))


def entry(folder: Path | None, problem: AnyProblem, *purpose: object) -> Entry:
    """The problem holds all that a verdict depends on: definitions expanded, lemmas, properties and weights."""
    return Entry(folder, lambda: [certificate.problem_digest(problem), *purpose])


@overload
def concluded(problem: Problem, stored: certificate.Certificate) -> Conclusion: ...
@overload
def concluded(problem: SortedProblem, stored: certificate.Certificate) -> SortedConclusion: ...
def concluded(problem: AnyProblem, stored: certificate.Certificate) -> AnyConclusion:
    return conclude_any(problem, certificate.decode_any(problem, stored))


class Verdicts(NamedTuple):
    """The entry for one problem's verdict."""

    problem: AnyProblem
    entry: Entry

    def recall(self) -> AnyConclusion | None:
        return self.entry.recall(lambda stored: concluded(self.problem, stored))

    def keep(self, found: AnyConclusion | None) -> None:
        if found:
            self.entry.keep(lambda: certificate.encode_conclusion(found))


def verdicts(folder: Path | None, problem: AnyProblem) -> Verdicts:
    return Verdicts(problem, entry(folder, problem))
