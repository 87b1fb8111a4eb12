"""The operations that bind no variable, on numbers, vectors and matrices that are written out.

A vector or a matrix is undefined where one of its entries is."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce

import numpy as np

from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.kernel.reductions.problem import defined
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.applications import needing
from lemmacheck.verify.trusted.terms.logic import FALSE, TRUE, all_of, any_of, equal, less, negate
from lemmacheck.verify.trusted.terms.tree import (
    BINDERS,
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Expr,
    folded,
    integer_value,
    linear_parts,
    needed_arguments,
    node,
    number,
    subterms,
    total,
)
from lemmacheck.verify.trusted.theories.instances import matrices
from lemmacheck.verify.trusted.theories.instances.matrices import Array, array, identity, root, squared_length

# Quotients by zero, which stand for the terms that the kernel has no operation for and that have no value.
GAPS = {
    reason: node("div", number(10**9 + k), ZERO)
    for k, reason in enumerate(
        (
            "a sequence is taken at a number that is not an integer",
            "a component is out of range",
            "a maximum or minimum is over an empty range",
            "a supremum or infimum is over an empty set",
            "a supremum or infimum is not finite",
            "a limit does not exist",
            "a singular matrix is inverted",
            "a matrix that is not symmetric has no order on its eigenvalues",
            "a matrix is raised to a power that is not an integer",
            "the end of a range is not an integer",
            "a norm's order is not positive",
        )
    )
}
FRACTIONAL, OUT_OF_RANGE, NO_TERMS, EMPTY_SET, UNBOUNDED, NO_LIMIT, *_OF_MATRICES, ODD_END, _NO_NORM = GAPS.values()
_SINGULAR, _ASYMMETRIC, _NO_POWER = _OF_MATRICES
_HIGHEST_POWER = 4096


def filled(shape: tuple[int, ...], entry: Expr) -> Array:
    return np.full(shape, entry, dtype=object)


def entrywise(op: str, *args: Array) -> Array:
    return array(np.frompyfunc(lambda *entries: _scalar(op, entries), len(args), 1)(*args))


def each(change: Callable[[Expr], Expr], value: Array) -> Array:
    return array([change(entry) for entry in value.flat]).reshape(value.shape)


def variables_in(*values: Array) -> frozenset[Expr]:
    return frozenset[Expr]().union(*(entry.free for value in values for entry in value.flat))


def strictly(formula: Expr, *operands: Array) -> Expr:
    """The formula where the operands are defined, and undefined elsewhere."""
    exist = defined(*(entry for operand in operands for entry in operand.flat if entry.args))
    return formula if exist is TRUE else any_of(all_of(exist, formula), negate(exist))


def collected(index: Expr) -> Expr:
    """One form for equal indices, such as k + 1 - 1 and k. It may be defined where the index is not."""
    if not index.args or index is MINUS_OO:
        return index
    parts = linear_parts(settled(index))
    return total([parts[part] * part for part in sorted(parts, key=lambda part: part.order)])


def cases(pairs: Iterable[tuple[Array, Expr]], otherwise: Array) -> Array:
    """The value of the first pair whose condition is true."""
    tests: list[Array] = []
    for value, condition in pairs:
        if condition is TRUE:
            otherwise = value
            break
        tests += [] if condition is FALSE else [value, array(condition)]
    columns = (np.broadcast_to(part, otherwise.shape).flat for part in (*tests, otherwise))
    entries = [node("piecewise", *parts) if tests else parts[0] for parts in zip(*columns, strict=True)]
    return array(entries).reshape(otherwise.shape)


def only_if(condition: Expr, value: Array, gap: Expr) -> Array:
    return cases([(value, condition)], filled(value.shape, gap))


def keeping(result: Array, *operands: Array) -> Array:
    """The result, undefined wherever an operand is. Arithmetic and selection drop terms, and their gaps with them."""
    doubtful = {entry: None for operand in operands for entry in operand.flat if entry.args}
    if not doubtful:
        return result
    kept = set(subterms(*result.flat, into=needed_arguments))
    lost = needing(ZERO, [entry for entry in doubtful if entry not in kept and entry is not OO])
    return result if lost is ZERO else each(lambda entry: node("add", entry, lost), result)


def settled(term: Expr) -> Expr:
    """A constant with its branches taken, so that one which is rational by its form becomes a numeral."""
    with suppress(Undefined, Undecided):
        return term if term.free else Point().value(term)
    return term


def settled_if_short(term: Expr) -> Expr:
    """Settled unless that would take a quadrature, which the kernel would only do again."""
    return term if term.free or any(part.op in BINDERS for part in subterms(term)) else settled(term)


def whole(term: Expr) -> int | None:
    return integer_value(term if term.op == "num" else settled(term))


def _is_square(term: Expr) -> bool:
    return bool(term.value >= 0) if term.op == "num" else term.op == "pow" and term.args[1] is number(2)


def _scalar(op: str, args: tuple[Expr, ...]) -> Expr:
    if op == "sqrt":
        return root(*args)
    if op == "pow" and args[0].args and (power := integer_value(args[1]) or 0) > 0 and power % 2 == 0:
        base, inner = args[0].op, args[0].args[0]
        if base == "abs" or (base == "sqrt" and all(map(_is_square, inner.args if inner.op == "add" else [inner]))):
            return inner ** (power if base == "abs" else power // 2)
    made = folded(op, *args)
    return settled(made) if made.args and all(arg.op == "num" for arg in args) else made


def times(left: Array, right: Array) -> Array:
    return array(left @ right if left.ndim and right.ndim else left * right)


def _inverse(matrix: Array) -> Array:
    (*_, determinant), adjugate = matrices.invariants(matrix)
    return filled(matrix.shape, _SINGULAR) if determinant is ZERO else entrywise("div", adjugate, array(determinant))


def _power(matrix: Array, exponent: Expr) -> Array:
    if (power := whole(exponent)) is None:
        require(settled(exponent).op == "num", "the power of a matrix is not a numeral")
        return filled(matrix.shape, _NO_POWER)
    require(abs(power) <= _HIGHEST_POWER, "the power of a matrix is too high")
    base = matrix if power >= 0 else _inverse(matrix)
    return keeping(np.linalg.matrix_power(base, abs(power)) if power else identity(len(matrix)), base)


def _norm(vector: Array, order: Expr) -> Array:
    if order is number(2) and len(vector) > 1:
        return array(root(squared_length(vector)))
    sizes = entrywise("abs", vector)
    if order in (OO, ONE, number(2)):
        return array(matrices.largest(sizes) if order is OO else total(list(sizes)))
    powers = array(total(list(entrywise("pow", sizes, array(order)))))
    return only_if(less(0, order), entrywise("pow", powers, entrywise("div", array(ONE), array(order))), _NO_NORM)


def _component(value: Array, places: list[Expr]) -> Array:
    if all(0 < (integer_value(place) or 0) <= size for place, size in zip(places, value.shape, strict=True)):
        return array(value[tuple(int(place.value.p) - 1 for place in places)])
    pairs = (
        (array(entry), all_of(*(equal(place, k + 1) for place, k in zip(places, position, strict=True))))
        for position, entry in np.ndenumerate(value)
    )
    return cases(pairs, array(OUT_OF_RANGE))


def operated(op: str, args: list[Array]) -> Array:
    """Right wherever the operands are defined."""
    first = args[0]
    match op:
        case "add":
            return array([total(list(parts)) for parts in zip(*(arg.flat for arg in args), strict=True)]).reshape(
                first.shape
            )
        case "mul":
            return reduce(times, args)
        case "pow" if first.ndim:
            return _power(first, args[1].item())
        case "vector":
            return np.stack(args)
        case "dot":
            return array(first @ args[1])
        case "outer":
            return np.outer(first, args[1])
        case "transpose":
            return first.T
        case "trace":
            return array(total(list(first.diagonal())))
        case "det":
            return array(matrices.invariants(first)[0][-1])
        case "inverse":
            return _inverse(first)
        case "norm":
            return _norm(first, args[1].item())
        case "frobenius":
            return array(root(squared_length(first)))
        case "opnorm":
            return array(matrices.operator_norm(first))
        case "lambda_max" | "lambda_min":
            side = 1 if op == "lambda_max" else -1
            if (symmetric := matrices.all_equal(first, first.T)) is FALSE:
                return array(_ASYMMETRIC)
            return only_if(symmetric, array(side * matrices.largest_eigenvalue(first * side)), _ASYMMETRIC)
        case "index":
            return _component(first, [settled(place.item()) for place in args[1:]])
    return entrywise(op, *args)


def matrix_property(name: str, matrix: Array) -> Expr:
    if name == "diagonal":
        return matrices.is_diagonal(matrix)
    if name == "orthogonal":
        return matrices.all_equal(matrix.T @ matrix, identity(len(matrix)))
    symmetric = matrices.all_equal(matrix, matrix.T)
    return (
        symmetric if name == "symmetric" else all_of(symmetric, matrices.is_semidefinite(matrix, strictly=name == "pd"))
    )
