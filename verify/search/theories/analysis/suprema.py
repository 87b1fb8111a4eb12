"""A supremum is below whatever bounds each value, and above its value at a point that is chosen well."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice

import numpy as np

from lemmacheck.verify.search.theories.analysis.limits import add_limit
from lemmacheck.verify.search.theories.analysis.points import (
    best_points,
    ends,
    linear_bounds,
    named_points,
    simple_points,
)
from lemmacheck.verify.search.theories.analysis.suggestions import suggested_values
from lemmacheck.verify.search.theories.functionals.functional import outermost
from lemmacheck.verify.search.theories.functionals.lifting import is_pointwise
from lemmacheck.verify.search.theories.functionals.samples import Samples, holds_in_examples
from lemmacheck.verify.search.theories.functionals.tangents import solved_for, tangent
from lemmacheck.verify.search.theories.prover import Proved, Prover, Way
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.logic import Either
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, for_all, opened, rewritten
from lemmacheck.verify.trusted.written.operations import OO, all_of, any_of, compare, make, minus, negate, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term

_MOST_POINTS, _MOST_BOUNDS = 4, 2
_ROWS = {
    "sup": {"value": "below-supremum", "bound": "least-bound", "existence": "supremum-exists"},
    "inf": {"value": "above-infimum", "bound": "greatest-bound", "existence": "infimum-exists"},
}


def by_row(script: Script, use: str, term: Term, way: Way | None = None, **values: Term) -> bool:
    """Applies the theorem for that use of a supremum or an infimum."""
    sort = term.args[0].value.sort
    name = f"{_ROWS[term.op][use]}/{'number' if sort == REAL else sort.kind}"
    return script.apply(name, way, p=term.args[0], f=term.args[1], **values)


def _extrema(goal: Term) -> list[Term]:
    return [part for part in outermost(goal) if part.op in _ROWS]


def has_extrema(sequent: Sequent) -> bool:
    return sequent.goal.op in ("<", "<=") and bool(_extrema(sequent.goal))


def values_at_hand(prover: Prover, sequent: Sequent, term: Term) -> tuple[Proved, Sequent] | None:
    """That a supremum is above its values at the points that the goal names."""
    script = Script(prover, sequent)
    for point in named_points(sequent, term)[:_MOST_POINTS]:
        by_row(script, "value", term, y=point)
    return script.progress


def _is_to_be_bounded(prover: Prover, sequent: Sequent, term: Term) -> bool:
    """Whether the goal gets harder as a supremum grows, or as an infimum falls."""
    slope = tangent(minus(*sequent.goal.args), {term: ONE})
    fixed = slope and sequent.normal(slope)
    if fixed is None or fixed is ZERO:
        return False
    rises = fixed.value > 0 if fixed.op == "num" else ">" in Samples(prover, sequent).sign(fixed)
    return bool(rises == (term.op == "sup"))


def _by_a_bound(prover: Prover, sequent: Sequent, term: Term) -> Proved | None:
    script = Script(prover, sequent)
    bound = solved_for(term, *sequent.goal.args) or solved_for(sequent.normal(term), *sequent.normal(sequent.goal).args)
    return script.finish(prover.scalar) if bound and by_row(script, "bound", term, prover.fully, c=bound) else None


def _at_a_point(prover: Prover, sequent: Sequent, terms: list[Term], point: Term) -> Proved | None:
    """Where the point is not defined, or not in the set, the search starts again."""
    script = Script(prover, sequent)
    needed = [compare(x.args[1], "!=", 0) for x in outermost(point) if x.op == "div" and x.args[1].free]
    for condition in (*needed, *(at(term.args[0], point) for term in terms)):
        if script.sequent.has(negate(condition)):
            return None
        if not script.have(condition):
            again = lambda case: _at_a_point(prover, case, terms, point)  # noqa: E731
            return script.finish(lambda rest: prover.by(rest, Either(condition), again, prover.fully))  # noqa: B023
    stronger = rewritten(sequent.goal, {term: at(term.args[1], point) for term in terms})
    if script.have(stronger, prover.fully) and all(by_row(script, "value", term, y=point) for term in terms):
        return script.finish(prover.scalar)
    return None


def _open_ends(term: Term) -> Iterator[tuple[Term, Term]]:
    """Each end of a set of numbers that a limit can reach, with a point from which it is approached."""
    lower, upper = ends(term) if term.args[0].value.sort == REAL else ([ZERO], [ZERO])
    if not upper:
        yield OO, lower[0] if lower else ZERO
    if term.args[0].value.sort == REAL:
        yield from ((a, upper[0] if upper else total([a, 1])) for a in lower)
        yield from ((b, lower[0] if lower else minus(b, 1)) for b in upper)


def _in_the_limit(prover: Prover, sequent: Sequent, term: Term) -> Proved | None:
    x, (body,) = opened(term.args[1])
    sign = 1 if term.op == "sup" else -1
    for end, start in _open_ends(term):
        script, function = Script(prover, sequent), bind(x, times(sign, body))
        if (value := add_limit(script, make("limit", function, end))) is None:
            continue
        stronger = rewritten(sequent.goal, {term: times(sign, value)})
        if not (holds_in_examples(prover, sequent, stronger) and script.have(stronger, prover.fully)):
            continue
        places = {"a": start} if end is OO else {"a": end, "b": start}
        if script.apply(
            "bounded-in-the-limit" if end is OO else "bounded-at-an-end", f=function, c=times(sign, term), **places
        ):
            return script.finish(prover.scalar)
    return None


def _promising(prover: Prover, sequent: Sequent, terms: list[Term]) -> Iterator[Term]:
    """Points that settle the goal in every example, and then those that do so wherever they are in the set."""
    later = []
    for point in best_points(sequent, terms[0]):
        inside = all_of(*(at(term.args[0], point) for term in terms))
        stronger = rewritten(sequent.goal, {term: at(term.args[1], point) for term in terms})
        if not holds_in_examples(prover, sequent, any_of(negate(inside), stronger)) or sequent.has(negate(inside)):
            continue
        if holds_in_examples(prover, sequent, inside):
            yield point
        elif not holds_in_examples(prover, sequent, negate(inside)):
            later.append(point)
    yield from later


def by_extrema(prover: Prover, sequent: Sequent) -> Proved | None:
    terms = _extrema(sequent.goal)
    if bounded := [term for term in terms if _is_to_be_bounded(prover, sequent, term)]:
        return next(filter(None, (_by_a_bound(prover, sequent, term) for term in bounded[:_MOST_BOUNDS])), None)
    alike = [term for term in terms if term.args[0] is terms[0].args[0]]
    for chosen in dict.fromkeys([tuple(alike), (terms[0],)]):
        for point in islice(_promising(prover, sequent, list(chosen)), _MOST_BOUNDS):
            if found := _at_a_point(prover, sequent, list(chosen), point):
                return found
    script = Script(prover, sequent)
    added = [by_row(script, "value", term, y=point) for term in terms for point in simple_points(term)[:2]]
    if any(added) and (found := script.finish(prover.scalar)):
        return found
    return None if is_pointwise(prover) else _in_the_limit(prover, sequent, terms[0])


def _averaged_dual_norms(sequent: Sequent) -> dict[Term, Term]:
    """Each supremum of a linear function over a ball that stands in a mean, with its likely value."""
    means = (part for part in outermost(sequent.goal) if part.op == "E")
    terms = (x for mean in means for x in outermost(mean.args[0]) if x.op == "sup" and x.args[0].value.sort.sizes)
    return {term: bound for term in terms for bound in linear_bounds(sequent, term)[:1]}


def has_averaged_dual_norms(sequent: Sequent) -> bool:
    return sequent.goal.op in ("<", "<=", "==") and bool(_averaged_dual_norms(sequent))


def by_dual_norms(prover: Prover, sequent: Sequent) -> Proved | None:
    """As in the first step of a bound on a Rademacher complexity."""
    script, values = Script(prover, sequent), _averaged_dual_norms(sequent)
    is_known = all(script.have(compare(term, "==", value), prover.fully) for term, value in values.items())
    return script.finish() if is_known and script.rewrite(values) else None


def is_existence(sequent: Sequent) -> bool:
    return sequent.goal.op == "finite" and sequent.goal.args[0].op in _ROWS


def by_boundedness(prover: Prover, sequent: Sequent) -> Proved | None:
    """The bound is one that the claim itself suggests, or the best of the values at likely points."""
    script, (term,) = Script(prover, sequent), sequent.goal.args
    x, (guard, body) = opened(*term.args)
    points = best_points(sequent, term)
    inside = (y for y in (*simple_points(term), *points) if holds_in_examples(prover, sequent, at(term.args[0], y)))
    if (point := next((y for y in inside if script.have(at(term.args[0], y))), None)) is None:
        return None
    samples = Samples(prover, sequent)
    values = [at(term.args[1], y) for y in points[:_MOST_POINTS]]
    values = [value for value in values if not samples.count or np.isfinite(samples.values(value)).any()] or [ZERO]
    best = reduce(lambda a, b: make("max" if term.op == "sup" else "min", a, b), values[:2])
    relation = "<=" if term.op == "sup" else ">="
    linear = linear_bounds(sequent, term)
    guesses = (*linear * (x.sort != REAL), *suggested_values(prover, term), *values, *linear, best, ZERO, ONE)
    bounds = (c for c in guesses if holds_in_examples(prover, sequent, for_all(x, guard, compare(body, relation, c))))
    for bound in islice(bounds, _MOST_BOUNDS + 1):
        if by_row(script, "existence", term, prover.fully, y=point, c=bound):
            return script.finish(prover.scalar)
    return None
