"""The best value of an unknown lies between one that serves and an edge beyond which none does."""

from typing import NamedTuple

from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, Support, conclude
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem, conjuncts
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.logic import less
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.terms.well_formed import sort_of


class Bracket(NamedTuple):
    """Evidence that the best value lies between an edge and a value that serves."""

    side: int  # of the edge on which the values that serve lie: 1 if the least is best, and -1 if the greatest is
    edge: Expr
    serves: Support
    fails: Support


class Enclosure(NamedTuple):
    """The infimum or supremum of the values that serve is `edge`, `safe`, or between them."""

    side: int
    edge: Expr
    safe: Expr
    serves: Conclusion
    fails: Conclusion

    @property
    def bracket(self) -> Bracket:
        return Bracket(self.side, self.edge, self.serves.evidence, self.fails.evidence)


def beyond(problem: Problem, side: int, edge: Expr) -> Problem:
    """That a value better than the edge serves."""
    require(len(problem.unknowns) == 1 and not problem.unknowns[0].depends, "not a problem about one constant")
    require(side in (1, -1) and sort_of(edge) == "term" and not edge.free, "not an edge")
    better = less(*(problem.unknowns[0].name, edge)[::side])
    return problem.assuming(better)._replace(requirements=conjuncts(*problem.requirements, better))


def enclose(problem: Problem, bracket: Bracket) -> Enclosure:
    fails = conclude(beyond(problem, bracket.side, bracket.edge), bracket.fails)
    require(fails.status == "refuted", "a better value was not ruled out")
    serves = conclude(problem, bracket.serves)
    require(serves.chosen, "no value was shown to serve")
    (safe,) = serves.chosen.values()
    return Enclosure(bracket.side, bracket.edge, safe, serves, fails)
