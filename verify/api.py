"""What Python programs call. Like the command line, it works in other processes, so that time-outs are hard."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from lemmacheck.reports.record import ClaimResult, Record
from lemmacheck.reports.wording import account
from lemmacheck.verify.results.check import Options
from lemmacheck.verify.run import sources
from lemmacheck.verify.run.runner import Run, check_alone
from lemmacheck.verify.runtime.remote import RemoteWorkers
from lemmacheck.verify.runtime.settings import (
    DEFAULT_DIGITS,
    DEFAULT_TIMEOUT,
    DeviceName,
    checked_device,
    checked_digits,
    checked_memory,
    checked_timeout,
)
from lemmacheck.verify.trusted.claims.confinement import Paths, reading
from lemmacheck.verify.trusted.claims.model import Claim, Formula, Paper


def check(
    claims: Paper | Claim | Iterable[Claim] | str | Path,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    memory: float | None = None,
    jobs: int | None = None,
    seed: int = 0,
    cache: str | Path | None = None,
    baseline: Record | str | Path | None = None,
    executor: Executor | None = None,
    device: DeviceName = "auto",
    allow_read: Paths = (),
    networks: Mapping[str, object] | None = None,
) -> Record:
    """Checks claims, or the file at a path. `cache` is a folder for certificates; experiments train on `device`.

    `networks` adds to those of a paper, or holds the one that a VNN-LIB property is about.
    """
    from lemmacheck.verify.run.baseline import compare, usable_baseline

    with reading(allow_read):
        if isinstance(claims, str | Path):
            source = sources.from_file(Path(claims), networks or {})
        elif isinstance(claims, Paper):
            source = sources.from_paper(replace(claims, networks={**claims.networks, **(networks or {})}))
        else:
            listed = [claims] if isinstance(claims, Claim) else list(claims)
            source = sources.from_paper(Paper(listed, networks=networks or {}))
    earlier = None if baseline is None else usable_baseline(baseline)
    folder, trains_on = Path(cache) if cache else None, checked_device(device, is_local=not executor)
    options = Options(checked_timeout(timeout), seed, folder, device=trains_on, memory=checked_memory(memory))
    run = Run([source], options, jobs, RemoteWorkers(executor) if executor else None)
    try:
        record = run.complete()
    except KeyboardInterrupt as interruption:
        interruption.record = run.record()  # type: ignore[attr-defined]
        raise
    if earlier:
        record.baseline = compare(earlier, record, "" if earlier is baseline else str(baseline), options)
    return record


def _check_alone(claim: Claim, networks: Mapping[str, object] | None, options: Options) -> ClaimResult:
    source = sources.from_paper(Paper([claim], networks=networks or {}))
    return check_alone(source.tasks[0], options, source.origin)


def prove(
    show: Formula,
    given: Formula | Sequence[Formula] = (),
    *,
    networks: Mapping[str, object] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    memory: float | None = None,
    seed: int = 0,
) -> ClaimResult:
    options = Options(checked_timeout(timeout), seed, memory=checked_memory(memory))
    return _check_alone(Claim("claim", show=show, given=given), networks, options)


def assert_proved(
    show: Formula,
    given: Formula | Sequence[Formula] = (),
    *,
    networks: Mapping[str, object] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    memory: float | None = None,
    seed: int = 0,
) -> ClaimResult:
    """Raises AssertionError, with the witness or the reason, unless the claim is proved."""
    __tracebackhide__ = True  # pytest then points at the caller
    result = prove(show, given, networks=networks, timeout=timeout, memory=memory, seed=seed)
    if not result.passed:
        raise AssertionError(account(result))
    return result


def sharpen(
    show: Formula,
    constant: str,
    given: Formula | Sequence[Formula] = (),
    *,
    digits: int = DEFAULT_DIGITS,
    networks: Mapping[str, object] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    memory: float | None = None,
    seed: int = 0,
) -> ClaimResult:
    """The result's `best` encloses the constant's best value. Its verdict is `refuted` if no value serves."""
    options = Options(checked_timeout(timeout), seed, digits=checked_digits(digits), memory=checked_memory(memory))
    return _check_alone(Claim("claim", show=show, given=given, constant=constant), networks, options)
