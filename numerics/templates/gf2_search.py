"""The fewest columns that add up to a label over GF(2), which is syndrome decoding.

After elimination, any choice of free columns extends to exactly one fit: the pivot columns where their sum differs
from the label. A fit of k terms with p free columns differs in k - p rows, so of any k - p + 1 disjoint blocks of
rows it matches one exactly. Meeting in the middle on each block finds it, however dense the columns are.
"""

from collections.abc import Generator, Iterator
from copy import deepcopy
from math import comb

import numpy as np

from lemmacheck.numerics.templates import subset_sums
from lemmacheck.numerics.templates.gf2_branching import Branching
from lemmacheck.numerics.templates.packing import Bits, Indices, packed, unpacked, weights
from lemmacheck.numerics.templates.search import Step, Support
from lemmacheck.numerics.templates.subset_sums import linear_keys, members, reaching, sums

_MATCH_COST = 16  # of checking one member of a match, against listing one sum
_SWAPS_PER_GUESS = 24
_DEEPEST_BRANCH = 48  # each level holds a batch in memory


class _Tableau:
    """Packed columns, with the label last, in terms of the pivot columns."""

    def __init__(self, bits: Bits, columns: list[int]) -> None:
        self.words, self.free = packed(bits), np.array(columns, np.int64)
        self.pivots = np.full(bits.shape[1], -1, np.int64)  # -1 stands for a row's unit vector
        open_rows = packed(np.ones_like(bits[:1]))[0]
        for position in range(len(columns)):
            if (rows := self.words[position] & open_rows).any():
                row = int(unpacked(rows).argmax())
                self.swap(position, row)
                open_rows[row // 64] ^= np.uint64(1 << row % 64)
        self.spans_label = not (self.words[-1] & open_rows).any()
        rows, kept = np.flatnonzero(self.pivots >= 0), np.flatnonzero(self.free >= 0)
        self.words = packed(unpacked(self.words[[*kept, -1]])[:, rows])
        self.pivots, self.free = self.pivots[rows], self.free[kept]

    def swap(self, position: int, row: int) -> None:
        """A free column that has a 1 in this row changes places with the row's pivot."""
        word, bit = row // 64, np.uint64(1 << row % 64)
        change = self.words[position].copy()
        change[word] ^= bit
        affected = np.flatnonzero(self.words[:, word] & bit)
        self.words[affected[affected != position]] ^= change
        self.free[position], self.pivots[row] = self.pivots[row], self.free[position]

    def support(self, subset: Indices) -> Support:
        rest = np.bitwise_xor.reduce(self.words[[*subset, -1]])
        return [*self.free[subset].tolist(), *self.pivots[np.flatnonzero(unpacked(rest))].tolist()]

    def lightest_of_all(self, size: int) -> Iterator[Step]:
        """The best fit of each chunk of those with this many free columns."""
        for first, chunk in sums(self.words[:-1], size, self.words[-1]):
            number = first + weights(chunk).argmin(axis=0, keepdims=True)
            yield self.support(members(number, len(self.free), size)[0])

    def lightest_matching(self, size: int, block: Indices, random: np.random.Generator) -> Iterator[Step]:
        """The same, among fits that use no pivot of these rows."""
        keys = linear_keys(unpacked(self.words)[:, block], random)
        for subsets in reaching(keys[:-1], size, keys[-1]):
            rests = self.words[-1]
            for member in subsets.T:
                rests = rests ^ self.words.take(member, axis=0)
            yield self.support(subsets[weights(rests).argmin()]) if len(subsets) else None


class Gf2Search:
    def __init__(self, columns: Bits, label: Bits, seed: int) -> None:
        distinct: dict[bytes, int] = {}
        for position in np.flatnonzero(columns.any(axis=1)).tolist():
            distinct.setdefault(np.packbits(columns[position]).tobytes(), position)
        self.columns = list(distinct.values())
        self._random = np.random.default_rng(seed)
        bits = np.vstack([columns[self.columns], label])
        self._tableau, self.branching = _Tableau(bits, self.columns), Branching(bits, self.columns, self._random)
        self._unlisted = list(range(1, len(self._tableau.free) + 1))  # sizes not yet gone through in full
        self.first_fit = self._tableau.support(np.empty(0, np.int64)) if self._tableau.spans_label else None

    def exhaust(self, terms: int) -> Generator[Step, None, int]:
        """Each method is complete, and either may be the quicker by far, so they take turns until one ends."""
        if terms > _DEEPEST_BRANCH:
            return (yield from self.exhaust_by_blocks(terms))
        methods = self.exhaust_by_blocks(terms), self.branching.exhaust(terms)
        try:
            while True:
                yield next(methods[0])
                yield next(methods[1])
        except StopIteration as finished:
            return int(finished.value)

    def exhaust_by_blocks(self, terms: int) -> Generator[Step, None, int]:
        tableau, rows = self._tableau, len(self._tableau.pivots)
        for size in [size for size in self._unlisted if size <= terms]:
            blocks = terms - size + 1
            few = size == 1 or comb(len(tableau.free), size) <= subset_sums.CHUNK
            if few or blocks * size * _MATCH_COST >= 1 << rows // blocks:
                yield from tableau.lightest_of_all(size)
                self._unlisted.remove(size)
            else:
                for block in np.array_split(self._random.permutation(rows), blocks):
                    yield from tableau.lightest_matching(size, block, self._random)
        return max(terms, self._unlisted[0] - 1 if self._unlisted else rows)

    def guess(self) -> Iterator[Step]:
        """Information-set decoding: Stern's test, along a random walk over the choices of pivots."""
        tableau, random = deepcopy(self._tableau), self._random
        free, rows = len(tableau.free), len(tableau.pivots)
        sizes = [size for size in (2, 3, 4) if size <= free and comb(free, (size + 1) // 2) <= subset_sums.CHUNK]
        while True:
            for position in random.integers(free, size=_SWAPS_PER_GUESS).tolist() if free else ():
                ones = np.flatnonzero(unpacked(tableau.words[position]))
                tableau.swap(position, int(ones[random.integers(len(ones))]))
            for size in range(min(free, 1) + 1):
                yield from tableau.lightest_of_all(size)
            for size in sizes:
                # Enough rows to leave a few thousand matches.
                block = random.permutation(rows)[: (comb(free, size) >> 12).bit_length()]
                yield from tableau.lightest_matching(size, block, random)
