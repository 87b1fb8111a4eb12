"""From claims as stated to parsed tasks, with every mistake found before anything is checked."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from time import perf_counter
from typing import TypeVar, cast, get_args

from lemmacheck.reports.record import Verdict
from lemmacheck.verify.claims import Claim, Formula, InputError, Paper, Place
from lemmacheck.verify.language import parser
from lemmacheck.verify.language.names import canonical, likely_meaning
from lemmacheck.verify.language.parser import Definition, Definitions, FormulaError
from lemmacheck.verify.language.tree import Expr, by_name, subterms, variable

T = TypeVar("T")
_ESCAPES = {"\b": "b", "\f": "f", "\t": "t", "\r": "r", "\n": "n"}
_LATEX_AFTER_ESCAPE = ("\beta", "\binom", "\big", "\frac", "\theta", "\tau", "\times", "\rho", "\right", "\nu", "\neq")


@dataclass(frozen=True)
class Task:
    """A claim, parsed. The trees are as written."""

    claim: Claim
    definitions: Definitions
    given_texts: tuple[str, ...]
    show_text: str
    givens: tuple[Expr, ...]
    show: Expr | None
    witness: tuple[tuple[Expr, Expr], ...]
    seconds: float

    @property
    def variables(self) -> list[Expr]:
        return by_name(frozenset[Expr]().union(*(part.free for part in (*self.givens, self.show) if part)))

    @property
    def expect(self) -> Verdict:
        return self.claim.expect or ("assumed" if self.claim.cite else "proved")


def did_you_mean(word: str, options: Iterable[str]) -> str:
    choices = sorted(options)
    near = get_close_matches(word, choices, n=1, cutoff=0.5)
    return f"did you mean {near[0]}?" if near else f"choose from: {', '.join(choices[:30])}" if choices else ""


def as_text(formula: Formula, place: Place) -> str:
    if isinstance(formula, str | int | Fraction) and not isinstance(formula, bool):
        return str(formula)
    if not hasattr(formula, "free_symbols"):
        advice = "Python has evaluated it already; write it as a string, or with sympy.Eq"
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


def read_definitions(define: Mapping[str, Formula]) -> dict[str, Definition]:
    """In any order, but not in a circle."""
    entries: dict[str, tuple[str, tuple[Expr, ...] | None, str]] = {}
    for heading, formula in define.items():
        name, parameters = parsed(parser.parse_heading, heading, ("define", heading))
        if name in entries:
            raise InputError(f"{name} is defined twice", ("define", heading))
        entries[name] = heading, parameters, as_text(formula, ("define", heading))
    shadowed = {name: {parameter.value for parameter in entry[1] or ()} for name, entry in entries.items()}
    needs = {
        name: parsed(parser.names_in, text, ("define", heading)) & entries.keys() - shadowed[name]
        for name, (heading, _, text) in entries.items()
    }
    definitions: dict[str, Definition] = {}
    for name in _in_order(needs, lambda name: ("define", entries[name][0]), "definitions"):
        heading, parameters, text = entries[name]
        visible = {other: definitions[other] for other in needs[name]}
        body = parsed(lambda text: parser.parse_term(text, visible), text, ("define", heading))  # noqa: B023
        definitions[name] = Definition(parameters, body)
    return definitions


def _in_order(needs: Mapping[str, Iterable[str]], place: Callable[[str], Place], what: str) -> list[str]:
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = error.args[1]
        raise InputError(f"these {what} rest on one another: {' -> '.join(circle)}", place(circle[0])) from None


def _given_texts(claim: Claim, place: Place) -> list[str]:
    several = isinstance(claim.given, Sequence) and not isinstance(claim.given, str)
    formulas = cast(Sequence[Formula], claim.given if several else [claim.given])
    texts = [as_text(formula, (*place, "given", k)) for k, formula in enumerate(formulas)]
    for formula in (*formulas, claim.show):
        if hasattr(formula, "free_symbols"):
            from lemmacheck.verify import from_sympy

            texts += [text for text in from_sympy.assumptions(formula) if text not in texts]
    return texts


def _stands_alone(x: Expr, givens: Iterable[Expr]) -> bool:
    """Whether some given is about this name itself."""
    conditions = [part for part in subterms(*givens) if part.op in ("chain", "in", "integer", "real")]
    return any(part.free == {x} or x in part.args for part in conditions)


def _refuse_typos(task: Task, place: Place) -> None:
    constrained = {x.value for given in task.givens for x in given.free} | set(task.claim.computed)
    names = {x.value for x in task.variables}
    formulas = [
        (task.show_text, (*place, "show")),
        *((t, (*place, "given", k)) for k, t in enumerate(task.given_texts)),
    ]
    for x in task.variables:
        if len(x.value) > 1 and x.value not in task.claim.computed and not _stands_alone(x, task.givens):
            meaning = likely_meaning(x.value, names | task.definitions.keys(), constrained - {x.value})
            if meaning:
                found = ((text, at, parser.find_name(text, x.value)) for text, at in formulas)
                text, at, position = next((entry for entry in found if entry[2] is not None), (*formulas[0], 0))
                advice = f"did you mean {meaning}? If not, add the given '{x.value} in R'"
                raise InputError(
                    f"no given says what {x.value} is", at, suggestion=advice, text=text, position=position or 0
                )


def read_claim(claim: Claim, definitions: Definitions, place: Place) -> Task:
    started = perf_counter()
    if claim.show is None and not claim.cite:
        raise InputError("the claim has nothing to show", place, suggestion='add show = "...", or cite = "..."')
    if claim.expect is not None and claim.expect not in get_args(Verdict):
        advice = did_you_mean(claim.expect, get_args(Verdict))
        raise InputError(f"{claim.expect!r} is not a verdict", (*place, "expect"), suggestion=advice)
    if claim.timeout is not None and not 0 < claim.timeout < math.inf:
        raise InputError("the time-out must be a positive number of seconds", (*place, "timeout"))

    def condition(text: str, *keys: str | int) -> Expr:
        return parsed(lambda text: parser.parse_condition(text, definitions), text, (*place, *keys))

    given_texts = _given_texts(claim, place)
    givens = tuple(condition(text, "given", k) for k, text in enumerate(given_texts))
    show_text = "" if claim.show is None else as_text(claim.show, (*place, "show"))
    show = None if claim.show is None else condition(show_text, "show")
    witness = tuple(
        (variable(canonical(name)), read_constant(value, definitions, (*place, "witness", name)))
        for name, value in claim.witness.items()
    )
    task = Task(claim, definitions, tuple(given_texts), show_text, givens, show, witness, perf_counter() - started)
    names = [x.value for x in task.variables]
    for key, mentioned in (("witness", claim.witness), ("computed", claim.computed)):
        for name in mentioned:
            if canonical(name) not in names:
                advice = did_you_mean(name, names)
                raise InputError(f"the claim has no variable {name}", (*place, key, name), suggestion=advice)
    _refuse_typos(task, place)
    return task


def read_constant(formula: Formula, definitions: Definitions, place: Place) -> Expr:
    text = as_text(formula, place)
    term = parsed(lambda text: parser.parse_term(text, definitions), text, place)
    if term.free:
        name = by_name(term.free)[0].value
        position = parser.find_name(text, name) or 0
        raise InputError(
            f"{name} has no value", place, suggestion="a number is needed here", text=text, position=position
        )
    return term


def read_paper(paper: Paper) -> list[Task]:
    definitions = read_definitions(paper.define)
    tasks: dict[str, Task] = {}
    for claim in paper.claims:
        if claim.id in tasks:
            raise InputError("two claims have this id", ("claims", claim.id))
        tasks[claim.id] = read_claim(claim, definitions, ("claims", claim.id))
    for claim in paper.claims:
        for key, others in (("uses", claim.uses), ("repairs", [claim.repairs] if claim.repairs else [])):
            for other in others:
                if other not in tasks or other == claim.id:
                    advice = did_you_mean(other, tasks.keys() - {claim.id})
                    raise InputError(f"there is no other claim {other!r}", ("claims", claim.id, key), suggestion=advice)
    _in_order({claim.id: claim.uses for claim in paper.claims}, lambda name: ("claims", name, "uses"), "claims")
    return list(tasks.values())
