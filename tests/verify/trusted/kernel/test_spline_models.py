"""Models of sums of truncated powers, against exact values."""

from itertools import product
from random import Random

import numpy as np
import pytest
from flint import fmpq
from samples import term

from lemmacheck.numerics.certified.quadratic_models import layout
from lemmacheck.verify.trusted.kernel.batched.layers import LayeredBatch, layers_of
from lemmacheck.verify.trusted.kernel.batched.spline_models import splines_in
from lemmacheck.verify.trusted.kernel.enclose.point import Point
from lemmacheck.verify.trusted.terms.tree import number, substitute, variable

NAMES = [variable("x"), variable("y")]


def exact(value):
    return fmpq(*float(value).as_integer_ratio())


def spline(z, exponents, count, random, size="1"):
    """Knots that no float equals, some of them repeated, with powers that run both ways."""
    parts = [f"{random.randint(-9, 9)}/7*(2 - {z})^{max(exponents)}", f"{z}/3", "1/3"]
    for _ in range(count):
        slope, knot = random.choice([-3, -1, 1, 2]), random.randint(-21, 21)
        parts.append(f"{random.randint(1, 99) * random.choice([-1, 1])}/11*{size}")
        parts[-1] += f"*relu({slope}*({z} - {knot}/21))^{random.choice(exponents)}"
    return " + ".join(parts)


def modelled(function, lower, upper):
    with np.errstate(all="ignore"):
        batch = LayeredBatch(NAMES, lower, upper, layers_of((function,)))
        return batch.model(function), [batch.model(x) for x in NAMES]


def assert_contained(function, lower, upper):
    model, lines = modelled(function, lower, upper)
    for box, shares in product(range(lower.shape[1]), [(0, 0), (1, 1), (0, 1), (1, 0), (0.3, 0.6)]):
        point = [
            exact(a) + exact(share) * (exact(b) - exact(a))
            for a, b, share in zip(lower[:, box], upper[:, box], shares, strict=True)
        ]
        t = [(point[k] - exact(line.constant[box])) / exact(line.linear[k, box]) for k, line in enumerate(lines)]
        near = exact(model.constant[box]) + sum(exact(model.linear[k, box]) * t[k] for k in range(2))
        near += sum(exact(c) * t[i] * t[j] for c, i, j in zip(model.square[:, box], *layout(2)[:2], strict=True))
        value = Point().value(substitute(function, dict(zip(NAMES, map(number, point), strict=True)))).value
        assert abs(value - near) <= exact(model.error[box])
    return model


@pytest.mark.parametrize(("exponents", "count"), [([3], 8), ([2], 6), ([1, 2, 3], 12), ([1], 45)])
@pytest.mark.parametrize("z", ["x", "(x*y - y/3)", "min(max(3*x*y, -1/3), 2/3)"])
def test_models_contain_the_spline_on_boxes_of_every_size_and_at_its_knots(exponents, count, z):
    function = term(spline(z, exponents, count, Random(count)) + " + y^2")
    assert splines_in(function)[0]
    random = np.random.default_rng(0)
    centres = np.concatenate([random.uniform(-1.3, 1.3, (2, 12)), random.integers(-21, 21, (2, 12)) / 21], axis=1)
    radii = np.tile(np.logspace(0.3, -15, 12), 2)
    model = assert_contained(function, centres - radii, centres + radii)
    assert model.error[radii < 1e-12].max() < 1e-8


@pytest.mark.parametrize("size", ["10^60", "10^(-150)"])
def test_huge_and_tiny_coefficients(size):
    function = term(spline("x", [3], 6, Random(1), size))
    assert_contained(function, np.array([[-1.0, 0.25], [0, 0]]), np.array([[1.0, 0.5], [1, 1]]))


def test_the_error_does_not_grow_with_terms_that_cancel():
    pairs = " + ".join(f"1000*(relu(x - {k}/9)^3 - relu(x - {k}/9 - 1/10^6)^3)" for k in range(9))
    model = assert_contained(term(pairs), np.array([[1.5], [0]]), np.array([[1.6], [1]]))
    assert model.error[0] < 1e-9


@pytest.mark.parametrize(
    "text",
    [
        "relu(x)^3 + relu(x - 1)^3 + relu(y)^3",
        "relu(x) + relu(x - 1) + relu(x - 2) + relu(x - 3)",
        "relu(x)^4 + relu(x - 1)^(3/2) + relu(x - 2)^(-2) + relu(x - 3)^0",
        "10^200*relu(x)^3 + relu(x - 1)^3 + relu(x - 2)^3",
    ],
)
def test_other_sums_are_left_alone(text):
    assert splines_in(term(text)) == ((), term(text))


def test_a_spline_of_what_has_no_model_has_none():
    model, _ = modelled(term(spline("(1/x)", [3], 6, Random(2))), np.array([[-1.0], [0]]), np.array([[1.0], [1]]))
    assert not np.isfinite(model.error).any()
