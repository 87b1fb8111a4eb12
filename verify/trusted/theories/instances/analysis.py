"""Limits, derivatives and properties of concrete functions, as the kernel's terms and formulas."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from operator import add, mul
from typing import NamedTuple

from flint import arb, fmpq, fmpq_poly

from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, limit
from lemmacheck.verify.trusted.kernel.enclose.point import Point
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.calculus import derivative, is_continuous, rough, undefined
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES, FALSE, SIGNS, TRUE, all_of, any_of, at_most, less, negate
from lemmacheck.verify.trusted.terms.tree import (
    OO,
    ZERO,
    Expr,
    integer_value,
    is_infinite,
    node,
    number,
    substitute,
    subterms,
    total,
    variable,
)
from lemmacheck.verify.trusted.theories.instances.matrices import (
    Array,
    array,
    identity,
    is_semidefinite,
    squared_length,
)

_NEAR, _EXPANDED_TERMS, _HIGHEST_DEGREE = arb((1, 40)), 6, 40
_KINKS = frozenset({"abs", "max", "min", "relu", "piecewise", "sqrt"})


def limit_of(body: Expr, x: Expr, place: Expr) -> Expr | None:
    """The limit from both sides, which may be infinite, or None if the two differ. Raises if it is out of reach."""
    require(body.free <= {x} and not place.free, "a limit with parameters is out of reach")
    point, sides = Point(), [-1 if place is OO else 1] if is_infinite(place) else [-1, 1]
    for part in subterms(body, into=lambda part: part.args if x in part.free else ()):
        if not part.free and part.op not in (*CONNECTIVES, *SIGNS) and not is_infinite(part):
            point.value(part)
    centre = place if is_infinite(place) else point.value(place)
    ends = [limit(body, Expander(x, centre, side, _NEAR, _EXPANDED_TERMS, Evaluator({}))) for side in sides]
    if any(map(is_infinite, ends)):
        return ends[0] if ends[0] is ends[-1] else None
    return ends[0] if point.sign(point.value(ends[0] - ends[-1])) == 0 else None


def _polynomial(body: Expr, x: Expr) -> fmpq_poly | None:
    """If the body is a short one in x with rational coefficients."""
    found: dict[Expr, fmpq_poly] = {}
    for part in subterms(body):
        op, args = part.op, [found[arg] for arg in part.args]
        if op == "num" or part is x:
            found[part] = fmpq_poly([0, 1] if part is x else [part.value])
        elif op in ("add", "mul", "neg"):
            found[part] = -args[0] if op == "neg" else reduce(add if op == "add" else mul, args)
        elif op == "div" and args[1].degree() == 0:
            found[part] = args[0] / args[1][0]
        elif op == "pow" and 0 < (power := integer_value(part.args[1]) or 0) <= _HIGHEST_DEGREE:
            found[part] = args[0] ** power
        if part not in found or found[part].degree() > _HIGHEST_DEGREE:
            return None
    return found[body]


def integral_of(body: Expr, x: Expr, lower: Expr, upper: Expr) -> Expr:
    """In closed form for a polynomial, since no quadrature can show that an equation holds."""
    polynomial = _polynomial(body, x)
    if polynomial is None or (polynomial.degree() >= 0 and (is_infinite(lower) or is_infinite(upper))):
        return node("integral", body, x, lower, upper)
    return total([c * (upper**k - lower**k) for k, c in enumerate(polynomial.integral().coeffs()) if c != 0])


def roughness(body: Expr, variables: Array, order: int) -> Expr:
    """True wherever the body is not that many times continuously differentiable. Elsewhere `derivative` is right.

    A higher power of relu(t) is as smooth as t, whatever its value, and its derivative vanishes at the kink."""
    powers = [part for part in subterms(body) if part.op == "pow" and part.args[0].op == "relu"]
    smoothed = {
        power: node("add", power.args[0].args[0], variable(f"#rest{k}"))
        for k, power in enumerate(powers)
        if (integer_value(power.args[1]) or 0) > order
    }
    moving = frozenset(variables.flat)
    return FALSE if rough(substitute(body, smoothed), moving).is_nowhere else rough(body, moving).cover


def slope_of(body: Expr, x: Expr, variables: Array) -> Expr:
    """The derivative, wherever this is defined and `roughness` is not true.

    In that of relu(t)^k, the factor relu(t) settles the case."""
    slope, kinks = derivative(body, x), [part for part in subterms(body) if part.op == "relu" and x in part.free]
    if not kinks or roughness(body, variables, 1) is not FALSE:
        return slope
    return substitute(slope, {derivative(kink, x): derivative(kink.args[0], x) for kink in kinks})


class ConcreteMap(NamedTuple):
    """A function that is defined everywhere, as a row of values in a row of variables.

    Each property is given as a formula that is true for all values of the variables, and of their primed copies,
    exactly if the function has the property. `demand` is told what else must be true everywhere for that to be so."""

    values: Array
    variables: Array
    demand: Callable[[Expr], None]

    def roughness(self, order: int) -> Expr:
        return any_of(*(roughness(value, self.variables, order) for value in self.values))

    @property
    def has_kinks(self) -> bool:
        return any(part.op in _KINKS and not part.free.isdisjoint(self.variables) for part in subterms(*self.values))

    def jacobian(self) -> Array:
        self.demand(negate(self.roughness(1)))
        slopes = array([[slope_of(value, x, self.variables) for x in self.variables] for value in self.values])
        self.demand(negate(any_of(*(undefined(slope).cover for slope in slopes.flat))))
        return slopes

    def gradient(self) -> "ConcreteMap":
        return self._replace(values=self.jacobian()[0])

    def at(self, place: Array) -> Array:
        return array([substitute(value, dict(zip(self.variables, place, strict=True))) for value in self.values])

    def _second_point(self) -> Array:
        return array([variable(f"{x.value}'") for x in self.variables])

    def _coordinatewise(self) -> list["ConcreteMap"]:
        """Its coordinates, if there are several and each depends on its own variable alone."""
        pairs = list(zip(self.values, self.variables, strict=False))
        apart = all(value.free.intersection(self.variables) <= {x} for value, x in pairs)
        is_split = apart and len(self.values) == len(self.variables) > 1
        return [ConcreteMap(array([value]), array([x]), self.demand) for value, x in pairs] if is_split else []

    def _pieces(self) -> list[tuple[fmpq | None, fmpq | None, "ConcreteMap"]]:
        """The intervals between its kinks, each with the formula there, if it is a function of one number whose only
        kinks are those of relu and abs at rational points. It is then continuous."""
        x, kinks = self.variables[0], [part for part in subterms(*self.values) if part.op in ("relu", "abs")]
        lines = [_polynomial(kink.args[0], x) for kink in kinks]
        slanted = {
            kink: line for kink, line in zip(kinks, lines, strict=True) if line is not None and line.degree() == 1
        }
        if len(self.values) > 1 or len(self.variables) > 1 or not slanted:
            return []
        edges, pieces = sorted({-line[0] / line[1] for line in slanted.values()}), []
        inner = [edges[0] - 1, *((a + b) / 2 for a, b in pairwise(edges)), edges[-1] + 1]
        for lower, upper, point in zip([None, *edges], [*edges, None], inner, strict=True):
            taken = {
                k: k.args[0] if line(point) > 0 else ZERO if k.op == "relu" else -k.args[0]
                for k, line in slanted.items()
            }
            pieces.append((lower, upper, self._replace(values=array([substitute(self.values[0], taken)]))))
        is_smooth = all(piece.roughness(2) is FALSE and not piece.has_kinks for *_, piece in pieces)
        return pieces if is_smooth else []

    def _on_pieces(self, test: Callable[["ConcreteMap"], Expr]) -> Expr | None:
        x, found = self.variables[0], []
        for lower, upper, piece in self._pieces():
            outside = [at_most(x, lower)] if lower is not None else []
            found.append(any_of(*outside, *([at_most(upper, x)] if upper is not None else []), test(piece)))
        return all_of(*found) if found else None

    def lipschitz(self, constant: Expr) -> Expr:
        if parts := self._coordinatewise():
            return all_of(*(part.lipschitz(constant) for part in parts))
        if (
            0
            < len(used := [x for x in self.variables if any(x in value.free for value in self.values)])
            < len(self.variables)
        ):
            return self._replace(variables=array(used)).lipschitz(constant)
        if formula := self._on_pieces(lambda piece: piece.lipschitz(constant)):
            return formula
        if not self.has_kinks:
            slopes = self.jacobian()
            gram = slopes @ slopes.T if len(slopes) < len(slopes.T) else slopes.T @ slopes
            return all_of(at_most(0, constant), is_semidefinite(identity(len(gram)) * constant**2 - gram))
        other = self._second_point()
        rise, run = self.at(other) - self.values, other - self.variables
        if len(rise) == len(run) == 1:
            return any_of(less(run[0], 0), all_of(*(at_most(side * rise[0], constant * run[0]) for side in (1, -1))))
        return all_of(at_most(0, constant), at_most(squared_length(rise), constant**2 * squared_length(run)))

    def monotone(self) -> Expr:
        """Of a function of one number, or of a gradient."""
        if parts := self._coordinatewise():
            return all_of(*(part.monotone() for part in parts))
        if formula := self._on_pieces(ConcreteMap.monotone):
            return formula
        if not self.has_kinks and not any(part.op in ("floor", "ceil", "sign") for part in subterms(*self.values)):
            return is_semidefinite(self.jacobian())
        other = self._second_point()
        rise, run = self.at(other) - self.values, other - self.variables
        return any_of(less(run[0], 0), at_most(0, rise[0])) if len(run) == 1 else at_most(0, rise @ run)

    def convex(self, modulus: Expr = ZERO) -> Expr:
        if not self.has_kinks or self.roughness(1) is FALSE:
            return self._replace(values=self.gradient().values - self.variables * modulus).monotone()
        if formula := self._on_pieces(lambda piece: piece.convex(modulus)):
            turns = (
                at_most(*(piece.gradient().at(array([number(edge)]))[0] for piece in (left, right)))
                for (_, edge, left), (*_, right) in pairwise(self._pieces())
                if edge is not None
            )
            return all_of(formula, *turns)
        # Midpoints are enough for a measurable function, which every formula is.
        other = self._second_point()
        gap = self.values[0] + self.at(other)[0] - 2 * self.at((self.variables + other) / 2)[0]
        return at_most(modulus * squared_length(other - self.variables) / 4, gap)

    def has(self, name: str, parameters: list[Expr]) -> Expr:
        if name in ("convex", "strongly_convex"):
            return self.convex(*parameters)
        if name in ("lipschitz", "smooth"):
            return (self.gradient() if name == "smooth" else self).lipschitz(*parameters)
        if name == "increasing":
            return self.monotone()
        if name == "differentiable":
            require((order := integer_value(parameters[0]) or 0) > 0, "not an order of derivatives")
            self.demand(negate(self.roughness(order)))
        else:
            require(all(is_continuous(value, x) for value in self.values for x in self.variables), "it may jump")
        return TRUE
