"""Exclusive-or sums over all subsets of one size, and the subsets that reach a given sum.

Subsets are numbered in colexicographic order, in which those of the first n items come first. A table of sums for n
items therefore starts with the table for every smaller n.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from math import comb

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
Indices = NDArray[np.int64]

CHUNK = 1 << 16  # sums handled at once; they stay in the cache
LARGEST_TABLE = 1 << 22
NUMBER_BITS = 24  # a key leaves these low bits clear, for the number of a subset in the table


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
    table = np.concatenate([chunk for _, chunk in sums(keys[: items - upper], lower, target)])
    shift = 64 - min(len(table).bit_length() + 5, 26)
    present = np.zeros(1 << (64 - shift), np.bool_)
    present[(table >> shift).view(np.int64)] = True
    table |= np.arange(len(table), dtype=np.uint64)
    table.sort()

    # The upper members are counted from the end, so the largest of them in that order is the least in ours.
    for first, chunk in sums(keys[lower:][::-1], upper, np.zeros_like(target)):
        hits = np.flatnonzero(present.take((chunk >> shift).view(np.int64)))
        hits = hits[np.argsort(chunk[hits])]
        least = items - 1 - _largest_member(first + hits, items, upper)
        starts = np.searchsorted(table, chunk[hits])
        stops = np.searchsorted(table, chunk[hits] | _binomials(items, lower)[least].view(np.uint64))
        ends = np.cumsum(stops - starts)
        total = int(ends[-1]) if len(ends) else 0
        for begin in range(0, total, CHUNK):
            pairs: Indices = np.arange(begin, min(begin + CHUNK, total))
            hit = np.searchsorted(ends, pairs, side="right")
            numbers = table.take(pairs + (stops - ends)[hit]).view(np.int64) & ((1 << NUMBER_BITS) - 1)
            yield np.hstack([members(numbers, items, lower), items - 1 - members(first + hits[hit], items, upper)])
        yield np.empty((0, size), np.int64)
