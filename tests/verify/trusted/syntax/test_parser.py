"""Plain-text formulas: their one reading, their refusals, and printing that reads back."""

import math
from random import Random

import pytest

from lemmacheck.verify import Claim, InputError, Paper, prove
from lemmacheck.verify.trusted.claims.parse import read_paper
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.terms.tree import number
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.printing import to_latex, to_text


@pytest.mark.parametrize(
    ("typed", "spelt_out"),
    [
        ("2x + 3(y - 1) > 0", "2*x + 3*(y - 1) > 0"),
        ("x**2 = 1", "x^2 == 1"),
        ("ln(x) ≤ arcsin(x)", "log(x) <= asin(x)"),
        ("||x| - |y|| ≥ 0", "abs(abs(x) - abs(y)) >= 0"),
        ("n! > 2^n!", "factorial(n) > 2^factorial(n)"),
        ("n!=3", "not n == 3"),
        ("-x^2 < e^-x^2", "-(x^2) < e^(-(x^2))"),
        ("a/b/c > a/b*c", "(a/b)/c > (a/b)*c"),
        (r"δ + \delta > x_1 + x_{1} + x₁", "delta + delta > x1 + x1 + x1"),
        (r"\varepsilon > ϵ", "epsilon > epsilon"),
        ("√x² − 2·π > ⌊x⌋", "sqrt(x^2) - 2*pi > floor(x)"),
        ("x in (0, oo) and y in [0, 1)", "x > 0 and 0 <= y < 1"),
        ("a, b > 0", "a > 0 and b > 0"),
        ("not a > 0 or b > 0 and c > 0", "(not a > 0) or (b > 0 and c > 0)"),
        ("x\u00a0>\n\t0", "x > 0"),
    ],
)
def test_what_people_type(typed, spelt_out):
    assert meaning(parse_condition(typed)) is meaning(parse_condition(spelt_out))


@pytest.mark.parametrize(
    ("text", "value"), [("-2^2", -4), ("2^3^2", 512), ("0.1 + 0.2 - 0.3", 0), ("1e-30*10^30", 1), (".5*2", 1)]
)
def test_numbers_are_exact(text, value):
    assert meaning(parse_term(text)) is number(value)


def test_names_that_other_systems_reserve_are_variables():
    assert {x.name for x in parse_term("N + E + I + gamma + lambda + S").free} == {
        "N",
        "E",
        "I",
        "gamma",
        "lambda",
        "S",
    }


@pytest.mark.parametrize(
    ("text", "position", "phrase"),
    [
        ("1/2x > 0", 3, "two ways"),
        ("x^2y > 0", 3, "two ways"),
        ("n!! > 0", 2, "two ways"),
        ("0 < x, y < 1", 7, "two ways"),
        ("sin x > 0", 0, "write sin(x)"),
        ("sin^2(x) > 0", 0, "write sin(x)^2"),
        ("sqr(x) > 0", 0, "did you mean sqrt"),
        ("log(x, 2) > 0", 0, "log(x)/log(b)"),
        ("x => 0", 2, "write >="),
        ("x =< 0", 2, "write <="),
        ("x < 1,000", 4, "write 1000 or 1.000"),
        ("(x > 0", 6, "close it with )"),
        ("x + 1", 0, "compare it"),
        ("f is convex", 0, "convex(f)"),
        ("f is mu-strongly convex", 0, "strongly_convex(f, mu)"),
        ("g L-smooth", 0, "smooth(g, L)"),
        ("X, Y independent", 0, "independent(X, Y)"),
        ("A is a positive definite matrix", 0, "pd(A)"),
        ("n is an integer", 0, "n in Z"),
        ("x + oo > 0", 4, "not a number"),
        ("n in N", 5, "n in Z"),
        (r"\frac{1}{2} > 0", 5, "between dollars"),
        ("1e999999999 > 0", 0, "digits"),
        ("__import__('os') > 0", 0, "unexpected character"),
        ("(" * 1000, 200, "nest"),
        ("  ", 0, "empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_mistakes(text, position, phrase):
    with pytest.raises(FormulaError) as refusal:
        parse_condition(text)
    assert refusal.value.position == position
    assert phrase in f"{refusal.value.message} {refusal.value.suggestion}"


@pytest.mark.parametrize(
    ("show", "given", "meant"),
    [
        ("LR > 0", ["L > 0", "R > 0"], "L*R"),
        ("eps > 0", ["epsilon > 0"], "epsilon"),
        ("detla > 0", ["delta > 0"], "delta"),
        ("xe^x >= -1", [], "x*e"),
        ("sinx <= 1", [], "sin(x)"),
        ("logk <= k", ["k > 0"], "log(k)"),
        ("sqrt2 > 1", [], "sqrt(2)"),
    ],
)
def test_a_typo_is_no_counterexample(show, given, meant):
    with pytest.raises(InputError) as refusal:
        read_paper(Paper([Claim("c", show=show, given=given)]))
    assert f"did you mean {meant}?" in refusal.value.suggestion


def test_a_given_makes_any_name_a_variable():
    assert prove("sqrt2 + cost > 0", ["sqrt2 > 0", "cost >= 0"]).verdict == "proved"


def test_a_joint_expectation_must_exist():
    laws = "X, Y ~ normal(0, 1)"
    assert prove("E[X*exp(Y^2)] == 0", laws, timeout=1).verdict in ("unknown", "ill-posed")
    assert prove("E[X*exp(Y)] == 0", laws).verdict == "proved"


def _random_term(random, depth):
    if depth == 0:
        return random.choice(["x", "y", "delta", "x1", "2", "10", "0.25", "pi", "e"])
    shapes = ["({} + {})", "({} - {})", "({}*{})", "({}/{})", "({})^({})", "(-{})", "({})!", "max({}, {})"]
    shapes += [f"{name}({{}})" for name in ("sqrt", "abs", "log", "sin", "exp", "floor", "gamma", "log2", "erf")]
    shapes += ["sum({}*k, k, 1, {})", "product({} + k, k, 1, n)", "integral({}, t, 0, {})", "binomial({}, {})"]
    return random.choice(shapes).format(*(_random_term(random, random.randrange(depth)) for _ in range(2)))


def _flat(term):
    """The tree, apart from how sums and products are bracketed and where a product's sign stands."""
    args = list(map(_flat, term.args))
    if term.op == "neg":
        return -args[0][0], args[0][1]
    if term.op in ("mul", "div"):
        parts = [[(1, core)] if core[0] != "mul" else core[1] for _, core in args]
        powers = [
            (power * (-1 if term.op == "div" and k else 1), core)
            for k, part in enumerate(parts)
            for power, core in part
        ]
        return math.prod(sign for sign, _ in args), ("mul", powers)
    if term.op == "add":
        parts = [
            [(sign * inner, each) for inner, each in core[1]] if core[0] == "add" else [(sign, core)]
            for sign, core in args
        ]
        return 1, ("add", [each for part in parts for each in part])
    return 1, (term.op, args, term.value)


@pytest.mark.parametrize("written", [to_text, lambda tree: f"${to_latex(tree)}$"], ids=["text", "latex"])
def test_what_is_printed_reads_back(written):
    random, refused = Random(0), 0
    for _ in range(600):
        tree = parse_term(_random_term(random, 4))
        try:
            assert _flat(parse_term(written(tree))) == _flat(tree), (to_text(tree), written(tree))
        except FormulaError:
            refused += 1
    # Typeset, a few products look like a function's value, and are refused.
    assert refused <= (0 if written is to_text else 30)
