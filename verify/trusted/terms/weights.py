"""A matrix of weights inside a network.

`layer(inputs..., value=weights)` is the matrix times its inputs, and `unit(layer, k)` is entry k of that, from 0. These
two nodes stand only in a `Wiring`, so the kernel's rules never meet them.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any
from weakref import WeakValueDictionary

from flint import arb_mat, fmpq

from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, folded, node, number, subterms


class WeightMatrix:
    """Made by `weights_of`, so equal matrices are one object. Each entry is exactly the double that it is stored as."""

    name: str
    rows: int
    columns: int
    data: bytes  # finite doubles, row after row

    def __init__(self, name: str, columns: int, data: bytes) -> None:
        vars(self).update(name=name, rows=len(data) // (8 * columns), columns=columns, data=data)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("weights are read-only")

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Callable[..., WeightMatrix], tuple[Any, ...]]:
        return weights_of, (self.columns, self.data)

    @cached_property
    def _balls(self) -> arb_mat:
        return arb_mat(self.rows, self.columns, array("d", self.data).tolist())

    def times(self, column: arb_mat) -> arb_mat:
        return self._balls * column

    def row(self, k: int) -> list[fmpq]:
        doubles = memoryview(self.data).cast("d")[k * self.columns : (k + 1) * self.columns]
        return [fmpq(*weight.as_integer_ratio()) for weight in doubles]


_known: WeakValueDictionary[str, WeightMatrix] = WeakValueDictionary()


def weights_of(columns: int, data: bytes) -> WeightMatrix:
    name = sha256(b"%d:%b" % (columns, data)).hexdigest()[:32]
    return _known.setdefault(name, WeightMatrix(name, columns, data))


def weights_named(name: str) -> WeightMatrix:
    """Of a network that has been read already."""
    return _known[name]


def units(weights: WeightMatrix, inputs: Sequence[Expr]) -> list[Expr]:
    layer = node("layer", *inputs, value=weights)
    return [node("unit", layer, number(k)) for k in range(weights.rows)]


def products_in(*terms: Expr) -> int:
    """How many multiplications their layers stand for."""
    return sum(part.value.rows * part.value.columns for part in subterms(*terms) if part.op == "layer")


def _as_sum(row: list[fmpq], inputs: list[Expr], is_total: bool) -> Expr:
    """A zero weight drops its input only if that is defined everywhere."""
    pairs = [(number(weight), x) for weight, x in zip(row, inputs, strict=True) if weight or not is_total]
    products = [x if weight is ONE else folded("mul", weight, x) for weight, x in pairs]
    kept = [product for product in products if product is not ZERO]
    return folded("add", *kept) if len(kept) > 1 else kept[0] if kept else ZERO


def without_layers(terms: Sequence[Expr]) -> list[Expr]:
    """Equal terms, defined at the same points, in which each unit is a sum of products."""
    done: dict[Expr, Expr] = {}
    layers: dict[Expr, tuple[list[Expr], bool]] = {}
    for part in subterms(*terms):
        if part.op == "layer":
            layers[part] = [done[x] for x in part.args], undefined(part).is_nowhere
        elif part.op == "unit":
            layer, k = part.args
            done[part] = _as_sum(layer.value.row(int(k.value)), *layers[layer])
        else:
            done[part] = folded(part.op, *map(done.__getitem__, part.args), value=part.value) if part.args else part
    return [done[term] for term in terms]
