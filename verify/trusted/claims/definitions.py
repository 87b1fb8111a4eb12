"""Reads a paper's [define]. A definition stays text until it is used, since only then are its sorts known."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from graphlib import CycleError, TopologicalSorter

from lemmacheck.verify.trusted.claims.formulas import as_text, parsed
from lemmacheck.verify.trusted.claims.model import Formula, InputError, Place
from lemmacheck.verify.trusted.syntax.building.conditions import Builder
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.limits import Tally
from lemmacheck.verify.trusted.syntax.reading import parse_heading, parse_term
from lemmacheck.verify.trusted.syntax.scope import Definition, Scope
from lemmacheck.verify.trusted.syntax.transcribing import names_in
from lemmacheck.verify.trusted.written.tree import SortError, Symbol, Term, variable


def in_order(needs: Mapping[str, Iterable[str]], place: Callable[[str], Place], what: str) -> list[str]:
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = error.args[1]
        raise InputError(f"these {what} rest on one another: {' -> '.join(circle)}", place(circle[0])) from None


def read_definitions(define: Mapping[str, Formula], functions: Scope) -> dict[str, Definition]:
    """In any order, but not in a circle. The result has each after those that it uses."""
    outline: dict[str, Definition] = {}
    places: dict[str, Place] = {}
    for heading, formula in define.items():
        name, parameters = parsed(parse_heading, heading, place := ("define", heading))
        if name in outline or name in functions:
            raise InputError(f"{name} is defined twice", place)
        outline[name], places[name] = Definition(parameters, as_text(formula, place)), place
    read = partial(names_in, scope={**functions, **outline})
    names = {name: parsed(read, each.text, places[name]) - {*(each.parameters or ())} for name, each in outline.items()}
    needs = {name: outline.keys() & names[name] for name in outline}
    definitions: dict[str, Definition] = {}
    for name in in_order(needs, places.__getitem__, "definitions"):
        constants = frozenset(names[name] - needs[name]).union(*(definitions[each].constants for each in needs[name]))
        definitions[name] = outline[name]._replace(constants=constants)
    return definitions


def _within(entry: Definition, scope: Scope, like: Sequence[Term] = ()) -> Scope:
    parameters = entry.parameters or ()
    symbols = (Symbol(name, arg.sort, (), arg.random) for name, arg in zip(parameters, like, strict=False))
    visible = {name: each for name, each in scope.items() if name not in parameters}
    return visible | {x.name: x for x in symbols if x != Symbol(x.name)}


def body_of(entry: Definition, scope: Scope, like: Sequence[Term] = ()) -> Term:
    """In terms of its parameters, which have the sorts of these arguments, or else are real."""
    return parse_term(entry.text, _within(entry, scope, like))


def _used_in(texts: Iterable[str], scope: Scope) -> set[str]:
    """The names in these formulas, and in the definitions that they use."""
    used = set[str]()
    for text in texts:
        with suppress(FormulaError):
            used |= names_in(text, scope)
    for name, entry in reversed([*scope.items()]):
        used |= names_in(entry.text, scope) if name in used and isinstance(entry, Definition) else set()
    return used


def check_definitions(define: Mapping[str, Formula], scope: Scope, texts: Sequence[str]) -> None:
    """For claims with these formulas that declare nothing, so that each definition they use must read as it stands.

    Any other may be meant for a claim that is left out, and for the sequences or vectors which that declares."""
    headings, builder = {parse_heading(heading)[0]: heading for heading in define}, Builder("", scope)
    for name, entry in scope.items():
        if isinstance(entry, Definition):
            # One builder remembers those that it has read, but cannot say where a mistake lies.
            builder.tally = Tally()
            try:
                builder.expanded(name, list(map(variable, entry.parameters or ())))
            except SortError as error:
                if name not in _used_in(texts, scope):
                    builder = Builder("", scope)
                    continue
                place = "define", headings[name]
                parsed(partial(parse_term, scope=_within(entry, scope)), entry.text, place)
                raise InputError(error.message, place, suggestion=error.suggestion) from None
