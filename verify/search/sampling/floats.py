"""The highest point of a term with a network in it, in floating point. It guides the search and decides nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from flint import arb

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.search.sampling.balls import NO, Columns, SamplePoint
from lemmacheck.verify.search.sampling.circuits import network_values
from lemmacheck.verify.search.sampling.operations import OPERATIONS
from lemmacheck.verify.trusted.kernel.batched.circuits import circuit_of
from lemmacheck.verify.trusted.kernel.batched.layers import Layer, LayeredBatch, layers_of
from lemmacheck.verify.trusted.kernel.batched.linear_bounds import LinearPass
from lemmacheck.verify.trusted.terms.tree import Expr, subterms
from lemmacheck.verify.trusted.terms.wiring import networks_in

_SAMPLES, _TRIALS, _STARTS, _ROUNDS = 2048, 96, 4, 60


class _Values:
    def __init__(self, names: Sequence[Expr], points: Floats, layers: Mapping[Expr, Layer]) -> None:
        self._found: dict[Expr, Any] = dict(zip(names, points, strict=True))
        self._layers, self._zeros = layers, np.zeros(points.shape[1])

    def of(self, term: Expr) -> Any:
        if term not in self._found:
            if term.op == "num" and term.value.height_bits() < 1000:
                self._found[term] = int(term.value.p) / int(term.value.q)
            elif (layer := self._layers.get(term)) and (layer.activation or "add") in OPERATIONS:
                inputs = np.array([self.of(part) + self._zeros for part in layer.inputs])
                sums = np.einsum("oi,ib->ob", layer.weights, inputs) + layer.biases[:, None]
                self._found.update(zip(layer.outputs, OPERATIONS[layer.activation or "add"](sums), strict=True))
            elif term.op == "network":
                inputs = np.array([self.of(part) + self._zeros for part in term.args[1:]])
                self._found[term] = network_values(term.args[0].value, inputs.T)
            elif term.op in OPERATIONS:
                self._found[term] = OPERATIONS[term.op](*map(self.of, term.args))
            else:
                self._found[term] = self._by_balls(term)
        return self._found[term]

    def _by_balls(self, term: Expr) -> Floats:
        columns = Columns({x: list(map(arb, self._found[x].tolist())) for x in term.free}, len(self._zeros))
        if term.op in ("eq0", "ne0", "integer", "fractional", "singular"):
            return np.array([truth != NO for truth in columns.truth(term)])
        return np.array(list(map(float, columns.values(term))))


def values_at(term: Expr, names: Sequence[Expr], points: Floats) -> Any:
    """At each column of `points`: a number, NaN where there is none, or the truth of a formula."""
    with np.errstate(all="ignore"):
        return np.broadcast_to(_Values(names, points, layers_of((term,))).of(term), points.shape[1:])


def highest(
    term: Expr, region: Expr, box: Mapping[Expr, tuple[float, float]], hints: Sequence[SamplePoint] = ()
) -> tuple[float, SamplePoint]:
    """The height and the place, by sampling and then random steps on every scale from the best places and the hints."""
    names, layers, random = list(box), layers_of((term,)), np.random.default_rng(0)
    lower, upper = np.array(list(box.values())).T[:, :, None]

    def heights(points: Floats) -> Floats:
        values = _Values(names, points, layers)
        with np.errstate(all="ignore"):
            found = values.of(term)
            return np.where(values.of(region) & np.isfinite(found), found, -np.inf)

    # A tenth of the coordinates lie on the box's faces, where a fit is often worst.
    points = lower + (upper - lower) * np.clip(1.1 * random.random((len(names), _SAMPLES)) - 0.05, 0, 1)
    scores, starts = heights(points), [np.array([float(hint[x]) for x in names]) for hint in hints]
    for _ in range(_STARTS * len(names)):
        starts.append(points[:, scores.argmax()])
        scores[(np.abs(points - starts[-1][:, None]) <= (upper - lower) / 16).all(axis=0)] = -np.inf
    best = np.clip(np.array(starts).T, lower, upper)
    tops, each, scales, idle = heights(best), np.arange(len(starts)), np.full(len(starts), 2.0**-6), 0
    for _ in range(_ROUNDS):
        lengths = scales[:, None] * 2.0 ** random.uniform(-8, 1, (len(starts), _TRIALS))
        lengths[:, : _TRIALS // 4] = 2.0 ** random.uniform(-50, -3, (len(starts), _TRIALS // 4))
        steps = random.standard_normal((len(names), *lengths.shape)) * lengths * (upper - lower)[:, :, None]
        trials = np.clip(best[:, :, None] + steps, lower[:, :, None], upper[:, :, None])
        found = heights(trials.reshape(len(names), -1)).reshape(lengths.shape)
        chosen, before = found.argmax(axis=1), float(tops.max())
        better = found[each, chosen] > tops
        best, tops = np.where(better, trials[:, each, chosen], best), np.maximum(tops, found[each, chosen])
        scales = np.where(better, lengths[each, chosen], scales / 16)
        idle = 0 if tops.max() > before + 1e-12 * abs(before) else idle + 1
        if idle > 2 * len(names):
            break
    return float(tops.max()), dict(zip(names, map(arb, best[:, tops.argmax()].tolist()), strict=True))


def resolution(term: Expr, point: SamplePoint) -> float:
    """The rounding error that bounds on the term make near a point."""
    place = np.array(list(map(float, point.values())))[:, None]
    if networks_in(term) or any(part.op == "diff" for part in subterms(term)):
        circuit = circuit_of((term, -term), tuple(point))
        with np.errstate(all="ignore"):
            unknown = np.tile([[-np.inf], [np.inf]], (1, 1, circuit.switch_count))
            lines = LinearPass(circuit, place.T, 0 * place.T, unknown).lines(np.zeros(2, dtype=int), np.arange(2))
        return -float(lines.constant.sum())
    with np.errstate(all="ignore"):
        return float(LayeredBatch(list(point), place, place, layers_of((term,))).model(term).error[0])
