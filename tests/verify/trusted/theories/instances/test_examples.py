"""Each kind of example is accepted where it is right, and a forgery next to it is refused."""

import pytest
from instances import stated

from lemmacheck.verify.trusted.theories.instances.data import FAR, Interpolant, Peak
from lemmacheck.verify.trusted.theories.instances.interpolation import THEOREM
from lemmacheck.verify.trusted.theories.normal_form import normaliser
from lemmacheck.verify.trusted.written.binding import bind
from lemmacheck.verify.trusted.written.operations import OO, TRUE, compare, make
from lemmacheck.verify.trusted.written.tree import Symbol, variable

FAIR = ["1/2", "1/2"]
NO = "no counterexample"
FALSE_DUTY = "false duty"


def cases(text, *rows):
    return [pytest.param(text, values, standing, id=f"{text} at {values}") for values, standing in rows]


@pytest.mark.parametrize(
    ("text", "values", "standing"),
    [
        *cases(
            "x in R^d |- norm(x, 1) <= sqrt(2)*norm(x)",
            ({"d": 3, "x": (1, 1, 1)}, "refuted"),
            ({"d": 2, "x": (1, 1)}, NO),
            ({"d": 2, "x": (1, 1, 1)}, "rejected"),
            ({"d": "5/2", "x": (1, 1)}, "rejected"),
            ({"x": (1, 1, 1)}, "rejected"),
            ({"d": 3, "x": (1, 1, "1/0")}, NO),
            ({"d": 3, "x": "x"}, "rejected"),
            ({"d": 3, "x": (1, 1, 1), "link": 1}, "rejected"),
        ),
        *cases(
            "x in R^d; x != 0 |- dot(x, x)/norm(x) > 0",
            ({"d": 1, "x": 0}, NO),
        ),
        *cases("x in R^d |- dot(x, x)/norm(x) >= 0", ({"d": 1, "x": 0}, "undefined")),
        *cases("x in R^d |- 0*x[d + 1] == 0", ({"d": 1, "x": 0}, "undefined")),
        *cases(
            "A in R^(d x d); psd(A) |- trace(A) < 0",
            ({"d": 2, "A": (1, 1, 1, 1)}, "refuted"),
            ({"d": 2, "A": (1, 2, 2, 1)}, NO),
            ({"d": 2, "A": (1, 1, 0, 1)}, NO),
            ({"d": 3, "A": (0, 0, 0, 0, -1, 0, 0, 0, 2)}, NO),
        ),
        *cases("A in R^(d x d) |- lambda_max(A) <= 9", ({"d": 2, "A": (1, 1, 0, 1)}, "undefined")),
        *cases(
            "n in Z; n >= 1; a: Z -> R; a(i) <= 1 for i in 1..n |- sum(a(i), i, 1, n) <= 2",
            ({"n": 3, "a": [1, 1, 1]}, "refuted"),
            ({"n": 3, "a": [1, 0, 2]}, NO),
            ({"n": "7/2", "a": [1, 1, 1]}, NO),
            ({"n": 3, "a": [1, 1, 1], "horizon": 2}, "rejected"),
        ),
        *cases(
            "a: Z -> R; a(k) <= 10 for k in 1..oo |- a(2) <= 1",
            ({"a": "10 - 1/(1 + u^2)"}, "refuted"),
            ({"a": "u"}, FALSE_DUTY),
            ({"a": "2/(u - 100) + 2"}, FALSE_DUTY),
        ),
        *cases(
            "g: R -> R; g(t) >= 0 for t in [0, 1] |- g(0) + g(1) <= 2*g(1/2)",
            ({"g": "(u - 1/2)^2"}, "refuted"),
            ({"g": "(u - 1/3)^2 - 1/10^9"}, FALSE_DUTY),
        ),
        *cases(
            "g: R -> R; convex(g) |- g(1) <= g(0)",
            ({"g": "abs(u)"}, "refuted"),
            ({"g": "u^3"}, FALSE_DUTY),
            ({"g": "u - relu(u - 1000)/10^6"}, NO),
            ({"g": "floor(u)"}, FALSE_DUTY),
            ({"g": "-sqrt(2 - u)"}, FALSE_DUTY),
            ({"g": "u + indicator(u == 7)"}, FALSE_DUTY),
        ),
        *cases(
            "f: R^d -> R; convex(f); x in R^d |- f(x) <= 0",
            ({"d": 2, "f": "u[1]^2 + 2*u[1]*u[2] + u[2]^2", "x": (1, 0)}, "refuted"),
            ({"d": 2, "f": "u[1]^2 + 3*u[1]*u[2] + u[2]^2", "x": (1, 0)}, NO),
        ),
        *cases(
            "f: R^d -> R; smooth(f, 2); x in R^d |- f(x) <= 0",
            ({"d": 1, "f": "relu(u[1])^2", "x": 1}, "refuted"),
            ({"d": 1, "f": "relu(u[1])", "x": 1}, FALSE_DUTY),
            ({"d": 1, "f": "2 - 3*u[1]^2/2", "x": 1}, NO),
        ),
        *cases(
            "T: R^d -> R^d; lipschitz(T, 1); x in R^d |- T(x) == x",
            ({"d": 2, "T": ("u[2]", "-u[1]"), "x": (1, 0)}, "refuted"),
            ({"d": 2, "T": ("u[1] + u[2]", 0), "x": (0, 1)}, NO),
        ),
        *cases(
            "g: R -> R; increasing(g) |- g(1) <= g(0)",
            ({"g": "indicator(u > 0)"}, "refuted"),
            ({"g": "u - 2*indicator(u > 5)"}, FALSE_DUTY),
        ),
        *cases(
            "g: R -> R; continuous(g) |- g(1) <= g(0)",
            ({"g": "abs(u)"}, "refuted"),
            ({"g": "indicator(u > 0)"}, "rejected"),
        ),
        *cases("g: R -> R |- diff(g(laguerre(3, t)), t = 0) == -3", ({"g": "u"}, NO)),
        *cases("g: R -> R |- increasing(g)", ({"g": "-laguerre(1, u)"}, FALSE_DUTY)),
        *cases(
            "g: R -> R; differentiable(g, 2) |- g(1) <= g(0)",
            ({"g": "relu(u)^3"}, "refuted"),
            ({"g": "relu(u)^2"}, FALSE_DUTY),
        ),
        *cases(
            "random(X, Y); independent(X, Y) |- E[X*Y] <= 0",
            ({"c1": FAIR, "c2": FAIR, "X": "c1", "Y": "c2"}, "refuted"),
            ({"c1": ["1/4"] * 4, "X": "indicator(c1 > 1)", "Y": "c1 - 2*indicator(c1 > 1)"}, "refuted"),
            ({"c1": FAIR, "X": "c1", "Y": "c1"}, NO),
            ({"c1": ["1/3"] * 3, "X": "c1", "Y": "(c1 - 1)^2"}, NO),
            ({"c1": ("uniform", 0, 1), "X": "c1", "Y": "c1"}, "rejected"),
        ),
        *cases(
            "X: Z -> R; random(X); independent(X) |- E[X(1)] <= 0",
            ({"c1": FAIR, "c2": FAIR, "X": ["c1", "c2"]}, "refuted"),
            ({"c1": FAIR, "c2": FAIR, "X": ["c1", "c2", "abs(c1 - c2)"]}, NO),
            ({"c1": FAIR, "X": "c1*indicator(u == 1 or u > 99)"}, "rejected"),
        ),
        *cases(
            "random(X); X <= 1; b <= 0 |- E[X] <= b",
            ({"c1": FAIR, "X": "c1", "b": 0}, "refuted"),
            ({"c1": ["1/2", "2/3"], "X": "c1", "b": 0}, NO),
            ({"c1": ["-1", "2"], "X": "c1", "b": 0}, NO),
            ({"c1": ["9/10", "1/10"], "X": "2*c1", "b": 0}, NO),
            ({"c1": FAIR, "X": "c1", "b": "-c1"}, "rejected"),
            ({"c1": ("exponential", 1), "X": "c1", "b": 0}, FALSE_DUTY),
            ({"c1": ("rademacher",), "X": "-c1", "b": -9}, "rejected"),
        ),
        *cases(
            "random(X, Y); E[Y given X] == 0 |- E[X*Y^2] <= 0",
            ({"c1": FAIR, "c2": FAIR, "X": "c1", "Y": "2*c2 - 1"}, "refuted"),
            ({"c1": FAIR, "X": "c1", "Y": "2*c1 - 1"}, NO),
        ),
        *cases(
            "X ~ exponential(2); x in R^d |- E[X] >= 1 + 0*norm(x)",
            ({"c1": ("exponential", 2), "X": "c1", "d": 1, "x": 0}, "refuted"),
            ({"c1": ("exponential", 3), "X": "c1", "d": 1, "x": 0}, NO),
            ({"c1": ("poisson", 2), "X": "c1", "d": 1, "x": 0}, "rejected"),
            ({"c1": FAIR, "X": "c1", "d": 1, "x": 0}, "rejected"),
        ),
        *cases(
            "n in Z; X ~ binomial(n, 1/2) |- Var[X] >= 2",
            ({"n": 2, "c1": FAIR, "c2": FAIR, "X": "c1 + c2"}, "refuted"),
            ({"n": 2, "c1": FAIR, "X": "2*c1"}, NO),
        ),
    ],
)
def test_what_an_example_shows(text, values, standing):
    claim = stated(text)
    assert claim.standing(claim.example(**values)) == standing


def test_infinity_is_not_the_value_of_a_number():
    claim = stated("g: R -> R; b in R; g(t) == exp(-t) for t in R |- integral(g(t), t, 0, b) < 1")
    endless = claim.concrete("b", 1)._replace(body=(OO,))
    assert claim.standing(claim.example(g="exp(-u)", b=endless)) == "rejected"


@pytest.mark.parametrize(
    ("text", "body", "place", "bound", "standing"),
    [
        ("sup(g(t) for t in [0, 1]) <= 1/5", "u*(1 - u)", "1/2", None, "refuted"),
        ("sup(g(t) for t in [0, 1]) >= 1/5", "u*(1 - u)", "0", None, FALSE_DUTY),
        ("sup(g(t) for t in [0, 1]) >= 1/5", "u*(1 - u)", "0", "1/10", FALSE_DUTY),
        ("sup(g(t) for t in [0, 1]) <= 1", "u", "2", None, NO),
        ("sup(g(t) for t in [0, 1]) <= 1", "u", None, None, FALSE_DUTY),
        ("sup(g(t) for t in (0, oo)) < 1", "1 - exp(-u)", FAR, None, "refuted"),
        ("sup(g(t) for t in (0, 9)) < 1", "1 - exp(-u)", FAR, None, FALSE_DUTY),
        ("sup(g(t) for t in (0, oo)) < 1", "u", FAR, None, NO),
    ],
)
def test_a_supremum_is_reached_and_not_passed(text, body, place, bound, standing):
    claim = stated(f"g: R -> R |- {text}")
    where = () if place is None else (variable(FAR),) if place is FAR else claim.terms(place)
    peak = Peak(where, bound and claim.terms(bound)[0])
    assert claim.standing(claim.example(g=body, peaks=(peak,))) == standing


@pytest.mark.parametrize(
    ("step", "invariant", "standing"),
    [
        ("h(u - 1)/2", "positive", "refuted"),
        ("h(u - 1)/2", "true", FALSE_DUTY),
        ("h(u - 1) - 1/100", "positive", FALSE_DUTY),
        ("2*h(u + 1)", "positive", "rejected"),
        ("h(u)", "positive", "rejected"),
    ],
)
def test_a_recurrence_keeps_its_invariant_for_ever(step, invariant, standing):
    claim = stated("h: Z -> R; 0 < h(k + 1) < h(k) for k in 1..oo |- h(3) >= 1/2")
    x, table = Symbol("x"), claim.concrete("h", [1]).table
    kept = bind(x, compare(0, "<", variable(x)) if invariant == "positive" else TRUE)
    sequence = claim.concrete("h", step)._replace(table=table, start=1, invariant=kept)
    assert claim.standing(claim.example(h=sequence)) == standing


HUBER = [(0, 0, 0), (1, "5/18", "1/3"), ("2/3", "1/6", "1/3")]
STEP = "f: R^d -> R; x, z in R^d; f(z) <= f(u) for u in R^d"


def interpolated(claim, points, lowest=0, highest=1):
    f = claim.symbol("f")
    head = make("apply", variable(Symbol("u", *f.inputs)), value=f)
    numerals = [[claim.terms(entry) for entry in row] for row in [*points, (lowest, highest)]]
    *rows, (low, high) = [[(normaliser().normal(entry),) for (entry,) in row] for row in numerals]
    data = Interpolant(head, *low, *high, tuple((x, *value, slope) for x, value, slope in rows))
    return claim.example(d=1, x=1, z=0, interpolants=(data,))


@pytest.mark.parametrize(
    ("text", "points", "curvatures", "standing"),
    [
        ("convex(f); smooth(f, 1) |- f(x - grad(f, x)) - f(z) < 1/6", HUBER, (0, 1), "refuted"),
        ("convex(f); smooth(f, 1) |- f(x - grad(f, x)) - f(z) <= 1/6", HUBER, (0, 1), NO),
        ("convex(f); smooth(f, 1) |- f(x) <= 1/2", [(0, 0, 0), (1, "51/100", 1)], (0, 1), "rejected"),
        ("convex(f); smooth(f, 1) |- f(x) <= 1/2", [(0, 0, 0), (1, 1, 2)], (0, 2), NO),
        ("convex(f); smooth(f, 1) |- f(x) <= 1/2", [(0, 0, 0), (1, 1, 2)], (2, 1), "rejected"),
        ("smooth(f, 1) |- f(x) <= 0", HUBER, (-1, 1), FALSE_DUTY),
        ("strongly_convex(f, 1/9) |- f(x) <= 0", HUBER, (0, 1), NO),
        ("lipschitz(f, 1/3) |- f(x) <= 0", HUBER, (0, 1), "refuted"),
        ("lipschitz(f, 1/4) |- f(x) <= 0", HUBER, (0, 1), NO),
        ("convex(f) |- f(x) <= 0", [(0, 0, 1), (1, 1, 1)], (0, 1), FALSE_DUTY),
        ("convex(f) |- f(2*x) <= 0", HUBER, (0, 1), "rejected"),
        ("convex(f) |- smooth(f, 1/2)", HUBER, (0, 1), "rejected"),
        ("integral(f(t*x), t, 0, 1) >= 0 |- f(x) <= 0", HUBER, (0, 1), "rejected"),
    ],
)
def test_interpolation_data(text, points, curvatures, standing):
    claim = stated(f"{STEP}; {text}")
    example = interpolated(claim, points, *curvatures)
    assert claim.standing(example) == standing
    assert example.trusted(claim.problem) == [THEOREM]


@pytest.mark.parametrize(
    ("exists", "values", "standing"),
    [
        ("C", {"x": "t"}, "refuted"),
        ("C", {"x": 5}, NO),
        ("C", {"x": "C + 1"}, "rejected"),
        ("C", {"x": 5, "C": 1}, "rejected"),
        ("C(x)", {"x": "t"}, NO),
    ],
)
def test_a_family_defeats_an_unknown_only_if_that_cannot_follow_it(exists, values, standing):
    claim = stated("x in R^d |- norm(x) <= C", exists=exists)
    assert claim.standing(claim.example(d=1, **values)) == standing


def test_what_is_known_of_an_interpolated_function_excuses_no_gap():
    claim = stated(f"{STEP}; f(u/(norm(u) - 1)) >= f(z) for u in R^d |- f(x) <= 0")
    assert claim.standing(interpolated(claim, HUBER)) == FALSE_DUTY
