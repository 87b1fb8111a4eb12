"""Checks a derivation about a claim with sorts. Its goals are further such claims, and ordinary problems."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from flint import ctx

from lemmacheck.verify.trusted.derivation.conclusion import (
    ALWAYS_TRUSTED,
    Conclusion,
    Support,
    conclude,
    verdict_of,
)
from lemmacheck.verify.trusted.kernel.case import PRECISION
from lemmacheck.verify.trusted.kernel.reductions.problem import Goal, Problem, Status
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.theories.deduction import Deduction
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.problem import Shown, SortedGoal, SortedProblem, SortedReduction
from lemmacheck.verify.trusted.theories.reductions import GivensClash, GivensMet, Pick
from lemmacheck.verify.trusted.written.tree import Symbol, Term

SORTED_REDUCTIONS: tuple[type[SortedReduction], ...] = (Deduction, Example, GivensMet, GivensClash, Pick)


class SortedDerivation(NamedTuple):
    reduction: SortedReduction
    parts: tuple[AnySupport, ...]  # for each goal


class SortedConclusion(NamedTuple):
    problem: SortedProblem
    status: Status
    ground: SortedReduction
    parts: tuple[AnyConclusion, ...] = ()

    @property
    def verdict(self) -> Literal["proved", "refuted", "ill-posed", "unknown"]:
        return verdict_of(self.status)

    @property
    def evidence(self) -> SortedDerivation:
        return SortedDerivation(self.ground, tuple(part.evidence for part in self.parts))

    @property
    def witness(self) -> list[Shown] | None:
        last = self.parts[-1] if self.parts else None
        return self.ground.witness(self.problem, last.witness if isinstance(last, Conclusion) else None)

    @property
    def chosen(self) -> dict[Symbol, Term]:
        """The values of the unknowns with which the problem is proved."""
        values = self.ground.values if isinstance(self.ground, Pick) else ()
        return {unknown.name: value for unknown, value in zip(self.problem.unknowns, values, strict=False)}

    @property
    def trusted(self) -> list[str]:
        """All that it rests on, as a record lists it."""
        inner = (item for part in self.parts for item in part.trusted)
        return list(dict.fromkeys([*ALWAYS_TRUSTED, *self.ground.trusted(self.problem), *inner]))

    def walk(self) -> Iterator[AnyConclusion]:
        yield self
        for part in self.parts:
            yield from part.walk()


AnyProblem = Problem | SortedProblem
AnySupport = Support | SortedDerivation
AnyConclusion = Conclusion | SortedConclusion


def sorted_goals_of(problem: SortedProblem, reduction: SortedReduction) -> Sequence[Goal | SortedGoal]:
    require(type(reduction) in SORTED_REDUCTIONS, "not a reduction")
    try:
        with ctx.workprec(PRECISION):
            return reduction.goals(problem)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise Rejected(f"the reduction could not be carried out: {error!r}") from error


def conclude_sorted(problem: SortedProblem, evidence: AnySupport) -> SortedConclusion:
    """Raises Rejected unless the evidence settles the problem."""
    if not isinstance(evidence, SortedDerivation):
        raise Rejected("the evidence is about real numbers alone")
    goals = sorted_goals_of(problem, evidence.reduction)
    require(len(goals) == len(evidence.parts), "a goal has no evidence")
    parts = tuple(conclude_any(goal.problem, part) for goal, part in zip(goals, evidence.parts, strict=True))
    for goal, part in zip(goals, parts, strict=True):
        require(part.status in goal.accepted, f"a goal's status is {part.status}")
    status = evidence.reduction.status(parts[-1].status if parts else "holds")
    return SortedConclusion(problem, status, evidence.reduction, parts)


def conclude_any(problem: AnyProblem, evidence: AnySupport) -> AnyConclusion:
    if isinstance(problem, SortedProblem):
        return conclude_sorted(problem, evidence)
    if isinstance(evidence, SortedDerivation):
        raise Rejected("the evidence is about a claim with sorts")
    return conclude(problem, evidence)
