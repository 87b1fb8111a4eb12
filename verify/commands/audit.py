"""`audit`."""

from __future__ import annotations

import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from lemmacheck.verify.commands import github
from lemmacheck.verify.commands.interruption import Interrupted, interruptible
from lemmacheck.verify.commands.options import AllowRead, Html, Json, Markdown, Memory, Pdf
from lemmacheck.verify.commands.output import check_targets, say, wants_colour, write_each
from lemmacheck.verify.commands.progress import counting
from lemmacheck.verify.runtime.settings import checked_memory, checked_timeout
from lemmacheck.verify.trusted.claims.confinement import reading

if TYPE_CHECKING:
    from lemmacheck.reports.audit.record import Audit


def _render(view: str, found: Audit) -> bytes | str:
    module = import_module(f"lemmacheck.reports.audit.{'storage' if view == 'json' else view}")
    rendered: bytes | str = getattr(module, f"render_{view}")(found)
    return rendered


def audit(
    paper: Annotated[Path, Argument(metavar="PAPER", help="A LaTeX file, its folder, or a source archive.")],
    json: Json = None,
    html: Html = None,
    pdf: Pdf = None,
    markdown: Markdown = None,
    baseline: Annotated[Path | None, Option(metavar="F", help="Fail only on suspects that this JSON lacks.")] = None,
    draft: Annotated[Path | None, Option(metavar="F", help="Write the steps as a claims file.")] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="The processor's time for one step's proof.")] = 1.5,
    memory: Memory = None,
    jobs: Annotated[int | None, Option(metavar="N", min=1, help="Worker processes; by default one a core.")] = None,
    allow_read: AllowRead = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write stored findings.")] = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Print a line for every step.")] = False,
) -> None:
    """Find the steps of an untouched paper that look wrong."""
    from lemmacheck.reports.audit import terminal
    from lemmacheck.reports.audit.draft import refuse_edited_draft
    from lemmacheck.reports.audit.storage import load_audit
    from lemmacheck.verify.audit.outline.reading import read_outline
    from lemmacheck.verify.audit.outline.sources import main_file
    from lemmacheck.verify.audit.running import AuditRun, Settings
    from lemmacheck.verify.runtime.cache import DEFAULT_FOLDER

    targets = {"json": json, "html": html, "pdf": pdf, "markdown": markdown, "draft": draft}
    named = [paper, *filter(None, [baseline])]
    check_targets(named, json, html, pdf, markdown, draft=draft)
    refuse_edited_draft(draft)
    earlier = load_audit(baseline) if baseline else None
    settings = Settings(checked_timeout(timeout), checked_memory(memory), jobs, None if no_cache else DEFAULT_FOLDER)
    with reading(allow_read or ()) as files_read, main_file(paper, DEFAULT_FOLDER / "sources") as main:
        run = AuditRun(read_outline(main), str(paper), earlier, str(baseline or ""))
    check_targets([*named, *files_read], json, html, pdf, markdown, draft=draft)
    with github.commands_ignored(), interruptible():
        try:
            with counting("auditing", run.total) as show:
                for step in run.steps(settings):
                    show(terminal.step_lines(step, colour=wants_colour()) * (verbose or step.status == "suspect"))
            code = 0 if run.record().passed else 1
        except Interrupted as interrupted:
            print(f"Interrupted with {run.record().unfinished} of {run.total} steps to go.", file=sys.stderr)
            code = interrupted.exit_code
        found = run.record()
        say(terminal.summary_lines(found, colour=wants_colour()))
        write_each((path, partial(_render, view, found)) for view, path in targets.items())
    raise Exit(code)
