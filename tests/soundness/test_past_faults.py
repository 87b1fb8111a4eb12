"""Wrong verdicts and figures that were once given, and others of their kinds."""

from pathlib import Path

import pytest
from deductions import Stated, counterexample, is_deduced, is_deduced_at_last
from problems import problem, term
from samples import case

from lemmacheck.reports.storage import load
from lemmacheck.verify import Claim, Paper, check
from lemmacheck.verify.trusted.claims.parse import read_paper
from lemmacheck.verify.trusted.derivation.conclusion import checked, goals_of
from lemmacheck.verify.trusted.kernel.core import Argument, Counterexample, apply
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit, Instances
from lemmacheck.verify.trusted.kernel.rules.logic import Evident
from lemmacheck.verify.trusted.kernel.rules.series_tails import Eventually
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.replay import SavedRecord
from lemmacheck.verify.trusted.terms.tree import variable
from lemmacheck.verify.trusted.theories.instances.data import FAR, Coin, Peak
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.written.chance import EXPONENTIAL, sizes_needed
from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import variable as as_term

FORGED = Path(__file__).parents[1] / "fixtures" / "forged"
FUNCTIONS = {"f": [], "lip": ["abs(lip(u) - lip(v)) <= abs(u - v)"], "a": ["k >= 0 implies a(k + 1) == a(k)/2"]}


def result_of(functions=FUNCTIONS, timeout=1.5, **keys):
    return check(Paper([Claim("c", **keys)], functions=functions), timeout=timeout, jobs=1).claims[0]


@pytest.mark.parametrize(
    ("name", "claim", "complaint"),
    [("cited", "absurd", "not a rule"), ("proved", "false-at-zero", "not a rule"), ("tail", "tail", "limit")],
)
def test_a_forged_record_is_rejected(name, claim, complaint):
    saved = SavedRecord(load(FORGED / f"forged-{name}.json"), FORGED)
    problems = {result.id: problem for result, problem, _ in saved.replay(saved.check) if problem}
    assert list(problems) == [claim]
    assert complaint in problems[claim]


@pytest.mark.parametrize("start", ["n*floor(1 - a/n)", "n*(1 - sign(a/n))", "n*(1 - ceil(a/n))", "n*xlogy(a/n, 1)"])
def test_a_tails_first_index_is_not_hidden_from_the_test_of_continuity(start):
    failure = case("n in Z", "n >= 1", "0 < a", "a <= n", f"sum(2^-k, k, {start}, oo) > 1")
    with pytest.raises(Rejected, match="limit"):
        apply(failure, Eventually(failure.facts[-1], variable("n"), 3))


@pytest.mark.parametrize(
    ("given", "show", "exists"),
    [
        (["eps > 0", "delta > 0", "abs(f(0)) <= delta"], "sqrt(abs(f(0))) <= eps", "delta(eps)"),
        (["delta > 0", "abs(a(0)) <= delta", "n in Z", "n >= 0"], "abs(a(n)) <= 0.001", "delta"),
        (["M > 0", "f(1) >= M"], "f(1) >= 1000", "M"),
    ],
)
def test_a_hypothesis_about_a_function_does_not_become_a_requirement(given, show, exists):
    assert result_of(given=given, show=show, exists=exists, timeout=30).verdict == "proved"


def test_an_example_leaves_the_requirements_as_they_were():
    stated = problem("f(0)^2 <= 7", ["C > 0", "abs(f(0)) <= C"], exists="C")
    concrete = goals_of(stated, Exhibit((("f", (variable("u"),), term("3")),), ()))[-1].problem
    assert concrete.requirements == stated.requirements == stated.statement.givens[:1]
    assert len(concrete.sorted_givens().hypotheses) == 1


@pytest.mark.parametrize(
    ("given", "show", "constant", "best"),
    [
        ("abs(f(0)) <= C", "f(0)^2 <= 7", "C", 7**0.5),
        ("lip(0) <= 2", "lip(3) <= C", "C", 5),
        ("abs(lip(0)) <= C", "abs(lip(1)) <= 1.7", {"C": "0.5"}, 0.7),
    ],
)
def test_the_best_constant_in_a_hypothesis(given, show, constant, best):
    found = result_of(given=["C > 0", given], show=show, constant=constant, timeout=3)
    assert found.verdict in ("proved", "unknown")
    assert found.best is None or float(found.best.lower) <= best <= float(found.best.upper)


def test_a_constant_that_serves_is_not_called_hopeless():
    found = result_of(given=["C > 0", "abs(lip(0)) <= C"], show="abs(lip(1)) <= 1.001", constant={"C": "0.1"})
    assert (found.verdict, found.hopeless) in (("refuted", ""), ("unknown", ""))


@pytest.mark.parametrize("rising", ["diff(f(u), u) >= 0", "u > -9 implies diff(f(u), u) >= 0"])
def test_a_derivative_in_a_property(rising):
    found = result_of({"f": [rising]}, given="0 <= x <= y", show="f(x) <= f(y)")
    assert found.verdict in ("proved", "unknown")


@pytest.mark.parametrize("rising", ["diff(f(u), u) >= 0", "u > -9 implies diff(f(u), u) >= 0"])
def test_a_function_with_a_jump_lacks_a_property_of_its_derivative(rising):
    falling = Exhibit((("f", (variable("u"),), term("-sign(u)")),), ())
    breach = goals_of(problem("f(x) <= f(y)", ["x <= y"], f=[rising]), falling)[0].problem
    evident = (Proof(Evident()),)
    assert checked(breach, Argument(((variable("u"), term("0")),), evident, evident))


def test_a_sum_of_derivatives_of_an_arbitrary_function_may_have_no_value():
    with pytest.raises(Rejected, match="may be undefined"):
        goals_of(problem("sum(diff(f(k), k), k, 1, 3)^2 >= 0"), Instances(()))


@pytest.mark.parametrize(
    ("body", "law"),
    [
        ("X*exp(Y^2)", "normal(0, 1)"),
        ("X*exp(2*Y)", "exponential(1)"),
        ("X*log(Y)", "laplace(0, 1)"),
        ("X/Y", "uniform(0, 1)"),
    ],
)
def test_a_factor_with_mean_zero_does_not_hide_another_that_has_no_mean(body, law):
    assert not is_deduced(Stated(f"E[{body}] == 0", "X ~ normal(0, 1)", f"Y ~ {law}").problem)


@pytest.mark.parametrize(("body", "law"), [("S*exp(2*Y)", "exponential(1)"), ("S/Y", "uniform(0, 1)")])
def test_the_outcomes_of_a_coin_do_not_cancel_where_neither_has_a_mean(body, law):
    stated = Stated(f"E[{body}] == 1", "random(S)", f"Y ~ {law}", "E[S] == 0")
    sign = Coin(stated.term("S"), tuple((stated.term(value), stated.term("1/2")) for value in ("1", "-1")))
    (declared,) = (given for given in stated.problem.givens if given.op == "law")
    example = Example((), (sign, Coin(stated.term("Y"), (), declared.value, declared.args[1:])))
    *_, goal = example.goals(stated.problem._replace(givens=()))
    found = checked(goal.problem, Counterexample(()))
    assert found is None or found.status not in goal.accepted


@pytest.mark.parametrize(
    ("show", "first", "second"),
    [
        ("E[(X + Y)^2] == 11", "exponential(1)", "poisson(2)"),
        ("Var[X + Y] <= 2", "laplace(0, 1)", "normal(0, 1)"),
        ("E[X*Y] == k", "exponential(2)", "chi2(k)"),
    ],
)
def test_exact_moments_refute_a_claim_about_two_laws(show, first, second):
    assert counterexample(Stated(show, f"X ~ {first}", f"Y ~ {second}").problem).status == "refuted"


@pytest.mark.parametrize(
    ("show", "status"),
    [
        ("sup(x for x in R) < oo", "refuted"),
        ("-oo < inf(x for x in R)", "refuted"),
        ("sup(x for x in R) > -oo", None),
        ("sup(x for x in R) <= oo", None),
        ("inf(x for x in R) < oo", None),
        ("-sup(x for x in R) < oo", None),
    ],
)
def test_unbounded_values_refute_only_a_claim_that_bounds_them(show, status):
    outwards = make("neg", as_term(FAR)) if "inf" in show else as_term(FAR)
    try:
        *_, goal = Example((), peaks=(Peak((outwards,)),)).goals(Stated(show).problem)
    except Rejected:
        assert status is None
    else:
        assert checked(goal.problem, Counterexample(())).status == status


@pytest.mark.parametrize("show", ["limit({}, t, 0) == 1", "diff({}, t = 0) == 1", "limit({}, t in Z, -oo) == 0"])
def test_a_term_under_a_limit_is_not_taken_to_exist_far_from_the_place(show):
    stated = Stated(show.format("integral(exp(t*x)*g(x), x, 0, oo)"), "g: R -> R")
    assert all(given.op != "forall" for given in stated.problem.givens)


@pytest.mark.parametrize(
    ("show", "given"), [("limit(E[X]/t, t, oo) == 0", []), ("limit(P[X > t], t, oo) == 0", ["X >= 0", "E[X] <= 1"])]
)
def test_a_mean_under_a_limit_need_exist_only_near_the_place(show, given):
    assert is_deduced_at_last(Stated(show, "random(X)", *given).problem)


def test_the_record_says_that_a_supremum_was_taken_to_exist():
    found = result_of({}, 30, given=["g: R -> R", "g(x) <= 1 for x in R"], show="sup(g(x) for x in (p, q)) <= 1")
    assert found.verdict == "proved"
    assert any("sup(" in line and "exists, since the claim writes it" in line for line in found.trusted)


@pytest.mark.parametrize(
    ("latex", "meant"),
    [
        (r"\lim_{x \to 0^+} h", "limit((0 + 1/x)^2, x, oo)"),
        (r"\lim_{x \uparrow 1} g(2)", "limit(2*(1 - 1/x), x, oo)"),
        (r"\lim_{k \to 0^+} \sum_{k=1}^2 k", "limit(sum(k, k, 1, 2), t, oo)"),
        (r"\lim_{x \to 1^-} \frac{d}{dx} x^2", "limit(diff(u^2, u = 1 - 1/x), x, oo)"),
    ],
)
def test_a_limit_from_one_side_binds_its_variable_as_any_other_does(latex, meant):
    claims = [Claim("latex", show=f"${latex} = 0$"), Claim("plain", show=f"{meant} == 0")]
    first, second = read_paper(Paper(claims, define={"h": "x^2", "g(u)": "u*x"}))
    assert plain(first.show) is plain(second.show)


@pytest.mark.parametrize(
    ("show", "given", "wrong"),
    [
        ("y != 0", ["limit(y, x, 1/y, +1) == y"], "refuted"),
        ("limit(y, x, 1/y, +1) == y", [], "proved"),
        ("limit(1, x, log(-1), -1) == 1", [], "proved"),
        ("limit(piecewise(1, 1 > 0, x), x, 1/y, +1) == 1", [], "proved"),
    ],
)
def test_the_place_of_a_one_sided_limit_must_have_a_value(show, given, wrong):
    assert result_of({}, show=show, given=given).verdict not in (wrong, "error")


def test_a_one_sided_limit_at_a_computed_place_is_still_found():
    assert result_of({}, 30, show="limit(sign(x - pi/2), x, pi/2, +1) == 1").verdict == "proved"


@pytest.mark.parametrize(
    ("body", "may_cancel"),
    [("sum((-1)^k*x^(2*k)/factorial(2*k), k, 0, oo)", True), ("zeta(x)", True), ("exp(x^2)", False)],
)
def test_a_mean_that_may_oscillate_needs_that_of_its_size(body, may_cancel):
    (value,) = case(f"{body} < 0").facts[0].args
    assert bool(sizes_needed(value, frozenset({variable("x")}), EXPONENTIAL)) == may_cancel
