"""Induction on the length of a sum or the index of a sequence, with the goal strengthened by a potential if need be.

The givens stay as they are, and the statement is that the goal holds with k for n, for each k up to n."""

from collections.abc import Iterator
from itertools import islice

from lemmacheck.verify.search.theories.functionals.comparing import add_proportions
from lemmacheck.verify.search.theories.functionals.functional import PLACE, POINT, body_of, moved, outermost, totals_in
from lemmacheck.verify.search.theories.functionals.lifting import as_constants, at_a_point
from lemmacheck.verify.search.theories.functionals.samples import holds_in_examples
from lemmacheck.verify.search.theories.general import by_facts
from lemmacheck.verify.search.theories.prover import Proved, Prover, new_name
from lemmacheck.verify.search.theories.relevance import summands
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.sums.indices import distance, is_ranged, places_in, ranged_in
from lemmacheck.verify.search.theories.sums.ranges import align
from lemmacheck.verify.trusted.theories.logic import AlreadyKnown, Inductive, Unless, Without
from lemmacheck.verify.trusted.theories.scalars import Scalar
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, for_all, rebuilt, rewritten
from lemmacheck.verify.trusted.written.operations import (
    all_of,
    any_of,
    compare,
    conjuncts,
    make,
    minus,
    times,
    total,
    zero_of,
)
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import (
    INTEGER,
    ONE,
    REAL,
    ZERO,
    Symbol,
    Term,
    number,
    subterms,
    symbols_of,
    variable,
)

_STEP = Symbol("x:step")
K = variable(_STEP)
_MOST_STATEMENTS, _LATEST_START = 3, 3


def _has_recurrence(sequent: Sequent) -> bool:
    """Whether some fact about all indices looks at a sequence in two places."""
    for fact in sequent.facts:
        if fact.op == "forall" and fact.args[0].value.sort == REAL:
            places = {each for each in places_in(at(fact.args[1], POINT)) if PLACE in each[1].free}
            if len({place for _, place in places}) > 1 or any(name == "~" for name, _ in places):
                return True
    return False


def counters(sequent: Sequent) -> list[Term]:
    """The integer variables on which induction may be tried."""
    if sequent.goal.op not in ("<", "<=", "=="):
        return []
    extremes = symbols_of(*(x.args[2] for x in ranged_in(sequent.goal) if x.op in ("maximum", "minimum")))
    places = [place for name, place in places_in(sequent.goal) if name == "~"]
    places = places or [place for _, place in places_in(sequent.goal) if _has_recurrence(sequent)]
    found = (x for x in subterms(*places) if x.op == "var" and not x.random and make("integer", x) in sequent.facts)
    return [x for x in found if x.value not in extremes][:2]


def is_recursive(sequent: Sequent) -> bool:
    """Whether the goal has partial sums inside a sum, or the facts have a recurrence."""
    has_partial_sums = any(is_ranged(part) and part.args[2].loose for part in subterms(sequent.goal))
    return bool(counters(sequent)) and (has_partial_sums or _has_recurrence(sequent))


def is_worth_trying(sequent: Sequent) -> bool:
    return bool(counters(sequent)) and not is_recursive(sequent)


def _at_indices(term: Term, change: dict[Term, Term]) -> Term:
    """Rewritten only in the indices of sequences and in the upper ends of ranges."""
    done: dict[Term, Term] = {}
    for part in subterms(term):
        args = [done[arg] for arg in part.args]
        if part.op == "apply":
            args = [
                rewritten(x, change) if sort == INTEGER else x for x, sort in zip(args, part.value.inputs, strict=True)
            ]
        elif is_ranged(part):
            args[2] = rewritten(args[2], change)
        done[part] = rebuilt(part, args)
    return done[term]


def _cleared(sequent: Sequent, gap: Term) -> Term:
    """Multiplied by a divisor that grows with the step, as that of an average or a rate does."""
    normal = sequent.normal(gap)
    for atom in outermost(normal):
        if atom.op == "div" and _STEP in atom.free and not any(places_in(atom)):
            parts = []
            for part in summands(normal):
                factors = part.args if part.op == "mul" else (part,)
                parts.append(times(*(x for x in factors if x is not atom), *[atom.args[1]] * (atom not in factors)))
            return total(parts)
    return gap


def _initial_potentials(sequent: Sequent, gap: Term) -> Iterator[tuple[Term, Term]]:
    """The gap before the first step is a function of the first state. The same function of the present state is what
    the steps have not yet used up. With each comes the step at which nothing has happened yet."""
    sums = [x for x in ranged_in(gap) if x.op == "sum" and _STEP in x.args[2].free]
    starts = [minus(total([K, x.args[1]]), total([x.args[2], 1])) for x in sums[:1]] or [ZERO]
    start = sequent.normal(starts[0])
    if _STEP in start.free:
        return
    first = sequent.normal(rewritten(rewritten(gap, {x: zero_of(x.sort) for x in sums}), {K: start}))
    written = [x for x in subterms(gap) if x.op == "apply" and x.value.inputs == (INTEGER,) and not x.args[0].free]
    states = {x: rebuilt(x, [total([x.args[0], minus(K, start)])]) for x in written if not x.loose}
    if (potential := rewritten(first, states)) is not first:
        yield potential, start


def _leading_part(sequent: Sequent, body: Term, place: Term) -> Term | None:
    """The terms of a body that look furthest ahead, at a place, if others look less far."""
    parts = summands(sequent.normal(body))
    reach = [
        max((x for _, p in places_in(part) if (x := distance(sequent, POINT, p)) is not None), default=None)
        for part in parts
    ]
    if len(known := {x for x in reach if x is not None}) < 2:
        return None
    return moved(total(part for part, x in zip(parts, reach, strict=True) if x == max(known)), place)


def _one_step_gaps(sequent: Sequent) -> Iterator[Term]:
    for fact in sequent.facts:
        if fact.op == "forall" and fact.args[0].value.sort == REAL:
            parts = conjuncts(at(fact.args[1], POINT))
            yield from (minus(*x.args[::-1]) for x in parts if x.op in ("<", "<=") and x.args[0].sort == REAL)


def _through_bounds(sequent: Sequent, goal: Term) -> Iterator[Term]:
    """The goal with a term replaced by a bound that the givens have for it, or a bound by what it bounds."""
    for fact in sequent.facts:
        is_general = fact.op == "forall" and fact.args[0].value.sort == REAL
        for part in conjuncts(at(fact.args[1], K) if is_general else fact):
            for old, new in (part.args, part.args[::-1]) if part.op in ("<", "<=", "==") else ():
                is_initial = not is_general and any(places_in(new)) and not any(places_in(old)) and old.free
                if (is_initial or (is_general and ranged_in(new))) and old in outermost(goal) and old.sort == REAL:
                    yield rewritten(goal, {old: new})


def _statements(prover: Prover, sequent: Sequent, n: Term) -> Iterator[tuple[Term, Term | None]]:
    """Conditions on K, each with the step at which it starts if that is known. The likeliest come first."""
    goals = list(dict.fromkeys([rewritten(sequent.goal, {n: K}), _at_indices(sequent.goal, {n: K})]))
    if sequent.goal.op != "<=":
        yield from ((goal, None) for goal in goals)
        return
    bounded = [each for goal in goals for each in _through_bounds(sequent, goal)]
    for goal in (*goals, *bounded):
        gap = _cleared(sequent, minus(*goal.args[::-1]))
        found: list[tuple[Term, Term | None]] = [(ZERO, None), *_initial_potentials(sequent, gap)]
        for each in (x for x in ranged_in(gap) if x.op == "sum" and x.sort == REAL and _STEP in x.args[2].free):
            bodies = (make("neg", body_of(each)), *_one_step_gaps(sequent))
            found += [
                (make("neg", part), None)
                for body in bodies
                for sign in (1, -1)
                if (part := _leading_part(sequent, times(sign, body), each.args[2]))
            ]
        for potential, start in dict.fromkeys(found):
            slack = minus(gap, potential)
            rises = compare(slack, "<=", rewritten(slack, {K: total([K, 1])}))
            is_used = for_all(_STEP, _between(ONE, minus(n, 1)), rises), compare(0, "<=", rewritten(potential, {K: n}))
            if holds_in_examples(prover, sequent, all_of(*is_used)):
                yield goal if potential is ZERO else compare(potential, "<=", gap), start
    yield from (
        (goal, None)
        for goal in (*(x for x in bounded if ranged_in(x.args[0]) and ranged_in(x.args[1])), *goals, *bounded)
    )


def _distinct(statements: Iterator[tuple[Term, Term | None]]) -> Iterator[tuple[Term, Term | None]]:
    seen = set[Term]()
    for statement, start in statements:
        if statement not in seen:
            seen.add(statement)
            yield plain(statement), start


def _between(first: Term, last: Term) -> Term:
    return all_of(make("integer", K), compare(first, "<=", K), compare(K, "<=", last))


def earliest_steps(prover: Prover, sequent: Sequent, n: Term) -> Iterator[Term]:
    """Starts that are known not to exceed n, the latest first."""
    bounds = [x.args[0] for x in sequent.facts if x.op == "<=" and x.args[1] is n and not x.random]
    known = [x for x in bounds if x.op == "num" or sequent.has(make("integer", x))]
    for start in (*known[::-1], *map(number, range(_LATEST_START, -1, -1))):
        if prover.by_parameters(sequent.showing(all_of(make("integer", start), compare(start, "<=", n)))):
            yield start


def induced(prover: Prover, sequent: Sequent, n: Term, statement: Term, start: Term) -> Proved | None:
    script, k = Script(prover, sequent), variable(name := new_name(sequent, "k"))
    function = bind(_STEP, any_of(compare(n, "<", K), statement))

    def at_one(premise: Sequent) -> Proved | None:
        if premise.goal.op == "and":
            inner = Script(prover, premise)
            return inner.finish(prover.routinely) if inner.have(at(function, start), at_one) else None
        return prover.by(premise, Unless(1), from_the_last)

    def from_the_last(case: Sequent) -> Proved | None:
        inner = Script(prover, case)
        if k.value in case.symbols:
            before = [fact for fact in case.facts[len(sequent.facts) :] if fact.op in ("or", "forall")]
            if not inner.have(at(bind(_STEP, statement), k), lambda rest: unlocked(rest, k)):
                return None
            inner.add(Without(tuple(before)))
        align(inner)
        for functional, totals in totals_in(*map(case.normal, (inner.sequent.goal, *inner.sequent.facts[-1:]))).items():
            add_proportions(inner, functional, totals)
        with as_constants(prover, inner.sequent, *ranged_in(inner.sequent.goal)):
            found = inner.finish()
        return found or (inner.finish() if prover.effort > 0 else None)

    def unlocked(rest: Sequent, place: Term) -> Proved | None:
        bounds = [x for x in rest.facts if x.op == "<=" and x.args[1] is n]
        hidden = (rest.normal(rest.goal),)
        return prover.by(rest, AlreadyKnown()) or prover.by(rest, Scalar((at(function, place), *bounds), False, hidden))

    if not script.add(Inductive(function, start, name), at_one):
        return None
    general, last = script.sequent.facts[-1], at(bind(_STEP, statement), n)
    if not (script.specialise(general, n) and script.have(last, lambda rest: unlocked(rest, n))):
        return None
    script.add(Without((general, at(function, n))))
    return script.finish()


def is_about_a_sign(sequent: Sequent) -> bool:
    goal = sequent.goal
    return goal.op == "!=" and goal.args[0].sort == REAL and any(places_in(goal)) and _has_recurrence(sequent)


def by_sign(prover: Prover, sequent: Sequent) -> Proved | None:
    """That a term of a recurrence is not zero can seldom be passed on by itself, but its sign can."""
    script, (left, right) = Script(prover, sequent), sequent.goal.args
    signs = (x for x in (compare(right, "<", left), compare(left, "<", right)) if holds_in_examples(prover, sequent, x))
    return script.finish(prover.scalar) if any(script.have(x, prover.fully) for x in islice(signs, 1)) else None


def _add_signs(script: Script, n: Term, least: Term) -> None:
    """Of the terms of a recurrence under a logarithm or a root. Without them the hypothesis may say nothing."""
    prover, goal = script.prover, script.sequent.goal
    inside = (part for whole in outermost(goal) if whole.op in ("log", "sqrt") for part in outermost(whole))
    for term in dict.fromkeys(x for x in inside if x.op == "apply" and x.sort == REAL and n in x.args):
        claim = for_all(_STEP, _between(least, n), compare(0, "<", rewritten(term, {n: K})))
        if holds_in_examples(prover, script.sequent, claim):
            script.have(claim, at_a_point(prover, lambda each: by_facts(prover, each) or by_induction(prover, each)))


def by_induction(prover: Prover, whole: Sequent) -> Proved | None:
    for n in counters(whole):
        if (least := next(earliest_steps(prover, whole, n), None)) is None:
            continue
        script = Script(prover, whole)
        if _has_recurrence(whole):
            _add_signs(script, n, least)
        sequent = script.sequent
        plausible = (
            (statement, first)
            for statement, first in _distinct(_statements(prover, sequent, n))
            if holds_in_examples(prover, sequent, for_all(_STEP, _between(first or least, n), statement))
        )
        for statement, start in islice(plausible, _MOST_STATEMENTS):
            if found := induced(prover, sequent, n, statement, start or least):
                return script.proof.then(found)
    return None
