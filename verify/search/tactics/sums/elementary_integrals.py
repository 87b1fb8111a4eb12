"""The commonest antiderivatives, without the time that SymPy takes to load and to answer.

They are those of sums of powers of a line, and of polynomials times exp, sin or cos of a line, or a Gaussian.
"""

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search.shapes import coefficient_of, degree_in
from lemmacheck.verify.search.tactics.sums.known_series import factors_of
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import Case, affine
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.functions import cos, erfc, exp, log, sin, sqrt
from lemmacheck.verify.trusted.terms.tree import HALF, ONE, PI, ZERO, Expr, linear_parts, product, substitute, total

_LARGEST_BODY, _HIGHEST_DEGREE = 60, 12
_PRIMITIVES = {"exp": (1, exp), "cos": (1, sin), "sin": (-1, cos)}


def _slope(within: Case, term: Expr, x: Expr) -> Expr | None:
    line = affine(term, x)
    return line[0] if line and 0 not in within.signs(line[0]) else None


def _once(within: Case, factor: Expr, power: int, x: Expr) -> tuple[Expr, Expr] | None:
    """The antiderivative of the factor or its reciprocal, as a constant and a factor."""
    if factor.op in _PRIMITIVES:
        sign, primitive = _PRIMITIVES[factor.op]
        slope = _slope(within, factor.args[0], x) if power == 1 else None
        return (sign / slope, primitive(factor.args[0])) if slope else None
    base, exponent = (
        factor.args if factor.op == "pow" else (*factor.args, HALF) if factor.op == "sqrt" else (factor, ONE)
    )
    if x in exponent.free or (slope := _slope(within, base, x)) is None:
        return None
    higher = simplify(power * exponent + 1, within)
    if higher is ZERO and (signs := within.signs(base)) in (interval.POSITIVE, interval.NEGATIVE):
        return 1 / slope, log(base if 1 in signs else -base)
    return None if 0 in within.signs(higher) else (1 / (slope * higher), base**higher)


def _gaussian(within: Case, polynomial: Expr, degree: int, exponent: Expr, x: Expr) -> Expr | None:
    """Of the polynomial times exp(exponent). Each multiple of that exponential's derivative lowers the degree."""
    line, front = derivative(exponent, x), ZERO
    bend = simplify(derivative(line, x), within)
    if degree_in(exponent, x) != 2 or within.signs(bend) != interval.NEGATIVE:
        return None
    for k in reversed(range(degree)):
        piece = simplify(coefficient_of(polynomial, x, k + 1, within) / bend, within) * x**k
        front, polynomial = front + piece, polynomial - derivative(piece, x) - piece * line
    width, peak = simplify(sqrt(-2 * bend), within), -coefficient_of(line, x, 0, within) / bend
    height = coefficient_of(polynomial, x, 0, within) * exp(substitute(exponent, {x: peak}))
    return front * exp(exponent) - simplify(height * sqrt(PI) / width, within) * erfc(simplify(-line / width, within))


def _of_a_product(within: Case, body: Expr, x: Expr) -> Expr | None:
    factors = list(factors_of(body))
    hard = [
        (factor, power) for factor, power in factors if x in factor.free and (power < 0 or not degree_in(factor, x))
    ]
    polynomial = product([factor**power for factor, power in factors if (factor, power) not in hard])
    degree = degree_in(polynomial, x)
    if degree is None or degree > _HIGHEST_DEGREE:
        return None
    if hard and all(factor.op == "exp" for factor, _ in hard):
        exponent = total([power * factor.args[0] for factor, power in hard])
        if not affine(exponent, x):
            return _gaussian(within, polynomial, degree, exponent, x)
        hard = [(exp(exponent), 1)]
    if len(hard) > 1:
        return None
    # By parts, until the polynomial's derivatives run out.
    (factor, power), weight, found = hard[0] if hard else (ONE, 1), ONE, []
    for k in range(degree + 1):
        if (step := _once(within, factor, power, x) if factor is not ONE else (ONE, x)) is None:
            return None
        weight, factor, power = weight * step[0], step[1], 1
        found.append((-1) ** k * weight * polynomial * factor)
        polynomial = derivative(polynomial, x)
    return total(found)


def elementary_antiderivative(within: Case, body: Expr, x: Expr) -> Expr | None:
    found = []
    for part, weight in linear_parts(body).items():
        if body.size > _LARGEST_BODY or (primitive := _of_a_product(within, part, x)) is None:
            return None
        found.append(weight * primitive)
    return total(found)
