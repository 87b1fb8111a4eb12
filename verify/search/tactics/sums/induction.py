"""Induction, for goals about sums, products, powers and factorials for all n."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lemmacheck.verify.search.sampling.balls import NO
from lemmacheck.verify.search.shapes import atoms, parts
from lemmacheck.verify.search.subgoal import BOTH, EVERY, MAIN, Approach, Subgoal
from lemmacheck.verify.search.tactics.normalise.cancellation import cancelling
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.rules.logic import Cases, Cut
from lemmacheck.verify.trusted.kernel.rules.unfolding import LastTerm, Least
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import at_most, equal, is_integer, negate
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, by_name, is_infinite, node, number, substitute


def _runs_to(term: Expr, n: Expr) -> bool:
    return term.op in ("sum", "product") and n in term.args[3].free and not is_infinite(term.args[2])


def _recurs(term: Expr, n: Expr) -> bool:
    """Whether the term at n has a simple relation to itself at n - 1."""
    if term.op in ("gamma", "factorial", "exp") or (term.op == "pow" and n not in term.args[0].free):
        return n in term.free
    return _runs_to(term, n)


def inductions(goal: Subgoal) -> Iterator[Approach]:
    for n in by_name(goal.target.free):
        terms = [term for term in parts(goal.term) if _recurs(term, n)]
        moves_the_body = any(n in term.args[0].free - term.args[1].free for term in terms if _runs_to(term, n))
        if terms and not moves_the_body and is_integer(n) in goal.case.facts and goal.case.bounds(n, -1):
            # The slope of a factorial brings in digamma, which has few identities.
            factorials = len(goal.target.free) > 1 and any(term.op in ("gamma", "factorial") for term in terms)
            if not any(hint is n for hint, _ in goal.trail):
                yield Approach(
                    5 if any(_runs_to(t, n) for t in terms) else 30 if factorials else 100, partial(_induct, n=n)
                )


def _induct(goal: Subgoal, n: Expr) -> Proof | None:
    """Every subcase but the step pins n to the start of its range."""
    hypothesis = negate(substitute(goal.target, {n: n - 1}))
    earlier = [substitute(fact, {n: n - 1}) for fact in goal.case.facts if n in fact.free and fact is not goal.target]

    def start_or_step(subgoal: Subgoal) -> Proof | None:
        is_step = any(hypothesis in (fact, *fact.args) for fact in subgoal.case.facts)
        return _step(subgoal, n, hypothesis, earlier) if is_step else _start(subgoal, n)

    # The trail marks the variable, so that no induction is started inside its own step.
    goal = replace(goal, trail=(*goal.trail, (n, n)))
    every = dict.fromkeys(range(-len(goal.case.facts), 0), start_or_step)
    return goal.by(Least(n), EVERY, then=every) or _from_later(replace(goal, trail=goal.trail[:-1]), n)


def _start(goal: Subgoal, n: Expr) -> Proof | None:
    """With k <= n and n - 1 < k, it is only their being integers that makes n equal to k."""
    for bound in goal.case.without(goal.target).bounds(n, -1):
        if bound.value.free and goal.case.is_whole(bound.value):
            pinned = equal(n, bound.value + int(bound.strict))
            if NO not in goal.study.samples.truth(pinned):
                return goal.by(Cut(pinned), MAIN)
    return goal.solve()


def _from_later(goal: Subgoal, n: Expr) -> Proof | None:
    """The step may hold only once n is past a head that can be checked directly."""
    start = goal.case.enclose(n).lo
    elsewhere = substitute(goal.term, {term: ZERO for term in parts(goal.term) if _runs_to(term, n)})
    if goal.effort < 1 or n not in elsewhere.free or len(goal.case.variables) > 1 or not abs(start) < 200:
        return None
    return goal.by(Cut(at_most(4 * abs(int(start.fmpz())) + 4, n)), BOTH)


def _step(goal: Subgoal, n: Expr, hypothesis: Expr, earlier: list[Expr]) -> Proof | None:
    for fact in earlier:
        if fact.op in ("lt0", "le0") and goal.case.may_hold(negate(fact)):
            go_on = partial(_step, n=n, hypothesis=hypothesis, earlier=[f for f in earlier if f is not fact])
            return goal.by(Cut(fact), BOTH, then={-2: partial(_start, n=n), -1: go_on})
    if hypothesis not in goal.case.facts:
        choice = next(fact for fact in goal.case.facts if hypothesis in fact.args)
        kept = choice.args.index(hypothesis) - len(choice.args)
        return goal.by(Cases(choice), (kept,), then={kept: partial(_step, n=n, hypothesis=hypothesis, earlier=[])})
    return _peel(goal, [term for term in parts(goal.term) if _runs_to(term, n)], n)


def _peel(goal: Subgoal, terms: list[Expr], n: Expr) -> Proof | None:
    if not terms:
        return simplified(goal, partial(_eliminate, n=n))
    term, *rest = terms
    body, bound, lower, upper = term.args
    empty = number(int(term.op == "product"))
    peeled = node(
        "add" if term.op == "sum" else "mul",
        node(term.op, body, bound, lower, upper - 1),
        substitute(body, {bound: upper}),
    )
    return goal.by(LastTerm(term), BOTH, [{term: empty}, {term: peeled}], partial(_peel, terms=rest, n=n))


def _eliminate(goal: Subgoal, n: Expr) -> Proof | None:
    """Cancels what recurs between the target and the hypothesis."""
    if goal.target.op not in ("lt0", "le0", "ne0"):
        return goal.solve()
    for atom in sorted(filter(partial(_recurs, n=n), atoms(goal.term)), key=lambda term: not _runs_to(term, n)):
        for fact in goal.case.facts:
            if (
                fact is not goal.target
                and fact.op in ("lt0", "le0", "eq0")
                and (tactic := cancelling(goal, fact, atom))
            ):
                if proof := tactic(goal):
                    return proof
    return None
