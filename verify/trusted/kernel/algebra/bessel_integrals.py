"""Integrals of c * t^m * J_nu(a*t)^2, however they are written."""

from functools import lru_cache
from typing import NamedTuple

from flint import ctx, fmpq

from lemmacheck.numerics.certified.bessel_squares import BesselSquare
from lemmacheck.numerics.certified.interval import Empty, Interval
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.calculus import undefined, untrue
from lemmacheck.verify.trusted.terms.doubt import Doubt, either
from lemmacheck.verify.trusted.terms.logic import all_of, less, unequal
from lemmacheck.verify.trusted.terms.tree import HALF, ONE, OO, ZERO, Expr, integer_value, product, subterms, total

FEWEST_BITS = 144  # fewer would cost as much, and be asked for again with more


class BesselShape(NamedTuple):
    """The integrand is defined, and is factor * t^power * J_order(rate*t)^2, for all t > 0 outside `fails`."""

    factor: Expr
    power: Expr
    order: Expr
    rate: Expr
    fails: Doubt


class _Monomial(NamedTuple):
    factor: Expr
    power: Expr = ZERO
    bessels: tuple[Expr, ...] = ()


class _OtherShape(Exception):
    pass


@lru_cache(maxsize=256)
def shape_of(integral: Expr) -> BesselShape | None:
    body, t = integral.args[:2]
    needs: list[Expr] = []
    constants: list[Expr] = []

    def raised(base: _Monomial, exponent: Expr) -> _Monomial:
        whole = integer_value(exponent)
        if t in exponent.free or (base.bessels and whole not in (1, 2)):
            raise _OtherShape
        constants.append(exponent)
        needs.append(less(0, base.factor) if whole is None else unequal(base.factor, 0) if whole < 0 else all_of())
        factor = ONE if base.factor is ONE else base.factor**exponent
        return _Monomial(factor, base.power * exponent, base.bessels * (whole if whole in (1, 2) else 0))

    def multiplied(*parts: _Monomial) -> _Monomial:
        factors, powers, bessels = zip(*parts, strict=True)
        return _Monomial(product(list(factors)), total(list(powers)), sum(bessels, ()))

    def read(term: Expr) -> _Monomial:
        if t not in term.free:
            constants.append(term)
            return _Monomial(term)
        match term.op:
            case "var":
                return _Monomial(ONE, ONE)
            case "besselj" if t not in term.args[0].free:
                constants.append(term.args[0])
                return _Monomial(ONE, ZERO, (term,))
            case "neg":
                return multiplied(_Monomial(-ONE), read(term.args[0]))
            case "mul":
                return multiplied(*map(read, term.args))
            case "div":
                return multiplied(read(term.args[0]), raised(read(term.args[1]), -ONE))
            case "pow" | "sqrt":
                return raised(read(term.args[0]), term.args[1] if term.op == "pow" else HALF)
        raise _OtherShape

    if integral.op != "integral" or not any(part.op == "besselj" for part in subterms(body)):
        return None
    try:
        factor, power, bessels = read(body)
        if len(bessels) != 2 or bessels[0] is not bessels[1]:
            return None
        argument = read(bessels[0].args[1])
    except _OtherShape:
        return None
    if argument.power is not ONE or argument.bessels:
        return None
    fails = either(*map(undefined, constants), untrue(all_of(*needs, less(0, argument.factor))))
    return BesselShape(factor, power, bessels[0].args[0], argument.factor, fails)


def _rational(term: Expr, box: Evaluator) -> fmpq | None:
    return term.value if term.op == "num" else box.enclose(term).rational()


def enclose_integral(integral: Expr, box: Evaluator) -> Interval | None:
    """An interval only if the integral has a value wherever its limits have; None leaves it to quadrature."""
    if shape_of(integral) is None:
        return None
    return _enclose(integral, box) if integral.free else _enclose_constant(integral, max(ctx.prec, FEWEST_BITS))


@lru_cache(maxsize=256)
def _enclose_constant(integral: Expr, bits: int) -> Interval | None:
    with ctx.workprec(bits):
        return _enclose(integral, Evaluator({}))


def _enclose(integral: Expr, box: Evaluator) -> Interval | None:
    shape, (lower, upper) = shape_of(integral), integral.args[2:]
    if shape is None or box.may_hold(shape.fails) or any(end.op == "oo" for end in (lower, -lower, -upper)):
        return None
    try:
        order, power = _rational(shape.order, box), _rational(shape.power, box)
        start, stop = (None if end is OO else box.enclose(shape.rate * end) for end in (lower, upper))
        scale = box.enclose(shape.factor / shape.rate ** (shape.power + 1))
    except Empty:
        return None
    if order is None or power is None or start is None:
        return None
    integrand = BesselSquare(order, power)
    if not integral.free:
        value = integrand.integral(start.ball(), stop.ball() if stop else None)
        return scale * Interval.of(value) if value.is_finite() else None
    # The integrand is not negative, so the limits' extremes give the integral's.
    least = integrand.integral(start.hi, stop.lo if stop else None)
    most = integrand.integral(start.lo, stop.hi if stop else None)
    return scale * (Interval.of(least) | Interval.of(most)) if least.is_finite() and most.is_finite() else None
