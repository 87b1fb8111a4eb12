"""Piecewise-linear KANs and ReLU networks, and the translations between them that keep the function."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from lemmacheck.numerics.piecewise import PiecewiseLinear

_ZERO, _ONE = fmpq(0), fmpq(1)
KanLayer = Sequence[Sequence[PiecewiseLinear]]  # by output, by input


class Affine(NamedTuple):
    weights: fmpq_mat  # by output, by input
    biases: fmpq_mat  # a column

    def after(self, inner: "Affine") -> "Affine":
        return Affine(self.weights * inner.weights, self.weights * inner.biases + self.biases)


def _column(values: Sequence[fmpq]) -> fmpq_mat:
    return fmpq_mat(len(values), 1, values)


def _require_fit(shapes: list[tuple[int, int]]) -> None:
    if not shapes or any(before[0] != after[1] for before, after in pairwise(shapes)):
        raise ValueError("a network needs a layer, and each layer as many inputs as the one before has outputs")


@dataclass(frozen=True)
class Kan:
    layers: Sequence[KanLayer]

    def __post_init__(self) -> None:
        if any(len({len(row) for row in layer}) != 1 for layer in self.layers):
            raise ValueError("each node of a layer needs one edge from each input")
        _require_fit([(len(layer), len(layer[0])) for layer in self.layers])

    @property
    def width(self) -> int:
        """The inputs count too."""
        return max(max(len(layer), len(layer[0])) for layer in self.layers)

    @property
    def segments(self) -> int:
        return max(edge.segments for layer in self.layers for row in layer for edge in row)

    def __call__(self, point: Sequence[fmpq]) -> list[fmpq]:
        values = list(point)
        for layer in self.layers:
            values = [sum((edge(x) for edge, x in zip(row, values, strict=True)), _ZERO) for row in layer]
        return values


@dataclass(frozen=True)
class ReluNetwork:
    """Affine maps with relu between them."""

    layers: Sequence[Affine]

    def __post_init__(self) -> None:
        _require_fit([(layer.weights.nrows(), layer.weights.ncols()) for layer in self.layers])

    @property
    def width(self) -> int:
        """Of the widest hidden layer."""
        return max((layer.weights.ncols() for layer in self.layers[1:]), default=0)

    def __call__(self, point: Sequence[fmpq]) -> list[fmpq]:
        values = list(point)
        for depth, (weights, biases) in enumerate(self.layers):
            values = (weights * _column([max(x, _ZERO) for x in values] if depth else values) + biases).entries()
        return values


def _as_neurons(layer: KanLayer) -> tuple[Affine, Affine]:
    """The maps before and after a hidden layer. The edges of one input share their neurons: relu(x - t) for each
    kink t, and relu(t - x) for the first, which gives the linear part."""
    units: list[tuple[int, fmpq, fmpq]] = []  # input, slope and offset
    columns, constants = [], [_ZERO] * len(layer)
    for source, edges in enumerate(zip(*layer, strict=True)):
        changes = [dict(edge.kinks) for edge in edges]
        first, *later = sorted(set[fmpq]().union(*changes)) or [_ZERO]
        units += [(source, -_ONE, first), *((source, _ONE, -knot) for knot in (first, *later))]
        columns.append([-edge.first_slope for edge in edges])
        columns.append([edge.first_slope + change.get(first, 0) for edge, change in zip(edges, changes, strict=True)])
        columns += [[change.get(knot, _ZERO) for change in changes] for knot in later]
        constants = [constant + edge(first) for constant, edge in zip(constants, edges, strict=True)]
    weights = fmpq_mat([[slope * int(k == source) for k in range(len(layer[0]))] for source, slope, _ in units])
    before = Affine(weights, _column([offset for _, _, offset in units]))
    return before, Affine(fmpq_mat(columns).transpose(), _column(constants))


def to_relu(kan: Kan) -> ReluNetwork:
    """One affine map deeper, and for k >= 2 segments at most n (n (k - 1) + 1) wide."""
    halves = list(map(_as_neurons, kan.layers))
    joined = (before.after(after) for (_, after), (before, _) in pairwise(halves))
    return ReluNetwork([halves[0][0], *joined, halves[-1][1]])


def to_kan(network: ReluNetwork) -> Kan:
    """As deep and as wide, with edges w*relu(x) + b of two segments."""

    def edge(weight: fmpq, bias: fmpq, depth: int) -> PiecewiseLinear:
        return PiecewiseLinear((_ZERO,), (bias,), _ZERO if depth else weight, weight)

    return Kan(
        [
            [
                [edge(weight, _ZERO if k else bias, depth) for k, weight in enumerate(row)]
                for row, bias in zip(weights.tolist(), biases.entries(), strict=True)
            ]
            for depth, (weights, biases) in enumerate(network.layers)
        ]
    )
