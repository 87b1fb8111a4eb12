"""Performance estimation: a semidefinite program finds the worst function of a class, as interpolation data."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations

import numpy as np
from flint import fmpq, fmpq_mat

from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.search.central_path import GramForms
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.search.theories.refute.batches import Batch
from lemmacheck.verify.search.theories.refute.clauses import clauses_of
from lemmacheck.verify.search.theories.refute.climbing import intricacy
from lemmacheck.verify.search.theories.refute.evaluation import Unsupported
from lemmacheck.verify.search.theories.refute.exact import ExactExample
from lemmacheck.verify.search.theories.refute.extremal import Configuration, at_their_highest, with_room
from lemmacheck.verify.search.theories.refute.gram_forms import (
    Affine,
    Combination,
    GramReading,
    added,
    combined,
    inner,
    matrix_of_rows,
    pivots_of,
)
from lemmacheck.verify.search.theories.refute.plan import applied
from lemmacheck.verify.search.theories.refute.screening import examples
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.instances.data import Concrete, Entries, Interpolant
from lemmacheck.verify.trusted.theories.instances.example import OUT_OF_REACH, Example
from lemmacheck.verify.trusted.theories.problem import SortedProblem, sizes_in
from lemmacheck.verify.trusted.written.operations import zero_of
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, Symbol, Term, number, symbols_of, variable

_SHAPES, _FEW_SHAPES, _MOST_BASES, _MOST_HUBS = 12, 2, 24, 3
_STEEP, _STEEPEST = 10**4, 10**9  # the curvature that stands in for a kink, in a counterexample and in a worst case
_DENOMINATORS = (2, 10, 100, 1000, 10**4, 10**5, 10**6, 10**9, 10**12, 10**15, 10**18, 10**24)


def is_in_scope(*terms: Term) -> bool:
    """Whether it names only numbers, vectors of one named size, sequences of these, and real functions of a vector."""
    symbols, sizes = symbols_of(*terms), sizes_in(*terms)
    spaces = {sort for x in symbols for sort in (x.sort, *x.inputs) if sort.sizes}
    if len(sizes) != 1 or [sort.sizes for sort in spaces] != [(variable(*sizes),)]:
        return False
    return not any(
        x.random or not (set(x.inputs) <= {INTEGER} or (x.inputs == (*spaces,) and x.sort == REAL)) for x in symbols
    )


def _is_estimated(symbol: Symbol) -> bool:
    return any(sort.sizes for sort in (symbol.sort, *symbol.inputs))


def _is_endless(given: Term) -> bool:
    return any(clause.is_endless for clause in clauses_of(given))


def bases(givens: Sequence[Term], terms: Sequence[Term], link: int, seed: int) -> Iterator[Example]:
    """Examples of the givens that differ in their real numbers, with the simplest numbers first."""
    symbols = sorted(symbols_of(*givens, *terms), key=lambda symbol: symbol.name)
    reals = [variable(x) for x in symbols if x == Symbol(x.name) and x not in sizes_in(*givens, *terms)]
    if all(x in sizes_in(*givens, *terms) or _is_estimated(x) for x in symbols) and not any(map(_is_endless, givens)):
        yield Example((), link=link)
        return
    found: dict[tuple[float, ...], tuple[float, Batch]] = {}
    for batch in examples(givens, terms, seed, shapes=_SHAPES if reals else _FEW_SHAPES):
        costs, rows = intricacy(batch.layout.dials, batch.columns).sum(axis=0), [batch.values(x) for x in reals]
        for rank, k in enumerate(costs.argsort()):
            key = tuple(row[k] for row in rows)
            # Equal numbers and zeros often leave no room, as mu = L does.
            cost = rank / len(batch) + len(key) - len(set(key) - {0})
            found.setdefault(key, (cost, Batch(batch.layout, batch.columns[:, k, None])))
    for _, batch in sorted(found.values(), key=lambda pair: pair[0]):
        ways = islice(ExactExample(batch, symbols).examples(link), _MOST_BASES)
        yield max(ways, key=lambda way: sum(each.invariant is not None for each in way.objects))


def estimated(problem: SortedProblem, seed: int, deadline: Callable[[], Deadline]) -> Iterator[Example | None]:
    """For each choice of the real numbers that is tried, an example in which a link fails, or None."""
    for position, link in enumerate(problem.links):
        if link.op in ("<", "<=") and not problem.unknowns and is_in_scope(*problem.givens, link):
            with suppress(Unsupported, Rejected, *OUT_OF_REACH):
                for base in islice(bases(problem.givens, [link], position, seed), _MOST_BASES):
                    found = None
                    with suppress(Unsupported):
                        found = Estimation(problem.givens, [link], base).failing(link, deadline())
                    yield found


class Estimation:
    """The examples that share their real numbers with `base`, which meets the givens. Raises Unsupported."""

    def __init__(self, givens: Sequence[Term], others: Sequence[Term], base: Example) -> None:
        self._givens = sorted(givens, key=_is_endless)
        self.base, self.symbols = base, sorted(symbols_of(*givens, *others), key=lambda symbol: symbol.name)
        self._kink = _STEEP
        (self.size,) = sizes_in(*givens, *others)
        functions = [x for x in self.symbols if x.inputs and x.inputs[0].sizes]
        self.reading = GramReading(base.scope(SortedProblem((), ())), functions, base.horizon - 1)

    def _curvatures(self, function: Symbol) -> tuple[fmpq, fmpq]:
        has = self.reading.properties[function]
        highest = has.get("smooth", self._kink * (1 + has.get("strongly_convex", fmpq(0))))
        lowest = has.get("strongly_convex", has.get("convex", -highest))
        if lowest >= highest or ("lipschitz" in has and lowest != 0):
            raise Unsupported
        return lowest, highest

    def _prepare(self, targets: Sequence[Affine]) -> GramForms:
        """The targets, the givens and the interpolation inequalities, in the vectors that the equations leave free.
        Those on which nothing depends, such as a common shift of all the points, are set to zero."""
        reading = self.reading
        for given in self._givens:
            reading.assume(given)
        basis = reading.solved()
        visits = {k: visit for k, visit in enumerate(reading.visits) if k not in reading.repeats}
        stated = [*targets, *reading.nonnegative]
        for f, visit in visits.values():
            if (steepest := reading.properties[f].get("lipschitz")) is not None:
                stated.append(added((steepest**2, {None: fmpq(1)}), (-1, inner(visit.slope, visit.slope))))
        used = [x for form in stated for key in form if isinstance(key, tuple) for x in key]
        for f in reading.functions:
            own = [visit for x, visit in visits.values() if x == f]
            used += (x for visit in own for x in (combined((1, visit.place), (-1, own[0].place)), visit.slope))
        if not (kept := pivots_of(*(matrix_of_rows(used, reading.count) * basis).rref())):
            raise Unsupported
        self.basis = basis * matrix_of_rows([frozenset({(k, fmpq(1))}) for k in kept], basis.ncols()).transpose()
        parts = [self._stated(stated), *(self._interpolation(f) for f in reading.functions)]
        return GramForms(*map(np.concatenate, zip(*parts, strict=True)))

    def _rows(self, vectors: Sequence[Combination]) -> Numbers:
        exact = matrix_of_rows(vectors, self.reading.count) * self.basis
        return np.array(exact.entries(), dtype=float).reshape(-1, self.basis.ncols())

    def _stated(self, forms: Sequence[Affine]) -> GramForms:
        count, size = len(forms), self.basis.ncols()
        found = GramForms(np.zeros((count, size, size)), np.zeros((count, len(self.reading.visits))), np.zeros(count))
        for k, form in enumerate(forms):
            for key, weight in form.items():
                if isinstance(key, tuple):
                    found.grams[k] += float(weight) * np.outer(*self._rows(key))
                elif key is None:
                    found.constants[k] = float(weight)
                else:
                    found.weights[k, self.reading.repeats.get(key, key)] += float(weight)
        return found

    def _pairs(self, function: Symbol) -> list[tuple[int, int]]:
        own = (k for k, (f, _) in enumerate(self.reading.visits) if f == function and k not in self.reading.repeats)
        return list(permutations(own, 2))

    def _interpolation(self, function: Symbol) -> GramForms:
        """The inequality for each ordered pair of the function's points."""
        visits, (here, there) = self.reading.visits, np.array(self._pairs(function), dtype=int).reshape(-1, 2).T
        lowest, highest = map(float, self._curvatures(function))
        places, slopes = self._rows([x.place for _, x in visits]), self._rows([x.slope for _, x in visits])
        run, values = places[here] - places[there], np.eye(len(visits))
        turn = slopes[here] - slopes[there] - lowest * run
        grams = (slopes[there] + lowest / 2 * run)[:, :, None] * run[:, None]
        grams += turn[:, :, None] * turn[:, None] / (2 * (highest - lowest))
        return GramForms(-grams, values[here] - values[there], np.zeros(len(here)))

    def _rounded(self, forms: GramForms, candidates: Iterable[Configuration]) -> Example | None:
        """The first that stays above its floors when it is rounded, with as few digits as will do."""
        for vectors, values, floors in candidates:
            # Turned so that the first vector lies along the first axis, the second in the first plane, and so on.
            turned = np.linalg.qr(vectors.T).R.T
            for denominator in _DENOMINATORS:
                entries, heights = (np.rint(x * float(denominator)) for x in (turned, values))
                rounded = Configuration(entries / float(denominator), heights / float(denominator), floors)
                if rounded.room(forms, 0).min() > 0 and rounded.room(forms).min() > 0:
                    exact = fmpq_mat([[*map(int, row)] for row in entries]) / denominator
                    return self._example(exact, [fmpq(int(height), denominator) for height in heights])
        return None

    def _example(self, free: fmpq_mat, values: Sequence[fmpq]) -> Example:
        reading, vectors = self.reading, self.basis * free

        def entries(vector: Combination) -> Entries:
            return tuple(map(number, (matrix_of_rows([vector], reading.count) * vectors).entries()))

        objects = [Concrete(variable(self.size), (number(free.ncols()),))]
        objects += (each for each in self.base.objects if not _is_estimated(each.symbol) and each.symbol != self.size)
        for symbol in (x for x in self.symbols if x.sort.sizes):
            table = {
                key: entries(vector)
                for (x, key), vector in sorted(reading.vectors.items(), key=lambda item: item[0][1])
                if x == symbol
            }
            head = applied(symbol, (Symbol(f"k{j or ''}'") for j in range(len(symbol.inputs))))
            plain = Concrete(head, table.pop((), (zero_of(symbol.sort),)))
            rule = next((each for each in self.base.objects if each.symbol == symbol and each.invariant), plain)
            objects.append(rule._replace(table=tuple(table.items())))
        interpolants = []
        for f in reading.functions:
            own = (
                (visit, values[k]) for k, (x, visit) in enumerate(reading.visits) if x == f and k not in reading.repeats
            )
            points = tuple((entries(visit.place), number(value), entries(visit.slope)) for visit, value in own)
            lowest, highest = map(number, self._curvatures(f))
            interpolants.append(Interpolant(applied(f, [Symbol("u", f.inputs[0])]), lowest, highest, points))
        horizon = max(self.base.horizon, *(abs(k) + 1 for _, key in reading.vectors for k in key), 0)
        return Example(tuple(objects), (), (), self.base.link, horizon, tuple(interpolants))

    def failing(self, link: Term, deadline: Deadline) -> Example | None:
        """One in which the inequality is false."""
        forms = self._prepare(self.reading.gaps(*link.args[::-1]))
        return self._rounded(forms, with_room(forms, deadline))

    def worst(self, at_zero: Term, at_one: Term, side: int, deadline: Deadline) -> Example | None:
        """One that asks most of a constant. The link is linear in that, and is given with 0 and with 1 for it."""
        targets, others = (self.reading.gaps(*link.args[::-1]) for link in (at_zero, at_one))
        slope = added((side, targets[0]), (-side, others[0]))
        # The constant's factor is scaled to 1, which loses nothing if the givens are homogeneous.
        scaling = [
            added((sign, slope), (-sign, {None: fmpq(1)})) for sign in ([-side] if slope.keys() - {None} else [])
        ]
        named, self._kink = len(self.reading.visits), _STEEPEST
        forms = self._prepare([*targets, *scaling])
        return self._rounded(
            forms, at_their_highest(forms, len(targets), self._likely(len(forms.constants), named), deadline)
        )

    def _likely(self, count: int, named: int) -> Numbers:
        """For each form, whether it is likely to matter. Most proofs compare a point only with the next one, with a
        minimum, and with the first visits, which the link names."""
        slopes = self._rows([visit.slope for _, visit in self.reading.visits])
        hubs = {*range(named if named <= _MOST_HUBS else 0), *np.flatnonzero(~slopes.any(axis=1))}
        near = [abs(i - j) == 1 or i in hubs or j in hubs for f in self.reading.functions for i, j in self._pairs(f)]
        return np.array([True] * (count - len(near)) + near)
