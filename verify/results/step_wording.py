"""The kernel's decisions in a referee's words."""

from collections import Counter
from collections.abc import Iterator

from lemmacheck.verify.search.settle import Finding
from lemmacheck.verify.trusted.kernel.case import Case, case_of
from lemmacheck.verify.trusted.kernel.core import (
    Argument,
    Cited,
    Contradiction,
    Counterexample,
    Decision,
    Statement,
    apply,
)
from lemmacheck.verify.trusted.kernel.rules import logic, paving, polynomial, rewriting, series_tails, slopes, unfolding
from lemmacheck.verify.trusted.kernel.rules.bessel import WeberSchafheitlin
from lemmacheck.verify.trusted.kernel.rules.bowl import Bowl
from lemmacheck.verify.trusted.kernel.rules.breakpoints import Breakpoints, Chord
from lemmacheck.verify.trusted.kernel.rules.cones import Cones
from lemmacheck.verify.trusted.kernel.rules.neighbourhood import Neighbourhood
from lemmacheck.verify.trusted.kernel.rules.sieve import Sieve
from lemmacheck.verify.trusted.kernel.rules.steepness import Steepness
from lemmacheck.verify.trusted.kernel.rules.termwise import Telescoping, Termwise
from lemmacheck.verify.trusted.kernel.step import Proof, Step
from lemmacheck.verify.trusted.terms.logic import all_of, any_of
from lemmacheck.verify.trusted.terms.printing import brief
from lemmacheck.verify.trusted.terms.tree import Expr, is_infinite

_LONGEST_ARGUMENT = 25
_METHODS: dict[type[Step], str] = {
    Cited: "the lemmas that it uses",
    unfolding.Least: "induction",
    series_tails.Eventually: "induction down from infinity",
    unfolding.Antiderivative: "an antiderivative",
    Telescoping: "a telescoping sum",
    Termwise: "a comparison term by term",
    WeberSchafheitlin: "the Weber-Schafheitlin integral",
    Breakpoints: "a split at the exact breakpoints",
    Chord: "the exact slopes between breakpoints",
    Steepness: "a bound on the derivative",
    logic.Branch: "a split into cases",
    rewriting.ChangeVariable: "a change of variable",
    rewriting.Increasing: "an increasing function applied to both sides",
    slopes.MeanValue: "the sign of a derivative",
    slopes.Minimum: "the conditions at an interior minimum",
    Neighbourhood: "a series expansion with explicit remainder",
    Bowl: "a positive definite Hessian",
    rewriting.Simplify: "exact algebra",
    Cones: "difference substitution",
    polynomial.Polynomial: "Z3 on a polynomial problem",
    paving.Paving: "interval bounds on a subdivision of the range",
    Sieve: "quadratic Taylor models on a subdivision of the range",
    logic.Evaluate: "certified evaluation",
}
_BOX_METHODS = {paving.TAYLOR: "Taylor models", paving.SLOPES: "mean value forms", paving.EXACT: "exact values"}


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def methods(decision: Decision) -> str:
    used = {type(step) for step in decision.steps}
    return _listed([name for rule, name in _METHODS.items() if rule in used]) or "the ranges of its terms"


def reason(statement: Statement, finding: Finding, seconds: float) -> str:
    decision = finding.decision
    if decision is None:
        return _why_unknown(finding, seconds)
    if isinstance(decision.evidence, Argument):
        return f"Proved by {methods(decision)}."
    if isinstance(decision.evidence, Contradiction):
        clash = "; ".join(map(brief, _clashing(statement)))
        return f"No point meets the givens ({clash}), as shown by {methods(decision)}."
    where = (
        " at this point, which meets the givens" if statement.givens else " at this point" * bool(statement.variables)
    )
    if decision.undefined_term is None:
        return f"The statement is false{where}."
    elsewhere = " It holds wherever it is defined." * ("true" in finding.shown and bool(statement.variables))
    return f"{brief(decision.undefined_term)} is undefined{where}.{elsewhere}"


def _clashing(statement: Statement) -> list[Expr]:
    """The givens, less those that evidently play no part."""
    needed = list(statement.givens)
    for given in statement.givens:
        rest = [other for other in needed if other is not given]
        if case_of(rest).is_evidently_empty:
            needed = rest
    return needed


def _why_unknown(finding: Finding, seconds: float) -> str:
    stop = f"Not decided within {seconds:g} s." if finding.timed_out else "Every method was tried."
    if "example" not in finding.shown:
        return f"{stop} No point that meets the givens was found, nor a proof that there is none."
    gap = "It holds wherever it is defined, but was not shown to be defined everywhere."
    if "true" not in finding.shown:
        gap = "No counterexample was found, and no proof."
    near = ", ".join(
        f"{x.value} = {value.mid().str(6, radius=False)}" for x, value in (finding.stuck_near or {}).items()
    )
    return f"{stop} {gap}" + (f" The bounds did not close near {near}." if near else "")


def _sentence(step: Step) -> str:
    match step:
        case Cited():
            return f"This is the lemma {step.name}."
        case logic.Evident():
            return "The ranges of the terms rule this out."
        case logic.Evaluate():
            return f"Certified evaluation rules out {brief(step.fact)}."
        case logic.Branch():
            return f"Take each branch of {brief(step.term)}."
        case logic.Lemma():
            instance = ", ".join(f"{x.value} = {brief(value, 40)}" for x, value in step.instance)
            return f"Use {brief(step.conclusion)}" + (f" with {instance}." if instance else ".")
        case rewriting.Replace() if step.old.op == "relu":
            return ""
        case rewriting.Replace():
            return f"Put {brief(step.new)} for {brief(step.old)}."
        case rewriting.Solve():
            return f"Solve {brief(step.fact)} for {step.x.value}."
        case rewriting.Combine():
            return (
                "Add up multiples of these conditions."
                if len(step.parts) > 1
                else f"Multiply by {brief(step.parts[0][0])}."
            )
        case unfolding.Antiderivative():
            return f"The integrand has the antiderivative {brief(step.primitive)}."
        case Telescoping():
            return f"The terms of the sum are the steps of {brief(step.primitive)}."
        case Termwise():
            return f"Compare {brief(step.term)} with {brief(step.compared)}, place by place."
        case WeberSchafheitlin():
            return f"By the Weber-Schafheitlin formula (DLMF 10.22.57), the integral is {brief(step.value()[0])}."
        case Breakpoints():
            return f"Split the range of {step.x.value} at the breakpoints, between which the function is a polynomial."
        case Chord():
            return "A chord's slope lies between the least and the greatest slope of the pieces."
        case Steepness():
            return "A chord is no steeper than the function is somewhere between its ends."
        case unfolding.SplitRange():
            return f"Split {brief(step.term)} at {brief(step.stop)}."
        case series_tails.FirstTerm():
            return f"Take the first term out of {brief(step.term)}."
        case series_tails.Eventually():
            return f"This happens in the limit too, or the difference of the sides rises at some later {step.n.value}."
        case Bowl():
            centre = ", ".join(f"{x.value} = {brief(value, 40)}" for x, value in step.centre)
            return f"The slopes and the Hessian rule this out within 2^-{step.reach} of {centre}."
        case Cones():
            cones = sum(len(move) != 2 for move in step.moves)
            return f"After difference substitution on {_counted(cones, 'cone', 'cones')}, no coefficient is negative."
        case Sieve():
            return "This is ruled out by quadratic Taylor models on a subdivision of the range."
        case rewriting.ChangeVariable():
            return f"Write {step.old.value} = {brief(step.through_new)}."
        case rewriting.Increasing():
            name = f"the power {step.exponent.value}" if step.function == "pow" else step.function
            return f"Apply {name} to both sides."
        case unfolding.Differentiate():
            return f"Write out {brief(step.term)}."
        case unfolding.LastTerm():
            return f"Take the last term out of {brief(step.term)}."
        case unfolding.Least():
            return f"Take the least such {step.n.value}, so that some condition fails for {step.n.value} - 1."
        case slopes.MeanValue():
            start = "in the limit " if step.limit_order else "at "
            return (
                f"By the mean value theorem, this happens {start}{step.x.value} = {brief(step.anchor)} too, "
                f"or the derivative in {step.x.value} has the wrong sign on the way there."
            )
        case slopes.Minimum():
            return f"It would happen at an end of the range of {step.x.value}, or at an interior minimum."
        case Neighbourhood():
            x, relation = step.x.value, "above" if step.side > 0 else "below"
            place = f"{x} within 2^-{step.reach} {relation} {brief(step.centre)}"
            if is_infinite(step.centre):
                place = f"{x} beyond {'-' * (step.side > 0)}2^{step.reach}"
            terms = _counted(step.order, "term", "terms")
            return f"An expansion to {terms} with explicit remainder rules this out for {place}."
        case paving.Paving():
            kinds = Counter(paving.TAYLOR if move[0] == paving.MODEL else move[0] for move in step.moves)
            tools = _listed(["interval arithmetic", *(name for kind, name in _BOX_METHODS.items() if kinds[kind])])
            return f"This is ruled out by {tools} on {_counted(kinds[paving.SPLIT] + 1, 'box', 'boxes')}."
        case polynomial.Polynomial():
            return "Z3 finds that these polynomial conditions have no solution."
    return ""


def _possible_part(fact: Expr, case: Case) -> Expr:
    return any_of(*filter(case.may_hold, fact.args)) if fact.op == "or" else fact


def _is_worth_stating(step: Step, following: Step, added: list[Expr]) -> bool:
    """Not what the next step only tidies, nor what is too long to read."""
    tidied = isinstance(following, rewriting.Simplify) and bool(
        following.fact in added or isinstance(step, rewriting.Simplify)
    )
    if isinstance(step, rewriting.Replace) and step.old.op == "relu":
        return False
    return not isinstance(step, logic.Forget) and not tidied and sum(fact.size for fact in added) < 60


def _lines(case: Case, proof: Proof, level: int) -> Iterator[str]:
    step, indent = proof.step, "  " * level
    sentence = _sentence(step)
    if sentence:
        yield indent + sentence
    subcases = [] if isinstance(step, Cited) else [sub for sub in apply(case, step) if not sub.is_evidently_empty]
    if not subcases and not sentence:
        yield indent + (
            "In normal form, this is impossible."
            if isinstance(step, rewriting.Simplify)
            else "Every case is impossible."
        )
    for subcase, part in zip(subcases, proof.parts, strict=True):
        added = [_possible_part(fact, subcase) for fact in subcase.facts if fact not in case.facts]
        if len(subcases) > 1:
            yield f"{indent}Case {brief(all_of(*added))}:" if added else f"{indent}Otherwise:"
        elif added and _is_worth_stating(step, part.step, added):
            yield f"{indent}Then {brief(all_of(*added))}."
        yield from _lines(subcase, part, level + (len(subcases) > 1))


def argument(statement: Statement, decision: Decision) -> list[str]:
    """For a statement with one link."""
    evidence, parts = decision.evidence, []
    if isinstance(evidence, Counterexample):
        return []
    if isinstance(evidence, Contradiction):
        parts.append(("Suppose that the givens hold.", statement.region(), evidence.proof))
    else:
        (link,) = statement.links
        region, false, gaps = statement.region(), statement.where_false(link), statement.where_undefined(link)
        failure = all_of(*(fact for fact in false.facts if fact not in region.facts))
        parts.append((f"Suppose that {brief(failure)}.", false, evidence.true[0]))
        if not gaps.is_evidently_empty:
            parts.append(("Suppose that the statement is undefined somewhere.", gaps, evidence.defined[0]))
    lines = []
    for opening, case, proof in parts:
        lines.append(opening)
        for line in _lines(case, proof, 1):
            if len(lines) >= _LONGEST_ARGUMENT:
                return [*lines, f"(The certificate has all {len(decision.steps)} steps.)"]
            lines.append(line)
    return lines


def trusted(decision: Decision) -> list[str]:
    found = ["the lemmacheck kernel", "FLINT's exact and ball arithmetic"]
    if any(isinstance(step, polynomial.Polynomial) for step in decision.steps):
        found.append("Z3's answer that a polynomial problem has no solution")
    if any(isinstance(step, Sieve) for step in decision.steps):
        found.append("IEEE 754 arithmetic in NumPy")
    cited = dict.fromkeys(step.name for step in decision.steps if isinstance(step, Cited))
    return [*found, *(f"the lemma {name}" for name in cited)]
