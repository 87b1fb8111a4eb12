"""The table of functions, with the entries of the elementary ones. A new function is one entry and its tests."""

from functools import partial
from math import factorial as _exact_factorial
from operator import methodcaller
from typing import Any

from flint import acb, arb, arb_series, fmpq

from lemmacheck.numerics.certified import enclosures, series
from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.trusted.terms.bessel_functions import BESSEL_FUNCTIONS
from lemmacheck.verify.trusted.terms.function_entry import (
    Branches,
    Function,
    KnownRelation,
    builder,
    off_negative_axis,
    off_poles,
    positive,
)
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
from lemmacheck.verify.trusted.terms.orthogonal_polynomials import ORTHOGONAL_POLYNOMIALS
from lemmacheck.verify.trusted.terms.special_functions import SPECIAL_FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import (
    HALF,
    ONE,
    PI,
    ZERO,
    E,
    Expr,
    integer_value,
    node,
    number,
    product,
)

exp, log, sqrt, sin, cos, asin, atan = map(builder, ("exp", "log", "sqrt", "sin", "cos", "asin", "atan"))
erfc, gamma, loggamma, digamma = map(builder, ("erfc", "gamma", "loggamma", "digamma"))


def _within_one(x: Expr) -> Expr:
    return all_of(at_most(-1, x), at_most(x, 1))


def _power_domain(x: Expr, y: Expr) -> Expr:
    if y.op != "num":
        return any_of(less(0, x), all_of(equal(x, 0), at_most(0, y)), all_of(less(x, 0), is_integer(y)))
    if y.value.q == 1:
        return TRUE if y.value >= 0 else unequal(x, 0)
    return at_most(0, x) if y.value > 0 else less(0, x)


def _binomial_branches(n: Expr, k: Expr) -> Branches:
    return [
        (all_of(*map(off_poles, (n + 1, k + 1, n - k + 1))), gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1))),
        (all_of(is_integer(n), is_integer(k), any_of(less(k, 0), less(n, k))), ZERO),
    ]


def _atan2_branches(y: Expr, x: Expr) -> Branches:
    return [
        (less(0, x), atan(node("div", y, x))),
        (less(0, y), PI / 2 - atan(node("div", x, y))),
        (less(y, 0), -PI / 2 - atan(node("div", x, y))),
        (all_of(equal(y, 0), less(x, 0)), PI),
    ]


def _half_turns(name: str, x: Expr, k: Expr = ZERO) -> list[KnownRelation]:
    turned = node(name, x - k * PI)
    return [KnownRelation(is_integer(k), turned if name == "tan" else (-ONE) ** k * turned)] if k is not ZERO else []


def _whole_powers(x: Expr, y: Expr, k: Expr = ZERO) -> list[KnownRelation]:
    """For a base of any sign: k factors split off; or without k, an even power, parity, and each factor's power."""
    if k is not ZERO:
        return [KnownRelation(all_of(is_integer(y), is_integer(k)), node("mul", x**k, node("pow", x, y - k)))]
    size = node("pow", -x, y)
    return [
        KnownRelation(is_integer(y / 2), node("pow", x**2, y / 2)),
        KnownRelation(is_integer(y), node("piecewise", size, is_integer(y / 2), -size)),
        KnownRelation(
            is_integer(y), product([node("pow", factor, y) for factor in (x.args if x.op == "mul" else [x])])
        ),
    ]


def _binomial_term(n: Expr, k: Expr, t: Expr = ONE) -> list[KnownRelation]:
    """One term of (1 + t)^n is at most all of them."""
    condition = all_of(is_integer(n), is_integer(k), at_most(0, n), positive(t))
    return [KnownRelation(condition, (1 + t) ** n / t**k if t is not ONE else 2**n, "<=")]


def _gamma_relations(x: Expr, which: Expr = ZERO) -> list[KnownRelation]:
    """Reflection and duplication (DLMF 5.5.3 and 5.5.5). They are offered only to a step that names a further term."""
    if which is ZERO:
        return []
    halves = gamma(x / 2) * gamma((x + 1) / 2)
    return [
        KnownRelation(TRUE, PI / (sin(PI * x) * gamma(1 - x))),
        KnownRelation(TRUE, 2 ** (x - 1) * halves / sqrt(PI)),
    ]


def _anywhere(z: acb) -> bool:
    return True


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


def _from_arb(name: str, latex: str = "", arb_name: str = "", **facts: Any) -> Function:
    """A function that Arb computes, and that `enclosures` has under the same name."""
    method = arb_name or name
    return Function(
        latex=latex or "\\" + name,
        enclose=getattr(enclosures, name),
        ball=methodcaller(method),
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
    return Function(latex=rf"\log_{{{base}}}", domain=positive, definition=lambda x: log(x) / log(base))


FUNCTIONS: dict[str, Function] = {
    "div": Function(latex="", arity=2, domain=lambda x, y: unequal(y, 0), enclose=Interval.__truediv__),
    "pow": Function(
        latex="", arity=2, domain=_power_domain, enclose=enclosures.power, ball=_ball_power, relations=_whole_powers
    ),
    "exp": _from_arb("exp", holomorphic=_anywhere, derivative=exp, rising=True, inverse=log, in_sympy=True),
    "log": _from_arb(
        "log",
        holomorphic=off_negative_axis,
        domain=positive,
        derivative=lambda x: 1 / x,
        rising=True,
        inverse=exp,
        in_sympy=True,
    ),
    "log2": _logarithm(2),
    "log10": _logarithm(10),
    "sqrt": _from_arb(
        "sqrt",
        r"\sqrt{#1}",
        holomorphic=off_negative_axis,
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
        bounded=True,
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
        bounded=True,
    ),
    "sin": _from_arb(
        "sin", holomorphic=_anywhere, relations=partial(_half_turns, "sin"), derivative=cos, in_sympy=True, bounded=True
    ),
    "cos": _from_arb(
        "cos",
        holomorphic=_anywhere,
        relations=partial(_half_turns, "cos"),
        derivative=lambda x: -sin(x),
        in_sympy=True,
        bounded=True,
    ),
    "tan": _from_arb(
        "tan",
        holomorphic=_anywhere,
        relations=partial(_half_turns, "tan"),
        domain=lambda x: unequal(cos(x), 0),
        definition=lambda x: sin(x) / cos(x),
        derivative=lambda x: 1 + node("tan", x) ** 2,
        in_sympy=True,
    ),
    "asin": _from_arb(
        "asin",
        r"\arcsin",
        domain=_within_one,
        derivative=lambda x: 1 / sqrt(1 - x**2),
        rising=True,
        inverse=sin,
        holomorphic=lambda z: off_negative_axis(1 - z) and off_negative_axis(1 + z),
        in_sympy=True,
    ),
    "acos": _from_arb(
        "acos",
        r"\arccos",
        domain=_within_one,
        definition=lambda x: PI / 2 - asin(x),
        derivative=lambda x: -1 / sqrt(1 - x**2),
        in_sympy=True,
    ),
    "atan": _from_arb(
        "atan",
        r"\arctan",
        derivative=lambda x: 1 / (1 + x**2),
        rising=True,
        inverse=builder("tan"),
        holomorphic=lambda z: z.real > 0 or z.real < 0 or abs(z.imag) < 1,
        in_sympy=True,
        bounded=True,
    ),
    "atan2": Function(
        latex=r"\operatorname{atan2}",
        arity=2,
        domain=lambda y, x: any_of(unequal(y, 0), unequal(x, 0)),
        continuous=False,
        branches=_atan2_branches,
        ball=arb.atan2,
    ),
    "sinh": _from_arb(
        "sinh",
        holomorphic=_anywhere,
        definition=lambda x: (exp(x) - exp(-x)) / 2,
        derivative=builder("cosh"),
        in_sympy=True,
    ),
    "cosh": _from_arb(
        "cosh",
        holomorphic=_anywhere,
        definition=lambda x: (exp(x) + exp(-x)) / 2,
        derivative=builder("sinh"),
        in_sympy=True,
    ),
    "tanh": _from_arb(
        "tanh",
        holomorphic=_anywhere,
        definition=lambda x: 1 - 2 / (exp(2 * x) + 1),
        derivative=lambda x: 1 / node("cosh", x) ** 2,
        in_sympy=True,
        bounded=True,
    ),
    "asinh": _from_arb(
        "asinh",
        r"\operatorname{arsinh}",
        definition=lambda x: log(x + sqrt(x**2 + 1)),
        derivative=lambda x: 1 / sqrt(x**2 + 1),
        in_sympy=True,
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
        holomorphic=_anywhere,
        definition=lambda x: 1 - erfc(x),
        derivative=lambda x: 2 * exp(-(x**2)) / sqrt(PI),
        in_sympy=True,
        bounded=True,
        is_an_integral=True,
    ),
    "gamma": _from_arb(
        "gamma",
        r"\Gamma",
        holomorphic=_anywhere,
        domain=off_poles,
        derivative=lambda x: gamma(x) * digamma(x),
        exact=_exact_gamma,
        relations=_gamma_relations,
    ),
    "loggamma": _from_arb(
        "loggamma",
        r"\log\Gamma",
        "lgamma",
        holomorphic=off_negative_axis,
        domain=positive,
        definition=lambda x: log(gamma(x)),
        derivative=digamma,
    ),
    "digamma": _from_arb(
        "digamma",
        r"\psi",
        holomorphic=_anywhere,
        domain=off_poles,
        series=partial(series.differentiated, arb_series.lgamma),
    ),
    "factorial": Function(latex="#1!", domain=lambda x: off_poles(x + 1), definition=lambda x: gamma(x + 1)),
    "binomial": Function(
        latex=r"\binom{#1}{#2}",
        arity=2,
        domain=lambda n, k: any_of(_binomial_branches(n, k)[0][0], all_of(is_integer(n), is_integer(k))),
        continuous=False,
        branches=_binomial_branches,
        relations=_binomial_term,
    ),
    "zeta": _from_arb("zeta", holomorphic=_anywhere, domain=lambda s: unequal(s, 1), exact=_exact_zeta),
    "lambertw": _from_arb(
        "lambertw",
        r"\operatorname{W}",
        holomorphic=lambda z: off_negative_axis(z + arb(-1).exp()),
        domain=lambda x: at_most(-1, E * x),
        derivative=lambda x: exp(-node("lambertw", x)) / (1 + node("lambertw", x)),
        rising=True,
        inverse=lambda w: w * exp(w),
    ),
    **SPECIAL_FUNCTIONS,
    **BESSEL_FUNCTIONS,
    **ORTHOGONAL_POLYNOMIALS,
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
