"""The search for an example in which a claim fails. It keeps its state, so each turn goes on from the last."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lemmacheck.verify.runtime.deadline import OutOfTime, worked
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.theories.refute.arrays import TIE, Numbers
from lemmacheck.verify.search.theories.refute.batches import FINE, Batch, Layout, batch_size
from lemmacheck.verify.search.theories.refute.certifying import certified
from lemmacheck.verify.search.theories.refute.climbing import climbed, intricacy, simplified
from lemmacheck.verify.search.theories.refute.evaluation import Unsupported
from lemmacheck.verify.search.theories.refute.shapes import Shapes
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.operations import FALSE
from lemmacheck.verify.trusted.written.tree import Term

_PLAIN_EXAMPLES = 64
_CLIMBERS, _TRIALS, _STEPS, _CHECKS_PER_BATCH = 12, 16, 24, 2
_JITTER = 3e-14
# Scores. An example that meets the givens scores its link's margin, which is at most 1.
_AT_A_TIE, _UNDEFINED, _INFEASIBLE, _CLEARLY_FALSE = 1.1, 1.2, 2, -5e-3
_CHECK_SECONDS = 0.5


class Sighting(NamedTuple):
    """One example, and its margin."""

    margin: float
    layout: Layout
    column: Numbers

    @property
    def batch(self) -> Batch:
        return Batch(self.layout, self.column)


@dataclass
class _Ground:
    """A layout that has been sampled, with the best examples found in it."""

    layout: Layout
    rank: int
    best: Numbers
    score: float
    spent: float = 0

    @property
    def neglect(self) -> float:
        """The lower, the sooner it is searched again. Small and promising layouts get more of the time."""
        promise = 3 if self.score > _INFEASIBLE else 0.3 + min(max(self.score, 0), 1) ** 0.5
        return (self.spent + 0.01) * (3 + self.rank) * promise


class Hunt:
    """`givens` and `links` are what floating point tests, if they are not the problem's own."""

    def __init__(
        self,
        problem: SortedProblem,
        seed: int,
        givens: Sequence[Term] | None = None,
        links: Sequence[Term] | None = None,
    ) -> None:
        self.problem, self.random = problem, np.random.default_rng(seed)
        self.links = problem.links if links is None else links
        self.wants_any = problem.links == (FALSE,)
        self.shapes = Shapes(problem.givens if givens is None else givens, self.links, self.random)
        self._layouts = self.shapes.layouts(is_plain=self.wants_any)
        self._grounds: list[_Ground] = []
        self._exploring, self._effort = 0.0, 0
        self._checked: set[tuple[int, bytes]] = set()
        self._gaps: list[Sighting] = []  # where a link seems to be undefined
        self.tried = 0  # examples that met the givens

    def _margins(self, layout: Layout, columns: Numbers, fineness: int = 1) -> tuple[Numbers, Numbers]:
        batch = Batch(layout, columns, fineness)
        return batch.shortfall(), np.array([batch.margins(link) for link in self.links])

    def _score(self, layout: Layout, columns: Numbers) -> Numbers:
        shortfall, margins = self._margins(layout, columns)
        is_met = shortfall == 0
        self.tried += int(is_met.sum())
        # Many examples are ties for dull reasons, such as that everything is zero.
        ranked = np.where(margins == 0, _UNDEFINED, np.where(margins == TIE, _AT_A_TIE, margins))
        scores = np.where((margins == 0).any(axis=0) & (ranked.min(axis=0) > 0), _UNDEFINED, ranked.min(axis=0))
        return np.where(is_met, scores, _INFEASIBLE + shortfall)

    def _failing_link(self, layout: Layout, column: Numbers, *, is_gap: bool) -> int | None:
        """Looks again, more finely and with other rounding errors."""
        jitter = 1 + _JITTER * np.linspace(0, 1, 3) * self.random.standard_normal((len(column), 3))
        shortfall, margins = self._margins(layout, np.where(layout.dials.is_whole, column, column * jitter), FINE)
        fails = ((margins == 0) if is_gap else (margins < 0)).all(axis=1)
        return int(fails.argmax()) if fails.any() and shortfall[0] == 0 else None

    def _check(self, solver: Solver, sighting: Sighting, *, is_gap: bool = False) -> SortedConclusion | None:
        score, layout, column = sighting

        def passes(columns: Numbers) -> Numbers:
            found = self._score(layout, columns)
            return (
                found == _UNDEFINED
                if is_gap
                else found <= max(score / 4, _CLEARLY_FALSE)
                if score < -TIE
                else found < 0
            )

        if not self.wants_any and self._failing_link(layout, column, is_gap=is_gap) is None:
            return None
        for option in dict.fromkeys((True, False)) if not self.wants_any else (False,):
            simple = simplified(layout.dials, passes, column, batch_size(layout), self.random) if option else column
            key = (id(layout), simple.tobytes() + bytes(self._effort))
            if key in self._checked or (link := self._failing_link(layout, simple, is_gap=is_gap)) is None:
                continue
            self._checked.add(key)
            with suppress(OutOfTime), solver.within(_CHECK_SECONDS * (2**self._effort + layout.dials.count / 200)):
                return certified(solver, self.problem, Batch(layout, simple), self.shapes.symbols, link, self._effort)
            solver.check_time()
            break
        return None

    def _check_best(self, solver: Solver, layout: Layout, columns: Numbers, scores: Numbers) -> SortedConclusion | None:
        """Of the columns in which a link fails, it tries the simplest, preferring those where it clearly does."""
        if (gaps := np.flatnonzero(scores == _UNDEFINED)).size and not any(gap.layout is layout for gap in self._gaps):
            simplest = gaps[intricacy(layout.dials, columns[:, gaps]).sum(axis=0).argmin()]
            self._gaps.append(Sighting(0, layout, columns[:, simplest, None]))
        failing = np.flatnonzero(scores < 0)
        costs = intricacy(layout.dials, columns[:, failing]).sum(axis=0) + 100 * (scores[failing] > _CLEARLY_FALSE)
        _, distinct = np.unique(costs, return_index=True)
        for k in failing[distinct[:_CHECKS_PER_BATCH]]:
            if found := self._check(solver, Sighting(float(scores[k]), layout, columns[:, k, None])):
                return found
        return None

    def _explore(self, solver: Solver, layout: Layout) -> SortedConclusion | None:
        dials, size = layout.dials, batch_size(layout)
        if self.wants_any:
            columns = dials.plain(self.random, min(size, _PLAIN_EXAMPLES))
            if found := self._check_best(solver, layout, columns, self._score(layout, columns)):
                return found
        columns = dials.sample(self.random, size)
        scores = self._score(layout, columns)
        if dials.count:
            self._grounds.append(
                _Ground(layout, len(self._grounds), columns[:, scores.argsort()[:2]], float(scores.min()))
            )
        return self._check_best(solver, layout, columns, scores)

    def _climb(self, solver: Solver, ground: _Ground) -> SortedConclusion | None:
        layout, size = ground.layout, batch_size(ground.layout)
        columns = layout.dials.sample(self.random, size)
        scores = self._score(layout, columns)
        if found := self._check_best(solver, layout, columns, scores):
            return found
        climbers = max(2, min(_CLIMBERS, size // _TRIALS))
        # The best are often near a case of equality from which no way leads down, so others start anywhere.
        leading = np.unique(scores, return_index=True)[1][: climbers // 3]
        anywhere = np.argsort((scores > 1) + self.random.random(size))[: climbers // 2]
        starts = np.concatenate([ground.best[:, : climbers // 2], columns[:, leading], columns[:, anywhere]], axis=1)

        def score(columns: Numbers) -> Numbers:
            solver.check_time()
            return self._score(layout, columns)

        best, scores = climbed(
            layout.dials, score, starts, min(_TRIALS, size // 2), _STEPS, _CLEARLY_FALSE, self.random
        )
        kept = np.argsort(np.where((scores > 1e-5) | (scores < 0), scores, 1))[:2]
        ground.best, ground.score = best[:, kept], float(scores[kept[0]])
        if scores.min() < 0:
            ground.best, ground.score = best[:, :0], 1
        return self._check_best(solver, layout, best, scores)

    def advance(self, solver: Solver, seconds: float, effort: int) -> SortedConclusion | None:
        """Works for about that long. An example in which a link is false is preferred to one where it is undefined."""
        self._effort, end = effort, worked() + seconds
        while (started := worked()) < end:
            solver.check_time()
            is_new = not effort or self._exploring <= sum(ground.spent for ground in self._grounds) / 2 + 0.05
            layout = next(self._layouts, None) if is_new else None
            if layout is None and (not effort or not self._grounds):
                break
            ground = None if layout else min(self._grounds, key=lambda ground: ground.neglect)
            with suppress(Unsupported):
                if found := self._climb(solver, ground) if ground else layout and self._explore(solver, layout):
                    return found
            if ground:
                ground.spent += worked() - started
            else:
                self._exploring += worked() - started
        for gap in self._gaps[: 1 + effort] if effort else ():
            with suppress(Unsupported):
                if found := self._check(solver, gap, is_gap=True):
                    return found
        return None
