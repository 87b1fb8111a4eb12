"""Problems, and what all reductions have in common."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

import msgspec

from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.terms.applications import applications, needing, with_applications
from lemmacheck.verify.trusted.terms.logic import all_of, literal
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, by_name, node, substitute
from lemmacheck.verify.trusted.terms.well_formed import sort_of

# "undefined" is at a point that meets the givens, and "empty" is that none does. "holds" is "proved" or "empty".
Status = Literal["proved", "refuted", "undefined", "empty", "holds"]
Statuses = frozenset[Status]
PROVED: Statuses = frozenset({"proved"})
REFUTED: Statuses = frozenset({"refuted"})
EMPTY: Statuses = frozenset({"empty"})
HOLDS: Statuses = frozenset({"proved", "empty", "holds"})
FAILS: Statuses = frozenset({"refuted", "undefined"})


class Unknown(NamedTuple):
    name: Expr
    depends: tuple[Expr, ...] = ()


class Property(NamedTuple):
    """A formula that no values of its own variables make false. Its other variables are the statement's."""

    formula: Expr
    own: tuple[Expr, ...]
    lemma: str = ""  # if it is a lemma about the functions, and not part of what defines them

    @property
    def parameters(self) -> frozenset[Expr]:
        return self.formula.free.difference(self.own)


class Problem(NamedTuple):
    """Some values of the unknowns meet the requirements, and make the statement true of all functions that have the
    properties."""

    statement: Statement
    unknowns: tuple[Unknown, ...] = ()
    properties: tuple[Property, ...] = ()

    @property
    def has_functions(self) -> bool:
        return bool(self.properties or applications(*self.statement.givens, *self.statement.links))

    @property
    def is_ordinary(self) -> bool:
        return not self.unknowns and not self.has_functions

    @property
    def parameters(self) -> frozenset[Expr]:
        return frozenset[Expr]().union(*(known.parameters for known in self.properties))

    @property
    def unknown_names(self) -> frozenset[Expr]:
        return frozenset(unknown.name for unknown in self.unknowns)

    @property
    def variables(self) -> list[Expr]:
        return by_name(self.parameters.union(self.statement.variables) - self.unknown_names)

    def sorted_givens(self) -> Givens:
        found = Givens([], [], [])
        for given in conjuncts(*self.statement.givens):
            reach = {x for name, depends in self.unknowns if name in given.free for x in (name, *depends)}
            is_requirement = given.free <= reach and not applications(given)
            (found.plain if not reach else found.requirements if is_requirement else found.hypotheses).append(given)
        return found

    def stating(self, givens: Iterable[Expr], links: Iterable[Expr], at: Mapping[Expr, Expr] | None = None) -> Problem:
        """Another statement, with these values put in, about the same functions."""
        new = (tuple(substitute(formula, at) if at else formula for formula in part) for part in (givens, links))
        return self._replace(statement=Statement(next(new), next(new), self.statement.lemmas))


class Givens(NamedTuple):
    plain: list[Expr]  # free of unknowns
    requirements: list[Expr]  # about unknowns and what they depend on, as C > 0: to be met, and not to be assumed
    hypotheses: list[Expr]  # the rest, as n >= n0


class Goal(NamedTuple):
    problem: Problem
    accepted: Statuses


class Reduction(msgspec.Struct, frozen=True, tag=True, array_like=True):
    """Plain data. If each goal has a status that it accepts, the problem has the status that `status` gives."""

    def goals(self, problem: Problem) -> list[Goal]:
        raise NotImplementedError

    def status(self, last: Status) -> Status:
        """From the last goal's."""
        return last


def conjuncts(*formulas: Expr) -> tuple[Expr, ...]:
    joined = all_of(*formulas)
    return joined.args if joined.op == "and" else (joined,)


def defined(*terms: Expr) -> Expr:
    """True where the terms are defined, and undefined elsewhere."""
    return literal("eq0", needing(ZERO, terms))


def is_term(expr: Expr) -> bool:
    """It may apply arbitrary functions."""
    return sort_of(with_applications(expr, lambda _, args: node("add", ZERO, *args))) == "term"
