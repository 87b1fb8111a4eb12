"""Expansion that goes on where the strict one stops, on a guess at what the author's commands mean."""

import re
from contextlib import suppress
from functools import cache

from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.arguments import Piece, visible
from lemmacheck.verify.trusted.claims.tex.expansion import Expansion
from lemmacheck.verify.trusted.claims.tex.macros import Macro, Macros
from lemmacheck.verify.trusted.claims.tex.packages import read_definitions

# What these nearly always mean, for a document whose definitions are in a class or a file that is missing.
_CUSTOMARY = r"""
    \R{}{\mathbb{R}} \RR{}{\mathbb{R}} \reals{}{\mathbb{R}} \Z{}{\mathbb{Z}} \N{}{\mathbb{N}} \E{}{\mathbb{E}}
    \EE{}{\mathbb{E}} \PP{}{\mathbb{P}} \Var{}{\operatorname{Var}} \tr{}{\operatorname{tr}} \Tr{}{\operatorname{tr}}
    \argmin{}{\operatorname{argmin}} \argmax{}{\operatorname{argmax}} \sign{}{\operatorname{sign}} \eps{}{\varepsilon}
    \norm{s o m}{\left\lVert #3 \right\rVert} \abs{s o m}{\left\lvert #3 \right\rvert} \Set{s m}{\{#2\}}
    \set{s m}{\{#2\}} \defeq{}{:=} \ac{m}{#1} \acs{m}{#1} \acl{m}{#1} \acp{m}{#1s} \footnotemark{o}{}
    \bgroup{}{} \egroup{}{} \aftergroup{}{} \mathpalette{m m}{#2} \raisebox{m o o m}{#4} \scalebox{m o m}{#3}
    \resizebox{s m m m}{#4} \makebox{o o m}{#3} \cancel{m}{#1} \bcancel{m}{#1} \xcancel{m}{#1} \hl{m}{#1}
    \colorbox{o m m}{#3} \parallel{}{\|} \addtocounter{m m}{} \stepcounter{m}{} \refstepcounter{m}{}
    \colonequals{}{:=} \equalscolon{}{=:} \vcentcolon{}{:} \numberthis{}{} \allowbreak{}{} \qed{}{}
    \gls{m}{\mathit{#1}} \llbracket{}{\mathbf{1}\{} \rrbracket{}{\}}
    \uncover{d<> m}{#2} \only{d<> m}{#2} \visible{d<> m}{#2} \alert{d<> m}{#2} \onslide{d<>}{} \pause{}{}
"""
_LEAST_ALLOWANCE, _GROWTH = 20_000, 100  # in pieces, so that a command which expands without end costs little
_PIECES_COPIED_FOR_ONE = 100  # in the time that one is expanded


@cache
def _customary() -> Macros:
    return read_definitions(_CUSTOMARY)


class _Lenient(Expansion):
    def __init__(self, text: str, macros: Macros, *, is_mathematics: bool = False) -> None:
        super().__init__(text, macros)
        self._is_in_dollars, self._length = is_mathematics, len(text)
        self._allowance = min(self._allowance, _LEAST_ALLOWANCE + _GROWTH * len(text))

    def macro(self, piece: Piece) -> Macro | None:
        """Of several definitions the last counts, and a command whose definition is not followed stays as it is."""
        if piece.text[0] != "\\" or piece.is_final:
            return None
        if piece.text == r"\given" and not ((own := self._macros.get("given")) and own.standing == "sure" and own.body):
            return Macro(r"\mid")
        macro = self.defined(piece.text[1:]) or _customary().get(piece.text[1:])
        if macro and not self._is_in_dollars and re.search(r"\\[a-z]*@(?!ifstar)", macro.body):
            return None  # it lays out the page
        return macro if macro and macro.standing != "unread" else None

    def as_mathematics(self, argument: list[Piece]) -> list[Piece]:
        if self._is_in_dollars or not argument:
            return argument
        return [Piece("$", argument[0].line), *argument, Piece("$", argument[-1].line)]

    def step(self, piece: Piece) -> None:
        stream = self._stream
        if piece.text in (r"\(", r"\)"):
            piece = piece._replace(text="$")
        if piece.text[0] not in "\\%" and piece.text.count("$") % 2:
            self._is_in_dollars = not self._is_in_dollars
        if piece.text[0] != "\\":
            super().step(piece)
            return
        self._allowance -= len(stream.pending) // _PIECES_COPIED_FOR_ONE
        before = stream.position, stream.line, stream.pending[:], len(self._done)
        try:
            if piece.text in (r"\renewcommand", r"\newcommand") and visible(stream.argument()):
                stream.argument()
            else:
                super().step(piece)
        except InputError:
            if self._allowance < 0:
                raise
            stream.position, stream.line, stream.pending, length = before
            self._done[length:] = [piece]
            self._allowance -= self._length  # it may have looked through the whole text


def expand_display(text: str, macros: Macros) -> str:
    """It raises InputError only for a command that expands without end."""
    return _Lenient(text, macros, is_mathematics=True).text()


def expand_prose(text: str, macros: Macros) -> str:
    with suppress(InputError):
        return _Lenient(text, macros).text()
    with suppress(InputError):
        return _Lenient(text, {}).text()
    return text
