"""What each ONNX operator means over the real numbers.

A real tensor is an array of terms, a Boolean one an array of formulas, and an integer one, which can hold only shapes
and indices, an array of integers. Each operator takes the node's attributes by keyword. Stored weights stay an array of
doubles for as long as they meet only the operators in `KEEPING_WEIGHTS`.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.logic import FALSE, TRUE, all_of, any_of, literal, negate
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, folded, node, number, variable
from lemmacheck.verify.trusted.terms.weights import units, weights_of

Tensor = NDArray[Any]
LARGEST_TENSOR = 1_000_000  # entries, or products in one matrix multiplication
LONGEST_CONSTANT = 4096  # bits
BLANK = variable("#blank")  # fills the tensors of a dry run, which finds only their shapes
_REARRANGING = ("Identity", "Shape", "Reshape", "Flatten", "Transpose", "Squeeze", "Unsqueeze", "Gather", "Slice")
KEEPING_WEIGHTS = frozenset({"MatMul", "Gemm", "Conv", "Cast", *_REARRANGING})


def _exact(value: float) -> Expr:
    if not math.isfinite(value):
        raise ValueError(f"a weight is {value}")
    return number(fmpq(*value.as_integer_ratio()))


def require_small(shape: Sequence[int]) -> None:
    # An empty axis must not hide the others, which a sum over it would bring back.
    if math.prod(abs(int(size)) or 1 for size in shape) > LARGEST_TENSOR:
        raise ValueError(f"a tensor of shape {tuple(map(int, shape))} has more than {LARGEST_TENSOR:,} entries")


def each(function: Callable[..., Expr], *tensors: Tensor) -> Tensor:
    require_small(shape := np.broadcast_shapes(*map(np.shape, tensors)))
    if any(tensor.size and tensor.flat[0] is BLANK for tensor in map(np.asarray, tensors)):
        return np.full(shape, BLANK, dtype=object)

    def entry(*operands: Any) -> Expr:
        result = function(*operands)
        if result.op == "num" and result.value.height_bits() > LONGEST_CONSTANT:
            raise ValueError(f"a constant has more than {LONGEST_CONSTANT:,} bits")
        return result

    return np.asarray(np.frompyfunc(entry, len(tensors), 1)(*tensors), dtype=object)


def stored_tensor(values: Any) -> Tensor:
    """As `exact_tensor`, but floats stay floats."""
    array = np.asarray(values)
    if array.dtype == object and all(isinstance(entry, Expr) for entry in array.flat):
        return array
    if array.dtype.kind in "iu":
        if array.size and int(array.max()) > np.iinfo(np.int64).max:
            raise ValueError("an integer is too large")
        return array.astype(np.int64)
    if array.dtype.kind == "b":
        return each(lambda value: TRUE if value else FALSE, array)
    if array.dtype.kind != "f" and array.dtype.name != "bfloat16":
        raise ValueError(f"tensors of type {array.dtype} are not supported")
    doubles = array.astype(np.float64)
    if not np.isfinite(doubles).all():
        raise ValueError(f"a weight is {doubles[~np.isfinite(doubles)][0]}")
    return doubles


def is_weights(tensor: Tensor) -> bool:
    return tensor.dtype.kind == "f"


def exact_tensor(values: Any) -> Tensor:
    """Each float as the rational number that it is."""
    tensor = stored_tensor(values)
    return as_real(tensor) if is_weights(tensor) else tensor


def as_real(tensor: Tensor) -> Tensor:
    return tensor if tensor.dtype == object else each(_exact if is_weights(tensor) else number, tensor)


@lru_cache(maxsize=1 << 12)
def is_total(term: Expr) -> bool:
    return undefined(term).is_nowhere


def _times(a: Expr, b: Expr) -> Expr:
    """A zero weight drops its input only if that is defined everywhere."""
    a, b = (b, a) if b.op == "num" else (a, b)
    return b if a is ONE else ZERO if a is ZERO and is_total(b) else folded("mul", a, b)


def _plus(*terms: Expr) -> Expr:
    if terms and terms[0] is BLANK:
        return BLANK
    kept = [term for term in terms if term is not ZERO]
    return folded("add", *kept) if len(kept) > 1 else kept[0] if kept else ZERO


def _minus(a: Expr, b: Expr) -> Expr:
    return _plus(a, -b)


def _choice(condition: Expr, a: Expr, b: Expr) -> Expr:
    return a if condition is TRUE else b if condition is FALSE else node("piecewise", a, condition, b)


def _binary(real: Callable[[Expr, Expr], Expr], whole: Callable[..., Any] | None = None) -> Callable[..., Tensor]:
    def combine(a: Tensor, b: Tensor) -> Tensor:
        if a.dtype == object:
            return each(real, a, as_real(b))
        if whole is None or b.dtype == object:
            raise ValueError("it is not supported for integers")
        require_small(np.broadcast_shapes(a.shape, b.shape))
        return exact_tensor(whole(a, b))

    return lambda *tensors: reduce(combine, tensors)


def unary(function: Callable[..., Expr]) -> Callable[..., Tensor]:
    def apply(x: Tensor, **attributes: float) -> Tensor:
        if x.dtype != object:
            raise ValueError("it is not supported for integers")
        return each(partial(function, **{key: _exact(value) for key, value in attributes.items()}), x)

    return apply


def _truncated(a: Tensor, b: Tensor) -> Tensor:
    if not b.all():
        raise ValueError("an integer is divided by zero")
    return np.asarray(np.sign(a) * np.sign(b) * (abs(a) // abs(b)))


def _summed(tensor: Tensor, axes: Sequence[int]) -> Tensor:
    """Each sum is one node, however many terms it has."""
    moved = np.moveaxis(tensor, axes, range(-len(axes), 0))
    shape = moved.shape[: moved.ndim - len(axes)]
    return np.array([_plus(*row) for row in moved.reshape(math.prod(shape), -1)], dtype=object).reshape(shape)


def _makes_layers(x: Tensor, matrix: Tensor) -> bool:
    is_moving = x.dtype == object and any(entry.free for entry in x.flat)
    return is_moving and is_weights(matrix) and matrix.ndim <= 2 and matrix.size > 0


def _layers(x: Tensor, matrix: Tensor) -> Tensor:
    """x times the matrix, as one layer for each row of x."""
    require_small(shape := (*x.shape[:-1], matrix.shape[1]))
    if x.flat[0] is BLANK:
        return np.full(shape, BLANK, dtype=object)
    weights = weights_of(len(matrix), matrix.T.tobytes())
    rows = [units(weights, row) for row in x.reshape(-1, len(matrix)).tolist()]
    return np.array(rows, dtype=object).reshape(shape)


def matmul(a: Tensor, b: Tensor) -> Tensor:
    left, right = a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    if left.shape[-1] != right.shape[-2] or "i" in (a.dtype.kind, b.dtype.kind):
        raise ValueError(f"real tensors of shapes {a.shape} and {b.shape} cannot be multiplied")
    if _makes_layers(left, right):
        result = _layers(left, right)
    elif _makes_layers(right, left):
        result = _layers(right.mT, left.T).mT
    else:
        result = _summed(each(_times, as_real(left)[..., None], as_real(right)[..., None, :, :]), [-2])
    return result.squeeze(tuple(axis for axis, factor in ((-2, a), (-1, b)) if factor.ndim == 1))


def _gemm(
    a: Tensor, b: Tensor, c: Tensor | None = None, alpha: float = 1, beta: float = 1, transA: int = 0, transB: int = 0
) -> Tensor:
    left = np.swapaxes(a, -1, -2) if transA and a.ndim > 1 else a
    result = each(partial(_times, _exact(alpha)), matmul(left, b.T if transB else b))
    if c is None or beta == 0:
        return result
    return each(_plus, result, each(partial(_times, _exact(beta)), as_real(c)))


def _reduction(prepare: Callable[[Expr], Expr], finish: Callable[[Expr, int], Expr]) -> Callable[..., Tensor]:
    def apply(x: Tensor, axes: Any = None, keepdims: int = 1, noop_with_empty_axes: int = 0) -> Tensor:
        chosen = [] if axes is None else list(map(int, axes))
        chosen = chosen if chosen or noop_with_empty_axes else list(range(x.ndim))
        count = math.prod(x.shape[axis] for axis in chosen)
        result = each(lambda term: finish(term, count), _summed(unary(prepare)(x), chosen))
        return np.expand_dims(result, chosen) if keepdims else result

    return apply


def _reshape(x: Tensor, shape: Tensor, allowzero: int = 0) -> Tensor:
    require_small(tuple(shape))
    return x.reshape([x.shape[k] if size == 0 and not allowzero else size for k, size in enumerate(shape)])


def _slice(x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor | None = None, steps: Tensor | None = None) -> Tensor:
    cuts = [slice(None)] * x.ndim
    for k, axis in enumerate(range(len(starts)) if axes is None else axes):
        cuts[axis] = slice(max(int(starts[k]), -x.shape[axis]), int(ends[k]), 1 if steps is None else int(steps[k]))
    return x[tuple(cuts)]


def _expand(x: Tensor, shape: Tensor) -> Tensor:
    whole = np.broadcast_shapes(x.shape, tuple(shape))
    require_small(whole)
    return np.broadcast_to(x, whole)


def _gather(x: Tensor, indices: Tensor, axis: int = 0) -> Tensor:
    require_small([indices.size, x.size // max(x.shape[axis], 1)])
    return np.asarray(np.take(x, indices, axis), dtype=x.dtype)


def _concat(*tensors: Tensor, axis: int) -> Tensor:
    require_small([sum(tensor.size for tensor in tensors)])
    return np.concatenate(tensors, axis)


def indicator(condition: Expr) -> Expr:
    return _choice(condition, ONE, ZERO)


def cost(operator: str, inputs: Sequence[Tensor], is_transposed: bool) -> int:
    """How many operations a node takes beyond one for each entry of its result. `is_transposed` is Gemm's transB."""
    if operator in ("MatMul", "Gemm") and len(inputs) >= 2:
        a, b = inputs[:2]
        if _makes_layers(a, b) or _makes_layers(b, a):
            return b.size if is_weights(a) else a.size
        batches = math.prod(np.broadcast_shapes(a.shape[:-2], b.shape[:-2]))
        columns = 1 if b.ndim < 2 else b.shape[0 if is_transposed else -1]
        return int(batches * math.prod(a.shape[-2:]) * columns)
    if operator in ("Sum", "Min", "Max"):
        return max(len(inputs) - 2, 0) * math.prod(np.broadcast_shapes(*(tensor.shape for tensor in inputs)))
    return inputs[0].size if operator.startswith("Reduce") and inputs else 0


def _constant(**attributes: Any) -> Tensor:
    ((name, value),) = attributes.items()
    return value if name == "value" else stored_tensor(value)


def _clip(x: Tensor, low: Tensor | None = None, high: Tensor | None = None) -> Tensor:
    raised = x if low is None else OPERATORS["Max"](x, low)
    return raised if high is None else OPERATORS["Min"](raised, high)


def _where(condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
    if a.dtype == object:
        return each(_choice, condition, a, b)
    if not all(entry in (TRUE, FALSE) for entry in condition.flat):
        raise ValueError("an integer depends on the input")
    return np.where(np.equal(condition, np.array(TRUE, dtype=object)), a, b)


def _leaky(z: Expr, alpha: Expr = _exact(float(np.float32(0.01)))) -> Expr:  # noqa: B008
    return _plus(node("relu", z), _times(-alpha, node("relu", -z)))


def _elu(z: Expr, alpha: Expr = ONE) -> Expr:
    return _plus(node("relu", z), _times(alpha, node("exp", node("min", z, ZERO)) - 1))


def _square(z: Expr) -> Expr:
    return folded("pow", z, number(2))


_FUNCTIONS = ("Abs", "Atan", "Cos", "Erf", "Exp", "Log", "Relu", "Sigmoid", "Sin", "Sqrt", "Tanh")
OPERATORS: dict[str, Callable[..., Tensor]] = {
    **{name: unary(partial(node, name.lower())) for name in _FUNCTIONS},
    "Add": _binary(_plus, np.add),
    "Sum": _binary(_plus),
    "Sub": _binary(_minus, np.subtract),
    "Mul": _binary(lambda a, b: _square(a) if a is b else _times(a, b), np.multiply),
    "Div": _binary(partial(folded, "div"), _truncated),
    "Pow": _binary(partial(folded, "pow")),
    "Min": _binary(partial(node, "min"), np.minimum),
    "Max": _binary(partial(node, "max"), np.maximum),
    "Neg": unary(Expr.__neg__),
    "Reciprocal": unary(partial(folded, "div", ONE)),
    "Softplus": unary(lambda z: node("log", 1 + node("exp", z))),
    "LeakyRelu": unary(_leaky),
    "PRelu": _binary(_leaky),
    "Elu": unary(_elu),
    "Clip": _clip,
    "MatMul": matmul,
    "Gemm": _gemm,
    "ReduceSum": _reduction(lambda z: z, lambda z, count: z),
    "ReduceMean": _reduction(lambda z: z, lambda z, count: folded("div", z, number(count))),
    "ReduceSumSquare": _reduction(_square, lambda z, count: z),
    "ReduceL2": _reduction(_square, lambda z, count: node("sqrt", z)),
    "Less": _binary(lambda a, b: literal("lt0", _minus(a, b)), np.less),
    "LessOrEqual": _binary(lambda a, b: literal("le0", _minus(a, b)), np.less_equal),
    "Greater": _binary(lambda a, b: literal("lt0", _minus(b, a)), np.greater),
    "GreaterOrEqual": _binary(lambda a, b: literal("le0", _minus(b, a)), np.greater_equal),
    "Equal": _binary(lambda a, b: literal("eq0", _minus(a, b)), np.equal),
    "And": _binary(all_of),
    "Or": _binary(any_of),
    "Not": unary(negate),
    "Where": _where,
    "Constant": _constant,
    "ConstantOfShape": lambda shape, value=None: _expand(
        exact_tensor(0.0 if value is None else value).reshape(()), shape
    ),
    "Identity": lambda x: x,
    "Shape": lambda x, start=0, end=None: np.array(x.shape[start:end], dtype=np.int64),
    "Reshape": _reshape,
    "Flatten": lambda x, axis=1: x.reshape(math.prod(x.shape[:axis]), -1),
    "Transpose": lambda x, perm=None: x.transpose(perm),
    "Squeeze": lambda x, axes=None: x.squeeze(None if axes is None else tuple(axes)),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, tuple(axes)),
    "Concat": _concat,
    "Gather": _gather,
    "Slice": _slice,
    "Expand": _expand,
}
