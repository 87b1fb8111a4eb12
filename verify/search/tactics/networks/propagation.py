"""Branch and bound on a case that holds a network: search attacks the case and chooses the cuts, the kernel bounds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import MOST_VARIABLES, Floats
from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.sampling.circuits import CircuitValues
from lemmacheck.verify.search.tactics.networks.attack import Attack, excess
from lemmacheck.verify.search.tactics.networks.cuts import blame
from lemmacheck.verify.search.tactics.networks.switches import SlopeSearch
from lemmacheck.verify.trusted.kernel.batched.circuits import Circuit, Indices
from lemmacheck.verify.trusted.kernel.batched.linear_bounds import Advice
from lemmacheck.verify.trusted.kernel.batched.moves import ADVISED, as_bytes
from lemmacheck.verify.trusted.kernel.batched.propagating import Outlook, question_of
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.propagation import Propagating
from lemmacheck.verify.trusted.kernel.step import Proof

_FEW_INPUTS = 10
_MOST_INTERRUPTED = 3
_FINEST = 2.0**-44  # of a variable's range
_FIRST_EFFORT = 0.2  # many cases close at once, and the others are attacked again
_FIRST_ROUNDS, _LATER_ROUNDS = 12, 30
_BATCHES_BEFORE_AN_ATTACK, _STARTS_FROM_BOXES = 24, 16


def _order(circuit: Circuit) -> int:
    """Quadratic models gain nothing on kinks, and lose to linear bounds there."""
    gates = sum(gates.width for gates in circuit.gates)
    return 2 if circuit.inputs <= MOST_VARIABLES and 4 * circuit.switch_count < gates else 1


class BranchAndBound:
    """Raises Rejected if the case is not one for propagation."""

    def __init__(self, case: Case) -> None:
        self.question = question = question_of(case)
        self.attack, self._work = Attack(question, question.formula), Propagating(case, _order(question.circuit))
        self._random, self._batches, self._next_attack = np.random.default_rng(0), 0, _BATCHES_BEFORE_AN_ATTACK
        self._promising: list[tuple[float, Floats]] = []
        circuit = question.circuit
        self._cuts_switches = circuit.inputs > _FEW_INPUTS and {gates.kind for gates in circuit.gates} == {"relu"}
        # For a node: the output that was bounded on its parent, the advice for that, and whether the kernel has it.
        self._inherited: dict[int, tuple[int, Floats, bool]] = {}
        self.boxes = 0  # that were left open

    def _descend(self, starts: Floats, rounds: int, stride: float) -> Floats | None:
        scores, points = self.attack.descended(starts, rounds, 0, stride)
        return points[scores.argmin()] if scores.min() <= 0 else None

    def _witness(self, points: Floats) -> Floats | None:
        """One of these, from the open boxes. Now and then the best so far are improved, beside fresh ones."""
        scores = self.attack.scores(points)
        best = int(scores.argmin())
        if scores[best] <= 0:
            return np.array(points[best])
        self._promising.append((scores[best], points[best]))
        if self._batches < self._next_attack:
            return None
        self._next_attack += _BATCHES_BEFORE_AN_ATTACK + self._batches // 2
        starts = [point for _, point in sorted(self._promising, key=lambda found: found[0])[:_STARTS_FROM_BOXES]]
        self._promising.clear()
        return self._descend(np.array([*starts, *self.attack.starts(self._random)]), _LATER_ROUNDS, 1 / 64)

    def _input_cuts(self, outlook: Outlook, rows: Indices) -> Indices | None:
        lower, upper = outlook.boxes.lower, outlook.boxes.upper
        shares = (upper - lower) / (self.question.upper - self.question.lower)
        is_coarse = (shares > _FINEST) & (upper - lower > _FINEST * np.maximum(-lower, upper) + 1e-200)
        if not is_coarse.any(axis=1).all():
            return None
        found = blame(self.question.circuit, outlook, rows)
        is_telling = (found.sum(axis=1) > 0) & np.isfinite(found).all(axis=1)
        cuts: Indices = np.where(is_coarse, np.where(is_telling[:, None], found, shares), -1).argmax(axis=1)
        return cuts

    def _advance_by_switches(self, outlook: Outlook, outputs: Indices) -> Floats | None:
        """Returns points that are worth trying, or None if some box has no relu left to cut."""
        circuit, nodes = self.question.circuit, outlook.boxes.nodes.tolist()
        search = SlopeSearch(circuit, outlook, outputs)
        start = np.stack(search.usual_advice(), axis=1)
        was_advised = np.full(len(nodes), False)
        for k, node in enumerate(nodes):
            output, advice, is_retried = self._inherited.pop(node, (-1, start[k], False))
            start[k], was_advised[k] = advice if output == outputs[k] else start[k], is_retried and output == outputs[k]
        bounds, advice = search.improved(Advice(start[:, 0], start[:, 1]))
        is_advised = (bounds > 0) & ~was_advised
        if not (is_advised | search.is_open.any(axis=1)).all():
            return None
        moves = np.where(is_advised, ADVISED, circuit.inputs + search.cuts(advice))
        given = as_bytes(Advice(np.where(search.is_open, advice[0], np.nan)[is_advised], advice[1][is_advised]))
        children = self._work.move(moves, -bounds, given)
        for k, child in enumerate(children.tolist()):
            inheritance = int(outputs[k]), np.array([advice[0][k], advice[1][k]]), bool(is_advised[k])
            self._inherited |= dict.fromkeys(range(child, child + 2 - is_advised[k]), inheritance)
        return search.corners

    def _advance(self, outlook: Outlook) -> tuple[Floats | None, bool]:
        """Moves each open box. Returns any point that seems to be in the case, and whether every box had a move."""
        lower, upper, formula = outlook.boxes.lower, outlook.boxes.upper, self.question.formula
        centres = (lower + upper) / 2
        values = CircuitValues(self.question.circuit, centres).outputs
        # Outputs differ in scale, so each counts by the share of its bound's shortfall that its value makes up.
        shares = np.where(outlook.boxes.possible, np.nan_to_num(values / np.abs(values - outlook.least)), np.inf)
        hopes, active = excess(formula, shares)
        if not outlook.boxes.possible.any():
            return centres[0], False
        rows = outlook.rows[np.arange(len(active)), active]
        if self._cuts_switches and (moved := self._advance_by_switches(outlook, active)) is not None:
            return self._witness(moved), True
        corners = np.where(outlook.lines.slopes[rows] > 0, lower, upper)
        point = self._witness(np.concatenate([corners, centres[[excess(formula, values)[0].argmin(), hopes.argmin()]]]))
        if (cuts := self._input_cuts(outlook, rows)) is not None:
            self._work.move(cuts, -hopes, [])
        return point, cuts is not None

    def run(self, check_time: Callable[[], None], settles: Callable[[Floats], bool]) -> Proof | None:
        """None if a box has become too small to cut, or `settles` is true of a point that seems to be in the case."""
        point, goes_on = self._descend(self.attack.starts(self._random, _FIRST_EFFORT), _FIRST_ROUNDS, 1 / 16), True
        while not self._work.is_finished:
            if (point is not None and settles(point)) or not goes_on:
                return None
            check_time()
            outlook, self._batches = self._work.bound(), self._batches + 1
            self.boxes += len(nodes := outlook.boxes.nodes)
            if not len(nodes):
                point, _ = None, self._work.move(nodes, np.zeros(0), [])
                continue
            with np.errstate(all="ignore"):
                point, goes_on = self._advance(outlook)
        return Proof(self._work.step())


_interrupted: dict[Case, BranchAndBound] = {}  # the latest few, so that a second try at a case loses no work


@contextmanager
def resumed(case: Case) -> Iterator[BranchAndBound]:
    """Where the time last ran out on the case, or else from the start. Raises Rejected as `BranchAndBound` does."""
    search = _interrupted.pop(case, None) or BranchAndBound(case)
    try:
        yield search
    except OutOfTime:
        _interrupted[case] = search
        if len(_interrupted) > _MOST_INTERRUPTED:
            del _interrupted[next(iter(_interrupted))]
        raise
