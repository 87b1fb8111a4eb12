"""Exact weights for a large problem without parameters, such as twenty steps of a method."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations_with_replacement
from typing import cast

import numpy as np
from flint import fmpq, fmpq_mat

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.runtime.deadline import off_the_clock
from lemmacheck.verify.search.theories.vectors.gram import Linear, Slot
from lemmacheck.verify.search.theories.vectors.multipliers import WeightSearch
from lemmacheck.verify.search.theories.vectors.programs import Program
from lemmacheck.verify.search.theories.vectors.ratios import accumulate

_MOST_WORDS, _ROOM, _SOME_ROOM = 6, 1e-3, 2e-11
_NONE = fmpq(0)


def is_large(weights: WeightSearch) -> bool:
    forms = [weights.goal, *(option.form for option in weights.options)]
    return len({k for form in forms for slot in form if isinstance(slot, tuple) for k in slot}) > _MOST_WORDS


def _cancelling(weights: WeightSearch, values: Floats, denominator: int, slots: Sequence[Slot]) -> Linear | None:
    """Rounded, and then corrected in the largest weights so that these slots vanish."""
    rounded = [fmpq(round(value * denominator), denominator) for value in values]
    rounded = [max(x, _NONE) if k in weights.signed else x for k, x in enumerate(rounded)]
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
    result = dict(weights.goal)
    for direction, weight in zip(weights.directions, rounded, strict=True):
        if weight:
            accumulate(result, direction, weight)
    is_signed = all(result.get(slot, _NONE) >= 0 for slot in (None, *weights.signed))  # type: ignore[operator]
    return result if is_signed else None


def _least_eigenvalue(program: Program, values: Floats) -> float:
    return float(np.linalg.eigvalsh(program.matrices(program.entries[0] @ np.append(1, values))).min(initial=1))


def rounded_solutions(weights: WeightSearch) -> Iterator[Linear]:
    """The solver is asked for as much room as it can find, within which rounding does no harm."""
    program = weights.program([weights.goal, *weights.directions])
    program.drop_dependent_words()
    program.drop_flat_words()
    if (fit := program.fit(floor=-_ROOM)) is None:
        return
    values = fit.weights[0]
    if fit.shortfall < -_SOME_ROOM and (room := _least_eigenvalue(program, values)) > 0:
        first = int(np.ceil(-np.log10(room)))
        for digits in range(max(first, 0), first + 5):
            found = _cancelling(weights, values, 10**digits, [*program.zeros, *[None] * (None in program.rows)])
            exact = np.array([float(found.get(k, 0)) for k in range(len(values))] if found else values)  # type: ignore[arg-type]
            if found and _least_eigenvalue(program, exact) > room / 4:
                yield found
    elif tight := _without_room(weights, program):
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
    result = dict(weights.goal)
    values = [sum((weight * vector[0] ** 2 for weight, vector in each), _NONE) for each in found.blocks[:-2]]
    for k, value in zip([*signed, *free], [*values, *found.free], strict=True):
        accumulate(result, weights.directions[k], value)
    return result
