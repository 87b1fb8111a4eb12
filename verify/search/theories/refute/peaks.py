"""Chooses where a concrete supremum is reached or approached, and a bound that the kernel can prove."""

from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq

from lemmacheck.verify.search.sampling.floats import values_at
from lemmacheck.verify.search.theories.refute import grids
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.kernel.reductions.problem import conjuncts
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.logic import all_of, at_most, is_integer, less
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, linear_parts, node, number, substitute, total, variable
from lemmacheck.verify.trusted.theories.instances.data import FAR, Peak
from lemmacheck.verify.trusted.theories.instances.matrices import Array, root
from lemmacheck.verify.trusted.theories.instances.values import settled
from lemmacheck.verify.trusted.written.lifting import lifted

_POINTS, _ZOOMS, _FAR_AWAY, _GAP = 513, 40, 1e5, 1e-4


def rational(value: float, largest_denominator: int = 10**7) -> fmpq:
    return fmpq(*Fraction(value).limit_denominator(largest_denominator).as_integer_ratio())


def _float(constant: Expr) -> float:
    return float(values_at(constant, [], np.zeros((0, 1)))[0])


def _ends(x: Expr, guard: Expr) -> list[tuple[Expr, int, bool]]:
    """Each end that the guard sets, the direction from it into the set, and whether it is excluded."""
    found = []
    for test in (test for test in conjuncts(guard) if test.op in ("lt0", "le0")):
        parts = linear_parts(test.args[0])
        if (slope := parts.pop(x, None)) is not None and all(x not in part.free for part in parts):
            found.append(
                (total([-w / slope * part for part, w in parts.items()]), -1 if slope > 0 else 1, test.op == "lt0")
            )
    return found


class _Ball(NamedTuple):
    """A guard's test that a homogeneous term is at most its level, or equal to it."""

    test: Expr
    size: Expr
    level: Expr
    degree: int

    def drawn_in(self, names: list[Expr], points: Numbers) -> Numbers:
        scale = (_float(self.level) / np.maximum(values_at(self.size, names, points), 1e-300)) ** (1 / self.degree)
        return np.asarray(points * (scale if self.test.op == "eq0" else np.minimum(scale, 1)))

    def on_edge(self, names: list[Expr], place: list[Expr]) -> list[Expr]:
        ratio = settled(self.level / substitute(self.size, dict(zip(names, place, strict=True))))
        return [entry * (ratio if self.degree == 1 else root(ratio)) for entry in place]


def _ball(names: list[Expr], guard: Expr) -> _Ball | None:
    points = np.outer(np.arange(1.0, len(names) + 1), [1.0, 2.0, -1.0]).astype(np.float64)
    for test in (test for test in conjuncts(guard) if test.op in ("le0", "eq0") and test.free):
        size = total([weight * part for part, weight in linear_parts(test.args[0]).items() if part.free])
        level = total([-weight * part for part, weight in linear_parts(test.args[0]).items() if not part.free])
        once, twice, opposite = values_at(size, names, points)
        for degree in (1, 2):
            if min(once, opposite, _float(level)) > 0 and np.isclose(twice, 2**degree * once):
                return _Ball(test, size, level, degree)
    return None


def _highest(names: list[Expr], guard: Expr, body: Expr, ball: _Ball | None) -> tuple[Numbers, float]:
    is_whole = is_integer(names[0]) in conjuncts(guard)
    guard = all_of(*(test for test in conjuncts(guard) if not ball or test is not ball.test))

    def best_of(points: Numbers) -> tuple[Numbers, float]:
        points = ball.drawn_in(names, points[:, points.any(axis=0) | (ball.test.op != "eq0")]) if ball else points
        points = np.rint(points) if is_whole else points
        heights = np.where(values_at(guard, names, points), values_at(body, names, points), -np.inf)
        top = np.nan_to_num(heights, nan=-np.inf, neginf=-np.inf, posinf=1e300).argmax()
        return points[:, top, None], float(heights[top])

    if len(names) == 1:
        ends = [(_float(end), side) for end, side, _ in _ends(names[0], guard)]
        lower, upper = (
            side * max((side * end for end, own in ends if own == side), default=-np.inf) for side in (1, -1)
        )
        place, top = best_of(grids.on_line(np.array(lower), np.array(upper), grids.fractions(_POINTS))[None])
    else:
        place, top = best_of(grids.cloud((len(names),), _POINTS).T)
    random = np.random.default_rng(0)
    for zoom in range(_ZOOMS if len(names) > 1 else _ZOOMS // 6):
        radius = (np.abs(place).max() + 1 / 4) * (0.7**zoom if len(names) > 1 else 0.05**zoom / 8)
        steps = random.uniform(-1, 1, (len(names), _POINTS // 4))
        place, top = best_of(np.concatenate([place, place + radius * steps], axis=1))
    return place[:, 0], top


def _is_inside(guard: Expr, names: list[Expr], place: list[Expr]) -> bool:
    with suppress(Undecided, Undefined):
        return Point().holds(substitute(guard, dict(zip(names, place, strict=True))))
    return False


def _in_parameters(x: Expr, guard: Expr, body: Expr) -> Peak:
    """For a supremum with parameters: the highest of the ends and of the point where a parabola would turn."""
    ends = _ends(x, guard)
    places, slope = [end for end, _, is_open in ends if not is_open], derivative(body, x)
    if x not in (bend := simplify(derivative(slope, x), Evaluator({}))).free and not (
        bend.op == "num" and bend.value >= 0
    ):
        vertex = (
            node("piecewise", -substitute(slope, {x: ZERO}) / bend, less(bend, 0), ZERO)
            if bend.free
            else -substitute(slope, {x: ZERO}) / bend
        )
        for end, side, _ in ends:
            vertex = node("max" if side > 0 else "min", vertex, end)
        places = [*places, vertex] if bend.free else [vertex]

    def higher(a: Expr, b: Expr) -> Expr:
        return node("piecewise", a, at_most(substitute(body, {x: b}), substitute(body, {x: a})), b)

    return Peak((lifted(reduce(higher, places)),) if places else ())


def find_peak(variables: Array, guard: Expr, body: Expr, *, exactly: bool = True) -> Peak:
    """Unless it is wanted `exactly`, the bound leaves a small gap, which is easier to prove."""
    names, far = list(variables.flat), variable(FAR.name)
    if not (guard.free | body.free) <= set(names):
        return _in_parameters(names[0], guard, body)
    place, top = _highest(names, guard, body, ball := _ball(names, guard))
    if not top > -np.inf:
        return Peak(())
    bound = (
        lifted(number(rational(top + 2 * _GAP * (abs(top) + _GAP), int(10 / (_GAP * (min(abs(top), 1) + _GAP))))))
        if top < 1e300
        else None
    )
    for end, side, is_open in _ends(names[0], guard) if len(names) == 1 else ():
        if abs(_float(end) - place[0]) < 1e-6 * (1 + abs(place[0])):
            path = end + side / (far + 10**6) if is_open else end
            return Peak((lifted(path),), None if exactly or top > grids.UNBOUNDED else bound)
    if np.abs(place).max() > _FAR_AWAY:
        direction = (rational(entry / np.abs(place).max(), 4) for entry in place)
        return Peak(tuple(lifted(entry * (far + 10**6)) for entry in direction), None if exactly else bound)
    for denominator in (1, 12, 1000, 10**5, 10**9):
        near = [number(rational(entry, denominator)) for entry in place]
        if ball and place.any() and np.allclose(ball.drawn_in(names, 2 * place[:, None])[:, 0], place):
            near = ball.on_edge(names, [number(rational(entry / np.abs(place).max(), denominator)) for entry in place])
        loss = top - _float(substitute(body, dict(zip(names, near, strict=True))))
        if loss <= _GAP * (abs(top) + _GAP) / 100 and _is_inside(guard, names, near):
            is_exact = exactly and denominator <= 1000 and loss <= 1e-14 * (1 + abs(top))
            return Peak(tuple(map(lifted, near)), None if is_exact else bound)
    return Peak(tuple(lifted(number(fmpq(*float(entry).as_integer_ratio()))) for entry in place), bound)
