"""Expectations and probabilities of independent random variables, as sums and integrals of the kernel.

Where the law's moments or its distribution function give the integral in closed form, that form is the meaning.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial, reduce
from math import comb
from typing import NamedTuple

from lemmacheck.verify.trusted.terms.applications import needing
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.functions import erfc, exp, sqrt
from lemmacheck.verify.trusted.terms.logic import all_of, any_of, less, literal, literals
from lemmacheck.verify.trusted.terms.tree import (
    HALF,
    MINUS_OO,
    ONE,
    OO,
    PI,
    ZERO,
    E,
    Expr,
    by_name,
    integer_value,
    linear_parts,
    needed_arguments,
    node,
    substitute,
    subterms,
    total,
)
from lemmacheck.verify.trusted.written.tree import SortError

AVERAGED_LAWS = ("normal", "uniform", "bernoulli", "rademacher")
# Beyond these a mean is left as an integral,
_HIGHEST_MOMENT, _HIGHEST_DEGREE, _MOST_PRODUCTS, _MOST_TESTS, _LONGEST_EVENT = 40, 200, 20_000, 6, 10_000
# and beyond these it is refused.
_LONGEST, _MOST_PARTS, _MOST_DERIVATIVES = 1_000_000, 50_000, 4
_WAVES = ("sin", "cos", "tan", "besselj", "bessely", "floor", "ceil", "zeta", "binomial")
_POLYNOMIALS = ("legendre", "chebyshevt", "hermite", "laguerre", "gegenbauer")  # which oscillate in their degree
POLYNOMIAL, EXPONENTIAL = 2, 3  # rates of growth

Monomials = dict[tuple[int, Expr], Expr]  # the coefficient of x^k * exp(rate*x), under (k, rate)


class Law(NamedTuple):
    """One of AVERAGED_LAWS. The second parameter of a normal law is its deviation, up to sign."""

    name: str
    parameters: tuple[Expr, ...]


class NoClosedForm(Exception):
    pass


class Continuous(NamedTuple):
    density: Callable[[Expr], Expr]
    ends: tuple[Expr, Expr]
    below: Callable[[Expr], Expr]  # the distribution function
    moment: Callable[[int, Expr], Expr]  # the mean of x^k * exp(rate*x)


def _normal(mean: Expr, deviation: Expr) -> Continuous:
    variance = deviation**2

    def moment(k: int, rate: Expr) -> Expr:
        # Tilting by exp(rate*x) moves the mean, and the central moments are variance^j * (2j - 1)!!.
        centre, terms, odd_product = mean + variance * rate, [], 1
        for j in range(k // 2 + 1):
            terms.append(comb(k, 2 * j) * odd_product * variance**j * centre ** (k - 2 * j))
            odd_product *= 2 * j + 1
        return total(terms) * (ONE if rate is ZERO else exp(mean * rate + variance * rate**2 / 2))

    size = deviation if deviation.op == "sqrt" or deviation is ONE else node("abs", deviation)
    return Continuous(
        lambda x: exp(-((x - mean) ** 2) / (2 * variance)) / (size * sqrt(2 * PI)),
        (MINUS_OO, OO),
        lambda x: erfc((mean - x) / (size * sqrt(2))) / 2,
        moment,
    )


def _uniform(a: Expr, b: Expr) -> Continuous:
    def moment(k: int, rate: Expr) -> Expr:
        plain = total([a**j * b ** (k - j) for j in range(k + 1)]) / (k + 1)
        if rate is ZERO:
            return plain
        if k:
            raise NoClosedForm
        tilted = node("div", exp(rate * b) - exp(rate * a), rate * (b - a))
        return tilted if rate.op == "num" else node("piecewise", plain, literal("eq0", rate), tilted)

    return Continuous(
        lambda x: 1 / (b - a), (a, b), lambda x: node("max", ZERO, node("min", ONE, (x - a) / (b - a))), moment
    )


def _distribution(law: Law) -> Continuous | list[tuple[Expr, Expr]]:
    """A discrete one is its values with their weights."""
    values = law.parameters
    if law.name == "normal":
        return _normal(*values)
    if law.name == "uniform":
        return _uniform(*values)
    return [(ONE, values[0]), (ZERO, 1 - values[0])] if values else [(ONE, HALF), (-ONE, HALF)]


def _sum(parts: list[Monomials]) -> Monomials:
    found: dict[tuple[int, Expr], list[Expr]] = {}
    for key, coefficient in (item for part in parts for item in part.items()):
        found.setdefault(key, []).append(coefficient)
    return {key: total(coefficients) for key, coefficients in found.items()}


def _line(parts: Monomials) -> tuple[Expr, Expr]:
    if not parts.keys() <= {(0, ZERO), (1, ZERO)}:
        raise NoClosedForm
    return parts.get((1, ZERO), ZERO), parts.get((0, ZERO), ZERO)


def _monomials(term: Expr, x: Expr) -> Monomials:
    """Equal to the term where it is defined, which does not depend on x."""
    products = 0

    def times(a: Monomials, b: Monomials) -> Monomials:
        nonlocal products
        products += len(a) * len(b)
        if products > _MOST_PRODUCTS or max(j for j, _ in a) + max(k for k, _ in b) > _HIGHEST_DEGREE:
            raise NoClosedForm
        return _sum([{(j + k, r + s): c * d} for (j, r), c in a.items() for (k, s), d in b.items()])

    @cache
    def expanded(part: Expr) -> Monomials:
        op, args = part.op, part.args
        if x not in part.free or part is x:
            return {(1, ZERO): ONE} if part is x else {(0, ZERO): part}
        if op == "add":
            return _sum(list(map(expanded, args)))
        if op == "neg" or (op == "div" and x not in args[1].free):
            return {key: -c if op == "neg" else c / args[1] for key, c in expanded(args[0]).items()}
        if op == "exp" or (op == "pow" and args[0] is E):
            rate, offset = _line(expanded(args[-1]))
            return {(0, rate): ONE if offset is ZERO else exp(offset)}
        if op == "pow" and 0 < (whole := integer_value(args[1]) or 0) <= _HIGHEST_MOMENT:
            op, args = "mul", (args[0],) * whole
        if op != "mul":
            raise NoClosedForm
        return reduce(times, map(expanded, args), {(0, ZERO): ONE})

    return expanded(term)


def _needing_what_is_fixed(value: Expr, body: Expr, x: Expr) -> Expr:
    """The closed form, undefined wherever the body is: parts may have cancelled on the way."""
    parts = list(subterms(body, into=lambda part: part.args if x in part.free else ()))
    quotients = [node("div", ONE, part.args[1]) for part in parts if part.op == "div" and x in part.free]
    fixed = [*quotients, *(part for part in parts if x not in part.free)]
    kept = set(subterms(value, into=needed_arguments))
    return needing(value, (part for part in fixed if part not in kept))


def closed_mean(body: Expr, x: Expr, moment: Callable[[int, Expr], Expr]) -> Expr | None:
    """Of a sum of terms x^k * exp(rate*x), from the mean of each."""
    with suppress(NoClosedForm):
        return _needing_what_is_fixed(total([c * moment(*key) for key, c in _monomials(body, x).items()]), body, x)
    return None


def _mean(body: Expr, x: Expr, law: Law) -> Expr:
    distribution = _distribution(law)
    if not isinstance(distribution, Continuous):
        outcomes = [(substitute(body, {x: value}), weight) for value, weight in distribution]
        # The body need not be defined at a value that has no weight.
        terms = [
            weight * value
            if undefined(value).is_nowhere or weight is HALF
            else node("piecewise", weight * value, less(0, weight), ZERO)
            for value, weight in outcomes
        ]
        return total(terms)
    if (closed := closed_mean(body, x, distribution.moment)) is not None:
        return closed
    return node("integral", node("mul", body, distribution.density(x)), x, *distribution.ends)


def _without_abs(test: Expr, x: Expr) -> Expr | None:
    for part, weight in linear_parts(test.args[0]).items():
        if part.op == "abs" and x in part.free:
            rest = total([w * other for other, w in linear_parts(test.args[0]).items() if other is not part])
            sides = (literal(test.op, sign * weight * part.args[0] + rest) for sign in (1, -1))
            return (all_of if weight > 0 else any_of)(*sides)
    return None


def _mass(event: Expr, x: Expr, below: Callable[[Expr], Expr]) -> Expr:
    """Of an event that is defined everywhere, and made of half-lines."""
    tests = list(event.args) if event.op == "and" else [event]
    lower, upper = list[Expr](), list[Expr]()
    for k, test in enumerate(tests):
        rest = all_of(*tests[:k], *tests[k + 1 :])
        if test.op == "or":
            if not test.args:
                return ZERO
            first, others = test.args[0], any_of(*test.args[1:])
            a, b, both = (_mass(all_of(rest, *parts), x, below) for parts in ([first], [others], [first, others]))
            return a + b - both
        if test.op not in ("lt0", "le0"):
            raise NoClosedForm
        if opened := _without_abs(test, x):
            return _mass(all_of(rest, opened), x, below)
        slope, offset = _line(_monomials(test.args[0], x))
        if slope.op != "num" or slope is ZERO:
            raise NoClosedForm
        (upper if slope.value > 0 else lower).append(offset * (-1 / slope.value))
    top = below(reduce(partial(node, "min"), upper)) if upper else ONE
    bottom = below(reduce(partial(node, "max"), lower)) if lower else ZERO
    return node("max", ZERO, top - bottom) if lower and upper else top - bottom


def closed_chance(event: Expr, x: Expr, below: Callable[[Expr], Expr]) -> Expr | None:
    """Of an event that is made of half-lines, from a continuous distribution function."""
    tests = literals(event)
    is_plain = x not in undefined(event).cover.free and (
        len(tests) == 1 or all(undefined(test).is_nowhere for test in tests)
    )
    kinks = sum(part.op == "abs" and x in part.free for part in subterms(event))
    is_short = len(tests) + kinks <= _MOST_TESTS and event.size <= _LONGEST_EVENT
    if is_plain and is_short:
        with suppress(NoClosedForm):
            return _needing_what_is_fixed(_mass(event, x, below), event, x)
    return None


def _chance(event: Expr, x: Expr, law: Law) -> Expr:
    distribution = _distribution(law)
    closed = closed_chance(event, x, distribution.below) if isinstance(distribution, Continuous) else None
    return _mean(node("piecewise", ONE, event, ZERO), x, law) if closed is None else closed


@lru_cache(maxsize=4096)
def _growth(term: Expr, random: frozenset[Expr]) -> int:
    """In the random variables: 0 if bounded, 1 if linear, then POLYNOMIAL and EXPONENTIAL, and 4 if none is evident."""
    if random.isdisjoint(term.free) or term.op == "var":
        return int(term in random)
    rates = [_growth(arg, random) for arg in term.args]
    is_fixed = random.isdisjoint(term.args[-1].free)
    if term.op in ("add", "neg", "abs", "min", "max", "relu") or (term.op == "div" and is_fixed):
        return max(rates)
    if term.op in ("sin", "cos", "tanh", "atan", "erf", "sign", "sigmoid"):
        return 0
    if term.op == "mul":
        return max(rates) if sum(rates) < 2 else max(POLYNOMIAL, *rates)
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].value >= 0:
        return max(POLYNOMIAL, rates[0])
    is_exponential = term.op in ("exp", "sinh", "cosh") or (term.op == "pow" and term.args[0].op == "e")
    return EXPONENTIAL if is_exponential and rates[-1] < 2 else 4


def _may_oscillate(term: Expr, random: frozenset[Expr]) -> bool:
    if term.op in _POLYNOMIALS:
        return bool(term.args[0].free & random)
    is_endless = term.op in ("sum", "product") and term.args[3].op != "num" and term.args[3].free <= random
    return (term.op in _WAVES or is_endless) and bool(term.free & random)


def sizes_needed(value: Expr, random: frozenset[Expr], harmless: int, *, is_series: bool = False) -> list[Expr]:
    """|value|, if its mean has to be asked for beside that of the value. The laws give a mean to `harmless` growth.

    Integrals that are iterated, or that oscillate, can exist where the mean does not. Those of |value| cannot."""
    has_waves = is_series or any(_may_oscillate(part, random) for part in subterms(value))
    return [node("abs", value)] * ((len(random) > 1 or has_waves) and _growth(value, random) > harmless)


def averaged(kind: str, value: Expr, laws: Mapping[Expr, Law]) -> Expr:
    """E[value] or P[value], over these independent variables, of which there is at least one."""
    order = sorted(by_name(set(laws)), key=lambda x: laws[x].name not in ("normal", "uniform"))
    continuous = frozenset(x for x in order if laws[x].name in ("normal", "uniform"))
    if sum(part.op == "diff" for part in subterms(value)) > _MOST_DERIVATIVES:
        raise SortError(f"{kind}[...] holds more than {_MOST_DERIVATIVES} derivatives", "write them out")
    sizes = sizes_needed(value, continuous, EXPONENTIAL) if kind == "E" else []
    work = _MOST_PARTS * (value.size > _LONGEST)
    for k, x in enumerate(order):
        if (work := work + len(list(subterms(value)))) > _MOST_PARTS:
            raise SortError(f"written out, {kind}[...] is too large", "average over fewer variables, or a shorter term")
        value = (_chance if kind == "P" and k == 0 else _mean)(value, x, laws[x])
        sizes = [_mean(size, x, laws[x]) for size in sizes]
    return needing(value, sizes)
