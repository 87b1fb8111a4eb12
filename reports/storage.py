"""Writing results to disk, and reading a record back."""

import errno
import json
import os
import re
import shutil
import sys
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from lemmacheck.reports.record import FORMAT, ClaimResult, Record
from lemmacheck.reports.text import one_line

T = TypeVar("T")
_WRITE_PERMISSIONS = 0o222
_NUMBERS = re.compile(rb'\[\n[^"\[\]{}]*\]')  # no text holds a line break


class RecordError(Exception):
    """A file that cannot be read as a results record."""


class _Header(msgspec.Struct):
    format: int


def save(record: Record, path: Path) -> None:
    """As one file, certificates included, so that it can be copied or mailed."""
    write_atomically(path, to_json(record))


def is_read_only(path: Path) -> bool:
    """Its mode counts even for root, whom the system would let write."""
    real = Path(os.path.realpath(path))
    return real.is_file() and not (os.access(real, os.W_OK) and real.stat().st_mode & _WRITE_PERMISSIONS)


def is_stream(path: Path) -> bool:
    """Whether it is where standard output or standard error goes."""
    return _standard_stream(path) is not None


def write_atomically(path: Path, data: bytes) -> None:
    """Leave either the old file or the whole new one. Streams, devices and pipes are written directly."""
    if (descriptor := _standard_stream(path)) is not None:
        # Reopening would truncate a redirected stream, and lose what was printed before.
        sys.stdout.flush()
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
    elif path.exists() and not path.is_file():
        path.write_bytes(data)
    elif is_read_only(path):
        # Renaming a draft over it would succeed.
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))
    else:
        replace_file(path.resolve(), data)


def to_json(record: Record) -> bytes:
    """Indented, but with each certificate and each list of numbers on one line."""
    before, _, after = indented(replace(record, claims=[])).rpartition(b"[]")
    return b"".join([before, b"[\n    ", b",\n    ".join(map(_entry, record.claims)), b"\n  ]", after, b"\n"])


def decoded(path: Path, decode: Callable[[bytes], T], kind: str) -> T:
    """What `decode` makes of a JSON file, which ought to be of that kind."""
    try:
        # A pipe is welcome, but a link to /dev/zero would never end.
        if path.is_char_device() or path.is_block_device():
            raise OSError(errno.EINVAL, "it is a device")
        data = path.read_bytes().removeprefix(BOM_UTF8)
        return decode(data)
    except OSError as error:
        problem = f"cannot be read: {error.strerror}"
    except msgspec.ValidationError as error:
        problem = f"not {kind}: {error}"
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        problem = f"not valid JSON: {error} (the file has {len(data):,} bytes)"
    raise RecordError(one_line(f"{path}: {problem}"))


def load(path: Path) -> Record:
    def decode(data: bytes) -> Record:
        # The format is read first, since a newer record need not fit this version's types.
        found = msgspec.json.decode(data, type=_Header).format
        if found == FORMAT:
            return msgspec.json.decode(data, type=Record)
        advice = "; upgrade lemmacheck" if found > FORMAT else ""
        problem = f"the record has format {found}, and this version reads format {FORMAT}{advice}"
        raise RecordError(one_line(f"{path}: {problem}"))

    return decoded(path, decode, "a results record")


def indented(data: object) -> bytes:
    lines = msgspec.json.format(_compact(data), indent=2)
    return _NUMBERS.sub(lambda numbers: numbers[0].translate(None, b" \n"), lines)


def _entry(claim: ClaimResult) -> bytes:
    """One at a time, since a whole record's plots take far more room while they are indented."""
    entry = indented(replace(claim, certificate=None))
    if claim.certificate is not None:
        entry = b'%b,\n  "certificate": %b\n}' % (entry.removesuffix(b"\n}"), _compact(claim.certificate))
    return entry.replace(b"\n", b"\n    ")


def _compact(data: object) -> bytes:
    try:
        return msgspec.json.encode(data)
    except UnicodeEncodeError:
        # A file name that is not UTF-8 holds lone surrogates, which must not cost the run its results.
        return json.dumps(msgspec.to_builtins(data), ensure_ascii=False).encode(errors="replace")


def _standard_stream(path: Path) -> int | None:
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def replace_file(target: Path, data: bytes) -> None:
    """In one step. If the target is a symbolic link, it is the link that is replaced."""
    target.parent.mkdir(parents=True, exist_ok=True)
    # Not tempfile, whose files ignore the umask and are readable by their owner alone.
    draft = target.with_name(f".lemmacheck-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
