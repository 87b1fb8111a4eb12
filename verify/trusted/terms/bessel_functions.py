"""The entries of the Bessel functions J, Y, I and K, which differ by little more than signs."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import Any

from flint import acb, fmpq

from lemmacheck.numerics.certified import enclosures, series, special
from lemmacheck.verify.trusted.terms.function_entry import Envelope, Function, KnownRelation, builder, offset, positive
from lemmacheck.verify.trusted.terms.logic import all_of, any_of, at_most, equal, is_integer, less, unequal
from lemmacheck.verify.trusted.terms.tree import HALF, ONE, OO, PI, ZERO, Expr, node

exp, log, sqrt, sin, cos, sinh, cosh = map(builder, ("exp", "log", "sqrt", "sin", "cos", "sinh", "cosh"))
gamma, digamma = builder("gamma"), builder("digamma")
# At the orders 1/2 and -1/2, each times sqrt(pi*x/2) (DLMF 10.16.1, 10.39.1 and 10.39.2).
_AT_HALVES: dict[str, tuple[Callable[[Expr], Expr], ...]] = {
    "besselj": (sin, cos),
    "bessely": (lambda x: -cos(x), sin),
    "besseli": (sinh, cosh),
    "besselk": (lambda x: PI * exp(-x) / 2,) * 2,
}


def _regular_domain(order: Expr, x: Expr) -> Expr:
    return any_of(less(0, x), is_integer(order), all_of(equal(x, 0), less(0, order)))


def _is_off_the_cut(order: acb, z: acb) -> bool:
    return z.real > 0 or (order.imag.is_zero() and order.real.is_integer())


def _recurrences(name: str, sign: int, falls: int, order: Expr, x: Expr) -> list[KnownRelation]:
    """f(nu - 1) - sign*f(nu + 1) = falls*(2*nu/x)*f(nu) (DLMF 10.6.1 and 10.29.1), towards orders from -1/2 to 1."""

    def at(shift: int) -> Expr:
        return node(name, order + shift, x)

    if order in (HALF, -HALF):
        return [KnownRelation(positive(x), sqrt(2 / (PI * x)) * _AT_HALVES[name][order is not HALF](x))]
    if offset(order) >= fmpq(3, 2):
        return [KnownRelation(unequal(x, 0), sign * (at(-2) - falls * 2 * (order - 1) / x * at(-1)))]
    if offset(order) < fmpq(-1, 2):
        return [KnownRelation(unequal(x, 0), sign * at(2) + falls * 2 * (order + 1) / x * at(1))]
    return []


def _relations(
    name: str, sign: int, falls: int, order: Expr, x: Expr, other: Expr | None = None
) -> list[KnownRelation]:
    """The recurrences; or, given another order, that I falls and K rises with the order from 0 on (DLMF 10.37)."""
    if other is None:
        return _recurrences(name, sign, falls, order, x)
    low, high = (other, order) if name == "besseli" else (order, other)
    in_order = all_of(positive(x), at_most(0, low), less(low, high))
    return [KnownRelation(in_order, node(name, other, x), "<")] if name in ("besseli", "besselk") else []


def _bessel(letter: str, sign: int, falls: int = 1, **facts: Any) -> Function:
    """The derivative is falls*(f(nu - 1) + sign*f(nu + 1))/2."""
    name = "bessel" + letter.lower()
    return Function(
        latex=letter + r"_{#1}\left(#2\right)",
        arity=2,
        derivative=lambda order, x: falls * (node(name, order - 1, x) + sign * node(name, order + 1, x)) / 2,
        series=partial(series.bessel, facts["enclose"], sign, falls),
        ball=lambda order, x: methodcaller("bessel_" + letter.lower(), order)(x),
        relations=partial(_relations, name, sign, falls),
        **facts,
    )


def _y_far_out(order: Expr, x: Expr, count: int) -> Envelope | None:
    """The imaginary part of Hankel's expansion, DLMF 10.17.5, with the bound of 10.17(iv) after one term."""
    if order.op != "num":
        return None
    front, share = sqrt(2 / (PI * x)), abs(order.value**2 - fmpq(1, 4)) / x
    doubt = front * share * exp(share)
    return Envelope(positive(x), [front * sin(x - (2 * order + 1) * PI / 4), -doubt, 2 * doubt])


def _k_far_out(order: Expr, x: Expr, count: int) -> Envelope:
    """DLMF 10.40.2, whose remainder is enveloped after |order| - 1/2 terms (10.40(ii))."""
    if order.op == "num":
        count = max(count, min(int(abs(order.value).ceil()), 40))
    weights = [ONE]
    for k in range(1, count + 1):
        weights.append(weights[-1] * (4 * order**2 - (2 * k - 1) ** 2) / (8 * k))
    is_low = all_of(at_most(order, count + HALF), at_most(-count - HALF, order))
    front = sqrt(PI / (2 * x)) * exp(-x)
    return Envelope(all_of(positive(x), is_low), [front * weight * (1 / x) ** k for k, weight in enumerate(weights)])


def _k_near_zero(order: Expr, x: Expr, count: int) -> Envelope:
    """K_0 from DLMF 10.31.2, with the harmonic numbers H_k at most k. Otherwise x^nu K falls, and x^nu exp(x) K rises
    for nu >= 1/2, from the same limit."""
    if order is ZERO:
        return Envelope(positive(x), [(digamma(1) - log(x / 2)) * node("besseli", ZERO, x), x**2 / 4 * exp(x**2 / 4)])
    front = gamma(order) / 2 * (2 / x) ** order
    return Envelope(all_of(positive(x), at_most(HALF, order)), [front, front * (exp(-x) - 1)])


def _first_term(order: Expr, x: Expr) -> tuple[Expr, Expr]:
    """Of the series of J and of I, and the size of the second term's ratio to it."""
    return (x / 2) ** order / gamma(order + 1), x**2 / (4 * (order + 1))


def _j_bounds(order: Expr, x: Expr) -> list[KnownRelation]:
    """By Poisson's integral (DLMF 10.9.4), J is its first term times a mean of cosines. Its first zero lies beyond its
    order (10.21.3)."""
    (first, ratio), is_a_mean = _first_term(order, x), all_of(positive(x), at_most(-HALF, order))
    return [
        KnownRelation(all_of(positive(x), at_most(x, order)), ZERO, ">"),
        KnownRelation(is_a_mean, first, "<="),
        KnownRelation(is_a_mean, -first, ">="),
        KnownRelation(is_a_mean, first * (1 - ratio), ">"),
    ]


def _i_bounds(order: Expr, x: Expr) -> list[KnownRelation]:
    """The terms of the series (DLMF 10.25.2) are positive, and fall faster than those of exp(ratio)."""
    (first, ratio), condition = _first_term(order, x), all_of(positive(x), less(-1, order))
    return [KnownRelation(condition, first * (1 + ratio), ">"), KnownRelation(condition, first * exp(ratio), "<")]


_SINGULAR = {"is_reserved": False, "domain": lambda order, x: positive(x), "holomorphic": lambda order, z: z.real > 0}
BESSEL_FUNCTIONS = {
    "besselj": _bessel(
        "J", -1, enclose=enclosures.besselj, bounds=_j_bounds, domain=_regular_domain, holomorphic=_is_off_the_cut
    ),
    "besseli": _bessel(
        "I", 1, enclose=enclosures.besseli, bounds=_i_bounds, domain=_regular_domain, holomorphic=_is_off_the_cut
    ),
    "bessely": _bessel("Y", -1, 1, enclose=special.bessely, envelopes={OO: _y_far_out}, **_SINGULAR),
    "besselk": _bessel(
        "K",
        1,
        -1,
        enclose=special.besselk,
        envelopes={OO: _k_far_out, ZERO: _k_near_zero},
        vanishes_at_infinity=True,
        **_SINGULAR,
    ),
}
