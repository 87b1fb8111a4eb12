"""A function that is known by its values and gradients at finitely many points.

By a theorem of Taylor, Hendrickx and Glineur (2017), if the data meet the inequalities in `Interpolated`, some
continuously differentiable f fits them for which f(u) - lowest*|u|^2/2 and highest*|u|^2/2 - f(u) are both convex. If
`lowest` is 0, there is one whose gradients all lie in the convex hull of those given.
"""

from itertools import permutations

from flint import fmpq, fmpq_mat

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.logic import TRUE, all_of, at_most, equal
from lemmacheck.verify.trusted.terms.tree import Expr, number
from lemmacheck.verify.trusted.theories.instances.data import Entries, Interpolant
from lemmacheck.verify.trusted.theories.instances.matrices import Array, array, squared_length

THEOREM = "the interpolation theorem of Taylor, Hendrickx and Glineur"


def _rationals(entries: Entries) -> Array:
    require(all(entry.op == "num" for entry in entries), "interpolation data are not numerals")
    return array([entry.value for entry in entries])


def _require_interpolable(rows: list[tuple[Array, fmpq, Array]], lowest: fmpq, highest: fmpq, size: int) -> None:
    """Each value lies above the tangent at each other point, by both curvature terms."""
    places = fmpq_mat(len(rows), size, [entry for place, _, _ in rows for entry in place])
    slopes = fmpq_mat(len(rows), size, [entry for _, _, slope in rows for entry in slope])
    turns = slopes - places * lowest
    rises, runs, bends = (a * b.transpose() for a, b in ((slopes, places), (places, places), (turns, turns)))
    squares = runs * (lowest / 2) + bends / (2 * (highest - lowest))
    for i, j in permutations(range(len(rows)), 2):
        least = rows[j][1] + rises[j, i] - rises[j, j] + squares[i, i] - 2 * squares[i, j] + squares[j, j]
        require(rows[i][1] >= least, "no function with these curvatures fits the data")


class Interpolated:
    """Raises Rejected unless there is such a function, on vectors of that size."""

    def __init__(self, data: Interpolant, size: int) -> None:
        self.lowest, self.highest = lowest, highest = _rationals((data.lowest, data.highest))
        rows = [(_rationals(x), _rationals((value,))[0], _rationals(slope)) for x, value, slope in data.points]
        require(lowest < highest and all(len(x) == len(g) == size for x, _, g in rows), "not interpolation data")
        _require_interpolable(rows, lowest, highest, size)
        self.known = {tuple(map(number, x)): (number(value), array([*map(number, slope)])) for x, value, slope in rows}
        self.elsewhere: dict[tuple[Expr, ...], tuple[Expr, Array]] = {}  # the variables that stand for them

    def below(self, value: Expr, place: Array) -> Expr:
        """What is sure of its value at any place."""
        runs = ((known, slope, place - array(x)) for x, (known, slope) in self.known.items())
        floors = (known + slope @ run + number(self.lowest / 2) * squared_length(run) for known, slope, run in runs)
        return all_of(*(at_most(floor, value) for floor in floors))

    def has(self, name: str, parameters: list[Expr]) -> Expr:
        """True only if it has the property."""
        lowest = number(self.lowest)
        match name, parameters:
            case "convex", []:
                return at_most(0, lowest)
            case "strongly_convex", [modulus]:
                return at_most(modulus, lowest)
            case "smooth", [constant]:
                return at_most(number(max(self.highest, -self.lowest)), constant)
            case "lipschitz", [constant]:
                steep = (at_most(squared_length(slope), constant**2) for _, slope in self.known.values())
                return all_of(equal(lowest, 0), at_most(0, constant), *steep)
            case "differentiable", [order]:
                return equal(order, 1)
        require(name == "continuous", "this is not known of an interpolated function")
        return TRUE
