"""A display's rows, and the patterns that stand between its formulas."""

import re
from collections.abc import Iterator

from lemmacheck.verify.trusted.claims.model import InputError

MOST_ROWS = 1000
SPACE = r"(?:[\s&~]|\{\}|\\[,;:! ]|\\q?quad(?![A-Za-z]))"
CONNECTIVE = r"\\(?:implies|iff|Rightarrow|Longrightarrow|Leftrightarrow|Longleftrightarrow)(?![A-Za-z])"
TEXT = r"\\(?:text(?:rm|normal|up|it)?|mbox|mathrm)\s*\{"
RANGE_WORDS = r"(?:for (?:all|every|any|each)|for|whenever|if|when)"
RANGE = rf"{TEXT}[\s~]*(?:,[\s~]*)?{RANGE_WORDS}[\s~]*\}}|\\forall(?![A-Za-z])"
_FILLER = re.compile(rf"(?:{SPACE}|(?<!\\)[.,;]|\\text\{{\s*[.,;]\s*\}})+")
_STRUCTURE = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\\\\*?(?:\[[-\d.]+\s*\\?[a-z]+\])?|\\.|[][(){}&,]", re.DOTALL)


def trimmed(text: str) -> str:
    """Without the space and punctuation at its end."""
    return next((text[: found.start()] for found in _FILLER.finditer(text) if found.end() == len(text)), text)


def outermost(text: str, *, brackets: bool = False) -> Iterator[re.Match[str]]:
    """The row ends, column marks and commas that no group or environment encloses, nor any bracket if so asked."""
    depth, openers, closers = 0, ["{", *["(", "[", r"\{"] * brackets], ["}", *[")", "]", r"\}"] * brackets]
    for found in _STRUCTURE.finditer(text):
        depth += found[0] in openers or found[0].startswith(r"\begin{")
        depth -= found[0] in closers or found[0].startswith(r"\end{")
        if depth == 0 and found[0].startswith(("\\\\", "&", ",")):
            yield found


def row_spans(text: str) -> list[tuple[int, int]]:
    breaks = [found.span() for found in outermost(text) if found[0].startswith("\\\\")]
    if len(breaks) >= MOST_ROWS:
        raise InputError(f"the display has more than {MOST_ROWS:,} rows", text=text, position=breaks[-1][0])
    return list(zip([0, *(end for _, end in breaks)], [*(start for start, _ in breaks), len(text)], strict=True))
