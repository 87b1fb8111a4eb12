"""Looks for the premises and side conditions under which a step holds, and has the kernel prove it from those."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from lemmacheck.reports.audit.record import Step
from lemmacheck.verify.audit.judging.asking import Answer, Question, asked, with_opaque_leaves, without_chance
from lemmacheck.verify.audit.judging.bench import Bench, spelt, stated
from lemmacheck.verify.audit.judging.conditions import by_form, rescue, usual_conditions
from lemmacheck.verify.audit.judging.cores import Core, cores_of, event_implication
from lemmacheck.verify.audit.judging.forms import Assertion
from lemmacheck.verify.audit.judging.rewriting import Use, Variant, variants_of
from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.tree import Term

_MOST_LEADS = 3
_LEAST_SECONDS = 0.1


class Lead(NamedTuple):
    """A core that holds in the examples, with the premises that were put into it or that it leans on."""

    core: Core
    uses: Sequence[Use] = ()
    provisos: tuple[Term, ...] = ()
    goal: Term | None = None  # if it is not the core's assertion

    @property
    def givens(self) -> list[Term]:
        return [*(use.instance for use in self.uses if not use.is_substituted), *self.provisos]


def bases_of(assertion: Assertion) -> list[Core]:
    """The least of a step that is enough, and the least that is the same as it."""
    cores = list(cores_of(Core(assertion)))
    same = [core for core in cores if core.is_equivalent][-1]
    return [cores[-1], same] if same is not cores[-1] else [same]


def _lead(bench: Bench, base: Core, variant: Variant) -> Lead | None:
    if not any(map(bench.always, reversed(list(cores_of(base._replace(assertion=variant.assertion)))))):
        return None
    if base.assertion.is_equation and not variant.is_exact:
        return None
    claimed, uses = variant.claimed(base.assertion)
    bounds = [use.instance for use in uses if not use.premise.is_equation]
    has_equations = any(use.premise.is_equation and not use.is_substituted for use in uses)
    for core in reversed(list(cores_of(base._replace(assertion=claimed)))):
        # No example meets an equation by chance, so there the tight variant must speak for the step.
        if has_equations and core.is_equivalent == base.is_equivalent:
            return Lead(core, uses)
        if not has_equations and not bench.tally(bench.widest(core.assertion.term), core, givens=bounds).share_failing:
            return Lead(core, uses)
    return None


class Search:
    """The variants of one step, made as they are needed and kept for whoever asks next."""

    def __init__(self, bench: Bench, assertion: Assertion) -> None:
        self.bench, self.assertion, self.bases = bench, assertion, bases_of(assertion)
        self.tried: list[tuple[Core, Variant]] = []
        self.is_plausible = False

    def _plain_leads(self) -> Iterator[Lead]:
        cores = list(cores_of(Core(self.assertion)))
        holding = [core for core in reversed(cores) if self.bench.always(core)]
        yield from map(Lead, holding[:1])
        for core in cores:
            if (implied := event_implication(core.assertion)) and self.bench.always(core, implied):
                yield Lead(core, goal=implied)
        yield from (Lead(core) for core in holding[1:] if core in self.bases)

    def leads(self) -> Iterator[Lead]:
        for lead in self._plain_leads():
            self.is_plausible = True
            yield lead
        for base in self.bases if not self.is_plausible else ():
            for variant in variants_of(base.assertion, self.bench.rewriters):
                self.tried.append((base, variant))
                if variant.rewriters and (found := _lead(self.bench, base, variant)):
                    self.is_plausible = True
                    yield found

    def rescued(self, base: Core, variant: Variant, most: int = 2) -> Lead | None:
        claimed, uses = variant.claimed(base.assertion)
        core = base._replace(assertion=claimed)
        goal = variant.assertion.weak if variant.is_exact else claimed.weak
        bounds = [] if variant.is_exact else [use.instance for use in uses if not use.premise.is_equation]
        trials = self.bench.widest(goal)
        given = self.bench.admitted(trials, core, bounds) & trials.is_positive
        found = rescue(trials, goal, given, is_equation=claimed.is_equation, most=most)
        return found and Lead(core, uses, found.terms)


def question_of(bench: Bench, lead: Lead, *, is_frugal: bool) -> tuple[Question, list[Use], list[Term]]:
    """With the premises that it takes from the text, and the conditions that it adds."""
    core, goal = lead.core, lead.goal or lead.core.assertion.term
    standing = bench.standing([goal, *lead.givens, *core.needs])
    givens = [*core.within, *(use.instance for use in standing), *lead.givens]
    trials = bench.widest(goal)
    checkable = [use.instance for use in lead.uses if not use.premise.is_equation]
    given = bench.admitted(trials, core, [*checkable, *lead.provisos])
    needs = [need for need in core.needs if not _is_evident(bench, need)]
    given = given & trials.meeting(needs)
    conditions = usual_conditions(trials, lead.goal or core.assertion.weak, given, lead.givens, is_frugal=is_frugal)
    conditions = list(dict.fromkeys([*conditions, *lead.provisos, *needs]))
    known = by_form(trials, [goal, *givens, *conditions])
    question = without_chance(Question(goal, (*givens, *known, *conditions)))
    return (
        question,
        [*lead.uses, *standing],
        [each for each in conditions if each not in givens or each in lead.provisos],
    )


def _is_evident(bench: Bench, need: Term) -> bool:
    """Whether its form shows it, or the text states it."""
    part = need.args[0]
    is_even = part.op == "pow" and part.args[1].op == "num" and part.args[1].value == 2
    is_by_form = part.op == "exp" or (need.value == (">=",) and (is_even or part.op in ("norm", "abs", "sqrt", "P")))
    return is_by_form or any(x.condition in (need, chain(part, ">", need.args[1])) for x in bench.ranges)


def _forms(bench: Bench, question: Question) -> Iterator[Question]:
    """The one about numbers alone comes first, if it seems true, since that is the quickest to prove."""
    if general := with_opaque_leaves(question):
        has_equations = any(given.op == "==" or given.value == ("==",) for given in general.givens)
        if has_equations or (bench.many.margins(general.show)[bench.many.meeting(general.givens)] >= 0).all():
            yield general
    yield question


def proof_of(bench: Bench, lead: Lead, deadline: Deadline) -> Step | None:
    asked_already = set[Question]()
    for is_frugal in (True, False):
        question, uses, conditions = question_of(bench, lead, is_frugal=is_frugal)
        verdicts = []
        for form in _forms(bench, question):
            if form not in asked_already and deadline.left > _LEAST_SECONDS:
                asked_already.add(form)
                answer = asked(form, 0.7 * deadline.left)
                if answer.claim.verdict == "proved":
                    return _cleared(lead, answer, uses, conditions)
                verdicts.append(answer.claim.verdict)
        if verdicts[-1:] == ["unknown"]:
            break
    return None


def _cleared(lead: Lead, answer: Answer, uses: list[Use], conditions: list[Term]) -> Step:
    return Step(
        status="conditional" if conditions else "proved",
        core=spelt(lead.goal or lead.core.assertion.term),
        premises=stated(uses),
        conditions=list(map(spelt, conditions)),
        claim=answer.claim,
    )


def cleared(search: Search, deadline: Deadline) -> Step | None:
    proofs = (proof_of(search.bench, lead, deadline) for lead in islice(search.leads(), _MOST_LEADS))
    return next(filter(None, proofs), None)
