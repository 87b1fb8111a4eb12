"""The multiples of the hypotheses that make a body non-negative at the samples."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from flint import fmpq

from lemmacheck.verify.search.theories.functionals.samples import TOLERANCE, Samples
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.trusted.written.operations import times, total
from lemmacheck.verify.trusted.written.tree import Term

_GUESSES = [Fraction(text) for text in ("0", "1", "-1", "1/2", "-1/2", "2", "-2")]
_LARGEST_DENOMINATOR, _MOST_DIRECTIONS = 64, 3


class Direction(NamedTuple):
    """A body whose total is at most 0 by the facts, so that any positive multiple may be added to a pointwise goal."""

    body: Term
    is_free: bool  # whether the total is 0, so that negative multiples may be added too


def _simplest(lower: float, upper: float) -> Fraction | None:
    if not lower <= upper:
        return None
    if lower <= 0 <= upper:
        return Fraction(0)
    if upper < 0:
        return (found := _simplest(-upper, -lower)) and -found
    candidates = (Fraction(ceil(lower * below), below) for below in range(1, _LARGEST_DENOMINATOR + 1))
    return next((each for each in candidates if each <= upper), None)


def _last_weight(base: Numbers, slack: Numbers, column: Numbers, is_free: bool) -> Fraction | None:
    room = base + slack
    rises, falls = column > TOLERANCE, column < -TOLERANCE
    if (room[~rises & ~falls] < -TOLERANCE).any():
        return None
    lower = np.max(-room[rises] / column[rises], initial=-inf if is_free else 0)
    return _simplest(float(lower), float(np.min(-room[falls] / column[falls], initial=inf)))


def _weights(
    base: Numbers, columns: Sequence[Numbers], free: Sequence[bool], is_equation: bool
) -> Iterator[list[Fraction]]:
    known = np.isfinite(base + sum(columns))
    if not known.any():
        return
    base, *columns = (np.concatenate([x[known], -x[known]]) if is_equation else x[known] for x in (base, *columns))
    slack = TOLERANCE * (1 + np.abs(base))
    for first in product(*([x for x in _GUESSES if is_free or x >= 0] for is_free in free[:-1])):
        moved = base + sum(float(weight) * column for weight, column in zip(first, columns, strict=False))
        if (last := _last_weight(moved, slack, columns[-1], free[-1])) is not None:
            yield [*first, last]


def fitted(
    samples: Samples, body: Term, directions: Sequence[Direction], scales: Sequence[Term], *, is_equation: bool
) -> Term | None:
    """The body plus rational multiples of the directions, all times one of the scales, so that it is not negative at
    any sample, or else zero at all."""
    directions = [each for each in directions if each.is_free or not is_equation][:_MOST_DIRECTIONS]
    for scale in scales if directions else ():
        if not all(each.is_free for each in directions) and samples.sign(scale) not in (">", ">="):
            continue
        columns = [samples.values(scale) * samples.values(each.body) for each in directions]
        for weights in _weights(samples.values(body), columns, [each.is_free for each in directions], is_equation):
            pairs = zip(weights, directions, strict=True)
            return total([body, *(times(fmpq(w.numerator, w.denominator), scale, x.body) for w, x in pairs if w)])
    return None
