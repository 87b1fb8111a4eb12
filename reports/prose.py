"""Formulas, and sentences with formulas between dollars, made ready for a typesetter."""

import re
from collections.abc import Callable

from lemmacheck.reports import latex
from lemmacheck.reports.content import Formula, Prose
from lemmacheck.reports.wording import without_calls_of_between

Typesetter = Callable[[str], str | None]

# Pandoc's rule, by which "$5 and $10" has no formula.
_FORMULA = r"(?<![\\$])\$(?![\s$])((?:\\.|[^$\\])+)(?<!\s)\$(?![\d$])"
_SENTENCE_END = re.compile(rf"{_FORMULA}|(?P<stop>(?<!\b\w)(?<!\b(?:Eq|al|cf|vs))[.?!])\s+(?=[^a-z\d])")
_SHORTEST_OPENING, _LONGEST_OPENING = 40, 320  # characters


class Setter:
    def __init__(self, typeset: Typesetter) -> None:
        self._typeset = typeset

    def formula(self, text: str, source: str) -> Formula:
        pieces = [self._typeset(piece) or "" for piece in latex.pieces(source)]
        return Formula(without_calls_of_between(text) or source, pieces if all(pieces) else [])

    def optional(self, text: str, source: str) -> Formula | None:
        return self.formula(text, source) if text or source else None

    def prose(self, words: str) -> Prose:
        """A formula that cannot be typeset is shown as it was written."""
        parts = enumerate(re.split(_FORMULA, words))
        return [self.formula(part, part) if k % 2 else part.replace(r"\$", "$") for k, part in parts if part]

    def either(self, plain: str, typeset: str) -> Prose:
        """Words that the record has in two spellings. The plain one is shown unless all of the other can be set."""
        words = self.prose(typeset)
        is_set = words and all(isinstance(part, str) or part.pieces for part in words)
        return words if is_set else [plain] * bool(plain)


def opening(words: str) -> str:
    """The first sentence, and the next if the first says little."""
    ends = [found.end("stop") for found in _SENTENCE_END.finditer(words[:_LONGEST_OPENING]) if found["stop"]]
    if len(words) <= _LONGEST_OPENING:
        ends.append(len(words))
    end = next((end for end in ends if end >= _SHORTEST_OPENING), max(ends, default=0))
    return " ".join(words[:end].split()) if end else " ".join(words[:_LONGEST_OPENING].split()[:-1]) + " …"
