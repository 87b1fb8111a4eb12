"""An inequality with roots in positive variables, carried to the unit cube, where boxes can decide it.

Once the variables are in order, the ratio of each to the one before lies in (0, 1]. Each summand is then a monomial in
those ratios times factors that do not vanish on the closed cube, if need be after the ratios are put in order in turn.
Dividing by the leading monomial, and taking roots of the ratios as coordinates, leaves a smooth function on that cube.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import combinations, pairwise
from math import lcm
from typing import NamedTuple

from flint import fmpq

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search.shapes import degree_in, is_bound, parts, root_order, roots_in, summands
from lemmacheck.verify.search.subgoal import BOTH, MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.boxes.closed_cube import in_the_cube, on_the_closed_cube
from lemmacheck.verify.search.tactics.general_lemmas import adding_up, with_lemma
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.search.tactics.normalise.ordering import Order, in_each_order
from lemmacheck.verify.search.tactics.normalise.restatements import is_homogeneous
from lemmacheck.verify.trusted.kernel.algebra.identities import factorise, simplify
from lemmacheck.verify.trusted.kernel.algebra.normal_form import TooHard
from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.rules.logic import Cut
from lemmacheck.verify.trusted.kernel.rules.rewriting import ChangeVariable, Solve, solution
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import SIGNS, at_most, less, literal, negate
from lemmacheck.verify.trusted.terms.tree import (
    HALF,
    ONE,
    ZERO,
    Expr,
    by_name,
    fresh,
    number,
    product,
    substitute,
    total,
    variable,
)

_COORDINATES = tuple(map(variable, "stu"))
_SCALE = variable("#scale")
_MOST_REORDERINGS = 5
Values = Mapping[Expr, Expr]


class _Summand(NamedTuple):
    weight: fmpq
    powers: dict[Expr, fmpq]  # of its factors

    def term(self, divisor: Mapping[Expr, fmpq]) -> Expr:
        powers = {x: self.powers.get(x, 0) - divisor.get(x, 0) for x in (*divisor, *self.powers)}
        factors = sorted(powers, key=lambda factor: factor.order)
        above, below = (product([x ** (side * powers[x]) for x in factors if side * powers[x] > 0]) for side in (1, -1))
        return number(self.weight) * above / below


def _summands(term: Expr, names: tuple[Expr, ...]) -> list[_Summand]:
    context = case_of([*in_the_cube(names), less(0, _SCALE)])
    factored = (factorise(summand, context) for summand in summands(term, roots_in))
    return [_Summand(weight, {x: power for x, power, _ in factors}) for weight, factors in factored]


def _clashing(found: list[_Summand], leading: Mapping[Expr, fmpq], names: tuple[Expr, ...]) -> tuple[Expr, Expr] | None:
    """Two coordinates that vanish together in a divisor, in a radicand, or in all the summands."""
    delicate = {x for each in found for x, power in each.powers.items() if x.args and (power < 0 or power.q > 1)}
    for pair in combinations(names, 2):
        if any(simplify(substitute(x, dict.fromkeys(pair, ZERO)), case_of(())) is ZERO for x in delicate):
            return pair
        if all(any(each.powers.get(x, 0) > leading[x] for x in pair) for each in found):
            return pair
    return None


def _charted(goal: Subgoal, old: Values, new: Values, left: int = _MOST_REORDERINGS) -> Proof | None:
    """`old` gives the variables in terms of the coordinates, and `new` the coordinates in terms of the variables."""
    names = tuple(x for x in new if x is not _SCALE)
    with suppress(TooHard):
        found = _summands(substitute(goal.term, old), names)
        leading = {x: min(each.powers.get(x, fmpq(0)) for each in found) for x in new}
        function = total(sorted((each.term(leading) for each in found), key=lambda term: term.order))
        monomial = product([new[x] ** power for x, power in leading.items()])
        if not (pair := _clashing(found, leading, names)):
            function, orders = _without_roots_of(names, function)
            new = {x: new[x] ** (ONE / orders[x]) for x in names}
        if _SCALE in function.free or (pair and not left):
            return None
        conclusion = negate(literal(goal.target.op, function))
        return with_lemma(
            goal,
            in_the_cube(names, is_closed=not pair),
            conclusion,
            {x: new[x] for x in names},
            partial(_reordered, names=names, pair=pair, left=left - 1) if pair else on_the_closed_cube,
            partial(adding_up, parts=[(ONE, goal.target), (monomial, substitute(conclusion, new))]),
        )
    return None


def _without_roots_of(names: tuple[Expr, ...], function: Expr) -> tuple[Expr, dict[Expr, int]]:
    """With each coordinate raised to the order of its roots. A normal form would split 1 + x^3 for good."""
    powers = {part: part.args[0] for part in parts(function) if part.op in ("pow", "sqrt") and part.args[0] in names}
    orders = {x: lcm(*(root_order(part) for part, base in powers.items() if base is x)) for x in names}
    raised = {part: x ** (orders[x] * (HALF if part.op == "sqrt" else part.args[1])) for part, x in powers.items()}
    return substitute(function, raised | {x: x ** orders[x] for x in names}), orders


def _reordered(goal: Subgoal, names: tuple[Expr, ...], pair: tuple[Expr, Expr], left: int) -> Proof | None:
    def below(x: Expr, y: Expr) -> Tactic:
        return partial(_charted, old={x: x * y}, new={z: z for z in names} | {x: x / y}, left=left)

    return goal.by(Cut(at_most(*pair)), BOTH, then={-1: below(*pair), -2: below(*pair[::-1])})


def _by_ratios(goal: Subgoal, order: Order, slack: Expr | None = None) -> Proof | None:
    """The order holds the number 1, unless the target is homogeneous. A slack lies in (0, 1] already."""
    ratios = dict(zip(_COORDINATES, (y / x for x, y in pairwise(order)), strict=False))
    sizes = [product(list(ratios)[:k]) for k in range(len(order))]
    unit = 1 / sizes[order.index(ONE)] if ONE in order else _SCALE
    old = {x: unit * size for x, size in zip(order, sizes, strict=True) if x is not ONE}
    if slack:
        old[slack], ratios = (name := _COORDINATES[len(ratios)]), ratios | {name: slack}
    return _charted(goal, old, ratios if ONE in order else ratios | {_SCALE: order[0]})


def _on_the_surface(goal: Subgoal, order: Order, done: Order = (ONE,)) -> Proof | None:
    """Each variable becomes a multiple of the largest, for which the equation is then solved."""
    unit, *rest = order
    if rest:
        new = fresh(rest[0].value + "'", goal.case.variables)
        then = partial(_on_the_surface, order=(unit, *rest[1:]), done=(*done, new))
        return _changed(goal, ChangeVariable(rest[0], new * unit, new, rest[0] / unit, less(0, new)), then)

    def in_its_power(tidy: Subgoal) -> Proof | None:
        ties = (fact for fact in tidy.study.region.case.facts if not is_bound(fact))
        degree = max((degree_in(fact.args[0], unit) or 1 for fact in ties), default=1)
        if degree == 1:
            return _solved(tidy, unit, done)
        power = fresh("w", tidy.case.variables)
        step = ChangeVariable(unit, power ** (ONE / degree), power, unit**degree, less(0, power))
        return _changed(tidy, step, partial(_with_tidy_givens, then=partial(_solved, x=power, order=done)))

    return _with_tidy_givens(goal, in_its_power)


def _solved(goal: Subgoal, x: Expr, order: Order) -> Proof | None:
    """x takes the value that an equation gives it, or else is measured against its bound."""
    for fact in goal.case.facts:
        if fact.op == "eq0" and (value := solution(goal.case, fact, x)):
            return goal.by(Solve(fact, x), MAIN, [{x: value}], partial(_by_ratios, order=order))
    slack, region = fresh("r", goal.case.variables), goal.study.region.case
    for side in (1, -1):
        for bound in (bound.value for bound in region.bounds(x, side) if bound.value.free):
            step = ChangeVariable(x, bound * slack**side, slack, (x / bound) ** side, less(0, slack))
            return _changed(goal, step, partial(_with_tidy_givens, then=partial(_by_ratios, order=order, slack=slack)))
    return None


def _changed(goal: Subgoal, step: ChangeVariable, then: Tactic) -> Proof | None:
    return goal.by(step, MAIN, [{step.old: step.through_new}], then)


def _with_tidy_givens(goal: Subgoal, then: Tactic) -> Proof | None:
    return simplified(goal, then, tuple(fact for fact in goal.study.region.case.facts if not is_bound(fact)))


def _off_the_faces(goal: Subgoal, order: Order, then: Tactic) -> Proof | None:
    for x in reversed(order):
        if 0 in goal.case.signs(x):
            return goal.by(Cut(less(0, x)), BOTH, then=partial(_off_the_faces, order=order, then=then))
    return then(goal)


def by_charts(goal: Subgoal) -> Tactic | None:
    names, region = tuple(by_name(goal.case.variables)), goal.study.region.case
    ties = [fact for fact in region.facts if not is_bound(fact) and region.without(fact).may_hold(negate(fact))]
    is_orthant = all(region.signs(x) <= interval.NONNEGATIVE for x in names) and all(
        bound.value is ZERO or bound.value.free or ties
        for x in names
        for side in (1, -1)
        for bound in region.bounds(x, side)
    )
    if not is_orthant or len(ties) > 1 or any(tie.free != set(names) or tie.op not in SIGNS for tie in ties):
        return None
    terms = names if ties or is_homogeneous(goal) else (*names, ONE)
    if not 1 < len(terms) + sum(tie.op != "eq0" for tie in ties) <= len(_COORDINATES) + 1:
        return None

    def in_order(ordered: Subgoal, order: Order) -> Proof | None:
        return _off_the_faces(ordered, order, partial(_on_the_surface if ties else _by_ratios, order=order))

    return partial(in_each_order, terms=terms, then=in_order)
