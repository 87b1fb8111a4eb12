"""Interval evaluation of terms and formulas."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from flint import arb, arb_mat, ctx, fmpz

from lemmacheck.numerics.certified import enclosures
from lemmacheck.numerics.certified.interval import INFINITY, MINUS_INFINITY, REALS, Empty, Interval, Signs
from lemmacheck.verify.trusted.terms.calculus import undefined, untrue
from lemmacheck.verify.trusted.terms.doubt import Doubt
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, branches
from lemmacheck.verify.trusted.terms.logic import SIGNS
from lemmacheck.verify.trusted.terms.tree import BINDERS, Expr, folded, needed_arguments, number, subterms
from lemmacheck.verify.trusted.terms.wiring import Wiring, parameters

_End = tuple[fmpz, fmpz] | None  # mantissa and exponent, since an infinite ball has no hash
_Key = tuple[_End, _End, bool, bool]


class Evaluator:
    """Speaks of the points at which each term in `known` is defined and lies in its interval."""

    __slots__ = ("_found", "known")

    def __init__(self, known: Mapping[Expr, Interval]) -> None:
        self.known = known
        self._found: dict[Expr, Interval] = {}

    def enclose(self, term: Expr) -> Interval:
        """The term's values at those of the points where it is defined. May raise Empty if there are none."""
        value = self._found.get(term)
        if value is None:
            if not term.free:
                value = _constant(term, ctx.prec)
            elif term.op == "var":
                value = self.known.get(term, REALS)
            else:
                value = self._compute(term)
                if term in self.known:
                    value &= self.known[term]
            self._found[term] = value
        return value

    def restrict(self, term: Expr, value: Interval) -> None:
        self._found[term] = value

    def _compute(self, term: Expr) -> Interval:
        op, args = term.op, term.args
        if op == "add" or op == "mul":
            value = self.enclose(args[0])
            for arg in args[1:]:
                value = value + self.enclose(arg) if op == "add" else value * self.enclose(arg)
            return value
        if op == "neg":
            return -self.enclose(args[0])
        if not args:
            return Interval.of(term.value if op == "num" else {"pi": arb.pi, "e": arb.const_e}[op]())
        if op in BINDERS:
            return self._binder(term)[0]
        if op == "network":
            return _network(args[0].value, [self.enclose(arg) for arg in args[1:]])
        entry = FUNCTIONS.get(op)
        if entry and entry.enclose:
            return entry.enclose(*[self.enclose(arg) for arg in args])
        if entry and entry.definition:
            return self.enclose(entry.definition(*args))
        parts = []
        for condition, branch in branches(term) or ():
            with suppress(Empty):
                if self.may_hold(condition):
                    parts.append(self.enclose(branch))
        return enclosures.hull(parts)

    def _binder(self, term: Expr) -> tuple[Interval, bool]:
        return _binder_on(term, frozenset((x, _key(self.enclose(x))) for x in term.free), ctx.prec)

    def signs(self, term: Expr) -> Signs:
        try:
            return self.enclose(term).signs
        except Empty:
            return frozenset()

    def may_hold(self, formula: Expr | Doubt) -> bool:
        """False only if the formula is true at none of the points."""
        if isinstance(formula, Doubt):
            formula = formula.cover
        op = formula.op
        if op in SIGNS:
            return not SIGNS[op].isdisjoint(self.signs(formula.args[0]))
        if op == "and":
            return all(self.may_hold(part) for part in formula.args)
        if op == "or":
            return any(self.may_hold(part) for part in formula.args)
        try:
            if op == "singular":
                return not self._binder(formula.args[0])[1]
            value = self.enclose(formula.args[0])
            if op == "integer":
                value.integers()
        except Empty:
            return op == "singular"
        return op == "integer" or not (value.is_point and value.lo.is_integer())

    def is_defined(self, term: Expr) -> bool:
        return not self.may_hold(undefined(term))

    def resolve(self, term: Expr) -> Expr:
        """The term with each branch that is certain taken: equal to it wherever it is defined."""
        done: dict[Expr, Expr] = {}
        for part in _parts_with_branches(term):
            result = folded(part.op, *[done.get(arg, arg) for arg in part.args], value=part.value)
            if part.op in ("floor", "ceil"):
                step = self.enclose(part).rational()
                result = result if step is None else number(step)
            elif part.op == "relu":
                result = self.resolve(folded("max", *part.args, number(0)))
            elif part.op in BINDERS:
                result = part
            for condition, value in branches(result) or ():
                if not self.may_hold(untrue(condition)):
                    result = self.resolve(value)
                    break
            done[part] = result
        return done.get(term, term)


def _key(span: Interval) -> _Key:
    lo, hi = (end.man_exp() if end.is_finite() else None for end in (span.lo, span.hi))
    return lo, hi, span.lo_open, span.hi_open


def _interval(key: _Key) -> Interval:
    lo, hi, *marks = key
    return Interval(arb(lo) if lo else MINUS_INFINITY, arb(hi) if hi else INFINITY, *marks)


class _LayerEvaluator(Evaluator):
    """For the inside of a network."""

    __slots__ = ("_layers",)

    def __init__(self, known: Mapping[Expr, Interval]) -> None:
        super().__init__(known)
        self._layers: dict[Expr, arb_mat] = {}

    def enclose(self, term: Expr) -> Interval:
        """The first layer of a derivative is constant, and no other evaluator knows layers."""
        if term not in self._found:
            self._found[term] = self.known.get(term) or self._compute(term)
        return self._found[term]

    def _compute(self, term: Expr) -> Interval:
        if term.op != "unit":
            return super()._compute(term)
        layer, k = term.args
        if layer not in self._layers:
            self._layers[layer] = layer.value.times(arb_mat([[self.enclose(x).ball()] for x in layer.args]))
        return Interval.of(self._layers[layer][int(k.value), 0])


@lru_cache(maxsize=16)
def inside_networks(point: tuple[_Key, ...], precision: int) -> Evaluator:
    """All the outputs at one point share it."""
    return _LayerEvaluator(dict(zip(parameters(len(point)), map(_interval, point), strict=True)))


def _network(wiring: Wiring, inputs: list[Interval]) -> Interval:
    """Only at a point. On a box, intervals would take long to say little; the rule `Propagation` is for that."""
    if not all(x.is_bounded and x.width < (1 + x.magnitude) * 2.0**-24 for x in inputs):
        return REALS
    return inside_networks(tuple(map(_key, inputs)), ctx.prec).enclose(wiring.body)


@lru_cache(maxsize=1024)
def _binder_on(term: Expr, box: frozenset[tuple[Expr, _Key]], precision: int) -> tuple[Interval, bool]:
    # Binders evaluate their bodies with this module.
    from lemmacheck.verify.trusted.kernel.enclose.binders import enclose_binder

    return enclose_binder(term, Evaluator({x: _interval(key) for x, key in box}))


@lru_cache(maxsize=1 << 14)
def _constant(term: Expr, precision: int) -> Interval:
    return Evaluator({})._compute(term)


@lru_cache(maxsize=1024)
def _parts_with_branches(term: Expr) -> tuple[Expr, ...]:
    found: dict[Expr, None] = {}
    for part in subterms(term, into=needed_arguments):
        if part.op in ("floor", "ceil", "relu") or branches(part) or any(arg in found for arg in part.args):
            found[part] = None
    return tuple(found)
