"""The command line. Each command imports what it needs when it runs, to keep start-up short."""

import atexit
import gc
import io
import sys

import typer

from lemmacheck.verify.commands import audit, claims, fit, github, numbers, records, starter, template
from lemmacheck.verify.runtime.processes import load_libraries_with_one_thread, prepare_interpreter
from lemmacheck.verify.runtime.version import VERSION

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
# A formula may start with a minus sign.
_TAKES_A_FORMULA = {"ignore_unknown_options": True}

app.command()(claims.check)
app.command()(audit.audit)
app.command(context_settings=_TAKES_A_FORMULA)(claims.prove)
app.command(context_settings=_TAKES_A_FORMULA)(claims.sharpen)
app.command("eval", context_settings=_TAKES_A_FORMULA)(numbers.evaluate)
app.command(context_settings=_TAKES_A_FORMULA)(fit.fit)
app.command()(template.template)
app.command()(starter.init)
app.command()(starter.schema)
app.command()(records.report)
app.command()(records.replay)


@app.callback(invoke_without_command=True)
def _top(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """The test runner for the constants in mathematical proofs."""
    if version:
        print(f"lemmacheck {VERSION}")
        raise typer.Exit


def main() -> None:
    prepare_interpreter()
    load_libraries_with_one_thread()
    # Or the collector would go through every module at exit.
    atexit.register(gc.freeze)
    from lemmacheck.reports.storage import RecordError
    from lemmacheck.reports.text import printable
    from lemmacheck.verify.trusted.claims.model import InputError

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A sign that the terminal's encoding lacks must not cost the run its results.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (InputError, RecordError) as error:
        with github.commands_ignored():
            print(printable(f"error: {error}"), file=sys.stderr, flush=True)
        github.annotate_mistake(error)
        sys.exit(2)
