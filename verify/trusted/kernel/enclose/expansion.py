"""Asymptotic expansions with exact coefficients and an explicit remainder.

The variable x is written through t >= start, as centre + side/t or as side*t. An expansion of a term says that, for all
those t, the term is defined and equals its listed terms plus a remainder. Subterms free of x are taken to be defined.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import cmp_to_key, lru_cache, reduce
from math import factorial
from typing import NamedTuple

from flint import arb, fmpq

from lemmacheck.numerics.certified.interval import ORIGIN, Empty, Interval
from lemmacheck.numerics.certified.series import NoSeries
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.algebra.normal_form import Context
from lemmacheck.verify.trusted.kernel.enclose import taylor
from lemmacheck.verify.trusted.kernel.enclose.asymptotics import near_singularity
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.scales import (
    CONSTANT,
    LINEAR,
    LOGARITHMIC,
    Scale,
    Scales,
    as_exponent,
    as_fmpq,
)
from lemmacheck.verify.trusted.terms.calculus import (
    NoDerivative,
    derivative,
    is_opaque_derivative,
    rough,
    undefined,
    written_out,
)
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, branches, exp, log
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES, SIGNS, literals, negate
from lemmacheck.verify.trusted.terms.tree import (
    BINDERS,
    MINUS_OO,
    ONE,
    OO,
    PI,
    ZERO,
    E,
    Expr,
    folded,
    integer_value,
    is_infinite,
    node,
    number,
    substitute,
    total,
    variable,
)

Rest = tuple[Scale, Interval]
_U = variable("#u")


class NoExpansion(Exception):
    """The term may be undefined near the centre, or is beyond these methods."""


class AsymptoticForm(NamedTuple):
    terms: dict[Scale, Expr]  # the largest first
    rest: Rest | None = None  # a scale, times some value in the interval

    def leading_scale(self) -> Scale:
        return next(iter(self.terms), self.rest[0] if self.rest else CONSTANT)


@lru_cache(maxsize=1024)
def _nth_derivative(function: Expr, n: int) -> Expr:
    return simplify(derivative(_nth_derivative(function, n - 1), _U), Evaluator({})) if n else function


@lru_cache(maxsize=4096)
def _taylor_coefficient(function: Expr, k: int, centre: Expr, parameters: Context | None) -> Expr:
    context, formula = parameters or Evaluator({}), _nth_derivative(function, k)
    if not Evaluator({_U: context.enclose(centre)}).is_defined(formula):
        raise NoExpansion
    return simplify(substitute(formula, {_U: centre}) / factorial(k), context)


class Expander:
    def __init__(self, x: Expr, centre: Expr, side: int, start: arb, order: int, parameters: Context) -> None:
        """`side` is the sign of x - centre. `order` is the number of terms kept."""
        if not (start >= 3 and start.is_exact() and side in (1, -1) and order > 0) or x in centre.free:
            raise NoExpansion
        self.x, self.order, self.parameters = x, order, parameters
        self.scales = Scales(start, parameters)
        terms = [(CONSTANT, centre), (Scale(-1), number(side))]
        if is_infinite(centre):
            terms = [(LINEAR, ONE if centre is OO else -ONE)]
        self._done = {x: self._collect(terms)}

    def _collect(self, terms: Iterable[tuple[Scale, Expr]], rests: Iterable[Rest | None] = ()) -> AsymptoticForm:
        grouped: dict[Scale, list[Expr]] = {}
        for scale, coefficient in terms:
            grouped.setdefault(scale, []).append(coefficient)
        key = cmp_to_key(self.scales.compare)
        loose = [rest for rest in rests if rest and not rest[1].within(ORIGIN)]
        top = max((scale for scale, _ in loose), key=key, default=None)
        kept: dict[Scale, Expr] = {}
        for scale in sorted(grouped, key=key, reverse=True):
            coefficient = total(grouped[scale]) if len(grouped[scale]) > 1 else grouped[scale][0]
            if len(kept) < self.order and (top is None or self.scales.compare(scale, top) > 0):
                if coefficient.args and (coefficient.size > 12 or 0 in self.parameters.signs(coefficient)):
                    coefficient = simplify(coefficient, self.parameters)
                if coefficient is not ZERO:
                    kept[scale] = coefficient
            elif coefficient is not ZERO:
                loose.append((scale, self.parameters.enclose(coefficient)))
        if not loose:
            return AsymptoticForm(kept)
        top = max((scale for scale, _ in loose), key=key)
        return AsymptoticForm(kept, (top, self._relative(loose, top)))

    def _relative(self, parts: Iterable[Rest], unit: Scale) -> Interval:
        return sum((size * self.scales.span(self.scales.over(scale, unit)) for scale, size in parts), ORIGIN)

    def parts(self, value: AsymptoticForm) -> list[Rest]:
        sizes = [(scale, self.parameters.enclose(coefficient)) for scale, coefficient in value.terms.items()]
        return [*sizes, value.rest] if value.rest else sizes

    def relative_range(self, value: AsymptoticForm) -> Interval:
        """The values divided by the leading scale, which have the same signs."""
        return self._relative(self.parts(value), value.leading_scale())

    def range(self, value: AsymptoticForm) -> Interval:
        by_leading_scale = self.relative_range(value) * self.scales.span(value.leading_scale())
        return by_leading_scale & self._relative(self.parts(value), CONSTANT)

    def _add(self, *values: AsymptoticForm) -> AsymptoticForm:
        return self._collect((item for value in values for item in value.terms.items()), (v.rest for v in values))

    def multiply(self, a: AsymptoticForm, b: AsymptoticForm) -> AsymptoticForm:
        times = self.scales.times
        terms = [(times(s, t), c * d) for s, c in a.terms.items() for t, d in b.terms.items()]
        rests = [
            (times(first.rest[0], second.leading_scale()), first.rest[1] * self.relative_range(second))
            for first, second in ((a, b), (b, AsymptoticForm(a.terms)))
            if first.rest
        ]
        return self._collect(terms, rests)

    def _rescaled(self, value: AsymptoticForm, scale: Scale) -> AsymptoticForm:
        return self.multiply(value, AsymptoticForm({scale: ONE}))

    def expand(self, term: Expr) -> AsymptoticForm:
        if term not in self._done:
            try:
                self._done[term] = self._apply(term) if self.x in term.free else self._collect([(CONSTANT, term)])
            except (Empty, NoDerivative, NoSeries) as error:
                raise NoExpansion from error
        return self._done[term]

    def _apply(self, term: Expr) -> AsymptoticForm:
        op, args = term.op, term.args
        if op == "add":
            return self._add(*map(self.expand, args))
        if op in ("mul", "neg"):
            return reduce(self.multiply, map(self.expand, (-ONE, *args) if op == "neg" else args))
        if op == "div":
            if self.x not in args[1].free and 0 in self.parameters.signs(args[1]):
                raise NoExpansion
            return self.multiply(self.expand(args[0]), self.expand(folded("pow", args[1], -ONE)))
        if op == "pow":
            return self._power(*args)
        if op == "diff" and is_opaque_derivative(term):
            return self._derivative(term)
        if op == "diff" and self._is_never(undefined(term).cover) and self._is_defined(written_out(term)):
            return self.expand(written_out(term))
        if op in BINDERS or op == "network":
            raise NoExpansion
        for condition, value in branches(term) or ():
            if self._holds(condition):
                return self.expand(value)
        if op == "piecewise":
            raise NoExpansion
        try:
            return self._function(term)
        except (NoExpansion, NoDerivative, NoSeries):
            return self._bounded(term)

    def _holds(self, formula: Expr) -> bool:
        if formula.op in CONNECTIVES:
            return (all if formula.op == "and" else any)(map(self._holds, formula.args))
        if formula.op not in SIGNS or not self._is_defined(formula.args[0]):
            return False
        return self.relative_range(self.expand(formula.args[0])).signs <= SIGNS[formula.op]

    def _is_never(self, formula: Expr) -> bool:
        return all(test.op in SIGNS for test in literals(formula)) and self._holds(negate(formula))

    def _is_defined(self, term: Expr) -> bool:
        """Whether the parts free of x are defined, which matters in a condition, where they need not be."""
        names = term.free - {self.x}
        parameters = Evaluator({name: self.parameters.enclose(name) for name in names})
        return all(parameters.is_defined(part) for part in _fixed_parts(term, self.x))

    def _bounded(self, term: Expr) -> AsymptoticForm:
        """No terms, only the range."""
        names = [variable(f"#{k}") for k in range(len(term.args))]
        box = Evaluator({name: self.range(self.expand(arg)) for name, arg in zip(names, term.args, strict=True)})
        applied = node(term.op, *names)
        if not box.is_defined(applied):
            raise NoExpansion
        return self._collect([], [(CONSTANT, box.enclose(applied))])

    def _power(self, base: Expr, exponent: Expr) -> AsymptoticForm:
        whole = integer_value(exponent)
        if exponent.op != "num":
            if self.sign(base) != 1:
                raise NoExpansion
            return self.expand(exp(exponent if base is E else exponent * log(base)))
        value = self.expand(base)
        if whole is not None and 0 <= whole <= 64:
            if whole <= 1:
                return value if whole else self.expand(ONE)
            half = self._power(base, number(whole // 2))
            square = self.multiply(half, half)
            if not value.terms and value.rest:
                square = AsymptoticForm({}, (square.leading_scale(), abs(self.relative_range(square))))
            return self.multiply(square, value) if whole % 2 else square
        scale = value.leading_scale()
        unit = self._taylor(node("pow", _U, exponent), self._rescaled(value, self.scales.raised(scale, -1)))
        return self._rescaled(unit, self.scales.raised(scale, as_exponent(exponent.value)))

    def _taylor(self, function: Expr, argument: AsymptoticForm) -> AsymptoticForm:
        """A function of _U, around the argument's constant term, with Lagrange's remainder."""
        centre = argument.terms.get(CONSTANT, ZERO)
        step = AsymptoticForm({s: c for s, c in argument.terms.items() if s != CONSTANT}, argument.rest)
        small = self.scales.trend(step.leading_scale()) == -1
        reach = self.range(argument)
        box = Evaluator({_U: reach | self.parameters.enclose(centre) if small else reach})
        if box.may_hold(rough(function, _U.free)):
            raise NoExpansion
        if not step.terms and not step.rest:
            return self.expand(substitute(function, {_U: centre}))
        if not small:
            return self._collect([], [(CONSTANT, box.enclose(function))])
        power, parts = self.expand(ONE), []
        degree = self.order if step.terms else 1
        for k in range(degree):
            parts.append(self.multiply(self.expand(self._coefficient(function, k, centre)), power))
            power = self.multiply(power, step)
        size = self._coefficient_range(function, degree, box) * self.relative_range(power)
        return self._add(*parts, AsymptoticForm({}, (power.leading_scale(), size)))

    def _coefficient(self, function: Expr, k: int, centre: Expr) -> Expr:
        if centre.free:
            return _taylor_coefficient.__wrapped__(function, k, centre, self.parameters)
        return _taylor_coefficient(function, k, centre, None)

    @staticmethod
    def _coefficient_range(function: Expr, degree: int, box: Evaluator) -> Interval:
        formula = _nth_derivative(function, degree)
        if box.is_defined(formula) and box.enclose(formula).is_bounded:
            return box.enclose(formula) / Interval.of(factorial(degree))
        return Interval.of(taylor.coefficients(function, _U, box.enclose(_U).ball(), degree + 1, box)[degree])

    def _function(self, term: Expr) -> AsymptoticForm:
        entry, u = FUNCTIONS[term.op], term.args[-1]
        if entry.branches or any(self.x in arg.free for arg in term.args[:-1]):
            raise NoExpansion
        value = self.expand(u)
        if term.op == "exp":
            return self._exp(value)
        if term.op == "log":
            return self._log(value)
        trend = self.scales.trend(value.leading_scale())
        large = trend == 1
        if not large and term.op != "sqrt" and not any(arg.free for arg in term.args[:-1]):
            try:
                return self._taylor(node(term.op, *term.args[:-1], _U), value)
            except NoExpansion:
                pass
        if formula := near_singularity(self, term, trend) or self._by_an_envelope(term, large):
            return formula
        other = entry.explicit and entry.explicit(*term.args)
        other = other or (entry.definition(*term.args) if entry.definition and term.op != "loggamma" else None)
        # The other term may be defined in more places than the function.
        if other is None or not self._holds(entry.domain(*term.args)):
            raise NoExpansion
        return self.expand(other)

    def _by_an_envelope(self, term: Expr, large: bool) -> AsymptoticForm | None:
        """Which envelope is chosen matters only for its sharpness, as each holds wherever its condition does."""
        entry, u = FUNCTIONS[term.op], term.args[-1]
        if large and entry.reflection is not None and self.sign(u) == -1:
            return self.expand(entry.reflection - node(term.op, -u))
        for place, formula in entry.envelopes.items():
            if large if place is OO else self.tends_to_zero(u - place):
                envelope = formula(*term.args, self.order)
                if envelope and self._holds(envelope.condition):
                    return self.enveloped(ZERO, envelope.terms)
        return None

    def _derivative(self, term: Expr) -> AsymptoticForm:
        value = self.expand(term.args[-1])
        trend = self.scales.trend(value.leading_scale())
        return near_singularity(self, term, trend) or self._taylor(node("diff", *term.args[:-1], _U), value)

    def _exp(self, exponent: AsymptoticForm) -> AsymptoticForm:
        large = {s: c for s, c in exponent.terms.items() if self.scales.trend(s) != -1 and s != CONSTANT}
        if any(scale.growth or scale < LOGARITHMIC for scale in large):
            raise NoExpansion
        small = AsymptoticForm(
            {s: c for s, c in exponent.terms.items() if s not in large and s != CONSTANT}, exponent.rest
        )
        power = large.pop(LOGARITHMIC) if large.get(LOGARITHMIC, PI).op == "num" else ZERO
        growth = tuple((scale, simplify(large[scale], self.parameters)) for scale in sorted(large, reverse=True))
        factor = simplify(exp(exponent.terms.get(CONSTANT, ZERO)), self.parameters)
        return self.multiply(
            self._taylor(exp(_U), small), AsymptoticForm({Scale(as_exponent(power.value), 0, growth): factor})
        )

    def _log(self, value: AsymptoticForm) -> AsymptoticForm:
        scale = value.leading_scale()
        unit = self._taylor(log(_U), self._rescaled(value, self.scales.raised(scale, -1)))
        # log(log(t))/sqrt(log(t)) lies between 0 and 2/e.
        iterated = Scale(0, Fraction(1, 2)), Interval.between(0, fmpq(3, 4)) * Interval.of(as_fmpq(scale.log))
        return self._add(unit, self._collect([*scale.growth, (LOGARITHMIC, number(as_fmpq(scale.power)))], [iterated]))

    def enveloped(self, exact: Expr, series: list[Expr]) -> AsymptoticForm:
        """exact + a series whose remainder lies between 0 and the first term left out, which is given last."""
        last = self.expand(series[-1])
        rest = last.leading_scale(), self.relative_range(last) | ORIGIN
        return self._add(self.expand(total([exact, *series[:-1]])), AsymptoticForm({}, rest))

    def tends_to_zero(self, term: Expr) -> bool:
        return self.scales.trend(self.expand(term).leading_scale()) == -1

    def sign(self, term: Expr) -> int:
        """0 unless the term is positive throughout or negative throughout."""
        values = self.relative_range(self.expand(term))
        return values.is_positive - values.is_negative


def _fixed_parts(term: Expr, x: Expr) -> Iterable[Expr]:
    return [term] if x not in term.free else (part for arg in term.args for part in _fixed_parts(arg, x))


def limit(term: Expr, expander: Expander) -> Expr:
    """The limit at the centre, which may be oo or -oo."""
    value = expander.expand(term)
    trend = expander.scales.trend
    if trend(value.leading_scale()) == 1:
        size = expander.relative_range(value)
        if size.lo > 0 or size.hi < 0:
            return OO if size.lo > 0 else MINUS_OO
    elif all(scale == CONSTANT or trend(scale) == -1 for scale in value.terms) and (
        not value.rest or (trend(value.rest[0]) == -1 and value.rest[1].is_bounded)
    ):
        return value.terms.get(CONSTANT, ZERO)
    raise NoExpansion
