"""Vectors, expectations and probabilities."""

import mpmath
import pytest

from lemmacheck.reports import latex
from lemmacheck.reports.mathml import to_mathml
from lemmacheck.verify import Claim, InputError, check, evaluate, prove
from lemmacheck.verify.trusted.syntax.declarations import scope_of
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.printing import to_latex, to_text

NORMAL = "X ~ normal(0, 1)"


@pytest.mark.parametrize(
    ("given", "true", "false"),
    [
        (["x, y in R^2"], "dot(x, y) <= norm(x)*norm(y)", "dot(x, y) < norm(x)*norm(y)"),
        (["x in R^3"], "norm(x, oo) <= norm(x, 1)", "norm(x, 1) <= 2*norm(x, oo)"),
        (["x, y in R^3"], "|x + y|^2 <= 2*|x|^2 + 2*|y|^2", "|x + y|^2 <= |x|^2 + |y|^2"),
        (["x in R^3"], "sum(x[i]^2, i, 1, 3) == dot(x, x)", "sum(x[i]^2, i, 1, 2) == dot(x, x)"),
        (["x in R^2", "x != 0"], "norm(-2*x/4) > 0", "x[1] != 0"),
        (["x in R^2", "x == vector(3, 4)"], "norm(x) == 5", "norm(x, 1) == 5"),
        (["x in R^2", "i in Z", "1 <= i <= 2"], "x[i] <= norm(x)", "x[i] <= x[1]"),
        ([NORMAL], "E[exp(tX)] <= exp(t^2/2)", "E[exp(tX)] <= exp(0.49*t^2)"),
        ([NORMAL, "t >= 0"], "P[X >= t] <= exp(-t^2/2)/2", "P[X >= t] <= exp(-t^2)/2"),
        (["X ~ normal(mu, s^2)"], "E[(X - mu)^4] == 3*s^4", "E[X^2] == s^2"),
        (["X ~ uniform(a, b)"], "E[X^2] - E[X]^2 == (b - a)^2/12", "E[X] >= 0"),
        (["X ~ bernoulli(p)"], "E[(X - p)^2] <= 1/4", "E[(X - p)^2] < 1/4"),
        (["X, Y ~ rademacher"], "P[X + Y == 0] == 1/2", "E[X*Y] == E[X*X]"),
        (["X ~ bernoulli(p)", "p == 1"], "E[1/X] == 1", "E[1/X] == 0"),
    ],
)
def test_a_true_claim_and_a_nearby_false_one(given, true, false):
    record = check([Claim("true", show=true, given=given), Claim("false", show=false, given=given)], jobs=1)
    assert [result.verdict for result in record.claims] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("E[1/X] >= 0", ["X ~ bernoulli(1/2)"]),
        ("E[X/a] == 0", [NORMAL]),
        ("E[X*log(a)] == 0", [NORMAL]),
        ("P[X > log(a) - log(a)] == 1/2", [NORMAL]),
        ("E[X] >= 0", ["X ~ uniform(1, 0)"]),
        ("E[X] >= 0", ["X ~ bernoulli(2)"]),
        ("x[i] == x[i]", ["x in R^2", "i in Z"]),
    ],
)
def test_notation_hides_nothing_undefined(show, given):
    assert prove(show, given).verdict == "ill-posed"


LAWS = {
    "X ~ normal(1/2, (3/2)^2)": (lambda x: mpmath.npdf(x, 0.5, 1.5), [-30, -2, -1, 0, 0.5, 1, 2, 30]),
    "X ~ uniform(-1, 2)": (lambda x: mpmath.mpf(1) / 3, [-1, 0, 0.5, 1, 2]),
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize(
    ("text", "body"),
    [
        ("E[(X - 2)^5/3 - X]", lambda x: (x - 2) ** 5 / 3 - x),
        ("E[exp(1 - X/2)*e^(X/4)]", lambda x: mpmath.exp(1 - x / 4)),
        ("E[X^3*exp(-X/2)]", lambda x: x**3 * mpmath.exp(-x / 2)),
        ("E[1/(1 + X^2)]", lambda x: 1 / (1 + x**2)),
        ("P[2*X > 1]", lambda x: int(x > 0.5)),
        ("P[0 < X < 1]", lambda x: int(0 < x < 1)),
        ("P[1 < X < 0]", lambda x: 0),
        ("P[|X| >= 1]", lambda x: int(abs(x) >= 1)),
        ("P[|X| >= -1]", lambda x: 1),
        ("P[3*|X - 1| <= 3 or X < 1/2]", lambda x: int(x < 2)),
        ("P[not (X > 0 and X > 1)]", lambda x: int(x < 1)),
    ],
)
def test_values_against_quadrature(law, text, body):
    density, knots = LAWS[law]
    value = evaluate(to_text(meaning(parse_term(text, scope_of([law])))), digits=12)
    expected = mpmath.quad(lambda x: body(x) * density(x), knots)
    assert float(value.lower) == pytest.approx(float(expected), abs=1e-8)


@pytest.mark.parametrize(
    "text",
    [
        "x in R^3",
        "X ~ normal(0, 1)",
        "norm(x - 2*y, 1) <= dot(x, vector(1, a, 0)) + x[2]",
        "x != y",
        "sum(x[i]*y[i], i, 1, 3) >= 0",
        "a > 0 or b > 0 implies E[exp(a*X)] >= P[X > a]",
    ],
)
def test_notation_prints_as_it_was_written(text):
    scope = scope_of([f"x in R^3 and y in R^3 and {NORMAL}"])
    written = parse_condition(text, scope)
    assert to_text(written) == text
    pieces = latex.pieces(to_latex(written))
    assert pieces
    assert all(map(to_mathml, pieces))


@pytest.mark.parametrize(
    ("show", "given", "complaint"),
    [
        ("norm(x) >= 0", ["x in R^(d + 1)"], "a size must be"),
        ("norm(x) >= 0", [], "declare vectors in a given"),
        ("dot(x, y) >= 0", ["x in R^2", "y in R^3"], "size 2 and a vector of size 3"),
        ("x*x >= 0", ["x in R^2"], "write dot"),
        ("sin(x) <= 1", ["x in R^2"], "a vector stands where a number should"),
        ("x <= 0", ["x in R^2"], "only be equal or not"),
        ("x[0] >= 0", ["x in R^2"], "numbered 1 to 2"),
        ("a[1] >= 0", [], "a is not a vector"),
        ("x in R^3", ["x in R^2"], "cannot be declared here"),
        ("E[Y] == 0", [NORMAL], "holds no random variable"),
        ("E(X) == 0", [NORMAL], "square brackets"),
        ("E[X] == 0", ["X ~ normal(0, 2)"], "variance or the standard deviation"),
        ("E[X] == 0", ["X ~ cauchy(0, 1)"], "unknown law"),
        ("E[X] == 0", [NORMAL, "X ~ rademacher"], "X has a meaning already"),
        ("E[Y] == 0", [NORMAL, "Y ~ normal(X, 1)"], "X is random"),
    ],
)
def test_mistakes(show, given, complaint):
    with pytest.raises(InputError, match=complaint):
        prove(show, given)
