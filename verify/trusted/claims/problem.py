"""From a parsed claim, and the lemmas that it may use, to the problem that the kernel is asked about."""

from collections.abc import Mapping
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem, Property, Unknown
from lemmacheck.verify.trusted.terms.logic import all_of, any_of, negate
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, substitute
from lemmacheck.verify.trusted.written.lowering import in_kernel_form, meaning
from lemmacheck.verify.trusted.written.notation import links
from lemmacheck.verify.trusted.written.tree import Term


class Posed(NamedTuple):
    """A claim, and what the kernel is asked about it."""

    task: Task
    problem: Problem
    about_constant: Problem | None  # that some value of its constant serves


def printed_values(task: Task) -> dict[Expr, Expr]:
    return {name: meaning(value) for name, value in task.printed}


def _alone(task: Task, values: Mapping[Expr, Expr]) -> Problem:
    def read(written: Term, own: tuple[Expr, ...] = ()) -> Expr:
        outside = {x: value for x, value in values.items() if x not in own}
        return substitute(in_kernel_form(written), outside) if outside else in_kernel_form(written)

    steps = links(task.show) if task.show else []
    properties = tuple(Property(read(trait.formula, trait.own), trait.own) for trait in task.traits)
    statement = Statement(tuple(map(read, task.givens)), tuple(map(read, steps)))
    return Problem(statement, properties=properties).asking_for(task.unknowns)


def _with_lemmas(problem: Problem, lemmas: Mapping[str, Task]) -> Problem:
    ordinary, about_functions = [], []
    for name, task in lemmas.items():
        if not task.is_scalar:
            continue
        lemma = _alone(task, printed_values(task))
        # What holds for some value of an unknown, or for a computed one, does not hold for all.
        if not task.show or task.claim.computed or lemma.unknowns:
            continue
        givens, conclusion = all_of(*lemma.statement.givens), all_of(*lemma.statement.links)
        if lemma.is_ordinary:
            ordinary.append((name, givens, conclusion))
        elif problem.has_functions and set(lemma.properties) <= set(problem.properties):
            # It is about the same functions only while their parameters stay as they are.
            formula = any_of(negate(givens), conclusion)
            about_functions.append(Property(formula, tuple(by_name(formula.free - lemma.parameters)), name))
    statement = problem.statement._replace(lemmas=tuple(ordinary))
    return problem._replace(statement=statement, properties=(*problem.properties, *about_functions))


def problem_of(task: Task, lemmas: Mapping[str, Task]) -> Problem:
    return _with_lemmas(_alone(task, printed_values(task)), lemmas)


def constant_problem(task: Task, lemmas: Mapping[str, Task]) -> Problem | None:
    """That some value of the claim's first constant serves, if a best one can be asked for."""
    if task.constant is None:
        return None
    values = {name: value for name, value in printed_values(task).items() if name is not task.constant}
    problem = _with_lemmas(_alone(task, values), lemmas)
    if problem.unknown_names - {task.constant} or task.constant in problem.parameters:
        return None
    return problem.asking_for((Unknown(task.constant),))


def pose(task: Task, lemmas: Mapping[str, Task]) -> Posed:
    if task.show is None:
        raise ValueError("a cited claim is not checked")
    return Posed(task, problem_of(task, lemmas), constant_problem(task, lemmas))
