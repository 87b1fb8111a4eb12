"""The operations of the kernel's tree that NumPy has."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": lambda *args: reduce(np.add, args),
    "mul": lambda *args: reduce(np.multiply, args),
    "relu": lambda z: np.maximum(z, 0),
    "sigmoid": lambda z: (1 + np.tanh(z / 2)) / 2,
    "and": lambda *args: reduce(np.logical_and, args, np.True_),
    "or": lambda *args: reduce(np.logical_or, args, np.False_),
    "lt0": lambda z: z < 0,
    "le0": lambda z: z <= 0,
    "piecewise": lambda *args: np.select(np.broadcast_arrays(*args)[1::2], args[:-1:2], args[-1]),
    **{name: getattr(np, name) for name in ("abs", "cos", "exp", "log", "sin", "sqrt", "tanh", "cosh", "sinh", "atan")},
    "neg": np.negative,
    "div": np.divide,
    "pow": np.power,
    "min": np.minimum,
    "max": np.maximum,
}
