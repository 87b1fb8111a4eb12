"""From a Lipschitz bound on a network to a bound on its derivative."""

from functools import cache

from lemmacheck.numerics.interval import to_rational
from lemmacheck.verify.kernel.case import Case, case_of
from lemmacheck.verify.kernel.rules.step import Rejected, Step, require, require_terms
from lemmacheck.verify.language.functions import FUNCTIONS, is_natural_power
from lemmacheck.verify.language.logic import at_most, less, literal
from lemmacheck.verify.language.tree import ONE, ZERO, Expr, linear_parts, node, product, substitute, total

_ENTIRE = frozenset({"exp", "sigmoid", "sin", "cos", "erf", "atan"})  # smooth on the whole real line


def slope_of(function: Expr, x: Expr) -> Expr:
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
        if op == "tanh":
            return (1 - term**2) * slope(args[0])
        if op in _ENTIRE and (outer := FUNCTIONS[op].derivative):
            return outer(*args) * slope(args[0])
        raise Rejected(f"{op} is not known to be Lipschitz")

    return slope(function)


class Steepness(Step, frozen=True):
    """If |f(x) - f(y)| > bound*|x - y|, then |f'| exceeds the bound somewhere between, as f is its integral."""

    fact: Expr
    function: Expr  # f, in x alone
    x: Expr
    y: Expr
    bound: Expr

    def subcases(self, case: Case) -> list[Case]:
        function, x, y, bound = self.function, self.x, self.y, self.bound
        require_terms(function, bound)
        require(x.op == y.op == "var" and function.free == {x} and bound.op == "num", "not a Lipschitz bound")
        require(self.fact in case.facts and self.fact.op == "lt0", "not a strict fact of the case")
        rise = node("abs", node("add", function, -substitute(function, {x: y})))
        wanted = (linear_parts(bound * node("abs", a - b) - rise) for a, b in ((x, y), (y, x)))
        require(linear_parts(self.fact.args[0]) in wanted, "the fact is not the failure of this bound")
        span = case.enclose(x) | case.enclose(y)
        lo, hi = (to_rational(end) if end.is_finite() else None for end in (span.lo, span.hi))
        ends = [*([] if lo is None else [at_most(lo, x)]), *([] if hi is None else [at_most(x, hi)])]
        return [case_of([*ends, less(bound, node("abs", slope_of(function, x)))])]
