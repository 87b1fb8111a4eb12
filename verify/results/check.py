"""The one path from a parsed claim to its entry in the record: search, certify, explain, measure.

This runs in a worker.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from lemmacheck.reports.record import ClaimResult, Plot
from lemmacheck.verify.results import outcomes, repairs
from lemmacheck.verify.results.computed_values import with_computed_values
from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at
from lemmacheck.verify.runtime.settings import DEFAULT_DIGITS, DEFAULT_TIMEOUT
from lemmacheck.verify.search.proposals import Proposal, propose, proved_at_once
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.trusted.claims.entries import described
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.problem import Posed, pose
from lemmacheck.verify.trusted.claims.sorted_problem import pose_with_sorts
from lemmacheck.verify.trusted.verdict import AnyPosed, Certified, Offer, Sharpest, certify
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.tree import subterms


class Options(NamedTuple):
    timeout: float = DEFAULT_TIMEOUT
    seed: int = 0
    cache: Path | None = None
    digits: int = DEFAULT_DIGITS  # of a best constant
    device: str = "auto"  # on which experiments train
    memory: float | None = None  # the cap on each worker, in GB; None leaves it to the environment
    scratch: Path | None = None  # a folder that lasts for the run, through which claims share their trials
    seeks_range: bool = True  # whether to look for a range in which a refuted claim holds


class _Searched(NamedTuple):
    posed: AnyPosed
    offer: Offer
    proposals: list[Proposal]  # for the claim, and for each of its links alone
    spared: float  # the seconds that went to a range, which nobody asked for and which are not the claim's


def _search(posed: AnyPosed, solver: Solver, options: Options) -> _Searched:
    """Gathers the evidence about a claim: for its verdict, for its range if it is false, and for its constant."""
    task, problem, about_constant = posed

    def sharpen() -> repairs.Constant:
        if about_constant is None:
            return repairs.Constant()
        return repairs.best_constant(solver, about_constant, options.digits, options.timeout, options.cache)

    # If only the best value is asked for, the search for it settles the claim as well.
    constant = sharpen() if about_constant == problem else repairs.Constant()
    hint = tuple((x, meaning(value)) for x, value in task.witness)
    proposals = (
        [Proposal(constant.conclusion)] if constant.conclusion else propose(solver, problem, options.cache, hint)
    )
    whole, paused = proposals[0].conclusion, perf_counter()
    holds_for = repairs.range_for(solver, whole, options.cache) if options.seeks_range else None
    spared, hopeless = perf_counter() - paused, None
    if about_constant != problem and not (whole and whole.verdict == "ill-posed"):
        constant = sharpen()
        if constant.conclusion and constant.conclusion.status == "refuted":
            hopeless = constant.conclusion.evidence
    best = constant.enclosure and Sharpest(constant.enclosure.bracket, options.digits, constant.guess)
    offer = Offer(proposals[0].evidence, tuple(link.evidence for link in proposals[1:]), best, hopeless, holds_for)
    return _Searched(posed, offer, proposals, spared)


def _has_sorts(task: Task) -> bool:
    """Whether a scalar claim has anything that the theories know more about than the scalar prover does."""
    return bool(task.declared or task.traits) and not any(part.op == "network" for part in subterms(*task.formulas))


def _in_either_reading(task: Task, lemmas: Mapping[str, Task], solver: Solver, options: Options) -> _Searched:
    """A scalar claim about vectors is often quicker to prove for every size, and one that the scalar prover gives up on
    may still yield to the theories."""
    if not task.is_scalar:
        return _search(pose_with_sorts(task, lemmas), solver, options)
    if not _has_sorts(task) or task.unknowns or task.constant:
        return _search(pose(task, lemmas), solver, options)
    with_sorts = pose_with_sorts(task, lemmas)
    is_promising = any(part.sort.sizes or (task.traits and part.op == "sum") for part in subterms(*task.formulas))
    if is_promising and (proof := proved_at_once(solver, with_sorts.problem, options.cache)):
        return _Searched(with_sorts, Offer(proof.evidence), [proof], 0)
    first = _search(pose(task, lemmas), solver, options)
    second = None if first.offer.whole else _search(with_sorts, solver, options)
    return second if second and second.offer.whole else first


def _experiment(task: Task, options: Options, started: float) -> ClaimResult:
    from lemmacheck.verify.experiments.checking import run
    from lemmacheck.verify.experiments.measuring import Shelves
    from lemmacheck.verify.experiments.task import ExperimentTask

    if not isinstance(task, ExperimentTask):
        raise TypeError("the experiment was read without its plan")
    result = described(task, "unknown")
    try:
        with interrupted_at(started + options.timeout):
            shelves = Shelves(options.scratch, options.cache, task.claim.inputs)
            run(result, task.plan, options.seed, options.device, shelves)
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
    solver = new_solver(options.seed, started + options.timeout)
    searched = _in_either_reading(task, lemmas, solver, options)
    certified = certify(searched.posed, searched.offer, trusted_code)
    certified.entry.seconds = round(certified.entry.seconds + perf_counter() - started - searched.spared, 6)
    return _explained(searched, certified, lemmas, options, solver.deadline.wall)


def _explained(
    searched: _Searched, certified: Certified, lemmas: Mapping[str, Task], options: Options, wall: float
) -> ClaimResult:
    posed, proposals, task, result = searched.posed, searched.proposals, searched.posed.task, certified.entry
    if isinstance(posed, Posed):
        subjects = outcomes.explain(posed, certified, proposals, options.timeout)
    else:
        from lemmacheck.verify.results import sorted_outcomes

        sorted_outcomes.explain(posed, certified, proposals, options.timeout)
        # A scalar claim is measured in one way whichever reading proved it, so that the gate compares like with like.
        is_scalar_truth = task.is_scalar and result.verdict == "proved"
        subjects = outcomes.subjects_of_a_truth(pose(task, lemmas), result) if is_scalar_truth else []
        if not is_scalar_truth:
            sorted_outcomes.measure(posed, certified, searched.offer.best, options.seed, wall)
    outcomes.measure(subjects, options.seed, options.cache, wall)
    outcomes.summarise(certified)
    return result


def verdict_within(task: Task, seconds: float) -> ClaimResult:
    """After at most that much of the processor's time in search. Only a refutation is explained and measured."""
    solver = new_solver(0, math.inf)
    solver.deadline = Deadline().within(seconds)
    searched = _in_either_reading(task, {}, solver, options := Options(seeks_range=False))
    certified = certify(searched.posed, searched.offer)
    return (
        _explained(searched, certified, {}, options, math.inf)
        if certified.entry.verdict == "refuted"
        else certified.entry
    )


def check_task(task: Task, lemmas: Mapping[str, Task], options: Options) -> ClaimResult:
    started, options = perf_counter(), options._replace(timeout=task.claim.timeout or options.timeout)
    if task.claim.experiment:
        result = _experiment(task, options, started)
    else:
        result = _by_kernel(task, lemmas, options, started)
    if task.claim.plot and result.verdict != "error":
        with suppress(OutOfTime), interrupted_at(started + options.timeout):
            if isinstance(drawn := task.claim.plot(), Plot):
                result.plot = drawn
            else:
                result.plots += drawn
    return result
