"""The written tree. Each term has a sort, and a bound variable has no name, so nothing can capture it.

Equal terms are one object. `operations.make` builds them and checks their sorts; `binding` opens and closes binders.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple
from weakref import WeakValueDictionary
from zlib import crc32

from flint import fmpq, fmpz

from lemmacheck.verify.trusted.terms.tree import Expr

# The operations that look at all outcomes at once, so that a random name under them is bound.
MEANS = frozenset({"E", "P", "Var", "conditional", "law", "independent"})


class Sort(NamedTuple):
    """ "integer" is only ever the input of a sequence: a term that is a whole number has the sort "real"."""

    kind: Literal["real", "integer", "vector", "matrix", "condition", "function", "infinity"]
    sizes: tuple[Term, ...] = ()  # each a numeral, or a variable that is an integer of at least 1


REAL, INTEGER, CONDITION = Sort("real"), Sort("integer"), Sort("condition")
FUNCTION, INFINITY = Sort("function"), Sort("infinity")


class Symbol(NamedTuple):
    """A free name with all that its declaration says. With inputs it is an arbitrary function or sequence."""

    name: str
    sort: Sort = REAL  # of its value
    inputs: tuple[Sort, ...] = ()
    random: bool = False


class Binding(NamedTuple):
    """The variable of a `lambda`. Its name is only for printing."""

    sort: Sort
    name: str = ""


class Network(NamedTuple):
    """One output of a network, as a term of the kernel: a `network` node, or else a formula, which may be huge."""

    name: str
    parameters: tuple[Expr, ...]
    body: Expr
    source: str  # what it was read from


class SortError(ValueError):
    """The operands do not fit the operation. The parser adds the place."""

    def __init__(self, message: str, suggestion: str = "") -> None:
        super().__init__(message)
        self.message, self.suggestion = message, suggestion


class Term:
    """`operations.py` lists the operations. The leaves are `num`, `var`, and `bound`, whose value counts the
    `lambda`s between it and its own."""

    __slots__ = ("__weakref__", "args", "depth", "free", "loose", "op", "order", "random", "size", "sort", "value")

    op: str
    args: tuple[Term, ...]
    value: Any
    sort: Sort
    free: frozenset[Symbol]  # functions and sizes included
    loose: int  # how many `lambda`s must stand round it to bind all its variables
    random: bool  # whether its value depends on the outcome
    size: int
    depth: int
    order: int  # the same in every process, and whether a binder round the term is open or closed

    def __reduce__(self) -> tuple[Callable[..., Term], tuple[Any, ...]]:
        return (number, (self.value,)) if self.op == "num" else (intern, (self.op, self.args, self.value, self.sort))

    def __repr__(self) -> str:
        name = self.value.name if isinstance(self.value, Symbol) else self.op
        if self.op in ("num", "bound"):
            return f"{'#' * (self.op == 'bound')}{self.value}"
        return f"{name}({', '.join(map(repr, self.args))})" if self.args else name


_interned: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_NO_SYMBOLS: frozenset[Symbol] = frozenset()
OPENED = "#"  # starts the name of a variable that stands for a bound one while its binder is open


def _label(op: str, value: Any) -> int:
    name = value.name if isinstance(value, Symbol) else value if isinstance(value, str) else ""
    if op == "bound" or (op == "var" and name.startswith(OPENED)):
        return 0
    return hash(value) if op == "num" else crc32(f"{op} {name}".encode())


def intern(op: str, args: tuple[Term, ...], value: Any, sort: Sort) -> Term:
    """The one term with these parts. Nothing is checked, so all but `operations` call `make` instead."""
    key = (op, args, value, sort)
    if (found := _interned.get(key)) is not None:
        return found
    made = Term()
    made.op, made.args, made.sort = op, args, sort
    made.value = fmpq(*value) if op == "num" else value
    is_symbol = isinstance(value, Symbol)
    free, loose, size, depth, random = frozenset({value}) if is_symbol else _NO_SYMBOLS, 0, 0, 0, False
    for arg in args:
        free = free if arg.free <= free else arg.free if free <= arg.free else free | arg.free
        loose, depth = arg.loose if arg.loose > loose else loose, arg.depth if arg.depth > depth else depth
        size, random = size + arg.size, random or arg.random
    for each in (sort, *value.inputs) if is_symbol else (value.sort,) if op == "lambda" else (sort,):
        for length in each.sizes:
            free |= length.free
    made.free = free
    made.loose = value + 1 if op == "bound" else loose - (op == "lambda" and loose > 0)
    own = op == "conditional" or (is_symbol and value.random)
    made.random = args[0].random if op == "shown" else own or (random and op not in MEANS)
    made.size, made.depth = size + 1, depth + 1
    made.order = hash((_label(op, value), *[arg.order for arg in args]))
    return _interned.setdefault(key, made)


def number(value: fmpq | fmpz | int) -> Term:
    return intern("num", (), (int(value.p), int(value.q)) if isinstance(value, fmpq) else (int(value), 1), REAL)


def variable(symbol: Symbol | str) -> Term:
    """A bare name is that of a real variable."""
    symbol = Symbol(symbol) if isinstance(symbol, str) else symbol
    if symbol.inputs:
        raise SortError(f"{symbol.name} is a function", f"write {symbol.name}(...)")
    return intern("var", (), symbol, symbol.sort)


def vector_of(size: Term) -> Sort:
    return Sort("vector", (size,))


def matrix_of(rows: Term, columns: Term) -> Sort:
    return Sort("matrix", (rows, columns))


def subterms(*roots: Term, into: Callable[[Term], tuple[Term, ...]] = lambda term: term.args) -> Iterator[Term]:
    """Each distinct subterm once, arguments before what is built on them. Those under a binder may be loose."""
    seen: set[Term] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        term, finished = stack.pop()
        if finished:
            yield term
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            stack.extend([(arg, False) for arg in reversed(into(term))])


@lru_cache(maxsize=4096)
def loose_variables(term: Term) -> frozenset[int]:
    """The bound variables in it that belong to `lambda`s round it, where 0 is the nearest."""
    if term.op == "bound":
        return frozenset({term.value})
    inner = frozenset[int]().union(*(loose_variables(arg) for arg in term.args if arg.loose))
    return frozenset(depth - 1 for depth in inner if depth) if term.op == "lambda" else inner


def allow_deep_trees() -> None:
    """Python's default is too low for the walks over a tree that is as deep as the parser's limits allow."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 20_000))


def symbols_of(*terms: Term) -> frozenset[Symbol]:
    return _NO_SYMBOLS.union(*(term.free for term in terms))


ZERO, ONE, TWO = number(0), number(1), number(2)
