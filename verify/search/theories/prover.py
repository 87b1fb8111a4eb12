"""Builds a deduction backwards from its goal. The methods that it tries are handed to it as a table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.theories.relevance import atoms_of, relevant_facts
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.reductions.problem import HOLDS
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.deduction import AnyInference, premises_of
from lemmacheck.verify.trusted.theories.logic import AlreadyKnown, Generic, InTurn, Named
from lemmacheck.verify.trusted.theories.scalars import Scalar
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import TRUE, conjuncts, make
from lemmacheck.verify.trusted.written.tree import REAL, SortError, Term, intern

ROUTINE = -1  # the effort of the methods that are tried on side conditions
_DEEPEST = 8  # methods within methods
_SHARE_OF_A_SIDE_CONDITION = 0.4  # of the scalar prover's least budget


class Proved(NamedTuple):
    inferences: tuple[AnyInference, ...] = ()
    leaves: tuple[Conclusion, ...] = ()  # the kernel's conclusion on each ordinary statement, in order

    def then(self, rest: Proved) -> Proved:
        return Proved(self.inferences + rest.inferences, self.leaves + rest.leaves)

    def called(self, name: str) -> Proved:
        """Under the name by which a reader knows the argument."""
        return Proved((Named(name),)).then(self)


Way = Callable[[Sequent], Proved | None]


class Method(NamedTuple):
    """One row of the schedule. It meets only goals that are neither conjunctions nor about all values."""

    attempt: Callable[[Prover, Sequent], Proved | None]
    applies: Callable[[Sequent], bool]
    effort: int  # the least at which it is tried


# Adds what is plainly true of one closed term in normal form, such as its sign. It returns the steps that do so, with
# the sequent that they lead to, as `Script.progress` does.
Enricher = Callable[["Prover", Sequent, Term], tuple[Proved, Sequent] | None]


class MethodTable(NamedTuple):
    methods: Sequence[Method]
    enrichers: dict[str, list[Enricher]]  # by the term's operation


class Prover:
    def __init__(self, solver: Solver, schedule: MethodTable, effort: int) -> None:
        self.solver, self.schedule, self.effort = solver, schedule, effort
        self._found: dict[tuple[tuple[Term, ...], Term, int], Proved | None] = {}
        self._depth, self._goals_above = 0, set[tuple[Term, int]]()

    @property
    def goals_above(self) -> list[Term]:
        """Those for whose sake the present goal is sought, which may suggest a bound or a value."""
        return sorted({goal for goal, _ in self._goals_above}, key=lambda goal: (goal.size, goal.order))

    def by(self, sequent: Sequent, inference: AnyInference, *ways: Way) -> Proved | None:
        """One inference, and a way for each premise. The last way is for the last premise, and the first also
        serves for any that have none. By default the last gets the present effort, and the others are routine."""
        try:
            premises = premises_of(sequent, inference)
        except Rejected:
            return None
        ways = ways or (self.routinely, self.fully)
        proof = Proved((inference,))
        for premise, way in zip(premises, ([ways[0]] * len(premises) + [*ways])[-len(premises) :], strict=False):
            found = self._leaf(premise) if isinstance(premise, Statement) else way(premise)
            if found is None:
                return None
            proof = proof.then(found)
        return proof

    def known(self, sequent: Sequent) -> Proved | None:
        return self.by(sequent, AlreadyKnown())

    def _leaf(self, statement: Statement) -> Proved | None:
        share = _SHARE_OF_A_SIDE_CONDITION if self.effort == ROUTINE else 1
        found = self.solver.ordinary(statement, max(self.effort, 0), share, needs_example=False)
        return Proved((), (found,)) if found and found.status in HOLDS else None

    def scalar(
        self, sequent: Sequent, facts: Iterable[Term] | None = None, *, is_thorough: bool = False
    ) -> Proved | None:
        """By the scalar prover alone, from these facts, or else from those that bear on the goal."""
        if sequent.has(sequent.goal):
            return self.known(sequent)
        chosen = relevant_facts(sequent, is_thorough=is_thorough) if facts is None else tuple(facts)
        return self.by(sequent, Scalar(chosen, is_thorough))

    def by_parameters(self, sequent: Sequent) -> Proved | None:
        """For a range or a sign: by the scalar prover, briefly, from the facts that are about real variables alone."""
        if sequent.has(sequent.goal):
            return self.known(sequent)
        wanted = set(atoms_of(sequent.normal(sequent.goal)))
        plain = [
            fact for fact in sequent.facts if all(x.op == "var" or x in wanted for x in atoms_of(sequent.normal(fact)))
        ]
        outer, self.effort = self.effort, ROUTINE
        try:
            return self.scalar(sequent, relevant_facts(replace(sequent, facts=tuple(plain))))
        finally:
            self.effort = outer

    def at_effort(self, effort: int, sequent: Sequent) -> Proved | None:
        """With every method up to that effort."""
        if sequent.goal is TRUE:
            return Proved()
        key, place = (sequent.facts, sequent.goal, effort), (sequent.goal, len(sequent.facts))
        if key not in self._found:
            if self._depth > _DEEPEST or place in self._goals_above:
                return self.known(sequent)
            self.solver.check_time()
            outer, self.effort = self.effort, effort
            self._goals_above.add(place)
            try:
                self._found[key] = self._attempt(sequent)
            finally:
                self.effort = outer
                self._goals_above.remove(place)
        return self._found[key]

    def fully(self, sequent: Sequent) -> Proved | None:
        """With the present effort, which inside a side condition is routine."""
        return self.at_effort(self.effort, sequent)

    def routinely(self, sequent: Sequent) -> Proved | None:
        return self.at_effort(ROUTINE, sequent)

    def _attempt(self, sequent: Sequent) -> Proved | None:
        if found := self.known(sequent):
            return found
        if len(conjuncts(sequent.goal)) > 1:
            return self.by(sequent, InTurn(), self.fully)
        if sequent.goal.op == "forall":
            return self.by(sequent, Generic(new_name(sequent, _stem(sequent.goal))), self.fully)
        return self.each_method(sequent)

    def each_method(self, sequent: Sequent) -> Proved | None:
        """In turn, even if this very goal is being worked on."""
        self._depth += 1
        try:
            due = (method for method in self.schedule.methods if method.effort <= self.effort)
            return next(filter(None, map(partial(self._try, sequent), due)), None)
        finally:
            self._depth -= 1

    def _try(self, sequent: Sequent, method: Method) -> Proved | None:
        try:
            return method.attempt(self, sequent) if method.applies(sequent) else None
        except (Rejected, SortError):
            return None


def _stem(goal: Term) -> str:
    sort = goal.args[0].value.sort
    if sort != REAL:
        return "u" if sort.kind == "vector" else "M"
    return "i" if make("integer", intern("bound", (), 0, REAL)) in conjuncts(goal.args[0].args[0]) else "t"


def new_name(sequent: Sequent, stem: str, *beside: Term) -> str:
    """One that neither the sequent nor these terms use: the stem, a letter like it, or the stem with a number."""
    taken = {symbol.name for symbol in sequent.symbols.union(*(term.free for term in beside))}
    letters = {"i": "ijkl", "t": "tsr", "u": "uvw"}.get(stem, [stem])
    return next(name for name in (*letters, *(f"{stem}_{k}" for k in range(1, len(taken) + 2))) if name not in taken)
