"""A sample from CSV text as spreadsheets save it. The last column is the label."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lemmacheck.numerics.templates.sample import Exact, LabelledSample, SampleError, SampleTooLarge
from lemmacheck.verify.spreadsheets.numerals import MARKS, is_number, number

LONGEST_TEXT = 8 << 20
_DELIMITERS = "\t;|, "  # the first wins a tie: 1,5;2,5 holds two numbers
_TRIAL_ROWS = 200


class AmbiguousMark(SampleError):
    """A number whose value depends on which decimal mark is meant."""


class TextColumn(SampleError):
    """A column without numbers. It may be remarks, or the labels themselves, so it is not dropped unasked."""


class SheetLayout(NamedTuple):
    """What the text alone may leave open."""

    mark: str | None = None  # the decimal mark
    label: str | None = None  # the name of the labels' column, if it is not the last
    ignored: Sequence[str] = ()


class _Row(NamedTuple):
    line: int  # as a spreadsheet numbers it
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def numbers(self) -> int:
        return sum(map(is_number, self.cells))


@lru_cache(maxsize=1 << 16)
def _cleaned(cell: str) -> str:
    return re.sub(r'^="(.*)"$', r"\1", cell.strip().strip("\ufeff\u200b\x1a"))


def _rows(text: str, delimiter: str, limit: int | None = None) -> list[_Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [_Row(line, list(map(_cleaned, cells))) for line, cells in enumerate(islice(reader, limit), 1)]
    except csv.Error as error:
        raise SampleError(f"line {reader.line_num} is not CSV: {error}") from None
    return [row for row in rows if row.filled and not _is_remark(row, delimiter)]


def _is_remark(row: _Row, delimiter: str) -> bool:
    """A comment, or one cell of text. A row that starts with a spreadsheet's error, such as #N/A, is neither."""
    if (row.cells[0] + delimiter).startswith("# "):
        return True
    if row.filled > 1:
        return False
    # An open quote or a stray delimiter makes one cell of what were pairs.
    text = "".join(row.cells)
    return len(text.splitlines()) == 1 and not is_number(re.split(f"[{_DELIMITERS}]", text)[0])


def _delimiter(text: str) -> str:
    """The one that gives the most rows of numbers alone, or failing that the most numbers."""

    def score(delimiter: str) -> tuple[int, int]:
        rows = [row for row in _rows(text, delimiter, _TRIAL_ROWS) if row.filled > 1]
        return sum(row.numbers == row.filled for row in rows), sum(row.numbers for row in rows)

    return max(_DELIMITERS, key=score)


def _header_and_body(rows: list[_Row]) -> tuple[_Row | None, list[_Row]]:
    """Titles and notes may stand above the table. A row that could be a damaged pair is never taken for one."""
    starts = (k for least in (2, 1) for k, row in enumerate(rows) if row.numbers >= least and row.filled > 1)
    if (first := next(starts, None)) is None:
        raise SampleError("no row holds numbers for at least one input and a label")
    width = Counter(row.filled for row in rows[first : first + _TRIAL_ROWS]).most_common(1)[0][0]
    headers = [k for k in range(first) if not rows[k].numbers and rows[k].filled >= max(2, width - 1)]
    if not headers:
        start = next(k for k, row in enumerate(rows) if k == first or (row.numbers and len(row.cells) >= width))
        return None, rows[start:]
    header = rows[headers[0] if rows[headers[0]].filled == width > 2 else headers[-1]]
    return header, [row for row in rows[headers[-1] + 1 :] if row.cells != header.cells]


def _decimal_mark(body: list[_Row], columns: dict[int, str], delimiter: str) -> str:
    """Decided by the cells that only one mark can read. A file separated by commas has points unless it shows not."""
    cells = {cell: row.line for row in reversed(body) for cell in _picked(row, columns)}
    marked = [cell for cell in cells if "." in cell or "," in cell]
    readings = {cell: [mark for mark in MARKS if number(cell, mark) is not None] for cell in marked}
    proofs = {marks[0]: cell for cell, marks in readings.items() if len(marks) == 1}
    if len(proofs) > 1:
        places = " and ".join(f"{cell!r} in row {cells[cell]}" for cell in proofs.values())
        raise SampleError(f"the decimal marks differ: {places}")
    if proofs:
        return next(iter(proofs))
    for cell, marks in reversed(readings.items()):
        if len(marks) == 2 and ("," in cell or delimiter != ","):
            values = " or ".join(str(number(cell, mark)) for mark in marks)
            raise AmbiguousMark(f"row {cells[cell]}: {cell!r} may be {values}")
    return "."


def _cell(row: _Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _picked(row: _Row, columns: dict[int, str]) -> Iterator[str]:
    return map([*row.cells, *[""] * (max(columns) + 1 - len(row.cells))].__getitem__, columns)


def _columns(header: _Row | None, body: list[_Row]) -> dict[int, str]:
    """The name of each column in use, by position."""
    rows = [header, *body] if header else body
    used = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    if header is None:
        return {column: f"x{place}" for place, column in enumerate(used[:-1], 1)} | {used[-1]: "y"}
    counted = [_cell(row, used[0]) for row in body]
    numbered = any(counted == [str(k + start) for k in range(len(body))] for start in (0, 1))
    if numbered and _cell(header, used[0]).lower() in ("", "#", "id"):
        used = used[1:]  # row numbers, such as pandas and R write
    names = {column: " ".join(_cell(header, column).split()) for column in used}
    for column, name in names.items():
        if not name:
            row = next(row for row in body if _cell(row, column))
            raise SampleError(
                f"row {row.line}: {_cell(row, column)!r} stands in column {column + 1}, which has no name"
            )
    if repeated := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise SampleError(f"row {header.line}: two columns are named {repeated[0]!r}")
    return names


def _chosen(columns: dict[int, str], body: list[_Row], layout: SheetLayout) -> dict[int, str]:
    """The columns to read, with the labels last."""
    for name in filter(None, (*layout.ignored, layout.label)):
        if name not in columns.values():
            raise SampleError(f"there is no column {name!r}; the columns are {', '.join(columns.values())}")
    kept = {column: name for column, name in columns.items() if name not in layout.ignored or name == layout.label}
    for column, name in kept.items():
        if not any(is_number(_cell(row, column)) for row in body):
            raise TextColumn(f"column {name} holds no numbers")
    return dict(sorted(kept.items(), key=lambda item: item[1] == layout.label))


def _values(row: _Row, columns: dict[int, str], mark: str) -> list[Exact]:
    values = []
    for cell, name in zip(_picked(row, columns), columns.values(), strict=True):
        if (value := number(cell, mark)) is None:
            problem = f"{cell[:40]!r} is not a number" if cell else "the value is missing"
            raise SampleError(f"row {row.line}, column {name}: {problem}")
        values.append(value)
    return values


def read_sample(text: str, layout: SheetLayout | None = None) -> LabelledSample:
    layout = layout or SheetLayout()
    if "\0" in text:
        raise SampleError("this is not CSV in UTF-8: it holds zero bytes")
    delimiter = _delimiter(text)
    header, body = _header_and_body(_rows(text, delimiter))
    columns = _chosen(_columns(header, body), body, layout)
    if len(columns) < 2:
        raise SampleError("a sample needs a column of inputs and a column of labels")
    mark = layout.mark or _decimal_mark(body, columns, delimiter)
    table = [_values(row, columns, mark) for row in body]
    inputs, labels = [values[:-1] for values in table], [values[-1] for values in table]
    return LabelledSample.of(inputs, labels, list(columns.values()), [row.line for row in body])


def load_sample(path: Path, layout: SheetLayout | None = None) -> LabelledSample:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LONGEST_TEXT + 1)
    except OSError as error:
        raise SampleError(error.strerror) from None
    except UnicodeDecodeError:
        raise SampleError("the file is not UTF-8 text; save it as CSV UTF-8") from None
    if len(text) > LONGEST_TEXT:
        raise SampleTooLarge(f"the file is larger than {LONGEST_TEXT >> 20} MB")
    return read_sample(text, layout)
