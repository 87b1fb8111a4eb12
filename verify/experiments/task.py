"""A claim about an experiment, parsed."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from time import perf_counter

from lemmacheck.reports.record import Runs
from lemmacheck.verify.experiments.plan import ExperimentPlan, read_plan
from lemmacheck.verify.trusted.claims.model import Experiment, Place
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.written.tree import Term


@dataclass(frozen=True, kw_only=True)
class ExperimentTask(Task):
    """It has no `show` for the kernel, or for another claim to use."""

    plan: ExperimentPlan

    @property
    def displayed(self) -> Term | None:
        return self.plan.assertion.written

    @property
    def runs(self) -> Runs | None:
        return self.plan.runs

    @property
    def shared_work(self) -> frozenset[str]:
        return frozenset(trial.key for trial in self.plan.trials.values())


def with_plan(task: Task, experiment: Experiment, at: Mapping[str, str], place: Place) -> ExperimentTask:
    """`at` is the point of the claim's sweep, if it has one."""
    started = perf_counter()
    plan = read_plan(task.claim, experiment, task.scope, at, place)
    stated = {field.name: getattr(task, field.name) for field in fields(task)}
    stated["seconds"] += perf_counter() - started
    return ExperimentTask(**stated, plan=plan)
