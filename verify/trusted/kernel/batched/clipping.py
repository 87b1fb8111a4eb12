"""What lines under some terms leave of a box, if a formula that says those terms are not positive is to hold.

A box is [-1, 1]^n here, and all arrays are by box.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmacheck.numerics.certified.quadratic_models import MOST_VARIABLES, Floats

Mask = NDArray[np.bool_]


class Junction(NamedTuple):
    op: Literal["and", "or"]
    parts: tuple["Junction | int", ...]  # a number says that the output with that index is not positive


class Line(NamedTuple):
    constant: Floats
    slopes: Floats

    @property
    def rounding(self) -> Floats:
        found: Floats = (
            (self.slopes.shape[-1] + 16) * 2.0**-51 * (np.abs(self.constant) + np.abs(self.slopes).sum(axis=-1))
        )
        return found + 1e-290

    def least(self, lower: Floats | float = -1.0, upper: Floats | float = 1.0) -> Floats:
        found: Floats = (
            self.constant + np.minimum(self.slopes * lower, self.slopes * upper).sum(axis=-1) - self.rounding
        )
        return found


class Remainder(NamedTuple):
    lower: Floats
    upper: Floats
    is_empty: Mask


def _clipped(line: Line, box: Remainder) -> Remainder:
    least = line.least(box.lower, box.upper)
    reach = np.maximum(-least, 0)[:, None] / np.abs(line.slopes) * (1 + 2.0**-48) + 2.0**-48
    lower = np.where(line.slopes < 0, np.fmax(box.lower, box.upper - reach), box.lower)
    upper = np.where(line.slopes > 0, np.fmin(box.upper, box.lower + reach), box.upper)
    return Remainder(lower, upper, box.is_empty | (least > 0))


def _best_mixture(f: Line, g: Line) -> Line:
    """Of two terms that are not positive, no weighted mean is. The best one is flat along some axis, or is f or g."""
    shares = np.clip(np.nan_to_num(f.slopes / (f.slopes - g.slopes)), 0, 1)
    shares = np.concatenate([shares, np.broadcast_to([0.0, 1.0], (len(shares), 2))], axis=1)
    constants = (1 - shares) * f.constant[:, None] + shares * g.constant[:, None]
    slopes = (1 - shares)[:, :, None] * f.slopes[:, None] + shares[:, :, None] * g.slopes[:, None]
    best = np.arange(len(shares)), (constants - np.abs(slopes).sum(axis=-1)).argmax(axis=1)
    return Line(constants[best] - f.rounding - g.rounding, slopes[best])


def remainder(formula: Junction | int, lines: Line, box: Remainder) -> Remainder:
    """`lines` is by box and output."""

    def line(k: int) -> Line:
        return Line(lines.constant[:, k], lines.slopes[:, k])

    if isinstance(formula, int):
        return _clipped(line(formula), box)
    if formula.op == "or":
        lower, upper, is_empty = box.upper, box.lower, np.full_like(box.is_empty, True)
        for left in (remainder(part, lines, box) for part in formula.parts):
            lower = np.where(left.is_empty[:, None], lower, np.minimum(lower, left.lower))
            upper = np.where(left.is_empty[:, None], upper, np.maximum(upper, left.upper))
            is_empty = is_empty & left.is_empty
        return Remainder(lower, upper, is_empty)
    for part in formula.parts:
        box = remainder(part, lines, box)
    plain = [line(part) for part in formula.parts if isinstance(part, int)]
    if len(plain) > 1 and box.lower.shape[1] <= MOST_VARIABLES:
        mixture = plain[0]
        for other in (*plain[1:], *plain[:-1]):
            mixture = _best_mixture(mixture, other)
        box = _clipped(mixture, box)
    return box
