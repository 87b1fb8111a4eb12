"""Plots as SVG: a claim's two sides, and any named series with their bands.

A template draws one in under a millisecond, where a plotting library takes forty and cannot follow a page's dark mode.
"""

import math
from collections import Counter
from collections.abc import Callable
from itertools import groupby, zip_longest
from textwrap import wrap
from typing import NamedTuple, TypeVar

from lemmacheck.reports.axis import Axis
from lemmacheck.reports.content import Picture
from lemmacheck.reports.record import Comparison, Outcome, Plot, Series
from lemmacheck.reports.templating import TEMPLATES
from lemmacheck.reports.text import shortened
from lemmacheck.reports.wording import assignments

# Text is 13 units high, so it has 11 pixels wherever the plot is 305 pixels wide.
WIDTH, _RIGHT = 360, 350
_FRAME_HEIGHT, _BELOW_FRAME, _ROW, _AXIS_TITLE = 150, 38, 16, 16
_DIGIT_WIDTH, _LINE = 7.4, 44  # the width of a character, and how many fit across
_LEGEND_LEFT, _SAMPLE_WIDTH, _GAP = 8, 24, 14
_BAR = 0.36  # half the width of a claimed range's bar; a measured one is thinner
_MOST_DOTS, _MOST_NAMES = 60, 12
# The PDF's colours. The HTML page overrides them by class.
_COLOURS = {
    "claimed": "#b45f06",
    "measured": "#1f5fae",
    "second": "#1b7f5a",
    "third": "#9c3fa3",
    "fourth": "#b3261e",
    "fifth": "#0e8ea3",
    "sixth": "#6b7280",
    "seventh": "#857a00",
}
_DASHES = ("6 5", "2 4", "10 4 1 4")

T = TypeVar("T")
_Points = list[tuple[float, float]]


class _Style(NamedTuple):
    tone: str
    colour: str
    dashes: str


class _Curve(NamedTuple):
    style: _Style
    line: str
    band: str
    dots: str
    is_faint: bool  # one of many
    marked: float | None


class _Key(NamedTuple):
    """An entry of the legend. The mark's has no style."""

    label: str
    style: _Style | None
    has_line: bool
    x: float
    y: int


def held_fixed(values: str) -> str:
    return values and f"Held fixed: {shortened(values, 200)}."


def pictured(plot: Plot) -> Picture | None:
    return Picture(svg, held_fixed(assignments(plot.held))) if (svg := draw_plot(plot)) else None


def pictured_outcome(outcome: Outcome, side: str = "measured") -> Picture | None:
    """A proved claim whose sides coincide is an identity, of which a plot shows nothing."""
    plot, comparison = outcome.plot, outcome.comparison
    if plot is None:
        return None
    is_identity = plot.measured == plot.claimed or (comparison is not None and comparison.bound == "exact")
    if outcome.verdict == "proved" and is_identity and not plot.series:
        return None
    svg = draw_plot(plot, comparison, failing=outcome.verdict in ("refuted", "contradicted"), side=side)
    return Picture(svg, held_fixed(assignments(plot.held))) if svg else None


def draw_plot(
    plot: Plot, comparison: Comparison | None = None, *, failing: bool = False, side: str = "measured"
) -> str:
    """The SVG, or nothing where there is no finite value. The comparison's two sides are ringed at the mark, and
    `side` names the one that is not claimed."""
    sides = [Series(name=side, y=plot.measured), Series(name="claimed", y=plot.claimed, claimed=True)]
    series = [each for each in (*sides, *plot.series) if each.y or each.lower]
    lines = [_runs(each.x or plot.x, each.y, joined=not plot.labels) for each in series]
    points = [point for runs in lines for run in runs for point in run]
    if not points:
        return ""
    marks = [plot.mark] if plot.mark is not None and _drawable(plot.mark) else []
    marked = _marked_values(comparison, side) if marks and comparison and plot.measured else {}
    styles = _styles(series)
    title = wrap(plot.title, _LINE, max_lines=3, placeholder="…")
    legend = _legend(series, styles, ("failing point" if failing else "tightest point") * len(marks), len(title))
    top = legend[-1].y + 15
    y_axis = _vertical(plot, series, [y for _, y in points] + list(marked.values()), (top + _FRAME_HEIGHT, top))
    y_ticks = y_axis.ticks()
    left = round(_AXIS_TITLE + 12 + _DIGIT_WIDTH * max((len(label) for _, label in y_ticks), default=0))
    cases = [(x, shortened(label, 12)) for x, label in zip(plot.x, plot.labels, strict=False) if _drawable(x)]
    across = [x for x, _ in points] + marks + [x + half for x, _ in cases for half in (-_BAR, _BAR)]
    x_axis = Axis(across, (left, _RIGHT), log=plot.log_x, whole=plot.discrete)
    x_ticks = [(x_axis.pixel(x), label) for x, label in cases] or x_axis.ticks()
    label_width = _DIGIT_WIDTH * sum(len(label) + 1 for _, label in x_ticks)

    def path(runs: list[_Points], end: str = "h0") -> str:
        # A closing step of no length makes a lone point visible as a dot.
        return "".join("M" + " ".join(f"{x_axis.pixel(x):g},{y_axis.pixel(y):g}" for x, y in run) + end for run in runs)

    dotted, counts = plot.discrete and len(plot.x) <= _MOST_DOTS, Counter(each.name for each in series)
    curves = [
        _Curve(
            style=styles[each.name],
            line=path(runs),
            band=path(_outlines(each.x or plot.x, each, joined=not plot.labels), "z"),
            dots=path([[point] for run in runs for point in run])
            if plot.labels or (dotted and (marked or not each.claimed))
            else "",
            is_faint=counts[each.name] > 2,
            marked=y_axis.pixel(marked[each.name]) if each.name in marked else None,
        )
        for each, runs in zip(series, lines, strict=True)
    ]
    return TEMPLATES.get_template("plot.svg").render(
        width=WIDTH,
        height=top + _FRAME_HEIGHT + _BELOW_FRAME,
        box={"left": left, "right": _RIGHT, "top": top, "bottom": top + _FRAME_HEIGHT},
        x_ticks=x_ticks[:: max(1, math.ceil(label_width / (_RIGHT - left)))],
        y_ticks=y_ticks,
        title=title,
        quantity=shortened(plot.quantity or ("each side" if plot.measured else "value"), 18) + " (log)" * y_axis.log,
        variable=shortened(plot.variable, 30) + (" (log scale)" if x_axis.log else ""),
        curves=curves,
        legend=legend,
        marks=[x_axis.pixel(mark) for mark in marks],
        failing=failing,
    )


def _styles(series: list[Series]) -> dict[str, _Style]:
    """By name. What is claimed keeps one colour, and is told apart by its dashes."""
    claimed, others = (dict.fromkeys(each.name for each in series if each.claimed == kind) for kind in (True, False))
    tones = list(_COLOURS)[1:]
    named = {name: (tones[k % len(tones)], "none" if k < len(tones) else "1 3") for k, name in enumerate(others)}
    named |= {name: ("claimed", _DASHES[k % len(_DASHES)]) for k, name in enumerate(claimed)}
    return {name: _Style(tone, _COLOURS[tone], dashes) for name, (tone, dashes) in named.items()}


def _legend(series: list[Series], styles: dict[str, _Style], mark: str, title_lines: int) -> list[_Key]:
    names = sorted(styles, key=lambda name: styles[name].tone != "claimed")[:_MOST_NAMES]
    keys, x, y = [], float(_LEGEND_LEFT), 11 + _ROW * title_lines
    for name, style in [*((name, styles[name]) for name in names), *([(mark, None)] if mark else [])]:
        label = shortened(name, _LINE)
        width = _SAMPLE_WIDTH + _DIGIT_WIDTH * len(label)
        if x + width > WIDTH and x > _LEGEND_LEFT:
            x, y = _LEGEND_LEFT, y + _ROW
        keys.append(_Key(label, style, any(each.y for each in series if each.name == name), round(x, 1), y))
        x += width + _GAP
    return keys


def _vertical(plot: Plot, series: list[Series], heights: list[float], pixels: tuple[int, int]) -> Axis:
    """A band may widen the range, but not so far that it flattens the lines."""
    least, most = min(heights), max(heights)
    # Where a linear axis would flatten most of the plot.
    is_wide = most > 1000 * least and sorted(heights)[len(heights) // 2] < most / 20
    is_wide |= bool(plot.series) and most > 30 * least
    log = least > 0 and (is_wide if plot.log_y is None else plot.log_y)
    reach = max(most - least, abs(most), abs(least))
    low, high = (least / 10, most * 10) if log else (least - reach, most + reach)
    shown = [
        end
        for each in series
        for end in (*each.lower, *each.upper)
        if end is not None and _drawable(end) and (low <= end <= high or (each.claimed and (end > 0 or not log)))
    ]
    return Axis(heights + shown, pixels, log=log)


def _drawable(value: float) -> bool:
    """Not NaN, and small enough that an axis can be padded without overflow."""
    return abs(value) < 1e290


def _stretches(items: list[T], is_drawn: Callable[[T], bool], joined: bool) -> list[list[T]]:
    found = [list(run) for drawn, run in groupby(items, is_drawn) if drawn]
    return found if joined else [[item] for run in found for item in run]


def _runs(xs: list[float], ys: list[float | None], *, joined: bool) -> list[_Points]:
    """The stretches over which a series is defined."""
    points = [(x, math.nan if y is None else y) for x, y in zip(xs, ys, strict=False)]
    return _stretches(points, lambda point: all(map(_drawable, point)), joined)


def _outlines(xs: list[float], series: Series, *, joined: bool) -> list[_Points]:
    """Of its band, which reaches the frame where it is unbounded."""
    rows = list(zip(xs, zip_longest(series.lower, series.upper, series.y), strict=False)) if series.lower else []
    half = _BAR if series.claimed else _BAR / 3
    outlines = []
    for stretch in _stretches(rows, lambda row: _drawable(row[0]) and row[1] != (None, None, None), joined):
        widened = stretch if joined else [(x + side, ends) for x, ends in stretch for side in (-half, half)]
        below = [(x, -math.inf if low is None or math.isnan(low) else low) for x, (low, _, _) in widened]
        above = [(x, math.inf if high is None or math.isnan(high) else high) for x, (_, high, _) in widened]
        outlines.append(below + above[::-1])
    return outlines


def _marked_values(comparison: Comparison, side: str) -> dict[str, float]:
    try:
        values = {"claimed": float(comparison.claimed.lower), side: float(comparison.measured.lower)}
    except ValueError:
        return {}
    return {name: value for name, value in values.items() if _drawable(value)}
