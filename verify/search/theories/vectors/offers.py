"""What the facts about all indices and all vectors say about the vectors at hand."""

from collections.abc import Iterator, Sequence
from functools import partial

from lemmacheck.verify.search.theories.functionals.functional import functional_of
from lemmacheck.verify.search.theories.functionals.lifting import add_mass
from lemmacheck.verify.search.theories.matching import values_for
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors import classics
from lemmacheck.verify.search.theories.vectors.indices import specialise_at_indices, stretches_in
from lemmacheck.verify.search.theories.vectors.lengths import from_lengths
from lemmacheck.verify.search.theories.vectors.weighing import COMPARISONS, Offered
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at
from lemmacheck.verify.trusted.written.operations import TRUE, compare, conjuncts, minus
from lemmacheck.verify.trusted.written.tree import ONE, REAL, Term

_MOST_INSTANCES = 120  # of one fact


def is_about_points(fact: Term) -> bool:
    return fact.op == "forall" and fact.args[0].value.sort != REAL


def ground_terms(sequent: Sequent) -> list[Term]:
    """The conditions whose closed terms are at hand."""
    return [sequent.goal, *(fact for fact in sequent.facts if fact.op in COMPARISONS or is_about_points(fact))]


def add_positive_square(script: Script, unequal: Term) -> None:
    """For a fact that two vectors differ."""
    gap, before = minus(*unequal.args), script.sequent
    if not before.has(claim := compare(0, "<", classics.squared_length(gap))):
        script.apply(f"size-is-zero/{gap.sort.kind}", x=gap)
        facts = [unequal, *script.sequent.facts[len(before.facts) :]]
        script.have(claim, partial(from_lengths, script.prover, facts=facts))


def _add_extreme_bounds(script: Script, extreme: Term) -> None:
    """That a least or greatest term among a fixed few is a bound on each."""
    before, (function, *ends) = script.sequent, extreme.args
    if all(end.op == "num" for end in ends) and script.apply(extreme.op, f=function, a=ends[0], b=ends[1]):
        added = script.sequent.facts[len(before.facts) :]
        script.add(Without(tuple(fact for fact in added if fact.free - before.symbols)))


def _count_terms(script: Script, ones: Term) -> None:
    if (functional := functional_of(ones)) and functional.mass:
        add_mass(script, functional)
        script.rewrite({ones: functional.mass}, is_normal=True)


def prepare(script: Script) -> None:
    for atom in atoms_of(script.sequent.normal(script.sequent.goal)):
        if atom.op in ("minimum", "maximum"):
            _add_extreme_bounds(script, atom)
        elif atom.op == "sum" and atom.args[0].args[0] is ONE:
            _count_terms(script, atom)
    sequent = script.sequent
    for fact in sequent.facts:
        if fact.op == "!=" and fact.args[0].sort.sizes:
            add_positive_square(script, fact)
    own, stretches = stretches_in(sequent, [sequent.goal]), stretches_in(sequent, ground_terms(sequent))
    specialise_at_indices(script, {base: each for base, each in stretches.items() if base in own or not own})


def _take(path: Sequence[tuple[Term, Term]], script: Script) -> bool:
    return all(script.specialise(fact, value) for fact, value in path)


def instances(
    script: Script, fact: Term, values: Sequence[Term], path: Sequence[tuple[Term, Term]] = ()
) -> Iterator[Offered]:
    """An equation between vectors is made a fact at once."""
    for value in values:
        guard, body = (at(function, value) for function in fact.args)
        if guard is not TRUE and not script.prover.routinely(script.sequent.showing(guard)):
            continue
        longer = [*path, (fact, value)]
        for part in conjuncts(body):
            if part.op == "forall" and part.args[0].value.sort == value.sort:
                yield from instances(script, part, values, longer)
            elif part.op == "==" and part.args[0].sort.sizes:
                _take(longer, script)
            elif part.op in COMPARISONS and script.sequent.normal(part) is not TRUE:
                yield Offered(part, partial(_take, longer), 1)


def all_instances(script: Script, facts: Sequence[Term]) -> list[Offered]:
    found: dict[Term, Offered] = {}
    for fact in facts:
        terms = [script.sequent.normal(term) for term in ground_terms(script.sequent)]
        for _, offer in zip(
            range(_MOST_INSTANCES), instances(script, fact, values_for(script.sequent, fact, terms)), strict=False
        ):
            found.setdefault(script.sequent.normal(offer.fact), offer)
    return list(found.values())


def plain_offers(script: Script) -> list[list[Offered]]:
    prepare(script)
    return [all_instances(script, [fact for fact in script.sequent.facts if is_about_points(fact)])]
