"""One experiment, from its plan to its entry in the record. This runs in a worker."""

import math
from dataclasses import replace

import numpy as np
from msgspec import structs

from lemmacheck.numerics.training.devices import TrainingUnavailable
from lemmacheck.reports import record, wording
from lemmacheck.reports.record import Bound, ClaimResult, Plot
from lemmacheck.verify.experiments import charts, judging
from lemmacheck.verify.experiments.estimating import METHODS, Estimates, Measurements
from lemmacheck.verify.experiments.measuring import Measured, Shelves, TrialError, measure
from lemmacheck.verify.experiments.plan import MOST_SEEDS, ExperimentPlan
from lemmacheck.verify.runtime.code import name_of
from lemmacheck.verify.trusted.claims.formulas import did_you_mean
from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.printing import to_text

_MOST_TRIAL_PLOTS = 24
_REASONS = {
    "supported": "The claim holds throughout the confidence intervals. This is evidence, not a proof.",
    "contradicted": "The claim fails throughout the confidence intervals. This is evidence, not a disproof.",
    "unknown": "The confidence intervals are too wide to tell; more seeds would narrow them.",
}
_NOT_REPRODUCED = "The printed count is not reproduced under this protocol. That does not make it false."
_UNDEFINED = "A statistic is undefined; a slope needs values that are finite and above 0."
_LEANS_ON_NAN = (
    "Some runs have no value, and the claim holds only if they count as infinitely large. A trial can give inf or "
    "-inf in place of NaN, to say which is meant."
)


def _sample(plan: ExperimentPlan, measured: dict[tuple[str, int], Measured]) -> Measurements:
    values = {}
    for x, column in plan.assertion.columns.items():
        for place in plan.places:
            found = measured[column.method, place if column.place is None else column.place]
            if column.name not in found.numbers:
                advice = did_you_mean(column.name, found.numbers)
                raise TrialError(f"The trial measures nothing called {column.name}" + f"; {advice}" * bool(advice))
            values[x, place] = found.values(column.name)
    return Measurements(plan, values)


def _statistics(sample: Measurements, estimates: Estimates) -> list[record.Statistic]:
    bounds: dict[Expr, set[Bound]] = {}
    for relation in judging.relations(sample.plan):
        bounds.setdefault(meaning(relation.measured), set()).add(relation.bound)
    return [
        record.Statistic(
            name=statistic.text,
            point=sample.plan.point(place),
            value=judging.figure(estimate),
            bound=next(iter(bounds[x])) if len(bounds.get(x, ())) == 1 else None,
            method="bootstrap" if statistic.trend else METHODS[statistic.kind],
            successes=round(estimate.value * sample.size)
            if (statistic.kind, statistic.trend) == ("share", 0)
            else None,
        )
        for (x, place), estimate in estimates.items()
        for statistic in [sample.plan.assertion.statistics[x]]
    ]


def _trial_plots(plan: ExperimentPlan, measured: dict[tuple[str, int], Measured]) -> list[Plot]:
    return [
        structs.replace(plot, title=", ".join(filter(None, (method, wording.assignments(plan.point(k)), plot.title))))
        for (method, k), found in measured.items()
        for plot in found.plots
    ][:_MOST_TRIAL_PLOTS]


def _judged(sample: Measurements, estimates: Estimates) -> tuple[judging.Judgement, str]:
    plan = sample.plan
    verdict = judging.verdict(plan, estimates)
    if verdict == "unknown" and any(math.isnan(each.value) for each in estimates.values()):
        return verdict, _UNDEFINED
    # NaN does not say whether the run's error or its score was lost, so it must not be what supports the claim.
    if verdict == "supported" and sample.has_nan:
        if judging.verdict(plan, replace(sample, nan_as=-math.inf).estimates()) != verdict:
            return "unknown", _LEANS_ON_NAN
    return verdict, _REASONS[verdict]


def _conclude(result: ClaimResult, sample: Measurements, estimates: Estimates) -> None:
    plan = sample.plan
    result.verdict, result.reason = _judged(sample, estimates)
    if lead := judging.leading(plan, estimates):
        found, relation = lead
        if (result.verdict, relation.bound) == ("contradicted", "range") and tuple(
            map(meaning, relation.claimed)
        ) in plan.assertion.counts:
            result.reason = _NOT_REPRODUCED
        result.comparison = found.comparison(relation)
        result.comparison.point = plan.point(found.place) if charts.varies(sample, relation) else {}
        if len({each.measured for each in judging.relations(plan)}) > 1:
            result.comparison.quantity = to_text(relation.measured)
        result.plot = charts.claimed_against_measured(sample, estimates, found, relation)


def run(result: ClaimResult, plan: ExperimentPlan, seed: int, device: str, shelves: Shelves) -> None:
    """Fills in the claim's entry."""
    first = seed % 2**32 * MOST_SEEDS
    measured, is_recalled = dict[tuple[str, int], Measured](), False
    try:
        for cell, trial in plan.trials.items():
            measured[cell], is_old = measure(trial, range(first, first + plan.seeds), device, shelves)
            is_recalled |= is_old
        sample = _sample(plan, measured)
    except (TrainingUnavailable, TrialError, InputError) as error:
        result.verdict, result.reason = "error", str(error)
        return
    estimates = sample.estimates()
    _conclude(result, sample, estimates)
    result.plots = charts.distribution(sample) + _trial_plots(plan, measured) if plan.curves else []
    code = "floating-point training" if trial.is_built_in else f"{name_of(trial.code)}, which ran the trials"
    result.trusted = [code] + ["measurements kept from an earlier run"] * is_recalled
    result.experiment = structs.replace(
        plan.runs,
        first_seed=first,
        device=", ".join(sorted({each.device for each in measured.values()})),
        diverged=int((~np.isfinite(list(sample.values.values()))).any(axis=0).sum()),
        statistics=_statistics(sample, estimates),
    )
