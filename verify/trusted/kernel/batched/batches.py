"""Terms and formulas on many boxes at once, through quadratic models."""

import math
from functools import lru_cache, partial, reduce
from itertools import combinations

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from lemmacheck.numerics.certified.interval import Empty, Interval
from lemmacheck.numerics.certified.quadratic_models import Floats, Model
from lemmacheck.numerics.certified.series import NoSeries
from lemmacheck.verify.trusted.kernel.enclose import taylor
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, branches, exp, log
from lemmacheck.verify.trusted.terms.logic import SIGNS, negate
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, integer_value, node, variable

Mask = NDArray[np.bool_]
_U = variable("#u")
_DEGREE = 8


def outward(span: Interval) -> tuple[float, float]:
    return math.nextafter(float(span.lo), -math.inf), math.nextafter(float(span.hi), math.inf)


def _centred(ball: arb) -> tuple[float, float]:
    """A float, and a bound on its distance from any point of the ball."""
    centre = float(ball.mid())
    return (centre, outward(abs(Interval.of(ball - centre)))[1]) if math.isfinite(centre) else (0.0, math.nan)


@lru_cache(maxsize=1 << 12)
def _constant(term: Expr) -> tuple[float, float]:
    try:
        return _centred(Evaluator({}).enclose(term).ball())
    except Empty:
        return 0.0, math.nan


@lru_cache(maxsize=1 << 17)
def _approximation(function: Expr, centre: float, radius: float) -> tuple[float, ...]:
    with ctx.workprec(64):
        span = Interval.between(arb(centre) - radius, arb(centre) + radius)
        box = Evaluator({_U: span})
        try:
            level, doubt = _centred(box.enclose(function).ball())
        except Empty:
            level, doubt = 0.0, math.nan
        best = (level, *[0.0] * (_DEGREE - 1), doubt)
        try:
            balls, _ = taylor.model(function, _U, box, _DEGREE)
        except (NoSeries, Empty):
            return best
        *terms, remainder = [ball * arb(radius) ** k for k, ball in enumerate(balls)]
        values, doubts = zip(*map(_centred, terms), strict=True)
        error = _centred(arb(0, 1) * (abs(remainder) + sum(map(arb, doubts))))[1]
        return (*values, error) if span.middle == centre and math.isfinite(error) and not error > doubt else best


class BoxBatch:
    """Each model holds wherever its term is defined."""

    def __init__(self, variables: list[Expr], lower: Floats, upper: Floats) -> None:
        self._count, self._boxes = len(variables), lower.shape[1]
        self._models = {x: Model.between(lower[k], upper[k], self._count, k) for k, x in enumerate(variables)}

    def _between(self, lower: Floats | float, upper: Floats | float) -> Model:
        zeros = np.zeros(self._boxes)
        return Model.between(lower + zeros, upper + zeros, self._count)

    def model(self, term: Expr) -> Model:
        if term not in self._models:
            self._models[term] = self._compute(term) if term.free else self._between(0, 0).plus(*_constant(term))
        return self._models[term]

    def _compute(self, term: Expr) -> Model:
        op, args = term.op, term.args
        if op in ("add", "mul"):
            first, *others = [arg for arg in args if arg.free]
            result = self.model(first)
            for arg in others:
                if op == "mul":
                    result *= self.model(arg)
                else:
                    result = result - self.model(arg.args[0]) if arg.op == "neg" else result + self.model(arg)
            for arg in args:
                if not arg.free and arg is not (ONE if op == "mul" else None):
                    result = (result.plus if op == "add" else result.times)(*_constant(arg))
            return result
        if op == "neg":
            return self.model(args[0]).times(-1.0)
        if op == "div":
            return self.model(node("mul", args[0], node("pow", args[1], -ONE)))
        if op == "pow":
            return self._power(*args)
        if (options := branches(term)) is not None:
            return self._branches(options)
        require(op in FUNCTIONS and not any(arg.free for arg in args[:-1]), f"{op} has no quadratic model")
        return self.model(args[-1]).apply(
            partial(_approximation, node(op, *args[:-1], _U)), 0.5 if op == "sqrt" else None
        )

    def _power(self, base: Expr, exponent: Expr) -> Model:
        if exponent.free:
            return self.model(exp(exponent * log(base))).where(
                self.model(base).lowest() > 0, self._between(0, math.nan)
            )
        whole = integer_value(exponent)
        if whole is not None and 0 < whole <= 16:
            if whole == 2 and (base.op == "sqrt" or (base.op == "pow" and base.args[1] is ONE / 2)):
                return self.model(base.args[0])
            half = self.model(base ** (whole // 2))
            return self.model(base) if whole == 1 else half * half * self.model(base) if whole % 2 else half * half
        halves = integer_value(2 * exponent)
        scaling = halves / 2 if halves is not None and abs(halves) <= 8 else None
        return self.model(base).apply(partial(_approximation, node("pow", _U, exponent)), scaling)

    def _branches(self, options: list[tuple[Expr, Expr]]) -> Model:
        """The sharpest branch that surely applies, and failing that the hull of those that may."""
        result = self._between(0, math.nan)
        for condition, value in options:
            sure = ~self.may_hold(negate(condition))
            if (sure & ~(result.error < 1e-3 * result.size)).any():
                model = self.model(value)
                result = model.where(sure & ~(result.error < model.error) & np.isfinite(model.error), result)
        unknown = ~np.isfinite(result.error)
        if not unknown.any():
            return result
        lower, upper = np.full(self._boxes, np.inf), np.full(self._boxes, -np.inf)
        for condition, value in options:
            possible = self.may_hold(condition)
            lower = np.minimum(lower, np.where(possible, self.model(value).lowest(), np.inf))
            upper = np.maximum(upper, np.where(possible, -self.model(value).lowest(-1), -np.inf))
        return self._between(lower, upper).where(unknown, result)

    def may_hold(self, formula: Expr) -> Mask:
        if formula.op in ("and", "or"):
            start = np.full(self._boxes, formula.op == "and")
            return reduce(
                np.logical_and if formula.op == "and" else np.logical_or, map(self.may_hold, formula.args), start
            )
        if formula.op not in SIGNS or formula.op == "ne0":
            return np.full(self._boxes, True)
        model = self.model(formula.args[0])
        return ~((model.lowest() > 0) | (formula.op == "eq0" and model.lowest(-1) > 0))

    def may_all_hold(self, inequalities: list[Expr]) -> Mask:
        """Two terms cannot both be at most 0 where a positive combination of them is positive."""
        possible = np.full(self._boxes, True)
        for f, g in combinations([self.model(fact.args[0]) for fact in inequalities], 2):
            weight = np.abs(np.nan_to_num((f.linear * g.linear).sum(axis=0) / (g.linear * g.linear).sum(axis=0)))
            possible &= ~((f + g.times(weight)).lowest() > 0)
        return possible
