"""The order in which methods are tried on a problem that is not ordinary."""

from contextlib import suppress

from flint import ctx

from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime
from lemmacheck.verify.search.quantified.example_functions import by_exhibit
from lemmacheck.verify.search.quantified.families import defeat
from lemmacheck.verify.search.quantified.property_instances import by_induction, by_instances
from lemmacheck.verify.search.quantified.solver import EFFORTS, Solver
from lemmacheck.verify.search.quantified.unknown_values import choose, ill_posed
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, goals_of
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Inhabited, Instances
from lemmacheck.verify.trusted.kernel.reductions.problem import FAILS, HOLDS, PROVED, REFUTED, Goal, Problem
from lemmacheck.verify.trusted.terms.logic import FALSE

_PROOF_SECONDS = 2  # before templates get their first turn
_VERDICTS = (HOLDS | FAILS) - {"holds"}


def _with_unknowns(solver: Solver, goal: Goal, effort: int) -> Conclusion | None:
    problem, accepted = goal
    methods = [choose, by_exhibit] if problem.has_functions else [ill_posed, defeat, choose]
    gives = {choose: PROVED, ill_posed: frozenset({"empty", "undefined"})}
    attempts = (method(solver, problem, effort) for method in methods if accepted & gives.get(method, REFUTED))
    return next(filter(None, attempts), None)


def _about_functions(solver: Solver, goal: Goal, effort: int) -> Conclusion | None:
    problem, accepted = goal
    if accepted == HOLDS:
        direct = by_instances(solver, problem, effort, widen=False)
        return direct or by_induction(solver, problem, effort) or by_instances(solver, problem, effort)
    if accepted & HOLDS and effort == 0 and (found := by_exhibit(solver, problem, effort, thorough=False)):
        return found
    holds = None
    with suppress(OutOfTime), solver.within(_PROOF_SECONDS * 3**effort):
        holds = solver.solve(Goal(problem, HOLDS), effort) if accepted & HOLDS else None
    if holds is None:
        return by_exhibit(solver, problem, effort) if accepted & FAILS else None
    if holds.status == "empty":
        return holds
    if proof := solver.by(problem, Inhabited(), effort):
        return proof
    clash = by_instances(solver, problem.stating(problem.statement.givens, [FALSE]), effort)
    if clash and isinstance(clash.ground, Instances) and clash.status == "empty":
        # Asked only whether the statement holds, the solver would not go on to show that the givens clash.
        solver.ordinary(goals_of(problem, clash.ground)[0].problem.statement, effort)
        found = solver.by(problem, clash.ground, effort)
        return found if found and found.status == "empty" else None
    return None


def _strategy(solver: Solver, goal: Goal, effort: int) -> Conclusion | None:
    return (_with_unknowns if goal.problem.unknowns else _about_functions)(solver, goal, effort)


def new_solver(seed: int, deadline: float) -> Solver:
    return Solver(_strategy, seed, Deadline(deadline))


def search(solver: Solver, problem: Problem, share: float = 1) -> Conclusion | None:
    """For a verdict, with ever more effort, in that share of the time left."""
    with suppress(OutOfTime), solver.within(share=share), ctx.workprec(SEARCH_BITS):
        return next(filter(None, (solver.solve(Goal(problem, _VERDICTS), effort) for effort in EFFORTS)), None)
    return None
