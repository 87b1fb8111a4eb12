"""Plots of a fit along each variable, through the point where it is worst."""

import math

import numpy as np

from lemmacheck.reports.record import Plot, Series, drawable
from lemmacheck.verify.fitting.bounding import Bounding, ErrorBounds
from lemmacheck.verify.fitting.request import Request
from lemmacheck.verify.search.sampling.floats import values_at

_POINTS, _MOST_VARIABLES = 401, 4


def slices(request: Request, bounding: Bounding, found: ErrorBounds) -> list[Plot]:
    """For each variable, the target with the network, and then the error within its bound."""
    target, plots = request.target, []
    for k, name in enumerate(target.names[:_MOST_VARIABLES]):
        x = np.union1d(np.linspace(target.lower[k], target.upper[k], _POINTS), found.peak[k])
        points = np.where(np.arange(len(found.peak)) == k, x[:, None], found.peak)
        wanted, fitted = (
            np.where(target.contains(points), [values_at(term, target.variables, points.T) for term in terms], np.nan)
            for terms in (target.outputs, map(bounding.term, request.calls))
        )
        curves, errors = [], []
        for call, formula, ours, theirs in zip(request.calls, request.formulas, fitted, wanted, strict=True):
            curves += [Series(name=call, y=drawable(ours)), Series(name=formula, y=drawable(theirs), claimed=True)]
            errors.append(Series(name=f"error of {call}", y=drawable(ours - theirs)))
        for sign in (1, -1) if math.isfinite(upper := float(found.upper)) else ():
            ends = [float(x[0]), float(x[-1])]
            errors.append(Series(name=f"certified: {found.upper}", x=ends, y=[sign * upper] * 2, claimed=True))
        held = ", ".join(
            f"{other} = {at:.4g}" for other, at in zip(target.names, found.peak, strict=True) if other != name
        )
        title = f"At {held}" if held else ""
        plots += [
            Plot(variable=name, quantity=quantity, x=x.tolist(), series=series, title=title, log_y=False)
            for quantity, series in (("output", curves), ("error", errors))
        ]
    return plots
