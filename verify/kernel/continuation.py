"""A term as a holomorphic function of one variable, evaluated at many points at once."""

import operator
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from flint import acb, arb

from lemmacheck.numerics.interval import Empty
from lemmacheck.verify.kernel.evaluator import Evaluator
from lemmacheck.verify.language.functions import FUNCTIONS, exp, log, sqrt
from lemmacheck.verify.language.tree import ONE, E, Expr, integer_value, node, number, product, substitute, total

_MOST_TERMS_TO_UNROLL = 100


class _Operation(NamedTuple):
    apply: Callable[..., Any]  # to real or complex balls
    # Whether the arguments avoid the branch cuts. Arb shows poles by itself, as a result that is not finite.
    is_holomorphic: Callable[..., bool] = lambda *args: True


def _off_negative_axis(z: acb) -> bool:
    return z.real > 0 or z.imag > 0 or z.imag < 0


def _is_whole(z: acb) -> bool:
    return z.imag.is_zero() and z.real.is_integer()


_call = operator.methodcaller
_OPERATIONS = {
    "add": _Operation(operator.add),
    "mul": _Operation(operator.mul),
    "neg": _Operation(operator.neg),
    "div": _Operation(operator.truediv),
    **{
        name: _Operation(_call(name))
        for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc", "gamma", "digamma", "zeta")
    },
    "log": _Operation(_call("log"), _off_negative_axis),
    "sqrt": _Operation(_call("sqrt"), _off_negative_axis),
    "loggamma": _Operation(_call("lgamma"), _off_negative_axis),
    "lambertw": _Operation(_call("lambertw"), lambda z: _off_negative_axis(z + arb(-1).exp())),
    "asin": _Operation(_call("asin"), lambda z: _off_negative_axis(1 - z) and _off_negative_axis(1 + z)),
    "atan": _Operation(_call("atan"), lambda z: z.real > 0 or z.real < 0 or abs(z.imag) < 1),
    "besselj": _Operation(lambda order, z: z.bessel_j(order), lambda order, z: z.real > 0 or _is_whole(order)),
    "besseli": _Operation(lambda order, z: z.bessel_i(order), lambda order, z: z.real > 0 or _is_whole(order)),
}


class NoContinuation(Exception):
    """The term has branches or binders, or a parameter is unbounded."""


def _in_operations(term: Expr) -> Expr:
    """A term nearer to the table of operations. Where both are defined, they are equal."""
    op, args = term.op, term.args
    if op in ("add", "mul"):
        return reduce(lambda left, right: node(op, left, right), args)
    if op in ("sum", "product"):
        first, last = map(integer_value, args[2:])
        if first is None or last is None or last - first > _MOST_TERMS_TO_UNROLL:
            raise NoContinuation
        items = [substitute(args[0], {args[1]: number(k)}) for k in range(first, last + 1)]
        return total(items) if op == "sum" else product(items)
    if op == "pow":
        return _power(*args)
    if op in FUNCTIONS and (definition := FUNCTIONS[op].definition):
        return definition(*args)
    raise NoContinuation


def _power(base: Expr, exponent: Expr) -> Expr:
    if exponent.op != "num" or exponent.value.q > 2 or exponent.value.height_bits() > 60:
        return exp(exponent if base is E else node("mul", exponent, log(base)))
    whole = integer_value(exponent)
    if whole is None:
        return sqrt(base) ** (2 * exponent)
    if whole < 0:
        return node("pow", node("div", ONE, base), -exponent) if whole < -1 else node("div", ONE, base)
    # By squaring, since Arb's power is nan on a ball that contains 0.
    half = base ** (whole // 2)
    return product([half, half, base]) if whole % 2 else product([half, half])


class _Program(NamedTuple):
    """Results are kept in a list: the variable, then one for each line."""

    lines: list[Expr | tuple[_Operation, list[int]]]  # a term free of the variable, or an operation on earlier results
    result: int


@lru_cache(maxsize=512)
def _compile(term: Expr, x: Expr) -> _Program | None:
    lines: list[Expr | tuple[_Operation, list[int]]] = []
    places = {x: 0}

    def visit(part: Expr) -> int:
        if part not in places:
            if x not in part.free:
                lines.append(part)
            elif part.op in _OPERATIONS and len(part.args) <= 2:
                lines.append((_OPERATIONS[part.op], [visit(arg) for arg in part.args]))
            else:
                return places.setdefault(part, visit(_in_operations(part)))
            places[part] = len(lines)
        return places[part]

    try:
        return _Program(lines, visit(term))
    except (NoContinuation, RecursionError):
        return None


class Continuation:
    """Equal to the term at the real points where the term is defined and `bound` gives one."""

    def __init__(self, term: Expr, x: Expr, parameters: Evaluator) -> None:
        program = _compile(term, x)
        if program is None:
            raise NoContinuation
        try:
            self._lines = [
                parameters.enclose(line).ball() if isinstance(line, Expr) else line for line in program.lines
            ]
        except Empty:
            raise NoContinuation from None
        if not all(line.is_finite() for line in self._lines if isinstance(line, arb)):
            raise NoContinuation
        self.term, self._result = term, program.result

    def values(self, points: list[arb]) -> list[arb]:
        columns = [points]
        for line in self._lines:
            if isinstance(line, arb):
                columns.append([line] * len(points))
            else:
                columns.append(list(map(line[0].apply, *[columns[k] for k in line[1]])))
        return columns[self._result]

    def bound(self, box: acb) -> arb | None:
        results = [box]
        for line in self._lines:
            if isinstance(line, arb):
                results.append(acb(line))
                continue
            args = [results[k] for k in line[1]]
            if not line[0].is_holomorphic(*args):
                return None
            results.append(line[0].apply(*args))
            if not results[-1].is_finite():
                return None
        return results[self._result].abs_upper()
