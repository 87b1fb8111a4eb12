"""Normal forms: a term as a rational number times rational powers of irreducible polynomials in atoms.

The normal form equals the term, and is defined, at each point of the context where the term is defined. An atom is a
variable or a function's value; `identities` says which of those are the same.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from math import comb, lcm
from typing import NamedTuple, Protocol

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from lemmacheck.numerics.certified import interval
from lemmacheck.numerics.certified.interval import Interval, Signs
from lemmacheck.verify.trusted.terms.doubt import Doubt
from lemmacheck.verify.trusted.terms.tree import LARGEST_EXACT_BITS, ONE, Expr, node, number, product, total

_MOST_TERMS = 20_000
_MOST_TERMS_TO_FACTOR = 1500
_HIGHEST_DEGREE_TO_FACTOR = 100
_ZERO, _ONE = fmpq(0), fmpq(1)


class TooHard(Exception):
    """The normal form is too large, or the term is defined nowhere."""


class OutOfAtoms(TooHard):
    pass


class Context(Protocol):
    def enclose(self, term: Expr) -> Interval: ...
    def signs(self, term: Expr) -> Signs: ...
    def may_hold(self, formula: Expr | Doubt) -> bool: ...


@dataclass(eq=False, slots=True)
class Factor:
    polynomial: fmpq_mpoly
    term: Expr
    signs: Signs  # never only negative: such a factor is stored negated

    @property
    def is_nonnegative(self) -> bool:
        return self.signs <= interval.NONNEGATIVE


class Product(NamedTuple):
    """Only nonnegative factors have fractional powers, and those with negative powers are not zero."""

    coefficient: fmpq
    powers: dict[Factor, fmpq]

    def rational(self) -> fmpq | None:
        return None if self.powers else self.coefficient


def constant(value: fmpq | int) -> Product:
    return Product(fmpq(value), {})


def _order(term: Expr) -> tuple[int, str, int]:
    rank = 0 if not term.free else 1 if term.op == "var" else 2
    return rank, term.value if term.op == "var" else "", term.order


def _monomial(powers: dict[Expr, fmpq]) -> list[Expr]:
    return [base if powers[base] == _ONE else base ** powers[base] for base in sorted(powers, key=_order)]


def _scaled(coefficient: fmpq, parts: list[Expr]) -> Expr:
    size = product([number(abs(coefficient)), *parts])
    return -size if coefficient < _ZERO else size


def _rational_power(value: fmpq, exponent: int) -> fmpq:
    if value.height_bits() * abs(exponent) > LARGEST_EXACT_BITS and abs(value) != 1:
        raise TooHard
    return value ** (exponent % 2 if abs(value) == 1 else exponent)


@cache
def _ring(room: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("g", room), "lex")


def irreducible_factors(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """FLINT's factors of a polynomial that no generator divides. FLINT is slow to see that one is irreducible, which
    it is if some generator stands in one term alone, and there to the first power."""
    if any(degree == 1 and len(polynomial.derivative(k)) == 1 for k, degree in enumerate(polynomial.degrees())):
        content = reduce(fmpq.gcd, polynomial.coeffs(), _ZERO)
        content = content if polynomial.leading_coefficient() > _ZERO else -content
        return content, [(polynomial / content, 1)]
    content, factors = polynomial.factor()
    return content, factors


class Algebra:
    def __init__(self, context: Context, room: int, convert: Callable[[Algebra, Expr], Product]) -> None:
        self.context = context
        self.mixed_roots = False  # whether one base has roots of two orders, which then look unrelated
        self.relations: list[fmpq_mpoly] = []  # each is zero
        self._convert = convert
        self._ring = _ring(room)
        self._meanings: list[tuple[Expr, fmpq, Product | None]] = []  # of the generators: base, power, value
        self._atoms: dict[Expr, Product] = {}
        self._roots: dict[tuple[Factor, int], fmpq_mpoly] = {}
        self._factors: dict[str, tuple[int, Factor]] = {}
        self._converted: dict[Expr, Product] = {}

    def convert(self, term: Expr) -> Product:
        if term not in self._converted:
            self._converted[term] = constant(term.value) if term.op == "num" else self._convert(self, term)
        return self._converted[term]

    def remember(self, term: Expr, value: Product) -> None:
        self._converted[term] = value

    def declare_zero(self, factor: Factor) -> None:
        """Forgets what was converted without knowing it."""
        self.relations.append(factor.polynomial)
        factor.signs = interval.ZERO
        self._atoms |= {term: constant(0) for term, value in self._atoms.items() if factor in value.powers}
        self._converted = {term: value for term, value in self._converted.items() if factor not in value.powers}

    def _generator(self, base: Expr, power: fmpq, value: Product | None) -> fmpq_mpoly:
        # Later generators come first in the ring's order, so that a relation rewrites its newest one.
        self._meanings.append((base, power, value))
        index = self._ring.nvars() - len(self._meanings)
        if index < 0:
            raise OutOfAtoms
        return self._ring.gen(index)

    def atom(self, term: Expr, square: Callable[[], Product] | None = None) -> Product:
        if term not in self._atoms:
            value = self.context.enclose(term).rational()
            if value is not None:
                return constant(value)
            # The square's own atoms must be older than this one.
            known_square = square() if square else None
            generator = self._generator(term, fmpq(1), None)
            self._atoms[term] = self._factor(generator)
            if known_square is not None and all(power > 0 for power in known_square.powers.values()):
                self.relations.append(generator**2 - self.expand([known_square]))
        return self._atoms[term]

    def _factor(self, polynomial: fmpq_mpoly) -> Product:
        """An irreducible polynomial, given the sign that the context or else a fixed order prefers."""
        key = str(polynomial)
        if key not in self._factors:
            monomials = self._monomials(polynomial)
            unit = 1 if monomials[0][0] > 0 else -1
            term = total([_scaled(unit * coefficient, parts) for coefficient, parts in monomials])
            signs = self.context.signs(term)
            if not signs:
                raise TooHard
            if signs <= interval.NONPOSITIVE:
                unit, signs = -unit, frozenset(-sign for sign in signs)
                term = total([_scaled(unit * coefficient, parts) for coefficient, parts in monomials])
            self._factors[key] = unit, Factor(unit * polynomial, term, signs)
        unit, factor = self._factors[key]
        return constant(0) if factor.signs == interval.ZERO else Product(fmpq(unit), {factor: fmpq(1)})

    def _monomials(self, polynomial: fmpq_mpoly) -> list[tuple[fmpq, list[Expr]]]:
        found = []
        for exponents, coefficient in polynomial.terms():
            powers: dict[Expr, fmpq] = {}
            for (base, power, _), exponent in zip(self._meanings, reversed(exponents), strict=False):
                if exponent:
                    powers[base] = powers.get(base, _ZERO) + power * exponent
            found.append((coefficient, _monomial(powers)))
        return sorted(found, key=lambda entry: (not entry[1], [_order(part) for part in entry[1]]))

    def _from_generators(self, exponents: tuple[int, ...]) -> list[Product]:
        return [
            self.power(value or self._atoms[base], fmpq(exponent))
            for (base, _, value), exponent in zip(self._meanings, reversed(exponents), strict=False)
            if exponent
        ]

    def multiply(self, *parts: Product) -> Product:
        coefficient = _ONE
        powers: dict[Factor, fmpq] = {}
        for part in parts:
            coefficient *= part.coefficient
            for factor, power in part.powers.items():
                powers[factor] = powers[factor] + power if factor in powers else power
        for factor, power in powers.items():
            if factor.term.op == "num":
                coefficient *= _rational_power(factor.term.value, int(power.floor()))
                powers[factor] = power - power.floor()
        return Product(coefficient, {factor: power for factor, power in powers.items() if power and coefficient})

    def primes(self, value: fmpq) -> dict[Factor, fmpq]:
        """A positive rational as powers of integers, which are primes unless they are hard to split."""
        powers: dict[Factor, fmpq] = {}
        for whole, sign in ((value.p, 1), (value.q, -1)):
            for prime, count in whole.factor_smooth(20) if whole.bit_length() < 4096 else [(fmpz(whole), 1)]:
                made = Factor(self._ring.constant(prime), number(prime), interval.POSITIVE)
                factor = self._factors.setdefault(str(prime), (1, made))[1]
                powers[factor] = powers.get(factor, fmpq(0)) + sign * count
        return powers

    def split_nonnegative(self, value: Product, *, nonzero: bool) -> dict[Factor, fmpq]:
        """A product that is known not to be negative, as powers of nonnegative factors."""
        parts = [Product(fmpq(1), self.primes(abs(value.coefficient)))]
        signed = {f: power for f, power in value.powers.items() if not f.is_nonnegative and power.p % 2}
        if signed or value.coefficient < 0:
            # Beside a factor that may be zero, the rest could have either sign.
            signed |= {f: p for f, p in value.powers.items() if not nonzero and p > 0 and 0 in f.signs}
            group = self.term(Product(fmpq(1 if value.coefficient > 0 else -1), signed))
            parts.append(Product(fmpq(1), {self._nonnegative(group, signed, nonzero): fmpq(1)}))
        for factor, power in value.powers.items():
            if factor not in signed:
                parts.append(self.power(self.absolute(factor), power))
        powers: dict[Factor, fmpq] = {}
        for part in parts:
            if part.coefficient <= 0:
                raise TooHard
            # A whole power of a prime has gone into the coefficient.
            for factor, power in (*part.powers.items(), *self.primes(part.coefficient).items()):
                powers[factor] = powers.get(factor, fmpq(0)) + power
        return powers

    def _nonnegative(self, group: Expr, powers: dict[Factor, fmpq], nonzero: bool) -> Factor:
        if not powers:
            raise TooHard
        key = f"nonnegative {id(group)}"
        if key not in self._factors:
            value = self.convert(group)
            plain = all(power > 0 for power in value.powers.values())
            polynomial = self.expand([value]) if plain else self._generator(group, fmpq(1), None)
            signs = interval.POSITIVE if nonzero else interval.NONNEGATIVE
            self._factors[key] = 1, Factor(polynomial, group, signs)
            self._atoms.setdefault(group, Product(fmpq(1), {self._factors[key][1]: fmpq(1)}))
        return self._factors[key][1]

    def absolute(self, factor: Factor) -> Product:
        itself = Product(fmpq(1), {factor: fmpq(1)})
        if factor.is_nonnegative:
            return itself
        return self.atom(node("abs", factor.term), square=lambda: self.multiply(itself, itself))

    def power(self, base: Product, exponent: fmpq) -> Product:
        if not base.coefficient:
            if exponent < 0:
                raise TooHard
            return constant(int(exponent == 0))
        if exponent.q == 1:
            coefficient, powers = _rational_power(base.coefficient, int(exponent.p)), base.powers
        else:
            coefficient, powers = fmpq(1), self.split_nonnegative(base, nonzero=exponent < 0)
        return self.multiply(Product(coefficient, {factor: power * exponent for factor, power in powers.items()}))

    def _root(self, factor: Factor, order: int) -> fmpq_mpoly:
        if (factor, order) not in self._roots:
            self.mixed_roots |= any(other is factor for other, _ in self._roots)
            value = Product(fmpq(1), {factor: fmpq(1, order)})
            root = self._roots[factor, order] = self._generator(factor.term, fmpq(1, order), value)
            self.relations.append(root**order - factor.polynomial)
        return self._roots[factor, order]

    def expand(self, parts: list[Product]) -> fmpq_mpoly:
        """The sum of products without negative powers, multiplied out."""
        orders: dict[Factor, int] = {}
        for part in parts:
            for factor, power in part.powers.items():
                orders[factor] = lcm(orders.get(factor, 1), int(power.q))
        result = self._ring.constant(0)
        for part in parts:
            polynomial = self._ring.constant(part.coefficient)
            for factor, power in part.powers.items():
                whole, length = int(power.floor()), len(factor.polynomial)
                if whole > (1 << 20 if length == 1 else 200) or (whole > 8 and comb(length + whole, whole) > 1e7):
                    raise TooHard
                for _ in range(min(whole, 1) if length == 1 else whole):
                    if len(polynomial) * length > 200 * _MOST_TERMS:
                        raise TooHard
                    polynomial *= factor.polynomial**whole if length == 1 else factor.polynomial
                if power.q > 1:
                    polynomial *= self._root(factor, orders[factor]) ** int((power - whole) * orders[factor])
            result += polynomial
        for relation in reversed(self.relations):
            result %= relation
        if len(result) > _MOST_TERMS:
            raise TooHard
        return result

    def add(self, *parts: Product) -> Product:
        parts = tuple(part for part in parts if part.coefficient)
        if len(parts) <= 1:
            return parts[0] if parts else constant(0)
        factors = dict.fromkeys(factor for part in parts for factor in part.powers)
        common = {factor: min([part.powers.get(factor, _ZERO) for part in parts]) for factor in factors}
        common = {factor: power for factor, power in common.items() if power}
        inverse = Product(_ONE, {factor: -power for factor, power in common.items()})
        polynomial = self.expand([self.multiply(part, inverse) for part in parts])
        return self.multiply(Product(_ONE, common), *self._factorise(polynomial))

    def _factorise(self, polynomial: fmpq_mpoly) -> list[Product]:
        if polynomial.is_constant():
            return [constant(polynomial.leading_coefficient() if polynomial else 0)]
        monomial = polynomial.term_content()
        rest = polynomial / monomial
        parts = [] if monomial.is_one() else self._from_generators(monomial.monomial(0))
        if len(rest) > _MOST_TERMS_TO_FACTOR or rest.total_degree() > _HIGHEST_DEGREE_TO_FACTOR:
            return [*parts, self._factor(rest)]
        content, factors = irreducible_factors(rest)
        return [*parts, constant(content), *(self.power(self._factor(f), fmpq(count)) for f, count in factors)]

    def summands(self, value: Product) -> list[Product]:
        """The numerator multiplied out, each monomial over the whole denominator."""
        below = Product(fmpq(1), {f: fmpq(p.floor()) for f, p in value.powers.items() if p < 0})
        polynomial = self.expand([self.multiply(value, self.power(below, fmpq(-1)))])
        return [
            self.multiply(constant(coefficient), below, *self._from_generators(exponents))
            for exponents, coefficient in polynomial.terms()
        ]

    def term(self, value: Product) -> Expr:
        above: dict[Expr, fmpq] = {}
        below: dict[Expr, fmpq] = {}
        for factor, power in value.powers.items():
            side = above if power > 0 else below
            side[factor.term] = side.get(factor.term, fmpq(0)) + abs(power)
        divisor = product(_monomial(below))
        numerator = _scaled(value.coefficient, _monomial(above))
        return numerator if divisor is ONE else node("div", numerator, divisor)
