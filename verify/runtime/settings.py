"""The settings of a run that every interface shares: their defaults, and the values that they may take."""

import math
import os
from contextlib import suppress
from typing import Literal, get_args

from lemmacheck.verify.trusted.claims.model import InputError

DEFAULT_TIMEOUT = 20.0  # seconds
DEFAULT_FIT_TIMEOUT = 120.0
DEFAULT_MEMORY = 2.0  # GB
DEFAULT_DIGITS, MOST_DIGITS = 10, 100  # of a best constant
DEFAULT_VALUE_DIGITS = 15

DeviceName = Literal["auto", "cpu", "cuda"]


def checked_timeout(timeout: float) -> float:
    if not 0 < timeout < math.inf:
        raise InputError("the time-out must be a positive number of seconds")
    return timeout


def checked_memory(gigabytes: float | str | None = None) -> float:
    """The cap on each worker's memory. If none is given, it is LEMMACHECK_MEMORY or else the default."""
    stated = os.environ.get("LEMMACHECK_MEMORY") or DEFAULT_MEMORY if gigabytes is None else gigabytes
    with suppress(ValueError):
        if float(stated) > 0:
            return float(stated)
    name = "LEMMACHECK_MEMORY" if gigabytes is None else "the cap on memory"
    raise InputError(f"{name} must be a positive number of gigabytes, and not {stated}")


def checked_digits(digits: int, most: int = MOST_DIGITS) -> int:
    if not 1 <= digits <= most:
        raise InputError(f"the number of digits must lie between 1 and {most:,}")
    return digits


def checked_device(name: str, *, is_local: bool = True) -> str:
    """CUDA that was asked for and is not there stops the run before it starts, unless other machines do the work."""
    if name not in get_args(DeviceName):
        raise InputError(f"{name!r} is not a device", suggestion="choose auto, cpu or cuda")
    if name == "cuda" and is_local:
        from lemmacheck.numerics.training.devices import TrainingUnavailable, check_device

        try:
            check_device(name)
        except TrainingUnavailable as error:
            raise InputError(str(error)) from None
    return name
