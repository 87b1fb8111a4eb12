"""An experiment's plots. They decide nothing."""

import math
from collections.abc import Sequence

import numpy as np

from lemmacheck.numerics.statistics import FEWEST_TO_RESAMPLE, Estimate, sample_quantile
from lemmacheck.reports.record import Plot, Series, drawable
from lemmacheck.verify.experiments.estimating import Estimates, Measurements
from lemmacheck.verify.experiments.judging import Findings, Relation, at_each_place, relations
from lemmacheck.verify.experiments.setups import as_python
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.printing import to_text
from lemmacheck.verify.trusted.written.tree import Term

_MOST_SERIES, _SHARES, _STAGES = 12, 41, 7


def _band(name: str, estimates: Sequence[Estimate]) -> Series:
    values, lower, upper = map(drawable, zip(*estimates, strict=True))
    return Series(name=name, y=values, lower=lower, upper=upper)


def _sides(sample: Measurements, chosen: list[Relation], along: Sequence[Findings]) -> list[Series]:
    """Those with a statistic in them have a band."""
    statistics, series = sample.plan.assertion.statistics, dict[tuple[Term, ...], Series]()
    for side in (side for relation in chosen for side in ((relation.measured,), relation.claimed)):
        first, *last = ([found.estimate(term) for found in along] for term in side)
        values = [drawable(each.value for each in estimates) for estimates in (first, *last)]
        if last:
            series[side] = Series(name="claimed", lower=values[0], upper=values[1], claimed=True)
        elif meaning(side[0]).free.isdisjoint(statistics):
            series[side] = Series(name="claimed", y=values[0], claimed=True)
        else:
            series[side] = _band(to_text(side[0]), first)
    return list(series.values())[:_MOST_SERIES]


def varies(sample: Measurements, relation: Relation) -> bool:
    """Along the axis."""
    statistics, names = sample.plan.assertion.statistics, relation.formula.free
    return sample.plan.vocabulary.axis in names or any(
        sample.places_of(statistics[x]) != [None] for x in names & statistics.keys()
    )


def _trends(sample: Measurements, found: Findings, relation: Relation, sizes: list[float]) -> list[Series]:
    """Each statistic whose slope is taken, and through the middle of the leading one a line of the claimed slope."""
    statistics, series = sample.plan.assertion.statistics, []
    for x, statistic in statistics.items():
        if statistic.trend:
            levels = [sample.estimate(statistic._replace(trend=0), place) for place in sample.plan.places]
            series.append(_band(statistic.text.partition("(")[2].rpartition(",")[0], levels))
            for end in relation.claimed if x is meaning(relation.measured) else ():
                with np.errstate(all="ignore"):
                    logs = (np.log(sizes) - np.log(sizes).mean()) * statistic.trend * found.estimate(end).value
                    line = np.exp(logs + np.log([each.value for each in levels]).mean())
                series.append(Series(name="claimed slope", y=drawable(line), claimed=True))
    return series


def _by_method(sample: Measurements, found: Findings) -> Plot | None:
    """If the claim makes one comparison for each of several methods."""
    assertion, every = sample.plan.assertion, list(relations(sample.plan))
    methods = [
        {
            assertion.columns[column].method
            for x in relation.formula.free & assertion.statistics.keys()
            for column in assertion.statistics[x].of.free & assertion.columns.keys()
        }
        for relation in every
    ]
    labels = [name for names in methods for name in names]
    if not 2 < len(every) == len(labels) == len(set(labels)):
        return None
    ends = [[found.estimate(end).value for end in relation.claimed] for relation in every]
    ranges = [end if len(end) == 2 else [math.nan] * 2 for end in ends]
    lower, upper = map(drawable, zip(*ranges, strict=True))
    bounds = drawable(math.nan if len(end) == 2 else end[0] for end in ends)
    series = [
        Series(name="claimed range", lower=lower, upper=upper, claimed=True),
        Series(name="claimed bound", y=bounds, claimed=True),
        _band("measured", [found.estimate(relation.measured) for relation in every]),
    ]
    drawn = [each for each in series if {*each.y, *each.lower} != {None}]
    places = list(map(float, range(len(labels))))
    return Plot(variable="method", quantity="estimate", x=places, labels=labels, series=drawn)


def _as_seeds_come(sample: Measurements, found: Findings, relation: Relation) -> Plot:
    fewest = max(min(FEWEST_TO_RESAMPLE, sample.size // 2), sample.size // 100, 1)
    counts = sorted({round(count) for count in np.geomspace(fewest, sample.size, _STAGES)})
    chosen = [each for each in relations(sample.plan) if each.measured is relation.measured]
    needed = {x for each in chosen for x in each.formula.free}
    stages = [Findings(sample.plan, sample.first(count).estimates(needed), found.place) for count in counts[:-1]]
    series = _sides(sample, chosen, [*stages, found])
    return Plot(
        variable="seeds", quantity="estimate", x=list(map(float, counts)), series=series, log_x=True, discrete=True
    )


def claimed_against_measured(sample: Measurements, estimates: Estimates, found: Findings, relation: Relation) -> Plot:
    """Along the axis, by method, or else as the seeds come in."""
    plan, axis, statistics = sample.plan, sample.plan.vocabulary.axis, sample.plan.assertion.statistics
    is_trend = any(statistics[x].trend for x in relation.formula.free & statistics.keys())
    if axis is not None and (is_trend or varies(sample, relation)):
        sizes = [float(as_python(place)) for place in plan.vocabulary.places]
        chosen = [each for each in relations(plan) if varies(sample, each)]
        return Plot(
            variable=axis.value,
            quantity="estimate",
            x=sizes,
            series=_trends(sample, found, relation, sizes)
            if is_trend
            else _sides(sample, chosen, at_each_place(plan, estimates)),
            log_x=is_trend or sizes[-1] >= 8 * sizes[0],
            log_y=is_trend or None,
            discrete=all(size.is_integer() for size in sizes),
        )
    return _by_method(sample, found) or _as_seeds_come(sample, found, relation)


def distribution(sample: Measurements) -> list[Plot]:
    """Each measurement's values, from the least to the greatest, unless it is only yes or no."""
    if sample.plan.vocabulary.axis is not None:
        return []
    shares = np.linspace(0, 1, _SHARES).round(6).tolist()
    columns = sample.plan.assertion.columns.items()
    varied = [(x, column) for x, column in columns if len(np.unique(sample.values[x, 0])) > 2]
    series = [
        Series(
            name=column.name + f"({column.method})" * bool(column.method),
            y=drawable(sample_quantile(sample.per_run(x, None), share) for share in shares),
        )
        for x, column in varied[:_MOST_SERIES]
    ]
    plot = Plot(variable="share of the runs", quantity="value in a run", x=shares, series=series, title="Quantiles")
    return [plot] if series else []
