"""A search over GF(2) that gains from sparse rows, as monomials have on inputs with few ones.

Where the label differs from the sum so far, some further column has a 1. So branch on the columns of the sparsest such
row, and look the last few columns up in a table of sums.
"""

from collections.abc import Generator, Iterator
from functools import cached_property
from math import comb

import numpy as np
from numpy.typing import NDArray

from lemmacheck.numerics.templates.fields import subsets_up_to
from lemmacheck.numerics.templates.packing import Bits, Indices, Words, first_ones, packed
from lemmacheck.numerics.templates.search import Step
from lemmacheck.numerics.templates.subset_sums import KeyTable, linear_keys, members, sums

LARGEST_TABLE = 1 << 21
BATCH = 1 << 19  # branches times columns handled at once


class Branching:
    def __init__(self, bits: Bits, columns: list[int], random: np.random.Generator) -> None:
        """`bits` has these columns, and then the label."""
        self._bits, self._columns, self._random = bits, columns, random
        self._tables: dict[int, KeyTable] = {}

    @cached_property
    def _sparsest_first(self) -> tuple[NDArray[np.bool_], Words, Words]:
        """The rows, the packed columns and their keys."""
        bits = self._bits[:, np.argsort(self._bits[:-1].sum(axis=0), kind="stable")]
        return np.ascontiguousarray(bits[:-1].T, np.bool_), packed(bits), linear_keys(bits, self._random)

    def _table(self, tail: int) -> KeyTable:
        """The sums of at most this many columns, smaller subsets first."""
        if tail not in self._tables:
            keys = self._sparsest_first[2][:-1]
            chunks = [chunk for size in range(tail + 1) for _, chunk in sums(keys, size, np.zeros_like(keys[0]))]
            self._tables[tail] = KeyTable(np.concatenate(chunks))
        return self._tables[tail]

    def _completions(self, chosen: list[int], numbers: Indices) -> Iterator[Step]:
        count, words = len(self._columns), self._sparsest_first[1]
        for number in numbers.tolist():
            size = 0
            while number >= comb(count, size):
                number, size = number - comb(count, size), size + 1
            support = sorted({*chosen} ^ {*members(np.array([number]), count, size)[0].tolist()})
            if not np.bitwise_xor.reduce(words[[*support, -1]]).any():
                yield [self._columns[j] for j in support]

    def exhaust(self, terms: int) -> Generator[Step, None, int]:
        rows, words, keys = self._sparsest_first
        count = len(self._columns)
        tail = next(
            n for n in range(min(terms // 3 + 1, terms, count), -1, -1) if subsets_up_to(count, n) <= LARGEST_TABLE
        )
        table, positions, stride = self._table(tail), np.arange(count, dtype=np.int32), 1 + BATCH // count

        def branch(rests: Words, rest_keys: Words, allowed: NDArray[np.bool_], chosen: Indices) -> Iterator[Step]:
            candidates = rows[first_ones(rests)] & allowed
            parents, columns = np.divmod(np.flatnonzero(candidates), count)
            child_keys = rest_keys[parents] ^ keys[columns]
            for child, numbers in table.matches(child_keys):
                yield from self._completions([*chosen[parents[child]].tolist(), int(columns[child])], numbers)
            yield None
            for start in range(0, len(parents), stride) if chosen.shape[1] + 1 + tail < terms else ():
                children = np.arange(start, min(start + stride, len(parents)))
                child_rests = rests[parents[children]] ^ words[columns[children]]
                unfinished = child_rests.any(axis=1)
                children = children[unfinished]
                parent, column = parents[children], columns[children]
                # A branch takes the fit's first column in the row, so the row's earlier ones are out.
                passed = candidates[parent] & (positions <= column[:, None].astype(np.int32))
                longer = np.column_stack([chosen[parent], column])
                yield from branch(child_rests[unfinished], child_keys[children], allowed[parent] ^ passed, longer)

        for _, numbers in table.matches(keys[-1:]):
            yield from self._completions([], numbers)
        if tail < terms and words[-1].any():
            yield from branch(words[-1:], keys[-1:], np.ones((1, count), np.bool_), np.empty((1, 0), np.int64))
        return terms
