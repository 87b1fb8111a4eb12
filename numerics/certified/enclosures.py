"""Real functions of intervals. Each keeps the promise made in `interval`."""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce

from flint import arb, fmpq

from lemmacheck.numerics.certified.interval import (
    INFINITY,
    MINUS_INFINITY,
    NEGATIVES,
    NONNEGATIVE,
    NONNEGATIVES,
    ORIGIN,
    POSITIVES,
    REALS,
    UNIT,
    Empty,
    Interval,
    round_down,
    round_up,
)

Enclosure = Callable[[Interval], Interval]

_CLOSED_UNIT = Interval(arb(-1), arb(1))
_OPEN_UNIT = Interval(arb(-1), arb(1), True, True)
_FROM_ONE = Interval(arb(1), INFINITY)
_ABOVE_ONE = Interval(arb(1), INFINITY, lo_open=True)
_FAR = arb((1, 40))
_LONG_EXPONENT = arb((1, 63))
_BELOW_LEAST_GAMMA = arb(fmpq(7, 8))


def hull(parts: list[Interval]) -> Interval:
    if not parts:
        raise Empty
    return reduce(Interval.__or__, parts)


def rising(function: Callable[[arb], arb], domain: Interval = REALS, image: Interval = REALS) -> Enclosure:
    """The enclosure of a function that increases strictly on its domain."""

    def enclose(x: Interval) -> Interval:
        x &= domain
        lo = round_down(function(x.lo)) if x.lo.is_finite() else MINUS_INFINITY
        hi = round_up(function(x.hi)) if x.hi.is_finite() else INFINITY
        # Arb gives up on exp(1e100); a nearer point still bounds it.
        if not lo.is_finite() and x.lo > _FAR:
            lo = round_down(function(_FAR))
        if not hi.is_finite() and x.hi < -_FAR:
            hi = round_up(function(-_FAR))
        return Interval(lo, hi, x.lo_open, x.hi_open) & image

    return enclose


def pi() -> Interval:
    return Interval.of(arb.pi())


def _right_angles() -> Interval:
    return _CLOSED_UNIT * Interval.of(arb.pi() / 2)


exp = rising(arb.exp, image=POSITIVES)
log = rising(arb.log, POSITIVES)
sqrt = rising(arb.sqrt, NONNEGATIVES, NONNEGATIVES)
sinh = rising(arb.sinh)
tanh = rising(arb.tanh, image=_OPEN_UNIT)
asinh = rising(arb.asinh)
acosh = rising(arb.acosh, _FROM_ONE, NONNEGATIVES)
atanh = rising(arb.atanh, _OPEN_UNIT)
erf = rising(arb.erf, image=_OPEN_UNIT)
_cosh = rising(arb.cosh, NONNEGATIVES, _FROM_ONE)
_asin = rising(arb.asin, _CLOSED_UNIT)
_minus_acos = rising(lambda x: -x.acos(), _CLOSED_UNIT)
_atan = rising(arb.atan)
_minus_erfc = rising(lambda x: -x.erfc(), image=Interval(arb(-2), arb(0), True, True))
_digamma = rising(arb.digamma, POSITIVES)
_minus_zeta = rising(lambda x: -x.zeta(), _ABOVE_ONE, -_ABOVE_ONE)
_lambertw = rising(arb.lambertw, image=Interval(arb(-1), INFINITY))


def cosh(x: Interval) -> Interval:
    return _cosh(abs(x))


def asin(x: Interval) -> Interval:
    return _asin(x) & _right_angles()


def acos(x: Interval) -> Interval:
    return -_minus_acos(x) & NONNEGATIVES


def atan(x: Interval) -> Interval:
    return _atan(x) & _right_angles()


def erfc(x: Interval) -> Interval:
    return -_minus_erfc(x)


def lambertw(x: Interval) -> Interval:
    return _lambertw(x & Interval(round_down(-arb(-1).exp()), INFINITY))


def sigmoid(x: Interval) -> Interval:
    return (UNIT + exp(-x)).reciprocal()


def _may_meet(x: Interval, phase: fmpq, period: int) -> bool:
    """Whether x may contain a point (phase + period*k)*pi."""
    first, last = ((end / arb.pi() - phase) / period for end in (x.lo, x.hi))
    return not round_down(first).ceil() > round_up(last)


def _wave(function: Callable[[arb], arb], crest: fmpq, x: Interval) -> Interval:
    if not x.is_bounded:
        return _CLOSED_UNIT
    left, right = function(x.lo), function(x.hi)
    # Between crest and trough the function is strictly monotone, so an open end stays open.
    first = Interval(round_down(left), round_up(left), x.lo_open, x.lo_open)
    last = Interval(round_down(right), round_up(right), x.hi_open, x.hi_open)
    result = first | last
    if _may_meet(x, crest, 2):
        result |= UNIT
    if _may_meet(x, crest + 1, 2):
        result |= -UNIT
    return result & _CLOSED_UNIT


def sin(x: Interval) -> Interval:
    return _wave(arb.sin, fmpq(1, 2), x)


def cos(x: Interval) -> Interval:
    return _wave(arb.cos, fmpq(0), x)


def tan(x: Interval) -> Interval:
    return rising(arb.tan)(x) if x.is_bounded and not _may_meet(x, fmpq(1, 2), 1) else REALS


def floor(x: Interval) -> Interval:
    lo = round_down(x.lo.floor()) if x.lo.is_finite() else x.lo
    return (Interval(lo, INFINITY) & Interval(MINUS_INFINITY, x.hi, False, x.hi_open)).integers()


def ceil(x: Interval) -> Interval:
    return -floor(-x)


def maximum(a: Interval, b: Interval) -> Interval:
    from_both = Interval(a.lo, INFINITY, a.lo_open) & Interval(b.lo, INFINITY, b.lo_open)
    return (a | b) & from_both


def minimum(a: Interval, b: Interval) -> Interval:
    return -maximum(-a, -b)


def power(x: Interval, y: Interval) -> Interval:
    """x^y: for x > 0, for x = 0 if y >= 0, and for x < 0 if y is an integer."""
    if y.is_point and y.lo.is_integer() and abs(y.lo) < _LONG_EXPONENT:
        return x ** int(y.lo.fmpz())
    parts = []
    with suppress(Empty):
        parts.append(exp(y * log(x)))
    if 0 in x.signs:
        parts += [value for sign, value in ((1, ORIGIN), (0, UNIT)) if sign in y.signs]
    with suppress(Empty):
        size = exp(y.integers() * log(-(x & NEGATIVES)))
        parts += [size, -size]
    return hull(parts)


def _with_one_trough(function: Callable[[arb], arb], least: arb, x: Interval) -> Interval:
    """Gamma or its logarithm on x > 0, where each falls and then rises as digamma changes sign."""
    left, right = (
        Interval.of(function(end)) if end.is_finite() and end > 0 else Interval(least, INFINITY) for end in (x.lo, x.hi)
    )
    if x.lo > 0 and x.lo.digamma() > 0:
        ends = Interval(left.lo, right.hi)
    elif x.hi.is_finite() and x.hi.digamma() < 0:
        ends = Interval(right.lo, left.hi)
    else:
        ends = Interval(MINUS_INFINITY, (left | right).hi) & Interval.of(function(x.ball()))
    return ends & Interval(least, INFINITY)


def gamma(x: Interval) -> Interval:
    if x.is_positive:
        return _with_one_trough(arb.gamma, _BELOW_LEAST_GAMMA, x)
    return Interval.of(x.ball().gamma())


def loggamma(x: Interval) -> Interval:
    return _with_one_trough(arb.lgamma, round_down(_BELOW_LEAST_GAMMA.log()), x & POSITIVES)


def digamma(x: Interval) -> Interval:
    return _digamma(x) if x.is_positive else Interval.of(x.ball().digamma())


def zeta(x: Interval) -> Interval:
    return -_minus_zeta(x) if x.lo >= 1 else Interval.of(x.ball().zeta())


def besselj(order: Interval, x: Interval) -> Interval:
    nu = order.ball()
    # |J| <= 1 for integer orders, and for nu >= 0 on x >= 0 (DLMF 10.14.1).
    if not (nu.is_integer() or (order.lo >= 0 and x.lo >= 0)):
        return Interval.of(x.ball().bessel_j(nu))
    if not (x.is_bounded and order.is_bounded):
        return _CLOSED_UNIT
    if nu.is_integer() or order.lo >= 1:
        # Arb is loose on wide arguments. 2J' = J_(nu-1) - J_(nu+1) bounds the slope by 1.
        centre = Interval(x.middle, x.middle)
        return (Interval.of(centre.lo.bessel_j(nu)) + _CLOSED_UNIT * (x - centre)) & _CLOSED_UNIT
    return Interval.of(x.ball().bessel_j(nu)) & _CLOSED_UNIT


def besseli(order: Interval, x: Interval) -> Interval:
    nu = order.ball()
    if order.is_bounded and order.signs <= NONNEGATIVE and x.signs <= NONNEGATIVE:
        image = POSITIVES if x.is_positive else NONNEGATIVES
        return rising(lambda end: end.bessel_i(nu), NONNEGATIVES, image)(x)
    # Arb is loose on a range of orders. From -1 on, no term of its series is negative.
    is_positive = not order.is_point and order.lo >= -1 and x.is_positive
    return Interval.of(x.ball().bessel_i(nu)) & (POSITIVES if is_positive else REALS)
