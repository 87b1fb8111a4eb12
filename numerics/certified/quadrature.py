"""Certified integrals and sums over bounded ranges, on pieces that shrink where the error is."""

import heapq
from collections.abc import Callable
from functools import lru_cache
from itertools import count
from operator import mul
from typing import Generic, Protocol, TypeVar

from flint import acb, arb, ctx, fmpq

from lemmacheck.numerics.certified.interval import ORIGIN, Interval

Piece = TypeVar("Piece")
_EITHER_WAY = arb(0, 1)
_OFF_CENTRE = arb(0.236)  # symmetric functions vanish at simple points


class Analytic(Protocol):
    """A real function that continues into the complex plane."""

    def values(self, points: list[arb]) -> list[arb]: ...

    def bound(self, box: acb) -> arb | None:
        """On the modulus, if the continuation is surely holomorphic on the box."""


class Stuck(Exception):
    """What is added up could not be bounded next to a point."""

    def __init__(self, point: arb) -> None:
        super().__init__(point)
        self.point = point


class Accumulation(Generic[Piece]):
    """A total over pieces. Both `crude` and `sharp` enclose a piece's share."""

    def crude(self, piece: Piece) -> Interval:
        """Unbounded unless the share surely exists."""
        raise NotImplementedError

    def sharp(self, piece: Piece, crude: Interval, scale: arb) -> Interval | None:
        """To full accuracy, relative to the scale or to the share itself. None if the piece is too large for that."""
        raise NotImplementedError

    def parts(self, piece: Piece) -> list[Piece]:
        """Empty if the piece cannot be cut."""
        raise NotImplementedError

    def place(self, piece: Piece) -> arb:
        raise NotImplementedError

    def total(self, whole: Piece, bits: int, cuts: int) -> Interval:
        """To about that many bits, or as well as that many cuts allow."""
        ticket = count(step=-1)  # the newest piece first, which reaches a singularity soonest
        queue: list[tuple[float, int, Piece, Interval]] = []
        result, scale, tolerance, rounding = ORIGIN, arb(0), arb((1, -bits)), arb((1, -ctx.prec))

        def add(piece: Piece) -> None:
            crude = self.crude(piece)
            size = float((crude.width + rounding**4).log()) if crude.is_bounded else float("inf")
            heapq.heappush(queue, (-size, next(ticket), piece, crude))

        add(whole)
        while queue:
            _, _, piece, crude = heapq.heappop(queue)
            share = crude if crude.is_bounded and crude.width <= tolerance * scale.max(abs(crude).lo) else None
            if share is None:
                share = self.sharp(piece, crude, scale.max(rounding * crude.magnitude.min(arb(1))))
            if share is not None:
                scale = scale.max(share.magnitude)
                result += share & crude
            elif cuts > 0 and (parts := self.parts(piece)):
                cuts -= 1
                for part in parts:
                    add(part)
            elif crude.is_bounded:
                result += crude
            else:
                raise Stuck(self.place(piece))
        return result


def simple_cut(piece: Interval) -> arb:
    """The shortest binary fraction near the middle: kinks and jumps lie at such points more often than not."""
    mantissa, exponent = piece.width.man_exp()
    unit = arb((1, exponent + mantissa.bit_length() - 2))
    return ((piece.middle / unit + 0.5).mid().floor() * unit).mid()


def crossing(function: Analytic, piece: Interval, any_integer: bool, accuracy: arb) -> arb | None:
    """A guess, by secants, at where the function passes zero or else an integer."""
    a, b = piece.lo, piece.hi
    left, right = function.values([a, b])
    level = ((left + right) / 2 + 0.5).mid().floor() if any_integer else 0
    left, right = left - level, right - level
    if not left * right < 0:
        return None
    for _ in range(8 + 2 * ctx.prec.bit_length()):
        a, b = b, (b - right.mid() * (b - a) / (right.mid() - left.mid())).mid()
        if not piece.lo < b < piece.hi:
            return None
        left, right = right, function.values([b])[0] - level
        if abs(b - a) < accuracy / 4 or right.contains(0):
            return b
    return None


@lru_cache(maxsize=128)
def _gauss_rule(length: int, precision: int) -> tuple[list[arb], list[arb]]:
    """Nodes and weights on [-1, 1], for an even number of nodes."""
    with ctx.workprec(precision):
        nodes, weights = zip(*(arb.legendre_p_root(length, k, weight=True) for k in range(length // 2)), strict=True)
        return [*nodes, *(-node for node in nodes)], [*weights, *weights]


def _rule_length(least: float) -> int:
    """Few lengths, so that few rules are computed."""
    power = 1 << max(2, int(least).bit_length())
    return power * 3 // 4 if power > 4 and power * 3 // 4 > least else power


def allowed_error(function: Analytic, piece: Interval, scale: arb, bits: int) -> arb:
    sample = function.values([piece.middle + piece.width * _OFF_CENTRE])[0]
    return (scale.max(abs(sample.mid()) * piece.width) if sample.is_finite() else scale) * arb((1, -bits))


def gauss(function: Analytic, piece: Interval, allowed: arb, longest: int) -> Interval | None:
    """The integral by a Gauss-Legendre rule, if one of about that many nodes is within the allowed error.

    With |f| <= M inside the Bernstein ellipse rho, n nodes miss the integral over [-1, 1] by at most
    64 M / (15 (rho - 1) rho^(2n - 1)): Trefethen, Approximation Theory and Approximation Practice, Theorem 19.3.
    """
    centre, radius = (piece.lo + piece.hi) / 2, (piece.hi - piece.lo) / 2
    rho, best = arb(2), None
    while best is None or best[0] > 4:
        reach = _EITHER_WAY * radius / 2
        bound = function.bound(acb(centre + reach * (rho + 1 / rho), reach * (rho - 1 / rho)))
        if bound is None:
            break
        factor = 64 * bound * radius * rho / (15 * (rho - 1))
        least = float(((factor / allowed + 1).log() / (2 * rho.log())).mid())
        if not least < (best[0] if best else 4 * longest):
            break
        best = least, factor, rho
        rho *= rho
    if best is None or best[0] > longest:
        return None
    length = _rule_length(best[0])
    step = max(64, 1 << (ctx.prec.bit_length() - 2))
    nodes, weights = _gauss_rule(length, (ctx.prec // step + 1) * step)
    values = function.values([centre + radius * node for node in nodes])
    estimate = radius * sum(map(mul, weights, values), arb(0))
    result = Interval.of(estimate + _EITHER_WAY * best[1] / best[2] ** (2 * length))
    return result if result.is_bounded else None


def integrate_model(terms: list[arb], piece: Interval) -> Interval:
    """Of a Taylor model round the piece's middle, as `series.taylor_model` gives."""
    left, right = piece.lo - piece.middle, piece.hi - piece.middle
    left_power, right_power, total = left, right, arb(0)
    for k, coefficient in enumerate(terms, start=1):
        # The remainder varies along the piece, so the two halves must not cancel each other.
        total += (coefficient * right_power - coefficient * left_power) / k
        left_power *= left
        right_power *= right
    return Interval.of(total)


def euler_maclaurin_order(size: arb, radius: arb, allowed: arb) -> tuple[int, arb] | None:
    """An even order, and the formula's error at that order, which is within what is allowed.

    `size` bounds the integral over x of max |f| on the disc of that radius round x. By Cauchy's estimate and
    DLMF 24.9.1 and 24.9.8, the error at order m is at most 4 * size * m! / (2 pi radius)^m.
    """
    order, error, turn = 0, 4 * size, 2 * arb.pi() * radius
    while order == 0 or not error <= allowed:
        order += 2
        if not order < turn or not error.is_finite() or order > ctx.prec:
            return None
        error *= order * (order - 1) / (turn * turn)
    return order, _EITHER_WAY * error


def euler_maclaurin_end(coefficients: list[arb]) -> arb:
    """From Taylor coefficients at a point. The sum over a <= k < b exceeds the integral by this at b less this at a."""
    return sum((fmpq.bernoulli(j) / j * coefficient for j, coefficient in enumerate(coefficients, start=1)), arb(0))


def euler_maclaurin(
    function: Analytic, expand: Callable[[arb, int], list[arb]], first: int, stop: int, allowed: arb, longest: int
) -> Interval | None:
    """The sum over first <= k < stop, if the function is tame enough round that range."""
    span = Interval(arb(first), arb(stop))
    for radius in (span.width / 4, span.width / 32):
        margin = _EITHER_WAY * radius
        bound = function.bound(acb(span.ball() + margin, margin))
        if bound is not None and (found := euler_maclaurin_order(bound * span.width, radius, allowed)):
            order, error = found
            integral = gauss(function, span, allowed, longest)
            if integral is None:
                return None
            ends = euler_maclaurin_end(expand(span.hi, order)) - euler_maclaurin_end(expand(span.lo, order))
            return integral + Interval.of(ends + error)
    return None
