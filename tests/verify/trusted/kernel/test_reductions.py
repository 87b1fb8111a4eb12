"""Reductions offered with false data. The provers then do their best on the goals, so only the kernel stands guard."""

from time import perf_counter

import pytest
from problems import problem, term, values

from lemmacheck.verify import Claim, Paper
from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.trusted.claims.parse import read_paper
from lemmacheck.verify.trusted.claims.problem import problem_of
from lemmacheck.verify.trusted.derivation.best import Bracket, beyond, enclose
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, Derivation, conclude
from lemmacheck.verify.trusted.kernel.core import Counterexample
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import (
    CONGRUENCE,
    LAST_TERM,
    Exhibit,
    Induction,
    Inhabited,
    Instances,
)
from lemmacheck.verify.trusted.kernel.reductions.existence import Choose, Regardless
from lemmacheck.verify.trusted.kernel.reductions.family import Family
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.tree import OO, variable

n, t, u = map(variable, "ntu")
NATURAL = ["n in Z", "n >= 0"]


def follow(posed, reduction):
    proposal = new_solver(0, perf_counter() + 20).by(posed, reduction, 0)
    return proposal and conclude(posed, proposal.evidence)


def status(posed, reduction):
    found = follow(posed, reduction)
    return found and found.status


@pytest.mark.parametrize(
    ("posed", "value", "expected"),
    [
        (problem("x <= C", "x <= 1", "C"), "1", "proved"),
        (problem("x <= C", [], "C(x)"), "x", "proved"),
        (problem("x <= C", [], "C"), "x", None),
        (problem("f(0) <= C", [], "C"), "f(0)", None),
        (problem("x < 0", ["0 <= x <= 1", "x >= C"], "C"), "2", None),
        (problem("x > 0", "C > 0", "C(x)"), "x", None),
        (problem("x > 0", "y >= C", "C(x)"), "log(x)", None),
    ],
)
def test_choose(posed, value, expected):
    assert status(posed, Choose(values(C=value))) == expected


@pytest.mark.parametrize(
    ("posed", "point", "expected"),
    [
        (problem("x <= C", [], "C"), "t", "refuted"),
        (problem("1 >= C*x", "C > 0", "C"), "t", "refuted"),
        (problem("1 >= C*x", "C >= 0", "C"), "t", None),
        (problem("x <= C", [], "C(x)"), "t", None),
        (problem("x <= C", "x <= 10^100", "C"), "t", None),
        (problem("x <= C*x", [], "C"), "t", None),
        (problem("x <= C + x^C", "x > 0", "C"), "t", None),
        (problem("x*sin(x) <= C", [], "C"), "t", None),
        (problem("1/x <= C", ["x in Z", "x > 0"], "C"), "1/t", None),
        (problem("x <= C", "x >= 0 or 1 > 0", "C"), "t + 0*log(-1)", None),
        (problem("x <= C", ["C > 1", "C < 0"], "C"), "t", None),
        (problem("x <= C", [], "C"), "C + 1", None),
    ],
)
def test_family(posed, point, expected):
    assert status(posed, Family(values(x=point), t)) == expected


@pytest.mark.parametrize(
    ("posed", "part", "expected"),
    [
        (problem("log(x) <= C", "x <= 1", "C"), "log(x)", "undefined"),
        (problem("log(x) <= x^2", "x >= C", "C"), "log(x)", None),
        (problem("x <= C or log(x) >= 0", [], "C"), "log(x)", None),
        (problem("log(C) >= 0", [], "C"), "log(C)", None),
    ],
)
def test_regardless(posed, part, expected):
    assert status(posed, Regardless(term(part))) == expected


@pytest.mark.parametrize(
    ("posed", "instances", "expected"),
    [
        (problem("f(x) >= 0", f="f(u) >= 0"), [(0, ["x"])], "holds"),
        (problem("f(x) >= 0", f="f(u) >= 0"), [(0, ["y"])], None),
        (problem("f(x) >= 0", f="f(u) >= 0"), [(1, ["x"])], None),
        (problem("f(1/x) >= 0", f="f(u) >= 0"), [(0, ["1/x"])], None),
        (problem("x >= 0 or f(x) > 1", f="f(u) >= 0"), [(0, ["sqrt(x)"])], None),
        (problem("x >= 0 or f(x) > 1", f="f(u) <= sqrt(u)"), [(0, ["x"])], None),
        (problem("f(x) == g(x)"), [(CONGRUENCE, ["f(x)", "g(x)"])], None),
        (problem("f(x) == f(y)"), [(CONGRUENCE, ["f(x)", "f(y)"])], None),
        (problem("sum(f(k), k, 1, 2) == 2*f(k)"), [], None),
        (problem("sum(f(k), k, 1, x) == sum(f(k), k, 1, x)"), [], None),
        (problem("sum(1/f(k), k, 1, 2) == sum(1/f(k), k, 1, 2)"), [], None),
        (problem("sum(sum(j*f(k), k, 1, 2), j, 1, 2) == 2*sum(j*f(k), k, 1, 2)"), [], None),
        (problem("diff(f(x), x) == 0"), [], None),
        (
            problem("sum(f(k), k, 1, n) == sum(f(k), k, 1, n - 1) + f(n)", NATURAL),
            [(LAST_TERM, ["sum(f(k), k, 1, n)"])],
            None,
        ),
    ],
)
def test_instances(posed, instances, expected):
    assert status(posed, Instances(tuple((kind, tuple(map(term, texts))) for kind, texts in instances))) == expected


@pytest.mark.parametrize(
    ("given", "start", "expected"),
    [
        (NATURAL, "0", "holds"),
        (["n >= 0"], "0", None),
        (["n in Z"], "0", None),
        (["n in Z", "n >= -1"], "0", None),
        (["n in Z", "n >= -1"], "-1", None),
        (["n in Z", "n >= -1"], "-3/2", None),
        (["n in Z", "n >= -2", "n != -2"], "-2", None),
    ],
)
def test_induction(given, start, expected):
    assert status(problem("f(n) <= f(0)", given, f="f(k + 1) <= f(k)"), Induction(n, term(start))) == expected


def test_induction_cannot_move_a_parameter():
    posed = problem("f(0) <= 0", NATURAL, f="f(u) <= n")
    assert status(posed, Induction(n, term("0"))) is None


@pytest.mark.parametrize(
    ("body", "slope", "expected"),
    [
        ("u", "1", "refuted"),
        ("2*u", "1", None),
        ("u", "-1", None),
        ("L*u", "1", None),
        ("u + 0*log(u)", "1", None),
        ("u", "1/0", None),
    ],
)
def test_exhibit(body, slope, expected):
    posed = problem("f(x) <= 0", "L > 0", f="abs(f(u) - f(v)) <= L*abs(u - v)")
    assert status(posed, Exhibit((("f", (u,), term(body)),), values(L=slope))) == expected


def test_exhibit_holds_only_the_parameters_of_each_property():
    functions = {"f(x)": "f(x) >= 0", "g": "g(x) == f(x)"}
    posed = problem_of(read_paper(Paper([Claim("c", show="f(x - 5) >= 0", given="x > 0")], functions=functions))[0], {})
    assert status(posed, Exhibit((("f", (u,), u), ("g", (u,), u)), values(x="1"))) is None


def test_ordinary_evidence_does_not_settle_a_problem_with_unknowns():
    with pytest.raises(Rejected):
        conclude(problem("x <= C", "x <= 1", "C"), Counterexample(values(x="1", C="0")))


def test_each_goal_needs_the_status_that_it_asks_for():
    posed = problem("x <= C", "x <= 1", "C")
    with pytest.raises(Rejected, match="refuted"):
        conclude(posed, Derivation(Choose(values(C="0")), (Counterexample(values(x="1")),)))
    with pytest.raises(Rejected, match="no evidence"):
        conclude(problem("f(x) > 0"), Derivation(Inhabited(), ()))


def test_an_enclosure_needs_both_sides():
    posed = problem("x <= C", "x <= 1", "C")
    serves = follow(posed, Choose(values(C="1"))).evidence
    fails = follow(beyond(posed, 1, term("1")), Family(values(x="1"), t)).evidence
    assert enclose(posed, Bracket(1, term("1"), serves, fails)).safe is term("1")
    for side, edge in ((1, term("2")), (-1, term("1")), (1, OO)):
        with pytest.raises(Rejected):
            enclose(posed, Bracket(side, edge, serves, fails))
    with pytest.raises(Rejected):
        enclose(posed, Bracket(1, term("1"), fails, serves))
    better = follow(beyond(posed, 1, term("2")), Choose(values(C="1"))).evidence
    with pytest.raises(Rejected, match="not ruled out"):
        enclose(posed, Bracket(1, term("2"), serves, better))


def test_an_enclosure_needs_a_value_that_serves():
    posed = problem("x <= C", [], "C")
    none, none_better = (
        follow(each, Family(values(x="t"), t)).evidence for each in (posed, beyond(posed, 1, term("1")))
    )
    with pytest.raises(Rejected, match="no value"):
        enclose(posed, Bracket(1, term("1"), none, none_better))


def test_what_may_hold_vacuously_is_not_proved():
    statuses = ("proved", "refuted", "undefined", "empty", "holds")
    verdicts = [Conclusion(problem("x > 0"), status, Inhabited()).verdict for status in statuses]
    assert verdicts == ["proved", "refuted", "ill-posed", "ill-posed", "unknown"]
