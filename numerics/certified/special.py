"""Enclosures and Taylor series of the special functions that take a parameter, most of them by their monotonicity."""

from collections.abc import Callable

from flint import acb, arb, arb_series, ctx, fmpq

from lemmacheck.numerics.certified import enclosures, series
from lemmacheck.numerics.certified.interval import (
    MINUS_INFINITY,
    NONNEGATIVES,
    ORIGIN,
    POSITIVES,
    REALS,
    UNIT,
    Interval,
)

_LARGEST_PARAMETER = 1 << 17  # beyond which Arb may take seconds for one value
_DOUBLINGS, _BITS_TO_SPARE = 4, 12
_HALF = fmpq(1, 2)
_UP_TO_ONE, _BELOW_ONE = Interval(MINUS_INFINITY, arb(1)), Interval(MINUS_INFINITY, arb(1), hi_open=True)
_SHARES, _WAVE = Interval(arb(0), arb(1)), Interval(arb(-1), arb(1))


def accurately(function: Callable[..., arb], *args: arb) -> arb:
    """Arb sums hypergeometric series at the working precision, and they may cancel. The last argument is the variable;
    the result is nan if another is too large."""
    if not (args[-1].is_finite() and all(abs(parameter) < _LARGEST_PARAMETER for parameter in args[:-1])):
        return arb.nan()
    wanted = min(ctx.prec, *(arg.rel_one_accuracy_bits() for arg in args)) - _BITS_TO_SPARE
    for doubling in range(_DOUBLINGS if all(arg.is_exact() for arg in args) else 2):
        with ctx.workprec(max(ctx.prec, 32) << doubling):
            value = function(*args)
        if value.rel_accuracy_bits() >= wanted:
            break
    return value


def _between(least: arb, greatest: arb) -> Interval:
    """A value that is nan leaves its side unbounded."""
    return Interval(Interval.of(least).lo, Interval.of(greatest).hi)


def _point(end: arb) -> Interval:
    return Interval(end, end)


def expint_value(n: arb, x: arb) -> arb:
    if x.is_zero():
        return 1 / (n - 1) if n > 1 else arb.nan()
    return accurately(lambda order, z: z.expint(order), n, x)


def expint(n: Interval, x: Interval) -> Interval:
    """The integral of exp(-x*t)/t^n over t > 1, which falls in both."""
    x &= NONNEGATIVES
    return _between(expint_value(n.hi, x.hi), expint_value(n.lo, x.lo)) & POSITIVES


def gammainc_upper(a: Interval, x: Interval) -> Interval:
    """It falls in x, and is x^a * expint(1 - a, x)."""
    x &= NONNEGATIVES

    def at(end: arb) -> Interval:
        if end.is_zero():
            return enclosures.gamma(a) if a.is_positive else POSITIVES
        return enclosures.power(_point(end), a) * expint(UNIT - a, _point(end)) if end.is_finite() else NONNEGATIVES

    return Interval(at(x.hi).lo, at(x.lo).hi) & POSITIVES


def gammainc_lower(a: Interval, x: Interval) -> Interval:
    """It rises in x, and falls in a once it is divided by x^a."""
    a, x = a & POSITIVES, x & NONNEGATIVES

    def scaled(order: arb, z: arb) -> arb:
        return z.gamma_lower(order) / z**order if order > 0 else arb.nan()

    def at(end: arb) -> Interval:
        if end.is_zero() or not end.is_finite():
            return ORIGIN if end.is_zero() else enclosures.gamma(a)
        share = _between(accurately(scaled, a.hi, end), accurately(scaled, a.lo, end)) & POSITIVES
        return enclosures.power(_point(end), a) * share

    return Interval(at(x.lo).lo, at(x.hi).hi) & (POSITIVES if x.is_positive else NONNEGATIVES)


def betainc_value(a: arb, b: arb, x: arb) -> arb:
    if not (a > 0 and b > 0) or x < 0 or x > 1:
        return arb.nan()
    return x if x.is_zero() or x == 1 else accurately(lambda p, q, z: z.beta_lower(p, q, regularized=1), a, b, x)


def betainc(a: Interval, b: Interval, x: Interval) -> Interval:
    """The beta law's distribution function, which rises in x and b and falls in a."""
    a, b, x = a & POSITIVES, b & POSITIVES, x & _SHARES
    image = Interval(arb(0), arb(1), x.is_positive, x.within(_BELOW_ONE))
    return _between(betainc_value(a.hi, b.lo, x.lo), betainc_value(a.lo, b.hi, x.hi)) & image


def besselk_value(order: arb, x: arb) -> arb:
    return accurately(lambda nu, z: z.bessel_k(nu), order, x) if x > 0 else arb.nan()


def besselk(order: Interval, x: Interval) -> Interval:
    """The integral of exp(-x*cosh(t))*cosh(order*t) over t > 0, which falls in x and rises in |order|."""
    size, x = abs(order), x & POSITIVES
    return _between(besselk_value(size.lo, x.hi), besselk_value(size.hi, x.lo)) & POSITIVES


def bessely_value(order: arb, x: arb) -> arb:
    return accurately(lambda nu, z: z.bessel_y(nu), order, x) if x > 0 else arb.nan()


def bessely(order: Interval, x: Interval) -> Interval:
    """Arb is loose on wide arguments, so the mean value theorem helps: 2Y' is a difference of neighbouring orders, and
    |Y| is at most the modulus sqrt(J^2 + Y^2), which falls in x (DLMF 10.9.30)."""
    nu, x = order.ball(), x & POSITIVES
    if not x.is_bounded or x.is_point:
        return Interval.of(bessely_value(nu, x.ball()))
    slope = sum(abs(bessely_value(nu + k, x.lo)) + abs(x.lo.bessel_j(nu + k)) for k in (-1, 1)) / arb(2)
    return Interval.of(bessely_value(nu, x.middle)) + Interval.of(arb(0, 1) * slope) * (x - _point(x.middle))


def _degree(n: Interval) -> int | None:
    n = (n & NONNEGATIVES).integers()
    return int(n.lo.fmpz()) if n.is_point and n.hi < _LARGEST_PARAMETER else None


def polygamma(n: Interval, x: Interval) -> Interval:
    """For x > 0 and n > 0 it is (-1)^(n + 1) n! times Hurwitz's zeta(n + 1, x), which falls in x."""
    if (order := _degree(n)) is None:
        return REALS
    if order == 0:
        return enclosures.digamma(x)
    if not x.is_positive:
        return Interval.of(acb(x.ball()).polygamma(order).real) if x.magnitude < _LARGEST_PARAMETER else REALS
    least, greatest = (accurately(arb.zeta, arb(order + 1), end) if end > 0 else arb.nan() for end in (x.hi, x.lo))
    size = (_between(least, greatest) & POSITIVES) * Interval.of(arb.fac_ui(order))
    return size if order % 2 else -size


def orthogonal(value: Callable[..., arb], is_bounded_by_one: bool = False) -> Callable[..., Interval]:
    """The enclosure of a family of polynomials, from their values. The degree comes first, and the variable last."""

    def enclose(n: Interval, *rest: Interval) -> Interval:
        degree = _degree(n)
        found = REALS if degree is None else Interval.of(accurately(value, arb(degree), *(x.ball() for x in rest)))
        if is_bounded_by_one and rest[-1].lo >= 1:
            return found & (UNIT + NONNEGATIVES)
        return found & _WAVE if is_bounded_by_one and rest[-1].within(_WAVE) else found

    return enclose


def _elliptic_slope(first: fmpq, k: int, m: arb) -> arb:
    """The k-th derivative of (pi/2) 2F1(first, 1/2; 1; m), which is K for 1/2 and E for -1/2."""
    factor = arb.pi() / 2 * arb(first).rising(k) * arb(_HALF).rising(k) / arb.fac_ui(k)
    return factor * accurately(lambda z: z.hypgeom_2f1(first + k, _HALF + k, 1 + k), m) if m < 1 else arb.nan()


def ellipk_value(m: arb) -> arb:
    return acb(m).elliptic_k().real if m < 1 else arb.nan()


def ellipe_value(m: arb) -> arb:
    return arb(1) if m == 1 else acb(m).elliptic_e().real if m < 1 else arb.nan()


ellipk = enclosures.rising(ellipk_value, _BELOW_ONE, POSITIVES)
_minus_ellipe = enclosures.rising(lambda m: -ellipe_value(m), _UP_TO_ONE, -(UNIT + NONNEGATIVES))
erfinv = enclosures.rising(arb.erfinv, Interval(arb(-1), arb(1), True, True))


def ellipe(m: Interval) -> Interval:
    return -_minus_ellipe(m)


def normal_quantile_value(p: arb) -> arb:
    return -arb(2).sqrt() * (2 * p).erfcinv() if 0 < p < 1 else arb.nan()


normal_quantile = enclosures.rising(normal_quantile_value, Interval(arb(0), arb(1), True, True))


def elliptic_series(first: fmpq, m: arb_series) -> arb_series:
    """Each derivative is the integral of a power of 1 - m sin(t)^2 times a factor of one sign, so it is monotone."""
    ends = m[0].lower(), m[0].upper()
    return series.from_derivatives(lambda k: arb.union(*(_elliptic_slope(first, k, end) for end in ends)), m)


def erfinv_series(x: arb_series) -> arb_series:
    """Each round of Picard's iteration gets one more coefficient right, whatever the later ones were."""
    value = erfinv(Interval.of(x[0])).ball()
    result = series.constant(value)
    for _ in range(ctx.cap - 1):
        result = series.primitive(value, (result * result).exp() * (arb.const_sqrt_pi() / 2), x)
    return result


def _values(enclose: Callable[..., Interval], *balls: arb) -> arb:
    return enclose(*map(Interval.of, balls)).ball()


def expint_series(n: arb_series, x: arb_series) -> arb_series:
    return series.from_derivatives(lambda k: (-1) ** k * _values(expint, series.steady(n) - k, x[0]), x)


def polygamma_series(n: arb_series, x: arb_series) -> arb_series:
    return series.from_derivatives(lambda k: _values(polygamma, series.steady(n) + k, x[0]), x)


def gammainc_upper_series(a: arb_series, x: arb_series) -> arb_series:
    order = series.steady(a)
    return series.primitive(_values(gammainc_upper, order, x[0]), -(x.log() * (order - 1) - x).exp(), x)


def betainc_series(a: arb_series, b: arb_series, x: arb_series) -> arb_series:
    p, q = series.steady(a), series.steady(b)
    density = (x.log() * (p - 1) + (1 - x).log() * (q - 1) + ((p + q).lgamma() - p.lgamma() - q.lgamma())).exp()
    return series.primitive(_values(betainc, p, q, x[0]), density, x)
