"""The mean value theorem, and Fermat's theorem on interior minima."""

from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.ranges import limit_at
from lemmacheck.verify.trusted.kernel.step import Rejected, Step, require
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative, is_continuous, rough, undefined
from lemmacheck.verify.trusted.terms.doubt import Doubt, either
from lemmacheck.verify.trusted.terms.logic import FALSE, TRUE, at_most, equal, less, literal, negate
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, OO, Expr, is_infinite, substitute


def _function_and_slope(case: Case, fact: Expr, x: Expr, whole_powers: bool = False) -> tuple[Expr, Expr, Doubt]:
    """The fact's term, its derivative, and where that derivative may not be valid."""
    require(fact in case.facts and fact.op in ("lt0", "le0") and x.op == "var", "not an inequality among the facts")
    function = fact.args[0]
    require(is_continuous(function, x), "the function may jump")
    try:
        slope = derivative(function, x)
    except NoDerivative:
        raise Rejected("the derivative has no formula") from None
    return function, slope, either(rough(function, x.free, whole_powers=whole_powers), undefined(slope))


def _beyond(x: Expr, end: Expr, side: int, strictly: bool) -> Expr:
    """That x lies on the given side of an end."""
    require(side in (1, -1) and x not in end.free and end is not (OO if side > 0 else MINUS_OO), "not an end")
    return TRUE if is_infinite(end) else (less if strictly else at_most)(*(end, x)[::side])


def _fails_at(case: Case, op: str, function: Expr, x: Expr, end: Expr, side: int, order: int) -> Doubt:
    """That the function is undefined or `op` zero at an end: by its value if order is 0, and else by its limit."""
    if order == 0:
        require(not is_infinite(end), "a function has no value at infinity")
        needed = [value := substitute(function, {x: end})]
    else:
        value, needed = limit_at(case, function, x, end, side, order)
    return either(case.undefined(*needed), FALSE if value is OO else TRUE if value is MINUS_OO else literal(op, value))


class MeanValue(Step, frozen=True):
    """If f(x) is negative but f is not at an anchor, then f falls, going away from the anchor, somewhere between.

    With `strict`, f(x) <= 0 <= f(anchor) gives a place where f does not rise. In the last two subcases x is that place.
    """

    fact: Expr
    x: Expr
    anchor: Expr
    side: int  # of x from the anchor
    strict: bool = False
    limit_order: int = 0
    whole_powers: bool = False  # as in `rough`

    def subcases(self, case: Case) -> list[Case]:
        x, anchor, side = self.x, self.anchor, self.side
        function, slope, invalid = _function_and_slope(case, self.fact, x, self.whole_powers)
        placed = _beyond(x, anchor, side, self.strict or self.limit_order > 0)
        away = _beyond(x, anchor, side, True)
        is_bound = any(near.value is anchor and (near.strict or placed is not away) for near in case.bounds(x, -side))
        misplaced = FALSE if is_bound or is_infinite(anchor) else either(case.undefined(anchor), negate(placed))
        at_anchor = _fails_at(case, "lt0" if self.strict else self.fact.op, function, x, anchor, side, self.limit_order)
        moved = case.adding(away)
        between = moved.projected(x).adding(away, *(less(*(x, far.value)[::side]) for far in moved.bounds(x, side)))
        return [
            case.adding(misplaced),
            case.adding(placed, at_anchor),
            between.adding(invalid),
            between.adding(literal("le0" if self.strict else "lt0", slope if side > 0 else -slope)),
        ]


class Minimum(Step, frozen=True):
    """If f(x) is negative between two ends where f is not, then f is negative at a point where its slope is zero."""

    fact: Expr
    x: Expr
    ends: tuple[Expr, Expr]
    limit_orders: tuple[int, int]
    curvature: bool = False  # whether to add that the second derivative is not negative there

    def subcases(self, case: Case) -> list[Case]:
        x = self.x
        function, slope, invalid = _function_and_slope(case, self.fact, x)
        bending = TRUE
        if self.curvature:
            second = derivative(slope, x)
            invalid, bending = either(invalid, rough(slope, x.free), undefined(second)), at_most(0, second)
        ends = list(zip(self.ends, (1, -1), self.limit_orders, strict=True))
        inside = [_beyond(x, end, side, True) for end, side, _ in ends]
        within = case.adding(*inside)
        between = within.projected(x).adding(*inside)
        return [
            case.adding(
                either(case.undefined(*(end for end in self.ends if not is_infinite(end))), *map(negate, inside))
            ),
            *(within.adding(_fails_at(case, "lt0", function, x, *end)) for end in ends),
            between.adding(invalid),
            between.adding(self.fact, equal(slope, 0), bending),
        ]
