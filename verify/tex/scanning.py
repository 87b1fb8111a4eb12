"""LaTeX source as tokens and arguments.

pylatexenc's tokens are used and not its tree, which a definition such as \\newcommand{\\be}{\\begin{equation}} derails.
"""

from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream

from lemmacheck.verify.claims import InputError


class Token(NamedTuple):
    kind: str  # macro, comment, char, brace_open, brace_close, mathmode_inline, mathmode_display or specials
    name: str
    start: int
    end: int


class Spot(NamedTuple):
    """A place in a file."""

    file: str
    source: str
    offset: int

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.offset) + 1

    def error(self, message: str, advice: str = "") -> InputError:
        return InputError(message, suggestion=advice).point_at(self.file, self.source, self.offset)


class Scanner:
    def __init__(self, source: str, file: str = "") -> None:
        self.source, self.file, self.position = source, file, 0
        # The line ends keep a final backslash from running off the text.
        self._walker = LatexWalker(source + "\n\n", tolerant_parsing=True)
        self._state = self._walker.make_parsing_state()

    def spot(self, offset: int | None = None) -> Spot:
        return Spot(self.file, self.source, self.position if offset is None else offset)

    def peek(self) -> Token | None:
        try:
            found = self._walker.get_token(self.position, environments=False, parsing_state=self._state)
        except LatexWalkerEndOfStream:
            return None
        name = found.arg if isinstance(found.arg, str) else found.arg.specials_chars
        # The space after a command or a comment is left where it is, so that lines can be counted.
        length = len(name) + 1 if found.tok in ("macro", "comment") else found.len
        return Token(found.tok, name, found.pos, found.pos + length) if found.pos < len(self.source) else None

    def take(self) -> Token | None:
        token = self.peek()
        self.position = token.end if token else len(self.source)
        return token

    def accept(self, character: str) -> bool:
        token = self.peek()
        return bool(token and token.kind == "char" and token.name == character and self.take())

    def _until(self, kind: str, name: str, start: int) -> str:
        opened, depth = self.position, 0
        while token := self.take():
            if depth == 0 and (token.kind, token.name) == (kind, name):
                return self.source[opened : token.start]
            depth += (token.kind == "brace_open") - (token.kind == "brace_close")
        raise self.spot(start).error("this bracket is not closed")

    def argument(self) -> str:
        """A group without its braces, or one token."""
        token = self.take()
        while token and token.kind == "comment":
            token = self.take()
        if token is None:
            raise self.spot().error("an argument is missing")
        if token.kind == "brace_open":
            return self._until("brace_close", "}", token.start)
        return self.source[token.start : token.end]

    def option(self) -> str | None:
        return self._until("char", "]", self.position - 1) if self.accept("[") else None
