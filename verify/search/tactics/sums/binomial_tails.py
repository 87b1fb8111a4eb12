"""Part of a binomial sum, bounded by Chernoff's method with one of the usual tilts."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.verify.search.sampling.balls import NO
from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.normalise.opaque_subterms import bounded_by
from lemmacheck.verify.search.tactics.sums.comparison import side_to_bound
from lemmacheck.verify.search.tactics.sums.known_series import binomial_shape
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.rules.classical import BinomialTail
from lemmacheck.verify.trusted.terms.functions import exp
from lemmacheck.verify.trusted.terms.logic import all_of, at_most, less
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, fresh, is_infinite, substitute


def _tilts(n: Expr, m: Expr, a: Expr, b: Expr) -> Iterator[Expr]:
    """None, Hoeffding's, two for a thin tail, and the best."""
    yield from (ONE, exp(4 * (m / n - a / (a + b))), m * b / (n * a), m * (a + b) / (n * a), m * b / ((n - m) * a))


def by_chernoff(goal: Subgoal, term: Expr) -> Iterator[Tactic]:
    x, (lower, upper) = fresh(term.args[1].value, goal.case.variables), term.args[2:]
    body, samples = substitute(term.args[0], {term.args[1]: x}), goal.study.samples
    n = next((part.args[0] for part in parts(body) if part.op == "binomial" and part.args[1] is x), None)
    if n is None or x in n.free or is_infinite(lower) or is_infinite(upper) or side_to_bound(goal, term) != 1:
        return
    if (shape := binomial_shape(body, x, x, n - x)) is None:
        return
    (scale, a, b), (side, m) = shape, (-1, upper) if lower is ZERO else (1, lower)
    for tilt in _tilts(n, m, a, b):
        step = BinomialTail(term, scale, n, a, b, simplify(tilt, goal.study.region.case), side, x)
        margins = samples.values(substitute(goal.term, {term: step.bound}))
        applies = NO not in samples.truth(all_of(less(0, step.t), at_most(0, side * (step.t - 1))))
        if applies and not any(margin < 0 or not margin.is_finite() for margin in margins):
            then = partial(bounded_by, term=term, bound=step.bound, side=1, then=Subgoal.solve)
            yield partial(Subgoal.by, step=step, keep=MAIN, then=then)
