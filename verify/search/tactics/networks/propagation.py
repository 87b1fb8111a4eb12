"""Branch and bound on a case that holds a network: search attacks the case and chooses the cuts, the kernel bounds."""

from collections.abc import Callable

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import MOST_VARIABLES, Floats
from lemmacheck.verify.search.tactics.networks.attack import Attack, excess
from lemmacheck.verify.search.tactics.networks.cuts import blame
from lemmacheck.verify.trusted.kernel.batched.circuits import Circuit, Indices
from lemmacheck.verify.trusted.kernel.batched.propagating import Outlook, question_of
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.propagation import Propagating
from lemmacheck.verify.trusted.kernel.step import Proof

_FINEST = 2.0**-44  # of a variable's range
_FIRST_ROUNDS, _LATER_ROUNDS = 12, 30
_BATCHES_BEFORE_AN_ATTACK = 12


def _order(circuit: Circuit) -> int:
    """Quadratic models gain nothing on kinks, and lose to linear bounds there."""
    gates = sum(gates.width for gates in circuit.gates)
    return 2 if circuit.inputs <= MOST_VARIABLES and 4 * circuit.switch_count < gates else 1


class Branching:
    """Raises Rejected if the case is not one for propagation."""

    def __init__(self, case: Case) -> None:
        self.question = question_of(case)
        self._work, self.attack = (
            Propagating(case, _order(self.question.circuit)),
            Attack(self.question, self.question.formula),
        )
        self._random, self._batches, self._next_attack = np.random.default_rng(0), 0, _BATCHES_BEFORE_AN_ATTACK
        self._promising: list[tuple[float, Floats]] = []
        self.boxes = 0

    def _descend(self, starts: Floats, rounds: int, stride: float) -> Floats | None:
        scores, points = self.attack.descended(starts, rounds, 0, stride)
        return points[scores.argmin()] if scores.min() <= 0 else None

    def _witness(self, outlook: Outlook, rows: Indices) -> Floats | None:
        """Each open box is tried where its line is lowest, and now and then the best such points are improved."""
        lower, upper = outlook.boxes.lower, outlook.boxes.upper
        points = np.where(outlook.lines.slopes[rows] > 0, lower, upper) if self._batches % 2 else (lower + upper) / 2
        scores = self.attack.scores(points)
        best = int(scores.argmin())
        if scores[best] <= 0:
            return points[best]
        self._promising.append((scores[best], points[best]))
        if self._batches < self._next_attack:
            return None
        self._next_attack += _BATCHES_BEFORE_AN_ATTACK + self._batches // 4
        starts = [point for _, point in sorted(self._promising, key=lambda found: found[0])[:16]]
        self._promising.clear()
        return self._descend(np.array([*starts, *self.attack.starts(self._random)]), _LATER_ROUNDS, 1 / 64)

    def _input_cuts(self, outlook: Outlook, rows: Indices) -> Indices | None:
        shares = (outlook.boxes.upper - outlook.boxes.lower) / (self.question.upper - self.question.lower)
        ends = np.maximum(np.abs(outlook.boxes.lower), np.abs(outlook.boxes.upper))
        is_coarse = (shares > _FINEST) & (outlook.boxes.upper - outlook.boxes.lower > _FINEST * ends)
        if not is_coarse.any(axis=1).all():
            return None
        found = blame(self.question.circuit, outlook, rows)
        found = np.where((found.sum(axis=1) > 0)[:, None] & np.isfinite(found).all(axis=1)[:, None], found, shares)
        return np.where(is_coarse, found, -1).argmax(axis=1)

    def run(self, check_time: Callable[[], None], settles: Callable[[Floats], bool]) -> Proof | None:
        """None if a box has become too small to cut, or `settles` is true of a point that seems to be in the case."""
        point = self._descend(self.attack.starts(self._random), _FIRST_ROUNDS, 1 / 16)
        while not self._work.is_finished:
            if point is not None and settles(point):
                return None
            check_time()
            outlook, self._batches = self._work.bound(), self._batches + 1
            room, active = excess(self.question.formula, outlook.least)
            rows = outlook.rows[np.arange(len(active)), active]
            with np.errstate(all="ignore"):
                point = self._witness(outlook, rows) if len(rows) else None
                cuts = self._input_cuts(outlook, rows) if len(rows) else rows
            if cuts is None:
                if point is not None:
                    settles(point)
                return None
            self.boxes += len(rows)
            self._work.move(cuts, np.argsort(np.argsort(-room)), [])
        return Proof(self._work.step())
