"""The exact networks of `lemmacheck.numerics.kan` as formulas."""

from collections.abc import Mapping

from lemmacheck.numerics.kan.translation import Kan, ReluNetwork
from lemmacheck.numerics.piecewise import PiecewiseLinear
from lemmacheck.verify.trusted.claims.networks.definitions import NetworkFormulas
from lemmacheck.verify.trusted.terms.logic import literal
from lemmacheck.verify.trusted.terms.tree import Expr, node, number, total, variable


def _edge(function: PiecewiseLinear, z: Expr, first: int, last: int) -> Expr:
    """Chooses among those segments by bisection."""
    if first == last:
        anchor, slope = max(first - 1, 0), function.slopes[first]
        return slope * z + (function.values[anchor] - slope * function.knots[anchor])
    middle = (first + last) // 2
    is_left = literal("le0", z - function.knots[middle])
    return node("piecewise", _edge(function, z, first, middle), is_left, _edge(function, z, middle + 1, last))


def _formulas(network: Kan | ReluNetwork) -> NetworkFormulas:
    inputs = len(network.layers[0][0]) if isinstance(network, Kan) else network.layers[0].weights.ncols()
    values = [variable(f"x{k + 1}") for k in range(inputs)]
    if isinstance(network, Kan):
        for layer in network.layers:
            values = [total([_edge(f, z, 0, len(f.knots)) for f, z in zip(row, values, strict=True)]) for row in layer]
        return NetworkFormulas(inputs, values, "a piecewise-linear KAN")
    for depth, (weights, biases) in enumerate(network.layers):
        active = [node("relu", z) for z in values] if depth else values
        values = [
            total([*(number(weight) * z for weight, z in zip(row, active, strict=True)), number(bias)])
            for row, bias in zip(weights.tolist(), biases.entries(), strict=True)
        ]
    return NetworkFormulas(inputs, values, "a ReLU network")


def with_formulas(models: Mapping[str, object]) -> dict[str, object]:
    """The models, with each exact construction written out. A record that uses one lists this reading as trusted."""
    return {name: _formulas(model) if isinstance(model, Kan | ReluNetwork) else model for name, model in models.items()}
