"""Double sums: exchanging the two, and a product of two totals as one of them."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.verify.search.theories.functionals.functional import (
    PLACE,
    POINT,
    Functional,
    body_of,
    functional_of,
    moved,
    totals_in,
)
from lemmacheck.verify.search.theories.functionals.lifting import add_mass, at_a_point, lift, open_totals
from lemmacheck.verify.search.theories.functionals.samples import holds_in_examples
from lemmacheck.verify.search.theories.functionals.tangents import over
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import summands
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.sums.indices import is_ranged, ranged_in
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, for_all, substitute
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, Symbol, Term, variable

_OTHER = Symbol("x:other")
SECOND = variable(_OTHER)


def _factors(product: Term) -> list[Term]:
    parts = product.args if product.op == "mul" else (product,)
    is_square = [part.op == "pow" and part.args[1].op == "num" and part.args[1].value == 2 for part in parts]
    return [x for part, twice in zip(parts, is_square, strict=True) for x in ([part.args[0]] * 2 if twice else [part])]


def _nested(sequent: Sequent) -> Iterator[tuple[Term, Term, Term]]:
    """Each double sum of the goal's normal form, with its inner sum and its body in POINT and SECOND."""
    for outer in ranged_in(sequent.normal(sequent.goal)):
        factors = _factors(body_of(outer)) if outer.op == "sum" and outer.sort == REAL else []
        inner = [x for x in factors if x.op == "sum" and is_ranged(x)]
        if len(inner) == 1:
            yield outer, inner[0], times(*(at(x.args[0], SECOND) if x is inner[0] else x for x in factors))


def has_double_sums(sequent: Sequent) -> bool:
    return sequent.goal.op in ("<", "<=", "==") and any(_nested(sequent))


def _exchanged(script: Script, outer: Term, inner: Term, body: Term) -> Term | None:
    normal, (_, a, b), (_, p, q) = script.sequent.normal, outer.args, inner.args

    def plainly(x: Term, y: Term) -> Term:
        return substitute(body, {PLACE: x, _OTHER: y})

    def swapped(ends: tuple[Term, Term], inner_ends: tuple[Term, Term]) -> Term:
        return make("sum", bind(_OTHER, make("sum", bind(PLACE, body), *inner_ends)), *ends)

    if PLACE not in p.free | q.free:
        return swapped((p, q), (a, b)) if script.apply("exchange-sums", f=plainly, a=a, b=b, p=p, q=q) else None
    if PLACE not in p.free | (c := normal(minus(q, POINT))).free:
        last = normal(total([b, c]))
        is_shown = script.apply("exchange-in-a-triangle", f=plainly, a=a, b=b, c=c, p=p, q=last)
        return swapped((p, last), (minus(SECOND, c), b)) if is_shown else None
    if PLACE not in q.free | (c := normal(minus(POINT, p))).free:
        first = normal(minus(a, c))
        is_shown = script.apply("exchange-in-a-triangle", f=lambda x, y: plainly(y, x), a=first, b=q, c=c, p=a, q=b)
        return swapped((first, q), (a, total([SECOND, c]))) if is_shown else None
    return None


def by_exchange(prover: Prover, sequent: Sequent) -> Proved | None:
    for outer, inner, body in _nested(sequent):
        script = Script(prover, sequent)
        if (new := _exchanged(script, outer, inner, body)) and script.rewrite({outer: new}, is_normal=True):
            if found := script.finish():
                return found
    return None


def _doubled(sequent: Sequent, functional: Functional) -> Term | None:
    """A body in POINT and SECOND whose double total is the gap, if that is a quadratic in the totals."""
    parts, highest = [], 0
    for product in summands(sequent.normal(minus(*sequent.goal.args[::-1]))):
        factors = _factors(product)
        bodies = [body_of(x) for x in factors if functional_of(x) == functional]
        fixed = [x for x in factors if functional_of(x) != functional]
        if len(bodies) > 2 or totals_in(*fixed) or functional.mass is None:
            return None
        first, second, *_ = (*bodies, *[over(ONE, sequent.normal(functional.mass))] * 2)
        parts.append(times(*fixed, first, moved(second, SECOND)))
        highest = max(highest, len(bodies))
    return total(parts) if highest == 2 else None


def _termwise(prover: Prover, functional: Functional, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    return script.finish(prover.scalar) if lift(script, functional, body_of(sequent.goal.args[1])) else None


def has_totals(sequent: Sequent) -> bool:
    return sequent.goal.op == "<=" and bool(totals_in(sequent.goal))


def by_symmetry(prover: Prover, sequent: Sequent) -> Proved | None:
    """From an inequality at each pair of points, taken in both orders, as for Chebyshev's sum inequality."""
    for functional in open_totals(prover, sequent.normal(sequent.goal)):
        if functional.op == "E" or (body := _doubled(sequent, functional)) is None:
            continue
        both = total([body, substitute(body, {PLACE: SECOND, _OTHER: POINT})])
        inner = for_all(_OTHER, functional.contains(SECOND), compare(both, ">=", 0))
        if holds_in_examples(prover, sequent, for_all(PLACE, functional.contains(POINT), inner)):
            script = Script(prover, sequent)
            add_mass(script, functional)
            way = at_a_point(prover, partial(_termwise, prover, functional))
            if lift(script, functional, make(functional.op, bind(_OTHER, both), *functional.ends), way=way):
                return script.finish(prover.scalar)
    return None
