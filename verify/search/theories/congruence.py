"""Carries a relation between two parts over to the terms that hold them. Each way here is led by the terms' shape."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from lemmacheck.verify.search.theories.analysis.suprema import by_row
from lemmacheck.verify.search.theories.functionals.functional import body_of, functional_of
from lemmacheck.verify.search.theories.functionals.lifting import lift
from lemmacheck.verify.search.theories.prover import Proved, Prover, Way, new_name
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.definedness import range_of
from lemmacheck.verify.trusted.theories.logic import Generic, InTurn, Specialise
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, for_all, opened, rewritten
from lemmacheck.verify.trusted.written.operations import compare, minus
from lemmacheck.verify.trusted.written.tree import Term, variable

WayAt = Callable[[Term, Sequent], Proved | None]  # for a goal at a generic point
RANGED = ("sum", "integral", "product", "maximum", "minimum", "sup", "inf")


def by_names(prover: Prover, terms: Iterable[Term], facts: Sequence[Term], sequent: Sequent) -> Proved | None:
    """The scalar prover, from these facts, and with a variable for each of the terms however large it is."""
    script, names = Script(prover, sequent), dict[Term, Term]()
    if sequent.has(sequent.goal):
        return prover.known(sequent)
    for term in dict.fromkeys(terms):
        if term.args and term.free and script.apply("name/number", x=term):
            names[term] = variable(script.witnesses[0])
    if names and not (all(script.rewrite(names, fact) for fact in facts) and script.rewrite(names)):
        return None
    return script.finish(lambda rest: prover.scalar(rest, [rewritten(fact, names) for fact in facts]))


def specialise_at(script: Script, point: Term) -> None:
    """Each fact about all values whose guard the point meets. One such fact may be the guard of another."""
    facts = [x for x in script.sequent.facts if x.op == "forall" and x.args[0].value.sort == point.sort]
    for way in (script.prover.known, script.prover.by_parameters):
        facts = [fact for fact in facts if not script.add(Specialise(fact, point), way)]


def at_any_point(prover: Prover, way: WayAt, sequent: Sequent) -> Proved | None:
    """That way for the parts of the goal that are about all values, and the rest routinely."""
    if sequent.goal.op == "and":
        return prover.by(sequent, InTurn(), partial(at_any_point, prover, way))
    if sequent.goal.op != "forall" or sequent.has(sequent.goal):
        return prover.routinely(sequent)
    name = new_name(sequent, "point")

    def inside(inner: Sequent) -> Proved | None:
        script, points = Script(prover, inner), [variable(x) for x in inner.symbols if x.name == name]
        for point in points:
            specialise_at(script, point)
        return script.finish(partial(way, points[0] if points else variable(name)))

    return prover.by(sequent, Generic(name), inside)


def _body(binder: Term) -> Term:
    return binder.args[binder.op in ("sup", "inf")]


def _everywhere(left: Term, relation: str, right: Term) -> Term:
    """That the bodies of two binders are so related over the first one's range."""
    x, (a, b) = opened(_body(left), _body(right), avoiding=left.free | right.free)
    if functional := functional_of(left):
        guard = functional.contains(variable(x))
    else:
        guard = at(left.args[0], variable(x)) if left.op in ("sup", "inf") else range_of(left, variable(x))
    return for_all(x, guard, compare(a, relation, b))


def _order_extremes(script: Script, small: Term, relation: str, large: Term) -> bool:
    """Adds that one supremum or maximum is at most another, where a fact says that their bodies are so related."""
    prover, is_upper = script.prover, small.op in ("sup", "maximum")
    bounded, other = (small, large) if is_upper else (large, small)

    def through(point: Term, sequent: Sequent) -> Proved | None:
        inner, (low, high) = Script(prover, sequent), (at(_body(each), point) for each in (small, large))
        facts = [compare(low, relation, high), compare(high, "<=", large) if is_upper else compare(small, "<=", low)]
        if small.op in ("sup", "inf"):
            by_row(inner, "value", other, y=point)
        else:
            facts.append(compare(bounded, "==", low if is_upper else high))
        return inner.finish(partial(by_names, prover, (low, high), facts))

    if small.op in ("sup", "inf"):
        return by_row(script, "bound", bounded, partial(at_any_point, prover, through), c=other)
    if not all(script.apply(x.op, f=x.args[0], a=x.args[1], b=x.args[2]) for x in (other, bounded)):
        return False
    specialise_at(script, point := variable(script.witnesses[0]))
    return script.have(compare(small, "<=", large), partial(through, point))


def by_bodies(prover: Prover, way: WayAt, sequent: Sequent) -> Proved | None:
    """For a goal that compares two binders over one range, from the same relation at each point."""
    script, relation, (left, right) = Script(prover, sequent), sequent.goal.op, sequent.goal.args
    if not script.have(_everywhere(left, relation, right), partial(at_any_point, prover, way)):
        return None
    if functional := functional_of(left):
        lift(script, functional, minus(body_of(left), body_of(right)), relation, prover.routinely)
    elif left.op == "product":
        script.apply("equal-factors", f=left.args[0], g=right.args[0], a=left.args[1], b=left.args[2])
    else:
        pairs = [(left, right), (right, left)][: 1 + (relation == "==")]
        if all(_order_extremes(script, a, relation, b) for a, b in pairs):
            return script.finish(partial(by_names, prover, (), [compare(a, "<=", b) for a, b in pairs]))
    return script.finish()


def by_outcomes(prover: Prover, way: Way, sequent: Sequent) -> Proved | None:
    """For a goal that compares two means, from the same relation at each outcome."""
    script, relation, (left, right) = Script(prover, sequent), sequent.goal.op, sequent.goal.args
    if not script.have(compare(left.args[0], relation, right.args[0]), way):
        return None
    if functional := functional_of(left):
        lift(script, functional, minus(left.args[0], right.args[0]), relation, prover.routinely)
    return script.finish()


def _is_alike(a: Term, b: Term) -> bool:
    return a.op == b.op and len(a.args) == len(b.args) and (a.op == "lambda" or a.value == b.value) and bool(a.args)


def _differences(sequent: Sequent, a: Term, b: Term) -> list[tuple[Term, Term]] | None:
    """The least closed parts in which two terms differ, or that are known to be equal. None if there are none such."""
    if a is b:
        return []
    is_closed = not (a.loose or b.loose) and a.sort == b.sort and a.sort.kind in ("real", "vector", "matrix")
    if _is_alike(a, b) and not (is_closed and sequent.has(compare(a, "==", b))):
        parts = [_differences(sequent, x, y) for x, y in zip(a.args, b.args, strict=True)]
        if None not in parts:
            return [pair for part in parts for pair in part or ()]
    return [(a, b)] if is_closed else None


def by_congruence(prover: Prover, sequent: Sequent) -> Proved | None:
    """For an equation whose sides differ only in parts that the facts make equal, under binders too."""
    if sequent.goal.op != "==" or sequent.has(sequent.goal):
        return prover.routinely(sequent)
    left, right = sequent.goal.args
    script, pairs = Script(prover, sequent), _differences(sequent, left, right) or []
    if pairs == [(left, right)]:
        if _is_alike(left, right) and left.op in RANGED:
            return by_bodies(prover, lambda _, inner: by_congruence(prover, inner), sequent)
    elif all(script.have(compare(a, "==", b), partial(by_congruence, prover)) for a, b in pairs):
        # Each new part is spared, since it may hold an old one.
        if script.rewrite({b: b for _, b in pairs} | dict(pairs)) and script.sequent.has(script.sequent.goal):
            return script.finish(prover.known)
    return prover.routinely(sequent) or prover.fully(sequent)
