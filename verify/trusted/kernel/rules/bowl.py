"""A term of several variables that is zero at a point, and curves upward round it."""

from itertools import product

from flint import arb

from lemmacheck.numerics.certified import interval
from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.kernel.step import Rejected, Step, require, require_terms
from lemmacheck.verify.trusted.terms.calculus import derivative, rough
from lemmacheck.verify.trusted.terms.logic import any_of, less
from lemmacheck.verify.trusted.terms.tree import Expr, number, substitute


def _is_positive_definite(matrix: list[list[Interval]]) -> bool:
    """Gaussian elimination finds positive pivots for every symmetric matrix within these intervals."""
    size = len(matrix)
    for k in range(size):
        if not matrix[k][k].is_positive:
            return False
        for i, j in product(range(k + 1, size), repeat=2):
            matrix[i][j] -= (matrix[i][k] ** 2 if i == j else matrix[i][k] * matrix[k][j]) / matrix[k][k]
    return True


class Bowl(Step, frozen=True):
    """The fact f < 0 fails within 2^-reach of a centre, in every coordinate.

    Each variable either makes f grow as it leaves the centre on the side that the case allows, or has slope zero at the
    centre; in the latter variables the Hessian is positive definite.
    """

    fact: Expr
    centre: tuple[tuple[Expr, Expr], ...]
    reach: int

    def subcases(self, case: Case) -> list[Case]:
        require(self.fact in case.facts and self.fact.op == "lt0" and 0 <= self.reach < 60, "not a strict inequality")
        function, centre = self.fact.args[0], dict(self.centre)
        require_terms(*centre.values())
        require(centre.keys() == function.free and not any(value.free for value in centre.values()), "not a point")
        try:
            self._check(case, function, centre)
        except (Undecided, Undefined):
            raise Rejected("the function could not be evaluated at the centre") from None
        radius = number(1) / 2**self.reach
        sides = (side for x, at in centre.items() for side in (less(x, at - radius), less(at + radius, x)))
        return [case.adding(any_of(*sides))]

    def _check(self, case: Case, function: Expr, centre: dict[Expr, Expr]) -> None:
        exact, constants = Point(), Evaluator({})

        def sign_at_centre(term: Expr) -> int:
            return exact.sign(exact.value(substitute(term, centre)))

        at = {x: constants.enclose(exact.value(value)) for x, value in centre.items()}
        around = Interval.between(-1, 1) * Interval.of(arb((1, -self.reach)))
        ranges = {x: (((at[x] + around) & (case.enclose(x) | at[x])) | at[x]).closure() for x in centre}
        cube = Evaluator(ranges)
        require(not cube.may_hold(rough(function, function.free)), "the function may not be smooth")
        require(sign_at_centre(function) >= 0, "the function is negative at the centre")
        level = []
        for x in centre:
            slope = derivative(function, x)
            require(
                cube.is_defined(slope) and not cube.may_hold(rough(slope, function.free)), "a slope may not be smooth"
            )
            both = cube.signs(slope) | case.signs(x - centre[x])
            if not (both <= interval.NONNEGATIVE or both <= interval.NONPOSITIVE):
                require(sign_at_centre(slope) == 0, "the centre is not a critical point")
                level.append(x)
        face = Evaluator(at | {x: ranges[x] for x in level})
        hessian = [[derivative(derivative(function, x), y) for y in level] for x in level]
        require(all(face.is_defined(entry) for row in hessian for entry in row), "a curvature may be undefined")
        matrix = [[face.enclose(entry) for entry in row] for row in hessian]
        require(_is_positive_definite(matrix), "the function may not curve upward")
