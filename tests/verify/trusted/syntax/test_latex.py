"""LaTeX gives the tree that its plain spelling gives, or is refused."""

import pytest

from lemmacheck.verify import Claim, InputError, Paper, check, evaluate, prove
from lemmacheck.verify.trusted.claims.parse import read_paper, read_scope
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.printing import to_latex
from lemmacheck.verify.trusted.written.tree import Symbol, number, vector_of

SCOPE = {
    **read_scope({"g(x)": "x^2", "gelu(x)": "x", "R_d": "d + 1"}, {"u": []})[0],
    "v": Symbol("v", vector_of(number(2))),
}

TERMS = [
    (r"\frac{2RL}{\sqrt{r}\delta}\cdot\max(R,L)", "(2*R*L)/(sqrt(r)*delta)*max(R, L)"),
    (r"\max\{a,b\}", "max(a, b)"),
    (r"\min\left\{1, \frac1x\right\}", "min(1, 1/x)"),
    (r"C_1 + g_{k} + 5", "C1 + g(k) + 5"),
    (r"C_1 + {h}_{k} + 5", "C1 + h_k + 5"),
    (r"\sqrt{d \log n}", "sqrt(d*log(n))"),
    (r"a(b+c)", "a*(b + c)"),
    (r"r(1-r)", "r*(1 - r)"),
    (r"g(1-r)", "g(1 - r)"),
    (r"\gamma(1-\gamma)", "gamma*(1 - gamma)"),
    (r"e^{-x^2/2}", "e^(-x^2/2)"),
    (r"\sqrt{2\pi n}", "sqrt(2*pi*n)"),
    (r"\Gamma(x+1)", "gamma(x + 1)"),
    (r"\Gamma\left(\tfrac d2+1\right)^{1/d}", "gamma(d/2 + 1)^(1/d)"),
    (r"\bigl(1+x\bigr)\mathrm{e}^x", "(1 + x)*e^x"),
    (r"{a+1 \over b}", "(a + 1)/b"),
    (r"{n \choose k}", "binomial(n, k)"),
    (r"x^23", "x^2*3"),
    (r"x^2y", "x^2*y"),
    (r"x_12^n", "x1*2^n"),
    (r"n2^n", "n*2^n"),
    (r"\log(x) y", "log(x)*y"),
    (r"\log(1/\delta)/n", "log(1/delta)/n"),
    (r"\log n + 1", "log(n) + 1"),
    (r"\sin x \cos x", "sin(x)*cos(x)"),
    (r"\sin 2\pi x", "sin(2*pi*x)"),
    (r"\log^2 n", "log(n)^2"),
    (r"\log x^2", "log(x^2)"),
    (r"\log n!", "log(n!)"),
    (r"\log\log n", "log(log(n))"),
    (r"n/\log n", "n/log(n)"),
    (r"\log_2 n + \log_{10} n + \log_b n", "log2(n) + log10(n) + log(n)/log(b)"),
    (r"\exp\left(-\frac{t^2}{2\sigma^2}\right)", "exp(-(t^2/(2*sigma^2)))"),
    (r"\exp\{x\}", "exp(x)"),
    (r"\binom nk", "binomial(n, k)"),
    (r"\left|x - |y|\right|", "abs(x - abs(y))"),
    (r"\big||x|-|y|\big|", "abs(abs(x) - abs(y))"),
    (r"|x||y| + 2|z|", "abs(x)*abs(y) + 2*abs(z)"),
    (r"\frac{x}{x}", "x/x"),
    (r"\varepsilon_0 + \epsilon_{0}", "epsilon0 + epsilon0"),
    (r"\lceil x\rceil - \left\lfloor \tfrac12 \right\rfloor", "ceil(x) - floor(1/2)"),
    (r"\sqrt2x", "sqrt(2)*x"),
    (r"\sqrt[4]{x}", "x^(1/4)"),
    (r"0.1 + 1\,000 + 2 \times 10^{-3}", "0.1 + 1000 + 2*10^(-3)"),
    (r"-2^2", "-4"),
    (r"\sum_{k=1}^n k^2 + 1", "sum(k^2, k, 1, n) + 1"),
    (r"\sum\limits_{k \ge 1} \frac{1}{k^2}", "sum(1/k^2, k, 1, oo)"),
    (r"\sum_{k=0}^{n} u_k u_{k+1}", "sum(u(k)*u(k + 1), k, 0, n)"),
    (r"\prod_{k=1}^n (1+x/k)", "product(1 + x/k, k, 1, n)"),
    (r"\int_0^\infty e^{-t^2}\,\mathrm{d}t", "integral(e^(-t^2), t, 0, oo)"),
    (r"\int_0^1 \sin x dx + 1", "integral(sin(x), x, 0, 1) + 1"),
    (r"\int_0^1 \frac{dx}{1+x} + 1", "integral(1/(1 + x), x, 0, 1) + 1"),
    (r"\int_0^1 d x^{d-1} \, dx", "integral(d*x^(d - 1), x, 0, 1)"),
    (r"\int_0^1\int_0^y xy\,dx\,dy", "integral(integral(x*y, x, 0, y), y, 0, 1)"),
    (r"\frac{d}{dx} \sin x + g'(x)", "diff(sin(x), x) + diff(g(x), x)"),
    (r"\begin{cases} x, & \text{if } x > 0, \\ 0 & \text{otherwise.} \end{cases}", "piecewise(x, x > 0, 0)"),
    (r"\operatorname{erf}(x) + \mathrm{ReLU}(x) + \operatorname{gelu}(x) + gelu(y)", "erf(x)+relu(x)+gelu(x)+gelu(y)"),
    (r"R_d \cdot \hat{x}' \, x_{\max}", "R_d*xhat'*x_max"),
    (r"\|v\|_1 + \langle v, v \rangle + v_2", "norm(v, 1) + dot(v, v) + v[2]"),
    (r"\Gamma^2(n+1) + \operatorname{sgn} x", "gamma(n + 1)^2 + sign(x)"),
    (r"\int_0^1 x^{\prime}\,{\rm d}t + \frac{d+1}{dn}", "integral(x', t, 0, 1) + (d + 1)/(d*n)"),
    (r"x^2_1 + u^{n+1}_{k} y", "x1^2 + u(k)^(n + 1)*y"),
    (r"n!\,m!", "n!*m!"),
    (r"a\!b", "a*b"),
]
CONDITIONS = [
    (r"$0<a\le b$", "0 < a <= b"),
    (r"$$x \neq 0.$$", "x != 0"),
    (r"$n!=6$", "factorial(n) == 6"),
    (r"$a, b > 0$", "a > 0 and b > 0"),
    (r"$x > 0$ and $y \in [0, \infty)$", "x > 0 and y in [0, oo)"),
    (r"$x > 0 \text{ or } \lnot (y \geq 1)$", "x > 0 or not y >= 1"),
    (r"$n \in \mathbb Z_{\ge 1}$", "n in Z and n >= 1"),
    (r"$k \in \{1, 2, \dots, n\}$", "k in Z and 1 <= k <= n"),
    (r"$a \overset{(i)}{\le} b$", "a <= b"),
]
TWO_READINGS = [
    *("2^10", r"\sum_{k=1}^25 k", r"\log_16 x", "x^{(k)}", "h^{-1}(y)", "h(x_1)", "u_n(x)", r"\sin{x}^2"),
    *(r"\int_0^1 x\,d\mu(x)", r"\prod_{k=1}^n k\,x", r"\log\Gamma(x) y", r"\Gamma^{-1}(x+1)"),
    *(r"1/2x", r"a/bc", r"1/2\sqrt{n}", r"\log n/n", r"\sin x/2", r"\sin^{-1} x", r"\log(1+x)^2", r"\log(n+1)!"),
    *(r"\log n \sqrt{n}", r"\sin x\,y", r"\cos x (1+x)", r"\sin x e^x", r"2\frac12", r"f(x)", r"f^2(x)", r"g^2(x)"),
    *(r"\pi(x)", r"{a+b}^2", r"{ab}^2", r"2{a+b}", r"1-{a+b}", r"\log{n+1}", r"[x]", r"\{x\}", r"|x-2|y|-1|", "2 3"),
    *("1e-3", "x2", "log(x)", r"\prod_{k=1}^n k \cdot x", r"\sum_{k=1}^n k / \sum_{k=1}^n k^2", r"\frac{dy}{dx}"),
    *(r"\int_0^1 dx\, x", r"\int_0^1 x\,dx\,dy", r"\frac{d}{dx} x \sin x", r"\log 2/\log 3"),
]
UNREAD = [
    *(r"\operatorname{tr} x", r"\mathrm{ReLU} x", r"1 \text{ always}", r"2\mathrm{i}", r"\int_0^1 dx \int_0^1 xy dy"),
    *(r"x \pm 1", r"1 + \dots + n", r"\foo x", r"e^-x", r"x^2^3", r"x_{n+1}", r"\sum_{i=1}^n x_i", r"R_n", r"x_{2n}"),
    *(
        r"\sum_{k=1}^n k + k^2",
        r"\int x\,dx",
        r"\int_0^1 x",
        r"\arg\max_x x",
        r"x \quad y",
        r"x & y",
        r"x \\ y",
        "(x",
        "x)",
    ),
    *(r"\phi + \varphi", r"\lg n", r"n!!", r"x \text{ for large } x", r"\left. x \right|", "x % y", "", "{" * 500),
    *(r"\mathrm{Var}(x+1)", r"\mathbf{x}", r"1{,}000", r"\lim_{n} n", r"\frac{1}", r"\sin" * 500, "x\0", r"\cot(" * 40),
]


@pytest.mark.parametrize(("latex", "plain"), TERMS)
def test_term(latex, plain):
    assert meaning(parse_term(f"${latex}$", SCOPE)) is meaning(parse_term(plain, SCOPE))


@pytest.mark.parametrize(("latex", "plain"), CONDITIONS)
def test_condition(latex, plain):
    assert meaning(parse_condition(latex)) is meaning(parse_condition(plain))


@pytest.mark.parametrize(("latex", "plain"), TERMS)
def test_what_the_report_shows_reads_back(latex, plain):
    tree = parse_term(plain, SCOPE)
    assert meaning(parse_term(f"${to_latex(tree)}$", SCOPE)) is meaning(tree)


@pytest.mark.parametrize("latex", TWO_READINGS)
def test_two_readings_are_both_shown(latex):
    with pytest.raises(FormulaError, match="two ways") as refusal:
        parse_term(f"${latex}$", SCOPE)
    assert " or " in refusal.value.suggestion


@pytest.mark.parametrize("latex", UNREAD, ids=lambda latex: repr(latex[:30]))
def test_nothing_is_dropped(latex):
    with pytest.raises(FormulaError):
        parse_term(f"${latex}$", SCOPE)


@pytest.mark.parametrize(
    ("show", "given", "phrase"),
    [
        (r"$f(x+y) \le f(2x)$", [], "define the function f"),
        (r"$f^2(x+y) \le 1$", [], "define the function f"),
        (r"$E[x+y] \le 1$", [], "define the function E"),
        (r"$\zeta(1-x) \le 1$", [r"$\zeta > 0$"], "two ways"),
        (r"$\sin x \le x, \quad x \ge 0$", [], "two ways"),
        (r"$xy \ge 0$", ["xy > 0"], r"did you mean x\*y"),
        (r"$\epsilon \ge 0$", ["eps > 0"], "did you mean"),
        (r"$n \ge 0$", [r"$n \in \mathbb{N}$"], "two ways"),
        (r"$x \approx 1$", [], "with a constant"),
        (r"$x > 0", [], "not closed"),
        (r"$x > 0$ if y", [], "outside the dollars"),
        ("$\frac{1}{2} > 0$", [], "single quotes"),
    ],
)
def test_refused_claim(show, given, phrase):
    with pytest.raises(InputError, match=phrase):
        read_paper(Paper([Claim("c", show=show, given=given)]))


def test_the_caret_points_into_the_latex():
    text = r"$\frac{1}{2} + \operatorname{foo}(x) > 0$"
    with pytest.raises(FormulaError, match="unknown function") as refusal:
        parse_condition(text)
    assert refusal.value.position == text.index(r"\operatorname")


def test_latex_goes_wherever_a_formula_does():
    claim = Claim(
        "c", show=r"$\sigma(x) \le C$", given=r"$x \in [0, 1]$", constant={"C": r"$\tfrac12$"}, witness={"x": "$1$"}
    )
    paper = Paper([claim], define={r"$\sigma(t)$": r"$\frac{r(t)}{2}$", "r(t)": "$t(2-t)$"})
    (result,) = check(paper, jobs=1).claims
    assert (result.verdict, result.best.closed_form) == ("proved", "1/2")


def test_an_odd_root_of_a_negative_number_is_real():
    assert evaluate(r"$\sqrt[3]{-8}$").digits == "-2"
    assert prove(r"$\sqrt[3]{x} \le \frac{x+2}{3}$", r"$x \ge 0$").verdict == "proved"
    assert prove(r"$\sqrt[3]{x} \le \frac{x+2}{3}$").verdict == "refuted"


def test_expectations():
    assert prove(r"$\mathbb{E}[X^2] = 1$", r"$X \sim \mathcal{N}(0, 1)$").verdict == "proved"
