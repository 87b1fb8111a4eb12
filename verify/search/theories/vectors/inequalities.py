"""The order of work on a comparison that involves inner products."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from flint import fmpq

from lemmacheck.verify.search.theories.functionals.samples import holds_in_examples
from lemmacheck.verify.search.theories.prover import Proved, Prover, Way
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors import classics, lengths
from lemmacheck.verify.search.theories.vectors.gram import is_product
from lemmacheck.verify.search.theories.vectors.roles import KINKED, standing
from lemmacheck.verify.search.theories.vectors.weighing import COMPARISONS, Offered, Weighing, is_known, room_in
from lemmacheck.verify.trusted.theories.definedness import size_of
from lemmacheck.verify.trusted.theories.logic import Either, Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import rewritten
from lemmacheck.verify.trusted.written.operations import FALSE, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import REAL, Term, subterms

_MOST_LENGTHS, _MOST_PEELS, _MOST_SCALAR_FACTS, _MOST_STRICT_FACTS = 7, 2, 24, 2
_LITTLE = fmpq(1, 100)

# Ever longer lists of offers for a goal. It may add facts to the script first.
Source = Callable[[Script], Iterable[list[Offered]]]


class ComparisonProver:
    """Proves goals from the offers of one source."""

    def __init__(self, prover: Prover, source: Source) -> None:
        self.prover, self.source = prover, source

    def prove(self, sequent: Sequent) -> Proved | None:
        goal = sequent.goal
        if sequent.has(goal):
            return self.prover.scalar(sequent)
        if goal.args[0].sort != REAL:
            return self._equal_vectors(sequent)
        if goal.op == "==":
            return self._through(sequent, [make("<=", *goal.args), make("<=", *goal.args[::-1])])
        if claims := self._branches(sequent):
            return self._through(sequent, claims)
        return self._by_squaring(sequent) or self._by_offers(sequent)

    def _through(self, sequent: Sequent, claims: Sequence[Term], last: Way | None = None) -> Proved | None:
        script = Script(self.prover, sequent)
        if not all(script.have(claim, self.prove) for claim in claims):
            return None
        return script.finish(last or partial(lengths.from_lengths, self.prover, facts=claims))

    def _equal_vectors(self, sequent: Sequent) -> Proved | None:
        gap = minus(*sequent.goal.args)
        claim = compare(classics.squared_length(gap), "<=", 0)

        def last(rest: Sequent) -> Proved | None:
            script = Script(self.prover, rest)
            script.apply(f"size-is-zero/{gap.sort.kind}", x=gap)
            facts = [claim, *script.sequent.facts[len(rest.facts) :]]
            return script.finish(partial(lengths.from_lengths, self.prover, facts=facts))

        return self._through(sequent, [claim], last)

    def _branches(self, sequent: Sequent) -> list[Term]:
        """A maximum is below a bound if each of its arguments is."""
        room = sequent.normaliser.form(room_in(sequent.goal))
        for kink in lengths.kinks_in(sequent, sequent.goal):
            if all(
                (weight > 0) == (kink.op == "min") for (monomial, _), weight in room.items() if (kink, 1) in monomial
            ):
                spelled = sequent.goal if kink in subterms(sequent.goal) else sequent.normal(sequent.goal)
                return [rewritten(spelled, {kink: x}) for x in lengths.branches(kink)]
        return []

    def _by_squaring(self, sequent: Sequent) -> Proved | None:
        for bound in lengths.bounds_in(sequent, sequent.goal):
            atoms = atoms_of(sequent.normal(bound.squared))
            if not any(map(is_product, atoms)):
                continue
            script, sign = Script(self.prover, sequent), compare(0, "<=", bound.large)
            if not script.have(sign, partial(self._sign, bound.large)):
                continue
            if script.have(bound.squared, self._by_offers):
                return script.finish(partial(lengths.from_lengths, self.prover, facts=[sign, bound.squared]))
        return None

    def _sign(self, value: Term, sequent: Sequent) -> Proved | None:
        """A bound on a norm is not negative."""
        atoms = {*atoms_of(sequent.normal(value))}
        bounds = [x for x in sequent.facts if x.op in COMPARISONS and lengths.lengths_in(sequent, x)]
        facts = [x for x in bounds if not atoms.isdisjoint(atoms_of(sequent.normal(x)))]
        found = lengths.from_lengths(self.prover, sequent, facts[:4])
        return found or (self._by_offers(sequent) if any(standing(x) > 0 for x in atoms) else None)

    def _by_offers(self, sequent: Sequent) -> Proved | None:
        script, tried = Script(self.prover, sequent), list[Weighing]()
        offers: list[Offered] = []
        is_peeled = False
        for offers in self.source(script):
            # Weights that depend on norms are slow to find among many offers.
            if offers and not is_peeled and (found := script.finish(self._by_peeling)):
                return found
            is_peeled |= bool(offers)
            for each in self._completed(script.sequent, offers):
                tried.append(Weighing(self.prover, script.sequent, each))
                if found := tried[-1].proof():
                    return script.proof.then(found)
        found = None if is_peeled else script.finish(self._by_peeling)
        if found := found or script.finish(partial(self._by_scalars, offers, tried)):
            return found
        is_feasible = any(each.is_feasible for each in tried)
        if is_feasible and (found := script.finish(self._strictly) or script.finish(self._by_regions)):
            return found
        by_cases = next(filter(None, (each.proof_by_cases() for each in tried if each.sequent is script.sequent)), None)
        return by_cases and script.proof.then(by_cases)

    def _strictly(self, sequent: Sequent) -> Proved | None:
        """A strict inequality, from one that has room for a little of a strict fact."""
        goal = sequent.goal
        facts = [x for x in sequent.facts if x.op == goal.op == "<" and lengths.has_values(sequent, x)]
        for fact in facts[-_MOST_STRICT_FACTS:]:
            claim = compare(total([goal.args[0], times(_LITTLE, room_in(fact))]), "<=", goal.args[1])
            last = partial(lengths.from_lengths, self.prover, facts=[claim, fact])
            if found := self._through(sequent, [claim], last):
                return found
        return None

    def _by_regions(self, sequent: Sequent) -> Proved | None:
        """The weights may differ on the two sides of a kink in the parameters, as in max(|1 - h*mu|, |1 - h*L|)."""
        kinks = (x for x in subterms(sequent.goal) if x.op in KINKED and not (x.loose or x.random))
        kink = next((x for x in kinks if all(atom.op == "var" for atom in atoms_of(sequent.normal(x)))), None)
        if kink is None:
            return None
        first, second = lengths.branches(kink)

        def region(value: Term, case: Sequent) -> Proved | None:
            script = Script(self.prover, case)
            if script.have(FALSE, self.prover.by_parameters):
                return script.finish(self.prover.scalar)
            is_known = script.have(compare(kink, "==", value), self.prover.by_parameters) and script.rewrite(
                {kink: value}
            )
            script.add(Without((compare(kink, "==", value),)))
            return script.finish(lambda rest: self._by_regions(rest) or self.prove(rest)) if is_known else None

        test = compare(first, "<=" if kink.op == "min" else ">=", second)
        return self.prover.by(sequent, Either(test), partial(region, first), partial(region, second))

    def _completed(self, sequent: Sequent, offers: list[Offered]) -> Iterator[list[Offered]]:
        """With what is known about the norms and absolute values in them: first only through their squares."""
        known = [
            Offered(fact, is_known) for fact in sequent.facts if fact.op in COMPARISONS and fact.args[0].sort == REAL
        ]
        facts = [each.fact for each in (*known, *offers)]
        squared = {each.fact: lengths.squared_offer(sequent, each) for each in (*known, *offers)}
        more = [*filter(None, squared.values()), *lengths.kink_offers(lengths.kinks_in(sequent, sequent.goal, *facts))]
        more += lengths.signs(lengths.lengths_in(sequent, sequent.goal, *facts))
        if not lengths.lengths_in(sequent, sequent.goal):
            yield [*offers, *more]
        left = (fact for fact, offer in squared.items() if offer is None or lengths.has_values(sequent, fact))
        if needed := lengths.lengths_in(sequent, sequent.goal, *left):
            chosen = list(dict.fromkeys([*needed, *lengths.lengths_in(sequent, *facts)]))[:_MOST_LENGTHS]
            yield [*offers, *more, *self._about_lengths(sequent, chosen)]

    def _about_lengths(self, sequent: Sequent, chosen: Sequence[Term]) -> list[Offered]:
        reading = Weighing(self.prover, sequent).reading
        splits = ((x, parts) for x in chosen for parts, left in lengths.splittings(reading, x, chosen) if not left)
        return [*lengths.length_offers(chosen), *islice((lengths.triangle_offer(*each) for each in splits), 12)]

    def _by_peeling(self, sequent: Sequent) -> Proved | None:
        """The triangle inequality takes some measured vectors out of a norm that is to be bounded."""
        room = sequent.normaliser.form(room_in(sequent.goal))
        own = lengths.lengths_in(sequent, sequent.goal)
        small = [x for x in own if all(weight < 0 for (monomial, _), weight in room.items() if x in dict(monomial))]
        if not small:
            return None
        others = lengths.lengths_in(sequent, sequent.goal, *(x for x in sequent.facts if x.op in COMPARISONS))
        reading = Weighing(self.prover, sequent).reading
        splits = [each for each in lengths.splittings(reading, small[0], others[:_MOST_LENGTHS]) if each[1]]
        tried = 0
        for parts, left in sorted(splits, key=lambda each: len(each[0])):
            script, offer = Script(self.prover, sequent), lengths.triangle_offer(small[0], [reading.term(left), *parts])
            claim = rewritten(sequent.normal(sequent.goal), {small[0]: offer.fact.args[1]})
            if not holds_in_examples(self.prover, sequent, claim):
                continue
            if (tried := tried + 1) > _MOST_PEELS:
                return None
            if script.have(claim, partial(self._without_bounded, parts)) and offer.take(script):
                return script.finish(partial(lengths.from_lengths, self.prover, facts=[claim, offer.fact]))
        return None

    def _without_bounded(self, parts: Sequence[Term], sequent: Sequent) -> Proved | None:
        """With each factor's sign settled, and each of these norms at the bound that a fact gives it."""
        values, facts = dict[Term, Term](), list[Term]()
        for atom in (x for monomial, _ in sequent.normaliser.form(room_in(sequent.goal)) for x, _ in monomial):
            if atom.op == "abs" and atom not in values:
                signs = (
                    x for x in lengths.branches(atom) if self.prover.by_parameters(sequent.showing(compare(0, "<=", x)))
                )
                values[atom] = next(signs, atom)
        for fact in (x for x in sequent.facts if x.op in COMPARISONS and x.args[0].sort == REAL):
            if (length := sequent.normal(fact.args[0])) in lengths.lengths_in(sequent, *map(size_of, parts)):
                values[length], facts = fact.args[1], [*facts, fact]
        claim = rewritten(sequent.normal(sequent.goal), values)
        if sequent.normal(claim) is sequent.normal(sequent.goal):
            return self.prove(sequent)
        script = Script(self.prover, sequent)
        return (
            script.finish(partial(lengths.from_lengths, self.prover, facts=[claim, *facts]))
            if script.have(claim, self.prove)
            else None
        )

    def _by_scalars(self, offers: list[Offered], tried: Sequence[Weighing], sequent: Sequent) -> Proved | None:
        """Where no weights were found: every norm that is written becomes a parameter, or else the scalar prover is
        given the facts that sufficed at the samples."""
        known = [
            Offered(fact, is_known) for fact in sequent.facts if fact.op in COMPARISONS and fact.args[0].sort == REAL
        ]
        feasible = next((each for each in tried if each.is_feasible), None)
        needed = feasible.needed if feasible else [*known, *offers]
        measured = lengths.measured_in(sequent, sequent.goal, *(each.fact for each in needed))[:_MOST_LENGTHS]
        if feasible and len(measured) > len(lengths.lengths_in(sequent, sequent.goal)):
            more = [
                *filter(None, (lengths.unsquared_offer(sequent, each) for each in needed)),
                *lengths.signs(measured),
            ]
            again = Weighing(self.prover, sequent, [*offers, *more, *self._about_lengths(sequent, measured)])
            if found := again.proof():
                return found
        if not feasible and all(each.is_complete for each in tried):
            return None
        script = Script(self.prover, sequent)
        chosen = [*needed, *(x for x in lengths.length_offers(measured[:4]) if x.fact.op != "==")]
        if len(chosen) > _MOST_SCALAR_FACTS:
            return None
        facts = [each.fact for each in chosen if each.take(script)]
        return script.finish(partial(lengths.from_lengths, self.prover, facts=facts))
