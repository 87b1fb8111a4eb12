"""The point of a box at which a formula about a circuit comes nearest to holding, or holds with most room."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.search.sampling.circuits import CircuitValues
from lemmacheck.verify.trusted.kernel.batched.circuits import Indices
from lemmacheck.verify.trusted.kernel.batched.clipping import Junction
from lemmacheck.verify.trusted.kernel.batched.propagating import BoxProblem

ALWAYS = Junction("and", ())
_OUTSIDE = 1e6  # is added to the excess of a point that breaks the constraints
_PRODUCTS_IN_SAMPLING, _FEWEST_SAMPLES, _MOST_SAMPLES = 4e7, 64, 2048
_EFFORT_FOR_A_PEAK = 4  # since a peak that is missed costs a whole proof
_STARTS, _TRIALS, _MOST_ROUNDS = 24, 64, 80
_ROOM = 1e-13  # a witness is rounded, and must meet the constraints even then
_REPAIRS = 3
_FEW_INPUTS = 16


def excess(formula: Junction | int, outputs: Floats) -> tuple[Floats, Indices]:
    """By row: a number that is not positive where the formula holds, and the output whose value it is."""
    count = len(outputs)
    if isinstance(formula, int):
        return outputs[:, formula], np.full(count, formula)
    if len(formula.parts) == 1:
        return excess(formula.parts[0], outputs)
    if not formula.parts:
        return np.full(count, -np.inf if formula.op == "and" else np.inf), np.zeros(count, dtype=np.intp)
    values, active = map(np.array, zip(*(excess(part, outputs) for part in formula.parts), strict=True))
    chosen = values.argmax(axis=0) if formula.op == "and" else values.argmin(axis=0), np.arange(count)
    return values[chosen], active[chosen]


class Attack(NamedTuple):
    """Lowers the target's excess among the points that meet the constraints."""

    question: BoxProblem
    target: Junction | int
    constraints: Junction = ALWAYS

    def _scored(self, values: CircuitValues) -> tuple[Floats, Indices]:
        scores, active = excess(self.target, values.outputs)
        if self.constraints.parts:
            broken, cause = excess(self.constraints, values.outputs)
            scores, active = np.where(broken > -_ROOM, [_OUTSIDE + broken, cause], [scores, active])
        return np.where(np.isnan(scores), np.inf, scores), active.astype(np.intp)

    def scores(self, points: Floats) -> Floats:
        return self._scored(CircuitValues(self.question.circuit, points))[0]

    def _clipped(self, points: Floats) -> Floats:
        return np.minimum(np.maximum(points, self.question.lower), self.question.upper)

    def _repaired(self, points: Floats) -> Floats:
        """Those that break a constraint are moved to just inside it, by Newton's method."""
        for _ in range(_REPAIRS if self.constraints.parts else 0):
            values = CircuitValues(self.question.circuit, points)
            broken, cause = excess(self.constraints, values.outputs)
            gradients, needed = values.gradients(cause), np.maximum(1.001 * np.nan_to_num(broken) + 2 * _ROOM, 0)
            points = self._clipped(points - gradients * (needed / (np.vecdot(gradients, gradients) + 1e-100))[:, None])
        return points

    def starts(self, random: np.random.Generator, effort: float = 1) -> Floats:
        """The best of a sample, no two of them close. Many coordinates lie on faces, where a fit is often worst."""
        _, lower, upper, circuit, _ = self.question
        products = sum(link.weights.size for gates in circuit.gates for z in gates.arguments for link in z.connections)
        count = int(np.clip(effort * min(_PRODUCTS_IN_SAMPLING / (products + 1), _MOST_SAMPLES), _FEWEST_SAMPLES, None))
        shares = np.clip(1.3 * random.random((count, len(lower))) - 0.15, 0, 1)
        scores, chosen = self.scores(lower + (upper - lower) * shares), []
        for _ in range(_STARTS):
            chosen.append(shares[scores.argmin()])
            scores[np.abs(shares - chosen[-1]).max(axis=1) <= min(len(lower), 4) / 32] = np.inf
        return self._clipped(lower + (upper - lower) * np.array(chosen))

    def descended(
        self, points: Floats, rounds: int, enough: float = -np.inf, stride: float = 1 / 16
    ) -> tuple[Floats, Floats]:
        """The best score from each start, and its place. Each coordinate has its own step, which grows for as long as
        the gradient keeps its sign."""
        widths = self.question.upper - self.question.lower
        best, lowest = points, np.full(len(points), np.inf)
        steps, before = np.full(points.shape, stride), np.zeros(points.shape)
        for _ in range(rounds):
            values = CircuitValues(self.question.circuit, points)
            scores, active = self._scored(values)
            best, lowest = np.where((scores < lowest)[:, None], points, best), np.minimum(scores, lowest)
            if lowest.min() < enough:
                break
            signs = np.sign(values.gradients(active))
            steps = np.minimum(steps * np.where(signs * before < 0, 0.55, 1.15), 0.25)
            points, before = self._clipped(points - signs * steps * widths), signs
        return lowest, best

    def polished(self, point: Floats, random: np.random.Generator, precision: float) -> tuple[float, Floats]:
        """By random steps on every scale, which follow ridges and constraints where gradients stall."""
        score, widths = float(self.scores(point[None])[0]), self.question.upper - self.question.lower
        scale, idle, drift = 2.0**-8, 0, np.zeros_like(point)
        for _ in range(_MOST_ROUNDS if len(point) <= _FEW_INPUTS else 0):
            lengths = scale * 2.0 ** random.uniform(-6, 2, (_TRIALS, 1))
            steps = random.standard_normal((_TRIALS, len(point))) * lengths * widths
            steps *= (random.random(steps.shape) < 0.1) | (
                (point > self.question.lower) & (point < self.question.upper)
            )
            steps += drift * random.uniform(0, 2, (_TRIALS, 1)) * (random.random((_TRIALS, 1)) < 0.5)
            trials = self._repaired(self._clipped(point + steps))
            found = self.scores(trials)
            k, before = int(found.argmin()), score
            if found[k] < score:
                drift = drift / 2 + trials[k] - point
                score, point, scale = float(found[k]), trials[k], float(lengths[k, 0])
            else:
                scale, drift = scale / 8, drift / 4
            idle = 0 if score < before - precision * abs(before) else idle + 1
            if idle > 2 + len(point):
                break
        return score, point

    def deepest(self, hints: Sequence[Floats], precision: float) -> tuple[float, Floats]:
        """The lowest score that was found, to about that share of its size, and its place."""
        random = np.random.default_rng(0)
        starts = self._clipped(np.array(hints)) if hints else self.starts(random, _EFFORT_FOR_A_PEAK)
        scores, points = self.descended(starts, 40, stride=2.0**-10 if hints else 1 / 16)
        return self.polished(points[scores.argmin()], random, precision)
