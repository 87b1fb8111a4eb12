"""How a model is trained."""

import math
from dataclasses import dataclass
from numbers import Integral

from lemmacheck.numerics.training.architecture import one_of

OPTIMISERS = ("sgd", "adam", "lbfgs", "lm")
LOSSES = ("mse", "mae")
MONITORS = ("final", "running")
INITIALISERS = ("glorot-uniform", "glorot-normal", "he-uniform", "he-normal")
PRECISIONS = ("double", "single")


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """Raises ValueError if a setting is impossible, or is one that the optimiser would ignore."""

    optimiser: str = "lm"
    epochs: int = 200  # passes over the data; for lbfgs and lm, steps
    batch: int | None = None  # by default all the points
    rate: float = 1e-3
    loss: str = "mse"
    rollback: bool = False  # undo an epoch that does not lower the loss, and repeat it at a tenth of the rate
    monitor: str = "final"  # the loss that rollback compares: after the epoch, or averaged during it, as Keras reports
    initialiser: str = "glorot-uniform"
    bias_deviation: float = 0.0  # of the hidden biases at the start
    precision: str = "double"

    def __post_init__(self) -> None:
        one_of(self.optimiser, OPTIMISERS, "an optimiser")
        one_of(self.loss, LOSSES, "a loss")
        one_of(self.monitor, MONITORS, "a monitor")
        one_of(self.initialiser, INITIALISERS, "an initialiser")
        one_of(self.precision, PRECISIONS, "a precision")
        if not isinstance(self.epochs, Integral) or self.epochs < 0:
            raise ValueError("the number of epochs must be a whole number, 0 or more")
        if self.batch is not None and (not isinstance(self.batch, Integral) or self.batch < 1):
            raise ValueError("the batch size must be a whole number, 1 or more")
        if not 0 < self.rate < math.inf:
            raise ValueError("the rate must be a positive number")
        if not 0 <= self.bias_deviation < math.inf:
            raise ValueError("the deviation of the biases must be 0 or more")
        if self.rollback and self.optimiser != "sgd":
            raise ValueError("rollback needs the optimiser sgd")
        if self.monitor != Protocol.monitor and not self.rollback:
            raise ValueError("a monitor needs rollback")
        if self.optimiser in ("lbfgs", "lm"):
            if self.batch is not None or self.rate != Protocol.rate:
                raise ValueError(f"{self.optimiser} has no batch size and no rate; sgd and adam do")
            if self.loss != "mse":
                raise ValueError(f"{self.optimiser} needs the smooth loss mse")
