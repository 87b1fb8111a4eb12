"""Exact evaluation of terms and formulas that have no free variables."""

from flint import arb, ctx

from lemmacheck.numerics.certified.interval import Empty, Interval
from lemmacheck.verify.trusted.kernel.algebra import bessel_integrals
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, NoExpansion, limit
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, is_opaque_derivative, undefined, written_out
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, branches
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES, SIGNS
from lemmacheck.verify.trusted.terms.tree import (
    BINDERS,
    Expr,
    folded,
    integer_value,
    is_infinite,
    node,
    number,
    product,
    substitute,
    subterms,
    total,
)

_MOST_EXACT_TERMS = 2000


class Undefined(Exception):
    def __init__(self, term: Expr) -> None:
        super().__init__(term)
        self.term = term


class Undecided(Exception):
    """Neither more precision nor the normal form could tell."""


def precisions(term: Expr) -> tuple[int, ...]:
    slow = [part for part in subterms(term) if part.op in ("integral", "sum", "product")]
    if slow and all(map(bessel_integrals.shape_of, slow)):
        return tuple(bessel_integrals.FEWEST_BITS << doubling for doubling in range(3))
    return (32, 64, 128, 256) if slow else (64, 256, 1024, 4096, 16384)


def _enclose(term: Expr, bits: int) -> Interval:
    with ctx.workprec(bits):
        return Evaluator({}).enclose(term)


class Point:
    """Remembers the values found, so that shared subterms are settled once."""

    def __init__(self) -> None:
        self._values: dict[Expr, Expr] = {}

    def sign(self, value: Expr) -> int:
        """Of a term that is known to be defined."""
        for attempt, bits in enumerate(precisions(value)):
            if attempt == 1:
                with ctx.workprec(128):
                    value = simplify(value, Evaluator({}))
            if value.op == "num":
                return int(value.value > 0) - int(value.value < 0)
            signs = _enclose(value, bits).signs
            if len(signs) == 1:
                return next(iter(signs))
        raise Undecided

    def _floor(self, value: Expr) -> Expr:
        if value.op == "num":
            return number(value.value.floor())
        for bits in precisions(value):
            span = _enclose(value, bits)
            with ctx.workprec(bits):
                if span.width < 1 and span.magnitude < arb((1, bits)):
                    whole = number(span.hi.floor().fmpz())
                    return whole if self.sign(value - whole) >= 0 else whole - 1
        raise Undecided

    def holds(self, formula: Expr) -> bool:
        """Raises Undefined only if the formula is neither true nor false."""
        op = formula.op
        if op in CONNECTIVES:
            settles, trouble = op == "or", None
            for part in formula.args:
                try:
                    if self.holds(part) == settles:
                        return settles
                except (Undefined, Undecided) as error:
                    trouble = trouble if isinstance(trouble, Undecided) else error
            if trouble:
                raise trouble
            return not settles
        if op == "singular":
            try:
                self.value(formula.args[0])
            except Undefined:
                return True
            return False
        value = self.value(formula.args[0])
        if op in SIGNS:
            return self.sign(value) in SIGNS[op]
        return (self.sign(value - self._floor(value)) == 0) == (op == "integer")

    def value(self, term: Expr) -> Expr:
        """An equal term that is known to be defined, with its branches taken."""
        if term not in self._values:
            self._values[term] = self._settle(term) if term.args else term
        return self._values[term]

    def _settle(self, term: Expr) -> Expr:
        if term.op in BINDERS:
            return self._binder(term)
        if term.op == "piecewise":
            pairs = zip(term.args[::2], term.args[1::2], strict=False)
            return self.value(next((value for value, condition in pairs if self.holds(condition)), term.args[-1]))
        args = [self.value(arg) for arg in term.args]
        entry = FUNCTIONS.get(term.op)
        if entry is None:
            return folded(term.op, *args)
        if not self.holds(entry.domain(*args)):
            raise Undefined(term)
        if term.op in ("floor", "ceil"):
            return self._floor(args[0]) if term.op == "floor" else -self._floor(-args[0])
        if entry.exact and args[0].op == "num" and (exact := entry.exact(args[0].value)) is not None:
            return exact
        if entry.definition and not entry.enclose:
            return self.value(entry.definition(*args))
        settled = folded(term.op, *args)
        for condition, value in branches(settled) or ():
            try:
                if self.holds(condition):
                    return self.value(value)
            except Undecided:
                continue
        return settled

    def _binder(self, term: Expr) -> Expr:
        body, bound = term.args[:2]
        places = [place if is_infinite(place) else self.value(place) for place in term.args[2:]]
        if term.op == "diff":
            return self._derivative(node("diff", body, bound, *places))
        if term.op in ("sum", "product"):
            if not all(is_infinite(place) or self.holds(node("integer", place)) for place in places):
                raise Undefined(term)
            places = [place if is_infinite(place) else self._floor(place) for place in places]
            first, last = map(integer_value, places)
            if first is not None and last is not None and last - first < _MOST_EXACT_TERMS:
                items = [self.value(substitute(body, {bound: number(k)})) for k in range(first, last + 1)]
                return total(items) if term.op == "sum" else product(items)
        settled = node(term.op, body, bound, *places)
        for bits in precisions(settled)[:3]:
            with ctx.workprec(bits):
                if not Evaluator({}).may_hold(node("singular", settled)):
                    return settled
                try:
                    Evaluator({}).enclose(settled)
                except Empty:
                    raise Undefined(term) from None
        raise Undecided

    def _derivative(self, term: Expr) -> Expr:
        body, x, place = term.args
        height = self.value(substitute(body, {x: place}))
        try:
            if not self.holds(undefined(term).cover):
                return term if is_opaque_derivative(term) else self.value(written_out(term))
        except (Undefined, NoDerivative):
            pass
        # Not smooth by its form, which abs(x)^2 is not either: the difference quotients decide.
        try:
            for part in subterms(body, into=lambda part: part.args if x in part.free else ()):
                if not part.free and part.op not in (*CONNECTIVES, *SIGNS):
                    self.value(part)
            quotient = node("div", body - height, x - place)
            expanders = [Expander(x, place, side, arb((1, 40)), 4, Evaluator({})) for side in (-1, 1)]
            left, right = (limit(quotient, expander) for expander in expanders)
        except (NoExpansion, Undefined, KeyError):
            raise Undecided from None
        if is_infinite(left) or is_infinite(right) or self.sign(self.value(left - right)) != 0:
            raise Undefined(term)
        return self.value(left)
