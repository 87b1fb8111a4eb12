"""Rewriting by the relations in the table of functions: periods, whole powers of any base, and recurrences."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search.sampling.balls import NO
from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify, with_normal_form
from lemmacheck.verify.trusted.kernel.algebra.normal_form import TooHard
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.classical import Classical
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.logic import literals
from lemmacheck.verify.trusted.terms.tree import ONE, PI, Expr, integer_value, total

_MOST_REWRITES = 24
_EVEN_POWER, _BY_PARITY, _OF_EACH_FACTOR = range(3)  # among the relations of a power
_REFLECTION, _DUPLICATION = range(2)  # among those of the gamma function


def _summands(term: Expr, case: Case) -> list[Expr]:
    try:
        return with_normal_form(term, case, lambda algebra, value: list(map(algebra.term, algebra.summands(value))))
    except TooHard:
        return []


def _for_a_wave(case: Case, term: Expr) -> Iterator[Classical]:
    if PI in parts(term):
        turns = total([part for part in _summands(term.args[0] / PI, case) if part.free and case.is_whole(part)])
        if turns.free:
            yield Classical(term, 0, (turns,))


def _for_a_power(case: Case, term: Expr, others: list[Expr]) -> Iterator[Classical]:
    base, exponent = term.args
    if not exponent.free or case.signs(base) == interval.POSITIVE or not case.is_whole(simplify(exponent, case)):
        return
    alike = (other.args[1] for other in others if other.op == "pow" and other.args[0] is base and other.args[1].free)
    gaps = [simplify(exponent - other, case) for other in alike]
    yield from (Classical(term, 0, (gap,)) for gap in gaps if (integer_value(gap) or 0) > 0)
    if base.op == "mul":
        yield Classical(term, _OF_EACH_FACTOR)
    summands = _summands(exponent, case)
    if len(summands) > 1:
        yield Classical(term, 0, (min(summands, key=lambda part: part.size),))
    if case.is_whole(simplify(exponent / 2, case)):
        yield Classical(term, _EVEN_POWER)
    elif case.signs(base) <= interval.NONPOSITIVE:
        yield Classical(term, _BY_PARITY)


def _for_gamma(case: Case, term: Expr, others: list[Expr]) -> Iterator[Classical]:
    """Only where the other side of the relation is there already."""
    x, places = term.args[0], [other.args[0] for other in others if other.op == "gamma" and other is not term]

    def is_there(place: Expr) -> bool:
        return any(integer_value(simplify(place - other, case)) is not None for other in places)

    if x.free and is_there(1 - x):
        yield Classical(term, _REFLECTION, (ONE,))
    if x.free and is_there(x / 2) and is_there((x + 1) / 2):
        yield Classical(term, _DUPLICATION, (ONE,))


def _steps(goal: Subgoal) -> Iterator[Classical]:
    """Each leads towards one form of its function, so that they come to an end."""
    case = goal.case
    terms = [term for term in parts(*(test for fact in case.facts for test in literals(fact))) if term.op in FUNCTIONS]
    for term in terms:
        if term.op in ("sin", "cos", "tan"):
            yield from _for_a_wave(case, term)
        elif term.op == "pow":
            yield from _for_a_power(case, term, terms)
        elif term.op == "gamma":
            yield from _for_gamma(case, term, terms)
        else:
            known = enumerate(FUNCTIONS[term.op].relations(*term.args))
            # A recurrence only makes the goal longer, unless it leads to a term that is there already.
            is_alone = goal.is_inequality and term.args[0].free and sum(other.op == term.op for other in terms) == 1
            for choice, (_, value, relation) in known:
                if relation == "==" and not (is_alone and any(part.op == term.op for part in parts(value))):
                    yield Classical(term, choice)


def rewritten(goal: Subgoal, then: Tactic = Subgoal.solve, left: int = _MOST_REWRITES) -> Proof | None:
    """None if no relation applies."""
    for step in (
        sorted(_steps(goal), key=lambda step: step.term.op == "pow" and step.choice == _BY_PARITY) if left else ()
    ):
        condition, value, _ = step.known
        if NO in goal.study.samples.truth(condition):
            continue
        subgoals = dict(goal.subgoals(step, MAIN, [{}, {step.term: value}]))
        aside = subgoals[-2].without(goal.target) if -2 in subgoals else None
        if aside or -2 not in subgoals:
            main = rewritten(subgoals[-1], then, left - 1) if -1 in subgoals else None
            return None if -1 in subgoals and not main else Proof(step, tuple(filter(None, (aside, main))))
    return simplified(goal, then) if left < _MOST_REWRITES else None


def by_relations(goal: Subgoal) -> Tactic | None:
    return rewritten if any(_steps(goal)) else None


def by_order(goal: Subgoal) -> Iterator[Tactic]:
    """Two values of a function at one place, which its entry compares by their orders."""
    terms = [term for term in parts(goal.term) if term.op in ("besseli", "besselk")]
    for term, other in permutations(terms, 2):
        if term.op == other.op and term.args[1] is other.args[1]:
            condition = FUNCTIONS[term.op].relations(*term.args, other.args[0])[0].condition
            if NO not in goal.study.samples.truth(condition):
                yield partial(Subgoal.by, step=Classical(term, 0, other.args[:1]), keep=MAIN, then=by_z3)
