"""The named laws, and the means and chances that they give: in closed form, or else as integrals and series."""

from collections.abc import Callable, Mapping
from functools import partial
from math import comb
from typing import NamedTuple

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.applications import needing
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.functions import exp, gamma, log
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
    variable,
)
from lemmacheck.verify.trusted.theories.instances.matrices import root
from lemmacheck.verify.trusted.written.chance import (
    EXPONENTIAL,
    POLYNOMIAL,
    Law,
    NoClosedForm,
    averaged,
    closed_chance,
    closed_mean,
    sizes_needed,
)

_MOST_TRIALS = 1000
# E[exp(u*X)], with the terms that are positive where it exists.
_GENERATING: dict[str, Callable[..., tuple[Expr, list[Expr]]]] = {
    "poisson": lambda u, mu: (exp(mu * (exp(u) - 1)), []),
    "binomial": lambda u, n, p: ((1 - p + p * exp(u)) ** n, []),
    "exponential": lambda u, rate: (rate / (rate - u), [rate - u]),
    "laplace": lambda u, mu, b: (exp(mu * u) / (1 - b**2 * u**2), [1 - b**2 * u**2]),
    "chi2": lambda u, k: ((1 - 2 * u) ** (-k / 2), [1 - 2 * u]),
}
# P[X <= x]
_BELOW: dict[str, Callable[..., Expr]] = {
    "exponential": lambda rate, x: 1 - exp(-rate * node("max", x, ZERO)),
    "laplace": lambda mu, b, x: (1 + exp(node("min", x - mu, ZERO) / b) - exp(-node("max", x - mu, ZERO) / b)) / 2,
}
_HIGHEST_MOMENT = 8


def _deviation(variance: Expr) -> Expr:
    """Up to sign."""
    return variance.args[0] if variance.op == "pow" and variance.args[1] is number(2) else root(variance)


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

    def _moment(self, k: int, rate: Expr) -> Expr:
        """E[X^k*exp(rate*X)] is a derivative of the generating function."""
        if k > _HIGHEST_MOMENT:
            raise NoClosedForm
        value, margins = _GENERATING[self.name](u := variable("#rate"), *self.parameters)
        for _ in range(k):
            value = derivative(value, u)
        return substitute(needing(value, map(log, margins)), {u: rate})

    def _closed(self, kind: str, body: Expr, x: Expr) -> Expr | None:
        if kind == "P" and self.name in _BELOW:
            return closed_chance(body, x, partial(_BELOW[self.name], *self.parameters))
        return closed_mean(body, x, self._moment) if kind == "E" and self.name in _GENERATING else None

    def mean(self, kind: str, body: Expr, x: Expr) -> Expr:
        """Of the body, or for the kind "P" the chance of an event."""
        require(self.parameters, "not a law of a coin")
        first, *others = self.parameters
        if self.name in ("normal", "uniform"):
            law = Law(self.name, (first, _deviation(others[0]) if self.name == "normal" else others[0]))
            return averaged(kind, body, {x: law})
        if (closed := self._closed(kind, body, x)) is not None:
            return closed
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


def _has_one_sign(term: Expr, named: frozenset[Expr]) -> bool:
    """Whether it is a fixed multiple of exponentials."""
    if term.op == "mul":
        return all(_has_one_sign(factor, named) for factor in term.args)
    return named.isdisjoint(term.free) or term.op == "exp"


def average(body: Expr, laws: Mapping[Expr, LawOfCoin]) -> Expr:
    """Where this is defined, the mean exists and is equal to it."""
    named = body.free.intersection(laws)
    kinds = {laws[x].name for x in named}
    harmless = EXPONENTIAL if kinds <= {"normal", "uniform", "poisson", "binomial"} else POLYNOMIAL
    sizes = [] if _has_one_sign(body, named) else sizes_needed(body, named, harmless, is_series="poisson" in kinds)
    return needing(_over_all("E", body, laws), [_over_all("E", size, laws) for size in sizes])


def chance(event: Expr, laws: Mapping[Expr, LawOfCoin]) -> Expr:
    return _over_all("P", event, laws)
