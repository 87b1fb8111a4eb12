"""What is known so far of a best constant: a value that serves, and an edge beyond which none does."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Generic, TypeVar

from flint import arb, fmpq

from lemmacheck.numerics.certified import decimals
from lemmacheck.numerics.certified.interval import to_rational
from lemmacheck.verify.search.quantified import families
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.trusted.derivation.best import Bracket, beyond
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.derivation.sorted_conclusion import AnyConclusion, AnyProblem
from lemmacheck.verify.trusted.kernel.reductions.existence import Choose
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.terms.tree import Expr, number

_Problem = TypeVar("_Problem", bound=AnyProblem)
_Conclusion = TypeVar("_Conclusion", bound=AnyConclusion)


def rounded(value: fmpq, digits: int, side: int) -> fmpq:
    return fmpq(*decimals.rounded(value, digits, ROUND_CEILING if side > 0 else ROUND_FLOOR).as_integer_ratio())


@dataclass
class KnownEnds(Generic[_Problem, _Conclusion]):
    """The fields after `digits` are what has been found, and stay valid if the time runs out."""

    solver: Solver
    problem: _Problem
    digits: int
    side: int = 1
    guess: Expr | None = None  # a closed form
    serves: _Conclusion | None = None
    edge: tuple[Expr, _Conclusion] | None = None
    hopeless: _Conclusion | None = None  # that no value serves, or that the problem is ill-posed

    @property
    def bracket(self) -> Bracket | None:
        if not (self.serves and self.edge):
            return None
        return Bracket(self.side, self.edge[0], self.serves.evidence, self.edge[1].evidence)


class Bracketing(KnownEnds[Problem, Conclusion]):
    @property
    def safe(self) -> Expr | None:
        return self.serves.ground.values[0][1] if self.serves and isinstance(self.serves.ground, Choose) else None

    def try_value(self, value: Expr, effort: int) -> bool:
        """Whether the value is proved to serve."""
        (name,) = self.problem.unknown_names
        found = self.solver.by(self.problem, Choose(((name, value),)), effort)
        self.serves = found or self.serves
        return found is not None

    def rule_out(self, edge: Expr, path: families.Path | None) -> bool:
        """Whether the path defeats every value that is better than the edge."""
        found = path is not None and families.along(self.solver, beyond(self.problem, self.side, edge), path, 1)
        if found:
            self.edge = edge, found
        return bool(found)

    def decimal(self, height: arb, digits: int, direction: int) -> Expr:
        """The constant for that height, rounded to the safe side (direction 1) or away from it."""
        return number(self.side * rounded(to_rational(height.mid()) or fmpq(0), digits, direction))
