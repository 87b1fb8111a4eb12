"""The built-in trial: a model trained on a target, and its errors."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.numerics.training.architecture import Architecture
from lemmacheck.numerics.training.devices import require_training
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.reports.record import Plot, Series, drawable
from lemmacheck.verify.experiments.targets import TrainingTarget
from lemmacheck.verify.trusted.terms.tree import subterms

_ERRORS = ("mae", "mse", "rmse", "max_error")
_PLACES = ("", "train_", "between_", "relative_")
MEASUREMENTS = tuple(place + error for place in _PLACES for error in _ERRORS)
_CURVES, _CURVE_POINTS = 10, 81
_NUMBERS_AT_ONCE = 1 << 18


def _errors(residuals: Floats) -> dict[str, Floats]:
    """Of residuals [runs, points, outputs]. A run that diverged has infinite errors."""
    with np.errstate(over="ignore"):
        sizes = np.abs(residuals).reshape(len(residuals), -1)
        mse = np.square(sizes).mean(axis=1)
        found = sizes.mean(axis=1), mse, np.sqrt(mse), sizes.max(axis=1)
    return {name: np.where(np.isnan(each), np.inf, each) for name, each in zip(_ERRORS, found, strict=True)}


def _relative(errors: dict[str, Floats], y: Floats) -> dict[str, Floats]:
    """Over the errors of the best constants."""
    best = np.median(y, axis=0), y.mean(axis=0), y.mean(axis=0), (y.min(axis=0) + y.max(axis=0)) / 2
    least = {name: _errors((y - constant)[None])[name] for name, constant in zip(_ERRORS, best, strict=True)}
    with np.errstate(all="ignore"):
        return {f"relative_{name}": np.where(errors[name] > 0, errors[name] / least[name], 0) for name in _ERRORS}


@dataclass(frozen=True)
class Training:
    target: TrainingTarget
    inputs: TrainingTarget | None  # on the same domain
    architecture: Architecture
    protocol: Protocol
    points: int

    @property
    def key(self) -> str:
        """A network's terms are shared, and would be far too long written out."""
        roots = (self.target.region, *self.target.outputs, *(self.inputs.outputs if self.inputs else ()))
        numbers = {term: k for k, term in enumerate(subterms(*roots))}
        terms = [(term.op, term.value, [numbers[arg] for arg in term.args]) for term in numbers]
        whole = terms, [numbers[root] for root in roots], self.architecture, self.protocol, self.points
        return sha256(repr(whole).encode()).hexdigest()

    def _fed(self, points: Floats) -> Floats:
        return self.inputs.values(points) if self.inputs else points

    def _between(self, points: Floats) -> Floats:
        if points.shape[1] > 1:
            return self.target.spread(len(points), seed=1)
        middles = (points[1:] + points[:-1]) / 2
        return middles[self.target.contains(middles)]

    def _curves(self, models: Any) -> Plot:
        points = self.target.spread(_CURVE_POINTS)
        fits = models.select(slice(_CURVES)).predict(self._fed(points))[:, :, 0]
        series = [Series(name=f"first {len(fits)} runs", y=drawable(fit)) for fit in fits]
        series.append(Series(name="target", y=drawable(self.target.values(points)[:, 0]), claimed=True))
        return Plot(
            variable=self.target.names[0], quantity="output", x=points[:, 0].tolist(), series=series, log_y=False
        )

    def __call__(self, seeds: range, device: str) -> dict[str, Any]:
        require_training()
        from lemmacheck.numerics.training.runs import train

        count, trained = self.points, self.target.spread(self.points)
        points = np.concatenate([trained, self._between(trained)])
        x, y = self._fed(points), self.target.values(points)
        models = train(self.architecture, x[:count], y[:count], self.protocol, runs=seeds, device=device)
        parts: dict[str, list[Floats]] = {}
        step = max(_NUMBERS_AT_ONCE // y.size, 1)
        for start in range(0, len(seeds), step):
            residuals = models.select(slice(start, start + step)).predict(x) - y
            for place, chosen in (("", slice(None)), ("train_", slice(count)), ("between_", slice(count, None))):
                for name, values in _errors(residuals[:, chosen]).items():
                    parts.setdefault(place + name, []).append(values)
        errors = {name: np.concatenate(values) for name, values in parts.items()}
        return {
            **errors,
            **_relative(errors, y),
            "device": models.weights.device.type,
            "plots": [self._curves(models)] if len(self.target.variables) == 1 else [],
        }
