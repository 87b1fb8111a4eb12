"""The worst case of a method is enclosed to six digits. The values are from closed forms, or else from PEPit."""

import numpy as np
import pytest

from lemmacheck.verify import sharpen
from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.search.central_path import GramForms, central_path

START = "x: Z -> R^d; z in R^d; norm(x(0) - z) <= 1"
SMOOTH = f"{START}; f: R^d -> R; smooth(f, 1); grad(f, z) == 0"
MOMENTUM = """y: Z -> R^d; y(0) == x(0); x(k + 1) == y(k) - grad(f, y(k)) for k in 0..9;
    y(k + 1) == x(k + 1) + (x(k + 1) - x(k))/2 for k in 0..9"""


@pytest.mark.parametrize(
    ("givens", "measure", "value"),
    [
        (f"{SMOOTH}; convex(f); x(k + 1) == x(k) - 3/2*grad(f, x(k)) for k in 0..7", "f(x(8)) - f(z)", 1 / 50),
        (f"{SMOOTH}; strongly_convex(f, 1/10); {MOMENTUM}", "f(x(10)) - f(z)", 0.0019358499),
    ],
)
def test_both_ends_are_near_the_known_value(givens, measure, value):
    best = sharpen(f"{measure} <= C", "C", [given.strip() for given in givens.split(";")], timeout=120).best
    assert [float(best.lower), float(best.upper)] == pytest.approx([value, value], rel=2e-6)
    assert 1 - float(best.lower) / float(best.upper) < 1e-6


def test_a_problem_with_no_unknowns_has_no_path():
    forms = GramForms(np.zeros((2, 0, 0)), np.zeros((2, 0)), np.ones(2))
    assert list(central_path(forms, Deadline())) == []
