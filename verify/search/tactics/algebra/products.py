"""A case's facts as polynomials, and the products of them that could take part in a contradiction."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from itertools import islice
from math import lcm
from operator import add, mul, sub
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.terms.tree import HALF, ONE, ZERO, Expr, number, product, subterms, total

Monomial = tuple[int, ...]
Terms = dict[Monomial, fmpq]
_HIGHEST_DEGREE, _MOST_TERMS = 24, 1500
_OFFERS_PER_PLACE = 12


class TooLarge(Exception):
    """Multiplied out, a fact would be too long for these methods."""


class Given(NamedTuple):
    """A polynomial that is not negative, by the fact; or that is zero, by the fact or by what a root is."""

    polynomial: fmpq_mpoly
    fact: Expr | None

    @property
    def is_equation(self) -> bool:
        return self.fact is None or self.fact.op == "eq0"


class Multiple(NamedTuple):
    """A monomial, with the sign that keeps it from being negative, times some of the givens, by their positions."""

    monomial: Monomial
    givens: tuple[int, ...] = ()


def _as_power(term: Expr) -> tuple[Expr, fmpq] | None:
    base, exponent = (*term.args, HALF) if term.op == "sqrt" else term.args if term.op == "pow" else (term, ZERO)
    return (base, exponent.value) if exponent.op == "num" and exponent.value > 0 else None


def _operands(term: Expr) -> tuple[Expr, ...]:
    """Those of which the term is a polynomial, or a root."""
    if term.op in ("add", "mul", "neg"):
        return term.args
    is_share = term.op == "div" and term.args[1].op == "num" and term.args[1] is not ZERO
    return term.args[:1] if is_share or _as_power(term) else ()


def has_divisors(fact: Expr) -> bool:
    parts = subterms(*fact.args, into=_operands)
    return any(part.op in ("div", "pow") and part.free and not _operands(part) for part in parts)


def terms_of(polynomial: fmpq_mpoly) -> Terms:
    return {tuple(map(int, powers)): value for powers, value in polynomial.terms()}


def times(a: Monomial, b: Monomial) -> Monomial:
    return tuple(map(add, a, b))


@lru_cache(maxsize=1 << 12)
def _support(monomial: Monomial) -> int:
    """A bit for each unknown that stands in it."""
    return sum(1 << k for k, power in enumerate(monomial) if power)


def over(a: Monomial, b: Monomial) -> Monomial | None:
    quotient = tuple(map(sub, a, b))
    return quotient if min(quotient) >= 0 else None


class PolynomialCase:
    """Each subterm that is no polynomial stands as an unknown of its own. The target is the first of the givens."""

    def __init__(self, case: Case, target: Expr) -> None:
        facts = [fact for fact in dict.fromkeys((target, *case.facts)) if fact.op in ("lt0", "le0", "eq0")]
        parts = list(subterms(*(fact.args[0] for fact in facts), into=_operands))
        orders: dict[Expr, int] = {}
        for base, exponent in filter(None, map(_as_power, parts)):
            if exponent.q > 1:
                orders[base] = lcm(orders.get(base, 1), int(exponent.q))
        roots = {base: base ** (ONE / order) for base, order in orders.items()}
        plain = [part for part in parts if part.op != "num" and not _operands(part) and part not in roots]
        self.atoms = [*plain, *roots.values()]
        self.ring = fmpq_mpoly_ctx.get(("x", len(self.atoms)), "lex")
        self.one: Monomial = (0,) * len(self.atoms)
        self._signs = [case.signs(atom) for atom in self.atoms]
        values, relations = dict(zip(self.atoms, self.ring.gens(), strict=True)), []
        for part in parts:
            if (power := _as_power(part)) and power[1].q > 1:
                values[part] = self._raised(values[roots[power[0]]], power[1] * orders[power[0]])
            elif part.op == "num" or _operands(part):
                values[part] = self._combined(part, [values[arg] for arg in _operands(part)])
            if part in roots:
                whole = values[roots[part]] ** orders[part]
                if values.setdefault(part, whole) is not whole:
                    relations.append(Given(whole - values[part], None))
        # A variable's sign is known to every monomial, and need not be a given.
        stated = (Given(-values[fact.args[0]], fact) for fact in facts)
        self.givens = [given for given in stated if given.fact is target or not self._is_evident(given)] + relations
        self._monomials = [{m: _support(m) for m in terms_of(given.polynomial)} for given in self.givens]
        self._expanded: dict[Multiple, Terms] = {}

    @staticmethod
    def _raised(base: fmpq_mpoly, exponent: fmpq) -> fmpq_mpoly:
        degree = max(base.total_degree(), 1) * exponent
        if degree > _HIGHEST_DEGREE or len(base) ** int(exponent.p) > _MOST_TERMS**2:
            raise TooLarge
        return base ** int(exponent.p)

    def _combined(self, term: Expr, args: list[fmpq_mpoly]) -> fmpq_mpoly:
        result: fmpq_mpoly
        match term.op:
            case "num":
                return self.ring.constant(term.value)
            case "neg":
                return -args[0]
            case "div":
                result = args[0] / term.args[1].value
            case "pow":
                result = self._raised(args[0], term.args[1].value)
            case _:
                result = reduce(add if term.op == "add" else mul, args)
        if len(result) > _MOST_TERMS:
            raise TooLarge
        return result

    def _is_evident(self, given: Given) -> bool:
        terms = terms_of(given.polynomial)
        return not given.is_equation and all(self.sign(powers) * value > 0 for powers, value in terms.items())

    def sign(self, monomial: Monomial) -> int:
        """1 if the monomial is never negative, -1 if it is never positive, and otherwise 0."""
        sign = 1
        for power, signs in zip(monomial, self._signs, strict=True):
            if power % 2 and not signs <= interval.NONNEGATIVE:
                sign *= -1 if signs <= interval.NONPOSITIVE else 0
        return sign

    def is_free(self, multiple: Multiple) -> bool:
        """Whether it is zero, so that its coefficient may have either sign."""
        return any(self.givens[k].is_equation for k in multiple.givens)

    def is_strict(self, multiple: Multiple) -> bool:
        facts = [self.givens[k].fact for k in multiple.givens]
        vanishes = any(power and 0 in signs for power, signs in zip(multiple.monomial, self._signs, strict=True))
        return not vanishes and all(fact and fact.op == "lt0" for fact in facts)

    def expanded(self, multiple: Multiple) -> Terms:
        if multiple not in self._expanded:
            start = self.ring.term(self.sign(multiple.monomial) or 1, multiple.monomial)
            self._expanded[multiple] = terms_of(
                reduce(mul, (self.givens[k].polynomial for k in multiple.givens), start)
            )
        return self._expanded[multiple]

    def term(self, terms: Terms) -> Expr:
        powers = (zip(self.atoms, monomial, strict=True) for monomial in terms)
        summands = zip(terms.values(), powers, strict=True)
        return total([product([number(value), *(atom**k for atom, k in each)]) for value, each in summands])

    def _quotients(self, monomial: Monomial, k: int) -> Iterator[Monomial]:
        """What the given has to be multiplied by to hold the monomial. A line's constant would match anything."""
        is_curved = self.givens[k].polynomial.total_degree() > 1
        absent = ~_support(monomial)
        divisors = (part for part, bits in self._monomials[k].items() if not bits & absent and (bits or is_curved))
        return filter(None, (over(monomial, divisor) for divisor in divisors))

    def _holding(self, monomial: Monomial) -> Iterator[Multiple]:
        for k, given in enumerate(self.givens):
            for rest in self._quotients(monomial, k):
                if given.is_equation or self.sign(rest):
                    yield Multiple(rest, (k,))
                for j in range(k, len(self.givens)) if rest != self.one and not given.is_equation else ():
                    if not self.givens[j].is_equation and rest in self._monomials[j]:
                        yield Multiple(self.one, (k, j))

    def candidates(self, count: int, seeds: Iterable[Multiple] = ()) -> list[Multiple]:
        """The givens, the seeds, and further multiples that share a monomial with earlier ones, up to that many in
        all. Those that bring in the fewest new monomials come first. Each monomial that has a sign is added."""
        first = [Multiple(self.one, (0,)), *seeds, *(Multiple(self.one, (k,)) for k in range(1, len(self.givens)))]
        found, newest, seen = dict.fromkeys(first), first, set[Monomial]()
        while newest and len(found) < count:
            fresh = dict.fromkeys(m for multiple in newest for m in self.expanded(multiple) if m not in seen)
            seen.update(fresh)
            offers = (multiple for monomial in fresh for multiple in self._holding(monomial) if multiple not in found)
            newest = list(dict.fromkeys(islice(offers, _OFFERS_PER_PLACE * count)))
            newest.sort(key=lambda multiple: len(self.expanded(multiple).keys() - seen))
            found |= dict.fromkeys(newest[: count - len(found)])
        monomials = dict.fromkeys([self.one, *(monomial for each in found for monomial in self.expanded(each))])
        return [*found, *(Multiple(monomial) for monomial in monomials if self.sign(monomial))]

    def cancellable(self, multiples: list[Multiple]) -> list[Multiple]:
        """Without those that hold a monomial which no other can cancel."""
        while True:
            offered = Counter(
                (monomial, side)
                for multiple in multiples
                for monomial, value in self.expanded(multiple).items()
                for side in ((True, False) if self.is_free(multiple) else (value > 0,))
            )
            kept = [
                multiple
                for multiple in multiples
                for own in [self.is_free(multiple)]
                if all(
                    offered[monomial, value < 0] > own or (own and offered[monomial, value > 0] > 1)
                    for monomial, value in self.expanded(multiple).items()
                )
            ]
            if len(kept) == len(multiples):
                return kept
            multiples = kept
