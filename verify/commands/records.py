"""`report` and `replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from lemmacheck.reports.storage import load
from lemmacheck.reports.terminal import claim_lines, summary_line
from lemmacheck.reports.text import one_line
from lemmacheck.verify.commands.options import Full, Html, Junit, Markdown, Pdf, Timeout
from lemmacheck.verify.commands.output import check_targets, say, wants_colour, write_views
from lemmacheck.verify.runtime.settings import checked_timeout

_REPLAY_TIMEOUT = 120.0  # generous, since a certificate that runs out of time is rejected
Results = Annotated[Path, Argument(metavar="RESULTS.json", help="A record written by --json.")]


def report(
    results: Results,
    html: Html = None,
    pdf: Pdf = None,
    full: Full = False,
    junit: Junit = None,
    markdown: Markdown = None,
) -> None:
    """Draw reports from a saved record, or print it. Nothing is checked again."""
    record = load(results)
    beside = {results.parent / claim.certificate_file for claim in record.claims if claim.certificate_file}
    check_targets([results, *beside], html, pdf, junit, markdown)
    if not (html or pdf or junit or markdown):
        for result in record.claims:
            say(claim_lines(result, colour=wants_colour()))
        say(summary_line(record, colour=wants_colour()))
    write_views(record, full, html=html, pdf=pdf, junit=junit, markdown=markdown)


def replay(results: Results, timeout: Timeout = _REPLAY_TIMEOUT) -> None:
    """Check a saved record's certificates with the kernel alone."""
    from lemmacheck.verify.run import replaying

    record, confirmed, failed = load(results), 0, 0
    for result, problem, caveat in replaying.replay(record, results.parent, checked_timeout(timeout)):
        remark = problem or caveat
        say(one_line(f"{'FAIL' if problem else 'ok  '} {result.verdict:<12} {result.id}{remark and ': ' + remark}"))
        confirmed, failed = confirmed + (not problem), failed + bool(problem)
    others = len(record.claims) - confirmed - failed
    say(f"{confirmed} confirmed, {failed} rejected, {others} without a certified verdict.")
    raise Exit(1 if failed else 0)
