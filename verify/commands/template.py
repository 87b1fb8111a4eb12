"""`template`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, NamedTuple

import msgspec
from typer import Argument, Exit, Option

from lemmacheck.reports.text import printable
from lemmacheck.verify.commands.options import Json, Seed
from lemmacheck.verify.commands.output import check_targets, say, write
from lemmacheck.verify.runtime.settings import DEFAULT_TIMEOUT, checked_timeout
from lemmacheck.verify.trusted.claims.model import InputError

if TYPE_CHECKING:
    from lemmacheck.numerics.templates.answer import Answer
    from lemmacheck.verify.spreadsheets.samples import SheetLayout

_GRACE_SECONDS = 0.5  # for the search to stop by itself


class FieldName(StrEnum):
    GF2 = "gf2"
    RATIONAL = "rational"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


class _Request(NamedTuple):
    path: Path
    field: FieldName
    rank: int | None
    eta: Fraction
    layout: SheetLayout
    seed: int
    deadline: float


def _search(_: None, request: _Request) -> Iterator[Answer]:
    """Runs in a worker and yields each advance, since one exact elimination can outlast any time-out."""
    from lemmacheck.numerics.templates.answer import answers
    from lemmacheck.numerics.templates.fields import Field
    from lemmacheck.numerics.templates.sample import SampleError, SampleTooLarge
    from lemmacheck.verify.spreadsheets.samples import AmbiguousMark, TextColumn, load_sample

    path, field, rank, eta, layout, seed, deadline = request
    advice: dict[type[SampleError], str] = {
        AmbiguousMark: "say which with --decimal point or --decimal comma",
        TextColumn: "write it as numbers, or leave it out with --ignore",
    }
    try:
        sample = load_sample(path, layout)
        advice[SampleTooLarge] = "choose a lower --rank"
        yield from answers(Field(field), sample, rank, eta, deadline=deadline, seed=seed)
    except SampleError as error:
        raise InputError(f"{path}: {error}", suggestion=advice.get(type(error), "")) from None


def _last_answer(request: _Request) -> Answer | None:
    # Loaded before the fork, since both processes need it.
    import lemmacheck.numerics.templates.answer  # noqa: F401
    from lemmacheck.verify.runtime.workers import GRACE_SECONDS, Worker, can_fork

    worker, found = Worker(is_forked=can_fork()), list["Answer"]()
    try:
        seconds = request.deadline + _GRACE_SECONDS - GRACE_SECONDS - monotonic()
        with suppress(TimeoutError):
            worker.exchange(worker.prepare(_search, request), seconds, found.append)
    except (ChildProcessError, MemoryError) as error:
        print(f"The search was stopped: {str(error) or 'the memory ran out'}.", file=sys.stderr)
    finally:
        worker.stop()
    return found[-1] if found else None


def _lines(answer: Answer) -> list[str]:
    field = "GF(2)" if answer.field == FieldName.GF2 else "the rationals"
    scope = "of any rank" if answer.every_rank else f"of rank <= {answer.rank}"
    function = f"{answer.label}({', '.join(answer.variables)})"
    lines = [f"sample     {answer.rows} distinct rows of {function}, over {field}"]
    if answer.fits is None:
        return [*lines, "template   unknown: the time ran out before a first fit"]
    if answer.chance is None:
        return [*lines, f"template   none: no polynomial {scope} fits; raise --rank"]
    if answer.minimal:
        standing = f"proved minimal among polynomials {scope}"
    else:
        standing = f"the best found in the time; polynomials {scope} are proved to need k >= {answer.lower_bound}"
    bits = f", with coefficients of {answer.coefficient_bits} bits" if answer.field == FieldName.RATIONAL else ""
    chance = answer.chance
    verdict = (
        f"below eta = {chance.eta}: not chance"
        if chance.significant
        else f"not below eta = {chance.eta}: may be chance"
    )
    return [
        *lines,
        f"template   {answer.label} = {answer.polynomial}",
        f"terms      k = {answer.k}, {standing}",
        f"capacity   VC dimension <= {answer.capacity_bound} for all templates with this k and rank{bits}",
        f"chance     some template as short fits {chance.labels} with probability <= {chance.bound}, {verdict}",
    ]


def _probability(text: str) -> Fraction:
    from lemmacheck.verify.spreadsheets.numerals import number

    value = number(text, ".")
    if value is None or not 0 < value < 1:
        raise InputError(f"{text!r} is not a number between 0 and 1", ("--eta",))
    return Fraction(value)


def template(
    sample: Annotated[Path, Argument(metavar="SAMPLE.csv", help="A row for each pair; the last column is the label.")],
    field: Annotated[FieldName, Option(help="Where the inputs, labels and coefficients lie.")],
    rank: Annotated[int | None, Option(metavar="R", min=0, help="The highest degree of a term.")] = None,
    eta: Annotated[str, Option(metavar="P", help="A fit less likely than this is not chance.")] = "0.1",
    label: Annotated[str | None, Option(metavar="COLUMN", help="The labels' column, if it is not the last.")] = None,
    ignore: Annotated[list[str] | None, Option(metavar="COLUMN", help="A column to leave out. Repeat it.")] = None,
    decimal: Annotated[DecimalMark | None, Option(help="The decimal mark, if the file leaves it open.")] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="The hard limit on the search.")] = DEFAULT_TIMEOUT,
    seed: Seed = 0,
    json: Json = None,
) -> None:
    """Find the polynomial with the fewest terms that fits a sample."""
    from lemmacheck.verify.spreadsheets.samples import SheetLayout

    checked_timeout(timeout)
    check_targets([sample], json)
    layout = SheetLayout({DecimalMark.POINT: ".", DecimalMark.COMMA: ",", None: None}[decimal], label, ignore or ())
    answer = _last_answer(_Request(sample, field, rank, _probability(eta), layout, abs(seed), monotonic() + timeout))
    for line in _lines(answer) if answer else ["unknown: the time ran out while reading the sample"]:
        say(printable(line))
    if json:
        write(json, msgspec.json.format(msgspec.json.encode(answer or {"k": None, "minimal": False})) + b"\n")
    raise Exit(0 if answer and answer.minimal else 1)
