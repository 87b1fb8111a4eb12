"""Instances of the lemmas that a claim uses, found by matching their terms against the goal's."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from lemmacheck.verify.search.sampling.balls import NO
from lemmacheck.verify.search.shapes import is_transcendental, parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.trusted.kernel.core import Cited, apply
from lemmacheck.verify.trusted.kernel.rules.logic import Lemma
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.logic import literals
from lemmacheck.verify.trusted.terms.tree import BINDERS, Expr, by_name, substitute

Matching = dict[Expr, Expr]
_MOST_INSTANCES = 8


def match(pattern: Expr, term: Expr, values: Matching) -> Matching | None:
    if pattern.op == "var":
        return values | {pattern: term} if values.get(pattern, term) is term else None
    if not pattern.free or pattern.op != term.op or len(pattern.args) != len(term.args):
        return values if pattern is term else None
    pairs = list(zip(pattern.args, term.args, strict=True))
    if pattern.op in BINDERS:
        found = match(pattern.args[0], term.args[0], values | {pattern.args[1]: term.args[1]})
        if found is None:
            return None
        values, pairs = {x: value for x, value in found.items() if x in pattern.free or x in values}, pairs[2:]
    for part, other in pairs:
        if (found := match(part, other, values)) is None:
            return None
        values = found
    return values


def _extensions(patterns: list[Expr], terms: list[Expr], values: Matching) -> Iterator[Matching]:
    if not patterns:
        yield values
        return
    matches = [found for term in terms if (found := match(patterns[0], term, values)) is not None]
    for found in matches or [values]:
        yield from _extensions(patterns[1:], terms, found)


def _instances(goal: Subgoal) -> Iterator[tuple[str, Lemma]]:
    """A variable that no match settles keeps its name, if the goal has that name too."""
    terms = [term for term in parts(*goal.case.facts) if term.free]
    for name, givens, conclusion in goal.search.statement.lemmas:
        inner = [term for term in parts(*literals(conclusion)) if term.free and term.op not in ("var", "lt0", "le0")]
        patterns = [term for term in inner if is_transcendental(term)] or [
            t for t in inner if t.op in ("pow", "min", "max", "sqrt")
        ]
        names = by_name(givens.free | conclusion.free)
        costly = {term for term in parts(*literals(conclusion)) if term.op in BINDERS}
        if costly and not names and costly.isdisjoint(parts(*goal.case.facts)):
            continue
        for values in islice(_extensions(patterns[::-1], terms, {}), 40):
            if all(x in values or x in goal.case.variables for x in names):
                instance = tuple((x, values[x]) for x in names if values.get(x, x) is not x)
                if NO not in goal.study.samples.truth(substitute(givens, values)):
                    yield name, Lemma(givens, conclusion, instance)


def _add(goal: Subgoal, instances: list[tuple[str, Lemma]], then: Tactic) -> Proof | None:
    if not instances:
        return then(goal)
    (name, step), *rest = instances
    try:
        _, inapplicable, _ = apply(goal.case, step)
    except Rejected:
        return _add(goal, rest, then)
    subgoals = dict(goal.subgoals(step, MAIN))
    aside = subgoals[-2].without(goal.target) if -2 in subgoals else None
    if aside is None and not inapplicable.is_evidently_empty:
        return _add(goal, rest, then)
    main = _add(subgoals[-1], rest, then) if -1 in subgoals else None
    if main is None and -1 in subgoals:
        return None
    return Proof(step, tuple(filter(None, [Proof(Cited(name)) if -3 in subgoals else None, aside, main])))


def with_lemmas(goal: Subgoal, then: Tactic) -> Tactic | None:
    if not goal.search.statement.lemmas:
        return None
    instances = list(dict.fromkeys(_instances(goal)))[:_MOST_INSTANCES]
    return partial(_add, instances=instances, then=then) if instances else None
