"""From a parsed claim, and the lemmas that it may use, to the problem that the theories are asked about."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.quantifiers import Trait
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import has_only_own_gaps
from lemmacheck.verify.trusted.kernel.reductions.problem import Property, Unknown
from lemmacheck.verify.trusted.syntax.declarations import implied_givens
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.theories.existence import doubts_existence, taken_to_exist
from lemmacheck.verify.trusted.theories.problem import SortedLemma, SortedProblem, SortedUnknown
from lemmacheck.verify.trusted.written.binding import for_all, fresh, opened, rewritten, substitute
from lemmacheck.verify.trusted.written.lowering import NotScalar, in_kernel_form, meaning
from lemmacheck.verify.trusted.written.notation import links
from lemmacheck.verify.trusted.written.operations import FALSE, TRUE, all_of, conjuncts, make, negate
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import CONDITION, FUNCTION, ZERO, Symbol, Term, subterms, variable


class SortedPosed(NamedTuple):
    """A claim, and what the theories are asked about it."""

    task: Task
    problem: SortedProblem
    about_constant: SortedProblem | None  # that some value of its constant serves


def _defined(term: Term) -> Term:
    """Where the term is defined. A derivative of an arbitrary function that a property writes is taken to exist."""
    slopes = [part for part in subterms(term) if part.op == "diff" and not part.loose]
    slopes = [part for part in slopes if any(symbol.inputs for symbol in part.args[0].free) and not part.sort.sizes]
    mark = fresh("slope", term.free)
    with suppress(NotScalar):
        doubt = undefined(meaning(rewritten(term, dict.fromkeys(slopes, variable(mark)))))
        if all(x.value != mark.name for x in doubt.cover.free):
            rest = TRUE if doubt.is_nowhere else make("real", rewritten(term, dict.fromkeys(slopes, ZERO)))
            return all_of(rest, *(_defined(slope.args[1]) for slope in slopes))
    return make("real", term)


def _never_false(formula: Term, own: Sequence[Symbol], guard: Term) -> Iterator[Term]:
    """Conditions that say: at no values of `own` that make the guard true is the formula false."""
    if formula.op == "and":
        for part in formula.args:
            yield from _never_false(part, own, guard)
    elif formula.op == "or" and formula.args:
        yield from _never_false(formula.args[-1], own, all_of(guard, *map(negate, formula.args[:-1])))
    elif formula.op == "forall":
        x, (inner, body) = opened(*formula.args, avoiding={*own, *guard.free})
        yield from _never_false(body, [*own, x], all_of(guard, inner))
    else:
        atom = formula.args[0] if formula.op == "not" else formula
        if atom.op == "forall":
            formula, guard = FALSE, all_of(guard, atom)
        guard = all_of(guard, *(_defined(arg) for arg in atom.args if arg.sort not in (CONDITION, FUNCTION)))
        used = [x for x in own if x in guard.free | formula.free]
        # Only a guard can excuse what is undefined, so it gets a variable if there is none.
        for x in reversed(used or [fresh("t", guard.free | formula.free)] * (guard is not TRUE)):
            formula, guard = for_all(x, guard, formula), TRUE
        yield formula


def _property(trait: Trait) -> list[Term]:
    return list(_never_false(plain(trait.formula), [Symbol(x.value) for x in trait.own], TRUE))


def _cautions(trait: Trait) -> list[Term]:
    """That the property is defined and true everywhere, unless nothing but its own variables can make it undefined."""
    with suppress(NotScalar):
        if has_only_own_gaps(Property(in_kernel_form(trait.formula), trait.own)):
            return []
    formula = plain(trait.formula)
    for x in reversed(trait.own):
        formula = for_all(Symbol(x.value), TRUE, formula)
    return [formula]


def _alone(task: Task, unknowns: Sequence[Unknown], sought: Expr | None = None) -> SortedProblem:
    values = {Symbol(name.value): plain(value) for name, value in task.printed if name is not sought}
    declared = {symbol.name: symbol for symbol in task.declared}

    def read(written: Sequence[Term]) -> tuple[Term, ...]:
        return tuple(plain(substitute(plain(formula), values)) for formula in written)

    def symbol(x: Expr) -> Symbol:
        return declared.get(x.value, Symbol(x.value))

    properties = [given for trait in task.traits for given in _property(trait)]
    implied = implied_givens(task.scope, *task.formulas, *properties)
    stated, steps = conjuncts(*read([*task.givens, *properties, *implied])), read(links(task.show) if task.show else [])
    sought_for = tuple(SortedUnknown(symbol(name), tuple(map(symbol, depends))) for name, depends in unknowns)

    def is_requirement(given: Term) -> bool:
        """Whether it is about unknowns and what they depend on alone, as C > 0 is."""
        reach = {x for name, depends in sought_for if name in given.free for x in (name, *depends)}
        return bool(reach) and given.free <= reach

    givens = [given for given in stated if not is_requirement(given)]
    existing = () if doubts_existence(stated, steps) else taken_to_exist(stated, steps)
    requirements, cautions = (
        tuple(filter(is_requirement, stated)),
        read([x for trait in task.traits for x in _cautions(trait)]),
    )
    return SortedProblem(conjuncts(*givens, *existing), steps, sought_for, requirements, cautions=cautions)


def _with_lemmas(problem: SortedProblem, lemmas: Mapping[str, Task]) -> SortedProblem:
    """What holds for some value of an unknown, or for a computed one, does not hold for all."""
    usable = {name: task for name, task in lemmas.items() if task.show and not (task.claim.computed or task.unknowns)}
    stated = {name: _alone(task, ()) for name, task in usable.items()}
    found = (SortedLemma(name, lemma.givens, all_of(*lemma.links)) for name, lemma in stated.items())
    return problem._replace(lemmas=tuple(found))


def sorted_problem(task: Task, lemmas: Mapping[str, Task]) -> SortedProblem:
    return _with_lemmas(_alone(task, task.unknowns), lemmas)


def sorted_constant_problem(task: Task, lemmas: Mapping[str, Task]) -> SortedProblem | None:
    """That some value of the claim's first constant serves, if a best one can be asked for."""
    constant = task.constant
    if constant is None or any(name is not constant for name, _ in task.unknowns):
        return None
    if any(constant in trait.parameters for trait in task.traits):
        return None
    return _with_lemmas(_alone(task, [Unknown(constant)], constant), lemmas)


def pose_with_sorts(task: Task, lemmas: Mapping[str, Task]) -> SortedPosed:
    """A scalar claim has this reading too, with the same meaning."""
    return SortedPosed(task, sorted_problem(task, lemmas), sorted_constant_problem(task, lemmas))
