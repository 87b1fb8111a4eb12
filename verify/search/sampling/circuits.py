"""A circuit's values and gradients in floating point. They guide the search and decide nothing."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.search.sampling.operations import OPERATIONS
from lemmacheck.verify.trusted.kernel.batched.circuits import Circuit, Combination, Gates, Indices, circuit_of
from lemmacheck.verify.trusted.kernel.batched.curves import approximations
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.activations import ARGUMENT
from lemmacheck.verify.trusted.terms.tree import Expr, subterms
from lemmacheck.verify.trusted.terms.wiring import Wiring, parameters

_STEP = 2.0**-24  # of a difference quotient


@lru_cache(maxsize=256)
def _in_floats(function: Expr) -> Callable[[Floats], Floats]:
    if function is ARGUMENT:
        return lambda z: z
    if not function.free:
        value = np.array(float(Evaluator({}).enclose(function).ball()))
        return lambda z: value
    if any(part.free and part.args and part.op not in OPERATIONS for part in subterms(function)):
        return lambda z: approximations(function, z, np.zeros_like(z))[0].height
    operation, inner = OPERATIONS[function.op], list(map(_in_floats, function.args))
    return lambda z: operation(*(each(z) for each in inner))


class CircuitValues:
    """At each row of `points`. A value is nan where there is none."""

    def __init__(self, circuit: Circuit, points: Floats) -> None:
        self._circuit, self._blocks, self._inputs = circuit, [points], list[list[Floats]]()
        with np.errstate(all="ignore"):
            for gates in circuit.gates:
                self._inputs.append(list(map(self._sums, gates.arguments)))
                self._blocks.append(_applied(gates, *self._inputs[-1]))
            self.outputs = self._sums(circuit.outputs)

    def _sums(self, affine: Combination) -> Floats:
        start = np.broadcast_to(affine.bias, (len(self._blocks[0]), len(affine.bias)))
        return sum((self._blocks[block] @ matrix.T for block, matrix, _ in affine.connections), start)

    def gradients(self, outputs: Indices) -> Floats:
        """Of one output at each point."""
        weights = {block: matrix[outputs] for block, matrix, _ in self._circuit.outputs.connections}
        with np.errstate(all="ignore"):
            for block in range(len(self._inputs), 0, -1):
                gates = self._circuit.gates[block - 1]
                slopes = _slopes(gates, self._blocks[block], *self._inputs[block - 1]) if block in weights else []
                for argument, slope in zip(gates.arguments, slopes, strict=False):
                    inner = weights[block] * slope
                    for earlier, matrix, _ in argument.connections:
                        weights[earlier] = weights.get(earlier, 0) + inner @ matrix
        return np.nan_to_num(weights.get(0, np.zeros_like(self._blocks[0])))


def _applied(gates: Gates, z: Floats, *other: Floats) -> Floats:
    if gates.kind == "curve":
        return _in_floats(gates.function)(z)
    return z * other[0] if other else np.maximum(z, 0) if gates.kind == "relu" else np.heaviside(z, 0)


def _slopes(gates: Gates, values: Floats, z: Floats, *other: Floats) -> list[Floats]:
    if gates.kind == "curve":
        return [(_applied(gates, z + _STEP) - values) / _STEP]
    return [other[0], z] if other else [np.heaviside(z, 0)] if gates.kind == "relu" else []


@lru_cache(maxsize=64)
def _circuit(wiring: Wiring) -> Circuit:
    names = parameters(wiring.inputs)
    return circuit_of((wiring.at(*names),), names)


def network_values(wiring: Wiring, points: Floats) -> Floats:
    """At each row of `points`."""
    return CircuitValues(_circuit(wiring), points).outputs[:, 0]
