"""Exact weights for a large problem without parameters, such as twenty steps of a method."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import combinations_with_replacement
from typing import cast

import numpy as np
from flint import fmpq, fmpq_mat

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.runtime.deadline import off_the_clock
from lemmacheck.verify.search.central_path import GramForms, central_path, independent_columns
from lemmacheck.verify.search.theories.vectors.gram import Linear, Slot
from lemmacheck.verify.search.theories.vectors.multipliers import WeightSearch
from lemmacheck.verify.search.theories.vectors.programs import Program
from lemmacheck.verify.search.theories.vectors.ratios import accumulate, parts_of

_FEW_WORDS, _MOST_WORDS, _LONG_BITS, _MORE_DIGITS = 2, 6, 20, 5
_NEGLIGIBLE = 1e-3  # the share of a goal's failure that may be owed to facts that are not quite met
_NOISE = 1e-14  # of a sum in floating point, as a share of its terms' sizes
_NONE = fmpq(0)


def is_large(weights: WeightSearch) -> bool:
    """Whether it has too many vectors, or too long a number in its goal, for anyone to want neat weights."""
    forms = [weights.goal, *(option.form for option in weights.options)]
    words = {k for form in forms for slot in form if isinstance(slot, tuple) for k in slot}
    numbers = (x for entry in weights.goal.values() for x in parts_of(entry)[0].coeffs())
    return len(words) > _MOST_WORDS or (len(words) > _FEW_WORDS and any(x.height_bits() > _LONG_BITS for x in numbers))


def _cancelling(weights: WeightSearch, values: Floats, denominator: int, slots: Sequence[Slot]) -> list[fmpq] | None:
    """Rounded, and then corrected in the largest weights so that these slots vanish."""
    rounded = [fmpq(round(float(value) * denominator), denominator) for value in values]
    order = [int(k) for k in np.argsort(-np.abs(values)) if rounded[k]]
    goal, *directions = cast("list[dict[Slot, fmpq]]", [weights.goal, *weights.directions])
    rows = [[directions[k].get(slot, _NONE) for k in order] for slot in slots]
    for slot, row in zip(slots, rows, strict=True):
        row.append(-sum((x * rounded[k] for k, x in zip(order, row, strict=True) if x), goal.get(slot, _NONE)))
    reduced, rank = fmpq_mat(rows).rref() if rows else (fmpq_mat(0, 0), 0)
    for row in reduced.tolist()[:rank]:
        if (pivot := next(k for k, entry in enumerate(row) if entry)) == len(order):
            return None
        rounded[order[pivot]] += row[-1]
    return rounded if all(rounded[k] >= 0 for k in weights.signed) else None


def _left_over(weights: WeightSearch, values: Iterable[tuple[int, fmpq]]) -> Linear:
    result = dict(weights.goal)
    for k, value in values:
        if value:
            accumulate(result, weights.directions[k], value)
    return result


def _room(forms: GramForms, values: Floats) -> float:
    """What these weights leave in the matrix and the constant."""
    shares = np.append(1, values)
    try:
        # Unlike eigvalsh, this is accurate when the vectors differ greatly in length.
        inverse = np.linalg.inv(np.linalg.cholesky(np.tensordot(shares, forms.grams, 1)))
    except np.linalg.LinAlgError:
        return 0
    room = 1 / max(float(np.vdot(inverse, inverse)), 1)
    return float(min(room, shares @ forms.constants) if forms.constants.any() else room)


def _mixtures(forms: GramForms, signed: Collection[int]) -> Floats:
    """The start, and then combinations of the directions that may each be added any positive number of times. An
    equation between values goes with whatever it helps to cancel, and any other counts as two inequalities."""
    axes, equations = np.eye(len(forms.weights)), [k + 1 for k in range(len(forms.weights) - 1) if k not in signed]
    cancelling = [equations[k] for k in independent_columns(forms.weights[equations].T)]
    others = [k for k in equations if k not in cancelling]
    rows = np.vstack([axes[[0, *(k + 1 for k in sorted(signed)), *others]], -axes[others]])
    rows[:, cancelling] = -rows @ forms.weights @ np.linalg.pinv(forms.weights[cancelling])
    return rows


def rounded_solutions(weights: WeightSearch) -> Iterator[Linear]:
    """The first point of the central path that proves the goal has room, within which rounding does no harm."""
    program = weights.program([weights.goal, *weights.directions])
    program.drop_dependent_words()
    program.drop_flat_words()
    forms = program.as_forms()
    forms = forms.in_units(*forms.units())
    mixtures = _mixtures(forms, weights.signed)
    limits = GramForms(*(-np.tensordot(mixtures, part, 1) for part in forms))
    limits.weights[np.abs(limits.weights) < _NOISE * np.abs(mixtures) @ np.abs(forms.weights)] = 0
    for point in central_path(limits, weights.deadline):
        if point.objective > 0 and point.excess <= (point.gap < point.objective) * point.objective * _NEGLIGIBLE:
            return
        values = (np.append(1, point.multipliers) @ mixtures)[1:]
        if (room := _room(forms, values)) > 0:
            first = max(int(np.ceil(np.log10(np.median(forms.lengths()) / room))), 0)
            for digits in range(first, first + _MORE_DIGITS):
                exact = _cancelling(weights, values, 10**digits, program.zeros)
                if exact is not None and _room(forms, np.array(exact, dtype=float)) > room / 4:
                    yield _left_over(weights, enumerate(exact))
                    break
    if tight := _without_room(weights, program):
        yield tight


def _without_room(weights: WeightSearch, program: Program) -> Linear | None:
    """For a bound that is attained, by exact rounding within the face that the solutions lie in."""
    with off_the_clock():
        from lemmacheck.verify.search.semidefinite import GramBlock, solve_exactly

    def column(form: Linear, sign: int = 1) -> dict[Hashable, fmpq]:
        return {
            slot: cast("fmpq", x) * sign
            for slot, x in form.items()
            if slot in program.rows and not isinstance(slot, int)
        }

    pairs = combinations_with_replacement(enumerate(program.words), 2)
    square = GramBlock(len(program.words), {(a, b): {(i, j): fmpq(1)} for (a, i), (b, j) in pairs})
    signed, free = sorted(weights.signed), sorted({*range(len(weights.options))} - weights.signed)
    blocks = [GramBlock(1, {(0, 0): column(weights.directions[k], -1)}) for k in signed]
    blocks += [GramBlock(1, {(0, 0): {None: fmpq(1)}}), square]
    found = solve_exactly(
        blocks, [column(weights.directions[k], -1) for k in free], column(weights.goal), weights.deadline
    )
    if found is None:
        return None
    values = [sum((weight * vector[0] ** 2 for weight, vector in each), _NONE) for each in found.blocks[:-2]]
    return _left_over(weights, zip([*signed, *free], [*values, *found.free], strict=True))
