"""Reads what is not an ordinary variable: constants, unknowns, and functions known only by their properties."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.formulas import as_text, did_you_mean, listed, parsed, read_constant
from lemmacheck.verify.trusted.claims.model import Claim, Formula, InputError, Place
from lemmacheck.verify.trusted.kernel.reductions.problem import Unknown, conjuncts
from lemmacheck.verify.trusted.syntax import parser
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import Arbitrary, Scope
from lemmacheck.verify.trusted.terms.applications import applications
from lemmacheck.verify.trusted.terms.logic import is_integer, meaning
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, by_name, linear_parts, variable

Functions = Mapping[str, Formula | Sequence[Formula]]


class Trait(NamedTuple):
    """One property of a function, as written."""

    function: str
    text: str
    formula: Expr
    place: Place
    own: tuple[Expr, ...] = ()  # as one claim reads it


def declare_functions(functions: Functions) -> dict[str, Arbitrary]:
    declared: dict[str, Arbitrary] = {}
    for heading in functions:
        name, parameters = parsed(parser.parse_heading, heading, ("functions", heading))
        if name in declared or parser.is_built_in(name):
            raise InputError(
                f"there is a function {name} already", ("functions", heading), suggestion="choose another name"
            )
        declared[name] = Arbitrary(parameters or ())
    return declared


def read_traits(functions: Functions, scope: Scope) -> list[Trait]:
    traits = []
    for heading, formulas in functions.items():
        name = parser.parse_heading(heading)[0]
        for k, formula in enumerate(listed(formulas)):
            text = as_text(formula, place := ("functions", heading, k))
            written = parsed(partial(parser.parse_condition, definitions=scope), text, place)
            if not applications(written):
                raise InputError(
                    "this says nothing of a function", place, suggestion="make it a claim's given", text=text
                )
            traits.append(Trait(name, text, written, place))
    return traits


def _connected(traits: Sequence[Trait], formulas: Iterable[Expr]) -> list[Trait]:
    """Those about the functions in the formulas, and about any function that one of them ties to these."""
    names, chosen = {term.value for term in applications(*formulas)}, list[Trait]()
    while True:
        found = [trait for trait in traits if any(term.value in names for term in applications(trait.formula))]
        if len(found) == len(chosen):
            return found
        chosen = found
        names |= {term.value for trait in found for term in applications(trait.formula)}


def _is_index(n: Expr, trait: Trait) -> bool:
    """Whether the property is a recurrence in n: it names both a(n + j) and a(n + k)."""
    shifts: dict[str, set[object]] = {}
    for term in applications(meaning(trait.formula)):
        parts = linear_parts(term.args[0])
        shift = parts.pop(ONE, 0)
        if len(term.args) == 1 and parts == {n: 1}:
            shifts.setdefault(term.value, set()).add(str(shift))
    return any(len(found) > 1 for found in shifts.values())


def traits_of(
    traits: Sequence[Trait], scope: Scope, givens: Sequence[Expr], show: Expr | None, fixed: set[Expr], place: Place
) -> tuple[Trait, ...]:
    """The properties that bear on a claim. `fixed` are the names that it gives a value other than by a given."""
    formulas = [*givens, *filter(None, [show])]
    chosen = _connected(traits, formulas)
    arities: dict[str, int] = {}
    for term in applications(*formulas, *(trait.formula for trait in chosen)):
        if arities.setdefault(term.value, len(term.args)) != len(term.args):
            raise InputError(
                f"{term.value} takes {arities[term.value]} arguments here and {len(term.args)} there", place
            )
    if not chosen:
        return ()
    constrained, stated = fixed.union(*(given.free for given in givens)), conjuncts(*map(meaning, givens))
    indices = {n for n in constrained if is_integer(n) in stated and any(_is_index(n, trait) for trait in chosen)}
    read = []
    for trait in chosen:
        heading = scope[trait.function]
        in_arguments = {x for term in applications(trait.formula) for x in term.free}
        kept = (indices & in_arguments) | set(heading.own if isinstance(heading, Arbitrary) else ())
        own = by_name(trait.formula.free - (constrained - kept))
        for x in own:
            if show and x in show.free and x not in in_arguments | kept:
                advice = f"add a given such as '{x.value} in R', or the property would hold for every {x.value}"
                message = f"{x.value} stands in the claim and in a property of {trait.function}, but in no given"
                raise InputError(message, (*place, "show"), suggestion=advice)
        read.append(trait._replace(own=tuple(own)))
    return tuple(read)


def constant_names(claim: Claim) -> list[str]:
    return [claim.constant] if isinstance(claim.constant, str) else list(claim.constant)


def read_printed(claim: Claim, scope: Scope, place: Place) -> tuple[tuple[Expr, Expr], ...]:
    table = {} if isinstance(claim.constant, str) else claim.constant
    return tuple(
        (variable(canonical(name)), read_constant(value, scope, (*place, "constant", name)))
        for name, value in table.items()
    )


def read_unknowns(claim: Claim, place: Place) -> tuple[Unknown, ...]:
    """A constant with no printed value is one of them."""
    unknowns: dict[Expr, Unknown] = {}
    for k, heading in enumerate(listed(claim.exists)):
        name, depends = parsed(parser.parse_heading, str(heading), (*place, "exists", k))
        if variable(name) in unknowns or name in map(canonical, constant_names(claim)):
            raise InputError(f"{name} is named twice", (*place, "exists"), text=str(heading))
        unknowns[variable(name)] = Unknown(variable(name), depends or ())
    sought = [Unknown(variable(canonical(claim.constant)))] if isinstance(claim.constant, str) else []
    return (*sought, *unknowns.values())


def check_unknowns(
    unknowns: Sequence[Unknown], variables: Sequence[Expr], traits: Sequence[Trait], place: Place
) -> None:
    for name, depends in unknowns:
        for x in depends:
            if x not in variables:
                advice = did_you_mean(x.value, (other.value for other in variables))
                raise InputError(
                    f"{name.value} depends on {x.value}, which is no variable of the claim", place, suggestion=advice
                )
        if any(name in trait.formula.free and name not in trait.own for trait in traits):
            advice = "rename it, or make it an ordinary parameter"
            raise InputError(f"the unknown {name.value} stands in a property of a function", place, suggestion=advice)
