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
Witness = dict[Expr, Expr]  # each variable's value, and each function's under an application to its parameters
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
    properties.

    The statement's givens are hypotheses, which are assumed. A requirement is to be met, wherever the givens that name
    no unknown are true. `asking_for` tells the two apart, once; no reduction can turn one into the other.
    """

    statement: Statement
    unknowns: tuple[Unknown, ...] = ()
    properties: tuple[Property, ...] = ()
    requirements: tuple[Expr, ...] = ()  # since they are met, it is harmless that the givens may repeat them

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

    def asking_for(self, unknowns: tuple[Unknown, ...]) -> Problem:
        """For a claim as its author wrote it. A given is a requirement if it speaks only of unknowns and of what they
        depend on."""

        def is_requirement(given: Expr) -> bool:
            reach = {x for name, depends in unknowns if name in given.free for x in (name, *depends)}
            return bool(reach) and given.free <= reach and not applications(given)

        requirements = tuple(filter(is_requirement, conjuncts(*self.statement.givens)))
        return self._replace(unknowns=unknowns, requirements=requirements)

    def sorted_givens(self) -> Givens:
        names = self.unknown_names
        assumed = [given for given in conjuncts(*self.statement.givens) if given not in self.requirements]
        plain = [given for given in assumed if names.isdisjoint(given.free)]
        return Givens(plain, list(self.requirements), [given for given in assumed if given not in plain])

    def assuming(self, given: Expr) -> Problem:
        return self.stating([*self.statement.givens, given], self.statement.links)

    def links_alone(self) -> list[Problem]:
        """One problem for each link of a chain. Links that share an unknown cannot be taken apart."""
        links = self.statement.links if len(self.statement.links) > 1 and not self.unknowns else ()
        return [self.stating(self.statement.givens, [link]) for link in links]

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
        """The problem's status, from that of the last goal."""
        return last

    def witness(self, last: Witness | None) -> Witness | None:
        """Where the problem fails, if this reduction shows a place, from where its last goal does."""
        return None

    def trusted(self, problem: Problem) -> list[str]:
        """The lemmas and theorems that it takes as true, as a record lists them."""
        return []


def conjuncts(*formulas: Expr) -> tuple[Expr, ...]:
    joined = all_of(*formulas)
    return joined.args if joined.op == "and" else (joined,)


def defined(*terms: Expr) -> Expr:
    """True where the terms are defined, and undefined elsewhere."""
    return literal("eq0", needing(ZERO, terms))


def is_term(expr: Expr) -> bool:
    """It may apply arbitrary functions."""
    return sort_of(with_applications(expr, lambda _, args: node("add", ZERO, *args))) == "term"
