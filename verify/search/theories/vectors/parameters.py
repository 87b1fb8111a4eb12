"""The numbers on which weights may depend, such as L and a step size: as symbols, and at sampled values."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np
from flint import fmpq, fmpq_mpoly

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.search.theories.vectors.ratios import (
    MOST_PARAMETERS,
    RING,
    Coefficient,
    Ratio,
    complexity,
    factors_of,
    parts_of,
    ratio,
)
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.theories.normal_form import Monomial, Normaliser
from lemmacheck.verify.trusted.written.operations import make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, ZERO, Term, number

_FUNCTIONS: dict[str, Callable[..., Floats]] = {
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "pow": np.power,
    "tanh": np.tanh,
    "min": np.minimum,
    "max": np.maximum,
    "sin": np.sin,
    "cos": np.cos,
    "floor": np.floor,
    "ceil": np.ceil,
}
_SIZES = ("norm", "frobenius", "opnorm")
_DRAWS, _ROUNDS, _SAMPLES = 1200, 40, 120
Columns = list[Floats]  # the values of each parameter


def _at(polynomial: fmpq_mpoly, columns: Columns) -> Floats:
    result = np.zeros(len(columns[0]))
    for powers, weight in polynomial.terms():
        term = np.full(1, float(weight))
        for column, power in zip(columns, powers, strict=False):
            term = term * column ** int(power) if power else term
        result += term
    return result


def _value(value: Coefficient, columns: Columns) -> Floats:
    if not isinstance(value, Ratio):
        return np.full(len(columns[0]), float(value))
    return _at(value.above, columns) / _at(value.below, columns)


def _greater_root(a: Floats, b: Floats, c: Floats) -> Floats:
    return np.asarray((np.sqrt(b * b - 4 * a * c) / np.abs(a) - b / a) / 2)


def unshifted(normaliser: Normaliser, power: Term) -> Term | None:
    """q^(k + 1) as q*q^k."""
    base, exponent = power.args
    form = normaliser.form(exponent)
    if (shift := form.get(((), ()), 0)) in range(1, 4):
        return times(make("pow", base, minus(exponent, shift)), *[base] * int(shift))
    return None


class Parameters:
    """Every atom that `coefficient` meets becomes one. Ask for values only after the last has been met."""

    def __init__(self, normaliser: Normaliser, facts: Iterable[Term]) -> None:
        self.normaliser, self.facts = normaliser, tuple(facts)
        self.atoms: list[Term] = []
        self.relations: list[fmpq_mpoly] = []
        self._meanings: dict[Term, Coefficient] = {}
        self._solved: dict[Term, Term] = {}
        self._computed: dict[int, tuple[Callable[..., Floats], Sequence[Coefficient]]] = {}
        self._values: dict[str, Floats] = {}
        for fact in self.facts:
            if fact.op == "==":
                self._solve(self.coefficient(minus(*fact.args)))
        self.constraints = [self._room(fact) for fact in self.facts if fact.op in ("<", "<=")]

    def _room(self, fact: Term) -> Coefficient:
        room = self.coefficient(minus(fact.args[1], fact.args[0]))
        is_whole = all(make("integer", atom) in self.facts for atom in self._atoms_in(room))
        is_whole &= isinstance(room, Ratio) and room.below.is_one() and all(c.q == 1 for c in room.above.coeffs())
        return room - 1 if fact.op == "<" and is_whole else room

    def _atoms_in(self, value: Coefficient) -> list[Term]:
        above, below = parts_of(value)
        return [x for x, a, b in zip(self.atoms, above.degrees(), below.degrees(), strict=False) if a > 0 or b > 0]

    def _solve(self, zero: Coefficient) -> None:
        """For a parameter in which the equation is linear, or else as a relation."""
        above, _ = parts_of(zero)
        free = [k for k, degree in enumerate(above.degrees()) if degree in (1, 2) and k not in self._computed]
        inputs = self._inputs_of(zero)
        free = [k for k in free if self.atoms[k] not in inputs]
        if not free:
            return
        k = min(
            free, key=lambda k: (above.degrees()[k], not above.derivative(k).is_constant(), -len(above.derivative(k)))
        )
        slope = above.derivative(k)
        a, b, c = (self.polynomial(part.subs({k: 0})) for part in (slope.derivative(k) / 2, slope, above))
        if a:
            self._computed[k] = _greater_root, (a, b, c)
            self.relations.append(above)
        else:
            self._solved[self.atoms[k]] = self.term(-c / b, is_oriented=False)
            self._computed[k] = np.negative, (c / b,)
            self._meanings.clear()

    def _inputs_of(self, value: Coefficient) -> set[Term]:
        """The parameters from which those of a value are computed, at any remove."""
        positions = map(self.atoms.index, self._atoms_in(value))
        inputs = [x for k in positions if k in self._computed for x in self._computed[k][1]]
        return {atom for x in inputs for atom in (*self._atoms_in(x), *self._inputs_of(x))}

    def polynomial(self, polynomial: fmpq_mpoly) -> Coefficient:
        return ratio(polynomial, RING.constant(1), self.relations)

    def coefficient(self, term: Term) -> Coefficient:
        products = (self.monomial(part) * weight for (part, _), weight in self.normaliser.form(term).items())
        return sum(products, fmpq(0))

    def monomial(self, monomial: Monomial) -> Coefficient:
        result: Coefficient = fmpq(1)
        for atom, power in monomial:
            if atom not in self._meanings:
                self._meanings[atom] = self._meaning(atom)
            for _ in range(power):
                result = self._meanings[atom] * result
        return result

    def _meaning(self, atom: Term) -> Coefficient:
        if atom in self._solved:
            return self.coefficient(self._solved[atom])
        if atom.op == "div":
            require(below := self.coefficient(atom.args[1]), "a division by zero")
            return 1 / below
        if atom.op == "pow" and (lower := unshifted(self.normaliser, atom)):
            return self.coefficient(lower)
        inputs = [self.coefficient(arg) for arg in atom.args] if atom.op in _FUNCTIONS else []
        if atom not in self.atoms:
            require(len(self.atoms) < MOST_PARAMETERS, "too many parameters")
            self.atoms.append(atom)
            vars(self).pop("samples", None)
            self._values.clear()
        k = self.atoms.index(atom)
        if inputs:
            self._computed[k] = _FUNCTIONS[atom.op], inputs
        if atom.op == "sqrt":
            above, below_it = parts_of(inputs[0])
            self.relations.append(RING.gen(k) ** 2 * below_it - above)
        return Ratio(RING.gen(k), RING.constant(1), self.relations)

    def _columns(self, draws: Floats) -> Columns:
        columns = list(draws)
        for _ in self._computed:
            for k, (function, inputs) in self._computed.items():
                columns[k] = function(*(_value(x, columns) for x in inputs))
        return columns

    def _shortfall(self, draws: Floats) -> Floats:
        columns = self._columns(draws)
        rooms = np.array([_value(room, columns) for room in self.constraints]).reshape(-1, draws.shape[1])
        missed = np.where(rooms >= 0, 0, 1 + np.log1p(np.abs(np.nan_to_num(rooms, nan=9)))).sum(axis=0)
        return np.asarray(missed + ~np.isfinite(columns).all(axis=0))

    def _draw(self, random: np.random.Generator) -> Floats:
        shape = len(self.atoms), _DRAWS
        bounded = [room for room in self.constraints if isinstance(room, Ratio) and len(room.above) == 1]
        positive = {atom for room in bounded if room.above.leading_coefficient() > 0 for atom in self._atoms_in(room)}
        chances = [[0 if x.op in _SIZES else 0.02 if x in positive else 0.3] for x in self.atoms]
        sizes = np.exp(random.normal(size=shape) * random.choice([0.6, 1.2, 2], size=_DRAWS))
        return np.asarray(sizes * np.where(random.random(shape) < chances, -1, 1))

    @cached_property
    def samples(self) -> Columns:
        """Values that meet the facts, the most moderate first. There are none if none were found."""
        if not self.atoms:
            return [np.ones(1)]
        random = np.random.default_rng(0)
        with np.errstate(all="ignore"):
            shortfall = self._shortfall(draws := self._draw(random))
            for _ in range(_ROUNDS):
                if (shortfall == 0).sum() >= _SAMPLES:
                    break
                moved = np.where(random.random(draws.shape) < 0.3, self._draw(random), draws)
                moved *= np.exp(random.normal(size=draws.shape) * 0.15)
                is_better = (new := self._shortfall(moved)) <= shortfall
                draws, shortfall = np.where(is_better, moved, draws), np.minimum(new, shortfall)
            met = draws[:, shortfall == 0][:, : 2 * _SAMPLES]
            return self._columns(met[:, np.abs(np.log(np.abs(met))).max(axis=0).argsort()])

    def values(self, value: Coefficient) -> Floats:
        columns = self.samples
        if not isinstance(value, Ratio):
            return _value(value, columns)
        if (key := repr(value)) not in self._values:
            with np.errstate(all="ignore"):
                self._values[key] = _value(value, columns)
        return self._values[key]

    def sign(self, value: Coefficient) -> int:
        """At every sample, or 0 if it changes."""
        values = self.values(value)
        return 1 if (values >= 0).all() else -1 if (values <= 0).all() else 0

    def settle(self, term: Term) -> None:
        """If the term is the absolute value of something that keeps its sign, it is read without the bars."""
        if term.op == "abs" and (sign := self.sign(self.coefficient(*term.args))):
            self._solved[term] = times(sign, *term.args)
            self._meanings.clear()

    def factors(self, values: Iterable[Coefficient]) -> list[Coefficient]:
        """The irreducible ones, each once, the simplest first."""
        parts = {repr(part): part for value in values if isinstance(value, Ratio) for part in parts_of(value)}
        found = {repr(factor): factor for part in parts.values() for factor in factors_of(part)}
        return sorted(filter(None, map(self.polynomial, found.values())), key=complexity)

    def _spelled(self, polynomial: fmpq_mpoly) -> Term:
        def product(powers: Sequence[int], weight: fmpq) -> Term:
            term = times(abs(weight), *(_power(x, int(k)) for x, k in zip(self.atoms, powers, strict=False) if k))
            return term if weight > 0 else make("neg", term)

        return total(product(*each) for each in sorted(polynomial.terms(), key=lambda each: each[1] < 0))

    def term(self, value: Coefficient, *, is_oriented: bool = True) -> Term:
        """In factors, each turned so that it is positive at the first sample."""
        if not isinstance(value, Ratio):
            return number(value) if value else ZERO
        spelled = partial(self._factored, is_oriented=is_oriented)
        (a, above), (b, below) = spelled(value.above), spelled(value.below)
        top, bottom = times(int(abs((a / b).p)), *above), times(int((a / b).q), *below)
        whole = top if bottom is ONE else make("div", top, bottom)
        return whole if a / b > 0 else make("neg", whole)

    def _factored(self, polynomial: fmpq_mpoly, is_oriented: bool) -> tuple[fmpq, list[Term]]:
        (weight, factors), terms = polynomial.factor(), []
        for factor, power in factors:
            sign = -1 if is_oriented and len(factor) > 1 and _at(factor, self.samples)[0] < 0 else 1
            weight *= sign**power
            terms.append(_power(self._spelled(factor * sign), power))
        return weight, terms


def _power(base: Term, power: int) -> Term:
    """The normal form would make an inner product of a norm's square."""
    if base.op in _SIZES:
        return times(*[base] * power)
    return base if power == 1 else make("pow", base, number(power))
