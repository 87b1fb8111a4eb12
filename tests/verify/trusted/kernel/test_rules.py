"""Each rule: a use that is accepted, and nearby false or forged uses that are not."""

from fractions import Fraction
from pathlib import Path

import oracle
import pytest
from samples import case, formula, no_value, statement, term

from lemmacheck.verify.trusted.kernel.core import RULES, Cited, apply, close, open_subcases
from lemmacheck.verify.trusted.kernel.rules.bessel import WeberSchafheitlin
from lemmacheck.verify.trusted.kernel.rules.bowl import Bowl
from lemmacheck.verify.trusted.kernel.rules.breakpoints import Breakpoints, Chord
from lemmacheck.verify.trusted.kernel.rules.cones import Cones
from lemmacheck.verify.trusted.kernel.rules.logic import (
    Branch,
    Cases,
    Cut,
    Evaluate,
    Evident,
    Forget,
    Lemma,
    failure_of,
)
from lemmacheck.verify.trusted.kernel.rules.neighbourhood import Neighbourhood
from lemmacheck.verify.trusted.kernel.rules.paving import (
    EXACT,
    FACE,
    INHERITED,
    MODEL,
    NARROW,
    PLAIN,
    SLOPES,
    SPLIT,
    TAYLOR,
    Paver,
    Paving,
)
from lemmacheck.verify.trusted.kernel.rules.polynomial import Polynomial
from lemmacheck.verify.trusted.kernel.rules.rewriting import (
    ChangeVariable,
    Combine,
    Increasing,
    Replace,
    Simplify,
    Solve,
)
from lemmacheck.verify.trusted.kernel.rules.series_tails import EarlierStart, Eventually, FirstTerm
from lemmacheck.verify.trusted.kernel.rules.sieve import Sieve
from lemmacheck.verify.trusted.kernel.rules.slopes import MeanValue, Minimum
from lemmacheck.verify.trusted.kernel.rules.termwise import Dominated, Telescoping, Termwise
from lemmacheck.verify.trusted.kernel.rules.unfolding import (
    Antiderivative,
    Differentiate,
    LastTerm,
    Least,
    Singularity,
    SplitRange,
    WiderRange,
)
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected, Step
from lemmacheck.verify.trusted.terms.logic import TRUE, all_of
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, ONE, OO, ZERO, node, variable

X, Y, N, U = map(variable, "xynu")


def closes(start, step):
    """Whether the step, with nothing but normal forms after it, closes the case."""

    def is_plainly_empty(part):
        if part.is_evidently_empty:
            return True
        if choice := next((fact for fact in part.facts if fact.op == "or"), None):
            return all(map(is_plainly_empty, apply(part, Cases(choice))))
        literals = (fact for fact in part.facts if fact.op != "singular")
        return any(not open_subcases(part, Simplify(fact)) for fact in literals)

    try:
        return all(map(is_plainly_empty, apply(start, step)))
    except Rejected:
        return False


def keeps(start, step, **point):
    """Whether the point, which must lie in the case, lies in a subcase too."""
    point = {name: Fraction(value) for name, value in point.items()}
    assert oracle.truth(all_of(*start.facts), point)
    return any(oracle.truth(all_of(*part.facts), point) for part in apply(start, step))


def is_rejected(start, step):
    try:
        apply(start, step)
    except Rejected:
        return True
    return False


def singular(text, *facts):
    return case(*facts, no_value(text)), no_value(text)


def test_every_rule_is_used_in_a_test_of_rules():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("test_*rules.py"))
    assert [rule.__name__ for rule in RULES if f"{rule.__name__}(" not in tests] == []


def test_a_step_of_an_unlisted_rule_is_rejected():
    class Wish(Step, frozen=True):
        def subcases(self, case):
            return []

    class Heir(Evident, frozen=True):
        subcases = Wish.subcases

    assert is_rejected(case("x > 0"), Wish()) and is_rejected(case("x > 0"), Heir())


@pytest.mark.parametrize(
    "forged",
    [node("sin", X, Y), node("add", X), node("lt0", formula("x < 1")), node("add", X, OO), node("pi", value="3")],
)
def test_malformed_trees_are_rejected(forged):
    assert is_rejected(case("x > 0"), Cut(node("lt0", forged)))
    assert is_rejected(case("x > 0"), Replace(X, forged))


def test_cited():
    givens, conclusion = formula("x > 0"), formula("zeta(x + 1) > 1")
    citing, denial = (
        statement("1 > 0")._replace(lemmas=(("zeta", givens, conclusion),)),
        case("x > 0", "zeta(x + 1) <= 1"),
    )

    def using(premise, name):
        return Proof(Lemma(premise, conclusion, ()), (Proof(Cited(name)),))

    assert Cited("zeta") in close(citing, denial, using(givens, "zeta"))
    for premise, name in [(TRUE, "zeta"), (givens, "other")]:
        with pytest.raises(Rejected, match="not the lemma cited"):
            close(citing, denial, using(premise, name))
    with pytest.raises(Rejected, match="not a rule"):
        close(citing, failure_of(givens, conclusion), Proof(Cited("zeta")))


def test_evident():
    assert closes(case("x > 1", "x^2 <= 1"), Evident())
    assert is_rejected(case("x >= 1", "x^2 <= 1"), Evident())
    assert closes(case("n in Z", "0 < n < 1"), Evident())
    assert is_rejected(case("n in Z", "0 < n <= 1"), Evident())


@pytest.mark.parametrize("chain", ["0 <= y <= x <= 1", "0 <= x <= y <= 1", "0 <= y <= z <= w <= v <= x <= 1"])
def test_bounds_pass_along_a_chain(chain):
    for facts in (case(chain).facts, case(chain).facts[::-1]):
        span = case(*facts).enclose(Y)
        assert (span.lo, span.hi) == (0, 1)


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("sqrt(2)^2 < 2", True),
        ("sqrt(2)^2 <= 2", False),
        ("1/(sqrt(2)^2 - 2) > 0", True),
        ("log(1 + 1e-40) > 0", False),
        ("x < 0", False),
    ],
)
def test_evaluate(text, accepted):
    assert is_rejected(case(text), Evaluate(formula(text))) != accepted


@pytest.mark.parametrize(
    ("facts", "accepted"),
    [
        (["sin(x) <= 0", "0 < x < pi"], True),
        (["sin(x) <= 0", "0 < x <= pi"], False),
        (["cos(x) > 0", "pi/2 <= x <= 3*pi/2"], True),
        (["cos(x) >= 0", "pi/2 <= x < 3*pi/2"], False),
        (["sin(x) < 0", "0 < x < pi + 1e-30"], False),
    ],
)
def test_evident_signs_of_waves(facts, accepted):
    assert is_rejected(case(*facts), Evident()) != accepted


def test_facts_that_the_case_lacks_are_rejected():
    start, absent = case("x > 0", "n in Z"), formula("x^2 < 0")
    steps = [
        Evaluate(formula("pi < 3")),
        Cases(formula("x < -1 or x < -2")),
        Simplify(absent),
        Solve(formula("x == 0"), X),
        Increasing(absent, absent.args[0], ZERO, "exp"),
        Combine(((ONE, absent),)),
        MeanValue(absent, X, ZERO, 1),
        Minimum(absent, X, (ZERO, ONE), (0, 0)),
        Neighbourhood(absent, X, ZERO, 1, 4, 2),
        Bowl(absent, ((X, ZERO),), 2),
        Cones(absent, ((),)),
        Eventually(formula("1/n < 0"), N, 2),
        Singularity(node("singular", term("integral(t, t, 0, x)")), U),
        EarlierStart(node("singular", term("sum(1/k^2, k, n, oo)")), ONE),
        LastTerm(term("sum(k, k, 1, n)")),
        FirstTerm(term("sum(1/k, k, n, oo)")),
    ]
    assert [step for step in steps if not is_rejected(start, step)] == []


def test_cases():
    fact = formula("x < -1 or log(x) > 1")
    start = case().adding(fact)
    assert len(apply(start, Cases(fact))) == 2
    assert keeps(start, Cases(fact), x=-2) and keeps(start, Cases(fact), x=3)
    assert is_rejected(case("x < 1"), Cases(formula("x < 1")))


def test_cut_keeps_the_points_where_the_formula_is_undefined():
    assert all(keeps(case("x < 9"), Cut(formula("log(x) < 1")), x=x) for x in (-1, 0, 1, 3))
    assert is_rejected(case("x < 9"), Cut(node("singular", term("integral(1/t, t, x, 1)"))))
    assert is_rejected(case("x < 9"), Cut(X))


def test_branch():
    assert closes(case("abs(x) < x"), Branch(term("abs(x)")))
    assert keeps(case("abs(x) <= x"), Branch(term("abs(x)")), x=0)
    assert keeps(case("x < 0"), Branch(term("abs(log(x))")), x=-1)
    assert is_rejected(case("exp(x) < x"), Branch(term("exp(x)")))


def test_forget():
    assert closes(case("y < x", "x <= y"), Forget((), (X,)))
    assert keeps(case("y <= x", "x <= y"), Forget((), (X,)), x=1, y=1)
    assert keeps(case("y*x <= 1", "x >= 2"), Forget((), (X,)), x=2, y=-1)
    assert is_rejected(case("x > 0"), Forget((), (term("x + 1"),)))


def test_a_lemma_must_be_proved_and_its_givens_met():
    step = Lemma(formula("u >= 0"), formula("sin(u) <= u"), ((U, X),))
    start = case("sin(x) > x")
    failure, inapplicable, applied = apply(start, step)
    assert failure.facts == failure_of(step.givens, step.conclusion).facts and applied.is_evidently_empty
    assert oracle.truth(all_of(*inapplicable.facts), {"x": Fraction(-1)})


def test_a_lemma_says_nothing_at_an_undefined_term():
    step = Lemma(TRUE, formula("u^2 >= 0"), ((U, term("log(x)")),))
    assert keeps(case("x < 0"), step, x=-1, u=0)


def test_infinity_is_not_a_value_for_a_variable():
    bounded = formula("integral(exp(-t), t, 0, x) < 1")
    whole, part = term("integral(exp(-t), t, 0, oo)"), term("integral(exp(-t), t, 0, u)")
    assert is_rejected(case("y > 0"), Lemma(TRUE, bounded, ((X, OO),)))
    assert is_rejected(case("y == 1"), ChangeVariable(Y, part - whole + Y, U, OO))
    assert is_rejected(case().adding(bounded), Replace(X, OO))


@pytest.mark.parametrize(
    ("empty", "inhabited"),
    [
        (["(x + 1)^2 - x^2 - 2*x < 1"], ["(x + 1)^2 - x^2 - 2*x <= 1"]),
        (["sqrt(x^2) != x", "x >= 0"], ["sqrt(x^2) != x"]),
        (["log(x^2) != 2*log(abs(x))"], ["log(x^2*y^2) != 2*log(abs(x))"]),
        (["(x^2)^(1/2)*x < 0", "x > 0"], ["(x^2)^(1/2)*x < 0"]),
        (["log(sqrt(2*pi*n)) != log(2*pi*n)/2"], ["log(sqrt(2*pi*n)) != log(pi*n)/2"]),
        (["sqrt(sqrt(2)*x)^4 != 2*x^2"], ["sqrt(sqrt(2)*x)^4 != 4*x^2"]),
        (["log(sqrt(2/pi)/x) != log(2/pi)/2 - log(x)", "x > 0"], ["log(sqrt(2/pi)/x) != -log(pi*x^2)/2", "x > 0"]),
        (["sin(asin(x)) != x"], ["asin(sin(x)) != x"]),
        (["floor(x + n) != floor(x) + n", "n in Z"], ["floor(x + n) != floor(x) + n"]),
        (["lambertw(x*exp(x)) != x", "x >= -1"], ["lambertw(x*exp(x)) != x"]),
        (["sum(x^k, k, 0, oo) != 1/(1 - x)"], ["sum(x^k, k, 1, oo) != 1/(1 - x)"]),
        (["sum(x^(-k), k, 1, oo) != 1/(x - 1)"], ["sum(1/x^(-k), k, 1, oo) != 1/(x - 1)"]),
        (["sum(3/k^x, k, 2, oo) != 3*zeta(x) - 3"], ["sum(3/k^x, k, 2, oo) != 3*zeta(x)"]),
    ],
)
def test_simplify(empty, inhabited):
    assert closes(case(*empty), Simplify(formula(empty[0])))
    assert not closes(case(*inhabited), Simplify(formula(inhabited[0])))


def test_simplify_does_not_use_the_fact_itself():
    assert keeps(case("x*y <= 0", "y >= 0"), Simplify(formula("x*y <= 0")), x=1, y=0)


def test_replace():
    assert closes(case("(x + 1)*(x - 1) < -1"), Replace(term("(x + 1)*(x - 1)"), term("x^2 - 1")))
    assert keeps(case("x < 0"), Replace(X, term("abs(x)")), x=-1)
    assert keeps(case("x < 0"), Replace(X, term("exp(log(x))")), x=-1)


def test_replace_leaves_bound_variables_alone():
    start = case("x == 2", "sum(x, x, 1, 3) == 6", "sum(x*y, y, 1, 3) == 12", "y == 2")
    assert keeps(start, Replace(X, term("2")), x=2, y=2) and keeps(start, Replace(X, Y), x=2, y=2)


def test_solve():
    fact = formula("2*x == y")
    assert closes(case("2*x == y", "4*x^2 > y^2"), Solve(fact, X))
    assert is_rejected(case("y*x == 0", "x > 1"), Solve(formula("y*x == 0"), X))
    assert is_rejected(case("2*x <= y"), Solve(formula("2*x <= y"), X))
    assert is_rejected(case("x^2 == y"), Solve(formula("x^2 == y"), X))


def test_change_variable():
    step = ChangeVariable(X, term("exp(u)"), U, term("log(x)"))
    assert closes(case("x > 0", "log(x^2) > 2*log(x)"), step)
    assert keeps(case("x < 1"), step, x=-1, u=0)
    assert is_rejected(case("x > 0", "u < -5"), step)
    assert is_rejected(case("x > 0"), ChangeVariable(X, term("exp(2*u)"), U, term("log(x)")))
    assert keeps(case("x < 1"), ChangeVariable(X, U, U, X, formula("u > 0")), x=-1, u=-1)


def test_increasing():
    fact = formula("x < y")
    assert closes(case("x < y", "exp(x) >= exp(y)"), Increasing(fact, X, Y, "exp"))
    assert keeps(case("x < y"), Increasing(fact, X, Y, "pow", term("2")), x=-2, y=1)
    assert keeps(case("x < y"), Increasing(fact, X, Y, "log"), x=-2, y=1)
    forged = [(X, Y, "cos"), (X, Y, "floor"), (X, Y, "tan"), (X, Y, "pow", term("-1")), (Y, X, "exp")]
    assert all(is_rejected(case("x < y"), Increasing(fact, *data)) for data in forged)


def test_combine():
    facts = formula("x + y < 0"), formula("x - y <= 0"), formula("x >= 0")
    step = Combine(((ONE, facts[0]), (ONE, facts[1]), (term("2"), facts[2])))
    assert closes(case().adding(*facts), step)
    assert is_rejected(case("x < 1"), Combine(((-ONE, formula("x < 1")),)))
    assert is_rejected(case("x != 1"), Combine(((ONE, formula("x != 1")),)))
    assert keeps(case("x < 1"), Combine(((term("y^2"), formula("x < 1")), (term("y^2"), TRUE))), x=0, y=0)


def test_differentiate():
    slope = term("diff(x^3, x)")
    assert closes(case("diff(x^3, x) < 0"), Differentiate(slope))
    kinked = "diff(piecewise(x, x != 0, 0), x)"
    assert keeps(case(f"{kinked} == 1 or {kinked} > 1/2"), Differentiate(term(kinked)), x=0)
    assert is_rejected(case("x > 0"), Differentiate(term("x^3")))
    assert is_rejected(case("x > 0"), Differentiate(term("diff(besselj(x, 1), x)")))


def test_singularity():
    start, fact = singular("integral(1/t, t, 1, x)", "x > 0")
    assert closes(start, Singularity(fact, U))
    assert is_rejected(start, Singularity(fact, X))
    start, fact = singular("sum(1/k^x, k, 1, oo)", "x > 1")
    assert closes(start, Singularity(fact, U))
    for text, facts in [
        ("sum(1/k^x, k, 1, oo)", ["x >= 1"]),
        ("sum(1/k^x, k, 0, oo)", ["x > 1"]),
        ("integral(exp(-x*t), t, 0, oo)", ["x >= 0"]),
        ("integral(sin(t)^2/t, t, 1, oo)", []),
        ("product(2^(-k), k, 1, oo)", []),
        ("integral(1/t, t, 1, x)", ["x >= 0"]),
        ("integral(1/t, t, 1, oo)", []),
        ("integral(piecewise(0, t == 0, 1/t), t, 0, x)", ["x > 0"]),
        ("sum(k, k, 1, x)", ["x > 0"]),
        ("sum(1/(k - 5), k, 1, x)", ["x in Z"]),
    ]:
        start, fact = singular(text, *facts)
        assert not closes(start, Singularity(fact, U)), text


@pytest.mark.parametrize("binder", ["sum", "product"])
def test_last_term(binder):
    text = f"{binder}(k + 1, k, 1, n)"
    assert all(keeps(case(f"{text} >= 0"), LastTerm(term(text)), n=n) for n in (-3, 0, 1, 4))
    assert closes(case(f"{text} > 1", "n < 1"), LastTerm(term(text)))
    endless = f"{binder}(1/k^2, k, n, oo)"
    assert is_rejected(case(f"{endless} > 0"), LastTerm(term(endless)))


def test_split_range_of_an_integral():
    start, fact = singular("integral(exp(-t^2), t, x, oo)", "x < 3", "x > 2")
    assert closes(start, SplitRange(fact.args[0], term("4")))
    start, fact = singular("integral(1/sqrt(abs(t)), t, -1, 1)")
    assert not closes(start, SplitRange(fact.args[0], ZERO))
    assert is_rejected(start, SplitRange(fact.args[0], OO))


def test_split_range_of_an_integral_that_has_a_value():
    text = "integral(1/t, t, 1, x)"
    step = SplitRange(term(text), term("2"))
    assert closes(case(f"{text} != integral(1/t, t, 1, 2) + integral(1/t, t, 2, x)", "3 <= x <= 4"), step)
    gap, _ = apply(case(f"{text} > 0", "3 <= x <= 4"), SplitRange(term(text), -ONE))
    assert not gap.is_evidently_empty
    assert is_rejected(case(f"x < 0 or {text} > 0"), step)


@pytest.mark.parametrize(
    ("integral", "facts", "wider", "accepted"),
    [
        ("integral(1/sqrt(t), t, 0, x)", ["0 <= x <= 1"], (ZERO, ONE), True),
        ("integral(1/sqrt(t), t, 0, x)", ["-1 <= x <= 1"], (ZERO, ONE), False),
        ("integral(1/sqrt(1 - t), t, 0, x)", ["0 <= x <= 2"], (ZERO, ONE), False),
        ("integral(1/t, t, 0, x)", ["0 <= x <= 1"], (ZERO, ONE), False),
        ("integral(exp(-t^2), t, x, oo)", [], (MINUS_OO, OO), True),
        ("integral(t, t, 0, oo)", [], (ZERO, ONE), False),
        ("integral(t, t, -oo, 1)", [], (ZERO, ONE), False),
    ],
)
def test_wider_range(integral, facts, wider, accepted):
    start, fact = singular(integral, *facts)
    assert closes(start, WiderRange(fact, *wider)) == accepted


def test_split_range_of_a_sum():
    text = "sum(1/k^2, k, 1, n)"
    assert closes(case(f"{text} > 2", "n >= 1"), SplitRange(term(text), OO))
    assert not closes(case(f"{text} > 1.6", "n >= 1"), SplitRange(term(text), OO))
    assert not closes(case("sum(1/k, k, 1, n) > 2", "n >= 1"), SplitRange(term("sum(1/k, k, 1, n)"), OO))
    assert is_rejected(case(f"{text} > 2"), SplitRange(term(text), term("5")))


@pytest.mark.parametrize(
    ("integral", "primitive", "false_value", "accepted"),
    [
        ("integral(2*t, t, 0, y)", "u^2", "y^2", True),
        ("integral(exp(-t), t, y, oo)", "-exp(-u)", "exp(-y)", True),
        ("integral(2*t, t, 0, y)", "u^3", "y^3", False),
        ("integral(2*t, t, 0, y)", "u^2 + sign(u - y/2)", "y^2 + 2", False),
        ("integral(1/(1 + t^2), t, -y, y)", "-atan(1/u)", "-2*atan(1/y)", False),
        ("integral(2*t, t, 0, y)", "u^2 + 0*log(-y)", "y^2", False),
    ],
)
def test_antiderivative(integral, primitive, false_value, accepted):
    start = case(f"{integral} != {false_value}", "y > 0")
    assert closes(start, Antiderivative(term(integral), term(primitive), U)) == accepted


@pytest.mark.parametrize(
    ("integral", "primitive"), [("integral(1/t^2, t, -1, 1)", "-1/u"), ("integral(1/t, t, 0, 1)", "log(u)")]
)
def test_an_antiderivative_does_not_give_a_divergent_integral_a_value(integral, primitive):
    start, fact = singular(integral)
    assert not closes(start, Antiderivative(fact.args[0], term(primitive), U))


@pytest.mark.parametrize(
    ("series", "primitive", "false_value", "accepted"),
    [
        ("sum(2*k + 1, k, 0, n)", "u^2", "(n + 1)^2", True),
        ("sum(2*k + 1, k, 0, n)", "u^2", "n^2", False),
        ("sum(2*k, k, 0, n)", "u^2", "(n + 1)^2", False),
        ("sum(2*k + 1, k, 5, n)", "u^2", "(n + 1)^2 - 25", False),  # an empty sum is 0
        ("sum(2*k + 1, k, 0, n/2)", "u^2", "(n/2 + 1)^2", False),
        ("sum(1/(k*(k + 1)), k, n, oo)", "-1/u", "1/n", True),
        ("sum(1/(k*(k + 1)), k, 1, oo)", "-1/u + sin(pi*u)^2", "1", False),
        ("sum(1/k, k, 1, n)", "digamma(u)", "digamma(n + 1) - digamma(1)", True),
    ],
)
def test_telescoping(series, primitive, false_value, accepted):
    start = case(f"{series} != {false_value}", "n in Z", "n >= 1")
    assert closes(start, Telescoping(term(series), term(primitive), U)) == accepted


@pytest.mark.parametrize(
    ("series", "primitive"),
    [("sum(1/(k*(k + 1)), k, -3, oo)", "-1/u"), ("sum(1/k, k, 1, oo)", "digamma(u)"), ("sum(2^k, k, 0, oo)", "2^u")],
)
def test_telescoping_does_not_give_a_divergent_series_a_value(series, primitive):
    start, fact = singular(series)
    assert not closes(start, Telescoping(fact.args[0], term(primitive), U))


@pytest.mark.parametrize(
    ("other", "side", "strict", "facts", "accepted"),
    [
        ("y", 1, True, ["y > 0"], True),
        ("y", -1, False, ["y > 0"], False),
        ("y/2", 1, False, ["y > 0"], False),
        ("y", 1, False, ["y < 0"], False),
        ("y", 1, True, ["y >= 0"], False),
        ("y + 0*log(u - y/2)", 1, False, ["y > 0"], False),
    ],
)
def test_termwise(other, side, strict, facts, accepted):
    start = case("integral(t, t, 0, y) > 3", *facts)
    gap, pointwise, _ = apply(start, Termwise(term("integral(t, t, 0, y)"), term(other), U, side, strict))
    is_backwards = gap.may_hold(formula("y <= 0" if strict else "y < 0"))
    assert (pointwise.is_evidently_empty and not is_backwards) == accepted
    assert not is_backwards or oracle.truth(gap.facts[-1].args[-1], {"y": Fraction(0 if strict else -1)})


def test_dominated():
    start, fact = singular("sum(y/k, k, 1, oo)", "0 < y < 1")
    _, pointwise = apply(start, Dominated(fact, term("1/u^2"), U))
    assert oracle.truth(all_of(*pointwise.facts), {"y": Fraction(1, 2), "u": Fraction(3)})
    diverges, _ = apply(start, Dominated(fact, term("1/u"), U))
    assert not diverges.is_evidently_empty and node("singular", node("sum", 1 / U, U, ONE, OO)) in diverges.facts
    assert is_rejected(start, Dominated(fact, term("1/y"), Y))
    start, fact = singular("integral(floor(1/t)*t, t, 0, 1)")
    assert is_rejected(start, Dominated(fact, ONE, U))


def test_least():
    start = case("n in Z", "n >= 0", "2^n > 5")
    assert keeps(start, Least(N), n=3) and not keeps(start, Least(N), n=4)
    assert keeps(case("n in Z", "n >= 0", "log(n - 2) >= 0"), Least(N), n=3)
    assert is_rejected(case("n in Z", "n <= 0"), Least(N))
    assert is_rejected(case("n > 0"), Least(N))


def test_first_term():
    text = "sum(1/k^3, k, n, oo)"
    assert closes(case(f"{text} < 1/n^3 + sum(1/k^3, k, n + 1, oo)"), FirstTerm(term(text)))
    assert not closes(case(f"{text} > sum(1/k^3, k, n + 1, oo)"), FirstTerm(term(text)))
    assert is_rejected(case("sum(k, k, 1, n) > 0"), FirstTerm(term("sum(k, k, 1, n)")))


@pytest.mark.parametrize(
    ("body", "facts", "accepted"),
    [
        ("1/k^2", ["n in Z", "n >= 1"], True),
        ("1/k^2", ["n in Z", "n >= 0"], False),
        ("1/k^2", ["n >= 1"], False),
        ("1/k", ["n in Z", "n >= 1"], False),
    ],
)
def test_earlier_start(body, facts, accepted):
    start, fact = singular(f"sum({body}, k, n, oo)", *facts)
    assert closes(start, EarlierStart(fact, ONE)) == accepted


def test_eventually():
    def closed(text, *facts):
        return closes(case(text, "n >= 1", *facts), Eventually(formula(text), N, 2))

    assert closed("1/n - 1/(n + 1) < 0", "n in Z")
    assert closed("1/n - 1/(n + 1) < 0")
    assert not closed("1/(n - 3/2)^3 < 0")
    assert not closed("1/n - 1/2 < 0", "n in Z")
    assert not closed("-1/n < 0", "n in Z")


@pytest.mark.parametrize("jump", ["-sign({})", "-ceil({}/9)", "0^{} - 1", "-integral(n*{}, t, 0, 1 + 1/n)"])
def test_eventually_rejects_a_jump_of_a_tail(jump):
    fact = formula(jump.format("sum(1/k^2, k, n, oo)") + " < 0")
    assert is_rejected(case("n in Z", "n >= 1").adding(fact), Eventually(fact, N, 2))


@pytest.mark.parametrize(
    ("facts", "anchor", "options", "accepted"),
    [
        (["x - sin(x) < 0", "x >= 0"], ZERO, {}, True),
        (["x - sin(x) < 0", "x >= -1"], ZERO, {}, False),
        (["x - sin(x) <= 0", "x >= 0"], ZERO, {}, False),
        (["x - sin(x) <= 0", "x >= 0"], ZERO, {"strict": True}, False),
        (["exp(x) - 1 <= 0", "x > 0"], ZERO, {"strict": True}, True),
        (["x - floor(x) - 1/4 < 0", "x >= 1/2"], term("1/2"), {}, False),
        (["-1/x < 0", "x >= -1"], -ONE, {}, False),
        (["log(x) < 0", "x > 0"], ZERO, {"limit_order": 2}, False),
        (["atan(x) + pi/2 < 0"], MINUS_OO, {"limit_order": 2}, True),
        (["atan(x) + 3/2 < 0"], MINUS_OO, {"limit_order": 2}, False),
        (["x < 0"], MINUS_OO, {}, False),
        (["x < 0"], OO, {"limit_order": 2}, False),
        (["x < 0"], term("-x"), {}, False),
    ],
)
def test_mean_value(facts, anchor, options, accepted):
    assert closes(case(*facts), MeanValue(formula(facts[0]), X, anchor, 1, **options)) == accepted


@pytest.mark.parametrize(
    ("facts", "ends", "orders", "accepted"),
    [
        (["exp(x) - x - 1 < 0"], (MINUS_OO, OO), (2, 2), True),
        (["exp(x) - x - 1 <= 0"], (MINUS_OO, OO), (2, 2), False),
        (["abs(x) - 1 < 0"], (MINUS_OO, OO), (2, 2), False),
        (["x < 0", "-1 < x < 1"], (-ONE, ONE), (0, 0), False),
        (["x < 0"], (ZERO, ONE), (0, 0), False),
        (["2 - 1/x^2 < 0", "-1 < x < 1"], (-ONE, ONE), (0, 0), False),
    ],
)
def test_minimum(facts, ends, orders, accepted):
    assert closes(case(*facts), Minimum(formula(facts[0]), X, ends, orders)) == accepted


def test_minimum_with_curvature():
    fact = formula("x^4 - 1 < 0")
    assert keeps(case().adding(fact), Minimum(fact, X, (MINUS_OO, OO), (2, 2), curvature=True), x=0)


@pytest.mark.parametrize(
    ("facts", "centre", "side", "accepted"),
    [
        (["sin(x) >= x", "0 < x <= 1/8"], ZERO, 1, True),
        (["sin(x) >= x", "0 <= x <= 1/8"], ZERO, 1, False),
        (["sin(x) >= x", "-1/8 <= x < 0"], ZERO, -1, False),
        (["sin(x) >= x - 1000*x^3*x", "0 < x <= 1/8"], ZERO, 1, False),
        (["x^2 > exp(x)", "x >= 8"], OO, -1, True),
        (["x^9 > exp(x)", "x >= 8"], OO, -1, False),
        (["x^2 > exp(x)", "x <= -8"], OO, 1, False),
        (["x^2 > exp(x)", "x <= -8"], MINUS_OO, 1, False),
        (["x*sin(x) < 0", "x >= 8"], OO, -1, False),
    ],
)
def test_neighbourhood(facts, centre, side, accepted):
    assert closes(case(*facts), Neighbourhood(formula(facts[0]), X, centre, side, 3, 4)) == accepted


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("x^2 + y^2 - sin(x*y)", True),
        ("x^2 + y^2 - 3*sin(x*y)", False),
        ("x^2 + y^2 - 1e-30", False),
        ("x^2 + y^2 + 1e-30*x", False),
        ("x^2 + y^2 - 1000*x^4", False),
        ("x^2 + y^2 - abs(x)/100", False),
        ("x^2 + y^2 + 1.9*x*y + 0.1*x*y*sin(y)", True),
    ],
)
def test_bowl(text, accepted):
    fact = formula(f"{text} < 0")
    start = case("-1/8 <= x <= 1/8", "-1/8 <= y <= 1/8").adding(fact)
    assert closes(start, Bowl(fact, ((X, ZERO), (Y, ZERO)), 3)) == accepted
    assert is_rejected(start, Bowl(fact, ((X, ZERO),), 3))


@pytest.mark.parametrize(
    ("empty", "inhabited", "moves"),
    [
        ("sin(x) + cos(x) > 1.75", "sin(x) + cos(x) > 1.4", [(SPLIT, 0, 1, -1), (PLAIN,), (PLAIN,)]),
        ("x^2 - x < -0.2501", "x^2 - x < -0.2499", [(TAYLOR, 0, 0, 3)]),
        ("sin(x) - atan(x) > 0.3", "sin(x) - atan(x) > 0.05", [(SLOPES, 0)]),
        ("exp(x) - x < 1", "exp(x) - x <= 1", [(FACE, 0), (EXACT,)]),
        (
            "sin(3*x) + cos(3*x) > 1.6",
            "sin(3*x) + cos(3*x) > 1.41",
            [(MODEL, 0, 0, 8), (SPLIT, 0, 1, -1), (INHERITED,), (INHERITED,)],
        ),
    ],
)
def test_paving(empty, inhabited, moves):
    assert closes(case(empty, "0 <= x <= 1"), Paving(64, tuple(moves)))
    assert is_rejected(case(inhabited, "0 <= x <= 1"), Paving(64, tuple(moves)))
    assert is_rejected(case(empty, "0 <= x <= 1"), Paving(64, tuple(moves[:-1])))


@pytest.mark.parametrize(
    ("fact", "moves"),
    [
        ("(x - 1/2)^2 <= 0", [(SPLIT, 0, 1, -1), (PLAIN,), (PLAIN,)]),
        ("abs(x - 1/4) < 1/100", [(TAYLOR, 0, 0, 3)]),
        ("floor(2*x) - x < -0.4", [(FACE, 0), (EXACT,)]),
        ("x^2 - x < -0.2", [(SPLIT, 0, 5, 0), (PLAIN,)]),
        ("x^2 - x < -0.2", [(INHERITED,)]),
        ("x^2 - x < -0.2", [(EXACT,)]),
        ("x^2 - x < -0.2", [(99, 0)]),
        ("x^2 - x < -0.2", [(TAYLOR, 0, 0, 0)]),
        ("x^2 - x < -0.2", [()]),
        ("x^2 - x < -0.2", [(NARROW,)]),
        ("exp(x) - x == 1.5", [(FACE, 0), (EXACT,)]),
        ("exp(-x) + x/4 < 0.7", [(FACE, 0), (EXACT,)]),
    ],
)
def test_forged_pavings(fact, moves):
    assert is_rejected(case(fact, "0 <= x <= 1"), Paving(64, tuple(moves)))


@pytest.mark.parametrize(
    ("facts", "move", "left"),
    [
        (["exp(x) - x <= 2", "0 <= x <= 1"], (FACE, 0), (0, 0)),
        (["exp(-x) + x/4 < 1", "0 <= x <= 1"], (FACE, 0), (1, 1)),
        (["x^2 - x < 0", "0 <= x <= 1"], (FACE, 0), None),
        (["x^3 + atan(x) < 1"], (FACE, 0), None),
        (["x^3 + atan(x) < 1"], (SLOPES, 0), None),
        (["x^2 - x < -0.2", "0 <= x <= 1"], (TAYLOR, 0, 0, 3), None),
        (["0 <= x <= 9", "x in Z"], (SPLIT, 0, 5, -1), (0, 2)),
        (["0 <= x <= 9"], (SPLIT, 0, 5, 1), None),
        (["0 <= x <= 9"], (EXACT,), None),
    ],
)
def test_one_move_of_a_paving(facts, move, left):
    paver = Paver(case(*facts), 64)
    assert paver.attempt(move) == (left is not None)
    assert left is None or (paver.box.ranges[X].lo, paver.box.ranges[X].hi) == left


def test_sieve():
    box = "0 <= x <= 2", "0 <= y <= 2"
    assert closes(case("x*exp(-x) + y*exp(-x*y - y) > 0.6", *box), Sieve())
    assert is_rejected(case("x*exp(-x) + y*exp(-x*y - y) > 0.5", *box), Sieve())
    assert is_rejected(case("(3*x - 1)^2 + (3*y - 1)^2 <= 0", *box), Sieve())
    assert is_rejected(case("x*y > 1e200", "x > 0", "y > 0"), Sieve())


def test_cones():
    def closed(text, moves, *facts):
        return closes(case(text, "y >= 0", *facts), Cones(formula(text), moves))

    halves = (0, 1), (), ()
    assert closed("x^2 + y^2 < 2*x*y", halves, "x >= 0")
    assert not closed("x^2 + y^2 <= 2*x*y", halves, "x >= 0")
    assert not closed("x^2 + y^2 < 2*x*y", halves[:-1], "x >= 0")
    assert not closed("x^3 + y^3 < 0", ((),))
    assert closed("x^2 + y^2 <= x*y", ((1, 0, 2, 1, 1),), "x > 0")
    assert not closed("x^2 + y^2 <= x*y", ((1, 0, 2, 1, 1),), "x >= 0")
    assert not closed("x^2 + y^2 <= 2*x*y", ((1, 0, 2, 1, 1),), "x > 0")
    assert closed("(x + y)^2 <= 2*x*y", ((),), "x > 0")
    assert closed("(sqrt(x - 1) + y)^2 < 2*y*sqrt(x - 1)", ((),))
    assert closed("x^2 + y^2 < 2*x*y", ((1, 0, 2, 1, 1),), "x >= 0")
    for move in [(1, 0, 2, 1, 1), (1, 0, 2, -1, 1), (1, 0, 0, 1, 1), (1, 1, 1, 0, 1)]:
        assert not closed("x^2 + y^2 < 3*x*y", (move,), "x >= 0")


@pytest.mark.parametrize(
    ("facts", "integers", "accepted"),
    [
        (["x^2 + y^2 < 2*x*y"], False, True),
        (["x^2 + y^2 <= 2*x*y"], False, False),
        (["n^2 < n", "n in Z"], True, True),
        (["n^2 < n"], True, False),
        (["x/y > 1", "0 < x <= y"], False, True),
        (["x/y > 1", "x <= y"], False, False),
        (["x < 0", "x < -1 or x^(1/2) > 5"], False, False),
        (["x == 0", "x < 1 or 1/x > 5"], False, False),
        (["floor(x) > x"], False, True),
        (["floor(x) >= x"], False, False),
        (["x < y", "exp(x) >= exp(y)"], False, True),
        (["x < y", "floor(x) >= floor(y)"], True, False),
        (["x*y < 0"], False, False),
        (["x^(-2) < 1", "x^0*y > 0"], False, False),
        (["piecewise(log(x), x > 0, 5) == 5", "x*y^2 + x < 0"], False, False),
        (["piecewise(1, x < 1 or log(x) > 0, 2) == 1", "x*y^2 + x < 0"], False, False),
        (["exp(x) > atan(y)", "x < y"], False, False),
        (["cos(x) > cos(y)", "x < y", "sin(z) > 0"], False, False),
        (["exp(x) > 2", "cos(x) > 0"], False, False),
        (["x*y < 1", "x < -1", "y < 0", "x*y > 1/2"], False, False),
        (["x/0 > 1 or x > 2"], False, False),
    ],
)
def test_polynomial(facts, integers, accepted):
    assert closes(case(*facts), Polynomial(integers)) == accepted


@pytest.mark.parametrize(
    ("empty", "inhabited", "beside", "integers"),
    [
        ("(x*y < 0 and x*z > 0) or x^2 < 0", "(x*y < 0 and x*z < 0) or x^2 < 0", ["y*z > 0"], False),
        ("n^2 < n", "n^2 <= n", ["2*n + 1 == 2*m + 1", "m in Z"], True),
        ("x + y == 1/2", "x + y == 1", ["x - y in Z", "y in Z"], True),
        ("x + y == 1", "x + y == 1/2", ["not x in Z", "y in Z"], True),
        ("x + y == 1/2 or x^2 < 0", "x + y == 1", ["x in Z or y^2 < 0", "y in Z"], True),
        ("x + y == 1 and x - y == 2", "x + y == 1 and x - y == 1", ["x in Z"], True),
        ("x/3 + y/3 > (x + y)/3", "x/3 + y/3 > (x + y)/4", [], False),
        ("x^(1/2)*x^(1/3) > x^(5/6)", "x^(1/2)*x^(1/3) > x^(4/6)", [], False),
        ("(x + y)^(3/2) > (x + y)^2", "(x + y)^(3/2) < (x + y)^2", ["x + y > 1"], False),
        ("n^(1/2)*n^(3/2) != n^2", "n^(1/2) == 2", ["n in Z"], True),
        ("x^y*x^y < 2*x^y - 1", "x^y < 1", ["x > 0"], False),
        ("piecewise(2^(1/2), y > 0, 1)*x > 1.5*x", "piecewise(2^(1/2), y > 0, 1)*x > 1.4*x", ["x > 0"], False),
        ("ceil(x) >= x + 1", "ceil(x) > x", [], False),
        ("floor(x) <= x - 1", "floor(x) < x", [], False),
        ("x*exp(y) < x", "x*exp(y) < 2*x", ["x > 0", "y > 0"], False),
        ("x*y > y", "x*y < y", ["x < 1", "y > 0"], False),
        ("abs(x)*abs(y) < x*y", "abs(x)*abs(y) <= x*y", [], False),
        ("x*(1/y) > 0 and x*y < 0", "x*(1/y) > 0 and x*y > 0", [], False),
        ("x/y == 2 and x == y", "x/y == 1 and x == y", [], False),
        ("sin(x)*cos(x) > 1/2", "sin(x)*cos(y) > 1/2", [], False),
        ("exp(x)*y < exp(x + 1)*y and y < 0", "exp(x) < atan(x + 1) + 1 and atan(x) < exp(x + 1)", [], False),
        ("x*pi < x*3.14159 and x > 0", "x*pi < x*3.1416 and x > 0", [], False),
    ],
)
def test_what_z3_is_told_is_enough_and_no_more(empty, inhabited, beside, integers):
    assert closes(case(empty, *beside), Polynomial(integers))
    assert not closes(case(inhabited, *beside), Polynomial(integers))


def test_z3_is_told_nothing_of_a_binder_that_has_no_value():
    assert is_rejected(singular("integral(1/t, t, 0, x)", "x > 0")[0], Polynomial(True))


def test_weber_schafheitlin():
    text = "integral(besselj(y, t)^2/t, t, 0, oo)"
    assert closes(case(f"{text} != 1/(2*y)", "y > 0"), WeberSchafheitlin(term(text)))
    assert not closes(case(f"{text} != 1/y", "y > 0"), WeberSchafheitlin(term(text)))
    for divergent in ("besselj(0, t)^2/t", "besselj(1, t)^2", "besselj(1/2, -t)^2/t"):
        start, fact = singular(f"integral({divergent}, t, 0, oo)")
        assert not closes(start, WeberSchafheitlin(fact.args[0]))


def test_breakpoints():
    hinge = term("relu(x) - relu(x - 1)")
    assert closes(
        case().adding(formula("relu(x) - relu(x - 1) > 1")), Breakpoints((term("relu(x)"), term("relu(x - 1)")), X)
    )
    assert keeps(case("sign(x) == 0"), Breakpoints((term("sign(x)"), hinge), X), x=0)
    assert is_rejected(case("x > 0"), Breakpoints((term("abs(x^2 - 2)"),), X))


def test_chord():
    step = Chord(term("abs(x)"), X, Y, U)
    assert keeps(case("abs(x) - abs(y) >= 1"), step, x=-2, y=1, u=Fraction(-1, 3))
    assert is_rejected(case("abs(x) - abs(y) > u"), step)
    assert all(is_rejected(case("x > y"), Chord(term(text), X, Y, U)) for text in ("sign(x)", "x^2"))


@pytest.mark.parametrize(("bound", "accepted"), [("1/1000", True), ("1/1000 - 10^-30", False)])
def test_z3_on_a_piecewise_linear_problem(bound, accepted):
    start = case("-1 <= x <= 1", "-1 <= y <= 1", f"abs(max(x - y, 0) + 1.001*y - max(x, y)) > {bound}")
    assert is_rejected(start, Polynomial(False)) != accepted
