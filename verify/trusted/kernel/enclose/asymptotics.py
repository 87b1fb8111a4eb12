"""Special functions at infinity and next to their singularities, where they have no Taylor series."""

from __future__ import annotations

from collections.abc import Callable
from math import factorial
from typing import Any, Protocol, TypeVar

from flint import fmpq

from lemmacheck.verify.trusted.terms.functions import atan, cos, digamma, exp, log, loggamma, sqrt
from lemmacheck.verify.trusted.terms.tree import (
    HALF,
    ONE,
    PI,
    Expr,
    integer_value,
    node,
    substitute,
    total,
    variable,
)

Form = TypeVar("Form", covariant=True)  # an expansion, which is only passed on here
_U = variable("#u")
_DIGAMMA = digamma(_U)


class Expanding(Protocol[Form]):
    """What these formulas need of the expander that asks for them."""

    order: int

    def expand(self, term: Expr) -> Form: ...
    def enveloped(self, exact: Expr, series: list[Expr]) -> Form: ...
    def sign(self, term: Expr) -> int: ...
    def tends_to_zero(self, term: Expr) -> bool: ...


def _atan(expander: Expanding[Form], u: Expr, large: bool) -> Form | None:
    return expander.expand(sign * PI / 2 - atan(1 / u)) if large and (sign := expander.sign(u)) else None


def _asin(expander: Expanding[Form], u: Expr, large: bool) -> Form | None:
    """Next to 1 or -1, by the half-angle formula."""
    sign = expander.sign(u)
    if not sign or not expander.tends_to_zero(1 - sign * u):
        return None
    return expander.expand(sign * (PI / 2 - 2 * node("asin", sqrt((1 - sign * u) / 2))))


def _loggamma(expander: Expanding[Form], u: Expr, large: bool) -> Form | None:
    """DLMF 5.11.1."""
    if expander.sign(u) != 1:
        return None
    if not large:
        return expander.expand(loggamma(u + 1) - log(u))
    series = [
        fmpq.bernoulli(2 * k) / (2 * k * (2 * k - 1)) * (1 / u) ** (2 * k - 1)
        for k in range(1, expander.order // 2 + 3)
    ]
    return expander.enveloped((u - HALF) * log(u) - u + log(2 * PI) / 2, series)


def _polygamma(expander: Expanding[Form], u: Expr, large: bool, function: Expr = _DIGAMMA) -> Form | None:
    """DLMF 5.11.2 and 5.15.9, for digamma(_U) or one of its derivatives."""
    m, inner = 0, function
    while inner.op == "diff":
        m, inner = m + 1, inner.args[0]
    if inner.op != "digamma" or expander.sign(u) != 1:
        return None
    sign = (-1) ** (m + 1)
    pole = sign * factorial(m) * (1 / u) ** (m + 1)
    if not large:
        return expander.expand(substitute(function, {_U: u + 1}) + pole)
    series = [
        sign * fmpq.bernoulli(k) * factorial(k + m - 1) / factorial(k) * (1 / u) ** (k + m)
        for k in range(2, expander.order + 6, 2)
    ]
    return expander.enveloped((sign * factorial(m - 1) * (1 / u) ** m if m else log(u)) + pole / 2, series)


def _besseli(expander: Expanding[Form], u: Expr, large: bool, order: Expr) -> Form | None:
    """DLMF 10.40.11 with 10.34.3, whose second part has no real part for a whole order. chi(l) is at most l + 1."""
    n, count = integer_value(order), expander.order + 1
    if n is None or not large or not (sign := expander.sign(u)):
        return None
    weights = [fmpq(1)]
    for k in range(1, count + 1):
        weights.append(-weights[-1] * (4 * n * n - (2 * k - 1) ** 2) / (8 * k))
    size = u if sign > 0 else -u
    front = sign ** (n % 2) * exp(size) / sqrt(2 * PI * size)
    *terms, last = (weight * (1 / size) ** k for k, weight in enumerate(weights))
    doubt = 2 * (count + 1) * last * exp(2 * abs(n * n - fmpq(1, 4)) / size)
    return expander.enveloped(front * total([*terms, -doubt]), [2 * front * doubt])


def _besselj(expander: Expanding[Form], u: Expr, large: bool, order: Expr) -> Form | None:
    """The real part of Hankel's expansion, DLMF 10.17.5, with the bound of 10.17(iv) after one term."""
    if order.op != "num" or not large or expander.sign(u) != 1:
        return None
    front, share = sqrt(2 / (PI * u)), abs(order.value**2 - fmpq(1, 4)) / u
    doubt = share * exp(share)
    return expander.enveloped(front * (cos(u - (2 * order + 1) * PI / 4) - doubt), [2 * front * doubt])


def _gamma(expander: Expanding[Form], u: Expr, large: bool) -> Form | None:
    if expander.sign(u) != 1:
        return None
    return expander.expand(exp(loggamma(u)) if large else node("gamma", u + 1) / u)


def _zeta(expander: Expanding[Form], s: Expr, large: bool) -> Form | None:
    """Euler-Maclaurin summation from n = 4, whose remainder alternates since n^-s is completely monotone."""
    if expander.sign(s) != 1:
        return None
    head = total([ONE, 2**-s, 3**-s, 4 ** (1 - s) / (s - 1), 4**-s / 2])
    return expander.enveloped(head, [s * 4 ** (-s - 1) / 12, -s * (s + 1) * (s + 2) * 4 ** (-s - 3) / 720])


def _floor(expander: Expanding[Form], u: Expr, large: bool) -> Form | None:
    return expander.enveloped(u, [-ONE]) if large else None


def _ceil(expander: Expanding[Form], u: Expr, large: bool) -> Form | None:
    return expander.enveloped(u, [ONE]) if large else None


_NEAR_SINGULARITIES: dict[str, Callable[..., Any]] = {
    "asin": _asin,
    "atan": _atan,
    "besseli": _besseli,
    "besselj": _besselj,
    "ceil": _ceil,
    "floor": _floor,
    "loggamma": _loggamma,
    "digamma": _polygamma,
    "gamma": _gamma,
    "zeta": _zeta,
}


def near_singularity(expander: Expanding[Form], term: Expr, trend: int | None) -> Form | None:
    """`trend` is that of the last argument, the only one that moves."""
    *fixed, u = term.args
    if term.op == "diff":
        return _polygamma(expander, u, trend == 1, node("diff", *fixed, _U)) if trend else None
    formula = _NEAR_SINGULARITIES.get(term.op) if trend or term.op in ("asin", "zeta") else None
    return formula(expander, u, trend == 1, *fixed) if formula else None
