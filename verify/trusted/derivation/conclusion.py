"""Checks a derivation: a tree of reductions, with ordinary evidence for `decide` at its leaves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from flint import ctx

from lemmacheck.numerics.certified.interval import Empty
from lemmacheck.verify.trusted.kernel.case import PRECISION
from lemmacheck.verify.trusted.kernel.core import Contradiction, Decision, Evidence, decide
from lemmacheck.verify.trusted.kernel.enclose.expansion import NoExpansion
from lemmacheck.verify.trusted.kernel.reductions import arbitrary, existence, family
from lemmacheck.verify.trusted.kernel.reductions.problem import Goal, Problem, Reduction, Status
from lemmacheck.verify.trusted.kernel.step import Rejected, require

REDUCTIONS: tuple[type[Reduction], ...] = (
    existence.Choose,
    existence.Regardless,
    family.Family,
    arbitrary.Instances,
    arbitrary.Induction,
    arbitrary.Exhibit,
    arbitrary.Inhabited,
)


class Derivation(NamedTuple):
    reduction: Reduction
    parts: tuple[Derivation | Evidence, ...]  # for each goal


class Conclusion(NamedTuple):
    problem: Problem
    status: Status
    ground: Decision | Reduction
    parts: tuple[Conclusion, ...] = ()

    @property
    def verdict(self) -> Literal["proved", "refuted", "ill-posed", "unknown"]:
        if self.status == "undefined" or self.status == "empty":
            return "ill-posed"
        return "unknown" if self.status == "holds" else self.status

    @property
    def evidence(self) -> Derivation | Evidence:
        if isinstance(self.ground, Decision):
            return self.ground.evidence
        return Derivation(self.ground, tuple(part.evidence for part in self.parts))

    def walk(self) -> Iterator[Conclusion]:
        yield self
        for part in self.parts:
            yield from part.walk()


def goals_of(problem: Problem, reduction: Reduction) -> list[Goal]:
    require(type(reduction) in REDUCTIONS, "not a reduction")
    try:
        with ctx.workprec(PRECISION):
            return reduction.goals(problem)
    except (Empty, NoExpansion, LookupError, TypeError, ValueError) as error:
        raise Rejected(f"the reduction could not be carried out: {error!r}") from error


def decided(problem: Problem, decision: Decision) -> Conclusion:
    if decision.verdict != "ill-posed":
        return Conclusion(problem, decision.verdict, decision)
    return Conclusion(problem, "empty" if isinstance(decision.evidence, Contradiction) else "undefined", decision)


def conclude(problem: Problem, evidence: Derivation | Evidence) -> Conclusion:
    """Raises Rejected unless the evidence settles the problem."""
    if not isinstance(evidence, Derivation):
        require(problem.is_ordinary, "the statement has unknowns or arbitrary functions")
        return decided(problem, decide(problem.statement, evidence))
    goals = goals_of(problem, evidence.reduction)
    require(len(goals) == len(evidence.parts), "a goal has no evidence")
    parts = tuple(conclude(goal.problem, part) for goal, part in zip(goals, evidence.parts, strict=True))
    for goal, part in zip(goals, parts, strict=True):
        require(part.status in goal.accepted, f"a goal's status is {part.status}")
    return Conclusion(problem, evidence.reduction.status(parts[-1].status), evidence.reduction, parts)
