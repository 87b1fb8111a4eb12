"""Forgetting what a subterm is made of, so that only its range, or a bound on it, is left."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lemmacheck.numerics.certified.interval import to_rational
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.shapes import is_bound, parts, roundings
from lemmacheck.verify.search.subgoal import MAIN, Approach, Subgoal, Tactic
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.rules.logic import Forget, Lemma
from lemmacheck.verify.trusted.kernel.rules.slopes import MeanValue
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import all_of, at_most, less, negate
from lemmacheck.verify.trusted.terms.tree import BINDERS, Expr, fresh, node, substitute

_MOST_PLACES = 4
_OF_A_WAVE, _OF_A_MIXTURE = 20, 34  # difficulties, on the scale of `approaches`


def range_of(goal: Subgoal, term: Expr, u: Expr) -> list[Expr]:
    """What is plain about the term, said of u."""
    span, facts = goal.study.region.case.enclose(term), []
    if term.op in ("floor", "ceil"):
        gap = u - term.args[0] if term.op == "ceil" else term.args[0] - u
        facts = [at_most(0, gap), less(gap, 1)]
    for end, is_open, side in ((span.lo, span.lo_open, 1), (span.hi, span.hi_open, -1)):
        if (value := to_rational(end)) is not None:
            facts.append((less if is_open else at_most)(*(value, u)[::side]))
    return facts


def _in_general(goal: Subgoal, target: Expr, terms: dict[Expr, Expr], known: list[Expr], then: Tactic) -> Proof | None:
    """Goes on with a target that has a new variable for each of the terms, of which that much is known."""
    names = all_of(target, *known).free
    if any(fact.free - terms.keys() for fact in known):
        # A term's bound speaks of the old variables, so all that is known of them may matter.
        names |= goal.case.variables
    spent = (goal.target, *case_of(substitute(fact, terms) for fact in known[:1] if len(fact.free) > 1).facts)
    givens = [*known, *(fact for fact in goal.case.facts if fact not in spent and fact.free <= names)]

    def lemma(general: Subgoal) -> Proof | None:
        fails = next((fact for fact in reversed(general.case.facts) if fact not in givens), general.target)
        return replace(general, target=fails).where_defined(target, then)

    def applies(aside: Subgoal) -> Proof | None:
        return by_z3(aside) or aside.without(goal.target)

    return goal.by(Lemma(all_of(*givens), negate(target), tuple(terms.items())), MAIN, then={-3: lemma, -2: applies})


def _generalise(goal: Subgoal, term: Expr) -> Proof | None:
    u = fresh("u", goal.case.variables)
    return _in_general(goal, substitute(goal.target, {term: u}), {u: term}, range_of(goal, term, u), Subgoal.solve)


def bounded_by(goal: Subgoal, term: Expr, bound: Expr, side: int, then: Tactic) -> Proof | None:
    """Puts a bound that is among the facts, above the term (side 1) or below it, in the term's place."""
    u = fresh("u", goal.case.variables)
    known = at_most(*(u, bound)[::side])

    def at_the_bound(moved: Subgoal) -> Proof | None:
        return moved.where_defined(substitute(goal.target, {term: bound}), alone)

    def alone(moved: Subgoal) -> Proof | None:
        others = tuple(fact for fact in moved.case.facts if u in fact.free)
        return moved.by(Forget(others), MAIN, then=then)

    def slide(general: Subgoal) -> Proof | None:
        return general.by(MeanValue(general.target, u, bound, -side), then={-3: at_the_bound})

    return _in_general(goal, substitute(goal.target, {term: u}), {u: term}, [known, *range_of(goal, term, u)], slide)


def without_rounding(goal: Subgoal) -> Tactic | None:
    """A floor or ceiling becomes any number as close to its argument."""
    found = roundings(goal.term)
    return partial(_without_rounding, term=found[-1]) if found else None


def _without_rounding(goal: Subgoal, term: Expr) -> Proof | None:
    """First with a number for each place where it stands, since the goal is often monotone in each of them."""
    terms: dict[Expr, Expr] = {}

    def apart(part: Expr) -> Expr:
        if part is term and len(terms) <= _MOST_PLACES:
            terms[u := fresh("u", goal.case.variables | terms.keys())] = term
            return u
        holds_it = len(terms) <= _MOST_PLACES and part.op not in BINDERS and term in parts(part)
        return node(part.op, *map(apart, part.args), value=part.value) if holds_it else part

    target = apart(goal.target)
    if 1 < len(terms) <= _MOST_PLACES:
        known = [fact for u in terms for fact in range_of(goal, term, u)]
        if proof := goal.in_share(
            effort.ONE_OF_MANY, partial(_in_general, target=target, terms=terms, known=known, then=Subgoal.solve)
        ):
            return proof
    return _generalise(goal, term)


def generalisations(goal: Subgoal) -> Iterator[Approach]:
    """Of a wave, or of a mixture of variables, that is the only place where some variable stands."""
    terms = parts(goal.term)
    coupled = {x for fact in goal.case.facts if fact is not goal.target and not is_bound(fact) for x in fact.free}
    uses = Counter(arg for term in terms for arg in term.args)
    for term in terms[:-1]:
        is_wave = term.op in ("sin", "cos")
        if len(term.free) > 1 and (is_wave or (uses[term] > 1 and term.op in ("mul", "div", "add"))):
            if term.free - coupled - substitute(goal.term, {term: fresh("u", goal.case.variables)}).free:
                yield Approach(_OF_A_WAVE if is_wave else _OF_A_MIXTURE, partial(_generalise, term=term))
