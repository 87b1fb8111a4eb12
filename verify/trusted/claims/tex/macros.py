"""A document's own commands, and their expansion in a formula."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.scanning import Scanner
from lemmacheck.verify.trusted.syntax.limits import DEEPEST_NESTING, LONGEST_FORMULA

_CALL = 40  # characters that take as long to read as one use of a command
# These take their arguments before those are expanded.
_FRACTIONS = ("frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac", "binom", "dbinom", "tbinom")
_EAGER = {**dict.fromkeys(_FRACTIONS, 2), "sqrt": 1}
_COMMANDS = ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "newrobustcmd", "renewrobustcmd")
_UNREAD = ("NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand", "edef", "xdef")
_COPIES = ("let", "NewCommandCopy", "RenewCommandCopy")
DEFINERS = (*_COMMANDS, *_UNREAD, *_COPIES, "DeclareMathOperator", "DeclarePairedDelimiter", "def", "gdef")
_DEFINITION = re.compile(rf"\\(?:{'|'.join(DEFINERS)})(?![A-Za-z])[\s*{{]*+\\([A-Za-z]+)(?![A-Za-z@])")
_RUNS_ON = re.compile(r"\\[A-Za-z]+$")


class Macro(NamedTuple):
    body: str | None  # None if it is defined in a way that is not followed
    arity: int = 0
    default: str | None = None  # of an optional first argument
    is_delimiter: bool = False  # it may take a star or a size
    is_primitive: bool = False  # its body is another name's meaning at the time, which is not expanded again


Macros = Mapping[str, Macro]
UNREAD = Macro(None)


def _without_comments(body: str) -> str:
    return " ".join(re.sub(r"(\\.)|%.*", lambda found: found[1] or "", body).split("\n"))


def read_macro(scanner: Scanner, definer: str, macros: Macros) -> Macro:
    """What follows the command `definer` and the name that it defines."""
    if definer in _COMMANDS:
        count = (scanner.option() or "0").strip()
        default, body = scanner.option(), scanner.argument()
        return Macro(_without_comments(body), int(count), default) if re.fullmatch("[0-9]", count) else UNREAD
    if definer == "DeclareMathOperator":
        word = re.sub(r"\\(?:mathrm|mathsf|text|rm)\b|[{}]", "", scanner.argument())
        return Macro(rf"\operatorname{{{word}}}")
    if definer == "DeclarePairedDelimiter":
        return Macro(rf"\left{scanner.argument()} #1 \right{scanner.argument()} ", 1, is_delimiter=True)
    if definer in _COPIES:
        scanner.accept("=")
        other = scanner.argument()
        return macros.get(other[1:], Macro(other, is_primitive=True)) if other[:1] == "\\" else Macro(other)
    start = scanner.position
    while (token := scanner.peek()) and token.kind != "open":
        scanner.take()
    parameters, body = scanner.source[start : scanner.position].strip(), scanner.argument()
    is_plain = definer not in _UNREAD and "#1#2#3#4#5#6#7#8#9".startswith(parameters)
    return Macro(_without_comments(body), len(parameters) // 2) if is_plain else UNREAD


def defined_in(text: str) -> list[str]:
    return _DEFINITION.findall(text)


def _joined(parts: list[str]) -> str:
    """A command's name must not run into the letters after it."""
    kept: list[str] = []
    for part in filter(None, parts):
        kept.append(" " + part if kept and part[0].isalpha() and _RUNS_ON.search(kept[-1][-40:]) else part)
    return "".join(kept)


class _Expansion:
    def __init__(self, macros: Macros, length: int) -> None:
        self._macros, self._allowance = macros, LONGEST_FORMULA + 10 * length

    def _applied(self, scanner: Scanner, name: str, depth: int) -> str:
        macro = self._macros[name]
        if macro.body is None:
            raise InputError(f"the definition of \\{name} is not read", suggestion=r"define it once, with \newcommand")
        if macro.is_delimiter and not scanner.accept("*"):
            scanner.option()
        arguments = []
        if macro.default is not None:
            arguments.append(macro.default if (given := scanner.option()) is None else given)
        arguments += [scanner.argument() for _ in range(macro.arity - len(arguments))]
        values = {f"#{k}": argument for k, argument in enumerate(arguments, start=1)}
        parts = [values.get(part, part) for part in re.split(r"(#\d)", macro.body)]
        self._allowance -= _CALL + sum(map(len, parts))
        if self._allowance < 0:
            raise InputError(f"\\{name} expands without end, or to more than {LONGEST_FORMULA:,} characters")
        return _joined(parts) if macro.is_primitive else self.of(_joined(parts), depth + 1)

    def of(self, text: str, depth: int) -> str:
        if depth > DEEPEST_NESTING:
            raise InputError(f"a command expands without end, or more than {DEEPEST_NESTING} deep")
        scanner, parts, position = Scanner(text), list[str](), 0
        owed = [0]  # in each open group, the arguments that an eager command has yet to take
        while token := scanner.take(singly=owed[-1] > 0):
            name = token.name if token.kind == "macro" else ""
            is_argument = owed[-1] > 0 and token.kind != "comment"
            owed[-1] -= is_argument
            if name in self._macros:
                new = self._applied(scanner, name, depth)
                new = f"{{{new}}}" if is_argument else new
            elif name in _EAGER:
                index = scanner.option() if name == "sqrt" else None
                new = f"\\{name}" + ("" if index is None else f"[{self.of(index, depth + 1)}]")
                owed[-1] = _EAGER[name]
            elif name == "ensuremath":
                new = self.of(scanner.argument(), depth + 1)
            elif token.kind == "comment" or name in ("xspace", "allowbreak", "protect"):
                new = ""
            else:
                if token.kind == "open":
                    owed.append(0)
                elif token.kind == "close" and len(owed) > 1:
                    owed.pop()
                continue
            lost = text.count("\n", token.start, scanner.position) - new.count("\n")
            parts += [text[position : token.start], new + "\n" * lost]
            position = scanner.position
        return _joined([*parts, text[position:]])


def expand(text: str, macros: Macros) -> str:
    """Without comments, and with each line where it was."""
    if len(text) > LONGEST_FORMULA:
        raise InputError(f"the formula is longer than {LONGEST_FORMULA:,} characters")
    # A line that starts with u must not look like a damaged \nu.
    return re.sub(r"\n(?=[a-z])", "\n ", _Expansion(macros, len(text)).of(text, 0).replace("\t", " "))
