"""The ONNX operators that are defined by others: normalisations, convolutions, pooling, and more activations."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import fmpq

from lemmacheck.verify.trusted.claims.networks.operators import (
    BLANK,
    OPERATORS,
    Tensor,
    each,
    exact_tensor,
    is_total,
    matmul,
    require_small,
    unary,
)
from lemmacheck.verify.trusted.terms.logic import FALSE
from lemmacheck.verify.trusted.terms.tree import ONE, PI, ZERO, Expr, node, number

_add, _subtract, _multiply, _divide = (OPERATORS[name] for name in ("Add", "Sub", "Mul", "Div"))
_EPSILON = float(np.float32(1e-5))
_STEPS_TO_NORMALISE = 8  # for each entry


def _standardised(x: Tensor, mean: Tensor, variance: Tensor, epsilon: float) -> Tensor:
    return _divide(_subtract(x, mean), OPERATORS["Sqrt"](_add(variance, exact_tensor(epsilon))))


def _batch_norm(
    x: Tensor, *vectors: Tensor, epsilon: float = _EPSILON, momentum: float = 0, spatial: int = 1
) -> Tensor:
    if not spatial:
        raise ValueError("only the spatial form is supported")
    scale, bias, mean, variance = (vector.reshape(-1, *[1] * (x.ndim - 2)) for vector in vectors)
    return _add(_multiply(_standardised(x, mean, variance, epsilon), scale), bias)


def _layer_norm(
    x: Tensor, scale: Tensor, bias: Tensor | None = None, axis: int = -1, epsilon: float = _EPSILON, stash_type: int = 1
) -> Tensor:
    axes = range(x.ndim)[axis:]
    mean = OPERATORS["ReduceMean"](x, axes)
    centred = _subtract(x, mean)
    scaled = _multiply(
        _standardised(x, mean, OPERATORS["ReduceMean"](_multiply(centred, centred), axes), epsilon), scale
    )
    return scaled if bias is None else _add(scaled, bias)


def _softmax(x: Tensor, axis: int = -1, *, logarithm: bool = False, flattens: bool = False) -> Tensor:
    """`flattens` is for opsets below 13, in which all the axes from the named one on are taken as one."""
    powers = OPERATORS["Exp"](x)
    total = OPERATORS["ReduceSum"](powers, range(x.ndim)[axis:] if flattens else [axis])
    return _subtract(x, OPERATORS["Log"](total)) if logarithm else _divide(powers, total)


def _dropout(x: Tensor, ratio: Any = None, training_mode: Tensor | None = None, seed: int = 0) -> Tensor:
    if training_mode is not None and any(flag is not FALSE for flag in training_mode.flat):
        raise ValueError("it is in training mode, and so is random; export the network in evaluation mode")
    return x


def _is_never(x: Tensor, detect_negative: int = 1, detect_positive: int = 1) -> Tensor:
    """No real number is infinite or NaN, but a float may be where the real number is undefined."""
    if x.size and x.flat[0] is not BLANK and not is_total(node("add", *x.flat)):
        raise ValueError("its input may be undefined, and infinities and NaN are not modelled")
    return each(lambda entry: FALSE, x)


def _gelu(x: Tensor, approximate: bytes = b"none") -> Tensor:
    def sign(z: Expr) -> Expr:
        if approximate == b"none":
            return node("erf", z / node("sqrt", number(2)))
        cubic = node("add", z, node("mul", number(fmpq(44715, 10**6)), z**3))
        return node("tanh", node("mul", node("sqrt", 2 / PI), cubic))

    if approximate not in (b"none", b"tanh"):
        raise ValueError(f"there is no form {approximate!r}")
    return each(lambda z: node("mul", z / 2, node("add", ONE, sign(z))), x)


def _selu(x: Tensor, alpha: float = 1.67326319217681884765625, gamma: float = 1.05070102214813232421875) -> Tensor:
    return _multiply(exact_tensor(gamma), OPERATORS["Elu"](x, alpha=alpha))


def _hard_sigmoid(x: Tensor, alpha: float = float(np.float32(0.2)), beta: float = 0.5) -> Tensor:
    line = _add(_multiply(exact_tensor(alpha), x), exact_tensor(beta))
    return OPERATORS["Clip"](line, exact_tensor(0.0), exact_tensor(1.0))


def _extreme(name: str, x: Tensor, axes: Any = None, keepdims: int = 1) -> Tensor:
    chosen = list(range(x.ndim)) if axes is None or not len(axes) else list(map(int, axes))
    moved = np.moveaxis(x, chosen, range(len(chosen)))
    rows = moved.reshape(-1, *moved.shape[len(chosen) :])
    result = OPERATORS[name](*(rows[k, ...] for k in range(len(rows))))
    return np.expand_dims(result, chosen) if keepdims else result


def _windows(
    sizes: Sequence[int],
    kernel_shape: Sequence[int],
    strides: Sequence[int] = (),
    pads: Sequence[int] = (),
    dilations: Sequence[int] = (),
    auto_pad: bytes = b"NOTSET",
    ceil_mode: int = 0,
) -> Tensor:
    """For each place of a window in an image, the flat index of each entry under it, or -1 in the padding."""
    rank = len(sizes)
    strides, pads, dilations = strides or [1] * rank, pads or [0] * (2 * rank), dilations or [1] * rank
    if auto_pad not in (b"NOTSET", b"VALID") or ceil_mode or min(*strides, *dilations, *kernel_shape) < 1:
        raise ValueError("the padding must be written out, and ceil_mode be off")
    edges = list(zip(pads[:rank], pads[rank:], strict=True))
    require_small([size + abs(before) + abs(after) for size, (before, after) in zip(sizes, edges, strict=True)])
    padded = np.pad(np.arange(math.prod(sizes)).reshape(sizes), edges, constant_values=-1)
    reaches = [(size - 1) * gap + 1 for size, gap in zip(kernel_shape, dilations, strict=True)]
    every = np.lib.stride_tricks.sliding_window_view(padded, reaches)
    kept: Tensor = every[tuple(slice(None, None, gap) for gap in (*strides, *dilations))]
    require_small(kept.shape)
    return kept.reshape(*kept.shape[:rank], -1)


def _patches(x: Tensor, windows: Tensor) -> Tensor:
    """By batch, channel, place and entry of the window, with zeros for the padding."""
    require_small([*x.shape[:2], windows.size])
    flat, padding = x.reshape(*x.shape[:2], -1), BLANK if x.flat[0] is BLANK else ZERO
    return np.concatenate([flat, np.full((*x.shape[:2], 1), padding, dtype=object)], axis=2)[:, :, windows]


def _convolution(x: Tensor, weights: Tensor, bias: Tensor | None = None, group: int = 1, **layout: Any) -> Tensor:
    if weights.dtype == object or x.dtype != object or not any(entry.free for entry in x.flat):
        raise ValueError("its weights must be stored in the file, and its image depend on the input")
    windows = _windows(x.shape[2:], **{**layout, "kernel_shape": weights.shape[2:]})
    rows = np.moveaxis(_patches(x, windows), 1, -2)
    groups = zip(np.split(rows, group, axis=-2), np.split(weights, group), strict=True)
    parts = [
        matmul(part.reshape(*part.shape[:-2], -1), kernels.reshape(len(kernels), -1).T) for part, kernels in groups
    ]
    result = np.concatenate(parts, axis=-1)
    return np.moveaxis(result if bias is None else _add(result, bias), -1, 1)


def _average_pool(x: Tensor, count_include_pad: int = 0, **layout: Any) -> Tensor:
    windows = _windows(x.shape[2:], **layout)
    counts = ((windows >= 0) | bool(count_include_pad)).sum(axis=-1)
    return _divide(OPERATORS["ReduceSum"](_patches(x, windows), [-1], 0), counts)


def _max_pool(x: Tensor, storage_order: int = 0, **layout: Any) -> Tensor:
    windows = _windows(x.shape[2:], **layout)
    inside = np.where(windows < 0, windows.max(axis=-1, keepdims=True), windows)
    if inside.min() < 0:
        raise ValueError("a window lies wholly in the padding")
    return _extreme("Max", _patches(x, inside), [-1], 0)


def _subscripts(equation: bytes, operands: Sequence[Tensor]) -> tuple[list[str], str, dict[str, int]]:
    """Those of each operand and of the result, and the size of each."""
    left, arrow, result = equation.decode().replace(" ", "").partition("->")
    names = left.split(",")
    if not arrow or "." in left or any(len(set(name)) < len(name) for name in (*names, result)):
        raise ValueError("the equation must name every axis once, those of the result too")
    sizes: dict[str, int] = {}
    for name, operand in zip(names, operands, strict=True):
        sizes |= {axis: max(size, sizes.get(axis, 0)) for axis, size in zip(name, operand.shape, strict=True)}
    return names, result, sizes


def _einsum(*operands: Tensor, equation: bytes) -> Tensor:
    names, result, sizes = _subscripts(equation, operands)
    order = [*result, *(axis for axis in sizes if axis not in result)]
    aligned = [
        np.expand_dims(
            operand.transpose([name.index(axis) for axis in order if axis in name]),
            [k for k, axis in enumerate(order) if axis not in name],
        )
        for name, operand in zip(names, operands, strict=True)
    ]
    return OPERATORS["ReduceSum"](reduce(_multiply, aligned), range(len(result), len(order)), 0, 1)


def _scaler(x: Tensor, offset: Sequence[float] = (0.0,), scale: Sequence[float] = (1.0,)) -> Tensor:
    return _multiply(_subtract(x, exact_tensor(offset)), exact_tensor(scale))


def cost(operator: str, inputs: Sequence[Tensor], attributes: Mapping[str, Any]) -> int:
    """How many operations a node takes beyond one for each entry of its result."""
    if operator == "Einsum":
        return len(inputs) * math.prod(_subscripts(attributes["equation"], inputs)[2].values())
    if operator in ("Conv", "AveragePool", "MaxPool"):
        layout = {key: attributes[key] for key in ("strides", "pads", "dilations") if key in attributes}
        kernel = inputs[1].shape[2:] if operator == "Conv" else attributes["kernel_shape"]
        return math.prod(inputs[0].shape[:2]) * _windows(inputs[0].shape[2:], kernel, **layout).size
    return _STEPS_TO_NORMALISE * inputs[0].size


COMPOUNDS: dict[str, Callable[..., Tensor]] = {
    "BatchNormalization": _batch_norm,
    "LayerNormalization": _layer_norm,
    "Softmax": _softmax,
    "LogSoftmax": partial(_softmax, logarithm=True),
    "Dropout": _dropout,
    "IsNaN": _is_never,
    "IsInf": _is_never,
    "Gelu": _gelu,
    "Selu": _selu,
    "HardSigmoid": _hard_sigmoid,
    "HardSwish": lambda x: _multiply(x, unary(lambda z: node("min", node("max", z / 6 + ONE / 2, ZERO), ONE))(x)),
    "Mish": lambda x: _multiply(x, OPERATORS["Tanh"](OPERATORS["Softplus"](x))),
    "Softsign": unary(lambda z: z / (1 + node("abs", z))),
    "ReduceMax": partial(_extreme, "Max"),
    "ReduceMin": partial(_extreme, "Min"),
    "Conv": _convolution,
    "AveragePool": _average_pool,
    "MaxPool": _max_pool,
    "GlobalAveragePool": lambda x: OPERATORS["ReduceMean"](x, range(2, x.ndim)),
    "Einsum": _einsum,
    "ai.onnx.ml.Scaler": _scaler,
}
