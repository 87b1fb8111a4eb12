"""A term multiplied out, through sums and means too, so that what two lines share shows however they group it."""

from collections import Counter
from functools import lru_cache, reduce
from typing import NamedTuple

from flint import fmpq

from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import Symbol, Term, symbols_of

_MOST = 24  # monomials from one product
_HALF = fmpq(1, 2)
Linear = tuple[str, tuple[Term, ...]]  # a sum, an integral or a mean, with its ends


class Monomial(NamedTuple):
    """Without its numeral. The order of matrices is forgotten, for this only guides a search."""

    under: tuple[Linear, ...]
    powers: frozenset[tuple[Term, fmpq]]

    @property
    def size(self) -> int:
        return 2 * len(self.under) + sum(factor.size for factor, _ in self.powers)

    @property
    def free(self) -> frozenset[Symbol]:
        return symbols_of(*(factor for factor, _ in self.powers))


Expansion = dict[Monomial, fmpq]
_UNIT = Monomial((), frozenset())


def _collected(parts: list[tuple[Monomial, fmpq]]) -> Expansion:
    found: Expansion = {}
    for monomial, numeral in parts:
        found[monomial] = found.get(monomial, fmpq()) + numeral
    return {monomial: numeral for monomial, numeral in found.items() if numeral}


def _times(first: Monomial, second: Monomial) -> Monomial:
    powers = dict(first.powers)
    for factor, power in second.powers:
        powers[factor] = powers.get(factor, fmpq()) + power
    return Monomial(first.under + second.under, frozenset(each for each in powers.items() if each[1]))


def _product(first: Expansion, second: Expansion) -> Expansion:
    return _collected([(_times(x, y), a * b) for x, a in first.items() for y, b in second.items()])


def _whole(term: Term, power: fmpq | int = 1) -> Expansion:
    return {Monomial((), frozenset({(term, fmpq(power))})): fmpq(1)}


def _raised(base: Term, power: fmpq) -> Expansion:
    (monomial, numeral), *rest = _expanded(base).items() or [(_UNIT, fmpq())]
    if rest or monomial.under or not numeral or abs(power) > _MOST or (power.q != 1 and numeral != 1):
        return _whole(base, power)
    raised = Monomial((), frozenset((factor, own * power) for factor, own in monomial.powers))
    return {raised: numeral ** int(power.p)}


@lru_cache(maxsize=1 << 12)
def _expanded(term: Term) -> Expansion:
    match term.op:
        case "num" | "zero":
            return {_UNIT: term.value} if term.op == "num" and term.value else {}
        case "add":
            return _collected([part for arg in term.args for part in _expanded(arg).items()])
        case "neg":
            return {monomial: -numeral for monomial, numeral in _expanded(term.args[0]).items()}
        case "mul":
            found = reduce(lambda a, b: _product(a, b) if len(a) <= _MOST else a, map(_expanded, term.args))
            return found if len(found) <= _MOST else _whole(term)
        case "div":
            return _product(_expanded(term.args[0]), _raised(term.args[1], fmpq(-1)))
        case "sqrt":
            return _raised(term.args[0], _HALF)
        case "pow" if term.args[1].op == "num":
            return _raised(term.args[0], term.args[1].value)
        case "sum" | "integral" | "E":
            body, linear = term.args[0] if term.op == "E" else term.args[0].args[0], (term.op, term.args[1:])
            return {x._replace(under=(linear, *x.under)): numeral for x, numeral in _expanded(body).items()}
    return _whole(term)


def expansion(term: Term) -> Expansion:
    return _expanded(plain(term))


def shared_size(first: Term, second: Term) -> int:
    """Of the monomials that the two have with the same numeral."""
    other = expansion(second)
    return sum(monomial.size for monomial, numeral in expansion(first).items() if other.get(monomial) == numeral)


def common_powers(term: Term) -> dict[Term, fmpq]:
    """The factors that all its monomials have to one power."""
    counts = Counter(each for monomial in expansion(term) for each in monomial.powers)
    return {factor: power for (factor, power), count in counts.items() if count == len(expansion(term))}
