"""Reads what is not an ordinary variable: constants, unknowns, and functions known only by their properties."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.formulas import as_text, did_you_mean, listed, parsed, read_constant
from lemmacheck.verify.trusted.claims.model import Claim, Formula, InputError, Place
from lemmacheck.verify.trusted.kernel.reductions.problem import Unknown
from lemmacheck.verify.trusted.syntax import reading
from lemmacheck.verify.trusted.syntax.names import canonical, is_built_in
from lemmacheck.verify.trusted.syntax.scope import Arbitrary, Scope
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, by_name, linear_parts, variable
from lemmacheck.verify.trusted.written import tree as written_tree
from lemmacheck.verify.trusted.written.lowering import NotScalar, meaning, variables_in
from lemmacheck.verify.trusted.written.operations import conjuncts, make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import Term

Functions = Mapping[str, Formula | Sequence[Formula]]


class Trait(NamedTuple):
    """One property of a function, as written."""

    function: str
    text: str
    formula: Term
    place: Place
    own: tuple[Expr, ...] = ()  # as one claim reads it

    @property
    def parameters(self) -> frozenset[Expr]:
        return variables_in(self.formula).difference(self.own)


def _applications(*formulas: Term) -> list[Term]:
    return [part for part in written_tree.subterms(*formulas) if part.op == "apply"]


def _functions(*formulas: Term) -> set[str]:
    return {symbol.name for symbol in written_tree.symbols_of(*formulas) if symbol.inputs}


def declare_functions(functions: Functions) -> dict[str, Arbitrary]:
    declared: dict[str, Arbitrary] = {}
    for heading in functions:
        name, parameters = parsed(reading.parse_heading, heading, ("functions", heading))
        if name in declared or is_built_in(name):
            raise InputError(
                f"there is a function {name} already", ("functions", heading), suggestion="choose another name"
            )
        declared[name] = Arbitrary(parameters or ())
    return declared


def read_traits(functions: Functions, scope: Scope) -> list[Trait]:
    traits = []
    for heading, formulas in functions.items():
        name = reading.parse_heading(heading)[0]
        for k, formula in enumerate(listed(formulas)):
            text = as_text(formula, place := ("functions", heading, k))
            written = parsed(partial(reading.parse_condition, scope=scope), text, place)
            if not _applications(written):
                raise InputError(
                    "this says nothing of a function", place, suggestion="make it a claim's given", text=text
                )
            traits.append(Trait(name, text, written, place))
    return traits


def _connected(traits: Sequence[Trait], formulas: Iterable[Term]) -> list[Trait]:
    """Those about the functions in the formulas, and about any function that one of them ties to these."""
    names, chosen = _functions(*formulas), list[Trait]()
    while True:
        found = [trait for trait in traits if names & _functions(trait.formula)]
        if len(found) == len(chosen):
            return found
        chosen = found
        names |= _functions(*(trait.formula for trait in found))


def _is_index(n: Expr, trait: Trait) -> bool:
    """Whether the property is a recurrence in n: it names both a(n + j) and a(n + k)."""
    shifts: dict[str, set[object]] = {}
    terms: list[Expr] = []
    for applied in _applications(trait.formula):
        with suppress(NotScalar):
            terms += [] if applied.loose else [meaning(applied)]
    for term in terms:
        parts = linear_parts(term.args[0])
        shift = parts.pop(ONE, 0)
        if len(term.args) == 1 and parts == {n: 1}:
            shifts.setdefault(term.value, set()).add(str(shift))
    return any(len(found) > 1 for found in shifts.values())


def traits_of(
    traits: Sequence[Trait], scope: Scope, givens: Sequence[Term], show: Term | None, fixed: set[Expr], place: Place
) -> tuple[Trait, ...]:
    """The properties that bear on a claim. `fixed` are the names that it gives a value other than by a given."""
    formulas = [*givens, *filter(None, [show])]
    chosen = _connected(traits, formulas)
    arities: dict[str, int] = {}
    for symbol in sorted(written_tree.symbols_of(*formulas, *(trait.formula for trait in chosen)), key=repr):
        if (count := len(symbol.inputs)) and arities.setdefault(symbol.name, count) != count:
            raise InputError(f"{symbol.name} takes {arities[symbol.name]} arguments here and {count} there", place)
    if not chosen:
        return ()
    constrained, stated = fixed | variables_in(*givens), conjuncts(*map(plain, givens))
    whole = (n for n in constrained if make("integer", written_tree.variable(n.value)) in stated)
    indices = {n for n in whole if any(_is_index(n, trait) for trait in chosen)}
    read = []
    for trait in chosen:
        heading = scope[trait.function]
        in_arguments = variables_in(*_applications(trait.formula))
        kept = (indices & in_arguments) | set(map(variable, heading.own if isinstance(heading, Arbitrary) else ()))
        own = by_name(variables_in(trait.formula) - (constrained - kept))
        for x in own:
            if show and x in variables_in(show) and x not in in_arguments | kept:
                advice = f"add a given such as '{x.value} in R', or the property would hold for every {x.value}"
                message = f"{x.value} stands in the claim and in a property of {trait.function}, but in no given"
                raise InputError(message, (*place, "show"), suggestion=advice)
        read.append(trait._replace(own=tuple(own)))
    return tuple(read)


def constant_names(claim: Claim) -> list[str]:
    return [claim.constant] if isinstance(claim.constant, str) else list(claim.constant)


def read_printed(claim: Claim, scope: Scope, place: Place) -> tuple[tuple[Expr, Term], ...]:
    table = {} if isinstance(claim.constant, str) else claim.constant
    return tuple(
        (variable(canonical(name)), read_constant(value, scope, (*place, "constant", name)))
        for name, value in table.items()
    )


def read_unknowns(claim: Claim, place: Place) -> tuple[Unknown, ...]:
    """A constant with no printed value is one of them."""
    unknowns: dict[Expr, Unknown] = {}
    for k, heading in enumerate(listed(claim.exists)):
        name, depends = parsed(reading.parse_heading, str(heading), (*place, "exists", k))
        if variable(name) in unknowns or name in map(canonical, constant_names(claim)):
            raise InputError(f"{name} is named twice", (*place, "exists"), text=str(heading))
        unknowns[variable(name)] = Unknown(variable(name), tuple(map(variable, depends or ())))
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
        if any(name in trait.parameters for trait in traits):
            advice = "rename it, or make it an ordinary parameter"
            raise InputError(f"the unknown {name.value} stands in a property of a function", place, suggestion=advice)
