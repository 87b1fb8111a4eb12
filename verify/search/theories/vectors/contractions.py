"""A linear rate, from the contraction of one step. That step is free of powers, so it is much the easier to prove."""

from functools import partial

from lemmacheck.verify.search.theories.functionals.lifting import at_a_point
from lemmacheck.verify.search.theories.functionals.samples import holds_in_examples
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.sums import induction
from lemmacheck.verify.search.theories.sums.indices import ranged_in
from lemmacheck.verify.search.theories.vectors.indices import specialise_at_indices, stretches_in
from lemmacheck.verify.search.theories.vectors.parameters import Parameters
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import for_all, fresh, rewritten
from lemmacheck.verify.trusted.written.operations import FUNCTION_PROPERTIES, all_of, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term, subterms, variable


def _decay(sequent: Sequent) -> tuple[Term, Term] | None:
    """The counter, and the one power in the goal's bound that it drives."""
    goal = sequent.goal
    if goal.op != "<=" or not any(x.sort.sizes and x.inputs for x in goal.args[0].free) or goal.random:
        return None
    for n in induction.counters(sequent)[:1] if not ranged_in(goal) and induction.is_recursive(sequent) else ():
        powers = [x for x in subterms(goal.args[1]) if x.op == "pow" and x.sort == REAL and n.value in x.args[1].free]
        if len(powers) == 1 and n.value not in rewritten(goal.args[1], {powers[0]: powers[0].args[0]}).free:
            return n, powers[0]
    return None


def has_linear_rate(sequent: Sequent) -> bool:
    return _decay(sequent) is not None


def _one_step(prover: Prover, sequent: Sequent) -> Proved | None:
    """With the next state written out, so that it is a claim about the present one."""
    script = Script(prover, sequent)
    specialise_at_indices(script, stretches_in(sequent, [sequent.goal]))
    later = {*subterms(sequent.goal.args[0])} - {*subterms(sequent.goal.args[1])}
    for fact in script.sequent.facts:
        for state in (x for x in later if fact.op == "==" and sequent.normal(x) is sequent.normal(fact.args[0])):
            if any(part.sort.kind == "matrix" for part in subterms(fact)) and script.rewrite({state: fact.args[1]}):
                script.add(Without((fact, *(x for x in sequent.facts if x.op == "forall" and state.value in x.free))))
    return script.finish()


def by_contraction(prover: Prover, sequent: Sequent) -> Proved | None:
    """error(n) <= q^n*start + floor, if each step takes the error's excess over the floor down by the factor q."""
    if (decay := _decay(sequent)) is None:
        return None
    script, (error, bound), (n, power) = Script(prover, sequent), sequent.goal.args, decay
    k = variable(fresh("k", sequent.symbols))
    pace = sequent.normal(minus(rewritten(power.args[1], {n: total([n, 1])}), power.args[1]))
    start = sequent.normal(make("div", make("neg", rewritten(power.args[1], {n: ZERO})), pace))
    if pace.op != "num" or pace.value not in (1, 2) or start.op != "num":
        return None
    rate = power.args[0] if pace is ONE else make("pow", power.args[0], pace)
    parameters = Parameters(sequent.normaliser, ())
    drift = parameters.coefficient(times(minus(ONE, rate), rewritten(bound, {power: ZERO})))
    now, after = (rewritten(error, {n: place}) for place in (k, total([k, 1])))
    step = compare(after, "<=", total([times(rate, now), *[parameters.term(drift, is_oriented=False)] * bool(drift)]))
    steps = for_all(k.value, all_of(make("integer", k), compare(start, "<=", k), compare(k, "<=", minus(n, 1))), step)
    way = at_a_point(prover, partial(_one_step, prover))
    if not (holds_in_examples(prover, sequent, steps) and script.have(steps, way)):
        return None
    script.have(compare(0, "<=", rate), prover.fully)
    spent = (x for x in sequent.facts if x.op in ("forall", "psd", "pd", *FUNCTION_PROPERTIES))
    script.add(Without(tuple(spent)))
    statement = rewritten(sequent.goal, {n: induction.K})
    return script.finish(lambda rest: induction.induced(prover, rest, n, statement, start))
