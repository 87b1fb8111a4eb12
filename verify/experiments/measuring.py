"""Runs a trial for its seeds, unless another claim or an earlier run has."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from lemmacheck.numerics import training
from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.reports.record import Plot
from lemmacheck.verify.experiments.plan import Trial
from lemmacheck.verify.experiments.training import Training
from lemmacheck.verify.runtime.cache import read_entry, write_entry
from lemmacheck.verify.runtime.code import file_digests, name_of
from lemmacheck.verify.runtime.version import VERSION
from lemmacheck.verify.trusted.syntax.names import canonical


class TrialError(Exception):
    """A trial gave something other than what the claim needs."""


class Measured(msgspec.Struct):
    """Stored as MessagePack, since JSON has no infinity."""

    numbers: dict[str, bytes]
    device: str
    plots: list[Plot]

    def values(self, name: str) -> Floats:
        return np.frombuffer(self.numbers[name])


class Shelves(NamedTuple):
    scratch: Path | None  # lasts for this run
    cache: Path | None
    inputs: Sequence[str | Path] | None  # the claim's


def _checked(trial: Trial, returned: Any, seeds: range) -> Measured:
    who = name_of(trial.code)
    if not isinstance(returned, Mapping):
        raise TrialError(f'{who} should return a dict such as {{"error": values}}, not a {type(returned).__name__}.')
    numbers = {}
    for name in [name for name in returned if name not in ("device", "plots")]:
        try:
            values = np.asarray(returned[name], dtype=np.float64)
        except (TypeError, ValueError, RuntimeError) as error:
            raise TrialError(f"What {who} gave for {name} is not a list of numbers: {error}") from None
        if values.shape != (len(seeds),):
            shape = list(values.shape)
            raise TrialError(
                f"{who} should give {len(seeds)} values of {name}, one a seed, but gave the shape {shape}."
            )
        numbers[canonical(str(name))] = values.tobytes()
    plots = msgspec.to_builtins(list(returned.get("plots", ())), enc_hook=lambda value: value.tolist())
    return Measured(numbers, str(returned.get("device", "cpu")), msgspec.convert(plots, list[Plot]))


@cache
def _training_digests() -> list[str]:
    return file_digests(Training, sorted(Path(training.__file__).parent.glob("*.py")))


def _files(trial: Trial, seeds: range, device: str, shelves: Shelves) -> Iterable[tuple[Path, bool]]:
    """Where the measurements are kept, and whether that outlasts the run."""

    def file_name(*more: object) -> str:
        key = [VERSION, trial.key, seeds.start, len(seeds), device, *more]
        return f"{sha256(msgspec.json.encode(key)).hexdigest()}.msgpack"

    if shelves.scratch and shelves.scratch.is_dir():
        yield shelves.scratch / file_name(), False
    # No certificate vouches for them, so a user's are kept only if the claim says what they depend on.
    if shelves.cache and (trial.is_built_in or shelves.inputs is not None):
        with suppress(OSError, TypeError):
            digests = _training_digests() if trial.is_built_in else file_digests(trial.code, shelves.inputs or ())
            yield shelves.cache / file_name(digests), True


def measure(trial: Trial, seeds: range, device: str, shelves: Shelves) -> tuple[Measured, bool]:
    """And whether they come from an earlier run."""
    files = list(_files(trial, seeds, device, shelves))
    for file, is_lasting in files:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.msgpack.decode(read_entry(file), type=Measured), is_lasting
    measured = _checked(trial, trial.code(seeds, device), seeds)
    for file, _ in files:
        write_entry(file, msgspec.msgpack.encode(measured))
    return measured, False
