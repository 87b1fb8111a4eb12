"""Formulas as their authors give them, parsed so that each mistake names its place."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from fractions import Fraction
from typing import TypeVar, cast

from lemmacheck.verify.trusted.claims.model import Formula, InputError, Place
from lemmacheck.verify.trusted.syntax import reading
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.syntax.transcribing import find_name
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.written.lowering import NotScalar, meaning
from lemmacheck.verify.trusted.written.tree import SortError, Term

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


def refuse_damage(text: str, place: Place) -> None:
    if damaged := _DAMAGED.search(text):
        message = f"the start of \\{_ESCAPES[damaged[0][0]]}{damaged[0][1:]} was read as a control character"
        advice = "put the formula in single quotes, or in Python in a raw string"
        advice += "; if the white space is meant, add a blank after it" * (damaged[0][0] in "\t\r\n")
        raise InputError(message, place, suggestion=advice, text=text, position=damaged.start())


def parsed(parse: Callable[[str], T], text: str, place: Place) -> T:
    refuse_damage(text, place)
    try:
        return parse(text)
    except FormulaError as error:
        raise InputError(
            error.message, place, suggestion=error.suggestion, text=text, position=error.position
        ) from None


def listed(formulas: Formula | Sequence[Formula]) -> Sequence[Formula]:
    several = isinstance(formulas, Sequence) and not isinstance(formulas, str)
    return cast(Sequence[Formula], formulas if several else [formulas])


def lowered(written: Term, text: str, place: Place) -> Expr:
    """For a formula that stands outside a claim's givens and `show`, and so must be about real numbers alone."""
    try:
        return meaning(written)
    except NotScalar as error:
        raise InputError(f"this cannot stand here: {error}", place, text=text) from None
    except SortError as error:
        raise InputError(error.message, place, suggestion=error.suggestion, text=text) from None


def read_constant(formula: Formula, scope: Scope, place: Place) -> Term:
    text = as_text(formula, place)
    term = parsed(lambda text: reading.parse_term(text, scope), text, place)
    for name in sorted(x.name for x in term.free if not x.random):
        position = find_name(text, name, scope) or 0
        raise InputError(
            f"{name} has no value", place, suggestion="a number is needed here", text=text, position=position
        )
    lowered(term, text, place)
    return term
