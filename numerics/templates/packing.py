"""Columns of bits, packed into 64-bit words."""

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint8]
Words = NDArray[np.uint64]
Indices = NDArray[np.int64]


def packed(bits: Bits) -> Words:
    padded = np.zeros((len(bits), bits.shape[1] // 64 * 64 + 64), np.uint8)
    padded[:, : bits.shape[1]] = bits
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint64)


def unpacked(words: Words) -> Bits:
    return np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little")


def weights(words: Words) -> Indices:
    counts = np.bitwise_count(words)
    totals = np.zeros(len(words), np.int64)
    for place in range(words.shape[1]):  # far quicker than a sum along a short axis
        totals += counts[:, place]
    return totals


def first_ones(words: Words) -> Indices:
    """The first row that holds a 1, in each of these columns. None may be zero."""
    places: Indices = (words != 0).argmax(axis=1)
    word = words[np.arange(len(words)), places]
    rows: Indices = 64 * places + np.bitwise_count(~word & (word - 1))
    return rows
