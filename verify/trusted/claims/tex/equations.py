"""From a display's rows to the formulas that it states. What is left out becomes blanks, so that lines are kept."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.asides import is_reason, range_in, reason_in
from lemmacheck.verify.trusted.claims.tex.decorations import RELATION, blank, undecorated
from lemmacheck.verify.trusted.claims.tex.rows import CONNECTIVE, RANGE, SPACE, outermost, row_spans, trimmed

_MOST_COMMAS = 20  # in a range that repeats a given
_TIMES = r"(?:[/*]|\\(?:cdot|times)(?![A-Za-z]))"
_STARTS = {
    kind: re.compile(rf"{SPACE}*{pattern}")
    for kind, pattern in (("link", f"(?:{RELATION}|{CONNECTIVE}|{_TIMES})"), ("sign", "[-+]"))
}
_LEFT_OPEN = re.compile(rf"(?:{RELATION}|{CONNECTIVE}|{_TIMES}|[-+]){SPACE}*$")
_LEADING = re.compile(rf"{SPACE}*")
_HENCE = re.compile(rf"{SPACE}*(?:{CONNECTIVE}|\\therefore){SPACE}*")
# i = 1, ..., n claims nothing, so it is a range even without a word.
_COUNTING = re.compile(r"\\?[A-Za-z]+=(?:\d+,){1,3}(?:\\[a-z]*dots[a-z]?|\.\.\.)(?:,[^,<>=]+)?")
_ONE_FORMULA = ("multline", "dmath")  # these break it where they must
_THREE_COLUMNS = ("eqnarray", "IEEEeqnarray")


@dataclass
class Equation:
    start: int  # in the display
    rows: list[str]
    labels: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.rows)

    def extend(self, between: str, row: str) -> None:
        """The punctuation before the break and the indent after it mean nothing."""
        kept, indent = trimmed(self.rows[-1]), len(row) - len(_LEADING.sub("", row, count=1))
        self.rows[-1:] = [kept + blank(self.rows[-1][len(kept) :] + between + row[:indent]), row[indent:]]


class Stated(NamedTuple):
    show: str
    givens: list[str]  # that the display itself adds, as in "for all x > 0"


def _has_relation(text: str) -> bool:
    """Outside the braces, where a sum's range stands."""
    depth = 0
    for found in re.finditer(rf"({RELATION})|\\.|[{{}}]", text):
        if found[1] and depth <= 0:
            return True
        depth += (found[0] == "{") - (found[0] == "}")
    return False


def _continues(earlier: Equation, row: str, environment: str, error: InputError) -> bool:
    if _STARTS["link"].match(row) or _LEFT_OPEN.search(earlier.rows[-1]):
        return True
    if not _STARTS["sign"].match(row):
        if environment in _ONE_FORMULA or not _has_relation(row):
            raise error
        return False
    if environment in _ONE_FORMULA or not any(map(_has_relation, earlier.rows)) or not _has_relation(row):
        return True
    if "&" in row and row.partition("&")[0].strip():
        return False
    raise error


def _cells(row: str, environment: str, error: InputError) -> str:
    """The row without its column marks."""
    marks = [found.start() for found in outermost(row) if found[0] == "&"]
    # Past the first pair of columns, a row holds another formula or a remark.
    gaps = marks[1::2]
    if environment in _THREE_COLUMNS:
        is_joined = len(marks) < 2 or row[marks[0] + 1 : marks[1]].strip() or _STARTS["link"].match(row, marks[1])
        gaps = marks[2 if is_joined else 1 :]
    first, last = len(row) - len(row.lstrip("& \n")), len(trimmed(row))
    if any(first < gap < last and not re.compile(rf"{SPACE}*(?:{RANGE})").match(row, gap) for gap in gaps):
        raise error
    return " ".join(row[start + 1 : end] for start, end in pairwise([-1, *marks, len(row)]))


def equations(display: str, environment: str) -> list[Equation]:
    """An error's position is in the display."""
    text, notes = undecorated(display)
    for note in notes:
        if note.kind == "mark" and not is_reason(note.text, note.subject):
            advice = r"put a condition in a `given`, and write a reason as (a) or \text{by ...}"
            raise InputError(
                "this mark may change the relation", suggestion=advice, text=display, position=note.position
            )
    if hence := _HENCE.match(text):
        text = blank(hence[0]) + text[hence.end() :]
    found, previous_end = list[Equation](), 0
    for start, end in row_spans(text):
        row, reasons = text[start:end], []
        if reason := reason_in(row):
            row, reasons = row[: reason.start] + blank(row[reason.start :]), [reason.text]
        at = start + len(row) - len(row.lstrip())
        if trimmed(row):
            advice = "give each formula a row of its own"
            plain = _cells(
                row,
                environment,
                InputError("this row has several columns", suggestion=advice, text=display, position=at),
            )
            advice = "end the row before with an operator to go on, or else start a new display"
            unclear = InputError("this row can be read in two ways", suggestion=advice, text=display, position=at)
            if found and _continues(found[-1], row, environment, unclear):
                if range_in(found[-1].rows[-1]):
                    advice = "put the range at the end of the last row, or in a `given`"
                    raise InputError("this row goes on after a range", suggestion=advice, text=display, position=at)
                found[-1].extend(text[previous_end:start], plain)
            else:
                found.append(Equation(start, [plain]))
            previous_end = end
        if found:
            found[-1].labels += [note.text for note in notes if note.kind == "label" and start <= note.position < end]
            found[-1].reasons += reasons
    return found


def _compact(text: str) -> str:
    return re.sub(rf"{SPACE}|\$", "", text)


def stated(text: str, givens: list[str]) -> Stated:
    """Splits off a range that the formula ends with, if words or the directives say that it is one."""
    text = trimmed(text)
    known = set(map(_compact, givens))
    if found := range_in(text):
        condition = text[found.end() :].strip()
        if re.search(CONNECTIVE, condition):
            raise InputError("a range that holds an implication can be read in two ways", suggestion="use a `given`")
        return Stated(trimmed(text[: found.start()]), [condition] * (_compact(condition) not in known))
    for found in list(outermost(text, brackets=True))[-_MOST_COMMAS:]:
        if _compact(rest := text[found.end() :]) in known:
            return Stated(trimmed(text[: found.start()]), [])
        if _COUNTING.fullmatch(_compact(rest)):
            return Stated(trimmed(text[: found.start()]), [rest.strip()])
    return Stated(text, [])
