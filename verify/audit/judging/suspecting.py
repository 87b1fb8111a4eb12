"""Decides whether a step that fails as it was read is a slip, or only rests on something that was not read.

Nearly every step of a paper fails without its context, so failing says little. What counts is a coincidence that no
missing premise would explain, above all that one small edit makes the step exact.
"""

from collections.abc import Iterator
from typing import NamedTuple

from lemmacheck.reports.audit.record import Repair, Step
from lemmacheck.verify.audit.judging.asking import Answer, asked, with_opaque_leaves
from lemmacheck.verify.audit.judging.bench import Bench, spelt, stated
from lemmacheck.verify.audit.judging.clearing import Lead, Search, proof_of, question_of
from lemmacheck.verify.audit.judging.cores import Core
from lemmacheck.verify.audit.judging.edits import Edit, edits_of
from lemmacheck.verify.audit.judging.forms import OPPOSITE, Assertion
from lemmacheck.verify.audit.judging.rewriting import Variant, strangers
from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.trusted.written.printing import brief
from lemmacheck.verify.trusted.written.tree import INTEGER

_MOST_VARIANTS = 3
_TIGHT = 0.02
UNCONFIRMED = "It seems to fail, but no counterexample was confirmed."


class Doubt(NamedTuple):
    base: Core
    variant: Variant
    reason: str
    edit: Edit | None = None


def likeliest_variants(search: Search) -> list[tuple[Core, Variant]]:
    found = []
    for base in search.bases:
        own = [
            each for core, each in search.tried if core is base and (each.is_exact or not base.assertion.is_equation)
        ]
        ranked = sorted(own, key=lambda each: (strangers(each.assertion)[0], len(each.rewriters)))
        found += [(base, each) for each in dict.fromkeys([*own[:1], *ranked[:_MOST_VARIANTS]])]
    return found


def _is_explicit(assertion: Assertion) -> bool:
    """Whether it holds no arbitrary function, of which anything might be known."""
    return all(sort == INTEGER for symbol in assertion.free for sort in symbol.inputs)


def _reversal(bench: Bench, base: Core, variant: Variant) -> Doubt | None:
    left, sign, right = base.assertion
    claimed, uses = variant.claimed(base.assertion)
    if sign == "==" or strangers(variant.assertion)[0] or not left.free or not right.free:
        return None
    turned = (variant.assertion if variant.is_exact else claimed)._replace(sign=OPPOSITE[sign])
    bounds = [] if variant.is_exact else [use.instance for use in uses]
    is_tight = variant.is_exact or bench.always(base, variant.assertion.equation)
    if is_tight and bench.always(base, turned.weak, bounds):
        edit = Edit("relation", Assertion(left, OPPOSITE[sign], right), left, left, False)
        return Doubt(base, variant, "The opposite inequality holds.", edit)
    return None


def _near_miss(bench: Bench, base: Core, variant: Variant, deadline: Deadline) -> Doubt | None:
    is_closed = not strangers(variant.assertion)[0]
    loose = None
    for edit in edits_of(base.assertion):
        if deadline.left < 0:
            break
        repaired = variant.replayed(edit.edited)
        if edit.edited.is_trivial or (bench.few.margins(repaired.weak)[bench.admitted(bench.few, base)] < 0).any():
            continue
        if bench.always(base, repaired.equation):
            return Doubt(base, variant, f"One changed {edit.kind} makes it exact.", edit)
        if not loose and is_closed and variant.is_exact and edit.kind in ("sign", "numeral", "exponent"):
            tally = bench.tally(bench.widest(repaired.weak), base, repaired.weak)
            if tally.holds and (tally.margins[tally.margins > 1e-100] < _TIGHT).any():
                loose = Doubt(base, variant, f"One changed {edit.kind} makes it hold, with no room to spare.", edit)
    return loose


def doubts(search: Search, deadline: Deadline) -> Iterator[Doubt]:
    bench = search.bench
    for base, variant in likeliest_variants(search):
        goal = variant.assertion.weak
        if doubt := _reversal(bench, base, variant):
            yield doubt
        if strangers(variant.assertion)[0] > 2 or not bench.tally(bench.widest(goal), base, goal).fails:
            continue
        if doubt := _near_miss(bench, base, variant, deadline):
            yield doubt


def _counterexample(bench: Bench, doubt: Doubt, seconds: float) -> tuple[Answer, Lead] | None:
    claimed, uses = doubt.variant.claimed(doubt.base.assertion)
    lead = Lead(doubt.base._replace(assertion=claimed), uses)
    question = question_of(bench, lead, is_frugal=False)[0]
    question = question._replace(show=Assertion(question.show.args[0], claimed.sign, question.show.args[1]).weak)
    for form in filter(None, (question, with_opaque_leaves(question))):
        if (answer := asked(form, seconds)).claim.verdict == "refuted":
            return answer, lead
    return None


def _words(edit: Edit) -> str:
    if edit.kind == "relation":
        return f"The sign should be {edit.edited.sign}."
    return f"On the {'left' if edit.is_left else 'right'}, {brief(edit.old)} should be {brief(edit.new)}."


def suspected(search: Search, doubt: Doubt, seconds: float) -> Step | None:
    """None unless the kernel confirms a counterexample."""
    bench = search.bench
    if not (found := _counterexample(bench, doubt, seconds)):
        return Step(status="open", reason=f"{UNCONFIRMED} {_words(doubt.edit) if doubt.edit else doubt.reason}")
    answer, lead = found
    _, uses, conditions = question_of(bench, lead, is_frugal=False)
    step = Step(status="suspect", reason=doubt.reason, core=spelt(lead.core.assertion.term), claim=answer.claim)
    step.premises, step.conditions = stated(uses), list(map(spelt, conditions))
    step.witness = answer.result.witness if answer.result else None
    step.names = {name: brief(term, 300) for name, term in answer.question.names}
    if edit := doubt.edit:
        claimed, uses = doubt.variant.claimed(edit.edited)
        proof = proof_of(bench, Lead(doubt.base._replace(assertion=claimed), uses), Deadline().within(seconds))
        step.repair = Repair(words=_words(edit), step=spelt(edit.edited.term), is_proved=proof is not None)
    return step
