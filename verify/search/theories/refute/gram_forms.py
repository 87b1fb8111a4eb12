"""Reads a claim about one function on R^d, at fixed scalars, as inequalities that are linear in inner products."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from lemmacheck.verify.search.theories.refute.clauses import clauses_of
from lemmacheck.verify.search.theories.refute.evaluation import Unsupported, ends_of
from lemmacheck.verify.search.theories.refute.templates import centre_in
from lemmacheck.verify.trusted.terms import logic
from lemmacheck.verify.trusted.theories.instances.conditions import ExampleScope
from lemmacheck.verify.trusted.theories.instances.values import settled
from lemmacheck.verify.trusted.written.binding import as_lambda, at
from lemmacheck.verify.trusted.written.operations import FUNCTION_PROPERTIES
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, TWO, Symbol, Term, number, subterms

Combination = frozenset[tuple[int, fmpq]]  # of vectors, by their numbers
# A weight for the constant 1 (None), for the function's value at a point, and for an inner product of two vectors.
Affine = Mapping[int | tuple[Combination, Combination] | None, fmpq]
_MOST_POINTS, _LONGEST_RANGE = 40, 60


class Visit(NamedTuple):
    """A point at which the claim looks at the function."""

    place: Combination
    slope: Combination


def combined(*parts: tuple[fmpq | int, Combination]) -> Combination:
    weights: dict[int, fmpq] = {}
    for factor, vector in parts:
        for k, weight in vector:
            weights[k] = weights.get(k, 0) + factor * weight
    return frozenset(item for item in weights.items() if item[1] != 0)


def added(*parts: tuple[fmpq | int, Affine]) -> Affine:
    weights: dict[int | tuple[Combination, Combination] | None, fmpq] = {}
    for factor, form in parts:
        for key, weight in form.items():
            weights[key] = weights.get(key, 0) + factor * weight
    return {key: weight for key, weight in weights.items() if weight != 0}


def inner(a: Combination, b: Combination) -> Affine:
    return {(a, b): fmpq(1)}


class GramReading:
    """`home` is an example of the givens, from which the real numbers and sequences are kept. Raises Unsupported."""

    def __init__(self, home: ExampleScope, functions: Sequence[Symbol], horizon: int) -> None:
        self.home, self.functions, self.horizon = home, functions, horizon
        self.vectors: dict[tuple[Symbol, tuple[int, ...]], Combination] = {}
        self.visits: list[tuple[Symbol, Visit]] = []
        self.repeats: dict[int, int] = {}  # the visits to a point that was visited before
        self.count = 0
        self.zeros: list[Combination] = []
        self.nonnegative: list[Affine] = []
        self.properties: dict[Symbol, dict[str, fmpq]] = {f: {} for f in functions}

    def _new(self) -> Combination:
        self.count += 1
        return frozenset({(self.count - 1, fmpq(1))})

    def _is_fixed(self, term: Term) -> bool:
        return not any(x.sort.sizes or x in self.functions for x in term.free)

    def _rational(self, term: Term) -> fmpq:
        if not self._is_fixed(term) or (value := settled(self.home.number(term))).op != "num":
            raise Unsupported
        found: fmpq = value.value
        return found

    def _visit(self, function: Symbol, point: Term) -> int:
        place = self.vector(point)
        known = (k for k, (f, visit) in enumerate(self.visits) if f == function and visit.place == place)
        if (found := next(known, None)) is not None:
            return found
        if len(self.visits) > _MOST_POINTS:
            raise Unsupported
        self.visits.append((function, Visit(place, self._new())))
        return len(self.visits) - 1

    def _function_of(self, function: Term) -> Symbol:
        if (found := next((f for f in self.functions if as_lambda(f) is function), None)) is None:
            raise Unsupported
        return found

    def _terms(self, term: Term) -> list[Term]:
        first, last = (int(self._rational(end)) for end in term.args[1:])
        if last - first > _LONGEST_RANGE:
            raise Unsupported
        return [at(term.args[0], number(k)) for k in range(first, last + 1)]

    def _parts(self, term: Term) -> list[tuple[fmpq | int, Term]]:
        """Of a term that is a linear combination."""
        moving = [arg for arg in term.args if not self._is_fixed(arg)]
        match term.op:
            case "add" | "sum":
                return [(1, part) for part in (term.args if term.op == "add" else self._terms(term))]
            case "neg":
                return [(-1, term.args[0])]
            case "div" if (divisor := self._rational(term.args[1])) != 0:
                return [(1 / divisor, term.args[0])]
            case "mul" if len(moving) == 1:
                factors = (self._rational(arg) for arg in term.args if arg is not moving[0])
                return [(reduce(fmpq.__mul__, factors), moving[0])]
        raise Unsupported

    def vector(self, term: Term) -> Combination:
        if term.op == "zero":
            return frozenset()
        if term.op == "grad":
            return self.visits[self._visit(self._function_of(term.args[0]), term.args[1])][1].slope
        if term.op in ("var", "apply") and set(term.value.inputs) <= {INTEGER}:
            key = (term.value, tuple(int(self._rational(arg)) for arg in term.args))
            return self.vectors.get(key) or self.vectors.setdefault(key, self._new())
        return combined(*((factor, self.vector(part)) for factor, part in self._parts(term)))

    def _square(self, term: Term) -> Affine:
        """Of a constant that is not negative, or such a multiple of a length."""
        if term.op == "norm" and term.args[1] is TWO:
            return inner(*[self.vector(term.args[0])] * 2)
        parts = [(self._rational(term), None)] if self._is_fixed(term) else self._parts(term)
        if len(parts) != 1 or parts[0][0] < 0:
            raise Unsupported
        factor, rest = parts[0]
        return added((factor**2, {None: fmpq(1)} if rest is None else self._square(rest)))

    def real(self, term: Term) -> Affine:
        if self._is_fixed(term):
            return {None: self._rational(term)}
        if term.op == "apply" and term.value in self.functions:
            return {self._visit(term.value, term.args[0]): fmpq(1)}
        if term.op == "dot":
            return inner(*map(self.vector, term.args))
        if term.op == "pow" and term.args[1] is TWO:
            return self._square(term.args[0])
        return added(*((factor, self.real(part)) for factor, part in self._parts(term)))

    def gaps(self, small: Term, large: Term) -> list[Affine]:
        """Forms that are all positive exactly if the first term is below the second."""
        if large.op in ("min", "minimum") and not self._is_fixed(large):
            parts = large.args if large.op == "min" else self._terms(large)
            return [gap for part in parts for gap in self.gaps(small, part)]
        if small.op in ("max", "maximum") and not self._is_fixed(small):
            parts = small.args if small.op == "max" else self._terms(small)
            return [gap for part in parts for gap in self.gaps(part, large)]
        try:
            return [added((1, self.real(large)), (-1, self.real(small)))]
        except Unsupported:
            return [added((1, self._square(large)), (-1, self._square(small)))]

    def _instances(self, given: Term) -> Iterator[Term]:
        guard, body = given.args
        lower, upper, is_integer = ends_of(guard.args[0])
        if not is_integer:
            raise Unsupported
        first, stop = -1, self.horizon
        if lower and upper:
            first, stop = int(self._rational(lower[0][0]).ceil()), int(self._rational(upper[0][0]).floor()) + 1
            if stop - first > _LONGEST_RANGE:
                raise Unsupported
        places = map(number, range(first, stop))
        found = (at(body, k) for k in places if self.home.holds(at(guard, k)) is logic.TRUE)
        if upper:
            return found
        # A recurrence goes on by itself after the last term that matters.
        last = max((k for _, key in self.vectors for k in key), default=0)
        return (each for each in found if all(self._rational(k) <= last for k in _indices_in(each)))

    def assume(self, given: Term) -> None:
        op, args = given.op, given.args
        if self._is_fixed(given) or op in ("real", "finite"):
            return
        if op == "forall" and (centre := centre_in(next(clauses_of(given)))) and centre[0]:
            self.zeros.append(self.visits[self._visit(centre[0], centre[1])][1].slope)
        elif op in ("and", "forall"):
            for part in args if op == "and" else self._instances(given):
                self.assume(part)
        elif op in FUNCTION_PROPERTIES:
            self.properties[self._function_of(args[0])][op] = self._rational(args[1]) if args[1:] else fmpq(0)
        elif op == "==" and args[0].sort != REAL:
            self.zeros.append(combined((1, self.vector(args[0])), (-1, self.vector(args[1]))))
        elif op in ("<", "<="):
            self.nonnegative += self.gaps(*args)
        else:
            raise Unsupported

    def solved(self) -> fmpq_mat:
        """Each vector, as a row, in terms of those that the equations leave free. Equal points are merged."""
        basis, first = self._eliminated(), dict[tuple[object, ...], int]()
        places = matrix_of_rows([visit.place for _, visit in self.visits], self.count) * basis
        for k, ((function, visit), row) in enumerate(zip(self.visits, places.tolist(), strict=True)):
            if (same := first.setdefault((function, *row), k)) != k and self.repeats.get(k) != same:
                self.repeats[k] = same
                self.zeros.append(combined((1, visit.slope), (-1, self.visits[same][1].slope)))
                return self.solved()
        return basis

    def _eliminated(self) -> fmpq_mat:
        """Gradients and the last terms of sequences stay, so that a small error at the end is no difference of large
        vectors."""
        named = sorted(self.vectors, key=lambda name: (not name[1], name[1]))
        order = matrix_of_rows([*map(self.vectors.__getitem__, named), *(x.slope for _, x in self.visits)], self.count)
        reduced, rank = (matrix_of_rows(self.zeros, self.count) * order.transpose()).rref()
        pivots = pivots_of(reduced, rank)
        free = [k for k in range(self.count) if k not in pivots]
        rows = {k: [-reduced[row, j] for j in free] for row, k in enumerate(pivots)}
        entries = (rows[k] if k in rows else [int(j == k) for j in free] for k in range(self.count))
        return order.transpose() * fmpq_mat(self.count, len(free), [entry for row in entries for entry in row])


def _indices_in(term: Term) -> list[Term]:
    uses = (part for part in subterms(term) if part.op == "apply" and part.value.inputs == (INTEGER,))
    return [use.args[0] for use in uses if not use.loose]


def matrix_of_rows(vectors: Sequence[Combination], width: int) -> fmpq_mat:
    matrix = fmpq_mat(len(vectors), width)
    for row, vector in enumerate(vectors):
        for k, weight in vector:
            matrix[row, k] = weight
    return matrix


def pivots_of(reduced: fmpq_mat, rank: int) -> list[int]:
    return [next(k for k in range(reduced.ncols()) if reduced[row, k] != 0) for row in range(rank)]
