"""Conclusions about claims with sorts, in a referee's words."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from lemmacheck.verify.results import step_wording
from lemmacheck.verify.results.classical_names import inequality_in
from lemmacheck.verify.results.phrases import equations, formula, listed, plain
from lemmacheck.verify.results.tidying import tidied
from lemmacheck.verify.results.weighted_sum_wording import weighted_sum_lines
from lemmacheck.verify.search.proposals import Proposal
from lemmacheck.verify.search.theories.proof_tree import ProofNode, tree_of
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.theories import logic
from lemmacheck.verify.trusted.theories.calculus import Regular
from lemmacheck.verify.trusted.theories.chance import dependence, laws
from lemmacheck.verify.trusted.theories.deduction import Deduction, sequent_of
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.limits import Converges, Expanded
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.theories.reductions import GivensClash, Pick
from lemmacheck.verify.trusted.theories.theorems import Apply, rows
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.verdict import why_no_value_serves
from lemmacheck.verify.trusted.written.operations import FALSE, TRUE, all_of, any_of, conjuncts
from lemmacheck.verify.trusted.written.tree import Term

_ABOUT_CHANCE: dict[type, str] = {
    dependence.PullOut: "Taking out what is given",
    dependence.Tower: "By the tower rule",
    dependence.ConditionalSign: "As conditional means keep an inequality",
    dependence.Unaffected: "By independence",
    laws.UnderLaws: "Under the named laws",
    laws.Support: "By its law",
}
# Rows that a written proof uses without a word, and rows that pass from each point to a total.
_UNSPOKEN, _POINTWISE = ("size-is-nonnegative", "length"), ("positive", "strictly-positive", "zero")
_LONGEST_RUN = 8  # of steps of one kind that are all written out
_TOTALLING = {"mean": "Taking means", "sum": "Summing", "series": "Summing"}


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


def _in_calculus(step: Regular | Expanded) -> str:
    """Empty for a step that only shows that an integral exists."""
    if isinstance(step, Expanded):
        return "a series expansion"
    return ("the rules for derivatives" if step.a is step.b else "the fundamental theorem of calculus") * step.is_smooth


def _means(step: object) -> Iterable[str]:
    """What a one-line reason credits an inference with."""
    if isinstance(step, Apply) and step.name.partition("/")[0] in _POINTWISE and not step.is_lemma:
        return ["a comparison at each point"]
    if isinstance(step, Apply | laws.UnderLaws):
        return step.trusted()
    if isinstance(step, logic.Have):
        return [inequality_in(step.claim)]
    if isinstance(step, Regular | Expanded):
        return [_in_calculus(step)]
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
    deduction = _deduction_in(found).ground
    steps = deduction.inferences if isinstance(deduction, Deduction) else ()
    means = listed(list(dict.fromkeys(name for step in steps for name in _means(step) if name)))
    return f"It holds with {values}. " * isinstance(ground, Pick) + f"Proved by {means or 'algebra'}."


def _is_about_existence(condition: Term) -> bool:
    """Whether it only says that something is defined, which a written proof passes over."""
    if condition.op in ("and", "or", "forall", "lambda"):
        return all(map(_is_about_existence, condition.args[-1:] if condition.op != "and" else condition.args))
    return condition.op in ("finite", "real", "integer", "!=")


def _without_trivia(condition: Term) -> Term:
    """Without the parts, such as 2 != 0 and n < n, that are true or false at a glance."""
    if condition.op in ("and", "or"):
        parts = list(map(_without_trivia, condition.args))
        return all_of(*parts) if condition.op == "and" else any_of(*parts)
    if condition.op in ("<", "<=", "==") and condition.args[0] is condition.args[1]:
        return FALSE if condition.op == "<" else TRUE
    is_numerical = condition.op in ("!=", "integer") and all(tidied(arg).op == "num" for arg in condition.args)
    return TRUE if is_numerical and len(set(map(tidied, condition.args))) == len(condition.args) else condition


def _listed(conditions: Iterable[Term]) -> str:
    parts = (part for each in conditions for part in conjuncts(_without_trivia(each)))
    return listed([formula(each) for each in parts if each.op not in ("finite", "real")])


def _range(facts: Iterable[Term]) -> str:
    """As " from 1 to n" where it is a range of integers."""
    parts = [part for fact in facts for part in conjuncts(fact)]
    bounds = [part for part in parts if part.op != "integer"]
    if len(parts) == 3 and [part.op for part in bounds] == ["<=", "<="] and bounds[0].args[1] is bounds[1].args[0]:
        return f" from {formula(bounds[0].args[0])} to {formula(bounds[1].args[1])}"
    return f" with {ranges}" if (ranges := _listed(bounds)) else ""


def _indented(node: ProofNode) -> Iterator[str]:
    return (f"  {line}" for line in _lines(node))


def _side_lines(node: ProofNode) -> Iterator[str]:
    """A theorem's premises are set out only where they are about all values, as a termwise comparison is."""
    is_conjunction = isinstance(node.inference, logic.InTurn)
    for part in node.children if is_conjunction else [node]:
        if isinstance(part.inference, logic.Generic) and not _is_about_existence(part.sequent.goal):
            yield from _lines(part)


def _forward_lines(node: ProofNode) -> Iterator[str]:
    step, (*sides, _), new = node.inference, node.children, _listed(node.added)
    if not new:
        return
    if isinstance(step, Apply):
        yield from (line for side in sides for line in _side_lines(side))
        row = None if step.is_lemma else rows()[step.name]
        source = f"By the lemma {step.name}" if row is None else f"{'By' if row.classical else 'As'} {row.says}"
        stem, _, over = ("", "", "") if row is None else step.name.partition("/")
        if stem not in _UNSPOKEN:
            yield f"{_TOTALLING.get(over.partition('/')[0], 'Integrating') if stem in _POINTWISE else source}, {new}."
    elif isinstance(step, Regular | Expanded):
        yield f"By {_in_calculus(step)}, {new}."
    elif type(step) in _ABOUT_CHANCE:
        yield f"{_ABOUT_CHANCE[type(step)]}, {new}."
    elif isinstance(step, logic.Inductive):
        yield f"By induction on {step.name}, {new}:"
        yield from (line for side in sides for line in _indented(side))
    elif isinstance(step, logic.Have) and (name := inequality_in(step.claim)):
        yield f"By {name}, {new}."
    elif isinstance(step, logic.Have) and not _is_about_existence(step.claim):
        inner = [line for side in sides for line in _indented(side)]
        yield f"We show that {new}:" if inner[1:] else f"We have {new}."
        yield from inner if inner[1:] else ()


def _source(node: ProofNode) -> object:
    """What the steps of one run share, such as their theorem."""
    step = node.inference
    return step.name if isinstance(step, Apply) else logic.Specialise if isinstance(step, logic.Specialise) else None


def _lines(node: ProofNode) -> Iterator[str]:
    earlier = []
    while node.is_forward:
        earlier.append(node)
        node = node.children[-1]
    for source, alike in groupby(earlier, _source):
        run = list(alike)
        if source is logic.Specialise:
            facts = [part for each in run for fact in each.added if fact.op != "forall" for part in conjuncts(fact)]
            facts = [fact for fact in facts if not _is_about_existence(fact)] or facts
            if len(facts) > _LONGEST_RUN:
                yield f"In particular, {_listed(facts[:1])} and {len(facts) - 1} more."
            elif instances := _listed(facts):
                yield f"In particular, {instances}."
        elif source and len(run) > _LONGEST_RUN and isinstance(node.inference, WeightedSum):
            yield from _forward_lines(run[0])
            yield f"The same gives {len(run) - 1} more."
        else:
            yield from (line for each in run for line in _forward_lines(each))
    step, goal = node.inference, _listed([node.sequent.goal])
    is_just_said = isinstance(step, logic.AlreadyKnown) and earlier and node.sequent.goal in earlier[-1].added
    if is_just_said or isinstance(step, Converges):
        return
    if isinstance(step, logic.Generic):
        yield f"Fix any {step.name}{_range(node.added)}:"
        yield from (line for child in node.children for line in _indented(child))
    elif isinstance(step, logic.Either):
        for heading, child in zip((f"If {_listed([step.condition])}:", "Otherwise:"), node.children, strict=False):
            yield heading
            yield from _indented(child)
    elif isinstance(step, WeightedSum):
        yield from weighted_sum_lines(step, node.sequent.goal)
    elif isinstance(step, logic.AlreadyKnown):
        is_identity = node.sequent.normal(node.sequent.goal) is TRUE
        yield from [f"Expanding both sides gives {goal}." if is_identity else f"So {goal}."] * bool(goal)
    elif node.leaves and goal:
        steps = [each for leaf in node.leaves for each in leaf.steps]
        means = step_wording.methods(steps)
        yield f"So {goal}." if means == step_wording.methods([]) else f"So {goal}, by {means}."
    else:
        if isinstance(step, logic.Rewrite) and step.equations:
            yield f"Put {equations(step.equations)}."
        for child in node.children:
            if child is node.children[-1] or not _is_about_existence(child.sequent.goal):
                yield from _lines(child)


def _all_lines(found: SortedConclusion) -> Iterator[str]:
    if isinstance(found.ground, Deduction) and found.ground.inferences:
        leaves = [part for part in found.parts if isinstance(part, Conclusion)]
        yield from _lines(tree_of(sequent_of(found.problem), found.ground.inferences, leaves))


def argument(found: SortedConclusion) -> Iterator[str]:
    """Without a line that only repeats the end of the one before."""
    last = ""
    for line in _all_lines(_deduction_in(found)):
        opening, _, rest = line.lstrip().partition(" ")
        if opening == "Put" and plain(last).endswith(" " + plain(rest).replace(" = ", " == ")):
            continue
        if opening == "So" and last.endswith(":"):
            yield (last := line.replace("So", "Then", 1))
        elif not (opening == "So" and last.endswith(f" {rest}")):
            yield (last := line)
