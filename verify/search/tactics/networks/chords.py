"""Differences f(x) - f(y) of a network at two points, and where they are steepest."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations
from typing import NamedTuple

from flint import arb, fmpq

from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.search.sampling.balls import Columns, SamplePoint
from lemmacheck.verify.trusted.kernel.algebra.pieces import NotPiecewise, pieces, rational_ends
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.steepness import steepness_of
from lemmacheck.verify.trusted.terms.logic import TRUE
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, substitute, subterms

_REACH = 16.0  # how far an unbounded range is searched
_SHORT = 2.0**-50


class NetworkDifference(NamedTuple):
    function: Expr
    pairs: tuple[tuple[Expr, Expr], ...]


def differences(term: Expr) -> Iterator[NetworkDifference]:
    """Each |f(x) - f(y)| in the term, other than |x - y|."""
    for part in subterms(term):
        if part.op == "abs" and part.args[0].op == "add" and len(part.args[0].args) == 2:
            function, other = part.args[0].args
            if function.args and len(function.free) == len(other.free) > 0 and function.free.isdisjoint(other.free):
                for order in islice(permutations(by_name(other.free)), 24):
                    moved = dict(zip(by_name(function.free), order, strict=True))
                    if other is -substitute(function, moved):
                        yield NetworkDifference(function, tuple(moved.items()))
                        break


def _on_the_steepest_piece(function: Expr, x: Expr, span: Interval) -> tuple[fmpq, fmpq]:
    """Two points. Raises NotPiecewise unless the function is piecewise linear."""
    found = [piece for piece in pieces([function], x, *rational_ends(span)) if not piece.is_point]
    if not found or any(piece.polynomials[0].degree() > 1 for piece in found):
        raise NotPiecewise
    start, stop, _ = max(found, key=lambda piece: abs(piece.polynomials[0][1]))
    start = (stop or fmpq(0)) - 1 if start is None else start
    length = fmpq(1) if stop is None else stop - start
    return start + length / 4, start + length / 2


def steepest_chord(difference: NetworkDifference, case: Case, hints: list[SamplePoint]) -> SamplePoint:
    """The ends of a short chord. May raise Rejected."""
    # numpy is loaded only for the claims that need it.
    from lemmacheck.verify.search.sampling.floats import highest

    function, pairs = difference
    with suppress(NotPiecewise):
        if len(pairs) == 1:
            ends = _on_the_steepest_piece(function, pairs[0][0], case.enclose(pairs[0][0]))
            return {x: arb(end).mid() for x, end in zip(pairs[0], ends, strict=True)}
    box = {x: _searched(case.enclose(x)) for x, _ in pairs}
    _, place = highest(steepness_of(function), TRUE, box, hints)
    # A little way in from the box's faces, so that the other end is inside too.
    start = {x: (place[x] + (sum(box[x]) / 2 - place[x]) * 2**10 * _SHORT).mid() for x in box}
    around = Columns.at(start, *(start | {x: (start[x] + _SHORT**1.5).mid()} for x in box))
    here, *beside = around.values(function)
    rises = [(value - here).mid() for value in beside]
    largest = max(abs(rise).mid() for rise in rises).max(arb(1e-300))
    return start | {y: (start[x] + rise / largest * _SHORT).mid() for (x, y), rise in zip(pairs, rises, strict=True)}


def _searched(span: Interval) -> tuple[float, float]:
    lo, hi = float(span.lo), float(span.hi)
    return lo if lo > -1e100 else min(hi, 0) - _REACH, hi if hi < 1e100 else max(lo, 0) + _REACH
