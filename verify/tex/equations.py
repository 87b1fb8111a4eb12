"""From a display's rows to the formulas that it states. What is left out becomes blanks, so that lines are kept."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmacheck.verify.claims import InputError

_RELATION = r"(?::=|[<>=≤≥≠]|\\(?:[lg]eq?q?|[lg]eqslant|[lg]t|neq?|in|overset|stackrel|approx|[a-z]*sim)(?![A-Za-z]))"
_TIMES = r"(?:[/*]|\\(?:cdot|times)(?![A-Za-z]))"
_SPACE = r"(?:[\s&~]|\{\}|\\[,;:! ]|\\q?quad(?![A-Za-z]))"
_STARTS = {
    kind: re.compile(rf"{_SPACE}*{pattern}")
    for kind, pattern in (("link", f"(?:{_RELATION}|{_TIMES})"), ("sign", "[-+]"))
}
_LEFT_OPEN = re.compile(rf"(?:{_RELATION}|{_TIMES}|[-+]){_SPACE}*$")
_TRAILING = re.compile(rf"(?:{_SPACE}|(?<!\\)[.,;]|\\text\{{\s*[.,;]\s*\}})++$")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_LAYOUT = re.compile(
    rf"""\\label\s*{_GROUP} | \\tag\*?\s*{_GROUP} | \\(?:nonumber|notag|qedhere|displaybreak|MoveEqLeft)(?![A-Za-z])
    | \\(?:begin|end)\{{(?:split|aligned|gathered|multlined)\}}(?:\[[tbc]\])? | \\[hv]space\*?{_GROUP}
    | \\(?:short)?intertext\s*{_GROUP} | \\(?:left|right)\s*\.""",
    re.VERBOSE,
)
# A reason, unlike a condition, does not change what is claimed.
_REASON = re.compile(r"\(?\\(?:text|mbox)\s*\{\s*(\(?\s*(?:by|using|from)\b(?:[^{}$]|\{[^{}]*\})*)\}\)?[.,]?\s*$", re.I)
_RANGE = re.compile(
    r"\\(?:text|mbox)\s*\{\s*,?\s*(?:for all|for every|for any|for|whenever|if|when)\s*\}|\\forall(?![A-Za-z])"
)
_STRUCTURE = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\\\\*?(?:\[[-\d.]+\s*[a-z]+\])?|\\.|[][(){}&,]", re.DOTALL)


@dataclass
class Equation:
    start: int  # in the display
    text: str
    labels: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)


class Stated(NamedTuple):
    show: str
    givens: list[str]  # that the display itself adds, as in "for all x > 0"


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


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
    count = 1
    while count:
        text, count = re.subn(r"(?<!\\)\{[^{}]*\}", "", text)
    return bool(re.search(_RELATION, text))


def _continues(earlier: str, row: str, environment: str, error: InputError) -> bool:
    if _STARTS["link"].match(row) or _LEFT_OPEN.search(earlier):
        return True
    if not _STARTS["sign"].match(row):
        if environment == "multline" or not _has_relation(row):
            raise error
        return False
    if environment == "multline" or not _has_relation(earlier) or not _has_relation(row):
        return True
    if "&" in row and row.partition("&")[0].strip():
        return False
    raise error


def _cells(row: str, environment: str, error: InputError) -> str:
    """The row without its column marks."""
    marks = [found.start() for found in _outermost(row) if found[0] == "&"]
    # Past the first pair of columns, a row holds another formula or a remark.
    beyond = marks[2 if environment == "eqnarray" else 1 :]
    if beyond and row[: beyond[0]].strip("& \n") and _TRAILING.sub("", row[beyond[0] :]):
        if not re.match(rf"{_SPACE}*(?:{_RANGE.pattern})", row[beyond[0] :]):
            raise error
    for mark in marks:
        row = f"{row[:mark]} {row[mark + 1 :]}"
    return row


def equations(display: str, environment: str) -> list[Equation]:
    """An error's position is in the display."""
    labels = [(found.start(), found[1].strip()) for found in _LABEL.finditer(display)]
    text = _LAYOUT.sub(lambda found: _blank(found[0]), display)
    breaks = [found.span() for found in _outermost(text) if found[0].startswith("\\\\")]
    found: list[Equation] = []
    for start, end in zip([0, *(b for _, b in breaks)], [*(a for a, _ in breaks), len(text)], strict=True):
        row, reasons = text[start:end], []
        if reason := _REASON.search(row):
            row, reasons = row[: reason.start()] + _blank(reason[0]), [reason[1].strip()]
        at = start + len(row) - len(row.lstrip())
        if _TRAILING.sub("", row):
            advice = "give each formula a row of its own"
            plain = _cells(
                row,
                environment,
                InputError("this row has several columns", suggestion=advice, text=display, position=at),
            )
            advice = "end the row before with an operator to go on, or else start a new display"
            unclear = InputError("this row can be read in two ways", suggestion=advice, text=display, position=at)
            if found and _continues(found[-1].text, row, environment, unclear):
                earlier = found[-1]
                kept = _TRAILING.sub(lambda trailing: _blank(trailing[0]), earlier.text)
                earlier.text = kept + _blank(text[earlier.start + len(kept) : start]) + plain
            else:
                found.append(Equation(start, plain))
        if found:
            found[-1].labels += [label for position, label in labels if start <= position < end]
            found[-1].reasons += reasons
    return found


def _trimmed(text: str) -> str:
    return _TRAILING.sub("", text)


def stated(text: str, givens: list[str]) -> Stated:
    """Splits off a range that the formula ends with, if words or the directives say that it is one."""
    text = _trimmed(text)
    cases = [found.span() for found in re.finditer(r"\\begin\{d?cases\}.*?\\end\{d?cases\}", text, re.DOTALL)]
    for found in _RANGE.finditer(text):
        if _trimmed(text[: found.start()]) and not any(a < found.start() < b for a, b in cases):
            return Stated(_trimmed(text[: found.start()]), [text[found.end() :].strip()])
    known = {re.sub(rf"{_SPACE}|\$", "", given) for given in givens}
    for found in _outermost(text, brackets=True):
        if re.sub(_SPACE, "", text[found.end() :]) in known:
            return Stated(_trimmed(text[: found.start()]), [])
    return Stated(text, [])
