"""Cheap looks at a term's shape."""

import math
from collections.abc import Callable
from functools import lru_cache, reduce

from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import Case, affine
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.functions import is_natural_power
from lemmacheck.verify.trusted.terms.logic import SIGNS
from lemmacheck.verify.trusted.terms.tree import (
    ONE,
    ZERO,
    Expr,
    linear_parts,
    needed_arguments,
    product,
    substitute,
    subterms,
    variable,
)

_ALGEBRAIC = frozenset({"var", "num", "add", "mul", "neg", "div", "sqrt", "abs", "min", "max"})
_PIECEWISE_LINEAR = frozenset({"var", "add", "neg", "abs", "min", "max", "relu", "and", "or", *SIGNS})
_SEVERAL, _MANY_VARIABLES = 5, 8
_REMEMBERED = 512  # answers, since each row of the schedule asks about the same few terms
_HOLE = variable("#hole")


def is_transcendental(term: Expr) -> bool:
    """Whether the term's own operation is beyond algebra, on an argument that varies."""
    return bool(term.free) and term.op not in _ALGEBRAIC and not (term.op == "pow" and term.args[1].op == "num")


@lru_cache(maxsize=_REMEMBERED)
def _parts(*terms: Expr) -> tuple[Expr, ...]:
    return tuple(subterms(*terms, into=needed_arguments))


def parts(*terms: Expr) -> list[Expr]:
    return list(_parts(*terms))


def transcendentals(term: Expr, x: Expr | None = None) -> list[Expr]:
    return [part for part in parts(term) if is_transcendental(part) and (x is None or x in part.free)]


def hardness(term: Expr) -> float:
    return 30 * len(transcendentals(term)) + 10 * len(term.free) + math.sqrt(term.size)


def roundings(*exprs: Expr) -> list[Expr]:
    return [part for part in parts(*exprs) if part.op in ("floor", "ceil") and part.free]


def atoms(term: Expr) -> list[Expr]:
    """What the term is a polynomial in, constants aside."""

    def is_polynomial(part: Expr) -> bool:
        return part.op in ("add", "mul", "neg") or is_natural_power(part)

    found = subterms(term, into=lambda part: part.args if is_polynomial(part) else ())
    return [part for part in found if part.free and not is_polynomial(part)]


def affine_in(term: Expr, atom: Expr) -> tuple[Expr, Expr] | None:
    """The atom's coefficient and the rest."""
    return affine(substitute(term, {atom: _HOLE}), _HOLE)


def is_bound(fact: Expr) -> bool:
    """A fact as plain as x < 2 or n in Z."""
    if len(fact.free) != 1 or fact.op in ("or", "singular"):
        return False
    return affine(fact.args[0], next(iter(fact.free))) is not None


def degrees(term: Expr) -> set[int] | None:
    """Of the terms of a polynomial in the variables, without regard to cancellation."""
    if not term.free or term.op == "var":
        return {len(term.free)}
    if not (term.op in ("add", "mul", "neg") or is_natural_power(term)):
        return None
    args = [term.args[0]] * min(int(term.args[1].value.p), 50) if term.op == "pow" else term.args
    inner = [found for found in map(degrees, args) if found is not None]
    if len(inner) < len(args):
        return None
    return reduce(set.union if term.op == "add" else lambda a, b: {m + n for m in a for n in b}, inner)


@lru_cache(maxsize=_REMEMBERED)
def is_slow(*exprs: Expr) -> bool:
    """Whether each value takes a loop of its own."""
    return any(term.op in ("integral", "sum", "product") and term.free for term in subterms(*exprs))


def in_exponents(term: Expr) -> frozenset[Expr]:
    """The variables that stand in an exponent, be it written as a power or as exp(p*log(x))."""
    exponents = [part.args[1] for part in parts(term) if part.op == "pow"]
    for part in parts(term):
        if part.op == "exp" and part.args[0].op == "mul" and part.args[0].args[-1].op == "log":
            exponents += part.args[0].args[:-1]
    return frozenset[Expr]().union(*(exponent.free for exponent in exponents))


def is_exponential(atom: Expr) -> bool:
    return atom.op == "exp" or (atom.op == "pow" and atom.args[0].op == "exp")


def root_order(term: Expr) -> int:
    """1 unless the term is a root of something that varies."""
    if term.op == "pow" and term.free and term.args[1].op == "num":
        return int(term.args[1].value.q)
    return 2 if term.op == "sqrt" and term.free else 1


def roots_in(term: Expr) -> list[Expr]:
    return [part for part in parts(term) if root_order(part) > 1]


def unknowns(term: Expr) -> set[Expr]:
    """The variables and transcendental parts that the term is an algebraic function of."""
    found = subterms(term, into=lambda part: () if is_transcendental(part) else part.args)
    return {part for part in found if part.op == "var" or is_transcendental(part)}


@lru_cache(maxsize=1024)
def is_piecewise_linear(fact: Expr) -> bool:
    return all(
        part.op in _PIECEWISE_LINEAR
        or (part.op == "mul" and sum(bool(arg.free) for arg in part.args) == 1)
        or (part.op == "div" and not part.args[1].free)
        for part in subterms(fact)
        if part.free
    )


def is_wide(case: Case) -> bool:
    """Many variables, or several that many facts tie together. Samples are then dear, and tell little."""
    ties = sum(len(fact.free) > 1 for fact in case.facts)
    return len(case.variables) >= _MANY_VARIABLES or (len(case.variables) >= _SEVERAL and ties >= _SEVERAL)


def degree_in(term: Expr, x: Expr) -> int | None:
    """Of a polynomial in x, without regard to cancellation."""
    if x not in term.free or term is x:
        return int(term is x)
    if not (
        term.op in ("add", "mul", "neg") or is_natural_power(term) or (term.op == "div" and x not in term.args[1].free)
    ):
        return None
    inner = [degree for arg in term.args if (degree := degree_in(arg, x)) is not None]
    if len(inner) < len(term.args):
        return None
    return inner[0] * int(term.args[1].value.p) if term.op == "pow" else sum(inner) if term.op == "mul" else max(inner)


def coefficient_of(polynomial: Expr, x: Expr, degree: int, case: Case) -> Expr:
    for _ in range(degree):
        polynomial = derivative(polynomial, x)
    return simplify(substitute(polynomial, {x: ZERO}) / math.factorial(degree), case)


def summands(term: Expr, is_opened: Callable[[Expr], object]) -> list[Expr]:
    """With those sums multiplied out that pass the test, and no others."""
    found = []
    for part, weight in linear_parts(term).items():
        above, below = part.args if part.op == "div" else (part, ONE)
        factors = list(above.args) if above.op == "mul" else [above]
        if inner := next((factor for factor in factors if factor.op == "add" and is_opened(factor)), None):
            factors.remove(inner)
            found += [weight * product(factors) * summand / below for summand in summands(inner, is_opened)]
        else:
            found.append(weight * part)
    return found
