"""Binders and substitution. A `lambda` cannot capture a name, and a mean may not capture a random one."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from lemmacheck.verify.trusted.written.operations import describe, is_size, make
from lemmacheck.verify.trusted.written.tree import (
    INTEGER,
    MEANS,
    OPENED,
    REAL,
    Binding,
    Sort,
    SortError,
    Symbol,
    Term,
    intern,
    variable,
)


class Captured(SortError):
    """A random term would replace a fixed one under a mean, which would then average over it."""

    def __init__(self) -> None:
        super().__init__("a random value would be averaged where a fixed one is meant")


class Body(NamedTuple):
    """A value for an arbitrary function."""

    parameters: tuple[Symbol, ...]
    value: Term


Values = Mapping[Symbol, Term | Body]


def rebuilt(term: Term, args: Sequence[Term]) -> Term:
    return term if tuple(args) == term.args else make(term.op, *args, value=term.value)


def fresh(stem: str, taken: Collection[Symbol], sort: Sort = REAL, *, random: bool = False) -> Symbol:
    names = {symbol.name for symbol in taken}
    while stem in names:
        stem += "'"
    return Symbol(stem, sort, (), random)


def _mapped(term: Term, replace: Callable[[Term, int, bool], Term | None]) -> Term:
    """`replace` is told how many `lambda`s and whether a mean stand round a part, and returns None to go into it."""
    done: dict[tuple[Term, int, bool], Term] = {}

    def visit(part: Term, depth: int, averaged: bool) -> Term:
        if (key := (part, depth, averaged)) not in done:
            inner = depth + (part.op == "lambda"), averaged or part.op in MEANS
            done[key] = replace(*key) or rebuilt(part, [visit(arg, *inner) for arg in part.args])
        return done[key]

    return visit(term, 0, False)


def bind(symbol: Symbol, body: Term, name: str = "") -> Term:
    """The body as a function of the symbol. `name` is how the variable prints."""

    def replace(part: Term, depth: int, averaged: bool) -> Term | None:
        if symbol not in part.free:
            return part
        if part.op == "identity" or any(size.value == symbol for size in part.sort.sizes):
            raise SortError(f"{symbol.name} is a size", "choose another name")
        if part.op == "var" and averaged and symbol.random:
            raise Captured
        return intern("bound", (), depth, symbol.sort) if part.op == "var" else None

    made = make("lambda", _mapped(body, replace), value=Binding(symbol.sort, name))
    if symbol in made.free:
        raise SortError(f"{symbol.name} cannot be bound here", "choose another name")
    return made


def at(function: Term, value: Term) -> Term:
    """The body of a `lambda` at a value."""
    if function.loose or value.loose or value.sort != function.value.sort:
        raise SortError(f"the function takes {describe(function.value.sort)}, and not {describe(value.sort)}")

    def replace(part: Term, depth: int, averaged: bool) -> Term | None:
        if part.loose <= depth:
            return part
        if part.op == "bound" and averaged and value.random:
            raise Captured
        if part.op == "bound" and part.sort != value.sort:
            raise SortError("a bound variable does not have its binder's sort")
        return value if part.op == "bound" else None

    return _mapped(function.args[0], replace)


def opened(*functions: Term, avoiding: Collection[Symbol] = ()) -> tuple[Symbol, list[Term]]:
    """A new variable, and the bodies of `lambda`s at it. `bind` closes them again."""
    taken = {*avoiding, *(symbol for function in functions for symbol in function.free)}
    symbol = fresh(OPENED, taken, functions[0].value.sort)
    return symbol, [at(function, variable(symbol)) for function in functions]


def as_lambda(function: Symbol) -> Term:
    """f as the `lambda` u -> f(u), which is how properties, `grad` and `diff` take it."""
    if len(function.inputs) != 1:
        raise SortError(f"{function.name} is not a function of one argument")
    u = Symbol(OPENED, REAL if function.inputs[0] == INTEGER else function.inputs[0])
    return bind(u, make("apply", variable(u), value=function))


def for_all(symbol: Symbol, guard: Term, body: Term, name: str = "") -> Term:
    return make("forall", bind(symbol, guard, name), bind(symbol, body, name))


def substitute(term: Term, values: Values) -> Term:
    """All at once. A size takes a size, and changes the sorts of the symbols that stay. A value must have its symbol's
    sort, with the new sizes."""
    incoming = {symbol for new in values.values() for symbol in (new.value if isinstance(new, Body) else new).free}
    done: dict[tuple[Term, bool], Term] = {}

    def resized(sort: Sort) -> Sort:
        sizes = tuple(visit(size, False) for size in sort.sizes)
        if not all(map(is_size, sizes)):
            raise SortError("a size must be a positive whole number or a name")
        return Sort(sort.kind, sizes)

    def replaced(part: Term, averaged: bool) -> Term:
        symbol: Symbol = part.value
        args, new = [visit(arg, averaged) for arg in part.args], values.get(symbol)
        if new is None:
            symbol = symbol._replace(sort=resized(symbol.sort), inputs=tuple(map(resized, symbol.inputs)))
            return make("apply", *args, value=symbol) if args else variable(symbol)
        parameters, value = new if isinstance(new, Body) else ((), new)
        if value.loose or value.sort != resized(symbol.sort) or [x.sort for x in parameters] != [a.sort for a in args]:
            raise SortError(f"{symbol.name} is {describe(symbol.sort)}, and cannot take this value")
        if len(set(parameters)) < len(parameters) or any(x.random or x.inputs for x in parameters):
            raise SortError(f"the parameters of {symbol.name} must be distinct variables")
        if averaged and value.random and not symbol.random:
            raise Captured
        return substitute(value, dict(zip(parameters, args, strict=True))) if args else value

    def converted(part: Term, averaged: bool) -> Term:
        if isinstance(part.value, Symbol):
            return replaced(part, averaged)
        if part.op == "lambda":
            x, (body,) = opened(part, avoiding={*incoming, *values})
            new = x._replace(sort=resized(x.sort))
            return bind(new, visit(body, averaged), part.value.name)
        if part.op == "zero":
            return make("zero", value=resized(part.sort))
        return rebuilt(part, [visit(arg, averaged or part.op in MEANS) for arg in part.args])

    def visit(part: Term, averaged: bool) -> Term:
        if part.free.isdisjoint(values):
            return part
        if (part, averaged) not in done:
            done[part, averaged] = converted(part, averaged)
        return done[part, averaged]

    return visit(term, False)


def rewritten(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """With closed subterms replaced, under binders and means too."""
    return _mapped(term, lambda part, *_: replacements.get(part))
