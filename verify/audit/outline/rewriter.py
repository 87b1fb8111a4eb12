"""The ground of the rewritings from LaTeX to plainer LaTeX, of which each round makes one."""

import re
from collections.abc import Collection, Iterator

from lemmacheck.verify.audit.outline.habits import glyphs, in_dollars
from lemmacheck.verify.audit.outline.skimming import Skimmer
from lemmacheck.verify.trusted.syntax.latex.tokens import END
from lemmacheck.verify.trusted.syntax.latex.vocabulary import CLOSERS


def braced_scripts(latex: str) -> str:
    """With braces round each script, and no blanks but those that end commands."""
    braced = re.sub(r"([_^])\s*(\\[A-Za-z]+|[^\s{\\])", r"\1{\2}", latex)
    return re.sub(r"(\\[A-Za-z]+)\s*|\s+", lambda found: f"{found[1]} " if found[1] else "", braced)


class Rewriter(Skimmer):
    def __init__(self, latex: str) -> None:
        super().__init__(glyphs(latex))
        self._source, self._length = in_dollars(latex), len(glyphs(latex)) - 1

    def _span(self, before: int, after: int) -> tuple[int, int]:
        end = self.glyph(after).start if after < self._length else len(self._source) - 2
        return self.glyph(before).end if before >= 0 else 1, end

    def _between(self, before: int, after: int) -> str:
        """What is typed between two symbols."""
        return self._source[slice(*self._span(before, after))].strip()

    def _replaced(self, before: int, after: int, text: str) -> str:
        start, end = self._span(before, after)
        return f"{self._source[1:start]} {text} {self._source[end:-2]}"

    def _script(self, mark: int) -> str:
        """What is typed in the script at this mark, without its braces."""
        is_braced = self.text(mark + 1) == "{"
        return self._between(mark + is_braced, self.after_script(mark) - is_braced)

    def _outermost(self, start: int, end: int) -> Iterator[int]:
        """The places of the symbols between these that no bracket or bar encloses."""
        while start < end:
            yield start
            start = self.after_group(start)

    def _until(self, place: int, stops: Collection[str] = ()) -> int:
        """The place of the first of the stops that nothing encloses, or else of the closing bracket."""
        while self.text(place) not in (*stops, *CLOSERS, END):
            place = self.after_group(place)
        return place

    def at(self, place: int) -> str | None:
        """The whole formula with the shorthand at this place written out, if there is any."""
        raise NotImplementedError

    def next_rewriting(self) -> str | None:
        return next(filter(None, map(self.at, range(self._length))), None)
