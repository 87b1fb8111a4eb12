"""What facts say exactly about sums that differ from theirs only by a rational factor and a constant."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from flint import arb, fmpq

from lemmacheck.numerics.certified.interval import (
    NEGATIVES,
    NONNEGATIVES,
    NONPOSITIVES,
    ORIGIN,
    POSITIVES,
    REALS,
    Interval,
)
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.logic import SIGNS
from lemmacheck.verify.trusted.terms.tree import ONE, PI, Expr, linear_parts

Direction = frozenset[tuple[Expr, str]]
RANGES = {"lt0": NEGATIVES, "le0": NONPOSITIVES, "eq0": ORIGIN}


@lru_cache(maxsize=1 << 15)
def _as_line(term: Expr) -> tuple[Direction, fmpq, fmpq]:
    """The term is slope*(direction - level)."""
    parts = linear_parts(term)
    constant = parts.pop(ONE, fmpq(0))
    slope = parts[min(parts, key=lambda part: part.order)] if parts else fmpq(1)
    return frozenset((part, str(weight / slope)) for part, weight in parts.items()), slope, -constant / slope


class LineEvaluator(Evaluator):
    """Speaks of the points at which the facts are true as well."""

    __slots__ = ("_stated",)

    def __init__(self, known: Mapping[Expr, Interval], facts: Iterable[Expr]) -> None:
        super().__init__(known)
        self._stated: dict[Direction, list[tuple[str, fmpq, fmpq]]] = {}
        for fact in facts:
            if fact.op in SIGNS:
                direction, slope, level = _as_line(fact.args[0])
                self._stated.setdefault(direction, []).append((fact.op, slope, level))

    def sharpened(self, term: Expr, value: Interval) -> Interval:
        direction, slope, level = _as_line(term)
        for op, stated_slope, stated_level in self._stated.get(direction, ()):
            if op != "ne0":
                value &= RANGES[op] * Interval.of(slope / stated_slope) + Interval.of(slope * (stated_level - level))
        return value.without_zero() if self.is_stated_nonzero(term) else value

    def is_stated_nonzero(self, term: Expr) -> bool:
        direction, _, level = _as_line(term)
        return any(op == "ne0" and at == level for op, _, at in self._stated.get(direction, ()))

    def _compute(self, term: Expr) -> Interval:
        value = super()._compute(term)
        if term.op in ("sin", "cos") and len(value.signs) > 1:
            return value & self._half_wave(term.args[0], fmpq(1, 2) if term.op == "cos" else fmpq(0))
        return self.sharpened(term, value) if term.op == "add" else value

    def _half_wave(self, angle: Expr, shift: fmpq) -> Interval:
        """The sign of sin(angle + shift*pi), where the facts keep the angle between two of its zeros."""
        span = self.enclose(angle)
        if not span.magnitude < 1e6:
            return REALS
        k = (span.middle / arb.pi() + shift).mid().floor().fmpz()
        past, short = self.enclose(angle - (k - shift) * PI), self.enclose((k + 1 - shift) * PI - angle)
        if not (past.lo >= 0 and short.lo >= 0):
            return REALS
        size = POSITIVES if past.is_positive and short.is_positive else NONNEGATIVES
        return -size if k % 2 else size
