"""The example that asks most of a constant, which gives the edge beyond which no value of it serves."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from lemmacheck.verify.runtime.deadline import worked
from lemmacheck.verify.search.quantified.screening import value_of
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.search.theories.refute.batches import Batch, Layout, batch_size
from lemmacheck.verify.search.theories.refute.clauses import degree
from lemmacheck.verify.search.theories.refute.climbing import climbed, simplified
from lemmacheck.verify.search.theories.refute.estimation import Estimation, bases, is_in_scope
from lemmacheck.verify.search.theories.refute.evaluation import Unsupported
from lemmacheck.verify.search.theories.refute.exact import ExactExample
from lemmacheck.verify.search.theories.refute.knobs import TAME
from lemmacheck.verify.search.theories.refute.peaks import find_peak
from lemmacheck.verify.search.theories.refute.shapes import Shapes
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.theories.instances.example import OUT_OF_REACH, Example
from lemmacheck.verify.trusted.theories.instances.values import settled
from lemmacheck.verify.trusted.theories.normal_form import normaliser
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.binding import substitute
from lemmacheck.verify.trusted.written.operations import minus
from lemmacheck.verify.trusted.written.tree import ONE, ZERO, Term

_SHAPES, _CLIMBED_SHAPES, _CLIMBERS, _TRIALS, _STEPS = 8, 3, 3, 32, 15
_NOISE, _SAME, _BETTER = 1e-5, 1e-14, 1e-13  # shares of a term's size, and of the constant
_SECONDS = 0.1  # of climbing in one shape


class WorstCase(NamedTuple):
    """With a constant that is better than `value`, the example's link is false."""

    side: int  # 1 if the least constant is the best, and -1 if the greatest is
    value: Expr
    example: Example


class _Link(NamedTuple):
    """One that is linear in the constant, with 0 and with 1 in its place."""

    position: int
    at_zero: Term
    at_one: Term

    @property
    def rooms(self) -> tuple[Term, Term]:
        return minus(*self.at_zero.args[::-1]), minus(*self.at_one.args[::-1])

    @property
    def plain_side(self) -> int:
        """The side on which it holds, if the constant's factor is a number, and otherwise 0."""
        factor = normaliser().normal(minus(*self.rooms[::-1]))
        return (factor.value > 0) - (factor.value < 0) if factor.op == "num" else 0

    def needs(self, layout: Layout, columns: Numbers) -> tuple[Numbers, Numbers]:
        """The constant at which it is tight, and the side on which it holds, or 0 if the example does not say."""
        batch = Batch(layout, columns)
        zero, one = map(batch.values, self.rooms)
        with np.errstate(all="ignore"):
            size = sum(np.broadcast_to(batch.root.size(room)[0], len(batch)) for room in self.rooms)
            counts = (batch.shortfall() == 0) & (np.abs(one - zero) > _NOISE * (size + _NOISE))
            return zero / (zero - one), np.where(counts, np.sign(one - zero), 0)

    def score(self, side: int, layout: Layout, columns: Numbers) -> Numbers:
        needs, sides = self.needs(layout, columns)
        return np.where(sides == side, -side * needs, np.inf)

    def case(self, side: int, example: Example) -> WorstCase:
        zero, one = map(example.scope(SortedProblem((), ()), find_peak).number, self.rooms)
        return WorstCase(side, settled(zero / (zero - one)), example)


class _Start(NamedTuple):
    score: float
    layout: Layout
    columns: Numbers


class _WorstSearch:
    def __init__(self, solver: Solver, givens: tuple[Term, ...], link: _Link, effort: int) -> None:
        self.solver, self.givens, self.link, self.effort = solver, givens, link, effort
        self.random = np.random.default_rng([solver.seed, effort])
        self.side = link.plain_side

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(self.givens, self.link[1:], self.random)

    def _starts(self) -> Iterator[_Start]:
        """The first one settles the side, if the link does not."""
        for layout in islice(self.shapes.layouts(), _SHAPES * (1 + self.effort)):
            self.solver.check_time()
            with suppress(Unsupported):
                columns = layout.dials.sample(self.random, batch_size(layout), wildest=1 if self.effort else 2 * TAME)
                self.side = self.side or int(np.sign(self.link.needs(layout, columns)[1].sum()))
                if self.side and np.isfinite((scores := self.link.score(self.side, layout, columns)).min()):
                    yield _Start(float(f"{scores.min():.8g}"), layout, columns[:, scores.argsort()[:_CLIMBERS]])

    def _climbed(self, start: _Start) -> _Start:
        _, layout, columns = start
        score, before = partial(self.link.score, self.side, layout), np.inf
        scores, end = score(columns), worked() + _SECONDS * 2**self.effort
        while scores.min() < before - _SAME * abs(scores.min()) and worked() < end:
            self.solver.check_time()
            before = scores.min()
            columns, scores = climbed(layout.dials, score, columns, _TRIALS, _STEPS, -np.inf, self.random)
        return _Start(float(f"{scores.min():.14g}"), layout, columns[:, scores.argmin(), None])

    def _by_template(self, starts: list[_Start]) -> WorstCase:
        chosen = sorted(starts, key=attrgetter("score"))[: _CLIMBED_SHAPES + self.effort]
        least, layout, column = min(map(self._climbed, chosen), key=attrgetter("score"))

        def passes(columns: Numbers) -> Numbers:
            return self.link.score(self.side, layout, columns) <= least + _BETTER * abs(least)

        batch = Batch(layout, simplified(layout.dials, passes, column, batch_size(layout), self.random))
        return self.link.case(self.side, next(ExactExample(batch, self.shapes.symbols).examples(self.link.position)))

    def _estimated(self) -> Iterator[WorstCase]:
        givens, (position, at_zero, at_one) = self.givens, self.link
        if is_in_scope(*givens, at_zero, at_one):
            for base in islice(bases(givens, [at_zero, at_one], position, self.solver.seed), 1 + self.effort):
                with suppress(Unsupported, Rejected):
                    estimation = Estimation(givens, [at_zero, at_one], base)
                    if example := estimation.worst(at_zero, at_one, self.side, self.solver.deadline):
                        yield self.link.case(self.side, example)

    def cases(self) -> Iterator[WorstCase]:
        """Templates come first, since their constants are often exact, unless little effort is wanted."""
        with suppress(Unsupported, Rejected, *OUT_OF_REACH):
            starts = self._starts()
            first = [*islice(starts, not self.side)]
            estimated = list(self._estimated()) if self.side else []
            if self.effort or not any(case.example.interpolants for case in estimated):
                if found := [*first, *starts]:
                    yield self._by_template(found)
            yield from estimated


def worst_case(solver: Solver, problem: SortedProblem, effort: int) -> WorstCase | None:
    """For one unknown, which is in no given and enters some inequality linearly. The kernel has yet to check it."""
    ((constant, _),), best = problem.unknowns, None
    for position, link in enumerate(problem.links if all(constant not in x.free for x in problem.givens) else ()):
        if link.op in ("<", "<=") and not link.random and degree(minus(*link.args), constant, linearly=True) == 1:
            linear = _Link(position, *(substitute(link, {constant: value}) for value in (ZERO, ONE)))
            for case in _WorstSearch(solver, problem.givens, linear, effort).cases():
                size = abs(value_of(case.value))
                if best is None or case.side * value_of(case.value - best.value) > size * _BETTER:
                    best = case
    return best
