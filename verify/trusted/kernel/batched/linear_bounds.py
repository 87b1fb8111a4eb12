"""Linear bounds on a circuit, carried backwards from its outputs to its inputs, on many boxes at once.

Each gate is held between two planes in its arguments. The planes are moved apart by all that rounding can do to a bound
on its way through that gate, so the passes themselves need no care. An entry that is nan means that there is no bound.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.trusted.kernel.batched.circuits import LARGEST, UNDERFLOW, Circuit, Combination, Gates, Indices
from lemmacheck.verify.trusted.kernel.batched.curves import INFLATION, ROUNDING, approximations

_ENTRIES_AT_ONCE = 1 << 15  # so that a pass stays in the processor's cache


class Planes(NamedTuple):
    """By box and gate. With z the arguments less their biases, each gate lies between
    sum(slopes*z) + below and sum(slopes*z) + above, except that a relu has its own slopes for the lower plane."""

    slopes: tuple[Floats, ...]
    below: Floats
    above: Floats
    lower_slopes: Floats | None = None


class Lines(NamedTuple):
    """By row: an output is at least constant + sum(slopes*t) on its box, where x = centre + radius*t."""

    constant: Floats
    slopes: Floats
    planes: list[Planes]  # the rest only guides the search
    weights: dict[int, Floats]  # of each block, in each row
    bends: Floats | None = None  # what the line loses to the output's curvature, along each input


class Advice(NamedTuple):
    """By box and switch. Any values are sound."""

    lower_slopes: Floats  # of each relu that may be on or off; nan leaves the usual one
    multipliers: Floats  # so much of each argument is bounded by its range, and not carried further


def carried_back(
    circuit: Circuit,
    planes: Sequence[Planes],
    weights: dict[int, Floats],
    boxes: Indices,
    extra: dict[int, Floats] | None = None,
) -> Floats:
    """Replaces each block, the last first, by its planes, and returns the constants that this leaves in each row.

    `weights` gains the weights of the earlier blocks. `extra` is added to those of each block's argument.
    """
    constant = np.zeros(len(boxes))
    for block in range(len(planes), 0, -1):
        if (weight := weights.get(block)) is None:
            continue
        slopes, below, above, lower_slopes = planes[block - 1]
        positive = np.maximum(weight, 0)
        negative = weight - positive
        constant += np.vecdot(positive, below.take(boxes, axis=0)) + np.vecdot(negative, above.take(boxes, axis=0))
        for argument, slope in zip(circuit.gates[block - 1].arguments, slopes, strict=False):
            inner = slope.take(boxes, axis=0)
            if lower_slopes is None:
                inner *= weight
            else:
                inner *= negative
                positive *= lower_slopes.take(boxes, axis=0)
                inner += positive
            if extra and block in extra:
                inner += extra[block]
            for earlier, matrix, _ in argument.connections:
                weights[earlier] = weights[earlier] + inner @ matrix if earlier in weights else inner @ matrix
    return constant


def switch_planes(kind: str, lower: Floats, upper: Floats) -> Planes:
    if kind == "step":
        return Planes((), np.where(lower > 0, 1.0, 0.0), np.where(upper <= 0, 0.0, 1.0))
    low, high = np.minimum(lower, 0), np.maximum(upper, 0)
    slope = high / np.maximum(high - low, UNDERFLOW)
    # For any slope in [0, 1], relu(z) - slope*z lies between 0 and its greater value at the ends of z's range.
    return Planes((slope,), 0 * slope, np.maximum(-slope * low, (1 - slope) * high), np.rint(slope))


def _centred(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    centre = (lower + upper) / 2
    return centre, np.maximum(np.abs(upper - centre), np.abs(centre - lower)) * INFLATION


def _planes(gates: Gates, ranges: Sequence[tuple[Floats, Floats]]) -> Planes:
    """In the arguments themselves, and without regard to the rounding of later steps."""
    if gates.kind == "curve":
        centre, radius = _centred(*ranges[0])
        height, slope, _, error = approximations(gates.function, centre, radius)[1]
        spread = error * INFLATION + ROUNDING * (np.abs(height) + np.abs(slope * centre))
        return Planes((slope,), height - slope * centre - spread, height - slope * centre + spread)
    if gates.kind != "product":
        return switch_planes(gates.kind, *ranges[0])
    (a, u), (b, v) = (_centred(*ends) for ends in ranges)
    spread = u * v * INFLATION + ROUNDING * np.abs(a * b)
    return Planes((b, a), -a * b - spread, -a * b + spread)


def _values(kind: str, planes: Planes, ranges: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    if kind == "relu":
        return np.maximum(ranges[0][0], 0), np.maximum(ranges[0][1], 0)
    lower, upper, size = planes.below, planes.above, np.abs(planes.below) + np.abs(planes.above)
    for slope, (low, high) in zip(planes.slopes, ranges, strict=False):
        ends = slope * low, slope * high
        lower, upper, size = lower + np.minimum(*ends), upper + np.maximum(*ends), size + np.abs(ends).sum(axis=0)
    return lower - ROUNDING * size, upper + ROUNDING * size


class LinearPass:
    """On the boxes with these centres and radii. `switches` holds, by box, a lower and an upper bound on the argument
    of each relu and step, and is made tighter in place. All that is found holds where those bounds do."""

    def __init__(self, circuit: Circuit, centre: Floats, radius: Floats, switches: Floats) -> None:
        self._circuit, self._centre, self._radius, self._switches = circuit, centre, radius, switches
        self._middles, self._radii, self._sizes = [centre], [radius], [np.abs(centre) + radius]
        self._noises: dict[int, Floats] = {}
        self._planes: list[Planes] = []
        for block, gates in enumerate(circuit.gates, start=1):
            self._add(block, gates)

    def _add(self, block: int, gates: Gates) -> None:
        noises = [argument.noise(self._sizes) for argument in gates.arguments]
        ranges = [self._range(block, *pair) for pair in zip(gates.arguments, noises, strict=True)]
        planes = _planes(gates, ranges)
        lower, upper = _values(gates.kind, planes, ranges)
        size = np.maximum(-lower, upper)
        self._middles.append((lower + upper) / 2)
        self._radii.append((upper - lower) / 2)
        self._sizes.append(np.where(size < LARGEST, size, np.nan))
        self._noises[block] = noises[0]
        self._planes.append(self._moved_apart(gates, planes, noises))

    def _moved_apart(self, gates: Gates, planes: Planes, noises: Sequence[Floats]) -> Planes:
        slopes, below, above, lower_slopes = planes
        room = self._circuit.rounding * (np.abs(below) + np.abs(above)) + LARGEST * UNDERFLOW
        for argument, slope, noise in zip(gates.arguments, slopes, noises, strict=False):
            lower_slope = slope if lower_slopes is None else lower_slopes
            below, above = below + lower_slope * argument.bias, above + slope * argument.bias
            room += noise * np.maximum(np.abs(slope), lower_slope)
        return Planes(slopes, below - room, above + room, lower_slopes)

    def _range(self, block: int, argument: Combination, noise: Floats) -> tuple[Floats, Floats]:
        """By intervals, and then by a backward pass unless those show a switch to be on, or off, throughout."""
        middle = sum((self._middles[k] @ matrix.T for k, matrix, _ in argument.connections), argument.bias)
        reach = sum((self._radii[k] @ np.abs(matrix).T for k, matrix, _ in argument.connections), noise)
        lower, upper, place = middle - reach, middle + reach, self._circuit.switches.get(block)
        if place:
            lower, upper = np.fmax(lower, self._switches[:, 0, place]), np.fmin(upper, self._switches[:, 1, place])
        if any(connection.block for connection in argument.connections):
            where = np.nonzero(~((lower >= 0) | (upper <= 0)) if place else np.full(lower.shape, True))
            least, most = self._least(argument, *where) - noise[where]
            lower[where], upper[where] = np.fmax(lower[where], least), np.fmin(upper[where], -most)
        if place:
            self._switches[:, 0, place], self._switches[:, 1, place] = lower, upper
        return lower, upper

    def _least(self, argument: Combination, boxes: Indices, units: Indices) -> Floats:
        """Lower bounds on those entries, and on their negatives, but for the argument's own noise."""
        found = np.empty((2, len(boxes)))
        count = max(_ENTRIES_AT_ONCE // (2 * max(size.shape[1] for size in self._sizes)), 64)
        for part in (slice(start, start + count) for start in range(0, len(boxes), count)):
            twice, picked = (
                np.tile(boxes[part], 2),
                ((k, m.take(units[part], axis=0)) for k, m, _ in argument.connections),
            )
            weights = {k: np.concatenate([rows, -rows]) for k, rows in picked}
            least = carried_back(self._circuit, self._planes, weights, twice)
            if (slopes := weights.get(0)) is not None:
                least += np.vecdot(slopes, self._centre.take(twice, axis=0))
                least -= np.vecdot(np.abs(slopes), self._radius.take(twice, axis=0))
            found[:, part] = least.reshape(2, -1)
        found += [argument.bias[units], -argument.bias[units]]
        return found

    def _advised(self, advice: Advice, boxes: Indices) -> tuple[list[Planes], dict[int, Floats], Floats]:
        """Planes with other lower slopes, and what the multipliers add to each argument's weights and to each row."""
        planes, extra, gains = list(self._planes), {}, np.zeros(len(boxes))
        for block, place in self._circuit.switches.items():
            gates, (lower, upper) = self._circuit.gates[block - 1], self._switches[:, :, place].swapaxes(0, 1)
            if gates.kind == "relu":
                usual, wanted, noise = (
                    switch_planes("relu", lower, upper),
                    advice.lower_slopes[:, place],
                    self._noises[block],
                )
                is_taken = (lower < 0) & (upper > 0) & (wanted >= 0) & (wanted <= 1)
                chosen = usual._replace(lower_slopes=np.where(is_taken, wanted, np.rint(usual.slopes[0])))
                planes[block - 1] = self._moved_apart(gates, chosen, [noise])
                # 0 = m*z - m*z, and m*z is at least its value at one end of z's range.
                m, bias = advice.multipliers[:, place], gates.arguments[0].bias
                least = np.minimum(m * lower, m * upper)
                room = self._circuit.rounding * np.abs(least) + np.abs(m) * noise
                extra[block], gains = -m[boxes], gains + (least - m * bias - room).sum(axis=1)[boxes]
        return planes, extra, gains

    def lines(self, boxes: Indices, outputs: Indices, advice: Advice | None = None) -> Lines:
        """A row for each of those outputs, on its box."""
        affine, (planes, extra, gains) = (
            self._circuit.outputs,
            self._advised(advice, boxes) if advice else (self._planes, {}, 0),
        )
        weights = {block: np.zeros_like(more) for block, more in extra.items()}
        weights |= {block: matrix[outputs] for block, matrix, _ in affine.connections}
        constant = carried_back(self._circuit, planes, weights, boxes, extra) + gains
        slopes = weights.get(0, np.zeros((len(boxes), self._circuit.inputs)))
        constant += affine.bias[outputs] - affine.noise(self._sizes)[boxes, outputs]
        return Lines(constant + np.vecdot(slopes, self._centre[boxes]), slopes * self._radius[boxes], planes, weights)
