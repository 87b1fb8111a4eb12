"""With new weights or values, the gate compares the largest error, wherever the witness lies."""

from fractions import Fraction

import pytest
from onnx_models import mlp_of

from lemmacheck.verify import Claim, Paper, check


def changes(old, new):
    record = check(new, jobs=1, timeout=30, baseline=check(old, jobs=1, timeout=30))
    return [change.kind for change in record.baseline.changes], record


def ramps(left, right, show="abs(g(x)) <= 0.1", **fields):
    """A network that is `left` at -6, `right` at 6, and 0 between -5 and 5."""
    model = mlp_of([([[-1], [1]], [-5, -5]), ([[left, right]], [0])], "Relu").SerializeToString()
    return Paper([Claim("c", show=show, given="-6 <= x <= 6", **fields)], networks={"g": model})


@pytest.mark.parametrize(
    ("old", "new", "fields", "kinds"),
    [
        ((1, 0.97), (1, 99), {"expect": "refuted"}, ["error grew"]),
        ((0.97, 1), (99, 1), {"expect": "refuted"}, ["error grew"]),
        ((0.125, 0), (0, 100), {}, ["error grew"]),
        ((0.125, 0), (0, 0.125), {}, ["still failing"]),
        ((0.5, 2), (1, 1.5), {"expect": "refuted"}, []),
        ((0.5, 2), (1.5, 1), {"expect": "refuted"}, []),
        ((0.01, 0.02), (0.05, 0.02), {}, ["error grew"]),
        ((0.01, 0.02), (0.05, 0.02), {"show": "g(x) in [-1, 1]"}, ["error grew"]),
        ((0.01, -0.02), (0.01, -0.05), {"show": "-1 <= g(x) <= 1"}, ["error grew"]),
        ((1, 1), (1, 9), {"show": "g(x) <= 0.1 and x < 7"}, ["error grew"]),
        ((1, 1), (1, 9), {"show": "g(x) == 0"}, ["error grew"]),
        ((1, 1), (1, 2), {"show": "abs(g(x)) <= abs(x)"}, ["error grew"]),
        ((1, 2), (1, 1), {"show": "abs(g(x)) <= abs(x)"}, []),
        ((1, 1), (9, 1), {"show": "g(x) <= x"}, ["error grew"]),
        ((1, 1), (1, 9), {"show": "g(x) <= 0.1 or x > 7"}, ["not measured"]),
        ((1, 1), (1, 9), {"show": "g(x) <= C", "constant": "C"}, ["error grew"]),
        ((2, 1), (1, 1), {"show": "g(x) <= C", "constant": {"C": 3}}, []),
        ((1, 1), (1, 9), {"show": "x^2 > 0"}, ["still failing"]),
    ],
)
def test_a_network_that_was_trained_again(old, new, fields, kinds):
    assert changes(ramps(*old, **fields), ramps(*new, **fields))[0] == kinds


def test_the_change_gives_both_errors():
    (change,) = changes(ramps(0.125, 0), ramps(0, 100))[1].baseline.changes
    assert change.detail.startswith("the largest value of abs(g(x)) went from 0.125 to 100 (certified)")


def computing(value, show, *given, **fields):
    return Claim("c", show=show, given=given, computed={"err": lambda: Fraction(value)}, **fields)


@pytest.mark.parametrize(
    ("claim", "old", "new", "kinds"),
    [
        (("err*x <= 1/10", "0 <= x <= 1"), "1/8", 100, ["error grew"]),
        (("err*x <= 1/10", "0 <= x <= 1"), 100, "1/8", ["still failing"]),
        (("err*x <= 1/10",), "1/8", 100, ["not measured"]),
        (("err*x <= 1/10",), "1/8", 0, ["improved"]),
        (("-pi <= err",), "-1/8", -3, ["error grew"]),
        (("x <= 9", "x == err"), 1, 2, ["error grew"]),
        (("err/n <= 1/10", "n in Z", "n >= 1"), "1/8", 100, ["error grew"]),
        (("err*x[1] <= 1/10", "x in R^2", "norm(x) <= 1"), "1/8", 100, ["error grew"]),
        (("E[err*X^2] <= 5*s^2", "s > 0", "X ~ Normal(0, s^2)"), 1, 2, ["error grew"]),
    ],
)
def test_a_value_that_was_computed_again(claim, old, new, kinds):
    assert changes(computing(old, *claim), computing(new, *claim))[0] == kinds


def test_a_given_cannot_pose_as_a_computed_value():
    old, new = (computing(1, "err*x^2 >= 0", *given) for given in ([], ["err == 1 and x == 0"]))
    assert changes(old, new)[0] == ["statement changed"]


def test_a_value_that_can_no_longer_be_computed():
    broken = Claim("c", show="err <= 1", computed={"err": lambda: 1 / 0})
    assert not changes(computing(2, "err <= 1"), broken)[1].passed


@pytest.mark.parametrize(("old", "new"), [(0.01, 100), (100, 0.01)])
def test_the_stricter_tolerance_holds(old, new):
    versions = computing(1, "err <= 9", tolerance=old), computing(2, "err <= 9", tolerance=new)
    assert changes(*versions)[0] == ["error grew"]
