"""Whether a claim's largest error has grown, now that a network's weights or a computed value are new.

The figures in a record are taken at one point, which need not be the worst. So the largest error with the old data is
enclosed as a best constant, and the kernel is asked to prove that the new error stays within the tolerance everywhere.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from lemmacheck.reports.record import ChangeKind, ClaimResult, Comparison
from lemmacheck.verify.trusted.written.printing import to_text
from lemmacheck.verify.trusted.written.tree import Term

DIGITS = 4  # of the enclosures
_LIMIT = "largest"  # the name of the constant that stands for the largest error
_GAP = "\0"
_NARROW, _NEGLIGIBLE = Decimal("0.002"), Decimal("1e-15")  # widths of an enclosure, as a share and outright
Check = Callable[[ClaimResult], ClaimResult]  # gives the verdict on the claim that an entry states


class StatedBound(NamedTuple):
    """One inequality or equation of a claim, as text."""

    measured: str
    claimed: str
    direction: int  # 1 if the claimed side is an upper bound, -1 if a lower one, and 0 for an equation
    constant: Term | None  # the claimed side, if it has no variable

    def __str__(self) -> str:
        return f"{self.measured} {('==', '<=', '>=')[self.direction]} {self.claimed}"


class _Measure(NamedTuple):
    """One way to put a bound's error as a number."""

    name: str
    formula: str  # says that the error is no worse than what stands in place of _GAP
    direction: int  # in which the number is worse


def _bound(left: Term, relation: str, right: Term) -> StatedBound | None:
    texts, direction = [to_text(left), to_text(right)], ("<" in relation) - (">" in relation)
    if relation == "!=" or {"oo", "-oo"}.intersection(texts):
        return None
    if right.free and not left.free:
        return StatedBound(texts[1], texts[0], -direction, left)
    return StatedBound(texts[0], texts[1], direction, None if right.free else right)


def bounds_in(show: Term) -> list[StatedBound | None]:
    """Each part of a statement, or None for a part that bounds nothing, as a disjunction does."""
    if show.op == "and":
        return [bound for part in show.args for bound in bounds_in(part)]
    if show.op == "in":
        value, lower, upper = show.args
        return [bound for bound in (_bound(value, ">=", lower), _bound(value, "<=", upper)) if bound]
    return list(map(_bound, show.args, show.value, show.args[1:])) if show.op == "chain" else [None]


class Versions(NamedTuple):
    """A claim's old statement, with the old data and with the new."""

    old: ClaimResult
    new: ClaimResult
    check_old: Check
    check_new: Check

    def _measures(self, bound: StatedBound, is_steady: bool) -> Iterator[_Measure]:
        """The most telling first. `is_steady` says that the claimed side is a number, and the same as before."""
        measured, claimed, direction = f"({bound.measured})", f"({bound.claimed})", bound.direction
        relation, extreme = ("<=", "largest") if direction > 0 else (">=", "least")
        if not direction:
            yield _Measure("the largest difference of the sides", f"abs({measured} - {claimed}) <= {_GAP}", 1)
            return
        if is_steady:
            yield _Measure(f"the {extreme} value of {bound.measured}", f"{measured} {relation} {_GAP}", direction)
            return
        if _ask(self.check_old, self.old, f"{claimed} >= 0").verdict == "proved":
            formula = f"{measured} {relation} {_GAP}*{claimed}"
            yield _Measure(f"the {extreme} ratio of the sides of {bound}", formula, direction)
        formula = f"{measured} - {claimed} {relation} {_GAP}"
        yield _Measure(f"the {extreme} difference of the sides of {bound}", formula, direction)

    def _judge(self, measure: _Measure, was: Decimal, tolerance: float) -> tuple[ChangeKind, str] | None:
        limit = was + measure.direction * abs(was) * Decimal(str(tolerance))
        within = _ask(self.check_new, self.new, measure.formula, f"{limit:f}")
        if within.verdict == "proved":
            return None
        if within.verdict != "refuted":
            return "not measured", f"{measure.name} was {was:g}, and was not proved to stay within {limit:g}"
        best = _ask(self.check_new, self.new, measure.formula, "").best
        now = f"beyond {limit:g}" if best is None else best.lower if measure.direction > 0 else best.upper
        return "error grew", f"{measure.name} went from {was:g} to {now} (certified)"

    def growth(
        self, bound: StatedBound, tolerance: float, *, is_steady: bool, recorded: Comparison | None
    ) -> tuple[ChangeKind, str] | None:
        """`recorded` holds the old figures at some point, which stand in where the old error cannot be enclosed."""
        for measure in self._measures(bound, is_steady):
            found = _ask(self.check_old, self.old, measure.formula, "")
            if found.best:
                milder, worse = [Decimal(found.best.lower), Decimal(found.best.upper)][:: measure.direction]
                is_narrow = abs(worse - milder) <= _NARROW * abs(worse) + _NEGLIGIBLE
                return self._judge(measure, worse if is_narrow else milder, tolerance)
            if recorded and is_steady and bound.direction:
                at_least = Decimal(recorded.measured.lower if bound.direction > 0 else recorded.measured.upper)
                if at_least.is_finite() and self._judge(measure, at_least, tolerance) is None:
                    return None
        # An error that had no bound, and has one now, has not grown.
        if found.verdict == "refuted" and _ask(self.check_new, self.new, measure.formula, "").verdict == "proved":
            return None
        return "not measured", f"its data are new, and {measure.name} could not be enclosed"


def _ask(check: Check, claim: ClaimResult, formula: str, limit: str | None = None) -> ClaimResult:
    """The formula under the claim's givens, with the limit in its gap. An empty limit asks for the best one."""
    given = [*claim.given, *(f"{name} == {value}" for name, value in claim.constant.items())]
    show = formula.replace(_GAP, f"({limit})" if limit else _LIMIT)
    return check(replace(claim, show=show, given=given, constant={_LIMIT: ""} if limit == "" else {}))
