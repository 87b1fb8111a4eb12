"""Gives each link of a chain its status. This runs in a worker."""

from contextlib import suppress

from lemmacheck.reports.audit.record import Step
from lemmacheck.verify.audit.context.model import Situation
from lemmacheck.verify.audit.judging.bench import Bench, spelt
from lemmacheck.verify.audit.judging.clearing import Search, cleared, proof_of
from lemmacheck.verify.audit.judging.forms import Assertion
from lemmacheck.verify.audit.judging.premises import Reading, Unreadable
from lemmacheck.verify.audit.judging.suspecting import doubts, likeliest_variants, suspected
from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at
from lemmacheck.verify.trusted.written.tree import allow_deep_trees


def _judged(bench: Bench, assertion: Assertion, seconds: float) -> Step:
    search, deadline = Search(bench, assertion), Deadline().within(seconds)
    if step := cleared(search, deadline):
        return step
    if search.is_plausible:
        return Step(status="open", reason="It held in every example that was tried, but no proof was found.")
    rescues = (search.rescued(*each) for each in likeliest_variants(search))
    rescue = next(filter(None, rescues), None)
    for doubt in doubts(search, Deadline().within(seconds / 2)):
        if not rescue and (step := suspected(search, doubt, seconds / 2)):
            return step
    if rescue and (step := proof_of(bench, rescue, Deadline().within(seconds / 2))):
        return step
    if rescue:
        return Step(status="open", reason=f"It may need {' and '.join(spelt(x).text for x in rescue.provisos)}.")
    return Step(status="open", reason="It does not follow from the premises that were read.")


def judge(situation: Situation, seconds: float) -> list[Step]:
    """`seconds` is the processor's time for the proof of one link."""
    allow_deep_trees()
    reading = Reading(situation)
    bench, steps = Bench(reading), []
    for k, (link, read) in enumerate(zip(situation.links, reading.steps, strict=True)):
        if link.sign in (":=", "=:") or (situation.is_assumed and (k == 0 or link.sign != "=")):
            step = Step(status="definition")
        elif isinstance(read, Unreadable):
            step = Step(status="unread", reason=read.reason)
        else:
            step = Step(status="open", reason="The time ran out.")
            with suppress(OutOfTime), interrupted_at(Deadline().within(4 * seconds)):
                step = _judged(bench, read, seconds)
        if isinstance(read, Assertion):
            step.understood = spelt(read.term)
            step.core = None if step.core == step.understood else step.core
            names = {symbol.name for symbol in read.free}
            step.names = {name: latex for name, latex in reading.spellings.items() if name in names} | step.names
        steps.append(step)
    return steps
