"""Looks for the premises and side conditions under which a step holds, and has the kernel prove it from those."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

from lemmacheck.reports.audit.record import AuditStep
from lemmacheck.verify.audit.judging.asking import (
    HOLDS,
    Question,
    asked,
    shown,
    with_opaque_leaves,
    with_shared_parts_named,
    without_chance,
)
from lemmacheck.verify.audit.judging.bench import Bench, spelt, stated
from lemmacheck.verify.audit.judging.conditions import (
    ENOUGH,
    by_form,
    domain_conditions,
    is_evident,
    rescue,
    settles_an_event,
    unstated_signs,
    usual_conditions,
    without_weaker,
)
from lemmacheck.verify.audit.judging.confirming import Confirmation, confirmed
from lemmacheck.verify.audit.judging.cores import StepCore, cores_of, distinct_cores, event_implication
from lemmacheck.verify.audit.judging.forms import StepAssertion, leaves, named_parts
from lemmacheck.verify.audit.judging.premises import UNSTATED, Premise
from lemmacheck.verify.audit.judging.rewriting import PremiseUse, Variant, strangers, variants_of
from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.trusted.written.binding import at
from lemmacheck.verify.trusted.written.operations import FUNCTION_PROPERTIES, RELATIONS
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import Term, symbols_of

_MOST_LEADS, _MOST_VARIANTS, _MOST_NEAR = 4, 3, 5
_LEAST_SECONDS, _FIRST_TRY_SECONDS = 0.1, 0.35
_PROOFS = ("proved", HOLDS)


class Lead(NamedTuple):
    """A core that holds in the examples, with the premises that were put into it or that it leans on."""

    core: StepCore
    uses: Sequence[PremiseUse] = ()
    provisos: tuple[Term, ...] = ()
    goal: Term | None = None  # if it is not the core's assertion
    is_tested: bool = True  # or else no example meets its premises

    @property
    def givens(self) -> list[Term]:
        return [*(use.instance for use in self.uses if not use.is_substituted), *self.provisos]

    @property
    def bounds(self) -> list[Term]:
        """Those of the givens that an example may meet by chance."""
        return [
            *(use.instance for use in self.uses if not (use.premise.is_equation or use.is_substituted)),
            *self.provisos,
        ]


class Candidate(NamedTuple):
    """A core of the step, and what it becomes when some premises are put in."""

    base: StepCore
    variant: Variant

    def lead(self, assertion: StepAssertion | None = None) -> Lead:
        """For the core, or for an edited form of it."""
        return Lead(*self.variant.claimed(self.base._replace(assertion=assertion or self.base.assertion)))


def bases_of(assertion: StepAssertion) -> list[StepCore]:
    """The least of a step that is enough, and the least that is the same as it."""
    cores = list(cores_of(StepCore(assertion)))
    same = [core for core in cores if core.is_equivalent][-1]
    return [cores[-1], same] if same is not cores[-1] else [same]


def _leaves_of(assertion: StepAssertion) -> frozenset[Term]:
    return frozenset(map(plain, leaves(assertion.left, assertion.right)))


def lead_of(bench: Bench, candidate: Candidate) -> Lead | None:
    base, variant = candidate
    if base.assertion.is_equation and not variant.is_exact:
        return None
    if not any(map(bench.always, distinct_cores(base._replace(assertion=variant.assertion)))):
        return None
    lead = candidate.lead()
    if any(use.premise.is_equation and not use.is_substituted for use in lead.uses):
        # No example meets an equation by chance, so the variant must speak for the step.
        return lead._replace(is_tested=variant.is_exact)
    for core in distinct_cores(lead.core):
        tally = bench.tally(bench.widest(core.assertion.term), core, givens=lead.bounds)
        if not tally.share_failing and (tally.holds or core.losses == base.losses):
            return lead._replace(core=core, is_tested=tally.holds)
    return None


class Inquiry:
    """The variants of one step, made as they are needed and kept for whoever asks next."""

    def __init__(self, bench: Bench, assertion: StepAssertion) -> None:
        self.bench, self.assertion, self.bases = bench, assertion, bases_of(assertion)
        self.tried: list[Candidate] = []
        self.is_plausible = False  # whether it held in all the examples for some lead that the kernel did not refute

    def _leads(self) -> Iterator[Lead]:
        cores = list(cores_of(StepCore(self.assertion)))
        holding = list(filter(self.bench.always, distinct_cores(cores[0])))
        yield from map(Lead, holding[:1])
        for core in cores:
            if (implied := event_implication(core.assertion)) and self.bench.always(core, implied):
                yield Lead(core, goal=implied)
        yield from (Lead(core) for core in holding[1:] if core in self.bases)
        loose: list[tuple[int, Lead]] = []
        for base in self.bases:
            for variant in variants_of(base.assertion, self.bench.rewriters_for(base)):
                self.tried.append(candidate := Candidate(base, variant))
                if variant.rewriters and (found := lead_of(self.bench, candidate)):
                    if self.bench.always(base, variant.assertion.equation):
                        yield found
                    elif not holding:
                        loose.append((strangers(variant.assertion)[0], found))
        # Premises that leave nothing of the step are surely the right ones, and others may hold by chance.
        yield from (lead for _, lead in sorted(loose, key=lambda pair: pair[0]))

    def _implications(self) -> Iterator[Lead]:
        """From one or two near premises that hold all the leaves of the step, as when it rearranges them."""
        bench, core = self.bench, self.bases[-1]
        own, near = _leaves_of(core.assertion), []
        for premise in bench.premises:
            if premise.assertion and not premise.is_range and own & _leaves_of(premise.assertion):
                near.append(premise)
        for chosen in (*combinations(near[:_MOST_NEAR], 1), *combinations(near[:_MOST_NEAR], 2)):
            covered = frozenset[Term]().union(*(_leaves_of(x.assertion) for x in chosen if x.assertion))
            lead = Lead(core, [PremiseUse(each, each.condition, False) for each in chosen])
            if any(leaf.op != "var" for leaf in own - covered) or (core.assertion.is_equation and lead.bounds):
                continue
            if len(lead.bounds) == len(chosen):
                yield from [lead] if bench.always(core, givens=lead.bounds) else []
            elif not chosen[1:] and own == covered:
                yield lead._replace(is_tested=False)

    def leads(self) -> Iterator[Lead]:
        yield from self._leads()
        yield from self._implications()

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Once the leads have run out: the cores themselves, and the variants whose sides are most alike."""
        found: list[Candidate] = []
        for base in self.bases:
            own = [x for x in self.tried if x.base is base and (x.variant.is_exact or not base.assertion.is_equation)]
            ranked = sorted(own, key=lambda x: (*strangers(x.variant.assertion), len(x.variant.rewriters)))
            found += dict.fromkeys([*own[:1], *ranked[:_MOST_VARIANTS]])
        return found

    def rescued(self, candidate: Candidate, most: int) -> Lead | None:
        lead, variant = candidate.lead(), candidate.variant
        goal = variant.assertion.weak if variant.is_exact else lead.core.assertion.weak
        trials = self.bench.widest(goal)
        given = self.bench.admitted(trials, lead.core, [*lead.bounds, *lead.core.needs]) & trials.is_positive
        found = rescue(trials, goal, given, is_equation=self.assertion.is_equation, most=most)
        return found and lead._replace(provisos=found.terms)


class Stance(NamedTuple):
    question: Question
    uses: list[PremiseUse]  # the premises that it takes from the text
    conditions: list[Term]  # that it adds
    givens: tuple[Term, ...]  # all of them, with the equations that were put in


def _at_hand(trait: Term, goal: Term) -> list[Term]:
    """A trait of each function of a family, for those members that the goal names."""
    if trait.op != "forall" or (body := trait.args[1].args[0]).op not in FUNCTION_PROPERTIES:
        return [trait]
    places = {x.args[0]: None for x in named_parts(goal) if x.args[1:] and x.value in body.args[0].free}
    is_closed = places and not any(x.loose or x.sort != trait.args[1].value.sort for x in places)
    return [at(trait.args[1], x) for x in places] if is_closed else [trait]


def _binding(standing: list[PremiseUse], terms: Sequence[Term]) -> list[PremiseUse]:
    """Without the ranges that some value of a name which stands nowhere else can meet."""
    for use in standing:
        others = symbols_of(*terms, *(each.instance for each in standing if each.instance is not use.instance))
        if use.premise.is_range and not use.instance.free <= others:
            return _binding([each for each in standing if each is not use], terms)
    return standing


def question_of(bench: Bench, lead: Lead, *, is_frugal: bool, is_generous: bool = False) -> Stance:
    """A frugal one has the fewest conditions that the examples allow. A generous one has all that may help."""
    core, goal, weak = lead.core, lead.goal or lead.core.assertion.term, lead.goal or lead.core.assertion.weak
    needs = [need for need in core.needs if not is_evident(need)]
    standing = bench.standing([goal, *lead.givens, *needs], core.opened)
    if is_frugal and lead.givens == lead.bounds:
        standing = bench.needed(standing, [*core.within, *lead.bounds], weak, needs)
    standing = _binding(standing, [goal, *lead.givens, *needs, *core.within])
    cases = [each for use in (*lead.uses, *standing) for each in use.provided]
    open_cases = (x for x in bench.premises if plain(x.condition) in cases and not x.provided)
    standing += [PremiseUse(x, x.condition, False) for x in open_cases if all(use.premise != x for use in standing)]
    givens = [*core.within, *(x for use in standing for x in _at_hand(use.instance, goal)), *lead.givens]
    trials = bench.widest(goal)
    given = bench.admitted(trials, core, lead.bounds)
    given = given if given.sum() >= ENOUGH else bench.admitted(trials, core, lead.provisos)
    needs = [need for need in needs if (trials.margins(need)[given] <= 0).any()]
    usual = usual_conditions(trials, weak, given, [*lead.givens, *needs], needs, is_frugal=is_frugal)
    if is_generous:
        # The examples of a costly goal are all positive, and a need may have hidden a sign.
        usual += unstated_signs(bench.many, [goal], bench.admitted(bench.many, core, lead.provisos))
        usual += domain_conditions(trials, [goal, *lead.givens], bench.admitted(trials, core, lead.provisos))
    conditions = without_weaker([*cases, *usual, *lead.provisos], [x for x in givens if x not in lead.provisos])
    known = by_form(trials, [goal, *givens, *conditions])
    question = Question(goal, (*givens, *known, *conditions))
    everything = (*question.givens, *(use.instance for use in lead.uses if use.is_substituted))
    return Stance(without_chance(question), [*lead.uses, *standing], conditions, everything)


def _seems_true(bench: Bench, question: Question) -> bool:
    if any(given.op == "==" or given.value == ("==",) for given in question.givens):
        return True
    trials = bench.widest(question.show)
    met = trials.meeting(given for given in question.givens if given.op in (*RELATIONS, "chain"))
    is_signed = any(given.op == "forall" for given in question.givens)
    return bool((trials.margins(question.show)[met & (trials.is_positive | (not is_signed))] >= 0).all())


def _forms(bench: Bench, question: Question) -> Iterator[Question]:
    """A more general one comes first, if it seems true, since the less a claim holds the quicker it is to prove."""
    general = (form(question) for form in (with_opaque_leaves, with_shared_parts_named))
    yield from islice((each for each in general if each and _seems_true(bench, each)), 1)
    yield question


def _reported(lead: Lead, stance: Stance, found: Confirmation) -> AuditStep:
    uses = [*stance.uses, *found.uses]
    doubtful = dict.fromkeys(use.instance for use in uses if use.premise.is_doubtful)
    conditions = [*map(spelt, (*doubtful, *stance.conditions)), *found.conditions]
    return AuditStep(
        status="open" if found.claim.verdict not in _PROOFS else "conditional" if conditions else "proved",
        core=spelt(lead.goal or lead.core.assertion.term),
        premises=stated(use for use in uses if use.premise.fact != UNSTATED),
        conditions=conditions,
        claim=found.claim,
    )


def _whole(bench: Bench, lead: Lead, stance: Stance, form: Question, seconds: float) -> Confirmation:
    is_stripped = bool(lead.core.trail or lead.goal)
    claim = shown(form, seconds, needs_example=not is_stripped)
    if claim.verdict not in _PROOFS or (claim.verdict == "proved" and not is_stripped and not form.names):
        return Confirmation(claim)
    found = confirmed(bench, lead.core, lead.goal, stance.givens, form)
    found.claim.lemma = claim
    return found


def attempts(bench: Bench, lead: Lead, deadline: Deadline, *, is_whole: bool = False) -> Iterator[AuditStep]:
    """First with the fewest conditions. Each is an open step with its claim, until one is proved.

    That is the lead's core, or else the whole step, which the kernel must then deduce from the core."""
    for is_frugal in (True, False):
        stance = question_of(bench, lead, is_frugal=is_frugal, is_generous=not is_frugal)
        if settles_an_event(bench.few, lead.core.assertion.term, stance.conditions):
            return
        for form in _forms(bench, stance.question):
            if deadline.left < _LEAST_SECONDS:
                return
            is_last = form is stance.question
            seconds = min(_FIRST_TRY_SECONDS, deadline.left / 2) if is_frugal else (0.5 + is_last / 4) * deadline.left
            found = _whole(bench, lead, stance, form, seconds) if is_whole else Confirmation(asked(form, seconds).claim)
            yield _reported(lead, stance, found)
            if is_frugal and found.claim.verdict == "unknown" and not found.claim.lemma:
                break


def proof_of(bench: Bench, lead: Lead, deadline: Deadline) -> tuple[AuditStep | None, str]:
    """The step if it is cleared, and the kernel's last verdict."""
    verdict = "unknown"
    for step in attempts(bench, lead, deadline, is_whole=True):
        if step.status != "open":
            return step, "proved"
        verdict = step.claim.verdict if step.claim and not step.claim.names else "unknown"
    return None, verdict


def cleared(search: Inquiry, deadline: Deadline) -> AuditStep | None:
    """A lead that only adds premises to one that has failed is passed over."""
    failed = list[set[Premise]]()
    for lead in search.leads():
        premises = {use.premise for use in lead.uses}
        if premises and any(used < premises and bool(used) for used in failed):
            continue
        step, verdict = proof_of(search.bench, lead, deadline)
        if step:
            return step
        search.is_plausible |= lead.is_tested and verdict != "refuted"
        failed.append(premises)
        if len(failed) >= _MOST_LEADS or deadline.left < _LEAST_SECONDS:
            break
    return None
