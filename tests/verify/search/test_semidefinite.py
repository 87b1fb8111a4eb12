"""The two solvers of semidefinite programs, on problems whose answers are known."""

import os

import clarabel
import numpy as np
import pytest
from scipy import sparse

from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.search.central_path import GramForms, central_path
from lemmacheck.verify.search.semidefinite import conic_solution


@pytest.mark.parametrize("seed", range(3))
def test_the_path_leads_to_the_largest_eigenvalue_and_keeps_room(seed):
    matrix = np.random.default_rng(seed).normal(size=(6, 6))
    forms = GramForms(np.stack([matrix, -np.eye(6)]), np.zeros((2, 0)), np.array([0.0, 1.0]))
    point = next(each for each in central_path(forms, Deadline()) if each.gap < 1e-8)
    largest = np.linalg.eigvalsh((matrix + matrix.T) / 2)[-1]
    assert largest - 1e-8 < point.objective < largest < point.multipliers[0] < largest + 1e-8
    assert np.trace(point.gram) < 1


def test_a_program_without_vectors_is_a_linear_one():
    weights = np.array([[1.0, 1.0], [-1.0, -2.0], [-2.0, -1.0]])
    forms = GramForms(np.zeros((3, 0, 0)), weights, np.array([0.0, 3.0, 3.0]))
    assert next(each for each in central_path(forms, Deadline()) if each.gap < 1e-8).values == pytest.approx([1, 1])


def test_a_panic_of_the_solver_is_a_quiet_failure(monkeypatch, capfd):
    def panic(*_):
        os.write(2, b"thread panicked")
        raise type("PanicException", (BaseException,), {})

    monkeypatch.setattr(clarabel, "DefaultSolver", panic)
    assert conic_solution(np.ones(1), sparse.eye(1), np.ones(1), [clarabel.NonnegativeConeT(1)], 1) is None
    os.write(2, b"later")
    assert capfd.readouterr().err == "later"
