"""The one-line reason for a verdict on a claim with sorts."""

from collections.abc import Iterable

from lemmacheck.verify.results.classical_names import inequality_in
from lemmacheck.verify.results.phrases import formula, listed
from lemmacheck.verify.search.proposals import Proposal
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.theories import logic
from lemmacheck.verify.trusted.theories.calculus import Regular
from lemmacheck.verify.trusted.theories.chance import laws
from lemmacheck.verify.trusted.theories.deduction import Deduction
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.limits import Expanded
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.theories.reductions import GivensClash, Pick
from lemmacheck.verify.trusted.theories.theorems import Apply
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.verdict import why_no_value_serves

POINTWISE = ("positive", "strictly-positive", "zero")  # the rows that pass from each point to a total
_COMPARISON = "a comparison at each point"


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


def deduction_in(found: SortedConclusion) -> SortedConclusion:
    last = found.parts[-1] if found.parts else None
    return deduction_in(last) if isinstance(last, SortedConclusion) else found


def in_calculus(step: Regular | Expanded) -> str:
    """Empty for a step that only shows that an integral exists."""
    if isinstance(step, Expanded):
        return "a series expansion"
    return ("the rules for derivatives" if step.a is step.b else "the fundamental theorem of calculus") * step.is_smooth


def _means(step: object) -> Iterable[str]:
    """What a one-line reason credits an inference with."""
    if isinstance(step, Apply) and step.name.partition("/")[0] in POINTWISE and not step.is_lemma:
        return [_COMPARISON]
    if isinstance(step, Apply | laws.UnderLaws):
        return step.trusted()
    if isinstance(step, logic.Named):
        return [step.name]
    if isinstance(step, logic.Have):
        return [inequality_in(step.claim)]
    if isinstance(step, Regular | Expanded):
        return [in_calculus(step)]
    return ["induction" * isinstance(step, logic.Inductive), "a sum of inequalities" * isinstance(step, WeightedSum)]


def reason(found: SortedConclusion) -> str:
    ground = found.ground
    if isinstance(ground, Example):
        if found.problem.unknowns:
            return why_no_value_serves(found)
        where = " in this example, which meets the givens" * bool(found.witness)
        return f"The statement is {'false' if found.status == 'refuted' else 'undefined'}{where}."
    if isinstance(ground, GivensClash):
        return "The givens contradict each other."
    values = ", ".join(f"{name.name} = {formula(value)}" for name, value in found.chosen.items())
    deduction = deduction_in(found).ground
    steps = deduction.inferences if isinstance(deduction, Deduction) else ()
    names = dict.fromkeys(name for step in steps for name in _means(step) if name)
    if any(isinstance(step, logic.Named) for step in steps):
        names.pop(_COMPARISON, None)
    means = listed(list(names))
    return f"It holds with {values}. " * isinstance(ground, Pick) + f"Proved by {means or 'algebra'}."
