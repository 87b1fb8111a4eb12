"""Where terms are undefined or not smooth, and their derivatives elsewhere."""

from collections.abc import Container
from functools import lru_cache

from lemmacheck.verify.trusted.terms.doubt import Doubt
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, branches, log
from lemmacheck.verify.trusted.terms.logic import (
    CONNECTIVES,
    FALSE,
    TRUE,
    all_of,
    any_of,
    at_most,
    is_integer,
    literals,
    negate,
)
from lemmacheck.verify.trusted.terms.tree import (
    BINDERS,
    ONE,
    ZERO,
    Expr,
    integer_value,
    is_infinite,
    needed_arguments,
    node,
    number,
    product,
    substitute,
    subterms,
    total,
)

_MOST_ITEMS = 64


class NoDerivative(Exception):
    """The language cannot write this derivative."""


def undefined(expr: Expr, known: Container[Expr] = ()) -> Doubt:
    """Where the term or formula may be undefined, given that the known terms are defined."""
    return Doubt(_undefined(expr, known))


def untrue(formula: Expr, known: Container[Expr] = ()) -> Doubt:
    """Where the formula may be false or undefined."""
    return Doubt(any_of(negate(formula), _undefined(formula, known)))


def rough(term: Expr, moving: frozenset[Expr], *, whole_powers: bool = False) -> Doubt:
    """Where the term may fail to be defined and infinitely differentiable in those variables. Only with `whole_powers`
    is u^n, for a whole n >= 0 that is not a numeral, known to be smooth where u is zero."""
    return Doubt(_rough(term, moving, whole_powers))


def _undefined(expr: Expr, known: Container[Expr] = ()) -> Expr:
    if expr.op in CONNECTIVES:
        gaps = [_undefined(part, known) for part in expr.args]
        if all(gap is FALSE for gap in gaps):
            return FALSE
        unsettled = [
            any_of(part if expr.op == "and" else negate(part), gap) for part, gap in zip(expr.args, gaps, strict=True)
        ]
        return any_of(*(all_of(gap, *unsettled[:k], *unsettled[k + 1 :]) for k, gap in enumerate(gaps)))
    terms = subterms(expr, into=lambda term: () if term in known else needed_arguments(term))
    return any_of(*[_fails_itself(term, known) for term in terms if term not in known])


@lru_cache(maxsize=4096)
def _outside_domain(term: Expr) -> Expr:
    return negate(FUNCTIONS[term.op].domain(*term.args))


def _fails_itself(term: Expr, known: Container[Expr]) -> Expr:
    if term.op in FUNCTIONS:
        return _outside_domain(term)
    if term.op == "piecewise":
        value, condition, *rest = term.args
        otherwise = node("piecewise", *rest) if len(rest) > 1 else rest[0]
        return any_of(
            _undefined(condition, known),
            all_of(condition, _undefined(value, known)),
            all_of(negate(condition), _undefined(otherwise, known)),
        )
    if term.op == "diff":
        body, x, point = term.args
        return substitute(_rough(body, x.free), {x: point})
    return node("singular", term) if term.op in BINDERS else FALSE


def _interior(formula: Expr, moving: frozenset[Expr]) -> Expr:
    """Where this holds, and its terms are continuous, the formula stays true as the variables move a little."""
    if moving.isdisjoint(formula.free):
        return formula
    if formula.op in CONNECTIVES:
        return (all_of if formula.op == "and" else any_of)(*(_interior(part, moving) for part in formula.args))
    return FALSE if formula.op in ("eq0", "integer") else node(formula.op.replace("le0", "lt0"), *formula.args)


@lru_cache(maxsize=4096)
def _rough(term: Expr, moving: frozenset[Expr], whole_powers: bool = False) -> Expr:
    parts = subterms(term, into=lambda part: needed_arguments(part) if moving & part.free else ())
    return any_of(
        *(_rough_itself(part, moving, whole_powers) if moving & part.free else _undefined(part) for part in parts)
    )


def _rough_itself(term: Expr, moving: frozenset[Expr], whole_powers: bool) -> Expr:
    if term.op in BINDERS:
        return _rough_binder(term, moving, whole_powers)
    if (cases := branches(term)) is not None:
        tests = dict.fromkeys(test.args[0] for condition, _ in cases for test in literals(condition))
        inner = [_interior(condition, moving) for condition, _ in cases]
        return any_of(
            *(_rough(test, moving) for test in tests),
            negate(any_of(*inner)),
            *(all_of(inside, _rough(value, moving)) for inside, (_, value) in zip(inner, cases, strict=True)),
        )
    if term.op == "network":
        return FALSE if term.args[0].value.is_smooth else TRUE
    if term.op not in FUNCTIONS:
        # Nothing else is taken to be smooth, and an arbitrary function least of all.
        return FALSE if term.op in ("var", "add", "neg", "mul") else TRUE
    entry = FUNCTIONS[term.op]
    if entry.definition and not entry.derivative:
        return _rough(entry.definition(*term.args), moving)
    smooth = _interior((entry.smooth or entry.domain)(*term.args), moving)
    if whole_powers and term.op == "pow" and moving.isdisjoint(term.args[1].free):
        smooth = any_of(smooth, all_of(is_integer(term.args[1]), at_most(0, term.args[1])))
    return negate(smooth)


def _is_moved_within(term: Expr, moving: frozenset[Expr]) -> bool:
    """A finite sum with steady limits, or an integral over a bounded range, whose body moves."""
    body, bound, *places = term.args
    is_steady = term.op == "integral" or (term.op == "sum" and not any(moving & place.free for place in places))
    return is_steady and bool(moving & (body.free - bound.free)) and not any(map(is_infinite, places))


def _items(term: Expr) -> list[Expr] | None:
    """The terms of a short sum between numerals."""
    first, last = map(integer_value, term.args[2:])
    if term.op != "sum" or first is None or last is None or last - first > _MOST_ITEMS:
        return None
    return [substitute(term.args[0], {term.args[1]: number(k)}) for k in range(first, last + 1)]


def _for_some(formula: Expr, x: Expr, *, is_whole: bool) -> Expr:
    """A formula without x that is true wherever this one is for some x, or for some whole x."""
    if x not in formula.free:
        return formula
    if formula.op in CONNECTIVES:
        parts = (_for_some(part, x, is_whole=is_whole) for part in formula.args)
        return all_of(*parts) if formula.op == "and" else any_of(*parts)
    return FALSE if is_whole and formula is node("fractional", x) else TRUE


def _rough_binder(term: Expr, moving: frozenset[Expr], whole_powers: bool) -> Expr:
    body, bound, *places = term.args
    if term.op == "diff":
        try:
            formula = FALSE if is_opaque_derivative(term) else _rough(written_out(term), moving)
        except NoDerivative:
            return TRUE
        return any_of(substitute(_rough(body, moving | bound.free), {bound: places[0]}), formula)
    if _is_moved_within(term, moving):
        if (items := _items(term)) is not None:
            return any_of(*(_rough(item, moving) for item in items))
        inner = _rough(body, (moving - bound.free) | (bound.free if term.op == "integral" else frozenset()))
        return any_of(_undefined(term), _for_some(inner, bound, is_whole=term.op == "sum"))
    if term.op != "integral" or moving & (body.free - bound.free):
        return TRUE
    at_ends = (
        substitute(_rough(body, bound.free, whole_powers), {bound: place}) for place in places if moving & place.free
    )
    return any_of(_undefined(term), *at_ends)


def written_out(term: Expr) -> Expr:
    """A `diff` as an ordinary term, which equals it where its body is smooth."""
    body, x, point = term.args
    return substitute(derivative(body, x), {x: point})


@lru_cache(maxsize=1 << 15)
def derivative(term: Expr, x: Expr) -> Expr:
    """Equal to the derivative wherever `rough` in x is not true and the result is defined."""
    if x not in term.free:
        return ZERO
    args = term.args
    match term.op:
        case "var":
            return ONE
        case "add":
            return total([derivative(arg, x) for arg in args])
        case "neg":
            return -derivative(args[0], x)
        case "mul":
            return total([product([*args[:k], derivative(arg, x), *args[k + 1 :]]) for k, arg in enumerate(args)])
        case "div":
            return derivative(args[0], x) / args[1] - args[0] * derivative(args[1], x) / args[1] ** 2
        case "pow" if x not in args[1].free:
            return args[1] * args[0] ** (args[1] - 1) * derivative(args[0], x)
        case "pow":
            return term * derivative(args[1] * log(args[0]), x)
        case "network":
            moving = [(k, arg) for k, arg in enumerate(args[1:]) if x in arg.free]
            return total([args[0].value.slope(k).at(*args[1:]) * derivative(arg, x) for k, arg in moving])
    if term.op in BINDERS:
        return _binder_derivative(term, x)
    if (cases := branches(term)) is not None:
        pairs = [part for condition, value in cases for part in (derivative(value, x), _interior(condition, x.free))]
        return node("piecewise", *pairs, ZERO)
    if (entry := FUNCTIONS.get(term.op)) is None:
        raise NoDerivative
    if entry.definition and not entry.derivative:
        return derivative(entry.definition(*args), x)
    if any(x in arg.free for arg in args[:-1]):
        raise NoDerivative
    outer = entry.derivative(*args) if entry.derivative else node("diff", node(term.op, x), x, args[0])
    return outer * derivative(args[-1], x)


def _binder_derivative(term: Expr, x: Expr) -> Expr:
    body, bound, *places = term.args
    if term.op == "diff":
        if not is_opaque_derivative(term):
            return derivative(written_out(term), x)
        return node("diff", node("diff", body, bound, bound), bound, places[0]) * derivative(places[0], x)
    within = ZERO
    if _is_moved_within(term, x.free):
        if (items := _items(term)) is not None:
            return total([derivative(item, x) for item in items])
        within = node(term.op, derivative(body, x), bound, *places)
    elif term.op != "integral" or (x is not bound and x in body.free):
        raise NoDerivative
    lower, upper = (
        ZERO if is_infinite(place) else substitute(body, {bound: place}) * derivative(place, x) for place in places
    )
    return within + (upper - lower)


def is_opaque_derivative(term: Expr) -> bool:
    """A derivative of a function such as zeta, which has no other formula."""
    body, bound = term.args[:2]
    if body.op == "diff":
        return body.args[1:] == (bound, bound) and is_opaque_derivative(body)
    entry = FUNCTIONS.get(body.op)
    return body.args == (bound,) and entry is not None and not (entry.derivative or entry.definition or entry.branches)


def is_continuous(term: Expr, x: Expr) -> bool:
    """Whether the term is sure to be continuous in x on any interval where it is defined."""
    for part in subterms(term, into=lambda part: needed_arguments(part) if x in part.free else ()):
        if x not in part.free or part.op in ("var", "add", "neg", "mul", "div"):
            continue
        if part.op == "pow":
            # 0^0 = 1 is a jump, unless the exponent stays put or the base is a positive constant.
            base, exponent = part.args
            steady = x not in exponent.free or base.op in ("e", "pi") or (base.op == "num" and base.value > 0)
        elif part.op == "integral":
            steady = x is part.args[1] or x not in part.args[0].free
        elif part.op == "network":
            steady = part.args[0].value.is_continuous
        elif part.op == "diff":
            steady = is_opaque_derivative(part)
        elif part.op in ("besselj", "besseli"):
            steady = x not in part.args[0].free
        else:
            steady = part.op in FUNCTIONS and FUNCTIONS[part.op].continuous
        if not steady:
            return False
    return True
