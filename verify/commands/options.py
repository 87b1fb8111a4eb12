"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from lemmacheck.verify.runtime.settings import DeviceName
from lemmacheck.verify.trusted.claims.model import InputError

Json = Annotated[Path | None, Option("--json", metavar="F", help="Write the results as JSON.")]
Html = Annotated[Path | None, Option("--html", metavar="F", help="Write a self-contained HTML report.")]
Pdf = Annotated[Path | None, Option("--pdf", metavar="F", help="Write a PDF report.")]
Full = Annotated[bool, Option("--full", help="Set out every claim in the PDF, and not only the findings.")]
Junit = Annotated[Path | None, Option("--junit", metavar="F", help="Write JUnit XML.")]
Markdown = Annotated[Path | None, Option("--markdown", metavar="F", help="Write a Markdown summary.")]
Timeout = Annotated[float, Option(metavar="SECONDS", help="The hard limit on each claim.")]
Memory = Annotated[float | None, Option(metavar="GB", help="The cap on each worker's memory; by default 2.")]
AllowRead = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="A further folder or file that the inputs may name. Repeat it for more."),
]
Seed = Annotated[int, Option(metavar="N", help="Seeds the search, which never decides.")]
Device = Annotated[DeviceName, Option(help="Where networks are trained; auto is CUDA where there is one.")]
Networks = Annotated[list[str] | None, Option(metavar="NAME=FILE", help="An ONNX network, as a function.")]


def named_networks(options: list[str] | None) -> dict[str, Path]:
    pairs = [option.partition("=") for option in options or []]
    if not all(name and file for name, _, file in pairs) or len({name for name, _, _ in pairs}) < len(pairs):
        raise InputError("each network needs a name of its own", ("--network",), suggestion="write g=sine.onnx")
    return {name: Path(file) for name, _, file in pairs}
