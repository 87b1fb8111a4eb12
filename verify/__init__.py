"""State quantitative claims and check them.

>>> from lemmacheck.verify import prove
>>> prove("sin(x) <= x", given="x >= 0").verdict
'proved'
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmacheck.verify.api import assert_proved, check, evaluate, prove, sharpen
    from lemmacheck.verify.claims import Claim, InputError, Paper
    from lemmacheck.verify.evaluation import NoValue, Value
    from lemmacheck.verify.sources import load

__all__ = [
    "Claim",
    "InputError",
    "NoValue",
    "Paper",
    "Value",
    "assert_proved",
    "check",
    "evaluate",
    "load",
    "prove",
    "sharpen",
]

_HOMES = {"Claim": "claims", "InputError": "claims", "Paper": "claims", "load": "sources"}


def __getattr__(name: str) -> object:
    """Loaded on first use, so that importing the kernel loads no prover and `--help` loads neither."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
