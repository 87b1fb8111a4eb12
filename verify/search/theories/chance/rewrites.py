"""Steps that make one mean in normal form simpler. Each returns the new term, and adds the equation as a fact."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.chance import laws
from lemmacheck.verify.search.theories.chance.conditioning import (
    conditionals_in,
    through_conditional,
)
from lemmacheck.verify.search.theories.chance.independence import (
    conditions_in,
    independences,
    is_about_all,
    joined,
    pieces_of,
)
from lemmacheck.verify.search.theories.chance.parts import (
    MEAN_OPS,
    closed_means,
    combination,
    factors_of,
    mean,
)
from lemmacheck.verify.search.theories.chance.stepping import equate_bodies
from lemmacheck.verify.search.theories.functionals.functional import PLACE, POINT, outermost
from lemmacheck.verify.search.theories.script import Given, Script
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, rewritten
from lemmacheck.verify.trusted.written.operations import compare, make, minus, negate, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term, number, subterms


def has_means(term: Term) -> bool:
    return any(part.op in MEAN_OPS for part in subterms(term))


def given_value(sequent: Sequent, old: Term) -> Term | None:
    """From an equation in which it is the only mean, or the only conditional one."""
    for fact in (sequent.normal(fact) for fact in sequent.facts if fact.op == "=="):
        if fact.op == "==":
            rest, coefficients = combination(sequent, fact.args[0], lambda part: old in subterms(part))
            others = conditionals_in(rest) if old.op == "conditional" else has_means(rest)
            if [*coefficients] == [old] and coefficients[old].op == "num" and not others:
                return sequent.normal(times(-1 / coefficients[old].value, rest))
    return None


def _matrices_of(form: Term, x: Term) -> Iterator[Term]:
    """Guesses at a matrix A for which this product is dot(x, A*x)."""
    yield make("identity", *x.sort.sizes)
    if form.op == "dot" and form.args[1].op == "mul":
        yield times(*form.args[1].args[:-1])
    products = [form.args[0]] * 2 if form.op == "pow" else factors_of(form)
    others = [arg for part in products if part.op == "dot" for arg in part.args if arg is not x]
    yield from [make("outer", *others)] if len(others) == 2 else ()


def without_fixed_exponent(script: Script, old: Term) -> Term | None:
    sequent = script.sequent
    pieces = pieces_of(sequent, old.args[0])
    if not (fixed := [piece for piece in pieces if piece.op == "exp" and not piece.random]):
        return None
    rest = joined(sequent, [piece for piece in pieces if piece not in fixed])
    return equate_bodies(script, old, times(*fixed, rest))


def of_many_factors(script: Script, old: Term, *, is_exact: bool) -> Term | None:
    """Of a product over a range, or of an event that is one. An event whose opposite is a product becomes that."""
    (body,) = old.args
    if not independences(sequent := script.sequent):
        return None
    if body.op == "product" and script.apply("independent-product", X=body.args[0], a=body.args[1], b=body.args[2]):
        return make("product", bind(PLACE, mean(at(body.args[0], POINT))), *body.args[1:])
    if body.op == "exp" and is_exact:
        (whole, c), *others = combination(sequent, body.args[0]).coefficients.items()
        if whole.op == "sum" and not others:
            terms, ends = bind(PLACE, times(c, at(whole.args[0], POINT))), whole.args[1:]
            factors = make("product", bind(PLACE, make("exp", at(terms, POINT))), *ends)
            if script.apply("exponential-of-a-sum", f=terms, a=ends[0], b=ends[1]):
                return equate_bodies(script, old, factors)
    if body.op != "indicator":
        return None
    event, opposite = body.args[0], sequent.normal(negate(body.args[0]))
    for extreme in (part for part in outermost(event) if part.op in ("maximum", "minimum")):
        terms, a, b = extreme.args
        if is_about_all(sequent, event, extreme) and is_exact:
            values: dict[str, Given] = {"f": terms, "a": a, "b": b, "s": 1 if extreme.op == "maximum" else -1}
            if script.apply("all-terms", g=lambda u: rewritten(body, {extreme: u}), **values):  # noqa: B023
                factors = bind(PLACE, rewritten(body, {extreme: at(terms, POINT)}))
                return equate_bodies(script, old, make("product", factors, a, b), script.prover.scalar)
    extremes = (x for x in outermost(event) if x.op in ("maximum", "minimum") and is_exact)
    if any(is_about_all(sequent, opposite, x) for x in extremes) or (is_exact and conditions_in(sequent, opposite)[1:]):
        return equate_bodies(script, old, minus(1, make("indicator", opposite)))
    return None


def by_covariance(script: Script, old: Term) -> Term | None:
    """Of a quadratic form in a vector x, where E[outer(x, x)] is given."""
    (body,) = old.args
    for second in closed_means(*(script.sequent.normal(fact) for fact in script.sequent.facts if fact.op == "==")):
        x = second.args[0].args[0] if second.op == "E" and second.args[0].op == "outer" else None
        if x is None or body.sort != REAL or (value := given_value(script.sequent, second)) is None:
            continue
        for matrix in _matrices_of(body, x):
            form = make("dot", x, make("mul", matrix, x))
            if script.sequent.normal(form) is body and not matrix.random:
                trace = make("trace", make("mul", matrix, second))
                is_shown = script.apply("mean-of-a-bilinear-form", X=x, Y=x, A=matrix)
                if is_shown and script.rewrite({second: value}, compare(mean(form), "==", trace)):
                    return rewritten(trace, {second: value})
    return None


def conditioned(script: Script, body: Term) -> Term | None:
    """Only where the conditional mean is then known."""
    for conditional in conditionals_in(*(script.sequent.normal(x) for x in script.sequent.facts if x.op == "==")):
        if given_value(script.sequent, conditional) is not None:
            if value := through_conditional(script, body, conditional):
                return value
    return None


def by_cases(script: Script, old: Term) -> Term | None:
    """A term that takes two values is given each in turn."""
    (body,) = old.args
    known = laws.laws_in(script.sequent)
    for x in laws.named_terms(body) if body.sort == REAL else ():
        if x in known and known[x].value in ("bernoulli", "rademacher"):
            other, test = ZERO if known[x].value == "bernoulli" else number(-1), compare(x, "==", ONE)
            chosen = make("indicator", test)
            first, second = (rewritten(body, {x: value}) for value in (ONE, other))
            is_split = script.sequent.normal(chosen) in subterms(body)
            if is_split or any(part.op in MEAN_OPS and x in subterms(part) for part in subterms(body)):
                continue
            laws.add_supports(script, x)
            if script.apply("two-values", g=lambda u: rewritten(body, {x: u}), x=x, a=ONE, b=other):  # noqa: B023
                return equate_bodies(script, old, total([times(chosen, first), times(minus(1, chosen), second)]))
    return None


def as_exponential(script: Script, old: Term) -> Term | None:
    """A fixed number to a random power."""
    (body,) = old.args
    if body.op != "pow" or body.args[0].random or not script.have(compare(0, "<", body.args[0])):
        return None
    return equate_bodies(script, old, make("exp", times(make("log", body.args[0]), body.args[1])))
