"""What a network is to learn: formulas on a bounded domain, evaluated in floating point. It decides nothing."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from lemmacheck.numerics.certified.interval import Empty, Interval
from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.search.sampling.floats import values_at
from lemmacheck.verify.trusted.claims.formulas import as_text, listed, lowered, parsed
from lemmacheck.verify.trusted.claims.model import Formula, InputError, Place
from lemmacheck.verify.trusted.kernel.case import Case, case_of
from lemmacheck.verify.trusted.syntax import reading
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.terms.logic import all_of, is_integer
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.written.tree import Term

_MOST_CANDIDATES = 1 << 21


@dataclass(frozen=True)
class TrainingTarget:
    """Points are the rows of an array, with a column for each variable."""

    variables: tuple[Expr, ...]  # in alphabetical order
    outputs: tuple[Expr, ...]
    region: Expr
    lower: Floats  # the box around the region
    upper: Floats

    @property
    def names(self) -> list[str]:
        return [x.value for x in self.variables]

    def contains(self, points: Floats) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
        return np.asarray(values_at(self.region, self.variables, points.T), dtype=bool)

    def values(self, points: Floats) -> Floats:
        """[points, outputs]. Raises InputError where one is undefined."""
        found = np.stack([values_at(term, self.variables, points.T) for term in self.outputs], axis=1).astype(float)
        for point in points[~np.isfinite(found).all(axis=1)][:1]:
            at = ", ".join(
                f"{name} = {value:.6g}" for name, value in zip(self.names, point.round(12) + 0.0, strict=True)
            )
            raise InputError(f"the target has no finite value at {at}", suggestion="narrow the domain")
        return found

    def spread(self, count: int, seed: int = 0) -> Floats:
        """That many points that cover the domain evenly; for one variable they are equispaced, ends included."""
        candidates, is_line = count, len(self.variables) == 1
        while candidates <= max(count, _MOST_CANDIDATES):
            if is_line:
                points = self.placed(np.linspace(0, 1, candidates)[:, None])
            else:
                from scipy.stats.qmc import Sobol

                points = self.placed(Sobol(len(self.variables), seed=seed).random_base2((candidates - 1).bit_length()))
            if len(points) >= count:
                return points[np.linspace(0, len(points) - 1, count).round().astype(int)] if is_line else points[:count]
            candidates *= 2
        raise InputError("too little of the box around the domain meets the givens")

    def placed(self, shares: Floats) -> Floats:
        """Those of the points, given as shares of the box's sides, that lie in the domain."""
        points = np.clip(self.lower + (self.upper - self.lower) * shares, self.lower, self.upper)
        return points[self.contains(points)]


def _alphabetical(x: Expr) -> tuple[str, str]:
    """With x2 before x10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), x.value.casefold()), x.value


def _pieces(x: Expr, case: Case) -> Iterator[Interval]:
    union = next((fact for fact in case.facts if fact.op == "or" and x in fact.free), None)
    with suppress(Empty):
        span = case.enclose(x)
        if span.is_bounded or not union:
            yield span
        else:
            yield from (piece for part in union.args for piece in _pieces(x, case.without(union).adding(part)))


def _range(x: Expr, case: Case, place: Place) -> tuple[float, float]:
    """An end that is not in the range is moved just inside it."""
    if is_integer(x) in case.facts:
        raise InputError(f"{x.value} must range over real numbers", place)
    if not (pieces := list(_pieces(x, case))):
        raise InputError("no point meets the givens", place)
    ends = np.array([min(float(span.lo) for span in pieces), max(float(span.hi) for span in pieces)])
    if not np.abs(ends).max() < 1e100:
        raise InputError(f"{x.value} has no bounded range", place, suggestion=f'give one such as "0 <= {x.value} <= 1"')
    inside = values_at(all_of(*(fact for fact in case.facts if fact.free == {x})), [x], ends[None, :])
    lower, upper = np.where(inside, ends, ends + np.array([4, -4]) * np.spacing(np.abs(ends).max()))
    return lower, upper


def read_target(
    formulas: Formula | Sequence[Formula], given: Formula | Sequence[Formula], scope: Scope, place: Place = ()
) -> TrainingTarget:
    """A formula for each output. Mistakes are placed under the keys `target` and `given`."""

    def read(parse: partial[Term], stated: Formula | Sequence[Formula], key: str) -> list[Expr]:
        places = [(formula, (*place, key, k)) for k, formula in enumerate(listed(stated))]
        return [lowered(parsed(parse, text := as_text(formula, at), at), text, at) for formula, at in places]

    outputs = read(partial(reading.parse_term, scope=scope), formulas, "target")
    givens = read(partial(reading.parse_condition, scope=scope), given, "given")
    variables = sorted({x for formula in (*outputs, *givens) for x in formula.free}, key=_alphabetical)
    if not variables or not outputs:
        raise InputError(
            "the target needs a variable and its range", (*place, "given"), suggestion='as in "0 <= x <= 1"'
        )
    case = case_of(givens)
    lower, upper = np.array([_range(x, case, (*place, "given")) for x in variables]).T
    return TrainingTarget(tuple(variables), tuple(outputs), all_of(*givens), lower, upper)
