"""The operations that bind no variable, in floating point, on many examples at once.

A number is an array whose last two axes run over the outcomes and the examples. A vector or a matrix has its own axes
after those, and each binder round a term adds one in front. NaN stands for an undefined value.

A condition is its margin: positive where it is true, negative where it is false, and zero where it is undefined. So
`and` is a minimum, `or` a maximum and `not` a change of sign.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from lemmacheck.verify.search.sampling.floats import values_at
from lemmacheck.verify.trusted.terms import tree as kernel
from lemmacheck.verify.trusted.written.tree import Term

Numbers = np.ndarray[Any, Any]
TIE = 1e-200  # the size of the margin where two sides are equal
ROUNDING = 1e-10  # the relative difference that rounding errors may make
_SMALLEST_SIZE, _NEGLIGIBLE = 1e-7, 1e-14


def _by_math(function: Callable[[float], float]) -> Callable[[Numbers], Numbers]:
    def guarded(x: float) -> float:
        try:
            return function(x)
        except (ValueError, OverflowError):
            return math.nan

    return lambda x: np.asarray(np.frompyfunc(guarded, 1, 1)(x), dtype=float)


def snapped(x: Numbers) -> Numbers:
    """With near integers made exact."""
    nearest = np.rint(x)
    return np.where(np.abs(x - nearest) < ROUNDING, nearest, x)


def _binomial(n: Numbers, k: Numbers) -> Numbers:
    value = np.exp(log_gamma(n + 1) - log_gamma(k + 1) - log_gamma(n - k + 1))
    is_whole = (n == np.rint(n)) & (k == np.rint(k))
    return np.where(is_whole, np.where((k < 0) | (k > n), 0, np.rint(value)), value)


log_gamma = _by_math(math.lgamma)
_NUMPY_NAMES = ("abs", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "sign")
SCALAR_FUNCTIONS: dict[str, Callable[..., Numbers]] = {
    **{name: getattr(np, name) for name in _NUMPY_NAMES},
    **{name: _by_math(getattr(math, name)) for name in ("erf", "erfc", "gamma")},
    "log": lambda x: np.log(np.where(x > 0, x, np.nan)),
    "log2": lambda x: np.log2(np.where(x > 0, x, np.nan)),
    "sqrt": lambda x: np.sqrt(np.where(np.abs(x) < _NEGLIGIBLE, 0, x)),
    "pow": lambda x, y: np.where((x == 0) & (y < 0), np.nan, np.power(x, y)) + 0 * x,
    "floor": lambda x: np.floor(snapped(x)),
    "ceil": lambda x: np.ceil(snapped(x)),
    "min": np.minimum,
    "max": np.maximum,
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "factorial": lambda x: SCALAR_FUNCTIONS["gamma"](x + 1),
    "binomial": _binomial,
    "xlogy": lambda x, y: np.where(x == 0, 0, x * SCALAR_FUNCTIONS["log"](y)),
}


def rank(term: Term) -> int:
    return len(term.sort.sizes)


def widened(x: Numbers, axes: int) -> Numbers:
    """A number, with the axes that let it multiply a vector or a matrix."""
    return x.reshape(x.shape + (1,) * axes) if axes else x


def by_kernel(formula: kernel.Expr, names: Sequence[kernel.Expr], args: Sequence[Numbers]) -> Numbers:
    columns = np.broadcast_arrays(*args)
    found = values_at(formula, names, np.array([column.ravel() for column in columns]))
    return np.asarray(found, dtype=float).reshape(columns[0].shape)


def _on_matrices(matrices: Numbers, function: Callable[[Numbers], Numbers], usable: Numbers | bool = True) -> Numbers:
    """LAPACK refuses a whole batch for one bad matrix, so those are replaced while it works."""
    good = np.asarray(np.isfinite(matrices).all(axis=(-1, -2)) & usable)
    result = function(np.where(widened(good, 2), matrices, np.eye(*matrices.shape[-2:])))
    return np.where(widened(good, result.ndim - good.ndim), result, np.nan)


def determinant(matrices: Numbers) -> Numbers:
    value = _on_matrices(matrices, np.linalg.det)
    largest = np.sqrt((matrices**2).sum(axis=-1)).prod(axis=-1)
    return np.where(np.abs(value) <= 1e-13 * largest, 0, value)


def _inverse(matrices: Numbers) -> Numbers:
    return _on_matrices(matrices, np.linalg.inv, determinant(matrices) != 0)


def _eigenvalues(matrices: Numbers) -> Numbers:
    return matrices[..., 0] if matrices.shape[-1] == 1 else _on_matrices(matrices, np.linalg.eigvalsh)


def _matrix_power(matrices: Numbers, exponent: Numbers) -> Numbers:
    steps = np.where(np.abs(exponent) < 2**12, snapped(exponent), np.nan)
    base = np.where(widened(steps < 0, 2), _inverse(matrices), matrices) if (steps < 0).any() else matrices
    result, left = np.eye(matrices.shape[-1]) + 0 * base, np.abs(np.nan_to_num(steps)).astype(int)
    while left.any():
        result, left = np.where(widened(left % 2 == 1, 2), result @ base, result), left // 2
        base = base @ base
    return np.where(widened(steps == np.rint(steps), 2), result, np.nan)


def times(left: tuple[Numbers, int], right: tuple[Numbers, int]) -> tuple[Numbers, int]:
    """Each factor comes with its number of axes."""
    (a, m), (b, n) = left, right
    if not m or not n:
        return widened(a, 0 if m else n) * widened(b, 0 if n else m), max(m, n)
    return (a @ b, 2) if n == 2 else ((a * b[..., None, :]).sum(axis=-1), 1)


def _component(whole: Numbers, place: Numbers, later_axes: int) -> Numbers:
    axis, size = -1 - later_axes, whole.shape[-1 - later_axes]
    fits = (place == np.rint(place)) & (place >= 1) & (place <= size)
    if place.size == 1 and fits.all():
        return np.asarray(np.take(whole, int(place.item()) - 1, axis=axis))
    chosen = widened(np.where(fits, place - 1, 0).astype(int), 1 + later_axes)
    axes = max(whole.ndim, chosen.ndim)
    whole, chosen = (x.reshape((1,) * (axes - x.ndim) + x.shape) for x in (whole, chosen))
    return np.where(widened(fits, later_axes), np.take_along_axis(whole, chosen, axis).squeeze(axis), np.nan)


def _norm(x: Numbers, order: Term, p: Numbers) -> Numbers:
    if order.op == "oo":
        return np.asarray(np.abs(x).max(axis=-1))
    if order.op == "num" and order.value == 2:
        return np.asarray(np.sqrt((x * x).sum(axis=-1)))
    return np.asarray((np.abs(x) ** p[..., None]).sum(axis=-1) ** (1 / np.where(p > 0, p, np.nan)))


def operated(term: Term, args: list[Numbers]) -> Any:
    op, first = term.op, args[0]
    match op:
        case "add":
            return reduce(np.add, args)
        case "neg":
            return -first
        case "mul":
            return reduce(times, zip(args, map(rank, term.args), strict=True))[0]
        case "div":
            return first / widened(np.where(args[1] == 0, np.nan, args[1]), rank(term))
        case "pow" if rank(term):
            return _matrix_power(*args)
        case "pow" if term.args[1].op == "num" and term.args[1].value == 2:
            return first * first
        case "vector":
            return np.stack(np.broadcast_arrays(*args), axis=-1)
        case "dot":
            return (first * args[1]).sum(axis=-1)
        case "norm":
            return _norm(first, term.args[1], args[1])
        case "index":
            return (
                _component(first, args[1], 0)
                if len(args) == 2
                else _component(_component(first, args[1], 1), args[2], 0)
            )
        case "outer":
            return first[..., :, None] * args[1][..., None, :]
        case "transpose":
            return first.mT
        case "trace":
            return np.trace(first, axis1=-2, axis2=-1)
        case "det":
            return determinant(first)
        case "inverse":
            return _inverse(first)
        case "frobenius":
            return np.sqrt((first * first).sum(axis=(-1, -2)))
        case "opnorm":
            return np.sqrt(_eigenvalues(first.mT @ first)[..., -1])
        case "lambda_min" | "lambda_max":
            ends = _eigenvalues(first)[..., 0 if op == "lambda_min" else -1]
            return np.where(equality(first, first.mT, 2) > 0, ends, np.nan)
        case "network":
            return by_kernel(term.value.body, term.value.parameters, args)
    if op in SCALAR_FUNCTIONS:
        return SCALAR_FUNCTIONS[op](*args)
    names = [kernel.variable(f"x{k}") for k in range(len(args))]
    return by_kernel(kernel.node(op, *names), names, args)


def margin(gap: Numbers, size: Numbers, at_tie: float, tolerance: float = ROUNDING) -> Numbers:
    """Of the condition that the gap is positive, for a gap between terms of that size."""
    relative = gap / (size + _SMALLEST_SIZE)
    found = np.where(np.abs(gap) <= tolerance * size + _NEGLIGIBLE, at_tie, relative)
    return np.where(np.isfinite(relative), found, 0)


def equality(a: Numbers, b: Numbers, axes: int, size: Numbers | None = None, tolerance: float = ROUNDING) -> Numbers:
    own = tuple(range(-axes, 0))
    size = np.abs(a) + np.abs(b) if size is None else size
    return margin(-np.abs(a - b).sum(axis=own), size.sum(axis=own), 1, tolerance)


def matrix_property(name: str, matrix: Numbers, size: Numbers) -> Numbers:
    unit = np.eye(matrix.shape[-1])
    if name in ("diagonal", "orthogonal"):
        return equality(matrix, matrix * unit, 2) if name == "diagonal" else equality(matrix.mT @ matrix, unit, 2)
    symmetric = equality(matrix, matrix.mT, 2, size)
    if name == "symmetric":
        return symmetric
    lowest = _eigenvalues((matrix + matrix.mT) / 2)[..., 0]
    return np.minimum(symmetric, margin(lowest, size.sum(axis=(-1, -2)), TIE if name == "psd" else -TIE))
