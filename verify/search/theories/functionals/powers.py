"""The step in Hölder's inequality that the scalar prover does not find by itself when the exponents are symbols."""

from lemmacheck.verify.search.theories.functionals.functional import PLACE, POINT, Functional, body_of, outermost
from lemmacheck.verify.search.theories.functionals.lifting import at_a_point
from lemmacheck.verify.search.theories.functionals.tangents import over
from lemmacheck.verify.search.theories.prover import Proved
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import for_all
from lemmacheck.verify.trusted.written.operations import compare, make, times, total
from lemmacheck.verify.trusted.written.tree import Symbol, Term, variable

_FIRST, _SECOND = Symbol("x:first"), Symbol("x:second")


def add_means(script: Script, functional: Functional, totals: list[Term]) -> None:
    """If the goal multiplies powers of two totals: at each point, the geometric mean of their shares is at most the
    arithmetic one."""
    powers = [x for x in outermost(script.sequent.goal) if x.op == "pow" and x.args[0] in totals and x.args[1].free]
    if len(powers) != 2 or powers[0].args[1] is powers[1].args[1]:
        return
    prover, (s, t) = script.prover, (power.args[1] for power in powers)

    def means(u: Term, v: Term) -> Term:
        return compare(times(make("pow", u, s), make("pow", v, t)), "<=", total([times(s, u), times(t, v)]))

    def from_the_lemma(sequent: Sequent) -> Proved | None:
        inner, (u, v) = Script(prover, sequent), (power.args[0] for power in sequent.goal.args[0].args)
        is_shown = inner.specialise(lemma, u) and inner.specialise(inner.sequent.facts[-1], v)
        return inner.finish(prover.scalar) if is_shown else None

    def with_the_lemma(sequent: Sequent) -> Proved | None:
        inner = Script(prover, sequent)
        way = at_a_point(prover, from_the_lemma) if functional.ends else from_the_lemma
        return inner.finish(way) if inner.have(lemma, prover.fully) else None

    x, y = variable(_FIRST), variable(_SECOND)
    lemma = for_all(_FIRST, compare(x, ">=", 0), for_all(_SECOND, compare(y, ">=", 0), means(x, y)))
    claim = means(*(over(body_of(power.args[0]), power.args[0]) for power in powers))
    script.have(for_all(PLACE, functional.contains(POINT), claim) if functional.ends else claim, with_the_lemma)
