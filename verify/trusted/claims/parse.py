"""From claims as stated to parsed tasks, with every mistake found before anything is checked."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from time import perf_counter
from typing import get_args

from lemmacheck.reports.record import Runs, Verdict
from lemmacheck.verify.trusted.claims import quantifiers, sweeps
from lemmacheck.verify.trusted.claims.formulas import as_text, did_you_mean, listed, parsed, read_constant
from lemmacheck.verify.trusted.claims.model import Claim, Experiment, Formula, InputError, Paper, Place
from lemmacheck.verify.trusted.claims.networks.definitions import read_networks
from lemmacheck.verify.trusted.claims.quantifiers import Functions, Trait
from lemmacheck.verify.trusted.claims.typos import Written, refuse_misreadings, refuse_typos
from lemmacheck.verify.trusted.kernel.reductions.problem import Unknown
from lemmacheck.verify.trusted.syntax import parser
from lemmacheck.verify.trusted.syntax.grammar import find_name, names_in
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import Definition, Law, Scope, Vector
from lemmacheck.verify.trusted.terms.logic import TRUE
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, by_name, variable


@dataclass(frozen=True)
class Task:
    """A claim, parsed. The trees are as written."""

    claim: Claim
    scope: Scope
    given_texts: tuple[str, ...]
    show_text: str
    givens: tuple[Expr, ...]
    show: Expr | None
    witness: tuple[tuple[Expr, Expr], ...]
    seconds: float
    printed: tuple[tuple[Expr, Expr], ...] = ()  # the constants' values
    unknowns: tuple[Unknown, ...] = ()
    traits: tuple[Trait, ...] = ()
    sweep: str = ""  # the id of the claim of whose grid this is a point
    swept: Mapping[str, str] = field(default_factory=dict)

    @property
    def displayed(self) -> Expr | None:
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
    def names(self) -> list[Expr]:
        formulas = filter(None, (*self.givens, self.show))
        parameters = (trait.formula.free.difference(trait.own) for trait in self.traits)
        return by_name(frozenset[Expr]().union(*(formula.free for formula in formulas), *parameters))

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
    scope: Scope = {**declared, **_read_definitions(define, declared)}
    return scope, quantifiers.read_traits(functions, scope)


def _read_definitions(define: Mapping[str, Formula], functions: Scope) -> dict[str, Definition]:
    """In any order, but not in a circle."""
    entries: dict[str, tuple[str, tuple[Expr, ...] | None, str]] = {}
    for heading, formula in define.items():
        name, parameters = parsed(parser.parse_heading, heading, ("define", heading))
        if name in entries or name in functions:
            raise InputError(f"{name} is defined twice", ("define", heading))
        entries[name] = heading, parameters, as_text(formula, ("define", heading))
    shadowed = {name: {parameter.value for parameter in entry[1] or ()} for name, entry in entries.items()}
    # Which names are functions decides how LaTeX is read, even before their bodies are known.
    outline: Scope = {**functions, **{name: Definition(entry[1], ZERO) for name, entry in entries.items()}}
    needs = {
        name: entries.keys() & (parsed(partial(names_in, scope=outline), text, ("define", heading)) - shadowed[name])
        for name, (heading, _, text) in entries.items()
    }
    definitions: dict[str, Definition] = {}
    for name in _in_order(needs, lambda name: ("define", entries[name][0]), "definitions"):
        heading, parameters, text = entries[name]
        visible: Scope = {**functions, **{other: definitions[other] for other in needs[name]}}
        body = parsed(partial(parser.parse_term, definitions=visible), text, ("define", heading))
        definitions[name] = Definition(parameters, body)
    return definitions


def _in_order(needs: Mapping[str, Iterable[str]], place: Callable[[str], Place], what: str) -> list[str]:
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = error.args[1]
        raise InputError(f"these {what} rest on one another: {' -> '.join(circle)}", place(circle[0])) from None


def _given_texts(claim: Claim, place: Place) -> list[str]:
    formulas = listed(claim.given)
    texts = [as_text(formula, (*place, "given", k)) for k, formula in enumerate(formulas)]
    own = len(texts) - len(claim.sweep)
    texts, grid = texts[:own], texts[own:]
    for formula in (*formulas, claim.show):
        if hasattr(formula, "free_symbols"):
            from lemmacheck.verify.trusted.syntax import from_sympy

            texts += [text for text in from_sympy.assumptions(formula) if text not in texts]
    return texts + grid


def _refuse_slips(task: Task, place: Place) -> None:
    show = Written(task.show_text, (*place, "show"), task.show or TRUE)
    givens = [Written(task.given_texts[k], (*place, "given", k), given) for k, given in enumerate(task.givens)]
    settled = set(map(canonical, task.claim.computed))
    refuse_typos(show, givens, task.variables, {x.value for x in task.names}, settled, task.scope)
    refuse_misreadings(show, givens, [x for x in task.variables if x.value not in settled], task.scope)


def _with_declarations(scope: Scope, given_texts: Sequence[str], place: Place) -> Scope:
    """The paper's scope with the claim's vectors and random variables."""
    whole = dict(scope)
    for k, text in enumerate(given_texts):
        for name, entry in parsed(partial(parser.declarations, definitions=whole), text, (*place, "given", k)):
            if name in whole:
                position = find_name(text, name, whole) or 0
                raise InputError(f"{name} has a meaning already", (*place, "given", k), text=text, position=position)
            whole[name] = entry
    return whole


def _refuse_loose_names(task: Task, place: Place) -> None:
    """A vector or a random variable that has got in as a real variable."""
    for x in task.names:
        entry = task.scope.get(x.value)
        if isinstance(entry, Law):
            advice = "a random variable stands only inside E[...] or P[...], and in no law's parameters"
            raise InputError(f"{x.value} is random", place, suggestion=advice)
        if isinstance(entry, Vector):
            raise InputError(f"{x.value} is a vector, but is used as a number, perhaps in a definition", place)


def _refuse_strangers(task: Task, place: Place) -> None:
    claim = task.claim
    for key, mentioned, known in (
        ("witness", list(claim.witness), task.variables),
        ("computed", list(claim.computed), task.variables),
        ("constant", quantifiers.constant_names(claim), task.names),
        ("exists", [unknown.name.value for unknown in task.unknowns], task.names),
    ):
        names = [x.value for x in known]
        for name in mentioned:
            if canonical(name) not in names:
                advice = did_you_mean(name, names)
                raise InputError(f"the claim has no variable {name}", (*place, key, name), suggestion=advice)
    stated = filter(None, (*task.givens[: len(task.givens) - len(claim.sweep)], task.show))
    used = {x.value for formula in stated for x in formula.free}.intersection(x.value for x in task.variables)
    for name in () if claim.computed else claim.sweep:
        if canonical(name) not in used:
            advice = did_you_mean(name, used)
            raise InputError(f"the claim has no variable {name}", (*place, "sweep", name), suggestion=advice)
    quantifiers.check_unknowns(task.unknowns, task.variables, task.traits, (*place, "exists"))


def _check_settings(claim: Claim, place: Place) -> None:
    if claim.show is None and not claim.cite:
        raise InputError("the claim has nothing to show", place, suggestion='add show = "...", or cite = "..."')
    if claim.expect is not None and claim.expect not in get_args(Verdict):
        advice = did_you_mean(claim.expect, get_args(Verdict))
        raise InputError(f"{claim.expect!r} is not a verdict", (*place, "expect"), suggestion=advice)
    if claim.timeout is not None and not 0 < claim.timeout < math.inf:
        raise InputError("the time-out must be a positive number of seconds", (*place, "timeout"))
    if not 0 <= claim.tolerance < math.inf:
        raise InputError("the tolerance must be a share of 0 or more", (*place, "tolerance"))


Planner = Callable[[Task, Experiment, Mapping[str, str], Place], Task]  # reads what an experiment runs and asserts


def _read_experiment(claim: Claim, scope: Scope, place: Place) -> Task:
    """Only its givens, since the rest never reaches the kernel."""
    started = perf_counter()
    _check_settings(claim, place)
    texts, condition = tuple(_given_texts(claim, place)), partial(parser.parse_condition, definitions=scope)
    givens = tuple(parsed(condition, text, (*place, "given", k)) for k, text in enumerate(texts))
    show_text = as_text(claim.show or "", (*place, "show"))
    return Task(claim, scope, texts, show_text, givens, None, (), perf_counter() - started)


def read_claim(claim: Claim, paper_scope: Scope, place: Place, traits: Sequence[Trait] = ()) -> Task:
    started = perf_counter()
    _check_settings(claim, place)

    def condition(text: str, *keys: str | int) -> Expr:
        return parsed(lambda text: parser.parse_condition(text, scope), text, (*place, *keys))

    given_texts = _given_texts(claim, place)
    scope = _with_declarations(paper_scope, given_texts, place)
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
    _refuse_loose_names(task, place)
    _refuse_strangers(task, place)
    _refuse_slips(task, place)
    return task


def read_paper(paper: Paper, plan: Planner = lambda task, *_: task) -> list[Task]:
    scope, traits = read_scope(paper.define, paper.functions, read_networks(paper.networks))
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
    _in_order({claim.id: claim.uses for claim in paper.claims}, lambda name: ("claims", name, "uses"), "claims")
    return [
        replace(task, claim=replace(task.claim, uses=[part for name in task.claim.uses for part in parts[name]]))
        for task in tasks.values()
    ]
