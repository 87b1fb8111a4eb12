"""What stands in a display beside its formulas. It becomes blanks, so that all else keeps its position."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.scanning import Scanner

RELATION = (
    r"(?::=|=:|[<>=≤≥≠]|\\(?:[lg]eq?q?|[lg]eqslant|[lg]t|neq?|in|notin|approx|[a-z]*sim|simeq|equiv|asymp|ll|gg"
    r"|(?:prec|succ)(?:eq|curlyeq)?|su[bp]set(?:eq)?|propto|[cC]oloneqq?|eqqcolon|triangleq|doteq)(?![A-Za-z]))"
)
_LENGTH = r"-?\s*[\d.]+\s*[a-z]{2}"
_NEXT = re.compile(
    rf"""\\(?P<command>label|tag|vspace|hspace|mspace|(?:short)?intertext|condition|overset|stackrel|underset
        |underbrace|overbrace|underbracket|overbracket)(?![A-Za-z])\*?
    | (?P<cases>\\left\s*\\\{{\s*\\begin\{{(?P<inner>array|aligned|matrix)\}}(?:\s*\{{[lcr\s]*\}})?)
    | (?P<invisible>\\left\s*\.)
    | (?P<range>\\(?:text(?:rm|normal|up|it)?|mbox)\s*\{{[\s~,]*
        (?:for(?:\ all|\ every|\ any|\ each)?|when(?:ever)?|if)[\s~]*) \$(?P<bound>[^$]*)\$[\s.,]*\}}
    | (?P<kern>\\(?:m?kern|[mh]skip)\s*{_LENGTH})
    | (?P<layout>\\(?:nonumber|notag|qedhere|hfill|IEEE(?:no|yes)(?:sub)?number\*?|IEEEQEDhereeqn)(?![A-Za-z])
        | \\(?:displaybreak|MoveEqLeft)(?![A-Za-z])(?:\[[\d.]+\])? | \\(?:left|right|[bB]igg?[lr]?)\s*\.
        | \\(?:begin|end)\{{(?:split|aligned|gathered|multlined)\}}(?:\[[tbc]\])?
        | \\begin\{{alignedat\}}\s*\{{\d+\}} | \\end\{{alignedat\}})
    | \\.""",
    re.VERBOSE | re.DOTALL,
)
_SIZED = re.compile(r"\\(?:(?P<left>left)|right)(?![A-Za-z])(?P<bar>\s*(?:\||\\r?vert\b)(?P<subscript>\s*_)?)?")
_DEFINES = re.compile(r"(?i)def[a-z]*\.?|\\(?:Delta|triangle|bigtriangleup|vartriangle)")
_FONTS = re.compile(r"\\(?:text[a-z]*|math[a-z]+|mbox|rm|it|sf|script[a-z]*style)(?![A-Za-z])|[{}$\s]")


class Note(NamedTuple):
    # A mark stands over or under a relation, and a brace under or over a term.
    kind: Literal["label", "tag", "intertext", "mark", "brace"]
    text: str
    position: int  # of a mark's relation, or else of its command
    subject: str = ""  # the relation that a mark is on, or the term that a brace spans


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def without_fonts(text: str) -> str:
    return _FONTS.sub("", text)


class _Undecorating:
    def __init__(self, text: str) -> None:
        self._scanner, self.characters = Scanner(text), list(text)
        self._replaced: set[int] = set()  # where the stretches start that were replaced ahead of the scanner

    def _replace(self, start: int, end: int, text: str = "") -> None:
        """Writes the text over the first characters of the stretch that are not line ends, and blanks the others."""
        letters = iter(text)
        self.characters[start:end] = ("\n" if old == "\n" else next(letters, " ") for old in self.characters[start:end])

    def _stacked(self, start: int, command: str) -> Iterator[Note]:
        scanner = self._scanner
        mark, middle = scanner.argument(), scanner.position
        base, end = scanner.argument(), scanner.position
        if (
            re.fullmatch(r"\s*\\(?:max|min|sup|inf|lim|sum|arg|operatorname|math[a-z]+|text)[^\n]*", base)
            and command[0] == "u"
        ):
            self._replace(start, end, f"{base.strip()}_{{{mark}}}".replace("\n", " "))
        elif sign := re.fullmatch(rf"[\s{{]*({RELATION}|\\(?:implies|iff|[A-Za-z]*arrow|to))[\s}}]*", base):
            position = scanner.source.index(sign[1], middle)
            is_definition = sign[1] == "=" and _DEFINES.fullmatch(without_fonts(mark))
            self._replace(start, end)
            self._replace(position - bool(is_definition), end, ":=" if is_definition else sign[1])
            if not is_definition:
                yield Note("mark", mark, position, sign[1])
        else:
            scanner.position = middle

    def _brace(self, start: int) -> Iterator[Note]:
        scanner = self._scanner
        scanner.option()
        middle, term, after = scanner.position, scanner.argument(), scanner.position
        self._replace(start, middle)
        if scanner.accept("_") or scanner.accept("^"):
            yield Note("brace", scanner.argument(), start, term)
            self._replace(after, scanner.position)
        scanner.position = middle

    def _command(self, start: int, command: str) -> Iterator[Note]:
        scanner = self._scanner
        if command.endswith(("set", "rel")):
            yield from self._stacked(start, command)
        elif "brac" in command:
            yield from self._brace(start)
        else:
            scanner.option()
            argument = scanner.argument().strip()
            # A gap stays one, since it may part two formulas.
            is_gap = command in ("hspace", "mspace") and not argument.startswith("-") and not argument.endswith("mu")
            if command == "condition" and (inner := re.fullmatch(r"\$([^$]*)\$[\s.,]*", argument)):
                self._replace(start, scanner.position, r"&\text{if}" + inner[1].replace("\n", " "))
            elif command == "condition":
                self._replace(start, start + len(r"\condition"), r"&    \text")
            else:
                self._replace(start, scanner.position, r"\quad" * is_gap)
            for kind in ("label", "tag", "intertext"):
                if command.endswith(kind):
                    yield Note(kind, argument, start)

    def _cases(self, opening: re.Match[str]) -> None:
        """A brace before an array, with nothing after it, sets cases."""
        closing = re.compile(rf"\\end\{{{opening['inner']}\}}\s*\\right\s*\.").search(opening.string, opening.end())
        if closing:
            self._replace(*opening.span(), r"\begin{cases}")
            self._replace(*closing.span(), r"\end{cases}")
            self._replaced.add(closing.start())

    def _invisible(self, start: int, end: int) -> None:
        """Unless it takes up a bracket of an earlier row, its bar means "given", or with a subscript "taken at"."""
        source, depth = self._scanner.source, 1
        is_resumed = re.compile(r"\\right\s*\.").search(source, 0, start)
        for found in () if is_resumed else _SIZED.finditer(source, end):
            depth += 1 if found["left"] else -1
            if depth == 0:
                if found["subscript"]:
                    return
                if found["bar"]:
                    self._replace(*found.span(), r"\mid")
                break
        self._replace(start, end)

    def notes(self) -> Iterator[Note]:
        scanner = self._scanner
        while found := _NEXT.search(scanner.source, scanner.position):
            scanner.position = found.end()
            if found.start() in self._replaced:
                scanner.position = scanner.source.index(".", found.start()) + 1
            elif found["command"] and self.characters[found.start()] == "\\":
                yield from self._command(found.start(), found["command"])
            elif found["range"]:
                self._replace(*found.span(), f"{found['range']}}}{found['bound']}".replace("\n", " "))
            elif found["invisible"]:
                self._invisible(*found.span())
            elif found["cases"]:
                self._cases(found)
            elif found["layout"] or found["kern"]:
                is_gap = found["kern"] and "-" not in found[0] and not found[0].endswith("mu")
                self._replace(*found.span(), r"\quad" * bool(is_gap))


def undecorated(display: str) -> tuple[str, list[Note]]:
    """The display's formulas alone, and its notes. An error's position is in the display."""
    work = _Undecorating(display)
    try:
        notes = list(work.notes())
    except InputError as error:
        raise InputError(error.message, text=display, position=error.position) from None
    return "".join(work.characters), notes
