"""One claim, from its parsed form to its entry in the record. This runs in a worker."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import asdict, replace

from lemmacheck.reports.record import ClaimResult, Outcome, Plot, Verdict
from lemmacheck.verify.results import deriving, outcomes, reduction_wording, repairs, step_wording
from lemmacheck.verify.results.computed_values import with_computed_values
from lemmacheck.verify.runtime import cache
from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at
from lemmacheck.verify.runtime.settings import DEFAULT_DIGITS, DEFAULT_TIMEOUT
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.search.settle import Finding, settle
from lemmacheck.verify.trusted.claims.networks import definitions
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.problem import constant_problem, printed_values, problem_of
from lemmacheck.verify.trusted.derivation import certificate
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, decided
from lemmacheck.verify.trusted.kernel.core import Argument, Counterexample, Decision, Statement
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.stated_fields import described
from lemmacheck.verify.trusted.terms.logic import links, meaning
from lemmacheck.verify.trusted.terms.tree import ONE, Expr

if TYPE_CHECKING:
    from lemmacheck.verify.experiments.plan import Plan


class Options(NamedTuple):
    timeout: float = DEFAULT_TIMEOUT
    seed: int = 0
    cache: Path | None = None
    digits: int = DEFAULT_DIGITS  # of a best constant
    device: str = "auto"  # on which experiments train
    scratch: Path | None = None  # a folder that lasts for the run, through which claims share their trials


def _findings_from(statement: Statement, decision: Decision) -> list[Finding] | None:
    """What a decision on the whole says about each link, if it says all."""
    if len(statement.links) == 1:
        return [Finding(decision)] if decision.undefined_term is None else None
    if not isinstance(decision.evidence, Argument):
        return None
    return [Finding(part) for _, part in reduction_wording.per_link(statement, decision)]


def _decision(found: Conclusion | None) -> Decision | None:
    return found.ground if found and isinstance(found.ground, Decision) else None


def _decide(
    task: Task, statement: Statement, options: Options, deadline: Deadline
) -> tuple[Decision | None, list[Finding]]:
    witness = tuple((x, meaning(value)) for x, value in task.witness)
    whole = cache.verdicts(options.cache, Problem(statement))
    alone = [statement._replace(links=(link,)) for link in statement.links] if len(statement.links) > 1 else []
    parts = [cache.verdicts(options.cache, Problem(part)) for part in alone]
    if recalled := _decision(whole.recall()):
        if findings := _findings_from(statement, recalled):
            return recalled, findings
        each = [_decision(part.recall()) for part in parts]
        if each and all(found and found.undefined_term is None for found in each):
            return recalled, list(map(Finding, each))
        witness = recalled.evidence.point if isinstance(recalled.evidence, Counterexample) else witness
    decision, findings = settle(statement, options.seed, deadline, witness)
    whole.keep(decision and decided(whole.problem, decision))
    for part, finding in zip(parts if decision and decision.verdict != "proved" else (), findings, strict=False):
        part.keep(finding.decision and decided(part.problem, finding.decision))
    return decision, findings


def _witness(task: Task, decision: Decision | None) -> dict[Expr, Expr] | None:
    if decision is None or not isinstance(decision.evidence, Counterexample):
        return None
    values = dict(decision.evidence.point)
    return {x: values.get(x, ONE) for x in task.variables}


def _entry(task: Task, whole: Outcome, steps: list[Outcome], seconds: float) -> ClaimResult:
    result = described(task, "unknown", seconds=seconds)
    result = replace(result, **{**asdict(whole), "show": result.show, "show_latex": result.show_latex})
    result.links = steps if len(steps) > 1 else []
    return result


def _ordinary(
    task: Task, show: Expr, statement: Statement, options: Options, solver: Solver, started: float
) -> ClaimResult:
    decision, findings = _decide(task, statement, options, solver.deadline)
    seconds = perf_counter() - started
    steps, subjects = [], list[outcomes.Subject | None]()
    for link, formula, finding in zip(links(show), statement.links, findings, strict=True):
        part, found, witness = statement._replace(links=(formula,)), finding.decision, _witness(task, finding.decision)
        reason, argument = (
            step_wording.reason(part, finding, options.timeout),
            step_wording.argument(part, found) if found else [],
        )
        steps.append(outcomes.outcome_of(link, found.verdict if found else "unknown", reason, argument, witness))
        subjects.append(outcomes.subject_of(link, part, witness, printed_values(task), {}))
    outcomes.measure(steps, subjects, options.seed, options.cache, solver.deadline.wall)
    verdict: Verdict = decision.verdict if decision else "unknown"
    methods = step_wording.methods(decision) if decision else ""
    result = _entry(task, steps[0] if len(steps) == 1 else outcomes.summary(steps, verdict, methods), steps, seconds)
    if decision:
        result.trusted, result.certificate = (
            step_wording.trusted(decision),
            certificate.encode(statement, decision.evidence),
        )
        if isinstance(decision.evidence, Counterexample) and verdict == "refuted":
            solver.counterexamples.append(decision.evidence.point)
            repairs.add_range(result, solver, statement, decision.evidence.point, options.cache)
    return result


def _derived(
    task: Task, show: Expr, problem: Problem, options: Options, solver: Solver, started: float, found: Conclusion | None
) -> ClaimResult:
    # A chain that is not decided as a whole leaves some time for its links.
    share = 1 if problem.unknowns or len(problem.statement.links) == 1 else 0.7
    found = found or deriving.settled(solver, problem, share, options.cache)
    seconds = perf_counter() - started
    whole = deriving.whole_outcome(solver, problem, show, found, options.timeout)
    parts = deriving.link_outcomes(solver, problem, links(show), found, printed_values(task), options.cache)
    steps = [whole] if len(parts) == 1 else [outcome for outcome, _ in parts]
    outcomes.measure(steps, [subject for _, subject in parts], options.seed, options.cache, solver.deadline.wall)
    result = _entry(task, whole, steps, seconds)
    if found:
        result.values = outcomes.as_texts(reduction_wording.chosen(found))
        result.trusted, result.certificate = reduction_wording.trusted(found), certificate.encode_conclusion(found)
    return result


def _experiment(task: Task, plan: "Plan", options: Options, started: float) -> ClaimResult:
    from lemmacheck.verify.experiments.checking import run
    from lemmacheck.verify.experiments.measuring import Shelves

    result = described(task, "unknown")
    try:
        with interrupted_at(started + options.timeout):
            run(result, plan, options.seed, options.device, Shelves(options.scratch, options.cache, task.claim.inputs))
    except OutOfTime:
        reason = f"The runs did not finish within {options.timeout:g} s. Give it more time, or fewer seeds."
        return described(task, "unknown", reason, options.timeout)
    result.seconds = round(result.seconds + perf_counter() - started, 6)
    return result


def _by_kernel(task: Task, lemmas: Mapping[str, Task], options: Options, started: float) -> ClaimResult:
    try:
        with interrupted_at(started + options.timeout):
            task, trusted_code = with_computed_values(task, options.cache)
    except OutOfTime:
        return described(
            task, "unknown", f"Its values were not computed within {options.timeout:g} s.", options.timeout
        )
    if task.show is None:
        raise ValueError("a cited claim is not checked")
    problem, about_constant = problem_of(task, lemmas), constant_problem(task, lemmas)
    solver, best = new_solver(options.seed, started + options.timeout), None
    if about_constant == problem:
        best = repairs.BestConstant(solver, problem, options.digits, options.timeout, options.cache)
    if problem.is_ordinary:
        result = _ordinary(task, task.show, problem.statement, options, solver, started)
    else:
        result = _derived(task, task.show, problem, options, solver, started, best.conclusion if best else None)
    if about_constant and not best and result.verdict != "ill-posed":
        resumed = perf_counter()
        best = repairs.BestConstant(solver, about_constant, options.digits, options.timeout, options.cache)
        result.seconds = round(result.seconds + perf_counter() - resumed, 6)
    if best:
        best.report(result)
    if result.certificate:
        result.trusted += trusted_code + definitions.trusted(task.scope, (*task.givens, task.show))
    return result


def check_task(task: Task, lemmas: Mapping[str, Task], options: Options) -> ClaimResult:
    started, options = perf_counter(), options._replace(timeout=task.claim.timeout or options.timeout)
    if task.experiment:
        result = _experiment(task, task.experiment, options, started)
    else:
        result = _by_kernel(task, lemmas, options, started)
    if task.claim.plot and result.verdict != "error":
        with suppress(OutOfTime), interrupted_at(started + options.timeout):
            if isinstance(drawn := task.claim.plot(), Plot):
                result.plot = drawn
            else:
                result.plots += drawn
    return result
