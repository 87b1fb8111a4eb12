"""A proof without an example settles the goal of a reduction, and never a claim."""

from math import inf

import pytest
from problems import problem

from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.trusted.derivation import certificate
from lemmacheck.verify.trusted.derivation.conclusion import Derivation, conclude
from lemmacheck.verify.trusted.kernel.core import Implication
from lemmacheck.verify.trusted.kernel.reductions.existence import Choose
from lemmacheck.verify.trusted.kernel.reductions.problem import HOLDS, Goal
from lemmacheck.verify.trusted.kernel.rules.logic import Evident
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.tree import ONE, variable

EVIDENT = Implication((Proof(Evident()),), (Proof(Evident()),))


def test_a_goal_holds_although_no_exact_point_meets_its_givens():
    goal = problem("0 < x < 1", ["x == cos(x)", "x > 0"])
    found = new_solver(0, inf).solve(Goal(goal, HOLDS), 1)
    stored = certificate.encode_conclusion(found)
    again = conclude(goal, certificate.decode_derivation(goal, stored))
    assert isinstance(again.evidence, Implication)
    assert (again.status, again.verdict) == ("holds", "unknown")


@pytest.mark.parametrize("show", ["x > 2", "1/(x - 2)^2 >= 0"])
def test_both_cases_must_be_closed(show):
    with pytest.raises(Rejected):
        conclude(problem(show, ["x > 1"]), EVIDENT)


def test_a_constant_does_not_serve_by_emptying_the_givens():
    vacuous = problem("x < 0", ["x > C", "x < 1"], exists="C")
    with pytest.raises(Rejected, match="status is holds"):
        conclude(vacuous, Derivation(Choose(((variable("C"), ONE),)), (EVIDENT,)))
