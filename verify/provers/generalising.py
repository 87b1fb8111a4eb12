"""Forgetting what a subterm is made of, so that only its range is left."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lemmacheck.numerics.interval import to_rational
from lemmacheck.verify.kernel.rules.logic import Lemma
from lemmacheck.verify.kernel.rules.step import Proof
from lemmacheck.verify.language.logic import all_of, at_most, less, negate
from lemmacheck.verify.language.tree import Expr, fresh, substitute
from lemmacheck.verify.provers.algebraic import by_z3
from lemmacheck.verify.provers.goal import MAIN, Goal, Plan, Tactic
from lemmacheck.verify.provers.shapes import is_bound, parts, roundings


def _generalise(goal: Goal, term: Expr) -> Proof | None:
    u, span = fresh("u", goal.case.variables), goal.study.region.case.enclose(term)
    conclusion = negate(substitute(goal.target, {term: u}))
    givens = []
    if term.op in ("floor", "ceil"):
        gap = u - term.args[0] if term.op == "ceil" else term.args[0] - u
        givens = [at_most(0, gap), less(gap, 1)]
    names = all_of(conclusion, *givens).free
    givens += [fact for fact in goal.case.facts if fact is not goal.target and fact.free <= names]
    for end, is_open, side in ((span.lo, span.lo_open, 1), (span.hi, span.hi_open, -1)):
        if (value := to_rational(end)) is not None:
            givens.append((less if is_open else at_most)(*(value, u)[::side]))

    def lemma(general: Goal) -> Proof | None:
        target = next((fact for fact in reversed(general.case.facts) if fact not in givens), general.target)
        return replace(general, target=target).solve()

    def applies(aside: Goal) -> Proof | None:
        return by_z3(aside) or aside.without(goal.target)

    return goal.by(Lemma(all_of(*givens), conclusion, ((u, term),)), MAIN, then={-3: lemma, -2: applies})


def without_rounding(goal: Goal) -> Tactic | None:
    """A floor or ceiling becomes any number as close to its argument."""
    found = roundings(goal.term)
    return partial(_generalise, term=found[-1]) if found else None


def generalisations(goal: Goal) -> Iterator[Plan]:
    """Of a wave, or of a mixture of variables, that is the only place where some variable stands."""
    terms = parts(goal.term)
    coupled = {x for fact in goal.case.facts if fact is not goal.target and not is_bound(fact) for x in fact.free}
    uses = Counter(arg for term in terms for arg in term.args)
    for term in terms[:-1]:
        is_wave = term.op in ("sin", "cos")
        if len(term.free) > 1 and (is_wave or (uses[term] > 1 and term.op in ("mul", "div", "add"))):
            if term.free - coupled - substitute(goal.term, {term: fresh("u", goal.case.variables)}).free:
                yield Plan(20 if is_wave else 34, partial(_generalise, term=term))
