"""Formulas as their authors give them, parsed so that each mistake names its place."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from fractions import Fraction
from typing import TypeVar, cast

from lemmacheck.verify.trusted.claims.model import Formula, InputError, Place
from lemmacheck.verify.trusted.syntax import parser
from lemmacheck.verify.trusted.syntax.grammar import FormulaError, find_name
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.terms.applications import applications
from lemmacheck.verify.trusted.terms.tree import Expr, by_name

T = TypeVar("T")
_ESCAPES = dict(zip("\a\b\f\v\t\r\n", "abfvtrn", strict=True))
# Tabs and line ends stand in formulas in their own right, so those count only before the rest of a command.
_DAMAGED = re.compile(
    r"""[\a\x08\f\v][A-Za-z]+ | (?:\t(?:heta|au|imes|anh?|frac|binom|ilde|ext[a-z]*|hinspace|riangleq|o)
    | \r(?:ho|ight|ceil|floor|[vV]ert|angle|brace|brack|m) | \n(?:u|eq|eg|ot(?=\s*=)|otin|icefrac|olimits|abla)
    | (?<=[ ])\ne(?=\s) | \ne(?=\s*[\\\w])) (?![A-Za-z])""",
    re.VERBOSE,
)


def did_you_mean(word: str, options: Iterable[str]) -> str:
    choices = sorted(options)
    near = get_close_matches(word.lower() if word.lower() in choices else word, choices, n=1, cutoff=0.5)
    return f"did you mean {near[0]}?" if near else f"choose from: {', '.join(choices[:30])}" if choices else ""


def as_text(formula: Formula, place: Place) -> str:
    if isinstance(formula, str | int | Fraction) and not isinstance(formula, bool):
        return str(formula)
    if not hasattr(formula, "free_symbols"):
        advice = "Python has evaluated it already; write it as a string, or with sympy.Eq"
        if isinstance(formula, float):
            advice = f'write "{formula}" in quotes, so that it is exact'
        raise InputError(f"{formula!r} is not a formula", place, suggestion=advice)
    from lemmacheck.verify.trusted.syntax import from_sympy

    try:
        return from_sympy.formula(formula)
    except ValueError as error:
        raise InputError(str(error), place) from None


def parsed(parse: Callable[[str], T], text: str, place: Place) -> T:
    if damaged := _DAMAGED.search(text):
        message = f"the start of \\{_ESCAPES[damaged[0][0]]}{damaged[0][1:]} was read as a control character"
        advice = "put the formula in single quotes, or in Python in a raw string"
        advice += "; if the white space is meant, add a blank after it" * (damaged[0][0] in "\t\r\n")
        raise InputError(message, place, suggestion=advice, text=text, position=damaged.start())
    try:
        return parse(text)
    except FormulaError as error:
        raise InputError(
            error.message, place, suggestion=error.suggestion, text=text, position=error.position
        ) from None


def listed(formulas: Formula | Sequence[Formula]) -> Sequence[Formula]:
    several = isinstance(formulas, Sequence) and not isinstance(formulas, str)
    return cast(Sequence[Formula], formulas if several else [formulas])


def read_constant(formula: Formula, definitions: Scope, place: Place) -> Expr:
    text = as_text(formula, place)
    term = parsed(lambda text: parser.parse_term(text, definitions), text, place)
    if loose := [*by_name(term.free), *applications(term)]:
        name = loose[0].value
        position = find_name(text, name, definitions) or 0
        raise InputError(
            f"{name} has no value", place, suggestion="a number is needed here", text=text, position=position
        )
    return term
