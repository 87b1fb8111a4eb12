"""Each trusted theorem is a claim, so the search for counterexamples can be turned on it."""

import pytest
from deductions import Stated, counterexample

from lemmacheck.verify.search.theories.script import application
from lemmacheck.verify.trusted.theories.deduction import premises_of, sequent_of
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.theories.theorems import rows, stated, theorem
from lemmacheck.verify.trusted.written.operations import conjuncts, make, negate
from lemmacheck.verify.trusted.written.tree import variable


@pytest.mark.parametrize("name", rows())
def test_no_small_example_breaks_it(name):
    _, givens, conclusion = stated(name)
    assert set(rows()[name].exists) <= theorem(name).symbols.keys()
    found = None if rows()[name].exists else counterexample(SortedProblem(givens, (conclusion,)))
    assert found is None, (found.status, found.witness)


def test_a_wrong_theorem_would_be_noticed():
    _, givens, conclusion = stated("size-is-nonnegative/vector")
    assert counterexample(SortedProblem(givens, (negate(conclusion),))).status == "refuted"


def test_only_a_semidefinite_matrix_is_factored():
    problem = Stated("0 <= trace(A)", "A in R^(d x d)", "symmetric(A)").problem
    sequent, matrix = sequent_of(problem), variable(next(x for x in problem.symbols if x.name == "A"))
    owed, _ = premises_of(sequent, application(sequent, "square-root", A=matrix))
    assert make("psd", matrix) in conjuncts(owed.goal) and not owed.has(owed.goal)
    assert counterexample(problem).status == "refuted"
