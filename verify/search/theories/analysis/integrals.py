"""Integrals of arbitrary functions: that they exist, their ranges, and the fundamental theorem, which gives
substitution and integration by parts."""

from collections.abc import Iterator
from itertools import chain, permutations

from lemmacheck.verify.search.theories.functionals.comparing import by_comparison
from lemmacheck.verify.search.theories.functionals.functional import (
    PLACE,
    POINT,
    Functional,
    body_of,
    functional_of,
    moved,
    outermost,
)
from lemmacheck.verify.search.theories.functionals.samples import holds_in_examples
from lemmacheck.verify.search.theories.functionals.tangents import cancelled, over
from lemmacheck.verify.search.theories.general import gathered
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import summands
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.sums.indices import distance
from lemmacheck.verify.trusted.theories.calculus import Regular, tower_of
from lemmacheck.verify.trusted.theories.normal_form import Form, added
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, rewritten
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term, subterms

_MOST_PRIMITIVES = 10


def integrals_in(*terms: Term) -> list[Term]:
    """The outermost ones over a bounded range."""
    return [x for x in outermost(*terms) if x.op == "integral" and all(end.sort == REAL for end in x.args[1:])]


def _existing(sequent: Sequent, op: str) -> list[Term]:
    return [fact.args[0] for fact in sequent.facts if fact.op == "finite" and fact.args[0].op == op]


def _by_moving_part(sequent: Sequent, body: Term) -> dict[tuple[object, ...], Form]:
    """The fixed coefficient of each product that varies."""
    found: dict[tuple[object, ...], Form] = {}
    for (monomial, _), weight in sequent.normaliser.form(body).items():
        moving = tuple(item for item in monomial if PLACE in item[0].free)
        fixed = tuple(item for item in monomial if PLACE not in item[0].free)
        found[moving] = added([found.get(moving, {}), {(fixed, ()): weight}])
    return found


def _as_a_combination(script: Script, functional: Functional, body: Term) -> bool:
    """Takes away multiples of bodies whose totals are known to exist, until the rest has one of its own."""
    for whole in integrals_in(*_existing(script.sequent, "integral")) if functional.kind == "integral" else ():
        if whole.sort == REAL and whole.args[1:] != functional.ends:
            script.apply("part-of-an-integral", **functional.values(f=body_of(whole)), p=whole.args[1], q=whole.args[2])
    sequent, steps = script.sequent, []
    known = [body_of(x) for x in _existing(sequent, functional.op) if x.sort == REAL and functional_of(x) == functional]
    for other in sorted(known, key=lambda each: -len(_by_moving_part(sequent, each))):
        theirs, ours = _by_moving_part(sequent, other), _by_moving_part(sequent, body)
        pivots = sorted(
            (key for key, form in theirs.items() if key and len(form) == 1),
            key=lambda key: len(next(iter(theirs[key]))[0]),
        )
        if pivots and theirs.keys() - {()} <= ours.keys():
            above, below = (sequent.normaliser.term(each[pivots[0]], REAL) for each in (ours, theirs))
            weight = cancelled(sequent, over(above, below))
            body = sequent.normal(minus(body, times(weight, other)))
            steps.append((body, weight, other))
    rest, prover = functional.of(body), script.prover
    if body is ZERO:
        is_shown = script.apply(f"zero/{functional.kind}/number", **functional.values(f=body))
    else:
        is_shown = functional.kind == "integral" and script.add(
            Regular(rest.args[0], functional.ends[0], functional.ends[1])
        )
        is_shown = is_shown or script.have(make("finite", rest), lambda goal: prover.scalar(goal, is_thorough=True))
    name = f"combination-exists/{functional.kind}"
    return is_shown and all(script.apply(name, c=c, **functional.values(f=f, g=g)) for f, c, g in reversed(steps))


def is_existence(sequent: Sequent) -> bool:
    goal = sequent.goal
    return goal.op == "finite" and goal.args[0].op in ("integral", "sum") and functional_of(goal.args[0]) is not None


def by_integrability(prover: Prover, sequent: Sequent) -> Proved | None:
    script, (term,) = Script(prover, sequent), sequent.goal.args
    (function, a, b), functional = term.args, functional_of(term)
    wholes = [x for x in _existing(sequent, term.op) if sequent.normal(x.args[0]) is sequent.normal(function)]
    if functional is None:
        return None
    if functional.kind == "integral":
        bounded = integrals_in(*wholes)
        is_shown = script.add(Regular(function, a, b)) or any(
            script.apply("part-of-an-integral", f=function, a=a, b=b, p=x.args[1], q=x.args[2])
            for x in bounded
            if x.sort == REAL
        )
    else:
        tails = (x for x in wholes if functional.kind == "series" and x.sort == REAL and x.args[2] is b)
        is_shown = any(script.apply("split-series", f=function, a=x.args[1], c=minus(a, 1)) for x in tails)
    if is_shown or (term.sort == REAL and _as_a_combination(script, functional, body_of(term))):
        return script.finish(prover.scalar)
    return None


def _overlapping(sequent: Sequent) -> Iterator[tuple[Term, Term]]:
    """An integral or a series of the goal, and a shorter one of the same body that shares an end with it."""
    terms = [x for x in outermost(sequent.goal, *sequent.facts) if x.op in ("integral", "sum") and x.sort == REAL]
    kinds = {x: found.kind for x in terms if (found := functional_of(x)) and found.kind in ("integral", "series")}
    for whole, part in permutations(kinds, 2):
        (f, a, b), (g, p, q) = (tuple(map(sequent.normal, x.args)) for x in (whole, part))
        if kinds[whole] == kinds[part] and f is g and (a is p) != (b is q) and whole in outermost(sequent.goal):
            yield whole, part


def _heads(sequent: Sequent) -> Iterator[tuple[Term, Term]]:
    """A series of the goal, and the tail that is left of it after a finite sum of the goal with the same start."""
    sums = {
        x: found.kind
        for x in outermost(sequent.goal)
        if x.op == "sum" and x.sort == REAL and (found := functional_of(x))
    }
    for whole, head in permutations(sums, 2):
        if (sums[whole], sums[head]) == ("series", "sum") and distance(sequent, whole.args[1], head.args[1]) == 0:
            yield whole, make("sum", whole.args[0], total([head.args[2], 1]), whole.args[2])


def has_overlaps(sequent: Sequent) -> bool:
    return sequent.goal.op in RELATIONS and any(chain(_overlapping(sequent), _heads(sequent)))


def by_splitting(prover: Prover, sequent: Sequent) -> Proved | None:
    for whole, part in chain(_overlapping(sequent), _heads(sequent)):
        script, (f, a, b) = Script(prover, sequent), whole.args
        c = part.args[2 if sequent.normal(a) is sequent.normal(part.args[1]) else 1]
        if whole.op == "sum":
            parts = [make("sum", f, a, minus(c, 1)), make("sum", f, c, b)]
            is_split = script.apply("split-series", f=f, a=a, c=minus(c, 1))
        else:
            parts = [make("integral", f, a, c), make("integral", f, c, b)]
            is_inside = holds_in_examples(prover, sequent, compare(times(minus(c, a), minus(b, c)), ">=", 0))
            is_split = (is_inside or sequent.goal.op == "==") and script.apply("split-integral", f=f, a=a, b=b, c=c)
        if is_split and script.rewrite({whole: total(parts)}):
            return script.finish()
    return None


def _lowered(body: Term) -> Iterator[Term]:
    """A product with one derivative in it taken back, whose own derivative then holds the product."""
    for factor in outermost(body):
        slopes = [x for x in factor.args if x.op == "grad"] if factor.op == "dot" else [factor] * (factor.op == "diff")
        for slope in slopes:
            if PLACE in slope.free and tower_of(slope) and factor in (body.args if body.op == "mul" else (body,)):
                yield rewritten(body, {factor: at(*slope.args)})


def _products(sequent: Sequent, body: Term) -> list[Term]:
    """The parts of a body that vary, without their fixed factors."""
    products = (x.args if x.op == "mul" else (x,) for x in summands(sequent.normal(body)))
    return [part for factors in products if (part := times(*(x for x in factors if PLACE in x.free))) is not ONE]


def _substitutions(term: Term, others: list[Term]) -> Iterator[Term]:
    """The other integrals, taken up to a place at which this one looks at their function."""
    for part in outermost(body_of(term)):
        if part.op == "apply" and part.value.inputs == (REAL,) and PLACE in part.free and part.args[0] is not POINT:
            alike = (x for x in others if x is not term and part.value in x.args[0].free)
            yield from (make("integral", x.args[0], x.args[1], part.args[0]) for x in alike)


def _boundary_terms(sequent: Sequent, upper: Term) -> Iterator[Term]:
    """The terms of the goal that look at a function at the upper end, as functions of that end."""
    for product in summands(sequent.normal(minus(*sequent.goal.args))) if upper.op == "var" else ():
        if not integrals_in(product) and any(x.op == "apply" and upper in x.args for x in subterms(product)):
            yield from _products(sequent, rewritten(product, {upper: POINT}))


def add_primitive(script: Script, primitive: Term, a: Term, b: Term) -> Term | None:
    """The fundamental theorem for a function of POINT. It returns the derivative."""
    if not script.add(Regular(function := bind(PLACE, primitive), a, b, is_smooth=True)):
        return None
    increase = minus(at(function, b), at(function, a))
    return next(
        (
            body_of(x.args[0])
            for x in reversed(script.sequent.facts)
            if x.args[1:] == (increase,) and x.op == "==" and x.args[0].op == "integral"
        ),
        None,
    )


def add_powers(script: Script, term: Term) -> None:
    """The value of the integral of a power of its variable."""
    body = body_of(term)
    if body is POINT or (body.op == "pow" and body.args[0] is POINT and body.args[1].op == "num"):
        add_primitive(script, times(body, POINT), *term.args[1:])


def _add_primitives(script: Script) -> None:
    sequent = script.sequent
    written = [x for x in integrals_in(sequent.goal) if x.sort == REAL]
    for term in written:
        products, (_, a, b) = _products(sequent, body_of(term)), term.args
        pending = [*(x for product in products for x in _lowered(product)), *_substitutions(term, written)]
        if any(x.op == "diff" for x in outermost(*products)):
            pending += _boundary_terms(sequent, b)
            pending += (at(*x.args) for x in outermost(*products) if x.op == "diff" and x.args[1] is POINT)
        seen = set[Term]()
        for primitive in pending:
            if (key := sequent.normal(primitive)) not in seen and len(seen) < _MOST_PRIMITIVES:
                seen.add(key)
                if slope := add_primitive(script, primitive, a, b):
                    pending += (x for product in _products(sequent, slope) for x in _lowered(product))


def _add_common_origin(script: Script, start: int) -> None:
    """Ties together the integrals of one body in the goal and in the facts from that position on."""
    normal, origins = script.sequent.normal, dict[Term, Term]()
    terms = [x for x in integrals_in(script.sequent.goal, *script.sequent.facts[start:]) if x.sort == REAL]
    for term in terms:
        function, a, b = term.args
        origin = origins.setdefault(normal(function), a)
        if normal(a) is normal(b) or normal(a) is not normal(origin):
            script.apply("split-integral", f=function, a=origin, b=b, c=a)
        if normal(b) is normal(origin):
            script.apply("split-integral", f=function, a=origin, b=origin, c=origin)


def _add_affine_changes(script: Script) -> None:
    """These need no continuity, and may be over the whole line."""
    sequent = script.sequent
    terms = [x for x in outermost(sequent.goal) if x.op == "integral" and x.sort == REAL]
    for term, other in permutations(terms, 2):
        parts = (x for x in outermost(body_of(term)) if x.op == "apply" and x.value.inputs == (REAL,))
        for place in dict.fromkeys(x.args[0] for x in parts if x.args[0] is not POINT and PLACE in x.free):
            shift = sequent.normal(moved(place, ZERO))
            rate = sequent.normal(minus(moved(place, ONE), shift))
            functional, is_affine = (
                functional_of(term),
                sequent.has(compare(place, "==", total([times(rate, POINT), shift]))),
            )
            if is_affine and functional and functional.kind in ("integral", "line"):
                script.apply(f"affine-change/{functional.kind}", c=rate, s=shift, **functional.values(f=body_of(other)))


def has_integrals(sequent: Sequent) -> bool:
    is_arbitrary = any(symbol.inputs for symbol in sequent.goal.free)
    return sequent.goal.op in RELATIONS and is_arbitrary and any(x.op == "integral" for x in outermost(sequent.goal))


def by_primitives(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    _add_affine_changes(script)
    _add_primitives(script)
    _add_common_origin(script, len(sequent.facts))
    return None if script.sequent is sequent else finished(script, sequent)


def finished(script: Script, start: Sequent) -> Proved | None:
    """By the scalar prover, which is shown the explicit integrals if it needs them."""
    prover = script.prover
    new = [fact for fact in script.sequent.facts[len(start.facts) :] if fact.op in RELATIONS]
    for term in integrals_in(*map(start.normal, (start.goal, *new))):
        add_powers(script, term)
    if found := script.finish(prover.scalar):
        return found
    if found := script.finish(lambda rest: by_comparison(prover, rest)):
        return found
    script.follow(gathered(prover, script.sequent, *new).progress)
    return script.finish(lambda rest: prover.scalar(rest, is_thorough=True))
