"""Each inference about chance, beside the nearby uses that it must refuse."""

import pytest
from deductions import Stated, is_deduced_only_if

from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.chance.dependence import ConditionalSign, Grouping, PullOut, Tower, Unaffected
from lemmacheck.verify.trusted.theories.chance.integrability import Integrable
from lemmacheck.verify.trusted.theories.chance.laws import Support, UnderLaws
from lemmacheck.verify.trusted.theories.deduction import premises_of
from lemmacheck.verify.trusted.written.operations import FALSE, all_of, make

SEQUENCE = ("n in Z", "n >= 1", "X: Z -> R", "random(X)")


def premises(sequent, inference):
    """None if it is refused."""
    try:
        return premises_of(sequent, inference)
    except Rejected:
        return None


def facts_of(claim, op):
    return tuple(fact for fact in claim.sequent.facts if fact.op == op)


@pytest.mark.parametrize(
    ("body", "known", "exists"),
    [
        ("X*Y", ["X^2", "Y^2"], True),
        ("X*Y", ["X^2", "Y"], False),
        ("X^2*Y", ["X^4", "Y^2"], True),
        ("X^2*Y", ["X^3", "Y^2"], False),
        ("X", ["X^2"], True),
        ("X^2", ["X"], False),
        ("X*Y", ["X*X*Y*Y*0 + X + Y"], False),
        ("X", ["X + Y"], False),
        ("X", ["max(X, 0)"], False),
        ("X", ["X^(3/2)"], False),
        ("1/X", ["X^2"], False),
        ("X^(-2)", ["X^2"], False),
        ("log(X)", ["X"], False),
        ("exp(X)", ["X^8"], False),
        ("exp(sin(X))*Y*indicator(X > 0)", ["Y"], True),
        ("E[X given Y]^2", ["X^2"], True),
        ("E[X given Y]^2", ["X", "Y^2"], False),
        ("sqrt(abs(E[X given Y]))", ["sqrt(abs(X))"], False),
    ],
)
def test_a_mean_exists_only_by_holder_and_minkowski(body, known, exists):
    claim = Stated("0 <= 1 + 0*X", "random(X, Y)")
    goal, *conditions = (make("finite", claim.term(f"E[{text}]")) for text in (body, *known))
    found = premises(claim.sequent.showing(goal), Integrable(claim.term(body), tuple(conditions)))
    assert (found is not None) == exists
    assert not exists or found[0].goal is all_of(*conditions)


def test_a_bound_on_one_side_bounds_no_size():
    claim = Stated("X <= 2", "random(X, Y)", "X <= 1")
    sequent, x = claim.sequent.showing(make("finite", claim.term("E[X]"))), claim.term("X")
    for condition in ("X <= 1", "0 <= Y and X <= 1", "0 <= X <= Y", "-X <= 1"):
        assert premises(sequent, Integrable(x, (claim.condition(condition),))) is None
    assert premises(sequent, Integrable(claim.term("sin(X)"), ())) is None
    assert premises(sequent, Integrable(x, (claim.condition("0 <= X <= 1"),)))


@pytest.mark.parametrize(
    ("show", "given", "follows"),
    [
        ("independent(X*Y, exp(Z))", ["random(X, Y, Z)", "independent(X, Y, Z)"], True),
        ("independent(X*Y, Y + Z)", ["random(X, Y, Z)", "independent(X, Y, Z)"], False),
        ("independent(X*Y, Z)", ["random(X, Y, Z)", "independent(X, Z)", "independent(Y, Z)"], False),
        ("independent(X, Z)", ["random(X, Y, Z)", "independent(X + Y, Z)"], False),
        ("independent(E[Z given Y], X)", ["random(X, Y, Z)", "independent(X, Y)"], True),
        ("independent(E[Y given Z], X)", ["random(X, Y, Z)", "independent(X, Y)"], False),
        ("independent(sum(X(i), i, 1, n), X(n + 1))", [*SEQUENCE, "independent(X)"], True),
        ("independent(sum(X(i), i, 1, n), X(n))", [*SEQUENCE, "independent(X)"], False),
        ("independent(sum(X(i), i, 1, n), sum(X(i + 1), i, 1, n))", [*SEQUENCE, "independent(X)"], False),
        ("independent(X(1), X(n))", [*SEQUENCE, "independent(X)"], False),
        ("independent(X(1), X(N))", [*SEQUENCE, "independent(X)", "random(N)", "N in Z", "N >= 2"], False),
    ],
)
def test_only_disjoint_groups_are_independent(show, given, follows):
    assert is_deduced_only_if(follows, Stated(show, *given).problem)


def test_grouping_needs_its_fact():
    claim = Stated("independent(X, 2*Y)", "random(X, Y)")
    assert premises(claim.sequent, Grouping(claim.condition("independent(X, Y)"))) is None


def test_only_what_is_given_leaves_a_conditional_mean():
    claim = Stated("X <= Y", "random(X, Y, Z)")
    sequent, term = claim.sequent, claim.term
    assert premises(sequent, PullOut(term("E[X*Y given Z]"), 1)) is None
    assert premises(sequent, PullOut(term("E[X*Y given X^2]"), 1)) is None
    assert premises(sequent, PullOut(term("E[X + Y given X]"), 1)) is None
    exists, rest = premises(sequent, PullOut(term("E[X*Y given X]"), 1))
    assert exists.goal is all_of(make("finite", term("E[X*Y]")), make("finite", term("E[Y]")))
    assert rest.has(claim.condition("E[X*Y given X] == X*E[Y given X]"))
    assert premises(sequent, ConditionalSign(((term("X"), term("Y")),), (term("Z"),))) is None
    _, sign, _ = premises(sequent, ConditionalSign(((term("X"), term("Y")),), (term("X"),)))
    assert sign.goal is claim.condition("0 <= X*Y")


def test_a_tower_only_forgets():
    claim = Stated("X <= Y", "random(X, Y, Z)", "independent(X, Y)")
    sequent, term, (fact,) = claim.sequent, claim.term, facts_of(claim, "independent")
    assert premises(sequent, Tower(term("E[Z given X]"), (term("Y"),))) is None
    assert premises(sequent, Tower(term("E[Z given X + Y]"), (term("X"),))) is None
    assert premises(sequent, Tower(term("E[Z given X, Y]"), (term("X + Y"),)))
    assert premises(sequent, Unaffected(term("E[X given Y, Z]"), fact)) is None
    needed, _ = premises(sequent, Unaffected(term("E[X given X + Y]"), fact))
    assert needed.normal(needed.goal) is FALSE


def test_laws_give_no_mean_to_a_term_without_one():
    claim = Stated("X <= Y + Z", "X ~ exponential(1)", "Y ~ poisson(1)", "random(Z)")
    sequent, laws = claim.sequent, facts_of(claim, "law")
    assert premises(sequent, UnderLaws(claim.term("X*Z"), laws[:1])) is None
    assert premises(sequent, UnderLaws(claim.term("X*Y"), laws[:1])) is None
    assert premises(sequent, Support(make("law", claim.term("Z"), claim.term("1"), value="poisson"))) is None
    assert claim.condition("independent(X, Y)") in facts_of(claim, "independent")
    needed, _ = premises(sequent.showing(FALSE), UnderLaws(claim.term("X*Y"), laws))
    assert claim.condition("independent(X, Y)") in (needed.goal, *needed.goal.args)


@pytest.mark.parametrize(
    ("law", "inside", "outside"),
    [("exponential(2)", "1", "3"), ("laplace(0, 1/2)", "-1", "-3"), ("chi2(2)", "1/4", "1"), ("chi2(4)", "0.1", "1")],
)
def test_a_generating_function_exists_only_within_its_range(law, inside, outside):
    for body in ("exp({}*X)", "X*exp({}*X)"):
        for t in (inside, outside):
            assert is_deduced_only_if(t == inside, Stated(f"E[{body.format(t)}] in R", f"X ~ {law}").problem)


def test_a_law_of_a_fixed_name_is_not_that_of_another_name():
    claim = Stated("E[Y] == Y", "random(Y)", "X ~ bernoulli(1)", "c == 1")
    law = make("law", claim.term("c"), claim.term("1"), value="bernoulli")
    assert premises(claim.sequent.adding(law), UnderLaws(claim.term("Y"), (law,))) is None


def test_a_factor_is_not_pulled_out_because_the_product_cancels():
    claim = Stated("c > 0", "Z in R^d", "A in R^(d x d)", "random(W, Z, G)")
    mean = claim.term("E[dot(W*(A - transpose(A))*E[Z given G, 0], Z) given G, 0]")
    assert premises(claim.sequent, PullOut(mean, 1)) is None
