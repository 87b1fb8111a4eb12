"""Sums, chance, vectors and matrices as authors write them give the tree of their plain spelling."""

import pytest

from lemmacheck.verify.trusted.syntax.declarations import scope_of
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.reading import parse_condition
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.printing import to_latex

SCOPE = scope_of(
    [
        *("x, y, thetastar, xhat in R^d", "A, B in R^(d x d)", "C in R^(m x d)", "n, k, T in Z", "a, b: Z -> R"),
        *("w: Z -> R^d", "h: (Z, Z) -> R", "g: R -> R", "f: R^d -> R", "F: (Z, R^d) -> R", "random(X, Y)"),
    ]
)
DECLARATIONS = [
    ([r"x, y \in \mathbb{R}^d"], ["x, y in R^d"]),
    ([r"\mathbf{x}, \bm{\theta}^\star \in \mathbb R^{d}"], ["x, thetastar in R^d"]),
    ([r"x \in \mathbb{R}^d", r"x' \in \mathbb{R}^d"], ["x, x' in R^d"]),
    ([r"A \in \mathbb{R}^{m \times n}"], ["A in R^(m x n)"]),
    ([r"A, B \in \mathbb{S}^d_{++}"], ["A, B in R^(d x d)"]),
    ([r"f\colon \mathbb{R}^d \to \mathbb{R}"], ["f: R^d -> R"]),
    ([r"g, h : \mathbb{Z} \times \mathbb{Z} \rightarrow \mathbb{R}"], ["g, h: (Z, Z) -> R"]),
    ([r"x : \mathbb{N} \to \mathbb{R}^d"], ["x: Z -> R^d"]),
    ([r"x_1, \dots, x_n \in \mathbb{R}^d"], ["x: Z -> R^d"]),
    ([r"a_i \in \mathbb{R} \quad \forall i \in [n]"], ["a: Z -> R"]),
    ([r"X, Y \text{ random}"], ["random(X, Y)"]),
    ([r"X \sim \mathrm{Poi}(\mu)", r"Y \sim \mathrm{Bin}(n, p)"], ["X ~ poisson(mu)", "Y ~ binomial(n, p)"]),
    ([r"X \sim \chi^2_k", r"Y \sim \operatorname{Exp}(r)"], ["X ~ chi2(k)", "Y ~ exponential(r)"]),
    ([r"X \sim \mathrm{Lap}(0, b)", r"Y \sim \mathcal{U}[0, 1]"], ["X ~ laplace(0, b)", "Y ~ uniform(0, 1)"]),
]
CONDITIONS = [
    (r"a_i \ge 0 \quad \forall i \in [n]", "a(i) >= 0 for i in 1..n"),
    (r"0 \le a_i \le 1, \quad i = 1, \dots, n", "0 <= a(i) <= 1 for i in 1..n"),
    (r"\forall i \in \{1, \ldots, n\}: a_i > 0", "a(i) > 0 for i in 1..n"),
    (r"a_1, \dots, a_n > 0", "a(i) > 0 for i in 1..n"),
    (
        r"w_{t+1} = w_t - \eta \nabla f(w_t) \text{ for all } t \ge 0",
        "w(t+1) == w(t) - eta*grad(f, w(t)) for t in 0..oo",
    ),
    (r"u^\top A u \ge 0, \ \forall u \in \mathbb{R}^d", "dot(u, A*u) >= 0 for u in R^d"),
    (r"f(x) \le f(u) \quad \forall u", "f(x) <= f(u) for u in R^d"),
    (r"g(t) > 0 \quad \forall t \in [0, 1]", "g(t) > 0 for t in [0, 1]"),
    (r"h_{ij} = h_{j,i} \quad \forall i, j \in [n]", "h(i, j) == h(j, i) for i in 1..n for j in 1..n"),
    (r"\mu I \preceq A \preceq L I", "psd(A - mu*identity(d)) and psd(L*identity(d) - A)"),
    (r"A \succ 0", "pd(A)"),
    (r"f \text{ is convex}", "convex(f)"),
    (r"\operatorname{smooth}(f, L)", "smooth(f, L)"),
    (r"X \perp Y", "independent(X, Y)"),
    (r"\nabla f(\theta^\star) = \mathbf{0}", "grad(f, thetastar) == 0"),
    (r"p > 0 \iff q > 0", "(p > 0 implies q > 0) and (q > 0 implies p > 0)"),
]
TERMS = [
    (r"\sum_{i\in[n]} a_i b_{i+1}", "sum(a(i)*b(i + 1), i, 1, n)"),
    (r"\sum_{1 \le i < j \le n} a_i a_j", "sum(sum(a(i)*a(j), j, i + 1, n), i, 1, n)"),
    (r"\sum_{i,j=1}^d A_{ij} x_i", "sum(sum(A[i, j]*x[i], j, 1, d), i, 1, d)"),
    (r"\sum_{i \ne k} a_i", "sum(a(i) for i in 1..n if i != k)"),
    (r"\sum_{\substack{i=1 \\ i \ne k}}^{T} a_i", "sum(a(i) for i in 1..T if i != k)"),
    (r"\sum_i x_i^2", "sum(x[i]^2, i, 1, d)"),
    (r"\max_{1\le i\le n} |a_i|", "max(abs(a(i)) for i in 1..n)"),
    (r"\min_{0 \le j < n} \|w^{(j)}\|_2^2", "min(norm(w(j))^2 for j in 0..n - 1)"),
    (r"\sup_{t>0} (pt - t^2)", "sup(p*t - t^2 for t in (0, oo))"),
    (r"\max_{\|u\| \le 1} \langle u, x \rangle", "sup(dot(u, x) for u in R^d if norm(u) <= 1)"),
    (r"\inf_{u \in \mathbb{R}^d : u \ne 0} f(u)", "inf(f(u) for u in R^d if u != 0)"),
    (r"\lim_{n \to \infty} (1 + t/n)^n", "limit((1 + t/n)^n, n, oo)"),
    (r"\lim_{t \to 0^+} t \log t", "limit((0 + 1/t)*log(0 + 1/t), t, oo)"),
    (r"\int_0^1 g''(t) g'(2t) \, dt + g^{(3)}(0)", "integral(g''(t)*g'(2*t), t, 0, 1) + g'''(0)"),
    (r"\mathbb{E}_X[X^2] + \mathbb{E} XY + \mathbf{E}|X|^2", "E[X^2] + E[X*Y] + E[abs(X)^2]"),
    (r"\mathbb{E}[Y \mid X] + \mathbb{E}\big[|Y| \,\big|\, X\big]", "E[Y given X] + E[abs(Y) given X]"),
    (r"\Pr(X \ge t) + \mathbb{P}\{X > 0, Y > 0\} + P(X > 1)", "P[X >= t] + P[X > 0 and Y > 0] + P[X > 1]"),
    (r"\operatorname{Var}(X) + \mathrm{Cov}(X, Y)", "Var[X] + (E[X*Y] - E[X]*E[Y])"),
    (r"\mathbb{1}\{X > t\} + \mathbf{1}_{\{X \le t\}}", "indicator(X > t) + indicator(X <= t)"),
    (r"x^\top A y + x^T x + x \cdot y", "dot(x, A*y) + dot(x, x) + dot(x, y)"),
    (
        r"\nabla f(x)^\top (y - x) + \nabla F_k(x)^\top y",
        "dot(grad(f, x), y - x) + dot(grad((F(k, u) for u in R^d), x), y)",
    ),
    (r"\det(I + xx^\top)", "det(identity(d) + outer(x, x))"),
    (r"\operatorname{tr}(A^{-1} C^\top C)", "trace(inverse(A)*transpose(C)*C)"),
    (r"\|x\|_A + \|\hat{\mathbf{x}}\|_{A^{-1}}^2", "sqrt(dot(x, A*x)) + dot(xhat, inverse(A)*xhat)"),
    (r"\|A\|_F^2 + \|A\|_{op} + \lVert C \rVert_2", "frobenius(A)^2 + opnorm(A) + opnorm(C)"),
    (r"\lambda_{\min}(A) + \lambda_{\mathrm{max}}(I_d - B)", "lambda_min(A) + lambda_max(identity(d) - B)"),
    (r"||x - \theta^*||_\infty + (Ax)_1 + w_{k,2}", "norm(x - thetastar, oo) + (A*x)[1] + w(k)[2]"),
    (r"\|\mathbf{\hat{x}} - \bm{\Hat x}\|", "norm(xhat - xhat)"),
    (r"(p - q)_+ + \gamma^T", "max(p - q, 0) + gamma^T"),
]
REFUSED = [
    *(
        r"\|A\|",
        r"\mathbb{E}_X[XY]",
        r"\mathbb{E}_t[X]",
        r"\|A^{1/2} x\|",
        r"\|x'\|",
        r"\|A^T\|_F",
        r"\|A'x\|",
        "x^2",
        "x y",
    ),
    *(
        r"\max_{1 \le t \le T} g(t)",
        r"\sup_{t>0} pt - t^2",
        r"\mathbb{E}[X \mid Y = 1]",
        r"\sup_{u \in \mathcal{X}} f(u)",
    ),
    *(r"\|x \times y\|", "p^+", r"\max_i a_i \cdot p"),
]


@pytest.mark.parametrize(("latex", "texts"), DECLARATIONS)
def test_declaration(latex, texts):
    givens = [f"${each}$" for each in latex]
    assert scope_of(givens) == scope_of(texts)
    assert all(parse_condition(given, scope_of(givens)) for given in givens)


@pytest.mark.parametrize(("latex", "text"), [*CONDITIONS, *((f"{latex} = z", f"{text} == z") for latex, text in TERMS)])
def test_what_authors_write_and_what_reports_show(latex, text):
    tree = parse_condition(text, SCOPE)
    assert plain(parse_condition(f"${latex}$", SCOPE)) is plain(tree)
    assert plain(parse_condition(f"${to_latex(tree)}$", SCOPE)) is plain(tree)


@pytest.mark.parametrize("latex", REFUSED)
def test_what_is_unclear_is_refused(latex):
    with pytest.raises(FormulaError):
        parse_condition(f"${latex} = z$", SCOPE)
