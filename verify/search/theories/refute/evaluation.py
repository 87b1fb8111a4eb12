"""Written terms in floating point, on many examples at once. `arrays` says how the values are laid out."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple, Protocol

import numpy as np

from lemmacheck.verify.search.theories.refute import arrays, grids
from lemmacheck.verify.search.theories.refute.arrays import ROUNDING, TIE, Numbers, equality, margin, rank, widened
from lemmacheck.verify.trusted.written.operations import FUNCTION_PROPERTIES, MATRIX_PROPERTIES, RELATIONS
from lemmacheck.verify.trusted.written.tree import INFINITY, Sort, Symbol, Term, subterms

_CONSTANTS = {"pi": math.pi, "e": math.e, "oo": math.inf}
_JOINS: dict[str, np.ufunc] = {"sum": np.add, "product": np.multiply, "maximum": np.maximum, "minimum": np.minimum}
_APPROXIMATED = frozenset({"integral", "sup", "inf", "limit", "sequence_limit", "rootof"})
_COARSE_ERROR, _SLOPE_ERROR, _STEP = 3e-3, 1e-6, 1e-4
_SAMPLED_SIZE = 0.02
_LONGEST_RANGE, _SERIES_TERMS, _LARGEST_ARRAY = 2000, 100, 30_000_000


class Unsupported(Exception):
    """These examples cannot be evaluated: a definition is circular, or the arrays would be too large."""


class Meanings(Protocol):
    """What the free symbols stand for in a batch of examples."""

    reach: int  # how far a condition on all integers from some point on is followed
    fineness: int  # multiplies the number of points at which integrals, suprema and series are sampled
    has_named_laws: bool
    widest: int  # the most numbers that one array has held

    @property
    def chances(self) -> Numbers:
        """Of each outcome in each example."""

    @property
    def root(self) -> Frame: ...

    def size(self, size: Term) -> int: ...

    def symbol(self, symbol: Symbol, args: Sequence[Numbers], depth: int) -> Numbers: ...

    def derivative(self, symbol: Symbol, order: int, args: Sequence[Numbers], depth: int) -> Numbers | None: ...


class Ends(NamedTuple):
    """The terms between which a guard keeps its variable, each with whether it is excluded."""

    lower: list[tuple[Term, bool]]
    upper: list[tuple[Term, bool]]
    is_integer: bool


def _is_own(term: Term) -> bool:
    return term.op == "bound" and term.value == 0


@lru_cache(maxsize=4096)
def ends_of(guard: Term) -> Ends:
    parts, found = guard.args if guard.op == "and" else (guard,), Ends([], [], False)
    for part in (part for part in parts if part.op in ("<", "<=")):
        small, large = part.args
        for own, other, side in ((small, large, found.upper), (large, small, found.lower)):
            if _is_own(own) and not any(map(_is_own, subterms(other))):
                side.append((other, part.op == "<"))
    return found._replace(is_integer=any(part.op == "integer" and _is_own(part.args[0]) for part in parts))


def _diverges(parts: Numbers, is_far: Numbers) -> Numbers:
    """Whether so much of a total comes from far out that it may not exist, and cannot be sampled if it does."""
    sizes = np.abs(parts)
    return np.asarray((sizes * is_far).sum(axis=0) > sizes.sum(axis=0) / 20)


@lru_cache(maxsize=4096)
def _errors(term: Term) -> tuple[bool, bool, bool]:
    """Whether the term holds something that is sampled, a derivative, and a mean."""
    parts = list(subterms(term))
    is_series = any(part.op in ("sum", "product") and INFINITY in (x.sort for x in part.args) for part in parts)
    ops = {part.op for part in parts}
    return is_series or bool(ops & _APPROXIMATED), bool(ops & {"diff", "grad"}), "E" in ops


class Frame:
    """The values of the variables that are bound at some place in a term, and of the terms met there so far."""

    __slots__ = ("arguments", "bound", "depth", "is_root", "known", "meanings")

    def __init__(
        self,
        meanings: Meanings,
        arguments: Mapping[Symbol, Numbers] | None = None,
        depth: int = 0,
        bound: tuple[Numbers, ...] = (),
        known: dict[Term, Numbers] | None = None,
    ) -> None:
        self.meanings, self.arguments, self.depth, self.bound = meanings, arguments or {}, depth, bound
        self.known, self.is_root = {} if known is None else known, known is not None

    def along(self, points: Numbers, axes: int = 0) -> Numbers:
        """A list of points as the values of a variable that is bound here."""
        return points.reshape(points.shape[:1] + (1,) * (self.depth + 2) + points.shape[1 : 1 + axes])

    def inside(self, x: Numbers) -> Frame:
        return Frame(self.meanings, self.arguments, self.depth + 1, (x, *self.bound))

    def over(self, function: Term, x: Numbers) -> Numbers:
        """The body of a `lambda`, with one row for each of the points."""
        value = self.inside(x).value(function.args[0])
        value = value.reshape((1,) * (self.depth + 3 + rank(function.args[0]) - value.ndim) + value.shape)
        return np.broadcast_to(value, (len(x), *value.shape[1:]))

    def value(self, term: Term) -> Numbers:
        is_outer = not term.loose and (not self.arguments or term.free.isdisjoint(self.arguments))
        frame = self.meanings.root if is_outer and not self.is_root else self
        if (found := frame.known.get(term)) is None:
            found = frame.known[term] = frame._value(term)
            if found.size > self.meanings.widest:
                self.meanings.widest = found.size
                if found.size > _LARGEST_ARRAY:
                    raise Unsupported
        return found

    def shape(self, sort: Sort) -> tuple[int, ...]:
        return tuple(map(self.meanings.size, sort.sizes))

    def _value(self, term: Term) -> Numbers:
        op, args = term.op, term.args
        if op == "num":
            return np.array([[float(term.value) if term.value.height_bits() < 1000 else math.nan]])
        if op == "bound":
            return self.bound[int(term.value)]
        if op in ("var", "apply"):
            if term.value in self.arguments:
                return self.arguments[term.value]
            return self.meanings.symbol(term.value, [self.value(arg) for arg in args], self.depth)
        if method := _METHODS.get(op):
            return method(self, term)
        if op in _CONSTANTS:
            return np.array([[_CONSTANTS[op]]])
        if op in ("zero", "identity"):
            shape = self.shape(term.sort)
            return (np.zeros(shape) if op == "zero" else np.eye(shape[0]))[None, None]
        found: Numbers = arrays.operated(term, [self.value(arg) for arg in args])
        return found

    def size(self, term: Term) -> Numbers:
        """How large its summands are, which bounds what rounding can do to it."""
        return reduce(np.add, map(self.size, term.args)) if term.op in ("add", "neg") else np.abs(self.value(term))

    def tolerance(self, term: Term) -> float:
        is_sampled, has_slopes, has_means = _errors(term)
        if is_sampled or (has_means and self.meanings.has_named_laws):
            return _COARSE_ERROR / self.meanings.fineness
        return _SLOPE_ERROR if has_slopes else ROUNDING

    def _relation(self, term: Term) -> Numbers:
        (a, b), size = map(self.value, term.args), self.size(term.args[0]) + self.size(term.args[1])
        # A sampled value is a little off even where it should be 0.
        size = size + _SAMPLED_SIZE if _errors(term)[0] else size
        if term.op in ("<", "<="):
            return margin(b - a, size, TIE if term.op == "<=" else -TIE, self.tolerance(term))
        return equality(a, b, rank(term.args[0]), size, self.tolerance(term)) * (1 if term.op == "==" else -1)

    def _connective(self, term: Term) -> Numbers:
        if term.op == "not":
            return -self.value(term.args[0])
        join, neutral = (np.minimum, 1.0) if term.op == "and" else (np.maximum, -1.0)
        return reduce(join, map(self.value, term.args), np.array([[neutral]]))

    def _of_a_value(self, term: Term) -> Numbers:
        x = self.value(term.args[0])
        if term.op in MATRIX_PROPERTIES:
            return arrays.matrix_property(term.op, x, self.size(term.args[0]))
        if term.op == "integer":
            return margin(-np.abs(x - np.rint(x)), np.ones((1, 1)), 1)
        return np.asarray(np.isfinite(x).all(axis=tuple(range(-rank(term.args[0]), 0))), dtype=float)

    def _indicator(self, term: Term) -> Numbers:
        truth = self.value(term.args[0])
        return np.where(truth == 0, np.nan, truth > 0)

    def _piecewise(self, term: Term, start: int = 0) -> Numbers:
        if start == len(term.args) - 1:
            return self.value(term.args[-1])
        truth = widened(self.value(term.args[start + 1]), rank(term))
        if (truth > 0).all() or (truth < 0).all():
            return self.value(term.args[start]) if truth.flat[0] > 0 else self._piecewise(term, start + 2)
        return np.where(
            truth > 0, self.value(term.args[start]), np.where(truth < 0, self._piecewise(term, start + 2), np.nan)
        )

    def _integers(self, lower: Numbers, upper: Numbers, endless: int) -> Numbers:
        """All that lie in some example's range. An endless one is cut at that many terms."""
        first, last = np.fmin.reduce(lower, axis=None), np.fmax.reduce(upper, axis=None)
        first, last = -endless if first == -math.inf else first, max(first, 0) + endless if last == math.inf else last
        if not first <= last:
            return self.along(np.zeros(1))
        if max(abs(first), abs(last)) > _LONGEST_RANGE and lower.size == upper.size == 1:
            raise Unsupported
        first = max(first, -self.meanings.reach - _SERIES_TERMS)
        last = last if upper.size == 1 else min(last, max(first, self.meanings.reach) + _SERIES_TERMS)
        return self.along(np.arange(math.ceil(first), max(math.floor(last), math.ceil(first)) + 1, dtype=float))

    def _over_range(self, term: Term) -> Numbers:
        op, axes = term.op, rank(term)
        lower, upper = (arrays.snapped(self.value(end)) for end in term.args[1:])
        k = self._integers(lower, upper, _SERIES_TERMS * self.meanings.fineness)
        neutral = {"sum": 0, "maximum": -np.inf, "minimum": np.inf}.get(
            op, np.eye(self.shape(term.sort)[0]) if axes else 1
        )
        body = self.over(term.args[0], k)
        if INFINITY in (end.sort for end in term.args):
            # Far terms of a series often overflow on the way to a negligible value.
            body = np.where(np.isfinite(body) | widened(np.abs(k) < _SERIES_TERMS / 4, axes), body, neutral)
        terms = np.where(widened((lower <= k) & (k <= upper), axes), body, neutral)
        if op == "product" and axes:
            result = reduce(lambda earlier, later: later @ earlier, terms)
        else:
            result = _JOINS[op].reduce(terms, axis=0)
        if op == "sum" and term.args[2].sort == INFINITY:
            result = np.where(_diverges(terms, widened(k > k[-1] / 2, axes)), np.nan, result)
        is_covered = (lower > upper) | (((lower >= k[0]) | np.isinf(lower)) & ((upper <= k[-1]) | np.isinf(upper)))
        fits = (lower == np.rint(lower)) & (upper == np.rint(upper)) & is_covered
        return np.where(widened(fits, axes) & np.isfinite(result), result, np.nan)

    def _integral(self, term: Term) -> Numbers:
        a, b = map(self.value, term.args[1:])
        x, weights = grids.quadrature(a, b, *map(self.along, grids.unit_rule(self.meanings.fineness)))
        body = self.over(term.args[0], x)
        body = np.where(np.isfinite(body) | widened(np.abs(x) < grids.FAR_OUT, rank(term)), body, 0)
        parts = body * widened(weights, rank(term))
        is_far = widened((np.abs(x) > grids.TAIL) & (np.isinf(a) | np.isinf(b)), rank(term))
        return np.where(_diverges(parts, is_far), np.nan, parts.sum(axis=0))

    def _root(self, term: Term) -> Numbers:
        a, b = map(self.value, term.args[1:])
        for _ in range(grids.ROOT_ROUNDS):
            x = a + (b - a) * self.along(np.linspace(0, 1, grids.ROOT_POINTS + 1))
            x, heights = np.broadcast_arrays(x, self.over(term.args[0], x))
            passed = (heights[1:] * heights[:1] <= 0).argmax(axis=0)[None]
            a, b = (np.take_along_axis(x, passed + side, axis=0)[0] for side in (0, 1))
        return a

    def slopes(self, function: Term, place: Numbers) -> Numbers:
        """The derivative of a `lambda`, or its gradient."""
        if found := _applied_derivative_of(function):
            others = [self.inside(place).value(arg) for arg in found[0].args[:-1]]
            if (known := self.meanings.derivative(found[0].value, found[1], [*others, place], self.depth)) is not None:
                return known
        axes = len(function.value.sort.sizes)
        directions = np.eye(place.shape[-1]) if axes else np.ones(1)
        heights = self.over(function, place + _STEP * self.along(np.concatenate([directions, -directions]), axes))
        rises = (heights[: len(directions)] - heights[len(directions) :]) / (2 * _STEP)
        return np.moveaxis(rises, 0, -1) if axes else np.asarray(rises[0])

    def _derivative(self, term: Term) -> Numbers:
        return self.slopes(term.args[0], self.value(term.args[1]))

    def _limit(self, term: Term) -> Numbers:
        """The value at the nearest point where it does not overflow."""
        place, far = self.value(term.args[1]), self.along(grids.APPROACH)
        heights = self.over(term.args[0], np.where(np.isinf(place), np.sign(place) * far, place + 1 / far))
        return reduce(lambda before, after: np.where(np.isfinite(after), after, before), heights)

    def _ends(self, guard: Term) -> tuple[Numbers, Numbers]:
        ends, frame = ends_of(guard.args[0]), self.inside(np.zeros((1, 1)))
        lower = reduce(np.maximum, (frame.value(end) for end, _ in ends.lower), np.array([[-np.inf]]))
        return lower, reduce(np.minimum, (frame.value(end) for end, _ in ends.upper), np.array([[np.inf]]))

    def points(self, guard: Term, body: Term) -> Numbers:
        """Where to look at a set: its integers, or points on every scale and next to those that the body names."""
        sort, fineness, (lower, upper) = guard.value.sort, self.meanings.fineness, self._ends(guard)
        if ends_of(guard.args[0]).is_integer:
            return self._integers(lower, upper, self.meanings.reach)
        is_nested = self.depth or body.args[0].op == "forall"
        count = grids.FEW_POINTS * min(fineness, 3) if is_nested else grids.MANY_POINTS * fineness
        shape = self.shape(sort)
        spread = (
            self.along(grids.cloud(shape, count), len(shape))
            if shape
            else grids.on_line(lower, upper, self.along(grids.fractions(count)))
        )
        named = [self.value(part) for part in _named_points(body, sort)]
        nudges = self.along(grids.nudges(shape), len(shape))
        blocks = [spread, *(point + nudges for point in named)]
        common = np.broadcast_shapes(*(block.shape[1:] for block in blocks))
        return self._drawn_in(
            guard, np.concatenate([np.broadcast_to(block, (len(block), *common)) for block in blocks])
        )

    def _drawn_in(self, guard: Term, x: Numbers) -> Numbers:
        """The points moved along their rays into the ball, or onto the sphere, if the guard sets one."""
        for test in guard.args[0].args if guard.args[0].op == "and" else guard.args:
            if (
                test.op in ("<=", "==")
                and test.args[0].op in ("norm", "frobenius", "opnorm")
                and _is_own(test.args[0].args[0])
            ):
                length, radius = map(self.inside(x).value, test.args)
                scale = np.where(length > 0, radius / length, 1)
                x = x * widened(scale if test.op == "==" else np.minimum(scale, 1), rank(test.args[0].args[0]))
        return x

    def _for_all(self, term: Term) -> Numbers:
        (guard, body), axes = term.args, len(term.args[0].value.sort.sizes)

        def shortfalls(x: Numbers) -> Numbers:
            margins = self.over(body, x)
            has_overflowed = (margins == 0) & (np.abs(x).max(axis=tuple(range(-axes, 0))) > grids.OVERFLOWING)
            return np.where((self.over(guard, x) > 0) & ~has_overflowed, -margins, -1)

        is_close_look = self.meanings.fineness > 1 and not self.depth and body.args[0].op != "forall"
        return -self._highest(guard, body, shortfalls, grids.zooms(self.shape(guard.value.sort), 1) * is_close_look)

    def _supremum(self, term: Term) -> Numbers:
        (guard, body), side = term.args, 1 if term.op == "sup" else -1

        def heights(x: Numbers) -> Numbers:
            return np.where(self.over(guard, x) > 0, side * self.over(body, x), -np.inf)

        top = self._highest(guard, body, heights, grids.zooms(self.shape(guard.value.sort), self.meanings.fineness))
        return np.where(np.abs(top) < grids.UNBOUNDED, side * top, np.nan)

    def _highest(self, guard: Term, body: Term, heights_at: Callable[[Numbers], Numbers], zooms: int) -> Numbers:
        """The best of many points of a set, and then of ever closer ones round it."""
        shape, x = self.shape(guard.value.sort), self.points(guard, body)
        axes, heights = len(shape), heights_at(x)
        top = np.fmax.reduce(heights, axis=0)
        for zoom in range(0 if ends_of(guard.args[0]).is_integer else zooms):
            heights = np.broadcast_to(heights, np.broadcast_shapes(heights.shape, x.shape[: x.ndim - axes]))
            chosen = widened(np.nan_to_num(heights, nan=-np.inf).argmax(axis=0)[None], axes)
            best = np.take_along_axis(np.broadcast_to(x, heights.shape + shape), chosen, axis=0)
            size = np.abs(best).max(axis=tuple(range(-axes, 0)), keepdims=True) + 1 / 4
            steps = size * grids.zoom_radius(shape, zoom) * self.along(grids.neighbours(shape, zoom), axes)
            heights = heights_at(x := self._drawn_in(guard, best + steps))
            top = np.fmax(top, np.fmax.reduce(heights, axis=0))
        return np.asarray(top)

    def _property(self, term: Term) -> Numbers:
        """At pairs of points. Continuity and smoothness of any order are left to the exact check."""
        op, function = term.op, term.args[0]
        if op in ("continuous", "differentiable"):
            return np.ones((1, 1))
        shape, constant = (
            self.shape(function.value.sort),
            self.value(term.args[-1]) if term.args[1:] else np.zeros((1, 1)),
        )
        u, v = (
            self.along(points, len(shape)) for points in grids.pairs(shape, grids.MANY_POINTS * self.meanings.fineness)
        )
        run = np.sqrt(((u - v) ** 2).sum(axis=tuple(range(-len(shape), 0))))
        if op == "smooth":
            frame = Frame(self.meanings, self.arguments, self.depth + 1, self.bound)
            a, b, axes = frame.slopes(function, u), frame.slopes(function, v), len(shape)
        else:
            a, b, axes = self.over(function, u), self.over(function, v), rank(function.args[0])
        if op in ("smooth", "lipschitz"):
            small, large = np.sqrt(((a - b) ** 2).sum(axis=tuple(range(-axes, 0)))), constant * run
        elif op == "increasing":
            small, large = a, b
        else:
            small, large = 2 * self.over(function, (u + v) / 2) + constant * run**2 / 4, a + b
        return np.asarray(margin(large - small, np.abs(large) + np.abs(small), TIE, _SLOPE_ERROR).min(axis=0))

    def mean(self, value: Numbers, axes: int) -> Numbers:
        if value.shape[-2 - axes] == 1:
            return value
        chances = widened(self.meanings.chances, axes)
        is_lost = (chances == 0) | (
            self.meanings.has_named_laws & (chances < grids.NEGLIGIBLE_CHANCE) & ~np.isfinite(value)
        )
        parts = np.where(is_lost, 0, value * chances)
        total = parts.sum(axis=-2 - axes, keepdims=True)
        if not self.meanings.has_named_laws:
            return np.asarray(total)
        rare = (np.abs(parts) * (chances < grids.NEGLIGIBLE_CHANCE)).sum(axis=-2 - axes, keepdims=True)
        # If the rarest outcomes matter, so may those that were left out.
        return np.where(rare > np.abs(total) / 20 + grids.NEGLIGIBLE_CHANCE**0.5, np.nan, total)

    def _mean(self, term: Term) -> Numbers:
        return self.mean(self.value(term.args[0]), rank(term))

    def _conditional(self, term: Term) -> Numbers:
        """The mean over the outcomes that agree with each one. A new axis, before the outcomes', runs over those."""
        axes, weights = rank(term), self.meanings.chances
        for given in term.args[1:]:
            seen, own = self.value(given), rank(given)
            weights = weights * (equality(np.expand_dims(seen, -2 - own), np.expand_dims(seen, -3 - own), own) > 0)
        weights, body = widened(weights, axes), np.expand_dims(self.value(term.args[0]), -3 - axes)
        totals = weights.sum(axis=-2 - axes)
        return np.asarray(
            np.where(weights > 0, weights * body, 0).sum(axis=-2 - axes) / np.where(totals > 0, totals, 1)
        )

    def _independent(self, term: Term) -> Numbers:
        """Only tests that some bounded functions of them are uncorrelated."""
        found = np.ones((1, 1))
        if term.op == "independent" and len(term.args) > 1:
            waves = [np.sin(self.value(arg) + 1).sum(axis=tuple(range(-rank(arg), 0))) + 2 for arg in term.args]
            apart = reduce(np.multiply, (self.mean(wave, 0) for wave in waves))
            found = equality(self.mean(reduce(np.multiply, waves), 0), apart, 0)
        return found

    def surely(self, condition: Term) -> Numbers:
        """The least margin over the outcomes, for each example."""
        found = self.value(condition)
        return np.asarray((found if len(found) == 1 else np.where(self.meanings.chances > 0, found, 1)).min(axis=0))


@lru_cache(maxsize=4096)
def _applied_derivative_of(function: Term) -> tuple[Term, int] | None:
    """f(..., u) and the order, if the `lambda`'s derivative is one of a named function in its last argument."""
    body = function.args[0]
    if body.op == "diff" and _is_own(body.args[1]) and not body.args[0].loose:
        inner = _applied_derivative_of(body.args[0])
        return inner and (inner[0], inner[1] + 1)
    is_plain = body.op == "apply" and _is_own(body.args[-1]) and not any(map(_is_own, subterms(*body.args[:-1])))
    return (body, 1) if is_plain else None


@lru_cache(maxsize=4096)
def _named_points(body: Term, sort: Sort) -> list[Term]:
    """Variables of the sort that the body compares with its own, where a minimum or a projection may lie."""
    parts = [part for part in subterms(body) if part.op == "var" and part.sort == sort]
    arguments = {arg for part in subterms(body) if part.op == "apply" for arg in part.args}
    return [part for part in parts if sort.sizes or part in arguments][: grids.MOST_NAMED_POINTS]


_METHODS: dict[str, Callable[[Frame, Term], Numbers]] = {
    **dict.fromkeys(RELATIONS, Frame._relation),
    **dict.fromkeys(("and", "or", "not"), Frame._connective),
    **dict.fromkeys(("integer", "real", "finite", *MATRIX_PROPERTIES), Frame._of_a_value),
    **dict.fromkeys(("sum", "product", "maximum", "minimum"), Frame._over_range),
    **dict.fromkeys(("diff", "grad"), Frame._derivative),
    **dict.fromkeys(("limit", "sequence_limit"), Frame._limit),
    **dict.fromkeys(("sup", "inf"), Frame._supremum),
    **dict.fromkeys(("independent", "law"), Frame._independent),
    **dict.fromkeys(FUNCTION_PROPERTIES, Frame._property),
    "indicator": Frame._indicator,
    "piecewise": Frame._piecewise,
    "integral": Frame._integral,
    "rootof": Frame._root,
    "forall": Frame._for_all,
    "E": Frame._mean,
    "conditional": Frame._conditional,
}
