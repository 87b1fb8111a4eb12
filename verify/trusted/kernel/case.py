"""A case is a set of facts. To close it is to show that no point makes them all true."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple
from weakref import WeakValueDictionary

from flint import ctx

from lemmacheck.numerics.certified import interval
from lemmacheck.numerics.certified.interval import Empty, Interval, Signs, to_rational
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.linear_facts import LineEvaluator
from lemmacheck.verify.trusted.kernel.enclose.narrowing import ranges_from
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.doubt import Doubt, as_assumption, either
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES, SIGNS, all_of, any_of, at_most, less, literal
from lemmacheck.verify.trusted.terms.tree import (
    ONE,
    ZERO,
    Expr,
    needed_arguments,
    number,
    product,
    substitute,
    subterms,
    total,
)
from lemmacheck.verify.trusted.terms.well_formed import sort_of

PRECISION = 64  # bits, wherever a step does not ask for more


class Bound(NamedTuple):
    value: Expr
    strict: bool


def _tidy(formula: Expr) -> Expr:
    if formula.op in CONNECTIVES:
        return (all_of if formula.op == "and" else any_of)(*map(_tidy, formula.args))
    return (
        literal(formula.op, formula.args[0]) if sort_of(formula) == "formula" and formula.op != "singular" else formula
    )


_cases: WeakValueDictionary[Expr, Case] = WeakValueDictionary()


def case_of(facts: Iterable[Expr | Doubt]) -> Case:
    joined = all_of(*map(_tidy, map(as_assumption, facts)))
    found = _cases.get(joined)
    if found is None:
        if sort_of(joined) != "formula":
            raise ValueError("a fact is not a formula")
        found = _cases[joined] = Case(joined.args if joined.op == "and" else (joined,))
    return found


def affine(term: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """A slope and an offset, both free of x, if the term has that form."""
    if x not in term.free:
        return ZERO, term
    if term is x:
        return ONE, ZERO
    moving = [arg for arg in term.args if x in arg.free]
    if not (term.op in ("add", "neg") or (term.op in ("mul", "div") and len(moving) == 1)):
        return None
    if term.op == "div" and x in term.args[1].free:
        return None
    parts = [affine(arg, x) for arg in (term.args if term.op == "add" else moving)]
    if None in parts:
        return None
    slope, offset = (total([part[k] for part in parts if part]) for k in (0, 1))
    if term.op == "div":
        return slope / term.args[1], offset / term.args[1]
    scale = -ONE if term.op == "neg" else product([arg for arg in term.args if term.op == "mul" and x not in arg.free])
    return (-slope, -offset) if scale is -ONE else (scale * slope, scale * offset)


class Case:
    """Made by `case_of`. A fact that is true is also defined, and so is everything that it needs."""

    facts: tuple[Expr, ...]
    _checked: dict[object, tuple[Case, ...]]  # belongs to `memo`
    _bounds: dict[tuple[Expr, int], tuple[Bound, ...]]
    _without: dict[Expr, Case]

    def __init__(self, facts: tuple[Expr, ...]) -> None:
        vars(self).update(facts=facts, _checked={}, _bounds={}, _without={})

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a case is read-only, since search and the kernel share it")

    def adding(self, *facts: Expr | Doubt) -> Case:
        return case_of([*self.facts, *facts])

    def without(self, fact: Expr) -> Case:
        if fact not in self._without:
            self._without[fact] = case_of(other for other in self.facts if other is not fact)
        return self._without[fact]

    def replacing(self, replacements: Mapping[Expr, Expr]) -> Case:
        return case_of([substitute(all_of(*self.facts), replacements)])

    @cached_property
    def variables(self) -> frozenset[Expr]:
        return frozenset[Expr]().union(*(fact.free for fact in self.facts))

    @cached_property
    def defined(self) -> frozenset[Expr]:
        return frozenset(subterms(*self.facts, into=needed_arguments)).difference(self.facts)

    def undefined(self, *exprs: Expr) -> Doubt:
        return either(*(undefined(expr, self.defined) for expr in exprs))

    @cached_property
    def _evaluator(self) -> LineEvaluator | None:
        with ctx.workprec(PRECISION):
            try:
                return LineEvaluator(ranges_from(self.facts), self.facts)
            except Empty:
                return None

    @cached_property
    def is_evidently_empty(self) -> bool:
        return self._evaluator is None or not all(self.may_hold(fact) for fact in self.facts)

    def enclose(self, term: Expr) -> Interval:
        if self._evaluator is None:
            raise Empty
        previous, ctx.prec = ctx.prec, PRECISION
        try:
            return self._evaluator.enclose(term)
        finally:
            ctx.prec = previous

    def signs(self, term: Expr) -> Signs:
        try:
            value = self.enclose(term)
            if self._evaluator is None or value.is_positive or value.is_negative:
                return value.signs
            with ctx.workprec(PRECISION):
                signs = self._evaluator.sharpened(term, value).signs
        except Empty:
            return frozenset()
        return signs - {0} if self._evaluator.is_stated_nonzero(term) else signs

    def is_whole(self, term: Expr) -> bool:
        """Whether the term is an integer wherever it is defined."""
        if term.op in ("floor", "ceil", "sign") or literal("integer", term) in (*self.facts, all_of()):
            return True
        if term.op == "pow":
            return all(map(self.is_whole, term.args)) and self.signs(term.args[1]) <= interval.NONNEGATIVE
        return term.op in ("add", "mul", "neg", "abs", "min", "max") and all(map(self.is_whole, term.args))

    def may_hold(self, formula: Expr | Doubt) -> bool:
        if isinstance(formula, Doubt):
            formula = formula.cover
        if formula.op in CONNECTIVES:
            return (all if formula.op == "and" else any)(map(self.may_hold, formula.args))
        if formula.op in SIGNS:
            return not SIGNS[formula.op].isdisjoint(self.signs(formula.args[0]))
        if self._evaluator is None or (formula.op == "fractional" and self.is_whole(formula.args[0])):
            return False
        with ctx.workprec(PRECISION):
            return self._evaluator.may_hold(formula)

    def bounds(self, x: Expr, side: int) -> tuple[Bound, ...]:
        """Upper (side 1) or lower (side -1) bounds on x that are free of x."""
        if (x, side) not in self._bounds:
            self._bounds[x, side] = self._find_bounds(x, side)
        return self._bounds[x, side]

    def _find_bounds(self, x: Expr, side: int) -> tuple[Bound, ...]:
        found = []
        for fact in self.facts:
            line = affine(fact.args[0], x) if fact.op in ("lt0", "le0", "eq0") and x in fact.free else None
            if line and (self.signs(line[0]) == {side} or (fact.op == "eq0" and self.signs(line[0]) == {-side})):
                slope, offset = line
                value = offset if slope is -ONE else -offset / slope
                found.append(Bound(value if slope.op == "num" else simplify(value, self), fact.op == "lt0"))
        if self._evaluator is not None:
            span = self.enclose(x)
            end = to_rational(span.hi if side > 0 else span.lo)
            if end is not None and (not found or end.q == 1):
                found.append(Bound(number(end), span.hi_open if side > 0 else span.lo_open))
        return tuple(dict.fromkeys(found))

    def projected(self, x: Expr) -> Case:
        """What is left to say about the other variables once x is forgotten."""
        pairs = [(lower, upper) for lower in self.bounds(x, -1) for upper in self.bounds(x, 1)]
        between = [
            (less if lower.strict or upper.strict else at_most)(lower.value, upper.value)
            for lower, upper in pairs
            if lower.value is not upper.value or lower.strict or upper.strict
        ]
        return case_of([*(fact for fact in self.facts if x not in fact.free), *between])
