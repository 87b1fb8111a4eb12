"""Tails of series, whose first index varies."""

from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.ranges import limit_at
from lemmacheck.verify.trusted.kernel.step import Step, require, require_terms
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.doubt import either
from lemmacheck.verify.trusted.terms.logic import at_most, is_integer, less, literal, negate
from lemmacheck.verify.trusted.terms.tree import OO, Expr, is_infinite, node, substitute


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


class Eventually(Step, frozen=True):
    """A sequence that is negative at n but not in the limit rises at a later index: n in the last subcases."""

    fact: Expr
    n: Expr
    limit_order: int

    def subcases(self, case: Case) -> list[Case]:
        n, function = self.n, self.fact.args[0]
        require(self.fact in case.facts and self.fact.op in ("lt0", "le0"), "not an inequality among the facts")
        require(n.op == "var" and is_integer(n) in case.facts, "not an integer variable")
        value, needed = limit_at(case, function, n, OO, -1, self.limit_order)
        require(not is_infinite(value), "the limit is infinite")
        later = case.projected(n).adding(is_integer(n), *(at_most(start.value, n) for start in case.bounds(n, -1)))
        following = substitute(function, {n: n + 1})
        return [
            case.adding(either(case.undefined(*needed), literal("lt0", value))),
            later.adding(undefined(following)),
            later.adding(literal(self.fact.op, node("add", function, -following))),
        ]
