"""Exclusive-or sums over all subsets of one size, and the subsets that reach a given sum.

Subsets are numbered in colexicographic order, in which those of the first n items come first. A table of sums for n
items therefore starts with the table for every smaller n.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from math import comb

import numpy as np

from lemmacheck.numerics.templates.packing import Bits, Indices, Words

CHUNK = 1 << 16  # sums handled at once; they stay in the cache
LARGEST_TABLE = 1 << 22
KEY_BITS = 40
_PLACE_BITS = 24  # a key leaves these low bits clear, for its place in a table


def linear_keys(bits: Bits, random: np.random.Generator) -> Words:
    """A hash of each column under which sums go to sums. It can add false matches, but never lose one."""
    hashes = random.integers(1 << KEY_BITS, size=bits.shape[1], dtype=np.uint64) << (64 - KEY_BITS)
    keys: Words = np.bitwise_xor.reduce(np.broadcast_to(hashes, bits.shape), axis=1, where=bits.view(np.bool_))
    return keys


class KeyTable:
    """Keys sorted with their places, behind a filter that turns most absent keys away without a search."""

    def __init__(self, keys: Words) -> None:
        self._shift = 64 - min(len(keys).bit_length() + 5, 26)
        self._present = np.zeros(1 << (64 - self._shift), np.bool_)
        self._present[(keys >> self._shift).view(np.int64)] = True
        self._entries = np.sort(keys | np.arange(len(keys), dtype=np.uint64))

    def possible(self, keys: Words) -> Indices:
        """Positions that include all those of keys in the table, in the order that is quickest to look up."""
        hits = np.flatnonzero(self._present.take((keys >> self._shift).view(np.int64)))
        return hits[np.argsort(keys[hits])]

    def spans(self, keys: Words, limits: Indices) -> tuple[Indices, Indices]:
        """Where each key's entries start and stop, among those whose place is below its limit."""
        return self._entries.searchsorted(keys), self._entries.searchsorted(keys | limits.view(np.uint64))

    def places(self, entries: Indices) -> Indices:
        return self._entries[entries].view(np.int64) & ((1 << _PLACE_BITS) - 1)

    def matches(self, keys: Words) -> Iterator[tuple[int, Indices]]:
        """The position of each key that is in the table, and its places there."""
        hits = self.possible(keys)
        starts, stops = self.spans(keys[hits], np.array([len(self._entries)]))
        for found in np.flatnonzero(starts < stops):
            yield int(hits[found]), self.places(np.arange(starts[found], stops[found]))


@lru_cache(maxsize=256)
def _binomials(items: int, size: int) -> Indices:
    # No search gets as far as the cap.
    return np.array([min(comb(n, size), 1 << 62) for n in range(items + 1)], np.int64)


def _largest_member(numbers: Indices, items: int, size: int) -> Indices:
    return np.searchsorted(_binomials(items, size), numbers, side="right") - 1


def members(numbers: Indices, items: int, size: int) -> Indices:
    """A row for each subset."""
    subsets = np.empty((len(numbers), size), np.int64)
    for place in range(size, 0, -1):
        subsets[:, place - 1] = _largest_member(numbers, items, place)
        numbers = numbers - _binomials(items, place)[subsets[:, place - 1]]
    return subsets


def sums(values: Words, size: int, offset: Words) -> Iterator[tuple[int, Words]]:
    """`offset` plus the sum of each subset, in chunks, each with the number of its first subset."""
    # A table holds the subsets of its level among as many items as one chunk allows.
    tables, reach = [np.zeros((1, *values.shape[1:]), np.uint64), values], [len(values), len(values)]
    for level in range(2, size + 1):
        reach.append(bisect_right(_binomials(len(values), level), CHUNK) - 1)
        tables.append(np.concatenate([tables[-1][: comb(top, level - 1)] ^ values[top] for top in range(reach[level])]))

    def walk(items: int, level: int, first: int, partial: Words) -> Iterator[tuple[int, Words]]:
        yield first, tables[level][: comb(min(items, reach[level]), level)] ^ partial
        for top in range(reach[level], items):
            yield from walk(top, level - 1, first + comb(top, level), partial ^ values[top])

    return walk(len(values), size, 0, offset)


def reaching(keys: Words, size: int, target: Words) -> Iterator[Indices]:
    """Every subset of two or more keys whose sum is `target`, once, by meeting in the middle.

    A subset's lower members are looked up in a sorted table, and its upper members are streamed. An empty batch is
    yielded after each chunk, so that the caller can stop in time.
    """
    items = len(keys)
    lower = next(n for n in range(size // 2, 0, -1) if n == 1 or comb(items - size + n, n) <= LARGEST_TABLE)
    upper = size - lower
    table = KeyTable(np.concatenate([chunk for _, chunk in sums(keys[: items - upper], lower, target)]))

    # The upper members are counted from the end, so the largest of them in that order is the least in ours.
    for first, chunk in sums(keys[lower:][::-1], upper, np.zeros_like(target)):
        hits = table.possible(chunk)
        least = items - 1 - _largest_member(first + hits, items, upper)
        starts, stops = table.spans(chunk[hits], _binomials(items, lower)[least])
        ends = np.cumsum(stops - starts)
        total = int(ends[-1]) if len(ends) else 0
        for begin in range(0, total, CHUNK):
            pairs: Indices = np.arange(begin, min(begin + CHUNK, total))
            hit = np.searchsorted(ends, pairs, side="right")
            numbers = table.places(pairs + (stops - ends)[hit])
            yield np.hstack([members(numbers, items, lower), items - 1 - members(first + hits[hit], items, upper)])
        yield np.empty((0, size), np.int64)
