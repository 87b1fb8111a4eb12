"""The entries of the error functions, the incomplete gamma and beta functions, polygamma and the elliptic integrals."""

from functools import partial
from math import comb, factorial, prod
from operator import methodcaller

from flint import arb, arb_series, fmpq

from lemmacheck.numerics.certified import enclosures, special
from lemmacheck.verify.trusted.terms.function_entry import (
    Envelope,
    Function,
    KnownRelation,
    builder,
    off_negative_axis,
    off_poles,
    offset,
    positive,
)
from lemmacheck.verify.trusted.terms.logic import TRUE, all_of, any_of, at_most, equal, is_integer, less, unequal
from lemmacheck.verify.trusted.terms.tree import (
    HALF,
    ONE,
    OO,
    PI,
    ZERO,
    Expr,
    integer_value,
    linear_parts,
    node,
    product,
    variable,
)

exp, log, sqrt, erfc, erfinv, gamma, digamma = map(
    builder, ("exp", "log", "sqrt", "erfc", "erfinv", "gamma", "digamma")
)
upper, expint, beta, betainc, polygamma, ellipk, ellipe = map(
    builder, ("gammainc_upper", "expint", "beta", "betainc", "polygamma", "ellipk", "ellipe")
)
_LONGEST_RECURRENCE = 40
_HIGHEST_DERIVATIVE = 8
_Newer = partial(Function, is_reserved=False)  # claims files older than these names may have defined them


def _erfc_far_out(x: Expr, count: int) -> Envelope:
    """DLMF 7.12.1."""
    front = exp(-(x**2)) / sqrt(PI)
    weights = [fmpq((-1) ** m * prod(range(1, 2 * m, 2)), 2**m) for m in range(count + 1)]
    return Envelope(positive(x), [front * weight * (1 / x) ** (2 * m + 1) for m, weight in enumerate(weights)])


def _erfinv_of_erf(y: Expr) -> Expr | None:
    for term in (parts := linear_parts(y)):
        for sign in (1, -1):
            if term.op == "erfc" and parts == {ONE: sign, term: -sign}:
                return sign * term.args[0]
    return None


def _upper_explicitly(a: Expr, x: Expr) -> Expr | None:
    """DLMF 8.4.6 and 8.4.8, through the recurrence."""
    if x is ZERO:
        return gamma(a)
    if a in (HALF, ONE):
        return exp(-x) if a is ONE else sqrt(PI) * erfc(sqrt(x))
    if a.op != "num" or a.value.q > 2 or not 1 < a.value <= _LONGEST_RECURRENCE:
        return None
    return (a - 1) * (_upper_explicitly(a - 1, x) or upper(a - 1, x)) + x ** (a - 1) * exp(-x)


def _upper_recurrence(a: Expr, x: Expr) -> list[KnownRelation]:
    """DLMF 8.8.2."""
    if offset(a) >= 1:
        return [KnownRelation(positive(x), (a - 1) * upper(a - 1, x) + x ** (a - 1) * exp(-x))]
    if offset(a) < 0:
        return [KnownRelation(all_of(positive(x), unequal(a, 0)), (upper(a + 1, x) - x**a * exp(-x)) / a)]
    return []


def _upper_far_out(a: Expr, x: Expr, count: int) -> Envelope:
    """DLMF 8.11.2, whose remainder is enveloped after a - 1 terms."""
    if a.op == "num":
        count = max(count, min(int(a.value.ceil()), _LONGEST_RECURRENCE))
    front = x ** (a - 1) * exp(-x)
    terms = [product([front, *(a - j for j in range(1, k + 1)), (1 / x) ** k]) for k in range(count + 1)]
    return Envelope(all_of(positive(x), at_most(a, count + 1)), terms)


def _upper_near_zero(a: Expr, x: Expr, count: int) -> Envelope:
    """DLMF 8.7.3 and 6.6.2. They integrate the series of exp(-t), whose remainders are enveloped for all t > 0."""
    later = [fmpq(-((-1) ** k), factorial(k)) * x**a * x**k / (a + k) for k in range(1, count + 1)]
    if a is ZERO:
        return Envelope(positive(x), [digamma(1), -log(x), *later])
    return Envelope(all_of(positive(x), less(-1, a), unequal(a, 0)), [gamma(a), -(x**a) / a, *later])


def _scaled_envelope(envelope: Envelope, factor: Expr) -> Envelope:
    return Envelope(envelope.condition, [factor * term for term in envelope.terms])


def _betainc_explicitly(a: Expr, b: Expr, x: Expr) -> Expr | None:
    if x in (ZERO, ONE) or b is ONE:
        return x**a if b is ONE else x
    if a is ONE:
        return 1 - (1 - x) ** b
    m, n = integer_value(a) or 0, (integer_value(a + b) or 0) - 1
    if 0 < m <= n <= _LONGEST_RECURRENCE:
        return sum((comb(n, k) * x**k * (1 - x) ** (n - k) for k in range(m, n + 1)), ZERO)  # DLMF 8.17.5
    return HALF if a is b and x is HALF else None


def _betainc_relations(a: Expr, b: Expr, x: Expr) -> list[KnownRelation]:
    """DLMF 8.17.20, 8.17.21 and 8.17.4."""
    found = []
    if offset(a) >= 1:
        step = x ** (a - 1) * (1 - x) ** b / ((a - 1) * beta(a - 1, b))
        found.append(KnownRelation(less(1, a), betainc(a - 1, b, x) - step))
    if offset(b) >= 1:
        step = x**a * (1 - x) ** (b - 1) / ((b - 1) * beta(a, b - 1))
        found.append(KnownRelation(less(1, b), betainc(a, b - 1, x) + step))
    if offset(x) > fmpq(1, 2):
        found.append(KnownRelation(TRUE, 1 - betainc(b, a, 1 - x)))
    return found


def _betainc_near_zero(a: Expr, b: Expr, x: Expr, count: int) -> Envelope:
    """The integrand's factor (1 - t)^(b - 1) lies between its values at the two ends."""
    front = x**a / (a * beta(a, b))
    return Envelope(all_of(*map(positive, (a, b, x, 1 - x))), [front, front * ((1 - x) ** (b - 1) - 1)])


def _betainc_near_one(a: Expr, b: Expr, x: Expr, count: int) -> Envelope:
    condition, terms = _scaled_envelope(_betainc_near_zero(b, a, 1 - x, count), -ONE)
    return Envelope(condition, [ONE, *terms])


def _as_derivative_of_digamma(n: Expr, x: Expr) -> Expr | None:
    order, t = integer_value(n), variable("t")
    if order is None or not 0 <= order <= _HIGHEST_DERIVATIVE:
        return None
    body = digamma(t)
    for _ in range(order - 1):
        body = node("diff", body, t, t)
    return node("diff", body, t, x) if order else digamma(x)


def _polygamma_relations(n: Expr, x: Expr) -> list[KnownRelation]:
    """DLMF 5.15.5, 5.15.2 and 5.15.3."""
    size = (-ONE) ** n * gamma(n + 1)
    if x in (ONE, HALF):
        return [KnownRelation(positive(n), -size * node("zeta", n + 1) * (1 if x is ONE else 2 ** (n + 1) - 1))]
    return [KnownRelation(unequal(x, 1), polygamma(n, x - 1) + size / (x - 1) ** (n + 1))] if offset(x) >= 1 else []


def _elliptic_near_zero(is_second_kind: bool, m: Expr, count: int) -> Envelope:
    """DLMF 19.5.1 and 19.5.2. The coefficients fall, so a geometric series bounds what is left out."""
    weights = [fmpq(comb(2 * k, k), 4**k) ** 2 / (1 - 2 * k * is_second_kind) for k in range(count + 1)]
    *terms, last = (weight * PI / 2 * m**k for k, weight in enumerate(weights))
    return Envelope(all_of(positive(m), less(m, 1)), [*terms, last / (1 - m)])


def _ellipk_near_one(m: Expr, count: int) -> Envelope:
    """DLMF 19.9.2."""
    front = log(4) - log(1 - m) / 2
    return Envelope(all_of(positive(m), less(m, 1)), [front * (1 + (1 - m) / 8), front * (1 - m) / 8])


def _ellipe_near_one(m: Expr, count: int) -> Envelope:
    """E - (1 - m)K is the integral of m cos(t)^2/sqrt(1 - m sin(t)^2), which is at most m."""
    return Envelope(all_of(positive(m), less(m, 1)), [ONE, (1 - m) * (ellipk(m) - 1)])


SPECIAL_FUNCTIONS = {
    "erfc": Function(
        latex=r"\operatorname{erfc}",
        derivative=lambda x: -2 * exp(-(x**2)) / sqrt(PI),
        enclose=enclosures.erfc,
        series=arb_series.erfc,
        ball=methodcaller("erfc"),
        holomorphic=lambda z: True,
        explicit=lambda x: 1 - x.args[0] if x.op == "erfinv" else None,
        envelopes={OO: _erfc_far_out},
        reflection=2,
        in_sympy=True,
        bounded=True,
        is_an_integral=True,
    ),
    "erfinv": _Newer(
        latex=r"\operatorname{erf}^{-1}",
        domain=lambda y: all_of(less(-1, y), less(y, 1)),
        derivative=lambda y: sqrt(PI) / 2 * exp(erfinv(y) ** 2),
        enclose=special.erfinv,
        series=special.erfinv_series,
        ball=arb.erfinv,
        explicit=_erfinv_of_erf,
        rising=True,
        inverse=builder("erf"),
        reflection=0,
    ),
    "Phi": _Newer(
        latex=r"\Phi",
        definition=lambda x: erfc(-x / sqrt(2)) / 2,
        derivative=lambda x: exp(-(x**2) / 2) / sqrt(2 * PI),
        rising=True,
        inverse=builder("Phiinv"),
        bounded=True,
        is_an_integral=True,
    ),
    "Phiinv": _Newer(
        latex=r"\Phi^{-1}",
        domain=lambda p: all_of(positive(p), less(p, 1)),
        definition=lambda p: sqrt(2) * erfinv(2 * p - 1),
        enclose=special.normal_quantile,
        ball=special.normal_quantile_value,
        rising=True,
        inverse=builder("Phi"),
    ),
    "gammainc_upper": _Newer(
        latex=r"\Gamma",
        arity=2,
        domain=lambda a, x: any_of(positive(x), all_of(equal(x, 0), positive(a))),
        derivative=lambda a, x: -(x ** (a - 1)) * exp(-x),
        enclose=special.gammainc_upper,
        series=special.gammainc_upper_series,
        ball=lambda a, x: x.gamma_upper(a),
        holomorphic=lambda a, z: off_negative_axis(z),
        explicit=_upper_explicitly,
        relations=_upper_recurrence,
        envelopes={OO: _upper_far_out, ZERO: _upper_near_zero},
        vanishes_at_infinity=True,
        is_an_integral=True,
    ),
    "gammainc_lower": _Newer(
        latex=r"\gamma",
        arity=2,
        domain=lambda a, x: all_of(positive(a), at_most(0, x)),
        definition=lambda a, x: gamma(a) - upper(a, x),
        derivative=lambda a, x: x ** (a - 1) * exp(-x),
        enclose=special.gammainc_lower,
        relations=lambda a, x: [KnownRelation(TRUE, gamma(a) - upper(a, x))] * (offset(a) >= 1),
        ball=partial(special.accurately, lambda a, x: x.gamma_lower(a)),
        is_an_integral=True,
    ),
    "expint": _Newer(
        latex=r"E_{#1}\left(#2\right)",
        arity=2,
        domain=lambda n, x: any_of(positive(x), all_of(equal(x, 0), less(1, n))),
        derivative=lambda n, x: -expint(n - 1, x),
        enclose=special.expint,
        series=special.expint_series,
        ball=lambda n, x: x.expint(n),
        holomorphic=lambda n, z: off_negative_axis(z),
        explicit=lambda n, x: 1 / (n - 1) if x is ZERO else upper(0, x) if n is ONE else None,
        relations=lambda n, x: [KnownRelation(positive(x), x ** (n - 1) * upper(1 - n, x))],
        envelopes={OO: lambda n, x, count: _scaled_envelope(_upper_far_out(1 - n, x, count), x ** (n - 1))},
        vanishes_at_infinity=True,
    ),
    "beta": _Newer(
        latex=r"\mathrm{B}",
        arity=2,
        domain=lambda a, b: all_of(*map(off_poles, (a, b, a + b))),
        definition=lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    ),
    "betainc": _Newer(
        latex=r"I_{#3}\left(#1, #2\right)",
        arity=3,
        domain=lambda a, b, x: all_of(positive(a), positive(b), at_most(0, x), at_most(x, 1)),
        derivative=lambda a, b, x: x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b),
        enclose=special.betainc,
        series=special.betainc_series,
        ball=special.betainc_value,
        explicit=_betainc_explicitly,
        relations=_betainc_relations,
        envelopes={ZERO: _betainc_near_zero, ONE: _betainc_near_one},
        is_an_integral=True,
    ),
    "polygamma": _Newer(
        latex=r"\psi^{\left(#1\right)}\left(#2\right)",
        arity=2,
        domain=lambda n, x: all_of(is_integer(n), at_most(0, n), off_poles(x)),
        derivative=lambda n, x: polygamma(n + 1, x),
        enclose=special.polygamma,
        series=special.polygamma_series,
        explicit=_as_derivative_of_digamma,
        relations=_polygamma_relations,
    ),
    "ellipk": _Newer(
        latex=r"\operatorname{K}",
        domain=lambda m: less(m, 1),
        derivative=lambda m: (ellipe(m) - (1 - m) * ellipk(m)) / (2 * m * (1 - m)),
        enclose=special.ellipk,
        series=partial(special.elliptic_series, fmpq(1, 2)),
        ball=special.ellipk_value,
        explicit=lambda m: PI / 2 if m is ZERO else None,
        envelopes={ZERO: partial(_elliptic_near_zero, False), ONE: _ellipk_near_one},
        rising=True,
    ),
    "ellipe": _Newer(
        latex=r"\operatorname{E}",
        domain=lambda m: at_most(m, 1),
        derivative=lambda m: (ellipe(m) - ellipk(m)) / (2 * m),
        enclose=special.ellipe,
        series=partial(special.elliptic_series, fmpq(-1, 2)),
        ball=special.ellipe_value,
        explicit=lambda m: PI / 2 if m is ZERO else None,
        envelopes={ZERO: partial(_elliptic_near_zero, True), ONE: _ellipe_near_one},
    ),
}
