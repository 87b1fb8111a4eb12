"""Limits of continuous terms, which an expansion alone cannot give when a parameter is unbounded."""

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, NoExpansion, limit
from lemmacheck.verify.trusted.terms.calculus import is_continuous
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import (
    BINDERS,
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Expr,
    folded,
    is_infinite,
    node,
    variable,
)

_U = variable("#u")


def is_tail(term: Expr, n: Expr) -> bool:
    """A series in which only the first index depends on n."""
    return (
        term.op == "sum"
        and term.args[3] is OO
        and n in term.args[2].free
        and n not in term.args[0].free - term.args[1].free
    )


def _factors(term: Expr) -> list[Expr]:
    if term.op == "div":
        return [*_factors(term.args[0]), *(node("pow", factor, -ONE) for factor in _factors(term.args[1]))]
    if term.op == "neg":
        return [-ONE, *_factors(term.args[0])]
    return [factor for arg in term.args for factor in _factors(arg)] if term.op == "mul" else [term]


class Limits:
    """For a term that is defined on the way to the centre.

    A result, which may be infinite, is the limit provided that all of `needed` are defined.
    """

    def __init__(self, expander: Expander) -> None:
        self.expander = expander
        self.needed: list[Expr] = []

    def of(self, term: Expr) -> Expr:
        try:
            found = limit(term, self.expander) if self.expander.x in term.free else term
        except NoExpansion:
            found = self._without_an_expansion(term)
        if not is_infinite(found):
            self.needed.append(found)
        return found

    def _without_an_expansion(self, term: Expr) -> Expr:
        try:
            return self._from_parts(term)
        except NoExpansion:
            if found := self._by_the_leading_term(term):
                return found
            if term.op not in ("mul", "div"):
                raise
        return self._from_parts(self._regrouped(term))

    def _by_the_leading_term(self, term: Expr) -> Expr | None:
        """An expansion without a remainder needs no bound on its coefficients, as each is fixed while x moves."""
        scales = self.expander.scales
        try:
            value = self.expander.expand(term)
        except NoExpansion:
            return None
        if value.rest or scales.trend(leading := value.leading_scale()) != 1:
            return None
        signs = self.expander.parameters.signs(value.terms[leading])
        leads = all(scale == leading or scales.trend(scales.over(scale, leading)) == -1 for scale in value.terms)
        return {interval.POSITIVE: OO, interval.NEGATIVE: MINUS_OO}.get(signs) if leads else None

    def _has_an_expansion(self, factor: Expr) -> bool:
        try:
            rest = self.expander.expand(factor).rest
        except NoExpansion:
            return False
        return self.expander.x in factor.free and (not rest or rest[1].is_bounded)

    def _regrouped(self, term: Expr) -> Expr:
        """A product with the factors that have expansions as one, so that they may tend to 0 and oo separately."""
        factors = _factors(term)
        together = list(filter(self._has_an_expansion, factors))
        if not 1 < len(together) < len(factors):
            return node("mul", *factors)
        return node("mul", node("mul", *together), *(factor for factor in factors if factor not in together))

    def _from_parts(self, term: Expr) -> Expr:
        if is_tail(term, self.expander.x) and self.of(term.args[2]) is OO:
            return ZERO
        if not self._passes_limits_on(term):
            raise NoExpansion
        if term.op in BINDERS:
            return self._integral(term)
        if term.op == "div":
            return self._from_parts(node("mul", term.args[0], node("pow", term.args[1], -ONE)))
        ends = [self.of(arg) for arg in term.args]
        infinite = [end for end in ends if is_infinite(end)]
        if not infinite:
            return folded(term.op, *ends)
        if term.op in FUNCTIONS and FUNCTIONS[term.op].vanishes_at_infinity and ends[-1] is OO:
            if not any(self.expander.x in arg.free for arg in term.args[:-1]):
                return ZERO
        if term.op == "add" and len(set(infinite)) == 1:
            return infinite[0]
        if term.op == "mul":
            signs = [self.expander.parameters.signs(end) for end in ends if not is_infinite(end)]
            if all(sign in (interval.POSITIVE, interval.NEGATIVE) for sign in signs):
                return MINUS_OO if (signs.count(interval.NEGATIVE) + infinite.count(MINUS_OO)) % 2 else OO
        elif term.op != "add" and not any(arg.free for arg in term.args[1:]) and is_infinite(ends[0]):
            far = Expander(
                _U, ends[0], -1 if ends[0] is OO else 1, self.expander.scales.start, 2, self.expander.parameters
            )
            return limit(node(term.op, _U, *term.args[1:]), far)
        elif term.op in FUNCTIONS and (definition := FUNCTIONS[term.op].definition):
            return self.of(definition(*term.args))
        raise NoExpansion

    def _passes_limits_on(self, term: Expr) -> bool:
        """Whether the outermost operation is continuous in those of its arguments that move."""
        x, kept = self.expander.x, 2 if term.op in BINDERS else 0
        moving = (x if x in arg.free else arg for arg in term.args[kept:])
        return term.op != "piecewise" and is_continuous(node(term.op, *term.args[:kept], *moving), x)

    def _integral(self, term: Expr) -> Expr:
        body, bound, *places = term.args
        if term.op != "integral" or all(self.expander.x in place.free for place in places):
            raise NoExpansion
        lower, upper = (place if is_infinite(place) else self.of(place) for place in places)
        return ZERO if lower is upper else node("integral", body, bound, lower, upper)
