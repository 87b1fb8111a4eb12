"""Sums and integrals, argued from what holds at each place in their range."""

from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.ranges import inside, limit_at
from lemmacheck.verify.trusted.kernel.step import Step, require, require_terms
from lemmacheck.verify.trusted.terms.calculus import is_continuous, undefined
from lemmacheck.verify.trusted.terms.doubt import Doubt, either
from lemmacheck.verify.trusted.terms.logic import FALSE, at_most, equal, is_integer, less, negate, unequal
from lemmacheck.verify.trusted.terms.tree import (
    OO,
    ZERO,
    Expr,
    is_infinite,
    needed_arguments,
    node,
    substitute,
    subterms,
    total,
)


class Telescoping(Step, frozen=True):
    """A sum of F(k + 1) - F(k) is a difference of two values of F. It also shows that the sum has a value."""

    term: Expr
    primitive: Expr  # F, in the fresh variable
    x: Expr

    def value(self, case: Case) -> tuple[Expr, Doubt]:
        """The sum, and where that may be undefined."""
        require_terms(self.primitive)
        require(self.term.op == "sum" and not is_infinite(self.term.args[2]), "not a sum with a first term")
        lower, upper = self.term.args[2:]
        first = substitute(self.primitive, {self.x: lower})
        if not is_infinite(upper):
            last = substitute(self.primitive, {self.x: upper + 1})
            return node("add", last, -first), either(undefined(first), less(upper + 1, lower))
        require(is_continuous(self.primitive, self.x), "the primitive is not built from continuous functions")
        last, needed = limit_at(case, self.primitive, self.x, OO, -1, 3)
        require(not is_infinite(last), "the series diverges")
        return node("add", last, -first), either(*map(undefined, (first, *needed)))

    def subcases(self, case: Case) -> list[Case]:
        within = inside(case, self.term, self.x)
        value, gaps = self.value(case)
        body, bound, *ends = self.term.args
        finite = [end for end in ends if not is_infinite(end)]
        fixed = [part for part in subterms(self.primitive, into=needed_arguments) if self.x not in part.free]
        summand = substitute(body, {bound: self.x})
        rise = node("add", substitute(self.primitive, {self.x: self.x + 1}), -self.primitive)
        mismatch = FALSE if simplify(node("add", rise, -summand), within) is ZERO else unequal(rise, summand)
        return [
            case.adding(either(case.undefined(*finite, *fixed), *(negate(is_integer(end)) for end in finite), gaps)),
            within.adding(either(undefined(rise), undefined(summand), mismatch)),
            case.replacing({node("singular", self.term): FALSE, self.term: value}),
        ]


class Termwise(Step, frozen=True):
    """A body that is below another throughout the range has the smaller sum or integral."""

    term: Expr
    other: Expr  # a body, in the fresh variable
    x: Expr
    side: int  # 1 if the other is above
    strict: bool

    @property
    def compared(self) -> Expr:
        return node(self.term.op, self.other, self.x, *self.term.args[2:])

    def subcases(self, case: Case) -> list[Case]:
        require_terms(self.other)
        require(self.term in case.defined and self.side in (1, -1), "not a term that the facts need")
        within = inside(case, self.term, self.x)
        body, bound, lower, upper = self.term.args
        mine, below = substitute(body, {bound: self.x}), less if self.strict else at_most
        too_short = (at_most if self.strict and self.term.op == "integral" else less)(upper, lower)
        may_be_short = (self.strict or self.term.op == "integral") and not (is_infinite(lower) or is_infinite(upper))
        fails = negate(below(*(mine, self.other)[:: self.side]))
        return [
            case.adding(either(undefined(self.compared), too_short if may_be_short else FALSE)),
            within.adding(either(undefined(mine), undefined(self.other), fails)),
            case.adding(below(*(self.term, self.compared)[:: self.side])),
        ]


class Dominated(Step, frozen=True):
    """A sum or integral has a value if its body is no larger in size than one whose sum or integral has."""

    fact: Expr
    other: Expr  # a body, in the fresh variable
    x: Expr

    def subcases(self, case: Case) -> list[Case]:
        require_terms(self.other)
        require(self.fact in case.facts and self.fact.op == "singular", "not a singularity among the facts")
        term, rest = self.fact.args[0], case.without(self.fact)
        require(self.x not in case.variables, "the variable is not fresh")
        within = inside(rest, term, self.x)
        body, bound, lower, upper = term.args
        require(term.op == "sum" or is_continuous(body, bound), "the integrand may jump")
        mine = substitute(body, {bound: self.x})
        backwards = FALSE if is_infinite(lower) or is_infinite(upper) else at_most(upper, lower)
        return [
            rest.adding(either(undefined(node(term.op, self.other, self.x, lower, upper)), backwards)),
            within.adding(either(undefined(mine), undefined(self.other), less(self.other, node("abs", mine)))),
        ]


class Linearity(Step, frozen=True):
    """A body that is a combination of others throughout the range has that combination of their sums or integrals.
    It also shows that the term has a value."""

    term: Expr
    parts: tuple[tuple[Expr, Expr], ...]  # each a weight, and a body in the fresh variable
    x: Expr

    @property
    def value(self) -> Expr:
        op, ends = self.term.op, self.term.args[2:]
        return total([node("mul", weight, node(op, body, self.x, *ends)) for weight, body in self.parts])

    def subcases(self, case: Case) -> list[Case]:
        require_terms(*(term for part in self.parts for term in part))
        require(self.parts and not any(self.x in weight.free for weight, _ in self.parts), "not a combination")
        ranges = [inside(case, self.term, self.x)]
        body, bound, lower, upper = self.term.args
        mine, theirs = substitute(body, {bound: self.x}), total([node("mul", *part) for part in self.parts])
        gaps = case.undefined(self.value)
        if self.term.op == "integral" and not is_infinite(lower) and not is_infinite(upper):
            ranges.append(inside(case, node("integral", body, bound, upper, lower), self.x))
            gaps = either(gaps, undefined(substitute(body, {bound: lower})).within(equal(lower, upper)))
        return [
            case.adding(gaps),
            *(within.adding(either(undefined(mine), undefined(theirs), unequal(mine, theirs))) for within in ranges),
            case.replacing({node("singular", self.term): FALSE, self.term: self.value}),
        ]
