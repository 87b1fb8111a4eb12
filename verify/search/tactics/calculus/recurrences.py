"""Gamma functions drop out of f(x) - f(x + 1). If that is positive, so is f wherever its limit is not negative."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import Approach, Subgoal
from lemmacheck.verify.search.tactics.normalise import restatements
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.case import affine
from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.rules.series_tails import Eventually
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.arranging import sides
from lemmacheck.verify.trusted.terms.functions import log
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, integer_value, substitute

_PRODUCTS, _SUMS = ("gamma", "factorial"), ("loggamma", "digamma")  # by how they recur
_LIMIT_ORDERS = (2, 4)
_DIFFICULTY = 12  # on the scale of `approaches`


def _in_unit_steps(goal: Subgoal, x: Expr) -> Proof | None:
    for order in _LIMIT_ORDERS:
        with suppress(Rejected):
            apply(goal.case, step := Eventually(goal.target, x, order))
            return goal.by(step, then=partial(simplified, then=Subgoal.solve))
    return None


def by_recurrence(goal: Subgoal) -> Iterator[Approach]:
    """In one variable, expansions and boxes do as well."""
    recurring = [part for part in parts(goal.term) if part.op in (*_PRODUCTS, *_SUMS) and part.free]
    if not any(len(part.free) > 1 for part in recurring):
        return
    both, has_products = sides(goal.term), any(part.op in _PRODUCTS for part in recurring)
    if has_products and not restatements.suits_logarithms(goal):
        return
    function = log(both[0]) - log(both[1]) if has_products else goal.term
    for x in by_name(goal.target.free):
        lines = [affine(part.args[0], x) for part in recurring if x in part.free]
        if lines and all(line and integer_value(line[0]) for line in lines) and not goal.study.region.case.bounds(x, 1):
            if restatements.sampled_signs(goal, function - substitute(function, {x: x + 1})) == {1}:
                steps = partial(_in_unit_steps, x=x)
                yield Approach(
                    _DIFFICULTY, partial(restatements.logarithms, both=both, then=steps) if has_products else steps
                )
