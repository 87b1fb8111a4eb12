"""That a mean exists, by Minkowski's and Hölder's inequalities.

The weight of a term is 1/p if its size has a p-th moment, and 0 if it is bounded. So its mean exists if the weight is
at most 1. A term has any weight above the one that is found for it.
"""

from fractions import Fraction
from math import inf

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.written.operations import all_of
from lemmacheck.verify.trusted.written.tree import Term

Weight = Fraction | float  # the only float is `inf`, for a term of which nothing is known

_SIZES = ("abs", "norm", "frobenius", "opnorm")
_BOUNDED = ("indicator", *(name for name, entry in FUNCTIONS.items() if entry.bounded))
_LINEAR = ("add", "neg", "abs", "min", "max", "relu", "floor", "ceil", "piecewise", "vector", "transpose", "trace")


def power_in(term: Term) -> tuple[Term, Fraction] | None:
    """A term u and a p > 0 such that this one lies between two fixed positive multiples of the size of u to the p."""
    op, args = term.op, term.args
    if op == "pow" and not term.sort.sizes and args[1].op == "num" and args[1].value > 0:
        # A fractional power of a negative number has no value, and so says nothing of its size.
        is_defined = args[1].value.q == 1 or args[0].op in ("abs", "norm", "frobenius")
        return (args[0], Fraction(str(args[1].value))) if is_defined else None
    if op == "dot" and args[0] is args[1]:
        return args[0], Fraction(2)
    is_norm = op == "norm" and (args[1].op == "oo" or (args[1].op == "num" and args[1].value >= 1))
    return (args[0], Fraction(1)) if is_norm or op in ("abs", "neg", "frobenius", "opnorm") else None


class MomentWeights:
    def __init__(self, sequent: Sequent) -> None:
        self._sequent, self._known = sequent, dict[Term, Weight]()

    def learn(self, condition: Term) -> None:
        """From `finite(E[..])`, from `u == v`, from `size(u) <= v`, or from `v <= u and u <= w`."""
        args = condition.args
        if condition.op == "finite" and args[0].op in ("E", "conditional"):
            self._note(args[0].args[0], Fraction(1))
        elif condition.op == "==" or (condition.op == "<=" and args[0].op in _SIZES and power_in(args[0])):
            self._note(args[0], self.of(args[1]))
        else:
            is_between = condition.op == "and" and [part.op for part in args] == ["<=", "<="]
            require(is_between and args[0].args[1] is args[1].args[0], "this says nothing of a size")
            self._note(args[0].args[1], max(self.of(args[0].args[0]), self.of(args[1].args[1])))

    def _note(self, term: Term, weight: Weight) -> None:
        normal = self._sequent.normal(term)
        self._known[normal] = min(weight, self._known.get(normal, inf))
        if power := power_in(term):
            self._note(power[0], weight / power[1])

    def of(self, term: Term) -> Weight:
        if not term.random:
            return Fraction(0)
        return min(self._known.get(self._sequent.normal(term), inf), self._by_parts(term))

    def _by_parts(self, term: Term) -> Weight:
        op, args = term.op, term.args
        if op in _BOUNDED:
            return Fraction(0)
        if power := power_in(term):
            return self.of(power[0]) * power[1]
        if op in _LINEAR:
            return max(map(self.of, args[::2] if op == "piecewise" else args))
        if op in ("mul", "dot", "outer"):
            return sum(map(self.of, args), Fraction(0))
        if op in ("div", "index") and not any(arg.random for arg in args[1:]):
            return self.of(args[0])
        if op == "sqrt":
            return self.of(args[0]) / 2
        if op in ("exp", "sinh", "cosh", "conditional"):
            weight = self.of(args[0])
            return weight if weight <= (op == "conditional") else inf
        return inf


class Integrable(Inference, frozen=True):
    """The goal is that a mean exists, and it does by what some conditions say of sizes, each in its turn."""

    body: Term  # the goal's, in any spelling that has the same normal form
    conditions: tuple[Term, ...]

    def premises(self, sequent: Sequent) -> list[Sequent]:
        goal, weights = sequent.goal, MomentWeights(sequent)
        require(goal.op == "finite" and goal.args[0].op in ("E", "conditional"), "the goal is not about a mean")
        require(sequent.normal(self.body) is sequent.normal(goal.args[0].args[0]), "not the goal")
        for condition in self.conditions:
            weights.learn(condition)
        require(weights.of(self.body) <= 1, "the mean need not exist")
        return [sequent.showing(all_of(*(each for each in self.conditions if not sequent.has(each))))]
