"""What the search for the fewest columns that span a label looks like, over either field."""

from collections.abc import Generator, Iterator
from typing import Protocol

Support = list[int]  # columns whose span holds the label
Step = Support | None  # a short stretch of work, and what it found


class Search(Protocol):
    columns: list[int]  # the first of each set of proportional columns, other than zero
    first_fit: Support | None  # None only if all the columns together do not span the label

    def exhaust(self, terms: int) -> Generator[Step, None, int]:
        """Returns some t >= terms. If t columns can span the label, a least support has been given by then."""
        ...

    def guess(self) -> Iterator[Step]:
        """Never ends, and proves nothing."""
        ...
