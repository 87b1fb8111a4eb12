"""A claim that ranges over a grid, as one claim for each point."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from lemmacheck.verify.trusted.claims.formulas import listed, read_constant
from lemmacheck.verify.trusted.claims.model import Claim, InputError, Place
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.written.printing import to_text

MOST_POINTS = 10_000
MOST_POINTS_IN_ALL = 100_000
MOST_USES = 1_000_000  # pairs of a point and a point that it uses
_RANGE = re.compile(r"\s*(-?\d{1,15})\s*\.\.\s*(-?\d{1,15})\s*")


class GridPoint(NamedTuple):
    claim: Claim
    at: dict[str, str]


def listed_values(stated: Any, place: Place) -> list[Any]:
    """With each range such as "1..10" written out."""
    values: list[Any] = []
    for item in listed(stated):
        ends = _RANGE.fullmatch(item) if isinstance(item, str) else None
        values += range(int(ends[1]), int(ends[2]) + 1)[: MOST_POINTS + 1] if ends else [item]
        if len(values) > MOST_POINTS:
            break
    if not values:
        raise InputError("the parameter has no value", place, suggestion='list some, or write a range such as "1..10"')
    return values


def _axes(claim: Claim, place: Place) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for name, stated in claim.sweep.items():
        axes[name] = listed_values(stated, (*place, "sweep", name))
        if math.prod(map(len, axes.values())) > MOST_POINTS:
            raise InputError(f"the sweep has more than {MOST_POINTS:,} points", (*place, "sweep"))
    return axes


def refuse_vast_sweeps(claims: Sequence[Claim]) -> None:
    """A few lines can ask for more than any memory holds, so the points are counted before they are written out."""
    sizes, swept, uses = dict[str, int](), 0, 0
    for claim in (claim for claim in claims if claim.sweep):
        sizes[claim.id] = math.prod(map(len, _axes(claim, ("claims", claim.id)).values()))
        if (swept := swept + sizes[claim.id]) > MOST_POINTS_IN_ALL:
            message = f"the sweeps have more than {MOST_POINTS_IN_ALL:,} points in all"
            raise InputError(message, ("claims", claim.id, "sweep"), suggestion="spread them over several files")
    for claim in claims:
        if (uses := uses + sizes.get(claim.id, 1) * sum(sizes.get(name, 1) for name in claim.uses)) > MOST_USES:
            message = f"each point of a sweep uses each point of its lemmas, which makes more than {MOST_USES:,} pairs"
            advice = "state the lemma for all values, with a given in place of its sweep"
            raise InputError(message, ("claims", claim.id, "uses"), suggestion=advice)


def points(claim: Claim, scope: Scope, place: Place) -> list[GridPoint]:
    """The claim itself if it has no sweep. The code of `computed` gets each point as keyword arguments."""
    if not claim.sweep:
        return [GridPoint(claim, {})]
    axes = _axes(claim, place)
    texts = [
        {to_text(read_constant(value, scope, (*place, "sweep", name))): value for value in values}
        for name, values in axes.items()
    ]
    found = []
    for chosen in product(*texts):
        at = dict(zip(map(canonical, axes), chosen, strict=True))
        arguments = {name: axis[text] for name, axis, text in zip(axes, texts, chosen, strict=True)}
        point = replace(
            claim,
            id=f"{claim.id}[{','.join(f'{name}={text}' for name, text in at.items())}]",
            given=[*listed(claim.given), *(f"{name} == {text}" for name, text in at.items())],
            computed={name: partial(code, **arguments) for name, code in claim.computed.items()},
        )
        found.append(GridPoint(point, at))
    return found
