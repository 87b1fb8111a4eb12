"""Sums of roots: each root gives way to a rational bound from Newton's method, exact where the two sides touch."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from flint import arb, fmpq

from lemmacheck.verify.search import effort
from lemmacheck.verify.search.sampling.balls import YES, Columns
from lemmacheck.verify.search.sampling.minimise import descend, lowest
from lemmacheck.verify.search.shapes import root_order, roots_in
from lemmacheck.verify.search.subgoal import MAIN, Subgoal
from lemmacheck.verify.search.tactics.boxes.sieve import exact_contact
from lemmacheck.verify.search.tactics.normalise.restatements import sampled_signs
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.rules.logic import Cut, Forget
from lemmacheck.verify.trusted.kernel.rules.rewriting import Combine
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.logic import at_most
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, linear_parts, substitute, total

Centre = dict[Expr, Expr]


def _at(term: Expr, centre: Centre) -> Expr:
    return simplify(substitute(term, centre), Evaluator({}))


def _guess(root: Expr, centre: Centre, tangent: bool) -> Expr:
    """A rational function that equals the root at the centre, and scales as the root does there if it can."""
    value, slopes = _at(root, centre), {x: _at(derivative(root, x), centre) for x in centre}
    degree = _at(total([slopes[x] * x for x in centre]) / value, centre)
    if degree.op != "num" or degree.value.q != 1:
        return value + total([slopes[x] * (x - centre[x]) for x in centre]) if tangent else value
    scale = total(list(centre)) / _at(total(list(centre)), centre)
    line = total([slopes[x] * x for x in centre]) + (1 - degree) * value * scale if tangent else value * scale
    return line * scale ** (degree - 1)


def _bound(root: Expr, guess: Expr, above: bool, rounds: int) -> Expr:
    """By the inequality of the means, each Newton step from a positive guess lands above the root."""
    n = root_order(root)
    power = root.args[0] if root.op == "sqrt" else root.args[0] ** fmpq(root.args[1].value.p)
    for _ in range(rounds):
        guess = (power / guess ** (n - 1) + (n - 1) * guess) / n
    return guess if above else power / guess ** (n - 1)


def _lowered(goal: Subgoal, part: Expr, centre: Centre, tangent: bool, rounds: int) -> Expr | None:
    """A rational function below the part."""
    bounds = {}
    for root in roots_in(part):
        guess = _guess(root, centre, tangent)
        effect = sampled_signs(goal, substitute(part, {root: fmpq(9, 8) * root}) - part)
        if len(effect) != 1 or sampled_signs(goal, guess) != {1} or roots_in(root.args[0]):
            return None
        bounds[root] = _bound(root, guess, effect == {-1}, rounds)
    return substitute(part, bounds)


def _seems_nonnegative(goal: Subgoal, term: Expr) -> bool:
    region = goal.study.region
    starts = lowest(region, term, goal.study.samples, 4)
    return bool(starts) and not any(descend(region, term, start, 6, goal.search.check_time)[0] < 0 for start in starts)


def _relaxations(goal: Subgoal, centre: Centre) -> Iterator[list[tuple[Expr, Expr]]]:
    pieces = [weight * part for part, weight in linear_parts(goal.term).items() if roots_in(part)]
    for rounds, tidy, tangent in product((1, 2), (False, True), (False, True)):
        shapes = [simplify(piece, goal.study.region.case) if tidy else piece for piece in pieces]
        found = [_lowered(goal, shape, centre, tangent, rounds) for shape in shapes]
        pairs = [(piece, lower) for piece, lower in zip(pieces, found, strict=True) if lower is not None]
        if len(pairs) == len(pieces) and _seems_nonnegative(goal, goal.term + total([b - a for a, b in pairs])):
            yield pairs


def _relax(goal: Subgoal, pairs: list[tuple[Expr, Expr]], added: tuple[Expr, ...] = ()) -> Proof | None:
    if pairs:
        fact = at_most(pairs[0][1], pairs[0][0])
        aside = {-2: lambda side: side.by(Forget((goal.target, *added)), MAIN)}
        return goal.by(Cut(fact), MAIN, then=aside | {-1: partial(_relax, pairs=pairs[1:], added=(*added, fact))})
    used = (goal.target, *added)
    return goal.by(Combine(tuple((ONE, fact) for fact in used)), then=lambda rest: rest.by(Forget(used), MAIN))


def by_rational_bounds(goal: Subgoal) -> Proof | None:
    ones = Columns.at(dict.fromkeys(goal.case.variables, arb(1)))
    touches = goal.study.region.truth(ones) == [YES] and ones.values(goal.term)[0].contains(0)
    centre = (
        dict.fromkeys(sorted(goal.target.free, key=lambda x: x.value), ONE)
        if touches
        else dict(exact_contact(goal) or ())
    )
    for pairs in _relaxations(goal, centre) if centre else ():
        if proof := goal.in_share(effort.ONE_OF_A_FEW, partial(_relax, pairs=pairs)):
            return proof
    return None
