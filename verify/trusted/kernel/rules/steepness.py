"""From a Lipschitz bound on a network to a bound on its derivative."""

from functools import cache

from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.algebra.pieces import rational_ends
from lemmacheck.verify.trusted.kernel.case import Case, case_of
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.step import Rejected, Step, require, require_terms
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, is_natural_power
from lemmacheck.verify.trusted.terms.logic import at_most, less, literal
from lemmacheck.verify.trusted.terms.tree import (
    ONE,
    ZERO,
    Expr,
    by_name,
    linear_parts,
    node,
    product,
    substitute,
    total,
)

_ENTIRE = frozenset({"exp", "sigmoid", "sin", "cos", "erf", "atan"})  # smooth on the whole real line


def _slope_of(function: Expr, x: Expr) -> Expr:
    """Its derivative almost everywhere. Raises Rejected unless its form shows it to be locally Lipschitz in x."""

    @cache
    def slope(term: Expr) -> Expr:
        if x not in term.free or term is x:
            return ONE if term is x else ZERO
        op, args = term.op, term.args
        if op in ("add", "neg"):
            return total(list(map(slope, args))) if op == "add" else -slope(args[0])
        if op == "mul":
            return total([product([*args[:k], slope(arg), *args[k + 1 :]]) for k, arg in enumerate(args)])
        if op == "div" and x not in args[1].free:
            return slope(args[0]) / args[1]
        if is_natural_power(term):
            # A higher power of relu has no kink.
            inner = args[0].args[0] if args[0].op == "relu" and args[1] is not ONE else args[0]
            return args[1] * args[0] ** (args[1] - 1) * slope(inner)
        if op == "relu":
            # Almost everywhere that its argument is 0, the argument's derivative is 0 too.
            return node("piecewise", ONE, literal("lt0", -args[0]), ZERO) * slope(args[0])
        if op == "network" and args[0].value.is_continuous:
            moving = [(k, arg) for k, arg in enumerate(args[1:]) if x in arg.free]
            return total([args[0].value.slope(k).at(*args[1:]) * slope(arg) for k, arg in moving])
        if op == "tanh":
            return (1 - term**2) * slope(args[0])
        if op in _ENTIRE and (outer := FUNCTIONS[op].derivative):
            return outer(*args) * slope(args[0])
        raise Rejected(f"{op} is not known to be Lipschitz")

    return slope(function)


def steepness_of(function: Expr) -> Expr:
    """The length of its gradient almost everywhere."""
    slopes = [_slope_of(function, x) for x in by_name(function.free)]
    return node("abs", *slopes) if len(slopes) == 1 else node("sqrt", total([slope**2 for slope in slopes]))


class Steepness(Step, frozen=True):
    """If |f(x) - f(y)| exceeds the bound times the distance, the gradient's length exceeds the bound somewhere between
    the two points, since f is the integral of its derivative along the segment."""

    fact: Expr
    function: Expr  # f, in the first point's coordinates alone
    pairs: tuple[tuple[Expr, Expr], ...]  # each of those, with the second point's
    distance: Expr  # the Euclidean one, as the fact writes it
    bound: Expr

    def subcases(self, case: Case) -> list[Case]:
        function, moved, distance, bound = self.function, dict(self.pairs), self.distance, self.bound
        require_terms(function, distance, bound)
        require(moved.keys() == function.free and all(y.op == "var" for y in moved.values()), "not two points")
        require(bound.op == "num" and bound.value >= 0 and distance.op in ("abs", "sqrt"), "not a Lipschitz bound")
        square = distance.args[0] ** 2 if distance.op == "abs" else distance.args[0]
        excess = square - total([(x - y) ** 2 for x, y in moved.items()])
        require(simplify(excess, Evaluator({})) is ZERO, "not the distance")
        require(self.fact in case.facts and self.fact.op == "lt0", "not a strict fact of the case")
        rise = node("abs", node("add", function, -substitute(function, moved)))
        require(linear_parts(self.fact.args[0]) == linear_parts(bound * distance - rise), "the fact is another bound")
        ends = []
        for x, y in moved.items():
            lo, hi = rational_ends(case.enclose(x) | case.enclose(y))
            ends += [at_most(a, b) for a, b in ((lo, x), (x, hi)) if a is not None and b is not None]
        return [case_of([*ends, less(bound, steepness_of(function))])]
