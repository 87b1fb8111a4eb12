"""The points of a sweep, gathered into a table and plots of claimed against measured."""

from fractions import Fraction
from itertools import islice

from lemmacheck.reports import wording
from lemmacheck.reports.content import Picture, RowView, Sweep, SweepRow
from lemmacheck.reports.plot import draw_plot, held_fixed
from lemmacheck.reports.prose import Setter
from lemmacheck.reports.record import ClaimResult, Figure, Plot, Series, drawable

_MOST_CURVES = 12


def _position(text: str) -> float | None:
    try:
        return float(Fraction(text)) if len(text.partition("e")[2]) < 5 else None
    except (ValueError, ArithmeticError):
        return None


def _upper_ends(figures: list[Figure]) -> list[float | None]:
    return [float(figure.upper) for figure in figures]


def _estimated(name: str, figures: list[Figure]) -> Series:
    """A claimed range has a band alone."""
    values = [_position(figure.text) for figure in figures]
    lower, upper = (drawable(float(getattr(figure, end)) for figure in figures) for end in ("lower", "upper"))
    return Series(name=name, y=values * (set(values) != {None}), lower=lower, upper=upper, claimed=name == "claimed")


def _curve(name: str, claims: list[ClaimResult]) -> str:
    """Along that parameter, with the first failing or else the tightest point marked."""
    positions = [_position(claim.swept[name]) for claim in claims]
    if None in positions:
        name, positions = f"{name}, by row", [float(row) for row in range(1, len(claims) + 1)]
    found = zip(positions, claims, map(wording.leading_comparison, claims), strict=True)
    points = sorted(((x, claim, sides) for x, claim, sides in found if x is not None and sides), key=lambda p: p[0])
    if len(points) < 2:
        return ""
    failing = [point for point in points if point[1].verdict in ("refuted", "contradicted")]
    slack = [abs(float(s.ratio.upper) - 1 if s.ratio else float(s.margin.lower)) for _, _, s in points]
    mark, _, comparison = failing[0] if failing else points[slack.index(min(slack))]
    xs = [x for x, _, _ in points]
    plot = Plot(
        variable=name,
        x=xs,
        mark=mark,
        log_x=xs[0] > 0 and xs[-1] >= 100 * xs[0],
        discrete=all(x.is_integer() for x in xs),
    )
    measured, claimed = [sides.measured for _, _, sides in points], [sides.claimed for _, _, sides in points]
    if comparison.basis == "estimated":
        plot.series = [_estimated("measured", measured), _estimated("claimed", claimed)]
    else:
        plot.measured, plot.claimed = (_upper_ends(measured), _upper_ends(claimed))
    return draw_plot(plot, comparison, failing=bool(failing), side="formula" if claims[0].reduction else "measured")


def _sweep(name: str, points: list[tuple[ClaimResult, RowView]], setter: Setter) -> Sweep:
    names = list(points[0][0].swept)
    along = max(names, key=lambda x: len({claim.swept[x] for claim, _ in points}))
    slices: dict[str, list[ClaimResult]] = {}
    for claim, _ in points:
        others = {x: value for x, value in claim.swept.items() if x != along}
        slices.setdefault(wording.assignments(others), []).append(claim)
    curves = (Picture(_curve(along, claims), held_fixed(label)) for label, claims in slices.items())
    rows = [SweepRow(list(claim.swept.values()), row) for claim, row in points]
    drawn = list(islice((curve for curve in curves if curve.svg), _MOST_CURVES))
    first, row = points[0]
    return Sweep(name, row.title, setter.optional(first.show, first.show_latex), names, rows, drawn)


def gather_sweeps(rows: list[tuple[ClaimResult, RowView]], setter: Setter) -> list[Sweep]:
    grids: dict[tuple[str, str, tuple[str, ...]], list[tuple[ClaimResult, RowView]]] = {}
    for claim, row in rows:
        if claim.swept:
            grids.setdefault((claim.origin, claim.sweep, tuple(claim.swept)), []).append((claim, row))
    return [_sweep(name, points, setter) for (_, name, _), points in grids.items()]
