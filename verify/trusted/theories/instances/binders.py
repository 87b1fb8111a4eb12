"""Writes out a claim's terms for one example: its sums, integrals, derivatives, limits and suprema."""

from collections.abc import Sequence
from functools import partial, reduce

from lemmacheck.verify.trusted.kernel.reductions.problem import defined
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.logic import FALSE, TRUE, all_of, at_most, negate
from lemmacheck.verify.trusted.terms.tree import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Expr,
    is_infinite,
    node,
    number,
    substitute,
    variable,
)
from lemmacheck.verify.trusted.theories.instances import values
from lemmacheck.verify.trusted.theories.instances.analysis import integral_of, limit_of, roughness, slope_of
from lemmacheck.verify.trusted.theories.instances.data import FAR
from lemmacheck.verify.trusted.theories.instances.interpolation import Interpolated
from lemmacheck.verify.trusted.theories.instances.matrices import Array, array, identity, largest
from lemmacheck.verify.trusted.theories.instances.means import MeanScope
from lemmacheck.verify.trusted.theories.instances.values import cases, each, filled, keeping, operated, whole
from lemmacheck.verify.trusted.written.binding import as_lambda
from lemmacheck.verify.trusted.written.tree import Term

_LONGEST_RANGE = 5000
Split = tuple[range, int | None]  # the integers of a range that are listed, and the first of the rest if there are any


class TermScope(MeanScope):
    def value(self, term: Term) -> Array:
        scope = self
        if not term.loose and term.free.isdisjoint(self.arguments):
            scope = self.home(self.outcome if term.random else frozenset())
        if term not in scope.known:
            scope.known[term] = scope._value(term)
        return scope.known[term]

    def _value(self, term: Term) -> Array:
        op, args = term.op, term.args
        match op:
            case "num":
                return array(number(term.value))
            case "pi" | "e" | "oo":
                return array(node(op))
            case "bound":
                return self.bound[int(term.value)]
            case "var" | "apply":
                places = [self.value(arg) for arg in args]
                return self.arguments[term.value] if term.value in self.arguments else self.symbol(term.value, places)
            case "zero" | "identity":
                shape = self.shape(term.sort)
                return filled(shape, ZERO) if op == "zero" else identity(shape[0])
            case "indicator":
                return cases([(array(ONE), self.holds(args[0]))], array(ZERO))
            case "piecewise":
                return self._piecewise(args)
            case "sum" | "product" | "maximum" | "minimum":
                return self._over_range(term)
            case "integral" | "rootof":
                (x, body), ends = self.function(args[0]), array([self.number(end) for end in args[1:]])
                make = integral_of if op == "integral" else partial(node, op)
                return keeping(each(lambda entry: make(entry, x.item(), *ends), body), ends)
            case "diff" | "grad":
                return self._derivative(term)
            case "limit" | "sequence_limit":
                return array(self._limit(term))
            case "sup" | "inf":
                return array(self._supremum(term))
            case "E":
                return self.mean(lambda scope: scope.value(args[0]))
            case "conditional":
                return self.conditional(args[0], args[1:])
        operands = [self.value(arg) for arg in args]
        if op == "network":
            inputs = dict(zip(term.value.parameters, (x.item() for x in operands), strict=True))
            return keeping(array(substitute(term.value.body, inputs)), *operands)
        return keeping(operated(op, operands), *operands)

    def _piecewise(self, args: Sequence[Term]) -> Array:
        """A branch that is not taken is not written out, since it may be a recurrence's step before its start."""
        pairs: list[tuple[Array, Expr]] = []
        for value, condition in zip(args[::2], args[1::2], strict=False):
            if (test := self.holds(condition)) is TRUE:
                return cases(pairs, self.value(value))
            pairs += [] if test is FALSE else [(self.value(value), test)]
        return cases(pairs, self.value(args[-1]))

    def split(self, lower: Expr, upper: Expr) -> Split | None:
        """Past the horizon every sequence has one formula, so the rest of a range needs no tables."""
        first, last, horizon = whole(lower), whole(upper), self.world.horizon
        if first is not None and last is not None and last - first < _LONGEST_RANGE:
            return range(first, last + 1), None
        reach = horizon if upper is OO else self.world.lowest(upper)
        if first is None or reach is None or reach < horizon - 1 or horizon - first > _LONGEST_RANGE:
            return None
        return range(first, horizon), max(first, horizon)

    def _over_range(self, term: Term) -> Array:
        op, body, shape = term.op, term.args[0].args[0], self.shape(term.sort)
        ends = [self.value(end) for end in term.args[1:]]
        lower, upper = (values.collected(end.item()) for end in ends)
        if any(end.op == "num" and end.value.q != 1 for end in (lower, upper)):
            return filled(shape, values.ODD_END)
        split = self.split(lower, upper)
        listed, rest = split or (range(0), None)
        parts = [self.inside(number(k)).value(body) for k in listed]
        if split is None or rest is not None:
            require(op == "sum" or (op == "product" and not shape), "the range is not finite and known")
            k, start = self.world.index_from(rest), lower if rest is None else number(rest)
            neutral = (ZERO if op == "sum" else ONE) if split else None
            tail = self.inside(k).value(body)
            is_counted = op == "sum" and all(
                not is_infinite(x) and self.world.is_whole(x) is TRUE for x in (start, upper)
            )

            def joined(entry: Expr) -> Expr:
                if is_counted and entry.op == "num":
                    return entry * node("relu", upper - start + 1)
                return entry if entry is neutral else node(op, entry, k, start, upper)

            parts.append(each(joined, tail))
        if op == "sum":
            result = operated("add", [filled(shape, ZERO), *parts])
        elif op == "product":
            result = reduce(values.times, parts[::-1], identity(shape[0]) if shape else array(ONE))
        else:
            side = 1 if op == "maximum" else -1
            result = array(side * largest(side * part.item() for part in parts) if parts else values.NO_TERMS)
        return keeping(result, *parts, *ends)

    def function(self, function: Term) -> tuple[Array, Array]:
        """New variables, and the body of the `lambda` in them."""
        x = self.world.fresh(self.shape(function.value.sort))
        return x, self.inside(x).value(function.args[0])

    def interpolated(self, function: Term) -> Interpolated | None:
        return next((known for f, known in self.world.interpolated.items() if as_lambda(f) is function), None)

    def _derivative(self, term: Term) -> Array:
        if known := self.interpolated(term.args[0]):
            return self.jet(known, self.value(term.args[1]))[1]
        (x, body), place = self.function(term.args[0]), self.value(term.args[1])
        there = dict(zip(x.flat, place.flat, strict=True))

        def slope(entry: Expr, along: Expr) -> Expr:
            if (kinks := roughness(entry, x, 1)) is not FALSE and x.size == 1:
                return node("diff", entry, along, there[along])
            formula = slope_of(entry, along, x)
            for flaw in (kinks, undefined(formula).cover):
                self.demand(negate(substitute(flaw, there)))
            return values.settled_if_short(substitute(formula, there))

        slopes = array([slope(entry, along) for entry in body.flat for along in x.flat])
        return keeping(slopes.reshape(self.shape(term.sort)), place)

    def _limit(self, term: Term) -> Expr:
        place, world = self.number(term.args[1]), self.world
        require(term.op == "limit" or is_infinite(place), "a sequence has no limit at a number")
        x = world.fresh().item() if term.op == "limit" else world.index_from(world.horizon if place is OO else None)
        found = limit_of(self.inside(x).number(term.args[0].args[0]), x, place)
        # A claim may mean an infinite limit as a value, so it is not blamed for one.
        require(found is None or not is_infinite(found), "the limit is infinite")
        return found or values.NO_LIMIT

    def _supremum(self, term: Term) -> Expr:
        side, x = 1 if term.op == "sup" else -1, self.world.fresh(self.shape(term.args[0].value.sort))
        guard = self.inside(x).holds(term.args[0].args[0])
        body = self.inside(x, guard).number(term.args[1].args[0])
        body = body if side > 0 else -body
        generic = {entry: variable(f"#peak{k}") for k, entry in enumerate(x.flat)}
        key = (substitute(guard, generic), substitute(body, generic), self.context)
        if key not in self.world.peaks:
            self.world.peaks[key] = self._peak(x, guard, body)
        return self.world.peaks[key] if side > 0 else -self.world.peaks[key]

    def _peak(self, x: Array, guard: Expr, body: Expr) -> Expr:
        peak, home, far = self.world.find_peak(x, guard, body), self.home(), variable(FAR.name)
        if not peak.place:
            self.demand(FALSE, guard)
            return values.EMPTY_SET
        place, parameters = home.entries(peak.place, x.shape), (guard.free | body.free).difference(x.flat)
        there, is_path = dict(zip(x.flat, place.flat, strict=True)), far in values.variables_in(place)
        self.demand(all_of(defined(*place.flat), substitute(guard, there)), at_most(1, far) if is_path else TRUE)
        lower = (
            limit_of(substitute(body, there), far, OO) if is_path else values.settled_if_short(substitute(body, there))
        )
        if lower is OO:
            self.demand(defined(body), guard)
            return values.UNBOUNDED
        if lower is None or lower is MINUS_OO:
            raise Rejected("the body has no limit along the path")
        upper = lower if peak.bound is None else home.number(peak.bound)
        require(
            lower.free | upper.free <= parameters and (lower is upper or not parameters), "not the supremum's value"
        )
        self.demand(at_most(body, upper), guard)
        self.demand(defined(lower, upper))
        # Computed values take the positions from 0 up.
        return lower if lower is upper else node("between", lower, upper, number(-1 - len(self.world.peaks)))
