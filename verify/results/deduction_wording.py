"""Conclusions about claims with sorts, in a referee's words."""

from collections.abc import Iterator
from itertools import islice

from lemmacheck.verify.search.proposals import Proposal
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.theories import logic
from lemmacheck.verify.trusted.theories.deduction import Deduction, sequent_of, walk
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.theories.reductions import GivensClash, Pick
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.theories.theorems import Apply, rows
from lemmacheck.verify.trusted.verdict import shown_as_text, why_no_value_serves
from lemmacheck.verify.trusted.written.printing import brief

_LONGEST_ARGUMENT, _LONGEST_FORMULA = 60, 160


def why_unknown(problem: SortedProblem, progress: Proposal, seconds: float) -> str:
    stop = f"Not decided within {seconds:g} s." if progress.timed_out else "Every method was tried."
    if problem.unknowns:
        names = " and ".join(unknown.name.name for unknown in problem.unknowns)
        return f"{stop} No value of {names} was proved to serve, and no family of examples defeats them all."
    if "true" in progress.shown:
        return f"{stop} It follows from the givens, but no example was found that meets them."
    if not progress.tried:
        return f"{stop} No example that meets the givens was found, and no proof."
    return f"{stop} It held in each of {progress.tried:,} small examples, but no proof was found."


def _deduction_in(found: SortedConclusion) -> SortedConclusion:
    last = found.parts[-1] if found.parts else None
    return _deduction_in(last) if isinstance(last, SortedConclusion) else found


def _theorems(deduction: Deduction) -> list[str]:
    used = (step for step in deduction.inferences if isinstance(step, Apply))
    return list(dict.fromkeys(name for step in used for name in step.trusted()))


def reason(found: SortedConclusion) -> str:
    ground = found.ground
    if isinstance(ground, Example):
        if found.problem.unknowns:
            return why_no_value_serves(found)
        where = f" for {shown_as_text(found.witness)}" if found.witness else ""
        return f"It is {'false' if found.status == 'refuted' else 'undefined'}{where}."
    if isinstance(ground, GivensClash):
        return "The givens contradict each other."
    values = ", ".join(f"{name.name} = {brief(value)}" for name, value in found.chosen.items())
    deduction = _deduction_in(found).ground
    named = _theorems(deduction) if isinstance(deduction, Deduction) else []
    means = f", using {'; '.join(named)}" if named else ""
    return f"It holds with {values}. " * isinstance(ground, Pick) + f"Proved by a reduction to scalar claims{means}."


def _sentence(sequent: Sequent, step: Inference, premises: list[Sequent]) -> str:
    added = [fact for fact in premises[-1].facts if fact not in sequent.facts] if premises else []
    new = " and ".join(brief(fact, _LONGEST_FORMULA) for fact in added if fact.op != "finite")
    match step:
        case Apply() if new:
            return f"By the lemma {step.name}: {new}." if step.is_lemma else f"As {rows()[step.name].says}: {new}."
        case logic.Specialise() if new:
            return f"At {brief(step.value)}, what holds for all values gives {new}."
        case logic.Have():
            return f"First, {brief(step.claim, _LONGEST_FORMULA)}."
        case logic.Either():
            return f"Take the cases in which {brief(step.condition, _LONGEST_FORMULA)} holds and fails."
        case logic.Inductive():
            return f"By induction on {step.name}: {new}."
        case logic.Generic():
            return f"Fix any {step.name}" + (f" with {new}." if new else ".")
    return ""


def _lines(found: SortedConclusion) -> Iterator[str]:
    if isinstance(found.ground, Deduction):
        for sequent, step, premises in walk(sequent_of(found.problem), found.ground.inferences):
            if sentence := _sentence(sequent, step, [each for each in premises if isinstance(each, Sequent)]):
                yield sentence
        yield "What is left is a claim about finitely many real numbers, which the kernel proves."


def argument(found: SortedConclusion) -> list[str]:
    told = list(islice(_lines(_deduction_in(found)), _LONGEST_ARGUMENT + 1))
    return told if len(told) <= _LONGEST_ARGUMENT else [*told[:-1], "(The certificate has the rest.)"]
