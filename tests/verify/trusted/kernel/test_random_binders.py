"""Random integrals and sums, against mpmath and against themselves."""

from fractions import Fraction

import oracle
import samples
from flint import ctx
from mpmath import mp
from oracle import Unclear
from trials import on_seeds

from lemmacheck.numerics.certified.interval import REALS, Empty, Interval
from lemmacheck.verify.trusted.kernel.enclose.binders import enclose_binder
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.tree import variable


def enclosure(text, bits, known=None):
    """The interval, and whether the value surely exists. None if it surely does not."""
    with ctx.workprec(bits):
        try:
            return enclose_binder(samples.term(text), Evaluator(known or {}))
        except Empty:
            return None, False


def _parameter(rng):
    value = samples.random_number(rng)
    tight = Interval.of(samples.exact(value))
    return {"y": value}, {variable("y"): tight if rng.random() < 0.6 else samples.interval_round(rng, value, True)}


def _is_tame(body, point, places):
    values = [oracle.value(body, {**point, "x": place}) for place in places]
    if any(value is not None and abs(value) > 1e6 for value in values):
        raise Unclear
    return None not in values


def proper_integrals_agree_with_mpmath(rng):
    text, (point, known) = samples.random_term(rng, rng.randint(1, 3), "xxy"), _parameter(rng)
    a = Fraction(rng.randint(-8, 8), 4)
    b = a + Fraction(rng.randint(1, 12), rng.choice([3, 4]))
    body, about = samples.term(text), (text, a, b, point, known)
    defined = _is_tame(body, point, [a + (b - a) * Fraction(k, 24) for k in range(1, 24)])
    value, sure = enclosure(f"integral({text}, x, {a}, {b})", rng.choice([24, 48]), known)
    assert defined or not sure, about
    if not defined or (value is not None and not value.is_bounded):
        return False
    with mp.workprec(50):
        try:
            estimates = [
                mp.quad(
                    lambda x: oracle.estimate(body, {**point, "x": x}),
                    mp.linspace(oracle.real(a), oracle.real(b), count),
                    error=True,
                    maxdegree=4,
                    method="gauss-legendre",
                )
                for count in (2, 6)
            ]
        except oracle.Undefined:
            raise Unclear from None
        (first, _), (second, error) = estimates
        if error + abs(first - second) > 1e-10 or any(word in text for word in _MAY_HIDE_A_FEATURE):
            slack = 0.05 * (1 + abs(second)) + 10 * (error + abs(first - second))
            if value is None:
                return False
        else:
            slack = 1e-8 * (1 + abs(second))
        assert value is not None, about
        assert oracle.from_end(value.lo) - slack <= second <= oracle.from_end(value.hi) + slack, about
    return True


# Quadrature without bounds can step over a short branch.
_MAY_HIDE_A_FEATURE = ("abs", "min", "max", "floor", "ceil", "sign", "relu", "piecewise", "atan2")


def _meet(*intervals):
    common = REALS
    try:
        for interval in intervals:
            common &= interval
    except Empty:
        return False
    return True


def _falling_term(rng):
    shape = samples.random_term(rng, rng.randint(1, 2), "xxxy")
    swing = rng.choice(["1", "1", "sin(x)", "cos(2*x + y)^2", "sin(x)*cos(3*x)", "cos(x^2)", "sin(sqrt(x))", "(-1)^x"])
    decay = rng.choice(["1/x", "1/x^2", "1/(1 + x^3)", "exp(-x)", "x^(-3/2)", "1/(x*log(x)^2)", "x^(-pi)", "2^(-x)"])
    return f"{shape}*{swing}*{decay}"


def improper_integrals_add_up(rng):
    """Each tail begins somewhere else, so a wrong one does not cancel."""
    text, (_, known) = _falling_term(rng), _parameter(rng)
    ends = ("2", "300", "oo")
    if rng.random() < 0.4:
        text, ends = f"({text.replace('exp', 'E#').replace('max', 'M#').replace('xlogy', 'L#')})", ("1/2", "1/300", "0")
        text = text.replace("x", "(1/x)").replace("E#", "exp").replace("M#", "max").replace("L#", "xlogy") + "/x^2"
    if "x^2)" in text or "(1/x)^2)" in text:
        ends = ends[0], ends[1].replace("300", "40"), ends[2]
    whole, sure = enclosure(f"integral({text}, x, {ends[0]}, {ends[2]})", 24, known)
    if not sure:
        return False
    near, far = (enclosure(f"integral({text}, x, {a}, {b})", 36, known)[0] for a, b in (ends[:2], ends[1:]))
    assert near is not None and far is not None and _meet(whole, near + far), (text, ends, known)
    return True


def series_add_up(rng):
    text, (_, known) = _falling_term(rng), _parameter(rng)
    whole, sure = enclosure(f"sum({text}, x, 2, oo)", 30, known)
    if not sure:
        return False
    near, far = (enclosure(f"sum({text}, x, {ends})", 44, known)[0] for ends in ("2, 1000", "1001, oo"))
    assert near is not None and far is not None and _meet(whole, near + far), (text, known)
    return True


def long_sums_agree_with_their_terms(rng):
    text, (point, known) = samples.random_term(rng, rng.randint(1, 3), "xxy"), _parameter(rng)
    text += rng.choice(["", "", "*(-1)^x", "/x^2"])
    first = rng.choice([-150, 0, 1, 2, 501, 10**6])
    last = first + rng.choice([200, 301, 600])
    value, sure = enclosure(f"sum({text}, x, {first}, {last})", 64, known)
    body = samples.term(text)
    with mp.workprec(200):
        try:
            terms = [oracle.estimate(body, {**point, "x": Fraction(k)}) for k in range(first, last + 1)]
        except oracle.Undefined:
            assert not sure, (text, first, last, point)
            return True
        slack = 1e-25 * (1 + sum(map(abs, terms)))
        assert value is not None, (text, first, last, point)
        assert oracle.from_end(value.lo) - slack <= sum(terms) <= oracle.from_end(value.hi) + slack, (text, first, last)
    return True


test_on_random_binders = on_seeds(
    {
        proper_integrals_agree_with_mpmath: 120,
        improper_integrals_add_up: 60,
        series_add_up: 60,
        long_sums_agree_with_their_terms: 80,
    }
)
