"""A term as a function of the totals in it: its tangent, and other gaps whose sign settles its own."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

from lemmacheck.verify.search.theories.functionals.functional import outermost
from lemmacheck.verify.trusted.terms import tree as kernel
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.theories.normal_form import added
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import as_lambda, rebuilt, substitute
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times, total
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, ZERO, Symbol, Term, number

_LINEAR = ("add", "neg", "transpose", "trace")
_MULTILINEAR = ("mul", "dot", "outer")


def over(above: Term, below: Term) -> Term:
    return above if below is ONE else make("div", above, below)


def cancelled(sequent: Sequent, term: Term) -> Term:
    """Its normal form with x/x as 1, which is equal to it wherever it is defined."""
    parts = []
    for (monomial, word), weight in sequent.normaliser.form(term).items():
        powers = dict(monomial)
        for atom in (atom for atom, _ in monomial if atom.op == "div" and atom.args[1] in powers):
            common = min(powers[atom], powers[atom.args[1]])
            powers[atom] -= common
            powers[atom.args[1]] -= common
        parts.append({(tuple(item for item in powers.items() if item[1]), word): weight})
    return sequent.normaliser.term(added(parts), term.sort)


def _power(base: Term, exponent: Term) -> Term:
    return base if exponent is ONE else make("pow", base, exponent)


def _slope(term: Term) -> Term | None:
    """The derivative of a function of one number, at its argument."""
    (x,) = term.args
    if term.op == "apply":
        return make("diff" if x.sort == REAL else "grad", as_lambda(term.value), x)
    if term.op == "abs":
        return make("sign", x)
    if term.op == "relu":
        return make("indicator", compare(ZERO, "<", x))
    rule = FUNCTIONS[term.op].derivative if term.op in FUNCTIONS else None
    return rule and substitute(plain(lifted(rule(kernel.variable("x")))), {Symbol("x"): x})


def _of_power(term: Term, changes: list[Term | None], change: Callable[[Term], Term | None]) -> Term | None:
    (base, exponent), (of_base, of_exponent) = term.args, changes
    if exponent is TWO and base.op == "norm" and base.args[1] is TWO and (inner := change(base.args[0])):
        return times(2, make("dot", base.args[0], inner))
    parts = [times(term, make("log", base), of_exponent)] if of_exponent else []
    if of_base and exponent.op == "num" and exponent.value.q == 1:
        parts.append(times(exponent, _power(base, number(exponent.value - 1)), of_base))
    elif of_base:
        parts.append(times(exponent, over(term, base), of_base))
    return total(parts)


def tangent(whole: Term, directions: Mapping[Term, Term]) -> Term | None:
    """Its derivative as these parts move in these directions, or None if it does not move. What has no known
    derivative stands still."""

    @cache
    def change(term: Term) -> Term | None:
        if term in directions or directions.keys().isdisjoint(outermost(term)):
            return directions.get(term)
        op, args, changes = term.op, term.args, [change(arg) for arg in term.args]
        if not any(changes):
            return None
        if op in _LINEAR:
            return total(filter(None, changes)) if op == "add" else make(op, *filter(None, changes))
        if op in _MULTILINEAR:
            return total(make(op, *args[:k], each, *args[k + 1 :]) for k, each in enumerate(changes) if each)
        if op == "div":
            parts = [changes[0], changes[1] and make("neg", times(changes[1], term))]
            return over(total(filter(None, parts)), args[1])
        if op == "pow" and term.sort == REAL:
            return _of_power(term, changes, change)
        if op in ("max", "min"):
            is_first = compare(args[0], ">=" if op == "max" else "<=", args[1])
            return make("piecewise", changes[0] or ZERO, is_first, changes[1] or ZERO)
        if (first := changes[0]) is None:
            return None
        if op == "index":
            return make(op, first, *args[1:])
        if op == "norm" and args[1] is TWO:
            return over(make("dot", args[0], first), term)
        if len(args) == 1 and term.sort == REAL and (slope := _slope(term)):
            return make("mul" if first.sort == REAL else "dot", slope, first)
        return None

    return change(whole)


def _raised(term: Term, power: Term) -> Term:
    if term.op in ("mul", "div"):
        return make(term.op, *(_raised(arg, power) for arg in term.args))
    is_root = (term.op == "sqrt" and power is TWO) or (term.op == "pow" and term.args[1] is over(ONE, power))
    return term.args[0] if is_root else make("pow", term, power)


def _exponential(term: Term) -> Term:
    if term.op == "add":
        return times(*map(_exponential, term.args))
    if term.op == "neg":
        return _exponential(term.args[0].args[0]) if term.args[0].op == "neg" else over(ONE, _exponential(*term.args))
    return term.args[0] if term.op == "log" else make("exp", term)


def _logarithm(term: Term) -> Term:
    if term.op == "pow" and term.args[1] is not TWO:
        return times(term.args[1], _logarithm(term.args[0]))
    return term.args[0] if term.op == "exp" else make("log", term)


def _undone(term: Term, k: int, value: Term) -> Iterator[Term]:
    """The values of one argument at which the term has this value."""
    op, others = term.op, [arg for j, arg in enumerate(term.args) if j != k]
    if op in ("add", "mul"):
        yield minus(value, total(others)) if op == "add" else over(value, times(*others))
    elif op == "div":
        yield times(value, others[0]) if k == 0 else over(others[0], value)
    elif op == "pow" and k == 0:
        (power,) = others
        root = over(*power.args[::-1]) if power.op == "div" else over(ONE, power)
        yield (
            make("sqrt", value)
            if power is TWO
            else _raised(value, root)
            if power.op == "div"
            else make("pow", value, root)
        )
    elif op == "sqrt":
        yield _raised(value, TWO)
    elif op in ("neg", "log", "exp"):
        yield make("neg", value) if op == "neg" else _exponential(value) if op == "log" else _logarithm(value)


def solved_for(part: Term, left: Term, right: Term) -> Term | None:
    """The value of a part that stands once in the two sides, at which they are equal."""
    if part in outermost(right):
        left, right = right, left
    if part in outermost(right):
        return None
    while left is not part:
        places = [k for k, arg in enumerate(left.args) if part in outermost(arg)]
        if len(places) != 1 or left.args[places[0]].sort != REAL:
            return None
        if (value := next(_undone(left, places[0], right), None)) is None:
            return None
        left, right = left.args[places[0]], value
    return right


def straightened(term: Term, totals: list[Term]) -> Term:
    """With log(u) as u - 1, or else exp(u) as 1 + u, wherever u holds one of the totals."""
    holders = [part for part in outermost(term) if not set(totals).isdisjoint(outermost(part))]
    op = "log" if any(part.op == "log" for part in holders) else "exp"
    done: dict[Term, Term] = {}
    for part in holders:
        new = rebuilt(part, [done.get(arg, arg) for arg in part.args])
        done[part] = total([new.args[0], -1 if op == "log" else 1]) if part.op == op else new
    return done.get(term, term)
