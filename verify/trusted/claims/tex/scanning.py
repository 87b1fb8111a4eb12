"""LaTeX source as tokens and arguments.

No tree is built, since a definition such as \\newcommand{\\be}{\\begin{equation}} would derail it.
"""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError

_BLANKS = re.compile(r"[ \t]*(?:\n(?![ \t]*\n)[ \t]*)?")
_TOKEN = re.compile(
    r"""(?P<display>\\[][]|\$\$) | (?P<inline>\$) | (?P<macro>\\(?:[A-Za-z]+|.))
    | (?P<comment>%[^\n]*) | (?P<open>\{) | (?P<close>\}) | (?P<paragraph>\n\s*\n) | (?P<text>[^][\\$%{}\n]+|.)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str  # the name of a group of _TOKEN
    name: str  # without the backslash of a macro, or the percent sign of a comment
    start: int
    end: int


@lru_cache(maxsize=16)
def _line_starts(source: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer("\n", source))]


class Spot(NamedTuple):
    """A place in a file."""

    file: str
    source: str
    offset: int

    @property
    def line(self) -> int:
        return bisect_right(_line_starts(self.source), self.offset)

    def below(self, lines: int) -> "Spot":
        """The start of a later line, or the spot itself."""
        starts = _line_starts(self.source)
        return self._replace(offset=starts[min(self.line + lines, len(starts)) - 1]) if lines else self

    def error(self, message: str, advice: str = "") -> InputError:
        return InputError(message, suggestion=advice).point_at(self.file, self.source, self.offset)


class Scanner:
    def __init__(self, source: str, file: str = "") -> None:
        self.source, self.file, self.position = source, file, 0
        self._as_written = source
        self._untouched = len(source)  # how many characters at the end are as written
        self._splices: list[tuple[int, Spot]] = []  # where each stretch that differs starts, here and in the file
        self.nested_splices = 0  # since the scanner last stood in text that is as written

    @property
    def is_package(self) -> bool:
        return self.file.endswith(".sty")

    def spot(self, offset: int | None = None) -> Spot:
        """The place in the file. What a command expanded to lies at the command, or at the start of a later line."""
        offset = self.position if offset is None else offset
        if not self._splices or offset < self._splices[0][0]:
            return Spot(self.file, self._as_written, offset)
        if (remaining := len(self.source) - offset) <= self._untouched:
            return Spot(self.file, self._as_written, len(self._as_written) - remaining)
        start, origin = self._splices[bisect_right(self._splices, offset, key=lambda splice: splice[0]) - 1]
        return origin.below(self.source.count("\n", start, offset))

    def splice(self, start: int, end: int, text: str) -> None:
        """Puts a text with as many lines in place of a stretch of the source, and goes on from its start."""
        if len(self.source) - start <= self._untouched:
            self._splices.append((start, self.spot(start)))
            self.nested_splices = 0
        self.nested_splices += 1
        self._untouched = min(self._untouched, len(self.source) - end)
        self.source, self.position = self.source[:start] + text + self.source[end:], start

    def peek(self, *, singly: bool = False) -> Token | None:
        """Ordinary characters come in runs, or else `singly`, as TeX takes them for an argument."""
        blanks = _BLANKS.match(self.source, self.position)
        found = _TOKEN.match(self.source, blanks.end() if blanks else self.position)
        if not found or not (kind := found.lastgroup):
            return None
        start, end = found.span(kind)
        end = start + 1 if singly and kind == "text" else end
        return Token(kind, self.source[start + (kind in ("macro", "comment")) : end], start, end)

    def take(self, *, singly: bool = False) -> Token | None:
        token = self.peek(singly=singly)
        self.position = token.end if token else len(self.source)
        return token

    def accept(self, character: str) -> bool:
        token = self.peek(singly=True)
        return bool(token and token[:2] == ("text", character) and self.take(singly=True))

    def _until(self, kind: str, name: str, start: int) -> str:
        opened, depth = self.position, 0
        while token := self.take():
            if depth == 0 and token[:2] == (kind, name):
                return self.source[opened : token.start]
            depth += (token.kind == "open") - (token.kind == "close")
        raise self.spot(start).error("this bracket is not closed")

    def argument(self) -> str:
        """A group without its braces, or one token."""
        token = self.take(singly=True)
        while token and token.kind == "comment":
            token = self.take(singly=True)
        if token is None:
            raise self.spot().error("an argument is missing")
        if token.kind == "open":
            return self._until("close", "}", token.start)
        return self.source[token.start : token.end]

    def skip_past(self, closer: str, opened_at: int) -> None:
        if (end := self.source.find(closer, self.position)) < 0:
            raise self.spot(opened_at).error(f"this is not closed by {closer}")
        self.position = end + len(closer)

    def option(self) -> str | None:
        return self._until("text", "]", self.position - 1) if self.accept("[") else None
