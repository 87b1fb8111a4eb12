"""Splitting into cases, forgetting, and lemmas."""

from lemmacheck.verify.trusted.kernel.case import Case, case_of
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.kernel.step import Rejected, Step, require, require_terms
from lemmacheck.verify.trusted.terms.calculus import undefined, untrue
from lemmacheck.verify.trusted.terms.doubt import either
from lemmacheck.verify.trusted.terms.functions import branches
from lemmacheck.verify.trusted.terms.logic import literals, negate
from lemmacheck.verify.trusted.terms.tree import Expr, substitute


def require_negatable(formula: Expr) -> None:
    require(all(part.op != "singular" for part in literals(formula)), "the formula has no negation")


class Evident(Step, frozen=True):
    """The ranges that the facts give their terms already clash."""

    def subcases(self, case: Case) -> list[Case]:
        require(case.is_evidently_empty, "the facts do not evidently clash")
        return []


class Evaluate(Step, frozen=True):
    """A fact without variables is not true."""

    fact: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.fact in case.facts and not self.fact.free, "not a fact without variables")
        try:
            require(not Point().holds(self.fact), "the fact is true")
        except Undefined:
            pass
        except Undecided:
            raise Rejected("the fact could not be decided") from None
        return []


class Cases(Step, frozen=True):
    """One side of a disjunction is true."""

    fact: Expr

    def subcases(self, case: Case) -> list[Case]:
        require(self.fact in case.facts and self.fact.op == "or", "not a disjunction among the facts")
        return [case.without(self.fact).adding(side) for side in self.fact.args]


class Cut(Step, frozen=True):
    """A formula is undefined, false or true."""

    formula: Expr

    def subcases(self, case: Case) -> list[Case]:
        require_negatable(self.formula)
        return [case.adding(fact) for fact in (case.undefined(self.formula), negate(self.formula), self.formula)]


class Branch(Step, frozen=True):
    """A term such as abs(u) or max(u, v) is undefined, or equals one of its branches."""

    term: Expr

    def subcases(self, case: Case) -> list[Case]:
        options = branches(self.term)
        if options is None:
            raise Rejected("the term has no branches")
        taken = [case.replacing({self.term: value}).adding(condition) for condition, value in options]
        return [case.adding(case.undefined(self.term)), *taken]


class Forget(Step, frozen=True):
    """Fewer facts, and fewer variables, leave more points."""

    facts: tuple[Expr, ...] = ()
    variables: tuple[Expr, ...] = ()

    def subcases(self, case: Case) -> list[Case]:
        case = case_of(fact for fact in case.facts if fact not in self.facts)
        for x in self.variables:
            require(x.op == "var", "only a variable can be forgotten")
            case = case.projected(x)
        return [case]


def failure_of(givens: Expr, conclusion: Expr) -> Case:
    """A case that has a point if the lemma is false. It may have one if the lemma is true, too."""
    return case_of([givens, untrue(conclusion)])


class Lemma(Step, frozen=True):
    """Either a lemma fails somewhere, or it holds at the terms given for its variables."""

    givens: Expr
    conclusion: Expr
    instance: tuple[tuple[Expr, Expr], ...]

    def subcases(self, case: Case) -> list[Case]:
        require_negatable(self.givens)
        require_negatable(self.conclusion)
        values = dict(self.instance)
        require_terms(*values.values())
        require(all(name.op == "var" for name in values), "only variables can be instantiated")
        givens, conclusion = (substitute(formula, values) for formula in (self.givens, self.conclusion))
        inapplicable = either(case.undefined(*values.values()), negate(givens), undefined(givens, case.defined))
        return [failure_of(self.givens, self.conclusion), case.adding(inapplicable), case.adding(conclusion)]
