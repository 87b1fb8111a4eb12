"""The best value of an unknown lies between one that serves and an edge beyond which none does."""

from typing import NamedTuple, overload

from lemmacheck.verify.trusted.derivation.sorted_conclusion import AnyConclusion, AnyProblem, AnySupport, conclude_any
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem, conjuncts
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.terms.logic import less
from lemmacheck.verify.trusted.terms.tree import Expr, variable
from lemmacheck.verify.trusted.terms.well_formed import sort_of
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.lowering import NotScalar, meaning
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import Term


class Bracket(NamedTuple):
    """Evidence that the best value lies between an edge and a value that serves."""

    side: int  # of the edge on which the values that serve lie: 1 if the least is best, and -1 if the greatest is
    edge: Expr
    serves: AnySupport
    fails: AnySupport


class Enclosure(NamedTuple):
    """The infimum or supremum of the values that serve is `edge`, `safe`, or between them."""

    side: int
    edge: Expr
    safe: Expr
    serves: AnyConclusion
    fails: AnyConclusion

    @property
    def bracket(self) -> Bracket:
        return Bracket(self.side, self.edge, self.serves.evidence, self.fails.evidence)


@overload
def beyond(problem: Problem, side: int, edge: Expr) -> Problem: ...
@overload
def beyond(problem: SortedProblem, side: int, edge: Expr) -> SortedProblem: ...
def beyond(problem: AnyProblem, side: int, edge: Expr) -> AnyProblem:
    """That a value better than the edge serves."""
    require(len(problem.unknowns) == 1 and not problem.unknowns[0].depends, "not a problem about one constant")
    require(side in (1, -1) and sort_of(edge) == "term" and not edge.free, "not an edge")
    if isinstance(problem, SortedProblem):
        bound = plain(lifted(less(*(variable(problem.unknowns[0].name.name), edge)[::side])))
        return problem._replace(requirements=(*problem.requirements, bound))
    better = less(*(problem.unknowns[0].name, edge)[::side])
    return problem.assuming(better)._replace(requirements=conjuncts(*problem.requirements, better))


def _in_kernel_form(value: Term) -> Expr:
    try:
        return meaning(value)
    except NotScalar:
        raise Rejected("the value that serves is not a number") from None


def enclose(problem: AnyProblem, bracket: Bracket) -> Enclosure:
    fails = conclude_any(beyond(problem, bracket.side, bracket.edge), bracket.fails)
    require(fails.status == "refuted", "a better value was not ruled out")
    serves = conclude_any(problem, bracket.serves)
    require(serves.chosen, "no value was shown to serve")
    (safe,) = serves.chosen.values()
    return Enclosure(
        bracket.side, bracket.edge, safe if isinstance(safe, Expr) else _in_kernel_form(safe), serves, fails
    )
