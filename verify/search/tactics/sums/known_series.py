"""Recognising a power series or the binomial theorem in a sum, by the ratio of its terms."""

from collections.abc import Iterator

from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import Case, case_of
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.rules.classical import SERIES, BinomialTheorem, KnownSeries
from lemmacheck.verify.trusted.terms.functions import sqrt
from lemmacheck.verify.trusted.terms.logic import at_most, is_integer, less
from lemmacheck.verify.trusted.terms.tree import ONE, OO, ZERO, Expr, integer_value, is_infinite, product, substitute

_LARGEST_BODY, _LATEST_START = 80, 12


def factors_of(term: Expr, power: int = 1) -> Iterator[tuple[Expr, int]]:
    if term.op in ("mul", "div"):
        for k, arg in enumerate(term.args):
            yield from factors_of(arg, -power if k and term.op == "div" else power)
    elif term.op == "neg":
        yield from ((-ONE, power), *factors_of(term.args[0], power))
    else:
        yield term, power


def term_ratio(body: Expr, x: Expr, within: Case) -> Expr:
    """Of a term to the one before. The law of exponents is taken for granted here, and left for the proof to show."""
    ratios = []
    for factor, power in factors_of(body):
        after = substitute(factor, {x: x + 1})
        if factor.op == "pow" and x not in factor.args[0].free:
            ratios.append(factor.args[0] ** simplify(power * (after.args[1] - factor.args[1]), within))
        elif x in factor.free:
            ratios.append((after / factor) ** power)
    return simplify(product(ratios), within)


def _guesses(first: Expr, second: Expr) -> Iterator[tuple[str, tuple[Expr, ...]]]:
    """The parameters that each series would need, to have these first two ratios."""
    yield from (("geometric", (first,)), ("exponential", (first,)), ("logarithmic", (2 * first,)))
    for name, scale in (("cosine", -2), ("sine", -6), ("arctangent", -3), ("odd logarithmic", 3)):
        # As if all were positive, so that the root of x^2 is x.
        yield name, (simplify(sqrt(scale * first), case_of(less(0, y) for y in first.free)),)
    yield "binomial", (first - 2 * second, first / (first - 2 * second))


def known_series(case: Case, term: Expr, x: Expr) -> KnownSeries | None:
    body, bound, lower, upper = term.args
    if upper is not OO or is_infinite(lower) or body.size > _LARGEST_BODY:
        return None
    within = case_of([is_integer(x), at_most(0, x), *(fact for fact in case.facts if fact.op != "singular")])
    # A series that starts at 2 is most often the rest of one that starts at 0 or 1.
    start = integer_value(lower) or 0
    for skipped in dict.fromkeys((0, start, start - 1) if 0 < start <= _LATEST_START else (0,)):
        ratio = term_ratio(substitute(body, {bound: x + (lower - skipped)}), x, within)
        first, second = (simplify(substitute(ratio, {x: j}), within) for j in (ZERO, ONE))
        for name, guessed in _guesses(first, second):
            parameters = tuple(simplify(parameter, within) for parameter in guessed)
            if simplify(SERIES[name](*parameters).ratio(x) - ratio, within) is ZERO:
                return KnownSeries(term, name, parameters, x, skipped)
    return None


def binomial_shape(body: Expr, x: Expr, ups: Expr, downs: Expr) -> tuple[Expr, Expr, Expr] | None:
    """The scale, a and b, if the body is a binomial coefficient times scale * a^ups * b^downs."""
    found: dict[Expr, list[Expr]] = {ZERO: [], ups: [], downs: []}  # the bases, by their exponent
    binomials = []
    for factor, power in factors_of(body):
        base, exponent = factor.args if factor.op == "pow" and x in factor.free else (factor, ZERO)
        if factor.op == "binomial" and x in factor.free:
            binomials.append(power)
            continue
        place = next((key for key in found if simplify(key - exponent, Evaluator({})) is ZERO), None)
        if place is None or x in base.free:
            return None
        found[place].append(base**power)
    scale, a, b = map(product, found.values())
    return (scale, a, b) if binomials == [1] else None


def binomial_theorem(term: Expr, x: Expr) -> BinomialTheorem | None:
    body, bound, lower, upper = term.args
    if is_infinite(lower) or is_infinite(upper) or not any(part.op == "binomial" for part in parts(body)):
        return None
    shape = binomial_shape(substitute(body, {bound: x}), x, x - lower, upper - x)
    return shape and BinomialTheorem(term, *shape, x)
