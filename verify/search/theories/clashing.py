"""Shows that facts cannot all be true, by proving the opposite of one that no example of the others meets."""

from lemmacheck.verify.search.theories.prover import Method, Proved, Prover
from lemmacheck.verify.search.theories.refute.screening import Screen
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import FALSE, RELATIONS, negate
from lemmacheck.verify.trusted.written.tree import REAL


def by_denial(prover: Prover, sequent: Sequent) -> Proved | None:
    for fact in reversed(sequent.facts):
        if fact.op in RELATIONS and fact.args[0].sort == REAL and not fact.random:
            prover.solver.check_time()
            others, denial = [other for other in sequent.facts if other is not fact], negate(fact)
            screen, script = Screen(others, [fact], prover.solver.seed), Script(prover, sequent)
            if screen.tried and screen.allows(denial) and script.have(denial, prover.fully):
                return script.finish(lambda rest: prover.scalar(rest, [fact, denial]))  # noqa: B023
    return None


METHODS = [Method(by_denial, lambda sequent: sequent.goal is FALSE, 0)]
