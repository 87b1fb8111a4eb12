"""Conclusions in a referee's words, with one row of a table for each reduction."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from lemmacheck.verify.results import step_wording
from lemmacheck.verify.results.phrases import equations, formula, listed
from lemmacheck.verify.search.proposals import Proposal
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, conclude
from lemmacheck.verify.trusted.kernel.core import Argument, Decision, Implication
from lemmacheck.verify.trusted.kernel.reductions import arbitrary
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit, Induction, Inhabited, Instance, Instances
from lemmacheck.verify.trusted.kernel.reductions.existence import Choose, Regardless
from lemmacheck.verify.trusted.kernel.reductions.family import Family
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.terms.arranging import with_plain_places
from lemmacheck.verify.trusted.terms.logic import negate
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.terms.well_formed import sort_of
from lemmacheck.verify.trusted.verdict import why_no_value_serves

_GENERAL_FACTS = {
    arbitrary.CONGRUENCE: "As equal arguments give equal values",
    arbitrary.LAST_TERM: "Taking out the last term",
    arbitrary.NO_TERMS: "As the range may be empty",
}


def _names(problem: Problem) -> str:
    return " and ".join(unknown.name.value for unknown in problem.unknowns)


def per_link(proof: Conclusion) -> list[Conclusion]:
    """The kernel's proof of a chain as one of each link. Anything else stays whole."""
    evidence, alone = proof.evidence, proof.problem.links_alone()
    if not alone or not isinstance(evidence, Argument | Implication):
        return [proof]
    return [
        conclude(link, evidence._replace(defined=(defined,), true=(true,)))
        for link, defined, true in zip(alone, evidence.defined, evidence.true, strict=True)
    ]


def why_unknown(problem: Problem, progress: Proposal, seconds: float) -> str:
    stop = f"Not decided within {seconds:g} s." if progress.timed_out else "Every method was tried."
    if problem.unknowns:
        return f"{stop} No value of {_names(problem)} was proved to serve, and no family of points defeats them all."
    if problem.has_functions and "true" in progress.shown:
        return f"{stop} It follows from the properties, but no function was found that has them."
    if problem.has_functions:
        return f"{stop} It did not follow from the instances tried, and no function was found that breaks it."
    if "example" not in progress.shown:
        return f"{stop} No point that meets the givens was found, nor a proof that there is none."
    gap = "It holds wherever it is defined, but was not shown to be defined everywhere."
    if "true" not in progress.shown:
        gap = "No counterexample was found, and no proof."
    stuck = (progress.stuck_near or {}).items()
    near = ", ".join(f"{x.value} = {value.mid().str(6, radius=False)}" for x, value in stuck)
    return f"{stop} {gap}" + (f" The bounds did not close near {near}." if near else "")


def _for_all_functions(holds: Conclusion) -> str:
    if holds.status == "empty":
        return "No function has the properties at a point that meets the givens."
    induction = f" by induction on {holds.ground.n.value}," if isinstance(holds.ground, Induction) else ""
    methods = step_wording.methods(holds.steps)
    return f"Proved for all such functions{induction} from instances of their properties, by {methods}."


def _as_implication(fact: Expr, problem: Problem) -> str:
    """`a or b or c` as "if not a and not b, then c", less the conditions that the givens evidently meet."""
    if fact.op != "or":
        return formula(with_plain_places(fact))
    *escapes, conclusion = fact.args
    plain = (given for given in problem.statement.givens if sort_of(given) == "formula")
    region = problem.statement._replace(givens=tuple(plain)).region()
    conditions = [
        formula(with_plain_places(negate(escape))) for escape in escapes if not region.adding(escape).is_evidently_empty
    ]
    return f"if {listed(conditions)}, then " * bool(conditions) + formula(with_plain_places(conclusion))


def _instance(problem: Problem, instance: Instance) -> str:
    kind, terms = instance
    source = _GENERAL_FACTS.get(kind)
    if source is None:
        known = problem.properties[kind]
        source = f"By the lemma {known.lemma}" if known.lemma else f"By property {kind + 1}"
        values = [(x, term) for x, term in zip(known.own, terms, strict=True) if x is not term]
        source += f" with {equations(values)}" * bool(values)
    return f"{source}: {_as_implication(arbitrary.instance_of(problem, instance), problem)}."


def _indented(conclusion: Conclusion) -> Iterator[str]:
    return (f"  {line}" for line in lines(conclusion))


def _decision_lines(_: Decision, found: Conclusion) -> Iterator[str]:
    for link in per_link(found):
        if isinstance(link.ground, Decision):
            yield from step_wording.argument(link.problem.statement, link.ground)


def _last_goal_lines(_: object, found: Conclusion) -> Iterator[str]:
    return lines(found.parts[-1])


def _choice_lines(choice: Choose, found: Conclusion) -> Iterator[str]:
    yield f"Take {equations(choice.values)}."
    yield from lines(found.parts[-1])


def _instances_lines(used: Instances, found: Conclusion) -> Iterator[str]:
    yield from (_instance(found.problem, instance) for instance in used.instances)
    yield from lines(found.parts[0])


def _induction_lines(induction: Induction, found: Conclusion) -> Iterator[str]:
    n, depth, (_, *bases, step) = induction.n, induction.depth, found.parts
    for k, base in enumerate(bases):
        yield f"Base case, {equations([(n, induction.start + k)])}:"
        yield from _indented(base)
    yield f"Step, from {' and '.join(formula(n + k) for k in range(depth))} to {formula(n + depth)}:"
    for earlier in step.problem.statement.givens[-depth:]:
        yield f"  Assume that {formula(with_plain_places(earlier))}."
    yield from _indented(step)


def _inhabited_lines(_: Inhabited, found: Conclusion) -> Iterator[str]:
    yield from lines(found.parts[0])
    if isinstance(example := found.parts[1].ground, Exhibit):
        at = f", with {equations(example.parameters)}" * bool(example.parameters)
        yield f"There are such functions: {equations(example.definitions)}{at}."


def _family_lines(family: Family, found: Conclusion) -> Iterator[str]:
    if any(value.free for _, value in family.point):
        (condition,) = found.parts[0].problem.statement.links
        yield f"Put {equations(family.point)}, and let {family.t.value} grow."
        yield "By expansions with explicit remainders, each condition ends with the sign of its leading part."
        because = f"as {formula(condition)}" if condition.free else "whatever the constants are"
        yield f"So the givens come to hold and the statement to fail, {because}."


class GroundWords(NamedTuple):
    """How to tell a conclusion that has one kind of ground. Each function takes the ground and the conclusion."""

    reason: Callable[[Any, Conclusion], str]  # a sentence or two
    lines: Callable[[Any, Conclusion], Iterator[str]]  # the argument, with two leading spaces a level


GROUND_WORDS: dict[type, GroundWords] = {
    Decision: GroundWords(lambda it, found: step_wording.reason(found.problem.statement, it), _decision_lines),
    Choose: GroundWords(
        lambda it, found: f"It holds with {equations(it.values)}. {reason(found.parts[-1])}", _choice_lines
    ),
    Regardless: GroundWords(
        lambda _, found: f"{reason(found.parts[0])} No value of {_names(found.problem)} changes that.", _last_goal_lines
    ),
    Family: GroundWords(lambda _, found: why_no_value_serves(found), _family_lines),
    Exhibit: GroundWords(
        lambda it, found: (
            f"Take {equations(it.definitions)}, for which every property is proved. {reason(found.parts[-1])}"
        ),
        _last_goal_lines,
    ),
    Instances: GroundWords(lambda _, found: _for_all_functions(found), _instances_lines),
    Induction: GroundWords(lambda _, found: _for_all_functions(found), _induction_lines),
    Inhabited: GroundWords(lambda _, found: _for_all_functions(found.parts[0]), _inhabited_lines),
}


def reason(conclusion: Conclusion) -> str:
    return GROUND_WORDS[type(conclusion.ground)].reason(conclusion.ground, conclusion)


def lines(conclusion: Conclusion) -> Iterator[str]:
    return GROUND_WORDS[type(conclusion.ground)].lines(conclusion.ground, conclusion)
