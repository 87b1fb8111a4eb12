"""The search for a point of a case: samples on many scales, then local minimisation."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from random import Random

from flint import arb, ctx

from lemmacheck.numerics.certified.interval import to_rational
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.sampling.balls import MAYBE, YES, Columns, SamplePoint, constant_value
from lemmacheck.verify.search.sampling.minimise import descend, lowest
from lemmacheck.verify.search.sampling.region import Ends, Region, Slot
from lemmacheck.verify.search.sampling.simple_numbers import convergents
from lemmacheck.verify.search.shapes import degrees, is_slow, parts
from lemmacheck.verify.search.subgoal import Subgoal
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.functions import sqrt
from lemmacheck.verify.trusted.terms.logic import is_integer
from lemmacheck.verify.trusted.terms.tree import PI, Expr, by_name, subterms

_NEARLY_ZERO = 1e-20
_BULKY = 400
_MOST_VARIABLES_AT_A_GLANCE = 8
_SPREADS = (2, 8, 1, 60, 700)


def _found(goal: Subgoal, point: SamplePoint) -> bool:
    goal.offer(point)
    goal.search.tried[goal.case] = float("inf")
    return True


def has_sampled_point(goal: Subgoal) -> bool:
    """Whether the case seems to have a point, so that no proof of it need be sought."""
    if not goal.search.is_new("samples", goal.case):
        return False
    if goal.target.op == "eq0":
        region = goal.search.region(goal.case)
        solutions = region.feasible(region.sample(12, Random(goal.search.seed), 3))
        return solutions.count > 0 and _found(goal, solutions.point(0))
    truths = goal.study.samples.truth(goal.target)
    if MAYBE in truths and goal.target.op == "le0" and not goal.depth:
        goal.offer(goal.study.samples.point(truths.index(MAYBE)))
    return YES in truths and _found(goal, goal.study.samples.point(truths.index(YES)))


def has_low_point(goal: Subgoal) -> bool:
    """The same, after a short descent from the lowest sample."""
    if not goal.is_inequality or is_slow(goal.target) or (goal.depth and not goal.effort):
        return False
    if goal.search.is_new("descent", goal.case):
        for start in lowest(goal.study.region, goal.term, goal.study.samples):
            height, point = descend(goal.study.region, goal.term, start, 8, goal.search.check_time)
            if height < 0:
                return _found(goal, point)
            if height < _NEARLY_ZERO and goal.target.op == "le0":
                goal.offer(point)
    return False


def glance(goal: Subgoal) -> None:
    """Most false claims are false at a sample or just beside one, which is quicker to see than any proof is to try."""
    if not goal.target.free or goal.target.size > _BULKY or is_slow(*goal.case.facts):
        return
    if goal.target.op == "eq0" and all(is_integer(x) in goal.case.facts for x in goal.case.variables):
        region = goal.search.region(goal.case)
        _offer_rows(goal, region, _integer_grid(region, 24), ())
    if not goal.is_inequality:
        return
    if has_sampled_point(goal) or goal.touches or len(goal.case.variables) > _MOST_VARIABLES_AT_A_GLANCE:
        return
    if (low := goal.study.low_point(goal.term, goal.search.check_time)) and low[0] < 0:
        goal.offer(low[1])


def _integer_grid(region: Region, count: int) -> Columns:
    """The small integers in order, since one bad one among them is easy to miss at random."""
    free = [slot.x for slot in region.slots if slot.whole and slot.equation is None]
    side = max(2, int(count ** (1 / max(1, len(free)))))
    rows = [dict(zip(free, row, strict=True)) for row in islice(product(range(side), repeat=len(free)), count)]

    def choose(slot: Slot, row: int, ends: Ends) -> arb:
        step = rows[row].get(slot.x, 3)
        if ends[0] is not None:
            return (ends[0] + step).mid()
        return arb((step + 1) // 2 * (-1) ** step) if ends[1] is None else (ends[1] - step).mid()

    return region.build(len(rows), choose)


def _asymptotes(case: Case) -> Iterator[Expr]:
    """The slopes of each hyperbola that a given draws. Its whole points give close fractions for them."""
    for fact in (fact for fact in case.facts if fact.op == "eq0" and len(fact.free) == 2):
        if max(degrees(fact.args[0]) or (), default=0) == 2:
            (x, y), curve = by_name(fact.free), fact.args[0]
            a, b, c = (derivative(derivative(curve, u), v) for u, v in ((x, x), (x, y), (y, y)))
            yield from ((side * sqrt(b * b - a * c) - b) / a for side in (1, -1))


def _resonances(region: Region, numbers: Iterable[Expr]) -> Columns:
    """Integers that bring a multiple of one of those numbers close to an integer."""
    values = map(constant_value, numbers)
    exact = filter(None, (to_rational(value.mid()) for value in values if value.is_finite()))
    whole = [arb(abs(part)) for value in exact for near in islice(convergents(value), 30) for part in (near.p, near.q)]
    return region.build(len(whole), lambda slot, row, ends: whole[row] if slot.whole else arb(1))


def _near_ends(region: Region) -> Columns:
    """Ever closer to each end of a single variable's range, or ever further out."""
    gaps: list[arb] = [arb(10) ** -(3**k) for k in range(7)]

    def choose(slot: Slot, row: int, ends: Ends) -> arb:
        end, sign = ends[row % 2], (1, -1)[row % 2]
        return (-sign / gaps[row // 2] if end is None else end + sign * gaps[row // 2]).mid()

    return region.build(2 * len(gaps), choose)


def _batches(goal: Subgoal, region: Region, random: Random) -> Iterator[Columns]:
    slow = is_slow(*goal.case.facts)
    count = min(
        effort.MOST_SAMPLES, (effort.SLOW_SAMPLES_IN_A_HUNT if slow else effort.SAMPLES_IN_A_HUNT).whole(goal.effort)
    )
    for spread in _SPREADS[: 2 + goal.effort - slow]:
        yield region.sample(count, random, spread)
    if any(is_integer(x) in goal.case.facts for x in goal.case.variables):
        yield _integer_grid(region, 4 * count)
        if any(term.op in ("sin", "cos", "tan", "floor", "ceil") for term in subterms(goal.target)):
            irrational = [term for term in parts(goal.target) if not term.free and term.op != "num"][-3:]
            yield _resonances(region, (PI, PI / 2, *irrational))
        if slopes := [slope for slope in _asymptotes(goal.case) if not slope.free]:
            yield _resonances(region, slopes)


def _offer_rows(goal: Subgoal, region: Region, columns: Columns, goals: tuple[Expr, ...]) -> None:
    truths = list(zip(region.truth(columns, *goals), region.truth(columns), strict=True))
    sure = [row for row, (truth, _) in enumerate(truths) if truth == YES]
    ties = [row for row, truth in enumerate(truths) if truth == (MAYBE, YES) and goal.target.op != "lt0"]
    for row in [*sure[:3], *ties[:2]]:
        goal.offer(columns.point(row))


def hunt(goal: Subgoal) -> tuple[arb, SamplePoint] | None:
    """Offers the points that may meet the case. Returns the target's lowest value, if it is an inequality."""
    random = Random(goal.search.seed * 100 + goal.effort)
    is_equation = goal.target.op == "eq0"
    region = goal.search.region(goal.case) if is_equation else goal.study.region
    goals = () if is_equation else (goal.target,)
    starts: list[tuple[arb, SamplePoint]] = []
    for columns in _batches(goal, region, random):
        goal.search.check_time()
        _offer_rows(goal, region, columns, goals)
        if goal.target.op in ("lt0", "le0"):
            starts += lowest(region, goal.term, columns, 1 + goal.effort // 2)
    if len(region.slots) == 1 and goal.effort == 2 and not is_equation:
        with ctx.workprec(3000):
            _offer_rows(goal, region, _near_ends(region), goals)
    if len(region.slots) == 1 and goal.effort == 1 and any(term.op == "sum" for term in parts(goal.target)):
        # A sum that diverges slowly shows it only where a column of values would take too long.
        far = _near_ends(region)
        for row in (5, 7, 9):
            goal.search.check_time()
            _offer_rows(goal, region, far.rows([row]), goals)
    best = None
    for start in sorted(starts, key=lambda start: start[0])[
        : goal.effort // 2 if is_slow(goal.target) else 1 + 2 * goal.effort
    ]:
        goal.search.check_time()
        height, point = descend(
            region, goal.term, start, effort.ROUNDS_OF_DESCENT.whole(goal.effort), goal.search.check_time
        )
        if height < 0 or (goal.target.op == "le0" and height < _NEARLY_ZERO):
            goal.offer(point)
        best = (height, point) if best is None or height < best[0] else best
    return best
