"""Sums and integrals rewritten through their bodies: from the inside out, two as one, and without a weight."""

from contextlib import suppress
from functools import partial

from lemmacheck.numerics.certified.interval import Empty
from lemmacheck.verify.search.shapes import affine_in, coefficient_of, degree_in, parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.sums.closed_forms import closed_form
from lemmacheck.verify.search.tactics.sums.known_series import factors_of, term_ratio
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.rules.ranges import inside
from lemmacheck.verify.trusted.kernel.rules.rewriting import Simplify
from lemmacheck.verify.trusted.kernel.rules.termwise import Linearity
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.logic import less
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, fresh, is_infinite, node, product, substitute

_HIGHEST_DEGREE = 4


def _opened(goal: Subgoal, term: Expr) -> tuple[Expr, Expr]:
    """A fresh variable, and the body in it."""
    x = fresh(term.args[1].value, goal.case.variables)
    return x, substitute(term.args[0], {term.args[1]: x})


def _by(step: Linearity, then: Tactic = Subgoal.solve) -> Tactic:
    return partial(Subgoal.by, step=step, keep=MAIN, changes=[{step.term: step.value}], then=then)


def from_the_inside(goal: Subgoal, term: Expr) -> Tactic | None:
    """A sum or an integral within the body gives way to its closed form."""
    x, body = _opened(goal, term)
    for inner in parts(body):
        if inner.op in ("sum", "integral"):
            with suppress(Rejected, Empty):
                within = inside(goal.case.without(goal.target), term, x)
                if found := closed_form(within, inner):
                    return _by(Linearity(term, ((ONE, simplify(substitute(body, {inner: found[1]}), within)),), x))
    return None


def merged(goal: Subgoal, term: Expr) -> Tactic | None:
    """Two over the same range become one, in whose body much may cancel."""
    earlier = parts(goal.term)[: parts(goal.term).index(term)]
    for other in earlier:
        if other.op == term.op and other.args[2:] == term.args[2:]:
            mine, theirs = affine_in(goal.term, term), affine_in(goal.term, other)
            if not mine or not theirs or other in parts(mine[0]) or 0 in goal.case.signs(mine[0]):
                continue
            (x, body), weight = _opened(goal, term), simplify(theirs[0] / mine[0], goal.case)
            second = substitute(other.args[0], {other.args[1]: x})
            with suppress(Rejected, Empty):
                joint = simplify(body + weight * second, inside(goal.case.without(goal.target), term, x))
                step = Linearity(term, ((ONE, joint), (-weight, second)), x)
                return _by(step, lambda rest: rest.by(Simplify(rest.target)))
    return None


def without_polynomial_weight(goal: Subgoal, term: Expr) -> Tactic | None:
    """As in the moments of the binomial and Poisson laws: p(k) t(k) is a multiple of t(k) and terms that telescope.

    If t(k + 1)/t(k) is A(k)/(k + 1) for a line A, then F(k) = k^(d + 1) t(k) has a difference of degree d + 1.
    """
    x, body = _opened(goal, term)
    factors = list(factors_of(body))
    weights = [(factor, power) for factor, power in factors if power > 0 and degree_in(factor, x)]
    weight, plain = (product([f**power for f, power in factors if ((f, power) in weights) == kind]) for kind in (1, 0))
    degree = degree_in(weight, x) or 0
    if not 0 < degree <= _HIGHEST_DEGREE or not any(part.op in ("binomial", "factorial") for part in parts(plain)):
        return None
    with suppress(Rejected, Empty):
        within = inside(goal.case.without(goal.target), term, x)
        within = within if is_infinite(term.args[3]) else within.adding(less(x + 1, term.args[3]))
        line, front = simplify((x + 1) * term_ratio(plain, x, within), within), ZERO
        for d in reversed(range(degree)) if degree_in(line, x) in (0, 1) else ():
            difference = (x + 1) ** d * line - x ** (d + 1)
            share = simplify(
                coefficient_of(weight, x, d + 1, within) / coefficient_of(difference, x, d + 1, within), within
            )
            weight, front = weight - share * difference, front + share * x ** (d + 1)
        if front is not ZERO:
            rise = node("add", substitute(front * plain, {x: x + 1}), -(front * plain))
            return _by(Linearity(term, ((coefficient_of(weight, x, 0, within), plain), (ONE, rise)), x))
    return None
