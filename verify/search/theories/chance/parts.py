"""Takes random terms apart, and reads from the facts how large they can be."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from lemmacheck.verify.search.theories.relevance import summands
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Symbol, Term, number, subterms

MEAN_OPS = ("E", "conditional")


def mean(body: Term) -> Term:
    return make("E", body)


def chance(event: Term) -> Term:
    return mean(make("indicator", event))


def has_mean(body: Term) -> Term:
    return make("finite", mean(body))


def exp(exponent: Term) -> Term:
    return make("exp", exponent)


def factors_of(product: Term) -> tuple[Term, ...]:
    return tuple(part for arg in product.args for part in factors_of(arg)) if product.op == "mul" else (product,)


def closed_means(*terms: Term) -> list[Term]:
    """The means and conditional means that stand under no binder of their own, the innermost first."""
    return [part for part in subterms(*terms) if part.op in MEAN_OPS and not part.loose]


def random_parts(*terms: Term) -> list[Term]:
    """The closed subterms that make these terms random, the innermost first."""
    parts = subterms(*terms, into=lambda part: part.args if part.random else ())
    return [part for part in parts if part.random and not part.loose and part.op != "lambda"]


def random_names(*terms: Term) -> frozenset[Symbol]:
    return frozenset(symbol for term in terms for symbol in term.free if symbol.random)


class RandomParts(NamedTuple):
    """A value as a fixed term, plus random products with fixed coefficients. All are in normal form."""

    fixed: Term
    coefficients: dict[Term, Term]

    def random(self) -> Term:
        return total((times(c, part) for part, c in self.coefficients.items()), self.fixed.sort)


def combination(sequent: Sequent, value: Term, varies: Callable[[Term], bool] = attrgetter("random")) -> RandomParts:
    fixed, found = [], dict[Term, list[Term]]()
    for product in summands(sequent.normal(value)):
        if not varies(product):
            fixed.append(product)
            continue
        weights = [each for each in factors_of(product) if each.sort == REAL and not varies(each)]
        part = times(*(each for each in factors_of(product) if each not in weights))
        found.setdefault(sequent.normal(part), []).append(times(*weights))
    return RandomParts(total(fixed, value.sort), {part: sequent.normal(total(cs)) for part, cs in found.items()})


def _gaps(sequent: Sequent) -> Iterator[Term]:
    """Random terms that the facts say are not positive."""
    for fact in (sequent.normal(fact) for fact in sequent.facts if fact.random):
        if fact.op in ("<", "<=", "==") and fact.args[0].sort == REAL:
            for gap in [fact.args[0], make("neg", fact.args[0])][: 1 + (fact.op == "==")]:
                yield gap
                for part, c in combination(sequent, gap).coefficients.items():
                    if part.op == "abs" and c.op == "num" and c.value > 0:
                        rest = minus(gap, times(c, part))
                        yield from (total([rest, times(sign, c, *part.args)]) for sign in (1, -1))


def _listed_values(sequent: Sequent, term: Term) -> list[Term]:
    """The numbers in a fact such as `X == 0 or X == 1`."""
    for fact in (sequent.normal(fact) for fact in sequent.facts if fact.op == "or"):
        gaps = [combination(sequent, each.args[0]) for each in fact.args if each.op == "=="]
        if fact.op == "or" and len(gaps) == len(fact.args) and all(gap.coefficients == {term: ONE} for gap in gaps):
            return [sequent.normal(make("neg", gap.fixed)) for gap in gaps]
    return []


class KnownLimits(NamedTuple):
    """Guesses, the fixed ones first, that have yet to be proved."""

    lower: list[Term]
    upper: list[Term]

    def fixed(self) -> tuple[Term, Term] | None:
        ends = self.lower[:1] + self.upper[:1]
        return (ends[0], ends[1]) if len(ends) == 2 and not any(end.random for end in ends) else None


def limits(sequent: Sequent, term: Term) -> KnownLimits:
    """Of a real term, from the facts in which a multiple of it stands."""
    term, found = sequent.normal(term), KnownLimits([], [])
    own = combination(sequent, term).coefficients
    lead = next((part for part, c in own.items() if c.op == "num"), None)
    for gap in _gaps(sequent) if lead else ():
        c = combination(sequent, gap).coefficients.get(lead or term)
        if lead and c is not None and c.op == "num":
            ratio = own[lead].value / c.value
            bound = sequent.normal(minus(term, times(ratio, gap)))
            if term not in subterms(bound):
                (found.upper if ratio > 0 else found.lower).append(bound)
    if (values := _listed_values(sequent, term)) and all(value.op == "num" for value in values):
        found.lower.append(number(min(value.value for value in values)))
        found.upper.append(number(max(value.value for value in values)))
    is_square = term.op == "pow" and term.args[1].op == "num" and term.args[1].value.p % 2 == 0
    if is_square or term.op in ("abs", "norm", "exp", "indicator") or (term.op == "dot" and len({*term.args}) == 1):
        found.lower.append(ZERO)
    found.upper.extend([ONE] * (term.op == "indicator"))
    return KnownLimits(*(sorted(ends, key=lambda end: end.random) for ends in found))
