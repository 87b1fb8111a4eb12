"""The plain data from which an example is made."""

from typing import NamedTuple

from lemmacheck.verify.trusted.written.tree import Symbol, Term

Entries = tuple[Term, ...]  # a value: the components of these terms in a row, a matrix's row by row


class Concrete(NamedTuple):
    """What a symbol stands for. The terms may use the parameters, the coins and other symbols.

    A sequence takes its value from the table, failing that it is zero before `start`, and otherwise it is `body`. One
    whose body uses earlier terms of itself has an `invariant`: a `lambda` that is true of all its values, from which
    it follows that the next one is defined and meets the givens."""

    head: Term  # the symbol as a variable, or applied to its parameters
    body: Entries
    table: tuple[tuple[tuple[int, ...], Entries], ...] = ()
    start: int | None = None
    invariant: Term | None = None

    @property
    def symbol(self) -> Symbol:
        found: Symbol = self.head.value
        return found


class Interpolant(NamedTuple):
    """A real function of a vector, with curvature between two numerals, that is known only at some points."""

    head: Term
    lowest: Term
    highest: Term
    points: tuple[tuple[Entries, Term, Entries], ...]  # each place, with the value and the gradient there, in numerals


class Coin(NamedTuple):
    """One factor of the probability space, independent of the others. It has finitely many values, each with its
    chance, or else a named law."""

    head: Term  # a random variable
    outcomes: tuple[tuple[Term, Term], ...] = ()
    law: str = ""
    parameters: tuple[Term, ...] = ()


class Peak(NamedTuple):
    """A supremum lies between the body's value at the place and `bound`, or equals that value if there is no bound.

    A place that mentions `FAR` is a path, along which the body tends to that value. An empty set has no place."""

    place: Entries
    bound: Term | None = None


FAR = Symbol("#far")  # runs from 1 to infinity
