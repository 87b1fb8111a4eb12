"""Integrals and sums out to infinity or into a singularity, from the expansion of what is integrated or summed."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from math import ceil

from flint import acb, arb, ctx, fmpq

from lemmacheck.numerics.certified import quadrature, series
from lemmacheck.numerics.certified.interval import INFINITY, ORIGIN, REALS, Empty, Interval
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.expansion import AsymptoticForm, Expander, NoExpansion, limit
from lemmacheck.verify.trusted.kernel.enclose.scales import LOGARITHMIC, Scale, as_fmpq
from lemmacheck.verify.trusted.kernel.enclose.waves import TooManyWaves, Wave, as_waves
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative, rough, undefined
from lemmacheck.verify.trusted.terms.doubt import Doubt, either
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES, SIGNS
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, is_infinite, node, subterms, total

# The total of t^power * log(t)^logs from a start on, where that converges.
Measure = Callable[[arb, fmpq, arb], arb]

_BORDERLINE = Scale(-1, -1)  # the slowest plain scale whose integral diverges
_LOW_ORDER = 4
_LARGEST_AMPLITUDE = 600  # nodes


def _integral_from(power: arb, logs: fmpq, start: arb) -> arb:
    decay, order = -power - 1, arb(logs + 1)
    if decay.is_zero() and logs < -1:
        return -(start.log() ** order) / order
    if not decay > 0:
        return arb.nan()
    return start**-decay / decay if logs == 0 else (decay * start.log()).gamma_upper(order) / decay**order


def _sum_from(power: arb, logs: fmpq, start: arb) -> arb:
    """For a start of at least 4."""
    integral = _integral_from(power, logs, start)
    # Within t/2 of t, both |z|/t and |log(z)|/log(t) lie between 1/2 and 2.
    size, allowed = integral * 2 ** (abs(power) + abs(logs)), abs(integral.mid()) * arb((1, -ctx.prec))
    while allowed < size:
        if found := quadrature.euler_maclaurin_order(size, start / 2, allowed):
            with series.truncated_to(found[0]):
                logarithm = series.variable(start).log()
                terms = series.coefficients((logarithm * power + logarithm.log() * arb(logs)).exp())
            return integral - quadrature.euler_maclaurin_end(terms) + found[1]
        allowed *= arb((1, ctx.prec // 4))
    return integral + arb(0, 1) * size * 8


def _shares(expander: Expander, value: AsymptoticForm, measure: Measure) -> list[Interval]:
    """What each term and the remainder add up to. Each scale is positive, so this bounds absolute values too."""
    scales, shares = expander.scales, []
    for scale, weight in expander.parts(value):
        power = Interval.of(as_fmpq(scale.power))
        if len(scale.growth) == 1 and scale.growth[0][0] == LOGARITHMIC:
            power += expander.parameters.enclose(scale.growth[0][1])
        elif scale.growth:
            weight *= scales.span(scales.times(scale, Scale(2)))
            scale, power = Scale(), Interval.of(-2)
        # The measure grows with the power.
        most = Interval.of(measure(power.hi, as_fmpq(scale.log), scales.start)) if power.hi.is_finite() else REALS
        if not most.is_bounded:
            return [REALS]
        if not power.is_point:
            most |= Interval.of(measure(power.lo, as_fmpq(scale.log), scales.start)) if power.is_bounded else ORIGIN
        shares.append(weight * most)
    return shares


def _total(expander: Expander, value: AsymptoticForm, measure: Measure) -> Interval:
    """Raises Empty if the total diverges."""
    excess = expander.scales.trend(expander.scales.over(value.leading_scale(), _BORDERLINE))
    size = expander.relative_range(value)
    if excess in (0, 1) and (size.lo > 0 or size.hi < 0):
        raise Empty
    return sum(_shares(expander, value, measure), ORIGIN)


def _best(attempt: Callable[[int], Interval], first: int, last: int, bits: int) -> tuple[Interval, int]:
    """Moves the start 2^k outward until the tail is known to that many bits."""
    found: list[tuple[Interval, int]] = []
    k = first
    while True:
        step = 1 + k // 2
        with suppress(NoExpansion):
            if (value := attempt(k)).is_bounded:
                found.append((value, k))
                allowed = found[0][0].magnitude.min(arb(1)) * arb((1, -bits))
                if value.width <= allowed:
                    break
                if len(found) > 1 and (gain := float((found[-2][0].width / value.width).log())) > 0:
                    # Powers gain at a steady rate. Exponentials gain ever faster, which shows while k is small.
                    steps = float((value.width / allowed).log()) / gain * (k - found[-2][1])
                    step = ceil(min(1.05 * steps + 1, k if k < 12 else last))
        if k >= last:
            break
        k = min(k + step, last)
    if not found:
        raise NoExpansion
    return min(found, key=lambda entry: entry[0].width)


def require_fixed_parts(term: Expr, x: Expr, parameters: Evaluator) -> None:
    """Expansions take it for granted that what is free of x is defined."""
    parts = subterms(term, into=lambda part: part.args if x in part.free else ())
    if not all(x in part.free or parameters.is_defined(part) for part in parts if not is_infinite(part)):
        raise NoExpansion


class Tail:
    """The stretch next to an end, on the given side of it: within 2^-k of a finite end, or beyond 2^k."""

    def __init__(self, body: Expr, x: Expr, end: Expr, side: int, bits: int, parameters: Evaluator) -> None:
        require_fixed_parts(body, x, parameters)
        self.body, self.x, self.end, self.side, self.bits, self.parameters = body, x, end, side, bits, parameters
        self.order = _LOW_ORDER
        if bits >= 32 and self._gains_from_more_terms():
            self.order = min(3 + bits // 16, 16)

    def _gains_from_more_terms(self) -> bool:
        """Not if the body falls exponentially, or its coefficients are growing into long formulas."""
        with suppress(NoExpansion):
            value = self._expander(20, _LOW_ORDER).expand(self.body)
            growth = value.leading_scale().growth
            return not (growth and growth[0][0].power > 0) and all(c.size < 60 for c in value.terms.values())
        return True

    def _expander(self, k: int, order: int) -> Expander:
        return Expander(self.x, self.end, self.side, arb((1, k)), order, self.parameters)

    def start(self, k: int) -> Interval:
        """Where the stretch begins, at the present precision."""
        if is_infinite(self.end):
            return Interval.of(arb((-self.side, k)))
        return Evaluator(self.parameters.known).enclose(self.end) + Interval.of(arb((self.side, -k)))

    def _on(self, span: Interval) -> Evaluator:
        return Evaluator({**self.parameters.known, self.x: span})

    def _is_unbounded(self, term: Expr) -> bool:
        """A guess, which only chooses between methods."""
        with suppress(NoExpansion):
            expander = self._expander(20, 2)
            return self.x in term.free and expander.scales.trend(expander.expand(term).leading_scale()) == 1
        return False

    def _phases(self) -> list[Expr]:
        """What makes the body swing or jump without end."""
        periodic = (part.args[0] for part in subterms(self.body) if part.op in ("sin", "cos", "floor", "ceil"))
        return [phase for phase in dict.fromkeys(periodic) if self._is_unbounded(phase)]

    def integral(self, room: arb) -> tuple[Interval, int]:
        """The integral over a stretch, and its k. The stretch is shorter than `room`, or else begins beyond it."""
        least = room if is_infinite(self.end) else 1 / room
        first = next((k for k in range(2, 2000) if arb((1, k)) > least), None)
        if first is None:
            raise NoExpansion
        phases, last = self._phases(), first
        while last < first + 2 * self.bits and self._is_within_reach(last + 1, phases):
            last += 1 + (0 if phases else last // 4)

        def attempt(k: int) -> Interval:
            expander = self._expander(k, self.order)
            value = _total(expander, self._weighted(expander, self.body), _integral_from)
            if phases and k == last:
                with suppress(NoExpansion, NoDerivative, TooManyWaves):
                    waves, steady = self._waves_and_rest(phases, lambda wave: self._by_parts(wave, k))
                    return (waves + _total(expander, self._weighted(expander, steady), _integral_from)) & value
            return value

        return _best(attempt, first, last, self.bits)

    def _is_within_reach(self, k: int, phases: list[Expr]) -> bool:
        """Whether quadrature can be expected to get as far as the stretch."""
        if self.end.free and not self.parameters.enclose(self.end).width < arb((1, -2 * k)):
            return False
        with ctx.workprec(64 + 2 * k), suppress(Empty):
            return all(self._on(self.start(k)).enclose(phase).magnitude < 16 * self.bits for phase in phases)
        return False

    def _weighted(self, expander: Expander, term: Expr) -> AsymptoticForm:
        """Times |dx/dt|."""
        return expander.multiply(
            expander.expand(term), AsymptoticForm({Scale(0 if is_infinite(self.end) else -2): ONE})
        )

    def _waves_and_rest(self, phases: list[Expr], add_up: Callable[[Wave], Interval]) -> tuple[Interval, Expr]:
        """The total of the waves, which converges, and the rest of a body that is defined on the stretch."""
        result, steady = ORIGIN, []
        for wave in as_waves(self.body, phases):
            angle = simplify(wave.angle, self._on(REALS))
            if self._is_unbounded(angle):
                result += add_up(wave._replace(angle=angle))
            else:
                steady.append(wave._replace(angle=angle).term())
        if not result.is_bounded:
            raise NoExpansion
        require_fixed_parts(total(steady), self.x, self.parameters)
        return result, total(steady)

    def _by_parts(self, wave: Wave, k: int) -> Interval:
        """With w = amplitude/angle', a wave integrates to the next quarter's wave of w, less that of w'."""
        expander, start = self._expander(k, 2), self.start(k)
        stretch = self._on(self._stretch(start))
        speed = derivative(wave.angle, self.x)
        self._require_never(either(rough(wave.angle, self.x.free), undefined(speed)), expander, stretch)
        result, size, allowed = ORIGIN, INFINITY, None
        for _ in range(self.bits):
            quotient = node("div", wave.amplitude, speed)
            height = simplify(quotient, stretch)
            slope = derivative(height, self.x)
            try:
                troubles = either(undefined(quotient), rough(height, self.x.free), undefined(slope))
                self._require_never(troubles, expander, stretch)
                require_fixed_parts(height, self.x, self.parameters)
                if limit(height, expander) is not ZERO:
                    break
            except NoExpansion:
                break
            previous, size = size, self._on(start).enclose(height).magnitude
            if not size < previous or height.size > _LARGEST_AMPLITUDE:
                break
            result += self._on(start).enclose(self.side * Wave(height, wave.angle, wave.quarters + 1).term())
            wave = Wave(-slope, wave.angle, wave.quarters + 1)
            allowed = allowed or size.min(arb(1)) * arb((1, -self.bits))
            if size <= allowed:
                break
        return result + self._either_way(simplify(wave.amplitude, stretch), expander)

    def _either_way(self, term: Expr, expander: Expander) -> Interval:
        """From minus to plus the integral of the term's absolute value."""
        require_fixed_parts(term, self.x, self.parameters)
        spread = sum(map(abs, _shares(expander, self._weighted(expander, term), _integral_from)), ORIGIN)
        return spread | -spread

    def _by_differences(self, wave: Wave, start: int) -> Interval:
        """Summation by parts: with z = exp(i*speed), (1 - z)*sum(a*z^j) = a[0] + z*sum(differences of a * z^j).

        The sum of the sizes of the m-th differences is at most the integral of the size of the m-th derivative.
        """
        expander = Expander(self.x, self.end, -1, arb(start), 2, self.parameters)
        stretch, at_start = self._on(Interval(arb(start), INFINITY)), self._on(Interval.of(start))

        def slope_of(term: Expr) -> Expr:
            slope = derivative(term, self.x)
            self._require_never(either(rough(term, self.x.free), undefined(slope)), expander, stretch)
            return simplify(slope, stretch)

        speed = slope_of(wave.angle)
        require_fixed_parts(wave.amplitude, self.x, self.parameters)
        if self.x in speed.free or limit(wave.amplitude, expander) is not ZERO:
            raise NoExpansion
        z = acb(0, self.parameters.enclose(speed).ball()).exp()
        ratio, slope, count = z / (1 - z), slope_of(wave.amplitude), 1
        allowed = at_start.enclose(wave.amplitude).magnitude.min(arb(1)) * arb((1, -self.bits)) / start
        while at_start.enclose(slope).magnitude * abs(ratio) ** count > allowed and slope.size < _LARGEST_AMPLITUDE:
            if not count * abs(ratio) < start / 2 or count > self.bits:
                break
            slope, count = slope_of(slope), count + 1
        with ctx.workprec(ctx.prec + count * start.bit_length()):
            values = [self._on(Interval.of(start + j)).enclose(wave.amplitude).ball() for j in range(count)]
            result, weight = acb(0), 1 / (1 - z)
            while values:
                result += weight * values[0]
                values, weight = [b - a for a, b in pairwise(values)], weight * ratio
            angle = self._on(Interval.of(start)).enclose(wave.angle).ball() - wave.quarters * arb.pi() / 2
            head = Interval.of((result * acb(0, angle).exp()).real)
        return head + Interval.of(abs(ratio) ** count) * self._either_way(slope, expander)

    def _stretch(self, start: Interval) -> Interval:
        end = Interval(-INFINITY, INFINITY) if is_infinite(self.end) else self.parameters.enclose(self.end)
        return Interval(end.lo, start.hi, lo_open=True) if self.side > 0 else Interval(start.lo, end.hi, hi_open=True)

    def _require_never(self, doubt: Doubt, expander: Expander, stretch: Evaluator) -> None:
        def may_hold(part: Expr) -> bool:
            if part.op in CONNECTIVES:
                return (all if part.op == "and" else any)(map(may_hold, part.args))
            if not stretch.may_hold(part):
                return False
            if part.op not in SIGNS:
                return True
            require_fixed_parts(part.args[0], self.x, self.parameters)
            return not expander.relative_range(expander.expand(part.args[0])).signs.isdisjoint(SIGNS[part.op])

        if may_hold(doubt.cover):
            raise NoExpansion

    def sum(self, first: int, farthest: int) -> tuple[Interval, int]:
        """The sum from some index on, at most 2^farthest beyond the first or beyond 0, and that index."""

        phases = self._phases()

        def attempt(k: int) -> Interval:
            start = max(first, 0) + 2**k
            expander = Expander(self.x, self.end, -1, arb(start), self.order, self.parameters)
            value = _total(expander, expander.expand(self.body), _sum_from)
            if phases:
                with suppress(NoExpansion, NoDerivative, TooManyWaves):
                    waves, steady = self._waves_and_rest(phases, lambda wave: self._by_differences(wave, start))
                    return (waves + _total(expander, expander.expand(steady), _sum_from)) & value
            return value

        # Summation by parts gains only while the start exceeds the number of rounds.
        value, k = _best(attempt, min(farthest, (8 * self.bits).bit_length()) if phases else 4, farthest, self.bits)
        return value, max(first, 0) + 2**k
