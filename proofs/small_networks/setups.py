"""The eleven set-ups as printed, and the readings of what the paper leaves unstated."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lemmacheck.verify import Experiment

SEEDS = 1000
SECONDS = 120  # a claim that is checked alone may have to train all eleven
# Keras computes in single precision, and the loss that it reports for an epoch is the running one.
_PROTOCOL: dict[str, Any] = {
    "optimiser": "sgd",
    "loss": "mae",
    "rollback": True,
    "monitor": "running",
    "epochs": 25,
    "precision": "single",
}


class Setup(NamedTuple):
    name: str
    title: str
    printed: int | None  # successes in 10
    keys: Mapping[str, Any]

    @property
    def method(self) -> str:
        return f"e{self.name}"

    @property
    def source(self) -> str:
        """Experiment 5 repeats the first four ten times each."""
        number = self.name[0]
        return f"Experiments {number} and 5" if number < "5" and self.printed else f"Experiment {number}"


class PaperReading(NamedTuple):
    batch: int
    rate: str

    @property
    def name(self) -> str:
        return f"batch-{self.batch}-rate-{self.rate}"

    @property
    def title(self) -> str:
        return f"batch {self.batch} and rate {self.rate}"

    @property
    def protocol(self) -> dict[str, Any]:
        return {**_PROTOCOL, "batch": self.batch, "rate": float(self.rate)}


# The paper's input layer has no activation, and in experiment 6 it has two neurons for one variable. So it is a
# trainable linear layer.
_TANH = {"model": "mlp:1-1-3-1:linear,tanh", "points": 500}
_ABS = {"target": "abs(x)", "domain": "-1 <= x <= 1", "points": 500}
_DEEP = {**_ABS, "model": "mlp:1-1-3-3-1:linear,relu,relu"}
_WIDENED = {**_ABS, "model": "mlp:1-2-3-3-1:linear,relu,relu"}
_CIRCLE = {
    "target": "sin(t)",
    "domain": "0 <= t < 2*pi",
    "model": "mlp:2-2-5-1:linear,tanh",
    "points": 400,
    "epochs": 100,
}

SETUPS = {
    setup.name: setup
    for setup in (
        Setup("1a", "sin on [-5, 5], 1-3-1 tanh", 7, {**_TANH, "target": "sin(x)", "domain": "-5 <= x <= 5"}),
        Setup(
            "1b",
            "sin on [-10, 10], 1-3-1 tanh",
            None,
            {**_TANH, "target": "sin(x)", "domain": "-10 <= x <= 10", "epochs": 50},
        ),
        Setup(
            "2", "Runge's function, 1-3-1 tanh", 9, {**_TANH, "target": "1/(1 + 25*x^2)", "domain": "-2.5 <= x <= 2.5"}
        ),
        Setup("3", "abs, 1-3-1 tanh", 7, {**_TANH, **_ABS}),
        Setup("4", "abs, 1-3-1 ReLU", 6, {**_ABS, "model": "mlp:1-1-3-1:linear,relu", "points": 250}),
        Setup("6a", "abs, 1-3-3-1 ReLU", 7, _DEEP),
        Setup("6b", "abs, 1-3-3-1 ReLU, He normal", 0, {**_DEEP, "initialiser": "he-normal"}),
        Setup("6c", "abs, 2-3-3-1 ReLU, He normal", 7, {**_WIDENED, "initialiser": "he-normal"}),
        Setup("6d", "abs, 2-3-3-1 ReLU, He uniform", 3, {**_WIDENED, "initialiser": "he-uniform"}),
        Setup("7", "the circle from x and sign y, 2-5-1 tanh", 9, {**_CIRCLE, "inputs": ["cos(t)", "sign(sin(t))"]}),
        Setup("8", "the circle from its angle and x, 2-5-1 tanh", 9, {**_CIRCLE, "inputs": ["t", "cos(t)"]}),
    )
}
# The batch is not stated: "classical" SGD suggests 1, and Keras's default is 32. The printed rate is 0.001, and 0.01 is
# what Keras takes by default.
BEST = PaperReading(1, "0.01")
OTHERS = (PaperReading(1, "0.001"), PaperReading(32, "0.01"), PaperReading(32, "0.001"))


def success(method: str = "") -> str:
    """The paper judges by eye. Here a run succeeds if its MAE is below a quarter of the best constant's."""
    return f"relative_mae{f'({method})' * bool(method)} < 0.25"


def protocol_of(setup: Setup, reading: PaperReading = BEST) -> dict[str, Any]:
    return reading.protocol | {key: value for key, value in setup.keys.items() if key in ("epochs", "initialiser")}


def one(setup: Setup, *, curves: bool = False) -> Experiment:
    protocol = protocol_of(setup)
    others = {key: value for key, value in setup.keys.items() if key not in protocol}
    return Experiment(protocol=protocol, seeds=SEEDS, curves=curves, **others)


def under(reading: PaperReading, *names: str) -> Experiment:
    methods = {SETUPS[name].method: SETUPS[name].keys for name in names}
    return Experiment(protocol=reading.protocol, seeds=SEEDS, methods=methods, curves=False)
