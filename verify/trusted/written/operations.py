"""The operations of the written tree, and the sorts that each takes and gives.

Below, f and c are `lambda`s, and c's body is a condition.

Numbers     pi, e, oo, the functions of the table, indicator(condition), rootof(f, a, b), limit(f, a),
            sequence_limit(f, a), maximum(f, m, n), minimum(f, m, n), sup(c, f), inf(c, f), and network(inputs...),
            whose value is a `Network`
Any value   apply(arguments...), add, neg, mul, div, pow, zero, piecewise(value, condition, ..., otherwise),
            sum(f, m, n), product(f, m, n), integral(f, a, b), diff(f, at), E(value), conditional(value, given...)
Vectors     vector(components...), grad(f, at), dot, norm(x, p), index(x, i)
Matrices    identity(size), transpose, inverse, outer, index(A, i, j), trace, det, opnorm, frobenius, lambda_min,
            lambda_max
Conditions  <, <=, ==, !=, and, or, not, integer, forall(c, c), the properties, law(value, parameters...),
            independent(values... or one f), real(value): it is defined, and finite(value): its outermost mean,
            integral, series, supremum, limit or derivative exists
As written  shown(meaning, parts...), chain(sides...), in(x, a, b), P(condition), Var(number), and min and max of more
            than two. `plain` removes these.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

from flint import fmpq

from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.written.tree import (
    CONDITION,
    FUNCTION,
    INFINITY,
    INTEGER,
    ONE,
    REAL,
    ZERO,
    Binding,
    Network,
    Sort,
    SortError,
    Symbol,
    Term,
    intern,
    matrix_of,
    number,
    vector_of,
)

RELATIONS = ("<", "<=", "==", "!=")
# Each property of a function, with its number of parameters. That of `differentiable` is the order.
FUNCTION_PROPERTIES = {
    "convex": 0,
    "strongly_convex": 1,
    "lipschitz": 1,
    "continuous": 0,
    "increasing": 0,
    "differentiable": 1,
    "smooth": 1,
}
MATRIX_PROPERTIES = ("symmetric", "psd", "pd", "orthogonal", "diagonal")
_VALUES = ("real", "vector", "matrix")
Operand = Term | fmpq | int


def describe(sort: Sort) -> str:
    """For a message: "a vector of size d"."""
    sizes = [size.value.name if size.op == "var" else str(size.value) for size in sort.sizes]
    if sort.kind in ("vector", "matrix"):
        return f"a {sort.kind} of size {' x '.join(sizes)}"
    return {"real": "a number", "integer": "an integer", "infinity": "oo"}.get(sort.kind, f"a {sort.kind}")


def _need(term: Term, *kinds: str) -> Sort:
    if term.sort.kind not in kinds:
        wanted = "a value" if kinds[:3] == _VALUES else {"real": "a number"}.get(kinds[0], f"a {kinds[0]}")
        raise SortError(f"{describe(term.sort)} stands where {wanted} should")
    return term.sort


def _all(terms: Iterable[Term], *kinds: str) -> None:
    for term in terms:
        _need(term, *kinds)


def _same(*terms: Term) -> Sort:
    first = _need(terms[0], *_VALUES)
    for other in terms[1:]:
        if other.sort != first:
            raise SortError(f"{describe(first)} and {describe(other.sort)} are mixed here")
    return first


def _square(term: Term) -> Sort:
    rows, columns = _need(term, "matrix").sizes
    if rows is not columns:
        raise SortError(f"{describe(term.sort)} is not square")
    return term.sort


def _body(function: Term, inputs: Sequence[str], *kinds: str) -> Sort:
    _need(function, "function")
    if function.value.sort.kind not in inputs:
        raise SortError(f"this needs a function of {describe(Sort(inputs[0])).partition(' of size')[0]}")  # type: ignore[arg-type]
    return _need(function.args[0], *kinds)


def _times(left: Sort, right: Sort) -> Sort:
    if REAL in (left, right):
        return right if left == REAL else left
    if left.kind == "vector":
        advice = "write dot(x, y) for the inner product" if right.kind == "vector" else "write transpose(A)*x"
        raise SortError(f"a vector cannot be multiplied by a {right.kind}", advice)
    if left.sizes[1] is not right.sizes[0]:
        raise SortError(f"{describe(left)} cannot multiply {describe(right)}")
    return Sort(right.kind, (left.sizes[0], *right.sizes[1:]))


def _compared(sides: Sequence[Term], relations: Sequence[str]) -> Sort:
    if len(sides) != len(relations) + 1 or not {*relations} <= {*RELATIONS, ">", ">="}:
        raise SortError("this is not a comparison")
    if any(side.sort.sizes for side in sides):
        if not {*relations} <= {"==", "!="}:
            advice = "compare their norms or their components, or write psd(B - A)"
            raise SortError("vectors and matrices can only be equal or not", advice)
        _same(*sides)
    else:
        _all(sides, "real", "infinity")
    return CONDITION


def _applied(symbol: Symbol, args: Sequence[Term]) -> Sort:
    if not args or len(args) != len(symbol.inputs):
        raise SortError(f"{symbol.name} takes {len(symbol.inputs)} arguments, and not {len(args)}")
    for arg, wanted in zip(args, symbol.inputs, strict=True):
        if arg.sort != (REAL if wanted == INTEGER else wanted):
            raise SortError(f"{symbol.name} takes {describe(wanted)}, and not {describe(arg.sort)}")
    return symbol.sort


def _arithmetic(op: str, args: tuple[Term, ...], value: Any) -> Sort | None:
    match op, args:
        case "pi" | "e", ():
            return REAL
        case "oo", ():
            return INFINITY
        case "zero", () if isinstance(value, Sort) and value.sizes:
            return value
        case "add", (_, _, *_):
            return _same(*args)
        case "neg", (term,):
            return _need(term, *_VALUES, "infinity")
        case "mul", (_, _, *_):
            return reduce(_times, (_need(arg, *_VALUES) for arg in args))
        case "div", (above, below):
            if below.sort.sizes:
                raise SortError(f"nothing can be divided by a {below.sort.kind}", "a matrix has inverse(A)")
            _need(below, "real")
            return _need(above, *_VALUES)
        case "pow", (base, exponent):
            _need(exponent, "real")
            return _square(base) if base.sort.kind == "matrix" else _need(base, "real")
        case "piecewise", (_, _, _, *_) if len(args) % 2:
            _all(args[1::2], "condition")
            return _same(*args[::2])
        case "indicator", (condition,):
            _need(condition, "condition")
            return REAL
        case "apply", _ if isinstance(value, Symbol):
            return _applied(value, args)
        case "network", _ if isinstance(value, Network) and len(args) == len(value.parameters):
            _all(args, "real")
            return REAL
        case _ if op in FUNCTIONS and (len(args) == FUNCTIONS[op].arity or (op in ("min", "max") and len(args) > 2)):
            _all(args, "real")
            return REAL
    return None


def _linear(op: str, args: tuple[Term, ...], value: Any) -> Sort | None:
    match op, args:
        case "vector", (_, *_):
            _all(args, "real")
            return vector_of(number(len(args)))
        case "identity", (size,) if is_size(size):
            return matrix_of(size, size)
        case "dot", (x, y):
            _need(x, "vector")
            _same(x, y)
            return REAL
        case "norm", (x, order):
            _need(x, "vector")
            _need(order, "real", *["infinity"] * (order.op == "oo"))
            return REAL
        case "index", (whole, _, *more) if len(more) < 2:
            _need(whole, "matrix" if more else "vector")
            _all(args[1:], "real")
            return REAL
        case "outer", (x, y):
            return matrix_of(*_need(x, "vector").sizes, *_need(y, "vector").sizes)
        case "transpose", (matrix,):
            return matrix_of(*reversed(_need(matrix, "matrix").sizes))
        case "inverse", (matrix,):
            return _square(matrix)
        case "trace" | "det" | "lambda_min" | "lambda_max", (matrix,):
            _square(matrix)
            return REAL
        case "opnorm" | "frobenius", (matrix,):
            _need(matrix, "matrix")
            return REAL
    return None


def _binder(op: str, args: tuple[Term, ...], value: Any) -> Sort | None:
    match op, args:
        case "lambda", (body,) if isinstance(value, Binding) and value.sort.kind in _VALUES:
            _need(body, *_VALUES, "condition")
            return FUNCTION
        case "sum" | "integral" | "product", (f, lower, upper):
            _all(args[1:], "real", "infinity")
            if lower is upper and lower.sort == INFINITY:
                raise SortError("both limits are the same infinity")
            sort = _body(f, ["real"], *_VALUES)
            return _square(f.args[0]) if op == "product" and sort != REAL else sort
        case "maximum" | "minimum" | "rootof", (f, _, _):
            _all(args[1:], "real")
            return _body(f, ["real"], "real")
        case "limit" | "sequence_limit", (f, place):
            _need(place, "real", "infinity")
            return _body(f, ["real"], "real")
        case "diff", (f, place):
            _need(place, "real")
            return _body(f, ["real"], *_VALUES)
        case "grad", (f, place):
            _body(f, ["vector"], "real")
            if place.sort != f.value.sort:
                raise SortError(f"the function takes {describe(f.value.sort)}, and not {describe(place.sort)}")
            return place.sort
        case "sup" | "inf" | "forall", (guard, f):
            _body(guard, _VALUES, "condition")
            sort = _body(f, _VALUES, "condition" if op == "forall" else "real")
            return sort if guard.value.sort == f.value.sort else None
        case "E", (body,):
            return _need(body, *_VALUES)
        case "conditional", (body, _, *_):
            _all(args, *_VALUES)
            return body.sort
        case "P" | "Var", (body,):
            _need(body, "condition" if op == "P" else "real")
            return REAL
    return None


def _condition(op: str, args: tuple[Term, ...], value: Any) -> Sort | None:
    match op, args:
        case "chain", _ if isinstance(value, tuple):
            _compared(args, value)
        case _, (_, _) if op in RELATIONS:
            _same(*args)
            _compared(args, [op])
        case ("and" | "or", _) | ("not", (_,)):
            _all(args, "condition")
        case "in", (x, _, _):
            _need(x, "real")
            _all(args[1:], "real", "infinity")
        case ("integer", (_,)) | ("law", (_, *_)):
            _all(args, "real")
        case "real" | "finite", (term,):
            _need(term, *_VALUES)
        case "independent", (f,) if f.sort == FUNCTION:
            _body(f, ["real"], *_VALUES)
        case "independent", (_, _, *_):
            _all(args, *_VALUES)
        case _, (matrix,) if op in MATRIX_PROPERTIES:
            _square(matrix)
        case _, (f, *parameters) if FUNCTION_PROPERTIES.get(op) == len(parameters):
            is_map = op in ("lipschitz", "continuous", "differentiable")
            _body(f, ["real"] if op == "increasing" else ["real", "vector"], "real", *["vector"] * is_map)
            _all(parameters, "real")
        case _:
            return None
    return CONDITION


_RULES: tuple[Callable[[str, tuple[Term, ...], Any], Sort | None], ...] = (_arithmetic, _condition, _binder, _linear)


def is_size(term: Term) -> bool:
    if term.op == "num":
        return bool(term.value.q == 1 and term.value >= 1)
    return term.op == "var" and term.sort == REAL and not term.random


def make(op: str, *args: Term, value: Any = None) -> Term:
    """Raises SortError unless the arguments suit the operation. Nothing is simplified."""
    if op == "shown" and args:
        return intern(op, args, value, args[0].sort)
    for rule in _RULES:
        if (sort := rule(op, args, value)) is not None:
            return intern(op, args, value, sort)
    raise SortError(f"{op} cannot take these {len(args)} arguments")


TRUE, FALSE, OO = make("and"), make("or"), make("oo")


def lift(value: Operand) -> Term:
    return value if isinstance(value, Term) else number(value)


def zero_of(sort: Sort) -> Term:
    return make("zero", value=sort) if sort.sizes else ZERO


def total(parts: Iterable[Operand], sort: Sort = REAL) -> Term:
    """Like the builders below, it drops zeros and ones, and so may be defined where its operands are not."""
    terms = list(map(lift, parts))
    kept = [part for part in terms if part is not ZERO and part.op != "zero"] or terms[:1]
    return make("add", *kept) if len(kept) > 1 else kept[0] if kept else zero_of(sort)


def times(*factors: Operand) -> Term:
    kept = [factor for factor in map(lift, factors) if factor is not ONE]
    return make("mul", *kept) if len(kept) > 1 else kept[0] if kept else ONE


def minus(left: Operand, right: Operand) -> Term:
    return lift(left) if lift(right) is ZERO else total([left, make("neg", lift(right))])


def compare(left: Operand, relation: str, right: Operand) -> Term:
    if relation in (">", ">="):
        return compare(right, relation.replace(">", "<"), left)
    return make(relation, lift(left), lift(right))


def _joined(op: str, absorbing: Term, conditions: Iterable[Term]) -> Term:
    parts = dict.fromkeys(part for each in conditions for part in (each.args if each.op == op else (each,)))
    return absorbing if absorbing in parts else next(iter(parts)) if len(parts) == 1 else make(op, *parts)


def all_of(*conditions: Term) -> Term:
    return _joined("and", FALSE, conditions)


def any_of(*conditions: Term) -> Term:
    return _joined("or", TRUE, conditions)


def conjuncts(*conditions: Term) -> tuple[Term, ...]:
    joined = all_of(*conditions)
    return joined.args if joined.op == "and" else (joined,)


def negate(condition: Term) -> Term:
    """Of a plain condition, with `not` left only round what has no opposite."""
    op, args = condition.op, condition.args
    if op in ("and", "or"):
        return (any_of if op == "and" else all_of)(*map(negate, args))
    if op in ("<", "<="):
        return make("<" if op == "<=" else "<=", *reversed(args))
    if op in ("==", "!="):
        return make("==" if op == "!=" else "!=", *args)
    return args[0] if op == "not" else make("not", condition)
