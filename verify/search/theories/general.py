"""Methods that belong to no subject: putting in what the givens define, gathering facts, and alternatives."""

from lemmacheck.verify.search.theories.matching import values_for
from lemmacheck.verify.search.theories.prover import ROUTINE, Enricher, Method, Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of, relevant_facts
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.terms.tree import BINDERS
from lemmacheck.verify.trusted.theories.definedness import is_explicit
from lemmacheck.verify.trusted.theories.logic import Specialise, Unless, Without
from lemmacheck.verify.trusted.theories.sequent import Sequent, asks_the_kernel
from lemmacheck.verify.trusted.written.binding import at
from lemmacheck.verify.trusted.written.tree import REAL, Term, subterms

_MOST_VALUES = 12  # at which one fact is used in one round
_ROUNDS = 2


def _definition(sequent: Sequent) -> tuple[Term, Term, Term] | None:
    """A fact that gives a variable a value which the scalar prover could not put in itself, with the two."""
    for fact in sequent.facts if not asks_the_kernel(sequent.goal) else ():
        for x, value in (fact.args, fact.args[::-1]) if fact.op == "==" else ():
            if x.op == "var" and x.value not in value.free | sequent.sizes and x.random >= value.random:
                others = [sequent.normal(other) for other in (sequent.goal, *sequent.facts) if other is not fact]
                inside = (atom for other in others for atom in atoms_of(other) if atom is not x)
                if x.sort != REAL or any(x.value in atom.free for atom in inside):
                    return fact, x, value
    return None


def by_substitution(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    while (found := _definition(script.sequent)) and script.sequent.goal.args:
        definition, x, value = found
        old = [fact for fact in script.sequent.facts if x.value in fact.free and fact is not definition]
        if not (all(script.rewrite({x: value}, fact) for fact in old) and script.rewrite({x: value})):
            return None
        script.add(Without((definition, *old)))
    return script.finish()


def specialise_all(script: Script, terms: list[Term]) -> None:
    """Uses each fact about all values wherever it speaks of these terms. One that begins with several quantifiers is
    followed through them."""
    pending = [fact for fact in script.sequent.facts if fact.op == "forall"]
    for fact in pending:
        for value in values_for(script.sequent, fact, terms)[:_MOST_VALUES]:
            before = script.sequent
            if value.random and any(part.op == "E" and part.loose for part in subterms(fact)):
                continue
            if before.has(at(fact.args[1], value)):
                continue
            if not script.add(Specialise(fact, value), script.prover.by_parameters) and (
                value.random or script.prover.effort > 0
            ):
                script.specialise(fact, value, is_conditional=True)
            pending += [new for new in script.sequent.facts[len(before.facts) :] if new.op == "forall"]


def gathered(prover: Prover, sequent: Sequent, *more: Term) -> Script:
    """With the facts about all values used, and every subject's plain facts added, for the terms of the goal, of
    the facts that bear on it, and of `more`."""
    script, seen = Script(prover, sequent), set[Term]()
    terms = [sequent.normal(term) for term in (sequent.goal, *more)]
    for _ in range(_ROUNDS):
        before = script.sequent
        specialise_all(script, terms)
        for atom in [atom for term in terms for atom in atoms_of(term) if atom not in seen]:
            for enricher in prover.schedule.enrichers.get(atom.op, ()) if atom not in seen else ():
                script.follow(enricher(prover, script.sequent, atom))
            seen.add(atom)
        if script.sequent.has(sequent.goal):
            break
        added = (
            script.sequent.normal(fact) for fact in script.sequent.facts[len(before.facts) :] if fact.op != "forall"
        )
        terms = [*added, *(fact for fact in relevant_facts(script.sequent) if not seen.issuperset(atoms_of(fact)))]
    return script


def _has_explicit_binder(sequent: Sequent) -> bool:
    goal = sequent.normal(sequent.goal)
    return any(part.op in BINDERS and not part.loose and is_explicit(part) for part in subterms(goal))


def by_facts(prover: Prover, sequent: Sequent) -> Proved | None:
    """The scalar prover, on all that is plainly known."""
    if all(atom.op == "var" and not atom.random for atom in atoms_of(sequent.normal(sequent.goal))):
        if found := prover.by_parameters(sequent):
            return found
    script = gathered(prover, sequent)
    found = script.finish(prover.scalar)
    if found is None and _has_explicit_binder(sequent):
        return script.finish(lambda rest: prover.scalar(rest, is_thorough=True))
    return found


def by_one_alternative(prover: Prover, sequent: Sequent) -> Proved | None:
    ways = (prover.by(sequent, Unless(k), prover.fully) for k in reversed(range(len(sequent.goal.args))))
    return next(filter(None, ways), None)


def _sign(prover: Prover, sequent: Sequent, size: Term) -> tuple[Proved, Sequent] | None:
    script, (x, *order) = Script(prover, sequent), size.args
    is_euclidean = size.op == "frobenius" or (order[0].op == "num" and order[0].value == 2)
    return script.progress if is_euclidean and script.apply(f"size-is-nonnegative/{x.sort.kind}", x=x) else None


FIRST = [
    Method(by_substitution, lambda sequent: _definition(sequent) is not None, ROUTINE),
]
LAST = [
    Method(by_facts, lambda _: True, ROUTINE),
    Method(by_one_alternative, lambda sequent: sequent.goal.op == "or", ROUTINE),
]
ENRICHERS: dict[str, list[Enricher]] = {"norm": [_sign], "frobenius": [_sign]}
