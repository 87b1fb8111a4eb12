"""Each method proves a claim that needs it, and the nearby false claim is refuted."""

from random import Random

import pytest
from samples import case, decision, statement, term

from lemmacheck.verify.search.sampling.region import Region
from lemmacheck.verify.search.tactics.algebra import smt
from lemmacheck.verify.trusted.derivation import certificate
from lemmacheck.verify.trusted.kernel import case as cases
from lemmacheck.verify.trusted.kernel.core import decide
from lemmacheck.verify.trusted.kernel.rules.polynomial import Z3Answer

WAVES = "sin(x*y + z)*cos(w - x) + x*(2 - y)*sin(z*w)/3 + atan(y*w - z^2)*cos(x + y + w)/2 + y*(2 - y)*z*(2 - z)/2"
# The rule that the proof must use, the true claim, its false neighbour, and the givens of both.
PAIRS = [
    (
        "Paving",
        "abs(exp(x) - (1 + x + x^2/2)) <= 1.672e-7",
        "abs(exp(x) - (1 + x + x^2/2)) <= 1.67e-7",
        "abs(x) <= 0.01",
    ),
    ("Paving", "sin(x) + sin(3*x) <= 1.5397", "sin(x) + sin(3*x) <= 1.5396", "0 <= x <= 6"),
    (
        "Paving",
        "gamma(d/2 + 1)^(1/d) <= sqrt(pi*d)/2",
        "gamma(d/2 + 1)^(1/d) < sqrt(pi*d)/2",
        "d in Z",
        "1 <= d <= 500",
    ),
    ("Neighbourhood", "cos(x) <= 1 - x^2/2 + x^4/24", "cos(x) <= 1 - x^2/2 + x^4/24.001"),
    ("Neighbourhood", "x*exp(-x) <= 1/e", "x*exp(-x) < 1/e"),
    ("Neighbourhood", "sqrt(pi)*x*exp(x^2)*erfc(x) < 1", "sqrt(pi)*x*exp(x^2)*erfc(x) < 0.999999", "x > 0"),
    (
        "Neighbourhood",
        "factorial(n) > sqrt(2*pi*n)*(n/e)^n",
        "factorial(n) > 2.507*sqrt(n)*(n/e)^n",
        "n in Z",
        "n >= 1",
    ),
    ("Neighbourhood", "besseli(1, x) < besseli(0, x)", "besseli(1, x) < 0.999999*besseli(0, x)", "x > 0"),
    ("Neighbourhood", "sqrt(x)*besselj(1, x) <= 0.83", "sqrt(x)*besselj(1, x) <= 0.82", "x > 0"),
    ("Neighbourhood", "diff(digamma(x), x) < 1/x + 1/x^2", "diff(digamma(x), x) < 1/x + 0.999/x^2", "x > 0"),
    ("Telescoping", "sum(1/(n + k), k, 1, n) < log(2)", "sum(1/(n + k), k, 1, n) < 0.69", "n in Z", "n >= 1"),
    ("Evaluate", "4*atan(1/5) - atan(1/239) == pi/4", "4*atan(1/5) - atan(1/238) == pi/4"),
    ("Evaluate", "atan(1) + atan(2) + atan(3) == pi", "atan(1) + atan(2) + atan(3) == 0"),
    ("Evaluate", "gamma(1/3)*gamma(2/3) == 2*pi/sqrt(3)", "gamma(1/3)*gamma(5/3) == 2*pi/sqrt(3)"),
    ("Least", "sum(1/k, k, 1, n) <= 1 + log(n)", "sum(1/k, k, 1, n) <= 12", "n in Z", "n >= 1"),
    ("Increasing", "a^a*b^b*c^c >= (a*b*c)^((a + b + c)/3)", "a^a*b^b*c^c >= a*b*c*1.01", "a > 0", "b > 0", "c > 0"),
    ("Lemma", "C*N^(-a) <= r", "C*N^(-a) < r", "0 < r <= 1", "a > 0", "C > 0", "N == ceil((C/r)^(1/a))"),
    ("Lemma", "2^k <= x < 2^(k + 1)", "2^k <= x < 1.99*2^k", "x >= 1", "k == floor(log2(x))"),
    ("KnownSeries", "sum(exp(-a*k), k, 1, oo) < 1/a", "sum(exp(-a*k), k, 0, oo) < 1/a", "a > 0"),
    ("Telescoping", "sum(1/(k*(k + 2)), k, 1, oo) == 3/4", "sum(1/(k*(k + 2)), k, 2, oo) == 3/4"),
    (
        "Termwise",
        "integral(sqrt(1 - m*sin(t)^2), t, 0, pi/2) <= pi/2",
        "integral(sqrt(1 - m*sin(t)^2), t, 0, pi/2) <= 1.5",
        "0 < m < 1",
    ),
    ("Dominated", "integral(exp(-t)/(t + x), t, 0, oo) < 1/x", "integral(exp(-t)/(t + x), t, 0, oo) < 0.5/x", "x > 0"),
    ("MeanValue", "abs(tanh(x) - tanh(y)) <= abs(x - y)", "abs(tanh(x) - tanh(y)) <= 0.999*abs(x - y)"),
    ("MeanValue", "log(1 - p + p*exp(t)) <= p*t + t^2/8", "log(1 - p + p*exp(t)) <= p*t + t^2/8.01", "0 <= p <= 1"),
    ("MeanValue", "a*log(a/b) >= a - b", "a*log(a/b) > a - b", "a > 0", "b > 0"),
    ("MeanValue", "exp(-n*t^2) <= d", "exp(-n*t^2) <= d/2", "t > 0", "0 < d < 1", "n in Z", "n >= log(1/d)/t^2"),
    ("Polynomial", "(a*x + b*y)^2 <= (a^2 + b^2)*(x^2 + y^2) + (a - x)^2", "(a*x + b*y)^2 < (a^2 + b^2)*(x^2 + y^2)"),
    ("Polynomial", "L*2*R/ceil(2*L*R/d) <= d", "L*2*R/ceil(2*L*R/d) < d", "L > 0", "R > 0", "d > 0"),
    (
        "Cones",
        "a^3 + b^3 + c^3 + d^3 >= a*b*(c + d) + c*d*(a + b)",
        "a^3 + b^3 + c^3 + d^3 > a*b*(c + d) + c*d*(a + b)",
        "a, b, c, d > 0",
    ),
    ("Cones", "1/a + 1/b + 1/c >= 3", "1/a + 1/b + 1/c >= 3.001", "a, b, c > 0", "a^2 + b^2 + c^2 == 3"),
    ("Sieve", f"{WAVES} <= 2.62", f"{WAVES} <= 2.6", *(f"0 <= {x} <= 2" for x in "xyzw")),
    ("Bowl", "cos(x) + cos(y) + atan(x*y)/2 <= 2", "cos(x) + cos(y) + atan(x*y)/2 < 2", "abs(x) <= 1", "abs(y) <= 1"),
    ("Least", "sum(1/k, k, 1, n) <= 1 + log(n)", "sum(1/k, k, 1, n) <= 0.6 + log(n)", "n in Z", "n >= 1"),
    ("Least", "sum(k^3, k, 1, n) == (n*(n + 1)/2)^2", "sum(k^3, k, 1, n) == n^2*(n + 1)/2", "n in Z", "n >= 0"),
    ("SplitRange", "sum(1/k^2, k, 1, n) <= 1.645", "sum(1/k^2, k, 1, n) <= 1.6", "n in Z", "n >= 1"),
    ("Eventually", "sum(1/k^2, k, n + 1, oo) <= 1/n", "sum(1/k^2, k, n + 1, oo) <= 1/(n + 1)", "n in Z", "n >= 1"),
    ("Antiderivative", "integral(t*exp(-a*t), t, 0, oo) == 1/a^2", "integral(t*exp(-a*t), t, 0, oo) <= 1/a", "a > 0"),
    ("ChangeVariable", "cos(x) == 1 - 2*sin(x/2)^2", "cos(x) == 1 - sin(x/2)^2"),
    ("Lemma", "x*sin(n*x)^2 <= exp(x - 1)", "x*sin(n*x)^2 <= exp(x - 1.01)", "x > 0"),
    ("Differentiate", "diff(x*sigmoid(x), x) <= 1.1", "diff(x*sigmoid(x), x) <= 1.099"),
    ("Branch", "log(exp(x) + exp(y)) <= max(x, y) + log(2)", "log(exp(x) + exp(y)) <= max(x, y) + 0.69"),
]


@pytest.mark.parametrize(("rule", "true", "false", "givens"), [(*pair[:3], pair[3:]) for pair in PAIRS])
def test_a_method_and_its_false_neighbour(rule, true, false, givens, monkeypatch):
    if rule == "Cones":
        # Z3 can prove these too, and which is first depends on the clock.
        monkeypatch.setattr(smt, "ask_z3", lambda *args, **options: Z3Answer(None))
    proved = decision(true, *givens, effort=7)
    assert proved.verdict == "proved"
    assert rule in {type(step).__name__ for step in proved.steps}
    assert decision(false, *givens, effort=7).verdict == "refuted"

    # With nothing remembered, the kernel accepts the certificate on its own.
    stored = certificate.encode(statement(true, *givens), proved.evidence)
    cases._cases.clear()
    fresh = statement(true, *givens)
    assert decide(fresh, certificate.decode(fresh, stored)).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("a^2*b + b^2*c + c^2*a + a*b*c <= 4", "a + b + c == 3"),
        ("a^2 + b^2 + c^2 >= 3", "3 == a*b + b*c + c*a"),
        ("a*b + b*c + c*a >= 9", "a*b*c == a + b + c"),
    ],
)
def test_an_equation_makes_a_polynomial_homogeneous_in_one_step(claim, given):
    rules = {type(step).__name__ for step in decision(claim, "a, b, c > 0", given).steps}
    assert {"Combine", "Cones"} <= rules <= {"Combine", "Cones", "Simplify", "Evident"}
    assert decision(claim.replace("=", ""), "a, b, c > 0", given).verdict == "refuted"


@pytest.mark.parametrize("given", ["x^2 + y^2 == 5", "x^3 + y^3 == -7", "y^2 == 1 - x^2", "x*y^4 == 2"])
def test_samples_meet_an_equation_that_gives_a_power(given):
    region = Region(case(given), frozenset())
    samples = region.feasible(region.sample(40, Random(0), 1))
    assert samples.count > 10
    assert all(value.contains(0) for value in samples.values(region.case.facts[0].args[0]))
    assert any(value < 0 for value in samples.variables[region.slots[-1].x]) or given.startswith("x*")


def test_roots_are_bounded_by_rational_functions():
    terms = " + ".join(f"{a}/sqrt({a}^2 + 8*{b}*{c})" for a, b, c in ("abc", "bca", "cab"))
    assert decision(f"{terms} >= 1", "a, b, c > 0", effort=7).verdict == "proved"
    assert decision(f"{terms} > 1", "a, b, c > 0").verdict == "refuted"


@pytest.mark.parametrize(
    ("wave", "signs", "facts"),
    [
        ("cos(x)", {1}, ["-pi/2 < x < pi/2"]),
        ("cos(x)", {0, 1}, ["0 < x <= pi/2"]),
        ("cos(x)", {-1, 0, 1}, ["0 < x < 1.5708"]),
        ("sin(2*x)", {-1}, ["pi/2 < x < pi"]),
        ("sin(x)", {-1, 0, 1}, ["0 < x < 2*pi"]),
    ],
)
def test_a_wave_keeps_its_sign_between_exact_zeros(wave, signs, facts):
    assert case(*facts).signs(term(wave)) == signs
