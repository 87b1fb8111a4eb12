"""The entries of the classical orthogonal polynomials, normalised as in DLMF 18.3. The degree is a whole number."""

from collections.abc import Callable
from math import comb, factorial
from typing import Any

from flint import arb, fmpq

from lemmacheck.numerics.certified import special
from lemmacheck.verify.trusted.terms.function_entry import Function, KnownRelation, builder, offset
from lemmacheck.verify.trusted.terms.logic import all_of, at_most, is_integer, less, unequal
from lemmacheck.verify.trusted.terms.tree import HALF, ONE, ZERO, Expr, integer_value, node, number, product, total

_HIGHEST_WRITTEN_DEGREE = 100
cos, gegenbauer, hermite, laguerre = map(builder, ("cos", "gegenbauer", "hermite", "laguerre"))


def _in_even_steps(n: int, x: Expr, weight: Callable[[int], Expr]) -> Expr:
    """The shape that DLMF 18.5.10 and 18.5.13 have in common."""
    steps = [(k, n - 2 * k) for k in range(n // 2 + 1)]
    return total([fmpq((-1) ** k * 2**j, factorial(k) * factorial(j)) * weight(k) * x**j for k, j in steps])


def _gegenbauer(n: int, a: Expr, x: Expr) -> Expr:
    return _in_even_steps(n, x, lambda k: product([a + j for j in range(n - k)]))


def _chebyshev(n: int, x: Expr) -> Expr:
    return _in_even_steps(n, x, lambda k: number(fmpq(n * factorial(n - k - 1), 2))) if n else ONE


def _family(
    name: str,
    latex: str,
    written: Callable[..., Expr],
    step: Callable[..., tuple[Expr, Expr]],
    derivative: Callable[..., Expr],
    value: Callable[..., arb],
    at_special_places: Callable[..., Expr | None] = lambda *args: None,
    is_bounded_by_one: bool = False,
    **facts: Any,
) -> Function:
    """`written` takes a numeral degree. `step` gives u and v such that p(n) = u*p(n - 1) - v*p(n - 2)."""

    def explicit(n: Expr, *rest: Expr) -> Expr | None:
        degree = integer_value(n)
        is_low = degree is not None and 0 <= degree <= _HIGHEST_WRITTEN_DEGREE
        return written(degree, *rest) if is_low else at_special_places(n, *rest)

    def relations(n: Expr, *rest: Expr) -> list[KnownRelation]:
        if offset(n) < 1 or not n.free:
            return []
        u, v = step(n, *rest)
        return [KnownRelation(at_most(2, n), u * node(name, n - 1, *rest) - v * node(name, n - 2, *rest))]

    return Function(
        latex=latex,
        is_reserved=False,
        derivative=lambda n, *rest: ZERO if n is ZERO else derivative(n, *rest),
        enclose=special.orthogonal(value, is_bounded_by_one),
        explicit=explicit,
        relations=relations,
        **{"arity": 2, "domain": lambda n, x: all_of(is_integer(n), at_most(0, n)), **facts},
    )


ORTHOGONAL_POLYNOMIALS = {
    "legendre": _family(
        "legendre",
        r"P_{#1}\left(#2\right)",
        written=lambda n, x: _gegenbauer(n, HALF, x),
        step=lambda n, x: ((2 * n - 1) * x / n, (n - 1) / n),
        derivative=lambda n, x: gegenbauer(n - 1, 1 + HALF, x),
        value=lambda n, x: x.legendre_p(n),
        at_special_places=lambda n, x: ONE if x is ONE else x**n if x is -ONE else None,
        is_bounded_by_one=True,
    ),
    "chebyshevt": _family(
        "chebyshevt",
        r"T_{#1}\left(#2\right)",
        written=_chebyshev,
        step=lambda n, x: (2 * x, ONE),
        derivative=lambda n, x: n * gegenbauer(n - 1, ONE, x),
        value=lambda n, x: x.chebyshev_t(n),
        at_special_places=lambda n, x: cos(n * x.args[0]) if x.op == "cos" else ONE if x is ONE else None,
        is_bounded_by_one=True,
    ),
    "hermite": _family(
        "hermite",
        r"H_{#1}\left(#2\right)",
        written=lambda n, x: _in_even_steps(n, x, lambda k: number(factorial(n))),
        step=lambda n, x: (2 * x, 2 * (n - 1)),
        derivative=lambda n, x: 2 * n * hermite(n - 1, x),
        value=lambda n, x: x.hermite_h(n),
    ),
    "laguerre": _family(
        "laguerre",
        r"L_{#1}\left(#2\right)",
        written=lambda n, x: total([fmpq((-1) ** k * comb(n, k), factorial(k)) * x**k for k in range(n + 1)]),
        step=lambda n, x: ((2 * n - 1 - x) / n, (n - 1) / n),
        derivative=lambda n, x: n * (laguerre(n, x) - laguerre(n - 1, x)) / x,
        value=lambda n, x: x.laguerre_l(n),
        at_special_places=lambda n, x: ONE if x is ZERO else None,
    ),
    "gegenbauer": _family(
        "gegenbauer",
        r"C_{#1}^{\left(#2\right)}\left(#3\right)",
        written=_gegenbauer,
        step=lambda n, a, x: (2 * (n + a - 1) * x / n, (n + 2 * a - 2) / n),
        derivative=lambda n, a, x: 2 * a * gegenbauer(n - 1, a + 1, x),
        value=lambda n, a, x: x.gegenbauer_c(n, a),
        arity=3,
        domain=lambda n, a, x: all_of(is_integer(n), at_most(0, n), less(-HALF, a), unequal(a, 0)),
    ),
}
