"""Where to cut a box that bounds have left open."""

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.trusted.kernel.batched.circuits import Circuit, Indices
from lemmacheck.verify.trusted.kernel.batched.propagating import Outlook

_SHARE_OF_SLOPE = 0.01  # so that a bound which loses nothing, as that of a linear given does, still guides the cut


def losses(circuit: Circuit, outlook: Outlook, rows: Indices) -> dict[int, Floats]:
    """By block, box and gate: about how much the bound in that row loses between the gate's planes."""
    found = {}
    for block, weights in outlook.lines.weights.items():
        if block:
            planes, weight = outlook.lines.planes[block - 1], weights[rows]
            if planes.lower_slopes is None:
                found[block] = np.abs(weight) * (planes.above - planes.below)[outlook.places] / 2
            else:
                lower, upper = outlook.boxes.switches[:, :, circuit.switches[block]].swapaxes(0, 1)
                low, high = np.maximum(-lower, 0), np.maximum(upper, 0)
                found[block] = np.abs(weight) * (low * high / (low + high + 1e-300))
    return found


def _times(rates: Floats, matrix: Floats) -> Floats:
    """As one product, which is far quicker than one for each box."""
    return (rates.reshape(-1, rates.shape[-1]) @ matrix.T).reshape(*rates.shape[:-1], -1)


def blame(circuit: Circuit, outlook: Outlook, rows: Indices) -> Floats:
    """By box and input. Each gate's loss is shared among the inputs by how far they move its arguments."""
    lost, (count, inputs) = losses(circuit, outlook, rows), outlook.radius.shape
    radius = (outlook.boxes.upper - outlook.boxes.lower) / 2
    rates = {0: radius[:, :, None] * np.eye(inputs)}
    found = np.zeros((count, inputs))
    for block, gates in enumerate(circuit.gates, start=1):
        zeros = np.zeros((count, inputs, gates.width))
        moves = [sum((_times(rates[k], matrix) for k, matrix, _ in z.connections), zeros) for z in gates.arguments]
        slopes = (slope[outlook.places, None] for slope in outlook.lines.planes[block - 1].slopes)
        rates[block] = sum(map(np.multiply, slopes, moves), zeros)
        for sizes in map(np.abs, moves) if block in lost else ():
            found += (sizes @ (lost[block] / (sizes.sum(axis=1) + 1e-300))[:, :, None])[:, :, 0] / len(moves)
    shrinking = radius / outlook.radius
    found += _SHARE_OF_SLOPE * np.abs(outlook.lines.slopes[rows]) * shrinking
    if outlook.lines.bends is not None:
        found += outlook.lines.bends[rows] * shrinking
    return found
