"""Weights for Hölder's inequality, found by trying thousands of simple ones at once in floating point.

The roots must be one formula with its variables permuted. A weight is some of that formula's factors, times or over a
form with small whole coefficients. Each point at which a choice turns out to fail is kept, to rule out others.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement, islice, permutations, product
from random import Random
from typing import NamedTuple

import numpy as np
from flint import arb

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.search.sampling.balls import Columns, SamplePoint
from lemmacheck.verify.search.sampling.floats import values_at
from lemmacheck.verify.search.sampling.minimise import descend, lowest
from lemmacheck.verify.search.shapes import degrees
from lemmacheck.verify.search.subgoal import Subgoal
from lemmacheck.verify.search.tactics.algebra.root_sums import RootSum
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.terms import tree
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, by_name, substitute, total

Renaming = dict[Expr, Expr]
_MOST_VARIABLES, _MOST_FRONTS, _MOST_FORMS, _LARGEST_COEFFICIENT = 6, 12, 16_000, 12
_SAMPLES, _STARTS, _ROUNDS, _MOST_VETTED = 160, 3, 6, 12
_POINTS_AT_ONCE = 12
_ROUNDING = 1e-11


class _Family(NamedTuple):
    """The weights front * form^power, for the forms in these monomials."""

    front: Expr
    monomials: list[Expr]
    power: int


def _renamings(problem: RootSum, names: list[Expr]) -> list[Renaming] | None:
    """For each root, the renaming that turns the first into it. Rotations are tried first."""
    point = Columns.at({x: 1 + arb(k + 2).log() / 16 for k, x in enumerate(names)})
    rotations = (names[k:] + names[:k] for k in range(len(names)))
    options = [dict(zip(names, order, strict=True)) for order in (*rotations, *permutations(names))]
    found = []
    for root in problem.roots:
        same = (each for each in options if point.values(substitute(problem.roots[0], each) - root)[0].contains(0))
        if (renaming := next(same, None)) is None:
            return None
        found.append(renaming)
    return found


def _families(problem: RootSum, names: list[Expr], is_homogeneous: bool) -> Iterator[_Family]:
    """Roughly by the degree of what they leave to show."""
    # The square of a weight is divided by a fraction, so half of each power may be what cancels.
    powers = [(term, power / 2 if problem.order == 1 else power) for term, power in problem.factors]
    choices = [{ONE, term ** int(power.floor()), term ** int(power.ceil())} for term, power in powers]
    fronts = sorted(map(tree.product, map(list, product(*choices))), key=lambda front: (front.size, front.order))
    letters = names if is_homogeneous else [*names, ONE]
    for degree, power in ((0, 1), (1, 1), (1, -1), (2, 1)):
        monomials = [tree.product(list(chosen)) for chosen in combinations_with_replacement(letters, degree)]
        if 2 ** len(monomials) <= _MOST_FORMS:
            yield from (_Family(front, monomials, power) for front in fronts[:_MOST_FRONTS])


def _forms(count: int) -> Floats:
    """Rows of coefficients without a common divisor, the smallest first."""
    choices = min(_LARGEST_COEFFICIENT + 1, int(_MOST_FORMS ** (1 / count)))
    rows = np.indices((choices,) * count).reshape(count, -1).T
    rows = rows[np.gcd.reduce(rows, axis=1) == 1]
    return np.array(rows[np.argsort(rows.sum(axis=1), kind="stable")], dtype=float)


class _Trials:
    def __init__(self, goal: Subgoal, problem: RootSum, renamings: list[Renaming]) -> None:
        self.goal, self.problem, self.renamings, self.region = goal, problem, renamings, goal.study.region
        self.names = [slot.x for slot in self.region.slots]
        self.samples = self.region.feasible(self.region.sample(_SAMPLES, Random(goal.search.seed), 2))
        closeness = problem.side * (total(problem.roots) / problem.bound - 1)
        tight = [point for _, point in lowest(self.region, closeness, self.samples, _SAMPLES)]
        self.points = self._as_floats(tight)

    def _as_floats(self, points: list[SamplePoint]) -> Floats:
        return np.array([[float(point[x]) for point in points] for x in self.names])

    def survivors(self, family: _Family, forms: Floats) -> Floats:
        """The forms with which what is left to show holds at all the points."""
        n, side = self.problem.order, self.problem.side

        def at(term: Expr) -> Floats:
            return np.array([values_at(substitute(term, each), self.names, self.points) for each in self.renamings])

        fronts, monomials = at(family.front), np.stack(list(map(at, family.monomials)), axis=1)
        partners = at(simplify(self.problem.partner(self.problem.roots[0], family.front), self.region.case))
        bounds = values_at(self.problem.bound, self.names, self.points) ** n
        for start in range(0, len(bounds), _POINTS_AT_ONCE):
            here = slice(start, start + _POINTS_AT_ONCE)
            with np.errstate(all="ignore"):
                shapes = (forms @ monomials[:, :, here]) ** family.power
                weights = (fronts[:, None, here] * shapes).sum(axis=0)
                others = (partners[:, None, here] * shapes ** (1 + side * n)).sum(axis=0)
                forms = forms[(others * (bounds[here] / weights ** (n + side)) ** side <= 1 + _ROUNDING).all(axis=1)]
            if not len(forms):
                break
        return forms

    def is_vetted(self, weights: list[Expr]) -> bool:
        problem = self.problem
        smaller, larger = problem.margin(list(map(problem.partner, problem.roots, weights)), weights, problem.bound)
        room = 1 - smaller / larger
        starts = lowest(self.region, room, self.samples, _SAMPLES)
        # A descent from a point of equality would stay there.
        for start in islice((start for start in starts if abs(start[0]) > _ROUNDING), _STARTS):
            height, point = descend(self.region, room, start, _ROUNDS, self.goal.search.check_time)
            if height < 0:
                self.points = np.hstack([self._as_floats([point]), self.points])
                return False
        return True


def fitting_weights(goal: Subgoal, problem: RootSum) -> Iterator[list[Expr]]:
    """A weight for each root, with which what is left to show seems to be true. At most one choice a family."""
    names = by_name(frozenset[Expr]().union(*(root.free for root in problem.roots)))
    if len(names) > _MOST_VARIABLES or (renamings := _renamings(problem, names)) is None:
        return
    trials, vetted = _Trials(goal, problem, renamings), 0
    is_homogeneous = all(len(degrees(term) or ()) == 1 for term, _ in problem.factors)
    for family in _families(problem, names, is_homogeneous) if trials.points.size else ():
        forms = _forms(len(family.monomials))
        while vetted < _MOST_VETTED * (1 + goal.effort) and len(forms := trials.survivors(family, forms)):
            goal.search.check_time()
            form = total([int(k) * monomial for k, monomial in zip(forms[0], family.monomials, strict=True)])
            weights = [substitute(family.front * form**family.power, each) for each in renamings]
            vetted, forms = vetted + 1, forms[1:]
            if trials.is_vetted(weights):
                yield weights
                break
