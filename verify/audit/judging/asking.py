"""Writes a step and its premises as an ordinary claim, and has it checked as any other claim is."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from flint import ctx

from lemmacheck.reports.audit.record import KernelClaim
from lemmacheck.reports.record import ClaimResult
from lemmacheck.verify.audit.judging.forms import ARITHMETIC, canonical, leaves
from lemmacheck.verify.results.check import verdict_within
from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime
from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.search.theories.strategy import SortedSolver
from lemmacheck.verify.trusted.claims.model import Claim
from lemmacheck.verify.trusted.claims.parse import Task, read_claim
from lemmacheck.verify.trusted.claims.sorted_problem import sorted_problem
from lemmacheck.verify.trusted.derivation.sorted_conclusion import conclude_sorted
from lemmacheck.verify.trusted.written.binding import Body, fresh, rebuilt, rewritten, substitute
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import RELATIONS, make
from lemmacheck.verify.trusted.written.printing import brief, to_text
from lemmacheck.verify.trusted.written.tree import (
    INTEGER,
    MEANS,
    REAL,
    ZERO,
    Sort,
    Symbol,
    Term,
    subterms,
    symbols_of,
    variable,
)

HOLDS = "holds"  # the verdict on a claim that is proved, if no example of its givens was found
_EFFORTS, _EXAMPLE_SECONDS, _WORTH_A_NAME = 2, 0.2, 5
_NEVER_NEGATIVE = ("norm", "opnorm", "frobenius", "P", "Var", "indicator")
_CONNECTIVES = ("chain", "and", "or", "not", "integer", "in", *RELATIONS)


class Question(NamedTuple):
    show: Term
    givens: tuple[Term, ...]
    names: tuple[tuple[str, Term], ...] = ()  # the terms for which new variables stand


class KernelAnswer(NamedTuple):
    question: Question
    claim: KernelClaim
    result: ClaimResult | None

    @property
    def sides(self) -> list[str]:
        """Their values at the witness, from left to right."""
        left, right = self.question.show.args
        if not self.result or not (found := self.result.comparison) or left.sort != REAL:
            return []
        # The right side is the claimed one, unless only the left is a constant.
        is_flipped = (right.free and not left.free) or (left.op == "num" and right.op != "num")
        return [found.measured.text, found.claimed.text][:: -1 if is_flipped else 1]


def _space(sort: Sort) -> str:
    sizes = list(map(to_text, sort.sizes))
    return "Z" if sort == INTEGER else f"R^({' x '.join(sizes)})" if sizes[1:] else f"R^{sizes[0]}" if sizes else "R"


def _declarations(symbol: Symbol) -> list[str]:
    inputs = ", ".join(map(_space, symbol.inputs))
    found = [f"{symbol.name}: {f'({inputs})' if symbol.inputs[1:] else inputs} -> {_space(symbol.sort)}"] * bool(inputs)
    found = found or [f"{symbol.name} in {_space(symbol.sort)}"] * bool(symbol.sort.sizes)
    return found + [f"random({symbol.name})"] * symbol.random


def written(question: Question) -> KernelClaim:
    symbols = sorted(symbols_of(question.show, *question.givens), key=lambda symbol: symbol.name)
    declared = [text for symbol in symbols for text in _declarations(symbol)]
    givens, names = dict.fromkeys(map(to_text, question.givens)), {x: brief(term, 300) for x, term in question.names}
    return KernelClaim(show=to_text(question.show), given=[*declared, *givens], names=names)


def with_chance(term: Term, names: Collection[str]) -> Term:
    """With just the symbols of those names random. The term holds no mean of any other."""
    values: dict[Symbol, Term | Body] = {}
    for symbol in (symbol for symbol in term.free if symbol.random != (symbol.name in names)):
        new = symbol._replace(random=not symbol.random)
        places = tuple(Symbol(f"#{k}", REAL if sort == INTEGER else sort) for k, sort in enumerate(symbol.inputs))
        values[symbol] = Body(places, make("apply", *map(variable, places), value=new)) if places else variable(new)
    return substitute(term, values)


def without_chance(question: Question) -> Question:
    """With no mean in it, what holds for all values holds for random ones."""
    if any(part.op in MEANS for part in subterms(question.show, *question.givens)):
        return question
    return Question(with_chance(question.show, ()), tuple(with_chance(given, ()) for given in question.givens))


def _is_never_negative(term: Term) -> bool:
    if term.op in ("E", "sum", "lambda"):
        return _is_never_negative(term.args[0])
    is_square = term.op == "pow" and term.args[1].op == "num" and term.args[1].value == 2
    return is_square or term.op in (*_NEVER_NEGATIVE, "abs", "exp", "sqrt")


def _stem(taken: Collection[Symbol]) -> str:
    return next(stem for stem in ("term", "part", "piece") if not any(x.name.startswith(stem) for x in taken))


def with_opaque_leaves(question: Question) -> Question | None:
    """The more general claim about numbers, with a variable for each norm, sum, mean or function's value."""

    def leaves_of(condition: Term) -> list[Term]:
        return (
            [x for arg in condition.args for x in leaves_of(arg)] if condition.op in _CONNECTIVES else leaves(condition)
        )

    def is_numeric(condition: Term) -> bool:
        return all(leaf.sort == REAL and not leaf.random for leaf in leaves_of(condition))

    @cache
    def key_of(term: Term) -> Term:
        return term if term.op in (*ARITHMETIC, *_CONNECTIVES) else canonical(term)

    givens, taken = list(filter(is_numeric, question.givens)), symbols_of(question.show, *question.givens)
    found = {key_of(leaf): leaf for term in (question.show, *givens) for leaf in leaves_of(term) if leaf.op != "var"}
    if not found or not is_numeric(question.show):
        return None
    names = {key: variable(f"{_stem(taken)}{k + 1}") for k, key in enumerate(found)}

    def replaced(term: Term) -> Term:
        return names.get(key_of(term)) or rebuilt(term, list(map(replaced, term.args)))

    signs = [chain(names[key], ">=", ZERO) for key, leaf in found.items() if _is_never_negative(leaf)]
    legend = tuple((names[key].value.name, leaf) for key, leaf in found.items())
    return Question(replaced(question.show), (*map(replaced, givens), *signs), legend)


def with_shared_parts_named(question: Question) -> Question | None:
    """The more general claim with a variable for each large part that recurs, under means too."""
    counts, taken = Counter[Term](), symbols_of(question.show, *question.givens)

    def count(term: Term) -> None:
        counts[term] += 1
        for arg in term.args if counts[term] == 1 else ():
            count(arg)

    count(question.show)
    is_value = (part for part in counts if part.sort.kind in ("real", "vector", "matrix") and not part.loose)
    shared = [part for part in is_value if counts[part] > 1 and part.size >= _WORTH_A_NAME]
    shared = [part for part in shared if any(leaf.op != "var" for leaf in leaves(part))]
    names = {x: variable(Symbol(f"{_stem(taken)}{k + 1}", x.sort, (), x.random)) for k, x in enumerate(shared)}
    show = rewritten(question.show, names)
    names = {part: name for part, name in names.items() if name.value in show.free}
    hidden, signs = (
        question.show.free - show.free,
        (chain(names[x], ">=", ZERO) for x in names if _is_never_negative(x)),
    )
    givens = (given for each in question.givens if hidden.isdisjoint((given := rewritten(each, names)).free))
    legend = tuple((name.value.name, part) for part, name in names.items())
    return Question(show, (*givens, *signs), legend) if names else None


def with_a_free_vector(question: Question) -> Question | None:
    """With a variable for a vector that an arbitrary function makes, and of whose parts nothing else speaks."""
    left, right = (set(subterms(side)) for side in question.show.args)
    shared = [part for part in left & right if part.sort.kind == "vector" and not (part.loose or part.random)]
    for part in sorted(shared, key=lambda part: (-part.size, part.order)):
        functions, name = {x for x in part.free if x.inputs}, fresh("term1", question.show.free, part.sort)
        show = rewritten(question.show, {part: variable(name)})
        is_free = functions.isdisjoint(symbols_of(show, *question.givens))
        if is_free and any(x.sort == part.sort for x in functions):
            return Question(show, question.givens, ((name.name, part),))
    return None


def connected(symbols: frozenset[Symbol], givens: Sequence[Term]) -> list[Term]:
    """Those givens that a path of shared names joins to the symbols."""
    reached, kept = set(symbols), set[Term]()
    while new := [given for given in givens if given not in kept and not reached.isdisjoint(given.free)]:
        kept.update(new)
        reached.update(symbols_of(*new))
    return [given for given in givens if given in kept]


def task_of(claim: KernelClaim) -> Task:
    return read_claim(Claim("step", show=claim.show, given=claim.given), {}, ())


def asked(question: Question, seconds: float) -> KernelAnswer:
    """It takes at most that much of the processor's time."""
    claim, result = written(question), None
    # A method that breaks down on one claim must not keep the step from its other attempts.
    with suppress(Exception):
        result = verdict_within(task_of(claim), seconds)
        claim.verdict = result.verdict
    return KernelAnswer(question, claim, result)


def _deduced(task: Task, deadline: Deadline, *, needs_example: bool) -> str:
    solver = new_solver(0, math.inf)
    solver.deadline, search, problem = deadline, SortedSolver(solver), sorted_problem(task, {})
    found = None
    with suppress(OutOfTime), solver.within(), ctx.workprec(SEARCH_BITS):
        tries = (search.refuter(problem).refute(k) or search.holds(problem, k) for k in range(_EFFORTS))
        found = next(filter(None, tries), None)
    if found and found.status == HOLDS and needs_example:
        solver.deadline = Deadline()
        with suppress(OutOfTime), solver.within(_EXAMPLE_SECONDS), ctx.workprec(SEARCH_BITS):
            found = search.proved(problem, 0) or found
    if found and found.status in ("proved", HOLDS):
        return conclude_sorted(problem, found.evidence).status
    return found.verdict if found else "unknown"


def shown(question: Question, seconds: float, *, needs_example: bool) -> KernelClaim:
    """Like `asked`, for one who wants only a proof. A counterexample only ends the search."""
    claim, deadline = written(question), Deadline().within(seconds)
    with suppress(Exception):
        task = task_of(claim)
        if task.declared or not task.is_scalar or any(part.op == "sum" for part in subterms(question.show)):
            share = 0.6 if task.is_scalar else 1
            claim.verdict = _deduced(task, deadline.within(share=share), needs_example=needs_example)
        if claim.verdict == "unknown" and task.is_scalar:
            claim.verdict = verdict_within(task, deadline.left).verdict
    return claim
