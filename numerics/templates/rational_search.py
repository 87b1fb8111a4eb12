"""The fewest columns that span a label over the rationals.

Deal the columns into groups. Any k of them lie in the union of k groups, and if that union and the label are
independent, one elimination rules out all its subsets. Most unions are ruled out modulo a prime; each of the others is
a smaller problem of the same kind, and starts with an exact elimination.
"""

from collections.abc import Generator, Iterator
from math import comb, gcd, lcm
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz_mat, nmod_mat

from lemmacheck.numerics.templates import modular
from lemmacheck.numerics.templates.fields import Elements, pivots_of
from lemmacheck.numerics.templates.search import Step, Support


class _Solved(NamedTuple):
    """Columns that span the label."""

    fit: Support
    forced: list[int]  # in every fit
    optional: list[int]
    rank: int

    @property
    def room(self) -> int:
        """The most optional columns that a better fit can have."""
        return len(self.fit) - 1 - len(self.forced)


def _primitive(column: Elements) -> tuple[int, ...]:
    """The same for all of a column's multiples but zero."""
    denominator = lcm(*(int(value.denominator) for value in column))
    whole = [int(value * denominator) for value in column]
    divisor = gcd(*whole) * next((1 if value > 0 else -1 for value in whole if value), 0) or 1
    return tuple(value // divisor for value in whole)


def _read_off(reduced: Any, rank: int, columns: list[int]) -> _Solved | None:
    """From the reduced row echelon form of the columns and the label."""
    pivots, label = pivots_of(reduced, rank), len(columns)
    if label in pivots:
        return None
    free = sorted(set(range(label)) - set(pivots))
    rows = [row for row in range(rank) if reduced[row, label] != 0]
    forced = [columns[pivots[row]] for row in rows if all(reduced[row, j] == 0 for j in free)]
    return _Solved([columns[pivots[row]] for row in rows], forced, sorted(set(columns) - set(forced)), rank)


def _cheapest_cover(solved: _Solved, terms: int) -> tuple[int, int]:
    """A size of group, and at least `terms` groups to take, that leave the fewest unions too small to span all."""
    spare = solved.rank - 1 - len(solved.forced)
    plans = [(size, taken) for size in range(1, spare // terms + 1) for taken in (terms, spare // size)]
    return min(plans, key=lambda plan: comb(-(-len(solved.optional) // plan[0]), plan[1]))


class RationalSearch:
    def __init__(self, columns: Elements, label: Elements, seed: int) -> None:
        self._whole = [*map(_primitive, columns), _primitive(label)]
        distinct: dict[tuple[int, ...], int] = {}
        for position, column in enumerate(self._whole[:-1]):
            distinct.setdefault(column, position)
        self.columns = [position for column, position in distinct.items() if any(column)]
        self._random = np.random.default_rng(seed)
        residues = np.array([[value % modular.PRIME for value in column] for column in self._whole], np.int64)
        self._all = self._solve_quickly(residues) or self._solve(self.columns)
        self.first_fit = self._all.fit if self._all else None
        self._fewest = len(self.first_fit or ())
        self._residues = modular.mixed(residues, self._all.rank if self._all else 0, self._random)

    def _solve(self, columns: list[int]) -> _Solved | None:
        reduced, _, rank = fmpz_mat([list(self._whole[j]) for j in (*columns, -1)]).transpose().rref()
        return _read_off(reduced, rank, columns)

    def _solve_quickly(self, residues: modular.Residues) -> _Solved | None:
        """Exact work on one likely fit only. Naming no column as forced, or too low a rank, can only cost time."""
        likely = _read_off(*nmod_mat(residues[[*self.columns, -1]].T.tolist(), modular.PRIME).rref(), self.columns)
        if likely is None or likely.forced or (exact := self._solve(likely.fit)) is None:
            return None
        return likely._replace(fit=exact.fit)

    def _found(self, solved: _Solved) -> Support:
        self._fewest = min(self._fewest, len(solved.fit))
        return solved.fit

    def _search(self, solved: _Solved, size: int, taken: int, terms: int) -> Iterator[Step]:
        """Looks for fits of at most `terms` columns within unions of `taken` groups."""
        count = -(-len(solved.optional) // size)
        groups = self._random.integers(modular.PRIME, size=(count * size, self._residues.shape[1]))
        groups[: len(solved.optional)] = self._residues[solved.optional]  # the rest pads the last group
        head = self._residues[[*solved.forced, -1]]
        for batch in modular.doubtful_unions(head, groups.reshape(count, size, -1), taken):
            yield None
            for union in batch.tolist():
                columns = [j for group in union for j in solved.optional[group * size : (group + 1) * size]]
                part = self._solve(solved.forced + columns)
                yield self._found(part) if part else None
                # The forced columns alone fit only if they are the fit that elimination gave.
                if part and (wanted := min(terms, self._fewest - 1) - len(part.forced)) > 0:
                    yield from self._search(part, *_cheapest_cover(part, wanted), terms)

    def exhaust(self, terms: int) -> Generator[Step, None, int]:
        solved = self._all
        if solved is None or solved.room < 1:
            return max(terms, self._fewest)
        size, taken = _cheapest_cover(solved, min(max(terms - len(solved.forced), 1), solved.room))
        covered = max(terms, len(solved.forced) + taken)
        yield from self._search(solved, size, taken, covered)
        return covered

    def guess(self) -> Iterator[Step]:
        for likely in modular.likely_supports(self._residues[self.columns], self._residues[-1], self._random):
            promising = likely is not None and len(likely) < self._fewest
            solved = self._solve(sorted({self.columns[j] for j in likely or ()})) if promising else None
            yield self._found(solved) if solved else None
