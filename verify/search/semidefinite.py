"""Exact solutions of linear equations in positive semidefinite matrices, from Clarabel's approximate ones.

A tight inequality forces the matrices to be singular, and rounding would then spoil them. So their null spaces are read
off the approximate solution as rational subspaces and removed, until what is left is well inside the cone.
"""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from math import sqrt
from typing import Any, NamedTuple

import clarabel
import numpy as np
from flint import fmpq, fmpq_mat
from scipy import linalg, sparse

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.runtime.deadline import Deadline

Column = Mapping[Hashable, fmpq]  # what one unknown contributes to each equation
Vector = dict[int, fmpq]  # by position, without its zeros
Squares = list[tuple[fmpq, Vector]]  # the matrix that is the sum of weight * v * v^T

_MOST_REDUCTIONS = 6
_STANDARD_ERROR = 2
_NEGLIGIBLE = 2e-7  # an eigenvalue, as a share of the largest, that is taken for zero
_DENOMINATORS = (12, 100, 1000)  # tried in turn for a null space; the more, the closer a fraction has to be
_ROUNDINGS = (12, 720, 720 * 2**14, 720 * 2**28)  # common denominators for a solution, coarse ones for short proofs


class GramBlock(NamedTuple):
    """An unknown positive semidefinite matrix. `entries[i, j]`, for i <= j, is what Q[i, j] and Q[j, i] each add."""

    size: int
    entries: Mapping[tuple[int, int], Column]


class ExactSolution(NamedTuple):
    blocks: list[Squares]
    free: list[fmpq]


def _pairs(size: int) -> list[tuple[int, int]]:
    """In the order that Clarabel keeps a triangle in."""
    return [(i, j) for j in range(size) for i in range(j + 1)]


def _columns(block: GramBlock, face: Sequence[Vector]) -> Iterator[Column]:
    """For the matrices whose range lies in the span of the vectors."""
    for i, j in _pairs(len(face)):
        column: dict[Hashable, fmpq] = {}
        for a, left in face[i].items():
            for b, right in face[j].items():
                for row, value in block.entries.get((min(a, b), max(a, b)), {}).items():
                    column[row] = column.get(row, fmpq(0)) + value * left * right * (1 if i == j else 2)
        yield {row: value for row, value in column.items() if value}


@contextmanager
def _muted() -> Iterator[None]:
    """Rust reports a panic on the process's standard error, even if the panic is then caught."""
    with ExitStack() as undoing:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            undoing.callback(os.close, saved := os.dup(_STANDARD_ERROR))
            undoing.callback(os.dup2, saved, _STANDARD_ERROR)
            os.dup2(nowhere.fileno(), _STANDARD_ERROR)
        yield


def conic_solution(costs: Floats, matrix: Any, right: Floats, cones: list[Any], seconds: float) -> Floats | None:
    """The cheapest x for which right - matrix*x lies in the cones, as nearly as Clarabel finds it in that time."""
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.time_limit, settings.max_threads = False, max(seconds, 1e-3), 1
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-11
    no_squares = sparse.csc_matrix((len(costs),) * 2)
    try:
        with _muted():
            solution = clarabel.DefaultSolver(no_squares, costs, matrix.tocsc(), right, cones, settings).solve()
    except BaseException as error:
        # A numerical breakdown comes as a panic of Rust's, which is no Exception and cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        return None
    values = np.array(solution.x)
    return values if np.isfinite(values).all() and "Infeasible" not in str(solution.status) else None


class _Equations:
    def __init__(self, columns: list[Column], wanted: Column, sizes: list[int]) -> None:
        names = dict.fromkeys(row for column in (wanted, *columns) for row in column)
        rows = {row: k for k, row in enumerate(names)}
        self.sizes, self.shape = sizes, (len(rows), len(columns))
        self.entries = [(rows[row], k, value) for k, column in enumerate(columns) for row, value in column.items()]
        self.wanted = [wanted.get(row, fmpq(0)) for row in rows]

    def approximate(self, seconds: float) -> Floats | None:
        """With no objective, an interior-point method ends at a solution of the greatest rank."""
        if not self.entries:
            return None
        rows, columns, weights = zip(*self.entries, strict=True)
        matrix = sparse.csr_matrix((list(map(float, weights)), (rows, columns)), shape=self.shape)
        scales = [1 if i == j else sqrt(2) for size in self.sizes for i, j in _pairs(size)]
        inside = sparse.diags([-np.array(scales, dtype=float)], [0], shape=(len(scales), self.shape[1]))
        cones = [clarabel.ZeroConeT(self.shape[0])]
        cones += [clarabel.PSDTriangleConeT(n) if n > 1 else clarabel.NonnegativeConeT(1) for n in self.sizes if n]
        right = np.concatenate([list(map(float, self.wanted)), np.zeros(len(scales))])
        values = conic_solution(np.zeros(self.shape[1]), sparse.vstack([matrix, inside]), right, cones, seconds)
        return values if values is not None and np.abs(matrix @ values - right[: self.shape[0]]).max() < 1e-6 else None

    def matrices(self, values: Floats) -> Iterator[Floats]:
        numbers = iter(values)
        for size in self.sizes:
            matrix = np.zeros((size, size))
            for i, j in _pairs(size):
                matrix[i, j] = matrix[j, i] = next(numbers)
            yield matrix

    def exact_solutions(self, values: Floats) -> Iterator[list[fmpq]]:
        """Rounded ever more finely, and then corrected in as few unknowns as there are independent equations."""
        dense = np.zeros(self.shape)
        for row, column, value in self.entries:
            dense[row, column] = float(value)
        triangle, order = linalg.qr(dense, mode="r", pivoting=True)
        heights = np.abs(np.diag(triangle))
        pivots = {int(column): k for k, column in enumerate(order[: int((heights > 1e-10 * heights[0]).sum())])}
        for denominator in _ROUNDINGS:
            rounded = [fmpq(round(value * denominator), denominator) for value in values]
            system, missing = fmpq_mat(self.shape[0], len(pivots) + 1), list(self.wanted)
            for row, column, value in self.entries:
                missing[row] -= value * rounded[column]
                if column in pivots:
                    system[row, pivots[column]] = value
            for row, value in enumerate(missing):
                system[row, len(pivots)] = value
            reduced, rank = system.rref()
            if rank > len(pivots):
                return
            for column, k in pivots.items():
                rounded[column] += reduced[k, len(pivots)]
            yield rounded


def _combination(weights: Mapping[int, fmpq], vectors: Sequence[Vector]) -> Vector:
    result: Vector = {}
    for k, weight in weights.items():
        for position, value in vectors[k].items():
            result[position] = result.get(position, fmpq(0)) + weight * value
    return {position: value for position, value in result.items() if value}


def _as_squares(numbers: Iterator[fmpq], face: Sequence[Vector]) -> Squares | None:
    """By completing squares. None unless the matrix is positive semidefinite."""
    upper, squares = {pair: next(numbers) for pair in _pairs(len(face))}, []
    for k in range(len(face)):
        pivot, row = upper[k, k], {j: upper[k, j] for j in range(k + 1, len(face)) if upper[k, j]}
        if pivot < 0 or (row and not pivot):
            return None
        for i, j in ((i, j) for i in row for j in row if i <= j):
            upper[i, j] -= row[i] * row[j] / pivot
        if pivot:
            squares.append((pivot, _combination({k: fmpq(1)} | {j: value / pivot for j, value in row.items()}, face)))
    return squares


def _fraction(value: float) -> fmpq:
    for limit in _DENOMINATORS:
        near = Fraction(value).limit_denominator(limit)
        if abs(near - value) < 0.03 / limit**1.5:
            break
    return fmpq(near.numerator, near.denominator)


def _range_of(matrix: Floats, floor: float, face: Sequence[Vector]) -> list[Vector]:
    """A rational basis, in echelon form, for the span of the eigenvectors whose values are above the floor."""
    values, vectors = np.linalg.eigh(matrix)
    kept = vectors[:, values > floor].T
    if len(kept) in (0, len(face)):
        return list(face[: len(kept)])
    pivots = linalg.qr(kept, mode="r", pivoting=True)[1][: len(kept)]
    echelon = np.linalg.solve(kept[:, pivots], kept)
    return [_combination(dict(enumerate(map(_fraction, row))), face) for row in echelon.tolist()]


def solve_exactly(
    blocks: Sequence[GramBlock], free: Sequence[Column], wanted: Column, deadline: Deadline
) -> ExactSolution | None:
    """Matrices, and unknowns of either sign, whose contributions add up to `wanted`. None if none were found."""
    faces = [[{k: fmpq(1)} for k in range(block.size)] for block in blocks]
    for _ in range(_MOST_REDUCTIONS):
        deadline.check()
        columns = [column for block, face in zip(blocks, faces, strict=True) for column in _columns(block, face)]
        equations = _Equations([*columns, *free], wanted, list(map(len, faces)))
        if (values := equations.approximate(deadline.left)) is None:
            return None
        floor, matrices = _NEGLIGIBLE * np.abs(values[: len(columns)]).max(), equations.matrices(values)
        smaller = [_range_of(matrix, floor, face) for matrix, face in zip(matrices, faces, strict=True)]
        if smaller != faces:
            faces = smaller
            continue
        for exact in map(iter, equations.exact_solutions(values)):
            deadline.check()
            squares = [_as_squares(exact, face) for face in faces]
            if None not in squares:
                return ExactSolution([found or [] for found in squares], list(exact))
        return None
    return None
