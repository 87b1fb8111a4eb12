"""Norms that are not squared, and absolute values: what can be said about them that is linear in inner products."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

from flint import fmpq

from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors import classics
from lemmacheck.verify.search.theories.vectors.gram import Combination, FormReader, is_length, is_product
from lemmacheck.verify.search.theories.vectors.powers import by_scalars
from lemmacheck.verify.search.theories.vectors.ratios import Coefficient, accumulate
from lemmacheck.verify.search.theories.vectors.roles import KINKED, VALUE, standing
from lemmacheck.verify.search.theories.vectors.weighing import Offered, room_in
from lemmacheck.verify.trusted.theories.definedness import size_of
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.theories.normal_form import Form, scaled
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import rewritten
from lemmacheck.verify.trusted.written.operations import OO, compare, make, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, ZERO, Term, subterms

_MOST_PARTS = 4


def lengths_in(sequent: Sequent, *terms: Term) -> list[Term]:
    return list(dict.fromkeys(x for term in terms for x in atoms_of(sequent.normal(term)) if is_length(x)))


def has_values(sequent: Sequent, term: Term) -> bool:
    """Such as f(x) or an inner product."""
    return any(standing(x) >= VALUE for x in atoms_of(sequent.normal(term)))


def measured_in(sequent: Sequent, *terms: Term) -> list[Term]:
    """The lengths that the terms write, squared or not."""
    written = (part for part in subterms(*terms) if is_length(part) and not part.loose)
    squares = (
        part.args[0] for part in subterms(*terms) if part.op == "dot" and not part.loose and len({*part.args}) == 1
    )
    return lengths_in(sequent, *written, *map(size_of, squares))


def from_lengths(prover: Prover, sequent: Sequent, facts: Sequence[Term]) -> Proved | None:
    """By the scalar prover, from these facts, those about parameters, and what a norm is."""
    script, lengths = Script(prover, sequent), lengths_in(sequent, sequent.goal, *facts)
    if not all(classics.add_length(script, x.args[0]) for x in lengths):
        return None
    wanted = {x for term in (sequent.goal, *facts) for x in atoms_of(sequent.normal(term)) if standing(x) < VALUE}
    known = [(fact, {*atoms_of(sequent.normal(fact))}) for fact in sequent.facts]
    for _ in range(2):
        limits = [
            (fact, atoms)
            for fact, atoms in known
            if atoms & wanted and all(x in wanted or x.op == "var" for x in atoms)
        ]
        wanted.update(*(atoms for _, atoms in limits))
    links = [fact for x in lengths for fact in classics.sign_and_link(x.args[0])]
    radicands = (compare(0, "<=", x.args[0]) for x in subterms(sequent.goal) if x.op == "sqrt" and not x.loose)
    links += filter(sequent.has, radicands)
    return script.finish(lambda rest: by_scalars(prover, rest, [*facts, *links, *(x for x, _ in limits)]))


class SizeBound(NamedTuple):
    """An inequality in which each side is a multiple of one size, or the larger side has none."""

    large: Term
    squared: Term


def _is_root(atom: Term) -> bool:
    return is_length(atom) or (atom.op in ("abs", "sqrt") and any(standing(x) >= VALUE for x in atoms_of(atom)))


def _square(sequent: Sequent, form: Form) -> Term | None:
    """Without a root."""
    roots = [[item for item in monomial if _is_root(item[0])] for monomial, _ in form]
    if not any(roots):
        return make("pow", sequent.normaliser.term(form, REAL), TWO)
    if any(each != [(roots[0][0][0], 1)] for each in roots) if roots[0] else True:
        return None
    root = roots[0][0][0]
    rest = {(tuple(item for item in monomial if item[0] is not root), ()): c for (monomial, _), c in form.items()}
    square = root.args[0] if root.op == "sqrt" else make("pow", root.args[0] if root.op == "abs" else root, TWO)
    factor = sequent.normaliser.term(rest, REAL)  # type: ignore[arg-type]
    return times(factor.value**2 if factor.op == "num" else make("pow", factor, TWO), square)


def bounds_in(sequent: Sequent, relation: Term) -> Iterator[SizeBound]:
    """Each way to read it as a bound on a size."""
    room = sequent.normaliser.form(room_in(relation))
    roots = dict.fromkeys(atom for monomial, _ in room for atom, _ in monomial if _is_root(atom))
    for root in sorted(roots, key=lambda x: any(weight > 0 for key, weight in room.items() if (x, 1) in key[0])):
        small = scaled({key: weight for key, weight in room.items() if (root, 1) in key[0]}, -1)
        large = {key: weight for key, weight in room.items() if key not in small}
        if any(weight > 0 for weight in small.values()) or relation.op == "==":
            if (low := _square(sequent, small) if small else None) and (high := _square(sequent, large)):
                yield SizeBound(sequent.normaliser.term(large, REAL), make(relation.op, low, high))


def squared_offer(sequent: Sequent, offer: Offered) -> Offered | None:
    bound = next(bounds_in(sequent, offer.fact), None)
    if bound is None or bound.large is ZERO or not any(map(is_product, atoms_of(sequent.normal(bound.squared)))):
        return None

    def take(script: Script) -> bool:
        way = partial(from_lengths, script.prover, facts=[offer.fact])
        return offer.take(script) and script.have(bound.squared, way)

    return Offered(bound.squared, take, offer.rank)


def unsquared_offer(sequent: Sequent, offer: Offered) -> Offered | None:
    """A bound on squared norms alone, as one on the norms themselves."""
    squares = {
        x: times(x.args[0], x.args[0])
        for x in subterms(offer.fact)
        if x.op == "pow" and x.args[1] is TWO and is_length(x.args[0])
    }
    fact = rewritten(offer.fact, squares)
    if not squares or has_values(sequent, fact):
        return None
    return Offered(
        fact,
        lambda script: (
            offer.take(script) and script.have(fact, partial(from_lengths, script.prover, facts=[offer.fact]))
        ),
    )


def branches(kink: Term) -> tuple[Term, ...]:
    """The two terms of which it is the greater, or for `min` the lesser."""
    x = kink.args[0]
    return kink.args if kink.op in ("max", "min") else (x, make("neg", x) if kink.op == "abs" else ZERO)


def kinks_in(sequent: Sequent, *relations: Term) -> list[Term]:
    monomials = (monomial for each in relations for monomial, _ in sequent.normaliser.form(room_in(each)))
    return list(
        dict.fromkeys(x for monomial in monomials for x, _ in monomial if x.op in KINKED and standing(x) == VALUE)
    )


def kink_offers(kinks: Iterable[Term]) -> Iterator[Offered]:
    for kink in kinks:
        for branch in branches(kink):
            fact = compare(branch, ">=" if kink.op == "min" else "<=", kink)
            yield Offered(fact, partial(_have_at_once, fact))


def _have_at_once(fact: Term, script: Script) -> bool:
    return script.have(fact, lambda rest: script.prover.scalar(rest, ()))


def signs(lengths: Iterable[Term]) -> Iterator[Offered]:
    for length in lengths:
        yield Offered(classics.sign_and_link(length.args[0])[0], partial(classics.add_length, x=length.args[0]))


def length_offers(lengths: Sequence[Term]) -> Iterator[Offered]:
    """What a norm is, and the Cauchy-Schwarz inequality for each pair."""
    vectors = [length.args[0] for length in lengths]
    for x in vectors:
        yield Offered(classics.sign_and_link(x)[1], partial(classics.add_length, x=x), 3)
    for (x, y), is_turned in product(combinations(vectors, 2), (False, True)):
        if x.sort == y.sort:
            z = make("neg", y) if is_turned else y
            yield Offered(classics.cauchy_schwarz(x, z), partial(classics.add_cauchy_schwarz, x=x, y=z), 1)


def mixed_norm_offers(terms: Sequence[Term]) -> Iterator[Offered]:
    """What ties the 1-norms and infinity-norms in these terms to inner products. Each is proved by components."""
    norms = [x for x in subterms(*terms) if x.op == "norm" and not x.loose and x.args[1] in (ONE, OO)]
    claims = []
    for norm in norms:
        x, order = norm.args
        square, own = classics.squared_length(x), make("pow", norm, TWO)
        low, high = (own, square) if order is OO else (square, own)
        claims += [compare(low, "<=", high), compare(high, "<=", times(*x.sort.sizes, low)), compare(0, "<=", norm)]
    for first, second in product(norms, norms):
        if (first.args[1], second.args[1]) == (ONE, OO) and first.args[0].sort == second.args[0].sort:
            inner = make("dot", first.args[0], second.args[0])
            claims += [compare(side, "<=", times(first, second)) for side in (inner, make("neg", inner))]
    return (Offered(claim, partial(_have_alone, claim), 1) for claim in claims)


def _have_alone(claim: Term, script: Script) -> bool:
    others = Without(tuple(fact for fact in script.sequent.facts if not fact.free <= script.sequent.sizes))
    return script.have(claim, lambda rest: script.prover.by(rest, others, script.prover.fully))


def shares(whole: Combination, parts: Sequence[Combination]) -> tuple[list[Coefficient], Combination]:
    """Multiples of the parts that cancel what they can of the whole, and what is left of it."""
    rows = [{**part, -1 - k: fmpq(1)} for k, part in enumerate(parts)]
    left = dict(whole)
    for k, row in enumerate(rows):
        words = [j for j in row if j >= 0]
        if (pivot := next((j for j in words if j in left), words[0] if words else None)) is not None:
            for other in (left, *rows[k + 1 :]):
                if pivot in other:
                    accumulate(other, row, -other[pivot] / row[pivot])
    return [-left.get(-1 - k, fmpq(0)) for k in range(len(parts))], {j: x for j, x in left.items() if j >= 0}


def splittings(reading: FormReader, length: Term, others: Sequence[Term]) -> Iterator[tuple[list[Term], Combination]]:
    """Multiples of other measured vectors, and what they leave of this one, which has fewer words."""
    whole = reading.reduced(reading.combination(length.args[0]))
    vectors = {x.args[0]: reading.reduced(reading.combination(x.args[0])) for x in others if x is not length}
    for count in range(1, _MOST_PARTS + 1):
        for chosen in combinations(vectors, count):
            weights, left = shares(whole, [vectors[x] for x in chosen])
            if all(weights) and len(left) < len(whole):
                yield [times(reading.parameters.term(w), x) for w, x in zip(weights, chosen, strict=True)], left


def triangle_offer(length: Term, parts: Sequence[Term]) -> Offered:
    if len(parts) == 1:
        same = compare(length, "==", size_of(parts[0]))
        return Offered(same, partial(classics.add_equal_values, claim=same, old=length.args[0], new=parts[0]), 1)
    fact = compare(length, "<=", total(map(size_of, parts)))
    return Offered(fact, partial(classics.add_triangle, whole=length.args[0], parts=parts), 1)
