"""A lemma serves for any names that meet its givens, and is credited only where it is needed."""

import pytest
from deductions import Stated, is_deduced, theories

from lemmacheck.verify.trusted.derivation.sorted_conclusion import conclude_sorted
from lemmacheck.verify.trusted.theories.problem import SortedLemma
from lemmacheck.verify.trusted.theories.theorems import as_theorem

# Neither is true, so a claim that rests on one can be proved in no other way.
CITED = {
    "sums": Stated("sum(a(i)^3, i, 1, n) <= sum(a(i), i, 1, n)", "a: Z -> R", "n in Z", "a(i) >= 0 for i in 1..n"),
    "maps": Stated("f(2*x) <= 2*f(x)", "f: R^d -> R", "convex(f)", "x in R^d"),
}


def lemmas_used(*claim):
    lemmas = tuple(SortedLemma(name, each.problem.givens, *each.problem.links) for name, each in CITED.items())
    problem = Stated(*claim).problem._replace(lemmas=lemmas)
    found = theories().holds(problem, 0)
    return found and [line for line in conclude_sorted(problem, found.evidence).trusted if "the lemma " in line]


def test_it_serves_for_another_sequence_that_meets_its_givens():
    show = "sum({0}^3, k, 1, m) <= 1 + sum({0}, k, 1, m)"
    assert lemmas_used(show.format("exp(u(k))"), "u: Z -> R", "m in Z") == ["the lemma sums"]
    assert lemmas_used(show.format("u(k)"), "u: Z -> R", "m in Z") is None


def test_it_serves_for_another_function_in_another_dimension():
    given = "g: R^m -> R", "p, q in R^m", "g(p + q) <= 1"
    assert lemmas_used("g(2*(p + q)) <= 2", *given, "convex(g)") == ["the lemma maps"]
    assert lemmas_used("g(2*(p + q)) <= 2", *given) is None


def test_one_that_plays_no_part_is_not_credited():
    assert lemmas_used("f(x) <= (f(2*x) + f(0*x))/2", "f: R^d -> R", "convex(f)", "x in R^d") == []


def is_deduced_with(lemma, *claim):
    problem = Stated(*claim).problem
    cited = SortedLemma("lemma", lemma.problem.givens, *lemma.problem.links)
    return is_deduced(problem._replace(lemmas=(cited,)))


@pytest.mark.parametrize("true", ["vector(1, 1/x)[1] == 1", "vector(1, 1/x) != vector(2, 0)"])
def test_a_lemma_does_not_vouch_for_a_component_that_it_never_needed(true):
    assert as_theorem(SortedLemma("lemma", (), *Stated(true).problem.links)).conclusion.op != "and"


CUBES = ("a: Z -> R", "n in Z", "a(i) >= 0 for i in 1..n")
PAIR = ("X ~ normal(0, 1)", "Y ~ normal(0, 1)")


@pytest.mark.parametrize(
    ("lemma", "show", "given", "missing"),
    [
        # None of these lemmas is true, so nothing else can prove the claim.
        (("E[X^4] <= E[X^2]", "random(X)"), "E[W^4] <= E[W^2]", ["random(W)"], None),
        (("E[X^4] <= 1", "random(X)", "E[X] == 0"), "E[W^4] <= 1", ["random(W)"], "E[W] == 0"),
        (("P[X > Y] <= 1/3", *PAIR), "P[U > W] <= 1/3", ["U ~ normal(0, 1)"], "W ~ normal(0, 1)"),
        (("det(A) <= trace(A)", "A in R^(d x d)", "psd(A)"), "det(B) <= trace(B)", ["B in R^(m x m)"], "psd(B)"),
        (
            ("a(n)^3 <= a(1)", *CUBES, "n >= 1"),
            "u(m)^3 <= u(1)",
            ["u: Z -> R", "m in Z", "u(k) >= 0 for k in Z"],
            "m >= 1",
        ),
        (("g(2*t) <= g(t)", "g: R -> R", "convex(g)"), "h(2*s) <= h(s)", ["h: R -> R"], "convex(h)"),
    ],
)
def test_it_serves_only_with_each_of_its_givens(lemma, show, given, missing):
    assert is_deduced_with(Stated(*lemma), show, *given, *filter(None, [missing]))
    weaker = "random(W)" if missing and "~" in missing else "0 <= 1"
    assert missing is None or not is_deduced_with(Stated(*lemma), show, *given, weaker)


@pytest.mark.parametrize(
    ("lemma", "show", "given"),
    [
        (("P[X > Y] <= 1/3", *PAIR), "P[U(1) > U(2)] <= 1/3", ["U(i) ~ normal(0, 1) for i in 1..2"]),
        (("E[c*X] <= c^3", "random(X)", "abs(X) <= 1"), "E[Y*W] <= Y^3", ["random(W, Y)", "abs(W) <= 1"]),
        (("E[X^2] <= E[X^4]", "random(X)", "E[X^2] <= 1"), "E[W^4] < oo", ["random(W)", "E[W^2] <= 1"]),
        (("norm(x) <= x[1]", "x in R^3"), "norm(y) <= y[1]", ["y in R^d"]),
        (("a(n)^3 <= a(1)", "a: Z -> R", "n in Z"), "g(s)^3 <= g(1)", ["g: R -> R"]),
    ],
)
def test_it_does_not_serve_past_what_its_declarations_imply(lemma, show, given):
    assert not is_deduced_with(Stated(*lemma), show, *given)
