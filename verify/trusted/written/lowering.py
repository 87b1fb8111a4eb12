"""From the written tree to the kernel's, for claims that are about finitely many real numbers.

A vector of a fixed size becomes its components, and a mean under named laws a sum, an integral or a closed form.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce
from typing import Any

from lemmacheck.verify.trusted.terms import logic
from lemmacheck.verify.trusted.terms.applications import applications
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import (
    BINDERS,
    ONE,
    OO,
    ZERO,
    Expr,
    folded,
    fresh,
    integer_value,
    is_infinite,
    node,
    number,
    substitute,
    subterms,
    variable,
)
from lemmacheck.verify.trusted.terms.wiring import as_formula, can_be_written_out, networks_in
from lemmacheck.verify.trusted.written import tree as written
from lemmacheck.verify.trusted.written.chance import AVERAGED_LAWS, Law, averaged
from lemmacheck.verify.trusted.written.laws import conditions_of
from lemmacheck.verify.trusted.written.lifting import NETWORK_NAMES, RELATION_OF
from lemmacheck.verify.trusted.written.notation import kind_shown
from lemmacheck.verify.trusted.written.operations import describe
from lemmacheck.verify.trusted.written.spelling import component_name
from lemmacheck.verify.trusted.written.tree import REAL, Sort, SortError, Symbol, Term, allow_deep_trees

MOST_COMPONENTS, MOST_NAMED_COMPONENTS = 64, 1000
MOST_TERMS_WRITTEN_OUT = 10_000  # of all the sums over components in one formula
MOST_PARTS = 3_000_000  # of one formula, with its definitions or its components written out
_PARTS_OF_A_COMPONENT = 8  # what one costs, in the time that it takes to write
NO_VALUE = node("div", ZERO, ZERO)
Value = Any  # an Expr for a number or a condition, and a tuple of them for a vector
Bound = tuple[Value, ...]  # the values of the variables of the `lambda`s round a term, the innermost last
_POINTWISE = {*FUNCTIONS, "add", "mul", "neg", "pi", "e", "oo", "piecewise", "and", "or"}
_LITERAL_OF = {relation: op for op, relation in RELATION_OF.items()}


class NotScalar(ValueError):
    """The term has no counterpart in the kernel's tree, and is for the theories to decide."""


def combined(op: str, *args: Expr, value: Any = None) -> Expr:
    """A node in the kernel's shape, with rational arithmetic done."""
    if op in logic.CONNECTIVES:
        return (logic.all_of if op == "and" else logic.any_of)(*args)
    if op in ("min", "max"):
        return reduce(partial(node, op), args)
    return -args[0] if op == "neg" else folded(op, *args, value=value)


def tidied(expr: Expr) -> Expr:
    """With every node as `combined` makes it."""
    done: dict[Expr, Expr] = {}
    for part in subterms(expr):
        done[part] = combined(part.op, *(done[arg] for arg in part.args), value=part.value) if part.args else part
    return done[expr]


def _joined(op: str, parts: list[Expr]) -> Expr:
    return combined(op, *parts) if len(parts) > 1 else parts[0]


def size_of(sort: Sort, most: int = MOST_COMPONENTS) -> int:
    """The number of components of a vector that can be written out."""
    if sort.kind != "vector" or sort.sizes[0].op != "num" or sort.sizes[0].value > most:
        raise NotScalar(describe(sort))
    return int(sort.sizes[0].value.p)


def _has_named_components(term: Term) -> bool:
    """Whether it is a vector whose components can be variables one by one, even if it is too long to write out."""
    if term.op != "var" or term.random or term.sort.kind != "vector":
        return False
    return term.sort.sizes[0].op == "num" and bool(term.sort.sizes[0].value <= MOST_NAMED_COMPONENTS)


def components(symbol: Symbol, most: int = MOST_COMPONENTS) -> tuple[Expr, ...]:
    return tuple(variable(component_name(symbol.name, k + 1)) for k in range(size_of(symbol.sort, most)))


def _held_by(value: Value) -> frozenset[Expr]:
    return value.free if isinstance(value, Expr) else frozenset[Expr]().union(*map(_held_by, value))


@lru_cache(maxsize=4096)
def _indexes_by(term: Term, depth: int) -> bool:
    """Whether the term takes a component that depends on the variable that is bound so many `lambda`s out."""
    if depth not in written.loose_variables(term):
        return False
    return term.op == "index" or any(_indexes_by(arg, depth + (term.op == "lambda")) for arg in term.args)


def _readable_by(binder: str, body: Expr, x: Expr) -> Expr:
    """Integrals, series and derivatives at kinks need a network's formula. A smooth one is differentiated by layers."""
    wirings = [part.args[0].value for part in networks_in(body) if x in part.free]
    is_fine = not wirings or (binder == "diff" and all(wiring.is_smooth for wiring in wirings))
    return body if is_fine or not can_be_written_out(body) else as_formula(body)


class Lowering:
    """`value` calls the method `on_<operation>(term, bound)`, so a subclass adds or overrides operations one by one.

    `laws` holds the `law` term of each independent random name, for means that do not carry theirs.
    """

    def __init__(self, laws: Mapping[Symbol, Term] | None = None) -> None:
        self.laws = dict(laws or {})
        self._done: dict[tuple[Term, Bound, bool], Value] = {}
        self._is_averaging, self._terms_written_out, self._parts = False, 0, 0
        allow_deep_trees()

    def value(self, term: Term, bound: Bound = ()) -> Value:
        key = term, bound[-term.loose :] if term.loose else (), self._is_averaging and term.random
        if (found := self._done.get(key)) is None:
            method: Callable[[Term, Bound], Value] = getattr(self, f"on_{term.op}", self.otherwise)
            found = self._done[key] = method(term, bound)
        return found

    def arguments(self, term: Term, bound: Bound) -> list[Value]:
        return [self.value(arg, bound) for arg in term.args]

    def at(self, function: Term, argument: Value, bound: Bound) -> Value:
        return self.value(function.args[0], (*bound, argument))

    def otherwise(self, term: Term, bound: Bound) -> Value:
        if term.op in _LITERAL_OF:
            left, right = self.arguments(term, bound)
            is_literal = term.args[1] is written.ZERO
            return logic.literal(_LITERAL_OF[term.op], left) if is_literal else self.compared(left, term.op, right)
        if term.op in BINDERS:
            return self.binder(term, bound)
        if term.op not in _POINTWISE:
            raise NotScalar(term.op)
        args = self.arguments(term, bound)
        if not term.sort.sizes:
            return combined(term.op, *args)
        self._count(0, _PARTS_OF_A_COMPONENT * len(args) * size_of(term.sort))
        rows = ([arg if isinstance(arg, Expr) else arg[k] for arg in args] for k in range(size_of(term.sort)))
        return tuple(combined(term.op, *row) for row in rows)

    def compared(self, left: Value, relation: str, right: Value) -> Expr:
        if isinstance(left, Expr):
            return logic.comparison(left, relation, right)
        each = (self.compared(a, relation, b) for a, b in zip(left, right, strict=True))
        return combined("and" if relation == "==" else "or", *each)

    def on_num(self, term: Term, bound: Bound) -> Value:
        return number(term.value)

    def on_bound(self, term: Term, bound: Bound) -> Value:
        return bound[-1 - term.value]

    def on_var(self, term: Term, bound: Bound) -> Value:
        if term.random and not (self._is_averaging and term.value in self.laws):
            raise NotScalar(f"the random {term.value.name}")
        return variable(term.value.name) if term.sort == REAL else components(term.value)

    def on_apply(self, term: Term, bound: Bound) -> Value:
        if term.value.random or {term.sort, *term.value.inputs} != {REAL}:
            raise NotScalar(f"the function {term.value.name}")
        return node("apply", *self.arguments(term, bound), value=term.value.name)

    def on_network(self, term: Term, bound: Bound) -> Value:
        if term.value.body.op == "network" and term.value.source:
            NETWORK_NAMES[term.value.body.args[0].value] = term.value.name
        inputs = zip(term.value.parameters, self.arguments(term, bound), strict=True)
        return tidied(substitute(term.value.body, {x: value for x, value in inputs if value is not x}))

    def on_shown(self, term: Term, bound: Bound) -> Value:
        kind, (meant, *parts) = kind_shown(term), term.args
        if kind == "random":
            raise NotScalar("names with any joint law")
        if kind == "declared" and not _has_named_components(parts[0]):
            self.value(parts[0], bound)
            if parts[0].op == "apply":
                raise NotScalar(f"the function {parts[0].value.name}")
        if kind == "law":
            self._law(parts[0], bound)
            return logic.all_of(*(self.value(condition, bound) for condition in conditions_of(parts[0])))
        if kind == "mean":
            self.laws |= {law.args[0].value: law for law in parts}
        return self.value(meant, bound)

    def on_chain(self, term: Term, bound: Bound) -> Value:
        sides = self.arguments(term, bound)
        return logic.all_of(*map(self.compared, sides, term.value, sides[1:]))

    def on_in(self, term: Term, bound: Bound) -> Value:
        (x, a, b), (lower, upper) = self.arguments(term, bound), ("<" if is_open else "<=" for is_open in term.value)
        return logic.all_of(logic.comparison(a, lower, x), logic.comparison(x, upper, b))

    def on_real(self, term: Term, bound: Bound) -> Value:
        value = self.value(term.args[0], bound)
        return logic.all_of(*map(logic.where_defined, [value] if isinstance(value, Expr) else value))

    def on_integer(self, term: Term, bound: Bound) -> Value:
        return logic.is_integer(*self.arguments(term, bound))

    def on_not(self, term: Term, bound: Bound) -> Value:
        return logic.negate(*self.arguments(term, bound))

    def on_indicator(self, term: Term, bound: Bound) -> Value:
        return node("piecewise", ONE, *self.arguments(term, bound), ZERO)

    def on_zero(self, term: Term, bound: Bound) -> Value:
        return (ZERO,) * size_of(term.sort)

    def on_vector(self, term: Term, bound: Bound) -> Value:
        return tuple(self.arguments(term, bound))

    def on_dot(self, term: Term, bound: Bound) -> Value:
        return _joined("add", [combined("mul", *row) for row in zip(*self.arguments(term, bound), strict=True)])

    def on_norm(self, term: Term, bound: Bound) -> Value:
        parts, p = self.arguments(term, bound)
        sizes = [node("abs", part) for part in parts]
        if p is number(2):
            return node("sqrt", _joined("add", [combined("pow", part, p) for part in parts]))
        if p is OO or p is ONE:
            return _joined("max" if p is OO else "add", sizes)
        return combined("pow", _joined("add", [combined("pow", size, p) for size in sizes]), combined("div", ONE, p))

    def on_index(self, term: Term, bound: Bound) -> Value:
        """From 1, and undefined out of range."""
        whole, place = term.args[0], term.args[-1]
        if _has_named_components(whole) and place.op == "num" and place.value.q == 1:
            if 1 <= place.value <= whole.sort.sizes[0].value:
                return variable(component_name(whole.value.name, int(place.value)))
        parts, position = self.arguments(term, bound)
        if position.op == "num":
            return parts[k - 1] if 1 <= (k := integer_value(position) or 0) <= len(parts) else NO_VALUE
        cases = ((part, logic.equal(position, k + 1)) for k, part in enumerate(parts))
        return node("piecewise", *(item for case in cases for item in case), NO_VALUE)

    def new_variable(self, function: Term, bound: Bound) -> Expr:
        """For the kernel's binder: the name that was written, unless the body uses that for something else."""
        laws = [self.laws[symbol] for symbol in function.free if symbol in self.laws]
        taken = {variable(symbol.name) for symbol in written.symbols_of(function, *laws) if not symbol.inputs}
        taken = taken.union(*(_held_by(bound[-1 - depth]) for depth in written.loose_variables(function)))
        name = function.value.name or "t"
        if any(x.sort.sizes and name.startswith(x.name) and name != x.name for x in function.free):
            # Which components the body names shows only when it is written out.
            taken |= _held_by(self.at(function, variable(f"{written.OPENED}{len(bound)}"), bound))
        return fresh(name, taken)

    def binder(self, term: Term, bound: Bound) -> Value:
        function, places = term.args[0], [self.value(place, bound) for place in term.args[1:]]
        if term.sort != REAL:
            raise NotScalar(f"a {term.op} of {describe(term.sort)}")
        if term.op in ("sum", "product") and (positions := self._positions(function, *places)):
            terms = (self.at(function, number(k), bound) for k in positions)
            return combined("add" if term.op == "sum" else "mul", *terms)
        x = self.new_variable(function, bound)
        return node(term.op, _readable_by(term.op, self.at(function, x, bound), x), x, *places)

    def _count(self, terms: int, parts: int) -> None:
        self._terms_written_out, self._parts = self._terms_written_out + terms, self._parts + parts
        if self._terms_written_out > MOST_TERMS_WRITTEN_OUT or self._parts > MOST_PARTS:
            size = f"{MOST_PARTS:,} parts" if self._parts > MOST_PARTS else f"{MOST_TERMS_WRITTEN_OUT:,} terms of sums"
            raise SortError(f"written out, the formula has more than {size}", "split it into smaller claims")

    def _positions(self, function: Term, lower: Expr, upper: Expr) -> range | None:
        """The range of a sum over components, which is written out so that each term names its own."""
        first, last = integer_value(lower), integer_value(upper)
        if first is None or last is None or not 0 < last - first < MOST_COMPONENTS:
            return None
        if not _indexes_by(function.args[0], 0):
            return None
        self._count(last - first + 1, (last - first + 1) * sum(1 for _ in written.subterms(function)))
        return range(first, last + 1)

    def _law(self, law: Term, bound: Bound) -> Law:
        if law.value not in AVERAGED_LAWS:
            raise NotScalar(f"the law {law.value}")
        parameters = list(law.args[1:])
        if law.value == "normal" and self.value(variance := parameters[1], bound) is not ONE:
            if variance.op != "pow" or variance.args[1] is not written.TWO:
                raise NotScalar("a variance that is not written as a square")
            parameters[1] = variance.args[0]
        return Law(law.value, tuple(self.value(parameter, bound) for parameter in parameters))

    def _mean(self, kind: str, body: Term, bound: Bound, power: int = 1) -> Expr:
        if body.sort.sizes:
            raise NotScalar(f"a mean of {describe(body.sort)}")
        outer, self._is_averaging = self._is_averaging, True
        value = self.value(body, bound) ** power
        self._is_averaging = outer
        names = {variable(symbol.name): symbol for symbol in body.free if symbol.random}
        laws = {x: self._law(self.laws[names[x]], bound) for x in value.free & names.keys()}
        if not laws:
            return value if kind == "E" else node("piecewise", ONE, value, ZERO)
        return tidied(averaged(kind, value, laws))

    def on_E(self, term: Term, bound: Bound) -> Value:
        return self._mean(term.op, term.args[0], bound)

    on_P = on_E

    def on_Var(self, term: Term, bound: Bound) -> Value:
        second, first = (self._mean("E", term.args[0], bound, power) for power in (2, 1))
        return combined("add", second, -combined("pow", first, number(2)))


@lru_cache(maxsize=256)
def in_kernel_form(term: Term) -> Expr:
    """As `meaning`, but an arbitrary function may stand under any binder."""
    if term.sort.sizes:
        raise NotScalar(describe(term.sort))
    value: Expr = Lowering().value(term)
    return value


def meaning(term: Term) -> Expr:
    """A number or a condition in the kernel's shape: definitions expanded and rational arithmetic done.

    Raises NotScalar if it has no such form, and SortError if that form is past a limit of size. The kernel's reductions
    know only the values of an arbitrary function at finitely many points, so its integrals and derivatives have none.
    """
    value = in_kernel_form(term)
    for part in subterms(value) if any(symbol.inputs for symbol in term.free) else ():
        is_finite = part.op in ("sum", "product") and not any(map(is_infinite, part.args[2:]))
        if part.op in BINDERS and not is_finite and applications(part.args[0]):
            raise NotScalar(f"the {part.op} of an arbitrary function")
    return value


def variables_in(*terms: Term) -> frozenset[Expr]:
    """The free names that stand for real numbers and are not random, as variables of the kernel."""
    return frozenset(variable(x.name) for x in written.symbols_of(*terms) if x == Symbol(x.name))


def components_in(*terms: Term) -> frozenset[Expr]:
    """The components that the terms name, even those that drop out when they are lowered."""
    found: set[Expr] = set()

    def inner(part: Term) -> tuple[Term, ...]:
        if part.op == "index" and part.args[0].op == "var" and not (part.args[1].free or part.args[1].loose):
            found.update(meaning(part).free)
            return ()
        if part.op == "var" and part.sort.sizes:
            found.update(components(part.value, MOST_NAMED_COMPONENTS))
        return () if kind_shown(part) == "declared" else part.args

    for _ in written.subterms(*terms, into=inner):
        pass
    return frozenset(found)
