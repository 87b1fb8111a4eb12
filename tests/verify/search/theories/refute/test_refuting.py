"""False steps are refuted by the simplest example, true ones are not, and their givens are met."""

import pytest
from flint import ctx
from instances import solver, stated

from lemmacheck.verify.search.quantified.screening import value_of
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.search.theories.refute.certifying import concluded
from lemmacheck.verify.search.theories.refute.screening import Screen, is_plausible
from lemmacheck.verify.search.theories.refute.search import Refuter
from lemmacheck.verify.search.theories.refute.worst import worst_case
from lemmacheck.verify.trusted.derivation.best import beyond
from lemmacheck.verify.trusted.derivation.certificate import decode_any, encode_conclusion
from lemmacheck.verify.trusted.derivation.sorted_conclusion import conclude_sorted
from lemmacheck.verify.trusted.theories.instances.interpolation import THEOREM
from lemmacheck.verify.trusted.verdict import shown_as_text

SUM = "n in Z; n >= 1; a: Z -> R"
SAMPLE = "n in Z; n >= 1; X: Z -> R; random(X)"
CONVEX = "f: R^d -> R; convex(f); smooth(f, 1); z in R^d; grad(f, z) == 0; x: Z -> R^d"
DESCENT = f"{CONVEX}; x(k + 1) == x(k) - grad(f, x(k)) for k in 0..oo"
NONCONVEX = "f: R^d -> R; smooth(f, 1); x: Z -> R^d; x(k + 1) == x(k) - grad(f, x(k)) for k in 0..2"


@pytest.fixture(autouse=True)
def _precision():
    with ctx.workprec(SEARCH_BITS):
        yield


def replayed(attempt):
    """The first conclusion, as the kernel makes it again from its certificate."""
    found = next(filter(None, map(attempt, range(5))))
    return conclude_sorted(found.problem, decode_any(found.problem, encode_conclusion(found)))


def refutation(text, **fields):
    found = replayed(Refuter(solver(), stated(text, **fields).problem).refute)
    assert found.status == "refuted"
    return found


@pytest.mark.parametrize(
    ("text", "witness"),
    [
        (f"{SUM} |- sum(a(i), i, 1, n)^2 <= 4*sum(a(i)^2, i, 1, n)", "n = 5; a = (1, 1, 1, 1, 1)"),
        ("x in R^d |- norm(x, 1) <= sqrt(2)*norm(x)", "d = 3; x = (1, 1, 1)"),
        ("random(X); 0 <= X <= 1 |- Var[X] <= 1/5", "X = 0 or 1, with chances 1/2 and 1/2"),
        ("random(X, Y) |- Var[X + Y] <= Var[X] + Var[Y]", "(X, Y) = (0, 0) or (1, 1), with chances 1/2 and 1/2"),
        ("A in R^(d x d); orthogonal(A) |- det(A) == 1", "d = 1; A = -1"),
        ("g: R -> R; increasing(g) |- integral(g(t), t, 0, 1) <= g(0)", "g(u) = u"),
    ],
)
def test_the_witness_is_the_plainest(text, witness):
    assert shown_as_text(refutation(text).witness) == witness


FALSE_STEPS = [
    f"{SUM}; a(i) > 0 for i in 1..n |- sum((sum(a(j), j, 1, i)/i)^2, i, 1, n) <= 2*sum(a(i)^2, i, 1, n)",
    "a: Z -> R; a(k) > 0 for k in 1..oo; sum(a(k), k, 1, oo) == 1 |- a(1) >= 3/4",
    "a: Z -> R; k in Z; limit(a(k), k, oo) == 1 |- a(5) >= 0",
    "t: Z -> R; t(0) == 1; t(k + 1)^2 - t(k + 1) == t(k)^2 for k in 0..oo; n in Z; n >= 1 |- t(n) >= n + 1",
    "random(X, Y, W); independent(X, Y); independent(Y, W); independent(X, W) |- E[X*Y*W] == E[X]*E[Y]*E[W]",
    "random(X, Y, W) |- E[E[W given X] given Y] == E[W given Y]",
    "random(X); E[exp(s*X)] <= exp(s^2/2) for s in R |- E[X^2] <= 1/2",
    f"{SAMPLE}; X(i) ~ rademacher for i in 1..n |- E[sum(X(i), i, 1, n)^2] <= n",
    f"{SAMPLE}; independent(X); E[X(i)] == 0 for i in 1..n |- E[sum(X(i), i, 1, n)^4] == sum(E[X(i)^4], i, 1, n)",
    "mu > 0; X ~ poisson(mu); t > 0 |- P[X >= mu + t] <= exp(-t^2/(2*mu))",
    "A, B in R^(d x d); pd(A); psd(B - A) |- psd(B^2 - A^2)",
    "X in R^(n x d) |- det(transpose(X)*X) == det(X*transpose(X))",
    "F: R^d -> R^d; lipschitz(F, 1); dot(F(u) - F(v), u - v) >= 0 for u, v in R^d; x, y in R^d"
    " |- dot(F(x) - F(y), x - y) >= norm(F(x) - F(y))^2",
    f"{DESCENT}; n in Z; n >= 1 |- f(x(n)) - f(z) <= norm(x(0) - z)^2/(4*n + 3)",
    "g, h: R -> R |- sup(g(t) + h(t) for t in [0, 1]) == sup(g(t) for t in [0, 1]) + sup(h(t) for t in [0, 1])",
    "g: R -> R; lipschitz(g, 1) |- abs(integral(g(t), t, 0, 1) - g(1/2)) <= 1/5",
]


@pytest.mark.parametrize("text", FALSE_STEPS)
def test_a_false_step_is_refuted_and_its_givens_are_met(text):
    refutation(text)
    assert replayed(Refuter(solver(), stated(text).problem).inhabit).status == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        f"{DESCENT}; norm(x(0) - z) <= 1 |- f(x(6)) - f(z) <= 0.0384615",
        f"{NONCONVEX}; f(x(0)) - f(x(3)) <= 1 |- min(norm(grad(f, x(k)))^2 for k in 0..3) <= 0.4444",
    ],
)
def test_a_slip_that_only_the_worst_function_shows(text):
    assert THEOREM in refutation(text).trusted


@pytest.mark.parametrize(
    "text",
    [
        f"{SUM} |- sum(a(i), i, 1, n)^2 <= n*sum(a(i)^2, i, 1, n)",
        "random(X, Y); independent(X, Y) |- Var[X + Y] == Var[X] + Var[Y]",
        "A, B in R^(d x d); pd(A); psd(B - A) |- psd(inverse(A) - inverse(B))",
        "y in R^d |- sup(dot(x, y) for x in R^d if norm(x) <= 1) == norm(y)",
        f"{DESCENT}; norm(x(0) - z) <= 1 |- f(x(6)) - f(z) <= 1/26",
    ],
)
def test_a_tight_truth_is_not_refuted(text):
    problem = stated(text).problem
    refuter = Refuter(solver(), problem)
    assert refuter.refute(0) is None and refuter.refute(1) is None and refuter.tried > 0
    assert is_plausible(problem.givens, *problem.links)


def test_the_givens_of_a_large_sample_are_met():
    problem = stated(f"{SAMPLE}; independent(X); 0 < c < 1/10; n >= 1/c^2 |- E[sum(X(i), i, 1, n)] <= 1").problem
    assert int(replayed(Refuter(solver(), problem).inhabit).witness[0].value) > 100


def test_a_screen_tells_false_goals_from_true_ones():
    problem = stated("x, y in R^d; norm(y) <= 1 |- dot(x, y) <= norm(x) <= norm(x, oo)").problem
    screen = Screen(problem.givens, problem.links)
    assert [screen.allows(link) for link in problem.links] == [True, False]
    assert [is_plausible(problem.givens, link) for link in problem.links] == [True, False]


@pytest.mark.parametrize(
    ("text", "exists"),
    [
        ("x, y in R^d |- norm(x + y)^2 <= C*norm(x)^2", "C"),
        ("C < 2; x, y in R^d |- norm(x + y)^2 <= C*(norm(x)^2 + norm(y)^2)", "C"),
        ("x in R^d |- norm(x)^2 <= C*norm(x)", "C(d)"),
        ("random(X) |- E[X^4] <= C*E[X^2]^2", "C"),
        ("c > 0; random(X); X >= 0 |- P[X >= E[X]/2] >= c", "c"),
        (f"{SUM} |- sum(a(i), i, 1, n)^2 <= C*sum(a(i)^2, i, 1, n)", "C"),
    ],
)
def test_no_value_of_an_unknown_serves(text, exists):
    refutation(text, exists=exists)


@pytest.mark.parametrize(
    ("text", "side", "best"),
    [
        ("random(X); 0 <= X <= 1 |- Var[X] <= C", 1, 1 / 4),
        ("x, y in R^d |- norm(x) + 2*norm(y) <= C*sqrt(norm(x)^2 + norm(y)^2)", 1, 5**0.5),
        ("x, y in R^d |- norm(x)^2 + norm(y)^2 >= C*dot(x, y)", -1, 2),
        (f"{DESCENT} |- f(x(6)) - f(z) <= C*norm(x(0) - z)^2", 1, 1 / 26),
        (f"{NONCONVEX}; f(x(0)) - f(x(3)) <= 1 |- min(norm(grad(f, x(k)))^2 for k in 0..3) <= C", 1, 4 / 9),
    ],
)
def test_the_worst_case_gives_the_edge_and_no_more(text, side, best):
    problem = stated(text, exists="C").problem
    case = worst_case(solver(), problem, 0)
    assert (case.side, float(value_of(case.value))) == (side, pytest.approx(best, rel=1e-6))
    assert replayed(lambda k: concluded(solver(), beyond(problem, side, case.value), case.example, k))
    assert concluded(solver(), beyond(problem, side, case.value + side * case.value / 10**6), case.example, 0) is None
