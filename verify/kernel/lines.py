"""What facts say exactly about sums that differ from theirs only by a rational factor and a constant."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from flint import fmpq

from lemmacheck.numerics.interval import NEGATIVES, NONPOSITIVES, ORIGIN, Interval
from lemmacheck.verify.kernel.evaluator import Evaluator
from lemmacheck.verify.language.logic import SIGNS
from lemmacheck.verify.language.tree import ONE, Expr, linear_parts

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
        return self.sharpened(term, value) if term.op == "add" else value
