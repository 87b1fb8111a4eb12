"""The order in which sizes, counts, probability spaces and families of functions are tried: the smallest first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, product
from typing import NamedTuple

import numpy as np

from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.search.theories.refute.batches import Batch, Layout
from lemmacheck.verify.search.theories.refute.evaluation import Frame, Unsupported
from lemmacheck.verify.search.theories.refute.plan import Plan, is_sequence
from lemmacheck.verify.search.theories.refute.planning import Planner, with_functions
from lemmacheck.verify.search.theories.refute.templates import close_sequences, families_for
from lemmacheck.verify.trusted.written.operations import RELATIONS, conjuncts
from lemmacheck.verify.trusted.written.tree import INFINITY, Symbol, Term, subterms

# How far above its least value a size or a count is set.
_STEPS = (0, 1, 2, 3, 4, 5, 7, 11, 19, 39, 99, 299, 999)
_MATRIX_STEPS, _SIDES = _STEPS[:7], (2, 1, 3, 4, 6)
_LARGEST_COUNT, _FIRST_SHAPES, _SMALL_MIXTURES = 1500, 6, 6
_CANDIDATES, _LOOSE_COST, _MIXING_COST = 3000, 3.5, 0.75


class Shape(NamedTuple):
    """Positions in the lists of choices."""

    size: int
    length: int
    sides: int
    family: int
    is_loose: int
    is_closed: int  # whether sequences are geometric, and not tables

    @property
    def cost(self) -> float:
        mixed = max(0, sum(map(bool, self[:3])) - 1)
        return (
            self.size
            + self.length
            + self.sides
            + 0.9 * self.family
            + _LOOSE_COST * self.is_loose
            + _MIXING_COST * mixed
        )


class Shapes:
    """Makes the layouts for some givens, and for the terms that will be evaluated."""

    def __init__(self, givens: Sequence[Term], terms: Sequence[Term], random: np.random.Generator) -> None:
        self.givens, self.terms, self.random = conjuncts(*givens), terms, random
        self._planners = {False: Planner(self.givens, terms)}
        self._plans: dict[tuple[int, int, tuple[str, ...]], Plan] = {}
        self.symbols = self._planners[False].symbols
        self._counts = self._planners[False].plan.counts
        self._is_size = np.array([symbol in self._planners[False].plan.sizes for symbol in self._counts], dtype=bool)
        self._has_limits = any(part.op == "sequence_limit" for part in subterms(*givens, *terms))
        self._choices = self._feasible_counts()

    def planner(self, is_loose: bool) -> Planner:
        if is_loose not in self._planners:
            self._planners[is_loose] = Planner(self.givens, self.terms, is_loose=is_loose)
        return self._planners[is_loose]

    def _feasible_counts(self) -> Numbers:
        """Columns of values for the counts that meet the givens about them alone."""
        counts = self._counts
        own = [
            given
            for given in self.givens
            if given.free <= set(counts) and not any(part.sort.sizes or part.op == "lambda" for part in subterms(given))
        ]
        named = {int(part.value) for part in subterms(*own) if part.op == "num" and abs(part.value) < _LARGEST_COUNT}
        menu = np.array(sorted({start + step for start in (0, 1, *named) for step in _STEPS} | {-1, -2}), dtype=float)
        if len(menu) ** len(counts) <= _CANDIDATES:
            values = menu[np.indices((len(menu),) * len(counts)).reshape(len(counts), len(menu) ** len(counts))]
        else:
            tops = self.random.integers(2, len(menu), _CANDIDATES)
            picks = self.random.integers(0, tops + 1, (len(counts), _CANDIDATES))
            values = menu[np.where(self.random.random(picks.shape) < 0.5, tops, picks)]
            alike = np.array([np.where(self._is_size, a, b) for a in menu[3:] for b in menu]).T
            values = np.concatenate([alike, values], axis=1)
        values = values[:, (values[self._is_size] >= 1).all(axis=0)]
        frame = Frame(Batch(Layout(Plan(), {}, 1, ()), values), dict(zip(counts, values[:, None], strict=True)))
        with np.errstate(all="ignore"):
            tests = [np.broadcast_to(frame.value(given)[0] > 0, values.shape[1]) for given in own]
        return values[:, np.all(tests, axis=0)] if tests else values

    def _counts_at(self, shape: Shape, *, is_mixed: bool) -> dict[Symbol, int]:
        """Near those steps above the least values. If `is_mixed`, only some of them go that far."""
        choices = self._choices
        steps = np.where(self._is_size, _STEPS[shape.size], _STEPS[shape.length])
        if is_mixed:
            steps = np.where(self.random.random(len(steps)) < 0.5, steps, self.random.integers(-2, steps + 1))
        wanted = np.maximum(choices.min(axis=1), np.minimum(choices.max(axis=1), 0)) + steps
        nearest = np.abs(choices - wanted[:, None]).sum(axis=0).argmin()
        return dict(zip(self._counts, map(int, choices[:, nearest]), strict=True))

    def _order(self, *, is_plain: bool) -> list[Shape]:
        planner, parts = self._planners[False], list(subterms(*self.givens, *self.terms))
        has_matrices = any(part.sort.kind == "matrix" for part in parts)
        is_endless = (
            any(part.sort == INFINITY for part in parts)
            or any(clause.is_endless for clause in planner.clauses)
            or any(term.op == "forall" for term in self.terms)
        )
        has_lengths = not self._is_size.all() or (is_endless and any(symbol.inputs for symbol in self.symbols))
        is_random = any(symbol.random and symbol not in planner.plan.laws for symbol in self.symbols)
        families = max((len(families_for(*item)) for item in planner.traits.items()), default=1)
        extents = (
            len(_MATRIX_STEPS if has_matrices else _STEPS) if self._is_size.any() else 1,
            len(_STEPS) if has_lengths else 1,
            len(_SIDES) if is_random else 1,
            families,
            2 if any(clause.condition.op in (*RELATIONS, "independent", "law") for clause in planner.clauses) else 1,
            2 if any(map(is_sequence, self.symbols)) and any(part.sort == INFINITY for part in parts) else 1,
        )
        # A table seldom meets a given about a series or a limit.
        stated = subterms(*(given for given in self.givens if given.op != "finite"))
        closing = -1 if self._has_limits or any(part.sort == INFINITY for part in stated) else 1
        shapes = list(map(Shape._make, product(*map(range, extents))))
        shapes.sort(key=lambda shape: shape.cost + closing * shape.is_closed)
        if not (is_plain and is_random):
            return shapes
        # With one outcome even a large sample is cheap, as a given such as n >= log(1/delta)/eps^2 may need.
        longer = [shapes[0]._replace(sides=1, length=length) for length in range(extents[1])]
        return [longer[0], *shapes[:_FIRST_SHAPES], *longer[1:], *shapes[_FIRST_SHAPES:]]

    def _plan(self, shape: Shape, *, is_mixed: bool) -> Plan:
        planner = self.planner(bool(shape.is_loose))
        menus = [families_for(*item) if shape.family else ["quadratic"] for item in planner.traits.items()]
        families = tuple(
            menu[self.random.integers(len(menu)) if is_mixed else shape.family % len(menu)] for menu in menus
        )
        if (key := (shape.is_loose, shape.is_closed, families)) not in self._plans:
            self._plans[key] = with_functions(planner, families)
            if shape.is_closed:
                close_sequences(self._plans[key], has_limits=self._has_limits)
        return self._plans[key]

    def layouts(self, *, is_plain: bool = False) -> Iterator[Layout]:
        """Each once. With `is_plain` the first has one outcome."""
        seen: set[object] = set()
        shapes = self._order(is_plain=is_plain) if self._choices.shape[1] else []
        for turn in count():
            before = len(seen)
            for position, shape in enumerate(shapes):
                # Counts that are small and unequal are cheap to try, and many slips need them.
                mixed = _SMALL_MIXTURES if 0 < shape.cost <= 1 else turn > 0 or position > 2
                for is_mixed in (False, *[True] * mixed):
                    plan, counts = self._plan(shape, is_mixed=is_mixed), self._counts_at(shape, is_mixed=is_mixed)
                    reach = _STEPS[shape.length] if self._is_size.all() else 0
                    if (key := (id(plan), *counts.values(), shape.sides, reach)) not in seen:
                        seen.add(key)
                        with suppress(Unsupported):
                            yield Layout(plan, counts, _SIDES[shape.sides], self.terms, reach)
            if len(seen) == before:
                return
