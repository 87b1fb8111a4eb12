"""Claims that rest on periods, whole powers, known series, special functions or many facts, each with a false twin."""

import pytest
from samples import decision, verdict

from lemmacheck.verify import Claim, InputError, Paper, check

WHOLE = ["n in Z", "n >= 0"]
POSITIVE = ["a > 0", "b > 0", "c > 0"]
SHARES = [f"0 <= x{k} <= M" for k in range(7)]
SQUARES, TOTAL = (" + ".join(f"x{k}{power}" for k in range(7)) for power in ("^2", ""))
CYCLE = [f"x{k} + x{(k + 1) % 12} - x{(k + 3) % 12} <= x{(k + 2) % 12}/2 + 1" for k in range(12)]

# In each claim, [true|false] marks the place where its twin differs.
TWINS = [
    ("sqrt(a/(a + b)) + sqrt(b/(b + c)) + sqrt(c/(c + a)) <= [3|2.99]/sqrt(2)", POSITIVE),
    (
        "sqrt(a + b - c) + sqrt(b + c - a) + sqrt(c + a - b) [<=|<] sqrt(a) + sqrt(b) + sqrt(c)",
        ["a + b > c", "b + c > a", "c + a > b"],
    ),
    ("a*b*c >= [8|9]", [*POSITIVE, "1/(1 + a) + 1/(1 + b) + 1/(1 + c) == 1"]),
    ("(x + y)^p <= x^p + y^p", ["x >= 0", "y >= 0", "0 <= p <= [1|2]"]),
    ("x^(1 - s) < gamma(x + 1)/gamma(x + s)", ["x > 0", "0 < s < [1|2]"]),
    ("sin([n|n/2]*pi) == 0", ["n in Z"]),
    ("cos(x + [2|3]*pi*n) == cos(x)", ["n in Z"]),
    ("cos(n*pi) == (-1)^[n|(n + 1)]", ["n in Z"]),
    ("x^([2|3]*n) > 0", ["n in Z", "x != 0"]),
    ("(x*y)^n == x^n*[y|abs(y)]^n", WHOLE),
    ("binomial(n, k) <= [2|1.9]^n", [*WHOLE, "k in Z", "0 <= k <= n"]),
    ("integral(1/t, t, -2, -1) == [-|]log(2)", []),
    ("integral(t^2*exp(-t), t, b, a) == [|-]gammainc_upper(3, b) [-|+] gammainc_upper(3, a)", ["a > 0", "b > 0"]),
    ("sum(x^k, k, [0|1], oo) == 1/(1 - x)", ["-1 < x < 1"]),
    ("sum(x^k/factorial(k), k, [1|2], oo) == exp(x) - 1", []),
    ("sum(binomial(n, k)*x^k*y^(n - k), k, 0, n) == (x [+|-] y)^n", WHOLE),
    ("diff(sum(x^k, k, 0, [3|4]), x) == 1 + 2*x + 3*x^2", []),
    ("atan(x) > [8|8.1]*x*S/(3*S + sqrt(75 + 80*x^2))", ["0 < x <= 1", "S > 0", "S^2 == 3"]),
    ("sin(x)*cos(x) < tanh([x|0.9*x])", ["x > 0"]),
    ("exp(x)*expint(1, x) < log(1 + [1|0.9]/x)", ["x > 0"]),
    ("gammainc_upper(a + 1, x) == [a|(a + 1)]*gammainc_upper(a, x) + x^a*exp(-x)", ["a > 0", "x > 0"]),
    ("betainc(a, b, x) + betainc([b, a|a, b], 1 - x) == 1", ["a > 0", "b > 0", "0 <= x <= 1"]),
    ("polygamma(1, x) < 1/x + [1|0.9]/x^2", ["x > 0"]),
    ("besselk(nu + 1, x) [-|+] besselk(nu - 1, x) == 2*nu/x*besselk(nu, x)", ["x > 0"]),
    ("Phiinv(1 - d) <= sqrt([2|1.5]*log(1/d))", ["0 < d < 1/2"]),
    ("ellipk(m) > log([4|4.1]/sqrt(1 - m))", ["0 < m < 1"]),
    ("chebyshevt([n|n + 1], cos(t)) == cos(n*t)", WHOLE),
    ("legendre(4, x)^2 > [1|1.1]*legendre(3, x)*legendre(5, x)", ["-1 < x < 1"]),
    (f"{SQUARES} <= [1|0.9]*M*({TOTAL})", SHARES),
    (" + ".join(f"x{k}" for k in range(12)) + " <= [24|23]", CYCLE),
    ("a/sqrt(b + c) + b/sqrt(c + a) + c/sqrt(a + b) >= sqrt([3|3.01]*(a + b + c)/2)", POSITIVE),
    ("sqrt(2*a/(a + b)) + sqrt(2*b/(b + c)) + sqrt(2*c/(c + a)) <= [3|2.999]", POSITIVE),
    (
        "1/(a^2 + b^2) + 1/(b^2 + c^2) + 1/(c^2 + a^2) >= [5|5.01]/2",
        ["a >= 0", "b >= 0", "c >= 0", "a*b + b*c + c*a == 1"],
    ),
    ("tan(a) + tan(b) + tan(c) >= [3|3.01]*sqrt(3)", [*(f"0 < {x} < pi/2" for x in "abc"), "a + b + c == pi"]),
    ("[1|1.01]/(x + n) < exp(x)*expint(n, x)", ["x > 0", "n >= 1"]),
    ("x^(1 - a)*exp(x)*integral(t^(a - 1)*exp(-t), t, x, oo) < (x + 1)/(x + [2|2.1] - a)", ["x > 0", "a < 1"]),
    ("gamma(x)*gamma([1|2] - x) == pi/sin(pi*x)", ["0 < x < 1"]),
    ("gamma(x)*gamma(x + 1/2) == 2^([1|2] - 2*x)*sqrt(pi)*gamma(2*x)", ["x > 0"]),
    ("besseli(nu, x) > 0", ["x > 0", "nu >= -[1|1.5]"]),
    ("integral(integral(s*t, s, 0, t), t, 0, x) == x^4/[8|6]", []),
    ("integral(sin(t)^(n + 1), t, 0, pi) [<=|>=] integral(sin(t)^n, t, 0, pi)", WHOLE),
    ("integral(exp(sin(t + d)), t, 0, x) == integral(exp(sin(t)), t, [d|0], x + d)", []),
    ("sum(k*binomial(n, k)*p^k*(1 - p)^(n - k), k, 0, n) == n*[p|p^2]", [*WHOLE, "0 < p < 1"]),
    ("sum(binomial(n, k), k, 0, d) <= ([e|2]*n/d)^d", ["n in Z", "d in Z", "1 <= d <= n"]),
    ("atan(tan(x)) == x", ["[-1.5|1.6] <= x <= [1.5|2]"]),
    ("asin(sin(x)) == x", ["-pi/2 <= x <= [pi/2|2]"]),
    ("acos(x) == asin(sqrt(1 - x^2))", ["[0|-1/9] <= x <= 1"]),
    ("x^y <= x^z", ["0 <= x <= [1|2]", "0 <= z <= y"]),
    ("x == y", ["exp(x) == exp([y|2*y])"]),
    ("tan(x) + tan(y) < [1|0.9]*tan(x + y)", ["x > 0", "y > 0", "x + y < pi/2"]),
    ("integral(t^n, t, a, b) == (b^(n + 1) - [a|abs(a)]^(n + 1))/(n + 1)", WHOLE),
    ("integral(exp(l*t - t^2/(2*s^2)), t, -oo, oo) == s*sqrt(2*pi)*exp(l^2*s^2/[2|3])", ["s > 0"]),
    (
        " + ".join(f"{x}/(4 + {x}^2)" for x in "abcdg") + " <= [1|0.99]",
        ["a, b, c, d, g > 0", " + ".join(f"1/(4 + {x})" for x in "abcdg") + " == 1"],
    ),
    ("a*b <= [1|0.99]*A^(1/p)*B^(1/q)*(a^p/(p*A) + b^q/(q*B))", ["a, b, A, B > 0", "p > 1", "1/p + 1/q == 1"]),
    ("besselk(nu, x) < besselk(nu + 1, x)", ["x > 0", "nu >= [0|-1]"]),
    ("abs(exp(x) - sum(x^k/factorial(k), k, 0, n)) <= [2|1]*abs(x)^(n + 1)/factorial(n + 1)", [*WHOLE, "abs(x) <= 1"]),
    ("sum((-1)^k*x^(2*k + 1)/(2*k + 1), k, [0|1], oo) == atan(x)", ["0 < x <= 1"]),
    ("gamma(x + s) <= [1|0.99]*x^s*gamma(x)", ["x > 0", "0 < s < 1"]),
    ("besselj(nu, x) > 0", ["0 < x <= [nu|nu + 3]", "nu > 0"]),
    ("besseli(nu, x) > [1|1.01]*(x/2)^nu/gamma(nu + 1)", ["x > 0", "nu > 0"]),
    ("gammainc_lower(a, x)/gamma(a) <= [1|0.5]*(1 - exp(-x))^a", ["x > 0", "a > 1"]),
    ("a*p + b*q + c*r + d*s <= [1|0.9]", ["a^2 + b^2 + c^2 + d^2 <= 1", "p^2 + q^2 + r^2 + s^2 <= 1"]),
]


def twin(text, which):
    head, *marked = text.split("[")
    return head + "".join(part.split("]")[0].split("|")[which] + part.split("]")[1] for part in marked)


@pytest.mark.parametrize(("text", "givens"), TWINS, ids=[text[:40] for text, _ in TWINS])
def test_a_claim_is_proved_and_its_twin_refuted(text, givens):
    assert verdict(*(twin(each, 0) for each in (text, *givens))) == "proved"
    assert verdict(*(twin(each, 1) for each in (text, *givens))) == "refuted"


@pytest.mark.parametrize(
    ("show", "givens"),
    [("gammainc_upper(0, x) > 0", ["x >= 0"]), ("legendre(n, 1) == 1", ["n >= 0"]), ("ellipk(m) > 0", ["0 <= m <= 1"])],
)
def test_a_special_function_outside_its_domain_is_ill_posed(show, givens):
    assert decision(show, *givens).verdict == "ill-posed"


def checked(show, given=(), **tables):
    return check(Paper(claims=[Claim(id="c", show=show, given=list(given))], **tables), jobs=1).claims[0].verdict


def test_a_files_own_beta_and_phi_come_first():
    assert checked("beta(1, 2) + Phi(0) == 10", define={"beta(a, b)": "a + b", "Phi(x)": "7"}) == "proved"
    assert checked("beta*(1 - beta) <= Phi/4", ["0 < beta < 1", "Phi >= 1"]) == "proved"
    assert checked("Phi(0) == 1/2", functions={"Phi": []}) == "refuted"
    assert checked("Phi(0) == beta(1, 2)") == "proved"


@pytest.mark.parametrize(
    ("show", "complaint"),
    [
        ("beta(1 - beta) <= 1/4", "not a function of one argument"),
        ("Phi(1 + x) >= Phi", "both a variable and a function"),
        ("Φ(x) <= 1", "two ways"),
        (r"$\Phi(x) \le 1$", "two ways"),
    ],
)
def test_a_product_is_not_taken_for_a_special_function(show, complaint):
    with pytest.raises(InputError, match=complaint):
        checked(show)
