"""A term as a holomorphic function of one variable, evaluated at many points at once."""

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from flint import acb, arb, fmpq

from lemmacheck.numerics.certified.interval import Empty, Interval
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, exp, log, sqrt
from lemmacheck.verify.trusted.terms.tree import (
    ONE,
    E,
    Expr,
    fresh,
    integer_value,
    is_infinite,
    node,
    number,
    product,
    substitute,
    total,
)

_MOST_TERMS_TO_UNROLL = 100
_SLICES = 4


class _Operation(NamedTuple):
    apply: Callable[..., Any]  # to real or complex balls
    # Whether the arguments avoid the branch cuts. Arb shows poles by itself, as a result that is not finite.
    is_holomorphic: Callable[..., bool] = lambda *args: True


_OPERATIONS = {
    "add": _Operation(operator.add),
    "mul": _Operation(operator.mul),
    "neg": _Operation(operator.neg),
    "div": _Operation(operator.truediv),
    **{
        name: _Operation(entry.ball, entry.holomorphic)
        for name, entry in FUNCTIONS.items()
        if entry.ball and entry.holomorphic
    },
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
    if op in FUNCTIONS and (explicit := FUNCTIONS[op].explicit) and (simpler := explicit(*args)):
        return simpler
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

    # A term free of the variable, an integral, or an operation on earlier results.
    lines: list[Expr | tuple[str, list[int]]]
    result: int


@lru_cache(maxsize=512)
def _compile(term: Expr, x: Expr) -> _Program | None:
    lines: list[Expr | tuple[str, list[int]]] = []
    places = {x: 0}

    def visit(part: Expr) -> int:
        if part not in places:
            if x not in part.free or (part.op == "integral" and not any(map(is_infinite, part.args))):
                lines.append(part)
            elif part.op in _OPERATIONS and len(part.args) <= 2:
                lines.append((part.op, [visit(arg) for arg in part.args]))
            else:
                return places.setdefault(part, visit(_in_operations(part)))
            places[part] = len(lines)
        return places[part]

    try:
        return _Program(lines, visit(term))
    except (NoContinuation, RecursionError):
        return None


class _InnerIntegral:
    """Over a fixed range, a mean of bounded holomorphic functions is holomorphic, and lies among their values."""

    def __init__(self, term: Expr, x: Expr, parameters: Evaluator) -> None:
        self.term, self.x, self.ranges = term, x, {name: parameters.enclose(name) for name in term.free}
        body, bound, lower, upper = term.args
        share = fresh("s", term.free | body.free)
        stretched = substitute(body, {bound: lower + (upper - lower) * share}) * (upper - lower)
        slices = (Interval.between(fmpq(k, _SLICES), fmpq(k + 1, _SLICES)) for k in range(_SLICES))
        self.slices = [Continuation(stretched, x, Evaluator({**self.ranges, share: span})) for span in slices]

    def value(self, point: arb) -> arb:
        return Evaluator({**self.ranges, self.x: Interval.of(point)}).enclose(self.term).ball()

    def image(self, box: acb) -> acb | None:
        images = [image for part in self.slices if (image := part.image(box)) is not None]
        return reduce(acb.union, images) if len(images) == _SLICES else None


def _least_modulus(op: str, args: list[acb], least: list[arb]) -> arb:
    """What a box cannot show once the values wind round the origin."""
    if op == "exp":
        return args[0].real.lower().exp()
    if op in ("sinh", "cosh"):
        return args[0].real.abs_lower().sinh()
    if op == "add":
        return (least[0] - args[1].abs_upper()).max(least[1] - args[0].abs_upper())
    return least[0] * least[1] if op == "mul" else least[0] if op == "neg" else arb(0)


class Continuation:
    """Equal to the term at the real points where the term is defined and `bound` gives one."""

    def __init__(self, term: Expr, x: Expr, parameters: Evaluator) -> None:
        program = _compile(term, x)
        if program is None:
            raise NoContinuation

        def prepared(part: Expr) -> arb | _InnerIntegral:
            if x in part.free:
                return _InnerIntegral(part, x, parameters)
            with suppress(Empty):
                if (span := parameters.enclose(part)).is_bounded:
                    return span.ball()
            raise NoContinuation

        self._lines = [prepared(line) if isinstance(line, Expr) else line for line in program.lines]
        self.term, self._result = term, program.result

    def values(self, points: list[arb]) -> list[arb]:
        columns = [points]
        for line in self._lines:
            if isinstance(line, tuple):
                columns.append(list(map(_OPERATIONS[line[0]].apply, *[columns[k] for k in line[1]])))
            else:
                columns.append([line] * len(points) if isinstance(line, arb) else list(map(line.value, points)))
        return columns[self._result]

    def image(self, box: acb) -> acb | None:
        """The values on the box, if the continuation is surely holomorphic there."""
        images, least = [box], [box.abs_lower()]
        for line in self._lines:
            floor = arb(0)
            if isinstance(line, tuple):
                op, args = line[0], [images[k] for k in line[1]]
                image = _OPERATIONS[op].apply(*args) if _OPERATIONS[op].is_holomorphic(*args) else None
                floor = _least_modulus(op, args, [least[k] for k in line[1]]).lower()
                if op == "div" and least[line[1][1]] > 0 and not args[1].abs_lower() > 0:
                    reach = arb(0, 1) * args[0].abs_upper() / least[line[1][1]]
                    image = acb(reach, reach)
            else:
                image = acb(line) if isinstance(line, arb) else line.image(box)
            if image is None or not image.is_finite():
                return None
            images.append(image)
            least.append(floor if floor > (seen := image.abs_lower()) else seen)
        return images[self._result]

    def bound(self, box: acb) -> arb | None:
        image = self.image(box)
        return None if image is None else image.abs_upper()
