"""The eleven set-ups as printed, and the readings of what the paper leaves unstated."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lemmacheck.verify import Experiment

SEEDS = 1000
SECONDS = 120  # a claim that is checked alone may have to train all eleven
# Keras computes in single precision.
PROTOCOL: dict[str, Any] = {"optimiser": "sgd", "loss": "mae", "rollback": True, "epochs": 25, "precision": "single"}


class Setup(NamedTuple):
    name: str
    title: str
    printed: int | None  # successes in 10
    keys: Mapping[str, Any]

    @property
    def method(self) -> str:
        return f"e{self.name}"


class PaperReading(NamedTuple):
    method: str
    batch: int
    rate: str

    @property
    def name(self) -> str:
        return f"batch-{self.batch}-rate-{self.rate}"

    @property
    def title(self) -> str:
        return f"batch {self.batch} and rate {self.rate}"

    @property
    def keys(self) -> dict[str, Any]:
        return {"batch": self.batch, "rate": float(self.rate)}


_TANH = {"model": "mlp:1-3-1:tanh", "points": 500}
_ABS = {"target": "abs(x)", "domain": "-1 <= x <= 1", "points": 500}
_DEEP = {**_ABS, "model": "mlp:1-3-3-1:relu"}
# The paper's 2-3-3-1 has one variable, so its first layer is read as a trainable linear one.
_WIDENED = {**_ABS, "model": "mlp:1-2-3-3-1:linear,relu,relu"}
_CIRCLE = {"target": "sin(t)", "domain": "0 <= t < 2*pi", "model": "mlp:2-5-1:tanh", "points": 400, "epochs": 100}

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
        Setup("4", "abs, 1-3-1 ReLU", 6, {**_ABS, "model": "mlp:1-3-1:relu", "points": 250}),
        Setup("6a", "abs, 1-3-3-1 ReLU", 7, _DEEP),
        Setup("6b", "abs, 1-3-3-1 ReLU, He normal", 0, {**_DEEP, "initialiser": "he-normal"}),
        Setup("6c", "abs, 2-3-3-1 ReLU, He normal", 7, {**_WIDENED, "initialiser": "he-normal"}),
        Setup("6d", "abs, 2-3-3-1 ReLU, He uniform", 3, {**_WIDENED, "initialiser": "he-uniform"}),
        Setup("7", "the circle from x and sign y, 2-5-1 tanh", 9, {**_CIRCLE, "inputs": ["cos(t)", "sign(sin(t))"]}),
        Setup("8", "the circle from its angle and x, 2-5-1 tanh", 9, {**_CIRCLE, "inputs": ["t", "cos(t)"]}),
    )
}
# Keras's default batch, or the 1 of "classical SGD". The rate is 1e-2 if it is written as the paper's "10e-10" is.
READINGS = (
    PaperReading("slow32", 32, "0.001"),
    PaperReading("fast32", 32, "0.01"),
    PaperReading("slow1", 1, "0.001"),
    PaperReading("fast1", 1, "0.01"),
)


def success(method: str = "", share: float = 0.25) -> str:
    """The paper judges by eye. Here a run succeeds if its MAE is below a quarter of the best constant's."""
    return f"relative_mae{f'({method})' * bool(method)} < {share}"


def one(setup: Setup, reading: PaperReading) -> Experiment:
    settings = {key: value for key, value in setup.keys.items() if key in ("epochs", "initialiser")}
    others = {key: value for key, value in setup.keys.items() if key not in settings}
    return Experiment(protocol=PROTOCOL | settings | reading.keys, seeds=SEEDS, curves=False, **others)


def each_reading(setup: Setup, *, curves: bool = False) -> Experiment:
    methods = {reading.method: {**setup.keys, **reading.keys} for reading in READINGS}
    return Experiment(protocol=PROTOCOL, seeds=SEEDS, methods=methods, curves=curves)


def under(reading: PaperReading, *names: str, curves: bool = False) -> Experiment:
    methods = {SETUPS[name].method: SETUPS[name].keys for name in names}
    return Experiment(protocol=PROTOCOL | reading.keys, seeds=SEEDS, methods=methods, curves=curves)
