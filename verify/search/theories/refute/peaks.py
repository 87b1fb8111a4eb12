"""Chooses where a concrete supremum is reached or approached, and a bound that the kernel can prove."""

from contextlib import suppress
from fractions import Fraction

import numpy as np
from flint import fmpq

from lemmacheck.verify.search.sampling.floats import values_at
from lemmacheck.verify.search.theories.refute import grids
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.kernel.reductions.problem import conjuncts
from lemmacheck.verify.trusted.terms.logic import is_integer
from lemmacheck.verify.trusted.terms.tree import Expr, linear_parts, number, substitute, total, variable
from lemmacheck.verify.trusted.theories.instances.data import FAR, Peak
from lemmacheck.verify.trusted.theories.instances.matrices import Array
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


def _highest(names: list[Expr], guard: Expr, body: Expr) -> tuple[Numbers, float]:
    is_whole = is_integer(names[0]) in conjuncts(guard)

    def best_of(points: Numbers) -> tuple[Numbers, float]:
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


def _at_an_end(x: Expr, guard: Expr, body: Expr) -> Peak:
    """For a supremum with parameters: the end at which the body is higher when they are 1."""
    ones = dict.fromkeys((guard.free | body.free) - {x}, number(1))
    ends = [end for end, _, is_open in _ends(x, guard) if not is_open]
    best = max(ends, key=lambda end: _float(substitute(substitute(body, {x: end}), ones)), default=None)
    return Peak((lifted(best),) if best else ())


def find_peak(variables: Array, guard: Expr, body: Expr, *, exactly: bool = True) -> Peak:
    """Unless it is wanted `exactly`, the bound leaves a small gap, which is easier to prove."""
    names, far = list(variables.flat), variable(FAR.name)
    if not (guard.free | body.free) <= set(names):
        return _at_an_end(names[0], guard, body)
    place, top = _highest(names, guard, body)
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
        loss = top - _float(substitute(body, dict(zip(names, near, strict=True))))
        if loss <= _GAP * (abs(top) + _GAP) / 100 and _is_inside(guard, names, near):
            is_exact = exactly and denominator <= 1000 and loss <= 1e-14 * (1 + abs(top))
            return Peak(tuple(map(lifted, near)), None if is_exact else bound)
    return Peak(tuple(lifted(number(fmpq(*float(entry).as_integer_ratio()))) for entry in place), bound)
