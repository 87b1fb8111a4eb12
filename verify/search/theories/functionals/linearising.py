"""A goal about totals, from one inequality at a generic point: the tangent to the goal at the totals themselves.

For a gap F(M) in the totals M of the bodies m, the body dF(M)·m + (F(M) - dF(M)·M)·w has the total F(M) whenever that
of w is 1. If F is linear this is termwise comparison. Otherwise it gives the inequalities of Jensen, Cauchy-Schwarz,
Hölder and Minkowski. The weight w comes from the mass or from a hypothesis, and hypotheses may be added in multiples.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from lemmacheck.verify.search.theories.functionals.functional import Functional, body_of, outermost, totals_in
from lemmacheck.verify.search.theories.functionals.lifting import (
    add_mass,
    add_sign,
    as_constants,
    is_open,
    lift,
    lift_where_zero,
    open_totals,
)
from lemmacheck.verify.search.theories.functionals.multipliers import Direction, fitted
from lemmacheck.verify.search.theories.functionals.samples import Samples, are_equal, is_below
from lemmacheck.verify.search.theories.functionals.tangents import cancelled, over, solved_for, straightened, tangent
from lemmacheck.verify.search.theories.general import by_facts
from lemmacheck.verify.search.theories.prover import ROUTINE, Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.logic import Either
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import rewritten
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term, subterms, variable

_MOST_HYPOTHESES, _MOST_SCALES, _MOST_ATTEMPTS = 4, 12, 3
_ROUGH, _WILDEST = 0.05, 1e6


class _Tangent(NamedTuple):
    body: Term
    rest: Term  # the gap, less the total of the body


def _signed_parts(term: Term, sign: int = 1) -> Iterator[Term]:
    if term.op in ("add", "neg"):
        for arg in term.args:
            yield from _signed_parts(arg, sign if term.op == "add" else -sign)
    else:
        yield term if sign > 0 else make("neg", term)


class _Linearising:
    """For one functional of one goal."""

    def __init__(self, prover: Prover, sequent: Sequent, functional: Functional) -> None:
        self.prover, self.sequent, self.functional = prover, sequent, functional
        self.samples = Samples(prover, sequent, functional)
        self.is_equation = sequent.goal.op == "=="
        self.weights: list[Term] = []  # bodies whose total is 1, or bounded by 1 on one side
        self.directions: list[Direction] = []
        self.uniform = functional.mass and over(ONE, sequent.normal(functional.mass))
        self._read_hypotheses()

    def totals(self, term: Term) -> list[Term]:
        return totals_in(term).get(self.functional, [])

    def tangent(self, gap: Term) -> _Tangent | None:
        totals = self.totals(gap)
        body, whole = tangent(gap, {each: body_of(each) for each in totals}), tangent(gap, {x: x for x in totals})
        if body is None or whole is None:
            return None
        rest = cancelled(self.sequent, minus(gap, whole))
        if gap.sort == REAL and are_equal(self.samples.values(gap), self.samples.values(whole)):
            rest = ZERO
        return _Tangent(body, rest)

    def _spread(self, found: _Tangent) -> Term | None:
        if found.rest is ZERO or found.rest.op == "zero":
            return found.body
        return self.uniform and total([found.body, times(self.uniform, found.rest)])

    def _read_hypotheses(self) -> None:
        shared = {symbol for each in self.totals(self.sequent.goal) for symbol in each.args[0].free}
        for fact in self.sequent.facts:
            totals = self.totals(fact) if fact.op in ("<", "<=", "==") and fact.args[0].sort == REAL else []
            if shared.isdisjoint(symbol for each in totals for symbol in each.args[0].free):
                continue
            parts = list(_signed_parts(minus(*fact.args)))
            bound = self.sequent.normal(make("neg", total(part for part in parts if not self.totals(part))))
            if fact.op == "==" and any(part.op in ("norm", "dot") for part in outermost(bound)):
                continue  # It only says what a norm is.
            found = self.tangent(total(part for part in parts if self.totals(part)))
            if found is None or (body := self._spread(found)) is None:
                continue
            excess = self._spread(_Tangent(body, self.sequent.normal(make("neg", bound))))
            if excess and self.samples.sign(excess) in ("<", "<=", "=="):
                continue
            if self.samples.sign(bound) != "==" and bound is not ZERO and len(self.weights) < _MOST_HYPOTHESES:
                self.weights.append(over(body, bound))
            if excess or (fact.op == "==" and self.weights[1:]):
                self.directions.append(Direction(excess or minus(self.weights[-1], self.weights[0]), fact.op == "=="))

    def _gaps(self) -> Iterator[Term]:
        """Terms that are not negative only if the goal holds."""
        small, large = self.sequent.goal.args
        yield (gap := minus(large, small))
        normal = self.sequent.normal(gap)
        if len(totals_in(gap, normal)) > 1 or not self.totals(gap):
            yield normal
        if self.is_equation or self.prover.effort == ROUTINE:
            return
        yield straightened(gap, self.totals(gap))
        for part in self.totals(gap):
            if part.sort == REAL and (value := solved_for(part, small, large)):
                signs = [(minus(b, a), self.samples.allows(a, b)) for a, b in ((part, value), (value, part))]
                yield from islice((each for each, is_allowed in signs if is_allowed), 1)

    def _choices(self, found: _Tangent) -> Iterator[Term]:
        """Bodies whose totals are at most the gap."""
        if spread := self._spread(found):
            yield spread
        if spread is found.body:
            return
        rest, values = self.samples.values(found.rest), self.samples.values
        if is_below(0 * rest, rest) and (not self.is_equation or is_below(rest, 0 * rest)):
            yield found.body
        inner = (x for x in self.totals(total([found.body, found.rest])) if x.sort == REAL)
        own = [over(body_of(x), x) for x in inner if self.samples.sign(body_of(x)) in (">", ">=")]
        for weight in (*self.weights, *own):
            # A weight in proportion to the body would only set the goal itself again.
            is_circular = are_equal(values(found.body), values(self.functional.of(found.body)) * values(weight))
            if not is_circular and is_below(rest * values(self.functional.of(weight)), rest):
                yield total([found.body, times(found.rest, weight)])

    def _fits(self, body: Term) -> bool:
        values = self.samples.values(body)
        if self.samples.count and np.isfinite(values).mean() < 0.2:
            return False
        if any(part.op in ("sup", "inf") for part in outermost(body)):
            # A supremum is sampled on a grid, and so falls short of some values.
            return bool((values < -_ROUGH).mean() < _ROUGH) if self.samples.count else True
        # Rounding errors are those of the largest part.
        size = np.fmax.reduce([abs(self.samples.values(part)) for part in _signed_parts(body)])
        values = np.where(size < _WILDEST, values, np.nan)
        return is_below(0 * values, values) and (not self.is_equation or is_below(values, 0 * values))

    def bodies(self) -> Iterator[Term]:
        """Those that the samples allow, the plainest first."""
        if self.sequent.goal.args[0].sort != REAL:
            found = self.tangent(minus(*self.sequent.goal.args))
            yield from filter(None, [found and self._spread(found)])
            return
        failed, fitting = [], list[Term]()
        for gap in dict.fromkeys(self._gaps()):
            values = self.samples.values(gap)
            if (values < -_ROUGH * (1 + abs(values))).any() or (found := self.tangent(gap)) is None:
                continue
            for body in self._choices(found):
                if not self._fits(body):
                    failed.append((body, found.rest))
                elif not (failed or fitting or self.totals(body)):
                    yield body
                else:
                    fitting.append(body)
        yield from sorted(fitting, key=lambda body: self.sequent.normal(body).size)
        fixed = (x for x in subterms(self.sequent.goal) if x.sort == REAL and x.free and not (x.loose or x.random))
        scales = sorted((x for x in fixed if x.op != "neg"), key=lambda x: x.size)[:_MOST_SCALES]
        for body, rest in failed:
            choices = [ONE, rest, *scales] if self.prover.effort > ROUTINE else [ONE]
            if made := fitted(self.samples, body, self.directions, choices, is_equation=self.is_equation):
                yield made

    def _divisors(self, body: Term) -> Iterator[Term]:
        for part in outermost(body):
            is_root = part.op == "sqrt" and self.totals(part)
            if part.op == "div" or is_root:
                if not self.functional.varies(below := part.args[-1]) and below.free:
                    yield from (
                        x
                        for x in outermost(below)
                        if x in self.totals(below) and x.sort == REAL and self._is_positive(x)
                    )
                    if part.op == "div":
                        yield below

    def _is_positive(self, term: Term) -> bool:
        return self.samples.sign(body_of(term)) in (">", ">=")

    def _with_supports(self, script: Script, body: Term) -> Term:
        """A convex function need not have a derivative, but it has a supporting line."""
        slopes: dict[Term, Term] = {}
        for part in outermost(body):
            if part.op in ("diff", "grad") and self.totals(part) and part not in outermost(self.sequent.goal):
                function, place = part.args
                name = "supporting-line" if part.op == "diff" else "supporting-plane"
                if (key := self.sequent.normal(part)) in slopes or script.apply(name, f=function, x=place):
                    slopes[part] = slopes[key] = slopes.get(key) or variable(script.witnesses[0])
        return rewritten(body, slopes)

    def attempt(self, body: Term, sequent: Sequent, divisors: list[Term] | None = None) -> Proved | None:
        script, prover = Script(self.prover, sequent), self.prover
        if divisors is None:
            add_mass(script, self.functional)
            divisors = list(dict.fromkeys(self._divisors(body)))
        for k, below in enumerate(divisors):
            is_total = below in self.totals(below) and add_sign(script, below, self.samples)
            nonzero = compare(below, ">" if self.samples.sign(below) in (">", ">=") else "!=", 0)
            if not (script.sequent.has(nonzero) or script.have(nonzero, prover.scalar)):
                later = divisors[k + 1 :]
                cases = (
                    lambda case: self.attempt(body, case, later),  # noqa: B023
                    lambda case: self._degenerate(case, [below] * is_total),  # noqa: B023
                )
                return script.finish(lambda rest: prover.by(rest, Either(nonzero), *cases))  # noqa: B023
        body = self._with_supports(script, body)
        is_strict = sequent.goal.op == "<" and self.samples.sign(body) in (">", "")
        relations = ["=="] if self.is_equation else [">", ">="] if is_strict else [">="]
        with as_constants(prover, sequent, *map(self.functional.of, [body]), *self.totals(sequent.goal)):
            if not any(lift(script, self.functional, body, relation) for relation in relations):
                return None
            if found := script.finish(self._concluded):
                return found
        return script.finish(lambda rest: by_facts(prover, rest))

    def _concluded(self, sequent: Sequent) -> Proved | None:
        """The goal may still have other functionals, or vectors."""
        prover, goal = self.prover, sequent.goal
        if found := prover.scalar(sequent):
            return found
        is_mixed = is_open(prover, goal) or any(part.sort.sizes for part in outermost(goal))
        return prover.fully(sequent) if is_mixed else None

    def _degenerate(self, sequent: Sequent, nulls: list[Term]) -> Proved | None:
        """Where a divisor is 0. If it is the total of a body that is not negative, then that body vanishes."""
        script = Script(self.prover, sequent)
        others = [each for each in self.totals(sequent.goal) if each.sort == REAL and each not in nulls]
        for k, other in enumerate(others if nulls else ()):
            gaps = [body_of(other), *(minus(body_of(other), body_of(each)) for each in others[:k])]
            any(lift_where_zero(script, self.functional, gap, [*map(body_of, nulls)]) for gap in gaps)
        return script.finish(lambda rest: by_facts(self.prover, rest))


def by_tangent(prover: Prover, sequent: Sequent) -> Proved | None:
    for functional in open_totals(prover, sequent.goal, sequent.normal(sequent.goal)):
        search = _Linearising(prover, sequent, functional)
        for body in islice(search.bodies(), _MOST_ATTEMPTS):
            if found := search.attempt(body, sequent):
                return found
    return None
