"""From a point in floating point to exact ones in a box, with as few digits as will do."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR

import numpy as np
from flint import fmpq

from lemmacheck.numerics.certified import decimals
from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.search.tactics.networks.attack import Attack
from lemmacheck.verify.trusted.kernel.batched.propagating import BoxProblem
from lemmacheck.verify.trusted.kernel.case import Case, affine
from lemmacheck.verify.trusted.kernel.core import Values
from lemmacheck.verify.trusted.terms.tree import Expr, number

_DIGITS = (0, 1, 2, 3, 4, 6, 8, 11, 14, 18)  # beyond the first of a range's width


def _inside(end: float, other: float) -> fmpq:
    moved = fmpq(*(end + (other - end) * 2.0**-40 + math.copysign(8 * math.ulp(end), other - end)).as_integer_ratio())
    return fmpq(*decimals.rounded(moved, 15, ROUND_CEILING if other > end else ROUND_FLOOR).as_integer_ratio())


class ExactBox:
    """Rational ends within each range of a case: its own, where they are rational and belong to it."""

    def __init__(self, case: Case, question: BoxProblem) -> None:
        self._question = question
        stated: dict[Expr, list[fmpq]] = {}
        for fact in case.facts:
            if fact.op in ("le0", "eq0") and len(fact.free) == 1:
                (x,) = fact.free
                if (line := affine(fact.args[0], x)) and line[0].op == line[1].op == "num" and line[0].value:
                    stated.setdefault(x, []).append(-line[1].value / line[0].value)

        def end(x: Expr, here: float, there: float) -> fmpq:
            near = [value for value in stated.get(x, ()) if abs(float(value) - here) < 4 * math.ulp(here)]
            return near[0] if near else _inside(here, there)

        ranges = zip(question.variables, question.lower.tolist(), question.upper.tolist(), strict=True)
        self._ends = [(end(x, lower, upper), end(x, upper, lower)) for x, lower, upper in ranges]

    def rounded(self, point: Floats, digits: int) -> Values:
        values = []
        for x, value, (low, high) in zip(self._question.variables, point.tolist(), self._ends, strict=True):
            scale = fmpq(10) ** (digits - math.floor(math.log10(max(float(high - low), 1e-200))))
            near = (fmpq(*value.as_integer_ratio()) * scale + fmpq(1, 2)).floor() / scale
            values.append((x, number(min(max(near, low), high))))
        return tuple(values)

    def centre(self) -> Values:
        return self.rounded((self._question.lower + self._question.upper) / 2, 1)

    def near(self, point: Floats, attack: Attack, worst: float = 0) -> Iterator[Values]:
        """Those at which the attack's score seems to be no more than the worst, the shortest first."""
        for digits in _DIGITS:
            values = self.rounded(point, digits)
            if attack.scores(np.array([[float(value.value) for _, value in values]]))[0] <= worst:
                yield values
