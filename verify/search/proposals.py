"""The way into search: from a problem to evidence about it and about each of its links, recalled or newly found."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from flint import arb

from lemmacheck.verify.runtime import cache
from lemmacheck.verify.runtime.deadline import off_the_clock
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.quantified.strategy import search
from lemmacheck.verify.search.settle import settle
from lemmacheck.verify.trusted.derivation.conclusion import decided
from lemmacheck.verify.trusted.derivation.sorted_conclusion import AnyConclusion, AnyProblem, AnySupport
from lemmacheck.verify.trusted.kernel.core import Counterexample, Decision, Values
from lemmacheck.verify.trusted.kernel.reductions.problem import HOLDS, Goal, Problem
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.theories.problem import SortedProblem

_SHARE_OF_A_WHOLE_CHAIN = 0.7  # if it is not decided as a whole, the rest of the time is left for its links
_NO_TIME_LEFT, _BRIEF_TRY = 0.05, 0.4  # seconds


class Proposal(NamedTuple):
    """What search believes about one problem. Only its evidence counts; the rest says how far the search got."""

    conclusion: AnyConclusion | None = None
    shown: frozenset[str] = frozenset()  # of "example", "defined" and "true"
    stuck_near: dict[Expr, arb] | None = None
    timed_out: bool = False
    tried: int = 0  # the examples in which a claim with sorts held

    @property
    def evidence(self) -> AnySupport | None:
        return self.conclusion and self.conclusion.evidence


def _is_final(found: AnyConclusion | None) -> bool:
    """Of a statement that is undefined at a point, search still asks whether it holds elsewhere."""
    return found is not None and not (isinstance(found.ground, Decision) and found.status == "undefined")


def _by_rules(
    solver: Solver, problems: list[Problem], known: list[AnyConclusion | None], hint: Values
) -> list[Proposal]:
    """The links of an ordinary statement take turns, and the decision on the whole is put together from theirs."""
    whole, *alone = problems
    if known[0] and isinstance(known[0].evidence, Counterexample):
        hint = known[0].evidence.point
    decision, findings = settle(whole.statement, solver.seed, solver.deadline, hint)
    each = [
        Proposal(found.decision and decided(problem, found.decision), found.shown, found.stuck_near, found.timed_out)
        for problem, found in zip(alone or [whole], findings, strict=True)
    ]
    return [Proposal(decision and decided(whole, decision)), *each] if alone else each


def _with_functions(solver: Solver, problem: Problem, share: float) -> Proposal:
    found = search(solver, problem, share)
    return Proposal(found, frozenset({"true"} if solver.has_solved(Goal(problem, HOLDS)) else ()))


def _with_sorts(solver: Solver, problem: SortedProblem, share: float) -> Proposal:
    with off_the_clock():  # a run of scalar claims need not load the theories' methods
        from lemmacheck.verify.search.theories.strategy import SortedSolver

    found = (theories := SortedSolver(solver)).search(problem, share)
    shown = frozenset({"true"} if problem in theories.deductions else ())
    return Proposal(found, shown, tried=0 if found else theories.refuter(problem).tried)


def _by_reductions(solver: Solver, problems: Sequence[AnyProblem], known: list[AnyConclusion | None]) -> list[Proposal]:
    """The whole comes first. Unless it is proved, its links share the time that is left."""
    proposals: list[Proposal] = []
    for k, problem in enumerate(problems):
        share = _SHARE_OF_A_WHOLE_CHAIN if k == 0 and len(problems) > 1 else 1 / (len(problems) - k)
        spare = solver.time_left * (1 - share) if share < 1 else 0
        if known[k]:
            found = Proposal(known[k])
        elif isinstance(problem, SortedProblem):
            found = _with_sorts(solver, problem, share)
        else:
            found = _with_functions(solver, problem, share)
        proposals.append(found._replace(timed_out=solver.time_left < spare + _NO_TIME_LEFT))
        if k == 0 and found.conclusion and found.conclusion.status == "proved":
            break
    return proposals


def propose(solver: Solver, problem: AnyProblem, folder: Path | None = None, hint: Values = ()) -> list[Proposal]:
    """A proposal for the problem and then, unless that is a proof, one for each of `problem.links_alone()`.

    `folder` is the cache's, and `hint` is a likely counterexample.
    """
    problems: list[AnyProblem] = [problem, *problem.links_alone()]
    entries = [cache.verdicts(folder, each) for each in problems]
    known = [entries[0].recall()]
    if known[0] and known[0].status == "proved":
        return [Proposal(known[0])]
    known += [entry.recall() for entry in entries[1:]]
    if all(map(_is_final, known)):
        return [Proposal(found) for found in known]
    if isinstance(problem, Problem) and problem.is_ordinary:
        found = _by_rules(solver, [problem, *problem.links_alone()], known, hint)
    else:
        found = _by_reductions(solver, problems, known)
    if found[0].conclusion and found[0].conclusion.status == "proved":
        found = found[:1]
    for entry, proposal in zip(entries, found, strict=False):
        entry.keep(proposal.conclusion)
    return found


def proved_at_once(solver: Solver, problem: SortedProblem, folder: Path | None = None) -> Proposal | None:
    """A brief try at a proof through the theories, for a claim that the scalar prover can take too."""
    with off_the_clock():
        from lemmacheck.verify.search.theories.strategy import SortedSolver

    entry = cache.verdicts(folder, problem)
    if (found := entry.recall()) is None:
        entry.keep(found := SortedSolver(solver).proved_at_once(problem, _BRIEF_TRY))
    return Proposal(found) if found and found.status == "proved" else None
