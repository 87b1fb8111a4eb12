"""A lemma serves for any names that meet its givens, and is credited only where it is needed."""

from deductions import Stated, theories

from lemmacheck.verify.trusted.derivation.sorted_conclusion import conclude_sorted
from lemmacheck.verify.trusted.theories.problem import SortedLemma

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
