"""Follows the central path of a dense semidefinite program, by Mehrotra's method in the scaling of Nesterov and Todd.

A general solver returns a point on the boundary, which misses its constraints by its tolerance. A point of the path has
room in every inequality on both sides, in proportion to that inequality's own scale, so it survives rounding.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.runtime.deadline import Deadline, off_the_clock

_MOST_STEPS, _REFINEMENTS, _BLOCK = 70, 3, 32
_TO_THE_EDGE, _SHORTEST_STEP = 0.95, 1e-3  # shares of the step that would leave the cone, and of a whole step
_HELD_BACK = 0.1  # the share of the gap that a step leaves, so that the equations are met before the edge is reached
_INDEPENDENT = 1e-11  # the least share of a column's square that the others may not span
_TRUSTED_PIVOT = 1e-12  # below this share of its diagonal, a Cholesky factor has lost too many digits


class GramForms(NamedTuple):
    """Affine forms in a symmetric matrix and some values. The first axis runs over the forms."""

    grams: Floats
    weights: Floats
    constants: Floats

    def at(self, gram: Floats, values: Floats) -> Floats:
        return np.asarray(self.constants + self.weights @ values + np.tensordot(self.grams, gram))

    def noise(self, gram: Floats, values: Floats) -> Floats:
        """About as much as floating point may be off in `at`."""
        return np.asarray(GramForms(*map(np.abs, self)).at(np.abs(gram), np.abs(values)) * np.finfo(float).eps)

    def units(self) -> tuple[Floats, Floats]:
        """For each vector and each value, that in which the entries of every form are most alike in size. They are
        fitted to the entries' logarithms by least squares, so the units that a claim is written in do not matter."""
        size, (i, j) = self.grams.shape[1], np.triu_indices(self.grams.shape[1])
        entries = np.abs(np.column_stack([(self.grams + self.grams.mT)[:, i, j] / 2, self.weights, self.constants]))
        axes = np.eye(size + self.weights.shape[1])
        powers = np.vstack([axes[i] + axes[j], axes[size:], 0 * axes[:1]])
        is_present = 1.0 * (entries > 0)
        logs = np.log(np.where(is_present, entries, 1))
        totals = is_present @ powers
        means = totals / np.maximum(is_present.sum(axis=1, keepdims=True), 1)
        normal = powers.T * is_present.sum(axis=0) @ powers - totals.T @ means
        right = logs.sum(axis=1) @ means - logs.sum(axis=0) @ powers
        found = 2 ** np.rint(np.linalg.lstsq(normal, right, rcond=_INDEPENDENT)[0] / np.log(2))
        return found[:size], found[size:]

    def in_units(self, vectors: Floats, values: Floats) -> "GramForms":
        return GramForms(self.grams * np.outer(vectors, vectors), self.weights * values, self.constants)

    def lengths(self) -> Floats:
        """Of each form without its constant, or 1 if that is all it has."""
        found = np.hypot(np.linalg.norm(self.grams, axis=(1, 2)), np.linalg.norm(self.weights, axis=1))
        return np.where(found > 0, found, 1)


class PathPoint(NamedTuple):
    """Early ones meet neither side's equations."""

    root: Floats  # of the matrix
    values: Floats
    multipliers: Floats  # positive, one for each constraint
    gap: float  # between the two sides' objectives, once the equations are met
    objective: float
    excess: float  # what the objective may owe to constraints that are not yet met

    @property
    def gram(self) -> Floats:
        return self.root @ self.root.T


class _Direction(NamedTuple):
    """The matrices are in the path's frame."""

    gram: Floats
    rooms: Floats
    values: Floats
    squares: Floats
    multipliers: Floats


def _longest(diagonal: Floats, change: Floats, positive: Floats, drift: Floats) -> float:
    """The step at which the diagonal matrix or one of the numbers leaves its cone."""
    roots = np.sqrt(diagonal)
    least = np.append(np.linalg.eigvalsh(change / roots / roots[:, None]), drift / positive).min(initial=0)
    return -1 / float(least) if least < 0 else np.inf


def _solver(rows: Floats, diagonal: Floats) -> Callable[[Floats], Floats]:
    """Of the equations whose matrix is rows.T @ rows plus that diagonal of zeros and ones."""
    with off_the_clock():
        from scipy.linalg import lapack
    square = rows.T @ rows + np.diag(diagonal)
    factor, failure = lapack.dpotrf(square.T)
    if failure or (factor.diagonal() ** 2 < _TRUSTED_PIVOT * square.diagonal()).any():
        factor = lapack.dtpqrt(0, min(len(diagonal), _BLOCK), np.diag(diagonal), rows)[0]
    return lambda right: lapack.dpotrs(factor, right)[0]


class _Path:
    """In its frame, the matrix and the dual's sum of squares are both the diagonal matrix of `sizes`."""

    def __init__(self, forms: GramForms) -> None:
        self._forms, size = forms, forms.grams.shape[1]
        self.frame, self.sizes, self.values = np.eye(size), np.ones(size), np.zeros(forms.weights.shape[1])
        self.rooms = np.maximum(forms.constants[1:], 1)
        self.multipliers = 1 / self.rooms
        self._longest_steps = np.zeros(2)  # after a whole one, that side meets its equations
        # A symmetric matrix is packed as its upper triangle, with factors that keep its length.
        i, j = np.triu_indices(size)
        self._triangle, self._factors = i * size + j, np.where(i == j, 1, np.sqrt(2))
        self._places = np.zeros((size, size), dtype=int)
        self._places[i, j] = self._places[j, i] = range(len(i))
        self._is_entry = np.concatenate([np.ones(len(i)), 0 * self.values])

    @property
    def gap(self) -> float:
        return float(self.sizes @ self.sizes + self.rooms @ self.multipliers)

    def _packed(self, matrices: Floats, values: Floats) -> Floats:
        entries = matrices.reshape(*matrices.shape[:-2], len(self.sizes) ** 2).take(self._triangle, axis=-1)
        return np.concatenate([entries * self._factors, values], axis=-1)

    def advance(self) -> float:
        """Returns the longer of the two sides' steps."""
        forms, frame, sizes, rooms, multipliers = self._forms, self.frame, self.sizes, self.rooms, self.multipliers
        packed, middle = self._packed(frame.T @ forms.grams @ frame, forms.weights), np.diag(sizes)
        rows, ratios, here = packed[1:], multipliers / rooms, self._packed(middle, self.values)
        solved = _solver(rows * np.sqrt(ratios)[:, None], self._is_entry)
        primal_error = forms.constants[1:] + rows @ here - rooms
        dual_error = packed[0] + multipliers @ rows + self._is_entry * here

        def direction(products: Floats, pairs: Floats, passes: int) -> _Direction:
            """Towards these changes in the product of the two matrices, and in each room times its multiplier."""
            both = products * 2 / (sizes + sizes[:, None])
            wanted = self._packed(both, 0 * self.values) + dual_error
            move, widening, pull = 0 * here, primal_error, pairs / rooms - ratios * primal_error
            for _ in range(passes):
                correction = solved(wanted - self._is_entry * move + pull @ rows)
                more = rows @ correction
                move, widening, pull = move + correction, widening + more, pull - ratios * more
            gram = (move[: len(self._factors)] / self._factors)[self._places]
            return _Direction(gram, widening, move[len(self._factors) :], both - gram, pull)

        def steps(way: _Direction, share: float) -> tuple[float, float]:
            primal = _longest(sizes, way.gram, rooms, way.rooms)
            return min(1, share * primal), min(1, share * _longest(sizes, way.squares, multipliers, way.multipliers))

        guess = direction(-(middle**2), -rooms * multipliers, 1)
        primal, dual = steps(guess, 1)
        left = float(np.vdot(middle + primal * guess.gram, middle + dual * guess.squares))
        left += float((rooms + primal * guess.rooms) @ (multipliers + dual * guess.multipliers))
        share = max((left / self.gap) ** 2, 0 if self._longest_steps.min() == 1 else _HELD_BACK)
        aim, bend = share * self.gap / (len(rooms) + len(sizes)), guess.gram @ guess.squares
        pairs = aim - rooms * multipliers - guess.rooms * guess.multipliers
        way = direction(np.diag(aim - sizes**2) - (bend + bend.T) / 2, pairs, _REFINEMENTS)
        primal, dual = steps(way, _TO_THE_EDGE)
        self._longest_steps = np.maximum(self._longest_steps, (primal, dual))
        self.rooms, self.values = rooms + primal * way.rooms, self.values + primal * way.values
        self.multipliers = multipliers + dual * way.multipliers
        gram, squares = np.linalg.cholesky(np.stack([middle + primal * way.gram, middle + dual * way.squares]))
        _, self.sizes, turn = np.linalg.svd(squares.T @ gram)
        self.frame = frame @ gram @ turn.T / np.sqrt(self.sizes)
        return max(primal, dual)


def independent_columns(matrix: Floats) -> list[int]:
    """Those that the columns before them do not span."""
    gram, kept = matrix.T @ matrix, list[int]()
    for k, size in enumerate(gram.diagonal()):
        if gram[k, k] > _INDEPENDENT * size:
            kept.append(k)
            gram = gram - np.outer(gram[k], gram[k]) / gram[k, k]
    return kept


def central_path(forms: GramForms, deadline: Deadline) -> Iterator[PathPoint]:
    """Towards the greatest value of the first form where the others are not negative and the matrix is semidefinite.
    It ends when floating point can follow no further."""
    forms = forms._replace(grams=(forms.grams + forms.grams.mT) / 2)
    lengths = forms.lengths()
    weights = forms.weights / lengths[:, None]
    # Where values can all be shifted, which would make the equations singular, the one in most forms stays at zero.
    order = np.argsort(-np.count_nonzero(weights, axis=0), kind="stable")[::-1]
    needed = order[independent_columns(weights[1:, order])]
    scaled = GramForms(forms.grams / lengths[:, None, None], weights[:, needed], forms.constants / lengths)
    if not (scaled.grams.size or scaled.weights.size):
        return
    path = _Path(scaled)
    for _ in range(_MOST_STEPS):
        deadline.check()
        step = 0.0
        with suppress(np.linalg.LinAlgError, FloatingPointError), np.errstate(all="raise", under="ignore"):
            step = path.advance()
        if not step > _SHORTEST_STEP:
            return
        values = np.zeros(weights.shape[1])
        values[needed] = path.values
        multipliers = path.multipliers * lengths[0] / lengths[1:]
        root = path.frame * np.sqrt(path.sizes)
        heights = forms.at(root @ root.T, values)
        excess = multipliers @ np.maximum(-heights[1:], 0)
        yield PathPoint(root, values, multipliers, path.gap * lengths[0], heights[0], excess)
