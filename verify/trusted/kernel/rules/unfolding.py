"""Opening derivatives, sums, products and integrals, and induction."""

from itertools import pairwise

from flint import arb

from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, NoExpansion
from lemmacheck.verify.trusted.kernel.enclose.scales import Scale
from lemmacheck.verify.trusted.kernel.rules.ranges import inside, limit_at
from lemmacheck.verify.trusted.kernel.step import Rejected, Step, require, require_terms
from lemmacheck.verify.trusted.terms.calculus import (
    NoDerivative,
    derivative,
    is_continuous,
    rough,
    undefined,
    untrue,
    written_out,
)
from lemmacheck.verify.trusted.terms.doubt import Doubt, either
from lemmacheck.verify.trusted.terms.logic import (
    FALSE,
    all_of,
    at_most,
    is_integer,
    less,
    literals,
    negate,
    unequal,
)
from lemmacheck.verify.trusted.terms.tree import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Expr,
    is_infinite,
    needed_arguments,
    node,
    substitute,
    subterms,
)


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
        return [case.adding(either(undefined(self.term), undefined(formula))), case.replacing({self.term: formula})]


class Singularity(Step, frozen=True):
    """A sum, product or integral of a continuous body that cannot diverge, yet has no value, has a place to blame."""

    fact: Expr
    place: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.fact in case.facts and self.fact.op == "singular", "not a singularity among the facts")
        require(self.place.op == "var" and self.place not in case.variables, "the place is not a fresh variable")
        op, (body, bound, lower, upper) = self.fact.args[0].op, self.fact.args[0].args
        require(op != "rootof" and not is_infinite(lower) and upper is not MINUS_OO, "the range has no finite start")
        require(upper is not OO or (op != "product" and _decays(case, body, bound)), "it may diverge")
        finite = [lower] if upper is OO else [lower, upper]
        gap = undefined(substitute(body, {bound: self.place}))
        inside = all_of(at_most(lower, self.place), *(at_most(self.place, end) for end in finite[1:]))
        if op == "integral":
            require(is_continuous(body, bound), "the integrand may jump")
            backwards = [gap.within(at_most(end, self.place), at_most(self.place, lower)) for end in finite[1:]]
            reasons: list[Expr | Doubt] = [gap.within(inside), *backwards]
        else:
            reasons = [*(negate(is_integer(end)) for end in finite), gap.within(is_integer(self.place), inside)]
        return [case.without(self.fact).adding(reason) for reason in (case.undefined(*finite), *reasons)]


def _decays(case: Case, body: Expr, bound: Expr) -> bool:
    """Whether, at each point of the case where the body is defined, it falls like t^-p for some p > 1."""
    parameters = Evaluator({x: case.enclose(x) for x in body.free - bound.free})
    fixed = subterms(body, into=lambda part: part.args if bound in part.free else ())
    if not all(bound in part.free or is_infinite(part) or parameters.is_defined(part) for part in fixed):
        return False
    try:
        expander = Expander(bound, OO, -1, arb((1, 40)), 1, parameters)
        value = expander.expand(body)
    except NoExpansion:
        return False
    scales = [*value.terms, *(value.rest or ())[:1]]
    falling = all(expander.scales.trend(Scale(scale.power + 1, 0, scale.growth)) == -1 for scale in scales)
    return falling and (not value.rest or value.rest[1].is_bounded)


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


class SplitRange(Step, frozen=True):
    """An integral or sum is what it is over another range, with the difference made up."""

    term: Expr
    stop: Expr  # the new upper limit

    def subcases(self, case: Case) -> list[Case]:
        require(self.term.op in ("sum", "integral"), "not a sum or an integral")
        op, (body, bound, lower, upper) = self.term.op, self.term.args
        whole, singular = node(op, body, bound, lower, self.stop), node("singular", self.term)
        if op == "integral":
            require_terms(self.stop)
            rest = node(op, body, bound, self.stop, upper)
            gaps = either(undefined(whole), undefined(rest))
            if singular in case.facts:
                # If both parts have a value, so has the integral, unless its body is undefined where they meet.
                return [case.without(singular).adding(either(gaps, undefined(substitute(body, {bound: self.stop}))))]
            require(self.term in case.defined, "not an integral that the facts need")
            return [case.adding(gaps), case.replacing({self.term: node("add", whole, rest)})]
        require(self.term in case.defined and self.stop is OO and upper is not OO, "not a finite sum that is needed")
        return [
            case.adding(either(undefined(whole), less(upper + 1, lower))),
            case.replacing({self.term: whole - node(op, body, bound, upper + 1, OO)}),
        ]


class Reversed(Step, frozen=True):
    """An integral is the negative of the one with its limits exchanged, and has a value just where that one has."""

    term: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.term.op == "integral", "not an integral")
        body, bound, lower, upper = self.term.args
        mirror = node("integral", body, bound, upper, lower)
        return [case.replacing({node("singular", self.term): node("singular", mirror), self.term: -mirror})]


class WiderRange(Step, frozen=True):
    """An integral has a value if it has one over a range that contains its own."""

    fact: Expr
    lower: Expr
    upper: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.fact in case.facts and self.fact.op == "singular", "not a singularity among the facts")
        op, (body, bound, lower, upper) = self.fact.args[0].op, self.fact.args[0].args
        require(
            op == "integral" and OO not in (lower, self.lower) and MINUS_OO not in (upper, self.upper), "not a range"
        )
        ends = [self.lower, lower, upper, self.upper]
        require(all(is_infinite(wide) or not is_infinite(end) for wide, end in (ends[:2], ends[:1:-1])), "not wider")
        finite = [end for end in ends if not is_infinite(end)]
        disorder = (less(b, a) for a, b in pairwise(finite))
        wider = node(op, body, bound, self.lower, self.upper)
        return [case.without(self.fact).adding(either(case.undefined(*finite), *disorder, undefined(wider)))]


class Antiderivative(Step, frozen=True):
    """The fundamental theorem of calculus, with limits at the ends. It also shows that the integral has a value."""

    term: Expr
    primitive: Expr  # in the bound variable's place, the fresh variable
    x: Expr

    def value(self, case: Case) -> tuple[Expr, Doubt, Case]:
        """The integral, where that may be undefined, and the case of a point inside the range."""
        require_terms(self.primitive)
        lower, upper = self.term.args[2:]
        require(self.term.op == "integral", "not an integral")
        within = inside(case, self.term, self.x)
        require(is_continuous(self.primitive, self.x), "not a primitive")
        first, needed_first = limit_at(case, self.primitive, self.x, lower, 1, 3)
        last, needed_last = limit_at(case, self.primitive, self.x, upper, -1, 3)
        require(not is_infinite(first) and not is_infinite(last), "the integral diverges")
        return node("add", last, -first), either(*map(undefined, needed_first + needed_last)), within

    def subcases(self, case: Case) -> list[Case]:
        value, gaps, within = self.value(case)
        body, bound, lower, upper = self.term.args
        integrand, slope = substitute(body, {bound: self.x}), derivative(self.primitive, self.x)
        finite = [end for end in (lower, upper) if not is_infinite(end)]
        backwards = at_most(upper, lower) if len(finite) == 2 else FALSE
        fixed = [part for part in subterms(self.primitive, into=needed_arguments) if self.x not in part.free]
        mismatch = FALSE if simplify(slope - integrand, within) is ZERO else unequal(slope, integrand)
        return [
            case.adding(either(case.undefined(*finite, *fixed), backwards, gaps)),
            within.adding(either(rough(self.primitive, self.x.free), undefined(slope), undefined(integrand), mismatch)),
            case.replacing({node("singular", self.term): FALSE, self.term: value}),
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
