"""The named laws that an example's coins may have."""

from collections.abc import Mapping
from math import comb
from typing import NamedTuple

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.applications import needing
from lemmacheck.verify.trusted.terms.functions import exp, gamma
from lemmacheck.verify.trusted.terms.logic import TRUE, all_of, at_most, is_integer, less
from lemmacheck.verify.trusted.terms.tree import (
    HALF,
    ONE,
    OO,
    ZERO,
    Expr,
    by_name,
    integer_value,
    node,
    number,
    substitute,
    subterms,
)
from lemmacheck.verify.trusted.theories.instances.matrices import root
from lemmacheck.verify.trusted.written.chance import Law, averaged

_MOST_TRIALS = 1000
_WAVES = ("sin", "cos", "tan", "besselj", "floor", "ceil")


class LawOfCoin(NamedTuple):
    name: str
    parameters: tuple[Expr, ...]

    def finite_outcomes(self) -> list[tuple[Expr, Expr]] | None:
        """The values with their chances, if there are finitely many."""
        if self.name not in ("bernoulli", "binomial"):
            return [(-ONE, HALF), (ONE, HALF)] if self.name == "rademacher" else None
        trials, p = integer_value(self.parameters[0]) if self.name == "binomial" else 1, self.parameters[-1]
        require(trials is not None and 0 <= trials <= _MOST_TRIALS, "not a number of trials")
        count = trials or 0
        return [(number(k), comb(count, k) * p**k * (1 - p) ** (count - k)) for k in range(count + 1)]

    def support(self, x: Expr) -> Expr:
        """A set that has all the chance."""
        if self.name == "uniform":
            return all_of(less(self.parameters[0], x), less(x, self.parameters[1]))
        if self.name == "poisson":
            return all_of(is_integer(x), at_most(0, x))
        require(self.name in ("normal", "laplace", "exponential", "chi2"), "not a law of a coin")
        return TRUE if self.name in ("normal", "laplace") else less(0, x)

    def mean(self, kind: str, body: Expr, x: Expr) -> Expr:
        """Of the body, or for the kind "P" the chance of an event."""
        require(self.parameters, "not a law of a coin")
        first, *others = self.parameters
        if self.name in ("normal", "uniform"):
            law = Law(self.name, (first, root(others[0]) if self.name == "normal" else others[0]))
            return averaged(kind, body, {x: law})
        body = body if kind == "E" else node("piecewise", ONE, body, ZERO)
        if self.name == "laplace":
            halves = (substitute(body, {x: first + side * others[0] * x}) for side in (1, -1))
            return node("add", *(node("integral", node("mul", half, exp(-x) / 2), x, ZERO, OO) for half in halves))
        if self.name == "chi2":
            # In the root of the variable the density is smooth.
            density = 2 * x ** (first - 1) * exp(-(x**2) / 2) / (2 ** (first / 2) * gamma(first / 2))
            return node("integral", node("mul", substitute(body, {x: x**2}), density), x, ZERO, OO)
        if self.name == "poisson":
            return node("sum", node("mul", body, first**x / gamma(x + 1)), x, ZERO, OO) * exp(-first)
        require(self.name == "exponential", "not a law of a coin")
        return node("integral", node("mul", body, first * exp(-first * x)), x, ZERO, OO)


def _over_all(kind: str, body: Expr, laws: Mapping[Expr, LawOfCoin]) -> Expr:
    for x in by_name(body.free.intersection(laws)):
        body, kind = laws[x].mean(kind, body, x), "E"
    return body


def _oscillates(term: Expr) -> bool:
    return term.op in _WAVES or (term.op == "pow" and bool(term.args[1].free) and term.args[0].op != "e")


def _is_polynomial(term: Expr, named: frozenset[Expr]) -> bool:
    if term.op == "var" or named.isdisjoint(term.free):
        return True
    is_whole_power = term.op == "pow" and (integer_value(term.args[1]) or 0) > 0
    is_arithmetic = term.op in ("add", "neg", "mul") or (term.op == "div" and named.isdisjoint(term.args[1].free))
    return (is_whole_power or is_arithmetic) and all(_is_polynomial(arg, named) for arg in term.args)


def _has_one_sign(term: Expr, named: frozenset[Expr]) -> bool:
    """Whether it is a fixed multiple of an exponential, which is never zero."""
    if term.op == "mul":
        return all(_has_one_sign(factor, named) for factor in term.args)
    return named.isdisjoint(term.free) or (term.op == "exp" and _is_polynomial(term.args[0], named))


def average(body: Expr, laws: Mapping[Expr, LawOfCoin]) -> Expr:
    """An iterated integral, or one that oscillates, can exist where the mean does not. That of the size cannot."""
    mean, named = _over_all("E", body, laws), body.free.intersection(laws)
    may_cancel = len(named) > 1 or any(_oscillates(part) and part.free & named for part in subterms(body))
    is_closed = not any(part.op in ("integral", "sum") and part.args[1] in named for part in subterms(mean))
    # Averaging over one name can remove another, as in X*exp(Y^2), so even a closed form may hide a divergence.
    is_closed &= len(named) == 1 or _is_polynomial(body, named) or _has_one_sign(body, named)
    return mean if is_closed or not may_cancel else needing(mean, [_over_all("E", node("abs", body), laws)])


def chance(event: Expr, laws: Mapping[Expr, LawOfCoin]) -> Expr:
    return _over_all("P", event, laws)
