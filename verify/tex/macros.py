"""A document's own commands, and their expansion in a formula."""

import re
from typing import NamedTuple

from lemmacheck.verify.claims import InputError
from lemmacheck.verify.tex.scanning import Scanner

_DEEPEST = 50
_LONGEST = 200_000  # characters
# These take their arguments before those are expanded.
_EAGER = {"frac": 2, "dfrac": 2, "tfrac": 2, "binom": 2, "dbinom": 2, "tbinom": 2, "sqrt": 1}
_COMMANDS = ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand")
_UNREAD = ("NewDocumentCommand", "RenewDocumentCommand", "edef", "xdef")
DEFINERS = (*_COMMANDS, *_UNREAD, "DeclareMathOperator", "DeclarePairedDelimiter", "def", "gdef", "let")


class Macro(NamedTuple):
    body: str | None  # None if it is defined in a way that is not followed
    arity: int = 0
    default: str | None = None  # of an optional first argument
    is_delimiter: bool = False  # it may take a star or a size
    is_primitive: bool = False  # its body is another name's meaning at the time, which is not expanded again


Macros = dict[str, Macro]


def _without_comments(body: str) -> str:
    return " ".join(re.sub(r"(\\.)|%.*", lambda found: found[1] or "", body).split("\n"))


def _definition(scanner: Scanner, definer: str, macros: Macros) -> Macro:
    if definer in _COMMANDS:
        count = (scanner.option() or "0").strip()
        default, body = scanner.option(), scanner.argument()
        return Macro(_without_comments(body), int(count), default) if count.isdecimal() else Macro(None)
    if definer == "DeclareMathOperator":
        word = re.sub(r"\\(?:mathrm|mathsf|text|rm)\b|[{}]", "", scanner.argument())
        return Macro(rf"\operatorname{{{word}}}")
    if definer == "DeclarePairedDelimiter":
        return Macro(rf"\left{scanner.argument()} #1 \right{scanner.argument()} ", 1, is_delimiter=True)
    if definer == "let":
        scanner.accept("=")
        other = scanner.argument()
        return macros.get(other[1:], Macro(other, is_primitive=True))
    start = scanner.position
    while (token := scanner.peek()) and token.kind != "brace_open":
        scanner.take()
    parameters, body = scanner.source[start : scanner.position].strip(), scanner.argument()
    is_plain = definer not in _UNREAD and "#1#2#3#4#5#6#7#8#9".startswith(parameters)
    return Macro(_without_comments(body), len(parameters) // 2) if is_plain else Macro(None)


def define(scanner: Scanner, definer: str, macros: Macros) -> None:
    """Reads the definition that follows the command `definer`."""
    scanner.accept("*")
    name = scanner.argument().strip().removeprefix("\\")
    # A package's private name, such as \a@b, comes as several tokens.
    is_private = scanner.source.startswith("@", scanner.position)
    macro = _definition(scanner, definer, macros)
    if definer == "newcommand" and macros.get(name, macro) != macro:
        # The two stand in the branches of a conditional, of which either may be the one taken.
        macro = Macro(None)
    if not is_private and (definer != "providecommand" or name not in macros):
        macros[name] = macro


def _joined(parts: list[str]) -> str:
    """A command's name must not run into the letters after it."""
    text = ""
    for part in parts:
        text += " " * bool(part[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text[-40:])) + part
    return text


def _applied(scanner: Scanner, name: str, macro: Macro) -> str:
    if macro.body is None:
        raise InputError(f"the definition of \\{name} is not read", suggestion=r"define it once, with \newcommand")
    if macro.is_delimiter and not scanner.accept("*"):
        scanner.option()
    arguments = []
    if macro.default is not None:
        arguments.append(macro.default if (given := scanner.option()) is None else given)
    arguments += [scanner.argument() for _ in range(macro.arity - len(arguments))]
    values = {f"#{k}": argument for k, argument in enumerate(arguments, start=1)}
    return _joined([values.get(part, part) for part in re.split(r"(#\d)", macro.body)])


def expand(text: str, macros: Macros, depth: int = 0) -> str:
    """Without comments, and with each line where it was."""
    scanner, parts, position = Scanner(text), list[str](), 0
    while token := scanner.take():
        name = token.name if token.kind == "macro" else ""
        if depth > _DEEPEST:
            raise InputError("a command expands without end")
        if name in macros:
            new = _applied(scanner, name, macros[name])
            new = new if macros[name].is_primitive else expand(new, macros, depth + 1)
        elif name in _EAGER:
            index = scanner.option() if name == "sqrt" else None
            new = f"\\{name}" + ("" if index is None else f"[{expand(index, macros, depth)}]")
            new += "".join(f"{{{expand(scanner.argument(), macros, depth)}}}" for _ in range(_EAGER[name]))
        elif name == "ensuremath":
            new = expand(scanner.argument(), macros, depth)
        elif token.kind == "comment" or name in ("xspace", "allowbreak", "protect"):
            new = ""
        else:
            continue
        lost = text.count("\n", token.start, scanner.position) - new.count("\n")
        parts += [text[position : token.start], new + "\n" * lost]
        position = scanner.position
        if len(new) > _LONGEST or (depth and sum(map(len, parts)) > _LONGEST):
            raise InputError("a command expands without end")
    return _joined([*parts, text[position:]])
