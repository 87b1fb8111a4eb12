"""Formulas whose literal meaning overlooks what a name depends on: a given, or the outcome.

Such a claim is refused, since its verdict would be about something that nobody meant.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.typos import Written
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.syntax.transcribing import find_name
from lemmacheck.verify.trusted.written.notation import kind_shown
from lemmacheck.verify.trusted.written.operations import all_of, conjuncts
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import MEANS, Symbol, Term, loose_variables, subterms

_LIMITS, _OF_ONE_NUMBER = ("limit", "sequence_limit"), ("diff", "integral", "sum", "product")


class Slip(NamedTuple):
    name: str  # at which the error points
    message: str
    advice: str


def _meant(term: Term) -> tuple[Term, ...]:
    return term.args[:1] if term.op == "shown" else term.args


def _random(term: Term) -> set[Symbol]:
    return {symbol for symbol in term.free if symbol.random}


def _governed_by(x: Symbol, givens: Sequence[Term], *, is_derivative: bool) -> set[Symbol]:
    """The random names whose laws move with x. For a derivative, a given such as E[X] == x says so too."""
    equations = [part for part in givens if part.op == "=="]
    sources = [part for part in givens if part.op == "law"] + equations * is_derivative
    found = {symbol for part in sources if x in part.free for symbol in _random(part)}
    while more := {symbol for part in equations if _random(part) & found for symbol in _random(part)} - found:
        found |= more
    return found


def _binders(formula: Term) -> Iterator[tuple[str, Term]]:
    """Each `lambda` whose variable was given a name, after the operation that takes it."""
    for part in subterms(formula, into=_meant):
        yield from ((part.op, arg) for arg in _meant(part) if arg.op == "lambda" and arg.value.name)


def _unreached_laws(op: str, function: Term, givens: Sequence[Term]) -> Iterator[Slip]:
    """A binder reaches the parameter of a name's own law, and that mean has been written out. It reaches no other."""
    name, means = function.value.name, (each for each in subterms(function, into=_meant) if each.op in MEANS)
    if averaged := {symbol for mean in means if mean.op != "law" for symbol in _random(mean)}:
        for symbol in averaged & _governed_by(Symbol(name), givens, is_derivative=op == "diff"):
            advice = "choose another name; or to vary a law, average one name that is declared with it"
            yield Slip(name, f"{name} is bound here, and the law of {symbol.name} depends on it", advice)


def _unreached_names(op: str, function: Term, givens: Sequence[Term]) -> Iterator[Slip]:
    """diff(y, x) is 0 even with the given y == x^2. A body that holds x itself may well mean y to stay put, as in a
    partial derivative, except in a limit."""
    x, body = Symbol(function.value.name), function.args[0]
    if op in _LIMITS or (op in _OF_ONE_NUMBER and 0 not in loose_variables(body)):
        sides = (given.args[::turn] for given in givens if given.op == "==" for turn in (1, -1))
        tied = {side.value for side, other in sides if side.op in ("var", "apply") and x in other.free - side.free}
        for y in tied & body.free:
            message = f"{y.name} does not move with the bound {x.name}, whatever the givens say"
            yield Slip(y.name, message, f"put {y.name} under [define], or give the bound variable another name")


def _has_unclear_premise(formula: Term) -> bool:
    """`X > 0 implies E[X] > 0` could suppose X > 0 almost surely, and not at one outcome."""
    for part in subterms(formula, into=lambda part: () if part.op in MEANS else _meant(part)):
        if kind_shown(part) == "implies":
            premise, conclusion = part.args[1:]
        elif part.op == "forall":
            guard, conclusion = (function.args[0] for function in part.args)
            premise = all_of(*(test for test in guard.args if kind_shown(test) != "range"))
        else:
            continue
        if premise.random and any(not each.random and _random(each) for each in conjuncts(plain(conclusion))):
            return True
    return False


def refuse_hidden_dependence(show: Written, givens: Sequence[Written], scope: Scope) -> None:
    stated = [part for part in subterms(*(plain(each.formula) for each in givens)) if part.op in ("==", "law")]
    for each in (show, *givens):
        for op, function in _binders(each.formula) if stated else ():
            for slip in sorted([*_unreached_laws(op, function, stated), *_unreached_names(op, function, stated)]):
                raise each.error(slip.message, slip.advice, find_name(each.text, slip.name, scope))
        if _random(each.formula) and _has_unclear_premise(each.formula):
            advice = "if it is meant almost surely, make it a given, or write P[...] == 1"
            raise each.error("a random condition is supposed here for one that is not random", advice, 0)
