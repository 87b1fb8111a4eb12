"""The leaves of a deduction: a goal that follows from some facts by the kernel's reasoning about real numbers."""

from collections.abc import Collection
from contextlib import suppress

from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms import logic
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.doubt import either
from lemmacheck.verify.trusted.terms.tree import BINDERS, Expr
from lemmacheck.verify.trusted.theories.definedness import is_explicit, is_pointwise
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.written.binding import rebuilt, substitute
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.lowering import NotScalar, in_kernel_form
from lemmacheck.verify.trusted.written.operations import compare, conjuncts, make, negate
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import CONDITION, REAL, Term, variable


class Atoms:
    """Gives a real variable to each term that the kernel is not to look into. A condition holds if its variable is
    positive. The names count up, so that goals of one shape become one statement."""

    def __init__(self, hidden: Collection[Term] = (), *, is_thorough: bool = False) -> None:
        self.variables: dict[Term, Term] = {}
        self._hidden, self._is_thorough = frozenset(hidden), is_thorough
        self._done: dict[tuple[Term, bool], Term] = {}

    def _atom(self, term: Term) -> Term:
        if term.op == "!=":
            return negate(self._atom(negate(term)))
        x = self.variables.setdefault(term, variable(f"v{len(self.variables)}"))
        return compare(0, "<", x) if term.sort == CONDITION else x

    def _abstracted(self, term: Term, in_full: bool) -> Term:
        if (term, in_full) not in self._done:
            is_open = is_pointwise(term) or (
                term.op in BINDERS and (in_full or self._is_thorough) and is_explicit(term)
            )
            if term.loose or term.op == "lambda" or (is_open and (in_full or term not in self._hidden)):
                made = rebuilt(term, [self._abstracted(arg, in_full) for arg in term.args])
            else:
                made = self._atom(term)
            self._done[term, in_full] = made
        return self._done[term, in_full]

    def formula(self, term: Term) -> Expr:
        return in_kernel_form(self._abstracted(term, False))

    def written(self, expr: Expr) -> Term:
        """With each variable's term in its place again."""
        terms = {x.value: t if t.sort == REAL else make("indicator", t) for t, x in self.variables.items()}
        return substitute(plain(lifted(expr)), terms)

    def goal(self, condition: Term) -> Expr:
        """A formula that implies the condition. What the kernel finds defined exists."""
        if condition.op in ("and", "or"):
            return (logic.all_of if condition.op == "and" else logic.any_of)(*map(self.goal, condition.args))
        if condition.op not in ("real", "finite"):
            return self.formula(condition)
        (term,), ways = condition.args, [self.formula(condition)] if condition.op == "finite" else []
        is_asked = condition.op == "real" or self._is_thorough
        if is_asked and (term.op == "network" or (term.op in BINDERS and is_explicit(term))):
            with suppress(NotScalar):
                ways.append(in_kernel_form(make("real", self._abstracted(term, True))))
        return logic.any_of(*ways)


def as_givens(facts: list[Expr]) -> tuple[Expr, ...]:
    """The kernel takes a given to be defined, which a fact need not be. So each is put as "it is undefined, or true",
    unless the others show that it is defined."""
    sure: list[Expr] = []
    while facts:
        case = case_of(sure)
        ready = [fact for fact in facts if not case.may_hold(undefined(fact, case.defined))]
        if not ready:
            return (*sure, *(either(undefined(fact, case.defined), fact).cover for fact in facts))
        sure, facts = sure + ready, [fact for fact in facts if fact not in ready]
    return tuple(sure)


class Scalar(Inference, frozen=True):
    """In normal form, and with a variable for each atom, the goal follows from these facts at every outcome.

    Sums, integrals and derivatives are atoms too, unless it `is_thorough` and their bodies are explicit."""

    facts: tuple[Term, ...]
    is_thorough: bool = False
    hidden: tuple[Term, ...] = ()  # further terms, in normal form, that are to be atoms

    def premises(self, sequent: Sequent) -> list[Statement]:
        require(all(map(sequent.has, self.facts)), "not a fact")
        atoms = Atoms(self.hidden, is_thorough=self.is_thorough)
        goal = atoms.goal(sequent.normal(sequent.goal))
        facts = [atoms.formula(part) for fact in self.facts for part in conjuncts(sequent.normal(fact))]
        return [Statement(as_givens(list(dict.fromkeys(facts))), (goal,))]
