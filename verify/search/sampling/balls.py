"""Quick values of terms at many points at once. They guide the search and decide nothing."""

import math
import operator
from collections.abc import Callable, Mapping

from flint import arb, ctx

from lemmacheck.numerics.certified.interval import Empty, Interval
from lemmacheck.verify.search.sampling import estimates
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, is_opaque_derivative, written_out
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, branches
from lemmacheck.verify.trusted.terms.tree import BINDERS, MINUS_OO, OO, Expr, integer_value, is_infinite
from lemmacheck.verify.trusted.terms.wiring import Wiring

Column = list[arb]
SamplePoint = dict[Expr, arb]
NO, MAYBE, YES = 0, 1, 2
NAN = arb.nan()
_ZERO = arb(0)
_BITS_SERVED_BY_FLOATS = 128  # whoever asks for more is about to state a result
_LARGEST_PARAMETER = 300
_LARGEST_IN_AN_INTEGRAL = 1e4
_QUADRATURE_BITS = 36
_FARTHEST_LIMIT = {"integral": 200, "product": 2000, "sum": 2000}  # beyond which a column takes too long

_OPERATORS = {"add": operator.add, "mul": operator.mul, "div": operator.truediv}
_TESTS: dict[str, Callable[[Column], list[int]]] = {
    "lt0": lambda column: [YES if v < _ZERO else NO if v >= _ZERO else MAYBE for v in column],
    "le0": lambda column: [YES if v <= _ZERO else NO if v > _ZERO else MAYBE for v in column],
    "eq0": lambda column: [YES if v.is_zero() else NO if v != _ZERO else MAYBE for v in column],
    "ne0": lambda column: [YES if v != _ZERO else NO if v.is_zero() else MAYBE for v in column],
    "integer": lambda column: [YES if v.is_integer() else MAYBE if v.contains_integer() else NO for v in column],
    "fractional": lambda column: [NO if v.is_integer() else MAYBE if v.contains_integer() else YES for v in column],
}


def where_finite(truths: list[int], column: Column) -> list[int]:
    """NO in the other rows."""
    return list(map(operator.mul, truths, map(arb.is_finite, column)))


def _is_tame(*args: arb) -> bool:
    """A hypergeometric function with a large parameter, or on a wide ball, can take Arb half a second."""
    return all(abs(parameter) < _LARGEST_PARAMETER for parameter in args[:-1]) and args[-1].rad() < 1


def _in_floats(network: Wiring, inputs: list[Column]) -> Column:
    """Arb takes a thousand times as long. The radius is a guess."""
    # numpy is loaded only for the claims that need it.
    import numpy as np

    from lemmacheck.verify.search.sampling.circuits import network_values

    values = network_values(network, np.array([list(map(float, column)) for column in inputs]).T).tolist()
    return [arb(value, 1e-13 * (1 + abs(value))) if math.isfinite(value) else NAN for value in values]


def _enclosed(term: Expr, point: SamplePoint) -> arb:
    if term.op == "integral" and any(abs(value) > _LARGEST_IN_AN_INTEGRAL for value in point.values()):
        return NAN
    try:
        return Evaluator({x: Interval.of(value) for x, value in point.items()}).enclose(term).ball()
    except Empty:
        return NAN


def constant_value(term: Expr) -> arb:
    """Of a term without variables."""
    return arb(term.value) if term.op == "num" else _enclosed(term, {})


class Columns:
    """Where a term is undefined its value is usually nan."""

    def __init__(self, variables: Mapping[Expr, Column], count: int) -> None:
        self.count = count
        self.variables = dict(variables)
        self._found = dict(variables)

    @staticmethod
    def at(*points: SamplePoint) -> "Columns":
        return Columns({x: [point[x] for point in points] for x in (points[0] if points else ())}, len(points))

    def assign(self, x: Expr, column: Column) -> None:
        self.variables[x] = self._found[x] = column

    def point(self, row: int) -> SamplePoint:
        return {x: column[row] for x, column in self.variables.items()}

    def rows(self, kept: list[int]) -> "Columns":
        return Columns({x: [column[row] for row in kept] for x, column in self.variables.items()}, len(kept))

    def values(self, term: Expr) -> Column:
        column = self._found.get(term)
        if column is None:
            column = self._found[term] = self._compute(term) if term.free else [constant_value(term)] * self.count
        return column

    def _compute(self, term: Expr) -> Column:
        op, args = term.op, term.args
        if combine := _OPERATORS.get(op):
            column = self.values(args[0])
            for arg in args[1:]:
                column = list(map(combine, column, self.values(arg)))
            return column
        if op == "var":
            return [arb(1)] * self.count
        if op == "neg":
            return list(map(operator.neg, self.values(args[0])))
        if op == "pow" and (whole := integer_value(args[1])) is not None and 1 < whole < 64:
            half = self.values(args[0] ** (whole // 2) if whole > 3 else args[0])
            square = list(map(operator.mul, half, half))
            return list(map(operator.mul, square, self.values(args[0]))) if whole % 2 else square
        if op == "network" and ctx.prec <= _BITS_SERVED_BY_FLOATS:
            return _in_floats(args[0].value, list(map(self.values, args[1:])))
        entry = FUNCTIONS.get(op)
        if entry and entry.ball and entry.arity > 1 and not entry.is_reserved:
            rows = zip(*map(self.values, args), strict=True)
            return [entry.ball(*row) if self.count == 1 or _is_tame(*row) else NAN for row in rows]
        if entry and entry.ball:
            return list(map(entry.ball, *map(self.values, args)))
        if entry and entry.definition:
            return self.values(entry.definition(*args))
        if options := branches(term):
            choices = [
                list(zip(self.truth(condition), self.values(value), strict=True)) for condition, value in options
            ]
            return [next((value for truth, value in row if truth == YES), NAN) for row in zip(*choices, strict=True)]
        if op == "diff" and not is_opaque_derivative(term):
            try:
                return self.values(written_out(term))
            except NoDerivative:
                return [NAN] * self.count
        reach = math.inf if op == "sum" and self.count == 1 else _FARTHEST_LIMIT.get(op, math.inf)
        limits = [self.values(limit) for limit in args[2:] if limit.free and op in BINDERS]
        return [
            NAN
            if any(abs(limit[row]) > reach for limit in limits)
            else self._at_one_point(term, {x: self.values(x)[row] for x in term.free})
            for row in range(self.count)
        ]

    @staticmethod
    def _estimated(term: Expr, point: SamplePoint) -> arb | None:
        body, bound, lower, upper = term.args

        def values(places: Column) -> Column:
            return Columns({x: [point[x]] * len(places) for x in point} | {bound: places}, len(places)).values(body)

        if lower is OO or upper is MINUS_OO:
            return None
        ends = (None if is_infinite(end) else Columns.at(point).values(end)[0] for end in (lower, upper))
        return (estimates.integral if term.op == "integral" else estimates.series)(values, *ends)

    @staticmethod
    def _at_one_point(term: Expr, point: SamplePoint) -> arb:
        if term.op in ("integral", "sum") and (estimate := Columns._estimated(term, point)) is not None:
            return estimate
        is_dear = term.op == "integral" or (term.op == "sum" and term.args[3] is OO)
        with ctx.workprec(min(ctx.prec, _QUADRATURE_BITS) if is_dear else ctx.prec):
            return _enclosed(term, point)

    def truth(self, formula: Expr) -> list[int]:
        if formula.op in ("and", "or"):
            parts = [[YES if formula.op == "and" else NO] * self.count, *map(self.truth, formula.args)]
            return list(map(min if formula.op == "and" else max, parts[0], *parts))
        column = self.values(formula.args[0])
        if formula.op == "singular":
            return [NO if value.is_finite() else MAYBE for value in column]
        return where_finite(_TESTS[formula.op](column), column)
