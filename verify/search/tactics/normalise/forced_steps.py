"""Steps that lose nothing, so that the search never has to go back on them."""

from functools import partial

from lemmacheck.verify.search import effort
from lemmacheck.verify.search.shapes import affine_in, degrees, is_bound, is_slow, parts
from lemmacheck.verify.search.subgoal import EVERY, MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.search.tactics.boxes.paving import pave
from lemmacheck.verify.search.tactics.boxes.sieve import by_sieve
from lemmacheck.verify.search.tactics.sums.closed_forms import in_closed_form
from lemmacheck.verify.search.tactics.sums.convergence import has_a_value
from lemmacheck.verify.search.tactics.sums.split_integrals import at_a_crossing
from lemmacheck.verify.trusted.kernel.case import Case, affine
from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.rules.classical import Classical
from lemmacheck.verify.trusted.kernel.rules.logic import Branch, Cases, Cut, Evaluate, Forget
from lemmacheck.verify.trusted.kernel.rules.rewriting import Replace, Simplify, Solve, solution
from lemmacheck.verify.trusted.kernel.rules.unfolding import Differentiate, Singularity
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, is_opaque_derivative, untrue, written_out
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, branches
from lemmacheck.verify.trusted.terms.logic import SIGNS, is_integer, less, literals, negate
from lemmacheck.verify.trusted.terms.tree import (
    ONE,
    Expr,
    by_name,
    fresh,
    is_infinite,
    linear_parts,
    number,
    substitute,
)

LARGEST_TO_SIMPLIFY = 1500
_SHORT = 20  # nodes
_BULKY = 200  # nodes, beyond which a disjunction is better sieved than taken apart


def _relation_for(fact: Expr) -> Classical | None:
    applied = (term for term in parts(fact) if term.op in FUNCTIONS and term.op not in ("pow", "binomial"))
    return next((Classical(term, 0) for term in applied if FUNCTIONS[term.op].relations(*term.args)), None)


def _closed_facts(goal: Subgoal, facts: list[Expr]) -> Proof | None:
    is_integral = goal.target in facts and goal.target.op == "singular" and goal.term.op == "integral"
    if is_integral and not any(map(is_infinite, goal.term.args[2:])):
        # Continuity is quicker to see than a value is to compute.
        if proof := goal.by(Singularity(goal.target, fresh("t", goal.case.variables))):
            return proof
    doubtful = [fact for fact in facts if fact.op == "singular" or Evaluator({}).may_hold(untrue(fact))]
    for fact in sorted(doubtful, key=lambda fact: fact is not goal.target):
        if proof := goal.by(Evaluate(fact)):
            return proof
    # Two algebraic numbers may be equal though their normal forms differ.
    if goal.target in doubtful and goal.target.op in SIGNS and (proof := simplified(goal, by_z3, (goal.target,))):
        return proof
    if goal.target in doubtful and (step := _relation_for(goal.target)) and (proof := goal.by(step)):
        return proof
    for term in parts(goal.target) if goal.target in doubtful and goal.effort else ():
        if term.op == "integral" and (tactic := at_a_crossing(goal, term)) and (proof := tactic(goal)):
            return proof
        if term.op in ("sum", "integral") and (proof := in_closed_form(goal, term)):
            return proof
    return goal.by(Forget(tuple(facts)), keep=MAIN)


def _disjunction(goal: Subgoal, fact: Expr) -> Proof | None:
    boxes = effort.DOZEN_BOXES if fact.size < _BULKY else effort.ONE_BOX
    proof = None if is_slow(*goal.case.facts) else pave(goal, boxes.whole(goal.effort))
    if not proof and fact.size >= _BULKY and len(fact.free) > 2 and goal.is_bounded:
        proof = by_sieve(goal, effort.SIEVE_DISJUNCTION.at(goal.effort))
    return proof or goal.by(Cases(fact), keep=() if fact is goal.target else EVERY)


def _irrelevant(goal: Subgoal) -> Forget | None:
    """Variables outside the target that only have bounds, which projection keeps exactly."""
    for x in by_name(goal.case.variables - goal.target.free):
        about = [fact for fact in goal.case.facts if x in fact.free]
        lines = [affine(fact.args[0], x) if fact.op in ("lt0", "le0") else None for fact in about]
        plain = all(map(is_bound, about))
        if plain or all(line and goal.case.signs(line[0]) in ({1}, {-1}) for line in lines):
            return Forget(variables=(x,))
    return None


def _is_settled(case: Case, formula: Expr) -> bool:
    return all(test.op != "singular" for test in literals(formula)) and not case.may_hold(untrue(formula))


def _cancels(fact: Expr) -> bool:
    """Whether no variable is left in it once like terms are gathered, which intervals do not see."""
    if fact.op == "or":
        return all(map(_cancels, fact.args))
    return fact.op not in ("and", "singular") and fact.size < _SHORT and linear_parts(fact.args[0]).keys() <= {ONE}


def forced_move(goal: Subgoal) -> Tactic | None:
    """The first step that is due before any real search, if there is one."""
    case = goal.case
    if closed := [fact for fact in case.facts if not fact.free and fact.op != "or"]:
        return partial(_closed_facts, facts=closed)
    for term in parts(*case.facts):
        if term.op == "diff" and not is_opaque_derivative(term) and _written(term) is not term:
            return partial(Subgoal.by, step=Differentiate(term), keep=MAIN, changes=[{term: _written(term)}])
        if term.free and (simpler := _explicit(term)):
            return partial(Subgoal.by, step=Replace(term, simpler), keep=MAIN, changes=[{term: simpler}])
    for fact in filter(_cancels, case.facts):
        step = Cases(fact) if fact.op == "or" else Simplify(fact)
        return partial(Subgoal.by, step=step, keep=() if fact is goal.target else EVERY)
    for fact in case.facts:
        if (
            fact.op == "or"
            and fact is not goal.target
            and any(_is_settled(case.without(fact), side) for side in fact.args)
        ):
            return partial(Subgoal.without, fact=fact)
    if goal.target.op == "or":
        return partial(_disjunction, fact=goal.target)
    if goal.target.op == "singular":
        return has_a_value
    if goal.target.free and not is_bound(goal.target) and (forget := _irrelevant(goal)):
        return partial(Subgoal.by, step=forget, keep=MAIN)
    return None


def _explicit(term: Expr) -> Expr | None:
    """A special function at parameters that make it simpler. As a derivative it would only be harder to enclose."""
    entry = FUNCTIONS.get(term.op)
    simpler = entry.explicit(*term.args) if entry and entry.explicit else None
    return simpler if simpler and simpler.op != "diff" else None


def _written(term: Expr) -> Expr:
    try:
        return written_out(term)
    except NoDerivative:
        return term


def substitute_equation(goal: Subgoal, among: frozenset[Expr] | None = None) -> Tactic | None:
    case = goal.case
    for fact in case.facts:
        names = by_name(fact.free & (among or fact.free))[::-1] if fact.op in ("eq0", "le0") else []
        # An equation such as t == s*sqrt(n) is meant to define t.
        for x in sorted(names, key=lambda x: fact.op == "eq0" and x not in linear_parts(fact.args[0])):
            value = solution(case, fact, x)
            if value is not None and (is_integer(x) not in case.facts or case.is_whole(value) or not value.free):
                return partial(Subgoal.by, step=Solve(fact, x), keep=MAIN, changes=[{x: value}])
    for x in by_name(case.variables):
        if (rational := case.enclose(x).rational()) is not None:
            return partial(Subgoal.by, step=Replace(x, number(rational)), keep=MAIN, changes=[{x: number(rational)}])
    return None


def split_given(goal: Subgoal) -> Tactic | None:
    choices = [fact for fact in goal.case.facts if fact.op == "or"]
    return partial(_disjunction, fact=min(choices, key=lambda fact: len(fact.args))) if choices else None


def kinks(*exprs: Expr) -> list[Expr]:
    return [term for term in parts(*exprs) if term.free and (branches(term) or term.op == "relu")]


def split_outermost_kink(goal: Subgoal) -> Proof | None:
    term = kinks(goal.target)[-1]
    if term.op == "relu":
        definition = FUNCTIONS[term.op].definition
        written = definition(*term.args) if definition else term
        return goal.by(Replace(term, written), MAIN, [{term: written}])
    options = branches(term) or []
    either = _holds_on_any_branch(goal, term)
    needless = {
        index: partial(Subgoal.without, fact=condition)
        for index, (condition, _) in enumerate(options, start=-len(options))
        if either and condition.args and degrees(condition.args[0]) not in ({1}, {0, 1})
    }
    return goal.by(Branch(term), range(-len(options), 0), [{term: value} for _, value in options], needless)


def _holds_on_any_branch(goal: Subgoal, term: Expr) -> bool:
    """|u| > c is u > c or -u > c, whatever the sign of u."""
    if term.op not in ("abs", "max", "min") or goal.target.op not in ("lt0", "le0"):
        return False
    line = affine_in(goal.term, term)
    alone = not any(term in parts(fact) for fact in goal.case.facts if fact is not goal.target)
    return alone and line is not None and (-1 if term.op == "min" else 1) not in goal.case.signs(line[0])


def open_given(goal: Subgoal) -> Tactic | None:
    """|u| <= c says that u <= c and -u <= c, which are bounds; likewise max(u, v) <= c and min(u, v) >= c."""
    for fact in goal.case.facts:
        for term in kinks(fact) if fact is not goal.target and fact.op in ("lt0", "le0") else ():
            line = affine_in(fact.args[0], term) if term.op in ("abs", "max", "min") else None
            if line and goal.case.signs(line[0]) == {-1 if term.op == "min" else 1}:
                each = [substitute(fact, {term: value}) for _, value in branches(term) or ()]
                return partial(_in_place_of, fact=fact, consequences=each)
    return None


def _in_place_of(goal: Subgoal, fact: Expr, consequences: list[Expr]) -> Proof | None:
    if not consequences:
        return goal.by(Forget((fact,)), MAIN, then=lambda opened: (open_given(opened) or Subgoal.solve)(opened))
    rest = partial(_in_place_of, fact=fact, consequences=consequences[1:])
    return goal.by(Cut(consequences[0]), MAIN, then={-2: lambda aside: by_z3(aside) or aside.solve(), -1: rest})


def split_inequation(goal: Subgoal, then: Tactic = Subgoal.solve) -> Proof | None:
    """f != 0 leaves f < 0 and f > 0."""
    below, above = less(goal.term, 0), less(0, goal.term)

    def otherwise(rest: Subgoal) -> Proof | None:
        return rest.by(Cut(above), then=alone)

    def alone(side: Subgoal) -> Proof | None:
        return side.by(Forget((goal.target, negate(below))), MAIN, then=then)

    return goal.by(
        Cut(negate(below)), then={-2: lambda side: side.by(Forget((goal.target,)), MAIN, then=then), -1: otherwise}
    )


def simplified(goal: Subgoal, then: Tactic, facts: tuple[Expr, ...] | None = None) -> Proof | None:
    """Brings the givens that are more than bounds, and then the target, to their normal forms."""
    if facts is None:
        facts = (*(fact for fact in goal.case.facts if fact is not goal.target and not is_bound(fact)), goal.target)
    for position, fact in enumerate(facts):
        if (
            (fact.op in SIGNS or fact is goal.target)
            and fact.args
            and fact in goal.case.facts
            and fact.size < LARGEST_TO_SIMPLIFY
        ):
            try:
                result = apply(goal.case, Simplify(fact))
            except Rejected:
                continue
            if not result or set(result[0].facts) != set(goal.case.facts):
                rest = partial(simplified, then=then, facts=facts[position + 1 :])
                return goal.by(Simplify(fact), () if fact is goal.target else MAIN, then=rest)
    return then(goal)


def normal_forms(goal: Subgoal) -> list[Subgoal]:
    """The goal in normal form, unless that closes it."""
    found: list[Subgoal] = []
    simplified(goal, found.append)
    return found
