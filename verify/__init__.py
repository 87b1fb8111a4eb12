"""State quantitative claims and check them.

>>> from lemmacheck.verify import prove
>>> prove("sin(x) <= x", given="x >= 0").verdict
'proved'
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmacheck.verify.api import assert_proved, check, prove, sharpen
    from lemmacheck.verify.fitting.api import Fit, fit
    from lemmacheck.verify.run.sources import load
    from lemmacheck.verify.trusted.claims.model import Claim, Experiment, InputError, Paper
    from lemmacheck.verify.trusted.digits import NoValue, Value
    from lemmacheck.verify.values import evaluate

__all__ = [
    "Claim",
    "Experiment",
    "Fit",
    "InputError",
    "NoValue",
    "Paper",
    "Value",
    "assert_proved",
    "check",
    "evaluate",
    "fit",
    "load",
    "prove",
    "sharpen",
]

_HOMES = {
    **dict.fromkeys(("Claim", "Experiment", "InputError", "Paper"), "trusted.claims.model"),
    **dict.fromkeys(("Fit", "fit"), "fitting.api"),
    "load": "run.sources",
    "evaluate": "values",
    "NoValue": "trusted.digits",
    "Value": "trusted.digits",
}


def __getattr__(name: str) -> object:
    """Loaded on first use, so that importing the kernel loads no prover and `--help` loads neither."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
