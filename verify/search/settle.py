"""Looks for a verdict on a statement with ever more effort, and has the kernel decide on what turns up."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from random import Random
from typing import NamedTuple

from flint import arb, ctx, fmpq

from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at
from lemmacheck.verify.search.counterexamples import glance, hunt
from lemmacheck.verify.search.pruning import pruned
from lemmacheck.verify.search.sampling.balls import NO, Columns, SamplePoint
from lemmacheck.verify.search.sampling.exact_points import as_fractions, exact_point, recognised
from lemmacheck.verify.search.schedule import solve
from lemmacheck.verify.search.shapes import is_wide
from lemmacheck.verify.search.subgoal import SearchState, Subgoal
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.search.tactics.networks.layered import bound_whole_case
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.core import (
    Argument,
    Contradiction,
    Counterexample,
    Decision,
    Implication,
    Statement,
    Values,
    close,
    decide,
)
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.logic import all_of, literal
from lemmacheck.verify.trusted.terms.tree import ONE, substitute

SEARCH_BITS = 128
_MOST_EFFORT = 12
_NEARLY = fmpq(1, 10**9)


class Settled(Exception):
    def __init__(self, decision: Decision) -> None:
        self.decision = decision


class Finding(NamedTuple):
    """About one link. Without a decision, the rest says how far the search got."""

    decision: Decision | None
    shown: frozenset[str] = frozenset()  # of "example", "defined" and "true"
    stuck_near: SamplePoint | None = None
    timed_out: bool = False


def _alternatives(case: Case, limit: int = 24) -> Iterator[Case]:
    """The case with its disjunctions opened."""
    choice = next((fact for fact in case.facts if fact.op == "or"), None)
    if choice is None or limit <= 1:
        yield case
        return
    for side in choice.args[:limit]:
        smaller = case.without(choice).adding(side)
        if not smaller.is_evidently_empty:
            yield from _alternatives(smaller, limit // len(choice.args))


class _Attempt:
    """On a statement with one link."""

    def __init__(self, statement: Statement, seed: int, deadline: Deadline, *, needs_example: bool = True) -> None:
        self.statement, self._needs_example = statement, needs_example
        self.search = SearchState(statement, solve, self.offer, seed, deadline)
        self.region, self._variables = statement.region(), statement.variables
        self.cases = {
            "defined": statement.where_undefined(*statement.links),
            "true": statement.where_false(*statement.links),
        }
        self.proofs: dict[str, Proof] = {}
        self.example: Values | None = None
        self.decision: Decision | None = None
        self._offered: set[tuple[object, ...]] = set()
        self._looking_for_example = False

    def _exact_points(self, case: Case, point: SamplePoint) -> Iterator[Values]:
        """Exact points of the case near a computed one."""
        if not (variables := frozenset(self._variables)):
            yield ()
            return
        if is_wide(case) and (fractions := as_fractions(point)):
            yield tuple((x, fractions.get(x, ONE)) for x in self._variables)
        for option in _alternatives(case):
            added = () if case is self.region else (fact for fact in option.facts if fact not in self.region.facts)
            goals = tuple(fact for fact in added if fact.op != "eq0")
            held = option
            for fact in goals:
                held = held.without(fact)
            region = self.search.region(held, variables)
            start = region.completed([{x: point.get(x, arb(1)) for x in variables}])
            near = (literal("le0", fact.args[0] - _NEARLY) if fact.op == "le0" else fact for fact in goals)
            if region.truth(start, *near)[0] == NO:
                continue
            exacts = [partial(exact_point, region, goals, start.point(0), ties=False)]
            if any(fact.op != "lt0" for fact in goals):
                exacts += [
                    partial(exact_point, region, goals, start.point(0), ties=True),
                    partial(recognised, start.point(0)),
                ]
            for make in exacts:
                if (exact := make()) is not None:
                    yield tuple((x, exact.get(x, ONE)) for x in self._variables)

    def offer(self, point: SamplePoint) -> None:
        key = tuple(f"{x.value}={value.mid().repr()}" for x, value in point.items())
        if (self._looking_for_example, *key) in self._offered:
            return
        self._offered.add((self._looking_for_example, *key))
        with ctx.workprec(max(256, ctx.prec)):
            if self._looking_for_example:
                self._try_example(point)
                return
            for name in ("true", "defined"):
                if name not in self.proofs and not self.cases[name].is_evidently_empty:
                    for values in self._exact_points(self.cases[name], point):
                        with suppress(Rejected):
                            raise Settled(decide(self.statement, Counterexample(values)))

    def _try_example(self, point: SamplePoint) -> None:
        for values in self._exact_points(self.region, point) if self.example is None else ():
            if self._meets_givens(values):
                self.example = values
                return

    def _meets_givens(self, values: Values) -> bool:
        try:
            return Point().holds(substitute(all_of(*self.statement.givens), dict(values)))
        except (Undefined, Undecided):
            return False

    def _find_example(self, effort: int) -> None:
        """Looks for a point that meets the givens, and then for a proof that there is none."""
        ones = tuple((x, ONE) for x in self._variables)
        if effort == 0 and self._meets_givens(ones):
            self.example = ones
            return
        self._looking_for_example = True
        try:
            if is_wide(self.region):
                by_z3(Subgoal.start(self.search, self.region, None, effort))
            for option in _alternatives(self.region) if self.example is None else ():
                region = self.search.region(option)
                points = region.feasible(region.sample(4 * 4 ** min(effort, 4), Random(self.search.seed + effort), 3))
                for row in range(min(points.count, 3 + effort)):
                    self.offer(points.point(row))
                if self.example is None and effort and option.variables:
                    hunt(Subgoal.start(self.search, option, None, effort))
                if self.example is not None:
                    return
            if self.example is None and (proof := Subgoal.start(self.search, self.region, None, effort).solve()):
                raise Settled(decide(self.statement, Contradiction(proof)))
        finally:
            self._looking_for_example = False

    def _hunt(self, case: Case, effort: int) -> None:
        if not self._variables:
            self.offer({})
        for option in _alternatives(case):
            if option.variables:
                hunt(Subgoal.start(self.search, option, self.region, effort))
            else:
                self.offer({})

    def advance(self, effort: int) -> None:
        try:
            self._advance(effort)
        except Settled as settled:
            self.decision = settled.decision

    def _refute_at(self, values: Values) -> None:
        self.try_witness(values)
        if self.decision:
            raise Settled(self.decision)

    def _bound_networks(self) -> None:
        """Propagation finds its own points, and the other methods' samples would cost more than the whole proof."""
        case = self.cases["true"]
        if not case.is_evidently_empty and (found := bound_whole_case(case, self._refute_at, self.search.check_time)):
            self.search.is_new("propagation", case)
            self.proofs |= {"true": found.proof} if found.proof else {}
            centre = tuple((dict.fromkeys(self._variables, ONE) | dict(found.centre)).items())
            self.example = centre if self._meets_givens(centre) else None

    def _advance(self, effort: int) -> None:
        if effort == 0:
            self._bound_networks()
        is_open = "true" not in self.proofs and not self.cases["true"].is_evidently_empty
        if effort == 0 and is_open and not is_wide(self.region):
            glance(Subgoal.start(self.search, self.cases["true"], self.region, effort))
        if self.example is None and self._needs_example:
            self._find_example(effort)
        for name, case in self.cases.items():
            if name not in self.proofs and (proof := Subgoal.start(self.search, case, self.region, effort).solve()):
                self.proofs[name] = proof
            if name not in self.proofs:
                self._hunt(case, effort)
        if len(self.proofs) == len(self.cases):
            self._conclude()
        elif self.example is None and not self._needs_example:
            # The link may hold only because the givens clash, which a proof aimed at the link overlooks.
            self._find_example(effort)

    def _conclude(self) -> None:
        defined, true = self.proofs["defined"], self.proofs["true"]
        if self.cases["true"] is self.region:
            self.decision = decide(self.statement, Contradiction(true))
        elif self.example is not None:
            self.decision = decide(self.statement, Argument(self.example, (defined,), (true,)))
            self._prune(self.example)
        elif not self._needs_example:
            self.decision = decide(self.statement, Implication((defined,), (true,)))

    def _prune(self, example: Values) -> None:
        defined, true = (pruned(case, self.proofs[name], self.search.deadline) for name, case in self.cases.items())
        if defined != self.proofs["defined"] or true != self.proofs["true"]:
            with suppress(Rejected):
                self.decision = decide(self.statement, Argument(example, (defined,), (true,)))

    def try_witness(self, witness: Values) -> None:
        with suppress(Rejected):
            values = dict.fromkeys(self._variables, ONE) | dict(witness)
            self.decision = decide(self.statement, Counterexample(tuple(values.items())))

    def try_where_defined(self, seconds: float) -> None:
        """For a statement that is undefined somewhere: whether it holds everywhere else."""
        self.search.offer, self.search.deadline = lambda point: None, self.search.deadline.within(seconds)
        case = self.cases["true"]
        with suppress(OutOfTime, Rejected):
            for effort in range(3):
                if "true" not in self.proofs and (
                    proof := Subgoal.start(self.search, case, self.region, effort).solve()
                ):
                    close(self.statement, case, proof)
                    self.proofs["true"] = proof

    def _may_be_met(self, point: SamplePoint) -> bool:
        """A box that was left open may have its centre outside the givens, and is then no place to send a reader."""
        return Columns.at(point).truth(all_of(*self.region.facts))[0] != NO

    def finding(self, timed_out: bool) -> Finding:
        shown = frozenset(self.proofs) | ({"example"} if self.example is not None else set())
        stuck = (paving.stuck_at or paving.centre() for paving in reversed(self.search.pavements.values()))
        names = set(self._variables)
        near = next((point for point in stuck if point and point.keys() == names and self._may_be_met(point)), None)
        return Finding(self.decision, shown, near, timed_out)


def _joined(statement: Statement, decisions: list[Decision | None]) -> Decision | None:
    """The kernel's decision on the whole, from those on its links."""
    if len(decisions) == 1:
        return decisions[0]
    made = [decision for decision in decisions if decision]
    ones = dict.fromkeys(statement.variables, ONE)
    for decision in sorted(made, key=lambda decision: decision.verdict != "refuted"):
        with suppress(Rejected):
            if isinstance(decision.evidence, Counterexample):
                return decide(statement, Counterexample(tuple((ones | dict(decision.evidence.point)).items())))
            if isinstance(decision.evidence, Contradiction):
                return decide(statement, decision.evidence)
    arguments = [decision.evidence for decision in made if isinstance(decision.evidence, Argument | Implication)]
    if len(arguments) < len(decisions):
        return None
    proofs = tuple(a.defined[0] for a in arguments), tuple(a.true[0] for a in arguments)
    if not isinstance(arguments[0], Argument):
        return decide(statement, Implication(*proofs))
    return decide(statement, Argument(tuple((ones | dict(arguments[0].example)).items()), *proofs))


def settle(
    statement: Statement,
    seed: int,
    deadline: Deadline | float,
    witness: Values = (),
    most_effort: int = _MOST_EFFORT,
    *,
    needs_example: bool = True,
) -> tuple[Decision | None, list[Finding]]:
    """The decision on the statement, and what was found about each link. Unless it `needs_example`, a proof is
    enough without a point that meets the givens, and the decision is then that the statement holds."""
    attempts: list[_Attempt] = []
    timed_out = False
    with ctx.workprec(SEARCH_BITS):
        try:
            with interrupted_at(deadline):
                for link in statement.links:
                    alone = statement._replace(links=(link,))
                    attempts.append(_Attempt(alone, seed, Deadline.of(deadline), needs_example=needs_example))
                    if witness:
                        attempts[-1].try_witness(witness)
                _take_turns(attempts, most_effort)
        except OutOfTime:
            timed_out = True
        findings = [attempt.finding(timed_out) for attempt in attempts]
        findings += [Finding(None, timed_out=True)] * (len(statement.links) - len(attempts))
        return _joined(statement, [finding.decision for finding in findings]), findings


def _take_turns(attempts: list[_Attempt], most_effort: int) -> None:
    for effort in range(most_effort + 1):
        # Once one link has failed, the others are worth only a modest effort.
        if effort > 3 and any(a.decision and a.decision.verdict not in ("proved", "holds") for a in attempts):
            break
        for attempt in attempts:
            if attempt.decision is None:
                attempt.advance(effort)
    for attempt in attempts:
        if attempt.decision and attempt.decision.undefined_term is not None:
            attempt.try_where_defined(0.5)
