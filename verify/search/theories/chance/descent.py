"""Means at the end of a random step: what the givens define is put in, and a smooth function gives way to its model."""

from lemmacheck.verify.search.theories.chance.events import needs_upper_bound, open_means
from lemmacheck.verify.search.theories.chance.laws import named_terms
from lemmacheck.verify.search.theories.chance.parts import closed_means, mean, random_names
from lemmacheck.verify.search.theories.chance.stepping import MEAN, specialise_for, through
from lemmacheck.verify.search.theories.functionals.lifting import lift
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at
from lemmacheck.verify.trusted.written.operations import RELATIONS, minus
from lemmacheck.verify.trusted.written.tree import Term, subterms


def _averaged_terms(goal: Term) -> list[Term]:
    return [part for each in closed_means(goal) for part in named_terms(each.args[0]) if part.op == "apply"]


def averages_a_defined_term(sequent: Sequent) -> bool:
    if sequent.goal.op not in RELATIONS or not (names := random_names(*_averaged_terms(sequent.goal))):
        return False
    equations = (part for part in subterms(*sequent.facts) if part.op == "==" and part.random)
    return any(equation.args[0].op == "apply" and equation.args[0].value in names for equation in equations)


def by_unfolding(prover: Prover, sequent: Sequent) -> Proved | None:
    """A term of a random sequence gives way to its recurrence, if the goal or a bound has the earlier terms."""
    script, normal = Script(prover, sequent), sequent.normal
    specialise_for(script, sequent.goal)
    present = {normal(term): term for term in _averaged_terms(sequent.goal)}
    known = [normal(x) for fact in sequent.facts if fact.op in ("<", "<=") for x in _averaged_terms(fact)]
    for fact in script.sequent.facts:
        if fact.op == "==" and (old := present.get(normal(fact.args[0]))):
            new = fact.args[1]
            earlier = {term for term in named_terms(normal(new)) if term.value == old.value}
            if earlier <= {*present, *known} - {normal(old)}:
                equations = {old: new, normal(old): new}
                for other in script.sequent.facts:
                    if other.op != "forall" and other is not fact and not equations.keys().isdisjoint(subterms(other)):
                        script.rewrite(equations, other)
                return script.finish() if script.rewrite(equations) else None
    return None


def smoothnesses(sequent: Sequent) -> list[Term]:
    return [fact for fact in sequent.facts if fact.op == "smooth"]


def by_descent(prover: Prover, sequent: Sequent) -> Proved | None:
    normal = sequent.normal
    for f, constant in (fact.args for fact in smoothnesses(sequent)):
        for old in open_means(prover, sequent):
            y = old.args[0].args[0] if old.args[0].op == "apply" else None
            if y is None or y.sort != f.value.sort or at(f, y) is not old.args[0]:
                continue
            values = (part for part in subterms(normal(sequent.goal)) if part.op == "apply" and not part.loose)
            starts = [x for part in values if (x := part.args[0]).sort == y.sort and at(f, x) is part and x is not y]
            # The step starts from a point that it names, or from the previous term of a sequence.
            near = [x for x in starts if x.free <= y.free] or [mean(y)]
            for x in near if needs_upper_bound(prover, sequent, old) else ():
                script = Script(prover, sequent)
                specialise_for(script, sequent.goal)
                if script.apply(f"descent/{y.sort.kind}", f=f, L=constant, x=x, y=y):
                    model = script.sequent.facts[-1].args[1]
                    if lift(script, MEAN, minus(model, old.args[0]), way=prover.routinely):
                        if found := through(script, old, mean(model)):
                            return found
    return None
