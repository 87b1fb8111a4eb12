"""The experiment on radial functions."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from flint import arb

from lemmacheck.numerics.bessel.law import BesselLaw
from lemmacheck.numerics.bessel.shells import Shells
from lemmacheck.proofs.kan_separation import experiments, paper, training
from lemmacheck.verify import check


@pytest.mark.parametrize("d", [2, 16])
def test_the_shell_has_its_mass_under_mu(d):
    x, y = training.shell_data(d, 4096, 1)
    radii, law = np.linalg.norm(x, axis=1) / d**0.5, BesselLaw(d, 8)
    assert x.shape == (4096, d)
    assert y[:, 0] == pytest.approx(np.interp(radii, [1, 1.5, 2], [0, 1, 0]))
    mass = float(law.band_mass(1) / law.cdf(lambda: training.REACH * arb(d).sqrt()))
    assert (y > 0).mean() == pytest.approx(mass, abs=0.02)


def test_the_data_follow_the_exact_hard_function():
    x, y = training.shell_data(4, 200, 1, shells=16)
    shells, signs = Shells(BesselLaw(4, 8), 1, 16), training.shell_signs(4, 16)
    squares = [Fraction(square) for square in np.square(x).sum(axis=1)]
    assert y[:, 0].tolist() == [shells.hard_function(square, lambda i: signs[i - 1]) for square in squares]
    assert set(y[:, 0]) == {-1, 0, 1}


@pytest.mark.parametrize(("d", "width"), [(2, 1), (4, 4), (32, 16)])
def test_the_relu_networks_have_as_many_weights_as_the_kan_and_not_many_more(d, width):
    kan, *others = (training.architecture(kind, d, width) for kind in training.KINDS)
    weights = sum(a * b for a, b in kan.layers) * (kan.grid + kan.degree)
    for layers, other in enumerate(others, start=1):
        assert len(other.activations) == layers
        assert weights <= sum((a + 1) * b for a, b in pairwise(other.widths)) <= 1.35 * weights


def test_the_claim_is_supported_at_its_smallest_width():
    claim = next(claim for claim in experiments.claims() if claim.id == "training-by-width")
    smallest = replace(claim, experiment=replace(claim.experiment, over={"width": [1]}))
    (result,) = check(smallest, jobs=1).claims
    assert result.verdict == "supported"


def test_cached_values_depend_on_the_code_that_makes_them():
    claims = {claim.id: claim for claim in paper().claims if claim.computed or claim.experiment}
    assert all(claim.inputs for claim in claims.values())
    assert {"largest_error.py", "piecewise.py"} <= {file.name for file in claims["lemma-2-at-337"].inputs}
    assert {"law.py", "kan_numba.py"} <= {file.name for file in claims["training-by-d"].inputs}
