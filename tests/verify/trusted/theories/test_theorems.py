"""Each trusted theorem is a claim, so the search for counterexamples can be turned on it."""

import pytest
from deductions import counterexample

from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.theories.theorems import rows, stated, theorem
from lemmacheck.verify.trusted.written.operations import negate


@pytest.mark.parametrize("name", rows())
def test_no_small_example_breaks_it(name):
    _, givens, conclusion = stated(name)
    assert set(rows()[name].exists) <= theorem(name).symbols.keys()
    found = None if rows()[name].exists else counterexample(SortedProblem(givens, (conclusion,)))
    assert found is None, (found.status, found.witness)


def test_a_wrong_theorem_would_be_noticed():
    _, givens, conclusion = stated("size-is-nonnegative/vector")
    assert counterexample(SortedProblem(givens, (negate(conclusion),))).status == "refuted"
