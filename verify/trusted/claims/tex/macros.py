"""The definitions of a document's own commands and environments, in the forms of TeX, LaTeX, xparse and mathtools."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from lemmacheck.verify.trusted.claims.tex.scanning import Scanner


def _variants(*stems: str, prefixes: str) -> tuple[str, ...]:
    return tuple(prefix + stem for stem in stems for prefix in prefixes.split())


_COMMANDS = (*_variants("command", "robustcmd", prefixes="new renew provide"), "DeclareRobustCommand")
_XPARSE = _variants("DocumentCommand", "ExpandableDocumentCommand", prefixes="New Renew Provide Declare")
_COPIES = ("let", "LetLtxMacro", *_variants("CommandCopy", prefixes="New Renew Declare"))
_DELIMITERS = ("DeclarePairedDelimiter", "DeclarePairedDelimiterX", "DeclarePairedDelimiterXPP")
_XARGS = _variants("commandx", prefixes="new renew provide")
DEFINERS = (*_COMMANDS, *_XARGS, *_XPARSE, *_COPIES, *_DELIMITERS, "DeclareMathOperator", "def", "gdef", "edef", "xdef")
ENVIRONMENT_DEFINERS = (
    *_variants("environment", prefixes="new renew"),
    *_variants("DocumentEnvironment", "Environ", prefixes="New Renew Provide Declare"),
)
_DEFINITION = re.compile(rf"\\(?:{'|'.join(DEFINERS)})(?![A-Za-z])[\s*{{]*\\([A-Za-z]+)(?![A-Za-z@])")
# Each of xparse's types of argument: its kind, its brackets if they are fixed, and whether a default follows.
_SPECIFIERS: dict[str, tuple["Kind", str, bool]] = {
    **{letter: ("optional", "[]", letter == "O") for letter in "oO"},
    **{letter: ("optional", "{}", letter == "G") for letter in "gG"},
    **{letter: ("optional", "", letter.isupper()) for letter in "dDrR"},
}

Kind = Literal["required", "optional", "flag", "script", "literal"]


class Parameter(NamedTuple):
    kind: Kind = "required"
    opener: str = ""  # the bracket, star or script mark that announces it, or the text that a literal must be
    closer: str = ""
    default: str | None = None
    is_numbered: bool = True  # whether the body can name it, as #1


class Macro(NamedTuple):
    body: str
    parameters: tuple[Parameter, ...] = ()
    # It is doubtful if another definition may be in force, and unread if its parameters or its body are not followed.
    standing: Literal["sure", "doubtful", "unread"] = "sure"
    is_primitive: bool = False  # its body is another name's meaning at the time, which is not expanded again

    @property
    def in_doubt(self) -> "Macro":
        return self._replace(standing="doubtful") if self.standing == "sure" else self


Macros = Mapping[str, Macro]
_STAR_AND_SIZE = (Parameter("flag", "*", is_numbered=False), Parameter("optional", "[", "]", is_numbered=False))


def _without_comments(body: str) -> str:
    return re.sub(r"(\\.)|%.*\n?[ \t]*", lambda found: found[1] or "", body).replace("\n", " ")


def _macro(body: str, parameters: tuple[Parameter, ...] | None) -> Macro:
    return Macro(_without_comments(body), parameters or (), "unread" if parameters is None else "sure")


def _counted(scanner: Scanner) -> tuple[Parameter, ...] | None:
    """The parameters that LaTeX writes as [count][default of the first]."""
    count, default = (scanner.option() or "0").strip(), scanner.option()
    if not re.fullmatch("[0-9]", count):
        return None
    first = () if default is None else (Parameter("optional", "[", "]", default),)
    return (*first, *[Parameter()] * (int(count) - len(first)))


def _keyed(scanner: Scanner) -> tuple[Parameter, ...] | None:
    """The parameters that xargs writes as [count][1=default, 3=default]."""
    count = (scanner.option() or "0").strip()
    defaults = dict(re.findall(r"(?:^|,)\s*([1-9])\s*=\s*((?:[^,{}]|\{.*?\}(?=\s*(?:,|$)))*)", scanner.option() or ""))
    if not re.fullmatch("[0-9]", count):
        return None
    values = (defaults.get(str(k + 1)) for k in range(int(count)))
    return tuple(Parameter() if value is None else Parameter("optional", "[", "]", value) for value in values)


def _delimited(text: str) -> tuple[Parameter, ...] | None:
    """The parameters of \\def, where the text after each ends its argument."""
    first, *rest = re.split(r"#([1-9])", _without_comments(text).lstrip())
    if "#" in first + "".join(rest) or not "123456789".startswith("".join(rest[::2])):
        return None
    literal = [Parameter("literal", first.strip(), is_numbered=False)] * bool(first.strip())
    return (*literal, *(Parameter(closer=closer.strip()) for closer in rest[1::2]))


def _specifiers(scanner: Scanner) -> Iterator[Parameter | None]:
    """The parameters that xparse writes as letters. None stands for a type that is not followed."""
    while token := scanner.take(singly=True):
        if token.name in _SPECIFIERS:
            kind, brackets, has_default = _SPECIFIERS[token.name]
            opener, closer = tuple(brackets) or (scanner.argument(), scanner.argument())
            yield Parameter(kind, opener, closer, scanner.argument() if has_default else None)
        elif token.name in ("s", "t"):
            yield Parameter("flag", "*" if token.name == "s" else scanner.argument())
        elif token.name == "e":
            yield from (Parameter("script", mark) for mark in scanner.argument().replace(" ", ""))
        elif token.kind != "comment" and token.name not in ("+", "!"):
            yield Parameter() if token.name == "m" else None


def _specified(specification: str) -> tuple[Parameter, ...] | None:
    found = list(_specifiers(Scanner(specification)))
    return None if None in found else tuple(filter(None, found))


def _paired_delimiter(scanner: Scanner, definer: str) -> Macro:
    parameters = _counted(scanner) if "X" in definer else (Parameter(),)
    before = scanner.argument() if "XPP" in definer else ""
    left, right = scanner.argument().strip() or ".", scanner.argument().strip() or "."
    after = scanner.argument() if "XPP" in definer else ""
    inside = scanner.argument() if "X" in definer else "#1"
    # The sizes tell an opening bar from a closing one, but only a lone bracket can take one.
    if re.fullmatch(r"\\[A-Za-z]+|\\?.", left):
        left, right = rf"\left{left}", rf"\right{right}"
    return _macro(f"{before}{left} {inside} {right} {after}", parameters and (*_STAR_AND_SIZE, *parameters))


def read_macro(scanner: Scanner, definer: str, macros: Macros) -> Macro:
    """Reads what follows the command `definer` and the name that it defines."""
    if definer in _COMMANDS or definer in _XPARSE:
        parameters = _counted(scanner) if definer in _COMMANDS else _specified(scanner.argument())
        return _macro(scanner.argument(), parameters)
    if definer in _XARGS:
        parameters = _keyed(scanner)
        return _macro(scanner.argument(), parameters).in_doubt  # its other keys are not followed
    if definer == "DeclareMathOperator":
        return _macro(rf"\operatorname{{{scanner.argument()}}}", ())
    if definer in _DELIMITERS:
        return _paired_delimiter(scanner, definer)
    if definer in _COPIES:
        scanner.accept("=")
        other = scanner.argument().strip()
        return macros.get(other[1:], Macro(other, is_primitive=True)) if other[:1] == "\\" else Macro(other)
    start = scanner.position
    while (token := scanner.peek()) and token.kind != "open":
        scanner.take()
    parameters = _delimited(scanner.source[start : scanner.position])
    macro = _macro(scanner.argument(), parameters)
    # \edef fixes the meaning that the commands in its body have now, which a later definition may change.
    return macro.in_doubt if definer in ("edef", "xdef") and "\\" in macro.body else macro


def read_environment(scanner: Scanner, definer: str) -> tuple[str, Macro]:
    """An environment's name, and the command that it amounts to, with \\BODY for what it encloses."""
    scanner.accept("*")
    name = scanner.argument().strip()
    if "Document" in definer:
        specification, takes_body = re.subn(r"b\s*$", "", scanner.argument())
        parameters = _specified(specification)
    else:
        parameters, takes_body = _counted(scanner), 0
    body = scanner.argument()
    if takes_body:
        body = body.replace(f"#{len(parameters or ()) + 1}", r"\BODY ") + scanner.argument()
    elif not definer.endswith("Environ"):
        body += "\n\\BODY " + scanner.argument()
    return name, _macro(body, parameters)


def defined_in(text: str) -> list[str]:
    return _DEFINITION.findall(text)
