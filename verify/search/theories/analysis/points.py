"""Points of the set of a supremum or an infimum at which it may be attained."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.verify.search.tactics.calculus.zeros import open_factors, zeros
from lemmacheck.verify.search.theories.functionals.functional import outermost
from lemmacheck.verify.search.theories.functionals.tangents import cancelled, over, solved_for
from lemmacheck.verify.search.theories.relevance import summands
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative
from lemmacheck.verify.trusted.theories.normal_form import normaliser
from lemmacheck.verify.trusted.theories.scalars import Atoms, as_givens
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, opened, rewritten, substitute
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.operations import OO, compare, conjuncts, make, minus, times, total, zero_of
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, ZERO, Symbol, Term, number, variable

_DUALS = {ONE: OO, OO: ONE}


def ends(term: Term) -> tuple[list[Term], list[Term]]:
    """The lower and the upper bounds that the set's condition puts on a number."""
    x, normal, (lower, upper) = variable(Symbol("x:place")), normaliser().normal, (list[Term](), list[Term]())
    for part in conjuncts(at(term.args[0], x)):
        if part.op in ("<", "<=") and part.args[0].op == "abs" and x.value not in part.args[1].free:
            gaps = [minus(times(sign, *part.args[0].args), part.args[1]) for sign in (1, -1)]
        else:
            gaps = [minus(*part.args)] if part.op in ("<", "<=") else []
        for gap in gaps:
            for side, end in ((upper, normal(minus(x, gap))), (lower, normal(total([x, gap])))):
                side += [end] * (x.value not in end.free)
    return lower, upper


def simple_points(term: Term) -> list[Term]:
    """Among which some point of the set is likely to be."""
    if (sort := term.args[0].value.sort) != REAL:
        return [zero_of(sort)]
    lower, upper = ends(term)
    middles = [over(total([a, b]), TWO) for a in lower for b in upper]
    return [*lower, *upper, *middles, *(total([a, 1]) for a in lower), *(minus(b, 1) for b in upper), ZERO, ONE]


def parameter_facts(sequent: Sequent) -> list[Term]:
    """Those that compare real variables alone."""
    plainly = (fact for fact in sequent.facts if fact.op in ("<", "<=", "==", "!=", "integer"))
    return [x for x in plainly if not any(part.op in ("lambda", "E") or part.sort.sizes for part in outermost(x))]


def _stationary(sequent: Sequent, term: Term) -> Iterator[Term]:
    atoms, y = Atoms(), variable(Symbol("x:place"))
    guard, body = (at(function, y) for function in term.args)
    x, function = atoms.formula(y), atoms.formula(body)
    if any(y is not atom and y.value in atom.free for atom in atoms.variables):
        return
    case = case_of(as_givens([atoms.formula(fact) for fact in (*parameter_facts(sequent), *conjuncts(guard))]))
    meanings = {name.value: atom for atom, name in atoms.variables.items() if atom.sort == REAL}
    kinks = [
        atoms.formula(part.args[0]) for part in outermost(body) if part.op in ("abs", "relu") and y.value in part.free
    ]
    sides = [rewritten(body, {k: times(sign, k.args[0]) for k in outermost(body) if k.op == "abs"}) for sign in (1, -1)]
    with suppress(NoDerivative):
        slopes = [simplify(derivative(each, x), case) for each in dict.fromkeys([*map(atoms.formula, sides), function])]
        for equation in (*(factor for slope in slopes for factor in open_factors(slope, case)), *kinks):
            for zero in zeros(equation, x, case):
                if x not in zero.free:
                    yield substitute(plain(lifted(zero)), meanings)


def _powers(sequent: Sequent, term: Term) -> dict[Term, Term]:
    """The coefficient of each power of the variable that stands alone among the terms of the body."""
    y, found = variable(Symbol("x:place")), dict[Term, Term]()

    def exponent(part: Term) -> Term | None:
        if part.op in ("div", "sqrt", "pow") and (inner := exponent(part.args[part.op == "div"])):
            factor = part.args[1] if part.op == "pow" else number(-1) if part.op == "div" else over(ONE, TWO)
            return None if y.value in factor.free else times(inner, factor)
        return ONE if part is y else None

    for product in summands(sequent.normal(at(term.args[1], y))):
        factors = product.args if product.op == "mul" else (product,)
        powers = [exponent(x) for x in factors if y.value in x.free]
        if powers and all(powers):
            key = sequent.normal(total(filter(None, powers)))
            found[key] = total([found.get(key, ZERO), times(*(x for x in factors if y.value not in x.free))])
    return found


def _balanced(sequent: Sequent, term: Term) -> Iterator[Term]:
    """Where two powers trade off best. With one linear term, also where a parabola would have the value claimed."""
    powers = _powers(sequent, term)
    if len(powers) == 2:
        (j, c), (k, d) = powers.items()
        ratio = sequent.normal(over(times(-1, k, d), times(j, c)))
        yield make("pow", ratio, sequent.normal(over(ONE, minus(j, k))))
    if ONE in powers and sequent.goal.op == "<=" and (value := solved_for(term, *sequent.goal.args)):
        yield cancelled(sequent, over(times(2, value), powers[ONE]))


def linear_bounds(sequent: Sequent, term: Term) -> list[Term]:
    """The body's linear term at each end of the set, or at its largest over a ball."""
    if term.args[0].value.sort.kind == "vector":
        gradient, _ = _slope_and_curvature(sequent, term)
        return [times(radius, make("norm", gradient, dual)) for radius, dual in _balls(term)] if gradient else []
    slope = _powers(sequent, term).get(ONE) if term.args[0].value.sort == REAL else None
    return [times(slope, end) for side in ends(term) for end in side] if slope else []


def _linear_parts(body: Term, x: Term) -> Iterator[tuple[Term, Term | None]]:
    """The weight of each inner product with x, and the other vector, which is None if that is x too."""
    for product in summands(body):
        for inner in (part for part in outermost(product) if x.value in part.free and part.op in ("dot", "sum")):
            weight = rewritten(product, {inner: ONE})
            if x.value in weight.free:
                continue
            if inner.op == "sum":
                i, (each,) = opened(inner.args[0])
                terms = (times(k, v) for k, v in _linear_parts(each, x) if v)
                yield from ((weight, make("sum", bind(i, term), *inner.args[1:])) for term in terms)
            elif x in inner.args:
                other = next((v for v in inner.args if v is not x), None)
                yield from [(weight, other)] * (other is None or x.value not in other.free)


def _slope_and_curvature(sequent: Sequent, term: Term) -> tuple[Term | None, Term | None]:
    """Of a body that is linear in a vector, perhaps with a multiple of its square."""
    x = variable(Symbol("x:place", term.args[0].value.sort))
    body = sequent.normal(at(term.args[1], x))
    parts = list(_linear_parts(body.args[0] if body.op == "abs" else body, x))
    slopes, curvatures = [times(k, v) for k, v in parts if v], [k for k, v in parts if not v]
    return sequent.normal(total(slopes)) if slopes else None, total(curvatures) if curvatures else None


def _balls(term: Term) -> Iterator[tuple[Term, Term]]:
    """The radius of each ball that holds the set, and the order of the dual norm."""
    x = variable(Symbol("x:place", term.args[0].value.sort))
    for size, radius in (part.args for part in conjuncts(at(term.args[0], x)) if part.op in ("<=", "==")):
        if x.value in size.free and x.value not in radius.free:
            yield (radius, _DUALS.get(size.args[1], TWO)) if size.op == "norm" else (make("sqrt", radius), TWO)


def _best_vectors(sequent: Sequent, term: Term) -> Iterator[Term]:
    """The vertex of a paraboloid, and the points of a sphere that lie along the slope."""
    slope, curvature = _slope_and_curvature(sequent, term)
    if slope is None:
        return
    if curvature:
        yield over(slope, sequent.normal(times(-2, curvature)))
    length = make("norm", slope, TWO)
    # That a random slope vanishes cannot be made a case of its own.
    divisor = total([length, make("indicator", compare(length, "<=", 0))]) if slope.random else length
    for radius, _ in _balls(term):
        yield from (times(sign, over(radius, divisor), slope) for sign in (1, -1))


def best_points(sequent: Sequent, term: Term) -> list[Term]:
    sort = term.args[0].value.sort
    special = (
        _stationary(sequent, term) if sort == REAL else _best_vectors(sequent, term) if sort.kind == "vector" else ()
    )
    return list(
        dict.fromkeys(
            [
                *special,
                *(_balanced(sequent, term) if sort == REAL else ()),
                *simple_points(term),
                *named_points(sequent, term),
            ]
        )
    )


def named_points(sequent: Sequent, term: Term) -> list[Term]:
    """Where the goal looks at the functions of the body, or else its variables of the right sort."""
    sort, functions = term.args[0].value.sort, {symbol for symbol in term.args[1].free if symbol.inputs}
    parts = outermost(sequent.goal)
    looked_at = [arg for part in parts if part.op == "apply" and part.value in functions for arg in part.args]
    names = [variable(x) for x in sorted(sequent.goal.free - term.free - sequent.sizes, key=str) if not x.inputs]
    found = [x for x in (*looked_at, *names) if x.sort == sort and term not in outermost(x)]
    return list(dict.fromkeys(found))
