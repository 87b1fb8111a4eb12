"""Integrals and sums out to infinity or into a singularity, from the expansion of what is integrated or summed."""

from collections.abc import Callable

from flint import arb

from lemmacheck.numerics.interval import ORIGIN, REALS, Empty, Interval
from lemmacheck.verify.kernel.algebra import Context
from lemmacheck.verify.kernel.expansion import Expander, Expansion, NoExpansion
from lemmacheck.verify.kernel.scales import Scale, as_fmpq
from lemmacheck.verify.language.tree import ONE, OO, Expr, is_infinite

_BORDERLINE = Scale(-1, -1)  # the slowest plain scale whose integral diverges


def _integral_from(scale: Scale, start: arb) -> arb:
    """Of a plain scale below the borderline."""
    decay, logs = arb(as_fmpq(-scale.power - 1)), arb(as_fmpq(scale.log + 1))
    if scale.power == -1:
        return -(start.log() ** logs) / logs
    if scale.log == 0:
        return start**-decay / decay
    return (decay * start.log()).gamma_upper(logs) / decay**logs


def _sum_from(scale: Scale, start: arb) -> arb:
    if scale.log == 0:
        return arb(as_fmpq(-scale.power)).zeta(start)
    logarithm = start.log()
    if not logarithm * as_fmpq(scale.power) + as_fmpq(scale.log) < 0:
        return arb.nan()
    # The terms fall, so the sum exceeds the integral by at most its first term.
    integral = _integral_from(scale, start)
    return integral.union(integral + start ** arb(as_fmpq(scale.power)) * logarithm ** arb(as_fmpq(scale.log)))


def _total(expander: Expander, value: Expansion, measure: Callable[[Scale, arb], arb]) -> Interval:
    """Raises Empty if the total diverges."""
    scales = expander.scales
    excess = scales.trend(scales.over(value.leading_scale(), _BORDERLINE))
    size = expander.relative_range(value)
    if excess in (0, 1) and (size.lo > 0 or size.hi < 0):
        raise Empty
    result = ORIGIN
    for scale, weight in expander.parts(value):
        if scale.growth:
            weight *= scales.span(scales.times(scale, Scale(2)))
            scale = Scale(-2)
        result += weight * Interval.of(measure(scale, scales.start)) if scale < _BORDERLINE else REALS
    return result


def _best(attempt: Callable[[int, int], Interval], first: int, last: int, bits: int) -> tuple[Interval, int]:
    """Moves the start 2^k outward until the tail is known to that many bits."""
    found: list[tuple[Interval, int]] = []
    k = first
    while k <= max(last, first):
        try:
            value = attempt(k, min(2 + bits // 8, 24))
        except NoExpansion:
            value = REALS
        if value.is_bounded:
            found.append((value, k))
            if value.width < arb((1, -bits)):
                break
        k += 1 + k // 2
    if not found:
        raise NoExpansion
    return min(found, key=lambda entry: entry[0].width)


def integral_tail(
    body: Expr, x: Expr, end: Expr, side: int, room: arb, bits: int, parameters: Context
) -> tuple[Interval, Interval]:
    """The integral over the last stretch before an end, and where that stretch begins.

    Next to a finite end the stretch is shorter than `room`; towards infinity it begins beyond `room`.
    """

    def attempt(k: int, order: int) -> Interval:
        expander = Expander(x, end, side, arb((1, k)), order, parameters)
        value = expander.expand(body)
        jacobian = Expansion({Scale(0 if is_infinite(end) else -2): ONE})
        return _total(expander, expander.multiply(value, jacobian), _integral_from)

    least = room if is_infinite(end) else 1 / room
    first = next((k for k in range(2, 2000) if arb((1, k)) > least), None)
    if first is None:
        raise NoExpansion
    value, k = _best(attempt, first, first + 2 * bits, bits)
    if is_infinite(end):
        return value, Interval.of(arb((-side, k)))
    return value, parameters.enclose(end) + Interval.of(arb((side, -k)))


def sum_tail(body: Expr, k: Expr, first: int, bits: int, parameters: Context) -> tuple[Interval, int]:
    """The sum from some later index on, and that index."""

    def attempt(exponent: int, order: int) -> Interval:
        expander = Expander(k, OO, -1, arb(max(first, 0) + 2**exponent), order, parameters)
        return _total(expander, expander.expand(body), _sum_from)

    value, exponent = _best(attempt, 2, min(8 + bits // 16, 17), bits)
    return value, max(first, 0) + 2**exponent
