"""Samples: pairs of an input and a label, all exact."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

Exact = int | Fraction
Point = tuple[Exact, ...]


class SampleError(ValueError):
    """A sample that cannot be read or used."""


class SampleTooLarge(SampleError):
    """A problem past a stated limit."""


@dataclass(frozen=True)
class LabelledSample:
    """A correct sample. Its inputs are distinct, since a repeated pair says nothing new."""

    inputs: tuple[Point, ...]
    labels: tuple[Exact, ...]
    names: tuple[str, ...]  # of the variables, and then of the label
    rows: tuple[int, ...]  # where each pair first stood, for messages

    @classmethod
    def of(
        cls,
        inputs: Iterable[Sequence[Exact]],
        labels: Iterable[Exact],
        names: Sequence[str] = (),
        rows: Sequence[int] = (),
    ) -> "LabelledSample":
        first: dict[Point, tuple[Exact, int]] = {}
        for position, (point, label) in enumerate(zip(inputs, labels, strict=True)):
            row = rows[position] if rows else position + 1
            if not all(issubclass(kind, Exact) for kind in {type(label), *map(type, point)}):
                raise SampleError(f"row {row} holds a value that is not an int or a Fraction")
            earlier_label, earlier_row = first.setdefault(tuple(point), (label, row))
            if earlier_label != label:
                raise SampleError(
                    f"rows {earlier_row} and {row} have equal inputs and different labels "
                    f"({earlier_label} and {label}), so no function fits both"
                )
        widths = set(map(len, first))
        if len(widths) != 1 or 0 in widths:
            raise SampleError("a sample needs at least one row, and the same positive number of inputs in each")
        names = names or [*(f"x{j + 1}" for j in range(widths.pop())), "y"]
        kept_labels, kept_rows = zip(*first.values(), strict=True)
        return cls(tuple(first), kept_labels, tuple(names), kept_rows)

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def variables(self) -> int:
        return len(self.inputs[0])


def cube(variables: int) -> list[Point]:
    return list(product((0, 1), repeat=variables))
