"""An integral of an arbitrary function, bounded by that of an explicit function which its properties put above it."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.analysis.derivatives import bounded_derivatives, points_of, polynomial
from lemmacheck.verify.search.theories.analysis.integrals import finished, integrals_in
from lemmacheck.verify.search.theories.functionals.functional import POINT, body_of, functional_of
from lemmacheck.verify.search.theories.functionals.lifting import is_open, lift
from lemmacheck.verify.search.theories.functionals.samples import Samples
from lemmacheck.verify.search.theories.functionals.tangents import over, tangent
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import as_lambda, at
from lemmacheck.verify.trusted.written.operations import make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, Symbol, Term, number, variable

_MOST_POINTS = 3


def _envelopes(script: Script, symbol: Symbol, place: Term, ends: tuple[Term, ...]) -> Iterator[Term]:
    """Explicit bounds, above or below, on the function at a place that moves."""
    sequent, function = script.sequent, as_lambda(symbol)
    points = points_of(sequent.goal, symbol)[:_MOST_POINTS]
    for fact in (fact for fact in sequent.facts if fact.args[:1] == (function,)):
        if fact.op == "convex" and place is POINT:
            (a, b), (first, last) = ends, (at(function, end) for end in ends)
            yield total([first, times(over(minus(last, first), minus(b, a)), minus(place, a))])
        for x in points:
            step = minus(place, x)
            if fact.op == "lipschitz":
                yield from (total([at(function, x), times(k, fact.args[1], step)]) for k in (1, -1))
            elif fact.op == "smooth":
                line = polynomial(symbol, x, place, 2)
                yield from (total([line, over(times(k, fact.args[1], step, step), number(2))]) for k in (1, -1))
    for order, bound in bounded_derivatives(sequent, symbol):
        for x in points:
            size = times(*[minus(place, x)] * order)
            rest = over(times(bound, size), number([1, 1, 2, 6][order]))
            yield from (total([polynomial(symbol, x, place, order), times(k, rest)]) for k in (1, -1))


def _split_at_corners(script: Script) -> None:
    """An envelope of odd order has a corner at its centre, so each side of that gets its own."""
    sequent = script.sequent
    for term in integrals_in(sequent.normal(sequent.goal)):
        (f, a, b), body = term.args, body_of(term)
        if body.op != "apply" or body.args != (POINT,):
            continue
        is_lipschitz = any(x.op == "lipschitz" and x.args[0] is as_lambda(body.value) for x in sequent.facts)
        if is_lipschitz or any(order % 2 for order, _ in bounded_derivatives(sequent, body.value)):
            inner = (x for x in points_of(sequent.normal(sequent.goal), body.value) if x not in (a, b))
            if (c := next(inner, None)) and script.apply("split-integral", f=f, a=a, b=b, c=c):
                script.rewrite({term: total([make("integral", f, a, c), make("integral", f, c, b)])}, is_normal=True)


def by_envelopes(prover: Prover, start: Sequent) -> Proved | None:
    script = Script(prover, start)
    _split_at_corners(script)
    sequent = script.sequent
    for term in integrals_in(sequent.normal(sequent.goal)):
        body, functional = body_of(term), functional_of(term)
        if not (functional and is_open(prover, term) and body.op == "apply" and body.value.inputs == (REAL,)):
            continue
        samples, function = Samples(prover, sequent, functional), as_lambda(body.value)
        gap = sequent.normal(minus(*sequent.goal.args))
        slope = tangent(gap, {term: ONE})
        wanted = samples.sign(slope)[:1] if slope and sequent.goal.op != "==" else ""
        for envelope in _envelopes(script, body.value, body.args[0], functional.ends):
            if (sign := samples.sign(minus(envelope, body))[:1]) in ("<", ">") and wanted in ("", sign):
                lift(script, functional, minus(envelope, body), sign + "=")
        for x in points_of(sequent.goal, body.value)[:_MOST_POINTS] if wanted != ">" else ():
            if sequent.has(make("convex", function)) and script.apply("supporting-line", f=function, x=x):
                line = total([at(function, x), times(variable(script.witnesses[0]), minus(body.args[0], x))])
                lift(script, functional, minus(body, line))
    return None if script.sequent is sequent else finished(script, sequent)
