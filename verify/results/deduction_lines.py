"""A deduction as the lines of a written proof, which says each fact once and passes over what is routine."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from lemmacheck.verify.results import step_wording
from lemmacheck.verify.results.classical_names import inequality_in
from lemmacheck.verify.results.condition_wording import is_about_existence, range_of, spoken, worth_saying
from lemmacheck.verify.results.deduction_wording import POINTWISE, deduction_in, in_calculus
from lemmacheck.verify.results.phrases import equations, formula, indented
from lemmacheck.verify.results.tidying import tidied
from lemmacheck.verify.results.weighted_sum_wording import weighted_sum_lines
from lemmacheck.verify.search.theories.proof_tree import ProofNode, tree_of
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.theories import logic
from lemmacheck.verify.trusted.theories.calculus import Regular
from lemmacheck.verify.trusted.theories.chance import dependence, laws
from lemmacheck.verify.trusted.theories.deduction import Deduction, sequent_of
from lemmacheck.verify.trusted.theories.limits import Converges, Expanded
from lemmacheck.verify.trusted.theories.scalars import Scalar
from lemmacheck.verify.trusted.theories.theorems import Apply, rows
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.written.binding import at
from lemmacheck.verify.trusted.written.operations import TRUE, compare, conjuncts, total
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import Term, variable

_ABOUT_CHANCE: dict[type, str] = {
    dependence.PullOut: "Taking out what is given",
    dependence.Tower: "By the tower rule",
    dependence.ConditionalSign: "As conditional means keep an inequality",
    dependence.Unaffected: "By independence",
    laws.UnderLaws: "Under the named laws",
    laws.Support: "By its law",
}
_UNSPOKEN = ("size-is-nonnegative", "length", "count")  # rows that a written proof uses without a word
_TOTALLING = {"mean": "Taking means", "sum": "Summing", "series": "Summing"}
_LONGEST_RUN = 8  # of steps of one kind that are all written out
_LOOKING_UP = (logic.InTurn, logic.Generic, logic.Specialise, logic.Without, logic.AlreadyKnown, Scalar)

Said = set[str]  # the facts that lines above have stated and that still hold, as they were printed


def _methods(leaves: Iterable[Conclusion]) -> str:
    """Empty if the ranges of the terms are enough."""
    means = step_wording.methods(step for leaf in leaves for step in leaf.steps)
    return means * (means != step_wording.methods([]))


def _is_routine(node: ProofNode) -> bool:
    """Whether it only looks facts up."""
    inferences, leaves = node.flattened()
    return all(isinstance(step, _LOOKING_UP) for step in inferences) and not _methods(leaves)


def _block(heading: str, node: ProofNode, said: Said) -> Iterator[str]:
    lines = list(_lines(node, set(said))) or [f"Then {spoken([node.sequent.goal])}."]
    yield f"{heading}:"
    yield from indented([lines[0].replace("So", "Then", lines[0].startswith("So ")), *lines[1:]])


def _theorem_lines(node: ProofNode, step: Apply, new: list[Term], said: Said) -> Iterator[str]:
    """A theorem's premises are set out only where they are about all values, as a termwise comparison is."""
    for side in node.children[:-1]:
        for part in side.children if isinstance(side.inference, logic.InTurn) else [side]:
            if isinstance(part.inference, logic.Generic) and not is_about_existence(part.sequent.goal):
                yield from () if _is_routine(part) else _lines(part, set(said))
    stem, over, *_ = *step.name.split("/"), ""
    if step.is_lemma:
        yield f"By the lemma {step.name}, {spoken(new)}."
    elif stem == "name":
        yield f"Let {equations([(new[0].args[0], new[0].args[1])])}."
    elif stem in POINTWISE:
        yield f"{_TOTALLING.get(over, 'Integrating')}, {spoken(new)}."
    elif stem not in _UNSPOKEN:
        row = rows()[step.name]
        yield f"{'By' if row.classical else 'As'} {row.says}, {spoken(new)}."


def _induction_lines(node: ProofNode, step: logic.Inductive, said: Said) -> Iterator[str]:
    k, (base, onward, _) = variable(step.name), node.children
    yield f"By induction on {formula(k)} from {formula(step.start)}, {spoken([at(step.statement, k)])}:"
    yield from indented(_block(f"Base case, {equations([(k, step.start)])}", base, said))
    yield from indented(_block(f"Step, from {formula(k)} to {formula(total([k, 1]))}", onward, said))


def _claim_lines(node: ProofNode, step: logic.Have, new: list[Term], said: Said) -> Iterator[str]:
    proof, rest = node.children
    is_the_goal = isinstance(rest.inference, logic.AlreadyKnown) and spoken(new) == spoken([node.sequent.goal])
    if name := proof.inference.name if isinstance(proof.inference, logic.Named) else inequality_in(step.claim):
        yield f"By {name}, {spoken(new)}."
    elif is_about_existence(step.claim) or (isinstance(proof.inference, Apply) and proof.inference.name == "count"):
        return
    elif len(lines := list(_lines(proof, set(said)))) == 1 and lines[0].endswith(f", {spoken(new)}."):
        yield lines[0]
    elif len(lines) > 1 and not _is_routine(proof):
        yield from lines if is_the_goal else [f"We show that {spoken(new)}:", *indented(lines)]
    elif any(len(set(tidied(fact).args)) > 1 or fact.op not in ("<=", "==") for fact in new):
        yield f"We have {spoken(new)}."


def _forward_lines(node: ProofNode, said: Said) -> Iterator[str]:
    step, new = node.inference, [fact for fact in worth_saying(node.added) if formula(fact) not in said]
    if not new:
        return
    if isinstance(step, Apply):
        yield from _theorem_lines(node, step, new, said)
    elif isinstance(step, Regular | Expanded):
        yield f"By {in_calculus(step)}, {spoken(new)}."
    elif type(step) in _ABOUT_CHANCE:
        yield f"{_ABOUT_CHANCE[type(step)]}, {spoken(new)}."
    elif isinstance(step, logic.Inductive):
        yield from _induction_lines(node, step, said)
    elif isinstance(step, logic.Have):
        yield from _claim_lines(node, step, new, said)
    else:
        return
    said.update(map(formula, new))


def _source(node: ProofNode) -> object:
    """What the steps of one run share, such as their theorem."""
    step = node.inference
    return step.name if isinstance(step, Apply) else logic.Specialise if isinstance(step, logic.Specialise) else None


def _instance_lines(run: list[ProofNode], said: Said) -> Iterator[str]:
    added = (fact for each in run for fact in each.added if fact.op != "forall")
    facts = [fact for fact in worth_saying(added) if formula(fact) not in said and not is_about_existence(fact)]
    if len(facts) > _LONGEST_RUN:
        yield f"In particular, {spoken(facts[:1])}, and {len(facts) - 1} more like it."
    elif facts:
        yield f"In particular, {spoken(facts)}."
    said.update(map(formula, facts))


def _closing_lines(node: ProofNode, said: Said) -> Iterator[str]:
    step, parts = node.inference, worth_saying([node.sequent.goal])
    goal = spoken(parts)
    if isinstance(step, Converges) or (not node.children and said.issuperset(map(formula, parts))):
        return
    if isinstance(step, logic.Generic):
        for child in node.children:
            yield from _block(f"Fix any {step.name}{range_of(node.added)}", child, said)
    elif isinstance(step, logic.Either):
        for heading, child in zip((f"If {spoken([step.condition])}", "Otherwise"), node.children, strict=False):
            yield from _block(heading, child, said)
    elif isinstance(step, WeightedSum):
        yield from weighted_sum_lines(step, node.sequent.goal)
    elif isinstance(step, logic.AlreadyKnown):
        yield f"Expanding both sides gives {goal}." if node.sequent.normal(node.sequent.goal) is TRUE else f"So {goal}."
    elif node.leaves and goal:
        yield f"So {goal}, by {means}." if (means := _methods(node.leaves)) else f"So {goal}."
    else:
        if isinstance(step, logic.Named):
            yield f"What follows is {step.name}."
        elif isinstance(step, logic.Rewrite):
            new = [pair for pair in step.equations if formula(compare(pair[0], "==", pair[1])) not in said]
            yield from [f"Put {equations(new)}."] * bool(new)
            if not node.children or node.children[-1].sequent.goal is TRUE:
                yield "With that put in, the two sides agree."
        for child in node.children:
            if child is node.children[-1] or not is_about_existence(child.sequent.goal):
                yield from _lines(child, said if child is node.children[-1] else set(said))


def _lines(node: ProofNode, said: Said) -> Iterator[str]:
    earlier = []
    while node.is_forward:
        earlier.append(node)
        node = node.children[-1]
    for source, alike in groupby(earlier, _source):
        run = list(alike)
        if source is logic.Specialise:
            yield from _instance_lines(run, said)
        elif source and len(run) > _LONGEST_RUN and isinstance(node.inference, WeightedSum):
            yield from _forward_lines(run[0], said)
            yield f"The same gives {len(run) - 1} more."
        else:
            yield from (line for each in run for line in _forward_lines(each, said))
    yield from _closing_lines(node, said)


def _without_domains(node: ProofNode, shown: set[Term]) -> ProofNode:
    """Less the proofs that the statement's terms are defined. `shown` has the normal forms of its parts."""
    if node.is_forward:
        return node._replace(children=(*node.children[:-1], _without_domains(node.children[-1], shown)))
    if isinstance(node.inference, logic.InTurn):
        stated = tuple(child for child in node.children if child.sequent.normal(child.sequent.goal) in shown)
        return node._replace(children=stated) if len(stated) >= len(shown) else node
    return node


def argument(found: SortedConclusion) -> Iterator[str]:
    found = deduction_in(found)
    if isinstance(found.ground, Deduction) and found.ground.inferences:
        start, leaves = sequent_of(found.problem), [part for part in found.parts if isinstance(part, Conclusion)]
        shown = {start.normal(plain(part)) for part in conjuncts(*found.problem.links)}
        yield from _lines(_without_domains(tree_of(start, found.ground.inferences, leaves), shown), set())
