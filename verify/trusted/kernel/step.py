"""What all steps have in common."""

from __future__ import annotations

from typing import NamedTuple

import msgspec

from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.terms.well_formed import sort_of


class Rejected(Exception):
    """The evidence does not show what it was offered for."""


class Step(msgspec.Struct, frozen=True, tag=True, array_like=True):
    def subcases(self, case: Case) -> list[Case]:
        raise NotImplementedError

    def trusted(self) -> tuple[str, ...]:
        """What it rests on beside the kernel and FLINT, as a record lists it."""
        return ()


class Proof(NamedTuple):
    """Plain data: a step, and a proof for each subcase that is not evidently empty."""

    step: Step
    parts: tuple[Proof, ...] = ()


def require_terms(*exprs: Expr) -> None:
    """oo may stand in a limit, but no variable takes it as its value."""
    require(all(sort_of(expr) == "term" for expr in exprs), "not a real term")


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)
