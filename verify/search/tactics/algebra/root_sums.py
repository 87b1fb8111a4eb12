"""A goal read as a comparison of a sum of roots, or of fractions, with one simpler term."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import lcm
from typing import NamedTuple

from flint import fmpq

from lemmacheck.verify.search.shapes import parts, roots_in
from lemmacheck.verify.search.subgoal import Subgoal
from lemmacheck.verify.search.tactics.normalise.restatements import sampled_signs
from lemmacheck.verify.trusted.kernel.algebra.identities import factorise
from lemmacheck.verify.trusted.kernel.algebra.normal_form import TooHard
from lemmacheck.verify.trusted.terms.tree import Expr, linear_parts, total

_HIGHEST_ORDER, _MOST_ROOTS = 6, 6


class RootSum(NamedTuple):
    """To show that the roots add up to at least the bound (side 1), or to at most the bound (side -1)."""

    roots: list[Expr]
    bound: Expr
    side: int
    order: int  # each root's power of that order is rational
    factors: list[tuple[Expr, fmpq]]  # of the first root, with their powers

    def partner(self, root: Expr, weight: Expr) -> Expr:
        """What stands in the root's place in Hölder's other sum."""
        return (weight ** (self.order + self.side) / root**self.order) ** self.side

    def margin(self, partners: list[Expr], weights: list[Expr], bound: Expr) -> tuple[Expr, Expr]:
        """The smaller and the larger side of what is left to show."""
        spread, power = total(weights) ** (self.order + self.side), bound**self.order
        return (power * total(partners), spread) if self.side > 0 else (spread * total(partners), power)


def _is_fraction(piece: Expr) -> bool:
    return any(part.op == "div" and part.args[1].free for part in parts(piece))


def root_sums(goal: Subgoal) -> Iterator[RootSum]:
    pieces = [weight * part for part, weight in linear_parts(goal.term).items()]
    has_roots = len(roots_in(goal.term)) > 1
    is_summand: Callable[[Expr], object] = roots_in if has_roots else _is_fraction
    for side in (1, -1) if has_roots else (1,):
        chosen = [piece for piece in filter(is_summand, pieces) if sampled_signs(goal, piece) == {side}]
        bound = -side * total([piece for piece in pieces if piece not in chosen])
        is_simpler = len(roots_in(bound)) < len(chosen) <= _MOST_ROOTS
        if len(chosen) > 1 and is_simpler and sampled_signs(goal, bound) == {1}:
            with suppress(TooHard):
                factors = [(term, power) for term, power, _ in factorise(chosen[0], goal.study.region.case)[1]]
                order = lcm(*(int(power.q) for _, power in factors))
                if has_roots < order <= _HIGHEST_ORDER and not any(roots_in(term) for term, _ in factors):
                    moving = [(term, power) for term, power in factors if term.free]
                    yield RootSum([side * piece for piece in chosen], bound, side, order, moving)
