"""A network as one node of the tree: `network(label, inputs...)`, where the label is a leaf that holds a `Wiring`.

Such a function is defined at all real inputs. Because the label is an argument, whatever rebuilds the node from its
arguments keeps the network that it stands for.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any
from weakref import WeakValueDictionary

from lemmacheck.verify.trusted.terms.activations import KINKS, slope_by_layers
from lemmacheck.verify.trusted.terms.applications import needing
from lemmacheck.verify.trusted.terms.calculus import NoDerivative
from lemmacheck.verify.trusted.terms.tree import Expr, folded, integer_value, node, substitute, subterms, variable
from lemmacheck.verify.trusted.terms.weights import WeightMatrix, products_in, without_layers

MOST_PRODUCTS_WRITTEN_OUT = 500_000
_UNARY = ("neg", "relu", "abs", "tanh", "sigmoid", "exp", "erf", "sin", "cos", "atan", "log", "sqrt")
_ARITIES = {"pi": 0, **dict.fromkeys(_UNARY, 1), **dict.fromkeys(("div", "pow", "min", "max", "unit"), 2)}


@lru_cache(maxsize=16)
def parameters(count: int) -> tuple[Expr, ...]:
    return tuple(variable(f"x{k + 1}") for k in range(count))


class Wiring:
    """One output of a network, or a derivative of one, in the variables x1, x2, ... Made by `wirings_of`."""

    name: str  # a digest of all the rest
    inputs: int
    body: Expr  # with layers
    _slopes: dict[int, Wiring]

    def __init__(self, name: str, inputs: int, body: Expr) -> None:
        vars(self).update(name=name, inputs=inputs, body=body, _slopes={})

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a network is read-only")

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Callable[..., Wiring], tuple[Any, ...]]:
        return _kept, (self.name, self.inputs, self.body)

    @cached_property
    def _operations(self) -> frozenset[str]:
        return frozenset(part.op for part in subterms(self.body) if part.free)

    @property
    def is_continuous(self) -> bool:
        """And then locally Lipschitz too. Only the derivative of a network with kinks is not."""
        return "piecewise" not in self._operations

    @property
    def is_smooth(self) -> bool:
        return self.is_continuous and KINKS.isdisjoint(self._operations)

    def slope(self, k: int) -> Wiring:
        """In the input with that index, from 0, as `slope_by_layers` means it."""
        if not self.is_continuous:
            raise NoDerivative
        if k not in self._slopes:
            body = slope_by_layers(self.body, parameters(self.inputs)[k])
            self._slopes[k] = _kept(f"{self.name}/{k}", self.inputs, body)
        return self._slopes[k]

    def at(self, *inputs: Expr) -> Expr:
        return node("network", node("label", value=self), *inputs)


_known: WeakValueDictionary[str, Wiring] = WeakValueDictionary()


def _kept(name: str, inputs: int, body: Expr) -> Wiring:
    return _known.setdefault(name, Wiring(name, inputs, body))


def wiring_named(name: str) -> Wiring:
    """Of a network that has been read already, or of a derivative of one."""
    parent, _, k = name.rpartition("/")
    return wiring_named(parent).slope(int(k)) if parent else _known[name]


def _has_its_shape(term: Expr) -> bool:
    op, args = term.op, term.args
    if op == "layer":
        fits = isinstance(term.value, WeightMatrix) and len(args) == term.value.columns
    elif op == "unit":
        k = integer_value(args[-1]) if len(args) == 2 and args[0].op == "layer" else None
        return term.value is None and k is not None and 0 <= k < args[0].value.rows
    elif op in ("num", "var"):
        fits = not args
    else:
        fits = term.value is None and (len(args) > 1 if op in ("add", "mul") else len(args) == _ARITIES.get(op))
    return fits and all(arg.op != "layer" for arg in args)


def _least_sign(term: Expr, inner: list[int]) -> int:
    """1 if its form shows it to be positive, 0 if not negative, and otherwise -1. `inner` is that of each argument."""
    match term.op:
        case "num":
            return int(term.value > 0) - int(term.value < 0)
        case "exp" | "sigmoid" | "pi":
            return 1
        case "relu" | "abs":
            return 0
        case "add":
            return max(inner) if min(inner) >= 0 else -1
        case "mul" | "div" | "sqrt":
            return min(inner)
        case "max":
            return max(inner)
        case "pow":
            return max(inner[0], 0 if term.args[1].value.p % 2 == 0 else -1)
    return -1


def _is_regular(term: Expr, signs: dict[Expr, int]) -> bool:
    """Whether the operation is smooth, or else a kink, at all the values that its arguments can have."""
    if term.op == "pow":
        exponent = integer_value(term.args[1])
        # Powers of relu are splines, which are bounded piece by piece.
        return exponent is not None and term.args[0].op != "relu" and (exponent > 0 or signs[term.args[0]] > 0)
    if term.op == "div" and term.args[1].op == "num":
        return bool(term.args[1].value)
    return term.op not in ("div", "log", "sqrt") or signs[term.args[-1]] > 0


def wirings_of(inputs: int, bodies: Sequence[Expr]) -> list[Wiring] | None:
    """None unless each body's form shows it to be defined everywhere, and smooth but for kinks."""
    signs: dict[Expr, int] = {}
    digests: dict[Expr, bytes] = {}
    for part in subterms(*bodies):
        if not (_has_its_shape(part) and _is_regular(part, signs)):
            return None
        signs[part] = _least_sign(part, [signs[arg] for arg in part.args])
        head = f"{inputs} {part.op} {part.value} {len(part.args)};".encode()
        digests[part] = sha256(b"".join([head, *map(digests.__getitem__, part.args)])).digest()
    if any(body.op == "layer" or not body.free <= set(parameters(inputs)) for body in bodies):
        return None
    return [_kept(digests[body].hex()[:32], inputs, body) for body in bodies]


def networks_in(*exprs: Expr) -> list[Expr]:
    return [part for part in subterms(*exprs) if part.op == "network"]


def opened(expr: Expr, inside: Callable[[list[Expr]], list[Expr]] = list) -> Expr:
    """With each network's body in its place, once `inside` has changed the bodies into equal ones."""
    found = networks_in(expr)
    wirings = list(dict.fromkeys(part.args[0].value for part in found))
    bodies = dict(zip(wirings, inside([wiring.body for wiring in wirings]), strict=True))
    siblings: dict[tuple[Expr, ...], list[Expr]] = {}
    for part in found:
        siblings.setdefault(part.args[1:], []).append(part)
    done: dict[Expr, Expr] = {}
    for part in subterms(expr):
        if part.op != "network":
            done[part] = folded(part.op, *map(done.__getitem__, part.args), value=part.value) if part.args else part
        elif part not in done:
            # The outputs of one network share all but their last layer, so they are done together.
            inputs, outputs = [done[x] for x in part.args[1:]], siblings[part.args[1:]]
            together = node("outputs", *(bodies[output.args[0].value] for output in outputs))
            values = substitute(together, dict(zip(parameters(len(inputs)), inputs, strict=True))).args
            partial = needing(inputs[0], inputs) is not inputs[0]
            done.update(zip(outputs, (needing(y, inputs) if partial else y for y in values), strict=True))
    return done[expr]


def can_be_written_out(*exprs: Expr) -> bool:
    bodies = [part.args[0].value.body for part in networks_in(*exprs)]
    return products_in(*bodies) <= MOST_PRODUCTS_WRITTEN_OUT


def as_formula(expr: Expr) -> Expr:
    """Equal, and defined at the same points, with each network as an ordinary formula."""
    return opened(expr, without_layers)
