"""`fit`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument, Exit, Option

from lemmacheck.reports.storage import is_read_only
from lemmacheck.verify.commands.options import Device, Html, Json, Pdf
from lemmacheck.verify.commands.output import check_targets, say, write, write_views
from lemmacheck.verify.runtime.settings import DEFAULT_FIT_TIMEOUT
from lemmacheck.verify.trusted.claims.model import InputError


def _default_plot(out: Path) -> Path | None:
    """Nobody asked for this file by name, so it replaces only an earlier plot that is as we left it."""
    from lemmacheck.reports.sheet import is_own_sheet

    plot = out.with_suffix(".fit.svg")
    if not os.path.lexists(plot) or (is_own_sheet(plot) and not is_read_only(plot)):
        return plot
    print(f"{plot} is left as it is, and no plot is written; --plot names a file for it.", file=sys.stderr)
    return None


def fit(
    formulas: Annotated[list[str], Argument(metavar="FORMULA...", help="The target; one formula for each output.")],
    given: Annotated[list[str] | None, Option(metavar="FORMULA", help="The domain. Repeat it for more.")] = None,
    model: Annotated[str, Option(metavar="SHAPE", help="Such as mlp:1-8-1:tanh, kan:2-5-1 or rbf:1-20-1.")] = "",
    out: Annotated[Path | None, Option(metavar="F", help="Write the network as ONNX.")] = None,
    plot: Annotated[Path | None, Option(metavar="F", help="SVG, PNG or PDF; by default NAME.fit.svg by --out.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Seeds the starts.")] = 0,
    device: Device = "auto",
    timeout: Annotated[float, Option(metavar="SECONDS", help="Half to train, half to certify.")] = DEFAULT_FIT_TIMEOUT,
    json: Json = None,
    html: Html = None,
    pdf: Pdf = None,
) -> None:
    """Train a network on a formula, and certify its largest error."""
    from lemmacheck.reports.sheet import FORMATS, render_sheet
    from lemmacheck.reports.wording import evidence
    from lemmacheck.verify.fitting.api import certify, train
    from lemmacheck.verify.fitting.request import read_request

    if plot and plot.suffix.lower() not in FORMATS:
        raise InputError(f"{plot} is no kind of picture that can be written", suggestion=f"use {', '.join(FORMATS)}")
    if option := next((formula for formula in formulas if formula[:2] == "--" and formula[2:3].isalpha()), None):
        raise InputError(f"there is no option {option}", suggestion="see lemmacheck fit --help")
    check_targets([], out)
    if out and not plot and (out.is_file() or not out.exists()):
        plot = _default_plot(out)
    check_targets([], out, plot, json, html, pdf)
    try:
        request = read_request(formulas, given or [], model)
    except InputError as error:
        error.location = next((f"--{key}" for key in ("given", "model") if key in error.place), "")
        raise
    trained = train(request, seed, device, timeout)
    say(f"{', '.join(request.calls)}: {request.model}, trained on {trained.device}")
    if trained.was_cut_short:
        print("The time-out ended the training; a longer --timeout may give a better fit.", file=sys.stderr)
    if out:
        write(out, trained.onnx)
    found = certify(request, trained, seed, timeout)
    if found.upper != "inf":
        say(f"largest error in [{found.lower}, {found.upper}] (certified)")
    else:
        print("No bound on the error was proved.", *evidence(found.record.claims[0]), sep="\n", file=sys.stderr)
    if json:
        summary = {key: getattr(found, key) for key in ("lower", "upper", "inputs", "model", "device")}
        write(json, msgspec.json.format(msgspec.json.encode({**summary, "seed": seed})) + b"\n")
    if plot:
        write(plot, render_sheet(found.record.claims[0].plots, plot))
    write_views(found.record, html=html, pdf=pdf)
    if written := [str(path) for path in (out, plot) if path]:
        say(f"wrote {' and '.join(written)}")
    if not out:
        print("The network was not kept; --out NAME.onnx saves it.", file=sys.stderr)
    raise Exit(1 if found.upper == "inf" else 0)
