"""The semantics of formulas, written again on fractions and mpmath. It shares only the tree with the product.

Rational arithmetic is exact. Anything else is computed at two precisions, and where those disagree, or a decision
hangs on a value too close to call, the answer is `Unclear`.
"""

import math
from fractions import Fraction

import mpmath
from mpmath import mp, mpf

TOLERANCE = mpf(10) ** -24  # relative, for comparisons with the oracle's inexact values
_TOO_CLOSE = mpf(10) ** -30
_STEP = Fraction(1, 2**70)


class Undefined(Exception):
    pass


class Unclear(Exception):
    pass


def real(value):
    return mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def sign(value):
    if not isinstance(value, Fraction) and abs(value) < _TOO_CLOSE:
        raise Unclear
    return (value > 0) - (value < 0)


def _minus(a, b):
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return a - b
    if abs(real(a) - real(b)) < _TOO_CLOSE * abs(real(a)):
        raise Unclear
    return real(a) - real(b)


def compare(a, b):
    return sign(_minus(a, Fraction(b) if isinstance(b, int) else b))


def is_integer(value):
    if isinstance(value, Fraction):
        return value.denominator == 1
    if abs(value - mpmath.nint(value)) < _TOO_CLOSE * max(1, abs(value)):
        raise Unclear
    return False


def _floor(value):
    is_integer(value)
    return Fraction(math.floor(value) if isinstance(value, Fraction) else int(mpmath.floor(value)))


def _need(condition):
    if not condition:
        raise Undefined


def _moderate(value, limit=10**4):
    if abs(value) > limit:
        raise Unclear
    return real(value)


def _power(x, y):
    if sign(x) == 0:
        _need(sign(y) >= 0)
        return Fraction(sign(y) == 0)
    _need(sign(x) > 0 or is_integer(y))
    _moderate(y, 2000)
    if isinstance(y, Fraction) and y.denominator == 1:
        small = isinstance(x, Fraction) and max(abs(x.numerator), x.denominator).bit_length() * abs(y) < 20_000
        return (x if small else real(x)) ** int(y)
    if isinstance(x, Fraction) and x == 1:
        return x
    return real(x) ** real(y)


def _off_poles(x):
    _need(sign(x) > 0 or not is_integer(x))
    return _moderate(x) if x < 0 else real(x)


def _gamma(x):
    value = mpmath.gamma(_moderate(_off_poles(x)))
    return Fraction(math.factorial(int(x) - 1)) if isinstance(x, Fraction) and x.denominator == 1 and x < 99 else value


def _sum(values):
    return sum(values, Fraction(0)) if all(isinstance(v, Fraction) for v in values) else mpmath.fsum(map(real, values))


def _product(values):
    if any(isinstance(v, Fraction) and v == 0 for v in values):
        return Fraction(0)
    return math.prod(values if all(isinstance(v, Fraction) for v in values) else map(real, values), start=Fraction(1))


def _quotient(a, b):
    _need(sign(b) != 0)
    return _product([a, 1 / b])


def _binomial(n, k):
    if is_integer(n) and is_integer(k):
        _moderate(n)
        return Fraction(math.comb(int(n), int(k)) if 0 <= k <= n else 0)
    return _quotient(_gamma(n + 1), _product([_gamma(k + 1), _gamma(_sum([n, -k, Fraction(1)]))]))


def _bessel(function):
    def compute(order, x):
        _need(sign(x) > 0 or is_integer(order) or (sign(x) == 0 and sign(order) > 0))
        if sign(x) == 0:
            return Fraction(sign(order) == 0)
        return mpmath.re(function(_moderate(order, 100), _moderate(x, 1000)))

    return compute


def _atan2(y, x):
    _need(sign(y) != 0 or sign(x) != 0)
    return mpmath.atan2(real(y), real(x))


def _xlogy(x, y):
    if sign(x) == 0:
        return Fraction(0)
    _need(sign(y) > 0)
    return real(x) * mpmath.log(real(y))


def _between(a, b, k):
    """One of the choices that the product must allow for."""
    _need(compare(a, b) <= 0)
    return a if sign(k) < 0 else b if sign(k) > 0 else (a + b) / 2


def _on(domain, function, limit=math.inf, exact=()):
    def compute(x):
        _need(domain(x))
        if isinstance(x, Fraction) and x in exact:
            return Fraction(exact[x])
        return function(_moderate(x, limit))

    return compute


def _anywhere(x):
    return True


def _positive(x):
    return sign(x) > 0


def _within_one(x):
    return compare(abs(x), 1) <= 0


def _several(domain, function):
    """The last argument is the variable. mpmath is slow, or gives up, where the others are large."""

    def compute(*args):
        _need(domain(*args))
        try:
            return mpmath.re(function(*(_moderate(arg, 60) for arg in args[:-1]), _moderate(args[-1], 1000)))
        except (ValueError, mpmath.libmp.NoConvergence):
            raise Unclear from None

    return compute


def _is_natural(n):
    return is_integer(n) and n >= 0


def _polynomial(step):
    """By its three-term recurrence, which is exact on fractions; mpmath's own are slow at their zeros."""

    def compute(n, *rest):
        _need(_is_natural(n) and all(compare(a, Fraction(-1, 2)) > 0 and sign(a) for a in rest[:-1]))
        rest = rest if all(isinstance(x, Fraction) for x in rest) else list(map(real, rest))
        before, now = 0, Fraction(1) if isinstance(rest[0], Fraction) else mpf(1)
        for k in range(int(_moderate(n, 200))):
            before, now = now, step(k, now, before, *rest)
        return now

    return compute


def _upper_gamma(a, x):
    return mpmath.gamma(a) if x == 0 else x**a * mpmath.expint(1 - a, x) if a <= 0 else mpmath.gammainc(a, x)


def _share(x):
    return sign(x) >= 0 and compare(x, 1) <= 0


_FIXES_ZERO = {0: 0}
FUNCTIONS = {
    "div": _quotient,
    "pow": _power,
    "exp": _on(_anywhere, mpmath.exp, 10**4, {0: 1}),
    "log": _on(_positive, mpmath.log, exact={1: 0}),
    "log2": _on(_positive, lambda x: mpmath.log(x, 2), exact={1: 0, 2: 1}),
    "log10": _on(_positive, mpmath.log10, exact={1: 0}),
    "sqrt": _on(lambda x: sign(x) >= 0, mpmath.sqrt, exact={0: 0, 1: 1, 4: 2}),
    "abs": abs,
    "sign": lambda x: Fraction(sign(x)),
    "min": lambda a, b: a if real(a) <= real(b) else b,
    "max": lambda a, b: a if real(a) >= real(b) else b,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "relu": lambda x: x if sign(x) > 0 else Fraction(0),
    "sigmoid": _on(_anywhere, lambda x: 1 / (1 + mpmath.exp(-x)), 10**4),
    "sin": _on(_anywhere, mpmath.sin, 10**20, _FIXES_ZERO),
    "cos": _on(_anywhere, mpmath.cos, 10**20, {0: 1}),
    "tan": _on(lambda x: sign(mpmath.cos(_moderate(x, 10**20))) != 0, mpmath.tan, exact=_FIXES_ZERO),
    "asin": _on(_within_one, mpmath.asin, exact=_FIXES_ZERO),
    "acos": _on(_within_one, mpmath.acos, exact={1: 0}),
    "atan": _on(_anywhere, mpmath.atan, exact=_FIXES_ZERO),
    "atan2": _atan2,
    "sinh": _on(_anywhere, mpmath.sinh, 10**4, _FIXES_ZERO),
    "cosh": _on(_anywhere, mpmath.cosh, 10**4, {0: 1}),
    "tanh": _on(_anywhere, mpmath.tanh, 10**4, _FIXES_ZERO),
    "asinh": _on(_anywhere, mpmath.asinh, exact=_FIXES_ZERO),
    "acosh": _on(lambda x: compare(x, 1) >= 0, mpmath.acosh, exact={1: 0}),
    "atanh": _on(lambda x: compare(abs(x), 1) < 0, mpmath.atanh, exact=_FIXES_ZERO),
    "erf": _on(_anywhere, mpmath.erf, 10**4, _FIXES_ZERO),
    "erfc": _on(_anywhere, mpmath.erfc, 10**4, {0: 1}),
    "gamma": _gamma,
    "loggamma": _on(_positive, mpmath.loggamma, exact={1: 0, 2: 0}),
    "digamma": lambda x: mpmath.digamma(_off_poles(x)),
    "factorial": lambda x: _gamma(x + 1),
    "binomial": _binomial,
    "zeta": _on(lambda s: compare(s, 1) != 0, mpmath.zeta, 200),
    "lambertw": _on(lambda x: compare(x, -1 / mpmath.e) >= 0, mpmath.lambertw, exact=_FIXES_ZERO),
    "besselj": _bessel(mpmath.besselj),
    "besseli": _bessel(mpmath.besseli),
    "bessely": _several(lambda nu, x: sign(x) > 0, mpmath.bessely),
    "besselk": _several(lambda nu, x: sign(x) > 0, mpmath.besselk),
    "erfinv": _on(lambda y: compare(abs(y), 1) < 0, mpmath.erfinv, exact=_FIXES_ZERO),
    "Phi": _on(_anywhere, mpmath.ncdf, 10**4, {0: "1/2"}),
    "Phiinv": _on(
        lambda p: sign(p) > 0 and compare(p, 1) < 0, lambda p: mpmath.sqrt(2) * mpmath.erfinv(2 * p - 1), exact={0.5: 0}
    ),
    "gammainc_upper": _several(lambda a, x: sign(x) > 0 or (sign(x) == 0 and sign(a) > 0), _upper_gamma),
    "gammainc_lower": _several(lambda a, x: sign(a) > 0 and sign(x) >= 0, lambda a, x: mpmath.gammainc(a, 0, x)),
    "expint": _several(
        lambda n, x: sign(x) > 0 or (sign(x) == 0 and compare(n, 1) > 0),
        lambda n, x: mpmath.expint(n, x) if x else 1 / (n - 1),
    ),
    "beta": lambda a, b: _quotient(_product([_gamma(a), _gamma(b)]), _gamma(_sum([a, b]))),
    "betainc": _several(
        lambda a, b, x: sign(a) > 0 and sign(b) > 0 and _share(x),
        lambda a, b, x: x if x in (0, 1) else mpmath.betainc(a, b, 0, x, regularized=True),
    ),
    "polygamma": _several(lambda n, x: _is_natural(n) and (sign(x) > 0 or not is_integer(x)), mpmath.polygamma),
    "ellipk": _on(lambda m: compare(m, 1) < 0, mpmath.ellipk),
    "ellipe": _on(lambda m: compare(m, 1) <= 0, mpmath.ellipe, exact={1: 1}),
    "legendre": _polynomial(lambda k, p, q, x: ((2 * k + 1) * x * p - k * q) / (k + 1)),
    "chebyshevt": _polynomial(lambda k, p, q, x: 2 * x * p - q if k else x),
    "hermite": _polynomial(lambda k, p, q, x: 2 * x * p - 2 * k * q),
    "laguerre": _polynomial(lambda k, p, q, x: ((2 * k + 1 - x) * p - k * q) / (k + 1)),
    "gegenbauer": _polynomial(lambda k, p, q, a, x: (2 * (k + a) * x * p - (k + 2 * a - 1) * q) / (k + 1)),
    "between": _between,
    "xlogy": _xlogy,
}
_SIGNS = {"lt0": (-1,), "le0": (-1, 0), "eq0": (0,), "ne0": (-1, 1)}
NOT_TERMS = (*_SIGNS, "and", "or", "integer", "fractional")


class _Point:
    def __init__(self, values):
        self.values, self.found = values, {}

    def value(self, term):
        if term not in self.found:
            self.found[term] = self._compute(term)
        return self.found[term]

    def _compute(self, term):
        op = term.op
        if op == "num":
            return Fraction(int(term.value.p), int(term.value.q))
        if op == "var":
            return self.values[term.value]
        if op in ("pi", "e"):
            return +getattr(mp, op)
        if op == "piecewise":
            pairs = zip(term.args[::2], term.args[1::2], strict=False)
            return self.value(next((value for value, test in pairs if self.holds(test)), term.args[-1]))
        if op in ("diff", "sum", "product"):
            return self._binder(op, *term.args)
        if op in ("integral", "rootof", "oo"):
            raise Unclear
        args = [self.value(arg) for arg in term.args]
        if op == "neg":
            return -args[0]
        if op == "apply":
            return _Point({"u": args[0]}).value(self.values[term.value])
        return _sum(args) if op == "add" else _product(args) if op == "mul" else FUNCTIONS[op](*args)

    def _binder(self, op, body, bound, *places):
        def at(value):
            return _Point({**self.values, bound.value: value}).value(body)

        ends = [self.value(place) for place in places]
        if op != "diff":
            _need(all(map(is_integer, ends)))
            _moderate(ends[1] - ends[0], 200)
            return (_sum if op == "sum" else _product)([at(Fraction(k)) for k in range(int(ends[0]), int(ends[1]) + 1)])
        with mp.extraprec(150):
            middle, before, after = (real(at(_sum([ends[0], k * _STEP]))) for k in (0, -1, 1))
            left, right = (middle - before) / real(_STEP), (after - middle) / real(_STEP)
            if abs(left - right) > 1e-16 * (abs(left) + 1) or abs(left) > 1e6:
                raise Undefined if abs(left - right) > 1e-3 and abs(left) < 1e3 else Unclear
            return (left + right) / 2

    def holds(self, formula):
        op = formula.op
        if op in ("and", "or"):
            troubles = set()
            for part in formula.args:
                try:
                    if self.holds(part) == (op == "or"):
                        return op == "or"
                except (Undefined, Unclear) as trouble:
                    troubles.add(type(trouble))
            if troubles:
                raise Unclear if Unclear in troubles else Undefined
            return op == "and"
        if op == "singular":
            try:
                self.value(formula.args[0])
            except Undefined:
                return True
            return False
        value = self.value(formula.args[0])
        return sign(value) in _SIGNS[op] if op in _SIGNS else is_integer(value) == (op == "integer")


def _twice(compute):
    answers = []
    for bits in (170, 340):
        with mp.workprec(bits):
            try:
                answers.append(compute())
            except Undefined:
                answers.append(None)
            except (OverflowError, ValueError, ZeroDivisionError, mpmath.libmp.NoConvergence):
                raise Unclear from None
    if (answers[0] is None) != (answers[1] is None):
        raise Unclear
    return answers


def value(term, point=None):
    """A Fraction or an mpf, or None where the term is undefined. The point maps names to numbers, and the
    names of arbitrary functions to terms in u."""
    rough, fine = _twice(lambda: _Point(point or {}).value(term))
    if isinstance(fine, mpf) and not abs(real(rough) - fine) < _TOO_CLOSE * abs(fine):
        raise Unclear
    return fine


def truth(formula, point=None):
    """True, False, or None where the formula is undefined."""
    rough, fine = _twice(lambda: _Point(point or {}).holds(formula))
    if rough != fine:
        raise Unclear
    return fine


def estimate(term, point):
    """At the present precision, for mpmath's quadrature and summation."""
    return real(_Point(point).value(term))


def from_end(end):
    """An exact ball as an mpf, without rounding."""
    if not end.is_finite():
        return mpmath.inf if end > 0 else -mpmath.inf
    mantissa, exponent = end.man_exp()
    return mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)))


def lies_in(number, interval, tolerance=TOLERANCE):
    """Open ends count only for exact numbers."""
    lo, hi = from_end(interval.lo), from_end(interval.hi)
    if isinstance(number, Fraction):
        lo, hi = (mpmath.fmul(end, number.denominator, exact=True) for end in (lo, hi))
        top = number.numerator
        return (lo < top if interval.lo_open else lo <= top) and (top < hi if interval.hi_open else top <= hi)
    with mp.workprec(max(400, mp.prec)):
        slack = tolerance * abs(number) + _TOO_CLOSE * tolerance**0.25
        return lo - slack <= number <= hi + slack


def agree(a, b, tolerance=TOLERANCE):
    with mp.workprec(400):
        return abs(real(a) - real(b)) <= tolerance * max(abs(real(a)), abs(real(b))) + _TOO_CLOSE
