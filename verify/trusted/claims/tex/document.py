"""Walks a document and the files that it includes, and finds its displays and the comments meant for lemmacheck."""

import os
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.tex.macros import DEFINERS, Macros
from lemmacheck.verify.trusted.claims.tex.scanning import Scanner, Spot, Token
from lemmacheck.verify.trusted.claims.tex.scopes import Scopes
from lemmacheck.verify.trusted.claims.toml_file import LARGEST_FILE, read_source
from lemmacheck.verify.trusted.syntax.limits import allow_deep_trees

DISPLAYS = ("equation", "align", "flalign", "alignat", "gather", "multline", "eqnarray", "displaymath")
_OTHER_DISPLAYS = ("IEEEeqnarray", "dmath", "dgroup", "empheq", "numcases", "subnumcases", "xalignat")
MOST_FILES = 1000  # each counts as often as it is included
_VERBATIM = ("verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents", "tikzpicture")
_KEYWORD = r"(?:given|define|constant|exists|uses|expect|witness|sweep|check\s*$)\b"
_ADDRESSED = re.compile(rf"%*+\s*+lemmacheck\s*+(:|$|(?={_KEYWORD}))", re.IGNORECASE)
_MISADDRESSED = re.compile(rf"%*+\s*+([\w -]{{7,13}}?)\s*+[-:;,]\s*+{_KEYWORD}")
# In it, $$ ends one formula and starts the next.
_INLINE = re.compile(r"(?:\\.|%[^\n]*|[^$\\%\n]|\n(?![ \t]*\n))*+\$", re.DOTALL)
_OPENS_DISPLAY = re.compile(rf"\\\[|\$\$|\\begin\s*\{{(?:{'|'.join(DISPLAYS)})")
# One that takes arguments in braces, as \ifthenelse does, has no \fi.
_CONDITIONAL = re.compile(
    r"\\(?:newif\s*+\\if|(?P<opens>if(?!f\b|(?:thenelse|toggle|bool|def|undef|str|blank)\w*+\s*\{)[A-Za-z@]*+)"
    r"|(?:(?P<closes>fi)|else)(?![A-Za-z])|.)|%.*"
)


class Comment(NamedTuple):
    text: str
    spot: Spot
    macros: Macros


class Display(NamedTuple):
    environment: str  # empty if it is of a kind that is not read
    body: str
    spot: Spot
    macros: Macros


class Title(NamedTuple):
    text: str


class Prose(NamedTuple):
    ends_paragraph: bool


Event = Comment | Display | Title | Prose


@lru_cache(maxsize=1024)
def _opens_display(body: str) -> bool:
    return bool(_OPENS_DISPLAY.search(body))


class Walk:
    def __init__(self, main: Path) -> None:
        self._main, self._open = main, list[Path]()
        self._scopes, self._opening_displays = Scopes(), set[str]()  # the document's own environments that do
        self._has_ended = self._is_global = self._takes_argument = False
        self._files = self._length = 0
        self._addressed: Token | None = None  # the latest comment, if it was meant for lemmacheck

    def events(self, path: Path | None = None) -> Iterator[Event]:
        allow_deep_trees()
        path = path or self._main
        self._open.append(path.resolve())
        scanner = Scanner(read_source(path), str(path))
        self._files, self._length = self._files + 1, self._length + len(scanner.source)
        while not self._has_ended and (token := scanner.take()) and token[:2] != ("macro", "endinput"):
            if token.kind == "comment":
                yield from self._comment(scanner, token)
                continue
            takes_argument, self._takes_argument = self._takes_argument, False
            if token.kind == "macro":
                yield from self._command(scanner, token)
            elif token.kind == "display" and token.name in (r"\[", "$$"):
                yield from self._display(scanner, token, "displaymath", r"\]" if token.name == r"\[" else "$$")
            else:
                if token.kind == "inline" and (found := _INLINE.match(scanner.source, token.end)):
                    scanner.position = found.end()
                elif token.kind == "open":
                    self._scopes.open(may_be_argument=takes_argument)
                elif token.kind == "close":
                    self._takes_argument = self._scopes.close()
                yield Prose(token.kind == "paragraph")
        self._open.pop()

    def _comment(self, scanner: Scanner, token: Token) -> Iterator[Comment]:
        """A directive that is passed over would leave a claim without its given."""
        earlier, self._addressed = self._addressed, None
        if found := _ADDRESSED.match(token.name):
            self._addressed = token
            yield Comment(
                token.name[found.end() :], scanner.spot(token.start + 1 + found.end()), self._scopes.snapshot()
            )
            return
        misspelt = _MISADDRESSED.match(token.name)
        runs_on = earlier and 0 < token.start - earlier.end < 80 and scanner.source[earlier.end : token.start].isspace()
        if (misspelt and get_close_matches(misspelt[1].lower(), ["lemmacheck"], cutoff=0.8)) or (
            earlier and runs_on and (earlier.name.rstrip()[-1] in ",;" or token.name.split()[:1] == ["given"])
        ):
            raise scanner.spot(token.start).error("this looks like a directive", "start it with `% lemmacheck:`")

    def _command(self, scanner: Scanner, token: Token) -> Iterator[Event]:
        name, scopes = token.name, self._scopes
        is_global, self._is_global = self._is_global, name == "global" or (self._is_global and name == "long")
        if name in DEFINERS:
            scopes.define(scanner, name, is_global=is_global or name in ("gdef", "xdef"))
        elif name in ("newenvironment", "renewenvironment"):
            self._new_environment(scanner)
        elif name == "begin":
            yield from self._environment(scanner, token)
        elif name == "end":
            self._has_ended = scanner.argument() == "document"
            scopes.close()
        elif name in ("input", "include", "subfile", "usepackage", "RequirePackage"):
            yield from self._included(scanner, token)
        elif name == "title":
            scanner.option()
            yield Title(scanner.argument())
        elif name == "verb":
            scanner.position += scanner.source.startswith("*", scanner.position)
            self._skip_past(scanner, token, scanner.source[scanner.position : scanner.position + 1], 1)
        elif name == "newif":
            scanner.argument()
        elif name == "iffalse":
            self._skip_branch(scanner, token)
        elif (macro := scopes.get(name)) and _opens_display(macro.body or ""):
            yield Display("", "", scanner.spot(token.start), {})
        else:
            if (found := _CONDITIONAL.match(scanner.source, token.start)) and found["opens"]:
                scopes.conditionals.append(True)
            elif name == "fi":
                del scopes.conditionals[-1:]
            elif name == "begingroup":
                scopes.open()
            elif name == "endgroup":
                scopes.close()
            self._takes_argument = name.isalpha()
            yield Prose(name == "par")

    def _new_environment(self, scanner: Scanner) -> None:
        scanner.accept("*")
        name, *_, opening, closing = (
            read() or ""
            for read in (scanner.argument, scanner.option, scanner.option, scanner.argument, scanner.argument)
        )
        self._scopes.unsettle(opening + closing, for_good=not scanner.is_package)
        if _opens_display(opening):
            self._opening_displays.add(name.removesuffix("*"))

    @staticmethod
    def _skip_past(scanner: Scanner, opener: Token, closer: str, offset: int = 0) -> None:
        if (end := scanner.source.find(closer, scanner.position + offset)) < 0:
            raise scanner.spot(opener.start).error(f"this is not closed by {closer}")
        scanner.position = end + len(closer)

    def _skip_branch(self, scanner: Scanner, opener: Token) -> None:
        depth = 1
        for found in _CONDITIONAL.finditer(scanner.source, scanner.position):
            depth += bool(found["opens"]) - bool(found["closes"])
            if depth == 0 or (depth == 1 and found[0] == r"\else"):
                scanner.position = found.end()
                self._scopes.conditionals += [False] * depth
                return
        # A package may hand it to another command, as \let does.
        if not scanner.is_package:
            raise scanner.spot(opener.start).error(r"this is not closed by \fi")

    def _environment(self, scanner: Scanner, token: Token) -> Iterator[Event]:
        name = scanner.argument()
        kind = name.removesuffix("*")
        if kind in _VERBATIM:
            self._skip_past(scanner, token, rf"\end{{{name}}}")
        elif kind in DISPLAYS:
            if kind == "alignat":
                scanner.argument()
            yield from self._display(scanner, token, kind, name)
        else:
            self._scopes.open()
            if kind in _OTHER_DISPLAYS or kind in self._opening_displays:
                yield Display("", "", scanner.spot(token.start), {})

    def _display(self, scanner: Scanner, opener: Token, kind: str, closer: str) -> Iterator[Event]:
        start = scanner.position
        while token := scanner.take():
            if token.kind == "comment":
                yield from self._comment(scanner, token)
            elif token[:2] == ("display", closer) or self._ends(scanner, token, closer):
                yield Display(kind, scanner.source[start : token.start], scanner.spot(start), self._scopes.snapshot())
                return
        raise scanner.spot(opener.start).error("this display is not closed")

    def _ends(self, scanner: Scanner, token: Token, name: str) -> bool:
        macro = self._scopes.get(token.name)
        if token.kind != "macro" or macro:
            return token.kind == "macro" and macro is not None and (macro.body or "").strip() == rf"\end{{{name}}}"
        return token.name == "end" and scanner.argument() == name

    def _included(self, scanner: Scanner, token: Token) -> Iterator[Event]:
        scanner.option()
        bare = re.compile(r"[ \t]+([\w./-]+)").match(scanner.source, scanner.position)
        scanner.position = bare.end() if bare else scanner.position
        names = (bare[1] if bare else scanner.argument()).strip()
        # As in TeX, paths start from the main file's folder.
        folder, spot = self._main.parent, scanner.spot(token.start)
        if token.name in ("usepackage", "RequirePackage"):
            paths = [path for name in names.split(",") if os.path.isfile(path := folder / f"{name.strip()}.sty")]
            paths = [path for path in paths if path.resolve() not in self._open]
        else:
            paths = [path for path in (folder / f"{names}.tex", folder / names) if os.path.isfile(path)][:1]
            # Without braces it is most often one of TeX's own files.
            if not paths and not bare and names != "glyphtounicode":
                raise spot.error(f"there is no file {folder / names}", "it may hold definitions or claims")
        for path in paths:
            if path.resolve() in self._open:
                raise spot.error(f"{path} includes itself")
            if self._files >= MOST_FILES or self._length > LARGEST_FILE:
                raise spot.error(f"the document includes more than {MOST_FILES:,} files, or {LARGEST_FILE >> 20} MB")
            depth, conditionals = self._scopes.depth, len(self._scopes.conditionals)
            yield from self.events(path)
            del self._scopes.conditionals[conditionals:]
            self._has_ended = False
            self._scopes.keep_at(depth)
