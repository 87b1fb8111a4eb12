"""The kernel's decisions in a referee's words."""

from collections.abc import Iterable, Iterator

from lemmacheck.verify.results.rule_words import RULE_WORDS, listed
from lemmacheck.verify.trusted.kernel.case import Case, case_of
from lemmacheck.verify.trusted.kernel.core import (
    Argument,
    Cited,
    Contradiction,
    Counterexample,
    Decision,
    Implication,
    Statement,
    apply,
)
from lemmacheck.verify.trusted.kernel.rules import logic, rewriting
from lemmacheck.verify.trusted.kernel.step import Proof, Step
from lemmacheck.verify.trusted.terms.logic import all_of, any_of
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.written.printing import brief

_LONGEST_ARGUMENT = 25


def methods(steps: Iterable[Step]) -> str:
    used = {type(step) for step in steps}
    return listed([row.method for rule, row in RULE_WORDS.items() if rule in used and row.method]) or (
        "the ranges of its terms"
    )


def reason(statement: Statement, decision: Decision) -> str:
    if isinstance(decision.evidence, Argument | Implication):
        return f"Proved by {methods(decision.steps)}."
    if isinstance(decision.evidence, Contradiction):
        clash = "; ".join(map(brief, _clashing(statement)))
        return f"No point meets the givens ({clash}), as shown by {methods(decision.steps)}."
    where = (
        " at this point, which meets the givens" if statement.givens else " at this point" * bool(statement.variables)
    )
    if decision.undefined_term is None:
        return f"The statement is false{where}."
    return f"{brief(decision.undefined_term)} is undefined{where}."


def _clashing(statement: Statement) -> list[Expr]:
    """The givens, less those that evidently play no part."""
    needed = list(statement.givens)
    for given in statement.givens:
        rest = [other for other in needed if other is not given]
        if case_of(rest).is_evidently_empty:
            needed = rest
    return needed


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
    sentence = RULE_WORDS[type(step)].sentence(step)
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
