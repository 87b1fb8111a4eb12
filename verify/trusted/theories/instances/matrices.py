"""Exact linear algebra on arrays of the kernel's terms, whose entries may hold variables."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpq_poly

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.logic import all_of, at_most, equal, less
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, node, number, total, variable

Array = np.ndarray[Any, Any]  # of `Expr`s. A number has no axes.
_ROOT_BITS = 128


def array(entries: Any) -> Array:
    return np.asarray(entries, dtype=object)


def identity(size: int) -> Array:
    return array([[ONE if i == j else ZERO for j in range(size)] for i in range(size)])


def largest(values: Iterable[Expr]) -> Expr:
    def larger(a: Expr, b: Expr) -> Expr:
        return number(max(a.value, b.value)) if a.op == b.op == "num" else node("max", a, b)

    return reduce(larger, dict.fromkeys(values))


def root(square: Expr) -> Expr:
    if square.op == "num" and square.value >= 0 and square.value.p.is_square() and square.value.q.is_square():
        return number(fmpq(square.value.p.isqrt(), square.value.q.isqrt()))
    return node("sqrt", square)


def squared_length(value: Array) -> Expr:
    return total([entry**2 for entry in value.flat if entry is not ZERO])


def all_equal(left: Array, right: Array) -> Expr:
    return all_of(*(equal(a, b) for a, b in zip(left.flat, right.flat, strict=True) if a is not b))


def is_diagonal(matrix: Array) -> Expr:
    return all_of(*(equal(entry, 0) for (i, j), entry in np.ndenumerate(matrix) if i != j))


def invariants(matrix: Array) -> tuple[list[Expr], Array]:
    """The elementary symmetric functions of the eigenvalues, from the trace to the determinant, and the adjugate. The
    method is that of Faddeev and LeVerrier, which divides by whole numbers alone."""
    unit = adjugate = identity(len(matrix))
    found: list[Expr] = []
    for k in range(1, len(matrix) + 1):
        moved = matrix @ adjugate
        found.append(total(list(moved.diagonal())) / k)
        adjugate = unit * found[-1] - moved if k < len(matrix) else adjugate
    return found, adjugate


def is_semidefinite(symmetric: Array, *, strictly: bool = False) -> Expr:
    """Real eigenvalues are all at least 0, or all positive, exactly when their symmetric functions are."""
    tests = list(symmetric.diagonal()) if is_diagonal(symmetric) is all_of() else invariants(symmetric)[0]
    return all_of(*((less if strictly else at_most)(0, test) for test in tests))


def _rational(ball: arb) -> fmpq:
    return ball.mid().fmpq()


def _largest_root(factor: fmpq_poly) -> Expr:
    """Of an irreducible polynomial whose roots are all real."""
    monic = [c / factor.leading_coefficient() for c in factor.coeffs()]
    if len(monic) <= 3:
        return number(-monic[0]) if len(monic) == 2 else root(number(monic[1] ** 2 / 4 - monic[0])) - monic[1] / 2
    x = variable("#root")
    with ctx.workprec(_ROOT_BITS):
        roots: Any = factor.complex_roots()
        *others, top = sorted((z.real for z, _ in roots), key=_rational)
        lower, upper = (_rational(top) + side * fmpq(1, 2 ** (_ROOT_BITS // 2)) for side in (-1, 1))
        require(arb(lower) < top < arb(upper) and all(z < arb(lower) for z in others), "the roots are too close")
    return node("rootof", total([c * x**k for k, c in enumerate(monic)]), x, number(lower), number(upper))


def largest_eigenvalue(symmetric: Array) -> Expr:
    if is_diagonal(symmetric) is all_of():
        return largest(symmetric.diagonal())
    if all(entry.op == "num" for entry in symmetric.flat):
        coefficients = [(-1) ** k * e.value for k, e in enumerate([ONE, *invariants(symmetric)[0]])]
        return largest(_largest_root(factor) for factor, _ in fmpq_poly(coefficients[::-1]).factor()[1])
    require(len(symmetric) == 2, "the eigenvalues of a matrix whose entries are not rational are out of reach")
    (a, b), (_, c) = symmetric
    found: Expr = (a + c + root((a - c) ** 2 + 4 * b**2)) / 2
    return found


def operator_norm(matrix: Array) -> Expr:
    if 1 in matrix.shape:
        return root(squared_length(matrix))
    return root(largest_eigenvalue(matrix.T @ matrix if len(matrix) >= len(matrix.T) else matrix @ matrix.T))
