"""Quadratic models of a circuit, carried forwards, with their errors carried backwards, on many boxes at once.

Each value is a quadratic in the inputs plus an error. A gate's error is its slope times its argument's, plus a part of
its own. Only those own parts are added up, each with the weight that the output gives it, so errors cancel on their way
as the values do. This suits smooth networks with few inputs: halving a box divides the error by eight.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats, layout
from lemmacheck.verify.trusted.kernel.batched.circuits import LARGEST, UNDERFLOW, Circuit, Combination, Gates, Indices
from lemmacheck.verify.trusted.kernel.batched.curves import INFLATION, ROUNDING, Parabolas, approximations
from lemmacheck.verify.trusted.kernel.batched.linear_bounds import Lines, Planes, carried_back, switch_planes

_ALLOWANCE = 1.5  # a parabola is worth a somewhat larger error, since its square may cancel against others


class _Quadratics(NamedTuple):
    """By box and entry, where x = centre + radius*t. The coefficients are those of 1, of each t[i], and then, in the
    order of `layout`, of each t[i]*t[j], with 2*t[i]^2 - 1 in place of a square. All these lie in [-1, 1]."""

    coefficients: Floats
    linear: Floats  # the most that the terms of the first degree can be
    rest: Floats  # the most that those of the second and the error can be
    error: Floats
    noise: Floats  # the part of the error that rounding has just added

    @property
    def radius(self) -> Floats:
        return (self.linear + self.rest) * INFLATION


def _add_product(result: Floats, a: Floats, b: Floats) -> None:
    """Of two sets of coefficients of the first degree."""
    count = len(a)
    for i, row in enumerate(layout(count)[2] + count + 1):
        half = 0.5 * a[i] * b[i]
        result[0] += half
        result[row] += half
        mixed = result[row + 1 : row + count - i]
        mixed += a[i] * b[i + 1 :]
        mixed += b[i] * a[i + 1 :]


def _near(gates: Gates, z: _Quadratics) -> Parabolas:
    """Their errors include what is lost when only the first degree of z is squared."""
    centre, radius = z.coefficients[0], z.radius
    if gates.kind == "curve":
        curved, flat = approximations(gates.function, centre, radius)
        curved = curved._replace(error=curved.error + np.abs(curved.bend) * z.rest * (2 * z.linear + z.rest))
        is_better = curved.error < _ALLOWANCE * flat.error
        return Parabolas(*(np.where(is_better, a, b) for a, b in zip(curved, flat, strict=True)))
    reach = radius + ROUNDING * (np.abs(centre) + radius)
    slopes, below, above, _ = switch_planes(gates.kind, centre - reach, centre + reach)
    slope, error = slopes[0] if slopes else 0 * centre, (above - below) / 2 * INFLATION
    return Parabolas(slope * centre + (below + above) / 2, slope, 0 * centre, error + ROUNDING * np.abs(slope * centre))


class QuadraticPass:
    def __init__(self, circuit: Circuit, centre: Floats, radius: Floats) -> None:
        count, each = circuit.inputs, np.arange(circuit.inputs)
        inputs = np.zeros((1 + count + len(layout(count)[0]), *centre.shape))
        inputs[0], inputs[1 + each, :, each] = centre, radius.T
        self._circuit, self._linear, self._planes = circuit, slice(1, count + 1), list[Planes]()
        self._blocks, self._errors, self._sizes = [inputs], [0 * centre], [np.abs(centre) + radius]
        for gates in circuit.gates:
            arguments = list(map(self._combined, gates.arguments))
            self._keep(arguments, *(self._product(*arguments) if arguments[1:] else self._applied(gates, *arguments)))

    def _combined(self, affine: Combination) -> _Quadratics:
        terms, boxes, _ = self._blocks[0].shape
        noise = affine.noise(self._sizes)
        products = [self._blocks[k].reshape(terms * boxes, -1) @ matrix.T for k, matrix, _ in affine.connections]
        total = sum(products[1:], products[0]) if products else np.zeros((terms * boxes, len(affine.bias)))
        found = total.reshape(terms, boxes, -1)
        found[0] += affine.bias
        error = sum((self._errors[k] @ np.abs(matrix).T for k, matrix, _ in affine.connections), noise)
        sizes = np.abs(found[1:])
        count = self._circuit.inputs
        return _Quadratics(found, sizes[:count].sum(axis=0), sizes[count:].sum(axis=0) + error, error, noise)

    def _applied(self, gates: Gates, z: _Quadratics) -> tuple[Floats, tuple[Floats, ...], Floats, Floats]:
        """The coefficients, the slopes, the gates' own error, and a bound on all that went into the coefficients."""
        radius, linear = z.radius, z.coefficients[self._linear]
        height, slope, bend, error = _near(gates, z)
        result = z.coefficients * slope
        result[0] = height
        if gates.kind == "curve":
            _add_product(result, linear * bend, linear)
        size = np.abs(height) + (np.abs(slope) + np.abs(bend) * radius) * radius
        return result, (slope,), error, size

    def _product(self, a: _Quadratics, b: _Quadratics) -> tuple[Floats, tuple[Floats, ...], Floats, Floats]:
        first, second = a.coefficients[0], b.coefficients[0]
        result = a.coefficients * second + b.coefficients * first
        result[0] = first * second
        _add_product(result, a.coefficients[self._linear], b.coefficients[self._linear])
        size = (np.abs(first) + a.radius) * (np.abs(second) + b.radius)
        return result, (second, first), a.linear * b.rest + a.rest * b.radius, size

    def _keep(
        self, arguments: Sequence[_Quadratics], result: Floats, slopes: tuple[Floats, ...], own: Floats, size: Floats
    ) -> None:
        pairs = list(zip(map(np.abs, slopes), arguments, strict=True))
        own = sum((slope * z.noise for slope, z in pairs), own + ROUNDING * size + LARGEST * UNDERFLOW)
        own *= INFLATION + self._circuit.rounding
        error = sum((slope * z.error for slope, z in pairs), own) * INFLATION
        self._blocks.append(result)
        self._errors.append(error)
        self._sizes.append(np.where(size + error < LARGEST, size + error, np.nan))
        self._planes.append(Planes(slopes, -own, own))

    def lines(self, boxes: Indices, outputs: Indices) -> Lines:
        """A row for each of those outputs, on its box."""
        count, affine = self._circuit.inputs, self._circuit.outputs
        (first, second, squares), whole = layout(count), self._combined(affine)
        weights = {block: matrix[outputs] for block, matrix, _ in affine.connections}
        error = whole.noise[boxes, outputs] - carried_back(self._circuit, self._planes, weights, boxes)
        found = whole.coefficients[:, boxes, outputs]
        slopes, bends, losses = found[self._linear], found[count + 1 + squares], np.abs(found[count + 1 :])
        # A square with a positive weight lies above its tangent at the lowest point.
        convex = np.maximum(bends, 0)
        lowest = np.where(bends > 0, np.clip(-slopes / (4 * bends), -1, 1), 0)
        constant = found[0] - losses.sum(axis=0) - (2 * convex * lowest * lowest).sum(axis=0)
        constant -= error * INFLATION + 8 * ROUNDING * np.abs(found).sum(axis=0)
        along = np.array([losses[(first == i) | (second == i)].sum(axis=0) for i in range(count)])
        return Lines(constant, (slopes + 4 * convex * lowest).T, self._planes, weights, along.T)
