"""What the confidence intervals say about the claim.

It is supported if it holds for all values in the intervals, and contradicted if it holds for none.
"""

import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from flint import arb

from lemmacheck.numerics import statistics
from lemmacheck.numerics.certified.decimals import outward
from lemmacheck.numerics.certified.interval import REALS, Empty, Interval
from lemmacheck.numerics.statistics import Estimate
from lemmacheck.reports.record import Bound, Comparison, Figure
from lemmacheck.verify.experiments.estimating import Estimates
from lemmacheck.verify.experiments.plan import ExperimentPlan
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.calculus import untrue
from lemmacheck.verify.trusted.terms.logic import negate
from lemmacheck.verify.trusted.terms.tree import Expr, is_infinite, node
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.notation import links
from lemmacheck.verify.trusted.written.tree import INFINITY, Term

Judgement = Literal["contradicted", "unknown", "supported"]
_GRAVITY: tuple[Judgement, ...] = ("contradicted", "unknown", "supported")
_DIGITS = 4
_OPPOSITE: dict[Bound, Bound] = {"upper": "lower", "lower": "upper", "range": "outside", "exact": "outside"}


class Relation(NamedTuple):
    """One comparison within the claim. The terms are as written."""

    formula: Expr
    measured: Term
    claimed: tuple[Term, ...]  # two for a range
    bound: Bound


def relations(plan: ExperimentPlan, part: Term | None = None, is_denied: bool = False) -> Iterator[Relation]:
    def is_measured(term: Term) -> bool:
        return not meaning(term).free.isdisjoint(plan.assertion.statistics)

    def relation(formula: Term, measured: Term, claimed: tuple[Term, ...], bound: Bound) -> Relation:
        if is_denied:
            return Relation(negate(meaning(formula)), measured, claimed, _OPPOSITE.get(bound, "exact"))
        return Relation(meaning(formula), measured, claimed, bound)

    part = part or plan.assertion.written
    if part.op == "in" and is_measured(part.args[0]):
        yield relation(part, part.args[0], part.args[1:], "range")
    elif part.op == "chain":
        for link in filter(is_measured, links(part)):
            (left, right), (sign,) = link.args, link.value
            flipped = not is_measured(left)
            by_sign: dict[str, Bound] = {"==": "exact", "!=": "outside"}
            bound = by_sign.get(sign, "upper" if ("<" in sign) != flipped else "lower")
            yield relation(link, *((right, (left,)) if flipped else (left, (right,))), bound)
    elif part.op in ("and", "or", "not", "shown"):
        for inner in part.args[:1] if part.op == "shown" else part.args:
            yield from relations(plan, inner, is_denied != (part.op == "not"))


def _span(lower: float, upper: float) -> Interval:
    """An infinite statistic is beyond every number."""
    if math.isnan(lower) or math.isnan(upper):
        return REALS
    return Interval(arb(min(lower, sys.float_info.max)), arb(max(upper, -sys.float_info.max)))


def _number_text(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.{_DIGITS}g}"


def figure(estimate: Estimate) -> Figure:
    text = _number_text(estimate.value)
    if estimate.lower == estimate.upper:
        return Figure(lower=f"{estimate.lower:.12g}", upper=f"{estimate.upper:.12g}", text=text)
    lower, upper = outward(Interval(arb(estimate.lower), arb(estimate.upper)), _DIGITS)
    return Figure(lower=lower, upper=upper, text=text)


class Findings:
    """The statistics at one place on the axis."""

    def __init__(self, plan: ExperimentPlan, estimates: Estimates, place: int) -> None:
        self.plan, self.place = plan, place
        here = {x: each for (x, at), each in estimates.items() if at in (None, place)}
        for ends, count in plan.assertion.counts.items():
            allowed = statistics.binomial(count.successes, count.runs, 1 - count.level)
            here |= {x: Estimate(end, end, end) for x, end in zip(ends, allowed[1:], strict=True)}
        axis = plan.vocabulary.axis
        fixed = {} if axis is None else {axis: Evaluator({}).enclose(plan.vocabulary.places[place])}
        self._within = Evaluator(fixed | {x: _span(each.lower, each.upper) for x, each in here.items()})
        self._at = Evaluator(fixed | {x: _span(each.value, each.value) for x, each in here.items()})

    def judge(self, formula: Expr) -> Judgement:
        if not self._within.may_hold(untrue(formula)):
            return "supported"
        return "unknown" if self._within.may_hold(untrue(negate(formula))) else "contradicted"

    def estimate(self, term: Term | Expr) -> Estimate:
        written = meaning(term) if isinstance(term, Term) else term
        if is_infinite(written):
            return Estimate(*[math.inf if written.op == "oo" else -math.inf] * 3)
        with suppress(Empty):
            at, within = (each.enclose(written) for each in (self._at, self._within))
            ends = [float(end) for end in (at.lo, at.hi, within.lo, within.hi)]
            low, high, lower, upper = (end * math.inf if abs(end) == sys.float_info.max else end for end in ends)
            value = low / 2 + high / 2
            return Estimate(value, *((value, value) if within.within(at) and at.is_bounded else (lower, upper)))
        return Estimate(math.nan)

    def margin(self, relation: Relation) -> Estimate:
        finite = [(k, meaning(end)) for k, end in enumerate(relation.claimed) if end.sort != INFINITY]
        if not finite:
            return Estimate(math.inf, math.inf)
        measured = meaning(relation.measured)
        gaps = [end - measured if k else measured - end for k, end in finite]
        if len(relation.claimed) == 2:
            inside = node("min", *gaps) if gaps[1:] else gaps[0]
        else:
            inside = {"upper": -gaps[0], "lower": gaps[0]}.get(relation.bound, -node("abs", gaps[0]))
        return self.estimate(-inside if relation.bound == "outside" else inside)

    def comparison(self, relation: Relation) -> Comparison:
        ends = list(map(self.estimate, relation.claimed))
        claimed, ratio = figure(ends[0]), None
        if len(ends) == 2:
            first, last = (_number_text(end.value) for end in ends)
            claimed = Figure(lower=first, upper=last, text=f"[{first}, {last}]")
        elif 0 < ends[0].lower < math.inf:
            ratio = figure(self.estimate(node("div", *map(meaning, (relation.measured, relation.claimed[0])))))
        return Comparison(
            bound=relation.bound,
            claimed=claimed,
            measured=figure(self.estimate(relation.measured)),
            ratio=ratio,
            margin=figure(self.margin(relation)),
            basis="estimated",
        )


def at_each_place(plan: ExperimentPlan, estimates: Estimates) -> list[Findings]:
    return [Findings(plan, estimates, place) for place in plan.places]


def verdict(plan: ExperimentPlan, estimates: Estimates) -> Judgement:
    """The claim must hold at every place."""
    formula = meaning(plan.assertion.written)
    return min((found.judge(formula) for found in at_each_place(plan, estimates)), key=_GRAVITY.index)


def leading(plan: ExperimentPlan, estimates: Estimates) -> tuple[Findings, Relation] | None:
    """The comparison that best explains the verdict: the tightest of those that share it."""
    whole, formula = verdict(plan, estimates), meaning(plan.assertion.written)

    def rank(candidate: tuple[Findings, Relation]) -> tuple[bool, bool, float]:
        found, relation = candidate
        scale = max(abs(found.estimate(term).value) for term in (relation.measured, *relation.claimed))
        room = found.margin(relation).value / (scale or 1)
        return found.judge(formula) != whole, found.judge(relation.formula) != whole, 0 if math.isnan(room) else room

    candidates = [(found, relation) for found in at_each_place(plan, estimates) for relation in relations(plan)]
    return min(candidates, key=rank, default=None)
