"""Performance estimation: a semidefinite program finds the worst function of a class, as interpolation data."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations, product
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from lemmacheck.verify.runtime.deadline import off_the_clock
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.search.theories.refute.batches import Batch
from lemmacheck.verify.search.theories.refute.clauses import clauses_of
from lemmacheck.verify.search.theories.refute.climbing import intricacy
from lemmacheck.verify.search.theories.refute.evaluation import Unsupported
from lemmacheck.verify.search.theories.refute.exact import ExactExample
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

_SHAPES, _MOST_BASES = 12, 24
_STEEPEST = 10**4  # the curvature that stands in for a kink
_LARGEST_TRACE, _LARGEST_SHARP_TRACE, _LEAST_ROOM = 4, 100, 1e-9
_FINEST = 2e-12  # the room that the finest rounding needs
_DENOMINATORS = (2, 10, 100, 1000, 10**4, 10**5, 10**6, 10**9, 10**13)


def is_in_scope(*terms: Term) -> bool:
    """Whether it names only numbers, vectors of one named size, sequences of these, and real functions of a vector."""
    symbols, sizes = symbols_of(*terms), sizes_in(*terms)
    spaces = {sort for x in symbols for sort in (x.sort, *x.inputs) if sort.sizes}
    if len(sizes) != 1 or [sort.sizes for sort in spaces] != [(variable(*sizes),)]:
        return False
    return not any(
        x.random or not (set(x.inputs) <= {INTEGER} or (x.inputs == (*spaces,) and x.sort == REAL)) for x in symbols
    )


def bases(givens: Sequence[Term], terms: Sequence[Term], link: int, seed: int) -> Iterator[Example]:
    """Examples of the givens that differ in their real numbers, with the simplest numbers first."""
    symbols = sorted(symbols_of(*givens, *terms), key=lambda symbol: symbol.name)
    reals = [variable(x) for x in symbols if x == Symbol(x.name) and x not in sizes_in(*givens, *terms)]
    found: dict[tuple[float, ...], tuple[float, Batch]] = {}
    for batch in examples(givens, terms, seed, shapes=_SHAPES):
        costs, rows = intricacy(batch.layout.dials, batch.columns).sum(axis=0), [batch.values(x) for x in reals]
        for rank, k in enumerate(costs.argsort()):
            key = tuple(row[k] for row in rows)
            # Equal numbers and zeros often leave no room, as mu = L does.
            cost = rank / len(batch) + len(key) - len(set(key) - {0})
            found.setdefault(key, (cost, Batch(batch.layout, batch.columns[:, k, None])))
    for _, batch in sorted(found.values(), key=lambda pair: pair[0]):
        ways = islice(ExactExample(batch, symbols).examples(link), _MOST_BASES)
        yield max(ways, key=lambda way: sum(each.invariant is not None for each in way.objects))


def estimated(problem: SortedProblem, seed: int, seconds: Callable[[], float]) -> Iterator[Example | None]:
    """For each choice of the real numbers that is tried, an example in which a link fails, or None."""
    for position, link in enumerate(problem.links):
        if link.op in ("<", "<=") and not problem.unknowns and is_in_scope(*problem.givens, link):
            with suppress(Unsupported, Rejected, *OUT_OF_REACH):
                for base in islice(bases(problem.givens, [link], position, seed), _MOST_BASES):
                    found = None
                    with suppress(Unsupported):
                        found = Estimation(problem.givens, [link], base).failing(link, seconds())
                    yield found


class _Solution(NamedTuple):
    gram: Numbers
    values: Numbers
    room: float


def _factor(gram: Numbers) -> Numbers:
    """Vectors with these inner products, as rows, with the most important coordinates first."""
    sizes, directions = np.linalg.eigh(gram)
    return np.asarray(directions * np.sqrt(np.maximum(sizes, 0)))[:, ::-1]


class Estimation:
    """The examples that share their real numbers with `base`, which meets the givens. Raises Unsupported."""

    def __init__(self, givens: Sequence[Term], others: Sequence[Term], base: Example) -> None:
        self._givens = sorted(givens, key=lambda given: any(clause.is_endless for clause in clauses_of(given)))
        self.base, self.symbols = base, sorted(symbols_of(*givens, *others), key=lambda symbol: symbol.name)
        (self.size,) = sizes_in(*givens, *others)
        functions = [x for x in self.symbols if x.inputs and x.inputs[0].sizes]
        self.reading = GramReading(base.scope(SortedProblem((), ())), functions, base.horizon - 1)

    def _curvatures(self, function: Symbol) -> tuple[fmpq, fmpq]:
        has = self.reading.properties[function]
        highest = has.get("smooth", _STEEPEST * (1 + has.get("strongly_convex", fmpq(0))))
        lowest = has.get("strongly_convex", has.get("convex", -highest))
        if lowest >= highest or ("lipschitz" in has and lowest != 0):
            raise Unsupported
        return lowest, highest

    def _conditions(self) -> Iterator[Affine]:
        reading = self.reading
        visits = [(k, visit) for k, visit in enumerate(reading.visits) if k not in reading.repeats]
        yield from reading.nonnegative
        for (i, (f, here)), (j, (other, there)) in permutations(visits, 2):
            if f == other:
                (lowest, highest), run = self._curvatures(f), combined((1, here.place), (-1, there.place))
                turn = combined((1, here.slope), (-1, there.slope), (-lowest, run))
                yield added(
                    (1, {i: fmpq(1), j: fmpq(-1)}),
                    (-1, inner(there.slope, run)),
                    (-lowest / 2, inner(run, run)),
                    (-1 / (2 * (highest - lowest)), inner(turn, turn)),
                )
        for f, visit in reading.visits:
            if (steepest := reading.properties[f].get("lipschitz")) is not None:
                yield added((steepest**2, {None: fmpq(1)}), (-1, inner(visit.slope, visit.slope)))

    def _prepare(self, targets: Sequence[Affine]) -> None:
        """Vectors on which nothing depends, such as a common shift of all the points, are set to zero."""
        for given in self._givens:
            self.reading.assume(given)
        basis = self.reading.solved()
        forms = [*targets, *self._conditions()]
        used = list(dict.fromkeys(x for form in forms for key in form if isinstance(key, tuple) for x in key))
        spanned = matrix_of_rows(used, self.reading.count) * basis
        kept = pivots_of(*spanned.rref())
        if not kept:
            raise Unsupported
        self.basis = basis * matrix_of_rows([frozenset({(k, fmpq(1))}) for k in kept], basis.ncols()).transpose()
        rows = dict(zip(used, np.array(spanned.tolist(), dtype=float)[:, kept], strict=True))
        self.constants, self.weights = np.zeros(len(forms)), np.zeros((len(forms), len(self.reading.visits)))
        self.grams = np.zeros((len(forms), len(kept), len(kept)))
        for k, form in enumerate(forms):
            for key, weight in form.items():
                if isinstance(key, tuple):
                    self.grams[k] += float(weight) * np.outer(rows[key[0]], rows[key[1]])
                elif key is None:
                    self.constants[k] = float(weight)
                else:
                    self.weights[k, self.reading.repeats.get(key, key)] += float(weight)

    def _solve(self, shares: Numbers, largest_trace: float, seconds: float, ignored: int = 0) -> _Solution | None:
        """Makes t largest, where each form but the first few is at least its share of t."""
        with off_the_clock():
            from lemmacheck.verify.search.theories.refute.conic import largest_room
        grams, weights, constants, shares = (
            part[ignored:] for part in (self.grams, self.weights, self.constants, shares)
        )
        if (found := largest_room(grams, weights, constants, shares, largest_trace, seconds)) is None:
            return None
        vectors = _factor(found[0])
        return _Solution(vectors @ vectors.T, *found[1:])

    def _heights(self, gram: Numbers, values: Numbers) -> Numbers:
        return np.asarray(self.constants + self.weights @ values + np.tensordot(self.grams, gram))

    def _rounded(self, gram: Numbers, values: Numbers, floors: Numbers) -> Example | None:
        """In as few dimensions and digits as keep the forms above their floors."""
        factor = _factor(gram)
        for size, denominator in product(range(1, len(gram) + 1), _DENOMINATORS):
            # Turned so that the first vector lies along the first axis, the second in the first plane, and so on.
            turned = np.linalg.qr(factor[:, :size].T).R.T
            vectors, heights = (np.rint(x * denominator) for x in (turned, values))
            if (self._heights(vectors @ vectors.T / denominator**2, heights / denominator) > floors).all():
                exact = fmpq_mat(vectors.astype(np.int64).tolist()) / denominator
                return self._example(exact, [fmpq(int(height), denominator) for height in heights])
        return None

    def _example(self, free: fmpq_mat, values: Sequence[fmpq]) -> Example:
        reading, vectors = self.reading, self.basis * free

        def entries(vector: Combination) -> Entries:
            return tuple(map(number, (matrix_of_rows([vector], reading.count) * vectors).entries()))

        objects = [Concrete(variable(self.size), (number(free.ncols()),))]
        objects += (each for each in self.base.objects if self._keeps(each.symbol))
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

    def _keeps(self, symbol: Symbol) -> bool:
        return symbol != self.size and not any(sort.sizes for sort in (symbol.sort, *symbol.inputs))

    def failing(self, link: Term, seconds: float) -> Example | None:
        """One in which the inequality is false."""
        self._prepare(self.reading.gaps(*link.args[::-1]))
        ones = np.ones(len(self.constants))
        reach = _LARGEST_TRACE * len(self.grams[0]) * max(1, np.abs(self.constants).max())
        if (found := self._solve(ones, reach, seconds)) is None or found.room < _LEAST_ROOM:
            return None
        return self._rounded(found.gram, found.values, ones * found.room / 8)

    def worst(self, at_zero: Term, at_one: Term, side: int, seconds: float) -> Example | None:
        """One that asks most of a constant. The link is linear in that, and is given with 0 and with 1 for it."""
        targets, others = (self.reading.gaps(*link.args[::-1]) for link in (at_zero, at_one))
        slope = added((side, targets[0]), (-side, others[0]))
        # The constant's factor is scaled to 1, which loses nothing if the givens are homogeneous.
        scaling = [
            added((sign, slope), (-sign, {None: fmpq(1)})) for sign in ([-side] if slope.keys() - {None} else [])
        ]
        self._prepare([*targets, *scaling])
        is_target = np.arange(len(self.constants)) < len(targets)
        if (edge := self._solve(is_target * 1.0, _LARGEST_SHARP_TRACE, seconds)) is None:
            return None
        # Rounding would break the inequalities that are tight, so a little of a solution with room in all is mixed in.
        inside = self._solve(~is_target * 1.0, 2 * np.trace(edge.gram) + 1, seconds, ignored=len(targets))
        if inside is None or inside.room < _LEAST_ROOM:
            return None
        tight, roomy = (self._heights(*each[:2])[~is_target] for each in (edge, inside))
        share = ((_FINEST - tight) / (roomy - tight))[tight < _FINEST].max(initial=0)
        gram, values = (a + share * (b - a) for a, b in zip(edge[:2], inside[:2], strict=True))
        reached = self._heights(gram, values)[is_target].min()
        return self._rounded(gram, values, is_target * (reached - _FINEST))
