"""What a deduction has to show at one point, and what all its inferences have in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import msgspec

from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.theories.normal_form import Normaliser, normaliser
from lemmacheck.verify.trusted.theories.problem import SortedLemma
from lemmacheck.verify.trusted.written.operations import FALSE, conjuncts
from lemmacheck.verify.trusted.written.tree import Symbol, Term, subterms, symbols_of


@lru_cache(maxsize=16384)
def asks_the_kernel(condition: Term) -> bool:
    """Whether it has a `real`. That is about how a term is spelt, and not its value, so it may only be a goal."""
    return any(part.op == "real" for part in subterms(condition))


@lru_cache(maxsize=16384)
def _parts(algebra: Normaliser, fact: Term) -> tuple[Term, ...]:
    return conjuncts(algebra.normal(fact))


@dataclass(frozen=True)
class Sequent:
    """In the total reading: whenever each fact holds almost surely, so does the goal."""

    facts: tuple[Term, ...]
    goal: Term
    sizes: frozenset[Symbol]  # the only names that may be sizes, since only these are known to be positive integers
    lemmas: tuple[SortedLemma, ...] = ()

    def adding(self, *facts: Term) -> Sequent:
        kept = (fact for fact in conjuncts(*facts) if not asks_the_kernel(fact))
        return replace(self, facts=tuple(dict.fromkeys([*self.facts, *kept])))

    def supposing(self, *conditions: Term) -> Sequent:
        """For an argument by cases. A random condition may hold at some outcomes and fail at others."""
        require(not any(condition.random for condition in conditions), "a random condition cannot be supposed")
        return self.adding(*conditions)

    def showing(self, goal: Term) -> Sequent:
        made = replace(self, goal=goal)
        vars(made).update({name: value for name, value in vars(self).items() if name in ("normaliser", "known")})
        return made

    @cached_property
    def normaliser(self) -> Normaliser:
        shapes = (fact for fact in self.facts if fact.op in ("symmetric", "psd", "pd", "diagonal"))
        return normaliser(frozenset(fact.args[0] for fact in shapes))

    def normal(self, term: Term) -> Term:
        return self.normaliser.normal(term)

    @cached_property
    def known(self) -> frozenset[Term]:
        """The facts in normal form."""
        return frozenset[Term]().union(*(_parts(self.normaliser, fact) for fact in self.facts))

    def has(self, condition: Term) -> bool:
        return condition in self.facts or FALSE in self.known or self._has(self.normal(condition))

    def _has(self, normal: Term) -> bool:
        if normal.op in ("and", "or") and (all if normal.op == "and" else any)(map(self._has, normal.args)):
            return True
        return normal in self.known

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return symbols_of(*self.facts, self.goal) | self.sizes

    def require_new(self, *names: str, beside: Sequence[Term] = ()) -> None:
        taken = {symbol.name for symbol in self.symbols | symbols_of(*beside)}
        require(len(set(names)) == len(names) and taken.isdisjoint(names), "a name is not new")
        require(all(name[:1].isalpha() for name in names), "not a name")


class Inference(msgspec.Struct, frozen=True, tag=True, array_like=True):
    """Plain data. A sequent holds if all its premises do. The one that carries the argument on comes last."""

    def premises(self, sequent: Sequent) -> Sequence[Sequent | Statement]:
        raise NotImplementedError

    def trusted(self) -> list[str]:
        """The lemmas and theorems that it takes as true, as a record lists them."""
        return []
