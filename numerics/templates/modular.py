"""Elimination modulo a prime, which spares most exact work over the rationals.

A minor that is not zero modulo the prime is not zero. Nothing is ever concluded from one that is.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Residues = NDArray[np.int64]

PRIME = 2**31 - 1  # a difference of two products fits in 64 bits
BATCH = 1 << 17  # residues handled at once


def _reduced(values: Residues) -> Residues:
    values -= values // PRIME * PRIME  # numpy vectorises this division, and not the remainder
    return values


def mixed(columns: Residues, rows: int, random: np.random.Generator) -> Residues:
    """Random combinations of the rows, after which independent columns rarely need a row exchange."""
    height = columns.shape[1]
    return _reduced(columns @ random.integers(2**31 // height, size=(height, rows)))


def _eliminate(matrices: Residues, count: int) -> tuple[Residues, NDArray[np.bool_]]:
    """Removes each matrix's first columns and rows, and says whether a pivot was zero."""
    stalled = np.zeros(len(matrices), np.bool_)
    for _ in range(count):
        pivots = matrices[:, :1, :1]
        stalled |= pivots[:, 0, 0] == 0
        matrices = _reduced(matrices[:, 1:, 1:] * pivots - matrices[:, 1:, :1] * matrices[:, :1, 1:])
    return matrices, stalled


def doubtful_unions(head: Residues, groups: Residues, taken: int) -> Iterator[Residues]:
    """Batches of choices of `taken` groups of columns. Any other choice, with `head`, is independent.

    Choices that start alike share the elimination of what they have in common.
    """
    count, size, _ = groups.shape
    rows = len(head) + taken * size

    def extend(rests: Residues, chosen: Residues, doubted: NDArray[np.bool_]) -> Iterator[Residues]:
        """`rests` holds, for each choice so far, the groups after its last one. That of an empty choice is -1."""
        missing = taken + 1 - chosen.shape[1]
        nexts, parents = np.nonzero(np.arange(count - missing + 1)[:, None] > chosen[:, -1])
        start = 0
        while start < len(nexts):
            width = count - int(nexts[start]) if missing > 1 else 1
            part = slice(start, start + 1 + BATCH // (width * rests[0, 0].size))
            group, parent, start = nexts[part], parents[part], part.stop
            # Places past the last group are filled with copies, which no choice reaches.
            places = np.minimum((group - chosen[parent, -1] - 1)[:, None] + np.arange(width), rests.shape[1] - 1)
            rest, stalled = _eliminate(rests[parent[:, None], places].reshape(len(group), width * size, -1), size)
            stalled |= doubted[parent]
            if missing == 1:
                yield np.column_stack([chosen[parent[stalled], 1:], group[stalled]])
            else:
                yield np.empty((0, taken), np.int64)
                longer = np.column_stack([chosen[parent], group])
                yield from extend(rest.reshape(len(group), width - 1, size, -1), longer, stalled)

    rest, stalled = _eliminate(np.vstack([head, *groups])[None, :, :rows], len(head))
    return extend(rest.reshape(1, count, size, -1), np.array([[-1]]), stalled)


def likely_supports(columns: Residues, label: Residues, random: np.random.Generator) -> Iterator[list[int] | None]:
    """Information-set decoding: a random walk over bases, trying each further column with each basis."""
    tableau, basis = np.vstack([columns, label]), np.full(len(label), -1)
    while True:
        for column in random.permutation(len(columns)).tolist():
            rows = np.flatnonzero(tableau[column])
            if not len(rows) or column in basis:
                continue
            unused = rows[basis[rows] < 0]
            row = int(unused[0] if len(unused) else random.choice(rows))
            scaled = _reduced(tableau[:, row] * pow(int(tableau[column, row]), -1, PRIME))
            tableau = _reduced(tableau - np.outer(scaled, tableau[column]))
            tableau[:, row], basis[row] = scaled, column
            yield None if len(unused) else _best_neighbour(tableau, basis)
        yield _best_neighbour(tableau, basis)


def _best_neighbour(tableau: Residues, basis: Residues) -> list[int] | None:
    """A column that enters clears every row in which it has one same ratio to the label."""
    used = np.flatnonzero(tableau[-1])
    if not len(used) or (basis[used] < 0).any():
        return None
    inverses = np.array([pow(value, -1, PRIME) for value in tableau[-1, used].tolist()])
    ratios = _reduced(tableau[:-1, used] * inverses)
    ordered, places = np.sort(ratios, axis=1), np.arange(len(used))
    run_starts = np.maximum.accumulate(places * (np.diff(ordered, axis=1, prepend=-1) != 0), axis=1)
    cleared = (places - run_starts + 1) * (ordered != 0)
    gains = cleared.max(axis=1) - np.count_nonzero(tableau[:-1], axis=1) + np.count_nonzero(ratios, axis=1)
    column = int(gains.argmax())
    stays = (tableau[column] != 0) | (tableau[-1] != 0)
    stays[used[ratios[column] == ordered[column, cleared[column].argmax()]]] = False
    return [column, *basis[stays & (basis >= 0)].tolist()]
