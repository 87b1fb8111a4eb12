"""A weighted sum, and the theorems about functions, refusing the uses that would prove something false."""

import pytest
from deductions import Stated, is_deduced, is_deduced_at_last

from lemmacheck.verify.search.theories.script import application
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.deduction import premises_of
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.written.binding import as_lambda
from lemmacheck.verify.trusted.written.operations import conjuncts


def left_open(claim, facts=(), squares=()):
    """The normal forms of the conditions that the step leaves to be shown."""
    step = WeightedSum(
        tuple((claim.term(weight), claim.condition(fact)) for weight, fact in facts),
        tuple((claim.term(weight), claim.term(x)) for weight, x in squares),
    )
    goals = (each.normal(each.goal) for each in premises_of(claim.sequent.showing(claim.problem.links[0]), step))
    return set(conjuncts(*goals))


def normal(claim, *conditions):
    return {claim.sequent.normal(claim.condition(text)) for text in conditions}


def test_the_right_weights_leave_nothing():
    claim = Stated("2*dot(x, y) <= norm(x)^2 + norm(y)^2", "x, y in R^d")
    assert left_open(claim, squares=[("1", "x - y")]) == set()
    assert left_open(claim, squares=[("1", "x + y")]) == normal(claim, "dot(x, y) <= 0")


def test_a_strict_goal_stays_strict():
    claim = Stated("0 < norm(x)^2", "x in R^d")
    assert left_open(claim, squares=[("1", "x")]) == normal(claim, "0 < 0")


def test_only_an_equation_may_have_a_negative_weight():
    for fact, left in (("dot(x, y) >= 0", ["0 < 0"]), ("0 == dot(x, y)", [])):
        claim = Stated("dot(x, y) <= 0", "x, y in R^d", fact)
        assert left_open(claim, [("-1", fact)]) == normal(claim, *left)
    claim = Stated("norm(x)^2 <= 0", "x in R^d")
    assert left_open(claim, squares=[("-1", "x")]) == normal(claim, "0 < 0")


def test_a_divisor_that_cancels_must_not_vanish():
    claim = Stated("dot(x, y) <= 0", "x, y in R^d", "c*dot(x, y) <= 0")
    assert left_open(claim, [("1/c", "c*dot(x, y) <= 0")]) == normal(claim, "0 <= 1/c", "c != 0")
    claim = Stated("t <= 0", "x in R^d", "t/(1 + 1/c) <= 0")
    assert normal(claim, "1 + 1/c != 0") <= left_open(claim, [("1 + 1/c", "t/(1 + 1/c) <= 0")])


def test_fractions_that_differ_do_not_cancel():
    claim = Stated("dot(x, y) <= 0", "x, y in R^d", "c > 0", "c*dot(x, y) <= 0")
    assert normal(claim, "dot(x, y) <= c*dot(x, y)/(c + 1)") <= left_open(claim, [("1/(c + 1)", "c*dot(x, y) <= 0")])


@pytest.mark.parametrize(
    ("show", "weight", "fact"),
    [
        ("dot(x, y) <= 0", "1", "dot(x, y) <= 0"),  # it is no fact
        ("dot(x, y) <= 1", "1", "x != y"),
        ("dot(x, y) <= 1", "x", "dot(x, y) <= 1"),
        ("dot(x, y) == 1", "1", "dot(x, y) <= 1"),
    ],
)
def test_a_malformed_sum_is_refused(show, weight, fact):
    with pytest.raises(Rejected):
        left_open(Stated(show, "x, y in R^d", "x != y", "dot(x, y) <= 1"), [(weight, fact)])


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        ("above-the-tangent", ["convex(f)", "finite"]),
        ("above-the-paraboloid", ["strongly_convex(f, mu)", "finite"]),
        ("descent", ["smooth(f, L)"]),
        ("convex-interpolation", ["convex(f)", "smooth(f, L)", "L > 0"]),
        ("interpolation", ["strongly_convex(f, mu)", "smooth(f, L)"]),
        ("stationary", ["finite"]),
    ],
)
def test_a_theorem_asks_for_its_properties(name, needed):
    claim = Stated("f(x) <= f(y) + L + mu + c", "f: R^d -> R", "x, y, s in R^d")
    f = as_lambda(claim.term("f(x)").value)
    values = {key: claim.term(key) for key in ("x", "y", "s", "L", "mu", "c")}
    premises, _ = application(claim.sequent, f"{name}/vector", f=f, **values).instance(claim.sequent)
    for text in needed:
        assert any(x.op == text for x in premises) if text == "finite" else claim.condition(text) in premises


@pytest.mark.parametrize(
    ("show", "true", "false"),
    [
        ("grad(f, z) == 0", "f(z) <= f(u) for u in R^d", "f(z) <= f(u) for u in R^d if norm(u) <= 1"),
        (
            "dot(grad(f, z), x - z) >= 0",
            "f(z) <= f(u) for u in R^d if norm(u) <= 1",
            "f(z) <= f(u) for u in R^d if norm(u) >= 1",
        ),
    ],
)
def test_a_minimum_needs_room_to_move(show, true, false):
    common = ("f: R^d -> R", "differentiable(f)", "x, z in R^d", "norm(x) == 1", "norm(z) == 1")
    assert is_deduced_at_last(Stated(show, *common, true).problem)
    assert not is_deduced(Stated(show, *common, false).problem)
