"""Local minimisation of a term over a region."""

from collections.abc import Callable
from itertools import combinations

from flint import arb, arb_mat, ctx

from lemmacheck.verify.search.sampling.balls import YES, Columns, SamplePoint
from lemmacheck.verify.search.sampling.region import Region
from lemmacheck.verify.trusted.terms.tree import Expr

_STEP_LENGTHS = [arb(length) for length in (1, 2, 4, 0.5, 0.25, 1 / 16, 1 / 256, 2.0**-16)]


def lowest(region: Region, term: Expr, columns: Columns, count: int = 1) -> list[tuple[arb, SamplePoint]]:
    """The feasible rows where the term is least."""
    pairs = zip(columns.values(term), region.truth(columns), strict=True)
    rows = [(value.upper(), row) for row, (value, truth) in enumerate(pairs) if truth == YES and value.is_finite()]
    return [(value, columns.point(row)) for value, row in sorted(rows, key=lambda entry: entry[0])[:count]]


def _moved(point: SamplePoint, changes: dict[Expr, arb], length: arb | int = 1) -> SamplePoint:
    return point | {x: (point[x] + change * length).mid() for x, change in changes.items()}


def _newton_directions(region: Region, term: Expr, point: SamplePoint, names: list[Expr]) -> list[dict[Expr, arb]]:
    """From finite differences, which the working precision makes accurate."""
    h = {x: (abs(point[x]).max(arb((1, -20))) * arb((1, -ctx.prec // 4))).mid() for x in names}
    around = region.completed([point, *(_moved(point, {x: h[x]}, side) for x in names for side in (1, -1))])
    centre, *heights = around.values(term)
    slopes, bends = {}, {}
    for k, x in enumerate(names):
        ahead, behind = heights[2 * k : 2 * k + 2]
        if all(abs(abs(around.variables[x][2 * k + j] - point[x]) - h[x]) < h[x] / 8 for j in (1, 2)):
            slopes[x], bends[x, x] = (ahead - behind) / (2 * h[x]), (ahead + behind - 2 * centre) / h[x] ** 2
    free = [x for x in slopes if slopes[x].is_finite()]
    pairs = list(combinations(free, 2))
    corners = [_moved(point, {x: h[x], y: h[y]}, side) for x, y in pairs for side in (1, -1)]
    heights = region.completed(corners).values(term)
    for k, (x, y) in enumerate(pairs):
        along = heights[2 * k] + heights[2 * k + 1] - 2 * centre - bends[x, x] * h[x] ** 2 - bends[y, y] * h[y] ** 2
        bends[x, y] = bends[y, x] = along / (2 * h[x] * h[y])
    directions = []
    for damping in (0, 1e-6, 1e-2, 2) if len(free) > 1 else (0, 2) if free else ():
        matrix = [[(bends[x, y] + (x is y) * damping * abs(bends[x, x])).mid() for y in free] for x in free]
        step = arb_mat(matrix).solve(arb_mat([[-slopes[x].mid()] for x in free]), nonstop=True, algorithm="approx")
        directions.append(dict(zip(free, step.entries(), strict=True)))
    return [direction for direction in directions if all(change.is_finite() for change in direction.values())]


def descend(
    region: Region,
    term: Expr,
    start: tuple[arb, SamplePoint],
    rounds: int,
    check_time: Callable[[], None],
    floor: int | None = 0,
    is_hasty: bool = False,
) -> tuple[arb, SamplePoint]:
    """Newton steps, with steps along the axes for kinks, edges and integers. It stops below the floor, and when
    hasty, as soon as a step leaves most of the way to zero still to go."""
    height, point = start
    slots = [slot for slot in region.slots if slot.equation is None and slot.x in term.free | region.case.variables]
    reach = arb(0.5)
    for _ in range(rounds):
        check_time()
        if floor is not None and height < floor:
            break
        directions = _newton_directions(region, term, point, [slot.x for slot in slots if not slot.whole])
        trials = [_moved(point, direction, length) for direction in directions for length in _STEP_LENGTHS]
        for slot in slots:
            size = abs(point[slot.x]).max(arb(1 if slot.whole else 2.0**-10)) * reach
            lengths = (1, -1, 8, -1.875, 0.125, -0.125)
            trials += [_moved(point, {slot.x: size.max(1) if slot.whole else size}, arb(length)) for length in lengths]
        best = lowest(region, term, region.completed(trials))
        if is_hasty and not (best and best[0][0] < height * 0.6):
            break
        if best and best[0][0] < height:
            height, point = best[0]
        elif reach < 1e-3:
            break
        else:
            reach /= 16
    return height, point
