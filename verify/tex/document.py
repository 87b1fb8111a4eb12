"""Walks a document and the files that it includes, and finds its displays and the comments meant for lemmacheck."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lemmacheck.verify.claims_file import read_source
from lemmacheck.verify.tex.macros import DEFINERS, Macros, define
from lemmacheck.verify.tex.scanning import Scanner, Spot, Token

DISPLAYS = ("equation", "align", "flalign", "alignat", "gather", "multline", "eqnarray", "displaymath")
_VERBATIM = ("verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents", "tikzpicture")
_ADDRESSED = re.compile(r"[%\s]*lemmacheck\s*(:|$|(?=(given|define|constant|exists|uses|expect)\b))", re.IGNORECASE)
_OPENS_DISPLAY = re.compile(rf"\\\[|\$\$|\\begin\s*\{{(?:{'|'.join(DISPLAYS)})")
_CONDITIONAL = re.compile(r"\\(?:(if(?!f\b|thenelse)[a-z@]*)|(fi)|else)(?![A-Za-z])|\\.|%.*")


class Comment(NamedTuple):
    text: str
    spot: Spot
    macros: Macros


class Display(NamedTuple):
    environment: str  # empty if one of the document's own commands opens it
    body: str
    spot: Spot
    macros: Macros


class Title(NamedTuple):
    text: str


class Prose(NamedTuple):
    ends_paragraph: bool


Event = Comment | Display | Title | Prose


class Walk:
    def __init__(self, main: Path) -> None:
        self._main, self._open = main, list[Path]()
        self._scopes: list[Macros] = [{}]  # the definitions in force, in each open group
        self._has_ended = False

    def events(self, path: Path | None = None) -> Iterator[Event]:
        path = path or self._main
        self._open.append(path.resolve())
        scanner = Scanner(read_source(path), str(path))
        while not self._has_ended and (token := scanner.take()) and token[:2] != ("macro", "endinput"):
            if token.kind == "comment":
                yield from self._comment(scanner, token)
            elif token.kind == "macro":
                yield from self._command(scanner, token)
            elif token.kind == "mathmode_display" and token.name in (r"\[", "$$"):
                yield from self._display(scanner, token, "displaymath", r"\]" if token.name == r"\[" else "$$")
            elif token.kind == "mathmode_inline" and token.name == "$":
                # Here $$ ends one formula and starts the next.
                closed = re.compile(r"(?:\\.|%[^\n]*|[^$\\%\n]|\n(?![ \t]*\n))*+\$", re.DOTALL)
                scanner.position = found.end() if (found := closed.match(scanner.source, token.end)) else token.end
                yield Prose(False)
            else:
                self._group(opens=token.kind == "brace_open", closes=token.kind == "brace_close")
                yield Prose(token.name == "\n\n")
        self._open.pop()

    def _group(self, *, opens: bool, closes: bool) -> None:
        if opens:
            self._scopes.append(self._scopes[-1])
        elif closes and len(self._scopes) > 1:
            self._scopes.pop()

    def _comment(self, scanner: Scanner, token: Token) -> Iterator[Comment]:
        if found := _ADDRESSED.match(token.name):
            yield Comment(token.name[found.end() :], scanner.spot(token.start + 1 + found.end()), self._scopes[-1])

    def _command(self, scanner: Scanner, token: Token) -> Iterator[Event]:
        name = token.name
        if name in DEFINERS:
            self._scopes[-1] = dict(self._scopes[-1])
            define(scanner, name, self._scopes[-1])
            if name == "gdef":
                self._scopes = [{**scope, **self._scopes[-1]} for scope in self._scopes]
        elif name in ("newenvironment", "renewenvironment"):
            scanner.accept("*")
            for read in (scanner.argument, scanner.option, scanner.option, scanner.argument, scanner.argument):
                read()
        elif name == "begin":
            yield from self._environment(scanner, token)
        elif name == "end":
            self._has_ended = scanner.argument() == "document"
            self._group(opens=False, closes=True)
        elif name in ("input", "include", "subfile", "usepackage"):
            yield from self._included(scanner, token)
        elif name == "title":
            scanner.option()
            yield Title(scanner.argument())
        elif name == "verb":
            scanner.position += scanner.source.startswith("*", scanner.position)
            self._skip_past(scanner, token, scanner.source[scanner.position : scanner.position + 1], 1)
        elif name == "iffalse":
            self._skip_branch(scanner)
        elif (macro := self._scopes[-1].get(name)) and _OPENS_DISPLAY.search(macro.body or ""):
            yield Display("", "", scanner.spot(token.start), self._scopes[-1])
        else:
            self._group(opens=name == "begingroup", closes=name == "endgroup")
            yield Prose(name == "par")

    @staticmethod
    def _skip_past(scanner: Scanner, opener: Token, closer: str, offset: int = 0) -> None:
        if (end := scanner.source.find(closer, scanner.position + offset)) < 0:
            raise scanner.spot(opener.start).error(f"this is not closed by {closer}")
        scanner.position = end + len(closer)

    @staticmethod
    def _skip_branch(scanner: Scanner) -> None:
        depth = 1
        for found in _CONDITIONAL.finditer(scanner.source, scanner.position):
            depth += bool(found[1]) - bool(found[2])
            if depth == 0 or (depth == 1 and found[0] == r"\else"):
                scanner.position = found.end()
                return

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
            self._group(opens=True, closes=False)

    def _display(self, scanner: Scanner, opener: Token, kind: str, closer: str) -> Iterator[Event]:
        start = scanner.position
        while token := scanner.take():
            if token.kind == "comment":
                yield from self._comment(scanner, token)
            elif (token.kind, token.name) == ("mathmode_display", closer) or self._ends(scanner, token, closer):
                yield Display(kind, scanner.source[start : token.start], scanner.spot(start), self._scopes[-1])
                return
        raise scanner.spot(opener.start).error("this display is not closed")

    def _ends(self, scanner: Scanner, token: Token, name: str) -> bool:
        macro = self._scopes[-1].get(token.name)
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
        if token.name == "usepackage":
            paths = [path for name in names.split(",") if (path := folder / f"{name.strip()}.sty").is_file()]
            paths = [path for path in paths if path.resolve() not in self._open]
        else:
            paths = [path for path in (folder / f"{names}.tex", folder / names) if path.is_file()][:1]
            # Without braces it is most often one of TeX's own files.
            if not paths and not bare and names != "glyphtounicode":
                raise spot.error(f"there is no file {folder / names}", "it may hold definitions or claims")
        for path in paths:
            if path.resolve() in self._open:
                raise spot.error(f"{path} includes itself")
            depth = len(self._scopes)
            yield from self.events(path)
            self._has_ended = False
            # A package may open a group in a way that is not followed here.
            self._scopes[depth - 1 :] = self._scopes[-1:]
