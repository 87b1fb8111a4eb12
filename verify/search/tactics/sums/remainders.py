"""Remainders of series and sums with a moving start, which the ratio of their terms compares with the first."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lemmacheck.numerics.certified.interval import Empty
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.normalise.restatements import sampled_signs
from lemmacheck.verify.search.tactics.normalise.whole_powers import with_opaque_powers
from lemmacheck.verify.search.tactics.sums.comparison_bodies import places_in
from lemmacheck.verify.search.tactics.sums.known_series import known_series, term_ratio
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.rules.ranges import limit_at
from lemmacheck.verify.trusted.kernel.rules.series_tails import RatioTest
from lemmacheck.verify.trusted.kernel.rules.unfolding import SplitRange
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.tree import ONE, OO, ZERO, Expr, fresh, is_infinite, node, substitute

_LIMIT_ORDER = 2


def _shares(places: Subgoal, ratio: Expr, x: Expr, start: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Ranges for the sum over its first term: by Leibniz's test, or by a geometric series."""
    signs = sampled_signs(places, ratio)
    if signs == {-1} and -1 not in sampled_signs(places, 1 + ratio):
        yield ZERO, ONE
    extremes = [substitute(ratio, {x: start})]
    with suppress(Rejected):
        extremes.append(limit_at(places.case, ratio, x, OO, -1, _LIMIT_ORDER)[0])
    for extreme in (extreme for extreme in extremes if not is_infinite(extreme)):
        size = simplify(node("abs", extreme), places.case)
        if sampled_signs(places, 1 - size) == {1} and -1 not in sampled_signs(places, size - node("abs", ratio)):
            yield ONE if signs == {1} else (1 - 2 * size) / (1 - size), 1 / (1 - size)


def by_ratios(goal: Subgoal, term: Expr) -> Proof | None:
    x = fresh(term.args[1].value, goal.case.variables)
    try:
        places = places_in(goal, term, x)
    except Rejected:
        return None
    ratio = term_ratio(substitute(term.args[0], {term.args[1]: x}), x, places.case)
    for low, high in _shares(places, ratio, x, term.args[2]):
        step = RatioTest(term, ratio, low, high, x)
        bounded = partial(Subgoal.by, step=step, keep=MAIN, changes=[{term: step.value}], then=with_opaque_powers)
        if proof := goal.in_share(effort.THE_LIKELIER, bounded):
            return proof
    return None


def as_a_remainder(goal: Subgoal) -> Tactic | None:
    """A partial sum of a known series is that series less its tail."""
    for term in parts(goal.term):
        if term.op == "sum" and term.args[3].free and not term.args[2].free and not is_infinite(term.args[2]):
            body, bound, lower, upper = term.args
            whole, tail = (node("sum", body, bound, start, OO) for start in (lower, upper + 1))
            with suppress(Rejected, Empty):
                if known := known_series(goal.case, whole, fresh(bound.value, goal.case.variables)):
                    then = partial(by_ratios, term=tail)
                    summed = partial(Subgoal.by, step=known, keep=MAIN, changes=[{whole: known.value}], then=then)
                    split = [{term: whole - tail}]
                    return partial(Subgoal.by, step=SplitRange(term, OO), keep=MAIN, changes=split, then=summed)
    return None
