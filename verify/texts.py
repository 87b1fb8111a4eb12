"""Formulas as their authors give them, parsed so that each mistake names its place."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from fractions import Fraction
from typing import TypeVar, cast

from lemmacheck.verify.claims import Formula, InputError, Place
from lemmacheck.verify.language import parser
from lemmacheck.verify.language.applications import applications
from lemmacheck.verify.language.scope import Scope
from lemmacheck.verify.language.syntax import FormulaError, find_name
from lemmacheck.verify.language.tree import Expr, by_name

T = TypeVar("T")
_ESCAPES = {"\b": "b", "\f": "f", "\t": "t", "\r": "r", "\n": "n"}
_LATEX_AFTER_ESCAPE = ("\beta", "\binom", "\big", "\frac", "\theta", "\tau", "\times", "\rho", "\right", "\nu", "\neq")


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
    from lemmacheck.verify import from_sympy

    try:
        text = from_sympy.to_text(formula)
    except ValueError as error:
        raise InputError(str(error), place) from None
    return text[1:-1] if text[0] == "(" else text


def parsed(parse: Callable[[str], T], text: str, place: Place) -> T:
    for damaged in _LATEX_AFTER_ESCAPE:
        position = text.find(damaged)
        if position >= 0 and not text[position + len(damaged) :][:1].isalpha():
            meant = "\\" + _ESCAPES[damaged[0]] + damaged[1:]
            message = f"the start of {meant} was read as a control character"
            raise InputError(
                message, place, suggestion="put the formula in single quotes", text=text, position=position
            )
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
