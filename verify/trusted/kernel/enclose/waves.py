"""Integrands that oscillate ever more often towards an end: products of sines and cosines, written as sums of waves."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from lemmacheck.verify.trusted.terms.functions import cos, sin
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, integer_value, node, total

_MOST_WAVES = 24
# How often each phase enters the angle, and 0 for its cosine or 1 for its sine.
_Spectrum = dict[tuple[tuple[int, ...], int], Expr]


class TooManyWaves(Exception):
    pass


class Wave(NamedTuple):
    """amplitude * cos(angle - quarters*pi/2)"""

    amplitude: Expr
    angle: Expr
    quarters: int

    def term(self) -> Expr:
        value = self.amplitude * (sin if self.quarters % 2 else cos)(self.angle)
        return -value if self.quarters % 4 > 1 else value


def _gathered(waves: Iterable[tuple[tuple[int, ...], int, Expr]]) -> _Spectrum:
    parts: dict[tuple[tuple[int, ...], int], list[Expr]] = {}
    for counts, quarters, amplitude in waves:
        mirrored = tuple(-count for count in counts)
        if mirrored > counts:
            counts, quarters = mirrored, -quarters
        if any(counts) or quarters % 2 == 0:
            parts.setdefault((counts, quarters % 2), []).append(-amplitude if quarters % 4 > 1 else amplitude)
    if len(parts) > _MOST_WAVES:
        raise TooManyWaves
    return {key: total(amplitudes) for key, amplitudes in parts.items()}


def _times(left: _Spectrum, right: _Spectrum) -> _Spectrum:
    """By 2 cos(A) cos(B) = cos(A + B) + cos(A - B), which holds for a steady factor too."""
    return _gathered(
        (tuple(i + sign * j for i, j in zip(m, n, strict=True)), p + sign * q, a * b / len(signs))
        for (m, p), a in left.items()
        for (n, q), b in right.items()
        for signs in [(1, -1) if any(m) and any(n) else (1,)]
        for sign in signs
    )


def as_waves(term: Expr, phases: list[Expr]) -> list[Wave]:
    """Their sum equals the term wherever that is defined. Sines and cosines of anything else stay in the amplitudes."""
    still = (0,) * len(phases)

    def visit(part: Expr) -> _Spectrum:
        op, args = part.op, part.args
        if op in ("sin", "cos") and args[0] in phases:
            return {(tuple(int(phase is args[0]) for phase in phases), int(op == "sin")): ONE}
        if op == "add":
            return _gathered((*key, amplitude) for arg in args for key, amplitude in visit(arg).items())
        if op == "neg":
            return {key: -amplitude for key, amplitude in visit(args[0]).items()}
        if op == "div":
            return {key: node("div", amplitude, args[1]) for key, amplitude in visit(args[0]).items()}
        if op == "mul":
            return reduce(_times, map(visit, args))
        if op == "pow" and 0 < (count := integer_value(args[1]) or 0) <= _MOST_WAVES:
            return reduce(_times, [visit(args[0])] * count)
        return {(still, 0): part}

    return [
        Wave(amplitude, total([count * phase for count, phase in zip(counts, phases, strict=True)]), quarters)
        for (counts, quarters), amplitude in visit(term).items()
    ]
