"""From a computed point that seems to meet a case's facts to exact ones, as simple as can be."""

from collections.abc import Iterator
from itertools import islice

from flint import arb, ctx, fmpq

from lemmacheck.numerics.certified.interval import INFINITY, MINUS_INFINITY
from lemmacheck.verify.search.sampling.balls import MAYBE, YES, Columns, SamplePoint, constant_value
from lemmacheck.verify.search.sampling.region import Region, Slot
from lemmacheck.verify.search.sampling.simple_numbers import closed_forms, roundings, short_fraction
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.logic import all_of
from lemmacheck.verify.trusted.terms.tree import Expr, fresh, node, number, substitute

ExactValues = dict[Expr, Expr]
_FRACTION_BITS = 120
_SIMPLEST = [number(value) for value in (0, 1, 2, -1, fmpq(1, 2))]


def _at(term: Expr, chosen: ExactValues) -> Expr:
    return simplify(substitute(term, chosen), Evaluator({}))


def _edges(slot: Slot, chosen: ExactValues) -> list[Expr]:
    return [_at(bound.value, chosen) for bound in (*slot.lower, *slot.upper) if not bound.strict]


def _candidates(slot: Slot, value: arb, chosen: ExactValues) -> Iterator[list[Expr]]:
    """In batches, the simplest first."""
    edges = _edges(slot, chosen)
    if slot.lower == slot.upper and any(edge.op == "between" for edge in edges):
        yield edges[:1]  # any number within its bounds would look as good, and be wrong
    simplest = [*_SIMPLEST, *(edge for edge in edges if edge.op == "num" and edge.value.height_bits() < 12)]
    yield simplest
    yield [*(number(rational) for rational in roundings(value, 3)), *edges]
    yield [number(rational) for rational in roundings(value, 20)]
    if not slot.whole:
        yield list(islice(closed_forms(value, ctx.prec // 3), 3))
    yield [number(rational) for rational in roundings(value, ctx.prec * 3 // 10)[40:]]


def _roots(slot: Slot, equation: Expr, value: arb, chosen: ExactValues) -> list[Expr]:
    body = _at(equation, chosen)
    if slot.whole:
        return [number(value.mid().floor().fmpz())]
    guesses = [
        *_edges(slot, chosen),
        *map(number, roundings(value, 1)[:1]),
        *islice(closed_forms(value, ctx.prec * 2 // 3), 3),
    ]
    found = [
        guess for guess in guesses if abs(constant_value(guess) - value) < arb((1, -ctx.prec // 2)) * (1 + abs(value))
    ]
    if found:
        return found
    t = fresh("t", body.free - {slot.x})
    ends = [sorted(roundings(value, digits)[-2:]) for digits in (2, 4, 8, 16)]
    return [node("rootof", substitute(body, {slot.x: t}), t, *map(number, pair)) for pair in ends if len(pair) == 2]


def _on_moving_bounds(region: Region, point: SamplePoint) -> SamplePoint:
    """Infinities for the variables that sit on a bound which others set, so that they follow it."""
    here = Columns.at(point)
    return {
        slot.x: far
        for slot in region.slots
        for bounds, far in ((slot.lower, MINUS_INFINITY), (slot.upper, INFINITY))
        for bound in bounds
        if bound.value.free and not (bound.strict or slot.whole or slot.equation)
        if abs(here.values(bound.value)[0] - point[slot.x]) < 1e-15 * abs(point[slot.x])
    }


def exact_point(region: Region, goals: tuple[Expr, ...], point: SamplePoint, *, ties: bool) -> ExactValues | None:
    """Fixes the variables in turn, each at the simplest value that keeps the goals true.

    With `ties`, a goal such as f <= 0 also counts where f cannot be told from 0.
    """
    chosen: ExactValues = {}
    firm = [goal for goal in goals if not ties or goal.op in ("lt0", "ne0")]
    glued = _on_moving_bounds(region, point)
    for slot in region.slots:
        glued.pop(slot.x, None)
        if slot.equation is not None:
            batches: Iterator[list[Expr]] = iter([_roots(slot, slot.equation, point[slot.x], chosen)])
        else:
            batches = _candidates(slot, point[slot.x], chosen)
        for batch in filter(None, batches):
            values = list(map(constant_value, batch))
            columns = region.completed([point | glued | {slot.x: value} for value in values])
            truths = zip(region.truth(columns, *firm), columns.truth(all_of(*goals)), strict=True)
            unmoved = (
                value.is_finite() and (slot.equation is not None or value.overlaps(placed))
                for value, placed in zip(values, columns.variables[slot.x], strict=True)
            )
            row = next(
                (
                    k
                    for k, ((a, b), same) in enumerate(zip(truths, unmoved, strict=True))
                    if a == YES and b >= MAYBE and same
                ),
                None,
            )
            if row is not None:
                chosen[slot.x], point = batch[row], columns.point(row)
                break
        else:
            return None
    return chosen


def as_fractions(point: SamplePoint) -> ExactValues | None:
    """The point itself, if it is made of short fractions, as Z3's points mostly are."""
    exact = {x: found for x, value in point.items() if (found := short_fraction(value, _FRACTION_BITS))}
    return exact if len(exact) == len(point) else None


def recognised(point: SamplePoint) -> ExactValues | None:
    """A closed form for every coordinate, as at a place where two sides touch."""
    guesses = {x: next(closed_forms(value, 44), None) for x, value in point.items()}
    exact = {x: guess for x, guess in guesses.items() if guess is not None}
    return exact if len(exact) == len(point) else None
