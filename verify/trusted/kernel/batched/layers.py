"""Quadratic models of a network, a whole layer at a time.

A layer is a set of terms that apply one activation to rational combinations of earlier terms. Layers are found in the
formula itself, so it does not matter where the formula came from.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats, Model
from lemmacheck.verify.trusted.kernel.batched.batches import BoxBatch, _approximation
from lemmacheck.verify.trusted.kernel.batched.spline_models import Position, Spline, position, splines_in
from lemmacheck.verify.trusted.terms.tree import BINDERS, ONE, Expr, linear_parts, node, subterms, variable

ACTIVATIONS = frozenset({"relu", "tanh", "sigmoid", "exp", "erf"})
_NARROWEST = 3
_FIELDS = ("constant", "linear", "square", "error", "size")


class Layer(NamedTuple):
    """outputs = activation(weights @ inputs + biases), with each rational rounded to the nearest float."""

    activation: str  # empty for none
    inputs: tuple[Expr, ...]
    outputs: tuple[Expr, ...]
    weights: Floats
    biases: Floats


def _layer(activation: str, outputs: Sequence[Expr]) -> Layer | None:
    rows = [linear_parts(output.args[0] if activation else output) for output in outputs]
    inputs = tuple(dict.fromkeys(part for row in rows for part in row if part is not ONE))
    if not inputs or any(weight.height_bits() > 600 for row in rows for weight in row.values()):
        return None
    position, table = {part: k for k, part in enumerate((*inputs, ONE))}, np.zeros((len(rows), len(inputs) + 1))
    for k, row in enumerate(rows):
        for part, weight in row.items():
            table[k, position[part]] = int(weight.p) / int(weight.q)
    table.flags.writeable = False  # search is shown the layers that the kernel keeps
    return Layer(activation, inputs, tuple(outputs), table[:, :-1], table[:, -1])


@lru_cache(maxsize=16)
def layers_of(formulas: tuple[Expr, ...]) -> Mapping[Expr, Layer]:
    """By each of their outputs. Once there is one, every sum is a layer of its own, without an activation."""
    terms = list(subterms(*formulas, into=lambda term: () if term.op in BINDERS else term.args))
    levels: dict[Expr, int] = {}
    groups: dict[tuple[int, str], list[Expr]] = {}
    for term in terms:
        is_active = term.op in ACTIVATIONS and bool(term.free)
        levels[term] = is_active + max((levels.get(arg, 0) for arg in term.args), default=0)
        if is_active:
            groups.setdefault((levels[term], term.op), []).append(term)
    found = [_layer(op, group) for (_, op), group in groups.items() if len(group) >= _NARROWEST]
    if any(found):
        found += [_layer("", [term]) for term in terms if term.op == "add" and term.free and len(term.args) > 3]
    return MappingProxyType({output: layer for layer in filter(None, found) for output in layer.outputs})


def _combined(layer: Layer, inputs: list[Model]) -> Model:
    """The combinations on all boxes, one after another along the boxes' axis."""
    constant, linear, square, error, size = (np.stack([getattr(m, name) for m in inputs], axis=-2) for name in _FIELDS)

    def times(matrix: Floats, stacked: Floats) -> Floats:
        product: Floats = np.einsum("oi,...ib->...ob", matrix, stacked)
        return product.reshape(*product.shape[:-2], -1)

    # Each weight and product is rounded once, and each sum once for each input; this is eight times as much.
    rounding, sizes = (len(inputs) + 4) * 2.0**-50, np.abs(layer.weights)
    biases = np.repeat(layer.biases, constant.shape[-1])
    total = (times(sizes, size) + np.abs(biases)) * (1 + rounding)
    doubt = times(sizes, error) * (1 + rounding) + rounding * total
    return Model(
        times(layer.weights, constant) + biases,
        times(layer.weights, linear),
        times(layer.weights, square),
        doubt,
        total,
    )


def _relu(z: Model) -> Model:
    """For any slope in [0, 1], relu(z) - slope*z lies between 0 and its greater value at the ends of z's range."""
    lower, upper = z.lowest(), -z.lowest(-1)
    slope = np.where(lower >= 0, 1.0, np.where(upper <= 0, 0.0, np.clip(upper / (upper - lower), 0, 1)))
    gap = np.maximum(np.maximum(upper, 0) * (1 - slope), np.maximum(-lower, 0) * slope) * (0.5 + 2.0**-48)
    return z.times(slope).plus(gap, gap)


class LayeredBatch(BoxBatch):
    def __init__(self, variables: list[Expr], lower: Floats, upper: Floats, layers: Mapping[Expr, Layer]) -> None:
        super().__init__(variables, lower, upper)
        self._layers = layers
        self._positions: dict[tuple[Expr, int, bytes], Position] = {}

    def _spline(self, spline: Spline) -> Model:
        # The edges that leave one node of a KAN share their knots.
        key = spline.z, spline.degree, spline.knots.tobytes()
        if key not in self._positions:
            self._positions[key] = position(self.model(spline.z), spline.knots, spline.degree)
        return spline.model(self._positions[key])

    def _compute(self, term: Expr) -> Model:
        if self._layers and term.op == "add" and (parts := splines_in(term))[0]:
            return sum(map(self._spline, parts[0]), self.model(parts[1]))
        if self._layers and term.op in ("min", "max") and [arg.op == "num" for arg in term.args] == [False, True]:
            z, limit = map(self.model, term.args)
            return limit + _relu(z - limit) if term.op == "max" else limit - _relu(limit - z)
        layer = self._layers.get(term)
        if layer is None:
            return super()._compute(term)
        whole = _combined(layer, list(map(self.model, layer.inputs)))
        if layer.activation == "relu":
            whole = _relu(whole)
        elif layer.activation:
            whole = whole.apply(partial(_approximation, node(layer.activation, variable("#u"))))
        for k, output in enumerate(layer.outputs):
            boxes = slice(k * self._boxes, (k + 1) * self._boxes)
            self._models[output] = Model(*(getattr(whole, name)[..., boxes] for name in _FIELDS))
        return self._models[term]
