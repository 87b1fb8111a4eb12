"""Replacing facts and terms by equal ones."""

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.trusted.kernel.algebra.identities import factorise, simplify
from lemmacheck.verify.trusted.kernel.algebra.normal_form import TooHard
from lemmacheck.verify.trusted.kernel.case import Case, affine
from lemmacheck.verify.trusted.kernel.step import Rejected, Step, require, require_terms
from lemmacheck.verify.trusted.terms.calculus import untrue
from lemmacheck.verify.trusted.terms.doubt import either
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.logic import FALSE, SIGNS, TRUE, all_of, any_of, equal, less, literal, unequal
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, node, product, substitute, total


def _factored(fact: Expr, others: Case) -> Expr:
    """The fact with the factors of known sign, and even powers, taken out."""
    coefficient, factors = factorise(fact.args[0], others)
    if coefficient == 0:
        return literal(fact.op, ZERO)
    signed, nonzero, may_vanish = [], [], []
    for term, power, signs in sorted(factors, key=lambda factor: factor[0].order):
        if fact.op in ("lt0", "le0") and power.p % 2 and not signs <= interval.NONNEGATIVE:
            signed.append(term)
            if power < 0 and fact.op == "le0":
                nonzero.append(unequal(term, 0))
        elif 0 in signs:
            if power < 0 or fact.op in ("lt0", "ne0"):
                nonzero.append(less(0, term) if signs <= interval.NONNEGATIVE else unequal(term, 0))
            else:
                may_vanish.append(equal(term, 0))
    rest = product(signed) if coefficient > 0 else -product(signed)
    if len(signed) == 1 and coefficient < 0 and signed[0].op == "add":
        rest = total([-part for part in signed[0].args])
    return all_of(*nonzero, any_of(*may_vanish, literal(fact.op, rest)))


class Simplify(Step, frozen=True):
    """A fact is brought to its normal form, with the help of the other facts."""

    fact: Expr

    def subcases(self, case: Case) -> list[Case]:
        fact = self.fact
        require(fact in case.facts and fact.op in (*SIGNS, "integer", "fractional"), "not a literal among the facts")
        others = case.without(fact)
        if others.is_evidently_empty:
            return []
        if fact.op not in SIGNS:
            return [others.adding(literal(fact.op, simplify(fact.args[0], others)))]
        try:
            return [others.adding(_factored(fact, others))]
        except TooHard:
            raise Rejected("the normal form is out of reach") from None


class Replace(Step, frozen=True):
    """Two terms are not both defined, or differ, or one may stand for the other."""

    old: Expr
    new: Expr

    def subcases(self, case: Case) -> list[Case]:
        require_terms(self.old, self.new)
        same = simplify(self.old - self.new, case) is ZERO
        return [
            case.adding(case.undefined(self.old, self.new)),
            case.adding(FALSE if same else unequal(self.old, self.new)),
            case.replacing({self.old: self.new}),
        ]


def solution(case: Case, fact: Expr, x: Expr) -> Expr | None:
    """The value that a fact forces on a variable, if its term is zero throughout the case and is a line in x."""
    if fact.op not in ("eq0", "le0") or x.op != "var" or case.signs(fact.args[0]) != interval.ZERO:
        return None
    line, others = affine(fact.args[0], x), case.without(fact)
    return simplify(-line[1] / line[0], others) if line and 0 not in others.signs(line[0]) else None


class Solve(Step, frozen=True):
    """An equation gives a variable's value."""

    fact: Expr
    x: Expr

    def subcases(self, case: Case) -> list[Case]:
        value = solution(case, self.fact, self.x) if self.fact in case.facts else None
        if value is None:
            raise Rejected("the fact does not give the variable's value")
        return [case.without(self.fact).replacing({self.x: value})]


class ChangeVariable(Step, frozen=True):
    """A fresh variable is given a value, through which an old variable can be written."""

    old: Expr
    through_new: Expr
    new: Expr
    value: Expr
    fact: Expr = TRUE  # about the new variable, such as its sign

    def subcases(self, case: Case) -> list[Case]:
        require_terms(self.through_new, self.value)
        require(self.old.op == self.new.op == "var", "only variables can be changed")
        require(self.new not in case.variables | self.value.free, "the new variable is not fresh")
        require(self.fact.op in SIGNS or self.fact is TRUE, "the fact is not a comparison")
        round_trip, fact = (substitute(part, {self.new: self.value}) for part in (self.through_new, self.fact))
        require(simplify(round_trip - self.old, case) is ZERO, "the change does not give the old variable back")
        return [
            case.adding(either(case.undefined(self.value, round_trip), untrue(fact, case.defined))),
            case.replacing({self.old: self.through_new}).adding(self.fact),
        ]


class Increasing(Step, frozen=True):
    """A strictly increasing function is applied to both sides of a fact: a named one, or a positive power."""

    fact: Expr
    left: Expr
    right: Expr
    function: str
    exponent: Expr = ZERO

    def subcases(self, case: Case) -> list[Case]:
        require(self.fact in case.facts and self.fact.op in SIGNS, "not a comparison among the facts")
        require(simplify(self.left - self.right - self.fact.args[0], case) is ZERO, "these are not the fact's sides")
        sides = self.left, self.right
        if self.function == "pow":
            require(self.exponent.op == "num" and self.exponent.value > 0, "the power is not a positive number")
            left, right = (node("pow", side, self.exponent) for side in sides)
            outside = any_of(*(less(side, 0) for side in sides))
        else:
            require(self.function in FUNCTIONS and FUNCTIONS[self.function].rising, "the function does not increase")
            left, right = (node(self.function, side) for side in sides)
            outside = FALSE
        return [
            case.adding(either(case.undefined(left, right), outside)),
            case.without(self.fact).adding(literal(self.fact.op, left - right)),
        ]


class Combine(Step, frozen=True):
    """Facts are added up, each with a multiplier. TRUE stands for the fact -1 < 0, which squares multiply."""

    parts: tuple[tuple[Expr, Expr], ...]

    def subcases(self, case: Case) -> list[Case]:
        terms, strict = [], False
        for multiplier, fact in self.parts:
            require(fact is TRUE or (fact in case.facts and fact.op in ("lt0", "le0", "eq0")), "not a fact to add")
            signs = case.signs(multiplier)
            require(fact.op == "eq0" or signs <= interval.NONNEGATIVE, "a multiplier may be negative")
            terms.append(-multiplier if fact is TRUE else multiplier * fact.args[0])
            strict |= fact.op not in ("le0", "eq0") and 0 not in signs
        return [
            case.adding(case.undefined(*(multiplier for multiplier, _ in self.parts))),
            case.adding(literal("lt0" if strict else "le0", total(terms))),
        ]
