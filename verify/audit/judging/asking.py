"""Writes a step and its premises as an ordinary claim, and has it checked as any other claim is."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lemmacheck.reports.audit.record import KernelClaim
from lemmacheck.reports.record import ClaimResult
from lemmacheck.verify.audit.judging.forms import leaves
from lemmacheck.verify.results.check import verdict_within
from lemmacheck.verify.trusted.claims.model import Claim
from lemmacheck.verify.trusted.claims.parse import Task, read_claim
from lemmacheck.verify.trusted.written.binding import Body, fresh, rebuilt, rewritten, substitute
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import RELATIONS, make
from lemmacheck.verify.trusted.written.plain import plain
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


def without_chance(question: Question) -> Question:
    """With no mean in it, what holds for all values holds for random ones."""
    terms = (question.show, *question.givens)
    if any(part.op in MEANS for part in subterms(*terms)):
        return question
    values: dict[Symbol, Term | Body] = {}
    for symbol in (symbol for symbol in symbols_of(*terms) if symbol.random):
        fixed = symbol._replace(random=False)
        places = tuple(Symbol(f"#{k}", REAL if sort == INTEGER else sort) for k, sort in enumerate(symbol.inputs))
        values[symbol] = Body(places, make("apply", *map(variable, places), value=fixed)) if places else variable(fixed)
    show, *givens = (substitute(term, values) for term in terms)
    return Question(show, tuple(givens))


def _is_never_negative(term: Term) -> bool:
    if term.op in ("E", "sum", "lambda"):
        return _is_never_negative(term.args[0])
    is_square = term.op == "pow" and term.args[1].op == "num" and term.args[1].value == 2
    return is_square or term.op in (*_NEVER_NEGATIVE, "abs", "exp", "sqrt")


def with_opaque_leaves(question: Question) -> Question | None:
    """The more general claim about numbers, with a variable for each norm, sum, mean or function's value."""

    def leaves_of(condition: Term) -> list[Term]:
        return (
            [x for arg in condition.args for x in leaves_of(arg)] if condition.op in _CONNECTIVES else leaves(condition)
        )

    def is_numeric(condition: Term) -> bool:
        return all(leaf.sort == REAL and not leaf.random for leaf in leaves_of(condition))

    givens, taken = list(filter(is_numeric, question.givens)), symbols_of(question.show, *question.givens)
    found = {plain(leaf): leaf for term in (question.show, *givens) for leaf in leaves_of(term) if leaf.op != "var"}
    if not found or not is_numeric(question.show):
        return None
    stem = next(stem for stem in ("term", "part", "piece") if not any(x.name.startswith(stem) for x in taken))
    names = {key: variable(f"{stem}{k + 1}") for k, key in enumerate(found)}

    def replaced(term: Term) -> Term:
        return names.get(plain(term)) or rebuilt(term, list(map(replaced, term.args)))

    signs = [chain(names[key], ">=", ZERO) for key, leaf in found.items() if _is_never_negative(leaf)]
    legend = tuple((names[key].value.name, leaf) for key, leaf in found.items())
    return Question(replaced(question.show), (*map(replaced, givens), *signs), legend)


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
