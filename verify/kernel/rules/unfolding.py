"""Opening derivatives, sums, products and integrals, and induction."""

from lemmacheck.verify.kernel.case import Case
from lemmacheck.verify.kernel.rules.step import Rejected, Step, require
from lemmacheck.verify.language.calculus import NoDerivative, is_continuous, undefined, untrue, written_out
from lemmacheck.verify.language.logic import all_of, any_of, at_most, is_integer, less, literals, negate
from lemmacheck.verify.language.tree import ONE, ZERO, Expr, is_infinite, node, substitute


class Differentiate(Step, frozen=True):
    """Where its body is smooth, `diff` equals the derivative's formula."""

    term: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.term.op == "diff", "not a derivative")
        try:
            formula = written_out(self.term)
        except NoDerivative:
            raise Rejected("the derivative has no formula") from None
        # That the derivative exists does not make its body smooth, so the case's own terms are no help here.
        return [case.adding(any_of(undefined(self.term), undefined(formula))), case.replacing({self.term: formula})]


class Singularity(Step, frozen=True):
    """A finite sum or product, or an integral of a continuous body, that has no value has a place to blame."""

    fact: Expr
    place: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.fact in case.facts and self.fact.op == "singular", "not a singularity among the facts")
        require(self.place.op == "var" and self.place not in case.variables, "the place is not a fresh variable")
        op, (body, bound, lower, upper) = self.fact.args[0].op, self.fact.args[0].args
        require(op != "rootof" and not is_infinite(lower) and not is_infinite(upper), "the range is not finite")
        gap = undefined(substitute(body, {bound: self.place}))
        inside = all_of(at_most(lower, self.place), at_most(self.place, upper))
        if op == "integral":
            require(is_continuous(body, bound), "the integrand may jump")
            reasons = [all_of(inside, gap), all_of(at_most(upper, self.place), at_most(self.place, lower), gap)]
        else:
            reasons = [
                negate(is_integer(lower)),
                negate(is_integer(upper)),
                all_of(is_integer(self.place), inside, gap),
            ]
        return [case.without(self.fact).adding(reason) for reason in (case.undefined(lower, upper), *reasons)]


class LastTerm(Step, frozen=True):
    """A finite sum or product is empty, or its last term can be taken out."""

    term: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.term.op in ("sum", "product") and self.term in case.defined, "not a sum that the facts need")
        op, (body, bound, lower, upper) = self.term.op, self.term.args
        require(not is_infinite(lower) and not is_infinite(upper), "the range is not finite")
        shorter, last = node(op, body, bound, lower, upper - 1), substitute(body, {bound: upper})
        return [
            case.replacing({self.term: ZERO if op == "sum" else ONE}).adding(less(upper, lower)),
            case.replacing({self.term: node("add" if op == "sum" else "mul", shorter, last)}).adding(
                at_most(lower, upper)
            ),
        ]


class Least(Step, frozen=True):
    """Induction: with the other variables fixed, take the least integer that meets the facts. One fails just before."""

    n: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.n.op == "var" and is_integer(self.n) in case.facts, "not an integer variable")
        require(case.bounds(self.n, -1), "the variable is not bounded below")
        facts = [fact for fact in case.facts if self.n in fact.free and fact is not is_integer(self.n)]
        require(all(part.op != "singular" for fact in facts for part in literals(fact)), "a fact has no negation")
        return [case.adding(untrue(substitute(fact, {self.n: self.n - 1}))) for fact in facts]
