"""What all steps have in common."""

from __future__ import annotations

from typing import NamedTuple

import msgspec

from lemmacheck.verify.kernel.case import Case


class Rejected(Exception):
    """The evidence does not show what it was offered for."""


class Step(msgspec.Struct, frozen=True, tag=True, array_like=True):
    def subcases(self, case: Case) -> list[Case]:
        raise NotImplementedError


class Proof(NamedTuple):
    """Plain data: a step, and a proof for each subcase that is not evidently empty."""

    step: Step
    parts: tuple[Proof, ...] = ()


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)
