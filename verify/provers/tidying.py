"""Steps that lose nothing, so that the search never has to go back on them."""

from collections.abc import Callable, Iterator
from functools import partial

from lemmacheck.numerics import interval
from lemmacheck.verify.kernel.case import affine
from lemmacheck.verify.kernel.core import apply
from lemmacheck.verify.kernel.identities import simplify
from lemmacheck.verify.kernel.rules.logic import Branch, Cases, Cut, Evaluate, Forget
from lemmacheck.verify.kernel.rules.rewriting import Replace, Simplify
from lemmacheck.verify.kernel.rules.step import Proof, Rejected
from lemmacheck.verify.kernel.rules.unfolding import Differentiate, Singularity
from lemmacheck.verify.language.calculus import NoDerivative, is_opaque_derivative, written_out
from lemmacheck.verify.language.functions import FUNCTIONS, branches
from lemmacheck.verify.language.logic import SIGNS, is_integer, less, negate
from lemmacheck.verify.language.tree import Expr, by_name, fresh, number
from lemmacheck.verify.provers.boxes import pave
from lemmacheck.verify.provers.goal import EVERY, MAIN, Goal, Tactic
from lemmacheck.verify.provers.shapes import parts

Move = Callable[[], Proof | None]
LARGEST_TO_SIMPLIFY = 1500


def is_bound(fact: Expr) -> bool:
    """A fact as plain as x < 2 or n in Z."""
    if len(fact.free) != 1 or fact.op in ("or", "singular"):
        return False
    return affine(fact.args[0], next(iter(fact.free))) is not None


def _closed_fact(goal: Goal, fact: Expr) -> Proof | None:
    return goal.by(Evaluate(fact)) or goal.by(Forget((fact,)), keep=MAIN)


def _disjunction(goal: Goal, fact: Expr) -> Proof | None:
    return pave(goal, 12) or goal.by(Cases(fact), keep=() if fact is goal.target else EVERY)


def _singularity(goal: Goal, fact: Expr) -> Proof | None:
    place = fresh(fact.args[0].args[1].value, goal.case.variables)
    return goal.by(Singularity(fact, place)) or pave(goal, 8 << goal.effort)


def _equations(goal: Goal) -> Iterator[tuple[Expr, Expr]]:
    """Variables that a fact gives outright, with their values."""
    case = goal.case
    for fact in case.facts:
        if fact.op == "eq0" or (fact.op == "le0" and case.signs(fact.args[0]) == interval.ZERO):
            for x in reversed(by_name(fact.free)):
                line = affine(fact.args[0], x)
                if line and 0 not in case.without(fact).signs(line[0]):
                    if is_integer(x) not in case.facts or not line[0].free:
                        yield x, simplify(-line[1] / line[0], case.without(fact))
    for x in by_name(case.variables):
        value = case.enclose(x).rational()
        if value is not None:
            yield x, number(value)


def _irrelevant(goal: Goal) -> Forget | None:
    """Variables outside the target that only have bounds, which projection keeps exactly."""
    for x in by_name(goal.case.variables - goal.target.free):
        about = [fact for fact in goal.case.facts if x in fact.free]
        lines = [affine(fact.args[0], x) if fact.op in ("lt0", "le0") else None for fact in about]
        plain = all(map(is_bound, about))
        if plain or all(line and len(goal.case.signs(line[0])) == 1 for line in lines):
            return Forget(variables=(x,))
    return None


def forced_move(goal: Goal) -> Move | None:
    """The first step that is due before any real search, if there is one."""
    case = goal.case
    for fact in case.facts:
        if not fact.free and fact.op != "or":
            return partial(_closed_fact, goal, fact)
    for term in parts(*case.facts):
        if term.op == "diff" and not is_opaque_derivative(term) and _written(term) is not term:
            return partial(goal.by, Differentiate(term), MAIN, [{term: _written(term)}])
    if goal.target.op == "or":
        return partial(_disjunction, goal, goal.target)
    if goal.target.op == "singular":
        return partial(_singularity, goal, goal.target)
    if goal.target.free and not is_bound(goal.target) and (step := _irrelevant(goal)):
        return partial(goal.by, step, MAIN)
    return None


def _written(term: Expr) -> Expr:
    try:
        return written_out(term)
    except NoDerivative:
        return term


def substitute_equation(goal: Goal) -> Move | None:
    for x, value in _equations(goal):
        if x not in value.free:
            return partial(goal.by, Replace(x, value), MAIN, [{x: value}])
    return None


def split_given(goal: Goal) -> Move | None:
    choices = [fact for fact in goal.case.facts if fact.op == "or"]
    return partial(_disjunction, goal, min(choices, key=lambda fact: len(fact.args))) if choices else None


def kinks(*exprs: Expr) -> list[Expr]:
    return [term for term in parts(*exprs) if term.free and (branches(term) or term.op == "relu")]


def split_kink(goal: Goal, term: Expr) -> Proof | None:
    if term.op == "relu":
        definition = FUNCTIONS[term.op].definition
        written = definition(*term.args) if definition else term
        return goal.by(Replace(term, written), MAIN, [{term: written}])
    changes = [{term: value} for _, value in branches(term) or ()]
    return goal.by(Branch(term), range(-len(changes), 0), changes)


def split_inequation(goal: Goal) -> Proof | None:
    """f != 0 leaves f < 0 and f > 0."""
    below, above = less(goal.term, 0), less(0, goal.term)

    def otherwise(rest: Goal) -> Proof | None:
        return rest.by(Cut(above), then=alone)

    def alone(side: Goal) -> Proof | None:
        return side.by(Forget((goal.target, negate(below))), MAIN)

    return goal.by(Cut(negate(below)), then=otherwise)


def simplified(goal: Goal, then: Tactic, facts: tuple[Expr, ...] | None = None) -> Proof | None:
    """Brings the givens that are more than bounds, and then the target, to their normal forms."""
    if facts is None:
        facts = (*(fact for fact in goal.case.facts if fact is not goal.target and not is_bound(fact)), goal.target)
    for position, fact in enumerate(facts):
        if fact.op in SIGNS and fact in goal.case.facts and fact.size < LARGEST_TO_SIMPLIFY:
            try:
                result = apply(goal.case, Simplify(fact))
            except Rejected:
                continue
            if not result or set(result[0].facts) != set(goal.case.facts):
                rest = partial(simplified, then=then, facts=facts[position + 1 :])
                return goal.by(Simplify(fact), () if fact is goal.target else MAIN, then=rest)
    return then(goal)
