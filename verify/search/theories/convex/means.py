"""What holds at every outcome, such as the descent lemma at a random step, holds between the means."""

from collections.abc import Iterable
from functools import partial

from lemmacheck.verify.search.theories.functionals import lifting
from lemmacheck.verify.search.theories.functionals.functional import functional_of
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors import classics
from lemmacheck.verify.search.theories.vectors.lengths import measured_in
from lemmacheck.verify.search.theories.vectors.offers import ground_terms
from lemmacheck.verify.search.theories.vectors.weighing import Offered, room_in
from lemmacheck.verify.trusted.written.operations import compare, make
from lemmacheck.verify.trusted.written.tree import Term


def _take(offer: Offered, script: Script) -> bool:
    mean = make("E", room_in(offer.fact))
    functional = functional_of(mean)
    with lifting.as_constants(script.prover, script.sequent, mean):
        return functional is not None and offer.take(script) and lifting.lift(script, functional, mean.args[0], ">=")


def _square(x: Term) -> Offered:
    return Offered(compare(0, "<=", classics.squared_length(x)), lambda script: bool(classics.add_square(script, x)), 1)


def offers_under_means(script: Script, offers: Iterable[Offered]) -> list[Offered]:
    sequent = script.sequent
    if not any(atom.op == "E" for atom in atoms_of(sequent.normal(sequent.goal))):
        return []
    random = [offer for offer in offers if offer.fact.random and offer.fact.op != "=="]
    random = [offer for offer in random if not any(x.op == "norm" for x in atoms_of(sequent.normal(offer.fact)))]
    random += [_square(x.args[0]) for x in measured_in(sequent, *ground_terms(sequent)) if x.random]
    return [Offered(compare(0, "<=", make("E", room_in(x.fact))), partial(_take, x), x.rank) for x in random]
