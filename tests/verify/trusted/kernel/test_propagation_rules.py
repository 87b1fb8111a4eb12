"""Bounds through layers hold at exact points, and the rules that use them refuse nearby false uses."""

import base64
import zlib

import numpy as np
import pytest
from flint import arb, ctx, fmpq
from msgspec.structs import replace
from onnx_models import mlp_of, random_layers

from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.search.sampling.circuits import CircuitValues
from lemmacheck.verify.search.tactics.networks.propagation import BranchAndBound
from lemmacheck.verify.trusted.claims.networks.definitions import read_networks
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.batched.circuits import circuit_of
from lemmacheck.verify.trusted.kernel.batched.curves import approximations
from lemmacheck.verify.trusted.kernel.batched.linear_bounds import Advice, LinearPass
from lemmacheck.verify.trusted.kernel.batched.quadratic_bounds import QuadraticPass
from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.rules.propagation import AsFormulas, Propagating, Propagation
from lemmacheck.verify.trusted.kernel.rules.steepness import steepness_of
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.terms.activations import ARGUMENT
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.tree import ZERO, node, number, substitute, variable
from lemmacheck.verify.trusted.terms.wiring import as_formula, wirings_of
from lemmacheck.verify.trusted.written.lowering import meaning

X, Y = variable("x"), variable("y")
MODELS = {"r": "Relu", "t": "Tanh", "g": "Gelu", "l": "LeakyRelu", "s": "Softplus", "m": "Softmax"}
SCOPE = read_networks(
    {name: mlp_of(random_layers([2, 10, 10, 10, 1], 3), kind).SerializeToString() for name, kind in MODELS.items()}
)
SQUARE = ("-1 <= x <= 1", "-1 <= y <= 1")


def term(text):
    return meaning(parse_term(text, SCOPE))


def case(*texts):
    return case_of(meaning(parse_condition(text, SCOPE)) for text in texts)


def exactly(expr, **values):
    with ctx.workprec(200):
        return Evaluator({variable(name): Interval.of(arb(x)) for name, x in values.items()}).enclose(expr).ball()


@pytest.mark.parametrize("text", ["tanh(u)", "exp(u)", "u*sigmoid(u)", "sqrt(u)", "1/u", "log(u)", "sin(40*u)", "u^2"])
def test_parabolas_and_lines_hold_and_are_tight(text):
    function, random = substitute(term(text), {variable("u"): ARGUMENT}), np.random.default_rng(0)
    centre, radius = random.normal(size=60) * 10.0 ** random.uniform(-1, 1.7, 60), 10.0 ** random.uniform(-7, 1, 60)
    if text in ("sqrt(u)", "1/u", "log(u)"):
        centre = np.abs(centre) + 1.01 * radius
    with np.errstate(all="ignore"), ctx.workprec(200):
        for near in approximations(function, centre, radius):
            for c, r, height, slope, bend, error in np.array([centre, radius, *near]).T.tolist():
                for d in (arb(r) * share for share in (-1, -0.5, 0.07, 0.5, 0.93, 1)):
                    miss = exactly(function, **{"#u": c + d}) - (height + slope * d + bend * d * d)
                    assert not abs(miss) > error, (c, r)
        assert approximations(function, np.array([1.0]), np.array([1e-4]))[0].error < 1e-7


TERMS = [
    *(term(f"{name}(x, y)") for name in MODELS),
    term("r(x, y)*t(y, x/3) - sin(x*y)/(3 + x^2) + pi*max(x, y)"),
    term("t(r(x, y), exp(x))"),
    term("diff(t(x, y), x, 2) + diff(diff(g(x, y), x), y)"),
    steepness_of(term("l(x, y)")),
]


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("expr", TERMS, ids=range(len(TERMS)))
def test_lines_lie_below_exact_values_and_close_in_on_them(expr, order):
    random, circuit = np.random.default_rng(order), circuit_of((expr, -expr), (X, Y))
    radius = 2.0 ** np.array([0, -1, -2, -3, -5, -8, -20, -60])[:, None] * random.uniform(0.5, 1, (8, 2))
    centre, rows = random.uniform(-1, 1, (8, 2)), (np.repeat(np.arange(8), 2), np.tile([0, 1], 8))
    with np.errstate(all="ignore"):
        if order == 2:
            found = [QuadraticPass(circuit, centre, radius).lines(*rows)]
        else:
            switches = np.tile([[-np.inf], [np.inf]], (8, 1, circuit.switch_count))
            advice = Advice(*random.uniform(-0.5, 1.5, (2, 8, circuit.switch_count)))
            bounds = LinearPass(circuit, centre, radius, switches)
            found = [bounds.lines(*rows), bounds.lines(*rows, advice)]
    with ctx.workprec(200):
        for box in range(8):
            for t in [(1, 1), (-1, 1), random.uniform(-1, 1, 2).tolist()]:
                x, y = (arb(c) + arb(r) * share for c, r, share in zip(centre[box], radius[box], t, strict=True))
                value = exactly(expr, x=x, y=y)
                assert value.rad() < 1e-20
                for lines, (row, sign) in (
                    (lines, each) for lines in found for each in [(2 * box, 1), (2 * box + 1, -1)]
                ):
                    line = arb(lines.constant[row]) + sum(arb(s) * u for s, u in zip(lines.slopes[row], t, strict=True))
                    assert not line > sign * value
    assert 0 < -found[0].constant[-2:].sum() < 1e-8


def test_the_derivative_by_layers_is_that_of_the_formula():
    for name in "tgsm":
        network = term(f"{name}(x, 2*y)")
        slopes = (derivative(derivative(each, Y), X) for each in (network, as_formula(network)))
        by_layers, by_formula = (exactly(slope, x=0.3, y=-0.2) for slope in slopes)
        assert abs(by_layers - by_formula) < 1e-30 < abs(by_formula)


def highest(name):
    circuit, grid = circuit_of((term(f"{name}(x, y)"),), (X, Y)), np.linspace(-1, 1, 201)
    return CircuitValues(circuit, np.array(np.meshgrid(grid, grid)).reshape(2, -1).T).outputs.max()


@pytest.mark.parametrize("name", ["r", "t"])
def test_a_proof_serves_no_false_neighbour(name):
    true, false = (case(f"{name}(x, y) > {highest(name) + gap:.12f}", *SQUARE) for gap in (1e-3, -1e-10))
    step = BranchAndBound(true).run(lambda: None, lambda point: True).step
    assert Propagation(step.order, step.moves, step.advice).subcases(true) == []
    for other in (false, true.without(true.facts[-1]), case(f"{name}(x, y) > 9 or x in Z", *SQUARE)):
        with pytest.raises(Rejected):
            apply(other, step)
    for moves in ([], [0], [-1, -2], [10**6, -2, -2], [-3, -2], [0, -2, -2, -2]):
        damaged = base64.b64encode(zlib.compress(np.array(moves, dtype="<i4").tobytes())).decode()
        with pytest.raises(Rejected):
            apply(false, replace(step, moves=damaged))
    for damaged in (replace(step, moves="no tree"), replace(step, order=3)):
        with pytest.raises(Rejected):
            apply(true, damaged)


def test_a_fact_that_may_be_undefined_closes_no_box():
    hidden = case("sqrt(x) + t(x, y) > 50 or x*y^2 < -0.5", *SQUARE)
    assert BranchAndBound(hidden).run(lambda: None, lambda point: False) is None


def test_search_cannot_close_a_box_by_changing_what_it_is_shown():
    work = Propagating(case(f"r(x, y) > {highest('r') - 0.01:.6f}", *SQUARE), 1)
    for _ in range(6):
        boxes = work.bound().boxes
        boxes.upper[:], boxes.possible[:], boxes.switches[:] = -2, False, 0
        with pytest.raises(Rejected):
            work.step()
        work.move(np.zeros_like(boxes.nodes), np.zeros(len(boxes.nodes)), [])
    assert len(work.bound().boxes.nodes)
    with pytest.raises(Rejected):
        work.move(np.zeros(0, dtype=int), np.zeros(0), [])


def test_formulas_equal_their_networks_and_keep_their_gaps():
    (written,) = apply(case("r(x, y) < t(x, log(y))"), AsFormulas())
    (fact,), network = written.facts, term("r(x, y) - t(x, log(y))")
    assert "network" not in {part.op for part in fact.args[0].args}
    assert abs(exactly(fact.args[0], x=0.5, y=0.25) - exactly(network, x=0.5, y=0.25)) < 1e-30
    assert Evaluator({}).may_hold(written.without(fact).undefined(fact))
    with pytest.raises(Rejected):
        apply(written, AsFormulas())


def test_algebra_tells_networks_apart():
    assert simplify(term("r(x + x, y) - r(2*x, y)"), Evaluator({})) is ZERO
    assert simplify(term("r(x, y) - t(x, y)"), Evaluator({})) is not ZERO


@pytest.mark.parametrize(
    "text", ["1/x1", "sqrt(x1^2)", "log(relu(x1))", "x1^(-2)", "x1^(1/2)", "floor(x1)", "x2", "1/(1 - exp(x1))"]
)
def test_only_a_function_that_is_defined_everywhere_is_kept_as_layers(text):
    assert wirings_of(1, [term("log(1 + exp(x1))/sqrt(x1^2 + 1/9)")])
    assert wirings_of(1, [term(text)]) is None
    assert wirings_of(1, [node("unit", variable("x1"), number(fmpq(0)))]) is None
