"""`fit`, in its two steps, so that a network can be saved before its error is known."""

from collections.abc import Sequence
from typing import NamedTuple

from lemmacheck.numerics.training.devices import TrainingUnavailable, require_training
from lemmacheck.reports.record import Record
from lemmacheck.verify.fitting.bounding import Bounding
from lemmacheck.verify.fitting.request import Request, read_request
from lemmacheck.verify.fitting.slices import slices
from lemmacheck.verify.runtime.settings import DEFAULT_FIT_TIMEOUT, DeviceName, checked_device, checked_timeout
from lemmacheck.verify.runtime.workers import workers
from lemmacheck.verify.trusted.claims.model import Formula, InputError

_TRAINING_SHARE = 0.5
_SECONDS_TO_STOP = 60.0  # for loading torch, compiling, and the step that is under way


class Trained(NamedTuple):
    onnx: bytes
    device: str
    was_cut_short: bool


class Fit(NamedTuple):
    onnx: bytes
    lower: str  # the largest error lies between these decimals
    upper: str  # "inf" if no bound was proved
    inputs: list[str]  # the variables, in the order in which the network takes them
    model: str
    device: str
    was_cut_short: bool  # whether the time-out ended the training
    record: Record  # the claim that the error is at most `upper`, with its proof and the plots


def _teach(request: Request, seed: int, device: str, seconds: float) -> Trained:
    from lemmacheck.verify.fitting.teaching import teach

    return Trained(*teach(request.target, request.architecture, seed, device, seconds))


def train(request: Request, seed: int, device: str, timeout: float) -> Trained:
    seconds = _TRAINING_SHARE * checked_timeout(timeout)
    try:
        require_training()
        with workers(1, request, trains=True) as pool:
            return pool.submit(
                _teach, seed, checked_device(device), seconds, seconds=seconds + _SECONDS_TO_STOP
            ).result()
    except TrainingUnavailable as error:
        raise InputError(str(error)) from None
    except (TimeoutError, ChildProcessError, MemoryError) as error:
        advice = "choose a smaller model" + ", or raise LEMMACHECK_MEMORY" * isinstance(error, MemoryError)
        raise InputError(f"training was stopped: {error}", suggestion=advice) from None


def certify(request: Request, trained: Trained, seed: int, timeout: float) -> Fit:
    bounding = Bounding(request, trained.onnx, seed)
    found = bounding.enclose((1 - _TRAINING_SHARE) * timeout)
    found.record.claims[0].plots = slices(request, bounding, found)
    return Fit(trained.onnx, found.lower, found.upper, request.target.names, request.model, *trained[1:], found.record)


def fit(
    target: Formula | Sequence[Formula],
    given: Formula | Sequence[Formula],
    model: str = "",
    *,
    seed: int = 0,
    device: DeviceName = "auto",
    timeout: float = DEFAULT_FIT_TIMEOUT,
) -> Fit:
    """Trains a network on a formula, or on one for each output, and certifies its largest error on the domain."""
    request = read_request(target, given, model)
    return certify(request, train(request, seed, device, timeout), seed, timeout)
