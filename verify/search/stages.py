"""The rows that the search's tables are made of, and how a table of stages is run."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from lemmacheck.verify.search.effort import Budget
from lemmacheck.verify.search.subgoal import Subgoal, Tactic
from lemmacheck.verify.trusted.kernel.step import Proof

Condition = Callable[[Subgoal], object]


def always(goal: Subgoal) -> bool:
    return True


def both(*conditions: Condition) -> Condition:
    first, *others = conditions
    rest = both(*others) if others else always
    return lambda goal: first(goal) and rest(goal)


def unless(condition: Condition) -> Condition:
    return lambda goal: not condition(goal)


def at_most_nodes(size: int) -> Condition:
    return lambda goal: goal.target.size < size


def give_up(goal: Subgoal) -> None:
    """The tactic that fails. After a step, it makes the step count only if it closes the goal by itself."""


def ahead_of_its_turn(tactic: Tactic) -> Tactic:
    """With the effort of the second try, for a method that the goal's shape makes likelier than the cheap ones."""
    return lambda goal: tactic(replace(goal, effort=max(goal.effort, 1)))


class Found(NamedTuple):
    """A tactic that depends on what a look at the goal finds. Where that finds nothing, the row does not apply."""

    find: Callable[[Subgoal], Tactic | None]


class Role(Enum):
    TRY = "If it fails, the next stage has its turn."
    GUESS = "The same, and what it leads to counts as one argument deeper."
    LAST = "Nothing after it could do better, so its failure is the table's."


class Stage(NamedTuple):
    when: Condition
    tactic: Tactic | Found
    role: Role = Role.TRY
    seconds: Budget | None = None  # None for a tactic that limits itself


class Schedule:
    """Stages that are tried in order. A schedule is a tactic, so it can be a stage of another."""

    def __init__(self, *stages: Stage) -> None:
        self.stages = stages

    def __call__(self, goal: Subgoal) -> Proof | None:
        for when, method, role, seconds in self.stages:
            if not when(goal) or (tactic := method.find(goal) if isinstance(method, Found) else method) is None:
                continue
            start = goal.deeper() if role is Role.GUESS else goal
            proof = start.within(seconds.at(goal.effort), tactic) if seconds else tactic(start)
            if proof or role is Role.LAST:
                return proof
        return None
