"""`check`, `prove` and `sharpen`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from lemmacheck.reports.terminal import summary_line
from lemmacheck.verify.claims import Claim, InputError, Paper
from lemmacheck.verify.commands.output import (
    Html,
    Json,
    Junit,
    Markdown,
    Pdf,
    Seed,
    Timeout,
    check_targets,
    wants_colour,
    write_views,
)
from lemmacheck.verify.commands.progress import progress

if TYPE_CHECKING:
    from lemmacheck.reports.record import Record
    from lemmacheck.verify.sources import Source

Given = Annotated[list[str] | None, Option(metavar="FORMULA", help="A hypothesis. Repeat it for more.")]
_INTERRUPTED = 130


def _run(
    sources: list[Source],
    timeout: float,
    seed: int,
    jobs: int | None,
    cache: Path | None,
    detail: bool,
    digits: int = 10,
    **targets: Path | None,
) -> Record:
    from lemmacheck.verify.api import checked_digits, checked_timeout
    from lemmacheck.verify.checking import Options
    from lemmacheck.verify.runner import Interrupted, default_jobs, run

    total = sum(len(source.tasks) for source in sources)
    try:
        with progress(total, detail=detail) as show:
            record = run(
                sources,
                Options(checked_timeout(timeout), seed, cache, checked_digits(digits)),
                jobs or default_jobs(),
                show,
            )
    except Interrupted as interrupted:
        record = interrupted.record
        print(f"Interrupted after {len(record.claims)} of {total} claims.", file=sys.stderr)
        if record.claims:
            write_views(record, **targets)
        raise Exit(_INTERRUPTED) from None
    if any(source.command for source in sources):
        print(summary_line(record, colour=wants_colour()))
    write_views(record, **targets)
    return record


def _gate(record: Record) -> Exit:
    return Exit(0 if all(result.passed for result in record.claims) else 1)


def check(
    files: Annotated[list[Path] | None, Argument(metavar="FILE...", help="Claims files, in TOML or Python.")] = None,
    paper: Annotated[list[str] | None, Option(metavar="NAME|all", help="An installed paper.")] = None,
    pattern: Annotated[str | None, Option("-k", metavar="PATTERN", help="Only the claims whose id matches.")] = None,
    timeout: Timeout = 20.0,
    jobs: Annotated[int | None, Option(metavar="N", min=1, help="Worker processes; by default one a core.")] = None,
    seed: Seed = 0,
    json: Json = None,
    html: Html = None,
    pdf: Pdf = None,
    junit: Junit = None,
    markdown: Markdown = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write stored certificates.")] = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Print each proof's argument.")] = False,
) -> None:
    """Check the claims in files or installed papers."""
    from lemmacheck.verify import cache, sources

    if not files and not paper:
        raise InputError("there is nothing to check", suggestion="name a claims file, or use --paper all")
    check_targets(files or [], json, html, pdf, junit, markdown)
    found = [sources.from_file(path) for path in dict.fromkeys(files or [])]
    found += {source.origin.name: source for name in paper or [] for source in sources.from_package(name)}.values()
    if pattern is not None:
        found = [chosen for source in found if (chosen := sources.selected(source, pattern)).tasks]
        if not found:
            raise InputError(f"no claim's id matches {pattern!r}")
    folder = None if no_cache else cache.DEFAULT_FOLDER
    raise _gate(
        _run(found, timeout, seed, jobs, folder, verbose, json=json, html=html, pdf=pdf, junit=junit, markdown=markdown)
    )


def single(claim: Claim) -> Source:
    """A claim typed on the command line, whose mistakes are named by its options."""
    from lemmacheck.verify.sources import from_paper

    try:
        return from_paper(Paper([claim]))
    except InputError as error:
        error.location = next((f"--{key}" for key in ("given", "constant", "exists") if key in error.place), "")
        raise


def prove(
    formula: Annotated[str, Argument(metavar="FORMULA", help="What to show.")],
    given: Given = None,
    exists: Annotated[list[str] | None, Option(metavar="NAME", help="A constant to find: C, or C(d).")] = None,
    timeout: Timeout = 20.0,
    seed: Seed = 0,
    json: Json = None,
    html: Html = None,
    pdf: Pdf = None,
) -> None:
    """Prove or refute one formula."""
    check_targets([], json, html, pdf)
    source = single(Claim("claim", show=formula, given=given or [], exists=exists or []))
    raise _gate(_run([source], timeout, seed, 1, None, True, json=json, html=html, pdf=pdf))


def sharpen(
    formula: Annotated[str, Argument(metavar="FORMULA", help="What to show.")],
    constant: Annotated[str, Option(metavar="NAME", help="The constant to make as good as can be.")] = "C",
    given: Given = None,
    digits: Annotated[int, Option(metavar="N", help="Significant digits.")] = 10,
    timeout: Timeout = 20.0,
    seed: Seed = 0,
    json: Json = None,
    html: Html = None,
    pdf: Pdf = None,
) -> None:
    """Enclose the best value of a constant."""
    check_targets([], json, html, pdf)
    source = single(Claim("claim", show=formula, given=given or [], constant=constant))
    (result,) = _run([source], timeout, seed, 1, None, False, digits, json=json, html=html, pdf=pdf).claims
    if result.best is None and result.verdict == "proved":
        print(f"A value of {constant} serves, but the best one could not be enclosed.", file=sys.stderr)
    raise Exit(0 if result.best else 1)
