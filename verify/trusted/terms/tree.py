"""The immutable expression tree. Equal subterms are one object, so identity is equality.

Terms      num, var, pi, e, oo, add and mul (any number of arguments), neg, div, pow, the functions of the table,
           piecewise(value, condition, ..., otherwise), the binders (body, variable, limits or point), and
           network(label, inputs...), which `wiring` explains.
Formulas   and, or, and the literals of `logic`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from math import prod
from typing import Any
from weakref import WeakValueDictionary
from zlib import crc32

from flint import fmpq, fmpz

BINDERS = frozenset({"integral", "sum", "product", "diff", "rootof"})
LARGEST_EXACT_BITS = 1 << 18
_ARITHMETIC = frozenset({"add", "mul", "neg", "div", "pow"})


class Expr:
    """The operators build nodes that are equal in value wherever their operands are defined. They drop zeros and
    ones, so `0 * x` forgets where x is undefined; `node` and `substitute` never do."""

    __slots__ = ("__weakref__", "args", "depth", "free", "op", "order", "size", "value")

    op: str
    args: tuple[Expr, ...]
    value: Any  # a number's fmpq, or the name of a variable or of an arbitrary function
    free: frozenset[Expr]
    size: int
    depth: int
    order: int  # the same in every process, unlike a hash

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a term is read-only, since all who hold an equal one share it")

    def __reduce__(self) -> tuple[Callable[..., Expr], tuple[Any, ...]]:
        return (number, (self.value,)) if self.op == "num" else (_intern, (self.op, self.args, self.value))

    def __repr__(self) -> str:
        return str(self.value) if self.op in ("num", "var") else f"{self.op}({', '.join(map(repr, self.args))})"

    def __add__(self, other: Operand) -> Expr:
        return total([self, lift(other)])

    def __radd__(self, other: Operand) -> Expr:
        return total([lift(other), self])

    def __neg__(self) -> Expr:
        return self.args[0] if self.op == "neg" else folded("neg", self)

    def __sub__(self, other: Operand) -> Expr:
        return total([self, -lift(other)])

    def __rsub__(self, other: Operand) -> Expr:
        return total([lift(other), -self])

    def __mul__(self, other: Operand) -> Expr:
        return product([self, lift(other)])

    def __rmul__(self, other: Operand) -> Expr:
        return product([lift(other), self])

    def __truediv__(self, other: Operand) -> Expr:
        divisor = lift(other)
        return self if divisor is ONE or self is ZERO else folded("div", self, divisor)

    def __rtruediv__(self, other: Operand) -> Expr:
        return lift(other) / self

    def __pow__(self, other: Operand) -> Expr:
        exponent = lift(other)
        return self if exponent is ONE else ONE if exponent is ZERO else folded("pow", self, exponent)

    def __rpow__(self, other: Operand) -> Expr:
        return lift(other) ** self


class _Draft(Expr):
    """A term while its fields are being set."""

    __slots__ = ()
    __setattr__ = object.__setattr__  # type: ignore[assignment]


Operand = Expr | fmpq | int
_interned: WeakValueDictionary[tuple[Any, ...], Expr] = WeakValueDictionary()
_NO_VARIABLES: frozenset[Expr] = frozenset()


def _intern(op: str, args: tuple[Expr, ...], value: Any) -> Expr:
    key = (op, args, value)
    found = _interned.get(key)
    if found is not None:
        return found
    made: Expr = _Draft()
    made.op, made.args, made.value = op, args, fmpq(*value) if op == "num" else value
    free, size, depth = _NO_VARIABLES, 1, 0
    orders = [hash(value) if op == "num" else crc32(f"{op} {value}".encode())]
    for arg in args[2:] if op in BINDERS else args:
        free = free if arg.free <= free else free | arg.free
    for arg in args:
        size += arg.size
        depth = arg.depth if arg.depth > depth else depth
        orders.append(arg.order)
    if op in BINDERS:
        free |= args[0].free - {args[1]}
    made.free = frozenset({made}) if op == "var" else free
    made.size, made.depth = size, depth + 1
    made.order = hash(tuple(orders))
    made.__class__ = Expr
    return _interned.setdefault(key, made)


def node(op: str, *args: Expr, value: Any = None) -> Expr:
    return _intern(op, args, value)


@lru_cache(maxsize=1024)
def _fraction(numerator: int, denominator: int) -> Expr:
    """The same few numbers come and go all the time, and are quicker kept than made again."""
    return _intern("num", (), (numerator, denominator))


def number(value: fmpq | fmpz | int) -> Expr:
    return _fraction(int(value.p), int(value.q)) if isinstance(value, fmpq) else _fraction(int(value), 1)


def variable(name: str) -> Expr:
    return _intern("var", (), name)


def lift(value: Operand) -> Expr:
    return value if isinstance(value, Expr) else number(value)


ZERO, ONE, HALF = number(0), number(1), number(fmpq(1, 2))
PI, E, OO = node("pi"), node("e"), node("oo")
MINUS_OO = node("neg", OO)


def is_infinite(term: Expr) -> bool:
    return term is OO or term is MINUS_OO


def integer_value(term: Expr) -> int | None:
    return int(term.value.p) if term.op == "num" and term.value.q == 1 else None


def _arithmetic(op: str, values: list[fmpq]) -> fmpq | None:
    if op == "neg":
        return -values[0]
    if op == "add":
        return sum(values, ZERO.value)
    if op == "pow":
        base, exponent = values
        fits = base.height_bits() * abs(exponent) <= LARGEST_EXACT_BITS
        return base ** int(exponent.p) if exponent.q == 1 and fits and (base != 0 or exponent >= 0) else None
    if sum(map(fmpq.height_bits, values)) > LARGEST_EXACT_BITS:
        return None
    if op == "div":
        return values[0] / values[1] if values[1] != 0 else None
    return prod(values, start=ONE.value)


def folded(op: str, *args: Expr, value: Any = None) -> Expr:
    """A node, or the rational number that it is defined to equal."""
    if op in _ARITHMETIC:
        values = [arg.value for arg in args if arg.op == "num"]
        if len(values) == len(args) and (result := _arithmetic(op, values)) is not None:
            return number(result)
    return _intern(op, args, value)


def _gathered(op: str, parts: list[Expr], neutral: Expr) -> list[Expr]:
    flat, numbers = [], []
    for part in parts:
        for inner in part.args if part.op == op else (part,):
            flat.append(inner)
            if inner.op == "num":
                numbers.append(inner)
    if len(numbers) > 1:
        flat = [folded(op, *numbers), *[part for part in flat if part.op != "num"]]
    return [part for part in flat if part is not neutral] if neutral in flat else flat


def total(parts: list[Expr]) -> Expr:
    if len(parts) == 2 and parts[0].op == parts[1].op == "num":
        return folded("add", *parts)
    kept = _gathered("add", parts, ZERO)
    return node("add", *kept) if len(kept) > 1 else kept[0] if kept else ZERO


def product(parts: list[Expr]) -> Expr:
    if ZERO in parts:
        return ZERO
    if len(parts) == 2 and parts[0].op == parts[1].op == "num":
        return folded("mul", *parts)
    kept = _gathered("mul", parts, ONE)
    return node("mul", *kept) if len(kept) > 1 else kept[0] if kept else ONE


def by_name(variables: frozenset[Expr] | set[Expr]) -> list[Expr]:
    return sorted(variables, key=lambda name: (len(name.value), name.value))


def fresh(stem: str, taken: frozenset[Expr] | set[Expr]) -> Expr:
    while variable(stem) in taken:
        stem += "'"
    return variable(stem)


def substitute(term: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """Replace subterms at once, where their variables are free. Bound variables are renamed rather than captured."""
    replaced = _NO_VARIABLES.union(*(old.free for old in replacements))
    everywhere = any(not old.free for old in replacements)
    done = dict(replacements)

    def visit(part: Expr) -> Expr:
        if part in done:
            return done[part]
        if not part.args or (not everywhere and replaced.isdisjoint(part.free)):
            return part
        if part.op in BINDERS:
            body, bound = part.args[:2]
            inner = {old: new for old, new in replacements.items() if bound not in old.free and old.free <= body.free}
            incoming = _NO_VARIABLES.union(*(new.free for new in inner.values()))
            if bound in incoming:
                inner[part.args[1]] = bound = fresh(bound.value, incoming | body.free)
            args = [substitute(body, inner), bound, *[visit(arg) for arg in part.args[2:]]]
        else:
            args = [visit(arg) for arg in part.args]
        done[part] = folded(part.op, *args, value=part.value)
        return done[part]

    return visit(term)


def subterms(*roots: Expr, into: Callable[[Expr], tuple[Expr, ...]] = lambda term: term.args) -> Iterator[Expr]:
    """Each distinct subterm once, arguments before what is built on them."""
    seen: set[Expr] = set()
    above: list[tuple[Expr, Iterator[Expr]]] = []  # the terms that wait for their arguments, and what follows each
    ahead = iter(roots)
    while True:
        for term in ahead:
            if term not in seen:
                seen.add(term)
                if inner := into(term):
                    above.append((term, ahead))
                    ahead = iter(inner)
                    break
                yield term
        else:
            if not above:
                return
            term, ahead = above.pop()
            yield term


def needed_arguments(term: Expr) -> tuple[Expr, ...]:
    """The arguments that must be defined wherever the term is."""
    if term.op in BINDERS:
        return tuple(limit for limit in term.args[2:] if not is_infinite(limit))
    return () if term.op in ("piecewise", "and", "or", "singular") else term.args


def linear_parts(term: Expr) -> dict[Expr, fmpq]:
    """The term as a rational combination of other terms, with its constant under ONE."""
    parts: dict[Expr, fmpq] = {}

    def collect(part: Expr, weight: fmpq) -> None:
        if part.op == "add":
            for arg in part.args:
                collect(arg, weight)
        elif part.op == "neg":
            collect(part.args[0], -weight)
        elif part.op == "div" and part.args[1].op == "num" and part.args[1] is not ZERO:
            collect(part.args[0], weight / part.args[1].value)
        elif part.op == "mul" and part.args[0].op == "num":
            rest = part.args[1:]
            collect(rest[0] if len(rest) == 1 else node("mul", *rest), weight * part.args[0].value)
        elif part.op == "num":
            parts[ONE] = parts.get(ONE, fmpq(0)) + weight * part.value
        else:
            parts[part] = parts.get(part, fmpq(0)) + weight

    collect(term, fmpq(1))
    return {part: weight for part, weight in parts.items() if weight != 0}
