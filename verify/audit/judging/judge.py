"""Gives one step its status. This runs in a worker."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from lemmacheck.reports.audit.record import AuditStep, Spelt
from lemmacheck.verify.audit.context.model import Situation
from lemmacheck.verify.audit.judging.asking import written
from lemmacheck.verify.audit.judging.bench import Bench, spelt
from lemmacheck.verify.audit.judging.clearing import Inquiry, Lead, cleared, question_of
from lemmacheck.verify.audit.judging.cores import StepCore
from lemmacheck.verify.audit.judging.memo import Memo
from lemmacheck.verify.audit.judging.orders import up_to_a_constant
from lemmacheck.verify.audit.judging.reading import Reading
from lemmacheck.verify.audit.judging.stretching import derived, stretched
from lemmacheck.verify.audit.judging.suspecting import doubts
from lemmacheck.verify.audit.judging.witnessing import suspected
from lemmacheck.verify.audit.judging.young import misweighted
from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.written.spelling import latex_name
from lemmacheck.verify.trusted.written.tree import SortError, allow_deep_trees, symbols_of

_MOST_TURNS, _MOST_DOUBTS = 8, 3
_UNSETTLED = "The premises that were read are not enough for it."
_PLAUSIBLE = "It held in every example that was tried, but no proof was found."
_VAGUE = "It holds only up to a constant or a term that is not stated."
_EUCLIDEAN = Spelt(text="the norm is Euclidean", latex=r"\text{the norm is Euclidean}")


def _holds_otherwise(reading: Reading) -> bool:
    """Whether it seems to hold under some other reading of its notation."""
    for turn in reading.turns[:_MOST_TURNS]:
        with suppress(FormulaError, SortError):
            other = Reading(reading.situation, turn, is_euclidean=reading.is_euclidean)
            if other.step != reading.step and any(x.is_tested for x in Inquiry(Bench(other), other.step).leads()):
                return True
    return False


def _judged(reading: Reading, seconds: float) -> AuditStep:
    bench = Bench(reading)
    if not reading.orders.isdisjoint(symbol.name for symbol in reading.step.free):
        return up_to_a_constant(reading, seconds) or AuditStep(status="open", reason=_VAGUE)
    search = Inquiry(bench, reading.step)
    if step := cleared(search, Deadline().within(seconds)):
        return step
    for doubt in misweighted(search):
        if (step := suspected(search, doubt, seconds / 2)) and step.status == "suspect":
            return step
    if search.is_plausible:
        return AuditStep(status="open", reason=_PLAUSIBLE)
    unconfirmed = None
    for doubt in islice(doubts(search, Deadline().within(seconds / 3)), _MOST_DOUBTS):
        if not unconfirmed and _holds_otherwise(reading):
            return AuditStep(status="open", reason="It fails as it was read, but seems to hold under another reading.")
        if (step := suspected(search, doubt, seconds / 2)) and step.status == "suspect":
            return step
        unconfirmed = unconfirmed or step
    if unconfirmed:
        return unconfirmed
    claim = written(question_of(bench, Lead(StepCore(reading.step)), is_frugal=False).question)
    return AuditStep(status="open", reason=_UNSETTLED, claim=claim)


def _in_the_authors_names(step: AuditStep, originals: dict[str, str]) -> AuditStep:
    """A claim needs one name for x and another for the sequence x, but a reader does not."""
    if not originals:
        return step
    respelt = originals | {latex_name(name): latex_name(original) for name, original in originals.items()}
    pattern = re.compile("|".join(rf"(?<![A-Za-z\d_\\]){re.escape(name)}(?![A-Za-z\d_])" for name in respelt))

    def renamed(data: Any) -> Any:
        if isinstance(data, dict):
            return {renamed(key): value if key == "claim" else renamed(value) for key, value in data.items()}
        if isinstance(data, list):
            return list(map(renamed, data))
        return pattern.sub(lambda found: respelt[found[0]], data) if isinstance(data, str) else data

    return msgspec.convert(renamed(msgspec.to_builtins(step)), AuditStep)


def _described(step: AuditStep, reading: Reading) -> AuditStep:
    step.understood = spelt(reading.step.term)
    step.core = None if step.core == step.understood else step.core
    shown = {word for each in (step.understood, *step.premises) for word in re.findall(r"\w+", each.text)}
    step.names = {name: latex for name, latex in reading.spellings.items() if name in shown} | step.names
    return _in_the_authors_names(step, reading.originals)


def _in_either_norm(reading: Reading, judging: Callable[[Reading], AuditStep | None]) -> AuditStep | None:
    """Nothing is known of an unknown norm, but the Euclidean one is an example of it."""
    step = judging(reading)
    if (not step or step.status == "open") and reading.has_one_norm:
        euclidean = Reading(reading.situation, is_euclidean=True)
        if (other := judging(euclidean)) and other.status != "open":
            other.status = "suspect" if other.status == "suspect" else "conditional"
            other.conditions.append(_EUCLIDEAN)
            return _described(other, euclidean)
    return step and _described(step, reading)


def _settled(reading: Reading, seconds: float) -> AuditStep:
    step = _in_either_norm(reading, partial(_judged, seconds=seconds)) or AuditStep(status="open")
    if step.reason in (_UNSETTLED, _PLAUSIBLE):
        with suppress(OutOfTime):
            last_try = partial(stretched, seconds=seconds, is_plausible=step.reason == _PLAUSIBLE)
            return _in_either_norm(reading, last_try) or step
    return step


def _defined_or_derived(reading: Reading, seconds: float) -> AuditStep:
    step = None
    with suppress(OutOfTime, SortError), interrupted_at(Deadline().within(seconds)):
        step = derived(reading, seconds / 2)
    return _described(step or AuditStep(status="definition"), reading)


def _guarded(reading: Reading, seconds: float) -> AuditStep:
    try:
        with interrupted_at(Deadline().within(4 * seconds)):
            return _settled(reading, seconds)
    except OutOfTime:
        return _described(AuditStep(status="open", reason="The time ran out."), reading)
    except SortError:
        return _described(
            AuditStep(status="open", reason="The sizes of its vectors and matrices are not clear."), reading
        )


def judge(situation: Situation, seconds: float, folder: Path | None = None) -> AuditStep:
    """`seconds` is the processor's time for a proof, and `folder` is the cache's."""
    allow_deep_trees()
    try:
        reading = Reading(situation)
    except (FormulaError, SortError) as error:
        reason = f"{error.message[:1].upper()}{error.message[1:]}."
        return AuditStep(status="definition") if situation.is_assumed else AuditStep(status="unread", reason=reason)
    if situation.is_assumed:
        return _defined_or_derived(reading, seconds)
    if reading.repeats_an_assumption:
        return _described(AuditStep(status="definition"), reading)
    # An edit changes the surroundings of many steps, and seldom how they are read.
    terms = [reading.step.term, *(premise.condition for premise in reading.premises)]
    key = situation._replace(surroundings=()), list(map(repr, terms)), sorted(map(repr, symbols_of(*terms)))
    memo = Memo(folder, seconds, key)
    return memo.recall() or memo.keep(_guarded(reading, seconds))
