"""Tails of series, whose first index varies."""

from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.ranges import inside, limit_at
from lemmacheck.verify.trusted.kernel.step import Step, require, require_terms
from lemmacheck.verify.trusted.terms.calculus import undefined, untrue
from lemmacheck.verify.trusted.terms.doubt import either
from lemmacheck.verify.trusted.terms.logic import FALSE, all_of, at_most, is_integer, less, literal, negate, unequal
from lemmacheck.verify.trusted.terms.tree import ONE, OO, Expr, is_infinite, node, substitute


class FirstTerm(Step, frozen=True):
    """A series is its first term and the rest."""

    term: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.term.op == "sum" and self.term in case.defined, "not a sum that the facts need")
        body, bound, lower, upper = self.term.args
        require(upper is OO and not is_infinite(lower), "not a series")
        rest = node("sum", body, bound, lower + 1, OO)
        return [case.replacing({self.term: node("add", substitute(body, {bound: lower}), rest)})]


class EarlierStart(Step, frozen=True):
    """A series has a value if it has one from an earlier index."""

    fact: Expr
    start: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.fact in case.facts and self.fact.op == "singular", "not a singularity among the facts")
        require_terms(self.start)
        op, (body, bound, lower, upper) = self.fact.args[0].op, self.fact.args[0].args
        require(op == "sum" and upper is OO and not is_infinite(lower), "not a series")
        misplaced = either(case.undefined(lower), negate(is_integer(lower)), less(lower, self.start))
        return [case.without(self.fact).adding(either(misplaced, undefined(node(op, body, bound, self.start, OO))))]


class RatioTest(Step, frozen=True):
    """A sum is its first term times some share between `low` and `high`.

    A term and those after it add up to that term times 1 + ratio * (the share of the next). So a range that holds 1,
    and that each such map sends into itself, holds the share of every partial sum.
    """

    term: Expr
    ratio: Expr  # of the next term to that at x
    low: Expr
    high: Expr
    x: Expr  # fresh; the share in the last subcase

    @property
    def value(self) -> Expr:
        body, bound, lower, _ = self.term.args
        return node("mul", self.x, substitute(body, {bound: lower}))

    def subcases(self, case: Case) -> list[Case]:
        x, ends = self.x, (self.low, self.high)
        require_terms(self.ratio, *ends)
        require(self.term.op == "sum" and self.term in case.defined, "not a sum that the facts need")
        body, bound, lower, upper = self.term.args
        require(not is_infinite(lower), "not a sum with a first term")
        require(not any(x in end.free for end in ends), "a constant holds the index")
        within = inside(case, self.term, x)

        def in_range(share: Expr) -> Expr:
            return all_of(at_most(self.low, share), at_most(share, self.high))

        first, now, after = (substitute(body, {bound: place}) for place in (lower, x, x + 1))
        empty = FALSE if upper is OO else all_of(less(upper, lower), less(0, self.low))
        return [
            case.adding(either(case.undefined(first), untrue(in_range(ONE), case.defined), empty)),
            within.adding(
                either(undefined(after), undefined(self.ratio), unequal(after, node("mul", self.ratio, now)))
            ),
            within.adding(either(*(negate(in_range(1 + self.ratio * end)) for end in ends))),
            case.replacing({self.term: self.value}).adding(in_range(x)),
        ]


class Eventually(Step, frozen=True):
    """A function that is negative at n but not in the limit rises in one of the unit steps from n: in the last
    subcases, that from n."""

    fact: Expr
    n: Expr
    limit_order: int

    def subcases(self, case: Case) -> list[Case]:
        n, function = self.n, self.fact.args[0]
        require(self.fact in case.facts and self.fact.op in ("lt0", "le0"), "not an inequality among the facts")
        require(n.op == "var", "not a variable")
        value, needed = limit_at(case, function, n, OO, -1, self.limit_order)
        require(not is_infinite(value), "the limit is infinite")
        is_whole = is_integer(n) in case.facts
        starts = ((less if strict and not is_whole else at_most)(start, n) for start, strict in case.bounds(n, -1))
        later = case.projected(n).adding(*[is_integer(n)] * is_whole, *starts)
        following = substitute(function, {n: n + 1})
        return [
            case.adding(either(case.undefined(*needed), literal("lt0", value))),
            later.adding(undefined(following)),
            later.adding(literal(self.fact.op, node("add", function, -following))),
        ]
