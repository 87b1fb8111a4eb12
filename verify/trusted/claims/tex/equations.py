"""From a display's rows to the formulas that it states. What is left out becomes blanks, so that lines are kept."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError

MOST_ROWS = 1000
_MOST_COMMAS = 20  # in a range that repeats a given
_RELATION = r"(?::=|[<>=≤≥≠]|\\(?:[lg]eq?q?|[lg]eqslant|[lg]t|neq?|in|overset|stackrel|approx|[a-z]*sim)(?![A-Za-z]))"
_TIMES = r"(?:[/*]|\\(?:cdot|times)(?![A-Za-z]))"
_SPACE = r"(?:[\s&~]|\{\}|\\[,;:! ]|\\q?quad(?![A-Za-z]))"
_STARTS = {
    kind: re.compile(rf"{_SPACE}*+{pattern}")
    for kind, pattern in (("link", f"(?:{_RELATION}|{_TIMES})"), ("sign", "[-+]"))
}
_LEFT_OPEN = re.compile(rf"(?:{_RELATION}|{_TIMES}|[-+]){_SPACE}*+$")
_LEADING = re.compile(rf"{_SPACE}*+")
_FILLER = re.compile(rf"(?:{_SPACE}|(?<!\\)[.,;]|\\text\{{\s*+[.,;]\s*\}})++")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_LAYOUT = re.compile(
    rf"""\\label\s*{_GROUP} | \\tag\*?\s*{_GROUP} | \\(?:nonumber|notag|qedhere|displaybreak|MoveEqLeft)(?![A-Za-z])
    | \\(?:begin|end)\{{(?:split|aligned|gathered|multlined)\}}(?:\[[tbc]\])? | \\vspace\*?{_GROUP}
    | \\hspace\*?(?:\{{\s*-[^{{}}]*\}}|(?P<gap>{_GROUP}))
    | \\(?:short)?intertext\s*{_GROUP} | \\(?:left|right)\s*\.""",
    re.VERBOSE,
)
# A reason, unlike a condition, does not change what is claimed.
_REASON = re.compile(
    r"\(?\\(?:text|mbox)\s*\{\s*+(\(?\s*(?:by|using|from)\b(?:[^{}$]|\{[^{}]*\})*)\}\)?[.,]?\s*$", re.I
)
_RANGE = re.compile(
    r"\\(?:text|mbox)\s*\{\s*+,?\s*(?:for all|for every|for any|for|whenever|if|when)\s*\}|\\forall(?![A-Za-z])"
)
_IMPLIES = re.compile(r"\\(?:implies|Rightarrow|Longrightarrow)(?![A-Za-z])")
_STRUCTURE = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\\\\*?(?:\[[-\d.]+\s*[a-z]+\])?|\\.|[][(){}&,]", re.DOTALL)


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
        kept, indent = _trimmed(self.rows[-1]), len(row) - len(_LEADING.sub("", row, count=1))
        self.rows[-1:] = [kept + _blank(self.rows[-1][len(kept) :] + between + row[:indent]), row[indent:]]


class Stated(NamedTuple):
    show: str
    givens: list[str]  # that the display itself adds, as in "for all x > 0"


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _trimmed(text: str) -> str:
    """Without the space and punctuation at its end."""
    return next((text[: found.start()] for found in _FILLER.finditer(text) if found.end() == len(text)), text)


def _without_layout(display: str) -> str:
    """A gap stays one, since it may part two formulas."""
    return _LAYOUT.sub(lambda found: r"\quad" + _blank(found[0][5:]) if found["gap"] else _blank(found[0]), display)


def _outermost(text: str, *, brackets: bool = False) -> Iterator[re.Match[str]]:
    """The row ends, column marks and commas that no group or environment encloses, nor any bracket if so asked."""
    depth, openers, closers = 0, ["{", *["(", "[", r"\{"] * brackets], ["}", *[")", "]", r"\}"] * brackets]
    for found in _STRUCTURE.finditer(text):
        depth += found[0] in openers or found[0].startswith(r"\begin{")
        depth -= found[0] in closers or found[0].startswith(r"\end{")
        if depth == 0 and found[0].startswith(("\\\\", "&", ",")):
            yield found


def _has_relation(text: str) -> bool:
    """Outside the braces, where a sum's range stands."""
    depth = 0
    for found in re.finditer(rf"({_RELATION})|\\.|[{{}}]", text):
        if found[1] and depth <= 0:
            return True
        depth += (found[0] == "{") - (found[0] == "}")
    return False


def _range_in(text: str) -> re.Match[str] | None:
    """The words that start one, after a formula and outside its cases."""
    depth = 0
    for found in re.finditer(rf"\\(?:(begin)|(end))\{{d?cases\}}|{_RANGE.pattern}", text):
        depth += bool(found[1]) - bool(found[2])
        if not depth and not found[2]:
            return found if _trimmed(text[: found.start()]) else None
    return None


def _continues(earlier: Equation, row: str, environment: str, error: InputError) -> bool:
    if _STARTS["link"].match(row) or _LEFT_OPEN.search(earlier.rows[-1]):
        return True
    if not _STARTS["sign"].match(row):
        if environment == "multline" or not _has_relation(row):
            raise error
        return False
    if environment == "multline" or not any(map(_has_relation, earlier.rows)) or not _has_relation(row):
        return True
    if "&" in row and row.partition("&")[0].strip():
        return False
    raise error


def _cells(row: str, environment: str, error: InputError) -> str:
    """The row without its column marks."""
    marks = [found.start() for found in _outermost(row) if found[0] == "&"]
    # Past the first pair of columns, a row holds another formula or a remark.
    gaps = marks[1::2]
    if environment == "eqnarray":
        is_joined = len(marks) < 2 or row[marks[0] + 1 : marks[1]].strip() or _STARTS["link"].match(row, marks[1])
        gaps = marks[2 if is_joined else 1 :]
    first, last = len(row) - len(row.lstrip("& \n")), len(_trimmed(row))
    if any(first < gap < last and not re.compile(rf"{_SPACE}*+(?:{_RANGE.pattern})").match(row, gap) for gap in gaps):
        raise error
    return " ".join(row[start + 1 : end] for start, end in pairwise([-1, *marks, len(row)]))


def equations(display: str, environment: str) -> list[Equation]:
    """An error's position is in the display."""
    labels = [(found.start(), found[1].strip()) for found in _LABEL.finditer(display)]
    text = _without_layout(display)
    breaks = [found.span() for found in _outermost(text) if found[0].startswith("\\\\")]
    if len(breaks) >= MOST_ROWS:
        raise InputError(f"the display has more than {MOST_ROWS:,} rows", text=display, position=breaks[-1][0])
    found, previous_end = list[Equation](), 0
    for start, end in zip([0, *(b for _, b in breaks)], [*(a for a, _ in breaks), len(text)], strict=True):
        row, reasons = text[start:end], []
        if reason := _REASON.search(row):
            row, reasons = row[: reason.start()] + _blank(reason[0]), [reason[1].strip()]
        at = start + len(row) - len(row.lstrip())
        if _trimmed(row):
            advice = "give each formula a row of its own"
            plain = _cells(
                row,
                environment,
                InputError("this row has several columns", suggestion=advice, text=display, position=at),
            )
            advice = "end the row before with an operator to go on, or else start a new display"
            unclear = InputError("this row can be read in two ways", suggestion=advice, text=display, position=at)
            if found and _continues(found[-1], row, environment, unclear):
                if _range_in(found[-1].rows[-1]):
                    advice = "put the range at the end of the last row, or in a `given`"
                    raise InputError("this row goes on after a range", suggestion=advice, text=display, position=at)
                found[-1].extend(text[previous_end:start], plain)
            else:
                found.append(Equation(start, [plain]))
            previous_end = end
        if found:
            found[-1].labels += [label for position, label in labels if start <= position < end]
            found[-1].reasons += reasons
    return found


def _compact(text: str) -> str:
    return re.sub(rf"{_SPACE}|\$", "", text)


def stated(text: str, givens: list[str]) -> Stated:
    """Splits off a range that the formula ends with, if words or the directives say that it is one."""
    text = _trimmed(text)
    known = set(map(_compact, givens))
    if found := _range_in(text):
        condition = text[found.end() :].strip()
        if _IMPLIES.search(condition):
            raise InputError("a range that holds an implication can be read in two ways", suggestion="use a `given`")
        return Stated(_trimmed(text[: found.start()]), [condition] * (_compact(condition) not in known))
    for found in list(_outermost(text, brackets=True))[-_MOST_COMMAS:]:
        if _compact(text[found.end() :]) in known:
            return Stated(_trimmed(text[: found.start()]), [])
    return Stated(text, [])
