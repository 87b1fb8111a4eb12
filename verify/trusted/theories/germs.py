"""Power series in a small h > 0, for fixed values of the parameters.

Their remainders have an order and no bound, so unlike the kernel's expansions they allow unbounded parameters."""

from functools import reduce
from math import factorial
from typing import NamedTuple

from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.logic import less, unequal
from lemmacheck.verify.trusted.terms.tree import HALF, ONE, ZERO, Expr, integer_value, node, substitute, total, variable

_ORDER, _U = 5, variable("#u")
_ANALYTIC = ("exp", "sin", "cos", "sinh", "cosh", "tanh", "atan", "erf", "sigmoid")  # on the whole line


class Germ(NamedTuple):
    """The sum of each coefficient times its power of h, up to O(h^error)."""

    terms: dict[int, Expr]
    error: int = _ORDER

    @property
    def lowest(self) -> int:
        return min(self.terms, default=self.error)


class Germs:
    """Wherever the `duties` hold, a term is defined for all small h and has the germ that `of` gives."""

    def __init__(self, x: Expr, value: Germ, case: Case) -> None:
        self.x, self.value, self.case, self.duties = x, value, case, list[Expr]()

    def _collected(self, pairs: list[tuple[int, Expr]], error: int) -> Germ:
        powers = sorted({power for power, _ in pairs if power < error})
        terms = {power: simplify(total([c for k, c in pairs if k == power]), self.case) for power in powers}
        return Germ({power: c for power, c in terms.items() if c is not ZERO}, error)

    def _sum(self, a: Germ, b: Germ) -> Germ:
        return self._collected([*a.terms.items(), *b.terms.items()], min(a.error, b.error))

    def _product(self, a: Germ, b: Germ) -> Germ:
        pairs = [(j + k, c * d) for j, c in a.terms.items() for k, d in b.terms.items()]
        return self._collected(pairs, min(a.error + b.lowest, b.error + a.lowest))

    def _taylor(self, function: Expr, inner: Germ) -> Germ:
        """Of a function of _U that is analytic at the limit of the inner germ."""
        require(inner.lowest >= 0 and inner.error > 0, "an argument has no finite limit")
        centre = inner.terms.get(0, ZERO)
        step = Germ({k: c for k, c in inner.terms.items() if k}, inner.error)
        found, power = Germ({}), Germ({0: ONE})
        for k in range(_ORDER):
            found = self._sum(found, self._product(Germ({0: substitute(function, {_U: centre}) / factorial(k)}), power))
            function, power = derivative(function, _U), self._product(power, step)
        return found

    def _power(self, base: Germ, exponent: Expr) -> Germ:
        shift = integer_value(simplify(base.lowest * exponent, self.case))
        require(base.terms and shift is not None, "a power is not a power series")
        lead = base.terms[base.lowest]
        self.duties.append(less(0, lead) if integer_value(exponent) is None else unequal(lead, 0))
        unit = Germ({k - base.lowest: c for k, c in base.terms.items()}, base.error - base.lowest)
        found = self._taylor(node("pow", _U, exponent), unit)
        return Germ({k + (shift or 0): c for k, c in found.terms.items()}, found.error + (shift or 0))

    def of(self, term: Expr) -> Germ:
        op, args = term.op, term.args
        if self.x not in term.free or term is self.x:
            return self.value if term is self.x else self._collected([(0, term)], _ORDER)
        if op in ("add", "mul", "neg"):
            return reduce(
                self._sum if op == "add" else self._product, map(self.of, (-ONE, *args) if op == "neg" else args)
            )
        if op == "div":
            return self._product(self.of(args[0]), self._power(self.of(args[1]), -ONE))
        if op == "pow" and self.x in args[1].free:
            # The logarithm of a base that moves asks for this itself.
            self.duties += [less(0, args[0])] * (self.x not in args[0].free)
            return self.of(node("exp", node("mul", args[1], node("log", args[0]))))
        if op in ("pow", "sqrt"):
            return self._power(self.of(args[0]), args[1] if op == "pow" else HALF)
        require(op == "log" or op in _ANALYTIC, "a function has no power series here")
        inner = self.of(args[0])
        self.duties += [less(0, inner.terms.get(0, ZERO))] * (op == "log")
        return self._taylor(node(op, _U), inner)

    def limit(self, term: Expr) -> Expr:
        germ = self.of(term)
        require(germ.lowest >= 0 and germ.error > 0, "the limit was not found")
        return germ.terms.get(0, ZERO)
