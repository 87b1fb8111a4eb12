"""From claims as stated to parsed tasks, with every mistake found before anything is checked."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from time import perf_counter
from typing import get_args

from lemmacheck.reports.record import Runs, Verdict, Weight
from lemmacheck.verify.trusted.claims import quantifiers, sweeps
from lemmacheck.verify.trusted.claims.definitions import check_definitions, in_order, read_definitions
from lemmacheck.verify.trusted.claims.false_friends import refuse_false_friends
from lemmacheck.verify.trusted.claims.formulas import (
    as_text,
    did_you_mean,
    listed,
    parsed,
    read_constant,
    refuse_damage,
)
from lemmacheck.verify.trusted.claims.hidden_dependence import refuse_hidden_dependence
from lemmacheck.verify.trusted.claims.model import Claim, Experiment, Formula, InputError, Paper, Place
from lemmacheck.verify.trusted.claims.networks.definitions import read_networks
from lemmacheck.verify.trusted.claims.quantifiers import Functions, Trait
from lemmacheck.verify.trusted.claims.typos import Written, refuse_misreadings, refuse_typos
from lemmacheck.verify.trusted.kernel.reductions.problem import Unknown
from lemmacheck.verify.trusted.syntax import reading
from lemmacheck.verify.trusted.syntax.declarations import GivenError, scope_of
from lemmacheck.verify.trusted.syntax.limits import MOST_VARIABLES
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import FACTS, Definition, Scope, facts_of
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, variable
from lemmacheck.verify.trusted.written.lowering import NotScalar, components_in, meaning, variables_in
from lemmacheck.verify.trusted.written.notation import links
from lemmacheck.verify.trusted.written.operations import TRUE
from lemmacheck.verify.trusted.written.tree import SortError, Symbol, Term, symbols_of


@dataclass(frozen=True)
class Task:
    """A claim, parsed. The trees are as written."""

    claim: Claim
    scope: Scope
    given_texts: tuple[str, ...]
    show_text: str
    givens: tuple[Term, ...]
    show: Term | None
    witness: tuple[tuple[Expr, Term], ...]
    seconds: float
    printed: tuple[tuple[Expr, Term], ...] = ()  # the constants' values
    unknowns: tuple[Unknown, ...] = ()
    traits: tuple[Trait, ...] = ()
    sweep: str = ""  # the id of the claim of whose grid this is a point
    swept: Mapping[str, str] = field(default_factory=dict)

    @property
    def displayed(self) -> Term | None:
        """The statement that a report shows."""
        return self.show

    @property
    def runs(self) -> Runs | None:
        """What an experiment is to run."""
        return None

    @property
    def shared_work(self) -> frozenset[str]:
        """A claim that has one of these keys too need not run that trial again."""
        return frozenset()

    @property
    def formulas(self) -> list[Term]:
        return [*self.givens, *filter(None, [self.show])]

    @property
    def declared(self) -> frozenset[Symbol]:
        """Its vectors, matrices, random names, and the sequences and functions that its givens declare."""
        return frozenset(entry for entry in self.scope.values() if isinstance(entry, Symbol))

    @cached_property
    def is_scalar(self) -> bool:
        """Whether the kernel can be asked about it as it stands. Any other claim is for the theories."""
        sought = {x.value for name, depends in self.unknowns for x in (name, *depends)}
        try:
            for formula in (*self.givens, *(links(self.show) if self.show else ()), *(t.formula for t in self.traits)):
                meaning(formula)
        except NotScalar:
            return False
        return sought.isdisjoint(symbol.name for symbol in self.declared)

    def variables_of(self, formulas: Sequence[Term]) -> frozenset[Expr]:
        """The names of real numbers. In a scalar claim those include the components of vectors."""
        has_components = any(x.sort.sizes for x in self.declared) and self.is_scalar
        return variables_in(*formulas).union(components_in(*formulas) if has_components else ())

    @cached_property
    def names(self) -> list[Expr]:
        return by_name(self.variables_of(self.formulas).union(*(trait.parameters for trait in self.traits)))

    @property
    def variables(self) -> list[Expr]:
        settled = {name for name, _ in (*self.printed, *self.unknowns)}
        return [x for x in self.names if x not in settled]

    @property
    def constant(self) -> Expr | None:
        """The one whose best value is wanted."""
        return next((variable(canonical(name)) for name in quantifiers.constant_names(self.claim)), None)

    @property
    def expect(self) -> Verdict:
        return self.claim.expect or (
            "supported" if self.claim.experiment else "assumed" if self.claim.cite else "proved"
        )


def read_scope(
    define: Mapping[str, Formula], functions: Functions, networks: Scope | None = None
) -> tuple[Scope, list[Trait]]:
    """A paper's definitions and arbitrary functions, and the properties of those."""
    arbitrary = quantifiers.declare_functions(functions)
    if twice := sorted(arbitrary.keys() & (networks or {}).keys()):
        raise InputError(f"{twice[0]} is defined twice", ("networks", twice[0]))
    declared: Scope = {**(networks or {}), **arbitrary}
    scope: Scope = {**declared, **read_definitions(define, declared)}
    return scope, quantifiers.read_traits(functions, scope)


def _given_texts(claim: Claim, place: Place) -> list[str]:
    formulas = listed(claim.given)
    texts = [as_text(formula, (*place, "given", k)) for k, formula in enumerate(formulas)]
    own = len(texts) - len(claim.sweep)
    texts, grid = texts[:own], texts[own:]
    if objects := [formula for formula in (*formulas, claim.show) if hasattr(formula, "free_symbols")]:
        from lemmacheck.verify.trusted.syntax import from_sympy

        try:
            from_sympy.refuse_namesakes(*objects)
        except ValueError as error:
            raise InputError(str(error), place) from None
        for formula in objects:
            texts += [text for text in from_sympy.assumptions(formula) if text not in texts]
    return texts + grid


def _refuse_slips(task: Task, place: Place) -> None:
    show = Written(task.show_text, (*place, "show"), task.show or TRUE)
    givens = [Written(task.given_texts[k], (*place, "given", k), given) for k, given in enumerate(task.givens)]
    settled = set(map(canonical, task.claim.computed))
    refuse_typos(show, givens, task.variables, {x.value for x in task.names}, settled, task.scope)
    if task.show:
        fixed = {x.value for x in task.names if x not in task.variables}
        refuse_false_friends(show, givens, settled | fixed, task.scope)
    refuse_hidden_dependence(show, givens, task.scope)
    refuse_misreadings(show, givens, [x for x in task.variables if x.value not in settled], task.scope)


def _with_declarations(scope: Scope, given_texts: Sequence[str], place: Place) -> Scope:
    """The paper's scope with the names that the claim declares."""
    try:
        return scope_of(given_texts, scope)
    except GivenError as error:
        text, at = given_texts[error.index], (*place, "given", error.index)
        refuse_damage(text, at)
        raise InputError(error.message, at, suggestion=error.suggestion, text=text, position=error.position) from None


def _refuse_oversize(task: Task, place: Place) -> None:
    """Vectors and means are written out now, since the limits on that are limits of reading."""
    if task.declared or any(symbol.sort.sizes for symbol in symbols_of(*task.formulas)):
        try:
            if task.is_scalar and len(task.names) > MOST_VARIABLES:
                raise SortError(f"written out, the claim has more than {MOST_VARIABLES:,} variables")
        except SortError as error:
            raise InputError(error.message, place, suggestion=error.suggestion) from None


def _refuse_strangers(task: Task, place: Place) -> None:
    claim, declared = task.claim, [variable(symbol.name) for symbol in task.declared]
    for key, mentioned, known in (
        ("witness", list(claim.witness), task.variables),
        ("computed", list(claim.computed), task.variables),
        ("constant", quantifiers.constant_names(claim), task.names),
        ("exists", [unknown.name.value for unknown in task.unknowns], [*task.names, *declared]),
    ):
        names = [x.value for x in known]
        for name in mentioned:
            if canonical(name) not in names:
                advice = did_you_mean(name, names)
                raise InputError(f"the claim has no variable {name}", (*place, key, name), suggestion=advice)
    stated = [*task.givens[: len(task.givens) - len(claim.sweep)], *filter(None, [task.show])]
    used = {x.value for x in task.variables_of(stated).intersection(task.variables)} if claim.sweep else set()
    for name in () if claim.computed else claim.sweep:
        if canonical(name) not in used:
            advice = did_you_mean(name, used)
            raise InputError(f"the claim has no variable {name}", (*place, "sweep", name), suggestion=advice)
    quantifiers.check_unknowns(task.unknowns, [*task.variables, *declared], task.traits, (*place, "exists"))


def _check_settings(claim: Claim, place: Place) -> None:
    if claim.show is None and not claim.cite:
        raise InputError("the claim has nothing to show", place, suggestion='add show = "...", or cite = "..."')
    if claim.expect is not None and claim.expect not in get_args(Verdict):
        advice = did_you_mean(claim.expect, get_args(Verdict))
        raise InputError(f"{claim.expect!r} is not a verdict", (*place, "expect"), suggestion=advice)
    if claim.weight is not None and claim.weight not in get_args(Weight):
        advice = did_you_mean(claim.weight, get_args(Weight))
        raise InputError(f"{claim.weight!r} is not a weight", (*place, "weight"), suggestion=advice)
    if claim.timeout is not None and not 0 < claim.timeout < math.inf:
        raise InputError("the time-out must be a positive number of seconds", (*place, "timeout"))
    if not 0 <= claim.tolerance < math.inf:
        raise InputError("the tolerance must be a share of 0 or more", (*place, "tolerance"))


Planner = Callable[[Task, Experiment, Mapping[str, str], Place], Task]  # reads what an experiment runs and asserts


def _read_experiment(claim: Claim, scope: Scope, place: Place) -> Task:
    """Only its givens, since the rest never reaches the kernel."""
    started = perf_counter()
    _check_settings(claim, place)
    texts, condition = tuple(_given_texts(claim, place)), partial(reading.parse_condition, scope=scope)
    givens = tuple(parsed(condition, text, (*place, "given", k)) for k, text in enumerate(texts))
    show_text = as_text(claim.show or "", (*place, "show"))
    return Task(claim, scope, texts, show_text, givens, None, (), perf_counter() - started)


def read_claim(claim: Claim, paper_scope: Scope, place: Place, traits: Sequence[Trait] = ()) -> Task:
    started = perf_counter()
    _check_settings(claim, place)

    def condition(text: str, *keys: str | int) -> Term:
        return parsed(lambda text: reading.parse_condition(text, scope), text, (*place, *keys))

    given_texts = _given_texts(claim, place)
    scope = _with_declarations(paper_scope, given_texts, place)
    givens = tuple(condition(text, "given", k) for k, text in enumerate(given_texts))
    constants = {name for entry in paper_scope.values() if isinstance(entry, Definition) for name in entry.constants}
    if own := constants and constants & {symbol.name for symbol in symbols_of(*givens)}:
        scope = {**scope, FACTS: facts_of(scope)._replace(own=frozenset(own))}
        givens = tuple(condition(text, "given", k) for k, text in enumerate(given_texts))
    show_text = "" if claim.show is None else as_text(claim.show, (*place, "show"))
    show = None if claim.show is None else condition(show_text, "show")
    witness = tuple(
        (variable(canonical(name)), read_constant(value, scope, (*place, "witness", name)))
        for name, value in claim.witness.items()
    )
    printed, unknowns = quantifiers.read_printed(claim, scope, place), quantifiers.read_unknowns(claim, place)
    fixed = {name for name, _ in (*printed, *unknowns)} | {variable(canonical(name)) for name in claim.computed}
    known = quantifiers.traits_of(traits, scope, givens, show, fixed, place)
    seconds = perf_counter() - started
    task = Task(claim, scope, tuple(given_texts), show_text, givens, show, witness, seconds, printed, unknowns, known)
    _refuse_oversize(task, place)
    _refuse_strangers(task, place)
    _refuse_slips(task, place)
    return task


def _declares(claim: Claim, scope: Scope) -> bool:
    texts = [given for given in listed(claim.given) if isinstance(given, str)]
    try:
        return any(isinstance(entry, Symbol) for entry in scope_of(texts, scope).values())
    except GivenError:
        return True  # the mistake is reported with its claim


def read_paper(paper: Paper, plan: Planner = lambda task, *_: task) -> list[Task]:
    scope, traits = read_scope(paper.define, paper.functions, read_networks(paper.networks))
    if paper.define and not any(_declares(claim, scope) for claim in paper.claims):
        formulas = (formula for claim in paper.claims for formula in (claim.show, *listed(claim.given)))
        check_definitions(paper.define, scope, [formula for formula in formulas if isinstance(formula, str)])
    tasks: dict[str, Task] = {}
    parts: dict[str, list[str]] = {}  # the ids of each claim's tasks
    for claim in paper.claims:
        place = ("claims", claim.id)
        grid = sweeps.points(claim, scope, place)
        if claim.id in parts or any(point.id in tasks for point, _ in grid):
            raise InputError("two claims have this id", place)
        parts[claim.id] = [point.id for point, _ in grid]
        for point, at in grid:
            if claim.experiment:
                task = plan(_read_experiment(point, scope, place), claim.experiment, at, place)
            else:
                task = read_claim(point, scope, place, traits)
            tasks[point.id] = replace(task, sweep=claim.id, swept=at) if at else task
    for claim in paper.claims:
        repaired = [claim.repairs] if claim.repairs else []
        for key, others, known in (("uses", claim.uses, parts.keys()), ("repairs", repaired, tasks.keys())):
            for other in others:
                if other not in known or other == claim.id:
                    advice = did_you_mean(other, known - {claim.id})
                    raise InputError(f"there is no other claim {other!r}", ("claims", claim.id, key), suggestion=advice)
    in_order({claim.id: claim.uses for claim in paper.claims}, lambda name: ("claims", name, "uses"), "claims")
    return [
        replace(task, claim=replace(task.claim, uses=[part for name in task.claim.uses for part in parts[name]]))
        for task in tasks.values()
    ]
