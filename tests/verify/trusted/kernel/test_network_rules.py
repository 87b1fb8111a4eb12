"""Layered models, the rule for Lipschitz bounds, and splines without their jumps."""

from random import Random

import numpy as np
import pytest
from flint import arb, ctx, fmpq
from onnx_models import mlp_of, random_layers
from samples import case, formula, term

from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.trusted.claims.networks.onnx_graph import read_model
from lemmacheck.verify.trusted.claims.networks.splines import without_jumps
from lemmacheck.verify.trusted.kernel.batched.layers import LayeredBatch, layers_of
from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.point import Point
from lemmacheck.verify.trusted.kernel.rules.steepness import Steepness
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.logic import negate
from lemmacheck.verify.trusted.terms.tree import number, substitute, subterms, variable

X, Y = variable("x"), variable("y")


@pytest.mark.parametrize("activation", ["Relu", "Tanh", "Sigmoid", "Gelu", "LeakyRelu"])
@pytest.mark.parametrize("scale", [1, 1e6])
def test_layered_models_contain_the_network_and_are_tight(activation, scale):
    layers = [(scale * weights, biases) for weights, biases in random_layers([2, 5, 5, 1])]
    (network,), names = read_model(mlp_of(layers, activation), "").outputs, [variable("x1"), variable("x2")]
    random = np.random.default_rng(0)
    lower = random.uniform(-1, 1, (2, 40))
    upper = lower + np.logspace(0, -15, 40)
    with np.errstate(all="ignore"):
        assert layers_of((network,))
        model = LayeredBatch(names, lower, upper, layers_of((network,))).model(network)
        least, most = model.lowest(), -model.lowest(-1)
    for box in range(40):
        for corner in (lower[:, box], upper[:, box], (lower[0, box], upper[1, box]), (lower + upper)[:, box] / 2):
            point = {x: number(fmpq(*float(value).as_integer_ratio())) for x, value in zip(names, corner, strict=True)}
            with ctx.workprec(200):
                value = Evaluator({}).enclose(substitute(network, point))
            assert not value.lo < arb(least[box])
            assert not value.hi > arb(most[box])
    assert scale > 1 or (most - least)[-10:].max() < 1e-8


def steep(function, bound, stated=None, relation="<="):
    other = function.replace("x", "y")
    fact = negate(formula(f"abs(({function}) - ({other})) {relation} {stated or bound}*abs(x - y)"))
    start = case("0 <= x <= 1", "2 <= y <= 3").adding(fact)
    (left,) = apply(start, Steepness(fact, term(function), ((X, Y),), term("abs(x - y)"), term(bound)))
    return left


def test_steepness_bounds_the_derivative_between_both_ranges():
    assert Interval.between(1, 3).within(steep("x^2", "1").enclose(X))
    assert steep("3*relu(x - 0.5)", "3").is_evidently_empty
    assert not steep("3*relu(x - 1.5) - 3*relu(x - 1.75)", "2").is_evidently_empty


@pytest.mark.parametrize(
    "arguments", [("x^2", "6", "5"), ("x^2", "6", "6", "<"), ("floor(x)", "1"), ("1/(x - 1.5)", "99"), ("x*z", "9")]
)
def test_steepness_rejects_another_bound_a_tie_a_jump_and_a_pole(arguments):
    with pytest.raises(Rejected):
        steep(*arguments)


@pytest.mark.parametrize(
    ("distance", "is_accepted"),
    [("sqrt((u - x)^2 + (y - v)^2)", True), ("sqrt((x - v)^2 + (y - u)^2)", False), ("abs(x - u)", False)],
)
def test_steepness_in_two_variables_needs_the_euclidean_distance(distance, is_accepted):
    def left(bound):
        fact = negate(formula(f"abs((3*x + 4*y) - (3*u + 4*v)) <= {bound}*{distance}"))
        pairs = (X, variable("u")), (Y, variable("v"))
        return apply(case().adding(fact), Steepness(fact, term("3*x + 4*y"), pairs, term(distance), term(bound)))[0]

    if is_accepted:
        assert [left(bound).is_evidently_empty for bound in ("5", "4.99")] == [True, False]
    else:
        with pytest.raises(Rejected):
            left("5")


def step(low, high, z):
    return f"piecewise(1, {z} >= {low} and {z} < {high}, 0)"


@pytest.mark.parametrize(("peak", "is_continuous"), [("2", True), ("2.5", False)])
def test_only_continuous_splines_are_rewritten_and_no_value_changes(peak, is_continuous):
    inner = f"(x*{step(0, 1, 'x')} + ({peak} - x)*{step(1, 2, 'x')})"
    z = f"abs({inner})"
    written = term(f"y + (3*{z} - 1)^2*{step(0, 1, z)}*{z}*(1 - {z}) + {z}")
    (rewritten,) = without_jumps([written])
    assert is_continuous == all(part.op != "piecewise" for part in subterms(rewritten))
    for x in (*range(-1, 4), *(fmpq(Random(seed).randint(-50, 250), 101) for seed in range(30))):
        point = {X: number(x), Y: number(7)}
        assert Point().value(substitute(written, point)) is Point().value(substitute(rewritten, point))
