"""A quadratic form as a weighted sum of squares, by completing them."""

from collections.abc import Callable

from flint import fmpq

from lemmacheck.verify.search.theories.vectors.gram import Combination, Linear
from lemmacheck.verify.search.theories.vectors.parameters import Parameters
from lemmacheck.verify.search.theories.vectors.ratios import Coefficient, Ratio, accumulate, complexity, parts_of

Square = tuple[Coefficient, Combination]


def _completed(row: Combination, position: int, parameters: Parameters) -> Square:
    """A factor whose square divides the weight moves inside, if it clears a denominator there."""
    weight = row[position]
    vector = {k: entry / weight for k, entry in row.items()}
    for factor in parameters.factors([weight]):
        polynomial = parts_of(factor)[0]
        while (parts_of(weight)[0] % polynomial**2).is_zero() and any(
            (parts_of(entry)[1] % polynomial).is_zero() for entry in vector.values()
        ):
            weight, vector = weight / factor / factor, {k: entry * factor for k, entry in vector.items()}
    return weight, vector


def as_squares(form: Linear, parameters: Parameters, doubts: Callable[[Square], int]) -> list[Square] | None:
    """None unless each weight is positive at the samples. `doubts` counts the denominators that may vanish."""
    rows: dict[int, Combination] = {}
    for slot, entry in form.items():
        if isinstance(slot, tuple):
            i, j = slot
            rows.setdefault(i, {})[j] = rows.setdefault(j, {})[i] = entry if i == j else entry * fmpq(1, 2)
    squares: list[Square] = []
    while rows := {k: row for k, row in rows.items() if row}:
        if not all(k in row for k, row in rows.items()):
            return None
        order = sorted(rows, key=lambda k: complexity(rows[k][k]))
        if any(isinstance(entry, Ratio) for entry in rows[order[0]].values()):
            order = [next((k for k in order if not doubts(_completed(rows[k], k, parameters))), order[0])]
        row = rows.pop(k := order[0])
        values = parameters.values(row[k])
        if (values < -1e-9 * abs(values).max()).any():
            return None
        squares.append(_completed(row, k, parameters))
        for j in row.keys() - {k}:
            accumulate(rows[j], row, -row[j] / row[k])
    return squares
