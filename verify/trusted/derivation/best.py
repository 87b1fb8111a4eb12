"""The best value of an unknown lies between one that serves and an edge beyond which none does."""

from typing import NamedTuple

from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, Derivation, conclude
from lemmacheck.verify.trusted.kernel.core import Evidence
from lemmacheck.verify.trusted.kernel.reductions.existence import Choose
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.terms.logic import less
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.terms.well_formed import sort_of


class Bracket(NamedTuple):
    """Plain data."""

    side: int  # of the edge on which the values that serve lie: 1 if the least is best, and -1 if the greatest is
    edge: Expr
    serves: Derivation | Evidence
    fails: Derivation | Evidence


class Enclosure(NamedTuple):
    """The infimum or supremum of the values that serve is `edge`, `safe`, or between them."""

    side: int
    edge: Expr
    safe: Expr
    serves: Conclusion
    fails: Conclusion


def beyond(problem: Problem, side: int, edge: Expr) -> Problem:
    """That a value better than the edge serves."""
    require(len(problem.unknowns) == 1 and not problem.unknowns[0].depends, "not a problem about one constant")
    require(side in (1, -1) and sort_of(edge) == "term" and not edge.free, "not an edge")
    better = less(*(problem.unknowns[0].name, edge)[::side])
    return problem.stating([*problem.statement.givens, better], problem.statement.links)


def enclose(problem: Problem, bracket: Bracket) -> Enclosure:
    fails = conclude(beyond(problem, bracket.side, bracket.edge), bracket.fails)
    require(fails.status == "refuted", "a better value was not ruled out")
    serves = conclude(problem, bracket.serves)
    if not isinstance(serves.ground, Choose):
        raise Rejected("no value was shown to serve")
    (safe,) = dict(serves.ground.values).values()
    return Enclosure(bracket.side, bracket.edge, safe, serves, fails)
