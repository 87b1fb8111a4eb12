"""A claim whose terms have sorts, as the theories are asked about it."""

from typing import NamedTuple

from lemmacheck.verify.trusted.written.tree import Symbol, Term, subterms, symbols_of


class SortedUnknown(NamedTuple):
    name: Symbol
    depends: tuple[Symbol, ...] = ()


class SortedLemma(NamedTuple):
    """For all values of its symbols, but those that are `fixed`: where the givens are true, so is the conclusion."""

    name: str
    givens: tuple[Term, ...]
    conclusion: Term
    fixed: frozenset[Symbol] = frozenset()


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

    @property
    def symbols(self) -> frozenset[Symbol]:
        return symbols_of(*self.givens, *self.links, *self.requirements)


def sizes_in(*terms: Term) -> frozenset[Symbol]:
    """The names that stand for the size of a vector or a matrix."""
    parts = list(subterms(*terms))
    sorts = [*(part.sort for part in parts), *(part.value.sort for part in parts if part.op == "lambda")]
    return symbols_of(*(size for sort in sorts for size in sort.sizes))
