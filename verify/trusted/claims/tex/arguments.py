"""A stream of TeX's tokens, from which a command takes its arguments. Each token remembers its line."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.macros import Macro, Parameter
from lemmacheck.verify.trusted.syntax.limits import LONGEST_FORMULA

_SPECIAL = r"\\@if(?:star|nextchar)|\\[A-Za-z]+|\\.|%[^\n]*|#[1-9#]|\s+"
_SINGLE = re.compile(rf"{_SPECIAL}|.", re.DOTALL)
_RUN = re.compile(rf"{_SPECIAL}|[^\\%#\n]+|.", re.DOTALL)
TRUE, FALSE, NO_VALUE = r"\BooleanTrue", r"\BooleanFalse", r"\NoValue"


class Piece(NamedTuple):
    text: str
    line: int  # counted from the start of the stream
    is_final: bool = False  # whether it keeps its built-in meaning, whatever the document has defined since


@lru_cache(maxsize=4096)
def _split(text: str) -> tuple[str, ...]:
    return tuple(_SINGLE.findall(text))


def pieces(text: str, line: int) -> list[Piece]:
    return [Piece(part, line) for part in _split(text)]


def visible(found: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in found if not _is_blank(piece))


def _is_blank(piece: Piece) -> bool:
    return piece.text.isspace() or piece.text[0] == "%"


def rendered(found: Iterable[Piece], lines: int, *, padding: str = "\n") -> str:
    """The pieces as a text with so many line ends, and each piece on its own line where their order allows that."""
    parts, line = [""], 0
    for text, wanted, _ in found:
        if wanted > line:
            parts.append("\n" * (wanted - line))
            line = wanted
        elif text[0].isalpha() and parts[-1][:1] == "\\" and parts[-1][-1].isalpha():
            parts.append(" ")  # or a command's name would run into the letters after it
        parts.append(text + "\n" if text[0] == "%" else text)
        line += text[0] == "%"
    return "".join(parts) + padding * (lines - line)


class Stream:
    def __init__(self, source: str, position: int = 0) -> None:
        self._source, self.position, self.line = source, position, 0
        self.pending: list[Piece] = []  # what was put back, with the next piece last

    def take(self, *, in_runs: bool = False) -> Piece | None:
        if self.pending:
            return self.pending.pop()
        if not (found := (_RUN if in_runs else _SINGLE).match(self._source, self.position)):
            return None
        self.position, text = found.end(), found[0]
        if "\n" in text:
            self.line += text.count("\n")
            text = "\\ " if text[0] == "\\" else text.rpartition("\n")[2] or " "
        return Piece(text, self.line)

    def put_back(self, found: Sequence[Piece]) -> None:
        self.pending += reversed(found)

    def accept(self, text: str) -> bool:
        """Takes the next piece that is not blank if it is this one, and otherwise takes nothing."""
        before = self.position, self.line
        held = list[Piece]()
        while True:
            was_pending, piece = bool(self.pending), self.take()
            held += [piece] if piece and was_pending else []
            if piece is None or not _is_blank(piece):
                break
        if piece and piece.text == text:
            return True
        self.position, self.line = before
        self.put_back(held)
        return False

    def next_visible(self) -> Piece:
        while piece := self.take():
            if not _is_blank(piece):
                return piece
        raise InputError("an argument is missing")

    def until(self, closer: str, opener: str = "") -> list[Piece]:
        """Takes all up to the closer, and the closer. Braces hide one, and so does another opener."""
        found, depth, ending = list[Piece](), 0, [part for part in _split(closer) if not part.isspace()]
        while piece := self.take():
            if depth == 0 and [piece.text] == ending:
                return found
            depth += piece.text == "{" or (piece.text == opener != closer)
            depth -= piece.text == "}" or (bool(opener) and piece.text == closer and depth > 0)
            found.append(piece)
            if depth == 0 and len(ending) > 1 and [each.text for each in found[-len(ending) :]] == ending:
                return found[: -len(ending)]
        raise InputError(f"an argument is not closed by {closer}")

    def argument(self) -> list[Piece]:
        """A group without its braces, or one piece."""
        piece = self.next_visible()
        if piece.text == "}":
            raise InputError("an argument is missing")
        return self.until("}") if piece.text == "{" else [piece]

    def _matched(self, parameter: Parameter, line: int) -> list[Piece]:
        kind, opener, closer, default, _ = parameter
        if kind == "required":
            return self.until(closer) if closer else self.argument()
        if kind == "literal":
            if not all(self.accept(part) for part in _split(opener) if not part.isspace()):
                raise InputError(f"{opener} should follow a command here")
            return []
        is_given = self.accept(opener)
        if kind == "flag":
            return [Piece(TRUE if is_given else FALSE, line)]
        if not is_given:
            return pieces(NO_VALUE if default is None else default, line)
        return self.argument() if kind == "script" else self.until(closer, opener * (opener == "("))

    def applied(self, macro: Macro, line: int) -> list[Piece]:
        """The macro's body, with the arguments that it takes from the stream."""
        taken = [(parameter, self._matched(parameter, line)) for parameter in macro.parameters]
        arguments = [argument for parameter, argument in taken if parameter.is_numbered]
        values = {f"#{k}": argument for k, argument in enumerate(arguments, start=1)}
        body: list[Piece] = []
        for part in _split(macro.body):
            body += values.get(part, [Piece("#" if part == "##" else part, line, macro.is_primitive)])
            if len(body) > LONGEST_FORMULA:
                raise InputError(f"a command expands without end, or to more than {LONGEST_FORMULA:,} characters")
        return body
