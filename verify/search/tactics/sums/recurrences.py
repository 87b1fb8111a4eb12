"""Goals about sums, products and factorials for all n: induction, and comparison with other sums and integrals."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lemmacheck.verify.search.sampling.balls import NO
from lemmacheck.verify.search.shapes import affine_in, atoms, is_slow, parts
from lemmacheck.verify.search.subgoal import BOTH, EVERY, MAIN, Approach, Subgoal, Tactic
from lemmacheck.verify.search.tactics.normalise.cancellation import cancelling
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.search.tactics.normalise.restatements import sampled_signs
from lemmacheck.verify.search.tactics.sums.closed_forms import closed_form, in_closed_form
from lemmacheck.verify.search.tactics.sums.comparison_bodies import bounding_bodies, tidier_body
from lemmacheck.verify.trusted.kernel.enclose.limits import is_tail
from lemmacheck.verify.trusted.kernel.rules.logic import Cases, Cut
from lemmacheck.verify.trusted.kernel.rules.series_tails import Eventually, FirstTerm
from lemmacheck.verify.trusted.kernel.rules.termwise import Termwise
from lemmacheck.verify.trusted.kernel.rules.unfolding import LastTerm, Least, SplitRange
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import at_most, equal, is_integer, negate
from lemmacheck.verify.trusted.terms.tree import OO, ZERO, Expr, by_name, fresh, is_infinite, node, number, substitute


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


def _side_to_bound(goal: Subgoal, term: Expr) -> int | None:
    line = affine_in(goal.term, term)
    slopes = sampled_signs(goal, line[0]) if line else set()
    return -slopes.pop() if len(slopes) == 1 else None


def _compare(goal: Subgoal, step: Termwise) -> Proof | None:
    def compared(later: Subgoal) -> Proof | None:
        fact = next((fact for fact in later.case.facts if fact not in goal.case.facts), None)
        tactic = cancelling(later, fact, step.term) if fact else None
        return tactic(later) if tactic else None

    def evaluated(later: Subgoal) -> Proof | None:
        return in_closed_form(later, step.compared, compared)

    return goal.by(step, MAIN, then=evaluated if closed_form(goal.case, step.compared) else compared)


def with_tidier_body(goal: Subgoal, term: Expr) -> Tactic | None:
    x = fresh(term.args[1].value, goal.case.variables)
    other = tidier_body(goal, term, x)
    side = other and _side_to_bound(goal, term)
    return partial(_compare, step=Termwise(term, other, x, side, False)) if other and side else None


def _total(goal: Subgoal, term: Expr, body: Expr, x: Expr) -> Expr:
    """Of that body over the term's range, in closed form if there is one."""
    whole = node(term.op, body, x, *term.args[2:])
    found = closed_form(goal.case, whole)
    return found[1] if found else whole


def by_comparison(goal: Subgoal, term: Expr) -> Proof | None:
    """Puts a sum or integral of a simpler body in the term's place."""
    side, x = _side_to_bound(goal, term), fresh(term.args[1].value, goal.case.variables)
    if side is None:
        return None
    for other in bounding_bodies(goal, term, x, side):
        rest = substitute(goal.term, {term: _total(goal, term, other, x)})
        batches = [goal.study.samples] if is_slow(rest) else goal.study.all_samples()
        margins = [margin for samples in batches for margin in samples.values(rest)]
        if any(margin < 0 for margin in margins) or not any(margin.is_finite() for margin in margins):
            continue
        for strict in (True, False) if goal.target.op == "le0" else (False,):
            if proof := goal.in_share(0.6, partial(_compare, step=Termwise(term, other, x, side, strict))):
                return proof
    return None


def against_the_series(goal: Subgoal) -> Tactic | None:
    """A partial sum is the whole series less a tail, whose sign is plain."""
    for term in parts(goal.term):
        if term.op == "sum" and term.args[3].free and not is_infinite(term.args[2]):
            body, bound, lower, upper = term.args
            tail = node("sum", body, bound, upper + 1, OO)
            changes = [{term: node("sum", body, bound, lower, OO) - tail}]
            then = partial(_without_tail, tail=tail)
            return partial(Subgoal.by, step=SplitRange(term, OO), keep=MAIN, changes=changes, then=then)
    return None


def _without_tail(goal: Subgoal, tail: Expr) -> Proof | None:
    """Where the tail has parameters, its size is seldom needed, and hard to come by."""
    side, has_parameters = _side_to_bound(goal, tail), tail.args[0].free - tail.args[1].free
    if side and has_parameters and goal.target.op == "lt0":
        step = Termwise(tail, ZERO, fresh(tail.args[1].value, goal.case.variables), side, False)
        if proof := goal.in_share(0.8, partial(_compare, step=step)):
            return proof
    return simplified(goal, Subgoal.solve)


def from_infinity(goal: Subgoal) -> Tactic | None:
    """A bound on the tail of a series holds in the limit, and only gains as terms are put back."""
    for n in by_name(goal.target.free):
        tails = [term for term in parts(goal.term) if is_tail(term, n)]
        if tails and is_integer(n) in goal.case.facts:
            return partial(Subgoal.by, step=Eventually(goal.target, n, 3), then=partial(_put_back, tails=tails))
    return None


def _put_back(goal: Subgoal, tails: list[Expr]) -> Proof | None:
    if not tails:
        return simplified(goal, Subgoal.solve)
    return goal.by(FirstTerm(tails[0]), then=partial(_put_back, tails=tails[1:]))
