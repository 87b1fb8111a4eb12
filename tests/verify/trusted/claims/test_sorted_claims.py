"""Claims in the sorted notation, from their text to the problem that is posed; and binders that must not capture."""

import pytest
import sympy

from lemmacheck.verify import Claim, InputError, Paper, check, prove
from lemmacheck.verify.trusted.claims.entries import described
from lemmacheck.verify.trusted.claims.parse import read_paper
from lemmacheck.verify.trusted.claims.sorted_problem import sorted_constant_problem, sorted_problem
from lemmacheck.verify.trusted.syntax.reading import parse_condition
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.printing import to_text


def read(show, given=(), define=None, functions=None, **fields):
    paper = Paper([Claim("c", show=show, given=given, **fields)], define=define or {}, functions=functions or {})
    return read_paper(paper)[0]


def stated(task):
    return {to_text(given) for given in sorted_problem(task, {}).givens if "has no value" not in to_text(given)}


@pytest.mark.parametrize(
    ("given", "typed", "spelt_out"),
    [
        (["g: R -> R"], "g''(0) > 0", "diff(diff(g(t), t), t = 0) > 0"),
        (["a: Z -> R"], "a(i) > 0 for i in 1..n - 1", "a(k) > 0 for k in Z if 1 <= k <= n - 1"),
        (["a: Z -> R"], "sum(a(i) for i in 1..n if i != k) > 0", "sum(piecewise(a(j), j != k, 0), j, 1, n) > 0"),
        (["a: Z -> R"], "max(a(i) for i in 1..n if i != k) > 0", "sup(a(i) for i in 1..n if i != k) > 0"),
        (["n in Z"], "limit(1/n, n, oo) == 0", "limit(1/k, k in Z, oo) == 0"),
        (["random(X)", "X: Z -> R"], "Var[X(1)] > P[X(2) > 0]", "E[X(1)^2] - E[X(1)]^2 > E[indicator(X(2) > 0)]"),
        (["x in R^d"], "x == 0", "x == zeros(d)"),
        (["x in R^d"], "sum(x, x, 1, 2) == sum(1, d, 1, d)", "sum(k, k, 1, 2) == sum(1, k, 1, d)"),
        (["f: R^d -> R"], "f(0) > norm(grad(f, 0))", "f(zeros(d)) > norm(grad(f, zeros(d)))"),
        (["A in R^(d x d)"], "A^-1 == A^(-2)", "inverse(A) == inverse(A)^2"),
        ([], "u1 > 0 for u in R^2", "v[1] > 0 for v in R^2"),
        (["x in R^2"], "x1 > 0", "x[1] > 0"),
        (["A in R^(2 x 3)", "x in R^3"], "(A*x)[1]^2 > (t)*[t + 1]", "((A*x)[1])^2 > t*(t + 1)"),
        ([], "2(t)[t + 1]^2 > 0", "2*t*(t + 1)^2 > 0"),
    ],
)
def test_two_spellings(given, typed, spelt_out):
    task = read(typed, given)
    assert plain(task.show) is plain(parse_condition(spelt_out, task.scope))


@pytest.mark.parametrize(
    ("show", "given", "place", "complaint"),
    [
        ("norm(x + y) > 0", ["x in R^d", "y in R^m"], "y)", "size d and a vector of size m"),
        ("norm(A*x) > 0", ["A in R^(m x n)", "x in R^m"], "x)", "cannot multiply"),
        ("det(A) > 0", ["A in R^(m x n)"], "det", "not square"),
        ("f(1) > 0", ["f: R^d -> R"], "f(1)", "takes a vector of size d"),
        ("norm(A) > 0", ["A in R^(d x d)"], "norm", "opnorm"),
        ("max(t for t in [0, 1]) == 1", [], "max", "write sup"),
        ("sup(s*t for s, t in R if s^2 + t^2 <= 1) > 0", [], "sup", "restrict one another"),
        ("sum(E[X^k], k, 1, 2) > 0", ["X ~ chi2(k)"], "E[", "parameter of a law"),
        ("x^T*y > 0", ["x, y in R^d"], "x^T", "transpose"),
        ("psd(A^T*A)", ["A in R^(d x d)"], "A^T", "transpose"),
        ("x^T y == y^T x", [], "T y", "transpose"),
        ("(A*x)^T*y <= 1", ["x^T*x == 1"], "T*y", "transpose"),
        ("abs(exp(i*t)) == 1", [], "i*t", "imaginary"),
        ("a_n <= a(n)", ["a: Z -> R"], "a_n", r"did you mean a\(n\)"),
        ("x1 <= norm(x)", ["x in R^d"], "x1", r"write x\[1\]"),
    ],
)
def test_a_mistake_is_named_at_its_place(show, given, place, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        read(show, given)
    assert show[refusal.value.position :].startswith(place)


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("q^T*x <= x", ["0 < q < 1", "T >= 1", "x > 0"]),
        ("(1 + x^2)^T > 0", []),
        ("sum(exp(-i*t), i, 1, n) >= 0", []),
        ("a(0) <= a0", ["a: Z -> R", "a(0) == a0"]),
        ("f(x) <= f(x) + Lf*dim", ["f: R^dim -> R", "x in R^dim", "L > 0", "smooth(f, Lf)"]),
        ("psd(A^(T))", ["A in R^(d x d)", "T in Z"]),
    ],
)
def test_the_guards_let_sound_claims_pass(show, given):
    assert read(show, given).show_text == show


def test_a_definition_takes_the_sorts_of_its_arguments():
    define = {"sq(u)": "dot(u, u)", "twice(u)": "2*u", "avg(m)": "sum(a(i), i, 1, m)/m", "mu": "E[X]"}
    given = ["x in R^d", "a: Z -> R", "random(X)", "convex(sq)"]
    task = read("sq(twice(x)) + twice(mu) >= avg(i) + norm(grad(sq, x))", given, define)
    spelt_out = "dot(2*x, 2*x) + 2*E[X] >= sum(a(k), k, 1, i)/i + norm(grad((dot(u, u) for u in R^d), x))"
    assert plain(task.show) is plain(parse_condition(spelt_out, task.scope))
    assert len(described(task, "unknown").definitions_latex) == 4
    with pytest.raises(InputError, match="in the definition of sq"):
        read("sq(1) > 0", given[:1], define)


def test_a_definition_for_a_claim_that_is_left_out_is_no_mistake():
    define = {"avg(m)": "sum(a(i), i, 1, m)/m", "twice(m)": "2*avg(m)", "h": "x^2"}
    assert read("h >= 0", [], define).is_scalar
    with pytest.raises(InputError, match=r"define.avg\(m\): unknown function a"):
        read("twice(3) >= 0", [], define)


def test_what_declarations_imply_is_stated():
    task = read("E[X*Y] <= norm(x)", ["x in R^d", "X ~ poisson(mu)", "Y ~ rademacher"])
    assert {"d in Z", "1 <= d", "X ~ poisson(mu)", "0 < mu", "Y ~ rademacher", "independent(X, Y)"} <= stated(task)
    terms = read("E[X(1)*X(2)] == 0", ["X: Z -> R", "X(i) ~ rademacher for i in 1..2"])
    assert not any("independent" in given for given in stated(terms))


@pytest.mark.parametrize(
    ("trait", "given"),
    [
        ("f(u) <= c*u", "f(t) <= 3*t for t in R"),
        ("(f(u) - f(v))/(u - v) <= 1", "(f(t) - f(s))/(t - s) <= 1 for t, s in R if (f(t) - f(s))/(t - s) in R"),
        ("log(u) > 0 implies f(u) == 0", "f(t) == 0 for t in R if 0 < log(t)"),
        ("diff(f(u), u) >= 0", "0 <= diff(f(s), s = t) for t in R"),
    ],
)
def test_a_property_is_excused_where_it_is_undefined(trait, given):
    task = read("integral(f(x), x, 0, 1) <= c", functions={"f": [trait]}, constant={"c": "3"})
    assert not task.is_scalar
    assert plain(parse_condition(given, task.scope)) in sorted_problem(task, {}).givens


def test_requirements_are_apart_from_hypotheses():
    task = read("norm(x, 1) <= C*norm(x)", ["x in R^d", "C > 0", "norm(x) <= C"], exists="C(d)")
    problem = sorted_problem(task, {})
    assert list(map(to_text, problem.requirements)) == ["0 < C"]
    assert "norm(x) <= C" in stated(task)
    printed = read("norm(x, oo) <= C*norm(x)", ["x in R^d"], constant={"C": "2"})
    assert to_text(sorted_problem(printed, {}).links[0]) == "norm(x, oo) <= 2*norm(x)"
    assert [unknown.name.name for unknown in sorted_constant_problem(printed, {}).unknowns] == ["C"]


DEFINE = {"l(x)": "min(x^2, R^2)", "risk(R)": "l(2*R)", "h": "R^2"}
CAPTURES = [
    ("E[X*(1/k) + sum(1/k, k, 1, 3)] > 0", ["X ~ normal(0, 1)"], "ill-posed"),
    ("E[X*log(b) + sum(log(b), k, 1, n)] == 0", ["X ~ normal(0, 1)", "n == 0"], "ill-posed"),
    ("E[X*log(b) + integral(log(b), b, 1, 2)] > 0", ["X ~ normal(0, 1)"], "ill-posed"),
    ("sum(P[X == 1], p, 2, 2) <= 1", ["X ~ bernoulli(p)"], "ill-posed"),
    ("sum(E[X], p, 0, 1) == 1", ["X ~ bernoulli(p)"], "proved"),
    ("diff(E[X], p) == 1", ["X ~ bernoulli(p)"], "proved"),
    ("E[sum(X*p, p, 1, 2)] == 3*p", ["X ~ bernoulli(p)"], "proved"),
    ("sum(E[X*Y], Y, 1, 2) == 3*p", ["X, Y ~ bernoulli(p)"], "proved"),
    ("diff(dot(x, x), x1) == 2*x[1]", ["x in R^2"], "proved"),
    ("risk(1) == 4", ["R == 10"], "proved"),
    ("sum(l(2*R), R, 1, 2) == 20", ["R == 10"], "proved"),
    ("sum(l(5), R, 1, 2) == 5", ["R == 10"], "proved"),
    ("diff(h, R) == 2*R", [], "proved"),
]


def test_no_binder_captures_or_hides_anything():
    claims = [Claim(f"c{k}", show=show, given=given) for k, (show, given, _) in enumerate(CAPTURES)]
    record = check(Paper(claims, define=DEFINE), jobs=1)
    assert {result.show: result.verdict for result in record.claims} == {show: end for show, _, end in CAPTURES}


@pytest.mark.parametrize("bound", [sympy.Dummy("k"), sympy.Symbol("k", integer=True)])
def test_a_bound_sympy_symbol_captures_no_namesake(bound):
    k = sympy.Symbol("k")
    total = sympy.Sum(bound * k, (bound, 1, 3))
    assert [prove(sympy.Eq(total, value)).verdict for value in (14, 6 * k)] == ["refuted", "proved"]


def test_sympy_symbols_do_not_merge_and_the_imaginary_unit_is_no_variable():
    with pytest.raises(InputError, match="both be called k"):
        read(sympy.Symbol("k") > 0, [sympy.Dummy("k") > 0])
    with pytest.raises(InputError, match="imaginary unit"):
        read(sympy.Eq(sympy.exp(sympy.I * sympy.Symbol("t")), 1))


def test_a_component_that_drops_out_is_still_a_variable():
    task = read("-1 in [0, x[2]) or y != 0 or 0 < 1", ["x, y, z in R^2"])
    assert [x.value for x in task.variables] == ["x2", "y1", "y2"]
