"""How a problem is taken apart, and what a conclusion says of itself."""

import pytest
from problems import problem, term
from samples import case, formula, statement

from lemmacheck.verify.trusted.derivation.conclusion import Derivation, checked, conclude, goals_of
from lemmacheck.verify.trusted.kernel.core import Argument, Cited, Counterexample, close
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit, Instances
from lemmacheck.verify.trusted.kernel.reductions.problem import Property
from lemmacheck.verify.trusted.kernel.rules.logic import Cases, Evident, Lemma
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.logic import FALSE, TRUE, at_most
from lemmacheck.verify.trusted.terms.tree import ONE, variable

U, X = variable("u"), variable("x")
EVIDENT = (Proof(Evident()),)
AT_ONE = ((X, ONE),)


@pytest.mark.parametrize(
    ("given", "is_requirement"),
    [("C > 0", True), ("C < d", True), ("C < x", False), ("f(0) < C", False), ("d > 0", False), ("pi > 3", False)],
)
def test_only_a_given_about_an_unknown_and_what_it_depends_on_is_a_requirement(given, is_requirement):
    assert bool(problem("x < C + d", [given], exists="C(d)").requirements) is is_requirement


@pytest.mark.parametrize(("show", "exists", "count"), [("0 < x < C", (), 2), ("0 < x < C", "C", 0), ("0 < x", (), 0)])
def test_only_a_chain_without_unknowns_is_taken_apart(show, exists, count):
    assert len(problem(show, exists=exists).links_alone()) == count


def test_a_conclusion_has_a_witness_only_if_it_shows_one():
    refuted = conclude(problem("f(x) < 0"), Derivation(Exhibit((("f", (U,), U),), ()), (Counterexample(AT_ONE),)))
    assert refuted.witness == {term("f(u)"): U, X: ONE}
    assert checked(problem("x > 0", ["x >= 1"]), Argument(AT_ONE, EVIDENT, EVIDENT)).witness is None
    assert checked(problem("x > 0"), None) is None


def test_a_conclusion_names_the_lemmas_that_its_reductions_use():
    stated = problem("f(x) <= 1")._replace(properties=(Property(at_most(term("f(u)"), 1), (U,), "bound"),))
    example = ((X, ONE), (variable("f(x)"), ONE))
    found = conclude(stated, Derivation(Instances(((0, (X,)),)), (Argument(example, EVIDENT, EVIDENT),)))
    assert found.trusted[-1] == "the lemma bound"


@pytest.mark.parametrize(
    ("known", "is_excused_at_zero"),
    [
        ("u > -1 implies diff(f(u), u) >= 0", False),
        ("f(u) + diff(integral(abs(u - t), t, 0, 1), u) >= -9", False),
        ("f(u)^2 + diff(abs(u), u)^2 >= 0", True),
    ],
)
def test_only_its_own_variables_excuse_a_property_that_is_undefined(known, is_excused_at_zero):
    goals = goals_of(problem("f(x) <= 0", f=[known]), Exhibit((("f", (U,), term("sign(u)")),), ()))
    breach_at_zero = checked(goals[0].problem, Argument(((U, term("0")),), EVIDENT, EVIDENT))
    assert (breach_at_zero is None) is is_excused_at_zero


@pytest.mark.parametrize(
    ("proof", "complaint"),
    [
        (Proof(Lemma(TRUE, FALSE, ())), "a subcase has no proof"),
        (Proof(Cases(formula("x > 1 or x < 0")), (Proof(Cited("absurd")),) * 2), "not a rule"),
    ],
)
def test_a_citation_stands_only_for_a_lemma(proof, complaint):
    citing = statement("1 > 0")._replace(lemmas=(("absurd", TRUE, FALSE),))
    with pytest.raises(Rejected, match=complaint):
        close(citing, case("x > 1 or x < 0"), proof)
