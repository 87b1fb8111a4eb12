"""Claimed against measured, by sampling: the point where a comparison is tightest, and its sides along a line."""

import math
from random import Random

from flint import arb

from lemmacheck.numerics.certified.interval import to_rational
from lemmacheck.reports.record import Plot
from lemmacheck.verify.search.sampling.balls import YES, Columns, SamplePoint
from lemmacheck.verify.search.sampling.exact_points import exact_point
from lemmacheck.verify.search.sampling.minimise import descend, lowest
from lemmacheck.verify.search.sampling.region import Region
from lemmacheck.verify.search.shapes import is_slow
from lemmacheck.verify.trusted.figures import Sides
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.terms.logic import less
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.written.printing import to_text

_NEGLIGIBLE = 1e-25


def tightest(statement: Statement, sides: Sides, seed: int) -> dict[Expr, Expr] | None:
    """Where the ratio of the sides comes closest to failing, or else their difference."""
    region = Region(statement.region(), frozenset(statement.variables))
    has_no_choice = all(slot.lower and slot.lower == slot.upper for slot in region.slots)
    count = 1 if has_no_choice else 64 if not is_slow(sides.margin) else 3 if sides.bound == "exact" else 8
    samples = region.feasible(region.sample(count, Random(seed), 2))
    relative = sides.bound != "exact" and not any(value < 0 for value in samples.values(sides.claimed))
    relative = relative and any(value > 0 for value in samples.values(sides.claimed))
    slack = sides.margin / sides.claimed if relative else sides.margin
    lows = lowest(region, slack, samples, samples.count)
    if not lows:
        return None
    tolerance = abs(lows[0][0]).max(int(relative)) / 2000 + _NEGLIGIBLE
    # Of the points that are nearly as tight, one of moderate size is the easiest to read.
    height, point = min((low for low in lows if low[0] < lows[0][0] + tolerance), key=lambda low: _extremity(low[1]))
    for _ in range(0 if has_no_choice or is_slow(slack) or sides.bound == "exact" else 8):
        lower, better = descend(region, slack, (height, point), 3, lambda: None, floor=None)
        if not lower < height - tolerance:
            break
        height, point = lower, better
        tolerance = abs(height).max(int(relative)) / 2000 + _NEGLIGIBLE
    level = to_rational((height + tolerance).mid())
    return None if level is None else exact_point(region, (less(slack, level),), point, ties=False)


def _extremity(point: SamplePoint) -> float:
    return sum(abs(float(abs(value).log())) for value in point.values() if value != 0)


def _window(at: float, ends: tuple[float | None, float | None]) -> tuple[float, float, bool]:
    """A range to draw around a point, and whether on a logarithmic axis."""
    reach = max(4.0, 2 * abs(at))
    lo, hi = (at + side * reach if end is None else end for end, side in zip(ends, (-1, 1), strict=True))
    if lo >= 0 and at > 0 and not (at - lo) / (hi - lo or 1) > 1e-3 and at != lo:
        return max(lo, at / 100), hi, True
    return lo, hi, lo > 0 and hi > 300 * lo


def plot(statement: Statement, sides: Sides, point: dict[Expr, Expr]) -> Plot | None:
    region = Region(statement.region(), frozenset(statement.variables))
    centre: SamplePoint = {x: Columns({}, 1).values(value)[0] for x, value in point.items()}
    here = Columns.at(centre)
    count = 25 if is_slow(sides.margin) else 121
    both = sides.measured.free & sides.claimed.free
    candidates = [slot for slot in region.slots if slot.equation is None and slot.x in sides.margin.free]
    for slot in sorted(
        candidates, key=lambda slot: (not slot.whole, slot.x not in both, slot.x not in sides.measured.free)
    ):
        stated = (statement.region().bounds(slot.x, side) for side in (-1, 1))
        lower, upper = ([float(here.values(bound.value)[0]) for bound in bounds] for bounds in stated)
        at = float(centre[slot.x])
        if max(lower, default=-math.inf) >= min(upper, default=math.inf):
            lower, upper = (
                [float(here.values(bound.value)[0]) for bound in bounds] for bounds in (slot.lower, slot.upper)
            )
        lo, hi, log_x = _window(at, (max(lower, default=None), min(upper, default=None)))
        if not (lo < hi and abs(lo) < 1e300 and abs(hi) < 1e300):
            continue
        steps = [k / (count - 1) for k in range(count)]
        xs = [lo * (hi / lo) ** step if log_x else lo + (hi - lo) * step for step in steps]
        xs = sorted({at, *(float(round(x)) if slot.whole else x for x in xs)})
        columns = region.completed([centre | {slot.x: arb(x)} for x in xs])
        valid = [
            t == YES and moved == x
            for t, moved, x in zip(region.truth(columns), columns.variables[slot.x], xs, strict=True)
        ]
        measured, claimed = (
            [
                float(f"{float(value):.10g}") if ok and abs(value) < 1e300 else None
                for value, ok in zip(columns.values(side), valid, strict=True)
            ]
            for side in sides[:2]
        )
        if sum(value is not None for value in measured) > 1:
            held = (x for x in point if all(value.overlaps(centre[x]) for value in columns.variables.get(x, ())))
            return Plot(
                variable=slot.x.value,
                held={x.value: to_text(point[x]) for x in held},
                x=xs,
                measured=measured,
                claimed=claimed,
                mark=at,
                log_x=log_x,
                discrete=slot.whole,
            )
    return None
