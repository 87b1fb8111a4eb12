"""Exact numbers from the cells of a spreadsheet."""

import re
from fractions import Fraction
from functools import lru_cache

from lemmacheck.numerics.templates.sample import Exact

MARKS = ".,"
_LONGEST = 1000
_TRUTH = {
    "true": 1,
    "false": 0,
    "yes": 1,
    "no": 0,
    "истина": 1,
    "ложь": 0,
    "wahr": 1,
    "falsch": 0,
    "vrai": 1,
    "faux": 0,
}
_PLAIN = str.maketrans({"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})


def _pattern(mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[ '{MARKS.replace(mark, '')}])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(
        rf"(?P<sign>[-+]?)(?=[{mark}]?\d)(?P<whole>{grouped}|\d*)(?:[{mark}](?P<part>\d*))?"
        r"(?:e(?P<exponent>[-+]?\d{1,3}))?(?P<percent> ?%)?",
        re.ASCII,
    )


_DECIMAL = {mark: _pattern(mark) for mark in MARKS}


@lru_cache(maxsize=1 << 16)
def number(cell: str, mark: str) -> Exact | None:
    """The cell's value if `mark` is the decimal mark; the other mark may then group thousands."""
    text = cell.translate(_PLAIN).lower().removeprefix("'")
    if len(text) > _LONGEST:
        return None
    if text in _TRUTH:
        return _TRUTH[text]
    if text.startswith("(") and text.endswith(")"):  # a negative amount in an accounting format
        text = "-" + text[1:-1]
    if re.fullmatch(r"[-+]?\d+/0*[1-9]\d*", text, re.ASCII):
        value = Fraction(text)
    elif found := _DECIMAL[mark].fullmatch(text):
        whole = re.sub(r"\D", "", found["whole"])
        value = Fraction(f"{found['sign']}0{whole}.{found['part'] or 0}e{found['exponent'] or 0}")
        value /= 100 if found["percent"] else 1
    else:
        return None
    return value.numerator if value.denominator == 1 else value


def is_number(cell: str) -> bool:
    return any(number(cell, mark) is not None for mark in MARKS)
