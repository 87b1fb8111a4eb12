"""What can be known about the code that a claim names, without running it."""

import inspect
from collections.abc import Callable, Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any


def function_in(code: Callable[..., Any]) -> Callable[..., Any]:
    """Under any `functools.partial`."""
    return function_in(code.func) if hasattr(code, "func") else code


def name_of(code: Callable[..., Any]) -> str:
    function = function_in(code)
    return f"{function.__module__}.{getattr(function, '__qualname__', type(function).__name__)}"


def file_digests(code: Callable[..., Any], inputs: Iterable[str | Path]) -> list[str]:
    """Of the code's own file, and of the others that it depends on."""
    files = [inspect.getfile(inspect.unwrap(function_in(code))), *inputs]
    return [sha256(Path(file).read_bytes()).hexdigest() for file in files]
