"""The search for a paving: which bound to try on each box, and where to cut."""

from collections.abc import Callable

from flint import arb, arb_poly, ctx

from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.search.sampling.balls import YES, Columns, SamplePoint
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.rules.paving import (
    EXACT,
    FACE,
    INHERITED,
    MODEL,
    NARROW,
    PLAIN,
    SLOPES,
    SPLIT,
    TAYLOR,
    Box,
    KeptModel,
    Paver,
)
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.calculus import untrue
from lemmacheck.verify.trusted.terms.logic import SIGNS, all_of, is_integer, literals
from lemmacheck.verify.trusted.terms.tree import Expr

_FARTHEST = arb((1, 2000))


def _cut_point(span: Interval) -> arb:
    """The middle, or a geometric one where the span covers many scales."""
    if span.lo < 0 < span.hi and (not span.is_bounded or span.width > 64):
        return arb(0)
    if span.hi <= 0 and span.lo < 0:
        return -_cut_point(-span)
    if not span.hi.is_finite():
        return (span.lo.max(1) * span.lo.max(4)).mid()
    if span.lo >= 0 and span.hi > 64 * span.lo.max(1):
        return (span.lo.max(1) * span.hi).sqrt().mid()
    return span.middle


def _short(point: arb, span: Interval) -> arb:
    """A nearby point with few bits, which keeps the certificate small and lands on simple numbers."""
    room = span.width.min(abs(point).max(1)) / 8
    for bits in (3, 8, 16, 32, 64):
        with ctx.workprec(bits):
            near = (+point).mid()
        if abs(near - point) < room:
            return near
    return point


def _is_sharp(model: KeptModel, span: Interval) -> bool:
    """Whether cutting alone will do, since the model's remainder is small beside its value."""
    *terms, remainder = model.terms
    offsets = span - Interval(model.centre, model.centre)
    value = arb_poly(terms)(span.middle - model.centre)
    return value > 4 * abs(remainder) * offsets.magnitude ** len(terms) and not span.is_point


class Pavement:
    """A paving in progress, which a later call with more effort continues."""

    def __init__(self, case: Case, target: Expr, bits: int) -> None:
        self.bits = bits
        self.paver = Paver(case, bits)
        self.boxes = 0
        self.stuck_at: SamplePoint | None = None
        self._target = target
        self._coupled = any(len(fact.free) > 1 or fact.size > 6 for fact in case.facts if fact is not target)
        self._first = self.paver.box

    def advance(self, boxes: int, check_time: Callable[[], None], offer: Callable[[SamplePoint], None]) -> Proof | None:
        """Goes on until that many boxes have been tried in all. A point where it gets stuck is offered."""
        with ctx.workprec(self.bits):
            while self.paver.box and self.stuck_at is None and self.boxes < boxes:
                check_time()
                self.boxes += 1
                if not self._close(self.paver.box):
                    self._cut(self.paver.box, offer)
        return None if self.paver.box else Proof(self.paver.step())

    def centre(self) -> SamplePoint | None:
        """Of the box that is next."""
        box = self.paver.box
        return box and {x: span.lo if span.is_point else _cut_point(span) for x, span in box.ranges.items()}

    def _curved_facts(self, box: Box) -> list[int]:
        found = [k for k, fact in enumerate(box.facts) if fact.op in SIGNS and (fact is self._target or fact.size > 8)]
        return sorted(found, key=lambda k: box.facts[k] is not self._target)[:3]

    def _close(self, box: Box) -> bool:
        """Whether the box was closed or replaced by a smaller one."""
        attempt = self.paver.attempt
        if box.model and attempt((INHERITED,)):
            return True
        if box.model and _is_sharp(box.model, box.ranges[box.model.x]):
            return False
        if attempt((PLAIN,)):
            return True
        moving = [x for x, span in box.ranges.items() if not span.is_point]
        if not moving:
            return attempt((EXACT,))
        for k in self._curved_facts(box):
            names = [x for x in moving if x in box.facts[k].free]
            if len(names) == 1:
                degree = 6 + self.bits // 16
                kind = MODEL if box.facts[k] is self._target else TAYLOR
                if attempt((kind, k, self.paver.variables.index(names[0]), degree)):
                    if self.paver.box is None or self.paver.box.ranges is not box.ranges:
                        return True
            elif names and (attempt((SLOPES, k)) or (self._is_free(box, k) and attempt((FACE, k)))):
                return True
        return self._coupled and len(box.facts) > 1 and attempt((NARROW,)) and self._shrank(box)

    def _is_free(self, box: Box, k: int) -> bool:
        """A face may lie outside the region, unless the box is inside it."""
        if len(box.facts) == 1:
            return True
        others = all_of(*(fact for j, fact in enumerate(box.facts) if j != k and (len(fact.free) > 1 or fact.size > 6)))
        if box.facts[k] is not self._target or any(test.op == "singular" for test in literals(others)):
            return False
        return not Evaluator(box.ranges).may_hold(untrue(others))

    def _shrank(self, before: Box) -> bool:
        after = self.paver.box
        return (
            after is None
            or after.facts is not before.facts
            or any(
                not after.ranges[x].within(span) or after.ranges[x].width < span.width / 2
                for x, span in before.ranges.items()
            )
        )

    def _is_spent(self, x: Expr, span: Interval, box: Box) -> bool:
        if span.is_point or abs(span).lo > _FARTHEST:
            return True
        if is_integer(x) in box.facts or not span.is_bounded or self._first is None:
            return False
        scale = abs(span).lo.max(self._first.ranges[x].width.min(1))
        return span.width < scale * arb((1, -self.bits * 3 // 8))

    def _cut(self, box: Box | None, offer: Callable[[SamplePoint], None]) -> None:
        centre = self.centre()
        if box is None or centre is None:
            return
        names = [x for x, span in box.ranges.items() if not self._is_spent(x, span, box)]
        if not names or (self.boxes % 4 == 0 and Columns.at(centre).truth(all_of(*box.facts))[0] == YES):
            self.stuck_at = centre
            offer(centre)
            return
        x = names[0] if len(names) == 1 else self._blurriest(box, names)
        mantissa, exponent = _short(centre[x], box.ranges[x]).man_exp()
        if not self.paver.attempt((SPLIT, self.paver.variables.index(x), int(mantissa), int(exponent))):
            self.stuck_at = centre

    def _blurriest(self, box: Box, names: list[Expr]) -> Expr:
        slopes = self.paver.slopes(self._target.args[0]) if self._target.op in SIGNS else None
        # A variable that only the givens mention needs cutting too.
        if slopes and (self.boxes % 3 or not self._coupled):
            blur = {x: (slopes[x].width + slopes[x].magnitude / 4) * box.ranges[x].width for x in names if x in slopes}
            if blur and all(size.is_finite() for size in blur.values()):
                return max(blur, key=lambda x: blur[x].mid())
        return max(names, key=lambda x: self._share(x, box.ranges[x]))

    def _share(self, x: Expr, span: Interval) -> float:
        """Roughly, the part of the variable's whole range that the span covers."""
        if self._first and self._first.ranges[x].is_bounded:
            return float(span.width / self._first.ranges[x].width)
        distance = abs(span).lo.max(1)
        return float((span.width / distance).min(1) / (1 + distance.log()))
