"""Limits, derivatives and properties of concrete functions, as the kernel's terms and formulas."""

from collections.abc import Callable
from typing import NamedTuple

from flint import arb

from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, limit
from lemmacheck.verify.trusted.kernel.enclose.point import Point
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.calculus import derivative, is_continuous, rough
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES, FALSE, SIGNS, TRUE, all_of, any_of, at_most, less, negate
from lemmacheck.verify.trusted.terms.tree import (
    OO,
    ZERO,
    Expr,
    integer_value,
    is_infinite,
    node,
    substitute,
    subterms,
    variable,
)
from lemmacheck.verify.trusted.theories.instances.matrices import (
    Array,
    array,
    identity,
    is_semidefinite,
    squared_length,
)

_NEAR, _EXPANDED_TERMS = arb((1, 40)), 6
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
        return array([[derivative(value, x) for x in self.variables] for value in self.values])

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

    def lipschitz(self, constant: Expr) -> Expr:
        if parts := self._coordinatewise():
            return all_of(*(part.lipschitz(constant) for part in parts))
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
        if not self.has_kinks and not any(part.op in ("floor", "ceil", "sign") for part in subterms(*self.values)):
            return is_semidefinite(self.jacobian())
        other = self._second_point()
        rise, run = self.at(other) - self.values, other - self.variables
        return any_of(less(run[0], 0), at_most(0, rise[0])) if len(run) == 1 else at_most(0, rise @ run)

    def convex(self, modulus: Expr = ZERO) -> Expr:
        if not self.has_kinks or self.roughness(1) is FALSE:
            return self._replace(values=self.gradient().values - self.variables * modulus).monotone()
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
