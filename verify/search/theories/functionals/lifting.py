"""From a relation at every point to the same relation for the whole, and the signs that this gives."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import wraps
from weakref import WeakKeyDictionary, WeakSet

from lemmacheck.verify.search.theories.functionals.functional import (
    Functional,
    body_of,
    functional_of,
    outermost,
    totals_in,
)
from lemmacheck.verify.search.theories.functionals.samples import Samples
from lemmacheck.verify.search.theories.prover import Proved, Prover, Way, new_name
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.logic import Generic, InTurn
from lemmacheck.verify.trusted.theories.normal_form import normaliser
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, make, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, Term

Attempt = Callable[[Prover, Sequent], Proved | None]
_WHOLES = ("sum", "integral", "E", "product", "maximum", "minimum", "sup", "inf")
_unsigned: WeakKeyDictionary[Prover, set[tuple[Term, ...]]] = WeakKeyDictionary()
_constants: WeakKeyDictionary[Prover, frozenset[Term]] = WeakKeyDictionary()


def wholes_in(term: Term) -> list[Term]:
    """The totals, products, maxima and suprema of its normal form, but for those that only count a range."""
    parts = (part for part in outermost(normaliser().normal(term)) if part.op in _WHOLES)
    return [part for part in parts if part.op != "sum" or part.args[0].args[0].loose]


@contextmanager
def as_constants(prover: Prover, sequent: Sequent, *terms: Term) -> Iterator[None]:
    """Inside, the totals in these terms and in the facts are not opened again: they are mere numbers."""
    outer = _constants.get(prover, frozenset())
    _constants[prover] = outer.union(*map(wholes_in, (*terms, *(x for x in sequent.facts if x.op in RELATIONS))))
    try:
        yield
    finally:
        _constants[prover] = outer


def is_pointwise(prover: Prover) -> bool:
    """Whether the present goal is one in which some totals are mere numbers."""
    return bool(_constants.get(prover))


def is_open(prover: Prover, *terms: Term) -> bool:
    """Whether they hold a total, a product or a maximum that is not a mere number here."""
    constants = _constants.get(prover, frozenset())
    return not all(constants.issuperset(wholes_in(term)) for term in terms)


def not_nested(attempt: Attempt) -> Attempt:
    """The method, which then does not meet the goals that it has set itself."""
    busy: WeakSet[Prover] = WeakSet()

    @wraps(attempt)
    def guarded(prover: Prover, sequent: Sequent) -> Proved | None:
        if prover in busy:
            return None
        busy.add(prover)
        try:
            return attempt(prover, sequent)
        finally:
            busy.discard(prover)

    return guarded


def when_open(attempt: Attempt) -> Attempt:
    """The method, which then leaves alone a goal whose totals are all mere numbers."""

    @wraps(attempt)
    def guarded(prover: Prover, sequent: Sequent) -> Proved | None:
        return None if is_pointwise(prover) and not is_open(prover, sequent.goal) else attempt(prover, sequent)

    return guarded


def open_totals(prover: Prover, *terms: Term) -> dict[Functional, list[Term]]:
    """The outermost totals, of each functional of which some total is not a mere number here."""
    return {key: found for key, found in totals_in(*terms).items() if is_open(prover, *found)}


def at_a_point(prover: Prover, way: Way) -> Way:
    """For the premises of `lift` over a range: this way for the goal at a generic point, and the rest routinely."""

    def of_premise(sequent: Sequent) -> Proved | None:
        if sequent.goal.op == "and":
            return prover.by(sequent, InTurn(), of_premise)
        if sequent.goal.op == "forall" and not sequent.has(sequent.goal):
            return prover.by(sequent, Generic(new_name(sequent, "i")), way)
        return prover.routinely(sequent)

    return of_premise


def lift(script: Script, functional: Functional, body: Term, relation: str = ">=", way: Way | None = None) -> bool:
    """Adds that the total of the body is so related to 0, by showing it at every point. `way` is for that, and by
    default is every method of the present effort. The range and the existence of the total are routine."""
    if "<" in relation:
        body, relation = make("neg", body), relation.replace("<", ">")
    if script.sequent.has(compare(functional.of(body), relation, 0)) if body.sort == REAL else False:
        return True
    space = "number" if body.sort == REAL else body.sort.kind
    name = {">=": "positive/{}", ">": "strictly-positive/{}", "==": "zero/{}/" + space}[relation]
    if (
        body.sort != REAL
        and functional.kind not in ("sum", "mean")
        and (functional.kind, space) != ("integral", "vector")
    ):
        return False
    sizes = dict(zip(("d", "d2"), body.sort.sizes, strict=False))
    with as_constants(script.prover, script.sequent, body):
        return script.apply(
            name.format(functional.kind), way or script.prover.fully, **functional.values(f=body), **sizes
        )


def lift_where_zero(script: Script, functional: Functional, body: Term, nulls: Collection[Term]) -> bool:
    """Adds that the total of the body is 0, where `nulls` are bodies that are not negative and add up to 0."""
    with as_constants(script.prover, script.sequent, body, *map(functional.of, nulls)):
        values = functional.values(f=body, g=total(nulls))
        return script.apply(f"negligible/{functional.kind}", script.prover.routinely, **values)


def add_mass(script: Script, functional: Functional) -> None:
    """The normal form knows the mass of every functional but a sum, whose range may be reversed."""
    if functional.kind != "sum" or (mass := functional.mass) is None:
        return

    def counted(sequent: Sequent) -> Proved | None:
        inner = Script(script.prover, sequent)
        return inner.finish(script.prover.by_parameters) if inner.apply("count", **functional.values()) else None

    claim = compare(functional.of(ONE), "==", mass)
    if not (script.sequent.has(claim) or script.have(claim, counted)):
        script.apply("count", **functional.values())


def add_sign(script: Script, term: Term, samples: Samples | None = None) -> bool:
    """Of a total, if its body has one."""
    if (functional := functional_of(term)) is None or term.sort != REAL:
        return False
    body = body_of(term)
    if not functional.varies(body):
        add_mass(script, functional)
        return True
    if any(script.sequent.has(compare(term, relation, 0)) for relation in ("<", ">", "==")):
        return True
    samples = samples or Samples(script.prover, script.sequent.showing(compare(term, "<=", 0)), functional)
    sign = samples.sign(body) if samples.count else ">"
    with as_constants(script.prover, script.sequent, term):
        relations = [sign, sign + "="] if sign in ("<", ">") else [sign] if sign else []
        return any(lift(script, functional, body, each, script.prover.routinely) for each in relations)


def sign_of_total(prover: Prover, sequent: Sequent, term: Term) -> tuple[Proved, Sequent] | None:
    """Inside a pointwise goal, only the totals that the goal holds are looked at. What failed is not tried again."""
    if is_pointwise(prover) and term not in outermost(sequent.normal(sequent.goal)):
        return None
    script, unsigned = Script(prover, sequent), _unsigned.setdefault(prover, set())
    if (key := (term, *(fact for fact in sequent.facts if fact.op == "forall" or fact.random))) in unsigned:
        return None
    unsigned.add(key)
    if not add_sign(script, term):
        return None
    unsigned.remove(key)
    return script.progress
