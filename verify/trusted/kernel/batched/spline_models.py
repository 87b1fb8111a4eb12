"""Quadratic models of splines that are written in truncated powers, w*relu(a*z + b)^p.

Term by term, the cost grows with the number of knots, and so does the error, because the terms cancel. Here each box
takes the polynomial of one piece, plus a bound on what the knots within its reach add to that.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_poly
from numpy.typing import NDArray

from lemmacheck.numerics.certified.quadratic_models import Floats, Model
from lemmacheck.verify.trusted.terms.tree import Expr, integer_value, linear_parts, node, number, total

_DEGREE = 3
_FEWEST_KNOTS, _FEWEST_KINKS = 3, 32  # a layer of ReLUs has tighter bounds on a few kinks
_LARGEST = 10**100
_ROUNDING, _UNDERFLOW = 2.0**-52, 1e-290
_INFLATION = 1 + 2.0**-20  # covers the roundings in a sum of fewer than 2^30 products of numbers that are not negative


class _Power(NamedTuple):
    """weight * (slope*z + offset)^exponent, or, if it is truncated, 0 wherever the base is negative."""

    weight: fmpq
    slope: fmpq
    offset: fmpq
    exponent: int
    is_truncated: bool


class Position(NamedTuple):
    """Of z among some knots, on each box."""

    piece: NDArray[np.intp]  # any piece would be sound
    powers: list[Model]  # of z minus that piece's anchor, from the first
    reaches: list[Floats]  # [boxes, knots]: powers of how far z may pass each knot, coming from that piece


def _anchors(knots: Floats) -> Floats:
    return np.concatenate([knots[:1], knots])


def position(z: Model, knots: Floats, degree: int) -> Position:
    lower, upper = z.lowest()[:, None], -z.lowest(-1)[:, None]
    piece = np.searchsorted(knots, z.constant)
    is_after = np.arange(len(knots)) >= piece[:, None]
    passed = np.where(is_after, upper - np.nextafter(knots, -np.inf), np.nextafter(knots, np.inf) - lower)
    powers, reaches = [z.plus(-_anchors(knots)[piece])], [np.maximum(passed, 0)]
    for _ in range(degree - 1):
        powers.append(powers[-1] * powers[0])
        reaches.append(reaches[-1] * reaches[0])
    return Position(piece, powers, reaches)


class Spline(NamedTuple):
    """A continuous piecewise polynomial of z. Each rational is rounded to the nearest float."""

    z: Expr
    degree: int
    knots: Floats
    pieces: Floats  # [power, piece]: the coefficients in z - anchor
    jumps: Floats  # [power, knot]: the sizes of the coefficients, in z - knot, of the change from piece to piece

    def model(self, at: Position) -> Model:
        values = self.pieces[:, at.piece]
        doubts = np.abs(values) * _ROUNDING + _UNDERFLOW
        first, *others = map(Model.times, at.powers, values[1:], doubts[1:])
        pairs = zip(at.reaches, self.jumps[1:] + _UNDERFLOW, strict=True)
        beyond = sum(np.einsum("bk,k->b", reach, jump) for reach, jump in pairs)
        return sum(others, first).plus(values[0], doubts[0] + beyond * _INFLATION + _LARGEST * _UNDERFLOW)


def _as_power(part: Expr, weight: fmpq) -> tuple[Expr, _Power]:
    exponent = integer_value(part.args[1]) if part.op == "pow" else None
    z, exponent = (part.args[0], exponent) if exponent and 1 <= exponent <= _DEGREE else (part, 1)
    is_truncated = z.op == "relu"
    z, slope, offset = z.args[0] if is_truncated else z, fmpq(1), fmpq(0)
    while z.op in ("add", "mul", "neg") and len(inner := [arg for arg in z.args if arg.op != "num"]) == 1:
        for value in (arg.value for arg in z.args if arg.op == "num"):
            slope, offset = (slope, offset + slope * value) if z.op == "add" else (slope * value, offset)
        z, slope = inner[0], -slope if z.op == "neg" else slope
    return z, _Power(weight, slope, offset, exponent, is_truncated)


def _coefficients(polynomials: Iterator[fmpq_poly], degree: int) -> Floats:
    rows = [[polynomial[power] for power in range(degree + 1)] for polynomial in polynomials]
    if any(abs(value) > _LARGEST for row in rows for value in row):
        raise OverflowError
    return np.array([[int(value.p) / int(value.q) for value in row] for row in rows]).T


def _spline(z: Expr, powers: list[_Power]) -> Spline | None:
    truncated = [power for power in powers if power.is_truncated]
    fewest = _FEWEST_KNOTS if any(power.exponent > 1 for power in truncated) else _FEWEST_KINKS
    if len(truncated) < fewest or not z.free or any(power.slope == 0 for power in truncated):
        return None
    pieces, changes = [fmpq_poly()], dict[fmpq, fmpq_poly]()
    for weight, slope, offset, exponent, is_truncated in powers:
        polynomial = weight * fmpq_poly([offset, slope]) ** exponent
        if not is_truncated or slope < 0:
            pieces[0] += polynomial
        if is_truncated:
            changes[-offset / slope] = changes.get(-offset / slope, fmpq_poly()) + polynomial * (1 if slope > 0 else -1)
    exact, degree = sorted(changes), max(power.exponent for power in powers)
    for knot in exact:
        pieces.append(pieces[-1] + changes[knot])
    try:
        (knots,) = _coefficients((fmpq_poly([knot]) for knot in exact), 0)
        shifts = (fmpq_poly([fmpq(*anchor.as_integer_ratio()), 1]) for anchor in _anchors(knots).tolist())
        local = _coefficients((piece(shift) for piece, shift in zip(pieces, shifts, strict=True)), degree)
        jumps = _coefficients((changes[knot](fmpq_poly([knot, 1])) for knot in exact), degree)
    except OverflowError:
        return None
    sizes = np.abs(jumps)
    for table in (knots, local, sizes):
        table.flags.writeable = False  # they are kept in a cache
    return Spline(z, degree, knots, local, sizes)


@lru_cache(maxsize=1 << 12)
def splines_in(term: Expr) -> tuple[tuple[Spline, ...], Expr]:
    """Splines and a rest, which add up to the term wherever that is defined."""
    groups: dict[Expr, dict[Expr, _Power]] = {}
    for part, weight in linear_parts(term).items():
        z, power = _as_power(part, weight)
        groups.setdefault(z, {})[part] = power
    splines, rest = [], []
    for z, group in groups.items():
        if spline := _spline(z, list(group.values())):
            splines.append(spline)
        else:
            rest += [node("mul", number(power.weight), part) for part, power in group.items()]
    return tuple(splines), total(rest) if splines else term
