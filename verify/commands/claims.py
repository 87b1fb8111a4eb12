"""`check`, `prove` and `sharpen`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from lemmacheck.reports.terminal import summary_line
from lemmacheck.verify.commands import github
from lemmacheck.verify.commands.interruption import Interrupted, interruptible
from lemmacheck.verify.commands.options import (
    AllowRead,
    Device,
    Full,
    Html,
    Json,
    Junit,
    Markdown,
    Memory,
    Networks,
    Pdf,
    Seed,
    Timeout,
    named_networks,
)
from lemmacheck.verify.commands.output import check_targets, say, wants_colour, write_views
from lemmacheck.verify.commands.progress import progress
from lemmacheck.verify.runtime.settings import (
    DEFAULT_DIGITS,
    DEFAULT_TIMEOUT,
    checked_device,
    checked_digits,
    checked_memory,
    checked_timeout,
)
from lemmacheck.verify.trusted.claims.confinement import reading
from lemmacheck.verify.trusted.claims.model import Claim, InputError, Paper

if TYPE_CHECKING:
    from lemmacheck.reports.record import Baseline, Record
    from lemmacheck.verify.results.check import Options
    from lemmacheck.verify.run.sources import Source

Given = Annotated[list[str] | None, Option(metavar="FORMULA", help="A hypothesis. Repeat it for more.")]


def _run(
    sources: list[Source],
    options: Options,
    *,
    jobs: int | None = 1,
    detail: bool = False,
    full: bool = False,
    scheduler: str | None = None,
    compare: Callable[[Record, Options], Baseline] | None = None,
    **targets: Path | None,
) -> Record:
    from lemmacheck.verify.run.runner import Run

    with interruptible(), ExitStack() as stack:
        if scheduler:
            from lemmacheck.verify.runtime.remote import dask_workers
        run = Run(sources, options, jobs, stack.enter_context(dask_workers(scheduler)) if scheduler else None)
        try:
            with progress(len(run.tasks), detail=detail) as show:
                record = run.complete(show)
            record.baseline = compare(record, options) if compare else None
            if any(source.command for source in sources):
                say(summary_line(record, colour=wants_colour()))
        except Interrupted as interrupted:
            print(f"Interrupted after {len(run.results)} of {len(run.tasks)} claims.", file=sys.stderr)
            if run.results:
                # A baseline with claims left out would let them go unnoticed.
                write_views(run.record(), full, **{**targets, "baseline": None})
            raise Exit(interrupted.exit_code) from None
        try:
            write_views(record, full, **targets)
        except Interrupted as interrupted:
            # The other views can be drawn from it.
            write_views(record, json=targets["json"])
            raise Exit(interrupted.exit_code) from None
    return record


def _gate(record: Record) -> Exit:
    return Exit(0 if record.passed else 1)


def _comparison_with(path: Path, pattern: str | None) -> Callable[[Record, Options], Baseline]:
    from lemmacheck.verify.run.baseline import compare, usable_baseline
    from lemmacheck.verify.run.sources import matches

    earlier = usable_baseline(path)
    is_an_id = any(claim.id == pattern for claim in earlier.claims)

    def was_run(key: str) -> bool:
        return pattern is None or (key == pattern if is_an_id else matches(key, pattern))

    return lambda record, options: compare(earlier, record, str(path), options, was_run)


def _refuse_dropping_claims(path: Path, chosen: list[Source]) -> None:
    """Claims that a baseline has lost could get worse, or vanish, unnoticed."""
    from lemmacheck.reports.storage import RecordError, load

    kept = {(source.origin.name, task.claim.id) for source in chosen for task in source.tasks}
    with suppress(RecordError):
        if dropped := [claim.id for claim in load(path).claims if (claim.origin, claim.id) not in kept]:
            message = f"{path} would lose the claims that -k leaves out, such as {dropped[0]}"
            raise InputError(message, ("--save-baseline",), suggestion="save it from a run without -k")


def check(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="Claims files in TOML or Python, LaTeX documents, or VNN-LIB properties."),
    ] = None,
    paper: Annotated[list[str] | None, Option(metavar="NAME|all", help="An installed paper.")] = None,
    pattern: Annotated[str | None, Option("-k", metavar="PATTERN", help="Only the claims whose id matches.")] = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    memory: Memory = None,
    jobs: Annotated[int | None, Option(metavar="N", min=1, help="Worker processes; by default one a core.")] = None,
    seed: Seed = 0,
    json: Json = None,
    html: Html = None,
    pdf: Pdf = None,
    full: Full = False,
    junit: Junit = None,
    markdown: Markdown = None,
    baseline: Annotated[Path | None, Option(metavar="F", help="Fail only on what got worse since this record.")] = None,
    save_baseline: Annotated[Path | None, Option(metavar="F", help="Write a small record for --baseline.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")] = None,
    device: Device = "auto",
    network: Networks = None,
    allow_read: AllowRead = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write stored certificates.")] = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Print each proof's argument.")] = False,
) -> None:
    """Check the claims in files or installed papers."""
    from lemmacheck.verify.results.check import Options
    from lemmacheck.verify.run import sources
    from lemmacheck.verify.runtime import cache

    if not files and not paper:
        raise InputError("there is nothing to check", suggestion="name a claims file, or use --paper all")
    targets = {"json": json, "html": html, "pdf": pdf, "junit": junit, "markdown": markdown, "baseline": save_baseline}
    named = [*(files or []), *filter(None, [baseline])]
    check_targets(named, *targets.values())
    compare = _comparison_with(baseline, pattern) if baseline else None
    with reading(allow_read or ()) as files_read:
        found = [sources.from_file(path, named_networks(network)) for path in dict.fromkeys(files or [])]
        found += {source.origin.name: source for name in paper or [] for source in sources.from_package(name)}.values()
    check_targets(files_read, *targets.values())
    if pattern is not None:
        found = [chosen for source in found if (chosen := sources.selected(source, pattern)).tasks]
        if not found:
            raise InputError(f"no claim's id matches {pattern!r}")
        if save_baseline and save_baseline.is_file():
            _refuse_dropping_claims(save_baseline, found)
    folder = None if no_cache else cache.DEFAULT_FOLDER
    trains_on = checked_device(device, is_local=not scheduler)
    options = Options(checked_timeout(timeout), seed, folder, device=trains_on, memory=checked_memory(memory))
    with github.commands_ignored():
        record = _run(
            found, options, jobs=jobs, detail=verbose, full=full, scheduler=scheduler, compare=compare, **targets
        )
    github.annotate(record)
    raise _gate(record)


def _single(claim: Claim, networks: list[str] | None, allow_read: list[Path] | None, *targets: Path | None) -> Source:
    """A claim typed on the command line, whose mistakes are named by its options."""
    from lemmacheck.verify.run.sources import from_paper

    try:
        with reading(allow_read or ()) as files_read:
            source = from_paper(Paper([claim], networks=named_networks(networks)))
    except InputError as error:
        error.location = next((f"--{key}" for key in ("given", "constant", "exists") if key in error.place), "")
        raise
    check_targets(files_read, *targets)
    return source


def prove(
    formula: Annotated[str, Argument(metavar="FORMULA", help="What to show.")],
    given: Given = None,
    exists: Annotated[list[str] | None, Option(metavar="NAME", help="A constant to find: C, or C(d).")] = None,
    network: Networks = None,
    allow_read: AllowRead = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    memory: Memory = None,
    seed: Seed = 0,
    json: Json = None,
    html: Html = None,
    pdf: Pdf = None,
) -> None:
    """Prove or refute one formula."""
    from lemmacheck.verify.results.check import Options

    claim = Claim("claim", show=formula, given=given or [], exists=exists or [])
    source = _single(claim, network, allow_read, json, html, pdf)
    options = Options(checked_timeout(timeout), seed, memory=checked_memory(memory))
    raise _gate(_run([source], options, detail=True, json=json, html=html, pdf=pdf))


def sharpen(
    formula: Annotated[str, Argument(metavar="FORMULA", help="What to show.")],
    constant: Annotated[str, Option(metavar="NAME", help="The constant to make as good as can be.")] = "C",
    given: Given = None,
    digits: Annotated[int, Option(metavar="N", help="Significant digits.")] = DEFAULT_DIGITS,
    network: Networks = None,
    allow_read: AllowRead = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    memory: Memory = None,
    seed: Seed = 0,
    json: Json = None,
    html: Html = None,
    pdf: Pdf = None,
) -> None:
    """Enclose the best value of a constant."""
    from lemmacheck.verify.results.check import Options

    claim = Claim("claim", show=formula, given=given or [], constant=constant)
    source = _single(claim, network, allow_read, json, html, pdf)
    options = Options(checked_timeout(timeout), seed, digits=checked_digits(digits), memory=checked_memory(memory))
    (result,) = _run([source], options, json=json, html=html, pdf=pdf).claims
    raise Exit(0 if result.best else 1)
