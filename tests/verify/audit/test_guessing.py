"""Formulas with no declarations are read as their author most likely meant them, or else left opaque."""

import re

import pytest

from lemmacheck.verify.audit.outline.chains import chains_in
from lemmacheck.verify.audit.outline.guessing import Guesser
from lemmacheck.verify.trusted.syntax.declarations import scope_of
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.written.plain import plain

READINGS = [
    (r"\int_0^1 dt \, t^2 + \sum_{k \ge n} q^k", "integral(t^2, t, 0, 1) + sum(q^k, k, n, oo)"),
    (r"2.x + a.b - 1.5 + 10{,}000", "2*x + a*b - 1.5 + 10000"),
    (r"\log |\Sigma| + x^T \Sigma x", "log(det(Sigma)) + dot(x, Sigma*x)"),
    (r"x[n] - x[n - 1]", "x(n) - x(n - 1)"),
    (r"\langle f'(x), y - x \rangle", "dot(grad(f, x), y - x)"),
    (r"\|p_t\|^2 - p_t(i)", "norm(p(t))^2 - p(t)[i]"),
    (r"\sum_{i \in [n]} a_i + \sum_i b_i", "sum(a(i), i, 1, n) + sum(b(i), i, 1, n)"),
    (r"a_1 + \dots + a_{n_k}", "sum(a(i), i, 1, n(k))"),
    (r"\delta_{t+1} - \delta_t f(x) + log(1 + x)", "delta(t + 1) - delta(t)*f(x) + log(1 + x)"),
    (r"f_t(x) + t(1 - 1/e) + r(1 - r)", "f(t, x) + t*(1 - 1/e) + r*(1 - r)"),
    (r"\sup_z xz - e^z", "sup(x*z - e^z for z in R)"),
    (r"f^2(x) + T_0(x) + w^+(\frac1n)", "f(x)^2 + T0(x) + wplus(1/n)"),
    (r"a_1 b_1 + a_2 b_2 + \cdots + a_n b_n", "sum(a(i)*b(i), i, 1, n)"),
    (r"\sum_0^{n-1} a_k", "sum(a(k), k, 0, n - 1)"),
    (r"\sum_{i \in S} a_i", "sum(a(i), i, first_S, last_S)"),
    (r"\sum_{j \ne i} a_{ij} - a_{ii}", "sum(a(i, j) for j in 1..last_of_j if j != i) - a(i, i)"),
    (r"\sup\{tx : t \in [0, 1]\}", "sup(t*x for t in [0, 1])"),
    (r"\max_{x \in K} \langle x, y \rangle", "sup(dot(x, y) for x in R^dim if in_K(x) > 0)"),
    (r"\sup_{\|w\| \le B_w} w^T x", "sup(dot(w, x) for w in R^dim if norm(w) <= B_w)"),
    (r"\sup_\theta f_\theta(x)", "sup(f(theta, x) for theta in R)"),
    (r"\int_0^1 t \, dF(t)", "integral(abs(density_F(t))*t, t, 0, 1)"),
    (r"\eta u^\top M v", "eta*dot(u, M*v)"),
    (r"||x_t - \eta \nabla f(x_t) - x^*||^2", "norm(x_at(t) - eta*grad(f, x_at(t)) - xstar)^2"),
    (r"\|x^{k+1} - x^k\|", "norm(x_at(k + 1) - x_at(k))"),
    (r"(1 - \eta)^T \beta^T \|x\| + u^T x", "(1 - eta)^T*beta^T*norm(x) + dot(u, x)"),
    (r"\|x\|^2 - \sum_{i=1}^n x_i^2", "norm(x)^2 - sum(x[i]^2, i, 1, n)"),
    (r"\|Ax\| - \|A\| \|x\|", "norm(A*x) - opnorm(A)*norm(x)"),
    (r"\|x\|_{V_t^{-1}}^2", "dot(x, inverse(V(t))*x)"),
    (r"\det(I + xx^T)", "det(identity(dim) + outer(x, x))"),
    (r"\|(A + \delta A) x\|", "norm((A + A_delta)*x)"),
    (r"\|u - v\|_*^2 / 2L", "abs(norm_star(u - v))^2/(2*L)"),
    (r"\|g\|_* \|x\|", "abs(norm_star(g))*abs(norm_any(x))"),
    (r"\langle f, g \rangle_H - \|f\|_H", "dot(f, g) - norm(f)"),
    (r"D(p \| q) + f^{-1}(y) + X_{(i)}", "D(p, q) + inverse_f(y) + ranked_X(i)"),
    (r"\mathbb{E}\|W_n - w\|^2", "E[norm(W(n) - w)^2]"),
    (r"\Pr[A \cup B^c] + \Pr[\bar A]", "P[event_A > 0 or event_B <= 0] + P[event_A <= 0]"),
    (r"\mathbb{P}(\bigcup_{i=1}^n A_i)", "P[max(event_A(i) for i in 1..n) > 0]"),
    (r"\sum_{j < i} Z^{(n)}_j - Z^{(n)}_1", "sum(Z_at(j, n), j, 1, i - 1) - Z_at(1, n)"),
    (r"\int_\frac{x}{s}^\infty e^{-t} dt + prox(x + y)", "integral(e^(-t), t, x/s, oo) + prox(x + y)"),
    (r"c_t + \theta_*^T x_t", "c(t) + dot(thetastar, x(t))"),
    (r"\sup_\theta a w - a", "sup(a*w_under(theta) for theta in R) - a"),
    (r"\int_D f^2 dx", "integral(abs(weight_D(x))*f_under(x)^2, x, -oo, oo)"),
    (r"{\mathbf{E}}_\rho[I_{\{X > t\}}] + {\hat F_n}^+(t)", "E[indicator(X > t)] + Fhatplus(n, t)"),
    (r"\Pr(\bigcup_{k=1}^n X_k > t)", "P[max(indicator(X(k) > t) for k in 1..n) > 0]"),
    (r"\Pr(\{X > t\} \cap \{Y > t\}) p_{int}", "P[X > t and Y > t]*p_int"),
    (r"\sqrt{a \wedge b} + \mathbb{E} \mathbf{1}_A", "sqrt(min(a, b)) + E[indicator(event_A > 0)]"),
    (r"\|W_t - W^*\|_F", "frobenius(W_at(t) - Wstar)"),
    (r"\max(0, 1 - y w \cdot x) + \|w\|", "max(0, 1 - y*dot(w, x)) + norm(w)"),
    (r"\Pr[\forall h \in H, X_h > B'_2]", "P[X(h) > B2' for h in R if in_H(h) > 0]"),
    (r"\operatorname{argmin}_p g(p) + p^2 + c", "atom1 + c"),
    (r"\|X^T Y\| + (Ax)_i", "norm(transpose(X)*Y) + (A*x)[i]"),
    (r"\sup_{\|f\| \le 1} f(x)", "sup(f_of(x, f) for f in R^dim if norm(f) <= 1)"),
    (r"\sigma_d + \sum_{i=1}^{d-1} \sigma_i", "sigma(d) + sum(sigma(i), i, 1, d - 1)"),
    (r"\Pr(Y \in A)", "P[in_A(Y) > 0]"),
    (r"\cos^2 \theta \|g\|^2 + f^{r+1}", "cos(theta)^2*norm(g)^2 + f_at(r + 1)"),
    (r"\|x^{(k)}\|^{2} - \langle x^{*}, y \rangle", "norm(x_at(k))^2 - dot(xstar, y)"),
    (r"\nabla \hat f(w)^T u", "dot(grad(fhat, w), u)"),
    (r"\lambda(1 - \lambda) + \lambda(t) + (1 - q){}^k", "lambda*(1 - lambda) + lambda_of(t) + (1 - q)^k"),
    (r"\log 1/\delta + 1/2 \|x\| + e^{-min(a, b)}", "log(1/delta) + 1/2*norm(x) + e^(-min(a, b))"),
    (r"\sum_{i \in S : a_i > 0} a_i", "sum(a(i) for i in first_S..last_S if a(i) > 0)"),
    (r"\sum_{i=1}^n a_i - \sum_{i \notin S} a_i", "sum(a(i), i, 1, n) - sum(a(i) for i in 1..n if in_S(i) <= 0)"),
    (r"\sum_x x p(x)", "sum(x*p(x), x, first_of_x, last_of_x)"),
    (r"\prod_{i=1}^t (1 - a_i) b", "product(1 - a(i), i, 1, t)*b"),
    (r"1 + \frac12 + \frac13 + \dots + \frac1n", "1 + sum(1/i, i, 2, n)"),
    (r"m(m-1) \cdots (m-k+1)", "m*product(m - i, i, 1, k - 1)"),
    (r"\int_a^b g(s) ds - [s g(s)]_a^b", "integral(g(s), s, a, b) - (b*g(b) - a*g(a))"),
    (r"(y - Xb)'(y - Xb)", "dot(y - X*b, y - X*b)"),
    (r"\frac{u^\top}{\|u\|} v + \mathbf{1}^\top v + |v|_1", "1/norm(u)*dot(u, v) + dot(ones, v) + norm(v, 1)"),
    (r"\|A - \lambda I_d\|", "opnorm(A - lambda*identity(dim))"),
    (r"\mathbb{E}[\mathbb{E}_t[X_t]]", "E[E[X(t) given Fcal(t)]]"),
    (r"\mathbb{E}_X \mathbb{E}_Y[XY] + \mathbb{E}^2[X]", "E[X*Y] + E[X]^2"),
    (r"P(X = x | Y = y)", "P[X == x and Y == y]/P[Y == y]"),
    (r"\Pr[\bigcap_{i=1}^n \bar A_i]", "P[min(indicator(event_A(i) <= 0) for i in 1..n) > 0]"),
]


@pytest.mark.parametrize(("latex", "text"), READINGS)
def test_a_reading(latex, text):
    guesser = Guesser({})
    term = guesser.term(guesser.read(latex))
    assert plain(term) is plain(parse_term(text, guesser.scope))
    assert plain(term) is plain(parse_term(text, scope_of(guesser.declarations())))


def step(latex, *context):
    guesser = Guesser({}, context)
    return guesser, guesser.link(chains_in(latex)[0].links[0])


@pytest.mark.parametrize(
    ("latex", "random"),
    [
        (r"\mathbb{P}(|X - \mu| > t) \le \mathrm{Var}(X)/t^2", {"X"}),
        (r"\mathbb{E}_\sigma \sum_i \sigma_i x_i = 0", {"sigma"}),
        (r"\mathbb{E}_t \langle g_t, x_t - u \rangle = \langle \nabla f(x_t), x_t - u \rangle", {"g"}),
        (r"\mathbb{E}[\eta g_t \mid \mathcal{F}_t] = \eta \mathbb{E}[g_t \mid \mathcal{F}_t]", {"g"}),
        (r"\mathbb{E} f(x_{t+1}) \le f(x_t)", {"x_next"}),
        (r"\mathbb{E}\|\nabla f_i(x)\|^2 \le f(x)", {"f"}),
        (r"\mathbb{E} f(x_t) \le f(x_{t-1})", {"x_next"}),
        (r"\mathbb{E}\|\nabla f(x^*)\|^2 \le F(x^*)", {"f"}),
        (r"\mathbb{P}(\sum_i \xi_i x_i > t) \le \|x\|", {"xi"}),
        (r"\|G - \mathbb{E}[G]\| \le 1", {"G"}),
        (r"\mathbb{E}[X_1] \le X_2", {"X1", "X2"}),
    ],
)
def test_what_is_random(latex, random):
    guesser, guess = step(latex)
    assert {name for name, symbol in guesser.symbols.items() if symbol.random} == random
    assert not any(atom.kind == "mean" for atom in guess.atoms)


@pytest.mark.parametrize(
    "latex",
    [
        "AB = BA",
        r"A^T B = B^T A",
        r"\mathbb{E}_t[X] = \mathbb{E}[X]",
        r"\mathbb{E}[X \mid \mathcal{F}] = \mathbb{E}[X]",
        r"\|x\|_H = \|x\|_V",
        r"\sum_{i \in S} a_i = \sum_{i \in T} a_i",
        r"\int_A f(x) dx = \int_B f(x) dx",
        r"X_{(i)} = X_i",
        r"p(x \mid y) = p(x, y)",
        r"\sup_\theta w^T x = w^T x",
        r"\phi(x) = \varphi(x)",
        r"\mathbb{E}_{z \sim p}[f(z)] = \mathbb{E}_{z \sim q}[f(z)]",
        r"\mathbb{E}_{z \sim p}[z \odot z] = \mathbb{E}_{z \sim q}[z \odot z]",
        r"\mathbb{E}_X[XY] = \mathbb{E}_Y[XY]",
        r"\mathbb{E}_X \sqrt{\mathbb{E}_Y[XY]} = \mathbb{E}_X \sqrt{\mathbb{E}_{X, Y}[XY]}",
        r"\sum_k \mathbb{E}_{z \sim q_k}[z] = \sum_k \mathbb{E}_{z \sim q_1}[z]",
        r"2 + 4 + \dots + 2n = \sum_{i=2}^{2n} i",
    ],
)
def test_different_things_are_kept_apart(latex):
    guesser, guess = step(latex)
    left, right = plain(guesser.term(guess)).args
    assert left is not right
    assert left.op != "mul" or left.sort.kind == "matrix"


def test_the_imaginary_unit_is_in_an_atom():
    _, guess = step(r"|e^{it} + 1| \le 2")
    assert [(atom.latex, atom.kind) for atom in guess.atoms] == [("|e^{it}+1|", "norm")]


def test_atoms_recur_and_keep_their_spelling():
    _, guess = step(r"\sum_{i=1}^n |\dot u_i \otimes \|v\|_H| \le 2\sum_{j=1}^n |\dot u_j \otimes \|v\|_H|")
    assert len(set(re.findall(r"atom\d+", guess.text))) == 1
    assert r"\|v\|_H" in guess.atoms[0].latex


def test_the_context_gives_sorts_and_the_first_formula_fixes_them():
    guesser, guess = step(r"y = x - \eta g", r"x \in \mathbb{R}^n")
    assert guesser.term(guess) is parse_condition("y == x - eta*g", scope_of(["x, y, g in R^n"]))
    assert guesser.read(r"\log g > 0").atoms
    assert guesser.term(guess) is parse_condition("y == x - eta*g", scope_of(["x, y, g in R^n"]))


def test_superscripts_number_iterates_only_in_a_paper_that_uses_them_so():
    assert step(r"\alpha^k \le 1", r"f(x^{k+1})")[1].text == "alpha_at(k) <= 1"
    assert "(alpha)^(k)" in step(r"\alpha^k \le 1", r"f(x_{k+1})")[1].text


def test_relations():
    assert [atom.kind for atom in step(r"a \lesssim_d b + 1")[1].atoms] == ["order"]
    assert step(r"A \preceq B")[1].text == "psd(B - A)"
    with pytest.raises(FormulaError, match="approx"):
        step(r"a \approx b")


@pytest.mark.parametrize("latex", ["x" * 3000, "(" * 500 + "x" + ")" * 500, r"\|" * 400, r"\sum_i " * 200 + "a_i"])
def test_a_formula_past_the_limits_is_refused_and_costs_no_other(latex):
    guesser = Guesser({}, [latex])
    with pytest.raises(FormulaError, match="too long"):
        guesser.read(latex)
    assert guesser.read("2x").text == "2*x"
