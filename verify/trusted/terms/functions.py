"""Everything that is known about each function, in one table. A new function is one entry and its tests."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import factorial as _exact_factorial
from typing import Any

from flint import arb, arb_series, fmpq

from lemmacheck.numerics.certified import enclosures, series
from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.trusted.terms.logic import (
    FALSE,
    TRUE,
    all_of,
    any_of,
    at_most,
    equal,
    is_integer,
    less,
    negate,
    unequal,
)
from lemmacheck.verify.trusted.terms.tree import (
    HALF,
    ONE,
    PI,
    ZERO,
    E,
    Expr,
    Operand,
    integer_value,
    lift,
    node,
    number,
)

Branches = list[tuple[Expr, Expr]]


@dataclass(frozen=True, kw_only=True)
class Function:
    """Each callable takes the function's arguments. Those that are missing follow from `definition` or `branches`."""

    latex: str  # an operator's name, or a pattern with #1 and #2
    arity: int = 1
    # True exactly where the function is defined. It is smooth in the interior of that set, unless `smooth` says less.
    domain: Callable[..., Expr] = lambda *args: TRUE
    smooth: Callable[..., Expr] | None = None
    continuous: bool = True  # on the whole domain, edges included
    definition: Callable[..., Expr] | None = None  # equal to it, and defined, on the whole domain
    branches: Callable[..., Branches] | None = None  # conditions that cover the domain, each with the value there
    derivative: Callable[..., Expr] | None = None  # with respect to the last argument
    enclose: Callable[..., Interval] | None = None
    series: Callable[..., arb_series] | None = None
    ball: Callable[..., arb] | None = None  # a quick value for searches, which decides nothing
    exact: Callable[..., Expr | None] | None = None  # the value at some rational arguments
    rising: bool = False  # strictly, on the whole domain
    inverse: Callable[[Expr], Expr] | None = None  # inverse(f(x)) = x on the whole domain
    odd: bool = False


def _builder(name: str) -> Callable[..., Expr]:
    def build(*args: Operand) -> Expr:
        return node(name, *map(lift, args))

    return build


exp, log, sqrt, sin, cos, asin, atan = map(_builder, ("exp", "log", "sqrt", "sin", "cos", "asin", "atan"))
erfc, gamma, loggamma, digamma = map(_builder, ("erfc", "gamma", "loggamma", "digamma"))


def _positive(x: Expr) -> Expr:
    return less(0, x)


def _within_one(x: Expr) -> Expr:
    return all_of(at_most(-1, x), at_most(x, 1))


def _off_poles(x: Expr) -> Expr:
    return any_of(less(0, x), negate(is_integer(x)))


def _power_domain(x: Expr, y: Expr) -> Expr:
    if y.op != "num":
        return any_of(less(0, x), all_of(equal(x, 0), at_most(0, y)), all_of(less(x, 0), is_integer(y)))
    if y.value.q == 1:
        return TRUE if y.value >= 0 else unequal(x, 0)
    return at_most(0, x) if y.value > 0 else less(0, x)


def _bessel_domain(order: Expr, x: Expr) -> Expr:
    return any_of(less(0, x), is_integer(order), all_of(equal(x, 0), less(0, order)))


def _binomial_branches(n: Expr, k: Expr) -> Branches:
    return [
        (all_of(*map(_off_poles, (n + 1, k + 1, n - k + 1))), gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1))),
        (all_of(is_integer(n), is_integer(k), any_of(less(k, 0), less(n, k))), ZERO),
    ]


def _atan2_branches(y: Expr, x: Expr) -> Branches:
    return [
        (less(0, x), atan(node("div", y, x))),
        (less(0, y), PI / 2 - atan(node("div", x, y))),
        (less(y, 0), -PI / 2 - atan(node("div", x, y))),
        (all_of(equal(y, 0), less(x, 0)), PI),
    ]


def _exact_gamma(x: fmpq) -> Expr | None:
    if x.q == 1 and 0 < x <= 5000:
        return number(_exact_factorial(int(x.p) - 1))
    if x.q == 2 and 0 < x <= 2500:
        n = int(x.floor())
        return fmpq(_exact_factorial(2 * n), 4**n * _exact_factorial(n)) * sqrt(PI)
    return None


def _exact_zeta(s: fmpq) -> Expr | None:
    if s.q != 1 or abs(s) > 200:
        return None
    n = int(s.p)
    if n <= 0:
        return number((-1) ** -n * fmpq.bernoulli(1 - n) / (1 - n))
    return None if n % 2 else abs(fmpq.bernoulli(n)) * 2 ** (n - 1) / _exact_factorial(n) * PI**n


def _ball_power(x: arb, y: arb) -> arb:
    return x * x if y == 2 else x**y


def _bessel(letter: str, name: str, sign: int) -> Function:
    enclose = getattr(enclosures, name)
    return Function(
        latex=letter + r"_{#1}\left(#2\right)",
        arity=2,
        domain=_bessel_domain,
        derivative=lambda order, x: (node(name, order - 1, x) + sign * node(name, order + 1, x)) / 2,
        enclose=enclose,
        series=partial(series.bessel, enclose, sign),
        ball=lambda order, x: getattr(x, "bessel_" + letter.lower())(order),
    )


def _from_arb(name: str, latex: str = "", arb_name: str = "", **facts: Any) -> Function:
    """A function that Arb computes, and that `enclosures` has under the same name."""
    method = arb_name or name
    return Function(
        latex=latex or "\\" + name,
        enclose=getattr(enclosures, name),
        ball=getattr(arb, method),
        **{"series": getattr(arb_series, method, None), **facts},
    )


def _staircase(name: str) -> Function:
    return _from_arb(
        name,
        rf"\left\l{name} #1 \right\r{name}",
        smooth=lambda x: negate(is_integer(x)),
        continuous=False,
        derivative=lambda x: ZERO,
        exact=lambda x: number(getattr(x, name)()),
        series=lambda x: series.constant(getattr(x[0], name)()),
    )


def _logarithm(base: int) -> Function:
    return Function(latex=rf"\log_{{{base}}}", domain=_positive, definition=lambda x: log(x) / log(base))


FUNCTIONS: dict[str, Function] = {
    "div": Function(latex="", arity=2, domain=lambda x, y: unequal(y, 0), enclose=Interval.__truediv__),
    "pow": Function(latex="", arity=2, domain=_power_domain, enclose=enclosures.power, ball=_ball_power),
    "exp": _from_arb("exp", derivative=exp, rising=True, inverse=log),
    "log": _from_arb("log", domain=_positive, derivative=lambda x: 1 / x, rising=True, inverse=exp),
    "log2": _logarithm(2),
    "log10": _logarithm(10),
    "sqrt": _from_arb(
        "sqrt",
        r"\sqrt{#1}",
        domain=lambda x: at_most(0, x),
        definition=lambda x: node("pow", x, HALF),
        derivative=lambda x: HALF / sqrt(x),
        rising=True,
        inverse=lambda y: y**2,
    ),
    "abs": Function(
        latex=r"\left|#1\right|",
        branches=lambda x: [(at_most(0, x), x), (at_most(x, 0), -x)],
        enclose=Interval.__abs__,
        ball=arb.__abs__,
    ),
    "sign": Function(
        latex=r"\operatorname{sign}",
        continuous=False,
        branches=lambda x: [(less(0, x), ONE), (less(x, 0), -ONE), (equal(x, 0), ZERO)],
    ),
    "min": Function(
        latex=r"\min",
        arity=2,
        branches=lambda a, b: [(at_most(a, b), a), (at_most(b, a), b)],
        enclose=enclosures.minimum,
        ball=arb.min,
    ),
    "max": Function(
        latex=r"\max",
        arity=2,
        branches=lambda a, b: [(at_most(b, a), a), (at_most(a, b), b)],
        enclose=enclosures.maximum,
        ball=arb.max,
    ),
    "floor": _staircase("floor"),
    "ceil": _staircase("ceil"),
    "relu": Function(latex=r"\operatorname{relu}", definition=lambda x: node("max", x, ZERO)),
    "sigmoid": Function(
        latex=r"\operatorname{sigmoid}",
        definition=lambda x: 1 / (1 + exp(-x)),
        derivative=lambda x: node("sigmoid", x) * node("sigmoid", -x),
        enclose=enclosures.sigmoid,
    ),
    "sin": _from_arb("sin", derivative=cos),
    "cos": _from_arb("cos", derivative=lambda x: -sin(x)),
    "tan": _from_arb(
        "tan",
        domain=lambda x: unequal(cos(x), 0),
        definition=lambda x: sin(x) / cos(x),
        derivative=lambda x: 1 + node("tan", x) ** 2,
    ),
    "asin": _from_arb(
        "asin",
        r"\arcsin",
        domain=_within_one,
        derivative=lambda x: 1 / sqrt(1 - x**2),
        rising=True,
        inverse=sin,
        odd=True,
    ),
    "acos": _from_arb(
        "acos",
        r"\arccos",
        domain=_within_one,
        definition=lambda x: PI / 2 - asin(x),
        derivative=lambda x: -1 / sqrt(1 - x**2),
    ),
    "atan": _from_arb(
        "atan", r"\arctan", derivative=lambda x: 1 / (1 + x**2), rising=True, inverse=_builder("tan"), odd=True
    ),
    "atan2": Function(
        latex=r"\operatorname{atan2}",
        arity=2,
        domain=lambda y, x: any_of(unequal(y, 0), unequal(x, 0)),
        continuous=False,
        branches=_atan2_branches,
        ball=arb.atan2,
    ),
    "sinh": _from_arb("sinh", definition=lambda x: (exp(x) - exp(-x)) / 2, derivative=_builder("cosh")),
    "cosh": _from_arb("cosh", definition=lambda x: (exp(x) + exp(-x)) / 2, derivative=_builder("sinh")),
    "tanh": _from_arb(
        "tanh", definition=lambda x: 1 - 2 / (exp(2 * x) + 1), derivative=lambda x: 1 / node("cosh", x) ** 2
    ),
    "asinh": _from_arb(
        "asinh",
        r"\operatorname{arsinh}",
        definition=lambda x: log(x + sqrt(x**2 + 1)),
        derivative=lambda x: 1 / sqrt(x**2 + 1),
    ),
    "acosh": _from_arb(
        "acosh",
        r"\operatorname{arcosh}",
        domain=lambda x: at_most(1, x),
        definition=lambda x: log(x + sqrt(x**2 - 1)),
        derivative=lambda x: 1 / sqrt(x**2 - 1),
    ),
    "atanh": _from_arb(
        "atanh",
        r"\operatorname{artanh}",
        domain=lambda x: all_of(less(-1, x), less(x, 1)),
        definition=lambda x: (log(1 + x) - log(1 - x)) / 2,
        derivative=lambda x: 1 / (1 - x**2),
    ),
    "erf": _from_arb(
        "erf",
        r"\operatorname{erf}",
        definition=lambda x: 1 - erfc(x),
        derivative=lambda x: 2 * exp(-(x**2)) / sqrt(PI),
    ),
    "erfc": _from_arb("erfc", r"\operatorname{erfc}", derivative=lambda x: -2 * exp(-(x**2)) / sqrt(PI)),
    "gamma": _from_arb(
        "gamma", r"\Gamma", domain=_off_poles, derivative=lambda x: gamma(x) * digamma(x), exact=_exact_gamma
    ),
    "loggamma": _from_arb(
        "loggamma", r"\log\Gamma", "lgamma", domain=_positive, definition=lambda x: log(gamma(x)), derivative=digamma
    ),
    "digamma": _from_arb(
        "digamma", r"\psi", domain=_off_poles, series=partial(series.differentiated, arb_series.lgamma)
    ),
    "factorial": Function(latex="#1!", domain=lambda x: _off_poles(x + 1), definition=lambda x: gamma(x + 1)),
    "binomial": Function(
        latex=r"\binom{#1}{#2}",
        arity=2,
        domain=lambda n, k: any_of(_binomial_branches(n, k)[0][0], all_of(is_integer(n), is_integer(k))),
        continuous=False,
        branches=_binomial_branches,
    ),
    "zeta": _from_arb("zeta", domain=lambda s: unequal(s, 1), exact=_exact_zeta),
    "lambertw": _from_arb(
        "lambertw",
        r"\operatorname{W}",
        domain=lambda x: at_most(-1, E * x),
        derivative=lambda x: exp(-node("lambertw", x)) / (1 + node("lambertw", x)),
        rising=True,
        inverse=lambda w: w * exp(w),
    ),
    "besselj": _bessel("J", "besselj", -1),
    "besseli": _bessel("I", "besseli", 1),
    # The k-th of some unspecified numbers from a to b. A verdict holds whichever they are.
    "between": Function(
        latex=r"\left[#1,\ #2\right]",
        arity=3,
        domain=lambda a, b, k: at_most(a, b),
        smooth=lambda *args: FALSE,
        continuous=False,
        enclose=lambda a, b, k: (a | b).closure(),
    ),
    "xlogy": Function(
        latex=r"\operatorname{xlogy}",
        arity=2,
        domain=lambda x, y: any_of(equal(x, 0), less(0, y)),
        continuous=False,
        branches=lambda x, y: [(less(0, y), node("mul", x, log(y))), (equal(x, 0), ZERO)],
    ),
}


def branches(term: Expr) -> Branches | None:
    """Conditions, one of which is true wherever the term is defined, each with the term's value there."""
    if term.op != "piecewise":
        entry = FUNCTIONS.get(term.op)
        return entry.branches(*term.args) if entry and entry.branches else None
    found, earlier_fail = [], TRUE
    for value, condition in zip(term.args[::2], [*term.args[1::2], TRUE], strict=True):
        found.append((all_of(earlier_fail, condition), value))
        earlier_fail = all_of(earlier_fail, negate(condition))
    return found


def is_natural_power(term: Expr) -> bool:
    return term.op == "pow" and (integer_value(term.args[1]) or 0) > 0
