"""What tactics work on: a case with one fact singled out, and the search that they report to."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

from flint import arb

from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime
from lemmacheck.verify.search.pavement import Pavement
from lemmacheck.verify.search.sampling.balls import Columns, SamplePoint
from lemmacheck.verify.search.sampling.minimise import descend, lowest
from lemmacheck.verify.search.sampling.region import Region
from lemmacheck.verify.search.shapes import is_slow, transcendentals
from lemmacheck.verify.trusted.kernel.case import Case, case_of
from lemmacheck.verify.trusted.kernel.core import Statement, apply
from lemmacheck.verify.trusted.kernel.rules.logic import Cases, Forget
from lemmacheck.verify.trusted.kernel.rules.sieve import Sieving
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected, Step
from lemmacheck.verify.trusted.terms.logic import SIGNS, TRUE
from lemmacheck.verify.trusted.terms.tree import Expr, substitute

SAMPLES = 32
_HASTY_ROUNDS = 6
Changes = Sequence[Mapping[Expr, Expr]]


class Approach(NamedTuple):
    difficulty: float
    tactic: Tactic


class Study:
    """The region left when a goal's target is set aside, with points of it."""

    def __init__(self, region: Region, is_dear: bool, seed: int) -> None:
        self.region = region
        self.approaches: dict[tuple[Expr, Expr], list[Approach]] = {}  # by function and variable
        self._low_points: dict[Expr, tuple[arb, SamplePoint] | None] = {}
        self._seed = seed
        self._count = SAMPLES // 4 if is_dear else SAMPLES

    @cached_property
    def samples(self) -> Columns:
        random = Random(self._seed)
        found = self.region.feasible(self.region.sample(self._count, random, 3 * self._count / SAMPLES))
        if found.count < self._count // 4:
            found = self.region.feasible(self.region.sample(6 * self._count, random, 4))
        return found.rows(list(range(min(found.count, self._count))))

    @cached_property
    def _wider_samples(self) -> Columns:
        return self.region.feasible(self.region.sample(3 * self._count, Random(self._seed + 1), 6))

    def low_point(self, term: Expr, check_time: Callable[[], None]) -> tuple[arb, SamplePoint] | None:
        """The term's value and place after a hasty descent from the lowest sample."""
        if term not in self._low_points:
            starts = lowest(self.region, term, self.samples)
            self._low_points[term] = (
                descend(self.region, term, starts[0], _HASTY_ROUNDS, check_time, is_hasty=True) if starts else None
            )
        return self._low_points[term]

    def all_samples(self) -> Iterator[Columns]:
        """More are drawn only for a guess that the first have not ruled out."""
        yield self.samples
        yield self._wider_samples


@dataclass
class SearchState:
    """What is learned about one statement, kept as the effort grows."""

    statement: Statement
    solve: Callable[[Subgoal], Proof | None]
    offer: Callable[[SamplePoint], None]  # a point that may be a counterexample
    seed: int
    deadline: Deadline
    interruptions: int = 0
    proofs: dict[Case, Proof] = field(default_factory=dict)
    tried: dict[Case, float] = field(default_factory=dict)  # the greatest effort that failed; inf if it has a point
    open: set[Case] = field(default_factory=set)
    studies: dict[tuple[Case, Expr], Study] = field(default_factory=dict)
    regions: dict[tuple[Case, frozenset[Expr]], Region] = field(default_factory=dict)
    followed: set[Expr] = field(default_factory=set)  # targets in one variable whose range is being taken in parts
    pavements: dict[Case, Pavement] = field(default_factory=dict)
    sifters: dict[Case, Sieving | None] = field(default_factory=dict)
    spent: dict[tuple[str, Case], float] = field(default_factory=dict)  # the most that a method was given there

    def check_time(self) -> None:
        self.deadline.check()

    def region(self, case: Case, variables: frozenset[Expr] = frozenset()) -> Region:
        """With the case's own variables, and these."""
        key = case, variables | case.variables
        if key not in self.regions:
            self.regions[key] = Region(*key)
        return self.regions[key]

    def is_new(self, method: str, case: Case, budget: float = 0) -> bool:
        """Whether the method has not yet been given this much on the case."""
        if self.spent.get((method, case), -1) >= budget:
            return False
        self.spent[method, case] = budget
        return True


def _largest(facts: list[Expr] | tuple[Expr, ...]) -> Expr:
    return max(reversed(facts), key=lambda fact: (fact.op != "integer", fact.size))


@dataclass(frozen=True)
class Subgoal:
    """To show that the target cannot be true together with the case's other facts."""

    search: SearchState
    case: Case
    target: Expr
    effort: int
    depth: int = 0
    trail: tuple[tuple[Expr, Expr], ...] = ()  # how to get each variable that was substituted away

    @staticmethod
    def start(search: SearchState, case: Case, background: Case | None, effort: int) -> Subgoal:
        fresh = [fact for fact in case.facts if background is None or fact not in background.facts]
        return Subgoal(search, case, _largest(fresh or case.facts or (TRUE,)), effort)

    @property
    def term(self) -> Expr:
        return self.target.args[0]

    @property
    def study(self) -> Study:
        key = self.case, self.target
        if key not in self.search.studies:
            region = self.search.region(self.case.without(self.target), self.case.variables)
            self.search.studies[key] = Study(region, is_slow(*self.case.facts), self.search.seed)
        return self.search.studies[key]

    @property
    def is_inequality(self) -> bool:
        return self.target.op in ("lt0", "le0")

    @property
    def is_algebraic(self) -> bool:
        return self.target.op in SIGNS and not transcendentals(self.term)

    @property
    def is_bounded(self) -> bool:
        return all(self.case.enclose(x).is_bounded for x in self.case.variables)

    @property
    def touches(self) -> bool:
        """Whether the target's term cannot be told from zero at some sample."""
        return any(value.is_finite() and not value != 0 for value in self.study.samples.values(self.term))

    def solve(self) -> Proof | None:
        return self.search.solve(self)

    def without(self, fact: Expr) -> Proof | None:
        """Solves the goal with a fact set aside that would only be in the way."""
        return self.by(Forget((fact,)), MAIN) if fact in self.case.facts and fact is not self.target else self.solve()

    def where_defined(self, fact: Expr, then: Tactic) -> Proof | None:
        """For a case that says that the fact is true or undefined: `then` gets the first of these as its target."""
        choice = next((other for other in self.case.facts if other.op == "or" and fact in other.args), None)
        if choice is None:
            return then(replace(self, target=fact)) if fact in self.case.facts else self.solve()
        index = choice.args.index(fact) - len(choice.args)
        return replace(self, target=choice).by(Cases(choice), then={index: then})

    def within(self, seconds: float, tactic: Tactic, share: float = 1) -> Proof | None:
        """A part of the time, so that no tactic starves the others. What it proves on the way is kept."""
        search = self.search
        outer, search.deadline = search.deadline, search.deadline.within(seconds, share)
        try:
            return tactic(self)
        except OutOfTime:
            outer.check()
            search.interruptions += 1
            return None
        finally:
            search.deadline = outer

    def in_share(self, share: float, tactic: Tactic) -> Proof | None:
        """Of the time that is left."""
        return self.within(math.inf, tactic, share)

    def deeper(self, cost: int = 0) -> Subgoal:
        return replace(self, effort=self.effort - cost, depth=self.depth + 1)

    def offer(self, point: SamplePoint) -> None:
        for x, value in reversed(self.trail):
            point = point | {x: Columns.at(point).values(value)[0]}
        self.search.offer(point)

    def subgoals(self, step: Step, keep: Container[int] = (), changes: Changes = ()) -> list[tuple[int, Subgoal]]:
        """The open subcases, numbered from the last, which is -1. Raises Rejected.

        Those in `keep` carry on with the target, after the step's replacements in that subcase. In the others, the
        fact that the step added is the target.
        """
        subcases = apply(self.case, step)
        goals = []
        for index, case in enumerate(subcases, start=-len(subcases)):
            if case.is_evidently_empty:
                continue
            trail, candidates = self.trail, [fact for fact in case.facts if fact not in self.case.facts]
            if index in keep:
                change = changes[index] if changes else {}
                moved = case_of([substitute(self.target, change)]).facts if change else (self.target,)
                candidates = [fact for fact in moved if fact in case.facts] or candidates
                trail += tuple((old, new) for old, new in change.items() if old.op == "var")
            target = _largest(candidates or case.facts or (TRUE,))
            goals.append((index, replace(self, case=case, target=target, trail=trail)))
        return goals

    def by(
        self,
        step: Step,
        keep: Container[int] = (),
        changes: Changes = (),
        then: Tactic | Mapping[int, Tactic] | None = None,
    ) -> Proof | None:
        """Takes a step and solves its subgoals; `then` takes over the last of them, or those with its numbers."""
        try:
            goals = self.subgoals(step, keep, changes)
        except Rejected:
            return None
        tactics = {-1: then} if callable(then) else then or {}
        proofs: dict[int, Proof] = {}
        # The last subgoal is the main one, and the likeliest to fail.
        for index, goal in reversed(goals):
            if index in tactics:
                proof = tactics[index](goal)
            else:
                proof = goal.solve() if index in keep else goal.without(self.target)
            if proof is None:
                return None
            proofs[index] = proof
        return Proof(step, tuple(proofs[index] for index, _ in goals))


Tactic = Callable[[Subgoal], Proof | None]
MAIN = (-1,)
BOTH = (-1, -2)
EVERY = range(-1000, 0)
