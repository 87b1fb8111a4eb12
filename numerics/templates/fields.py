"""GF(2) and the rationals: their arrays, their matrices and their monomials."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, nmod_mat
from numpy.typing import NDArray

from lemmacheck.numerics.templates.sample import Exact, LabelledSample, SampleError

Monomial = tuple[int, ...]  # its variables in order, each as often as its power; the length is its rank
Elements = NDArray[Any]  # bytes over GF(2), and `fmpq` objects over the rationals


class Field(StrEnum):
    GF2 = "gf2"
    RATIONAL = "rational"

    def array(self, rows: Sequence[Sequence[Exact]]) -> Elements:
        if self is Field.RATIONAL:
            return np.array([[fmpq(value.numerator, value.denominator) for value in row] for row in rows], object)
        if any(value not in (0, 1) for row in rows for value in row):
            raise SampleError("GF(2) has only the values 0 and 1")
        return np.array(rows, np.uint8)

    def table(self, sample: LabelledSample) -> Elements:
        """A row for each pair, with the label last."""
        rows = [(*point, label) for point, label in zip(sample.inputs, sample.labels, strict=True)]
        try:
            return self.array(rows)
        except SampleError as error:
            row, name, value = next(
                (row, name, value)
                for row, values in zip(sample.rows, rows, strict=True)
                for name, value in zip(sample.names, values, strict=True)
                if value not in (0, 1)
            )
            raise SampleError(f"row {row}, column {name}: the value is {value}, but {error}") from None

    def echelon(self, columns: Elements) -> tuple[Any, list[int]]:
        """The reduced row echelon form of the matrix with these columns, and its pivot columns."""
        rows = columns.T.tolist()
        reduced, rank = (nmod_mat(rows, 2) if self is Field.GF2 else fmpq_mat(rows)).rref()
        return reduced, pivots_of(reduced, rank)

    def monomials(self, variables: int, rank: int) -> Iterator[Monomial]:
        """Those of at most this rank, lowest first. Over GF(2), x*x is x."""
        choose = combinations if self is Field.GF2 else combinations_with_replacement
        for degree in range((min(rank, variables) if self is Field.GF2 else rank) + 1):
            yield from choose(range(variables), degree)

    def count_monomials(self, variables: int, rank: int) -> int:
        return subsets_up_to(variables, rank) if self is Field.GF2 else comb(variables + rank, rank)


def subsets_up_to(items: int, size: int) -> int:
    total = term = 1
    for taken in range(min(size, items)):
        term = term * (items - taken) // (taken + 1)
        total += term
    return total


def pivots_of(reduced: Any, rank: int) -> list[int]:
    columns = iter(range(reduced.ncols()))
    return [next(column for column in columns if reduced[row, column] != 0) for row in range(rank)]


def evaluate(monomials: Sequence[Monomial], table: Elements) -> Elements:
    """Each monomial's column of values on the table's rows. Here and below, `columns[j]` is column j."""
    variables = np.ascontiguousarray(table.T)
    columns = np.empty((len(monomials), len(table)), table.dtype)
    for position, monomial in enumerate(monomials):
        columns[position] = variables[list(monomial)].prod(axis=0, dtype=table.dtype, initial=table[0, 0] ** 0)
    return columns
