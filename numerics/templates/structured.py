"""Templates of any shape, written as SymPy expressions in parameters and variables.

SymPy only holds the expression. Questions about it go to Z3, as polynomial problems in the parameters; the answer is
None if Z3 gives up, or if the expression holds more than + - * /, whole powers, Abs, Min and Max.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import sympy
import z3

from lemmacheck.numerics.templates.sample import Exact, LabelledSample, SampleError

_HIGHEST_POWER = 64
_FOLDS: Mapping[type, Any] = {
    sympy.Add: lambda a, b: a + b,
    sympy.Mul: lambda a, b: a * b,
    sympy.Min: lambda a, b: z3.If(a <= b, a, b),
    sympy.Max: lambda a, b: z3.If(a >= b, a, b),
}


class _NotPolynomial(Exception):
    pass


def _translated(expression: sympy.Expr, values: Mapping[sympy.Symbol, Any], defined: list[Any]) -> Any:
    """Z3 gives 1/0 a value, so the conditions for the expression to have one are added to `defined`."""
    if expression in values:
        return values[expression]
    if expression.is_Rational:
        return z3.RealVal(str(expression))
    parts = [_translated(part, values, defined) for part in expression.args]
    if expression.func in _FOLDS:
        return reduce(_FOLDS[expression.func], parts)
    if expression.func is sympy.Abs:
        return z3.If(parts[0] >= 0, parts[0], -parts[0])
    if expression.is_Pow and z3.is_rational_value(exponent := z3.simplify(parts[1])):
        if (power := exponent.as_fraction()).denominator == 1 and abs(power) <= _HIGHEST_POWER:
            value = z3.Product([z3.RealVal(1), *[parts[0]] * abs(int(power))])
            defined += [parts[0] != 0] if power < 0 else []
            return 1 / value if power < 0 else value
    raise _NotPolynomial


@dataclass(frozen=True)
class StructuredTemplate:
    expression: sympy.Expr
    parameters: Sequence[sympy.Symbol]
    variables: Sequence[sympy.Symbol]
    values: Sequence[Exact] | None = None  # that each parameter may take; by default, every real

    def __post_init__(self) -> None:
        symbols = [*self.parameters, *self.variables]
        if len(set(symbols)) < len(symbols) or not self.expression.free_symbols <= set(symbols):
            raise SampleError("each symbol of a template must be listed once, as a parameter or as a variable")

    @property
    def properties(self) -> list[sympy.Expr]:
        """The distinct largest parts that depend on the variables alone."""
        return list(dict.fromkeys(self._parts(self.expression, self.variables)))

    def _parts(self, expression: sympy.Expr, symbols: Sequence[sympy.Symbol]) -> Iterator[sympy.Expr]:
        if expression.free_symbols <= set(symbols):
            yield from [expression] if expression.free_symbols else []
            return
        parts = list(expression.args)
        if expression.is_Mul:  # SymPy flattens theta*(x*y), of which x*y is one property
            own = [part for part in parts if part.free_symbols and part.free_symbols <= set(symbols)]
            parts = [sympy.Mul(*own), *(part for part in parts if part not in own)]
        for part in parts:
            yield from self._parts(part, symbols)

    @property
    def is_simple(self) -> bool:
        """Whether, as written, each parameter stands once and bare, with a property of its own. One may have 1."""
        parts = list(self._parts(self.expression, self.parameters))
        bare = len(parts) == len(self.parameters) and set(parts) == set(self.parameters)
        return bare and len(parts) - len(self.properties) in (0, 1)

    def satisfies(self, sample: LabelledSample, tolerance: Exact = 0, seconds: float = 10) -> bool | None:
        """Whether some function of the image is within the tolerance of every label."""
        return self._some_function(sample, tolerance, seconds, fitting=True)

    def is_universal(self, sample: LabelledSample, tolerance: Exact = 0, seconds: float = 10) -> bool | None:
        """Whether every one is. A function that is undefined at an input does not fit it."""
        misfit = self._some_function(sample, tolerance, seconds, fitting=False)
        return None if misfit is None else not misfit

    def _some_function(self, sample: LabelledSample, tolerance: Exact, seconds: float, *, fitting: bool) -> bool | None:
        if sample.variables != len(self.variables):
            raise SampleError(f"the template has {len(self.variables)} variables, and the sample {sample.variables}")
        unknowns = {parameter: z3.FreshReal() for parameter in self.parameters}
        conditions, allowed = list[Any](), z3.RealVal(str(tolerance))
        for point, label in zip(sample.inputs, sample.labels, strict=True):
            known = {x: z3.RealVal(str(value)) for x, value in zip(self.variables, point, strict=True)}
            try:
                error = _translated(self.expression, unknowns | known, conditions) - z3.RealVal(str(label))
            except _NotPolynomial:
                return None
            conditions += [error <= allowed, -error <= allowed] if tolerance else [error == 0]
        solver = z3.Solver()
        solver.set(timeout=max(1, int(1000 * seconds)))
        solver.add(z3.And(conditions) if fitting else z3.Not(z3.And(conditions)))
        if self.values is not None:
            solver.add([z3.Or([theta == z3.RealVal(str(v)) for v in self.values]) for theta in unknowns.values()])
        answer = solver.check()
        return None if answer == z3.unknown else bool(answer == z3.sat)
