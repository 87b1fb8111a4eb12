"""The gate fails on each way of getting worse, and passes a tightening."""

from fractions import Fraction

import pytest

from lemmacheck.reports.baseline import render_baseline
from lemmacheck.verify import Claim, Paper, check
from lemmacheck.verify.run.sources import from_paper
from lemmacheck.verify.run.tightening import NotTighter, obligations


def changes(old, new, tmp_path):
    (tmp_path / "old.json").write_bytes(render_baseline(check(old, jobs=1, timeout=3)))
    record = check(new, jobs=1, timeout=3, baseline=tmp_path / "old.json")
    return [change.kind for change in record.baseline.changes], record.passed


def claim(show, *given, **fields):
    return Claim("c", show=show, given=given, **fields)


SINE = claim("sin(x) <= 2", "x >= 0")
NORMAL = "X ~ Normal(0, 1)"
FALSE = claim("x^2 > 0")
PASSING = [
    (SINE, SINE, []),
    (SINE, claim(r"$2 \ge \sin x$", "0 <= x", note="reworded"), []),
    (SINE, claim("sin(x) <= 3/2", "x >= 0"), ["tightened"]),
    (SINE, claim("sin(x) < 2", "x >= 0"), ["tightened"]),
    (SINE, claim("sin(x) <= 2", "x >= -1"), ["tightened"]),
    (SINE, claim("sin(x) <= 2 - 1/(2 + x^2)"), ["tightened"]),
    (claim("exp(x) >= 1", "x >= 0"), claim("exp(x) >= 1 + x", "x >= 0"), ["tightened"]),
    (claim("pi <= 4"), claim("pi <= 3.2"), ["tightened"]),
    (claim("-2 <= sin(x) <= 2"), claim("-1 <= sin(x) <= 2"), ["tightened"]),
    (claim("sin(x) <= C", constant={"C": 3}), claim("sin(x) <= C", constant={"C": 2}), ["tightened"]),
    (claim("(1 - 1/100)^100 <= 0.37"), claim("(1 - 1/100)^100 <= 0.367"), ["tightened"]),
    (claim("E[X^4] <= 4", NORMAL), claim("E[X^4] <= 3", NORMAL), ["tightened"]),
    (claim("x^2 <= 1", "x in [0, 1]"), claim("x^2 <= 1", "x >= 0", "x <= 1"), []),
    (claim("sum(k, k, 1, 3) <= 9"), claim("sum(j, j, 1, 3) <= 9"), []),
    (claim("x <= -0.5", "x < -1"), claim("-1/2 >= x", "-1 > x"), []),
    (*(Paper([claim("sin(x) <= B")], define={"B": value}) for value in ("2", "3/2")), ["tightened"]),
    (FALSE, FALSE, ["still failing"]),
    ([SINE], [SINE, Claim("d", show="1 < 2")], ["new"]),
    (claim("x^2 >= 0", cite="Someone"), claim("x^2 >= 0"), ["improved"]),
]
FAILING = [
    *(
        (claim(old, *given), claim(new, *given), ["statement changed"])
        for old, new, *given in [
            ("(1 - 1/100)^100 <= 0.37", "(1 - 1/100)^100 <= 1000"),
            ("(1 - 1/100)^100 <= 0.37", "0.37 <= 0.37"),
            ("(1 - 1/100)^100 <= 1/e", "0.367 <= 1/e"),
            ("2^10*3 == 3072", "0 == 0"),
            ("2^10*3 == 3072", "3072 == 3072"),
            ("2^10 > 1000 and x^2 >= 0", "2 > 1 and x^2 >= 0"),
            ("2^10 > 1000 or x > 0", "2 > 1 or x > 0"),
            ("2^10 in Z", "1 in Z"),
            ("2^10 in [0, 2000]", "2^10 in [0, 9000]"),
            ("0 < 2^10 <= 1024", "0 < 2^10 <= 9000"),
            ("E[X^4] <= 3", "E[X^2] <= 100", NORMAL),
            ("E[X^4] <= 3", "E[3*X^2] <= 3", NORMAL),
            ("E[X^4] == 3", "3 == 3", NORMAL),
            ("norm(x)^2 >= 0", "x[1]^2 >= 0", "x in R^1"),
        ]
    ),
    (*(claim("2^10 <= C", constant={"C": value}) for value in (1024, 9000)), ["statement changed"]),
    (*(claim("E[X] <= 0", f"X ~ Normal(0, {v})") for v in ("2^2", "1")), ["statement changed"]),
    (*(claim("norm(x) >= 0", f"x in R^{size}") for size in (3, 2)), ["statement changed"]),
    (*(Paper([claim("K <= 2000")], define={"K": value}) for value in ("2^10", "1")), ["statement changed"]),
    (SINE, claim("sin(x) <= 3", "x >= 0"), ["statement changed"]),
    (SINE, claim("sin(x) <= 1", "x >= 1"), ["statement changed"]),
    (SINE, claim("cos(x) <= 1", "x >= 0"), ["statement changed"]),
    (SINE, claim("sin(x) + 1/2 <= 2", "x >= 0"), ["statement changed"]),
    (SINE, claim("sin(x) <= 1 + x", "x >= 0"), ["statement changed"]),
    (SINE, claim("sin(x) <= 1/2", "x >= 0"), ["statement changed", "weaker"]),
    (claim("sin(x) < 2"), claim("sin(x) <= 2"), ["statement changed"]),
    (claim("-2 <= sin(x) <= 2"), claim("sin(x) <= 1"), ["statement changed"]),
    (claim("sin(x) <= C", constant={"C": 2}), claim("sin(x) <= C", constant={"C": 3}), ["statement changed"]),
    (claim("sin(x) <= C", constant={"C": 2}), claim("sin(x) <= C", exists="C"), ["statement changed"]),
    (claim("sin(x) <= C", "C < 2", exists="C"), claim("sin(x) <= C", "C < 3", exists="C"), ["statement changed"]),
    (SINE, claim("sin(x) <= 2", "x >= 0", cite="Someone"), ["weaker"]),
    (FALSE, claim("x^2 > 0", cite="Someone"), ["weaker"]),
    (SINE, claim("sin(x) <= 2", "x >= 0", expect="refuted"), ["weaker"]),
    (Claim("c", statement="All", cite="X"), Claim("c", statement="Some", cite="X"), ["statement changed"]),
    ([SINE, Claim("d", show="1 < 2")], [SINE], ["vanished"]),
    ([SINE], [SINE, Claim("d", show="2 < 1")], ["new and failing"]),
    ([SINE], [claim("sin(x) <= 2", "x >= 0", uses="d"), Claim("d", show="1 < 2", cite="X")], ["weaker", "new"]),
    (*(Paper([claim("f(x) <= 1")], define={"f(x)": body}) for body in ("sin(x)", "0*x")), ["statement changed"]),
    (
        *(Paper([claim("f(x) <= 2")], functions={"f": known}) for known in ("f(u) <= 2", "f(u) <= 1")),
        ["statement changed"],
    ),
]


@pytest.mark.parametrize(("old", "new", "kinds"), PASSING)
def test_passes(old, new, kinds, tmp_path):
    assert changes(old, new, tmp_path) == (kinds, True)


@pytest.mark.parametrize(("old", "new", "kinds"), FAILING)
def test_fails(old, new, kinds, tmp_path):
    assert changes(old, new, tmp_path) == (kinds, False)


@pytest.mark.parametrize(
    ("show", "thousandths", "fields", "kinds"),
    [
        ("err <= 1", 100, {}, []),
        ("err <= 1", 101, {}, []),
        ("err <= 1", 50, {}, []),
        ("err <= 1", 102, {}, ["error grew"]),
        ("err <= 1", 109, {"tolerance": 0.1}, []),
        ("err >= 1/100", 102, {}, []),
        ("err >= 1/100", 98, {}, ["error grew"]),
        ("err*sin(x) <= 1", 110, {}, ["error grew"]),
        ("err <= C", 110, {"constant": {"C": 1}}, ["error grew", "error grew"]),
    ],
)
def test_an_error_may_grow_within_its_tolerance(show, thousandths, fields, kinds, tmp_path):
    old, new = (claim(show, computed={"err": lambda k=k: Fraction(k, 1000)}, **fields) for k in (100, thousandths))
    assert changes(old, new, tmp_path) == (kinds, not kinds)


def stated(show, *given):
    return from_paper(Paper([claim(show, *given)])).tasks[0]


SEQUENCE = "a: Z -> R", "n in Z", "n >= 1"
SUM = "sum(a(k), k, 1, n)"


@pytest.mark.parametrize(
    ("old", "new", "goals"),
    [
        ((f"{SUM} <= n^2", *SEQUENCE), ("n^2 >= sum(a(j), j, 1, n)", *SEQUENCE[::-1]), []),
        ((f"{SUM} <= n^2", *SEQUENCE), (f"{SUM} <= n", *SEQUENCE), ["n <= n^2"]),
        ((f"{SUM} <= n", *SEQUENCE), (f"{SUM} <= n", *SEQUENCE, "a(1) == 0"), ["a(1) == 0"]),
        (("norm(x) >= 0", "x in R^d"), ("norm(x) >= -1", "x in R^d"), ["0 <= -1"]),
        ((f"{SUM} <= n", *SEQUENCE), ("a(1) <= 1", *SEQUENCE), None),
        (("norm(x) >= 0", "x in R^d"), ("norm(x) >= 0", "x in R^2"), None),
        (("E[X^2] >= 0", "random(X)"), ("E[X^2] >= 0", NORMAL), None),
    ],
)
def test_what_a_tightening_needs_where_names_have_sorts(old, new, goals):
    if goals is None:
        with pytest.raises(NotTighter):
            obligations(stated(*old), stated(*new))
    else:
        assert [task.show_text for task in obligations(stated(*old), stated(*new)).values()] == goals


@pytest.mark.parametrize(("show", "is_loosened"), [("sin(x) <= 3", True), ("cos(x) <= 3", False)])
def test_a_loosened_bound_is_called_loosened(show, is_loosened):
    (change,) = check(claim(show, "x >= 0"), jobs=1, baseline=check(SINE, jobs=1)).baseline.changes
    assert ("loosened" in change.detail) == is_loosened
