"""Uses the facts about all indices, such as a method's recurrence, over the stretch that the goal speaks of."""

from collections.abc import Iterable

from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.logic import Specialise
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, opened
from lemmacheck.verify.trusted.written.operations import conjuncts, make, minus, total
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, Term, subterms, symbols_of, variable

_LONGEST_STRETCH = 60
Stretches = dict[Term, tuple[int, int]]  # the least and the greatest number that is added to a term in some index


def stretches_in(sequent: Sequent, terms: Iterable[Term]) -> Stretches:
    found: Stretches = {}
    parts = list(subterms(*terms))
    few = (x for x in parts if x.op in ("minimum", "maximum") and not x.loose and not symbols_of(*x.args[1:]))
    for part in (*parts, *subterms(*(at(x.args[0], end) for x in few for end in x.args[1:]))):
        for index, sort in zip(part.args, part.value.inputs, strict=True) if part.op == "apply" else ():
            if sort == INTEGER and not index.loose:
                offset = int(sequent.normaliser.form(index).get(((), ()), 0))
                low, high = found.get(base := sequent.normal(minus(index, offset)), (offset, offset))
                found[base] = min(low, offset), max(high, offset)
    return found


def is_about_indices(fact: Term) -> bool:
    if fact.op != "forall" or fact.args[0].value.sort != REAL:
        return False
    x, (guard, _) = opened(*fact.args)
    return make("integer", variable(x)) in conjuncts(guard)


def _indices(sequent: Sequent, fact: Term, stretches: Stretches) -> Iterable[Term]:
    x, (_, body) = opened(*fact.args)
    if (own := stretches_in(sequent, [body]).get(variable(x))) is None:
        return
    for base, (low, high) in stretches.items():
        first, last = (low if base.free else min(low, 0)) - own[0], high - own[1]
        # One state alone is tied to its neighbours only if the goal has no other, as a rate has.
        if last - first <= _LONGEST_STRETCH and (first <= last or len(stretches) == 1):
            yield from (sequent.normal(total([base, k])) for k in range(min(first, last), max(first, last) + 1))


def specialise_at_indices(script: Script, stretches: Stretches) -> None:
    pending = [fact for fact in script.sequent.facts if is_about_indices(fact)]
    for fact in pending:
        for index in _indices(script.sequent, fact, stretches):
            before = script.sequent
            if at(fact.args[1], index) not in before.facts and script.add(
                Specialise(fact, index), script.prover.by_parameters
            ):
                pending += filter(is_about_indices, script.sequent.facts[len(before.facts) :])
