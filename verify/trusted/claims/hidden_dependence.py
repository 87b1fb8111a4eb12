"""Formulas whose literal meaning overlooks what a name depends on: a given, or the outcome.

Such a claim is refused, since its verdict would be about something that nobody meant.
"""

from collections.abc import Iterator, Sequence

from lemmacheck.verify.trusted.claims.typos import Written
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.syntax.transcribing import find_name
from lemmacheck.verify.trusted.written.notation import kind_shown
from lemmacheck.verify.trusted.written.operations import all_of, conjuncts
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import MEANS, Symbol, Term, subterms, variable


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


def _binders_round_means(formula: Term, givens: Sequence[Term]) -> Iterator[tuple[str, str, str]]:
    """A binder reaches the parameter of a name's own law, and that mean has been written out. It reaches no other."""
    for part in subterms(formula, into=_meant):
        for function in (arg for arg in _meant(part) if arg.op == "lambda" and arg.value.name):
            name, means = function.value.name, (each for each in subterms(function, into=_meant) if each.op in MEANS)
            if averaged := {symbol for mean in means if mean.op != "law" for symbol in _random(mean)}:
                for symbol in averaged & _governed_by(Symbol(name), givens, is_derivative=part.op == "diff"):
                    advice = "choose another name; or to vary a law, average one name that is declared with it"
                    yield name, f"{name} is bound here, and the law of {symbol.name} depends on it", advice


def _idle_derivatives(formula: Term, givens: Sequence[Term]) -> Iterator[tuple[str, str, str]]:
    """diff(y, x) is 0 even with the given y == x^2."""
    for part in subterms(formula, into=_meant):
        if part.op == "diff" and not part.args[0].args[0].loose:
            x, body = Symbol(part.args[0].value.name), part.args[0].args[0]
            for y in sorted(symbol.name for symbol in body.free if symbol == Symbol(symbol.name) != x):
                if any(given.op == "==" and variable(y) in given.args and x in given.free for given in givens):
                    yield y, f"{y} is a constant in this derivative, whatever the givens say", f"put {y} under [define]"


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
    formulas = (show, *givens)
    has_chance = any(_random(each.formula) for each in formulas)
    if not has_chance and not any(part.op == "diff" for each in formulas for part in subterms(each.formula)):
        return
    stated = list(subterms(*(plain(each.formula) for each in givens)))
    for each in formulas:
        found = (*_binders_round_means(each.formula, stated), *_idle_derivatives(each.formula, stated))
        for name, message, advice in sorted(found):
            raise each.error(message, advice, find_name(each.text, name, scope))
        if has_chance and _has_unclear_premise(each.formula):
            advice = "if it is meant almost surely, make it a given, or write P[...] == 1"
            raise each.error("a random condition is supposed here for one that is not random", advice, 0)
