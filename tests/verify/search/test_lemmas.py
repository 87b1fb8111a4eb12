from time import perf_counter

from samples import formula, statement

from lemmacheck.verify.search.settle import settle
from lemmacheck.verify.trusted.kernel.core import Cited

# True, and beyond the provers.
TWO_SINES = "two-sines", formula("t > 0"), formula("sin(t) + sin(sqrt(2)*t) < 2")


def settled(show, *givens):
    return settle(statement(show, *givens)._replace(lemmas=(TWO_SINES,)), 0, perf_counter() + 60, most_effort=1)[0]


def test_a_lemma_is_used_at_the_claims_own_terms():
    proved = settled("sin(a + b) + sin(sqrt(2)*(a + b)) < 2 + c^2", "a > 0", "b >= 0")
    assert proved.verdict == "proved"
    assert Cited("two-sines") in proved.steps


def test_a_lemma_is_not_used_outside_its_givens():
    assert settled("sin(a) + sin(sqrt(2)*a) < 2", "a < 0") is None


def test_a_lemma_does_not_hide_a_counterexample():
    assert settled("sin(a) + sin(sqrt(2)*a) < 1.9", "a > 0").verdict == "refuted"
