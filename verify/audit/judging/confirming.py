"""Has the kernel check that a step follows from its core, so that no stripping or substitution is taken on trust.

The whole step is posed as an ordinary claim that `uses` the core's. Only the deduction is found in a special way."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import ctx

from lemmacheck.reports.audit.record import KernelClaim, Spelt
from lemmacheck.verify.audit.judging.asking import HOLDS, Question, task_of, with_chance, written
from lemmacheck.verify.audit.judging.bench import Bench, spelt
from lemmacheck.verify.audit.judging.conditions import by_form
from lemmacheck.verify.audit.judging.cores import StepCore, Stripping
from lemmacheck.verify.audit.judging.forms import Opened, closed
from lemmacheck.verify.audit.judging.retracing import Retracing
from lemmacheck.verify.audit.judging.rewriting import PremiseUse
from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.search.theories.prover import Prover
from lemmacheck.verify.search.theories.schedule import SCHEDULE
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.strategy import SortedSolver
from lemmacheck.verify.trusted.claims.sorted_problem import sorted_problem
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedDerivation, conclude_sorted
from lemmacheck.verify.trusted.theories.deduction import Deduction, sequent_of
from lemmacheck.verify.trusted.theories.definedness import may_not_exist
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.theories.reductions import GivensMet, givens_alone
from lemmacheck.verify.trusted.theories.sequent import Sequent, asks_the_kernel
from lemmacheck.verify.trusted.written.binding import for_all, opened, rebuilt
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import RELATIONS, all_of, conjuncts, make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import ZERO, Term, subterms

_DEDUCTION_SECONDS, _VALUE_SECONDS, _EXAMPLE_SECONDS, _CLASH_SECONDS = 1.0, 0.15, 0.3, 0.25
_NO_CLASH = Spelt(text="the premises do not clash", latex=r"\text{the premises do not clash}")


def _closed(given: Term, core: StepCore) -> Term:
    """For all values of the variables that were bound in the step."""
    around = (
        Opened(x, all_of(*(each for each in core.within if x in each.free and each.free.isdisjoint(core.opened[k:]))))
        for k, x in enumerate(core.opened, 1)
    )
    return closed(given, around)


def _as_a_given(need: Term) -> Term:
    """The plainest condition that meets the need. A claim says that a term exists by saying that it has a value."""
    if need.op == "forall":
        x, (guard, body) = opened(*need.args)
        return for_all(x, guard, inner) if x in (inner := _as_a_given(body)).free else inner
    if need.op in ("<", "<=") and need.args[0].op == "neg" and need.args[1] is ZERO:
        return chain(need.args[0].args[0], need.op.replace("<", ">"), ZERO)
    if need.op == "or" and need.args:
        return _as_a_given(need.args[0])
    return make("real", *need.args) if need.op == "finite" else rebuilt(need, list(map(_as_a_given, need.args)))


def _unproved(script: Script, needs: Sequence[Term]) -> list[Term]:
    """As givens. Each need is added to the script, or else that given is, so that it can serve the later ones."""
    found = []
    for need in (need for need in needs if not asks_the_kernel(need) and need not in script.sequent.facts):
        with suppress(OutOfTime), script.prover.solver.within(_VALUE_SECONDS):
            script.have(need)
        if not script.sequent.has(need):
            found += [each for each in conjuncts(_as_a_given(need)) if not script.sequent.has(plain(each))]
            script.sequent = script.sequent.adding(*map(plain, found))
    return list(dict.fromkeys(found))


def _needs(core: StepCore, sequent: Sequent) -> list[Term]:
    """The signs that the stripping needs, that the step's terms have values, and that those of the premises do."""
    later = [*(stage.assertion for stage in core.trail), core.assertion][1:]
    sides = (x for stage, after in zip(core.trail, later, strict=True) if stage.instances for x in after[::2])
    totals = (x for x in subterms(*map(plain, sides)) if may_not_exist(x) and not x.loose and x.op != "diff")
    general = [plain(_closed(each, core)) for each in (*core.needs, *(make("finite", x) for x in totals))]
    return [*general[: len(core.needs)], *conjuncts(sequent.goal)[:-1], *general[len(core.needs) :]]


def _verdict(problem: SortedProblem, script: Script, retracing: Retracing) -> str:
    solver, proof, example = script.prover.solver, None, None
    with suppress(OutOfTime), solver.within(_DEDUCTION_SECONDS):
        shown = conjuncts(script.sequent.goal)[-1:]
        proof = script.finish() if all(script.have(each, retracing.proof) for each in shown) else None
    if proof is None:
        return "unknown"
    with suppress(OutOfTime), solver.within(_EXAMPLE_SECONDS):
        example = SortedSolver(solver).example(problem, 0)
    with suppress(OutOfTime), solver.within(_CLASH_SECONDS):
        if not example and SortedSolver(solver).holds(givens_alone(problem), 0):
            return "ill-posed"
    evidence = SortedDerivation(Deduction(proof.inferences), tuple(leaf.evidence for leaf in proof.leaves))
    with_example = example and SortedDerivation(GivensMet(), (example.evidence, evidence))
    return conclude_sorted(problem, with_example or evidence).status


class Confirmation(NamedTuple):
    claim: KernelClaim
    uses: Sequence[PremiseUse] = ()  # further ranges from the text
    conditions: Sequence[Spelt] = ()


def _deduced(bench: Bench, whole: Question, lemma: Question, core: StepCore, goal: Term | None) -> Confirmation:
    prover, lemmas = Prover(new_solver(0, math.inf), SCHEDULE, 0), {"core": task_of(written(lemma))}

    def posed(*more: Term) -> tuple[KernelClaim, SortedProblem, Script]:
        claim = written(whole._replace(givens=(*whole.givens, *more)))
        return claim, (problem := sorted_problem(task_of(claim), lemmas)), Script(prover, sequent_of(problem))

    claim, problem, script = posed()
    uses, assumed = list[PremiseUse](), _unproved(script, _needs(core, script.sequent))
    if assumed:
        uses = [use for use in bench.standing(assumed, core.opened) if use.premise.is_range]
        ranges, start = [use.instance for use in uses], sequent_of(problem)
        assumed = _unproved(Script(prover, start.adding(*map(plain, ranges))), _needs(core, start))
        claim, problem, script = posed(*ranges, *assumed)
    trail = (*core.trail, Stripping(core.assertion)) if goal else core.trail
    if bench.many.meeting(
        each for each in assumed if each.op in (*RELATIONS, "chain") and bench.many.can_try(each)
    ).any():
        random = {symbol.name for symbol in problem.symbols if symbol.random}
        names = {name: with_chance(term, random) for name, term in lemma.names}
        claim.verdict = _verdict(problem, script, Retracing(prover, trail, goal or core.assertion.term, names))
    return Confirmation(claim, uses, [*map(spelt, assumed), *[_NO_CLASH] * (claim.verdict == HOLDS)])


def confirmed(bench: Bench, core: StepCore, goal: Term | None, givens: Sequence[Term], lemma: Question) -> Confirmation:
    """The `lemma` is proved. It shows the core's assertion, or else the `goal` about its events."""
    step = (core.trail[0] if core.trail else core).assertion.term
    kept = [_closed(given, core) for given in givens if given not in core.within]
    whole = Question(step, (*kept, *by_form(bench.few, [step, *kept])))
    found = Confirmation(written(whole))
    # As in `asked`, a method that breaks down must cost only this attempt.
    with suppress(Exception), ctx.workprec(SEARCH_BITS):
        found = _deduced(bench, whole, lemma, core, goal)
    return found
