"""The kernel's decisions in a referee's words.

The kernel closes the case in which a statement would fail. To read that forwards, the facts that descend from the
failure are kept apart from the others, and their negation is told as the goal.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from lemmacheck.numerics.certified.interval import Empty
from lemmacheck.verify.results.classical_names import GENERAL_NAMES, UNNAMED, classical_form, name_of
from lemmacheck.verify.results.multipliers import with_multipliers
from lemmacheck.verify.results.phrases import equations, formula, indented, listed, plain
from lemmacheck.verify.results.rule_words import RULE_WORDS
from lemmacheck.verify.search.tactics.algebra.hoelder import weights_in
from lemmacheck.verify.trusted.kernel.algebra.identities import factorise, simplify
from lemmacheck.verify.trusted.kernel.algebra.normal_form import TooHard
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
from lemmacheck.verify.trusted.kernel.rules import logic, rewriting, slopes, unfolding
from lemmacheck.verify.trusted.kernel.rules.neighbourhood import Neighbourhood
from lemmacheck.verify.trusted.kernel.rules.paving import Paving
from lemmacheck.verify.trusted.kernel.rules.polynomial import Polynomial
from lemmacheck.verify.trusted.kernel.step import Proof, Step
from lemmacheck.verify.trusted.terms.arranging import sides
from lemmacheck.verify.trusted.terms.functions import branches
from lemmacheck.verify.trusted.terms.logic import SIGNS, TRUE, all_of, any_of, at_most, literals, negate
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, linear_parts, number, product, substitute

_WORTH_EXPANDING = 120  # parts
_NUMERICAL = (Neighbourhood, Paving, logic.Cut, logic.Evaluate, logic.Forget, rewriting.Solve, rewriting.Simplify)
_NEW_GOAL = {rewriting.Simplify: "Simplified, the goal is", slopes.MeanValue: "For the derivative, we need"}
_SIGN_WORDS = {"lt0": "never negative", "le0": "positive", "eq0": "never 0"}


class Standpoint(NamedTuple):
    """Where an argument stands: the case, and those of its facts whose negation is the goal."""

    case: Case
    failure: tuple[Expr, ...]
    is_summarised: bool = False  # whether a line above has summed up the steps that follow
    solved: tuple[tuple[Expr, Expr], ...] = ()  # values that were just put in, to be told in one line with the next


def methods(steps: Iterable[Step]) -> str:
    steps = list(steps)
    used = {type(step) for step in steps}
    lemmas = [f"the lemma {step.name}" for step in steps if isinstance(step, Cited)]
    general = [step for step in steps if isinstance(step, logic.Lemma)]
    lemmas += ["Hölder's inequality" if weights_in(step) else name_of(step.conclusion) for step in general]
    named = [*dict.fromkeys(lemmas), *(row.method for rule, row in RULE_WORDS.items() if rule in used)]
    return listed(list(filter(None, named))) or "the ranges of its terms"


def reason(statement: Statement, decision: Decision) -> str:
    if isinstance(decision.evidence, Argument | Implication):
        return f"Proved by {methods(decision.steps)}."
    if isinstance(decision.evidence, Contradiction):
        clash = "; ".join(map(formula, _clashing(statement)))
        return f"No point meets the givens ({clash}), as shown by {methods(decision.steps)}."
    where = (
        " at this point, which meets the givens" if statement.givens else " at this point" * bool(statement.variables)
    )
    if decision.undefined_term is None:
        return f"The statement is false{where}."
    return f"{formula(decision.undefined_term, as_written=True)} is undefined{where}."


def _clashing(statement: Statement) -> list[Expr]:
    """The givens, less those that evidently play no part."""
    needed = list(statement.givens)
    for given in statement.givens:
        rest = [other for other in needed if other is not given]
        if case_of(rest).is_evidently_empty:
            needed = rest
    return needed


def _possible_part(fact: Expr, case: Case) -> Expr:
    return any_of(*(list(filter(case.may_hold, fact.args)) or fact.args)) if fact.op == "or" else fact


def _known(facts: Iterable[Expr], case: Case) -> str:
    """Without the alternative that a sum or an integral has no value, which is ruled out in passing."""
    options = (fact.args if fact.op == "or" else (fact,) for fact in (_possible_part(each, case) for each in facts))
    return formula(all_of(*(any_of(*([it for it in each if it.op != "singular"] or each)) for each in options)))


def _goal(at: Standpoint) -> str:
    failure = all_of(*(_possible_part(fact, at.case) for fact in at.failure))
    if missing := [part.args[0] for part in literals(failure) if part.op == "singular"]:
        return f"{listed(list(map(formula, missing)))} {'have values' if missing[1:] else 'has a value'}"
    return formula(negate(failure))


def _added(before: Case, after: Case) -> tuple[Expr, ...]:
    return tuple(fact for fact in after.facts if fact not in before.facts)


def _moved(at: Standpoint, step: Step, subcase: Case) -> tuple[Standpoint, list[Expr]]:
    """The position in the subcase that carries the goal on, and what else has become known there."""
    gone, new = _added(subcase, at.case), _added(at.case, subcase)
    kept = tuple(fact for fact in at.failure if fact not in gone)
    if isinstance(step, rewriting.Combine) and any(fact in at.failure for _, fact in step.parts):
        kept, heirs = (), new
    elif len(kept) == len(at.failure):
        heirs = ()
    elif isinstance(step, slopes.MeanValue):
        heirs = new[-1:]
    elif len(gone) == len(new):
        heirs = tuple(heir for old, heir in zip(gone, new, strict=True) if old in at.failure)
    else:
        heirs = new if set(gone) <= set(at.failure) else tuple(sorted(new, key=lambda fact: fact.size)[-1:])
    return at._replace(case=subcase, failure=kept + heirs), [fact for fact in new if fact not in heirs]


def _by_expanding(at: Standpoint, fact: Expr) -> str:
    """The normal form that settles the goal."""
    if fact not in at.failure:
        return f"The goal follows from {formula(fact)}, once that is expanded."
    with suppress(TooHard, Empty):
        others = at.case.without(fact)
        if at.failure != (fact,):
            return "Expanding and cancelling shows this."
        if fact.op == "ne0" and fact.size < _WORTH_EXPANDING:
            left, right = (simplify(side, others) for side in sides(fact.args[0]))
            if left is right and left.size < _WORTH_EXPANDING:
                return f"Both sides reduce to {formula(left)}."
        elif fact.op in _SIGN_WORDS and fact.size < _WORTH_EXPANDING:
            coefficient, factors = factorise(fact.args[0], others)
            powers = [term ** number(abs(power)) for term, power, _ in factors]
            above, below = (
                product([each for each, (_, power, _) in zip(powers, factors, strict=True) if power * sign > 0])
                for sign in (1, -1)
            )
            if coefficient == 0:
                return "Expanded, the two sides are equal."
            gap = formula(number(coefficient) * above / below)
            return f"The two sides differ by {gap}, which is {_SIGN_WORDS[fact.op]}{' here' * bool(others.variables)}."
    return "Expanding both sides and cancelling shows this."


def _is_one(weight: Expr) -> bool:
    return plain(formula(weight)) == "1"


def _combination(at: Standpoint, step: rewriting.Combine, proof: Proof) -> Iterator[str]:
    own = [weight for weight, fact in step.parts if fact in at.failure]
    rows = [
        formula(at_most(ZERO, weight))
        if fact is TRUE
        else formula(fact) + f", times {formula(weight)}" * (not _is_one(weight))
        for weight, fact in step.parts
        if fact not in at.failure
    ]
    scaled = f", multiplied by {formula(own[0])}," if own and not _is_one(own[0]) else ""
    if not rows:
        yield from [f"Multiply both sides by {formula(own[0])}."] * bool(scaled)
    elif own and _ends_in_algebra(proof) and len(rows) == 1:
        yield f"The goal{scaled} follows from {rows.pop()}."
    elif own and _ends_in_algebra(proof):
        yield f"The goal{scaled} follows by adding up:"
    else:
        yield f"Take from the goal{scaled} the sum of:" if own else "Add up:"
    yield from indented(rows)


def _ends_in_algebra(proof: Proof) -> bool:
    return len(proof.parts) < 2 and all(
        isinstance(part.step, rewriting.Simplify | logic.Forget) and _ends_in_algebra(part) for part in proof.parts
    )


def _lemma_lines(at: Standpoint, step: logic.Lemma, parts: Sequence[Proof | None]) -> Iterator[str]:
    (failure, aside, _), (general, applies, _) = apply(at.case, step), parts
    values = [(x, value) for x, value in step.instance if x is not value]
    using = f" with {equations(values)}" * bool(values)
    instance = formula(substitute(step.conclusion, dict(values)))
    if general and isinstance(general.step, Cited):
        yield f"By the lemma {general.step.name}{using}, {instance}."
    elif weights := weights_in(step):
        yield f"By Hölder's inequality with the weights {listed(list(map(formula, weights)))}, {instance}."
    elif name := name_of(step.conclusion):
        yield (
            f"By {name} {formula(step.conclusion)}{using}, we have {instance}." if values else f"By {name}, {instance}."
        )
    else:
        provided = f" whenever {formula(step.givens)}" * (step.givens is not TRUE)
        opening = f"By {known}," if (known := GENERAL_NAMES.get(plain(formula(step.conclusion)))) else "In general,"
        yield f"{opening} {formula(step.conclusion)}{provided}{':' if general else '.'}"
        if general:
            yield from indented(_lines(Standpoint(failure, _added(case_of([step.givens]), failure)), general))
        yield from [f"With {equations(values)}, this gives {instance}."] * bool(values)
    if applies:
        yield from _side_lines(Standpoint(aside, _added(at.case, aside)), applies, "It applies, since")


def _side_lines(at: Standpoint, proof: Proof, opening: str) -> Iterator[str]:
    heading = f"{opening} {_goal(at)}" if at.failure else "At the end of the range"
    lines = _lines(at, proof)
    first = next(lines, None)
    yield f"{heading}:" if first else f"{heading}."
    yield from indented(chain([first], lines)) if first else ()


def _conditions(step: Step) -> Sequence[Expr | None]:
    """Under which each subcase of a split arises; None for the one in which a term would be undefined."""
    match step:
        case logic.Cases():
            return step.fact.args
        case logic.Cut():
            return None, negate(step.formula), step.formula
        case logic.Branch():
            return None, *(condition for condition, _ in branches(step.term) or ())
    return ()


def _condition(condition: Expr) -> str:
    """Without what the rest of it implies, as n == 3 does n != 1."""
    needed = list(condition.args) if condition.op == "and" else [condition]
    for part in list(needed):
        rest = [other for other in needed if other is not part]
        if rest and part.op == "ne0" and case_of([*rest, negate(part)]).is_evidently_empty:
            needed = rest
    return formula(all_of(*needed))


def _split_lines(at: Standpoint, step: Step, parts: Sequence[Proof | None]) -> Iterator[str]:
    is_conjunction = isinstance(step, logic.Cases) and step.fact in at.failure
    known, evident = case_of(fact for fact in at.case.facts if fact not in at.failure), []
    for condition, subcase, part in zip(_conditions(step), apply(at.case, step), parts, strict=True):
        if condition is None or is_conjunction:
            side = Standpoint(subcase, _added(at.case, subcase))
            if part and sum(map(bool, parts)) == 1:
                yield from _lines(side, part)
            elif part:
                yield from _side_lines(side, part, "We show that")
        elif condition.op == "singular":
            continue
        elif part and all(other is condition or (other and other.op == "singular") for other in _conditions(step)):
            yield from _lines(at._replace(case=subcase), part)
        elif part:
            own = case_of([condition]).facts
            bare = case_of(fact for fact in subcase.facts if fact not in own or fact in at.case.facts)
            inner = _moved(at, step, bare)[0]._replace(case=subcase)
            is_new = inner.failure and inner.failure != at.failure
            yield f"If {_condition(condition)}" + (f", the goal is {_goal(inner)}:" if is_new else ":")
            yield from indented(_lines(inner, part))
        elif known.adding(condition).is_evidently_empty:
            yield f"The case {_condition(condition)} contradicts what is known."
        else:
            evident.append(_condition(condition))
    if evident:
        yield f"If {', or if '.join(evident)}, the goal is evident from the ranges of its terms."


def _is_rearranged(old: Expr, new: Expr) -> bool:
    """Whether the two conditions differ only in the order of their summands."""
    return old.op == new.op and old.op in SIGNS and not linear_parts(old.args[0] - new.args[0])


def _is_routine(step: Step, failure: Sequence[Expr], proof: Proof) -> bool:
    """Whether a side condition only says that a sum or an integral exists, or spells out the meaning of a power."""
    if failure and all(part.op == "singular" for part in literals(all_of(*failure))):
        return True
    return isinstance(step, rewriting.Replace) and step.old.op == "pow" and isinstance(proof.step, logic.Lemma)


def _onward_lines(at: Standpoint, proof: Proof, parts: Sequence[Proof | None]) -> Iterator[str]:
    """A step whose last subcase carries the goal on, while the others are its side conditions."""
    step, row = proof.step, RULE_WORDS[type(proof.step)]
    subcases, last = apply(at.case, step), parts[-1] if parts else None
    value = rewriting.solution(at.case, step.fact, step.x) if isinstance(step, rewriting.Solve) else None
    solved = (*at.solved, (step.x, value)) if isinstance(step, rewriting.Solve) and value else ()
    is_solving_next = bool(solved and last and isinstance(last.step, rewriting.Solve) and not any(parts[:-1]))
    at = at._replace(solved=())
    if isinstance(step, logic.Lemma):
        yield from _lemma_lines(at, step, parts)
    else:
        if isinstance(step, rewriting.Combine):
            yield from _combination(at, step, proof)
        elif isinstance(step, rewriting.Simplify) and not any(parts):
            yield _by_expanding(at, step.fact)
        elif solved:
            yield from [f"Put {equations(solved)}."] * (not is_solving_next)
        elif sentence := row.sentence(step):
            yield sentence
        for k, (subcase, part) in enumerate(zip(subcases[:-1], parts, strict=False)):
            is_outside = k == 0 and isinstance(step, slopes.MeanValue | slopes.Minimum)
            if part and (is_outside or isinstance(step, unfolding.Least | Neighbourhood)):
                yield f"If {_known(_added(at.case, subcase), subcase)}:"
                yield from indented(_lines(at._replace(case=subcase), part))
            elif part and not _is_routine(step, _added(at.case, subcase), part):
                opening = "At the start" if isinstance(step, slopes.MeanValue) and k == 1 else "For this"
                side = Standpoint(subcase, _added(at.case, subcase)[-1:])
                yield from _side_lines(side, part, f"{opening} we need")
    if not last:
        if isinstance(step, slopes.MeanValue):
            yield "The derivative evidently has that sign."
        elif subcases and not isinstance(step, rewriting.Simplify | rewriting.Combine | unfolding.Singularity):
            yield "The goal follows at once."
        return
    if isinstance(step, rewriting.Combine) and len(step.parts) > 1 and _ends_in_algebra(proof):
        if any(fact in at.failure for _, fact in step.parts):
            return
    onward, known = _moved(at, step, subcases[-1])
    if is_solving_next:
        yield from _lines(onward._replace(solved=solved), last)
        return
    if isinstance(step, rewriting.Simplify) and len(known) == 1 and _is_rearranged(step.fact, known[0]):
        known = []
    if known and not isinstance(step, logic.Lemma | logic.Forget | rewriting.Solve):
        yield f"{row.onward} {_known(known, onward.case)}."
    is_tidied_next = isinstance(last.step, rewriting.Simplify) and last.parts and last.step.fact in onward.failure
    if onward.failure and onward.failure != at.failure and not is_tidied_next:
        opening = _NEW_GOAL.get(type(step), "It remains to show that")
        yield from [f"{opening} {_goal(onward)}."] * (_goal(onward) != _goal(at))
    yield from _lines(onward, last)


def _lines(at: Standpoint, proof: Proof) -> Iterator[str]:
    if not at.failure and at.case.facts:
        at = Standpoint(at.case, (max(at.case.facts, key=lambda fact: fact.size),))
        yield f"We show that {_goal(at)}, which contradicts {formula(at.failure[0])}."
    if isinstance(proof.step, Polynomial) and at.failure:
        proof = with_multipliers(at.case, at.failure[-1]) or proof
    remaining = iter(proof.parts)
    parts = [None if subcase.is_evidently_empty else next(remaining) for subcase in apply(at.case, proof.step)]
    is_split = isinstance(proof.step, logic.Cases | logic.Cut | logic.Branch)
    if not at.is_summarised and proof.parts and (summary := _numerical_summary(proof)):
        yield summary
        yield from indented(_lines(at._replace(is_summarised=True), proof))
    else:
        yield from _split_lines(at, proof.step, parts) if is_split else _onward_lines(at, proof, parts)


def _numerical_summary(proof: Proof) -> str:
    """Of a proof that only covers the range with expansions and boxes, whose details few readers want."""
    if not isinstance(proof.step, Neighbourhood | logic.Cut):
        return ""
    steps = list(_steps_of(proof))
    centres = list(dict.fromkeys((step.x, step.centre) for step in steps if isinstance(step, Neighbourhood)))
    if not centres or not all(isinstance(step, _NUMERICAL) for step in steps):
        return ""
    rest = ", and by interval bounds elsewhere" * any(isinstance(step, Paving) for step in steps)
    return f"This holds by series expansions near {listed([equations([centre]) for centre in centres])}{rest}:"


def _steps_of(proof: Proof) -> Iterator[Step]:
    pending = [proof]
    while pending:
        yield (top := pending.pop()).step
        pending += top.parts


def argument(statement: Statement, decision: Decision) -> Iterator[str]:
    """For a statement with one link."""
    evidence, region = decision.evidence, statement.region()
    if isinstance(evidence, Contradiction):
        yield from _lines(Standpoint(region, ()), evidence.proof)
    elif not isinstance(evidence, Counterexample):
        (link,) = statement.links
        if (means := methods(_steps_of(evidence.defined[0]))) != methods([]):
            yield f"Every term is defined, by {means}."
        if (named := classical_form(link)) and named.name != UNNAMED:
            using = f" with {equations(named.values)}" * bool(named.values)
            yield f"This is {named.name}, {formula(named.conclusion)}{using}."
        false = statement.where_false(link)
        yield from _lines(Standpoint(false, _added(region, false)), evidence.true[0])
