"""Certified integrals over bounded ranges, by Taylor models on pieces that shrink where the error is."""

import heapq
from collections.abc import Callable
from itertools import count

from flint import arb, ctx

from lemmacheck.numerics.interval import INFINITY, ORIGIN, REALS, Interval

# Given a piece and a degree: a Taylor model as `series.taylor_model` gives, or a single coefficient that holds every
# value on the piece. None if the integrand may be undefined or unbounded there.
Modeller = Callable[[Interval, int], tuple[list[arb], Interval] | None]


class Stuck(Exception):
    """The integrand could not be bounded next to a point."""

    def __init__(self, point: arb) -> None:
        super().__init__(point)
        self.point = point


def _integrate_model(terms: list[arb], piece: Interval) -> Interval:
    left, right = piece.lo - piece.middle, piece.hi - piece.middle
    left_power, right_power, total = left, right, arb(0)
    for k, coefficient in enumerate(terms, start=1):
        # The remainder varies along the piece, so the two halves must not cancel each other.
        total += (coefficient * right_power - coefficient * left_power) / k
        left_power *= left
        right_power *= right
    return Interval.of(total)


def integrate(model: Modeller, span: Interval, *, bits: int, pieces: int) -> Interval:
    """The integral over the span: to about `bits` bits, or as well as that many pieces allow."""
    degree = max(6, bits // 3)
    ticket = count(step=-1)  # the newest piece first, which reaches a singularity soonest
    queue: list[tuple[float, int, Interval, Interval]] = []

    def add(piece: Interval) -> None:
        found = model(piece, degree)
        value = _integrate_model(found[0], piece) if found else REALS
        if value.is_bounded and not value.is_point:
            priority = -float(value.width.log())
        else:
            priority = float("inf") if value.is_point else float("-inf")
        heapq.heappush(queue, (priority, next(ticket), piece, value))

    def total() -> Interval:
        return sum((entry[3] for entry in queue), ORIGIN)

    add(span)
    tolerance = arb((1, -bits))
    next_look = 1
    while len(queue) < pieces:
        if len(queue) >= next_look:
            value = total()
            if value.width < INFINITY and value.width <= tolerance * value.magnitude.max(tolerance):
                return value
            next_look += 1 + len(queue) // 8
        _, _, piece, value = queue[0]
        if piece.width < span.width * arb((1, 4 - ctx.prec)) or not piece.lo < piece.middle < piece.hi:
            break
        heapq.heappop(queue)
        add(Interval(piece.lo, piece.middle))
        add(Interval(piece.middle, piece.hi))
    if not queue[0][3].is_bounded:
        raise Stuck(min((entry[2] for entry in queue if not entry[3].is_bounded), key=lambda p: p.width).middle)
    return total()
