"""Checks a derivation: a tree of reductions, with ordinary evidence for `decide` at its leaves."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from flint import ctx

from lemmacheck.numerics.certified.interval import Empty
from lemmacheck.verify.trusted.kernel.case import PRECISION
from lemmacheck.verify.trusted.kernel.core import Contradiction, Counterexample, Decision, Evidence, decide
from lemmacheck.verify.trusted.kernel.enclose.expansion import NoExpansion
from lemmacheck.verify.trusted.kernel.reductions import arbitrary, existence, family
from lemmacheck.verify.trusted.kernel.reductions.problem import Goal, Problem, Reduction, Status, Witness
from lemmacheck.verify.trusted.kernel.step import Rejected, Step, require
from lemmacheck.verify.trusted.terms.tree import Expr

REDUCTIONS: tuple[type[Reduction], ...] = (
    existence.Choose,
    existence.Regardless,
    family.Family,
    arbitrary.Instances,
    arbitrary.Induction,
    arbitrary.Exhibit,
    arbitrary.Inhabited,
)


ALWAYS_TRUSTED = ("the lemmacheck kernel", "FLINT's exact and ball arithmetic")


def verdict_of(status: Status) -> Literal["proved", "refuted", "ill-posed", "unknown"]:
    if status == "undefined" or status == "empty":
        return "ill-posed"
    return "unknown" if status == "holds" else status


class Derivation(NamedTuple):
    reduction: Reduction
    parts: tuple[Support, ...]  # for each goal


Support = Derivation | Evidence  # plain data that is offered for a problem


class Conclusion(NamedTuple):
    problem: Problem
    status: Status
    ground: Decision | Reduction
    parts: tuple[Conclusion, ...] = ()

    @property
    def verdict(self) -> Literal["proved", "refuted", "ill-posed", "unknown"]:
        return verdict_of(self.status)

    @property
    def evidence(self) -> Support:
        if isinstance(self.ground, Decision):
            return self.ground.evidence
        return Derivation(self.ground, tuple(part.evidence for part in self.parts))

    @property
    def witness(self) -> Witness | None:
        if isinstance(self.ground, Decision):
            return dict(self.ground.evidence.point) if isinstance(self.ground.evidence, Counterexample) else None
        return self.ground.witness(self.parts[-1].witness)

    @property
    def chosen(self) -> dict[Expr, Expr]:
        """The values of the unknowns with which the problem is proved."""
        return dict(self.ground.values) if isinstance(self.ground, existence.Choose) else {}

    @property
    def steps(self) -> list[Step]:
        return [step for part in self.walk() if isinstance(part.ground, Decision) for step in part.ground.steps]

    @property
    def trusted(self) -> list[str]:
        """All that it rests on, as a record lists it."""
        found = [*ALWAYS_TRUSTED, *(item for step in self.steps for item in step.trusted())]
        for part in self.walk():
            found += [] if isinstance(part.ground, Decision) else part.ground.trusted(part.problem)
        return list(dict.fromkeys(found))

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


def conclude(problem: Problem, evidence: Support) -> Conclusion:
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


def checked(problem: Problem, evidence: Support | None) -> Conclusion | None:
    """The kernel's conclusion, or None if there is no evidence or it is rejected."""
    with suppress(Rejected):
        return None if evidence is None else conclude(problem, evidence)
    return None
