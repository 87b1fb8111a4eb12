"""A claim whose terms have sorts, as the theories are asked about it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from lemmacheck.verify.trusted.kernel.reductions.problem import Goal, Status, Statuses, Witness
from lemmacheck.verify.trusted.written.tree import Symbol, Term, subterms, symbols_of


class SortedUnknown(NamedTuple):
    name: Symbol
    depends: tuple[Symbol, ...] = ()


class SortedLemma(NamedTuple):
    """For all values of its symbols: where the givens are true, so is the conclusion."""

    name: str
    givens: tuple[Term, ...]
    conclusion: Term


class SortedProblem(NamedTuple):
    """Some values of the unknowns meet the requirements, and then each link is defined and true for all values of the
    other symbols that make the givens true. A random condition is true if it is so almost surely.

    Every term is plain. The givens say that each size is a positive integer, and hold a `finite` for whatever is taken
    to exist."""

    givens: tuple[Term, ...]
    links: tuple[Term, ...]
    unknowns: tuple[SortedUnknown, ...] = ()
    requirements: tuple[Term, ...] = ()
    lemmas: tuple[SortedLemma, ...] = ()
    cautions: tuple[Term, ...] = ()  # an example must meet these too, though no proof may assume them

    @property
    def symbols(self) -> frozenset[Symbol]:
        return symbols_of(*self.givens, *self.links, *self.requirements)

    def stating(self, givens: Iterable[Term], links: Iterable[Term]) -> SortedProblem:
        return self._replace(givens=tuple(givens), links=tuple(links))

    def assuming(self, given: Term) -> SortedProblem:
        return self.stating([*self.givens, given], self.links)

    def links_alone(self) -> list[SortedProblem]:
        """One problem for each link of a chain. Links that share an unknown cannot be taken apart."""
        links = self.links if len(self.links) > 1 and not self.unknowns else ()
        return [self.stating(self.givens, [link]) for link in links]


class SortedGoal(NamedTuple):
    problem: SortedProblem
    accepted: Statuses


class Shown(NamedTuple):
    """One line of a witness, such as "a = (1, 0)"."""

    name: str
    value: str
    latex: str  # of the whole line


class SortedReduction(msgspec.Struct, frozen=True, tag=True, array_like=True):
    """Plain data. If each goal has a status that it accepts, the problem has the status that `status` gives."""

    def goals(self, problem: SortedProblem) -> Sequence[Goal | SortedGoal]:
        raise NotImplementedError

    def status(self, last: Status) -> Status:
        """The problem's status, from that of the last goal."""
        return last

    def witness(self, problem: SortedProblem, last: Witness | None) -> list[Shown] | None:
        """Where the problem fails, if this reduction shows a place, from where its last goal does."""
        return None

    def trusted(self, problem: SortedProblem) -> list[str]:
        """The lemmas and theorems that it takes as true, as a record lists them."""
        return []


@lru_cache(maxsize=16384)
def sizes_in(*terms: Term) -> frozenset[Symbol]:
    """The names that stand for the size of a vector or a matrix."""
    parts = list(subterms(*terms))
    sorts = [*(part.sort for part in parts), *(part.value.sort for part in parts if part.op == "lambda")]
    return symbols_of(*(size for sort in sorts for size in sort.sizes))
