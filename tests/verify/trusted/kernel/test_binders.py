"""Integrals, sums, products and roots whose values are known."""

import oracle
import pytest
from flint import acb, arb, ctx
from mpmath import mp
from samples import term, verdict

from lemmacheck.numerics.certified.interval import Empty, Interval
from lemmacheck.verify.trusted.kernel.enclose.binders import enclose_binder
from lemmacheck.verify.trusted.kernel.enclose.continuation import Continuation
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.syntax.reading import parse_term
from lemmacheck.verify.trusted.terms.tree import variable
from lemmacheck.verify.values import evaluate_term

X = variable("x")
with mp.workdps(80):
    GLAISHER = str(+mp.glaisher)
CLOSED_FORMS = {
    "integral(t^2, t, 3, 0)": "-9",
    "integral(0^t + 1, t, 1, 2)": "1",
    "integral(abs(sin(t)*cos(t)), t, 0, 2*pi)": "2",
    "integral(floor(t^2), t, 0, 2)": "5 - sqrt(2) - sqrt(3)",
    "integral(max(sin(t), cos(t)), t, 0, pi)": "1 + sqrt(2)",
    "integral(piecewise(t, t^2 < 2, 1), t, 0, 2)": "3 - sqrt(2)",
    "integral(exp(t)*cos(exp(t)), t, 0, 7)": "sin(exp(7)) - sin(1)",
    "integral(1/(1e-12 + (t - 1/3)^2), t, 0, 1)": "1e6*(atan(2e6/3) + atan(1e6/3))",
    "integral(1/t, t, 1e-40, 1e40)": "80*log(10)",
    "integral(atan(t), t, -3, 5)": "5*atan(5) - 3*atan(3) - log(26/10)/2",
    "integral(asin(t), t, 0, 1)": "pi/2 - 1",
    "integral(lambertw(t), t, 0, e)": "e - 1",
    "integral(besselj(1, t), t, -1, 9)": "besselj(0, 1) - besselj(0, 9)",
    "integral(diff(zeta(t), t), t, 2, 3)": "zeta(3) - zeta(2)",
    "integral(sum(t^k, k, 0, 2), t, 0, 1)": "11/6",
    "integral(sqrt(1 - t^2), t, 0, 1)": "pi/4",
    "integral(1/sqrt(1 - t^2), t, -1, 1)": "pi",
    "integral(xlogy(t, t), t, 0, 1)": "-1/4",
    "integral(log(sin(t)), t, 0, pi/2)": "-pi/2*log(2)",
    "integral(t^(-99/100), t, 0, 1)": "100",
    "integral(exp(-t^2), t, -oo, 38)": "sqrt(pi)*(1 + erf(38))/2",
    "integral(exp(-t^2), t, 30, oo)": "sqrt(pi)*erfc(30)/2",
    "integral(t^3/(exp(t) - 1), t, 0, oo)": "pi^4/15",
    "integral(t^(pi - 1)*exp(-t), t, 0, oo)": "gamma(pi)",
    "integral(1/(t*log(t)^2), t, 2, oo)": "1/log(2)",
    "integral(sin(t)/t, t, 0, oo)": "pi/2",
    "integral(sin(t)/t, t, 0, -oo)": "-pi/2",
    "integral((sin(pi*t)/(pi*t))^2, t, 0, oo)": "1/2",
    "integral(sin(t)^3/t, t, 0, oo)": "pi/4",
    "integral(sin(t)*cos(3*t)/t^(3/2), t, 0, oo)": "sqrt(2*pi)*(2 - sqrt(2))/2",
    "integral(cos(t^2 + t), t, -oo, oo)": "sqrt(pi)*cos(pi/4 - 1/4)",
    "integral(cos(t)/(1 + t^2), t, -oo, oo)": "pi/e",
    "integral(2*t*sin(1/t) - cos(1/t), t, -1, 0)": "sin(1)",
    "sum(k, k, 5, 1)": "0",
    "sum(1/k, k, 1, 10^12)": "digamma(10^12 + 1) - digamma(1)",
    "sum(log(k), k, 1, 10^12)": "loggamma(10^12 + 1)",
    "sum((-1)^k*k, k, -1001, 10^9)": "10^9/2 + 501",
    "sum(abs(k - 10^6/3), k, 1, 10^6)": "277777944444 + 2/3",
    "sum(floor(k/1000), k, 0, 99999)": "4950000",
    "sum(sin(k), k, 1, 5000)": "sin(2500)*sin(5001/2)/sin(1/2)",
    "sum(sin(k)/k, k, 1, oo)": "(pi - 1)/2",
    "sum(cos(pi*k)/k, k, 1, oo)": "-log(2)",
    "sum(sin(k)^2/k^2, k, 1, oo)": "(pi - 1)/2",
    "sum((-1)^k*cos(k/2)/k, k, 1, oo)": "-log(2*cos(1/4))",
    "sum(1/k!, k, 0, oo)": "e",
    "sum(1/(k^2 + 1), k, -oo, oo)": "pi/tanh(pi)",
    "sum(k^(-pi/2), k, 1, oo)": "zeta(pi/2)",
    "sum(log(k)/k^2, k, 1, oo)": f"pi^2/6*(12*log({GLAISHER}) + digamma(1) - log(2*pi))",
    "sum((-1)^k/(2*k + 1), k, 0, oo)": "pi/4",
    "sum((-1)^k*log(k)/k, k, 1, oo)": "-digamma(1)*log(2) - log(2)^2/2",
    "sum(sum((-1)^k, k, 0, 2)/k^2, k, 1, oo)": "pi^2/6",
    "product(1 - 1/(4*k^2), k, 1, oo)": "2/pi",
    "product(1 - 2/k^2, k, 1, oo)": "sin(pi*sqrt(2))/(pi*sqrt(2))",
    "product(1 + 1/k, k, 1, 10^9)": "10^9 + 1",
    "rootof(t^3 - 2, t, 1, 2)": "2^(1/3)",
}


def expected(text):
    with mp.workprec(400):
        return oracle.estimate(term(text), {})


@pytest.mark.parametrize(("text", "closed_form"), CLOSED_FORMS.items())
def test_values_are_enclosed_sharply(text, closed_form):
    value = expected(closed_form)
    for bits in (24, 64, 140):
        with ctx.workprec(bits):
            found, is_defined = enclose_binder(term(text), Evaluator({}))
        assert oracle.lies_in(value, found, mp.mpf(10) ** -55), bits
    assert is_defined and oracle.from_end(found.width) <= abs(value) * mp.mpf(2) ** -110


@pytest.mark.parametrize(
    "text",
    [
        "integral(1/t, t, 0, 1)",
        "integral(1/t^2, t, -1, 1)",
        "integral(1/(t*log(t)), t, 2, oo)",
        "integral(sin(t)^2/t, t, 1, oo)",
        "integral(sqrt(t), t, -1, 1)",
        "sum(2^k, k, 0, oo)",
        "sum(1/k, k, 1, oo)",
        "sum((-1)^k, k, 0, oo)",
        "sum(1/(k - 7^9), k, 1, 10^12)",
        "sum(k, k, 1, 5/2)",
    ],
)
def test_what_has_no_value_is_found_out(text):
    with ctx.workprec(64), pytest.raises(Empty):
        enclose_binder(term(text), Evaluator({}))


@pytest.mark.parametrize(
    "text",
    [
        "integral(sin(t), t, 0, oo)",
        "integral(t*sin(t^2), t, 0, oo)",
        "integral(sin(log(t))/t, t, 1, oo)",
        "integral(sin(t)*sin(t + 1/t)/t, t, 1, oo)",
        "integral(abs(sin(t))/t, t, 1, oo)",
        "integral(sin(t)/(t - 10^6), t, 1, oo)",
        "integral(t/t, t, -1, 2)",
        "integral(1/(t^2 - 2), t, 0, 2)",
        "integral(t^(-pi/4), t, 1, oo)",
        "sum((-1)^(k + 0/(k - 10^6))/k^2, k, 1, oo)",
        "sum(0*log(-1) + 1/k^2, k, 1, oo)",
        "sum(sin(k), k, 1, oo)",
        "sum(cos(2*pi*k)/k, k, 1, oo)",
        "sum(cos(2*pi*k^2)/k, k, 1, oo)",
        "product(1 + 1/k, k, 1, oo)",
        "rootof(t^2 - 1, t, -2, 2)",
    ],
)
def test_what_has_no_value_is_not_given_one(text):
    with ctx.workprec(32):
        assert not Evaluator({}).is_defined(term(text))


@pytest.mark.parametrize(
    ("text", "closed_form", "ends"),
    [
        ("integral(exp(-x*t), t, 0, oo)", "1/x", (1, 4)),
        ("integral(x^2, x, 0, x)", "x^3/3", (1, 2)),
        ("integral(sin(x*t)/t, t, 0, oo)", "pi/2", (2, 2)),
        ("integral(abs(t - x), t, 0, 4)", "(x^2 + (4 - x)^2)/2", (1, 3)),
        ("sum(k^(-x), k, 1, oo)", "zeta(x)", (2, 5)),
        ("sum(x^(-k), k, 0, oo)", "x/(x - 1)", (2, 3)),
    ],
)
def test_a_parameters_whole_range_is_covered(text, closed_form, ends):
    with ctx.workprec(53):
        found, is_defined = enclose_binder(term(text), Evaluator({X: Interval.between(*ends)}))
    assert is_defined and found.width < 20
    assert all(oracle.lies_in(oracle.value(term(closed_form), {"x": mp.mpf(end)}), found) for end in ends)


def test_a_frequency_that_may_be_zero_is_not_divided_by():
    with ctx.workprec(32):
        assert not enclose_binder(term("integral(cos(x*t)/t, t, 1, oo)"), Evaluator({X: Interval.between(0, 1)}))[1]


@pytest.mark.parametrize(
    ("text", "real", "imaginary"),
    [
        ("log(x)", -1, 0),
        ("sqrt(x)", -1, 0),
        ("x^(1/3)", -1, 0),
        ("loggamma(x)", -1.5, 0),
        ("lambertw(x)", -1, 0),
        ("asin(x)", 2, 0),
        ("acos(x)", -2, 0),
        ("atan(x)", 0, 2),
        ("asinh(x)", 0, 2),
        ("besselj(1/2, x)", -1, 0),
        ("1/(exp(x) + 1)", 0, 3.14),
        ("1/cosh(x)", 0, 1.57),
        ("tan(x)", 1.57, 0),
        ("0*gamma(x)", -1, 0),
        ("(1/x)^0 + sin(1/x)", 0, 0),
        ("integral(1/(x - t), t, 0, 1)", 0.5, 0),
    ],
)
def test_a_continuation_has_no_bound_across_a_cut_or_a_pole(text, real, imaginary):
    function = Continuation(term(text), X, Evaluator({}))
    assert function.bound(acb(arb(real, 0.1), arb(imaginary, 0.1))) is None
    assert function.bound(acb(arb(0.6, 0.01), arb(0.2, 0.01))).is_finite()


@pytest.mark.parametrize(
    ("text", "closed_form", "digits"),
    [
        ("integral(integral(exp(-t^2 - u^2), t, 0, u), u, 0, 1)", "pi*erf(1)^2/8", 50),
        ("integral(abs(sin(3*t)), t, 0, 2)", "(3 + cos(6))/3", 500),
        ("integral(sqrt(1 - t^2), t, 0, 1)", "pi/4", 500),
        ("integral(exp(-t^2), t, 0, oo)", "sqrt(pi)/2", 500),
        ("integral(sin(t)/t, t, 0, oo)", "pi/2", 100),
        ("sum(1/k^3, k, 1, oo)", "zeta(3)", 500),
        ("sum(1/k, k, 1, 10^12)", "digamma(10^12 + 1) - digamma(1)", 500),
    ],
)
def test_every_digit_is_right(text, closed_form, digits):
    found = evaluate_term(parse_term(text), digits, 120).digits
    with mp.workdps(digits + 30):
        true = mp.nstr(oracle.estimate(term(closed_form), {}), digits + 20, strip_zeros=False)
    assert len(found) > digits and true.startswith(found)


def test_a_value_is_not_padded_with_zeros_that_read_as_digits():
    assert evaluate_term(parse_term("12345"), 3, 60).digits == "1.23e+4"


@pytest.mark.parametrize(
    ("value", "below", "above"),
    [
        ("integral((sin(pi*t)/(pi*t))^2, t, 0, oo)", "0.4999", "0.5001"),
        ("integral(sin(1/t), t, 0, 1)", "0.50406", "0.50407"),
        ("integral(sin(t + exp(t)), t, 0, 8)", "0.347400172657", "0.347400172658"),
        ("sum(1/(k*log(k)^2), k, 2, oo)", "2.109742801236", "2.109742801237"),
    ],
)
def test_close_bounds_are_decided(value, below, above):
    assert verdict(f"{below} < {value} < {above}") == "proved"
    assert verdict(f"{value} < {below}") == verdict(f"{value} > {above}") == "refuted"
