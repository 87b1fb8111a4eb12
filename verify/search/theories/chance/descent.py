"""The mean of a smooth or convex function at a random step, by the model of the function at the step's start."""

from lemmacheck.verify.search.theories.chance.events import needs_upper_bound, open_means
from lemmacheck.verify.search.theories.chance.parts import mean
from lemmacheck.verify.search.theories.chance.stepping import MEAN, specialise_for, through
from lemmacheck.verify.search.theories.functionals.lifting import lift
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at
from lemmacheck.verify.trusted.written.operations import minus
from lemmacheck.verify.trusted.written.tree import Term, subterms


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
