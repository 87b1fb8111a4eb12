"""That terms are independent, and the means of their products."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from lemmacheck.verify.search.theories.chance.parts import combination, exp, factors_of, mean
from lemmacheck.verify.search.theories.chance.stepping import equate_bodies, equate_through
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.chance.dependence import Grouping, places
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import rewritten
from lemmacheck.verify.trusted.written.operations import all_of, make, times, total
from lemmacheck.verify.trusted.written.tree import REAL, ZERO, Term

_MOST_FACTORS = 8


def independences(sequent: Sequent) -> list[Term]:
    return [fact for fact in sequent.facts if fact.op == "independent"]


def is_function_of(sequent: Sequent, term: Term, sources: Sequence[Term]) -> bool:
    with suppress(Rejected):
        places(sequent, term, sources)
        return True
    return False


def by_grouping(prover: Prover, sequent: Sequent) -> Proved | None:
    ways = (prover.by(sequent, Grouping(fact), prover.routinely) for fact in independences(sequent))
    return next(filter(None, ways), None)


def may_be_independent(sequent: Sequent, one: Term, other: Term) -> bool:
    """A quick test, which passes two terms of a sequence whose indices are spelt differently."""
    for fact in independences(sequent):
        with suppress(Rejected):
            first, second = ({x.position for x in places(sequent, term, fact.args)} for term in (one, other))
            if all(x not in second or any(y.name[0] == "#" for y in x.free) for x in first):
                return True
    return False


def is_about_all(sequent: Sequent, event: Term, part: Term) -> bool:
    """Whether the event says that this largest value is small, or that this least one is large."""
    c = combination(sequent, event.args[0]).coefficients.get(part) if event.op in ("<", "<=") else None
    return c is not None and c.op == "num" and part.op.startswith("max" if c.value > 0 else "min")


def conditions_in(sequent: Sequent, event: Term) -> list[Term]:
    """Whose conjunction is the event, which is in normal form."""
    parts = event.args if event.op == "and" else ()
    for part in combination(sequent, event.args[0]).coefficients if event.op in ("<", "<=") else ():
        if part.op in ("max", "min") and is_about_all(sequent, event, part):
            parts = tuple(sequent.normal(rewritten(event, {part: arg})) for arg in part.args)
    return [each for part in parts for each in conditions_in(sequent, part)] or [event]


def pieces_of(sequent: Sequent, body: Term) -> list[Term]:
    """The random factors of a product in normal form, where an exponential has one for each term of its exponent and
    an indicator one for each condition."""
    found: list[Term] = []
    for factor in factors_of(body):
        if factor.op == "exp":
            exponent = combination(sequent, factor.args[0])
            found += [exp(times(c, part)) for part, c in exponent.coefficients.items()]
            found += [exp(exponent.fixed)] * (exponent.fixed is not ZERO)
        elif factor.op == "indicator":
            found += [sequent.normal(make("indicator", part)) for part in conditions_in(sequent, factor.args[0])]
        else:
            found.append(factor)
    return found


def joined(sequent: Sequent, pieces: Sequence[Term]) -> Term:
    """Undoes `pieces_of`."""
    exponents, events = ([x.args[0] for x in pieces if x.op == op] for op in ("exp", "indicator"))
    merged = [exp(total(exponents))] * bool(exponents) + [make("indicator", all_of(*events))] * bool(events)
    return sequent.normal(times(*merged, *(x for x in pieces if x.op not in ("exp", "indicator"))))


def _halves(sequent: Sequent, body: Term) -> Iterator[tuple[Term, Term]]:
    """The ways to write it as a number times a value."""
    pieces = pieces_of(sequent, body)
    numbers = [k for k, piece in enumerate(pieces) if piece.sort == REAL][:_MOST_FACTORS]
    for size in range(1, min(len(numbers), len(pieces) - 1) + 1):
        for chosen in combinations(numbers, size):
            rest = [piece for k, piece in enumerate(pieces) if k not in chosen]
            yield joined(sequent, [pieces[k] for k in chosen]), joined(sequent, rest)


def _products(sequent: Sequent, body: Term) -> Iterator[tuple[str, str, Term, Term]]:
    """The theorem, the operation and the two factors."""
    for one, other in _halves(sequent, body):
        yield f"independent-factor/{'number' if other.sort == REAL else other.sort.kind}", "mul", one, other
    if body.op in ("dot", "outer") and body.args[0].sort == body.args[1].sort:
        yield "independent-vectors", body.op, body.args[0], body.args[1]
    if body.op == "mul" and body.sort.kind == "vector" and body.args[0].sort.kind == "matrix":
        yield "independent-matrix", "mul", body.args[0], times(*body.args[1:])


def factorised(script: Script, body: Term) -> Term | None:
    """The mean of a body in normal form, as a product of two means. The equation becomes a fact."""
    for name, op, one, other in _products(script.sequent, body) if independences(script.sequent) else ():
        if one.random and other.random and may_be_independent(script.sequent, one, other):
            product, value = make(op, one, other), make(op, mean(one), mean(other))
            if script.apply(name, X=one, Y=other) and equate_bodies(script, mean(body), product):
                return value if equate_through(script, mean(body), mean(product), value) else None
    return None
