"""What the methods share: the clock, what has been decided so far, and the following of a reduction."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmacheck.verify.runtime.deadline import Deadline, interrupted_at
from lemmacheck.verify.search.effort import ORDINARY_GOAL
from lemmacheck.verify.search.settle import settle
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, decided, goals_of
from lemmacheck.verify.trusted.kernel.core import Counterexample, Statement, Values
from lemmacheck.verify.trusted.kernel.reductions.problem import HOLDS, Goal, Problem, Reduction
from lemmacheck.verify.trusted.kernel.step import Rejected

EFFORTS = range(6)


class Attempt(NamedTuple):
    effort: int
    conclusion: Conclusion | None


@dataclass
class Solver:
    strategy: Callable[[Solver, Goal, int], Conclusion | None]  # for problems that are not ordinary
    seed: int
    deadline: Deadline
    counterexamples: list[Values] = field(default_factory=list)  # to any statement so far, the latest last
    suspects: dict[Problem, Values] = field(default_factory=dict)  # where instances left a problem false
    hints: dict[Statement, Values] = field(default_factory=dict)  # likely counterexamples
    _attempts: dict[Goal | Statement, Attempt] = field(default_factory=dict)

    def check_time(self) -> None:
        self.deadline.check()

    @contextmanager
    def within(self, seconds: float = math.inf, share: float = 1) -> Iterator[None]:
        """Raises OutOfTime after that much work, or that share of the time left. The caller suppresses it, since the
        clock may ring while the block is being left."""
        outer, self.deadline = self.deadline, self.deadline.within(seconds, share)
        try:
            with interrupted_at(self.deadline):
                yield
        finally:
            self.deadline = outer

    @property
    def time_left(self) -> float:
        return self.deadline.left

    def _remembered(
        self, key: Goal | Statement, effort: int, work: Callable[[], Conclusion | None]
    ) -> Conclusion | None:
        earlier = self._attempts.get(key, Attempt(-1, None))
        if earlier.conclusion is None and earlier.effort < effort:
            self.check_time()
            earlier = self._attempts[key] = Attempt(effort, work())
        return earlier.conclusion

    def ordinary(
        self, statement: Statement, effort: int, share: float = 1, *, needs_example: bool = True
    ) -> Conclusion | None:
        """In that share of the time that the effort allows. Unless it `needs_example`, the status may be "holds"."""

        def work() -> Conclusion | None:
            deadline = self.deadline.within(share * ORDINARY_GOAL.at(effort))
            hint = self.hints.get(statement, ())
            decision, _ = settle(statement, self.seed, deadline, hint, 1 + 2 * effort, needs_example=needs_example)
            if decision and isinstance(decision.evidence, Counterexample):
                self.counterexamples.append(decision.evidence.point)
            return decision and decided(Problem(statement), decision)

        is_full = needs_example or self.has_solved(statement)
        return self._remembered(statement if is_full else Goal(Problem(statement), HOLDS), effort, work)

    def has_solved(self, goal: Goal | Statement) -> bool:
        return self._attempts.get(goal, Attempt(-1, None)).conclusion is not None

    def solve(self, goal: Goal, effort: int) -> Conclusion | None:
        """With a status that the goal accepts."""
        if goal.problem.is_ordinary:
            found = self.ordinary(goal.problem.statement, effort, needs_example="holds" not in goal.accepted)
        else:
            found = self._remembered(goal, effort, lambda: self.strategy(self, goal, effort))
        return found if found and found.status in goal.accepted else None

    def by(self, problem: Problem, reduction: Reduction, effort: int) -> Conclusion | None:
        """Like everything here, the result is a proposal until `conclude` has checked its evidence."""
        try:
            goals = goals_of(problem, reduction)
        except Rejected:
            return None
        parts = []
        for goal in goals:
            if (part := self.solve(goal, effort)) is None:
                return None
            parts.append(part)
        return Conclusion(problem, reduction.status(parts[-1].status), reduction, tuple(parts))
