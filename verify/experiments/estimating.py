"""From each seed's measurements to each statistic's confidence interval."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from lemmacheck.numerics import statistics
from lemmacheck.numerics.statistics import Estimate, Floats
from lemmacheck.verify.experiments.notation import NamedStatistic
from lemmacheck.verify.experiments.plan import ExperimentPlan
from lemmacheck.verify.experiments.setups import as_python
from lemmacheck.verify.search.sampling.floats import values_at
from lemmacheck.verify.trusted.terms.tree import Expr

# By a statistic's variable and its place on the axis, which is None if it is the same at all.
Estimates = Mapping[tuple[Expr, int | None], Estimate]
METHODS = {"share": "exact binomial", "quantile": "exact, by order statistics", "mean": "studentised bootstrap"}


@dataclass(frozen=True)
class Measurements:
    plan: ExperimentPlan
    values: Mapping[tuple[Expr, int], Floats]  # by column and place
    nan_as: float = math.inf

    @property
    def size(self) -> int:
        return len(next(iter(self.values.values())))

    def first(self, size: int) -> "Measurements":
        return replace(self, values={key: values[:size] for key, values in self.values.items()})

    def places_of(self, statistic: NamedStatistic) -> list[int | None]:
        axis, columns = self.plan.vocabulary.axis, self.plan.assertion.columns
        moves = axis is not None and any(x is axis or columns[x].place is None for x in statistic.of.free)
        return list(self.plan.places) if moves and not statistic.trend else [None]

    @property
    def error_rate_each(self) -> float:
        """Bonferroni's share, which holds however the statistics depend on one another."""
        return self.plan.error_rate / sum(map(len, map(self.places_of, self.plan.assertion.statistics.values())))

    def _filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.nan_as, values)

    def per_run(self, term: Expr, place: int | None) -> Floats:
        """A condition is 1 where it holds."""
        axis, places, names = self.plan.vocabulary.axis, self.plan.vocabulary.places, list(term.free)
        rows = [
            np.full(self.size, float(as_python(places[place or 0]))) if x is axis else self.values[x, place or 0]
            for x in names
        ]
        return self._filled(np.asarray(values_at(term, names, self._filled(np.array(rows))), dtype=np.float64))

    @property
    def has_nan(self) -> bool:
        """Among the measurements, or among the terms that are made of them, as inf - inf is."""
        terms, raw = (each.of for each in self.plan.assertion.statistics.values()), replace(self, nan_as=math.nan)
        made = (raw.per_run(term, place) for term in terms for place in self.plan.places)
        return any(np.isnan(values).any() for values in (*self.values.values(), *made))

    def _trend(self, statistic: NamedStatistic) -> Estimate:
        sizes = np.array(list(map(as_python, self.plan.vocabulary.places)), dtype=np.float64)
        table = np.array([self.per_run(statistic.of, place) for place in self.plan.places])
        share = statistic.level if statistic.kind == "quantile" else None
        value, lower, upper = statistics.slope(sizes, table, share, self.error_rate_each)
        return Estimate(value, lower, upper) if statistic.trend > 0 else Estimate(-value, -upper, -lower)

    def estimate(self, statistic: NamedStatistic, place: int | None) -> Estimate:
        if statistic.trend:
            return self._trend(statistic)
        values = self.per_run(statistic.of, place)
        if statistic.kind == "quantile":
            return statistics.quantile(values, statistic.level, self.error_rate_each)
        if statistic.kind == "share":
            return statistics.binomial(int(values.sum()), self.size, self.error_rate_each)
        return statistics.mean(values, self.error_rate_each)

    def estimates(self, only: Collection[Expr] | None = None) -> Estimates:
        return {
            (x, place): self.estimate(statistic, place)
            for x, statistic in self.plan.assertion.statistics.items()
            if only is None or x in only
            for place in self.places_of(statistic)
        }
