"""Makes a suspect of a suspicion, by having the kernel confirm a counterexample and try the repair."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from lemmacheck.reports.audit.record import AuditStep, Repair, StatedPremise
from lemmacheck.verify.audit.judging.asking import Question, asked, with_a_free_vector, with_opaque_leaves
from lemmacheck.verify.audit.judging.bench import Bench, spelt, stated
from lemmacheck.verify.audit.judging.clearing import Candidate, Inquiry, attempts, cleared, question_of
from lemmacheck.verify.audit.judging.edits import Edit
from lemmacheck.verify.audit.judging.forms import StepAssertion
from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.trusted.written.printing import brief, to_text

UNCONFIRMED = "It seems to fail, but no counterexample was confirmed."


class Suspicion(NamedTuple):
    candidate: Candidate
    reason: str
    edit: Edit | None = None
    needs_proof: bool = False  # of its repair
    is_of_the_whole: bool = False  # whether the edit is of the whole step, which may still need more than was read
    compare: StatedPremise | None = None
    shares_a_slip: bool = False  # with the step before


def _words(edit: Edit) -> str:
    if edit.kind == "relation":
        return f"The sign should be {edit.edited.sign}."
    return f"On the {'left' if edit.is_left else 'right'}, {brief(edit.old)} should be {brief(edit.new)}."


def _repair(bench: Bench, doubt: Suspicion, edit: Edit, seconds: float) -> Repair | None:
    """None if the kernel finds fault with it."""
    if doubt.is_of_the_whole:
        search = Inquiry(bench, edit.edited)
        is_proved = cleared(search, Deadline().within(seconds)) is not None
        is_tested = is_proved or search.is_plausible
        return Repair(words=_words(edit), step=spelt(edit.edited.term), is_proved=is_proved, is_tested=is_tested)
    verdict = "unknown"
    for step in attempts(bench, doubt.candidate.lead(edit.edited), Deadline().within(seconds)):
        if (verdict := step.claim.verdict if step.claim else verdict) == "proved":
            break
    is_sound = verdict not in ("refuted", "ill-posed")
    return Repair(words=_words(edit), step=spelt(edit.edited.term), is_proved=verdict == "proved") if is_sound else None


def _forms(question: Question, unneeded: Collection[str]) -> Iterator[Question]:
    """For a counterexample, a variable may stand only for a term that can have any value."""
    # A sign at every argument makes examples scarce.
    plainer = question._replace(givens=tuple(given for given in question.givens if to_text(given) not in unneeded))
    yield from filter(None, (plainer, with_a_free_vector(plainer)))
    general = with_opaque_leaves(question)
    if general and all(term.op == "apply" for _, term in general.names):
        yield general


def suspected(search: Inquiry, doubt: Suspicion, seconds: float) -> AuditStep | None:
    """It stays open unless the kernel confirms a counterexample."""
    bench, lead = search.bench, doubt.candidate.lead()
    repair = doubt.edit and _repair(bench, doubt, doubt.edit, seconds)
    if (doubt.edit and not repair) or (doubt.needs_proof and not (repair and repair.is_proved)):
        return None
    question, uses, conditions, _ = question_of(bench, lead, is_frugal=False)
    left, right = question.show.args
    question = question._replace(show=StepAssertion(left, lead.core.assertion.sign, right).weak)
    for form in _forms(question, [to_text(each) for each in conditions if each.op == "forall"]):
        if (answer := asked(form, seconds)).result and answer.claim.verdict == "refuted":
            return AuditStep(
                status="suspect",
                reason=doubt.reason,
                core=spelt(lead.core.assertion.term),
                names=answer.claim.names,
                premises=stated(uses),
                claim=answer.claim,
                witness=answer.result.witness,
                sides=answer.sides,
                repair=repair,
                compare=doubt.compare,
                shares_a_slip=doubt.shares_a_slip,
            )
    return AuditStep(status="open", reason=f"{UNCONFIRMED} {repair.words if repair else doubt.reason}")
