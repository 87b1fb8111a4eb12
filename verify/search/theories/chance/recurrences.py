"""That each term of a random recurrence has a second moment, by induction."""

from lemmacheck.verify.search.theories.chance.existence import Sizes, moment
from lemmacheck.verify.search.theories.chance.parts import has_mean
from lemmacheck.verify.search.theories.chance.stepping import from_facts
from lemmacheck.verify.search.theories.prover import Proved, new_name
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.logic import Inductive, Unless, Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, opened, rebuilt
from lemmacheck.verify.trusted.written.operations import compare, conjuncts, make, total
from lemmacheck.verify.trusted.written.tree import Term, subterms, variable


def _start(sequent: Sequent, term: Term) -> Term | None:
    """The least k for which the facts give the sequence at k + 1."""
    for fact in (fact for fact in sequent.facts if fact.op == "forall" and term.value in fact.free):
        k, (guard, body) = opened(*fact.args)
        following = rebuilt(term, [total([variable(k), 1])]) if k.sort == term.args[0].sort else None
        if any(part.op == "==" and part.args[0] is following for part in conjuncts(body)):
            return next((x.args[0] for x in conjuncts(guard) if x.op == "<=" and x.args[1] is variable(k)), None)
    return None


def _add_second_moments(script: Script, term: Term, start: Term) -> None:
    prover, (last,) = script.prover, term.args
    k = variable(name := new_name(script.sequent, "i", term))
    statement = bind(k.value, make("or", compare(last, "<", k), has_mean(moment(rebuilt(term, [k]), 2))))

    def at_one(case: Sequent) -> Proved | None:
        if case.goal.op != "or":
            return prover.routinely(case)
        inner, before = Script(prover, case), at(statement, k)
        if inner.add(Unless(1)) and before in case.facts:
            inner.have(before.args[1], from_facts(prover, before, inner.sequent.facts[-1]))
        return inner.finish(prover.routinely)

    if script.add(Inductive(statement, start, name), at_one):
        general, reached = script.sequent.facts[-1], at(statement, last)
        if script.specialise(general, last):
            script.have(reached.args[1], from_facts(prover, reached))
        script.add(Without((general,)))


def _is_under_way(sequent: Sequent) -> bool:
    """Whether the facts hold the hypothesis of such an induction."""
    return any(x.op == "or" and x.args[-1].op == "finite" and x.args[-1].args[0].op == "E" for x in sequent.facts)


def add_recurrences(sizes: Sizes) -> None:
    script = sizes.script
    terms = [x for x in subterms(sizes.body) if x.op == "apply" and x.value.random and not (x.loose or x.args[1:])]
    for term in terms if not _is_under_way(script.sequent) else ():
        start = _start(script.sequent, term) if sizes.weights.of(term) * 2 > 1 and not term.args[0].random else None
        if start is not None and script.sequent.normal(start) is not script.sequent.normal(term.args[0]):
            _add_second_moments(script, term, start)
    sizes.read_means()
