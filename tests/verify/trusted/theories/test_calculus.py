"""The rules for integrals, derivatives and limits, refusing the uses that would let them prove something false."""

import pytest
from deductions import Stated, is_deduced

from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.calculus import Regular
from lemmacheck.verify.trusted.theories.deduction import premises_of
from lemmacheck.verify.trusted.theories.limits import Converges, Expanded
from lemmacheck.verify.trusted.theories.theorems import rows, theorem
from lemmacheck.verify.trusted.written.operations import conjuncts


def regular(body, *given, is_smooth=False, ends=("a", "b")):
    """The claim, and what is left to show."""
    claim = Stated("a <= b", "g, h: R -> R", "a, b, c in R", *given)
    function = claim.term(f"integral({body}, t, 0, 1)").args[0]
    return claim, premises_of(claim.sequent, Regular(function, *map(claim.term, ends), is_smooth))


@pytest.mark.parametrize(
    ("body", "given", "is_smooth"),
    [
        ("g(t)", [], False),
        ("g(t)*h(t)", ["continuous(g)"], False),
        ("1/g(t)", ["increasing(g)"], False),
        ("g'(t)", ["continuous(g)"], False),
        ("g''(t)", ["differentiable(g)"], False),
        ("g(t)", ["continuous(g)"], True),
        ("g(t)", ["lipschitz(g, 1)"], True),
        ("g'(t)", ["smooth(g, 1)"], True),
        ("indicator(t > 0)", [], True),
        ("integral(g(s), s, 0, t)", ["increasing(g)"], True),
        ("integral(g(s*t), s, 0, t)", ["differentiable(g)"], True),
    ],
)
def test_too_rough_a_function_is_refused(body, given, is_smooth):
    with pytest.raises(Rejected):
        regular(body, *given, is_smooth=is_smooth)


@pytest.mark.parametrize(
    ("body", "is_smooth"),
    [("1/t", False), ("log(t)", False), ("abs(t)", True), ("sqrt(t + 1)", True), ("floor(t)", True)],
)
def test_a_singular_point_must_be_ruled_out(body, is_smooth):
    _, (duty, _) = regular(body, is_smooth=is_smooth, ends=("-1", "1"))
    assert not is_deduced(Stated("a <= b").problem.stating([], [duty.goal]))


@pytest.mark.parametrize("body", ["ellipk(t/2)", "laguerre(3, t)", "legendre(floor(c)^2, t)"])
def test_a_slope_is_not_taken_from_a_formula_that_is_undefined_there(body):
    _, (duty, _) = regular(body, is_smooth=True, ends=("0", "0"))
    assert not is_deduced(Stated("a <= b").problem.stating([], [duty.goal]))


def test_the_chain_rule():
    claim, (rest,) = regular("g(c*t^2)", "differentiable(g)", is_smooth=True, ends=("a", "a"))
    assert rest.has(claim.condition("diff(g(c*a^2), a) == 2*c*a*g'(c*a^2)"))


@pytest.mark.parametrize(
    "limit",
    ["limit(sin(1/t), t, 0)", "limit(a/t, t, 0)", "limit(a*t, t, oo)", "limit(sin(a*t), t, oo)", "limit(g(t), t, 0)"],
)
def test_no_value_is_found_for_what_may_have_none(limit):
    claim = Stated("a <= 1", "g: R -> R")
    with pytest.raises(Rejected):
        premises_of(claim.sequent, Expanded(claim.term(limit), ()))


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("limit(abs(t)/t, t, 0) == 1", []),
        ("limit(sin(a*t)/(a*t), t, 0) == 1", []),
        ("limit(a^(1/t), t, oo) == 1", ["a >= 0"]),
        ("limit(a^t, t, 0) == 1", []),
        ("limit((a*t + 1)/(b*t + 1), t, oo)*b == a", []),
        ("limit(sqrt(t), t, 0) == 0", []),
        ("limit((a^t - 1)/t, t, 0) == log(abs(a))", ["a != 0"]),
        ("limit(sqrt(a^2*t^2 + 1)/t, t, oo) == a", ["a != 0"]),
        ("limit(1/t + 1/a, t, oo)*0 == 0", []),
    ],
)
def test_a_limit_needs_both_sides_and_its_conditions(show, given):
    assert not is_deduced(Stated(show, *given).problem)


def test_convergence_is_only_about_limits():
    claim = Stated("a <= 1", "g: R -> R")
    with pytest.raises(Rejected):
        premises_of(claim.sequent, Converges(claim.term("1")))


@pytest.mark.parametrize("name", [name for name in rows() if name.startswith(("positive/", "bounded-", "least-bound"))])
def test_a_bound_is_only_for_what_exists(name):
    source = theorem(name)
    assert any(part.op == "finite" for part in source.premises) or name == "positive/sum"
    assert all(part.op != "finite" for part in conjuncts(source.conclusion))
