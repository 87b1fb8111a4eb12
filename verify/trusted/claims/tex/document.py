"""Walks a document and the files that it includes, and finds its displays, its prose and its directives."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from lemmacheck.verify.trusted.claims.confinement import confined, note_read
from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex import files
from lemmacheck.verify.trusted.claims.tex.arguments import Stream, rendered
from lemmacheck.verify.trusted.claims.tex.comments import directives_start, refuse_lookalike
from lemmacheck.verify.trusted.claims.tex.events import Boundary, Comment, Display, Event, Mistake, Prose, Title
from lemmacheck.verify.trusted.claims.tex.expansion import expand
from lemmacheck.verify.trusted.claims.tex.macros import DEFINERS, ENVIRONMENT_DEFINERS, Macro, read_environment
from lemmacheck.verify.trusted.claims.tex.packages import commands_of
from lemmacheck.verify.trusted.claims.tex.scanning import Scanner, Spot, Token
from lemmacheck.verify.trusted.claims.tex.scopes import Scopes
from lemmacheck.verify.trusted.claims.tex.structure import DISPLAYS, Structure, with_environments
from lemmacheck.verify.trusted.claims.toml_file import LARGEST_FILE
from lemmacheck.verify.trusted.syntax.limits import DEEPEST_NESTING, allow_deep_trees

MOST_FILES = 1000  # each counts as often as it is included
MOST_MISTAKES = 200  # each may cost a pass over the rest of its file
_MOST_COPYING = 4 << 30  # characters, since each command that is expanded in place copies its file
_VERBATIM = ("verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents", "tikzpicture")
_FLOATS = ("figure", "wrapfigure", "subfigure", "sidewaysfigure")
# In it, $$ ends one formula and starts the next.
_INLINE = re.compile(r"(?:\\.|%[^\n]*|[^$\\%\n]+|\n(?![ \t]*\n))*", re.DOTALL)
_IN_BRACKETS = re.compile(r"(?:\\[^()]|[^\\\n]|\n(?![ \t]*\n))*\\\)")
# One that takes arguments in braces, as \ifthenelse does, has no \fi.
_CONDITIONAL = re.compile(
    r"\\(?:newif\s*\\if|(?P<opens>if(?!f\b|(?:thenelse|toggle|bool|def|undef|str|blank)\w*\s*\{)[A-Za-z@]*)"
    r"|(?:(?P<closes>fi)|else)(?![A-Za-z])|.)|%.*"
)
_NOT_PROSE = frozenset((*DEFINERS, *ENVIRONMENT_DEFINERS, *files.INCLUDERS, *files.PACKAGE_LOADERS)) | {
    "begin",
    "end",
    "title",
    "verb",
    "newif",
    "iffalse",
}


class LimitError(InputError):
    """The document is past a limit, and the walk ends."""


class Walk:
    def __init__(self, main: Path, *, encoding: str = "") -> None:
        self._main, self._open, self._folders = main, list[Path](), tuple[Path, ...]((main.parent,))
        self.files: list[Path] = []  # each that was read, as often as it was
        self._scopes = Scopes()
        self._structure = Structure(self._scopes)
        self._wrappers: dict[str, Macro] = {}  # the document's own environments that hold a display or an include
        self._environments: list[str] = []  # that are open
        self._has_ended = self._is_global = self._takes_argument = self._is_in_doubt = False
        self._length = self._copied = self._mistakes = 0
        self._addressed: Token | None = None  # the latest comment, if it was meant for lemmacheck
        self._fixed_encoding, self._declared_encoding = encoding, ""

    def events(self) -> Iterator[Event]:
        """It raises InputError only if the main file cannot be read."""
        allow_deep_trees()
        note_read(self._main)
        try:
            yield from self._file(self._main)
        except LimitError as error:
            yield Mistake(error)

    @cached_property
    def _encoding(self) -> str:
        """That of the whole document, which a file that is yet to be included may declare."""
        scout = Walk(self._main, encoding="utf-8-sig")
        return next((scout._declared_encoding for _ in scout.events() if scout._declared_encoding), "")

    def _text(self, path: Path) -> str:
        text = files.read_text(path)
        own = files.declared_encoding(text) if "inputenc" in text else ""
        self._declared_encoding = self._declared_encoding or own
        # A file that is valid UTF-8 is that, whatever a template that it began from declares.
        if files.is_undecoded(text) and not self._fixed_encoding and (encoding := own or self._encoding):
            return files.read_text(path, encoding)
        return text

    def _file(self, path: Path) -> Iterator[Event]:
        scanner = Scanner(self._text(path), str(path))
        self._open.append(path.resolve())
        self.files.append(path)
        self._length += len(scanner.source)
        prose: int | None = None  # where the run of prose starts that is being passed
        while not self._has_ended and (token := scanner.take()) and token[:2] != ("macro", "endinput"):
            is_prose = self._is_prose(token)
            if is_prose and token.kind != "comment":
                prose = token.start if prose is None else prose
            ends_paragraph = token.kind == "paragraph" or token[:2] == ("macro", "par")
            if prose is not None and (ends_paragraph or not is_prose):
                yield self._prose(scanner, prose, token.start, ends_paragraph=ends_paragraph)
                prose = None
            try:
                yield from self._token(scanner, token)
            except InputError as error:
                yield self._mistake(error, scanner.spot(token.start))
                scanner.position = token.end
        if prose is not None:
            yield self._prose(scanner, prose, scanner.position, ends_paragraph=False)
        self._open.pop()

    def _prose(self, scanner: Scanner, start: int, end: int, *, ends_paragraph: bool) -> Prose:
        return Prose(scanner.source[start:end], scanner.spot(start), self._scopes.snapshot(), ends_paragraph)

    def _mistake(self, error: InputError, spot: Spot) -> Mistake:
        self._mistakes += 1
        if isinstance(error, LimitError):
            raise error
        if self._mistakes > MOST_MISTAKES:
            raise LimitError(f"the document has more than {MOST_MISTAKES} mistakes").point_at(*spot)
        return Mistake(error if error.at and error.at.file else spot.error(error.message, error.suggestion))

    def _is_prose(self, token: Token) -> bool:
        if token.kind == "macro":
            return token.name not in _NOT_PROSE and not self._is_expanded_in_place(token.name)
        if token.kind == "comment":
            return directives_start(token) is None
        return token.kind != "display" or token.name == r"\]"

    def _is_expanded_in_place(self, name: str) -> bool:
        """Whether it is a command of the document's that shapes it, or that hides its arguments."""
        macro = self._scopes.get(name)
        hides = macro and macro.parameters and not macro.body.strip() and macro.standing == "sure"
        return bool(hides or (macro and self._structure.shapes(macro.body)))

    def _token(self, scanner: Scanner, token: Token) -> Iterator[Event]:
        if token.kind == "comment":
            yield from self._comment(scanner, token)
            return
        takes_argument, self._takes_argument = self._takes_argument, False
        if token.kind == "macro":
            yield from self._command(scanner, token)
        elif token.kind == "display" and token.name in (r"\[", "$$"):
            yield from self._display(scanner, token, "displaymath", r"\]" if token.name == r"\[" else "$$")
        elif token.kind == "inline" and (found := _INLINE.match(scanner.source, token.end)):
            scanner.position = found.end() + 1 if scanner.source.startswith("$", found.end()) else token.end
        elif token.kind == "open":
            self._scopes.open(may_be_argument=takes_argument)
        elif token.kind == "close":
            self._takes_argument = self._scopes.close()

    def _comment(self, scanner: Scanner, token: Token) -> Iterator[Event]:
        earlier, self._addressed = self._addressed, None
        if (start := directives_start(token)) is not None:
            self._addressed = token
            yield Comment(token.name[start:], scanner.spot(token.start + 1 + start), self._scopes.snapshot())
            return
        try:
            refuse_lookalike(scanner, token, earlier)
        except InputError as error:
            yield self._mistake(error, scanner.spot(token.start))

    def _command(self, scanner: Scanner, token: Token) -> Iterator[Event]:
        name, scopes = token.name, self._scopes
        is_global, self._is_global = self._is_global, name == "global" or (self._is_global and name == "long")
        if name in DEFINERS:
            scopes.define(scanner, name, is_global=is_global or name in ("gdef", "xdef"))
        elif name in ENVIRONMENT_DEFINERS:
            self._new_environment(scanner, name)
        elif name == "begin":
            yield from self._begin(scanner, token)
        elif name == "end":
            environment = scanner.argument()
            self._has_ended = environment == "document"
            del self._environments[-1:]
            scopes.close()
            yield Boundary(environment, False, scanner.spot(token.start))
        elif name in files.PACKAGE_LOADERS:
            yield from self._packages(scanner, token)
        elif name in files.INCLUDERS and (name in ("input", "include") or not scopes.get(name)):
            yield from self._include(scanner, token)
        elif name == "title":
            scanner.option()
            yield Title(scanner.argument())
        elif name == "verb":
            scanner.position += scanner.source.startswith("*", scanner.position) + 1
            scanner.skip_past(scanner.source[scanner.position - 1 : scanner.position], token.start)
        elif name == "(" and (found := _IN_BRACKETS.match(scanner.source, token.end)):
            scanner.position = found.end()
        elif name == "newif":
            scanner.argument()
        elif name == "iffalse":
            self._skip_branch(scanner, token)
        elif (macro := scopes.get(name)) and self._is_expanded_in_place(name):
            yield from self._expand_in_place(scanner, token, macro)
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

    def _expand_in_place(self, scanner: Scanner, token: Token, macro: Macro, environment: str = "") -> Iterator[Event]:
        """Puts what a command, or a whole environment, stands for into the source that is being scanned."""
        shapes, spot = self._structure.shapes(macro.body), scanner.spot(token.start)
        if macro.standing != "sure" and "include" in shapes:
            message = f"the definition of {environment or scanner.source[token.start : token.end]} is not read"
            yield Mistake(spot.error(f"{message}, and it includes a file", r"define it once, with \newcommand"))
        self._is_in_doubt = self._is_in_doubt or (macro.standing != "sure" and "display" in shapes)
        if macro.standing == "unread":
            return
        stream = Stream(scanner.source, scanner.position)
        try:
            body = stream.applied(macro, 0)
            inner = stream.until(rf"\end{{{environment}}}") if environment else []
        except InputError:
            # A package may hand the command to another, without its arguments.
            if shapes & {"display", "include"} and not scanner.is_package:
                raise
            return
        body = [each for piece in body for each in (inner if piece.text == r"\BODY" else [piece])]
        self._copied += len(scanner.source) + len(body)
        if scanner.nested_splices > DEEPEST_NESTING or self._copied > _MOST_COPYING or len(body) > LARGEST_FILE >> 6:
            raise LimitError("a command expands without end, or too often").point_at(*spot)
        lines = scanner.source.count("\n", token.start, stream.position)
        scanner.splice(token.start, stream.position, rendered(body, lines, padding="%\n") + " ")

    def _new_environment(self, scanner: Scanner, definer: str) -> None:
        name, macro = read_environment(scanner, definer)
        self._scopes.unsettle(macro.body, for_good=not scanner.is_package)
        macro = macro._replace(body=with_environments(macro.body))
        if name.removesuffix("*") not in DISPLAYS and self._structure.shapes(macro.body) & {"display", "include"}:
            is_in_doubt = any(self._scopes.conditionals) and self._wrappers.get(name, macro) != macro
            self._wrappers[name] = macro.in_doubt if is_in_doubt else macro
        else:
            self._wrappers.pop(name, None)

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

    def _begin(self, scanner: Scanner, token: Token) -> Iterator[Event]:
        name = scanner.argument()
        kind = name.removesuffix("*")
        if kind in _VERBATIM:
            scanner.skip_past(rf"\end{{{name}}}", token.start)
        elif kind in DISPLAYS:
            if kind in ("dmath", "IEEEeqnarray", "empheq"):
                scanner.option()
            arguments = [scanner.argument() for _ in range(DISPLAYS[kind] * ("numcases" not in kind))]
            kind = re.split("[*=]", arguments[0])[0].strip() if kind == "empheq" else kind
            yield from self._display(scanner, token, kind, name)
        elif name in self._wrappers:
            yield from self._expand_in_place(scanner, token, self._wrappers[name], name)
        else:
            self._scopes.open()
            self._environments.append(kind)
            yield Boundary(name, True, scanner.spot(token.start))

    def _display(self, scanner: Scanner, opener: Token, kind: str, closer: str) -> Iterator[Event]:
        start, spot = scanner.position, scanner.spot()
        while token := scanner.take():
            macro = self._scopes.get(token.name) if token.kind == "macro" else None
            if token.kind == "comment":
                yield from self._comment(scanner, token)
            elif macro and "display" in self._structure.shapes(macro.body):
                yield from self._expand_in_place(scanner, token, macro)
            elif token[:2] == ("display", closer) or (token[:2] == ("macro", "end") and scanner.argument() == closer):
                is_sure, self._is_in_doubt = not self._is_in_doubt, False
                yield Display(kind, scanner.source[start : token.start], spot, self._scopes.snapshot(), is_sure)
                return
        raise scanner.spot(opener.start).error("this display is not closed")

    def _packages(self, scanner: Scanner, token: Token) -> Iterator[Event]:
        for name in re.sub(r"%.*|\s", "", files.included_names(scanner, token.name)[0]).split(","):
            path = self._main.parent / f"{name}.sty"
            if not os.path.isfile(path):
                self._scopes.load(commands_of(name))
            elif path.resolve() not in self._open:
                yield from self._follow(path, self._folders, scanner.spot(token.start))

    def _include(self, scanner: Scanner, token: Token) -> Iterator[Event]:
        spot = scanner.spot(token.start)
        names = [expand(name, self._scopes.snapshot()) for name in files.included_names(scanner, token.name)]
        names = [re.sub(r"\\jobname\b(?:\{\}|\s*)", lambda _: self._main.stem, name) for name in names]
        include = files.resolved(token.name, names, self._folders, is_bare=scanner.source[scanner.position - 1] != "}")
        path = include.path
        is_picture = include.name.endswith(files.PICTURES) or any(each in _FLOATS for each in self._environments)
        if path:
            yield from self._follow(path, include.folders, spot, is_harmless=is_picture)
        elif include.name.removesuffix(".tex") not in files.OF_TEX_ITSELF:
            error = spot.error(f"there is no file {include.candidates[1]}", "it may hold definitions or claims")
            # With a command in its name, it may be any file.
            is_optional = (include.is_optional and "\\" not in include.name) or scanner.is_package
            yield Mistake(error, is_picture or is_optional)
        if token.name == "InputIfFileExists":
            self._takes_argument = True

    def _follow(
        self, path: Path, folders: tuple[Path, ...], spot: Spot, *, is_harmless: bool = False
    ) -> Iterator[Event]:
        if len(self.files) >= MOST_FILES or self._length > LARGEST_FILE:
            message = f"the document includes more than {MOST_FILES:,} files, or {LARGEST_FILE >> 20} MB"
            raise LimitError(message).point_at(*spot)
        depth, conditionals, outer = self._scopes.depth, len(self._scopes.conditionals), self._folders
        environments, self._folders = len(self._environments), folders
        try:
            if path.resolve() in self._open:
                raise InputError(f"{path} includes itself")
            yield from self._file(confined(path, self._main, files.SUFFIXES))
        except InputError as error:
            is_foreign = path.suffix not in files.SUFFIXES
            yield self._mistake(error, spot)._replace(is_harmless=is_harmless and is_foreign)
        del self._scopes.conditionals[conditionals:], self._environments[environments:]
        self._has_ended, self._folders = False, outer
        self._scopes.keep_at(min(depth, self._scopes.depth))
