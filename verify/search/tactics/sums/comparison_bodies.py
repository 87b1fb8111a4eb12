"""Simpler bodies to compare a sum or an integral with."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lemmacheck.verify.search.sampling.balls import NO
from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import Subgoal
from lemmacheck.verify.search.tactics.sums.closed_forms import antiderivative
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import Case, affine
from lemmacheck.verify.trusted.kernel.rules.ranges import inside
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative
from lemmacheck.verify.trusted.terms.functions import branches
from lemmacheck.verify.trusted.terms.logic import TRUE
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, is_infinite, node, substitute, total


def _scales(body: Expr, x: Expr) -> Iterator[Expr]:
    """Where a geometric factor has fallen by about half; most of the total lies about there."""
    for part in parts(body):
        if part.op == "pow" and part.args[1] is x and x not in part.args[0].free:
            yield 1 / (1 - part.args[0])
        elif part.op == "exp" and x in part.free and (line := affine(part.args[0], x)):
            yield -1 / line[0]


def _simpler_parts(part: Expr, x: Expr, ends: list[Expr], scales: list[Expr]) -> Iterator[Expr]:
    yield from [ONE, -ONE] if part.op in ("sin", "cos") else (substitute(part, {x: end}) for end in ends)
    if part.op in ("min", "max"):
        yield from part.args
    elif part.op == "add":
        yield total([summand for summand in part.args if x in summand.free])
    elif part.op in ("pow", "sqrt", "log"):
        with suppress(NoDerivative):
            slope = derivative(part, x)
            for place in (*ends, *scales):
                yield substitute(part, {x: place}) + substitute(slope, {x: place}) * (x - place)


def _simpler_bodies(within: Case, term: Expr, body: Expr, x: Expr) -> Iterator[Expr]:
    ends = [end for end in term.args[2:] if not is_infinite(end)]
    scales = [scale for scale in _scales(body, x) if scale.free]
    yield ZERO
    for part in reversed(parts(body)):
        if x in part.free and part is not x:
            yield from (substitute(body, {part: value}) for value in _simpler_parts(part, x, ends, scales))
    if body.op == "div" and x in body.args[1].free:
        yield from (body.args[0] / substitute(body.args[1], {x: end}) for end in ends)
    if term.op == "sum" and (primitive := antiderivative(within, body, x)):
        # The integral test.
        for shift in (0, 1, ONE / 2):
            yield node("add", substitute(primitive, {x: x + shift}), -substitute(primitive, {x: x + (shift - ONE)}))


def _parameters_with(x: Expr, body: Expr) -> int:
    """How many other variables stand in the factors that hold x."""
    if body.op in ("mul", "div", "neg"):
        return sum(_parameters_with(x, factor) for factor in body.args)
    return len(body.free) - 1 if x in body.free else 0


def places_in(goal: Subgoal, term: Expr, x: Expr) -> Subgoal:
    """For samples of x across the range."""
    return replace(goal, case=inside(goal.case.without(goal.target), term, x), target=TRUE)


def tidier_body(goal: Subgoal, term: Expr, x: Expr) -> Expr | None:
    """The branch that the body seems always to take; or its normal form, if that is short or frees the parameters."""
    body = substitute(term.args[0], {term.args[1]: x})
    with suppress(Rejected):
        places = places_in(goal, term, x)
        for kink in parts(body):
            for condition, value in branches(kink) or () if x in kink.free else ():
                if places.study.samples.count > 2 and NO not in places.study.samples.truth(condition):
                    return substitute(body, {kink: value})
        tidy = simplify(body, places.case)
        if _parameters_with(x, tidy) == 0 < _parameters_with(x, body) or tidy.size < 0.7 * body.size:
            return tidy
    return None


def bounding_bodies(goal: Subgoal, term: Expr, x: Expr, side: int) -> Iterator[Expr]:
    """In the fresh variable. They seem to lie above the term's body (side 1), below it (-1), or above its size (0)."""
    body, seen = substitute(term.args[0], {term.args[1]: x}), set()
    try:
        places = places_in(goal, term, x)
    except Rejected:
        return
    for other in _simpler_bodies(places.case, term, body, x):
        goal.search.check_time()
        if other not in seen and (
            x in other.free or (other is ZERO and side) or not any(map(is_infinite, term.args[2:]))
        ):
            seen.add(other)
            gaps = places.study.samples.values(side * (other - body) if side else other - node("abs", body))
            is_worth_it = any(gap > 0 for gap in gaps) or (gaps and not side and other.size < body.size)
            if is_worth_it and not any(gap < 0 or not gap.is_finite() for gap in gaps):
                yield other
