"""Conclusions about unknowns and arbitrary functions in a referee's words."""

from collections.abc import Iterable, Iterator
from itertools import islice

from lemmacheck.verify.results import step_wording
from lemmacheck.verify.search.settle import Finding
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.kernel.core import Argument, Counterexample, Decision, Statement, decide
from lemmacheck.verify.trusted.kernel.reductions import arbitrary
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit, Induction, Inhabited, Instance, Instances
from lemmacheck.verify.trusted.kernel.reductions.existence import Choose, Regardless
from lemmacheck.verify.trusted.kernel.reductions.family import Family
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.terms.printing import brief, with_plain_places
from lemmacheck.verify.trusted.terms.tree import Expr, node

_LONGEST_ARGUMENT = 60
_GENERAL_FACTS = {
    arbitrary.CONGRUENCE: "As equal arguments give equal values",
    arbitrary.LAST_TERM: "Taking out the last term",
    arbitrary.NO_TERMS: "As the range may be empty",
}


def _equations(values: Iterable[tuple[Expr, Expr]]) -> str:
    return ", ".join(f"{brief(x)} = {brief(value)}" for x, value in values)


def _names(problem: Problem) -> str:
    return " and ".join(unknown.name.value for unknown in problem.unknowns)


def chosen(conclusion: Conclusion) -> dict[Expr, Expr]:
    return dict(conclusion.ground.values) if isinstance(conclusion.ground, Choose) else {}


def witness(conclusion: Conclusion) -> dict[Expr, Expr] | None:
    """The variables' values, and each function's under an application to its parameters."""
    ground = conclusion.ground
    if isinstance(ground, Decision):
        return dict(ground.evidence.point) if isinstance(ground.evidence, Counterexample) else None
    if isinstance(ground, Family):
        return dict(ground.point)
    if isinstance(ground, Exhibit):
        functions = {node("apply", *names, value=name): body for name, names, body in ground.functions}
        return functions | (witness(conclusion.parts[-1]) or {})
    return witness(conclusion.parts[-1]) if isinstance(ground, Regardless) else None


def per_link(statement: Statement, decision: Decision) -> list[tuple[Statement, Decision]]:
    """A proof of a chain as one of each link."""
    evidence = decision.evidence
    if not isinstance(evidence, Argument) or len(statement.links) == 1:
        return [(statement, decision)]
    parts = [statement._replace(links=(link,)) for link in statement.links]
    return [
        (part, decide(part, Argument(evidence.example, (defined,), (true,))))
        for part, defined, true in zip(parts, evidence.defined, evidence.true, strict=True)
    ]


def _decisions(conclusion: Conclusion) -> list[Decision]:
    return [part.ground for part in conclusion.walk() if isinstance(part.ground, Decision)]


def reason(conclusion: Conclusion) -> str:
    problem, _, ground, parts = conclusion
    match ground:
        case Decision():
            return step_wording.reason(problem.statement, Finding(ground), 0)
        case Choose():
            return f"It holds with {_equations(ground.values)}. {reason(parts[-1])}"
        case Regardless():
            return f"{reason(parts[0])} No value of {_names(problem)} changes that."
        case Family() if any(value.free for _, value in ground.point):
            return (
                f"No value of {_names(problem)} serves: whatever is chosen, the statement is false at "
                f"{_equations(ground.point)} for all large integers {ground.t.value}."
            )
        case Family():
            where = f" at {_equations(ground.point)}" * bool(ground.point)
            return f"No value of {_names(problem)} serves: whatever is chosen, the statement is false{where}."
        case Exhibit():
            return f"Take {_functions(ground)}, for which every property is proved. {reason(parts[-1])}"
        case Instances() if conclusion.status == "empty":
            return "No function has the properties at a point that meets the givens."
    holds = parts[0] if isinstance(ground, Inhabited) else conclusion
    decisions = _decisions(holds)
    methods = step_wording.methods(decisions[0]._replace(steps=tuple(s for d in decisions for s in d.steps)))
    induction = f" by induction on {holds.ground.n.value}," if isinstance(holds.ground, Induction) else ""
    return f"Proved for all such functions{induction} from instances of their properties, by {methods}."


def why_unknown(problem: Problem, *, holds: bool, seconds: float | None) -> str:
    stop = "Every method was tried." if seconds is None else f"Not decided within {seconds:g} s."
    if problem.unknowns:
        return f"{stop} No value of {_names(problem)} was proved to serve, and no family of points defeats them all."
    if holds:
        return f"{stop} It follows from the properties, but no function was found that has them."
    return f"{stop} It did not follow from the instances tried, and no function was found that breaks it."


def _functions(exhibit: Exhibit) -> str:
    return _equations((node("apply", *names, value=name), body) for name, names, body in exhibit.functions)


def _instance(problem: Problem, instance: Instance) -> str:
    kind, terms = instance
    source = _GENERAL_FACTS.get(kind)
    if source is None:
        known = problem.properties[kind]
        source = f"By the lemma {known.lemma}" if known.lemma else f"By property {kind + 1}"
        source += f" with {_equations(zip(known.own, terms, strict=True))}" * bool(terms)
    return f"{source}: {brief(with_plain_places(arbitrary.instance_of(problem, instance)), 160)}."


def _indented(conclusion: Conclusion) -> Iterator[str]:
    return (f"  {line}" for line in _lines(conclusion))


def _lines(conclusion: Conclusion) -> Iterator[str]:
    problem, _, ground, parts = conclusion
    match ground:
        case Decision():
            for part in per_link(problem.statement, ground):
                yield from step_wording.argument(*part)
        case Choose():
            yield f"Take {_equations(ground.values)}."
            yield from _lines(parts[-1])
        case Instances():
            yield from (_instance(problem, instance) for instance in ground.instances)
            yield from _lines(parts[0])
        case Induction():
            n = ground.n
            for k, base in enumerate(parts[1:-1]):
                yield f"Base case, {n.value} = {brief(ground.start + k)}:"
                yield from _indented(base)
            yield f"Step, from {' and '.join(brief(n + k) for k in range(ground.depth))} to {brief(n + ground.depth)}:"
            for earlier in parts[-1].problem.statement.givens[-ground.depth :]:
                yield f"  Assume that {brief(with_plain_places(earlier), 160)}."
            yield from _indented(parts[-1])
        case Inhabited():
            yield from _lines(parts[0])
            if isinstance(example := parts[1].ground, Exhibit):
                at = f", with {_equations(example.parameters)}" * bool(example.parameters)
                yield f"There are such functions: {_functions(example)}{at}."
        case Family() if any(value.free for _, value in ground.point):
            (condition,) = parts[0].problem.statement.links
            yield f"Put {_equations(ground.point)}, and let {ground.t.value} grow."
            yield "By expansions with explicit remainders, each condition ends with the sign of its leading part."
            yield (
                f"So the givens come to hold and the statement to fail, as {brief(condition)}."
                if condition.free
                else ("So the givens come to hold and the statement to fail, whatever the constants are.")
            )
        case Exhibit() | Regardless():
            yield from _lines(parts[-1])


def argument(conclusion: Conclusion) -> list[str]:
    lines = list(islice(_lines(conclusion), _LONGEST_ARGUMENT + 1))
    return lines if len(lines) <= _LONGEST_ARGUMENT else [*lines[:-1], "(The certificate has the rest.)"]


def trusted(*conclusions: Conclusion) -> list[str]:
    found = [item for each in conclusions for decision in _decisions(each) for item in step_wording.trusted(decision)]
    for part in (part for each in conclusions for part in each.walk()):
        kinds = [kind for kind, _ in part.ground.instances if kind >= 0] if isinstance(part.ground, Instances) else []
        found += [f"the lemma {name}" for kind in kinds if (name := part.problem.properties[kind].lemma)]
    return list(dict.fromkeys(found))
