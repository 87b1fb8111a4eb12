"""`init` and `schema`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from lemmacheck.reports.text import one_line
from lemmacheck.verify.commands.output import write
from lemmacheck.verify.trusted.claims.model import InputError


def init(file: Annotated[Path, Argument(metavar="FILE", help="The file to write.")] = Path("claims.toml")) -> None:
    """Write a commented claims file to start from."""
    path = file / "claims.toml" if file.is_dir() else file
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists already", suggestion="name another file")
    if path.suffix != ".toml":
        raise InputError(f"{path} is not a TOML file's name", suggestion="end it with .toml")
    write(path, Path(__file__).with_name("starter.toml").read_bytes())
    print(one_line(f"Wrote {path}. Check it with: lemmacheck check {shlex.quote(str(path))} --html report.html"))


def schema() -> None:
    """Print the JSON Schema of a claims file, with which editors complete its keys."""
    print(Path(__file__).with_name("claims.schema.json").read_text("utf-8"), end="")
