"""The best constant in a bound on a network over a box: its largest error, or its Lipschitz constant."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import NamedTuple

from flint import arb

from lemmacheck.verify.runtime.deadline import OutOfTime, off_the_clock
from lemmacheck.verify.search.quantified.bracketing import Bracketing
from lemmacheck.verify.search.quantified.families import Path
from lemmacheck.verify.search.quantified.screening import computed, value_of
from lemmacheck.verify.search.sampling.balls import SamplePoint
from lemmacheck.verify.search.tactics.networks.bounds import BULKY, box_of, has_network, interior
from lemmacheck.verify.search.tactics.networks.chords import differences, steepest_chord
from lemmacheck.verify.search.tactics.networks.layered import has_layers, suits_propagation
from lemmacheck.verify.trusted.kernel.case import Case, affine
from lemmacheck.verify.trusted.kernel.rules.steepness import steepness_of
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, node, number

_FIRST_EFFORT, _MOST_ROUNDS = 6, 40
_MOST_DIGITS = 6  # for a bulky network, which is bounded in floating point
_FEWEST_DIGITS = 3  # that are tried at once
_SHORT_SHARE, _LONG_SHARE, _PATIENCE = 0.25, 0.7, 0.05  # of the time left
_LOOSE_GAPS = (1e4, 1e30)  # as multiples of the height; the bound on the whole box is seldom beyond the first
Summit = Callable[[list[SamplePoint]], Path]  # guesses where the ratio is greatest, from hints


class _Peak(NamedTuple):
    height: arb
    slack: arb  # the least gap that is worth a proof


class _Narrowing:
    """`bounded` is the term that a proof will bound."""

    def __init__(self, search: Bracketing, ratio: Expr, bounded: Expr, summit: Summit) -> None:
        self._search, self._ratio, self._bounded, self._summit = search, ratio, bounded, summit
        self.is_bulky = ratio.size >= BULKY or suits_propagation(ratio)
        self._digits = min(search.digits, _MOST_DIGITS) if self.is_bulky else search.digits
        self._hints: list[SamplePoint] = []
        self._proved, self._effort = arb.pos_inf(), _FIRST_EFFORT
        self._peak = self._climbed()

    def _climbed(self) -> _Peak:
        """Rules out all that is below the highest point in sight."""
        path = self._summit(self._hints)
        point = computed(path)
        height = value_of(self._ratio, point)
        slack = abs(height).max(arb(1e-30)) * 10.0 ** -(self._digits + 3)
        if height.is_finite():
            slack = self._with_room(slack, height, point) if self.is_bulky or len(self._bounded.free) > 1 else slack
            self._search.rule_out(self._search.decimal(height - slack, self._digits, -1), path)
        return _Peak(height, slack)

    def _with_room(self, slack: arb, height: arb, point: SamplePoint) -> arb:
        """Bounds in floating point need a margin above their own rounding errors, which may cost digits."""
        from lemmacheck.verify.search.sampling.floats import resolution

        with suppress(Rejected):
            room = 8 * resolution(self._bounded, {x: point[x] for x in by_name(self._bounded.free)})
            if slack < room < abs(height):
                return arb(room)
        return slack

    def _tried(self, gap: float, digits: int, share: float) -> bool:
        """Whether a value is proved that is above the peak by that share of its height, and is rounded up."""
        search, solver = self._search, self._search.solver
        self._effort += 1  # the solver does not try a statement twice with one effort
        with suppress(OutOfTime), solver.within(share=share):
            for _ in range(_MOST_ROUNDS):
                (height, slack), known = self._peak, len(solver.counterexamples)
                value = search.decimal(height + slack + gap * abs(height).max(arb(1e-9)), digits, 1)
                if search.side * value.value >= self._proved or search.try_value(value, self._effort):
                    self._proved = self._proved.min(arb(search.side * value.value).upper())
                    return True
                # The attempt at a proof may have met a peak that the attack missed.
                missed = [
                    found for found in map(computed, solver.counterexamples[known:]) if found.keys() >= self._ratio.free
                ]
                if not missed:
                    break
                self._hints += missed
                self._peak = self._climbed()
        solver.check_time()
        return False

    def _descend(self, gap: float, least_stride: float, share: float, patience: float = math.inf) -> float:
        """Proves ever lower values, each in that share of the time left, until one takes more seconds than the patience
        or is tight. Returns the last gap that was proved."""
        stride = math.inf
        while gap > 10.0**-_FEWEST_DIGITS:
            started, stride = perf_counter(), max(min(stride, math.sqrt(gap)), least_stride)
            if self._tried(
                gap / stride, 2 if gap > 0.2 else _FEWEST_DIGITS, share if stride == least_stride else _SHORT_SHARE
            ):
                gap /= stride
                if perf_counter() - started > patience:
                    break
            elif stride == least_stride:
                break
            else:
                stride = math.sqrt(stride)
        return gap

    def run(self) -> bool:
        """The tight value gets a short try. If that fails, loose values are proved first, so that there is an enclosure
        whenever the time runs out."""
        if not self._peak.height.is_finite():
            return False
        if not self._tried(0, self._digits, _SHORT_SHARE if self.is_bulky else _LONG_SHARE):
            gap = next((gap for gap in _LOOSE_GAPS if self._tried(gap, 1, _LONG_SHARE)), 0)
            gap = self._descend(gap, 4, _SHORT_SHARE, _PATIENCE * self._search.solver.time_left)
            digits = min(self._digits, _FEWEST_DIGITS)
            # Close to the peak, a smaller gap costs little more.
            if gap > 0.3 or not self._tried(0, digits, _LONG_SHARE):
                self._descend(gap, 2, 1)
            if self._tried(0, digits, 1):
                self._tried(0, self._digits, 1)
        return self.is_bulky or self._search.bracket is not None


def _exactly(point: SamplePoint) -> Path:
    return {x: number(value.mid().fmpq()) for x, value in point.items()}


def _summit(ratio: Expr, region: Case, names: frozenset[Expr], digits: int) -> Summit | None:
    with off_the_clock():
        from lemmacheck.verify.search.sampling.floats import highest
        from lemmacheck.verify.search.tactics.networks.peaks import highest_by_gradients
    if not (box := box_of(region, names)):
        return None
    with suppress(Rejected):
        if suits_propagation(ratio):
            return highest_by_gradients(ratio, region, min(digits, _MOST_DIGITS))
    return lambda hints: _exactly(highest(ratio, interior(region), box, hints)[1])


def sharpen_network(search: Bracketing) -> bool:
    """False leaves the problem to the general search."""
    problem = search.problem
    (constant,), links, givens = problem.unknown_names, problem.statement.links, problem.sorted_givens()
    if len(links) != 1 or links[0].op not in ("lt0", "le0") or not (has_layers(links[0]) or has_network(links[0])):
        return False
    region, line = problem.stating(givens.plain, []).statement.region(), affine(links[0].args[0], constant)
    if not line or givens.hypotheses or givens.requirements or problem.has_functions or region.is_evidently_empty:
        return False
    (slope, offset), names = line, frozenset(problem.variables)
    if (difference := next(differences(offset), None)) and names == {x for pair in difference.pairs for x in pair}:
        with suppress(Rejected):
            chord, ratio = partial(steepest_chord, difference, region), node("div", offset, -slope)
            return _Narrowing(
                search, ratio, steepness_of(difference.function), lambda hints: _exactly(chord(hints))
            ).run()
    if slope.free or not offset.free:
        return False
    search.side = 1 if value_of(slope) < 0 else -1
    ratio = node("div", offset, -search.side * slope)
    summit = _summit(ratio, region, names, search.digits)
    return summit is not None and _Narrowing(search, ratio, ratio, summit).run()
